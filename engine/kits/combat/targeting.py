"""Choosing an enemy, leading it, and firing when it is lined up."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai import StateMachine
from engine.collision import Neighbours
from engine.ecs import NOBODY, Entity, Plugin, System, TimeScale, Vec3, World, row_of, system
from engine.kernel import Array, pure
from engine.kits.combat.energy import Stealth
from engine.kits.combat.health import Health, Team
from engine.kits.combat.weapons import Weapon, WeaponType, kind_of
from engine.physics import velocity_of
from engine.scene import Transform

_FEW = 16  # searches, which are quicker one by one than by way of an index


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


def is_trackable(world: World, entity: Entity) -> bool:
    """Whether it is there to be attacked: in the world, not dead and not hidden by `Stealth`."""
    is_hidden = world.has(entity, Stealth) and world.get(entity, Stealth).on
    return world.has(entity, Health) and world.get(entity, Health).hull > 0 and not is_hidden


def trackable(world: World, entities: Array) -> Array:
    """`is_trackable` for each of these."""
    rows = row_of(entities) % world.max_entities
    is_hidden = world.present(Stealth)[rows] & world.columns(Stealth).on[rows]
    return world.has(entities, Health) & (world.columns(Health).hull[rows] > 0) & ~is_hidden


@system(phase="ai", before=StateMachine)
def choose_targets(world: World, dt: float) -> None:
    slowed = world.find_resource(TimeScale)
    turn = int(world.time * (slowed.scale if slowed else 1.0) / dt + 1e-6)
    looking = []
    for entity, (target, _, _) in world.query(Target, Team, Transform):
        turns = int(max(min(target.interval, 1e9) / dt, 1.0))
        is_due = (turn + row_of(entity)) % turns == 0  # by row, to spread a fleet's searches
        is_held = is_trackable(world, target.entity)
        if (target.entity and not is_held) or (is_due and not (is_held and target.keep)):
            looking.append(entity)
    if len(looking) > _FEW:
        for entity, enemy in zip(looking, _nearest_enemies(world, looking)):
            world.get(entity, Target).entity = enemy
    else:
        for entity in looking:
            world.get(entity, Target).entity = _nearest_enemy(world, entity)


def _nearest_enemy(world: World, entity: Entity) -> Entity:
    side, here = world.get(entity, Team).side, world.get(entity, Transform).position
    nearest, least = NOBODY, math.inf
    for other, (team, _, pose) in world.query(Team, Health, Transform):
        distance = math3d.length(pose.position - here)
        if distance < least and team.side != side and is_trackable(world, other):
            nearest, least = other, distance
    return nearest if least <= world.get(entity, Target).range else NOBODY


@pure
def _nearest_enemies(world: World, entities: list[Entity]) -> list[Entity]:
    rows, others = row_of(np.array(entities)), world.rows(Team, Health, Transform)
    others = others[trackable(world, world.ids[others])]
    at, side = world.columns(Transform).position, world.columns(Team).side
    index = Neighbours(world, others, 1 << side[others])
    return index.nearest(at[rows], world.columns(Target).range[rows], mask=~(1 << side[rows])).tolist()


@system(phase="ai", after=choose_targets, before=StateMachine)
def measure_to_targets(target: Target, pose: Transform, _: Team, world: World) -> None:
    target.distance = math.inf
    if world.has(target.entity, Transform):
        target.distance = math3d.length(world.get(target.entity, Transform).position - pose.position)


@system(phase="ai", after=(measure_to_targets, StateMachine))
def aim_guns(
    gunner: Gunner,
    target: Target,
    weapon: Weapon,
    pose: Transform,
    entity: Entity,
    world: World,
    kinds: Mapping[str, WeaponType],
) -> None:
    """Turning toward the aim is the pilot's job."""
    kind = kind_of(weapon, kinds)
    weapon.target = target.entity
    if not world.has(target.entity, Transform):
        gunner.aim, weapon.trigger = (0.0, 0.0, 0.0), False
        return
    gap = world.get(target.entity, Transform).position - pose.position
    drift = velocity_of(world, target.entity) * gunner.lead
    if kind.inherit == "all":
        drift -= velocity_of(world, weapon.owner or entity)
    gunner.aim = math3d.normalize(math3d.intercept(gap, drift, kind.speed))
    is_ready = gunner.free and math3d.length(gap) <= gunner.range
    weapon.trigger = is_ready and math3d.dot(math3d.forward(pose.rotation), gunner.aim) >= math3d.cos(gunner.cone)


class TargetPlugin(Plugin):
    """Serves `Target`."""

    serves = {Target: measure_to_targets}

    def systems(self) -> list[System]:
        return [choose_targets, measure_to_targets]


class GunnerPlugin(Plugin):
    """Serves `Gunner`, with the catalogue that the `WeaponPlugin` has."""

    requires = (TargetPlugin,)
    serves = {Gunner: aim_guns}

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [aim_guns.given(kinds=self.catalogue)]
