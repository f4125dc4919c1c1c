"""Calls, events and windows."""

from engine.ecs.runtime import journal, layout
from engine.ecs.runtime.helpers.common import SHORT, YES, export, is_a
from engine.ecs.runtime.helpers.containers import is_iterator, start_of_items
from engine.ecs.runtime.helpers.numbers import number_in
from engine.ecs.runtime.journal import failed, has_room, kept, note
from engine.ecs.runtime.layout import NOT_A_NUMBER, slot
from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import new_reference, type_of
from engine.kernel.layouts import SIZE
from engine.kernel.memory import (
    read_word,
    scratch_words,
)  # fmt: skip


@export
def references(thing: int) -> int:
    return py.references_to(thing) if thing else 0


@export
def call(slots: int, function: int, arguments: int, count: int, names: int) -> int:
    """Of something that has no effects. The arguments that `names` names follow the first `count`."""
    for n in range(count):
        if is_iterator(read_word(arguments + 8 * n)):
            return 0
    return kept(slots, py.PyObject_Vectorcall(function, arguments, count, names))


@export
def call_kernel(slots: int, callee: int, arguments: int, count: int, names: int) -> int:
    """As `call`, straight to the function that the `Kernel` holds, which it may meanwhile exchange for another."""
    function = new_reference(read_word(callee + layouts.PARTIAL_FUNCTION))
    result = py.PyObject_Vectorcall(function, arguments, count, names)
    py.Py_DecRef(function)
    return kept(slots, result)


@export
def renew_spare(slots: int, number: int) -> int:
    """Put a new float among the program's `SPARES`, in place of one that somebody else holds too."""
    made = py.PyFloat_FromDouble(0.0)
    if not made:
        return failed(slots)
    py.PyList_SetItem(slot(slots, layout.SPARES), number, made)
    return made


@export
def call_method(slots: int, classes: int, name: int, arguments: int, count: int, names: int) -> int:
    """The same, on the first argument, if its class is in the set."""
    if py.PySet_Contains(classes, type_of(read_word(arguments))) != 1:
        return failed(slots)
    for n in range(1, count):
        if is_iterator(read_word(arguments + 8 * n)):
            return 0
    return kept(slots, py.PyObject_VectorcallMethod(name, arguments, count, names))


@export
def call_later(slots: int, function: int, arguments: int) -> int:
    """Once the entity is done, with a tuple of arguments."""
    if not has_room(slots):
        return 0
    note(slots, journal.LATER, function, arguments, 0)
    return YES


@export
def emit_later(slots: int, queue: int, kind: int, event: int) -> int:
    """Once the entity is done."""
    if not has_room(slots):
        return 0
    note(slots, journal.EMITTED, event, queue, new_reference(kind))
    return YES


@kernel(lean=True)
def _is_no_view(slots: int, thing: int) -> bool:
    if is_a(slots, thing, layout.ARRAY_TYPE):
        return not read_word(thing + layouts.ARRAY_BASE)
    return is_a(slots, thing, layout.STR_TYPE) or number_in(slots, thing, scratch_words()) != NOT_A_NUMBER


@export
def holds_no_view(slots: int, thing: int) -> int:
    """1 if it is surely a number, a text or an array with its own memory, or a short list or tuple of those."""
    items = start_of_items(slots, thing)
    if not items or read_word(thing + SIZE) > SHORT:
        return int(_is_no_view(slots, thing))
    for n in range(read_word(thing + SIZE)):
        if not _is_no_view(slots, read_word(items + 8 * n)):
            return 0
    return 1


@export
def forget_window(slots: int, windows: int, row: int, is_more: int) -> int:
    """Drop the instance that stands for a row of a store, unless somebody else holds it or it `is_more` than that."""
    key = kept(slots, py.PyLong_FromLongLong(row))
    window = py.PyDict_GetItemWithError(windows, key) if key else 0
    if not key or (window and (is_more or py.references_to(window) > 1)):
        return 0
    if window:
        py.PyObject_DelItem(windows, key)
    return YES
