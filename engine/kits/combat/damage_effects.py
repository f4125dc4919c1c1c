"""Damage that shows: a flash at each hit, and smoke once the hull is low."""

from dataclasses import dataclass

import numpy as np

from engine.ecs import Plugin, System, row_of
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


class DamageEffectSystem(System, phase="animation"):
    """Shows each `HitFlash` and `Smoulder`."""

    def process(self, dt: float) -> None:
        world, health = self.world, self.world.columns(Health)
        rows, flash = world.rows(HitFlash, Health, Model), world.columns(HitFlash)
        faded = health.since_hit[rows] / np.maximum(flash.seconds[rows], dt)
        world.columns(Model).glow[rows] = np.maximum(1 - faded, 0) * flash.glow[rows]
        rows = world.rows(Smoulder, Parent, Emitter)
        parents = world.columns(Parent).entity[rows]
        low = health.hull[row_of(parents)] <= world.columns(Smoulder).below[rows] * health.max_hull[row_of(parents)]
        world.columns(Emitter).strength[rows] = low & world.has(parents, Health)


class DamageEffectPlugin(Plugin):
    """Serves `HitFlash` and `Smoulder`."""

    requires = (HealthPlugin,)
    serves = {HitFlash: DamageEffectSystem, Smoulder: DamageEffectSystem}
