"""Attributes, and the cells of columns that hold objects."""

from engine.ecs.runtime import journal, layout
from engine.ecs.runtime.helpers import recall
from engine.ecs.runtime.helpers.common import NO, YES, export, is_a, is_a_member
from engine.ecs.runtime.helpers.numbers import is_nan
from engine.ecs.runtime.journal import failed, has_room, kept, note
from engine.ecs.runtime.layout import (
    known,
)
from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import new_reference, type_of
from engine.kernel.memory import (
    read_word,
    write_word,
)  # fmt: skip


@export
def recalled_attribute(slots: int, owner: int, name: int) -> int:
    """The quick way for `attribute`."""
    return recall.recalled_attribute(slots, owner, name)


@export
def attribute(slots: int, owner: int, name: int) -> int:
    """Only one that is plain data, since a property could do anything."""
    return recall.own_attribute(slots, owner, name) or _look_up(slots, owner, name)


@kernel(lean=True)
def _look_up(slots: int, owner: int, name: int) -> int:
    if not recall.has_plain_getter(slots, owner) and not is_a_member(slots, owner):
        return 0
    found = py.PyType_Lookup(type_of(owner), name)
    if found and read_word(type_of(found) + layouts.DESCR_GET):
        is_field = is_a(slots, found, layout.MEMBER_TYPE) or is_a(slots, found, layout.TUPLE_FIELD_TYPE)
        if not is_field and not is_a(slots, found, layout.GETSET_TYPE):
            return 0
    return _from_cpython(slots, owner, name)


@kernel(lean=True)
def _from_cpython(slots: int, owner: int, name: int) -> int:
    value = py.PyObject_GetAttr(owner, name)
    if value and py.references_to(value) > 1:  # the owner keeps it
        py.Py_DecRef(value)
        return value
    return kept(slots, value)


@export
def plain_attribute(slots: int, owner: int, name: int) -> int:
    """For an owner whose class is known to have nothing special under this name."""
    return recall.own_attribute(slots, owner, name) or _from_cpython(slots, owner, name)


@export
def set_attribute(slots: int, owner: int, name: int, value: int) -> int:
    cls = type_of(owner)
    if read_word(cls + layouts.SETATTRO) != read_word(known(slots, layout.OBJECT_TYPE) + layouts.SETATTRO):
        return 0
    found = py.PyType_Lookup(cls, name)
    is_special = found != 0 and read_word(type_of(found) + layouts.DESCR_GET) != 0
    if is_special and not is_a(slots, found, layout.MEMBER_TYPE) and not is_a(slots, found, layout.GETSET_TYPE):
        return 0
    if is_nan(slots, value) or not has_room(slots):
        return 0
    old = py.PyObject_GetAttr(owner, name)
    failed(slots)
    note(slots, journal.ATTRIBUTE, owner, name, old)
    return failed(slots) if py.PyObject_GenericSetAttr(owner, name, value) else YES


@export
def has_method(slots: int, thing: int, name: int) -> int:
    return YES if py.PyType_Lookup(type_of(thing), name) else NO


@export
def has_its_classes_method(slots: int, thing: int, name: int) -> int:
    """It fails if the object has something else of its own under that name."""
    bound = py.PyObject_GetAttr(thing, name)
    is_a_method = (
        bound != 0 and is_a(slots, bound, layout.METHOD_TYPE) and read_word(bound + layouts.METHOD_SELF) == thing
    )
    is_usual = is_a_method and read_word(bound + layouts.METHOD_FUNCTION) == py.PyType_Lookup(type_of(thing), name)
    py.Py_DecRef(bound)
    return YES if is_usual else failed(slots)


@export
def set_cell(slots: int, cell: int, value: int) -> int:
    """In a column of objects."""
    if is_nan(slots, value) or not has_room(slots):
        return 0
    note(slots, journal.CELL, 0, cell, read_word(cell))
    write_word(cell, new_reference(value))
    return YES
