"""Weapons that aim themselves from a mount on something else."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, Plugin, Quat, System, World, system
from engine.kits.combat.health import Health, Team
from engine.kits.combat.targeting import is_trackable
from engine.kits.combat.weapons import Weapon, WeaponType, kind_of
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


@system(phase="animation")
def aim_turrets(
    turret: Turret, weapon: Weapon, mount: Parent, world: World, dt: float, kinds: Mapping[str, WeaponType]
) -> None:
    if not world.has(mount.entity, Team):
        return
    kind, ship, side = kind_of(weapon, kinds), world.get(mount.entity, Transform), world.get(mount.entity, Team).side
    # Its own Transform is a tick behind.
    place = ship.position + math3d.rotate(ship.rotation, mount.position * ship.scale)
    carried = velocity_of(world, mount.entity) if kind.inherit == "all" else np.zeros(3)
    aim = middle = math3d.forward(turret.rest)
    target, nearest = NOBODY, math.inf
    weapon.focus = turret.range
    for enemy, (team, _, pose) in world.query(Team, Health, Transform):
        distance = math3d.length(pose.position - place)
        if team.side != side and distance <= turret.range and distance < nearest and is_trackable(world, enemy):
            led = math3d.intercept(pose.position - place, velocity_of(world, enemy) - carried, kind.speed)
            way = math3d.unrotate(ship.rotation, math3d.normalize(led))
            if math3d.dot(way, middle) >= math3d.cos(turret.arc):
                target, nearest = enemy, distance
                aim, weapon.focus = way, math3d.length(led)
    barrel = math3d.forward(math3d.turn_toward(mount.rotation, aim, turret.turn_rate * dt))
    mount.rotation = math3d.turn_toward(turret.rest, barrel, math.pi)  # from rest, or it would gather a roll
    if turret.automatic:
        weapon.target = target
        weapon.trigger = target != NOBODY and math3d.dot(barrel, aim) >= math3d.cos(turret.cone)


class TurretPlugin(Plugin):
    """Serves `Turret`, with the catalogue that the `WeaponPlugin` has."""

    serves = {Turret: aim_turrets}

    def __init__(self, catalogue: Mapping[str, WeaponType]) -> None:
        self.catalogue = catalogue

    def systems(self) -> list[System]:
        return [aim_turrets.given(kinds=self.catalogue)]
