"""What an alien does in each state of assets/krk/aliens.toml."""

from collections.abc import Callable

import numpy as np

from engine import Array, Transform, World, math3d
from engine.ai import Brain, Gunner, HoverPilot, StateMachine, Target
from engine.ecs.world import TICK
from engine.gameplay import Health
from engine.physics import Hover
from games.krk.craft import Swerve
from games.krk.data import Data

Steering = Callable[[World, Array, float], None]  # the last is the state's swerve, in radians


def _toward(world: World, rows: Array, swerve: float) -> None:
    rows = rows[np.isfinite(world.columns(Target).distance[rows])]
    world.columns(HoverPilot).heading[rows] = math3d.bearing(world.columns(Gunner).aim[rows])


def _away(world: World, rows: Array, swerve: float) -> None:
    rows = rows[np.isfinite(world.columns(Target).distance[rows])]
    weave = 0.7 * np.sin(world.time * 1.5 + rows)
    world.columns(HoverPilot).heading[rows] = math3d.bearing(-world.columns(Gunner).aim[rows]) + weave


def _wander(world: World, rows: Array, swerve: float) -> None:
    rows = rows[world.rng.random(len(rows)) < TICK]  # about once a second
    heading = math3d.heading(world.columns(Transform).rotation[rows])
    world.columns(HoverPilot).heading[rows] = heading + world.rng.uniform(-swerve, swerve, len(rows))


def _circle(world: World, rows: Array, swerve: float) -> None:
    rates, entering = world.columns(Swerve).rate, rows[world.columns(Brain).age[rows] == 0]
    rates[entering] = world.rng.uniform(-swerve, swerve, len(entering))
    world.columns(HoverPilot).heading[rows] += rates[rows] * TICK


STEERING: dict[str, Steering] = {
    "attack": _toward,
    "random": _wander,
    "evade": _away,
    "turn": _circle,
    "retreat": _away,
}


def minds(data: Data) -> StateMachine:
    tactics = data.match.tactics

    def action(state: str) -> Callable[[World, Array], None]:
        values = data.states[state].values
        throttle, swerve = values.get("throttle", 0.0), np.radians(values.get("swerve", 0.0))
        ranges = np.cumsum([tactics.stand_off, tactics.stand_off / 2, tactics.far])

        def act(world: World, rows: Array) -> None:
            world.columns(Gunner).free[rows] = attacking = state == "attack"
            closing = np.interp(world.columns(Target).distance[rows], ranges, (0, throttle, 1))
            world.columns(Hover).throttle[rows] = closing if attacking else throttle
            if state in STEERING:
                STEERING[state](world, rows, swerve)

        return act

    def tracking(world: World, rows: Array) -> Array:
        return np.isfinite(world.columns(Target).distance[rows])

    def far(world: World, rows: Array) -> Array:
        return tracking(world, rows) & (world.columns(Target).distance[rows] > tactics.far)

    def hurt(world: World, rows: Array) -> Array:
        health = world.columns(Health)
        return (health.since_hit[rows] < 0.1) & (health.hull[rows] <= tactics.hurt * health.max_hull[rows])

    actions = {state: action(state) for state in data.states}
    return StateMachine(data.states, actions, {"tracking": tracking, "far": far, "hurt": hurt})
