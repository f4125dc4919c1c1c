"""Squads, their ships and their orders."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import Array, Body, Entity, Model, Transform, Vec3, World, math3d, system
from engine.ai import Brain, Evade, Flock, Match, Steering, Wander
from engine.collision import Collider
from engine.ecs import NOBODY, Name, code, name_of, row_of, uncompiled
from engine.kits.combat import Formation, Gunner, Health, Slot, Target, Team, Weapon
from engine.kits.flight import Flight, FlightPilot
from engine.scene import AudioSource, ChaseCamera, Cue, Trail
from games.squad.data import Data, ShipType
from games.squad.mission_data import SQUAD_SIZE

ALLIES, ENEMIES = 0, 1
VESSELS = 1 << 2  # their collider layer; each side's fighters have the bit of its number
UNLAID = 1 << 3  # no collider has it: in a shot's mask, it says that its damage has yet to be worked out


@dataclass
class EnemyArmour:
    """A resource: what the difficulty multiplies the hulls of the enemy's fighters by."""

    hulls: float = 1.0


@dataclass
class Squad:
    """An entity that moves with the squad's leader, and outlives him. It carries the Formation."""

    side: int = ALLIES
    size: int = SQUAD_SIZE
    order: Name = ""
    station: Vec3 = (0.0, 0.0, 0.0)  # its place in the fleet, from the first squad's
    leader: Entity = NOBODY
    rival: Entity = NOBODY  # the squad that it faces
    empty_for: float = 0.0  # seconds; in a mission, those without a leader
    kind: Name = "fighter"
    skill: float = 1.0  # multiplies its damage
    steady: bool = False  # the enemy commander leaves its order alone
    selected: bool = False
    task: Name = ""  # "move" to `point` and then "hold" it; "attack" or "guard" the `mark`
    point: Vec3 = (0.0, 0.0, 0.0)
    mark: Entity = NOBODY  # a squad or a vessel
    # As its kind, its order and its formation have them:
    counters: Name = ""
    siege: float = 1.0
    beats: Name = ""
    edge: float = 1.0
    advance: bool = False
    screen: Vec3 = (1.0, 1.0, 1.0)
    guns: float = 1.0
    reach: float = 1.0
    focus: bool = False
    # As of the last census:
    strength: int = SQUAD_SIZE
    centre: Vec3 = (0.0, 0.0, 0.0)
    senior: Entity = NOBODY  # its ship with the lowest number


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
    leash: float = 1e9
    range: float = 260.0  # of his gun, out of formation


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
    paused_for: float = 0.0  # the seconds that slowing time has taken from the battle
    held_for: float = 0.0  # the seconds for which "next_order" has been down

    @property
    def number(self) -> int:
        return self.side + 1


@dataclass
class SecondCommand(Command):
    """A resource of a network match: the place of the player who leads the other side."""


def commands(world: World) -> list[Command]:
    """Each player's, in the order of their sides."""
    return [command for command in (world.find_resource(Command), world.find_resource(SecondCommand)) if command]


def player_of(world: World, side: int = ALLIES) -> int:
    """The ship of that side's player, which may be gone."""
    return world.get(commands(world)[side].squad, Squad).leader


def rival_of(world: World, side: int = ALLIES) -> int:
    """The leader of the squad that faces that player's, who may be gone. In a mission it is the nearest squad."""
    own = world.get(commands(world)[side].squad, Squad)
    if own.rival != NOBODY:
        return world.get(own.rival, Squad).leader
    squad, rows = world.columns(Squad), row_of(led_squads(world, 1 - side))
    return squad.leader.item(rows[math3d.length(squad.centre[rows] - own.centre).argmin()]) if len(rows) else NOBODY


def led_squads(world: World, side: int) -> Array:
    """Those of one side that have a leader, and so can take orders."""
    squad, rows = world.columns(Squad), world.rows(Squad)
    return world.ids[rows[(squad.side[rows] == side) & world.alive(squad.leader[rows])]]


def chief_order(world: World, side: int) -> str:
    """The order that most of a side's ships have, or "" if it has none."""
    squad, rows = world.columns(Squad), world.rows(Squad)
    rows = rows[(squad.side[rows] == side) & (squad.strength[rows] > 0)]
    orders, which = np.unique(squad.order[rows], return_inverse=True)
    return name_of(orders[np.bincount(which, squad.strength[rows]).argmax()]) if len(rows) else ""


def battle_time(world: World) -> float:
    return world.time - world.resource(Command).paused_for


def announce(world: World, news: str, to: Command | None = None) -> None:
    for command in [to] if to else commands(world):
        command.news, command.news_time = news, world.time


