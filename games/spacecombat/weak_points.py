"""A ship that no shot can hurt, and that must be taken apart piece by piece."""

from dataclasses import dataclass

from engine import Model, Transform, World, math3d
from engine.animation import Animator
from engine.collision import Collider
from engine.ecs import uncompiled
from engine.kits.combat import Health, Hit, HitFlash, Team, Weapon
from engine.kits.flight import Cruise
from engine.scene import Emitter, Parent, Sprite
from games.spacecombat.data import FOES, SCENERY, Data, Ship, WeakPoint
from games.spacecombat.spawning import Bounty
from games.spacecombat.state import Identity

_PROOF = 1e9  # a shield that nothing wears down


@dataclass
class Fitting:
    """One of its parent's weak points."""

    number: int = 0


def fit_weak_points(world: World, ship: int, kind: Ship) -> None:
    if kind.weak_points:
        health = world.get(ship, Health)
        health.shield = health.max_shield = _PROOF
    for n, point in enumerate(kind.weak_points):
        link, model = Parent(ship, point.at, math3d.euler(*point.tilt), point.scale), Model(point.model, layers=SCENERY)
        pose = Transform(world.get(ship, Transform).position)
        world.spawn(
            pose, link, model, Fitting(n), Identity(point.name), *([Animator(point.clip)] if point.clip else [])
        )


def _entry(world: World, data: Data, part: int) -> WeakPoint:
    ship = world.get(part, Parent).entity
    return data.ships[world.get(ship, Identity).kind].weak_points[world.get(part, Fitting).number]


def expose(world: World, data: Data, names: list[str]) -> None:
    """Let the weak points with these names be selected and shot."""
    for part in world.entities(Fitting, without=Health).tolist():
        if (point := _entry(world, data, part)).name in names:
            world.add(part, Collider(1.3, layers=FOES), Team(1), Health(point.hull))
            world.add(part, HitFlash(0.1, 0.3), Bounty(point.label, point.points))


@uncompiled
def break_off(world: World, data: Data, part: int, by: int) -> None:
    """Leave a fire where a weak point was. If it was the last of its name, its ship loses what it served."""
    point, ship = _entry(world, data, part), world.get(part, Parent).entity
    world.spawn(Transform(), Parent(ship, point.at), Emitter("burning", scale=point.scale * 0.7))
    parts = world.query(Fitting, Identity, Parent, Health)
    if any(link.entity == ship and who.kind == point.name and own.hull > 0 for _, (_, who, link, own) in parts):
        return
    for _, (weapon, link) in world.query(Weapon, Parent):
        if link.entity == ship and weapon.kind == point.silences:
            weapon.ammo = 0
    if point.halts:
        world.get(ship, Cruise).top_speed = 0.0
        world.despawn([flame for flame, (_, link) in world.query(Sprite, Parent) if link.entity == ship])
    if point.vital:
        world.emit(Hit(ship, 2 * _PROOF, by))
