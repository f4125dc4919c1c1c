"""Numbers, from Python's objects and to them."""

import numpy as np

from engine.ecs.runtime import layout
from engine.ecs.runtime.helpers.common import export, is_a, is_a_member
from engine.ecs.runtime.journal import failed, kept
from engine.ecs.runtime.layout import (
    BOOL,
    FLAG,
    FLOAT,
    INT,
    INT_ENUM,
    NONE,
    NOT_A_NUMBER,
    NUMPYS,
    UNSIGNED,
    known,
)
from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import new_reference, type_of
from engine.kernel.layouts import FLOAT_VALUE
from engine.kernel.memory import (
    read_float,
    read_int,
    read_word,
    scratch_words,
    write_float,
    write_word,
)  # fmt: skip


@kernel(lean=True)
def small_whole(slots: int, thing: int) -> int:
    """Its value, if it is one of the ints that CPython keeps side by side; or else -1."""
    offset = thing - known(slots, layout.ZERO)
    return offset // layouts.SMALL_WHOLE if 0 <= offset < layouts.SMALL_WHOLE * layouts.SMALL_WHOLES else -1


@export
def number_in(slots: int, thing: int, out: int) -> int:
    """Its kind. It writes the number to `out` as a float, and after that as a whole number."""
    cls, whole, kind = type_of(thing), 0, NOT_A_NUMBER
    if cls == known(slots, layout.FLOAT_TYPE) or cls == known(slots, layout.NUMPY_FLOAT):
        write_float(out, read_float(thing + FLOAT_VALUE))
        write_word(out + 8, 0)
        return FLOAT if cls == known(slots, layout.FLOAT_TYPE) else FLOAT + NUMPYS
    if cls == known(slots, layout.INT_TYPE):
        kind = INT
    elif thing == known(slots, layout.THE_NONE):
        kind = NONE
    elif cls == known(slots, layout.BOOL_TYPE):
        kind, whole = BOOL, int(thing == known(slots, layout.THE_TRUE))
    elif cls == known(slots, layout.NUMPY_BOOL):
        kind, whole = BOOL + NUMPYS, int(py.PyObject_IsTrue(thing))
    elif cls == known(slots, layout.NUMPY_INT):
        kind, whole = INT + NUMPYS, read_word(thing + FLOAT_VALUE)
    elif read_word(cls + layouts.FLAGS) & layouts.INT_SUBCLASS and is_a_member(slots, thing):
        kind = FLAG if py.PyType_IsSubtype(cls, known(slots, layout.FLAG_TYPE)) else INT_ENUM
    if kind == INT and small_whole(slots, thing) >= 0:
        whole = small_whole(slots, thing)
    elif kind in (INT, INT_ENUM, FLAG):
        whole = py.PyLong_AsLongLongAndOverflow(thing, out)
        if read_int(out):
            whole = py.PyLong_AsUnsignedLongLong(thing)
            kind = UNSIGNED if kind == INT and not py.PyErr_Occurred() else NOT_A_NUMBER
            failed(slots)
    write_float(out, float(np.uint64(whole)) if kind == UNSIGNED else float(whole))
    write_word(out + 8, whole)
    return kind


@kernel(lean=True)
def converted(cls: int, thing: int) -> int:
    """It takes the reference over."""
    argument = scratch_words()
    write_word(argument, thing)
    result = py.PyObject_Vectorcall(cls, argument, 1, 0)
    py.Py_DecRef(thing)
    return result


@kernel(lean=True)
def object_of_number(slots: int, value: float, whole: int, kind: int, origin: int) -> int:
    """A new reference. `origin` is the object that it was read from, or for a flag one of its class, or else 0."""
    if kind == FLAG:
        return converted(type_of(origin), py.PyLong_FromLongLong(whole)) if origin else 0
    if origin:
        return new_reference(origin)
    if kind == FLOAT:
        return py.PyFloat_FromDouble(value)
    if kind == INT:
        return py.PyLong_FromLongLong(whole)
    if kind == UNSIGNED:
        return py.PyLong_FromUnsignedLongLong(whole)
    if kind == FLOAT + NUMPYS:
        return converted(known(slots, layout.NUMPY_FLOAT), py.PyFloat_FromDouble(value))
    if kind == INT + NUMPYS:
        return converted(known(slots, layout.NUMPY_INT), py.PyLong_FromLongLong(whole))
    if kind == BOOL:
        return new_reference(known(slots, layout.THE_TRUE if whole else layout.THE_FALSE))
    if kind == BOOL + NUMPYS:
        return new_reference(known(slots, layout.NUMPY_TRUE if whole else layout.NUMPY_FALSE))
    return new_reference(known(slots, layout.THE_NONE)) if kind == NONE else 0


@export
def box_number(slots: int, value: float, whole: int, kind: int, origin: int) -> int:
    if origin and kind != FLAG:
        return origin
    return kept(slots, object_of_number(slots, value, whole, kind, origin))


@kernel(lean=True)
def is_nan(slots: int, thing: int) -> bool:
    is_float = is_a(slots, thing, layout.FLOAT_TYPE) or is_a(slots, thing, layout.NUMPY_FLOAT)
    return is_float and np.isnan(read_float(thing + FLOAT_VALUE))
