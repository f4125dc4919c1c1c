"""The paths of moving spheres. A table of their touches has rows of the sweep, the row, the time and the normal."""

from typing import NamedTuple

import numpy as np

from engine.kernel import Array

# Arrays whose types are spelt out, so that a system indexes them in machine code.
Wholes = np.ndarray[tuple[int], np.dtype[np.int64]]
Floats = np.ndarray[tuple[int], np.dtype[np.float64]]
Table = np.ndarray[tuple[int, int], np.dtype[np.float64]]


class Paths(NamedTuple):
    starts: Array
    moves: Array
    radii: Array
    masks: Array
    ignore: Array
