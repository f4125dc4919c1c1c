"""Shots in flight: swept, so that none passes through its target, and perhaps homing."""

from dataclasses import dataclass

from engine import math3d
from engine.collision import SolidPlugin, prepare_sweeps, sweep
from engine.ecs import NOBODY, Entity, Name, Plugin, System, World, name_of, system
from engine.kernel import Array, kernel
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


@kernel
def _paths(
    rows: Array, position: Array, velocity: Array, radius: Array, mask: Array, owner: Array, dt: float
) -> tuple[Array, ...]:
    moves = velocity[rows] * dt
    return position[rows] - moves, moves, radius[rows], mask[rows], owner[rows]


class ProjectileSystem(System, phase="collision", after=SolidPlugin, needs=Projectile):
    """Finds what each shot met on its way this tick."""

    _is_self_contained = True

    def prepare(self) -> None:
        prepare_sweeps(self.world)

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Projectile, Transform, Body)
        shot = world.columns(Projectile)
        position, velocity = world.columns(Transform).position, world.columns(Body).velocity
        starts, moves, radii, masks, owners = _paths(rows, position, velocity, shot.radius, shot.mask, shot.owner, dt)
        hits = sweep(world, starts, moves, radii, mask=masks, ignore=owners, dt=dt)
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
    serves = {Projectile: ProjectileSystem, Homing: home_in}
