"""Particles are written once, at birth, into a ring. The vertex shader moves them by their age."""

from collections import deque
from typing import Any

import numpy as np

from engine import math3d
from engine.kernel import Array
from engine.scene import Particles

MAX_PARTICLES = 1 << 18  # of one kind; then the oldest are reused
LAYOUT = "i_birth:4 i_motion:4 i_tint:4 i_extra:2/i"


class ParticleRing:
    def __init__(self, kind: Particles) -> None:
        self.kind = kind
        self.data = np.zeros((256, 14), np.float32)
        self.born = 0  # how many ever were; particle n is at n % capacity
        self._dead = 0
        self._batches: deque[tuple[float, int]] = deque()  # when each will all be dead, and where it ends

    def alive(self, now: float) -> int:
        """How many of the newest may still be alive."""
        while self._batches and self._batches[0][0] <= now:
            self._dead = self._batches.popleft()[1]
        return min(self.born - self._dead, len(self.data))

    def spans(self, count: int) -> list[tuple[int, int]]:
        """Where the newest `count` lie, oldest first: one range, or two if they wrap round."""
        start, size = (self.born - count) % len(self.data), len(self.data)
        return [(a, b) for a, b in ((start, min(start + count, size)), (0, start + count - size)) if b > a]

    def add(
        self,
        rng: np.random.Generator,
        born: Any,
        places: Array,
        direction: Array,
        carried: Array,
        scale: Any,
        tint: Any,
    ) -> None:
        kind, count, now = self.kind, len(places), float(np.max(born))
        scale = np.reshape(scale, (-1, 1))
        chance = rng.random((count, 5))
        ball = math3d.random_directions(rng, count)
        axis = math3d.normalize(direction)
        cosine = 1 - chance[:, :1] * (1 - np.cos(kind.spread))
        outward = axis * cosine + math3d.normalize(math3d.cross(axis, ball)) * np.sqrt(1 - cosine**2)
        new = np.empty((count, 14), np.float32)
        new[:, :3] = places + ball * np.cbrt(chance[:, 1:2]) * kind.volume * scale
        new[:, 3] = born
        new[:, 4:7] = outward * np.interp(chance[:, 2:3], (0, 1), kind.speed) * scale + carried * kind.inherit
        new[:, 7] = np.interp(chance[:, 3], (0, 1), kind.life)
        new[:, 8:12], new[:, 12:13], new[:, 13] = tint, scale, chance[:, 4]

        alive = self.alive(now - 0.05)  # a frame can be a little behind the tick
        if len(self.data) < min(alive + count, MAX_PARTICLES):
            numbers = np.arange(self.born - alive, self.born)
            larger = np.zeros((min(1 << (alive + count - 1).bit_length(), MAX_PARTICLES), 14), np.float32)
            larger[numbers % len(larger)] = self.data[numbers % len(self.data)]
            self.data = larger
        self.data[np.arange(self.born, self.born + count) % len(self.data)] = new
        self.born += count
        self._batches.append((now + max(kind.life), self.born))
