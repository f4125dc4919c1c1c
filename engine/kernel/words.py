"""An array of words through which Python and machine code talk."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.kernel.arrays import Array

_BLOCK = 2048  # words


class _Block(threading.local):
    spare = np.zeros(0, np.int64)


_block = _Block()


def new_words(count: int) -> Array:
    """Of zeros. Short ones that are made together lie together, so a tick finds them on few pages of memory."""
    if count > _BLOCK // 2:
        return np.zeros(count, np.int64)
    if count > len(_block.spare):
        _block.spare = np.zeros(_BLOCK, np.int64)
    words, _block.spare = _block.spare[:count], _block.spare[count:]
    return words


class Words:
    """It keeps alive whatever its words refer to. `numbers` and `floats` are quick views of the `array`."""

    def __init__(self, count: int) -> None:
        array = self.array = new_words(count)
        self.address: int = array.ctypes.data
        self.numbers = array.data
        self.floats: Any = array.view(np.float64).data
        self._held: dict[int, object] = {}

    def hold(self, things: Mapping[int, object]) -> None:
        """Give these words the addresses of objects, or 0 for None."""
        for word, thing in things.items():
            self.numbers[word] = 0 if thing is None else id(thing)
        self._held.update(things)

    def point(self, arrays: Mapping[int, Array]) -> None:
        """Give these words the addresses of arrays' numbers."""
        for word, array in arrays.items():
            self.numbers[word] = array.ctypes.data
        self._held.update(arrays)
