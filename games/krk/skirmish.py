"""Tactics for armed hovercraft: a state machine whose states attack, evade, wander, circle and retreat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine import Array, Body, EngineError, Transform, World, math3d
from engine.ai import Brain, State, StateMachine
from engine.collision import Collider, sweep
from engine.content import Positive, Share
from engine.ecs import TICK, stored
from engine.errors import suggest
from engine.kits.combat import Gunner, Health, Target, Team
from engine.kits.flight import Hover, HoverPilot
from engine.physics import velocity_of


@stored(formerly=["engine.ai.skirmish.Skirmisher"])
@dataclass
class Skirmisher:
    """A computer's craft. It also needs a Body, Brain, Target, Gunner, HoverPilot, Hover and Health."""

    stand_off: Positive = 50.0  # in attack, it halts this close if its shot is clear; "near" holds within it
    far: Positive = 150.0  # the condition "far" holds beyond this
    hurt: Share = 0.4  # the condition "hurt" holds just after a hit that leaves this share of its hull or less
    swerve: float = 0.0  # radians a second, drawn as it enters "turn"


def _tracking(world: World, rows: Array) -> Array:
    return np.isfinite(world.columns(Target).distance[rows])


def _far(world: World, rows: Array) -> Array:
    return _tracking(world, rows) & (world.columns(Target).distance[rows] > world.columns(Skirmisher).far[rows])


def _near(world: World, rows: Array) -> Array:
    return world.columns(Target).distance[rows] < world.columns(Skirmisher).stand_off[rows]


def _hurt(world: World, rows: Array) -> Array:
    health, share = world.columns(Health), world.columns(Skirmisher).hurt[rows]
    return (health.since_hit[rows] < 0.1) & (health.hull[rows] <= share * health.max_hull[rows])


def _screened(world: World, rows: Array) -> Array:
    """Which have an obstacle in their line of fire. Other craft do not count, since they move on."""
    starts, radii = world.columns(Transform).position[rows], world.columns(Collider).radius[rows]
    lines = world.columns(Gunner).aim[rows] * (world.columns(Target).distance[rows] - radii)[:, None]
    hits = sweep(world, starts, lines, radii / 2, mask=world.columns(HoverPilot).mask[rows], ignore=world.ids[rows])
    return np.bincount(hits.sweep[~world.has(hits.entity, Team)], minlength=len(rows)) > 0


def _attack(world: World, rows: Array, swerve: float) -> None:
    rows = rows[_tracking(world, rows)]
    own, throttle = world.columns(Skirmisher), world.columns(Hover).throttle
    distance, stand_off = world.columns(Target).distance[rows], own.stand_off[rows]
    braking, chasing = np.clip(2 * (distance / stand_off - 1), 0, 1), np.clip(2 * (distance / own.far[rows] - 1), 0, 1)
    if len(halting := np.flatnonzero(braking < 1)):
        braking[halting[_screened(world, rows[halting])]] = 1.0
    throttle[rows] = throttle[rows] * braking + (1 - throttle[rows]) * chasing
    # A pilot trails a moving heading by its response time, so it is sent that far ahead of the swinging aim.
    aim, drift = world.columns(Gunner).aim[rows], velocity_of(world, world.columns(Target).entity[rows])
    drift = (drift - world.columns(Body).velocity[rows]) * HoverPilot.RESPONSE
    world.columns(HoverPilot).heading[rows] = math3d.bearing(aim * distance[:, None] + drift)


def _flee(world: World, rows: Array, swerve: float) -> None:
    rows = rows[_tracking(world, rows)]
    weave = swerve * math3d.sin(world.time * 1.5 + rows)
    world.columns(HoverPilot).heading[rows] = math3d.bearing(-world.columns(Gunner).aim[rows]) + weave


def _wander(world: World, rows: Array, swerve: float) -> None:
    rows = rows[world.rng.random(len(rows)) < TICK]  # about once a second
    if len(rows):
        heading = math3d.heading(world.columns(Transform).rotation[rows])
        world.columns(HoverPilot).heading[rows] = heading + world.rng.uniform(-swerve, swerve, len(rows))


def _circle(world: World, rows: Array, swerve: float) -> None:
    rates, entering = world.columns(Skirmisher).swerve, rows[world.columns(Brain).age[rows] == 0]
    rates[entering] = world.rng.uniform(-swerve, swerve, len(entering))
    world.columns(HoverPilot).heading[rows] += rates[rows] * TICK


_STEERING: dict[str, Callable[[World, Array, float], None]] = {
    "attack": _attack, "evade": _flee, "retreat": _flee, "random": _wander, "turn": _circle,
}  # fmt: skip
_VALUES = ("throttle", "swerve")


def _act(name: str, state: State, world: World, rows: Array) -> None:
    world.columns(Gunner).free[rows] = name == "attack"
    world.columns(Hover).throttle[rows] = state.values.get("throttle", 0.0)
    if name in _STEERING:
        _STEERING[name](world, rows, abs(np.radians(state.values.get("swerve", 0.0))))


class SkirmisherSystem(StateMachine):
    """Runs each `Skirmisher` through `states`.

    "attack" closes in and is the only state that fires; "evade" and "retreat" weave away; "random" changes course
    now and then; "turn" circles; any other holds its course. A state's values are `throttle`, and `swerve` in
    degrees. The conditions are "tracking", "near", "far" and "hurt".
    """

    def __init__(self, states: Mapping[str, State]) -> None:
        for name, state in states.items():
            if unknown := sorted(state.values.keys() - _VALUES):
                value = unknown[0]
                raise EngineError(f"state {name!r} has the unknown value {value!r}: {suggest(value, _VALUES)}")
        actions = {name: partial(_act, name, state) for name, state in states.items()}
        super().__init__(
            states, actions, {"tracking": _tracking, "near": _near, "far": _far, "hurt": _hurt}, only=Skirmisher
        )
