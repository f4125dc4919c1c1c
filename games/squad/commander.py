"""The enemy commander, who plays by the rules that the player has: he saves his charge, and looks for a flank."""

from dataclasses import dataclass

import numpy as np

from engine import Array, Transform, World, math3d, system
from engine.ecs import NOBODY, code, row_of, uncompiled
from engine.kits.combat import Formation, Target
from games.squad.data import Data, Level
from games.squad.fleet import ALLIES, ENEMIES, Fighter, Squad, give_formation, give_order, give_task, led_squads
from games.squad.vessels import Vessel

STRIKING_RANGE = 260.0  # metres from an enemy, within which it pays to break formation
LONG_STAND_OFF = 250.0  # metres: a squad that keeps further off than this fights best in formation
_CHARGED = 0.7


@dataclass
class Commander:
    """A resource. His squads arrive with this order and formation."""

    order: str
    formation: str
    wait: float  # seconds until he looks again


def instruct(world: World, data: Data, squads: Array) -> None:
    """Give these new enemy squads their commander's order and formation, unless they keep their own."""
    if commander := world.find_resource(Commander):
        squads = squads[~world.columns(Squad).steady[row_of(squads)]]
        give_order(world, data, squads, commander.order)
        give_formation(world, data, squads, commander.formation)


@system
def command_enemies(world: World, dt: float, data: Data, level: Level) -> None:
    commander = world.find_resource(Commander)
    if commander is None:  # two players, or a save from before he was hired
        return
    commander.wait -= dt
    if commander.wait <= 0:
        commander.wait = world.rng.uniform(min(level.thinks), max(level.thinks))
        _look_over_the_field(world, data, level)


@uncompiled
def _look_over_the_field(world: World, data: Data, level: Level) -> None:
    squad = world.columns(Squad)
    squads = led_squads(world, ENEMIES)
    squads = squads[~squad.steady[row_of(squads)]]
    rows = row_of(squads)
    orders, shapes = best_orders(world, squads)
    for name in data.orders:
        if (these := (orders == name) & (squad.order[rows] != code(name))).any():
            give_order(world, data, squads[these], name)
    for name in data.formations:
        give_formation(world, data, squads[shapes == name], name)
    if level.flanks:
        for hunter in squads[(squad.rival[rows] == NOBODY) & (squad.task[rows] == code(""))].tolist():
            _send_hunting(world, hunter)


def best_orders(world: World, squads: Array) -> tuple[Array, Array]:
    """The order and the formation that suit each of these led squads, by what its leader has in his sights."""
    squad = world.columns(Squad)
    target = world.columns(Target)
    rows = row_of(squads)
    leaders = row_of(squad.leader[rows])
    sighted = target.entity[leaders]
    is_fighter = world.has(sighted, Fighter)
    foes = np.where(is_fighter, row_of(world.columns(Fighter).squad[row_of(sighted)]), rows)

    is_near = is_fighter & (target.distance[leaders] < STRIKING_RANGE)
    is_rushed = is_near & (2 * squad.loose[foes] >= squad.strength[foes]) & ~squad.is_spent[foes]
    is_sniper = squad.stand_off[rows] > LONG_STAND_OFF
    is_raider = world.has(squad.mark[rows], Vessel)
    may_break = is_near & ~(squad.is_spent[rows] | is_sniper | is_raider | (squad.task[rows] == code("flank")))
    has_weak_side = squad.screen[foes].max(axis=1) > 1
    is_out = 2 * squad.loose[rows] >= squad.strength[rows]
    is_ready = (squad.charge[rows] > _CHARGED) & has_weak_side & ~is_rushed
    breaks = may_break & (is_out | is_ready | squad.is_spent[foes])

    meets_them = may_break & is_rushed & (squad.task[rows] == code(""))  # one with a task keeps to it
    orders = np.select([meets_them, ~breaks, squad.is_spent[foes]], ["escort", "tight", "attack"], "envelop")
    shapes = np.select([is_rushed, is_sniper, is_raider], ["x", "broad", "claw"], "delta")
    return orders, shapes


def _send_hunting(world: World, hunter: int) -> None:
    """At the nearest squad of the kind that it counters, or else of any kind, and round the nearer of its flanks."""
    own = world.get(hunter, Squad)
    squads = [(entity, world.get(entity, Squad)) for entity in led_squads(world, ALLIES).tolist()]
    if not squads:
        return
    prey, _ = min(squads, key=lambda one: (one[1].kind != own.counters, math3d.length(one[1].centre - own.centre)))
    give_task(world, np.array([hunter]), "flank", mark=prey, point=nearer_flank(world, prey, own.centre))


def nearer_flank(world: World, squad: int, place: Array) -> Array:
    """The direction from a squad to whichever of its sides is nearer to the place."""
    right = math3d.right(world.get(squad, Formation).frame)
    return right if math3d.dot(right, place - world.get(squad, Transform).position) > 0 else -right
