"""Straight lines over a grid, for an eye or for a whole box. Cell (x, y) reaches from there to (x + 1, y + 1)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.kernel.marks import pure
from engine.navigation.grids import as_grid

_HAIR = 1e-9  # a line is this thick, so that it cannot slip between two walls; a box is this much thinner


@kernel(lean=True)
def box_passes(grid: Array, free: bool, ax: float, ay: float, bx: float, by: float, w: float, h: float) -> bool:
    """Whether every cell equals `free` that a box touches on its way, column by column."""
    half_w, half_h = w / 2 - _HAIR if w else _HAIR, h / 2 - _HAIR if h else _HAIR
    if bx < ax:
        ax, ay, bx, by = bx, by, ax, ay
    height, width = grid.shape
    if not (ax >= half_w and bx + half_w < width and min(ay, by) >= half_h and max(ay, by) + half_h < height):
        return False
    for x in range(math.floor(ax - half_w), math.floor(bx + half_w) + 1):
        enters, leaves = 0.0, 1.0
        if bx > ax:
            enters, leaves = max((x - half_w - ax) / (bx - ax), 0.0), min((x + 1 + half_w - ax) / (bx - ax), 1.0)
        one, other = ay + (by - ay) * enters, ay + (by - ay) * leaves
        for y in range(max(math.floor(min(one, other) - half_h), 0), min(int(max(one, other) + half_h) + 1, height)):
            if grid[y, x] != free:
                return False
    return True


@kernel(lean=True)
def can_see(opaque: Array, ax: float, ay: float, bx: float, by: float) -> bool:
    """For kernels: whether no `opaque[y, x]` cell lies between two points."""
    return box_passes(opaque, False, ax, ay, bx, by, 0.0, 0.0)


@kernel(lean=True)
def _all_clear(grid: Array, lines: Array, w: float, h: float, clear: Array) -> None:
    for n in range(len(lines)):
        clear[n] = box_passes(grid, True, lines[n, 0], lines[n, 1], lines[n, 2], lines[n, 3], w, h)


@pure
def line_of_sight(clear: ArrayLike, starts: ArrayLike, ends: ArrayLike, size: ArrayLike = 0.0) -> Array:
    """Whether only `clear[y, x]` cells lie between two (x, y) points, or each pair of many.

    With a `size`, whether a box of that size can go straight from one to the other.
    """
    try:
        one = np.asarray(starts)
        other = np.asarray(ends)
        sides = np.empty(2)
        lines = np.empty((*np.broadcast(one, other).shape[:-1], 4))
        lines[..., :2], lines[..., 2:], sides[:] = one, other, size
        w, h = sides.tolist()
        if (2,) not in (one.shape[-1:], other.shape[-1:]) or not all(side > 2 * _HAIR for side in (w, h) if side):
            raise ValueError
    except (TypeError, ValueError):
        raise EngineError("a line runs between (x, y) points, and its size is 0, or a width and height") from None
    found = np.empty(lines.shape[:-1], np.bool_)
    _all_clear(as_grid(clear), lines.reshape(-1, 4), w, h, found.reshape(-1))
    return found[()]


@pure
def smooth_path(walkable: ArrayLike, path: ArrayLike, size: ArrayLike = 0.0) -> list[tuple[float, float]]:
    """The centres of just those cells of a path at which a box of this size has to turn, with the first and last."""
    points, kept = np.reshape(path, (-1, 2)) + 0.5, [0]
    while kept[-1] < len(points) - 1:
        clear = line_of_sight(walkable, points[kept[-1]], points[kept[-1] + 1 :], size)
        kept.append(kept[-1] + 1 + int(np.flatnonzero(clear).max(initial=0)))
    return [(x, y) for x, y in points[kept[: len(points)]].tolist()]
