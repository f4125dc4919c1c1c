"""Two small caches that all programs share: the strings behind names' numbers, and the attributes that were last read.

An attribute is recalled only within one *spell*, which ends whenever an object may have been changed, made or freed.
"""

import numpy as np

from engine.ecs.runtime import layout
from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import kernel

_PLACES = 512  # in each
_SPELL, _TEXTS, _ATTRIBUTES = 0, 4, 4 + 2 * _PLACES

shared = np.zeros(_ATTRIBUTES + 4 * _PLACES, np.int64)


@kernel(lean=True)
def spell(slots: int) -> int:
    return slot(slot(slots, layout.RECALL), _SPELL)


@kernel(lean=True)
def end_spell(slots: int) -> None:
    set_slot(slot(slots, layout.RECALL), _SPELL, spell(slots) + 1)


@kernel(lean=True)
def text_entry(slots: int, code: int) -> int:
    """The address of two words: a number, and its string or 0."""
    return slot(slots, layout.RECALL) + 8 * (_TEXTS + 2 * (code % _PLACES))


@kernel(lean=True)
def attribute_entry(slots: int, owner: int, name: int) -> int:
    """The address of four words: an owner, a name, the value, and the spell in which that was read."""
    return slot(slots, layout.RECALL) + 8 * (_ATTRIBUTES + 4 * ((owner >> 4 ^ owner >> 13 ^ name >> 4) % _PLACES))
