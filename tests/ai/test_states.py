from collections import Counter

import esper
import pytest

from engine import EngineError, Transform, World, system
from engine.ai import Brain, State, StateMachine, Transition, think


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


def test_a_system_that_thinks_goes_through_the_states_as_a_machine_does():
    states = {
        "calm": State((0.2, 0.2), {"pace": 1}, [Transition("far", "flee")]),
        "pace": State((0.1, 0.1), {"calm": 1, "flee": 0}),
        "flee": State(transitions=[Transition("not far", "calm")]),
    }

    @system
    def mind(brain: Brain, pose: Transform, rng, dt: float):
        think(brain, states, lambda condition: condition == "far" and pose.position[0] > 5, rng, dt)

    def history(server):
        world, seen = World(), []
        world.add_system(server)
        world.spawn_batch(3, Brain(), Transform())
        for tick in range(200):
            world.columns(Transform).position[:3, 0] = tick % 17, tick % 7, 0
            world.step()
            seen.append([(brain.state, brain.age) for _, brain in world.each(Brain)])
        return seen, world.systems[0]

    machine = StateMachine(states, {}, {"far": lambda world, rows: world.columns(Transform).position[rows, 0] > 5})
    ours, compiled = history(mind)
    assert ours == history(machine)[0] and compiled.usage.share == 0
    assert {state for tick in ours for state, _ in tick} == set(states)


def test_thinking_ends_a_timer_in_weighted_chances(world):
    states = {"wait": State((0.1, 0.1), {"left": 3, "never": 0, "right": 1}), "left": State(), "right": State()}

    @system
    def mind(brain: Brain, rng, dt: float):
        think(brain, states, lambda condition: False, rng, dt)

    world.add_system(mind)
    world.spawn_batch(2000, Brain())
    for _ in range(10):
        world.step()
    assert Counter(states_of(world)) == {"left": pytest.approx(1500, abs=60), "right": pytest.approx(500, abs=60)}


def test_an_action_that_uses_esper_sees_its_own_world():
    def count(world, rows):
        for _, pose in esper.get_component(Transform):
            pose.position[0] += 1

    worlds = World(), World()
    for world in worlds:
        world.spawn(Transform(), Brain())
        world.add_system(StateMachine({"busy": State()}, {"busy": count}))
    for world in worlds * 5:
        world.step()
    assert [world.columns(Transform).position[0, 0] for world in worlds] == [5, 5]
