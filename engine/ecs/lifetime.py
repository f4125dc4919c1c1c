"""Entities that remove themselves after a time."""

from dataclasses import dataclass

from engine.ecs.fields import Entity
from engine.ecs.functions import system
from engine.ecs.plugin import Plugin
from engine.ecs.world import World


@dataclass
class Lifetime:
    """Despawns its entity when `seconds` have counted down to zero."""

    seconds: float = 1.0


@system(phase="cleanup")
def count_down_lifetimes(lifetime: Lifetime, entity: Entity, world: World, dt: float) -> None:
    lifetime.seconds -= dt
    if lifetime.seconds < 1e-9:  # sixty sixtieths fall short of 1
        world.despawn(entity)


class LifetimePlugin(Plugin):
    """Serves `Lifetime`. Every app and game has it."""

    serves = {Lifetime: count_down_lifetimes}
