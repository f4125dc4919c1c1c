"""Gives an entity components, and takes them away, as kernels, since Python does that one at a time so often.

These do what `Store.write`, `adopt` and `erase_one` do, in the usual case, and say if Python must do it instead.
"""

import numpy as np

from engine.ecs.cells import clear_objects, fill_vacant_row
from engine.ecs.runtime import layout
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import set_slot, slot
from engine.ecs.runtime.stores import (
    CLASS_NAME,
    DICT_NAME,
    END_ROW,
    FIELD_COUNT,
    FIRST_ROW,
    HAS,
    IS_USUAL,
    LAST_VERSION,
    ROW_NAME,
    TABLES,
    TYPE,
    WIDTH,
    WINDOW_TYPE,
    WINDOWS,
    touch,
)
from engine.kernel import Array, kernel
from engine.kernel import cpython as py
from engine.kernel.cpython import item_of_tuple, type_of
from engine.kernel.layouts import ARRAY_DATA, ARRAY_SHAPE, SIZE
from engine.kernel.memory import read_byte, read_word, scratch_words, write_byte
from engine.kernel.words import new_words

_NAMES = {DICT_NAME: "__dict__", CLASS_NAME: "__class__", ROW_NAME: "_row"}

last_version = np.zeros(1, np.int64)  # of any store, in any world


def new_header(capacity: int) -> Array:
    header = new_words(WIDTH)
    header[FIRST_ROW], header[LAST_VERSION], header[layout.KNOWN] = (
        capacity,
        last_version.ctypes.data,
        id(layout.KNOWN_OBJECTS),
    )
    header[list(_NAMES)] = list(map(id, _NAMES.values()))
    return header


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
    own = py.PyObject_GetAttr(component, slot(header, DICT_NAME)) or failed(header)
    found = own != 0 and read_word(own + SIZE) == slot(header, FIELD_COUNT)
    py.Py_DecRef(own)
    return found


@kernel(lean=True)
def _adopt(header: int, row: int, component: int) -> None:
    own, number = py.PyObject_GetAttr(component, slot(header, DICT_NAME)), py.PyLong_FromLongLong(row)
    py.PyDict_Clear(own)
    py.PyDict_SetItem(own, slot(header, ROW_NAME), number)
    py.PyObject_GenericSetAttr(component, slot(header, CLASS_NAME), slot(header, WINDOW_TYPE))
    py.PyDict_SetItem(slot(header, WINDOWS), number, component)
    py.Py_DecRef(own)
    py.Py_DecRef(number)
    write_byte(slot(header, HAS) + row, np.uint8(1))
    set_slot(header, FIRST_ROW, min(slot(header, FIRST_ROW), row))
    set_slot(header, END_ROW, max(slot(header, END_ROW), row + 1))
    touch(header, row)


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
def take_from(header: int, row: int) -> bool:
    """A window that somebody else holds must get its values back, which is for Python to do."""
    if not (slot(header, FIRST_ROW) <= row < slot(header, END_ROW) and read_byte(slot(header, HAS) + row)):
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
        touch(header, row)
    return is_simple


@kernel(lean=True)
def take(headers: int, row: int, cls: int) -> bool:
    header = _header_of(headers, cls)
    return header != 0 and take_from(header, row)


@kernel(lean=True)
def take_all(headers: int, row: int) -> bool:
    """As far as it can, from all the stores. `headers` is an array of the addresses of theirs."""
    done = True
    for n in range(read_word(read_word(headers + ARRAY_SHAPE))):
        done &= take_from(slot(read_word(headers + ARRAY_DATA), n), row)
    return done
