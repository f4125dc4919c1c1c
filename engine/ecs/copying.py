"""Deep copies of state, quick enough to take on every tick.

A kernel copies the lists, dicts, arrays and dataclasses that most state is made of, and leaves the rest to Python.
"""

import copy
import dataclasses
import enum
from typing import Any, Generic

import numpy as np

from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import item_of_tuple, type_of
from engine.kernel.layouts import ARRAY_DTYPE, DTYPE_KIND, LIST_ITEMS, SIZE
from engine.kernel.memory import read_byte, read_word, scratch_words, write_word

UNCHANGING = frozenset([type(None), bool, int, float, str, bytes, np.float64, np.int64, np.bool_])
COMPONENTS = 0  # in `copies`: a function that gives what stands for a live component, or for a `Reference`

# The classes that have been met, each under itself: a dict takes a window's class for that of its dataclass.
_shared: dict[type, type] = {cls: cls for cls in UNCHANGING}  # whose instances need no copy
_ordinary: dict[type, type] = {}  # dataclasses that keep all that they have in a `__dict__`
_KNOWN = _shared, _ordinary, float, int, tuple, list, dict, np.ndarray, np.ndarray.copy, object.__new__, object
_SHARED, _ORDINARY, _FLOAT, _INT, _TUPLE, _LIST, _DICT, _ARRAY, _COPY_ARRAY, _NEW, _OBJECT = range(len(_KNOWN))
_NUMBERS = tuple(b"biuf")  # numpy's letters for them


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Reference:
    """In a checkpoint, a component that the state also holds in some field."""

    type: type
    row: int

    def __deepcopy__(self, copies: dict[int, Any]) -> Any:
        return copies[COMPONENTS](self) if COMPONENTS in copies else self


@kernel(lean=True)
def _is_among(known: int, which: int, cls: int) -> bool:
    found = py.PyDict_GetItemWithError(item_of_tuple(known, which), cls)
    if not found:
        py.PyErr_Clear()
    return found == cls


@kernel(lean=True)
def _is_single(known: int, thing: int) -> bool:
    cls = type_of(thing)
    return cls == item_of_tuple(known, _FLOAT) or cls == item_of_tuple(known, _INT) or _is_among(known, _SHARED, cls)


@kernel(lean=True)
def _needs_no_copy(known: int, thing: int) -> bool:
    if type_of(thing) != item_of_tuple(known, _TUPLE):
        return _is_single(known, thing)
    found = True
    for n in range(read_word(thing + SIZE)):
        found = found and _is_single(known, item_of_tuple(thing, n))
    return found


@kernel(lean=True)
def _is_hashed_by_identity(known: int, thing: int) -> bool:
    """Of an instance of a program's own class."""
    cls = type_of(thing)
    if read_word(cls + layouts.FLAGS) & (layouts.HEAP_TYPE | layouts.TYPE_SUBCLASS) != layouts.HEAP_TYPE:
        return False
    return read_word(cls + layouts.HASH) == read_word(item_of_tuple(known, _OBJECT) + layouts.HASH)


@kernel(lean=True)
def _key_needs_a_copy(known: int, key: int) -> bool:
    """Most keys are shared, since a copy would be equal to them."""
    if not read_word(type_of(key) + layouts.FLAGS) & layouts.TUPLE_SUBCLASS:
        return _is_hashed_by_identity(known, key)
    found = False
    for n in range(read_word(key + SIZE)):
        found = found or _is_hashed_by_identity(known, item_of_tuple(key, n))
    return found


@kernel(lean=True)
def _called(function: int, argument: int) -> int:
    arguments = scratch_words()
    write_word(arguments, argument)
    return py.PyObject_Vectorcall(function, arguments, 1, 0)


@kernel(lean=True)
def _shallow_copy(known: int, thing: int, unfinished: int) -> int:
    """A new reference, or 0 for Python to make. The list or dict with its members joins the `unfinished`."""
    cls, members = type_of(thing), 0
    if cls == item_of_tuple(known, _LIST):
        made = members = py.PyList_GetSlice(thing, 0, read_word(thing + SIZE))
    elif cls == item_of_tuple(known, _DICT):
        made = members = py.PyDict_Copy(thing)
    elif cls == item_of_tuple(known, _ARRAY) and read_byte(read_word(thing + ARRAY_DTYPE) + DTYPE_KIND) in _NUMBERS:
        made = _called(item_of_tuple(known, _COPY_ARRAY), thing)
    elif _is_among(known, _ORDINARY, cls):
        made = _called(item_of_tuple(known, _NEW), cls)
        own, members = py.PyObject_GenericGetDict(thing, 0), py.PyObject_GenericGetDict(made, 0)
        py.PyDict_Update(members, own)  # Python 3.13.0 loses the attributes of an object that is given another dict
        py.Py_DecRef(members)
        py.Py_DecRef(own)
    else:
        made = 0
    if members and read_word(members + SIZE):
        py.PyList_Append(unfinished, members)
    py.PyErr_Clear()
    return made


