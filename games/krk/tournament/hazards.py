"""What hurts friend and foe alike: vents that erupt, bulbs that burst, and the judge's closing ring."""

import math
from dataclasses import dataclass

from engine import Array, Model, Transform, World, math3d, system
from engine.ecs import NOBODY, Events
from engine.kits.combat import Destroyed, Health, Hit
from engine.scene import Cue, Emitter
from games.krk.arena import Vent
from games.krk.scenery import Volatile
from games.krk.tournament.data import Rules

PULSE = 20  # ticks from one burn to the next
_RING_HEIGHT, _RING_FOOT = 44.0, -14.0


@dataclass
class Ring:
    """Whoever is outside it burns. It is about the arena's centre."""

    radius: float = 100.0
    least: float = 50.0
    speed: float = 1.0


def spawn_ring(world: World, start: float, end: float, seconds: float) -> None:
    wall = Model("krk/tournament/ring.glb", "#ff2860a0", 0, additive=True, shadow=False)
    world.spawn(
        Transform((0, _RING_FOOT, 0), scale=(start, _RING_HEIGHT, start)),
        wall,
        Ring(start, end, (start - end) / seconds),
    )


def safe_radius(world: World) -> float:
    return min((ring.radius for _, ring in world.each(Ring)), default=math.inf)


def burn(world: World, centre: Array, radius: float, damage: float, source: int = NOBODY, inside: bool = True) -> None:
    for entity, (health, pose) in world.query(Health, Transform):
        is_within = math3d.length((pose.position - centre)[::2]) < radius
        if is_within == inside and health.hull > 0:
            world.emit(Hit(entity, damage, source))


@system(phase="collision")
def close_ring(ring: Ring, pose: Transform, world: World, dt: float, rules: Rules) -> None:
    ring.radius = max(ring.radius - ring.speed * dt, ring.least)
    pose.scale = ring.radius, _RING_HEIGHT, ring.radius
    if world.tick % PULSE == 0:
        burn(world, pose.position, ring.radius, rules.ring_damage * PULSE * dt, inside=False)


@system(phase="collision")
def erupt(vent: Vent, pose: Transform, look: Model, plume: Emitter, world: World, dt: float, rules: Rules) -> None:
    """Run it once in each pulse."""
    share = (world.time / rules.vent_period + vent.phase) % 1
    erupting = rules.vent_warning <= share < rules.vent_warning + rules.vent_eruption
    if erupting and plume.effect != "eruption":
        world.emit(Cue("rumble", pose.position.copy()))
    vent.hot = erupting or share < rules.vent_warning
    plume.effect, plume.strength = "eruption" if erupting else "embers", float(vent.hot)
    look.tint = "white" if vent.hot else "#584040"
    if erupting:
        burn(world, pose.position, vent.radius, rules.vent_damage * dt)


@system
def burst(deaths: Events[Destroyed], world: World) -> None:
    for death in deaths:
        if world.has(death.entity, Volatile):
            bulb = world.get(death.entity, Volatile)
            burn(world, world.get(death.entity, Transform).position, bulb.radius, bulb.damage, death.by)
