"""Finds a string in a small dict by the dict's layout, which spares a call of CPython."""

from engine.kernel import cpython as py
from engine.kernel.kernels import kernel
from engine.kernel.layouts import DICT_KEYS, DICT_VALUES, KEYS_ARE_TEXT, KEYS_INDICES, KEYS_LOG_SIZE, TEXT_HASH
from engine.kernel.memory import read_byte, read_word

ABSENT, UNSURE = -1, -2
_MOST_BITS = 7  # of an index; a larger dict has wider ones
_EMPTY, _DELETED = 0xFF, 0xFE
_ENTRY = 16  # bytes, for a key and a value


@kernel(lean=True)
def _byte(address: int) -> int:
    """As a signed word, which numba does not turn to a float beside another."""
    return read_byte(address) & 0xFF


@kernel(lean=True)
def _entry(keys: int, place: int) -> int:
    return keys + KEYS_INDICES + (1 << _byte(keys + KEYS_LOG_SIZE)) + _ENTRY * place


@kernel(lean=True)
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


@kernel(lean=True)
def item_by_name(table: int, name: int) -> int:
    """As `PyDict_GetItemWithError`, for a `str` itself."""
    keys = read_word(table + DICT_KEYS)
    place = UNSURE if read_word(table + DICT_VALUES) else place_of_name(keys, name)
    if place == UNSURE:
        return py.PyDict_GetItemWithError(table, name)
    return 0 if place == ABSENT else read_word(_entry(keys, place) + 8)