@kernel(lean=True)
def _copy_member(known: int, owner: int, key: int, thing: int, copies: int, unfinished: int, rest: int) -> None:
    address = py.PyLong_FromLongLong(thing)
    made = py.new_reference(py.PyDict_GetItemWithError(copies, address))
    if not made:
        made = _shallow_copy(known, thing, unfinished)
        if made:
            py.PyDict_SetItem(copies, address, made)
    if made:
        py.PyObject_SetItem(owner, key, made)
    else:
        py.PyList_Append(rest, owner)
        py.PyList_Append(rest, key)
    py.Py_DecRef(made)
    py.Py_DecRef(address)


@kernel(lean=True)
def _copy_members(known: int, unfinished: int, copies: int, rest: int) -> None:
    """Put copies in place of the members of these new lists and dicts. `rest` gets the owner and key of any others.

    A dict whose keys need copies is listed there once more, with itself in place of a key.
    """
    done, words = 0, scratch_words()
    while done < read_word(unfinished + SIZE):
        owner = read_word(read_word(unfinished + LIST_ITEMS) + 8 * done)
        done += 1
        if type_of(owner) == item_of_tuple(known, _DICT):
            write_word(words, 0)
            keys_need_copies = False
            while py.PyDict_Next(owner, words, words + 8, words + 16):
                keys_need_copies |= _key_needs_a_copy(known, read_word(words + 8))
                if not _needs_no_copy(known, read_word(words + 16)):
                    _copy_member(known, owner, read_word(words + 8), read_word(words + 16), copies, unfinished, rest)
            if keys_need_copies:
                py.PyList_Append(rest, owner)
                py.PyList_Append(rest, owner)
            continue
        for n in range(read_word(owner + SIZE)):
            thing = read_word(read_word(owner + LIST_ITEMS) + 8 * n)
            if not _needs_no_copy(known, thing):
                index = py.PyLong_FromLongLong(n)
                _copy_member(known, owner, index, thing, copies, unfinished, rest)
                py.Py_DecRef(index)


def copy_of(value: Any, copies: dict[int, Any]) -> Any:
    """As `copy.deepcopy`."""
    return copies_of([value], copies)[0]


def copies_of(values: list[Any], copies: dict[int, Any]) -> list[Any]:
    """The same list, with a copy in place of each."""
    unfinished, rest = [values], list[Any]()
    _copy_members(id(_KNOWN), id(unfinished), id(copies), id(rest))
    for owner, key in zip(rest[::2], rest[1::2]):
        if key is owner:
            _copy_keys(owner, copies)
        else:
            owner[key] = _unusual_copy(owner[key], copies)
    return values


def _copy_keys(table: dict[Any, Any], copies: dict[int, Any]) -> None:
    items = list(zip(copies_of(list(table), copies), table.values()))
    table.clear()
    table.update(items)


def _unusual_copy(value: Any, copies: dict[int, Any]) -> Any:
    cls = type(value)
    if cls is tuple:
        return tuple(copies_of(list(value), copies))
    if id(value) in copies:
        return copies[id(value)]
    if (cls is Reference or hasattr(cls, "_declared_type")) and COMPONENTS in copies:
        return copies[COMPONENTS](value)
    if issubclass(cls, enum.Enum):
        _shared[cls] = cls
    elif _is_ordinary_dataclass(cls):
        _ordinary[cls] = cls
        return copy_of(value, copies)
    return copy.deepcopy(value, copies)


def _is_ordinary_dataclass(cls: type) -> bool:
    if not dataclasses.is_dataclass(cls) or hasattr(cls, "__deepcopy__") or cls.__new__ is not object.__new__:
        return False
    return not any("__slots__" in vars(base) for base in cls.__mro__ if base is not Generic)
