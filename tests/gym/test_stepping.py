"""Many ticks in one call of machine code, beside the same ticks from `world.step`."""

import gc
import sys
import weakref
from dataclasses import dataclass, field

import numpy as np
import pytest

from engine import EngineError, System, Transform, World, script, system
from engine.ai import Brain, State, StateMachine
from engine.ecs import Events, Lifetime, TimeScale
from engine.gym import VectorGameEnv
from engine.input import advance
from engine.kernel import later
from engine.runner import Round, Runner
from engine.scene import Parent
from engine.scripts import wait
from tests.gym.walking import Corridor, Walk

PACE, WEATHER, THIS_MODULE = 1.0, "calm", sys.modules[__name__]


@dataclass
class Shared:
    number: float = 1.0
    inner: "Shared | None" = None
    table: dict[str, float] = field(default_factory=lambda: {"pace": 1.0})


SHARED = Shared()


@system(phase="late")
def following(pose: Transform, shared: Shared):
    pose.position[0] += PACE + shared.number + shared.inner.number + shared.table["pace"] + len(shared.table)


@system
def setting_a_global(world: World):
    global PACE
    PACE = float(world.tick % 5)


@system
def setting_a_number(world: World):
    SHARED.number = float(world.tick % 5)


@system
def setting_an_object(world: World):
    SHARED.inner = Shared(float(world.tick % 5))


@system
def setting_an_item(world: World):
    SHARED.table["pace"] = float(world.tick % 5)


@later
def set_number(number):
    SHARED.number = number


@system
def setting_later(world: World):
    set_number(float(world.tick % 5))


class SettingInPython(System):
    def process(self, dt):
        SHARED.inner.number = float(self.world.tick % 5)


def acting(action):
    return StateMachine({"busy": State()}, {"busy": lambda world, rows: action(world)})


@system
def setting_the_weather(world: World):
    global WEATHER
    WEATHER = "storm" if world.tick % 3 else "calm"


@system(phase="late")
def blown(pose: Transform):
    pose.position[2] += THIS_MODULE.WEATHER == "storm"


@script
async def leaping(world):
    await wait(0.02)
    world.get(world.first(Transform), Transform).position[2] += 100


@later
def start_later(world):
    world.start(leaping)


@system
def starting_later(world: World):
    if world.tick == 5:
        start_later(world)


@dataclass
class Ping:
    tick: int


@system
def pinging(world: World):
    if world.tick % 3 == 0:
        world.emit(Ping(world.tick))
        world.spawn(Transform((world.tick, 0, 0)))


@system(phase="input")
def answering(pings: Events[Ping], world: World):
    for ping in pings:
        world.despawn(world.first(Transform))
        world.set_resource(TimeScale(1.0 + ping.tick % 2))


@system
def drifting(pose: Transform, dt: float):
    pose.position[1] += dt


@pytest.fixture(autouse=True)
def first_values():
    global PACE
    PACE, SHARED.number, SHARED.inner, SHARED.table = 1.0, 1.0, Shared(), {"pace": 1.0}


def task_with(make_systems, **members):
    def set_up(game, world):
        Corridor.setup(game, world)
        world.spawn(Brain())

    game = type("Corridor", (Corridor,), {"plugins": lambda self: make_systems(), "setup": set_up})
    return type("Trial", (Walk,), {"game_type": game, "players": 1, "seconds": 9.0, **members})


def started(task, count=1):
    envs = VectorGameEnv(task, count, workers=1, frame_skip=8)
    envs.reset(seed=3)
    return envs, np.tile([1, 0], (count, 1))


def hash_after(task, ticks, seed=3, before_tick=lambda tick: None):
    world = Runner(task.game_type()).build(Round(seed, {}))
    for tick in range(ticks):
        before_tick(tick)
        advance(world, {})
    return world.state_hash()


@pytest.mark.parametrize(
    "setting",
    [setting_a_global, setting_a_number, setting_an_object, setting_an_item, setting_later, SettingInPython()],
)
def test_what_one_system_writes_outside_the_world_is_read_by_the_next(setting):
    task = task_with(lambda: [setting, following.given(shared=SHARED)])
    envs, at_rest = started(task, 2)
    for _ in range(5):
        envs.step(at_rest)
    assert [envs.state_hash(n) for n in range(2)] == [hash_after(task, 40, seed) for seed in (3, 4)]
    assert not any(hasattr(one, "usage") and one.usage.in_python for one in envs._own._slots[0].episodes.world.systems)


