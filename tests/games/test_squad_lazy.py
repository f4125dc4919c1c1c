"""A search over simple fixed strategies, none of which may win a mission after the first on Normal."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from engine import Actions, Transform, math3d
from games.squad import SquadCommander
from games.squad.fleet import ALLIES, Squad, player_of
from games.squad.mission_data import SQUAD_SIZE, Progress
from tests.games.lazy import begun, holding, play
from tools.squad import drills

pytestmark = pytest.mark.slow
ORDERS = [f"quick_{name}" for name in ("tight", "escort", "half", "attack", "envelop")]
FORMATIONS = [f"quick_{name}" for name in ("broad", "delta", "x", "claw")]
OPPOSITES = [
    ("fore", "aft"), ("port", "starboard"), ("up", "down"),
    ("pitch_up", "pitch_down"), ("yaw_left", "yaw_right"), ("roll_left", "roll_right"),
]  # fmt: skip
FLIGHT = ["fire", "stop", *itertools.chain(*OPPOSITES)]


def each_order(plan):
    return {f"{order} {shape}": holding(order, shape) for order in ORDERS for shape in FORMATIONS}


def each_pair_of_keys(plan):
    pairs = [pair for pair in itertools.combinations(FLIGHT, 2) if pair not in OPPOSITES]
    return {" ".join(keys): holding(*keys) for keys in [(), *((key,) for key in FLIGHT), *pairs]}


def each_order_with_a_key(plan):
    return {f"{order} {key}": holding(order, key) for order in ORDERS for key in [*FLIGHT, "tactical_mode"]}


def each_parking_place(plan):
    """The start, the middle, above each vessel, astern of each carrier and behind the enemy's first squad."""
    places = [plan.start, (0, 0, 0), np.add(plan.squads[0].at, (0, 0, -300))]
    for vessel in plan.vessels:
        places.append(np.add(vessel.at, (0, 120, 0)))
        if vessel.type == "carrier":
            places.append(vessel.at - 330 * math3d.forward(math3d.euler(np.radians(vessel.heading))))
    return {f"{order} at {np.round(place)}": parking(place, order) for place in places for order in ORDERS}


def parking(place, order):
    def player(world):
        presses = {order: 1.0, "fire": 1.0}
        if not world.alive(ship := player_of(world)):
            return presses
        pose = world.get(ship, Transform)
        if math3d.length(place - pose.position) < 100:
            return presses | {"stop": 1.0}
        x, y, z = math3d.unrotate(pose.rotation, math3d.normalize(place - pose.position))
        thrust = Actions.split("port", "starboard", x) | Actions.split("down", "up", y)
        return presses | thrust | Actions.split("fore", "aft", z)

    return player


def wins(stage, plan, player, seed):
    """With every squad at full strength, which is the best that a campaign can bring."""
    runner = begun(SquadCommander(), seed, progress=Progress(stage, [replace(w, ships=SQUAD_SIZE) for w in plan.force]))
    world = runner.world

    def has_nothing_left_to_win_with():
        if world.tick % 300 or (plan.vessels and not plan.vessels[0].enemy):
            return False
        return not any(squad.strength for _, squad in world.each(Squad) if squad.side == ALLIES)

    outcome = play(runner, plan.seconds * 4 + 5, player, until=has_nothing_left_to_win_with)
    return bool(outcome and outcome.won)


@pytest.mark.parametrize("stage", range(1, 6))
@pytest.mark.parametrize("family", [each_order, each_parking_place, each_pair_of_keys, each_order_with_a_key])
def test_no_fixed_strategy_wins(family, stage):
    plan = list(drills.load().missions.values())[stage]
    strategies = family(plan)
    winners = [name for seed, (name, player) in enumerate(strategies.items()) if wins(stage, plan, player, seed)]
    print(f"{plan.title}, {family.__name__}: {len(winners)} of {len(strategies)} win")
    assert winners == []
