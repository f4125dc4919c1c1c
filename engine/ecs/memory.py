"""Memory for columns. The system hands out zeroed pages only when they are touched, so reserving rows is free."""

import itertools
import math
import mmap
import sys
import weakref
from typing import Any

import numpy as np

from engine.kernel import Array

_WORTH_A_MAP = 1 << 14  # bytes
# Columns that all began at the start of a page would have each entity's cells compete for the same lines of the cache.
_offsets = itertools.cycle(range(0, 4096, 192))


def new_column(dtype: Any, shape: tuple[int, ...]) -> Array:
    """Of zeros. A cell for an object starts as a null pointer, which numpy reads as None."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _WORTH_A_MAP or (sys.platform == "win32" and dtype is not object):  # which counts a map as used
        return np.empty(shape, object) if dtype is object else np.zeros(shape, dtype)
    offset = next(_offsets)
    if sys.platform == "win32":
        pages = mmap.mmap(-1, size + offset)
    else:
        pages = mmap.mmap(-1, size + offset, flags=mmap.MAP_PRIVATE)  # or a forked process would share it
    column: Array = np.ndarray(shape, dtype, pages, offset)
    if dtype is object:
        weakref.finalize(column, _let_go, pages, offset).atexit = False
    return column


def _let_go(pages: mmap.mmap, offset: int) -> None:
    """numpy frees the objects only of an array that owns its memory."""
    pointers = np.frombuffer(pages, np.intp, offset=offset)
    np.ndarray(pointers.shape, object, pages, offset)[pointers.nonzero()] = None
