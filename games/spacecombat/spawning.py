"""Builds the field, and ships from their entries; and wrecks them."""

import copy
from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Model, Transform, World, math3d
from engine.ai import Avoid, Brain, Flee, Patrol, Pursue, Seek, Steering
from engine.collision import Collider, CollisionMesh, Solid, SolidMesh
from engine.ecs import Name
from engine.kits.combat import (
    Arsenal,
    Dissolve,
    Energy,
    Gunner,
    Health,
    HitFlash,
    Selection,
    Smoulder,
    Target,
    Team,
    Turret,
    Weapon,
    shatter,
)
from engine.kits.flight import Cruise, CruisePilot, Lead
from engine.scene import AudioSource, Cue, Emitter, Parent, Sprite
from games.spacecombat.asteroids import strew_asteroids
from games.spacecombat.data import FOES, FRIENDS, GATE, HULLS, ROCKS, SCENERY, WIRES, Data, Mission, Mount, Ship
from games.spacecombat.dogfight import Dogfighter

TARGETS = (FOES | ROCKS | GATE, FRIENDS | ROCKS | GATE)  # what each side's shots hit


@dataclass
class Player:
    died: float = np.inf  # the world time at which the ship was lost
    lull: float = 0.0  # seconds since it last hit a raider
    hunted: float = -np.inf  # the world time at which hunters were last sent after it
    mouse: bool = False  # it turns toward the pointer


@dataclass
class Bounty:
    label: Name
    points: int


def spawn_field(world: World, mission: Mission) -> None:
    world.set_resource(copy.deepcopy(mission.environment))
    shape, model = CollisionMesh.beside("spacecombat/gate.glb"), Model("spacecombat/gate.glb", layers=SCENERY)
    world.spawn(Transform(mission.gate), model, shape, Collider(shape.reach, layers=GATE), SolidMesh())
    course = np.linspace(mission.start, mission.gate, 50)[:20]  # so that nobody crashes before taking the stick
    clear = [(*mission.gate, mission.clearing), *((*place, 55) for place in course)]
    for rocks in mission.rocks:
        strew_asteroids(world, rocks, mission.reach, clear, SCENERY)


def spawn_ship(world: World, kind: Ship, place: Array, facing: Array, side: int) -> int:
    """A hull with its drive, engines and turrets, but no pilot."""
    shape, rate = CollisionMesh.beside(kind.model), kind.turn_rate
    ship = world.spawn(
        Transform(place, math3d.look_rotation(facing), kind.scale),
        Model(kind.model, kind.tint, layers=HULLS),
        Body(),
        Cruise(kind.top_speed, kind.acceleration, (rate, rate, 1.6 * rate), speed=kind.top_speed * 0.6),
        Collider(shape.reach * kind.scale, layers=(FRIENDS, FOES)[side]),
        shape,
        Team(side),
        Health(kind.hull, kind.hull, kind.shield, kind.shield, kind.recharge, 3.0),
        Energy(kind.energy, kind.energy, kind.power),
        *([SolidMesh()] if kind.large else [Solid(kind.hull, 0.6), HitFlash(0.12, 0.2)]),
    )
    flame = kind.flame_size * kind.scale
    world.spawn(Transform(), Parent(ship), Model(shape.mesh, kind.flame, wireframe=True, layers=WIRES))
    world.spawn(Transform(), Parent(ship), Emitter("burning", 0.0, scale=flame), Smoulder(0.4))
    for engine in kind.engines:
        glow = Sprite("glow", kind.flame_size * 2.2, kind.flame, 0.6, blend="add", layers=SCENERY)
        trail = Emitter("trail" if side else "own_trail", scale=flame, tint=kind.flame, far=1200)
        world.spawn(Transform(), Parent(ship, engine), glow, trail)
    for mount in kind.turrets:
        _spawn_turret(world, ship, kind, mount, side)
    return ship


