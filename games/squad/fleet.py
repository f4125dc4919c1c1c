"""Squads, their ships, and the field on which they meet."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine import Actions, Array, Body, Camera, Entity, Model, Transform, Vec3, World, math3d
from engine.ai import Brain, Evade, Flock, Match, Steering, Wander
from engine.collision import Collider, Solid
from engine.ecs import NOBODY, Name, code, name_of, row_of
from engine.input import Players
from engine.kits.combat import Formation, Gunner, Health, Slot, Target, Team, Weapon
from engine.kits.flight import Flight, FlightPilot
from engine.scene import AudioSource, ChaseCamera, Cue, Emitter, Trail
from games.squad.data import SQUAD_SIZE, Data, Options, ShipType

ALLIES, ENEMIES = 0, 1
_CARRIERS = 1 << 2  # their collider layer; each side's ships have the bit of its number
_SQUADS_A_CARRIER = 28
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass
class Squad:
    """An entity that moves with the squad's leader, and outlives him. It carries the Formation."""

    side: int = ALLIES
    size: int = SQUAD_SIZE
    order: Name = ""
    station: Vec3 = (0.0, 0.0, 0.0)  # its place in the fleet, from the first squad's
    leader: Entity = NOBODY
    rival: Entity = NOBODY  # the squad that it faces
    empty_for: float = 0.0  # seconds


@dataclass
class Fighter:
    squad: Entity = NOBODY
    number: int = 0  # 0 leads; then each pair's commander and wingman
    commander: Entity = NOBODY  # a wingman's
    aggression: float = 0.5  # from 0 to 1: a bold pilot breaks formation sooner and retreats later
    break_range: float = 0.0
    free: bool = False  # whether his orders let him leave the formation now
    approach: Vec3 = (0.0, 0.0, 1.0)  # in the target's frame
    quarry: Entity = NOBODY  # the target as it was when he last took stock


@dataclass
class Command:
    """A resource: the player's place in the battle."""

    squad: int
    camera: int
    ends: float  # the world time at which the round is over; 0 for never
    mouse: bool
    assist: bool
    mode: str = "flight"
    hud: bool = True
    news: str = ""
    news_time: float = 0.0
    kill_time: float = -9.0  # of the player's own last kill
    side: int = ALLIES

    @property
    def number(self) -> int:
        return self.side + 1


@dataclass
class SecondCommand(Command):
    """A resource of a network match: the place of the player who leads the other side."""


def commands(world: World) -> list[Command]:
    """Each player's, in the order of their sides."""
    return [command for command in map(world.find_resource, (Command, SecondCommand)) if command]


def player_of(world: World, side: int = ALLIES) -> int:
    """The ship of that side's player, which may be gone."""
    return world.get(commands(world)[side].squad, Squad).leader


def rival_of(world: World, side: int = ALLIES) -> int:
    """The leader of the squad that faces that player's, who may be gone."""
    return world.get(world.get(commands(world)[side].squad, Squad).rival, Squad).leader


def announce(world: World, news: str, to: Command | None = None) -> None:
    for command in [to] if to else commands(world):
        command.news, command.news_time = news, world.time


