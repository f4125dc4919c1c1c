"""What the searches share: a grid of booleans, laid out flat inside a shut border so that no step leaves it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import EngineError
from engine.kernel import Array, kernel, lanes, pure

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


@pure
@kernel(lean=True)
def _toward_open_cells(weights: Array, solid: Array, x: float, y: float, reach: float) -> tuple[float, float]:
    height, width = min(len(weights), len(solid)), weights.shape[1]
    left, right = int(min(max(0.0, x - reach), width)), int(min(max(0.0, x + reach + 1), width))
    across = down = totals = lanes.spread(0.0)
    for row in range(int(min(max(0.0, y - reach), height)), int(min(max(0.0, y + reach + 1), height))):
        dy = row + 0.5 - y
        for column in range(left, right, lanes.COUNT):
            dx, is_open = (
                lanes.singles(lanes.counting()) + (column + 0.5 - x),
                lanes.load_or_zeros(solid[row], column) == 0,
            )
            nearness = lanes.maximum(reach * reach - dy * dy - dx * dx, 0)
            weight = lanes.where(is_open, lanes.load_or_zeros(weights[row], column), 0) * nearness
            across, down, totals = across + weight * dx, down + weight * dy, totals + weight
    total = lanes.total(totals) + 1e-9
    return lanes.total(across) / total, lanes.total(down) / total


def toward_open_cells(weights: ArrayLike, solid: ArrayLike, x: float, y: float, reach: float) -> tuple[float, float]:
    """From a place to the middle of the cells within `reach` that are not solid. Near and heavy ones count more."""
    return _toward_open_cells(
        np.ascontiguousarray(weights, np.float32), as_grid(solid), float(x), float(y), float(reach)
    )


@kernel
def bordered(grid: Array) -> Array:
    height, width = grid.shape
    flat = np.zeros((height + 2) * (width + 2), np.bool_)
    for y in range(height):
        source, target = grid[y], flat[(y + 1) * (width + 2) + 1 :]
        for x in range(width):
            target[x] = source[x]
    return flat
