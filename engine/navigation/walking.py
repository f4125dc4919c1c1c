"""Steering for one box that a player walks about: to a place, or by hand into an opening."""

import numpy as np
from numpy.typing import ArrayLike

from engine.kernel import Array
from engine.math3d import normalize
from engine.navigation.grids import as_cell, as_grid, holds
from engine.navigation.paths import find_path
from engine.navigation.sight import line_of_sight

_NEAR = 0.15  # cells; a walker this close has arrived


def way_to(walkable: ArrayLike, position: Array, goal: Array, size: float) -> Array:
    """The unit vector for a square box to walk along toward an (x, y); zero when it is there, or there is no way.

    A goal in a cell that is not walkable, such as a chest's, is reached by touching that cell.
    """
    grid, (x, y) = as_grid(walkable), as_cell(goal)
    gap = np.abs(goal - position).max()
    if not holds(grid, (x, y)) and 0 <= x < grid.shape[1] and 0 <= y < grid.shape[0]:
        grid, gap = grid.copy(), np.abs(position - (x + 0.5, y + 0.5)).max() - (1 + size) / 2 + _NEAR * 0.9
        grid[y, x] = True
    if gap < _NEAR or not (path := find_path(grid, position, goal)):
        return np.zeros(2)
    points = np.vstack([np.add(path, 0.5)[1:], goal])
    return normalize(points[np.flatnonzero(line_of_sight(grid, position, points, size)).max(initial=0)] - position)


def into_opening(walkable: ArrayLike, position: Array, push: Array, size: float, *, inverted: bool = False) -> Array:
    """A push along one axis, bent toward the middle of an opening whose side the box would catch on.

    An `inverted` grid says which cells are solid.
    """
    grid, free = as_grid(walkable), not inverted
    ahead = position + np.sign(push) * (size / 2 + 0.1)
    across = np.array([0.0 if push[0] else 1.0, 0.0 if push[1] else 1.0])
    low = holds(grid, as_cell(ahead - across * size / 2), free)
    high = holds(grid, as_cell(ahead + across * size / 2), free)
    return push + across * (high - low) * holds(grid, as_cell(ahead), free) * 0.7 * np.abs(push).max()
