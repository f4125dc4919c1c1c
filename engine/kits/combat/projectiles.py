"""Shots in flight: swept, so that none passes through its target, and perhaps homing."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision import SolidPlugin, prepare_sweeps, sweep
from engine.ecs import NOBODY, Entity, Name, Plugin, System, name_of, row_of
from engine.kits.combat.health import HealthPlugin, Hit
from engine.physics import Body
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


class ProjectileSystem(System, phase="collision", after=SolidPlugin):
    """Finds what each shot met on its way this tick."""

    def prepare(self) -> None:
        prepare_sweeps(self.world)

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Projectile, Transform, Body)
        if not len(rows):
            return
        shot, moves = world.columns(Projectile), world.columns(Body).velocity[rows] * dt
        starts = world.columns(Transform).position[rows] - moves
        hits = sweep(world, starts, moves, shot.radius[rows], mask=shot.mask[rows], ignore=shot.owner[rows], dt=dt)
        if not len(hits.sweep):
            return
        rows = rows[hits.sweep]
        for row, target, point, normal in zip(rows.tolist(), hits.entity.tolist(), hits.point, hits.normal):
            damage = shot.damage.item(row)
            owner = shot.owner.item(row)
            side = shot.side.item(row)
            world.emit(Hit(target, damage, owner, point, normal, side, name_of(shot.kind.item(row))))
        for effect in sorted(set(shot.hit_effect[rows].tolist()) - {0}):
            these = shot.hit_effect[rows] == effect
            world.emit(Cue(name_of(effect), hits.point[these], hits.normal[these]))
        world.despawn(world.ids[rows])


class HomingSystem(System, phase="drive"):
    """Steers each `Homing` shot toward where its target will be."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Homing, Transform, Body)
        if not len(rows):
            return
        homing = world.columns(Homing)
        pose = world.columns(Transform)
        body = world.columns(Body)
        homing.arming[rows] -= dt
        rows = rows[homing.arming[rows] <= 0]
        if not len(rows):
            return
        targets = homing.target[rows]
        velocity = body.velocity[rows]
        speed = homing.top_speed[rows]
        moving = body.velocity[row_of(targets)] * world.has(targets, Body)[:, None]
        aim = math3d.intercept(pose.position[row_of(targets)] - pose.position[rows], moving, speed)
        wanted = math3d.normalize(np.where(world.has(targets, Transform)[:, None], aim, velocity)) * speed[:, None]
        velocity += math3d.clamp_length(wanted - velocity, homing.acceleration[rows] * dt)
        body.velocity[rows], pose.rotation[rows] = velocity, math3d.look_rotation(velocity)


class ProjectilePlugin(Plugin):
    """Serves `Projectile` and `Homing`."""

    requires = (HealthPlugin,)
    serves = {Projectile: ProjectileSystem, Homing: HomingSystem}
