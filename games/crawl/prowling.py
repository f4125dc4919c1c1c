"""Monsters that wander, notice their prey, chase it, wind up, strike, and flee once when they are badly hurt."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import Array, Entity, Transform, World, math3d
from engine.ai import Brain, State, StateMachine
from engine.collision import Slider
from engine.ecs import NOBODY, Vec2, row_of, row_with, stored
from engine.kernel import kernel
from engine.kits.combat import Health
from engine.kits.tiles import CROUCHING, Figure, Held
from engine.math3d import normalize
from engine.navigation import Chaser, can_see
from games.crawl.combat import Attacked, Combatant, opaque_cells

_MEMORY = 6.0  # seconds for which it chases what it cannot see


@stored(formerly=["engine.tiles.prowling.Prowler"])
@dataclass
class Prowler:
    """A `Combatant`, with a `Brain` and a `Chaser`, that hunts `prey`."""

    prey: Entity = NOBODY
    speed: float = 3.0
    sight: float = 8.0
    reach: float = 1.0  # it attacks from this far
    flees: float = 0.0  # below this share of its health
    heading: Vec2 = (0.0, 0.0)
    power_reach: float = 0.0  # it uses its power from this far, if that is more than `reach`


@kernel(lean=True)
def _look(rows: Array, within: Array, columns: Any, seen: Array) -> None:
    ids, sliders, prey, position, opaque = columns
    for n, row in enumerate(rows):
        other = row_with(ids, sliders, prey[row])
        if other >= 0:
            x = position[row, 0]
            y = position[row, 2]
            to_x = position[other, 0]
            to_y = position[other, 2]
            near = (to_x - x) * (to_x - x) + (to_y - y) * (to_y - y) <= within[n] * within[n]
            seen[n] = near and can_see(opaque, x, y, to_x, to_y)


def _sees(world: World, rows: Array, within: Array) -> Array:
    prey = world.columns(Prowler).prey
    position = world.columns(Transform).position
    seen = np.zeros(len(rows), np.bool_)
    _look(rows, within, (world.ids, world.present(Slider), prey, position, opaque_cells(world)), seen)
    return seen


def _alert(world: World, rows: Array) -> Array:
    return _sees(world, rows, world.columns(Prowler).sight[rows]) | (world.columns(Health).since_hit[rows] < 0.5)


def _ready(world: World, rows: Array) -> Array:
    own, prowler = world.columns(Combatant), world.columns(Prowler)
    reach = np.maximum(prowler.reach[rows], prowler.power_reach[rows] * (own.power_cooldown[rows] <= 0))
    return (own.cooldown[rows] <= 0) & _sees(world, rows, reach)


def _afraid(world: World, rows: Array) -> Array:
    health = world.columns(Health)
    return health.hull[rows] < health.max_hull[rows] * world.columns(Prowler).flees[rows]


def _lost(world: World, rows: Array) -> Array:
    weary = world.columns(Brain).age[rows] > _MEMORY
    return weary & ~_sees(world, rows, 2 * world.columns(Prowler).sight[rows]) if True in weary.tolist() else weary


@kernel(lean=True)
def _stand(rows: Array, target: Array, velocity: Array) -> None:
    for row in rows:
        target[row], velocity[row, 0], velocity[row, 1] = NOBODY, 0.0, 0.0


@kernel(lean=True)
def _amble(rows: Array, heading: Array, speed: Array, velocity: Array) -> None:
    for row in rows:
        velocity[row, 0], velocity[row, 1] = heading[row, 0] * speed[row] / 3, heading[row, 1] * speed[row] / 3


def _rest(world: World, rows: Array) -> None:
    _stand(rows, world.columns(Chaser).target, world.columns(Slider).velocity)


def _wander(world: World, rows: Array) -> None:
    prowler, fresh = world.columns(Prowler), rows[world.columns(Brain).age[rows] == 0]
    if len(fresh):
        prowler.heading[fresh] = normalize(math3d.normal(world.rng, size=(len(fresh), 2)))
    _amble(rows, prowler.heading, prowler.speed, world.columns(Slider).velocity)


def _chase(world: World, rows: Array) -> None:
    chaser, prowler = world.columns(Chaser), world.columns(Prowler)
    _rest(world, rows)  # in case the prey is gone
    chaser.target[rows], chaser.speed[rows] = prowler.prey[rows], prowler.speed[rows]
    chaser.stop[rows] = prowler.reach[rows] * 0.8


def _flee(world: World, rows: Array) -> None:
    _chase(world, rows)
    world.columns(Chaser).speed[rows] *= -1
    world.columns(Prowler).flees[rows] = 0


def _wind_up(world: World, rows: Array) -> None:
    _rest(world, rows)
    figure = world.columns(Figure)
    position = world.columns(Transform).position
    weapons = world.columns(Combatant).weapon
    figure.facing[rows] = normalize(position[row_of(world.columns(Prowler).prey[rows]), ::2] - position[rows, ::2])
    figure.pose[rows], figure.posing[rows] = CROUCHING, 0.05
    world.columns(Held).swing[row_of(weapons[rows][world.has(weapons[rows], Held)])] = 1.1


def _strike(world: World, rows: Array) -> None:
    _rest(world, rows)
    for entity in world.ids[rows[world.columns(Brain).age[rows] == 0]].tolist():
        own = world.get(entity, Combatant)
        attack = own.power if own.power and own.power_cooldown <= 0 else own.attack
        world.emit(Attacked(entity, attack, world.get(entity, Figure).facing.copy()))


class ProwlerSystem(StateMachine):
    """Runs each `Prowler` through `states`: rest, wander, notice, chase, wind_up, strike and flee.

    Their transitions can ask whether it is alert, ready, afraid or lost.
    """

    def __init__(self, states: Mapping[str, State]) -> None:
        actions = {"rest": _rest, "wander": _wander, "notice": _rest, "chase": _chase}
        actions |= {"wind_up": _wind_up, "strike": _strike, "flee": _flee}
        super().__init__(states, actions, {"alert": _alert, "ready": _ready, "afraid": _afraid, "lost": _lost}, Prowler)

    def prepare(self) -> None:
        for step in (_alert, _rest, _wander):
            step(self.world, np.empty(0, np.int64))
