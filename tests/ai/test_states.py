from collections import Counter

import pytest

from engine import EngineError, Transform
from engine.ai import Brain, State, StateMachine, Transition


def states_of(world):
    return [brain.state for _, brain in world.each(Brain)]


def test_a_timer_ends_in_weighted_chances(world):
    states = {"wait": State((0.5, 0.5), {"left": 3, "right": 1}), "left": State(), "right": State()}
    world.add_system(StateMachine(states, {}))
    world.spawn_batch(2000, Brain())
    for _ in range(30):
        world.step()
    assert set(states_of(world)) == {"wait"}
    world.step()
    assert Counter(states_of(world))["left"] == pytest.approx(1500, abs=60)


def test_the_first_condition_that_holds_wins_and_each_action_gets_its_rows(world):
    def beyond(x):
        return lambda world, rows: world.columns(Transform).position[rows, 0] > x

    states = {"calm": State(transitions=[Transition("far", "flee"), Transition("not near", "hide")])}
    states |= {"flee": State(), "hide": State()}
    seen = {}
    actions = {name: lambda world, rows, name=name: seen.update({name: rows.tolist()}) for name in states}
    world.add_system(StateMachine(states, actions, {"far": beyond(5), "near": lambda w, rows: ~beyond(1)(w, rows)}))
    world.spawn_batch(3, Brain(), Transform([(0, 0, 0), (9, 0, 0), (3, 0, 0)]))
    world.step()
    world.step()
    assert seen == {"calm": [0], "flee": [1], "hide": [2]}


def test_setting_a_state_starts_its_timer(world):
    world.add_system(StateMachine({"idle": State(), "stunned": State((1, 1), {"idle": 1})}, {}))
    world.spawn(brain := Brain())
    world.step()
    brain.state = "stunned"
    assert sum(world.step() or brain.state == "stunned" for _ in range(100)) == 60


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (State((1, 1), {"idel": 1}), "did you mean 'idle'"),
        (State(transitions=[Transition("hurt", "idle")]), "unknown condition 'hurt'"),
        (State((1, 1)), "has a timer but"),
    ],
)
def test_a_wrong_table_is_refused(state, words):
    with pytest.raises(EngineError, match=words):
        StateMachine({"idle": state}, {})
