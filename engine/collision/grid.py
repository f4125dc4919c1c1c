"""A hashed grid of boxes, rebuilt whenever it is needed, in time linear in their number.

Each box is filed once, under the cell of its centre, and a query looks that much further. Boxes too big for
a cell are kept apart and always checked, so one huge collider does not coarsen the grid for the rest.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.kernel import Array, kernel
from engine.math3d import compiled as m

_SPAN = 1 << 20  # cells beyond this many from the origin wrap round, which costs a check and no more


class Grid(NamedTuple):
    cell: float
    reach: float  # the largest half side among the filed boxes
    starts: Array  # where each bucket starts in the arrays below; the last bucket holds the big boxes
    items: Array
    keys: Array
    boxes: Array  # (n, 6): low corner, high corner
    layers: Array
    bounds: Array  # the box round the centres of the filed boxes


@kernel(lean=True)
def _cell(value: float, cell: float) -> int:
    return math.floor(min(max(value / cell, -1e15), 1e15))


@kernel(lean=True)
def _key(x: int, y: int, z: int) -> int:
    return (x & _SPAN - 1) << 40 | (y & _SPAN - 1) << 20 | z & _SPAN - 1


@kernel(lean=True)
def _bucket(x: int, y: int, z: int, count: int) -> int:
    return ((x & _SPAN - 1) * 73856093 + (y & _SPAN - 1) * 19349663 + z) & count - 1  # z runs stay together


@kernel
def _file(boxes: Array, layers: Array, cell: float) -> Grid:
    count, buckets = len(boxes), 16
    while buckets < 2 * count:
        buckets *= 2
    starts = np.zeros(buckets + 3, np.int64)
    homes, keys = np.full(count, buckets), np.zeros(count, np.int64)
    bounds, reach = np.full(6, np.inf), 0.0
    bounds[3:] = -np.inf
    for n in range(count):
        side = max(boxes[n, 3] - boxes[n, 0], boxes[n, 4] - boxes[n, 1], boxes[n, 5] - boxes[n, 2])
        if side <= cell:
            mid = (boxes[n, 0] + boxes[n, 3]) / 2, (boxes[n, 1] + boxes[n, 4]) / 2, (boxes[n, 2] + boxes[n, 5]) / 2
            x, y, z = _cell(mid[0], cell), _cell(mid[1], cell), _cell(mid[2], cell)
            homes[n], keys[n], reach = _bucket(x, y, z, buckets), _key(x, y, z), max(reach, side / 2)
            for axis in range(3):
                bounds[axis], bounds[axis + 3] = min(bounds[axis], mid[axis]), max(bounds[axis + 3], mid[axis])
        starts[homes[n] + 2] += 1
    for bucket in range(2, len(starts)):
        starts[bucket] += starts[bucket - 1]
    items = np.empty(count, np.int64)
    filed_keys = np.empty_like(keys)
    filed_layers = np.empty_like(keys)
    filed = np.empty((count, 6))
    for n in range(count):
        place = starts[homes[n] + 1]
        starts[homes[n] + 1] += 1
        items[place], filed_keys[place], filed_layers[place] = n, keys[n], layers[n]
        for side in range(6):
            filed[place, side] = boxes[n, side]
    return Grid(cell, reach * (1 + 1e-9), starts, items, filed_keys, filed, filed_layers, bounds)


@kernel
def usual_side(boxes: Array) -> float:
    """The longest side that nineteen boxes in twenty keep within, judged from a sample."""
    sample = range(0, len(boxes), len(boxes) // 256 + 1)
    largest = np.zeros(len(sample) // 20 + 1)  # in falling order
    for n in sample:
        side = max(boxes[n, 3] - boxes[n, 0], boxes[n, 4] - boxes[n, 1], boxes[n, 5] - boxes[n, 2])
        for place in range(len(largest)):
            largest[place], side = max(largest[place], side), min(largest[place], side)
    return largest[-1]


@kernel
def file_boxes(boxes: Array, layers: Array, query_size: float) -> Grid:
    return _file(boxes, layers, max(1.5 * usual_side(boxes), query_size, 1e-6))


def build_grid(boxes: Array, layers: Array, query_size: float = 0.0) -> Grid:
    """File rows of low and high corners, with cells that suit most of them and a query `query_size` across."""
    return file_boxes(boxes, np.ascontiguousarray(layers, np.int64), float(query_size))


@kernel(lean=True)
def overlapping(grid: Grid, low: m.V, high: m.V, mask: int, found: Array) -> int:
    """Put into `found` the items that touch the box and share a bit with `mask`. Returns how many."""
    cell, reach, starts, items, keys, boxes, layers, bounds = grid
    buckets, count = len(starts) - 3, 0
    x0, x1 = _cell(max(low[0] - reach, bounds[0]), cell), _cell(min(high[0] + reach, bounds[3]), cell)
    y0, y1 = _cell(max(low[1] - reach, bounds[1]), cell), _cell(min(high[1] + reach, bounds[4]), cell)
    z0, z1 = _cell(max(low[2] - reach, bounds[2]), cell), _cell(min(high[2] + reach, bounds[5]), cell)
    nx, ny, nz = max(x1 - x0 + 1, 0), max(y1 - y0 + 1, 0), max(z1 - z0 + 1, 0)
    scan_all = float(nx) * ny * nz > min(len(items), _SPAN - 1)  # then the list is shorter than the walk
    cells = 0 if scan_all else nx * ny * nz
    x, y, z = x0, y0, z0
    for visit in range(cells + 1):
        if visit < cells:
            bucket, key = _bucket(x, y, z, buckets), _key(x, y, z)
            first, last = starts[bucket], starts[bucket + 1]
            z += 1
            if z > z1:
                y, z = y + 1, z0
                if y > y1:
                    x, y = x + 1, y0
        else:
            first = 0 if scan_all else starts[buckets]
            last = len(items)
            key = -1
        for n in range(first, last):
            found[count] = items[n]
            count += (  # no branches: they would be guessed wrong half the time
                ((key < 0) | (keys[n] == key))
                & (layers[n] & mask != 0)
                & (boxes[n, 0] <= high[0]) & (boxes[n, 1] <= high[1]) & (boxes[n, 2] <= high[2])
                & (boxes[n, 3] >= low[0]) & (boxes[n, 4] >= low[1]) & (boxes[n, 5] >= low[2])
            )  # fmt: skip
    return count


@kernel
def scratch(grid: Grid) -> Array:
    """Room for whatever `overlapping` may find."""
    return np.empty(len(grid.items) + 1, np.int64)


@kernel(lean=True)
def around(centre: m.V, radius: float) -> tuple[m.V, m.V]:
    return m.sub(centre, (radius, radius, radius)), m.add(centre, (radius, radius, radius))


@kernel
def grown(table: Array, count: int) -> Array:
    """`table` with room for a row after its first `count`."""
    if count < len(table):
        return table
    larger = np.empty((2 * count + 16, table.shape[1]), table.dtype)
    for n in range(count):
        for column in range(table.shape[1]):
            larger[n, column] = table[n, column]
    return larger


@kernel
def by_place(points: Array, numbers: Array, cell: float) -> Array:
    """The same numbers, with those of points in the same block of cells together, which suits a processor's cache."""
    side, blocks = 32, np.empty(len(numbers), np.int64)
    firsts, result = np.zeros(side * side * side + 1, np.int64), np.empty_like(numbers)
    for k, n in enumerate(numbers):
        x, y, z = m.scale(m.vec(points, n), 0.25 / cell)
        blocks[k] = (int(x) % side * side + int(y) % side) * side + int(z) % side
        firsts[blocks[k] + 1] += 1
    firsts = np.cumsum(firsts)
    for k, n in enumerate(numbers):
        result[firsts[blocks[k]]] = n
        firsts[blocks[k]] += 1
    return result
