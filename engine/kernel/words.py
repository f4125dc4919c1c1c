"""An array of words through which Python and machine code talk."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.kernel.arrays import Array


class Words:
    """It keeps alive whatever its words refer to. `numbers` and `floats` are quick views of the `array`."""

    def __init__(self, count: int) -> None:
        array = self.array = np.zeros(count, np.int64)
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
