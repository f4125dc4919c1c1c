"""Reads and writes one field of a component in a world, as built-in code, since Python does that so often.

Each field has a table of words, which begins as CPython's PyGetSetDef does. What is unusual goes to Python.
"""

import ctypes
import sys
from collections.abc import Callable, Mapping

import numpy as np

from engine.ecs import fields
from engine.ecs.runtime import layout
from engine.ecs.runtime.helpers.arrays import floats_in
from engine.ecs.runtime.helpers.numbers import number_in
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import BOOL, INT, NUMPYS, known, slot
from engine.kernel import Array, kernel, objects
from engine.kernel import cpython as py
from engine.kernel.cpython import new_reference, type_of
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import DESCR_SET, FLOAT_VALUE
from engine.kernel.memory import read_byte, read_float, read_word, scratch_words, write_byte, write_float, write_word

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

_C_NAME, _GETTER, _SETTER, _DOC, _CLOSURE, _COLUMN, _FORM, _NAME, _LENGTH, _ROW = range(10)
_ROWS, _WRITE, _CONVERT, _CODES, _NAMES, _HOLDS_OBJECTS, _WIDTH = range(layout.KNOWN + 1, layout.KNOWN + 8)
_FLOAT, _FINITE, _INT, _BOOL, _OBJECT, _LABEL, _VECTOR, _ROTATION, _OTHER = range(9)
_FORMS: dict[type, int] = {
    fields.Bounded: _FINITE, fields.Id: _INT, fields.Kind: _OBJECT, fields.Single: _OBJECT, fields.Label: _LABEL,
    fields.Vector: _VECTOR, fields.Size: _VECTOR, fields.Paint: _VECTOR, fields.Rotation: _ROTATION,
}  # fmt: skip
_OF_NUMBERS = {np.float64: _FLOAT, np.int64: _INT, np.bool_: _BOOL}
_ASSIGN = int.from_bytes(b"_assign", "little")  # as C has the name


@kernel(lean=True)
def _row_of(window: int, table: int) -> int:
    """-1 after an error."""
    if slot(table, _ROWS):
        key = py.PyLong_FromLongLong(window)
        row = py.PyObject_GetItem(slot(table, _ROWS), key)
        py.Py_DecRef(key)
    else:
        row = py.PyObject_GetAttr(window, slot(table, _ROW))
    number = py.PyLong_AsLongLongAndOverflow(row, scratch_words()) if row else -1
    py.Py_DecRef(row)
    return number


@export
def get_field(window: int, table: int) -> int:
    row, form = _row_of(window, table), slot(table, _FORM)
    if row < 0:
        return 0
    if form == _BOOL:
        return py.PyBool_FromLong(np.int32(read_byte(slot(table, _COLUMN) + row)))
    cell = slot(table, _COLUMN) + 8 * row
    if form <= _FINITE:
        return py.PyFloat_FromDouble(read_float(cell))
    if form == _OBJECT:
        return new_reference(read_word(cell))
    number = py.PyLong_FromLongLong(read_word(cell))
    if form == _INT:
        return number
    name = py.PyObject_GetItem(slot(table, _NAMES), number)
    py.Py_DecRef(number)
    return name


@kernel(lean=True)
def _write_vector(table: int, row: int, value: int) -> bool:
    length, numbers, square = slot(table, _LENGTH), scratch_words(), 0.0
    if not floats_in(table, value, numbers, length):
        return False
    for n in range(length):
        square += read_float(numbers + 8 * n) * read_float(numbers + 8 * n)
    if not np.isfinite(square) or (slot(table, _FORM) == _ROTATION and not abs(np.sqrt(square) - 1) < 1e-6):
        return False
    for n in range(length):
        write_float(slot(table, _COLUMN) + 8 * (length * row + n), read_float(numbers + 8 * n))
    return True


@kernel(lean=True)
def _write_object(table: int, row: int, value: int) -> None:
    cell = slot(table, _COLUMN) + 8 * row
    old = read_word(cell)
    write_word(cell, new_reference(value))
    py.Py_DecRef(old)


@kernel(lean=True)
def _write(table: int, row: int, value: int) -> bool:
    """Only a value that the field takes as it is."""
    form, cell, number = slot(table, _FORM), slot(table, _COLUMN) + 8 * row, scratch_words()
    if form >= _VECTOR:
        return form != _OTHER and _write_vector(table, row, value)
    is_text = type_of(value) == known(table, layout.STR_TYPE)
    if form == _LABEL:
        value = py.PyDict_GetItemWithError(slot(table, _CODES), value) if is_text else 0
        if not value:
            return False
    kind = number_in(table, value, number)
    if form == _OBJECT:
        is_member = py.PyType_IsSubtype(type_of(value), known(table, layout.ENUM_TYPE)) != 0
        if not (is_text or is_member or (kind != layout.NOT_A_NUMBER and not np.isnan(read_float(number)))):
            return False
        _write_object(table, row, value)
    elif kind % NUMPYS > BOOL or np.isnan(read_float(number)):
        return False
    elif form == _FLOAT or (form == _FINITE and np.isfinite(read_float(number))):
        write_float(cell, read_float(number))
    elif form == _BOOL:
        write_byte(slot(table, _COLUMN) + row, np.uint8(read_float(number) != 0))
    elif form != _FINITE and kind in (INT, BOOL, INT + NUMPYS):
        write_word(cell, read_word(number + 8))
    else:
        return False
    return True


