"""Weapons that aim themselves from a mount on something else."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.ai import turned_toward
from engine.ecs import NOBODY, Plugin, Quat, System, row_with
from engine.kernel import Array, kernel
from engine.kits.combat.health import Health, Team
from engine.kits.combat.targeting import (
    body_columns,
    entry_for,
    quarry_columns,
    refuse_weapon,
    shot_table,
    trackable_row,
)
from engine.kits.combat.weapons import Weapon, WeaponType
from engine.math3d import compiled as m
from engine.scene import Parent, Transform


@dataclass
class Turret:
    """Swings a child entity's Weapon at the nearest enemy of its parent for which a led shot lies within its arc."""

    rest: Quat = (0.0, 0.0, 0.0, 1.0)  # in the parent's frame: the middle of its arc, where it points when idle
    arc: float = 1.5  # a half angle
    turn_rate: float = 2.0
    range: float = 300.0
    cone: float = 0.05  # it fires when it is this near to its aim
    automatic: bool = True  # False leaves the trigger to others, which makes a narrow one an aid to a pilot's aim


@kernel
def _aim(
    rows: Array,
    enemies: Array,
    table: tuple[Array, ...],
    own: tuple[Array, ...],
    others: tuple[Array, ...],
    quarry: tuple[Array, ...],
    dt: float,
) -> int:
    """Swing each turret and set its trigger. Returns the code of a weapon that is not in the table, or -1."""
    (codes, speeds, inherits), (ids, _, at, rotation, moving, velocity, scale, has_team, side) = table, others
    rest, arc, turn_rate, reach, cone, automatic, kind, trigger, homes_on, focus, parent, mount, swing = own
    for row in rows:
        ship = row_with(ids, has_team, parent[row])
        if ship < 0:
            continue
        entry = entry_for(codes, kind[row])
        if entry < 0:
            return kind[row]
        frame, middle = m.quat(rotation, ship), m.rotate(m.quat(rest, row), m.NOSE)
        offset = mount[row, 0] * scale[ship, 0], mount[row, 1] * scale[ship, 1], mount[row, 2] * scale[ship, 2]
        place = m.add(m.vec(at, ship), m.rotate(frame, offset))  # its own Transform is a tick behind
        carried = m.vec(velocity, ship) if moving[ship] and inherits[entry] else m.ZERO
        target, aim, nearest, focus[row] = NOBODY, middle, np.inf, reach[row]
        for other in enemies:
            gap = m.sub(m.vec(at, other), place)
            near = side[other] != side[ship] and m.length(gap) <= reach[row] and m.length(gap) < nearest
            if near and trackable_row(quarry, ids[other]) >= 0:
                led = m.intercept(
                    gap, m.sub(m.vec(velocity, other) if moving[other] else m.ZERO, carried), speeds[entry]
                )
                way = m.unrotate(frame, m.unit(led))
                if m.dot(way, middle) >= m.cos(arc[row]):
                    target, aim, nearest, focus[row] = ids[other], way, m.length(gap), m.length(led)
        barrel = m.rotate(turned_toward(m.quat(swing, row), aim, turn_rate[row] * dt, 1.0), m.NOSE)
        m.put_quat(
            swing, row, turned_toward(m.quat(rest, row), barrel, np.pi, 1.0)
        )  # from rest, or it would gather a roll
        if automatic[row]:
            trigger[row], homes_on[row] = target != NOBODY and m.dot(barrel, aim) >= m.cos(cone[row]), target
    return -1


class TurretSystem(System, phase="animation"):
    """Aims and fires each `Turret`."""

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Turret, Weapon, Parent, Transform)
        weapon, link = world.columns(Weapon), world.columns(Parent)
        own = (
            *vars(world.columns(Turret)).values(),
            *(weapon.kind, weapon.trigger, weapon.target, weapon.focus, link.entity, link.position, link.rotation),
        )
        others = *body_columns(world), world.columns(Transform).scale, world.present(Team), world.columns(Team).side
        enemies, table = world.rows(Team, Health, Transform), shot_table(self.catalogue)
        if (unknown := _aim(rows, enemies, table, own, others, quarry_columns(world), dt)) >= 0:
            refuse_weapon(unknown, self.catalogue)


class TurretPlugin(Plugin):
    """Serves `Turret`, with the catalogue that the `WeaponPlugin` has."""

    serves = {Turret: TurretSystem}

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [TurretSystem(self.catalogue)]
