"""What the searches share: a grid of booleans, laid out flat inside a shut border so that no step leaves it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import EngineError
from engine.kernel import Array, kernel, pure

Cell = tuple[int, int]  # the x and y of a grid's cell
DIAGONAL = math.sqrt(2)


def as_grid(cells: ArrayLike) -> Array:
    try:
        grid = np.ascontiguousarray(cells, np.bool_)
    except ValueError:
        raise EngineError("a grid's rows must all be of one length") from None
    if grid.ndim != 2:
        raise EngineError(f"a grid is rows of true and false, indexed [y, x], not an array of shape {grid.shape}")
    return grid


def as_cell(place: object) -> Cell:
    """The cell that holds an (x, y)."""
    try:
        x, y = place  # type: ignore[misc]
        return math.floor(x), math.floor(y)  # type: ignore[has-type]
    except (TypeError, ValueError, OverflowError):
        raise EngineError(f"a cell is (x, y), not {place!r}") from None


def holds(grid: Array, cell: Cell, value: bool = True) -> bool:
    """Whether the cell is on the grid, and has this value there."""
    return 0 <= cell[0] < grid.shape[1] and 0 <= cell[1] < grid.shape[0] and bool(grid[cell[1], cell[0]]) == value


@pure
@kernel(lean=True)
def _are_alike(first: Array, second: Array) -> bool:
    if first.shape != second.shape:
        return False
    one, other, differences = first.reshape(-1).view(np.uint8), second.reshape(-1).view(np.uint8), np.uint8(0)
    for n in range(len(one)):
        differences = np.uint8(differences | (one[n] ^ other[n]))
    return not differences


def are_alike(first: ArrayLike, second: ArrayLike) -> bool:
    """Whether two grids of booleans are the same."""
    return _are_alike(as_grid(first), as_grid(second))


@kernel
def bordered(grid: Array) -> Array:
    height, width = grid.shape
    flat = np.zeros((height + 2) * (width + 2), np.bool_)
    for y in range(height):
        source, target = grid[y], flat[(y + 1) * (width + 2) + 1 :]
        for x in range(width):
            target[x] = source[x]
    return flat
