"""The way to one place from everywhere, worked out once for any number of walkers."""

import heapq
import math

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.kernel.marks import in_place, pure
from engine.math3d import compiled as m
from engine.navigation.grids import DIAGONAL, as_cell, as_grid, bordered

Distances = np.ndarray[tuple[int, int], np.dtype[np.float64]]  # spelt out, so that a system indexes it in machine code


@kernel
def _spread(walkable: Array, goals: Array, limit: float) -> Array:
    free, stride = bordered(walkable), walkable.shape[1] + 2
    distance = np.full(len(free), np.inf)
    distance[goals], queue = 0.0, [(0.0, goal) for goal in goals]
    while queue:
        cost, at = heapq.heappop(queue)
        if cost > distance[at]:
            continue
        for down in (-stride, 0, stride):
            for across in (-1, 0, 1):
                to, further = at + down + across, cost + (DIAGONAL if down and across else 1.0)
                if further < distance[to] and further <= limit and free[to] and free[at + down] and free[at + across]:
                    distance[to] = further
                    heapq.heappush(queue, (further, to))
    return distance


@kernel(lean=True)
def _narrow(free: Array, span: int) -> None:
    """Leave those cells of each row that start a free run of so many."""
    if span <= 1:
        return
    for row in range(len(free)):
        run = 0
        for column in range(free.shape[1] - 1, -1, -1):
            run = run + 1 if free[row, column] else 0
            free[row, column] = run >= span


@pure
@kernel
def distances_to(cells: Array, is_free: bool, x: int, y: int, across: int, down: int, limit: float) -> Distances:
    """For a box of so many cells with its first on each, the length of the way until it covers (x, y). It has a border.

    The box passes only over cells that equal `is_free`.
    """
    free, (height, width) = cells == is_free, cells.shape
    _narrow(free, across)
    _narrow(free.T, down)
    goals, count = np.empty(min(across, width) * min(down, height), np.int64), 0
    for row in range(max(y - down + 1, 0), min(y + 1, height)):
        for column in range(max(x - across + 1, 0), min(x + 1, width)):
            goals[count] = (row + 1) * (width + 2) + column + 1
            count += free[row, column]
    return _spread(free, goals[:count], limit).reshape(height + 2, width + 2)


@in_place
@kernel(lean=True)
def way_from(distance: Array, at_x: float, at_y: float, sign: float) -> tuple[float, float]:
    """Toward the middle of the best cell next to a point, or the worst if `sign` is -1. `distance` has its border."""
    px = at_x + 1
    py = at_y + 1
    if not (1 <= px < distance.shape[1] - 1 and 1 <= py < distance.shape[0] - 1):
        return 0.0, 0.0
    x = int(px)
    y = int(py)
    if distance[y, x] == np.inf:
        return 0.0, 0.0
    best, across, down = 0.0, 0.0, 0.0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            gain = sign * (distance[y, x] - distance[y + dy, x + dx]) / (DIAGONAL if dx and dy else 1.0)
            if best + 1e-9 < gain < np.inf and max(distance[y + dy, x], distance[y, x + dx]) < np.inf:
                best, across, down = gain, x + dx + 0.5 - px, y + dy + 0.5 - py
    if best == 0:
        return 0.0, 0.0
    length = m.hypot(across, down)
    return across / length, down / length


@kernel(lean=True)
def _ways(distance: Array, points: Array, signs: Array, ways: Array) -> None:
    for n in range(len(points)):
        ways[n, 0], ways[n, 1] = way_from(distance, points[n, 0], points[n, 1], signs[n])


@pure
class FlowField:
    """`distance[y, x]` is the length of the shortest path to `goal`: infinite if there is none within `limit`."""

    def __init__(self, walkable: ArrayLike, goal: ArrayLike, limit: float = math.inf) -> None:
        grid, (x, y) = as_grid(walkable), as_cell(goal)
        x, y = (min(max(part, -1), grid.size) for part in (x, y))  # so that they fit in a word
        self.bordered = distances_to(grid, True, x, y, 1, 1, float(limit))
        self.distance = self.bordered[1:-1, 1:-1]

    @pure
    def directions(self, points: ArrayLike, away: ArrayLike = False) -> Array:
        """For each (x, y), the unit vector to walk along, or to flee along; zero where there is no better cell."""
        places = np.array(points, np.float64, order="C")
        if places.size and places.shape[-1:] != (2,):
            raise EngineError(f"points are each (x, y), not an array of the shape {places.shape}")
        places = places.reshape(-1, 2)
        ways = np.empty_like(places)
        _ways(self.bordered, places, np.where(away, -1.0, np.ones(len(places))), ways)
        return ways
