"""Shots in flight: swept, so that none passes through its target, and perhaps homing."""

from dataclasses import dataclass
from typing import Any

from engine import math3d
from engine.collision import SolidPlugin, prepare_sweeps, sweep_bodies
from engine.ecs import NOBODY, Entity, Name, Plugin, World, name_of, system
from engine.kernel import later
from engine.kits.combat.health import HealthPlugin, Hit
from engine.physics import Body, velocity_of
from engine.scene import Cue, Transform


@dataclass
class Projectile:
    """Ends at the first Collider in its path, other than its owner, with a `Hit`."""

    kind: Name = ""
    damage: float = 10.0
    radius: float = 0.1
    owner: Entity = NOBODY
    side: int = -1
    mask: int = -1
    hit_effect: Name = ""


@dataclass
class Homing:
    """Newtonian pursuit of `target`, within a top acceleration and speed. With no target it flies straight."""

    target: Entity = NOBODY
    acceleration: float = 100.0
    top_speed: float = 100.0
    arming: float = 0.0  # seconds until it starts


@system(phase="collision", after=SolidPlugin, needs=Projectile, prepare=prepare_sweeps, formerly="ProjectileSystem")
def sweep_shots(world: World, dt: float) -> None:
    """Finds what each shot met on its way this tick."""
    rows, shot = world.rows(Projectile, Transform, Body), world.columns(Projectile)
    if len(rows):
        hits = sweep_bodies(world, rows, shot.radius, shot.mask, shot.owner, dt)
        if len(hits.sweep):
            _end_shots(world, hits)


@later
def _end_shots(world: World, hits: Any) -> None:
    rows, shot = world.rows(Projectile, Transform, Body), world.columns(Projectile)
    struck: dict[int, list[int]] = {}  # by effect, the hits that have it
    for n, (row, target) in enumerate(zip(rows[hits.sweep].tolist(), hits.entity.tolist())):
        damage = shot.damage.item(row)
        owner = shot.owner.item(row)
        side = shot.side.item(row)
        world.emit(Hit(target, damage, owner, hits.point[n], hits.normal[n], side, name_of(shot.kind.item(row))))
        world.despawn(world.ids.item(row))
        if effect := shot.hit_effect.item(row):
            struck.setdefault(effect, []).append(n)
    for effect, these in sorted(struck.items()):
        world.emit(Cue(name_of(effect), hits.point.take(these, 0), hits.normal.take(these, 0)))


@system(phase="drive")
def home_in(homing: Homing, pose: Transform, body: Body, world: World, dt: float) -> None:
    homing.arming -= dt
    if homing.arming > 0:
        return
    aim = body.velocity
    if world.has(homing.target, Transform):
        gap = world.get(homing.target, Transform).position - pose.position
        aim = math3d.intercept(gap, velocity_of(world, homing.target), homing.top_speed)
    wanted = math3d.normalize(aim) * homing.top_speed
    body.velocity += math3d.clamp_length(wanted - body.velocity, homing.acceleration * dt)
    pose.rotation = math3d.look_rotation(body.velocity)


class ProjectilePlugin(Plugin):
    """Serves `Projectile` and `Homing`."""

    requires = (HealthPlugin,)
    serves = {Projectile: sweep_shots, Homing: home_in}
