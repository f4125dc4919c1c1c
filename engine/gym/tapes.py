"""Episodes' actions. Machine code adds a row of floats for each step, which is written out when it is asked for.

A world has two tapes, which change places: that of its present episode, and that of the one before.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.words import Words
from engine.runner import Round

# The words of the present tape, after which come those of the last.
_ROWS, _DATA, _SIZE, _USED = range(4)  # a bytearray, the address of its bytes, their number, and how many are rows
_SEED, _WIDTH = 4, 5  # of an episode that machine code has begun, until Python has made its round
_IN_ITS_ROUND, _BLANK = -1, -2  # in place of that
_LEAST = 1024  # bytes


@kernel(lean=True)
def next_row(tapes: int) -> int:
    """Where it will be, if there is room."""
    return slot(tapes, _DATA) + slot(tapes, _USED)


@kernel(lean=True)
def new_row(tapes: int, size: int) -> int:
    """The address of so many more bytes on the present one, or 0 after an error."""
    used = slot(tapes, _USED)
    if used + size > slot(tapes, _SIZE):
        wanted = max(2 * (used + size), _LEAST)
        if py.PyByteArray_Resize(slot(tapes, _ROWS), wanted):
            return 0
        set_slot(tapes, _DATA, py.PyByteArray_AsString(slot(tapes, _ROWS)))
        set_slot(tapes, _SIZE, wanted)
    set_slot(tapes, _USED, used + size)
    return slot(tapes, _DATA) + used


@kernel(lean=True)
def begin_the_next(tapes: int, seed: int) -> None:
    """The present one becomes the last."""
    for word in range(_WIDTH):
        present = slot(tapes, word)
        set_slot(tapes, word, slot(tapes, _WIDTH + word))
        set_slot(tapes, _WIDTH + word, present)
    set_slot(tapes, _USED, 0)
    set_slot(tapes, _SEED, seed)


class Tapes:
    """A row has how many ticks the step took, and then the strength of each of the `names`."""

    def __init__(self, options: dict[str, Any], names: Sequence[str]) -> None:
        self._options = options
        self._names = names
        self._rows = {id(rows): rows for rows in (bytearray(), bytearray())}
        self._rounds: dict[int, Round] = {}  # by the same addresses: what has been written out
        self.words = Words(2 * _WIDTH)
        self.words.array[_ROWS::_WIDTH], self.words.array[_SEED::_WIDTH] = list(self._rows), _BLANK

    @property
    def has_begun(self) -> bool:
        return bool(self.words.numbers[_SEED] != _BLANK)

    @property
    def seed(self) -> int | None:
        """That of the present episode, if one has begun."""
        numbers = self.words.numbers
        if numbers[_SEED] == _IN_ITS_ROUND:
            return self._rounds[numbers[_ROWS]].seed
        return numbers[_SEED] if self.has_begun else None

    def begin(self, seed: int, *, keeps_the_last: bool) -> None:
        if keeps_the_last:
            begin_the_next(self.words.address, _BLANK)
        else:
            self.words.numbers[_WIDTH + _SEED] = _BLANK
        self.go_on_from(Round(seed, self._options))

    def go_on_from(self, played: Round) -> None:
        """In place of the present episode."""
        numbers = self.words.numbers
        self._rounds[numbers[_ROWS]], numbers[_USED], numbers[_SEED] = played, 0, _IN_ITS_ROUND

    def round(self, *, last: bool = False) -> Round | None:
        """All that has been played in the present episode, or in the `last`, if there is one."""
        words = self.words.numbers[_WIDTH * last :]
        if words[_SEED] == _BLANK:
            return None
        if words[_SEED] != _IN_ITS_ROUND:
            self._rounds[words[_ROWS]], words[_SEED] = Round(words[_SEED], self._options), _IN_ITS_ROUND
        played, rows = self._rounds[words[_ROWS]], self._rows[words[_ROWS]][: words[_USED]]
        for ticks, *strengths in np.frombuffer(rows).reshape(-1, 1 + len(self._names)).tolist():
            if ticks:
                played.add({name: one for name, one in zip(self._names, strengths) if one}, int(ticks))
        words[_USED] = 0
        return played
