"""Hits wear down shields, then hull."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, Entity, Name, Plugin, System, Vec3, Vec4, name_of, row_of
from engine.kernel import Array, kernel
from engine.scene import Cue, Transform


@dataclass
class Team:
    """A side, from 0 to 62. Its members cannot hurt one another."""

    side: int = 0


@dataclass
class Health:
    """At no hull the entity is `Destroyed`, and despawned unless it `remains`."""

    hull: float = 100.0
    max_hull: float = 100.0
    shield: float = 0.0
    max_shield: float = 0.0
    recharge: float = 0.0  # shield each second
    recharge_delay: float = 2.0  # seconds without a hit before that starts
    since_hit: float = float("inf")
    remains: bool = False
    death_effect: Name = ""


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


@kernel(lean=True)
def _recharge(rows: Array, health: tuple[Array, ...], dt: float) -> None:
    hull, shield, max_shield, recharge, recharge_delay, since_hit = health
    for row in rows:
        since_hit[row] += dt
        if since_hit[row] >= recharge_delay[row] and hull[row] > 0:
            shield[row] += min(max(max_shield[row] - shield[row], 0.0), recharge[row] * dt)


class DamageSystem(System, phase="response"):
    """Applies each `Hit` in order, and recharges shields."""

    def process(self, dt: float) -> None:
        world = self.world
        rows, health = world.rows(Health), world.columns(Health)
        shields = health.shield, health.max_shield, health.recharge, health.recharge_delay
        _recharge(rows, (health.hull, *shields, health.since_hit), dt)
        if hits := world.events(Hit):
            targets, sides = np.array([(hit.target, hit.side) for hit in hits]).T
            friendly = world.has(targets, Team) & (world.columns(Team).side.take(row_of(targets), mode="clip") == sides)
            for n in np.flatnonzero(world.has(targets, Health) & ~friendly).tolist():
                self._apply(hits[n], health, row_of(hits[n].target))
        for _, (zones, own) in world.query(DamageZones, Health):
            if (total := zones.lost.sum().item()) > (missing := max(own.max_hull - own.hull, 0.0)):
                zones.lost *= missing / total

    def _apply(self, hit: Hit, health: Any, row: int) -> None:
        world = self.world
        hull = health.hull.item(row)
        shield = health.shield.item(row)
        if hull <= 0:
            return
        absorbed = min(shield, hit.damage)
        lost = min(hull, hit.damage - absorbed)
        health.shield[row], health.hull[row], health.since_hit[row] = shield - absorbed, hull - lost, 0.0
        if world.has(hit.target, DamageZones) and hit.point is not None:
            pose = world.get(hit.target, Transform)
            angle = math3d.bearing(math3d.unrotate(pose.rotation, hit.point - pose.position))
            world.get(hit.target, DamageZones).lost[round(-angle / (np.pi / 2)) % 4] += lost
        if lost == hull:
            world.emit(Destroyed(hit.target, hit.source))
            if effect := name_of(health.death_effect.item(row)):
                world.emit(Cue(effect, world.get(hit.target, Transform).position.copy()))
            if not health.remains[row]:
                world.despawn(hit.target)


class HealthPlugin(Plugin):
    """Serves `Health`."""

    serves = {Health: DamageSystem}
