"""Choosing an enemy, leading it, and firing when it is lined up."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision import Neighbours
from engine.ecs import NOBODY, System, Vec3, World, name_of, row_of
from engine.gameplay import Cloak, Health, Team, Weapon, WeaponType
from engine.kernel import Array
from engine.physics import Body
from engine.scene import Transform


@dataclass
class Target:
    """The enemy that an entity attends to: the nearest, looked for every `interval` seconds."""

    entity: int = NOBODY
    range: float = float("inf")  # it notices none further away
    interval: float = 0.5
    keep: bool = False  # stay on one until it is gone or cloaked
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
    """Which of these are there to be attacked: in the world, not dead and not cloaked."""
    rows = row_of(entities)
    hidden = world.has(entities, Cloak) & world.columns(Cloak).on[rows]
    return world.has(entities, Health) & (world.columns(Health).hull[rows] > 0) & ~hidden


def velocity_of(world: World, entities: Array) -> Array:
    """Each entity's velocity; zero for one that is gone or has no Body."""
    return world.columns(Body).velocity[row_of(entities)] * world.has(entities, Body)[:, None]


class Targeting(System):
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
        due = (world.tick + rows) % period == 0  # by row, so that a fleet's searches are spread over the ticks
        looking = rows[lost | (due & ~(held & target.keep[rows]))]
        if len(looking):
            others = world.rows(Team, Health, Transform)
            others = others[trackable(world, world.ids[others])]
            index = Neighbours(world, others, 1 << side[others])
            target.entity[looking] = index.nearest(at[looking], target.range[looking], mask=~(1 << side[looking]))
        chosen = target.entity[rows]
        target.distance[rows] = np.where(chosen != NOBODY, math3d.length(at[row_of(chosen)] - at[rows]), np.inf)


class Gunnery(System):
    """Works out each `Gunner`'s aim and sets its trigger. Turning toward the aim is the pilot's job."""

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Gunner, Target, Weapon, Transform)
        gunner, weapon, pose = world.columns(Gunner), world.columns(Weapon), world.columns(Transform)
        targets, kinds = world.columns(Target).entity[rows], weapon.kind[rows]
        speed, inherits = np.empty(len(rows)), np.empty((len(rows), 1))
        for number in np.unique(kinds).tolist():
            kind = self.catalogue[name_of(number)]
            speed[kinds == number], inherits[kinds == number] = kind.speed, kind.inherit == "all"
        own = velocity_of(world, np.where(weapon.owner[rows] == NOBODY, world.ids[rows], weapon.owner[rows]))
        offset = (pose.position[row_of(targets)] - pose.position[rows]) * world.has(targets, Transform)[:, None]
        drift = velocity_of(world, targets) * gunner.lead[rows, None] - own * inherits
        gunner.aim[rows] = aim = math3d.normalize(math3d.intercept(offset, drift, speed))
        lined_up = math3d.dot(aim, math3d.forward(pose.rotation[rows])) >= np.cos(gunner.cone[rows])
        near = world.alive(targets) & (math3d.length(offset) <= gunner.range[rows])
        weapon.trigger[rows], weapon.target[rows] = gunner.free[rows] & lined_up & near, targets
