"""Fighter tactics: patrol, make attack passes, break away, and jink when the target turns to aim."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine import Array, Transform, Vec3, World, math3d
from engine.ai import Brain, Flee, Patrol, Pursue, Seek, State, StateMachine, Steering
from engine.ecs import NOBODY, row_of, stored
from engine.kits.combat import Gunner, Health, Target

_FACED = 0.97  # the cosine of the angle within which it feels aimed at
_JINK = 400.0  # metres to the place for which it jinks


@stored(formerly=["engine.ai.dogfight.Dogfighter"])
@dataclass
class Dogfighter:
    """Sets the weights of its entity's Patrol, Seek, Flee and Pursue. It needs a Brain, a Target and Health too."""

    top_speed: float = 100.0
    break_off: float = 100.0  # it ends an attack pass this near to its target
    regroup: float = 300.0  # and turns for the next this far away
    bounds: Vec3 = (1e9, 1e9, 1e9)  # on the run beyond these radii, it is drawn back toward the origin
    patience: float = np.inf  # seconds on patrol, after which it finds its enemy at any range


def _heed(world: World, rows: Array, goal: type, pace: float = 1.0, guns: bool = False) -> None:
    for other in (Patrol, Seek, Flee):
        world.columns(other).weight[rows] = other is goal
    world.columns(Steering).top_speed[rows] = world.columns(Dogfighter).top_speed[rows] * pace
    world.columns(Gunner).free[rows] = guns
    out = math3d.length(world.columns(Transform).position[rows] / world.columns(Dogfighter).bounds[rows])
    world.columns(Pursue).weight[rows] = np.clip(3 * (out - 1), 0, 1.5) * (goal is not Patrol and not guns)


def _patrol(world: World, rows: Array) -> None:
    _heed(world, rows, Patrol, 0.55)
    stung = world.columns(Health).since_hit[rows] < 0.1  # nobody is sniped at leisure
    roused = rows[stung | (world.columns(Brain).age[rows] > world.columns(Dogfighter).patience[rows])]
    target = world.columns(Target)
    target.range[roused[target.range[roused] > 0]] = np.inf


def _attack(world: World, rows: Array) -> None:
    _heed(world, rows, Seek, guns=True)
    seek = world.columns(Seek)
    seek.target[rows], seek.point[rows] = world.columns(Target).entity[rows], 0.0


def _break_away(world: World, rows: Array) -> None:
    _heed(world, rows, Flee)
    world.columns(Flee).target[rows] = world.columns(Target).entity[rows]


def _jink(world: World, rows: Array) -> None:
    _heed(world, rows, Seek)
    seek, rows = world.columns(Seek), rows[world.columns(Brain).age[rows] == 0]
    if len(rows):
        ways = _bearing(world, rows) * 0.6 + math3d.random_directions(world.rng, len(rows))
        seek.target[rows], seek.point[rows] = NOBODY, world.columns(Transform).position[rows] + ways * _JINK


def _bearing(world: World, rows: Array) -> Array:
    """The direction from each fighter's target to it."""
    at = world.columns(Transform).position
    return math3d.normalize(at[rows] - at[row_of(world.columns(Target).entity[rows])])


def _tracking(world: World, rows: Array) -> Array:
    return np.isfinite(world.columns(Target).distance[rows])


def _close(world: World, rows: Array) -> Array:
    return world.columns(Target).distance[rows] < world.columns(Dogfighter).break_off[rows]


def _clear(world: World, rows: Array) -> Array:
    return world.columns(Target).distance[rows] > world.columns(Dogfighter).regroup[rows]


def _faced(world: World, rows: Array) -> Array:
    noses = math3d.forward(world.columns(Transform).rotation[row_of(world.columns(Target).entity[rows])])
    return math3d.dot(noses, _bearing(world, rows)) > _FACED


class DogfighterSystem(StateMachine):
    """Runs each `Dogfighter` through the states "patrol", "attack", "break away" and "jink".

    Their transitions may use the conditions "tracking", "close", "clear" and "faced".
    """

    def __init__(self, states: Mapping[str, State]) -> None:
        actions = {"patrol": _patrol, "attack": _attack, "break away": _break_away, "jink": _jink}
        conditions = {"tracking": _tracking, "close": _close, "clear": _clear, "faced": _faced}
        super().__init__(states, actions, conditions, only=Dogfighter)
