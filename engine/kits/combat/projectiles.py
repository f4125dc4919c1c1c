"""Shots in flight: swept, so that none passes through its target, and perhaps homing."""

from dataclasses import dataclass

from engine import math3d
from engine.collision import SolidPlugin, prepare_sweeps, sweep_bodies
from engine.ecs import NOBODY, Entity, Name, Plugin, World, name_of, system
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
    if not len(rows):
        return
    hits = sweep_bodies(world, rows, shot.radius, shot.mask, shot.owner, dt)
    if not len(hits.sweep):
        return
    struck: dict[int, list[int]] = {}  # by effect, the hits that have it
    for n in range(len(hits.sweep)):
        row = rows[hits.sweep[n]]
        entity = int(world.ids[row])
        own = world.get(entity, Projectile)
        point, normal = hits.point[n].copy(), hits.normal[n].copy()
        world.emit(Hit(int(hits.entity[n]), own.damage, own.owner, point, normal, own.side, own.kind))
        world.despawn(entity)
        if effect := int(shot.hit_effect[row]):
            struck.setdefault(effect, []).append(n)
    for effect in sorted(struck):
        world.emit(Cue(name_of(effect), hits.point.take(struck[effect], 0), hits.normal.take(struck[effect], 0)))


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
