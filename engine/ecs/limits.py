"""Bounds on stored data, checked before any of it is built. One byte of MessagePack can stand for a whole list."""

import numpy as np

from engine.kernel import Array, kernel

MAX_VALUES = 1 << 23  # lists, tables and their items; the numbers in an array count as one
MAX_DEPTH = 200
MAX_UNSHARED = 1 << 26  # values, with a shared object counted wherever it stands, as a hash must
_TOO_MANY, _TOO_DEEP = 1, 2

# For the first bytes from 0xC0 on: the size of the length that follows, and the bytes that follow besides.
_LENGTH_SIZES = np.array([0, 0, 0, 0, 1, 2, 4, 1, 2, 4, *[0] * 15, 1, 2, 4, 2, 4, 2, 4])
_FIXED_SIZES = np.array([0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17, *[0] * 7])


@kernel(lean=True)
def _survey(data: Array, awaited: Array) -> int:
    """`awaited` has room for the count of items that each open list or table has yet to show."""
    at = 0
    depth = 0
    values = 0
    awaited[0] = 1
    while depth >= 0 and at < len(data):
        first, items = int(np.int64(data[at])), 0
        at += 1
        if 0x80 <= first < 0xA0:
            items = (first & 15) * (2 if first < 0x90 else 1)
        elif 0xA0 <= first < 0xC0:
            at += first & 31
        elif 0xC0 <= first < 0xE0:
            length = 0
            for n in range(at, min(at + _LENGTH_SIZES[first - 0xC0], len(data))):
                length = length << 8 | data[n]
            at += _LENGTH_SIZES[first - 0xC0] + _FIXED_SIZES[first - 0xC0]
            if first >= 0xDC:
                items = length * (2 if first >= 0xDE else 1)
            else:
                at += length
        values += items
        if values > MAX_VALUES:
            return _TOO_MANY
        awaited[depth] -= 1
        if items:
            depth += 1
            if depth > MAX_DEPTH:
                return _TOO_DEEP
            awaited[depth] = items
        while depth >= 0 and awaited[depth] == 0:
            depth -= 1
    return 0


def check_packed(data: bytes) -> None:
    """Raise ValueError if this MessagePack is past a limit. Other damage is for its decoder to find."""
    found = _survey(np.frombuffer(bytes(data), np.uint8), np.zeros(MAX_DEPTH + 1, np.int64))
    if found == _TOO_MANY:
        raise ValueError(f"it holds over {MAX_VALUES:,} values")
    if found == _TOO_DEEP:
        raise ValueError(f"it is nested over {MAX_DEPTH} deep")


def check_json(data: bytes) -> None:
    """The same for JSON. Its decoder bounds the depth."""
    if data.count(b",") + data.count(b"[") + data.count(b"{") > MAX_VALUES:
        raise ValueError(f"it holds over {MAX_VALUES:,} values")
