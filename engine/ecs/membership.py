"""Gives an entity components, and takes them away, as kernels, since Python does that one at a time so often.

These do what `Store.write`, `adopt` and `erase_one` do, in the usual case, and say if Python must do it instead.
Each store has a *header* of words for them to read.
"""

import numpy as np

from engine.ecs.cells import clear_objects, fill_vacant_row
from engine.ecs.runtime import layout
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import Array, kernel
from engine.kernel import cpython as py
from engine.kernel.cpython import item_of_tuple, type_of
from engine.kernel.layouts import SIZE
from engine.kernel.memory import read_byte, read_word, scratch_words, write_byte, write_word

FIRST_ROW, END_ROW = 0, 1  # every row that has ever had the component lies from the one to the other
VERSION = 2  # new whenever its rows change, and never the same for two different changes
IS_USUAL = 3  # whether nobody has to be told of a change, and its windows keep their rows in their own dictionaries
HAS, TABLES, FIELD_COUNT, LAST_VERSION = range(4, 8)  # addresses, but for the count
WINDOWS, QUERIES = 8, 9  # the store's objects, as are those that follow
TYPE, WINDOW_TYPE, TOUCH, _DICT, _CLASS, _ROW = range(layout.KNOWN + 1, layout.KNOWN + 7)
# The address of a table with that of each column of numbers and the bytes in one of its rows; and how many there are.
COLUMNS, COLUMN_COUNT = _ROW + 1, _ROW + 2
WORLD_VERSION, WIDTH = _ROW + 3, _ROW + 4  # the first is the address of the last version of any store in its world
_NAMES = {_DICT: "__dict__", _CLASS: "__class__", _ROW: "_row"}

last_version = np.zeros(1, np.int64)  # of any store, in any world


def new_header(capacity: int) -> Array:
    header = np.zeros(WIDTH, np.int64)
    header[FIRST_ROW], header[LAST_VERSION], header[layout.KNOWN] = (
        capacity,
        last_version.ctypes.data,
        id(layout.KNOWN_OBJECTS),
    )
    header[list(_NAMES)] = list(map(id, _NAMES.values()))
    return header


@kernel(lean=True)
def _touch(header: int) -> None:
    if py.PyObject_Size(slot(header, QUERIES)):
        py.Py_DecRef(py.PyObject_Vectorcall(slot(header, TOUCH), 0, 0, 0) or failed(header))
    version = read_word(slot(header, LAST_VERSION)) + 1
    write_word(slot(header, LAST_VERSION), version)
    write_word(slot(header, WORLD_VERSION), version)
    set_slot(header, VERSION, version)


@kernel(lean=True)
def _header_of(headers: int, cls: int) -> int:
    """0 unless its store is of the usual sort, and has this very definition of the class."""
    found = py.PyDict_GetItemWithError(headers, cls)
    header = py.PyLong_AsLongLongAndOverflow(found, scratch_words()) if found else 0
    if not header:
        py.PyErr_Clear()
    return header if header and slot(header, IS_USUAL) and slot(header, TYPE) == cls else 0


@kernel(lean=True)
def _has_only_its_fields(header: int, component: int) -> bool:
    own = py.PyObject_GetAttr(component, slot(header, _DICT)) or failed(header)
    found = own != 0 and read_word(own + SIZE) == slot(header, FIELD_COUNT)
    py.Py_DecRef(own)
    return found


@kernel(lean=True)
def _adopt(header: int, row: int, component: int) -> None:
    own, number = py.PyObject_GetAttr(component, slot(header, _DICT)), py.PyLong_FromLongLong(row)
    py.PyDict_Clear(own)
    py.PyDict_SetItem(own, slot(header, _ROW), number)
    py.PyObject_GenericSetAttr(component, slot(header, _CLASS), slot(header, WINDOW_TYPE))
    py.PyDict_SetItem(slot(header, WINDOWS), number, component)
    py.Py_DecRef(own)
    py.Py_DecRef(number)
    write_byte(slot(header, HAS) + row, np.uint8(1))
    set_slot(header, FIRST_ROW, min(slot(header, FIRST_ROW), row))
    set_slot(header, END_ROW, max(slot(header, END_ROW), row + 1))
    _touch(header)


@kernel(lean=True)
def give(headers: int, row: int, components: int) -> bool:
    """All of a tuple of plain dataclasses, of types that the row lacks, or else none. `headers` is a dict by type."""
    count = read_word(components + SIZE)
    for n in range(count):
        component = item_of_tuple(components, n)
        header = _header_of(headers, type_of(component))
        if not header or read_byte(slot(header, HAS) + row) or not _has_only_its_fields(header, component):
            return False
        for earlier in range(n):
            if type_of(item_of_tuple(components, earlier)) == type_of(component):
                return False
        if not fill_vacant_row(slot(header, TABLES), slot(header, FIELD_COUNT), row, component):
            return False
    for n in range(count):
        _adopt(_header_of(headers, type_of(item_of_tuple(components, n))), row, item_of_tuple(components, n))
    return True


@kernel(lean=True)
def _take(header: int, row: int) -> bool:
    """A window that somebody else holds must get its values back, which is for Python to do."""
    if not read_byte(slot(header, HAS) + row):
        return True
    number = py.PyLong_FromLongLong(row)
    window = py.PyDict_GetItemWithError(slot(header, WINDOWS), number)
    is_simple = slot(header, IS_USUAL) != 0 and (not window or py.references_to(window) == 1)
    if is_simple and window:
        py.PyObject_DelItem(slot(header, WINDOWS), number)
    py.Py_DecRef(number)
    if is_simple:
        clear_objects(slot(header, TABLES), slot(header, FIELD_COUNT), row)
        write_byte(slot(header, HAS) + row, np.uint8(0))
        _touch(header)
    return is_simple


@kernel(lean=True)
def take(headers: int, row: int, cls: int) -> bool:
    header = _header_of(headers, cls)
    return header != 0 and _take(header, row)


@kernel(lean=True)
def take_all(headers: Array, row: int) -> bool:
    """From the stores with the headers at these addresses, as far as it can."""
    done = True
    for header in headers:
        done &= _take(header, row)
    return done


@kernel
def rows_having(required: Array, absent: Array) -> Array:
    """The rows that have every one of some components and none of others, which are given by their stores' headers."""
    start, end = 0, slot(required[0], END_ROW)
    for header in required:
        start, end = max(start, slot(header, FIRST_ROW)), min(end, slot(header, END_ROW))
    fits = np.ones(max(end - start, 0), np.uint8)
    for header in required:
        has = slot(header, HAS) + start
        for n in range(len(fits)):
            fits[n] &= read_byte(has + n)
    for header in absent:
        has = slot(header, HAS) + start
        for n in range(len(fits)):
            fits[n] &= read_byte(has + n) ^ 1
    total = 0
    for n in range(len(fits)):
        total += fits[n]
    rows, count, n = np.empty(total, np.int64), 0, 0
    while count < total:
        rows[count] = start + n
        count += fits[n]
        n += 1
    return rows
