"""Which entities are near a point, by their centres."""

import numpy as np
import numpy.typing as npt
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision.grid import Grid, around, build_grid, overlapping, scratch
from engine.ecs import NOBODY, World
from engine.kernel import Array, column, in_parallel, kernel
from engine.kernel.marks import pure
from engine.math3d import compiled as m
from engine.math3d.vectors import three_floats
from engine.scene.transform import Transform

_FEW = 48  # neighbours, which are put in order as they are found


@kernel(threads=True)
def _nearest(grid: Grid, ids: Array, at: Array, points: Array, limits: Array, masks: Array, ignore: Array) -> Array:
    nearest, found = np.zeros(len(points), np.int64), scratch(grid)
    for n in range(len(points)):
        point = m.vec(points, n)
        reach = grid.cell / 2
        best = np.inf
        span = 0.0  # no item is further than this
        for axis in range(3):
            span += max(abs(point[axis] - grid.bounds[axis]), abs(point[axis] - grid.bounds[axis + 3]))
        while len(ids):
            reach = min(reach, limits[n])
            low, high = around(point, reach)
            for k in range(overlapping(grid, low, high, masks[n], found)):
                distance = m.length(m.sub(m.vec(at, found[k]), point))
                if distance < best and distance <= limits[n] and ids[found[k]] != ignore[n]:
                    best, nearest[n] = distance, ids[found[k]]
            if best <= reach or not reach < min(limits[n], span):
                break
            reach = min(best, reach * 3)
    return nearest


@pure
@kernel
def _within(
    grid: Grid, ids: Array, at: Array, centre: m.V, radius: float, mask: int, found: Array
) -> npt.NDArray[np.int64]:
    """`found` is only room to work in."""
    low, high = around(centre, radius)
    near = found[: overlapping(grid, low, high, mask, found)]
    if len(near) > _FEW:
        near.sort()
    distances, count = np.empty(len(near)), 0
    for item in near:
        distance = m.length(m.sub(m.vec(at, item), centre))
        if distance <= radius:
            place, count = count, count + 1
            while len(near) <= _FEW and place and (distances[place - 1], near[place - 1]) > (distance, item):
                distances[place], near[place], place = distances[place - 1], near[place - 1], place - 1
            distances[place], near[place] = distance, item
    if len(near) > _FEW:
        return ids[near[np.argsort(distances[:count], kind="mergesort")]]
    return ids[near[:count]]


@pure
class Neighbours:
    """An index of the entities in `rows`, as they stand now. `layers` gives each one bits for masks to pick."""

    def __init__(self, world: World, rows: Array, layers: ArrayLike = 1) -> None:
        self._ids, self._at = world.ids[rows], world.columns(Transform).position[rows]
        sample = np.sort(self._at[:: len(rows) // 128 + 1], axis=0)
        spread = (sample[len(sample) * 3 // 4] - sample[len(sample) // 4]).max() if len(rows) else 1.0
        cell = max(3 * spread / math3d.cbrt(len(rows) + 1), 1e-3)  # a few to a cell, whatever lies far outside
        self._grid = build_grid(np.hstack([self._at, self._at]), column(layers, (len(rows),), np.int64), cell)
        self._found = np.empty(len(rows) + 1, np.int64)

    @pure
    def nearest(
        self, points: ArrayLike, within: ArrayLike = np.inf, *, mask: ArrayLike = -1, ignore: ArrayLike = NOBODY
    ) -> Array:
        """For each point, the id of the nearest entity, or `NOBODY`."""
        each = (np.size(points) // 3,)
        masks, ignored = column(mask, each, np.int64), column(ignore, each, np.int64)
        asked = column(points, (*each, 3)), column(within, each), masks, ignored
        found = in_parallel(
            lambda part: _nearest(self._grid, self._ids, self._at, *(a[part] for a in asked)), *each, 256
        )
        return np.concatenate(found)

    def within(self, point: ArrayLike, radius: float, *, mask: int = -1) -> Array:
        """The ids of all within `radius` of one point, nearest first."""
        return _within(self._grid, self._ids, self._at, three_floats(point), float(radius), int(mask), self._found)
