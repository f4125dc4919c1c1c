"""Choosing an enemy, leading it, and firing when it is lined up."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.ai import StateMachine
from engine.collision import Neighbours
from engine.ecs import NOBODY, Entity, Plugin, System, Vec3, World, code, name_of, row_with
from engine.errors import EngineError, suggest
from engine.kernel import Array, in_parallel, kernel
from engine.kits.combat.energy import Stealth
from engine.kits.combat.health import Health, Team
from engine.kits.combat.weapons import Weapon, WeaponType
from engine.math3d import compiled as m
from engine.physics import Body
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


def quarry_columns(world: World) -> tuple[Array, ...]:
    """What `trackable_row` reads."""
    return (
        world.ids,
        world.present(Health),
        world.columns(Health).hull,
        world.present(Stealth),
        world.columns(Stealth).on,
    )


@kernel(lean=True, inline=True)
def trackable_row(quarry: tuple[Array, ...], entity: int) -> int:
    ids, has_health, hull, has_stealth, hidden = quarry
    row = row_with(ids, has_health, entity)
    return row if row >= 0 and hull[row] > 0 and not (has_stealth[row] and hidden[row]) else -1


@kernel(lean=True)
def _trackable(quarry: tuple[Array, ...], entities: Array, found: Array) -> None:
    for n in range(len(entities)):
        found[n] = trackable_row(quarry, entities[n]) >= 0


def trackable(world: World, entities: Array) -> Array:
    """Which of these are there to be attacked: in the world, not dead and not hidden by `Stealth`."""
    found = np.empty(np.shape(entities), np.bool_)
    _trackable(quarry_columns(world), np.array(entities, np.int64).ravel(), found.ravel())
    return found


@kernel(lean=True)
def _who_looks(
    rows: Array, quarry: tuple[Array, ...], target: tuple[Array, ...], turn: int, dt: float, looking: Array
) -> int:
    (entity, interval, keep), count = target, 0
    for row in rows:
        held = trackable_row(quarry, entity[row]) >= 0
        due = (turn + row) % int(max(min(interval[row], 1e9) / dt, 1.0)) == 0  # by row, to spread a fleet's searches
        if (not held and entity[row] != NOBODY) or (due and not (held and keep[row])):
            looking[count], count = row, count + 1
    return count


@kernel(lean=True)
def _measure(rows: Array, ids: Array, placed: Array, at: Array, entity: Array, distance: Array) -> None:
    for row in rows:
        other = row_with(ids, placed, entity[row])
        distance[row] = m.length(m.sub(m.vec(at, other), m.vec(at, row))) if other >= 0 else np.inf


class TargetSystem(System, phase="ai", before=StateMachine):
    """Keeps each `Target` on a trackable member of another Team."""

    def prepare(self) -> None:
        index = Neighbours(self.world, self.world.rows(Team, Transform))
        index.nearest((0, 0, 0))
        index.within((0, 0, 0), 1.0)
        trackable(self.world, np.zeros(0))

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Target, Team, Transform)
        target = world.columns(Target)
        side = world.columns(Team).side
        at = world.columns(Transform).position
        looking, rules = np.empty(len(rows), np.int64), (target.entity, target.interval, target.keep)
        if count := _who_looks(rows, quarry_columns(world), rules, world.tick // self._every, dt, looking):
            looking = looking[:count]
            others = world.rows(Team, Health, Transform)
            others = others[trackable(world, world.ids[others])]
            index = Neighbours(world, others, 1 << side[others])
            target.entity[looking] = index.nearest(at[looking], target.range[looking], mask=~(1 << side[looking]))
        _measure(rows, world.ids, world.present(Transform), at, target.entity, target.distance)


def shot_table(catalogue: Mapping[str, WeaponType]) -> tuple[Array, ...]:
    """For kernels that aim: each weapon's code, its shots' speed, and whether they take all of their owner's."""
    entries = [(code(name), kind.speed, kind.inherit == "all") for name, kind in catalogue.items()]
    return tuple(np.array([entry[n] for entry in entries], dtype) for n, dtype in enumerate((np.int64, float, bool)))


@kernel(lean=True)
def entry_for(codes: Array, kind: int) -> int:
    for n, number in enumerate(codes):
        if number == kind:
            return n
    return -1


def body_columns(world: World) -> tuple[Array, ...]:
    pose = world.columns(Transform)
    return (
        world.ids,
        world.present(Transform),
        pose.position,
        pose.rotation,
        world.present(Body),
        world.columns(Body).velocity,
    )


def refuse_weapon(number: int, catalogue: Mapping[str, WeaponType]) -> None:
    raise EngineError(f"unknown weapon {name_of(number)!r}: {suggest(name_of(number), catalogue)}")


@kernel(threads=True)
def _lay(rows: Array, table: tuple[Array, ...], own: tuple[Array, ...], others: tuple[Array, ...]) -> int:
    """Set each row's aim and trigger. Returns the code of a weapon that is not in the table, or -1."""
    (codes, speeds, inherits), (ids, placed, at, rotation, moving, velocity) = table, others
    target, cone, reach, free, lead, aim, kind, owner, trigger, homes_on = own
    for row in rows:
        entry = entry_for(codes, kind[row])
        if entry < 0:
            return kind[row]
        other, carrier = row_with(ids, placed, target[row]), row_with(ids, moving, owner[row] or ids[row])
        offset = m.sub(m.vec(at, other), m.vec(at, row)) if other >= 0 else m.ZERO
        drift = m.scale(m.vec(velocity, other), lead[row]) if other >= 0 and moving[other] else m.ZERO
        if carrier >= 0 and inherits[entry]:
            drift = m.sub(drift, m.vec(velocity, carrier))
        way = m.unit(m.intercept(offset, drift, speeds[entry]))
        m.put(aim, row, way)
        ready = free[row] and other >= 0 and m.dot(offset, offset) <= reach[row] * reach[row]
        trigger[row] = ready and -m.unrotate(m.quat(rotation, row), way)[2] >= m.cos(cone[row])
        homes_on[row] = target[row]
    return -1


class GunnerSystem(System, phase="ai", after=(TargetSystem, StateMachine)):
    """Works out each `Gunner`'s aim and sets its trigger. Turning toward the aim is the pilot's job."""

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Gunner, Target, Weapon, Transform)
        gunner, weapon = world.columns(Gunner), world.columns(Weapon)
        aiming = world.columns(Target).entity, gunner.cone, gunner.range, gunner.free, gunner.lead, gunner.aim
        firing = weapon.kind, weapon.owner, weapon.trigger, weapon.target
        table, bodies = shot_table(self.catalogue), body_columns(world)
        if (unknown := max(in_parallel(lambda part: _lay(rows[part], table, aiming + firing, bodies), len(rows)))) >= 0:
            refuse_weapon(unknown, self.catalogue)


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