def _spawn_turret(world: World, ship: int, kind: Ship, mount: Mount, side: int) -> None:
    rest = math3d.euler(*mount.facing)
    muzzle = 0.38 * mount.scale, 0, -2.8 * mount.scale
    turret = world.spawn(
        Transform(world.get(ship, Transform).position),
        Parent(ship, mount.at, rest, mount.scale),
        Weapon(mount.weapon, muzzle=muzzle, mask=TARGETS[side], owner=ship, cooldown=mount.wait),
        Turret(rest, mount.arc, range=mount.range),
        *([Model(mount.model, layers=SCENERY)] if mount.model else []),
    )
    if mount.hull:
        body = Collider(1.5 * mount.scale * kind.scale, layers=(FRIENDS, FOES)[side])
        world.add(turret, body, Team(side), Health(mount.hull, mount.hull), HitFlash(0.1, 0.15), Bounty("Turret", 150))


def spawn_player(world: World, data: Data) -> int:
    kind, mission = data.player, data.mission
    ship = spawn_ship(world, kind, np.array(mission.start), np.subtract(mission.gate, mission.start), 0)

    def carry(name: str, ammo: int, *more: object) -> int:
        weapon = Weapon(name, muzzle=np.multiply(kind.muzzle, kind.scale), mask=TARGETS[0], owner=ship, ammo=ammo)
        return world.spawn(Transform(), Parent(ship), weapon, *more)

    guns = [carry(name, -1, Turret(arc=mission.aim_help, range=900, automatic=False)) for name in kind.guns]
    arsenal = Arsenal({"gun": guns, "missile": [carry(name, ammo) for name, ammo in kind.missiles]})
    dust = Emitter("dust", offset=(0, 0, -130 / kind.scale))
    world.add(
        ship, Player(), arsenal, Selection(range=2 * mission.reach), dust, AudioSource("spacecombat/engine.wav", 0.3)
    )
    world.get(ship, Health).remains = True
    return ship


def spawn_raider(world: World, data: Data, kind: Ship, place: Array, waypoint: int) -> int:
    ship = spawn_ship(world, kind, place, world.get(waypoint, Transform).position - place, 1)
    pilot = Steering(kind.top_speed), CruisePilot(kind.reaction), Brain(), Target(range=kind.notice, keep=True)
    goals = Patrol(waypoint, reach=170), Seek(weight=0), Flee(weight=0), Pursue(weight=0)
    tactics = Dogfighter(kind.top_speed, kind.break_off, kind.regroup, data.mission.cover, data.mission.patience)
    world.add(ship, tactics, Bounty(kind.label, kind.points), *pilot, *goals)
    if not kind.large:
        world.add(ship, Avoid(1.2, world.get(ship, Collider).radius + 14, ROCKS | FRIENDS | FOES))
    for name in kind.guns[:1]:
        gun = Weapon(name, muzzle=np.multiply(kind.muzzle, kind.scale), mask=TARGETS[1], focus=kind.fire_range / 2)
        world.add(ship, gun, Gunner(0.2, kind.fire_range), Lead(data.weapons[name].speed))
    for name, ammo in kind.missiles:
        rack = Weapon(name, mask=TARGETS[1], owner=ship, ammo=ammo, cooldown=2.0)
        world.spawn(Transform(place), Parent(ship), rack, Turret(arc=0.6, range=kind.notice, cone=0.3))
    return ship


def wreck(world: World, entity: int) -> None:
    pose, radius = world.get(entity, Transform), world.get(entity, Collider).radius
    drift = world.get(entity, Body).velocity.copy() if world.has(entity, Body) else np.zeros(3)
    world.emit(Cue("blast", pose.position.copy(), velocity=drift, scale=math3d.power(radius / 14, 0.7)))
    shatter(world, entity, "spacecombat/shard.glb", 9, speed=4 * min(radius, 40), seconds=2.6, trail="embers")
    if world.has(entity, SolidMesh):
        hulk, fire = Model(world.get(entity, Model).mesh, layers=SCENERY), Emitter("inferno", scale=radius / 100)
        place = Transform(pose.position, pose.rotation, pose.scale)
        world.spawn(place, Body(drift, (0.04, 0, 0.07)), hulk, Dissolve(4.5, "#ffb080", 0.15), fire)
