"""The two things that a portable copy calls most, as built-in functions. What they cannot do, Python does."""

from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from engine.kernel import cpython as py
from engine.kernel import kernel, objects
from engine.kernel.cpython import item_of_tuple, new_reference, type_of
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import BUILTIN_SELF, FLOAT_VALUE, METHOD_FUNCTION, METHOD_SELF
from engine.kernel.memory import read_float, read_int, read_word, scratch_words
from engine.math3d import series

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

_OTHERWISE = 0  # in the tuple that each holds
_ANSWERS, _OWNERS, _BUILTIN, _METHOD, _FUNCTION, _TYPE, _COPY, _CODE = range(1, 9)
_WHICH, _COUNT, _FLOAT, _ALSO, _INT = range(1, 6)
_POWER = series.FUNCTIONS.index(series.power)


@kernel(lean=True)
def _answer_for(held: int, function: int) -> int:
    """It is borrowed, or 0."""
    answer = py.PyDict_GetItemWithError(item_of_tuple(held, _ANSWERS), function)
    if not answer and type_of(function) == item_of_tuple(held, _FUNCTION):
        pair, code = py.PyObject_GetAttr(function, item_of_tuple(held, _COPY)), 0
        if pair:
            code = py.PyObject_GetAttr(function, item_of_tuple(held, _CODE))
            answer = item_of_tuple(pair, 1) if item_of_tuple(pair, 0) == code else 0
        py.Py_DecRef(pair)
        py.Py_DecRef(code)
    if not answer:
        py.PyErr_Clear()
    return answer


@export
def callee(held: int, arguments: int, count: int, names: int) -> int:
    function = read_word(arguments)
    cls, owners = type_of(function), item_of_tuple(held, _OWNERS)
    if cls == item_of_tuple(held, _TYPE) and function != cls:
        return new_reference(function)
    if cls == item_of_tuple(held, _BUILTIN):
        owner = read_word(function + BUILTIN_SELF)
        if owner and not py.PySet_Contains(owners, type_of(owner)):
            return new_reference(function)
    if cls == item_of_tuple(held, _METHOD) and not py.PySet_Contains(
        owners, type_of(read_word(function + METHOD_SELF))
    ):
        answer = _answer_for(held, read_word(function + METHOD_FUNCTION))
        if answer == read_word(function + METHOD_FUNCTION):
            return new_reference(function)
        if answer:
            return py.PyMethod_New(answer, read_word(function + METHOD_SELF))
    else:
        answer = _answer_for(held, function)
        if answer:
            return new_reference(answer)
    return py.PyObject_Vectorcall(item_of_tuple(held, _OTHERWISE), arguments, count, names)


@kernel(lean=True)
def _float_of(held: int, thing: int) -> float:
    """NaN if it is of another class."""
    if type_of(thing) == item_of_tuple(held, _FLOAT) or type_of(thing) == item_of_tuple(held, _ALSO):
        return read_float(thing + FLOAT_VALUE)
    if type_of(thing) != item_of_tuple(held, _INT):
        return np.nan
    overflow = scratch_words()
    whole = py.PyLong_AsLongLongAndOverflow(thing, overflow)
    return np.nan if read_int(overflow) else float(whole)


@export
def elementary(held: int, arguments: int, count: int, names: int) -> int:
    which = int(read_float(item_of_tuple(held, _WHICH) + FLOAT_VALUE))
    if not names and count == read_float(item_of_tuple(held, _COUNT) + FLOAT_VALUE):
        first, last = read_word(arguments), read_word(arguments + 8 * (count - 1))
        x, y = _float_of(held, first), _float_of(held, last)
        are_whole = type_of(first) == type_of(last) == item_of_tuple(held, _INT)
        if not (np.isnan(x) or np.isnan(y) or (are_whole and which == _POWER)):
            result = series.evaluate(which, x, y)
            if np.isfinite(result):
                return py.PyFloat_FromDouble(result)
    return py.PyObject_Vectorcall(item_of_tuple(held, _OTHERWISE), arguments, count, names)


def quick_callee(otherwise: Callable[[Any], Any], answers: dict[Any, Any], owners: tuple[type, ...]) -> Any:
    """It gives a method as it is, unless its owner is of one of these classes or its function has a portable copy."""
    classes = BuiltinFunctionType, MethodType, FunctionType, type
    held = otherwise, answers, frozenset([ModuleType, type, *owners]), *classes, "_portable", "__code__"
    return objects.as_builtin("callee", EXPORTS["callee"].address, held)


def quick_elementary(name: str, otherwise: Callable[..., Any], *, takes_numpys: bool) -> Callable[..., Any]:
    """One of `series.FUNCTIONS`, for plain numbers whose result is a finite float."""
    function = getattr(series, name)
    which, count = series.FUNCTIONS.index(function), function.py_func.__code__.co_argcount
    held = otherwise, float(which), float(count), float, np.float64 if takes_numpys else float, int
    return objects.as_builtin(name, EXPORTS["elementary"].address, held)
