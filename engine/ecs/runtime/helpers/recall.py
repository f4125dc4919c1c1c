"""Small caches that all programs share: names by their numbers and the reverse, and where objects keep attributes.

The last does what CPython's own interpreter does, and so reads an attribute without a call.
"""

import ctypes
import sys

import numpy as np

from engine.ecs.runtime import layout
from engine.ecs.runtime.helpers.common import is_a
from engine.ecs.runtime.layout import known, set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import dicts, kernel, layouts
from engine.kernel.cpython import type_of
from engine.kernel.memory import read_byte, read_int, read_word

_PLACES = 1024  # in each
# The same machine code serves several versions of Python, so what differs among them is in the first words.
_MINOR_VERSION, _SHARED_KEYS, _TEXTS = 0, 1, 4
_CODES = _TEXTS + 2 * _PLACES
_ATTRIBUTES = _CODES + 2 * _PLACES
_VERSION_TAG, _NAME, _HOW, _WHERE, _WIDTH = range(5)  # an attribute's entry
_UNKNOWN, _IN_A_SLOT, _IN_THE_TUPLE, _IN_ITS_DICT = range(4)
_VALUES_START = 8  # from 3.13 on, after this many bytes, of which the fourth says whether inline ones are in use


def _offset_of_shared_keys() -> int:
    """Where a class has the keys that its instances share."""
    cls = type("Sample", (), {})
    instance = cls()
    keys = ctypes.c_int64.from_address(id(vars(instance)) + layouts.DICT_KEYS).value
    return 8 * list((ctypes.c_int64 * (type.__basicsize__ // 8)).from_address(id(cls))).index(keys)


shared = np.zeros(_ATTRIBUTES + _WIDTH * _PLACES, np.int64)
shared[[_MINOR_VERSION, _SHARED_KEYS]] = sys.version_info.minor, _offset_of_shared_keys()


@kernel(lean=True)
def text_entry(slots: int, code: int) -> int:
    """The address of two words: a number, and its string or 0."""
    return slot(slots, layout.RECALL) + 8 * (_TEXTS + 2 * (code % _PLACES))


@kernel(lean=True)
def code_entry(slots: int, text: int) -> int:
    """The address of two words: a string, which the cache holds, or 0; and its number."""
    return slot(slots, layout.RECALL) + 8 * (_CODES + 2 * ((text >> 4) % _PLACES))


@kernel(lean=True)
def recalled_text(slots: int, code: int) -> int:
    """The string that has this number, or 0."""
    entry = text_entry(slots, code)
    return slot(entry, 1) if slot(entry, 0) == code else 0


@kernel(lean=True)
def has_plain_getter(slots: int, owner: int) -> bool:
    """Whether its class leaves the finding of attributes to `object`."""
    return read_word(type_of(owner) + layouts.GETATTRO) == read_word(
        known(slots, layout.OBJECT_TYPE) + layouts.GETATTRO
    )


@kernel(lean=True)
def _shared_keys(slots: int, cls: int) -> int:
    return read_word(cls + slot(slot(slots, layout.RECALL), _SHARED_KEYS))


@kernel(lean=True)
def _place_of(slots: int, owner: int, name: int, found: int) -> tuple[int, int]:
    """How its class's instances keep the attribute, and where. `found` is what the class has under the name."""
    cls = type_of(owner)
    if not has_plain_getter(slots, owner):
        return _UNKNOWN, 0
    if not found or not read_word(type_of(found) + layouts.DESCR_GET):
        if not read_word(cls + layouts.FLAGS) & layouts.MANAGED_DICT:
            return _UNKNOWN, 0
        return _IN_ITS_DICT, dicts.place_of_name(_shared_keys(slots, cls), name) if _shared_keys(slots, cls) else -1
    if is_a(slots, found, layout.TUPLE_FIELD_TYPE) and read_word(cls + layouts.FLAGS) & layouts.TUPLE_SUBCLASS:
        return _IN_THE_TUPLE, read_word(found + layouts.TUPLE_FIELD_INDEX)
    if is_a(slots, found, layout.MEMBER_TYPE) and py.PyType_IsSubtype(cls, read_word(found + layouts.DESCRIPTOR_CLASS)):
        return (_IN_A_SLOT, py.offset_of_slot(found)) if py.offset_of_slot(found) else (_UNKNOWN, 0)
    return _UNKNOWN, 0


@kernel(lean=True)
def _learn(slots: int, entry: int, owner: int, name: int) -> None:
    how, where = _place_of(slots, owner, name, py.PyType_Lookup(type_of(owner), name))
    tag = read_int(type_of(owner) + layouts.VERSION_TAG)  # which that look-up has given it, if it could
    py.Py_IncRef(name)
    py.Py_DecRef(slot(entry, _NAME))
    set_slot(entry, _VERSION_TAG, tag or 1 << 32)
    set_slot(entry, _NAME, name)
    set_slot(entry, _HOW, how)
    set_slot(entry, _WHERE, where)


@kernel(lean=True)
def _own_values(slots: int, owner: int) -> int:
    """The address of those of its attributes, in the order of its class's shared keys; or 0 if it has a plain dict."""
    version = slot(slot(slots, layout.RECALL), _MINOR_VERSION)
    if version == 11 and read_word(owner + layouts.OWN_VALUES):
        return read_word(owner + layouts.OWN_VALUES)
    own, cls = read_word(owner + layouts.OWN_DICT), type_of(owner)
    if own & 1:  # as 3.12 marks them
        return own + 1
    if own:
        is_shared = read_word(own + layouts.DICT_KEYS) == _shared_keys(slots, cls)
        return read_word(own + layouts.DICT_VALUES) + (_VALUES_START if version >= 13 else 0) if is_shared else 0
    if version < 13:
        return 0
    inline = owner + (layouts.SIZE if version == 13 else read_word(cls + layouts.BASIC_SIZE))
    return (
        inline + _VALUES_START
        if read_word(cls + layouts.FLAGS) & layouts.INLINE_VALUES and read_byte(inline + 3)
        else 0
    )


@kernel(lean=True)
def _entry_of(slots: int, owner: int, name: int) -> tuple[int, bool]:
    """Its address, and whether it is about this very attribute."""
    tag = read_int(type_of(owner) + layouts.VERSION_TAG)
    entry = slot(slots, layout.RECALL) + 8 * (_ATTRIBUTES + _WIDTH * ((37 * tag + (name >> 4)) % _PLACES))
    return entry, slot(entry, _VERSION_TAG) == tag and slot(entry, _NAME) == name


@kernel(lean=True, inline=True)
def recalled_attribute(slots: int, owner: int, name: int) -> int:
    """As `own_attribute`, but only from a place that has been learnt. It calls nothing, and so is quicker."""
    entry, is_known = _entry_of(slots, owner, name)
    if not is_known:
        return 0
    how, where = slot(entry, _HOW), slot(entry, _WHERE)
    if how == _IN_ITS_DICT:
        values = _own_values(slots, owner)
        return slot(values, where) if values and where >= 0 else 0
    if how == _IN_A_SLOT:
        return read_word(owner + where)
    return py.item_of_tuple(owner, where) if how == _IN_THE_TUPLE and where < read_word(owner + layouts.SIZE) else 0


@kernel(lean=True)
def own_attribute(slots: int, owner: int, name: int) -> int:
    """One that the object itself holds, borrowed; or 0 if CPython must be asked."""
    entry, is_known = _entry_of(slots, owner, name)
    if not is_known:
        _learn(slots, entry, owner, name)
    found = recalled_attribute(slots, owner, name)
    if found or slot(entry, _HOW) != _IN_ITS_DICT:
        return found
    own = read_word(owner + layouts.OWN_DICT)
    return dicts.item_by_name(own, name) if own and not _own_values(slots, owner) else 0