def deploy(world: World, data: Data, options: Options) -> None:
    """Draw up both fleets, face to face."""
    battle, count = data.battle, math.ceil(options.ships / SQUAD_SIZE)
    numbers = np.arange(count)
    sizes = np.minimum(options.ships - numbers * SQUAD_SIZE, SQUAD_SIZE).tolist()
    turn, out = numbers * _GOLDEN_ANGLE, np.sqrt(numbers / np.pi) * battle.squad_spacing  # as a sunflower's seeds lie
    stations = np.column_stack(
        [1.6 * out * math3d.cos(turn), 0.4 * out * math3d.sin(turn), 0.3 * out * math3d.sin(3 * turn)]
    )
    fleets, berths = [], np.reshape(battle.berths[: 1 + count // _SQUADS_A_CARRIER], (-1, 3))
    for side, kit in enumerate(battle.sides):
        facing, formation = math3d.euler(side * np.pi), Formation(kit.formation, battle.slot_spacing)
        pose, formation.frame = Transform(stations - math3d.forward(facing) * battle.gap / 2, facing), facing
        order = battle.sides[ALLIES].order if Players.of(world) else kit.order
        squad = Squad(side, sizes, order, stations)
        fleets.append(world.spawn_batch(count, squad, pose, Body(drag=0.5), formation))
        moored = Transform(math3d.rotate(facing, berths), math3d.euler(side * np.pi + 0.9))
        world.spawn_batch(len(berths), moored, Model(kit.carrier), Collider(14, (30, 14, 145), _CARRIERS), Solid())
    world.columns(Squad).rival[row_of(np.concatenate(fleets))] = np.concatenate(fleets[::-1])

    zoom = 1.25 if count == 1 else 1.8
    for side, kind in enumerate((Command, SecondCommand) if Players.of(world) else (Command,)):
        view = ChaseCamera(NOBODY, np.array([0, 6.5, 22]) * zoom, (0, 2, -160), lag=battle.camera_lag)
        camera = world.spawn(Transform(), Camera(62, 1.0, 12_000, player=side + 1), view, Emitter("dust"))
        own = int(fleets[side][0])
        world.set_resource(kind(own, camera, options.minutes * 60, options.mouse, options.assist, side=side))
    world.set_resource(replace(battle.environment))
    world.set_resource(Actions())
    for side, squads in enumerate(fleets):
        launch(world, data, side, squads)


def launch(world: World, data: Data, side: int, squads: Array, kept: Array | None = None) -> None:
    """Fill these squads of one side with new ships, in formation, wherever none of the ships `kept` has the place."""
    kit, rows = data.battle.sides[side], row_of(squads)
    squad, fighter, crews = world.columns(Squad), world.columns(Fighter), np.zeros((len(rows), SQUAD_SIZE), np.int64)
    if kept is not None:
        crews[np.searchsorted(squads, fighter.squad[row_of(kept)]), fighter.number[row_of(kept)]] = kept
    vacant = (crews == NOBODY) & (np.arange(SQUAD_SIZE) < squad.size[rows, None])
    leading, own = np.arange(SQUAD_SIZE) == 0, np.isin(squads, [command.squad for command in commands(world)])[:, None]
    for name, places in ((data.battle.player, leading & own), (kit.leader, leading & ~own), (kit.fighter, ~leading)):
        which, numbers = np.nonzero(vacant & places)
        if len(which):
            crews[which, numbers] = _spawn(world, data, data.ships[name], side, squads[which], numbers)
    commanders, wingmen = crews[:, 1::2], crews[:, 2::2]
    fighter.commander[row_of(wingmen[wingmen != NOBODY])] = commanders[wingmen != NOBODY]
    squad.leader[rows] = crews[:, 0]
    give_order(world, data, squads, name_of(squad.order[rows[0]]))
    if (vacant & leading & own).any():
        _take_the_controls(world, data, commands(world)[side])


def _spawn(world: World, data: Data, kind: ShipType, side: int, squads: Array, numbers: Any) -> Array:
    battle, count, pose, rows = data.battle, len(squads), world.columns(Transform), row_of(squads)
    shape = data.formations[name_of(world.columns(Formation).shape[rows[0]])]
    offsets = shape.places(np.maximum(numbers - 1, 0)) * battle.slot_spacing * (numbers > 0)[:, None]
    facing, owners = pose.rotation[rows], squads.tolist()
    places, nose = pose.position[rows] + math3d.rotate(facing, offsets), math3d.forward(facing)
    boldness, cooldown = np.interp(world.rng.random(count), (0, 1), battle.aggression), world.rng.random(count)
    world.emit(Cue("warp", places, nose, nose * battle.cruise))
    body = Transform(places, facing), Body(nose * battle.cruise), Collider(kind.radius, layers=1 << side), Team(side)
    looks = Model(kind.model), Trail(kind.trail, 1.35, 3.0, 0.3, (0, 0.1, 3.6))
    health = Health(kind.hull, kind.hull, kind.shield, kind.shield, kind.recharge, kind.recharge_delay)
    health.death_effect = "explosion"
    drive = Flight(kind.thrust, kind.turn_rate, top_speed=kind.top_speed), Steering(kind.top_speed, min(kind.thrust))
    gun = Weapon(kind.weapon, muzzle=(1.4, -0.2, -5), mask=1 << 1 - side, cooldown=cooldown.tolist())
    pilot = FlightPilot(), Target(), Gunner(battle.gun_cone, battle.gun_range), Slot(owners, numbers - 1, held=False)
    goals = Match(), Evade(weight=0), Wander(0.9, 0, nose), Flock(11, 120, 0, 0)
    mind = Brain("formation" if numbers[0] else "lead"), Fighter(owners, numbers, aggression=boldness.tolist())
    return world.spawn_batch(count, *body, *looks, health, *drive, gun, *pilot, *goals, *mind)


def _take_the_controls(world: World, data: Data, command: Command) -> None:
    ship = player_of(world, command.side)
    if command.side == ENEMIES:  # the same ship as the first player's, in this side's colours
        leader = data.ships[data.battle.sides[ENEMIES].leader]
        world.get(ship, Model).mesh, world.get(ship, Trail).color = leader.model, leader.trail
    world.remove(ship, Brain, FlightPilot, Steering)
    world.add(ship, Solid(1.0, 0.5, _CARRIERS), AudioSource("squad/engine.wav", 0.3, reach=80), Target(keep=True))
    world.get(ship, Flight).cruise, world.get(ship, Weapon).cooldown = data.battle.cruise, 0.0
    view = world.get(command.camera, ChaseCamera)
    view.target, view.settled = ship, False


def give_order(world: World, data: Data, squads: Array, name: str) -> None:
    order, fighter, rows = data.orders[name], world.columns(Fighter), world.rows(Fighter)
    world.columns(Squad).order[row_of(squads)] = code(name)
    rows = rows[np.isin(fighter.squad[rows], squads)]
    pairs = (fighter.number[rows] - 1) // 2
    fighter.break_range[rows] = np.take(order.break_range, pairs, mode="wrap") * (0.5 + fighter.aggression[rows])
    fighter.approach[rows] = np.take(order.approach, pairs, axis=0, mode="wrap")
