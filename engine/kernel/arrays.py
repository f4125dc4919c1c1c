"""Arrays as kernels take them."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]  # a numpy array of any shape and type
LANE_COUNT = 8  # see lanes.py
unsigned: Any = np.uint64  # a kernel does not check such an index for being negative, which pays in a tight loop


def column(value: npt.ArrayLike, shape: tuple[int, ...], dtype: type = np.float64) -> Array:
    """`value` spread over `shape`, always as the same type of array, so that a kernel compiles once."""
    if isinstance(value, np.ndarray) and value.shape == shape and value.dtype.type is dtype and value.flags.carray:
        return value
    out: Array = np.empty(shape, dtype)
    out[...] = value
    return out


def frozen(rows: Array) -> Array:
    """A view that is read-only, as a world's own rows are, so that a kernel which takes either compiles once."""
    if rows.flags.writeable:
        (rows := rows.view()).flags.writeable = False
    return rows
