"""Joins the cells of floors into rectangles, and finds the edges through which those meet."""

import numpy as np

from engine.kernel import Array, kernel
from engine.navigation.floors import Floors

_LONGEST = 48  # cells on a side


@kernel
def rectangles(floors: Floors) -> tuple[Array, Array, Array]:
    """Rows of x, z, width, depth and first place in the next array; their cells, row by row; and each cell's owner."""
    links, total = floors.links, len(floors.x)
    owners = np.full(total, -1, np.int32)
    cells = np.empty(total, np.int32)
    found = np.empty((total, 5), np.int64)
    count = used = 0
    for seed in range(total):
        if owners[seed] >= 0:
            continue
        first = used
        width = 0
        depth = 1
        cell = seed
        while cell >= 0 and owners[cell] < 0 and width < _LONGEST:
            cells[first + width], owners[cell] = cell, count
            width, cell = width + 1, links[cell, 0]
        used += width
        while depth < _LONGEST:
            whole = True
            for k in range(used - width, used):
                cell = links[cells[k], 1]
                whole &= cell >= 0 and owners[cell] < 0
                whole &= k == used - width or links[cell, 2] == links[cells[k - 1], 1]
            if not whole:
                break
            for k in range(used, used + width):
                cells[k] = links[cells[k - width], 1]
                owners[cells[k]] = count
            used, depth = used + width, depth + 1
        found[count, 0], found[count, 1], found[count, 2] = floors.x[seed], floors.z[seed], width
        found[count, 3], found[count, 4] = depth, first
        count += 1
    return found[:count], cells, owners


def portals(floors: Floors, owners: Array) -> Array:
    """Rows of the rectangle that is left, the one that is entered, and x and z of the edge's left and right end."""
    found = []
    for side, (left, right) in enumerate((((1, 0), (1, 1)), ((1, 1), (0, 1)), ((0, 1), (0, 0)), ((0, 0), (1, 0)))):
        cells = np.flatnonzero((floors.links[:, side] >= 0) & (owners[floors.links[:, side]] != owners))
        along = (floors.x if side % 2 else floors.z)[cells] * (1 if side in (0, 3) else -1)  # from left to right
        here, there = owners[cells], owners[floors.links[cells, side]]
        order = np.lexsort((along, there, here))
        cells, keys = cells[order], np.column_stack([here[order], there[order], along[order] - np.arange(len(order))])
        breaks = (keys[1:] != keys[:-1]).any(axis=1)
        firsts, lasts = np.append(True, breaks)[: len(cells)], np.append(breaks, True)[: len(cells)]
        corners = np.column_stack([floors.x[cells], floors.z[cells]])
        found.append(np.column_stack([keys[firsts, :2], corners[firsts] + left, corners[lasts] + right]))
    table = np.concatenate(found).astype(np.int64)
    return table[np.argsort(table[:, 0], kind="stable")]
