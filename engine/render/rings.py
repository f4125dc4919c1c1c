"""Particles are written once, at birth, into a ring. The vertex shader moves them by their age."""

import math
from collections import deque
from typing import Any

import numpy as np

from engine import math3d
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene import Particles

MAX_PARTICLES = 1 << 18  # of one kind; then the oldest are reused
LAYOUT = "i_birth:4 i_motion:4 i_tint:4 i_extra:2/i"


@kernel
def _scatter(new: Array, axes: Array, chance: Array, ranges: Array) -> None:
    """Give each new particle its own place in the volume, way within the cone, speed and life."""
    wide, tall, deep, slowest, fastest, shortest, longest, narrowest = ranges
    for n in range(len(new)):
        y, turn, scale = 2 * chance[n, 0] - 1, 2 * math.pi * chance[n, 1], new[n, 12]
        ball, axis = (math.sqrt(1 - y * y) * math.cos(turn), y, math.sqrt(1 - y * y) * math.sin(turn)), m.vec(axes, n)
        cosine, reach = 1 - chance[n, 2] * (1 - narrowest), chance[n, 3] ** (1 / 3) * scale
        way = m.along(m.scale(axis, cosine), m.unit(m.cross(axis, ball)), math.sqrt(1 - cosine * cosine))
        for side, radius in enumerate((wide, tall, deep)):
            new[n, side] += ball[side] * radius * reach
            new[n, 4 + side] += way[side] * (slowest + (fastest - slowest) * chance[n, 4]) * scale
        new[n, 7], new[n, 13] = shortest + (longest - shortest) * chance[n, 5], chance[n, 6]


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
        new = np.empty((count, 14), np.float32)
        new[:, :3], new[:, 3], new[:, 4:7], new[:, 8:12], new[:, 12] = places, born, carried * kind.inherit, tint, scale
        ranges = np.array([*kind.volume, *kind.speed, *kind.life, math.cos(kind.spread)])
        _scatter(new, math3d.normalize(direction), rng.random((count, 7)), ranges)

        alive = self.alive(now - 0.05)  # a frame can be a little behind the tick
        if len(self.data) < min(alive + count, MAX_PARTICLES):
            numbers = np.arange(self.born - alive, self.born)
            larger = np.zeros((min(1 << (alive + count - 1).bit_length(), MAX_PARTICLES), 14), np.float32)
            larger[numbers % len(larger)] = self.data[numbers % len(self.data)]
            self.data = larger
        self.data[np.arange(self.born, self.born + count) % len(self.data)] = new
        self.born += count
        self._batches.append((now + max(kind.life), self.born))
