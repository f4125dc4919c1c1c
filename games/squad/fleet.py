"""Squads, their pilots and their orders."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import Array, Body, Entity, Transform, Vec3, World, math3d, system
from engine.ai import Brain
from engine.ecs import NOBODY, Name, code, row_of, stored
from engine.kits.combat import Formation
from games.squad.data import Data
from games.squad.mission_data import SQUAD_SIZE

ALLIES, ENEMIES = 0, 1
VESSELS = 1 << 2  # their collider layer; each side's fighters have the bit of its number
NO_LEASH = 1e9


@dataclass
class EnemyArmour:
    """A resource: what the difficulty multiplies the hulls of the enemy's fighters by."""

    hulls: float = 1.0


def _without_multipliers(fields: dict[str, Any], version: int) -> dict[str, Any]:
    """In version 1, an order or a formation multiplied a squad's damage."""
    return {name: value for name, value in fields.items() if name not in ("beats", "edge", "guns")}


@stored(version=2, migrate=_without_multipliers)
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
    task: Name = ""  # "move" to `point` and then "hold" it; "flank" the `mark` and then "attack" it; or "guard" it
    point: Vec3 = (0.0, 0.0, 0.0)  # against a mark, the direction from it in which to come at it; zero for any
    mark: Entity = NOBODY  # a squad or a vessel
    charge: float = 1.0  # pairs use it up out of formation, and refill it in their places
    is_spent: bool = False  # its charge ran out, and has not yet recovered
    # As its kind, its order and its formation have them:
    counters: Name = ""  # the kind that it is best sent against
    siege: float = 1.0
    stand_off: float = 170.0
    advance: bool = False
    screen: Vec3 = (1.0, 1.0, 1.0)
    reach: float = 1.0
    focus: bool = False
    # As of the last census:
    strength: int = SQUAD_SIZE
    loose: int = 0  # how many of its pairs' ships are out of formation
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
    leash: float = NO_LEASH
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
    details: bool = False  # whether the HUD shows every key and reading
    yaw_owed: float = 0.0  # radians that the mouse has asked for, and the ship has yet to turn
    pitch_owed: float = 0.0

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


def give_order(world: World, data: Data, squads: Array, name: str) -> None:
    order = data.orders[name]
    squad = world.columns(Squad)
    rows = row_of(squads)
    ships = world.rows(Fighter)
    squad.order[rows], squad.advance[rows] = code(name), order.advance
    brief_pilots(world, data, ships[np.isin(row_of(world.columns(Fighter).squad[ships]), rows)])


def brief_pilots(world: World, data: Data, ships: Array) -> None:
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
    squad.reach[rows] = shape.reach


def give_task(world: World, squads: Array, task: str, *, mark: Any = NOBODY, point: Any = (0, 0, 0)) -> None:
    """Send squads to a point or at a mark; or, with no task, back to their places in the fleet."""
    squad, rows = world.columns(Squad), row_of(squads)
    squad.task[rows], squad.mark[rows], squad.point[rows] = code(task), mark, point
    leaders = squad.leader[rows]
    world.columns(Brain).entered[row_of(leaders[world.has(leaders, Brain)])] = 0  # so that each thinks again at once


@system(phase="ai")
def open_census(squad: Squad) -> None:
    squad.strength = 0
    squad.loose = 0
    squad.senior = NOBODY


@system(phase="ai", after=open_census)
def take_census(fighter: Fighter, pose: Transform, entity: Entity, world: World) -> None:
    """Counts each squad's ships, and finds their middle and their senior."""
    squad = world.get(fighter.squad, Squad)
    squad.strength += 1
    if fighter.free and fighter.number > 0:
        squad.loose += 1
    squad.centre += (pose.position - squad.centre) / squad.strength
    if squad.senior == NOBODY or fighter.number < world.get(squad.senior, Fighter).number:
        squad.senior = entity
