"""The paths of moving spheres, and the tables of what they touch."""

from typing import NamedTuple

import numpy as np

from engine.kernel import Array

# Arrays whose types are spelt out, so that a system indexes them in machine code.
Wholes = np.ndarray[tuple[int], np.dtype[np.int64]]
Floats = np.ndarray[tuple[int], np.dtype[np.float64]]
Table = np.ndarray[
    tuple[int, int], np.dtype[np.float64]
]  # of touches, a row is the sweep, the row, the time and the normal


class Paths(NamedTuple):
    starts: Array
    moves: Array
    radii: Array
    masks: Array
    ignore: Array