def form_squads(world: World, data: Data, squad: Squad, places: Array, facing: Array) -> Array:
    """Spawn squads of one side, as yet without ships. A field of `squad` may have a value for each."""
    formation = Formation(spacing=data.battle.slot_spacing, frame=facing)
    squads = world.spawn_batch(len(places), squad, Transform(places, facing), Body(drag=0.5), formation)
    give_formation(world, data, squads, data.battle.sides[squad.side].formation)
    give_order(world, data, squads, squad.order or data.battle.sides[squad.side].order)
    return squads


@uncompiled
def launch(world: World, data: Data, squads: Array, kept: Array | None = None, *, spread: float = 1.0) -> None:
    """Fill these squads of one side with new ships, in formation, wherever none of the ships `kept` has the place.

    With a `spread` below 1 they start closer together, as out of a carrier's bay.
    """
    squad = world.columns(Squad)
    fighter = world.columns(Fighter)
    rows = row_of(squads)
    side, crews = squad.side.item(rows[0]), np.zeros((len(rows), SQUAD_SIZE), np.int64)
    if kept is not None:
        crews[np.searchsorted(rows, row_of(fighter.squad[row_of(kept)])), fighter.number[row_of(kept)]] = kept
    vacant = (crews == NOBODY) & (np.arange(SQUAD_SIZE) < squad.size[rows, None])
    leading, own = np.arange(SQUAD_SIZE) == 0, np.isin(squads, [command.squad for command in commands(world)])[:, None]
    batches = [(data.battle.player, leading & own)]
    for name, kind in data.kinds.items():
        these = squad.kind[rows] == code(name)
        squad.counters[rows[these]], squad.siege[rows[these]] = code(kind.counters), kind.siege
        batches += [
            (kind.leaders[side], these[:, None] & leading & ~own),
            (kind.ships[side], these[:, None] & ~leading),
        ]
    for name, places in batches:
        which, numbers = np.nonzero(vacant & places)
        if len(which):
            crews[which, numbers] = _spawn(world, data, data.ships[name], side, squads[which], numbers, spread)
    commanders, wingmen = crews[:, 1::2], crews[:, 2::2]
    fighter.commander[row_of(wingmen[wingmen != NOBODY])] = commanders[wingmen != NOBODY]
    squad.leader[rows] = squad.senior[rows] = crews[:, 0]
    squad.strength[rows], squad.centre[rows] = (crews != NOBODY).sum(axis=1), world.columns(Transform).position[rows]
    squad.empty_for[rows] = 0.0
    _brief(world, data, row_of(crews[crews != NOBODY]))
    if (vacant & leading & own).any():
        _board(world, data, commands(world)[side])


def _spawn(world: World, data: Data, kind: ShipType, side: int, squads: Array, numbers: Any, spread: float) -> Array:
    battle = data.battle
    count = len(squads)
    pose = world.columns(Transform)
    rows = row_of(squads)
    offsets, shapes = np.zeros((count, 3)), world.columns(Formation).shape[rows]
    for name, shape in data.formations.items():
        these = (shapes == code(name)) & (numbers > 0)
        offsets[these] = shape.places(numbers[these] - 1) * battle.slot_spacing * spread
    facing, owners = pose.rotation[rows], squads.tolist()
    places, nose = pose.position[rows] + math3d.rotate(facing, offsets), math3d.forward(facing)
    boldness, cooldown = np.interp(world.rng.random(count), (0, 1), battle.aggression), world.rng.random(count)
    world.emit(Cue("warp", places, nose, nose * battle.cruise))
    body = Transform(places, facing), Body(nose * battle.cruise), Collider(kind.radius, layers=1 << side), Team(side)
    looks = Model(kind.model), Trail(kind.trail, 1.35, 3.0, 0.3, (0, 0.1, 3.6))
    hull = kind.hull * (world.find_resource(EnemyArmour) or EnemyArmour()).hulls if side == ENEMIES else kind.hull
    health = Health(hull, hull, kind.shield, kind.shield, kind.recharge, kind.recharge_delay)
    health.death_effect = "explosion"
    drive = Flight(kind.thrust, kind.turn_rate, top_speed=kind.top_speed), Steering(kind.top_speed, min(kind.thrust))
    gun = Weapon(kind.weapon, muzzle=(1.4, -0.2, -5), mask=shot_mask(side) | UNLAID, cooldown=cooldown.tolist())
    pilot = FlightPilot(), Target(), Gunner(battle.gun_cone, kind.range), Slot(owners, numbers - 1, held=False)
    goals = Match(), Evade(weight=0), Wander(0.9, 0, nose), Flock(11, 120, 0, 0)
    mind = Brain("formation" if numbers[0] else "lead")
    fighter = Fighter(owners, numbers, aggression=boldness.tolist(), range=kind.range)
    return world.spawn_batch(count, *body, *looks, health, *drive, gun, *pilot, *goals, mind, fighter)


