"""Particles are written once, at birth, into a ring. The vertex shader moves them by their age."""

import math
from collections import deque
from functools import cached_property

import numpy as np

from engine.content.mesh import to_linear
from engine.ecs.fields import rgba
from engine.kernel import Array
from engine.scene import Particles

MAX_PARTICLES = 1 << 18  # of one kind; then the oldest are reused
LAYOUT = "i_birth:4 i_motion:4 i_tint:4 i_extra:2/i"


class ParticleRing:
    def __init__(self, kind: Particles) -> None:
        self.kind, numbers = kind, (*kind.volume, *kind.speed, *kind.life, math.cos(kind.spread), kind.inherit)
        self.rules = tuple(map(float, numbers))  # for `new_particles`
        self.order = kind.additive, not kind.flat  # in which rings are drawn
        self.data = np.zeros((256, 14), np.float32)
        self.born = 0  # how many ever were; particle n is at n % capacity
        self._dead = 0
        self._batches: deque[tuple[float, int]] = deque()  # when each will all be dead, and where it ends

    @cached_property
    def look(self) -> Array:
        """The uniform `kind` of sprite.glsl."""
        kind = self.kind
        colors = to_linear([rgba(color) for color in kind.color])
        colors[:, :3] *= 1 + kind.glow
        rows = [
            *np.concatenate([colors, colors[[-1] * 3]])[:4],
            (*kind.size, *kind.size[-1:] * 3)[:4],
            (*kind.acceleration, kind.drag),
            (kind.spin, kind.streak, *kind.sheet),
            (len(kind.color), len(kind.size), kind.flat, not kind.additive),
        ]
        return np.array(rows, np.float32)

    def alive(self, now: float) -> int:
        """How many of the newest may still be alive."""
        while self._batches and self._batches[0][0] <= now:
            self._dead = self._batches.popleft()[1]
        return min(self.born - self._dead, len(self.data))

    def spans(self, count: int) -> list[tuple[int, int]]:
        """Where the newest `count` lie, oldest first: one range, or two if they wrap round."""
        start, size = (self.born - count) % len(self.data), len(self.data)
        if start + count > size:
            return [(start, size), (0, start + count - size)]
        return [(start, start + count)] if count else []

    def add(self, new: Array, now: float) -> None:
        """Take particles that were born by `now`."""
        if not (count := len(new)):
            return
        alive = self.alive(now - 0.05)  # a frame can be a little behind the tick
        if len(self.data) < min(alive + count, MAX_PARTICLES):
            numbers = np.arange(self.born - alive, self.born)
            larger = np.zeros((min(1 << (alive + count - 1).bit_length(), MAX_PARTICLES), 14), np.float32)
            larger[numbers % len(larger)] = self.data[numbers % len(self.data)]
            self.data = larger
        self.born += count
        new = new[-len(self.data) :]
        for start, end in self.spans(len(new)):
            self.data[start:end], new = new[: end - start], new[end - start :]
        self._batches.append((now + max(self.kind.life), self.born))
