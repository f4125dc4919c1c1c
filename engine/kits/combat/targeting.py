"""Choosing an enemy, leading it, and firing when it is lined up."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai import StateMachine
from engine.collision import Neighbours
from engine.ecs import NOBODY, Entity, Plugin, System, Vec3, World, code, name_of, row_of
from engine.errors import EngineError, suggest
from engine.kernel import Array, kernel
from engine.kits.combat.energy import Stealth
from engine.kits.combat.health import Health, Team
from engine.kits.combat.weapons import Weapon, WeaponType
from engine.math3d import compiled as m
from engine.physics import velocity_of
from engine.scene import Transform


@dataclass
class Target:
    """The enemy that an entity attends to: the nearest, looked for every `interval` seconds."""

    entity: Entity = NOBODY
    range: float = float("inf")  # it notices none further away
    interval: float = 0.5
    keep: bool = False  # stay on one until it is gone or hidden
    distance: float = float("inf")  # to the target; inf with none


@dataclass
class Gunner:
    """Pulls the Weapon's trigger while it is `free` to and a led shot lies within `cone` of the nose."""

    cone: float = 0.1  # a half angle
    range: float = 100.0
    free: bool = True
    lead: float = 1.0  # 0 aims straight at the target
    aim: Vec3 = (0.0, 0.0, 0.0)  # the unit direction in which to fire; zero with no target


def trackable(world: World, entities: Array) -> Array:
    """Which of these are there to be attacked: in the world, not dead and not hidden by `Stealth`."""
    rows = row_of(entities)
    living = world.has(entities, Health) & (world.columns(Health).hull[rows] > 0)
    if not len(world.rows(Stealth)):
        return living
    return living & ~(world.has(entities, Stealth) & world.columns(Stealth).on[rows])


class TargetSystem(System, phase="ai", before=StateMachine):
    """Keeps each `Target` on a trackable member of another Team."""

    def prepare(self) -> None:
        index = Neighbours(self.world, self.world.rows(Team, Transform))
        index.nearest((0, 0, 0))
        index.within((0, 0, 0), 1.0)

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Target, Team, Transform)
        target, side, at = world.columns(Target), world.columns(Team).side, world.columns(Transform).position
        held = trackable(world, target.entity[rows])
        lost = ~held & (target.entity[rows] != NOBODY)
        period = np.maximum(np.minimum(target.interval[rows], 1e9) / dt, 1).astype(np.int64)
        due = (world.tick // self._every + rows) % period == 0  # by row, to spread a fleet's searches
        looking = rows[lost | (due & ~(held & target.keep[rows]))]
        if len(looking):
            others = world.rows(Team, Health, Transform)
            others = others[trackable(world, world.ids[others])]
            index = Neighbours(world, others, 1 << side[others])
            target.entity[looking] = index.nearest(at[looking], target.range[looking], mask=~(1 << side[looking]))
        chosen = target.entity[rows]
        gaps = at.take(row_of(chosen), 0) - at.take(rows, 0)
        target.distance[rows] = np.where(chosen != NOBODY, math3d.length(gaps), np.inf)


@kernel
def _lay(
    rows: Array, offsets: Array, drifts: Array, speeds: Array, rotation: Array, cone: Array, reach: Array, aim: Array
) -> Array:
    """Set each row's aim, and say which have a target within their cone and range."""
    lined_up = np.empty(len(rows), np.bool_)
    for n, row in enumerate(rows):
        offset, drift = m.vec(offsets, n), m.vec(drifts, n)
        a, b, c = m.dot(drift, drift) - speeds[n] ** 2, m.dot(offset, drift), m.dot(offset, offset)
        divisor = math.sqrt(b * b - a * c) - b if b * b >= a * c else 0.0  # as in math3d.intercept
        way = m.unit(m.along(offset, drift, c / divisor if divisor > 1e-12 else 0.0))
        m.put(aim, row, way)
        lined_up[n] = c <= reach[row] ** 2 and -m.unrotate(m.quat(rotation, row), way)[2] >= m.cos(cone[row])
    return lined_up


class GunnerSystem(System, phase="ai", after=(TargetSystem, StateMachine)):
    """Works out each `Gunner`'s aim and sets its trigger. Turning toward the aim is the pilot's job."""

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Gunner, Target, Weapon, Transform)
        gunner, weapon, pose = world.columns(Gunner), world.columns(Weapon), world.columns(Transform)
        targets, kinds = world.columns(Target).entity[rows], weapon.kind[rows]
        speed, inherits = np.zeros(len(rows)), np.zeros(len(rows))
        for name, kind in self.catalogue.items():
            these = kinds == code(name)
            speed[these], inherits[these] = kind.speed, kind.inherit == "all"
        if not speed.all():
            name = name_of(kinds[speed.argmin()])
            raise EngineError(f"unknown weapon {name!r}: {suggest(name, self.catalogue)}")
        owners = np.where(weapon.owner[rows] == NOBODY, world.ids[rows], weapon.owner[rows])
        offset = pose.position.take(row_of(targets), 0) - pose.position.take(rows, 0)
        offset[~world.has(targets, Transform)] = 0.0
        drift = velocity_of(world, targets) * gunner.lead[rows, None] - velocity_of(world, owners) * inherits[:, None]
        lined_up = _lay(rows, offset, drift, speed, pose.rotation, gunner.cone, gunner.range, gunner.aim)
        weapon.trigger[rows], weapon.target[rows] = gunner.free[rows] & lined_up & world.alive(targets), targets


class TargetPlugin(Plugin):
    """Serves `Target`."""

    serves = {Target: TargetSystem}


class GunnerPlugin(Plugin):
    """Serves `Gunner`, with the catalogue that the `WeaponPlugin` has."""

    requires = (TargetPlugin,)
    serves = {Gunner: GunnerSystem}

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [GunnerSystem(self.catalogue)]
