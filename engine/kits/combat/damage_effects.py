"""Damage that shows: a flash at each hit, and smoke once the hull is low."""

from dataclasses import dataclass

from engine.ecs import Plugin, System, row_with
from engine.kernel import Array, kernel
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


@kernel(lean=True)
def _flash(rows: Array, since_hit: Array, seconds: Array, brightest: Array, glow: Array, dt: float) -> None:
    for row in rows:
        glow[row] = max(1 - since_hit[row] / max(seconds[row], dt), 0.0) * brightest[row]


@kernel(lean=True)
def _smoulder(rows: Array, health: tuple[Array, ...], parent: Array, below: Array, strength: Array) -> None:
    ids, present, hull, max_hull = health
    for row in rows:
        owner = row_with(ids, present, parent[row])
        strength[row] = owner >= 0 and hull[owner] <= below[row] * max_hull[owner]


class DamageEffectSystem(System, phase="animation"):
    """Shows each `HitFlash` and `Smoulder`."""

    def process(self, dt: float) -> None:
        world, health = self.world, self.world.columns(Health)
        rows, flash = world.rows(HitFlash, Health, Model), world.columns(HitFlash)
        _flash(rows, health.since_hit, flash.seconds, flash.glow, world.columns(Model).glow, dt)
        rows = world.rows(Smoulder, Parent, Emitter)
        hulls = (world.ids, world.present(Health), health.hull, health.max_hull)
        _smoulder(
            rows, hulls, world.columns(Parent).entity, world.columns(Smoulder).below, world.columns(Emitter).strength
        )


class DamageEffectPlugin(Plugin):
    """Serves `HitFlash` and `Smoulder`."""

    requires = (HealthPlugin,)
    serves = {HitFlash: DamageEffectSystem, Smoulder: DamageEffectSystem}
