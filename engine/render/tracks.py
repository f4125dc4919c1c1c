"""Where each entity with a Trail has been, noted every few ticks."""

from functools import cached_property

import numpy as np

from engine import math3d
from engine.ecs import World
from engine.kernel import Array
from engine.scene import Trail, Transform

PERIOD = 10  # ticks between notes
KEPT = 26  # notes: four seconds' worth, and one more at each end


class Tracks:
    def __init__(self, world: World) -> None:
        self.world = world
        self.ids = np.zeros(world.max_entities, np.int64)  # whose notes each row holds

    @cached_property
    def notes(self) -> Array:
        return np.zeros((self.world.max_entities, KEPT, 3))

    def note(self) -> None:
        world, rows = self.world, self.world.rows(Trail, Transform)
        if not len(rows):
            return
        if len(new := rows[self.ids[rows] != world.ids[rows]]):
            self.notes[new], self.ids[new] = self._sources(new)[:, None], world.ids[new]
        if world.tick % PERIOD == 0:
            self.notes[rows, world.tick // PERIOD % KEPT] = self._sources(rows)

    def _sources(self, rows: Array) -> Array:
        pose, offsets = self.world.columns(Transform), self.world.columns(Trail).offset[rows]
        return pose.position[rows] + math3d.rotate(pose.rotation[rows], offsets)
