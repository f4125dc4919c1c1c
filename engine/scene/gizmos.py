"""Lines and shapes for debugging, from any system. They are drawn over everything, and are no part of the state."""

import itertools
import weakref
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.ecs import TICK, Color, World
from engine.kernel import Array
from engine.kernel.marks import later

__all__ = ["arrow", "box", "line", "sphere"]

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
BOX = np.array([(a, b) for a, b in itertools.combinations(_CORNERS, 2) if np.count_nonzero(a != b) == 1])
_TURN = np.linspace(0, 2 * np.pi, 17)
_RING = np.column_stack([np.cos(_TURN), np.sin(_TURN), 0 * _TURN])  # portable: ignore
SPHERE = np.concatenate([np.roll(np.stack([_RING[:-1], _RING[1:]], axis=1), n, axis=2) for n in range(3)])


class Gizmo(NamedTuple):
    segments: Array
    color: Color
    first: int  # the ticks through which it shows
    last: int


_drawn: weakref.WeakKeyDictionary[World, list[Gizmo]] = weakref.WeakKeyDictionary()


def showing(world: World) -> list[Gizmo]:
    """Those that have not run out, and that a restore has not taken back."""
    if known := _drawn.get(world):
        known[:] = [one for one in known if one.first <= world.tick <= one.last]
    return _drawn.setdefault(world, []) if known is None else known


@later
def line(world: World, start: ArrayLike, end: ArrayLike, color: Color = "yellow", seconds: float = 0.0) -> None:
    """One line, or one for each of many points. It shows for a tick, or for `seconds`."""
    known, segments = _drawn.get(world), np.empty((*np.broadcast(start, end).shape[:-1], 2, 3))
    segments[..., 0, :], segments[..., 1, :] = start, end
    known = known if known and known[-1].first == world.tick else showing(world)
    known.append(Gizmo(segments.reshape(-1, 2, 3), color, world.tick, world.tick + max(round(seconds / TICK), 1)))


@later
def arrow(world: World, start: ArrayLike, way: ArrayLike, color: Color = "yellow", seconds: float = 0.0) -> None:
    """From a point, along a vector."""
    tip, barbs = np.add(start, way), np.array([(1, 0, 2), (-1, 0, 2), (0, 1, 2), (0, -1, 2)]) * math3d.length(way) / 12
    line(world, np.vstack([start, tip + math3d.rotate(math3d.look_rotation(way), barbs)]), tip, color, seconds)


@later
def box(
    world: World,
    centre: ArrayLike,
    half: ArrayLike,
    rotation: ArrayLike = (0, 0, 0, 1),
    color: Color = "yellow",
    seconds: float = 0.0,
) -> None:
    """With these half sides."""
    edges = math3d.rotate(rotation, BOX * np.asarray(half)) + np.asarray(centre)
    line(world, edges[:, 0], edges[:, 1], color, seconds)


@later
def sphere(world: World, centre: ArrayLike, radius: float, color: Color = "yellow", seconds: float = 0.0) -> None:
    """As three rings."""
    edges = SPHERE * radius + np.asarray(centre)
    line(world, edges[:, 0], edges[:, 1], color, seconds)