@export
def set_field(window: int, value: int, table: int) -> int:
    row = _row_of(window, table)
    if row < 0:
        return -1
    if value and slot(table, _FORM) == _FLOAT and type_of(value) == known(table, layout.FLOAT_TYPE):  # the commonest
        number = read_float(value + FLOAT_VALUE)
        if not np.isnan(number):
            write_float(slot(table, _COLUMN) + 8 * row, number)
            return 0
    if value and _write(table, row, value):
        return 0
    arguments = scratch_words()
    write_word(arguments, window)
    write_word(arguments + 8, slot(table, _NAME))
    write_word(arguments + 16, value)
    result = py.PyObject_Vectorcall(slot(table, _WRITE), arguments, 3 if value else 2, 0)
    py.Py_DecRef(result)
    return 0 if result else -1


@export
def set_attribute(window: int, arguments: int, count: int, names: int) -> int:
    """A window's `__setattr__`. For what is no field with a table, it calls the class's `_assign`."""
    found = py.PyType_Lookup(type_of(window), read_word(arguments)) if count == 2 else 0
    if found and read_word(type_of(found) + DESCR_SET):
        if py.PyObject_GenericSetAttr(window, read_word(arguments), read_word(arguments + 8)):
            return 0
        return py.PyBool_FromLong(np.int32(0))  # which Python drops, as it would None
    name = scratch_words()
    write_word(name, _ASSIGN)
    method = py.PyObject_GetAttrString(window, name)
    result = py.PyObject_Vectorcall(method, arguments, count, names) if method else 0
    py.Py_DecRef(method)
    return result


@kernel(lean=True)
def _write_converted(table: int, row: int, value: int) -> bool:
    argument = scratch_words()
    write_word(argument, value)
    converted = py.PyObject_Vectorcall(slot(table, _CONVERT), argument, 1, 0)
    if not converted:
        return False
    written = True
    if slot(table, _FORM) == _OBJECT:
        _write_object(table, row, converted)
    elif slot(table, _FORM) == _LABEL and type_of(value) == known(table, layout.STR_TYPE):
        written = py.PyDict_SetItem(slot(table, _CODES), value, converted) == 0 and _write(table, row, value)
    else:
        written = slot(table, _FORM) != _LABEL and _write(table, row, converted)
    py.Py_DecRef(converted)
    return written


@kernel(lean=True)
def fill_vacant_row(tables: int, count: int, row: int, component: int) -> bool:
    """With the fields of a plain dataclass. If it says that it could not, Python must try, and say why."""
    for table in range(tables, tables + 8 * _WIDTH * count, 8 * _WIDTH):
        value = py.PyObject_GetAttr(component, slot(table, _NAME))
        written = value != 0 and (_write(table, row, value) or _write_converted(table, row, value))
        py.Py_DecRef(value)
        if not written:
            failed(table)
            return False
    return True


@kernel(lean=True)
def clear_objects(tables: int, count: int, row: int) -> None:
    for table in range(tables, tables + 8 * _WIDTH * count, 8 * _WIDTH):
        if slot(table, _HOLDS_OBJECTS):
            _write_object(table, row, known(table, layout.THE_NONE))


class Cells:
    """The tables of one store's fields. `write` sets a window's field in Python, and `rows` is for slotted classes."""

    def __init__(
        self,
        kinds: Mapping[str, fields.Kind],
        arrays: Mapping[str, Array],
        write: Callable[..., None],
        rows: dict[int, int] | None,
    ) -> None:
        self._tables = np.zeros((len(kinds), _WIDTH), np.int64)
        self.address = self._tables.ctypes.data
        self._names = list(kinds)
        self._held: list[object] = [arrays]
        for table, (name, kind) in zip(self._tables, kinds.items()):
            c_name = ctypes.create_string_buffer(name.encode())
            table[_C_NAME], table[_CLOSURE] = ctypes.addressof(c_name), table.ctypes.data
            table[_GETTER], table[_SETTER] = EXPORTS["get_field"].address, EXPORTS["set_field"].address
            table[_COLUMN], table[_FORM], table[_LENGTH] = arrays[name].ctypes.data, _form_of(kind), sum(kind.shape)
            things = {_NAME: sys.intern(name), _ROW: "_row", _WRITE: write, _CONVERT: kind.one, _CODES: {}}
            things |= {_NAMES: fields.NAMES, layout.KNOWN: layout.KNOWN_OBJECTS}
            table[list(things)] = list(map(id, things.values()))
            table[_HOLDS_OBJECTS] = kind.dtype is object
            table[_ROWS] = 0 if rows is None else id(rows)
            self._held += [c_name, things, rows]

    def descriptor(self, cls: type, name: str) -> object | None:
        """For a field that is no vector, and is of one of the engine's kinds. The class must hold on to this object."""
        table = self._tables[self._names.index(name)]
        return objects.as_descriptor(cls, table.ctypes.data) if table[_FORM] < _VECTOR else None


def setter_of(cls: type) -> object:
    return objects.as_method(cls, "__setattr__", EXPORTS["set_attribute"].address)


def _form_of(kind: fields.Kind) -> int:
    if type(kind) is fields.Number:
        return _OF_NUMBERS[kind.dtype]
    return _FORMS.get(type(kind), _OTHER) if sum(kind.shape) <= 8 else _OTHER
