"""Builds the field, and ships from their entries."""

import copy
from dataclasses import dataclass

import numpy as np

from engine import Array, Body, Model, Transform, Vec3, World, math3d, system
from engine.ai import Avoid, Brain, Flee, Patrol, Pursue, Seek, Steering
from engine.animation import Animator, blended
from engine.collision import Collider, CollisionMesh, Solid, SolidMesh, radius_of
from engine.ecs import Name, Vec2
from engine.kits.combat import (
    Arsenal,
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
)
from engine.kits.flight import Cruise, CruisePilot, Lead
from engine.scene import AudioSource, Emitter, Environment, Parent, Sprite
from games.spacecombat.asteroids import strew_asteroids
from games.spacecombat.data import (
    FOES,
    FRIENDS,
    GATE,
    GATE_MODEL,
    HULLS,
    LARGE,
    ROCKS,
    SCENERY,
    WIRES,
    Data,
    Mission,
    Mount,
    Ship,
    matte,
)
from games.spacecombat.dogfight import Dogfighter

TARGETS = (FOES | ROCKS | GATE, FRIENDS | ROCKS | GATE)  # what each side's shots hit


@dataclass
class Player:
    died: float = np.inf  # the world time at which the ship was lost
    lull: float = 0.0  # seconds since it last hit a raider
    hunted: float = -np.inf  # the world time at which hunters were last sent after it
    mouse: bool = False  # the mouse steers
    stick: Vec2 = (0.0, 0.0)  # how far right and up the mouse has pushed it, in half heights of the window


@dataclass
class Bounty:
    label: Name
    points: int


@system(phase="animation")
def trim_flaps(animator: Animator, drive: Cruise) -> None:
    animator.blend = drive.speed / max(drive.top_speed, 1.0)


def spawn_gate(world: World, mission: Mission, sky: Environment) -> None:
    world.set_resource(copy.deepcopy(sky))
    shape, model = CollisionMesh.beside(GATE_MODEL), Model(matte(GATE_MODEL), layers=SCENERY)
    world.spawn(Transform(mission.gate), model, shape, Collider(shape.reach, layers=GATE), SolidMesh())


def spawn_field(world: World, data: Data) -> None:
    mission = data.mission
    spawn_gate(world, mission, data.skies[mission.sky])
    course = np.linspace(mission.start, mission.gate, 50)[:20]  # so that nobody crashes before taking the stick
    clear = [(*mission.gate, mission.clearing), *((*place, 55) for place in course)]
    for rocks in mission.rocks:
        strew_asteroids(world, rocks, mission.reach, clear, SCENERY)


def spawn_ship(world: World, kind: Ship, place: Array, facing: Array, side: int, *, trail: str = "") -> int:
    """A hull with its drive, engines and turrets, but no pilot."""
    shape, rate = CollisionMesh.beside(kind.model), kind.turn_rate
    ship = world.spawn(
        Transform(place, math3d.look_rotation(facing), kind.scale),
        Model(matte(kind.model) if kind.large else kind.model, kind.tint, layers=HULLS),
        Body(),
        Cruise(kind.top_speed, kind.acceleration, (rate, rate, 1.6 * rate), speed=kind.top_speed * 0.6),
        Collider(shape.reach, layers=(FRIENDS, FOES)[side] | LARGE * kind.large),
        shape,
        Team(side),
        Health(kind.hull, kind.hull, kind.shield, kind.shield, kind.recharge, 3.0),
        Energy(kind.energy, kind.energy, kind.power),
        *([SolidMesh()] if kind.large else [Solid(kind.hull, 0.6, ROCKS | GATE | LARGE), HitFlash(0.12, 0.2)]),
    )
    if kind.clip or kind.flaps:
        world.add(ship, Animator(kind.clip or blended({"Slow": 0.25, "Fast": 0.9})))
    flame = kind.flame_size * kind.scale
    world.spawn(Transform(), Parent(ship), Model(shape.mesh, kind.flame, wireframe=True, layers=WIRES))
    world.spawn(Transform(), Parent(ship), Emitter("burning", 0.0, scale=flame), Smoulder(0.4))
    for engine in kind.engines:
        glow = Sprite("glow", kind.flame_size * 2.2, kind.flame, 0.6, blend="add", layers=SCENERY)
        wake = Emitter(trail or ("trail" if side else "own_trail"), scale=flame, tint=kind.flame, far=1200)
        world.spawn(Transform(), Parent(ship, engine), glow, wake)
    for mount in kind.turrets:
        _spawn_turret(world, ship, mount, side)
    return ship


def _spawn_turret(world: World, ship: int, mount: Mount, side: int) -> None:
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
        body = Collider(1.5, layers=(FRIENDS, FOES)[side])
        world.add(turret, body, Team(side), Health(mount.hull), HitFlash(0.1, 0.15), Bounty("Turret", 150))


def spawn_player(world: World, data: Data, start: Vec3, toward: Vec3) -> int:
    kind, mission = data.player, data.mission
    ship = spawn_ship(world, kind, np.array(start), np.subtract(toward, start), 0)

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
    world.add(ship, Bounty(kind.label, kind.points))
    give_pilot(world, data, ship, kind, waypoint)
    return ship


def give_pilot(world: World, data: Data, ship: int, kind: Ship, waypoint: int) -> None:
    """Have the computer fly a ship and fire its weapons."""
    mask, place = TARGETS[world.get(ship, Team).side], world.get(ship, Transform).position
    pilot = Steering(kind.top_speed), CruisePilot(kind.reaction), Brain(), Target(range=kind.notice, keep=True)
    goals = Patrol(waypoint, reach=170), Seek(weight=0), Flee(weight=0), Pursue(weight=0)
    tactics = Dogfighter(kind.top_speed, kind.break_off, kind.regroup, data.mission.cover, data.mission.patience)
    world.add(ship, tactics, *pilot, *goals)
    if not kind.large:
        world.add(ship, Avoid(1.2, radius_of(world, ship) + 14, ROCKS | FRIENDS | FOES))
    for name in kind.guns[:1]:
        gun = Weapon(name, muzzle=np.multiply(kind.muzzle, kind.scale), mask=mask, focus=kind.fire_range / 2)
        world.add(ship, gun, Gunner(0.2, kind.fire_range), Lead(data.weapons[name].speed))
    for name, ammo in kind.missiles:
        rack = Weapon(name, mask=mask, owner=ship, ammo=ammo, cooldown=2.0)
        world.spawn(Transform(place), Parent(ship), rack, Turret(arc=0.6, range=kind.notice, cone=0.3))
