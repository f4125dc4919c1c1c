"""Where each entity with a Trail has been, noted every few ticks."""

import math
from functools import cached_property

import numpy as np

from engine import math3d
from engine.ecs import World
from engine.ecs.state import TICK
from engine.kernel import Array
from engine.scene import Trail, Transform

PERIOD = 10  # ticks between notes
KEPT = 26  # notes: four seconds' worth, and one more at each end


class Tracks:
    def __init__(self, world: World) -> None:
        self.world = world
        self.ids = np.zeros(world.max_entities, np.int64)  # whose notes each row holds

    @cached_property
    def _notes(self) -> Array:
        return np.zeros((self.world.max_entities, KEPT, 3))

    def note(self) -> None:
        world, rows = self.world, self.world.rows(Trail, Transform)
        if len(new := rows[self.ids[rows] != world.ids[rows]]):
            self._notes[new], self.ids[new] = self._sources(new)[:, None], world.ids[new]
        if len(rows) and world.tick % PERIOD == 0:
            self._notes[rows, world.tick // PERIOD % KEPT] = self._sources(rows)

    def before(self, rows: Array, now: float, seconds: float) -> tuple[Array, float]:
        """For each row, the notes that cover `seconds` before `now`, newest first; and the age of the newest."""
        newest = math.ceil(now / TICK / PERIOD - 1e-6) - 1
        count = min(math.ceil(seconds / TICK / PERIOD) + 1, KEPT - 1)
        return self._notes.take(rows, 0).take((newest - np.arange(count)) % KEPT, 1), now - newest * PERIOD * TICK

    def _sources(self, rows: Array) -> Array:
        pose, offsets = self.world.columns(Transform), self.world.columns(Trail).offset[rows]
        return pose.position[rows] + math3d.rotate(pose.rotation[rows], offsets)
