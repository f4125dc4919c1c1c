"""Entities that remove themselves after a time."""

from dataclasses import dataclass

from engine.ecs.plugin import Plugin
from engine.ecs.system import System


@dataclass
class Lifetime:
    """Despawns its entity when `seconds` have counted down to zero."""

    seconds: float = 1.0


class LifetimeSystem(System, phase="cleanup"):
    """Counts each `Lifetime` down."""

    late = True

    def process(self, dt: float) -> None:
        rows = self.world.rows(Lifetime)
        if len(rows):
            seconds = self.world.columns(Lifetime).seconds
            seconds[rows] -= dt
            self.world.despawn(self.world.ids[rows[seconds[rows] < 1e-9]])  # sixty sixtieths fall short of 1


class LifetimePlugin(Plugin):
    """Serves `Lifetime`. Every app and game has it."""

    serves = {Lifetime: LifetimeSystem}
