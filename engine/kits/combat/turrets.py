"""Weapons that aim themselves from a mount on something else."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai import turn_toward
from engine.ecs import NOBODY, Plugin, Quat, System, name_of, row_of
from engine.kernel import Array
from engine.kits.combat.health import Health, Team
from engine.kits.combat.targeting import trackable
from engine.kits.combat.weapons import Weapon, WeaponType
from engine.physics import velocity_of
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


class TurretSystem(System, phase="animation"):
    """Aims and fires each `Turret`."""

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def prepare(self) -> None:
        turn_toward((0, 0, 0, 1), 0.0, 0.0)

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Turret, Weapon, Parent, Transform)
        turret, weapon, link = world.columns(Turret), world.columns(Weapon), world.columns(Parent)
        rows = rows[world.has(link.entity[rows], Team)]
        if not len(rows):
            return
        rest = math3d.forward(turret.rest[rows])
        targets, aims, weapon.focus[rows] = self._choose(rows, rest)
        barrels = math3d.forward(turn_toward(link.rotation[rows], aims, turret.turn_rate[rows] * dt))
        link.rotation[rows] = turn_toward(turret.rest[rows], barrels, np.pi)  # from rest, or it would gather a roll
        lined_up = math3d.dot(barrels, aims) >= math3d.cos(turret.cone[rows])
        own = turret.automatic[rows]
        weapon.trigger[rows[own]], weapon.target[rows[own]] = (lined_up & (targets != NOBODY))[own], targets[own]

    def _choose(self, rows: Array, rest: Array) -> tuple[Array, Array, Array]:
        """Each turret's target, where to point in its parent's frame, and how far its shots must go."""
        world, turret, pose = self.world, self.world.columns(Turret), self.world.columns(Transform)
        parents, side = world.columns(Parent).entity[rows], world.columns(Team).side
        others = world.entities(Team, Health, Transform)
        others = others[trackable(world, others)]
        frames, mounts = pose.rotation[row_of(parents)], world.columns(Parent).position[rows]
        places = pose.position[row_of(parents)] + math3d.rotate(frames, mounts * pose.scale[row_of(parents)])
        gaps = pose.position[row_of(others)] - places[:, None]  # its own Transform is a tick behind
        distance = math3d.length(gaps)
        near = (side[row_of(parents), None] != side[row_of(others)]) & (distance <= turret.range[rows, None])
        targets, aims, ranges = np.full(len(rows), NOBODY), rest.copy(), turret.range[rows]
        if near.any():
            kinds = [self.catalogue[name_of(number)] for number in world.columns(Weapon).kind[rows].tolist()]
            carried = velocity_of(world, parents) * [[kind.inherit == "all"] for kind in kinds]
            led = math3d.intercept(gaps, velocity_of(world, others) - carried[:, None], [[k.speed] for k in kinds])
            ways = math3d.unrotate(frames[:, None], math3d.normalize(led))
            near &= math3d.dot(ways, rest[:, None]) >= math3d.cos(turret.arc[rows, None])
            busy = near.any(axis=1)
            best = np.where(near, distance, np.inf).argmin(axis=1)[busy]
            targets[busy], aims[busy], ranges[busy] = others[best], ways[busy, best], math3d.length(led[busy, best])
        return targets, aims, ranges


class TurretPlugin(Plugin):
    """Serves `Turret`, with the catalogue that the `WeaponPlugin` has."""

    serves = {Turret: TurretSystem}

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [TurretSystem(self.catalogue)]