@pytest.mark.parametrize(
    "make_systems",
    [
        lambda: [acting(lambda world: world.tick == 5 and world.start(leaping))],
        lambda: [acting(lambda world: world.tick == 5 and world.add_system(drifting))],
        lambda: [acting(lambda world: set_number(float(world.tick))), following.given(shared=SHARED)],
        lambda: [starting_later],
        lambda: [setting_the_weather, blown],
    ],
)
def test_whatever_a_makers_code_does_counts_at_once_and_ends_with_the_episode(make_systems):
    envs, at_rest = started(task := task_with(make_systems))
    for _ in range(2):
        envs.reset(seed=3)
        for _ in range(3):
            envs.step(at_rest)
        assert envs.state_hash(0) == hash_after(task, 24)


def test_a_global_that_changes_between_steps_counts_at_once():
    def set_pace(tick):
        global PACE
        PACE = float(tick // 8)

    task = task_with(lambda: [following.given(shared=SHARED)])
    envs, at_rest = started(task)
    for step in range(5):
        set_pace(8 * step)
        envs.step(at_rest)
    assert envs.state_hash(0) == hash_after(task, 40, before_tick=set_pace)


def test_each_system_keeps_what_it_was_given_and_closing_lets_go_of_it():
    given = []

    def systems():
        given.append(weakref.ref(own := Shared(float(len(given)), Shared())))
        return [following.given(shared=own), following.given(shared=SHARED).placed("cleanup")]

    envs, at_rest = started(task_with(systems, limit=1e6, is_fixed=True), 3)
    for _ in range(3):
        seen = envs.step(at_rest)[0]
    assert seen[:, 0].tolist() == [24 * (own().number + 4 + 5) for own in given[-3:]]
    envs.close()
    del envs
    World()  # since esper holds the last world
    gc.collect()
    assert not any(own() for own in given)


def test_events_despawns_and_the_time_scale_go_as_in_single_ticks():
    task = task_with(lambda: [pinging, answering, drifting])
    envs, at_rest = started(task, 2)
    for _ in range(10):
        envs.step(at_rest)
    assert envs.state_hash(1) == hash_after(task, 80, seed=4)


@system
def raising_families(world: World):
    if world.tick % 7 == 0:
        parent = world.spawn(Transform(), Lifetime(0.1))
        if world.tick % 14:
            world.spawn(Transform(), Parent(world.spawn(Transform(), Parent(parent))))


def test_children_go_with_their_parents_as_in_single_ticks():
    task = task_with(lambda: [raising_families])
    envs, at_rest = started(task)
    for step in range(1, 9):
        envs.step(at_rest)
        assert envs.state_hash(0) == hash_after(task, 8 * step)
    assert len(envs._own._slots[0].episodes.world.rows(Parent)) == 2


def test_an_error_within_a_step_is_raised_and_its_world_can_start_again():
    @system
    def failing(pose: Transform, world: World):
        pose.position[0] = 1 / (13 - world.tick)

    envs, at_rest = started(task_with(lambda: [failing]), 2)
    envs.step(at_rest)
    with pytest.raises(ZeroDivisionError):
        envs.step(at_rest)
    assert envs._own._slots[0].episodes.round.ticks == 14
    envs.reset(seed=3)
    assert envs.step(at_rest)[0][:, 0] == pytest.approx([1 / 6] * 2)


@pytest.mark.parametrize(
    "parts",
    [
        [1, True, np.float64(2.5), (np.int64(3), 4.0)],
        [np.arange(6.0).reshape(2, 3), (np.ones(2), np.zeros(2))],
        [np.arange(6.0).reshape(2, 3).T, np.arange(3), np.ones(2, np.float32), np.ones(1, ">f8")],
        ([[1.0, 2.0], [3.0, 4.0]], []),
        np.arange(4.0).reshape(2, 2),
    ],
)
def test_an_observation_is_joined_as_numpy_joins_it(parts):
    envs, at_rest = started(task_with(list, observe=lambda self, world, player: parts), 2)
    assert envs.step(at_rest)[0].tolist() == [np.concatenate(parts, axis=None).tolist()] * 2


@pytest.mark.parametrize("more", [-1, 1])
def test_an_observation_of_another_length_is_refused(more):
    envs, at_rest = started(
        task_with(list, observe=lambda self, world, player: [[0.0] * (2 + more * (world.tick > 0))])
    )
    with pytest.raises(EngineError, match=f"in tick 8, Trial.observe gave {2 + more} numbers, where it first gave 2"):
        envs.step(at_rest)
