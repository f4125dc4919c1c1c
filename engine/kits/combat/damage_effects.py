"""Damage that shows: a flash at each hit, and smoke once the hull is low."""

from dataclasses import dataclass

from engine.ecs import Entity, Plugin, System, With, World, system
from engine.kits.combat.health import Health, HealthPlugin
from engine.scene import Emitter, Model, Parent, SceneNode, SceneRoot, descendants


@dataclass
class HitFlash:
    """Makes the entity's Model, or the scene that it heads, glow for `seconds` after each hit on its Health."""

    seconds: float = 0.1
    glow: float = 0.4


@dataclass
class Smoulder:
    """Runs this entity's Emitter only while its Parent has a share of its hull no greater than `below`."""

    below: float = 0.5


@system(phase="animation")
def flash_on_hits(flash: HitFlash, health: Health, model: Model, dt: float) -> None:
    model.glow = _glow(flash, health, dt)


@system(phase="animation")
def flash_scenes(flash: HitFlash, health: Health, _: With[SceneRoot], entity: Entity, world: World, dt: float) -> None:
    if health.since_hit <= max(flash.seconds, dt) + 2 * dt:
        for part in descendants(world, entity):
            if world.has(part, SceneNode) and world.has(part, Model):
                world.get(part, Model).glow = _glow(flash, health, dt)


def _glow(flash: HitFlash, health: Health, dt: float) -> float:
    return max(1 - health.since_hit / max(flash.seconds, dt), 0.0) * flash.glow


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

    def systems(self) -> list[System]:
        return [flash_on_hits, flash_scenes, smoulder_when_hurt]
