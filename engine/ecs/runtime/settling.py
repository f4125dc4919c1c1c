"""Says for how long what a system has found among globals and given arguments stays true.

Most of a system's steps find only such things, and are called *settled*. In a run of ticks that nobody comes between,
as in training, they are followed once in each *epoch*, for all worlds. A new epoch begins whenever a maker's Python may
have run, and whenever machine code changes an object in which a settled step has looked.
"""

import numpy as np

from engine.ecs.runtime import layout
from engine.ecs.runtime.layout import slot
from engine.kernel import kernel
from engine.kernel.memory import read_byte, read_word, write_byte, write_word

_MARKS = 1 << 16  # bytes, which follow the epoch. Objects share them by their addresses; a clash only costs time.

shared = np.zeros(1 + _MARKS // 8, np.int64)
_words = shared.data
_words[0] = 1


def begin_epoch() -> None:
    _words[0] += 1


@kernel(lean=True)
def epoch(slots: int) -> int:
    return read_word(slot(slots, layout.SETTLING))


@kernel(lean=True)
def unsettle(slots: int) -> None:
    write_word(slot(slots, layout.SETTLING), epoch(slots) + 1)


@kernel(lean=True)
def _mark_of(slots: int, thing: int) -> int:
    return slot(slots, layout.SETTLING) + 8 + ((thing >> 4) ^ (thing >> 20)) % _MARKS


@kernel(lean=True)
def rely_on(slots: int, thing: int) -> None:
    write_byte(_mark_of(slots, thing), np.uint8(epoch(slots) & 0xFF))


@kernel(lean=True)
def note_change(slots: int, thing: int) -> None:
    if read_byte(_mark_of(slots, thing)) == epoch(slots) & 0xFF:
        unsettle(slots)
