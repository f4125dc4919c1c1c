"""Entities that remove themselves after a time."""

from dataclasses import dataclass

import numpy as np

from engine.ecs.plugin import Plugin
from engine.ecs.processor import System
from engine.kernel import Array, kernel


@dataclass
class Lifetime:
    """Despawns its entity when `seconds` have counted down to zero."""

    seconds: float = 1.0


@kernel(lean=True)
def _count_down(rows: Array, seconds: Array, dt: float, ended: Array) -> int:
    count = 0
    for row in rows:
        seconds[row] -= dt
        if seconds[row] < 1e-9:  # sixty sixtieths fall short of 1
            ended[count], count = row, count + 1
    return count


class LifetimeSystem(System, phase="cleanup"):
    """Counts each `Lifetime` down."""

    def prepare(self) -> None:
        _count_down(self.world.rows(Lifetime)[:0], np.zeros(0), 0.0, np.zeros(0, np.int64))

    def process(self, dt: float) -> None:
        world = self.world
        if len(rows := world.rows(Lifetime)):
            ended = np.empty(len(rows), np.int64)
            if count := _count_down(rows, world.columns(Lifetime).seconds, dt, ended):
                world.despawn(world.ids[ended[:count]])


class LifetimePlugin(Plugin):
    """Serves `Lifetime`. Every app and game has it."""

    serves = {Lifetime: LifetimeSystem}