def shot_mask(side: int) -> int:
    """What a side's shots stop at: the other's fighters, and anyone's vessels."""
    return 1 << 1 - side | VESSELS


def _board(world: World, data: Data, command: Command) -> None:
    ship = player_of(world, command.side)
    if command.side == ENEMIES:  # the same ship as the first player's, in this side's colours
        leader = data.ships[data.kinds[world.get(command.squad, Squad).kind].leaders[ENEMIES]]
        world.get(ship, Model).mesh, world.get(ship, Trail).color = leader.model, leader.trail
    world.add(ship, AudioSource("squad/engine.wav", 0.3, reach=80))
    world.get(ship, Flight).cruise, world.get(ship, Weapon).cooldown = data.battle.cruise, 0.0
    view = world.get(command.camera, ChaseCamera)
    view.target, view.settled = ship, False
    change_pilot(world, data, command)


def change_pilot(world: World, data: Data, command: Command) -> None:
    """In the tactical view a computer flies the player's ship, with a wingman's gun. Otherwise he flies it."""
    if not world.alive(ship := player_of(world, command.side)):
        return
    flight, weapon = world.get(ship, Flight), world.get(ship, Weapon)
    if command.mode == "tactical":
        usual = data.ships[data.kinds[world.get(command.squad, Squad).kind].leaders[command.side]]
        world.add(ship, Brain("lead"), FlightPilot(), Steering(usual.top_speed, min(usual.thrust)), Target())
        flight.stop = flight.assist = False
        weapon.kind, weapon.mask = usual.weapon, shot_mask(command.side) | UNLAID
    else:
        world.remove(ship, Brain, FlightPilot, Steering)
        world.add(ship, Target(keep=True))
        weapon.kind, weapon.mask = data.ships[data.battle.player].weapon, shot_mask(command.side)


def give_order(world: World, data: Data, squads: Array, name: str) -> None:
    order = data.orders[name]
    squad = world.columns(Squad)
    rows = row_of(squads)
    ships = world.rows(Fighter)
    squad.order[rows], squad.advance[rows] = code(name), order.advance
    squad.beats[rows], squad.edge[rows] = code(order.beats), order.edge
    _brief(world, data, ships[np.isin(row_of(world.columns(Fighter).squad[ships]), rows)])


def _brief(world: World, data: Data, ships: Array) -> None:
    """Tell the pilots in these rows their parts in their squads' orders."""
    fighter = world.columns(Fighter)
    orders = world.columns(Squad).order[row_of(fighter.squad[ships])]
    for name, order in data.orders.items():
        if len(rows := ships[orders == code(name)]):
            pairs = (fighter.number[rows] - 1) // 2
            fighter.break_range[rows] = np.take(order.break_range, pairs, mode="wrap") * (
                0.5 + fighter.aggression[rows]
            )
            fighter.approach[rows] = np.take(order.approach, pairs, axis=0, mode="wrap")
            fighter.leash[rows] = np.take(order.leash, pairs, mode="wrap")


def give_formation(world: World, data: Data, squads: Array, name: str) -> None:
    shape = data.formations[name]
    squad = world.columns(Squad)
    rows = row_of(squads)
    world.columns(Formation).shape[rows] = code(name)
    squad.screen[rows], squad.focus[rows] = shape.screen, shape.focus
    squad.guns[rows], squad.reach[rows] = shape.guns, shape.reach


def give_task(world: World, squads: Array, task: str, *, mark: Any = NOBODY, point: Any = (0, 0, 0)) -> None:
    """Send squads to a point or at a mark; or, with no task, back to their places in the fleet."""
    squad, rows = world.columns(Squad), row_of(squads)
    squad.task[rows], squad.mark[rows], squad.point[rows] = code(task), mark, point
    leaders = squad.leader[rows]
    world.columns(Brain).entered[row_of(leaders[world.has(leaders, Brain)])] = 0  # so that each thinks again at once


@system(phase="ai")
def open_census(squad: Squad) -> None:
    squad.strength, squad.senior = 0, NOBODY


@system(phase="ai", after=open_census)
def take_census(fighter: Fighter, pose: Transform, entity: Entity, world: World) -> None:
    """Counts each squad's ships, and finds their middle and their senior."""
    squad = world.get(fighter.squad, Squad)
    squad.strength += 1
    squad.centre += (pose.position - squad.centre) / squad.strength
    if squad.senior == NOBODY or fighter.number < world.get(squad.senior, Fighter).number:
        squad.senior = entity
