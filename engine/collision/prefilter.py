"""A quick way to pass over the paths that lie in empty space, as most shots do, before the grid is asked.

Space is cut into small cells and wrapped round into one block of bits. A bit is set where any box comes near.
"""

from typing import Any

import numpy as np

from engine.collision.grid import Grid
from engine.kernel import Array, kernel

_SIDE = 128  # cells; the block is small enough to stay in a processor's cache
_SAMPLES = 4  # points looked up along each path
_WORTH_IT = 1000  # paths; for fewer, setting the bits costs more than it saves


@kernel(lean=True)
def _cell(value: float, scale: float) -> int:
    return int(min(max(value * scale, -1e15), 1e15))


@kernel
def _mark(boxes: Array, margin: float, scale: float, size: int) -> Array:
    bits = np.zeros((size, 2), np.uint64)
    for n in range(len(boxes)):
        x0, x1 = _cell(boxes[n, 0] - margin, scale), _cell(boxes[n, 3] + margin, scale)
        y0, y1 = _cell(boxes[n, 1] - margin, scale), _cell(boxes[n, 4] + margin, scale)
        z0, z1 = _cell(boxes[n, 2] - margin, scale), _cell(boxes[n, 5] + margin, scale)
        low = high = np.uint64(0)
        for z in range(z0, min(z1 + 1, z0 + _SIDE)):
            low |= np.uint64(~z >> 6 & 1) << np.uint64(z & 63)
            high |= np.uint64(z >> 6 & 1) << np.uint64(z & 63)
        for x in range(x0, min(x1 + 1, x0 + _SIDE)):
            for y in range(y0, min(y1 + 1, y0 + _SIDE)):
                bits[x % _SIDE * _SIDE + y % _SIDE, 0] |= low
                bits[x % _SIDE * _SIDE + y % _SIDE, 1] |= high
    return bits


def mark_space(grid: Grid, paths: int) -> Array:
    """The bits for `prefilter`; or none, if there are too few paths."""
    worth_it = paths >= max(_WORTH_IT, 2 * len(grid.boxes))
    return _mark(grid.boxes if worth_it else grid.boxes[:0], grid.cell / 12, 6 / grid.cell, _SIDE * _SIDE * worth_it)


@kernel(threads=True)
def prefilter(bits: Array, cell: float, starts: Array, moves: Array, radii: Array, first: int, end: int) -> Array:
    """The numbers of the paths, from `first` up to `end`, that may touch one of the grid's boxes."""
    kept, count = np.arange(first, end + 1), 0
    if not len(bits):
        return kept[:-1]
    scale, margin = 6 / cell, cell / 12  # a path that strays further from its points is always kept
    for signed in range(first, end):
        n: Any = np.uint64(signed)  # spares each lookup its check for a negative index
        dx, dy, dz = moves[n, 0], moves[n, 1], moves[n, 2]
        near = np.uint64(max(abs(dx), abs(dy), abs(dz)) / (2 * _SAMPLES) + radii[n] >= margin)
        for sample in range(_SAMPLES):
            t = (sample + 0.5) / _SAMPLES
            x, y = int((starts[n, 0] + dx * t) * scale), int((starts[n, 1] + dy * t) * scale)
            z = int((starts[n, 2] + dz * t) * scale)
            near |= bits[(x & _SIDE - 1) * _SIDE + (y & _SIDE - 1), z >> 6 & 1] >> np.uint64(z & 63)
        kept[count] = signed  # no branch: it would be guessed wrong too often
        count += int(near & np.uint64(1))
    return kept[:count]
