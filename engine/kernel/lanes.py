"""Eight numbers at a time, for kernels whose loops LLVM cannot vectorise by itself.

In machine code, *lanes* are a register or two. When a kernel runs as Python they are an array of eight. They take
Python's operators, and comparing them gives a *mask*. A lone number beside them stands for eight of their own type, and
there are no other conversions but those below. No index is checked, and an array must be contiguous, with
fewer than 2**31 numbers.
"""

from typing import Any, TypeAlias

import numpy as np

from engine.kernel.arrays import LANE_COUNT, Array, unsigned
from engine.kernel.kernels import kernel
from engine.kernel.memory import Intrinsic

COUNT = LANE_COUNT
Lanes: TypeAlias = Any
Four: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]

_MASKS = np.unpackbits(np.arange(1 << COUNT, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_TRUE_FIRST = np.argsort(1 - _MASKS, axis=1, kind="stable").astype(np.int32).ravel()
_TRUE_COUNTS = _MASKS.sum(axis=1, dtype=np.uint8)


@Intrinsic
def spread(number: Any) -> Lanes:
    """Eight of it: as float32, or as int32 if it is whole."""
    return np.full(COUNT, number, np.int32 if isinstance(number, int | np.integer) else np.float32)


@Intrinsic
def counting() -> Lanes:
    """From 0 to 7."""
    return np.arange(COUNT, dtype=np.int32)


@Intrinsic
def load(numbers: Array, first: int) -> Lanes:
    return numbers[first : first + COUNT].copy()


@Intrinsic
def load_or_zeros(numbers: Array, first: int) -> Lanes:
    """With 0 for each that is past the end. Booleans come as whole numbers."""
    found = numbers[first : first + COUNT].astype(np.int32 if numbers.dtype == np.bool_ else numbers.dtype)
    return np.pad(found, (0, COUNT - len(found)))


@Intrinsic
def store(numbers: Array, first: int, values: Lanes) -> None:
    numbers[first : first + COUNT] = values


@Intrinsic
def gather(numbers: Array, places: Lanes) -> Lanes:
    return numbers[places]


@Intrinsic
def gather_rows(table: Array, rows: Lanes, column: int) -> Four:
    """Four neighbouring columns, which takes hardly longer than one."""
    return tuple(table[rows, column : column + 4].T)


@Intrinsic
def load_rows(table: Array, first: int, column: int) -> Four:
    """The same of eight rows that follow one another."""
    return tuple(table[first : first + COUNT, column : column + 4].T.copy())


@Intrinsic
def store_rows(table: Array, first: int, column: int, values: Four) -> None:
    table[first : first + COUNT, column : column + 4] = np.transpose(values)


@Intrinsic
def where(mask: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """One of the two may be a lone number."""
    return np.where(mask, chosen, otherwise)


@Intrinsic
def minimum(a: Lanes, b: Lanes) -> Lanes:
    """It is `b` if either is NaN."""
    return np.where(a < b, a, b)


@Intrinsic
def maximum(a: Lanes, b: Lanes) -> Lanes:
    """Likewise."""
    return np.where(a > b, a, b)


@Intrinsic
def sqrt(values: Lanes) -> Lanes:
    return np.sqrt(values)


@Intrinsic
def floor(values: Lanes) -> Lanes:
    return np.floor(values)


@Intrinsic
def ceil(values: Lanes) -> Lanes:
    return np.ceil(values)


@Intrinsic
def singles(values: Lanes) -> Lanes:
    return values.astype(np.float32)


@Intrinsic
def doubles(values: Lanes) -> Lanes:
    return values.astype(np.float64)


@Intrinsic
def wholes(values: Lanes) -> Lanes:
    """As int32, rounded toward 0. They must fit."""
    return values.astype(np.int32)


@Intrinsic
def bits_of(values: Lanes) -> Lanes:
    """Those of each float32, as an int32."""
    return values.view(np.int32)


@Intrinsic
def total(values: Lanes) -> float:
    """As a float64, added from the first to the last."""
    return float(np.cumsum(values, dtype=np.float64)[-1])


@Intrinsic
def flags(mask: Lanes) -> int:
    """A number with a bit for each lane, the first being the lowest. So it is 0 if none is true."""
    return int(np.packbits(mask, bitorder="little")[0])


@kernel(lean=True)
def clip(values: Lanes, least: Lanes, most: Lanes) -> Lanes:
    return minimum(maximum(values, least), most)


@kernel(lean=True)
def true_ones(mask: Lanes) -> tuple[Lanes, int]:
    """The numbers of the lanes that are true, followed by the others; and how many are. A list can so grow with no
    branch, which would be guessed wrong too often."""
    found = flags(mask)
    return load(_TRUE_FIRST, COUNT * found), int(np.int64(_TRUE_COUNTS[unsigned(found)]))
