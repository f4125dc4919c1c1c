"""One box's whole move among other boxes, sliding along each that it meets.

The box is shrunk to a point and the obstacles are grown to match. Both are then mirrored, so that the point never
moves in a negative direction. Each step takes it to a face or past an end for good, so the steps are bounded.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import EngineError
from engine.kernel import Array, kernel

Axis = Literal["x", "y"]
AXES: tuple[Axis | None, ...] = (None, "x", "y")  # by the numbers that the kernels use
_NEITHER, _X, _Y = range(3)
_ROUNDING = 2.0**-46  # edges closer than this share of the largest coordinate are in the same place
LARGEST = 1e12


class Slide(NamedTuple):
    """Where a box's least corner ended, and the axis that was stopped last: "x", "y" or None."""

    position: tuple[float, float]
    last_blocked: Axis | None


@kernel
def _grow(box: tuple[float, ...], move: tuple[float, float], obstacles: Array, edges: Array) -> tuple[int, float]:
    """Fill `edges` with near x, near y, far x and far y of each obstacle in reach. Returns how many, and the slack."""
    count, largest = 0, max(abs(box[0]) + box[2], abs(box[1]) + box[3])
    for n in range(len(obstacles)):
        in_reach, extent = True, 0.0
        for axis in range(2):
            start, size = obstacles[n, axis], box[axis + 2]
            low, high = start - size, start + obstacles[n, axis + 2]
            if low + size > start:  # rounding would leave the box a hair inside
                low = np.nextafter(low, -np.inf)
            near, far, at = (low, high, box[axis]) if move[axis] >= 0 else (-high, -low, -box[axis])
            extent = max(extent, abs(low), abs(high))
            in_reach &= far >= at - extent * _ROUNDING and near <= at + abs(move[axis]) + extent * _ROUNDING
            edges[count, axis], edges[count, axis + 2] = near, far
        if in_reach:
            count, largest = count + 1, max(largest, extent)
    return count, largest * _ROUNDING


@kernel(lean=True)
def _contacts(x: float, y: float, edges: Array, slack: float) -> tuple[float, float, float, float, int]:
    """The point eased out of rounding; the y up to which x is stopped, and the reverse; a corner that it touches."""
    x_stopped_until = -np.inf
    y_stopped_until = -np.inf
    corner = -1
    for n in range(len(edges)):
        in_x = x - edges[n, 0]
        in_y = y - edges[n, 1]
        left_x = edges[n, 2] - x
        left_y = edges[n, 3] - y
        if min(in_x, in_y) < -slack or min(left_x, left_y) <= max(slack, min(in_x, in_y)):
            continue  # not there yet, or on the way out
        if max(in_x, in_y) <= slack:
            corner = n
        elif in_x < in_y:
            x_stopped_until = max(x_stopped_until, edges[n, 3])
            x = edges[n, 0] if 0 < in_x <= slack else x
        else:
            y_stopped_until = max(y_stopped_until, edges[n, 2])
            y = edges[n, 1] if 0 < in_y <= slack else y
    return x, y, x_stopped_until, y_stopped_until, corner


@kernel(lean=True)
def _first_face(x: float, y: float, vx: float, vy: float, edges: Array, slack: float) -> tuple[float, int, float]:
    """When the moving point next meets a face, on which axis, and where on that axis."""
    soonest = np.inf
    axis = _NEITHER
    place = 0.0
    for n in range(len(edges)):
        to_x = edges[n, 0] - x
        to_y = edges[n, 1] - y
        left_x = edges[n, 2] - x
        left_y = edges[n, 3] - y
        beside = (vx == 0 and to_x >= -slack) or (vy == 0 and to_y >= -slack)
        if beside or min(left_x, left_y) <= slack or max(to_x, to_y) <= slack:
            continue
        when_x, when_y = to_x / vx if to_x > slack else 0.0, to_y / vy if to_y > slack else 0.0
        if max(when_x, when_y) < min(soonest, left_x / vx, left_y / vy):
            soonest, axis, place = (when_x, _X, edges[n, 0]) if when_x >= when_y else (when_y, _Y, edges[n, 1])
    return soonest, axis, place


