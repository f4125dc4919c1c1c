"""Copies the numbers of all of a world's stores into one block of bytes, and back, for checkpoints.

A store's part of the block is the bytes of `has` for a span of rows, and then each run of occupied rows, column after
column. Stores are given by the addresses of their headers.
"""

import numpy as np

from engine.ecs.runtime.layout import set_slot, slot
from engine.ecs.runtime.stores import COLUMN_COUNT, COLUMNS, END_ROW, FIRST_ROW, HAS
from engine.kernel import Array, kernel
from engine.kernel.memory import copy_memory, read_byte, read_word, write_byte

START, END, COUNT, OFFSET = range(4)  # in a table with a row for each store
_EIGHT_ONES = 0x0101_0101_0101_0101


@kernel(lean=True)
def _end_of_run(has: int, row: int, end: int, value: int) -> int:
    """The first row from this one on whose byte is not that value."""
    while row + 8 <= end and read_word(has + row) == value * _EIGHT_ONES:
        row += 8
    while row < end and read_byte(has + row) == value:
        row += 1
    return row


@kernel(lean=True)
def _transfer(header: int, start: int, end: int, packed: int, outward: bool) -> None:
    has, columns = slot(header, HAS), slot(header, COLUMNS)
    row = _end_of_run(has, start, end, 0)
    while row < end:
        stop = _end_of_run(has, row, end, 1)
        for column in range(slot(header, COLUMN_COUNT)):
            width = slot(columns, 2 * column + 1)
            live, size = slot(columns, 2 * column) + row * width, (stop - row) * width
            copy_memory(packed if outward else live, live if outward else packed, size)
            packed += size
        row = _end_of_run(has, stop, end, 0)


@kernel
def pack(headers: Array, top: int) -> tuple[Array, Array]:
    """The table and the block."""
    table, size = np.zeros((len(headers), 4), np.int64), 0
    for n, header in enumerate(headers):
        has, end = slot(header, HAS), min(slot(header, END_ROW), top)
        start, count = min(slot(header, FIRST_ROW), end), 0
        for row in range(start, end):
            count += read_byte(has + row)
        if count:
            table[n, START], table[n, END], table[n, COUNT], table[n, OFFSET] = start, end, count, size
            size += end - start
            for column in range(slot(header, COLUMN_COUNT)):
                size += count * slot(slot(header, COLUMNS), 2 * column + 1)
    block = np.empty(size, np.uint8)
    for n, header in enumerate(headers):
        start, end, _, offset = table[n]
        packed = np.int64(block.ctypes.data) + offset
        copy_memory(packed, slot(header, HAS) + start, end - start)
        _transfer(header, start, end, packed + end - start, True)
    return table, block


@kernel(lean=True)
def _differs(has: int, had: int, renewed: int, count: int) -> bool:
    found = np.uint8(0)
    for n in range(count):
        found |= (read_byte(has + n) ^ read_byte(had + n)) | (read_byte(has + n) & read_byte(renewed + n))
    return found != 0


@kernel
def changes(headers: Array, table: Array, block: Array, renewed: Array) -> Array:
    """What `unpack` would do to the stores, as pairs of a store's number and a row.

    Each store that would change is listed with -1, and then with each row whose present component would go. `renewed`
    says of every row in use whether it now belongs to another entity.
    """
    found, fresh = [(0, 0)][:0], np.int64(renewed.ctypes.data)
    for n, header in enumerate(headers):
        start, end, _, offset = table[n]
        has, had = slot(header, HAS), np.int64(block.ctypes.data) + offset - start
        first, last = slot(header, FIRST_ROW), min(slot(header, END_ROW), len(renewed))
        is_same = not _differs(has + start, had + start, fresh + start, end - start)
        is_same = is_same and _end_of_run(has, min(first, start), start, 0) == start
        if is_same and _end_of_run(has, max(first, end), last, 0) >= last:
            continue
        found.append((n, -1))
        row = _end_of_run(has, first, last, 0)
        while row < last:
            if renewed[row] or not (start <= row < end and read_byte(had + row)):
                found.append((n, row))
            row = _end_of_run(has, row + 1, last, 0)
    pairs = np.empty((len(found), 2), np.int64)
    for n, pair in enumerate(found):
        pairs[n, 0], pairs[n, 1] = pair
    return pairs


@kernel(lean=True)
def unpack(headers: Array, table: Array, block: Array, lost: Array) -> None:
    """`lost` is what `changes` gave."""
    for n in range(len(lost)):
        if lost[n, 1] >= 0:
            write_byte(slot(headers[lost[n, 0]], HAS) + lost[n, 1], np.uint8(0))
    for n, header in enumerate(headers):
        if table[n, COUNT]:
            start, end, packed = table[n, START], table[n, END], np.int64(block.ctypes.data) + table[n, OFFSET]
            copy_memory(slot(header, HAS) + start, packed, end - start)
            set_slot(header, FIRST_ROW, min(slot(header, FIRST_ROW), start))
            set_slot(header, END_ROW, max(slot(header, END_ROW), end))
            _transfer(header, start, end, packed + end - start, False)
