"""Finds a string in a small dict, or in a set, by its layout, which spares a call of CPython."""

from engine.kernel import cpython as py
from engine.kernel.kernels import kernel
from engine.kernel.layouts import (
    DICT_KEYS,
    DICT_VALUES,
    KEYS_ARE_TEXT,
    KEYS_INDICES,
    KEYS_LOG_SIZE,
    SET_MASK,
    SET_TABLE,
    TEXT_HASH,
)
from engine.kernel.memory import read_byte, read_word

ABSENT, UNSURE = -1, -2
_MOST_BITS = 7  # of an index; a larger dict has wider ones
_EMPTY, _DELETED = 0xFF, 0xFE
_ENTRY = 16  # bytes, for a key and a value, or in a set for a key and its hash


@kernel(lean=True)
def _byte(address: int) -> int:
    """As a signed word, which numba does not turn to a float beside another."""
    return read_byte(address) & 0xFF


@kernel(lean=True)
def _entry(keys: int, place: int) -> int:
    return keys + KEYS_INDICES + (1 << _byte(keys + KEYS_LOG_SIZE)) + _ENTRY * place


@kernel(lean=True, inline=True)
def place_of_name(keys: int, name: int) -> int:
    """Among a dict's keys, of a `str` itself. It is `UNSURE` wherever it would have to compare two strings' letters."""
    code, bits = read_word(name + TEXT_HASH), _byte(keys + KEYS_LOG_SIZE)
    if code == -1 or bits > _MOST_BITS or not read_byte(keys + KEYS_ARE_TEXT):
        return UNSURE
    index = rest = code
    while True:
        place = _byte(keys + KEYS_INDICES + (index & (1 << bits) - 1))
        if place == _EMPTY:
            return ABSENT
        if place != _DELETED:
            key = read_word(_entry(keys, place))
            if key == name:
                return place
            if read_word(key + TEXT_HASH) == code:
                return UNSURE
        rest = rest >> 5 & (1 << 59) - 1
        index = 5 * index + rest + 1


@kernel(lean=True, inline=True)
def item_in_place(table: int, name: int) -> int:
    """For a `str` itself. It is borrowed, or else is `ABSENT` or `UNSURE`."""
    keys = read_word(table + DICT_KEYS)
    place = UNSURE if read_word(table + DICT_VALUES) else place_of_name(keys, name)
    return place if place < 0 else read_word(_entry(keys, place) + 8)


@kernel(lean=True)
def item_by_name(table: int, name: int) -> int:
    """As `PyDict_GetItemWithError`, for a `str` itself."""
    found = item_in_place(table, name)
    return py.PyDict_GetItemWithError(table, name) if found == UNSURE else max(found, 0)


@kernel(lean=True)
def member_in_place(members: int, name: int) -> int:
    """As `item_in_place`, for a set or a frozenset, of which it looks only at the first place that could be its."""
    code = read_word(name + TEXT_HASH)
    found = read_word(read_word(members + SET_TABLE) + _ENTRY * (code & read_word(members + SET_MASK)))
    return UNSURE if code == -1 else name if found == name else UNSURE if found else ABSENT
