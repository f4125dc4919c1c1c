"""What the bot wants of each of its squads in a mission."""

from typing import NamedTuple

import numpy as np

from engine import Array, Transform, World, math3d
from engine.ecs import NOBODY
from engine.kits.combat import Formation
from games.squad import tactical
from games.squad.commander import LONG_STAND_OFF, best_orders
from games.squad.fleet import Command, Squad, led_squads
from games.squad.vessels import Vessel


class Plan(NamedTuple):
    """What is to change for one squad."""

    squad: int
    orders: list[str]  # an order, a formation, both or neither
    mark: int  # NOBODY to keep the one that it has
    side: Array  # the direction from the mark in which to come at it; zero for any


def make_plans(world: World, command: Command) -> list[Plan]:
    ids, places = tactical.pieces(world)
    foes = {int(piece): place for piece, place in zip(ids, places) if tactical.side_of(world, piece) != command.side}
    squads = led_squads(world, command.side)
    plans = []
    for entity, order, shape in zip(squads.tolist(), *best_orders(world, squads)):
        squad = world.get(entity, Squad)
        orders = sorted({str(order), str(shape)} - {squad.order, world.get(entity, Formation).shape})
        mark = _best_mark(world, squad, foes) if foes and entity != command.squad else NOBODY
        if mark not in (NOBODY, squad.mark):
            plans.append(Plan(entity, orders, mark, _weak_side(world, squad, mark)))
        elif orders:
            plans.append(Plan(entity, orders, NOBODY, np.zeros(3)))
    return plans


def _best_mark(world: World, squad: Squad, foes: dict[int, Array]) -> int:
    return min(foes, key=lambda foe: (math3d.length(foes[foe] - squad.centre) + 400) * _reluctance(world, squad, foe))


def _reluctance(world: World, squad: Squad, foe: int) -> float:
    keeping = 0.7 if foe == squad.mark else 1.0
    if world.has(foe, Vessel):
        return keeping * (0.25 if squad.siege > 1 else 1.5)
    other = world.get(foe, Squad)
    raider = 0.5 if world.has(other.mark, Vessel) else 1.0
    return raider * keeping * (0.6 if squad.counters == other.kind else 1.5 if other.counters == squad.kind else 1.0)


def _weak_side(world: World, squad: Squad, mark: int) -> Array:
    """The stern of a vessel, or the back of a squad that has dug in. A squad that moves would only turn to meet it."""
    if world.has(mark, Vessel):
        return -math3d.forward(world.get(mark, Transform).rotation)
    other = world.get(mark, Squad)
    outranges = squad.stand_off > LONG_STAND_OFF > other.stand_off
    if other.task == "hold" and not outranges:
        return -math3d.forward(world.get(mark, Formation).frame)
    return np.zeros(3)
