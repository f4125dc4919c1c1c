"""Hits wear down shields, then hull."""

import math
from dataclasses import dataclass

from engine import math3d
from engine.ecs import NOBODY, Entity, Events, Name, Plugin, System, Vec3, Vec4, World, system
from engine.scene import Cue, Transform

_AS_GIVEN = -1.0  # a maximum that is whatever it starts with


@dataclass
class Team:
    """A side, from 0 to 62. Its members cannot hurt one another."""

    side: int = 0


@dataclass
class Health:
    """At no hull the entity is `Destroyed`, and despawned unless it `remains`. `Health(30)` is 30 of 30."""

    hull: float = 100.0
    max_hull: float = _AS_GIVEN
    shield: float = 0.0
    max_shield: float = _AS_GIVEN
    recharge: float = 0.0  # shield each second
    recharge_delay: float = 2.0  # seconds without a hit before that starts
    since_hit: float = float("inf")
    remains: bool = False
    death_effect: Name = ""

    def __post_init__(self) -> None:
        if isinstance(self.max_hull, float) and self.max_hull == _AS_GIVEN:
            self.max_hull = self.hull
        if isinstance(self.max_shield, float) and self.max_shield == _AS_GIVEN:
            self.max_shield = self.shield


@dataclass
class DamageZones:
    """The hull lost on each side: front, right, rear and left. Repairs shrink them all alike."""

    lost: Vec4 = (0.0, 0.0, 0.0, 0.0)


@dataclass
class Hit:
    """Event: `source`, of the team `side` (or of none, -1), struck `target`."""

    target: Entity
    damage: float
    source: Entity = NOBODY
    point: Vec3 = None
    normal: Vec3 = (0.0, 1.0, 0.0)
    side: int = -1
    weapon: str = ""


@dataclass
class Destroyed:
    """Event: the entity's hull ran out. It is still in the world until the tick ends."""

    entity: Entity
    by: Entity = NOBODY


@system(phase="response")
def recharge_shields(health: Health, dt: float) -> None:
    health.since_hit += dt
    if health.since_hit >= health.recharge_delay and health.hull > 0:
        health.shield += min(max(health.max_shield - health.shield, 0.0), health.recharge * dt)


@system(phase="response", after=recharge_shields, formerly="DamageSystem")
def take_hits(hits: Events[Hit], world: World) -> None:
    for hit in hits:
        is_friendly = world.has(hit.target, Team) and world.get(hit.target, Team).side == hit.side
        if world.has(hit.target, Health) and not is_friendly:
            _take(hit, world.get(hit.target, Health), world)


def _take(hit: Hit, health: Health, world: World) -> None:
    if health.hull <= 0:
        return
    absorbed = min(health.shield, hit.damage)
    lost = min(health.hull, hit.damage - absorbed)
    health.shield -= absorbed
    health.hull -= lost
    health.since_hit = 0.0
    if world.has(hit.target, DamageZones) and hit.point is not None:
        pose = world.get(hit.target, Transform)
        angle = math3d.bearing(math3d.unrotate(pose.rotation, hit.point - pose.position))
        world.get(hit.target, DamageZones).lost[round(-angle / (math.pi / 2)) % 4] += lost
    if health.hull == 0:
        world.emit(Destroyed(hit.target, hit.source))
        if health.death_effect:
            world.emit(Cue(health.death_effect, world.get(hit.target, Transform).position))
        if not health.remains:
            world.despawn(hit.target)


@system(phase="response", after=take_hits)
def mend_damage_zones(zones: DamageZones, health: Health) -> None:
    missing = max(health.max_hull - health.hull, 0.0)
    if zones.lost.sum() > missing:
        zones.lost *= missing / zones.lost.sum()


class HealthPlugin(Plugin):
    """Serves `Health`."""

    serves = {Health: recharge_shields, DamageZones: mend_damage_zones}

    def systems(self) -> list[System]:
        return [recharge_shields, take_hits, mend_damage_zones]
