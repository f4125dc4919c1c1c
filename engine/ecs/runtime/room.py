"""The memory in which machine code notes what an entity has done. All programs on a thread use it, one at a time."""

import threading

import numpy as np

from engine.ecs.runtime.layout import SPARE_ROOM

_LEAST = 1 << 18  # words


class Room(threading.local):
    """`slots` are a program's from LOG to ROOM. Pages that are never touched cost nothing."""

    def __init__(self) -> None:
        self.slots = np.zeros(5, np.int64)
        self.address = self.slots.ctypes.data
        self.grow(_LEAST)

    def grow(self, words: int) -> None:
        self._arrays = [np.zeros(words + SPARE_ROOM, np.int64) for _ in range(4)]
        self.words = words
        self.doomed = self._arrays[-1]
        self.slots[:] = *(array.ctypes.data for array in self._arrays), words


room = Room()
