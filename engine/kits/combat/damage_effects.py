"""Damage that shows: a flash at each hit, and smoke once the hull is low."""

from dataclasses import dataclass

from engine.ecs import Plugin, World, system
from engine.kits.combat.health import Health, HealthPlugin
from engine.scene import Emitter, Model, Parent


@dataclass
class HitFlash:
    """Makes the entity's Model glow for `seconds` after each hit on its Health."""

    seconds: float = 0.1
    glow: float = 0.4


@dataclass
class Smoulder:
    """Runs this entity's Emitter only while its Parent has a share of its hull no greater than `below`."""

    below: float = 0.5


@system(phase="animation")
def flash_on_hits(flash: HitFlash, health: Health, model: Model, dt: float) -> None:
    model.glow = max(1 - health.since_hit / max(flash.seconds, dt), 0.0) * flash.glow


@system(phase="animation")
def smoulder_when_hurt(smoulder: Smoulder, parent: Parent, emitter: Emitter, world: World) -> None:
    emitter.strength = 0.0
    if world.has(parent.entity, Health):
        health = world.get(parent.entity, Health)
        emitter.strength = float(health.hull <= smoulder.below * health.max_hull)


class DamageEffectPlugin(Plugin):
    """Serves `HitFlash` and `Smoulder`."""

    requires = (HealthPlugin,)
    serves = {HitFlash: flash_on_hits, Smoulder: smoulder_when_hurt}
