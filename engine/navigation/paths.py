"""Shortest paths over a grid, by jump point search: A* that queues only the cells where a path can turn."""

import heapq

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array, kernel
from engine.kernel.marks import pure
from engine.navigation.grids import DIAGONAL, Cell, as_cell, as_grid, bordered, holds


@kernel(lean=True)
def _opens(free: Array, at: int, step: int, side: int) -> bool:
    """Whether a wall on this side has just ended, for a walker who came by `step`."""
    return free[at + side] and not free[at + side - step]


@kernel(lean=True)
def _run(free: Array, at: int, step: int, side: int, goal: int) -> int:
    """The first cell straight ahead that is the goal or has a turning, or 0."""
    left, right = free[at + side], free[at - side]
    while True:
        at += step
        if not free[at]:
            return 0
        was_left = left
        was_right = right
        left = free[at + side]
        right = free[at - side]
        if at == goal or left > was_left or right > was_right:
            return at


@kernel(lean=True)
def _jump(free: Array, at: int, dx: int, dy: int, stride: int, goal: int) -> int:
    """The next cell in a direction that is worth queueing, or 0."""
    down = dy * stride
    if dx == 0 or dy == 0:
        return _run(free, at, dx + down, stride if dy == 0 else 1, goal)
    while free[at + dx] and free[at + down] and free[at + dx + down]:
        at += dx + down
        if at == goal or _run(free, at, dx, stride, goal) or _run(free, at, down, 1, goal):
            return at
    return 0


@kernel(lean=True)
def _worth_trying(free: Array, at: int, came_x: int, came_y: int, dx: int, dy: int, stride: int) -> bool:
    """Whether a shortest path that came in one direction can leave in the other."""
    if came_x == 0 and came_y == 0:
        return True
    if dx * came_x < 0 or dy * came_y < 0:
        return False
    side = dx * (came_x == 0) + dy * (came_y == 0) * stride
    return side == 0 or _opens(free, at, came_x + came_y * stride, side)


@kernel(lean=True)
def _span(a: int, b: int, stride: int) -> float:
    across, down = abs(a % stride - b % stride), abs(a // stride - b // stride)
    return abs(across - down) + DIAGONAL * min(across, down)


@kernel
def _way(a: int, b: int, stride: int) -> tuple[int, int]:
    return np.sign(b % stride - a % stride), np.sign(b // stride - a // stride)


@kernel
def _trace(parents: Array, start: int, goal: int, cost: float, stride: int) -> Array:
    """The x and the y of every cell on the way, as two rows."""
    cells = np.empty((2, int(cost) + 2), np.int64)
    at = goal
    turn = goal
    first = cells.shape[1]
    dx = 0
    dy = 0
    while True:
        first -= 1
        cells[0, first], cells[1, first] = at % stride - 1, at // stride - 1
        if at == start:
            return cells[:, first:]
        if at == turn:
            turn = parents[at]
            dx, dy = _way(at, turn, stride)
        at += dx + dy * stride


@kernel
def _search(walkable: Array, start: int, goal: int) -> Array:
    free, stride = bordered(walkable), walkable.shape[1] + 2
    reached = np.zeros(len(free), np.bool_)
    costs = np.empty(len(free))
    parents = np.empty(len(free), np.int64)
    reached[start], costs[start], parents[start] = True, 0.0, start
    queue = [(0.0, 0.0, start)]  # the cost is negated, so that ties go to the cell that is furthest on
    while queue:
        _, negated, at = heapq.heappop(queue)
        if at == goal:
            return _trace(parents, start, goal, costs[goal], stride)
        if -negated > costs[at]:
            continue
        came_x, came_y = _way(parents[at], at, stride)
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                if (dx or dy) and _worth_trying(free, at, came_x, came_y, dx, dy, stride):
                    to = _jump(free, at, dx, dy, stride, goal)
                    cost = costs[at] + _span(at, to, stride)
                    if to and (not reached[to] or cost < costs[to] - 1e-9):
                        reached[to], costs[to], parents[to] = True, cost, at
                        heapq.heappush(queue, (cost + _span(to, goal, stride), -cost, to))
    return np.empty((2, 0), np.int64)[:, 0:]


@pure
def find_path(walkable: ArrayLike, start: ArrayLike, goal: ArrayLike) -> list[Cell] | None:
    """A shortest list of every (x, y) cell from `start` to `goal`, or None if there is no way.

    `walkable[y, x]` is true where a path may go. Diagonal steps cost √2 and cut no corner.
    """
    grid = as_grid(walkable)
    first = as_cell(start)
    last = as_cell(goal)
    if not (holds(grid, first) and holds(grid, last)):
        return None
    stride = grid.shape[1] + 2
    cells = _search(grid, (first[1] + 1) * stride + first[0] + 1, (last[1] + 1) * stride + last[0] + 1)
    return list(zip(*cells.tolist())) or None