@kernel
def slide(
    box: tuple[float, ...], move: tuple[float, float], obstacles: Array, last: int, scratch: Array
) -> tuple[float, float, int]:
    """`slide_box` for other kernels. `scratch` is as large as `obstacles`."""
    count, slack = _grow(box, move, obstacles, scratch)
    edges = scratch[:count]
    sign_x = 1.0 if move[0] >= 0 else -1.0
    sign_y = 1.0 if move[1] >= 0 else -1.0
    x = box[0] * sign_x
    y = box[1] * sign_y
    dx = abs(move[0])
    dy = abs(move[1])
    left = 1.0
    goal_x, goal_y = x + dx, y + dy  # kept apart from the steps, so that an axis that is never stopped ends exactly
    for _ in range(4 * count + 4):
        x, y, x_stopped_until, y_stopped_until, corner = _contacts(x, y, edges, slack)
        vx, vy = dx * (x_stopped_until == -np.inf), dy * (y_stopped_until == -np.inf)
        if corner >= 0 and vx > 0 and vy > 0:  # take the way that was shut before: it may be an opening
            if last == _Y or (last == _NEITHER and dy > dx):
                vx, x_stopped_until = 0.0, edges[corner, 3]
            else:
                vy, y_stopped_until = 0.0, edges[corner, 2]
        if left <= 0:
            break
        when, axis, place = _first_face(x, y, vx, vy, edges, slack)
        if vx < dx and vy > 0 and (x_stopped_until - y) / vy < when:
            when = (x_stopped_until - y) / vy
            axis = _Y
            place = x_stopped_until
        if vy < dy and vx > 0 and (y_stopped_until - x) / vx < when:
            when = (y_stopped_until - x) / vx
            axis = _X
            place = y_stopped_until
        step = min(when, left)
        if (vx < dx) != (vy < dy) and (corner < 0 or step * (vx + vy) > 2 * slack):  # at a corner, once it has left it
            last = _X if vx < dx else _Y
        elif vx < dx and vy < dy and last == _NEITHER:
            last = _X if dx >= dy else _Y
        goal_x = goal_x - (dx - vx) * step
        goal_y = goal_y - (dy - vy) * step
        left = left - step
        if left <= 0:
            x, y = max(goal_x, x) if vx > 0 else x, max(goal_y, y) if vy > 0 else y
        else:
            x, y = place if axis == _X else x + vx * step, place if axis == _Y else y + vy * step
    return x * sign_x + 0.0, y * sign_y + 0.0, last


def _numbers(values: object, count: int, what: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, values))  # type: ignore[call-overload]
    except (TypeError, ValueError):
        numbers = ()
    if len(numbers) != count or not math.fsum(map(abs, numbers)) < LARGEST or min(numbers[2:], default=0) < 0:
        raise EngineError(f"{what}, all finite and under {LARGEST:g}, not {values!r}")
    return numbers


def slide_box(
    box: Sequence[float] | Array, move: Sequence[float] | Array, obstacles: ArrayLike, last_blocked: Axis | None = None
) -> Slide:
    """Move a box as far as it can slide. Boxes are (min x, min y, width, height), and may touch.

    A face stops one axis while the other keeps its speed. Where corner meets corner, the box goes on along
    `last_blocked`, or else along its faster axis; give each result's to the next call, and it turns into any opening
    that it fits. A box that starts inside an obstacle can leave it, but goes no deeper.
    """
    own = _numbers(box, 4, "a box is (min x, min y, width, height) with no negative size")
    dx, dy = _numbers(move, 2, "a move is (x, y)")
    if last_blocked not in AXES:
        raise EngineError(f"last_blocked is 'x', 'y' or None, not {last_blocked!r}")
    try:
        others = np.array(obstacles if isinstance(obstacles, np.ndarray) else [*obstacles], np.float64, order="C")  # type: ignore[misc]
        others = others.reshape(len(others), 4)
    except (TypeError, ValueError):
        raise EngineError("obstacles are a list of (min x, min y, width, height)") from None
    if not (np.abs(others) < LARGEST).all() or (others[:, 2:] < 0).any():
        raise EngineError(f"an obstacle has a negative size, or a number that is not finite and under {LARGEST:g}")
    x, y, last = slide(own, (dx, dy), others, AXES.index(last_blocked), np.empty_like(others))
    return Slide((x, y), AXES[last])
