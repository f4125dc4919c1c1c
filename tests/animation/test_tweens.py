import math
from dataclasses import dataclass

import numpy as np
import pytest

from engine import EngineError, Model, Transform, World, math3d
from engine.animation import (
    EASINGS,
    Despawn,
    Emit,
    Sequence,
    Timer,
    TimerFinished,
    Together,
    Tween,
    TweenFinished,
    TweenPlugin,
    Wait,
    eased,
)
from engine.scene import Environment


@dataclass
class Rang:
    count: int = 0


@pytest.fixture(autouse=True)
def plugin(world):
    world.add_plugins(TweenPlugin())


def ticks_of(world, cls, ticks):
    return [world.tick for _ in range(ticks) for _ in (world.step(), world.events(cls))[1]]


@pytest.mark.parametrize("easing", EASINGS)
def test_an_easing_runs_from_0_to_1_without_a_jump(easing):
    values = [eased(easing, t) for t in np.linspace(0, 1, 2001)]
    assert (values[0], values[-1]) == (0, 1) and np.abs(np.diff(values)).max() < 0.04


def test_easings_have_their_usual_values():
    usual = {"in_quad": 0.25, "out_cubic": 0.875, "out_sine": 0.5**0.5, "out_bounce": 0.765625, "out_back": 1.0876975}
    assert {name: eased(name, 0.5) for name in usual} == pytest.approx(usual)


def test_tweens_move_vectors_parts_turns_colours_and_whole_numbers(world):
    tweens = [
        Tween("Transform.position[1]", 8, easing="in_quad", relative=True),
        Tween("Transform.rotation", math3d.euler(math.pi / 2)),
        Tween("Transform.scale", 3),
        Tween("Model.tint", "black"),
        Tween("Rang.count", 10),
    ]
    world.spawn(pose := Transform((1, 1, 1)), model := Model(), rang := Rang(), Sequence([Together(tweens)]))
    assert not ticks_of(world, TweenFinished, 30)
    assert (*pose.position, *pose.scale, *model.tint, rang.count) == pytest.approx(
        (1, 3, 1, 2, 2, 2, 0.5, 0.5, 0.5, 1, 5)
    )
    assert pose.rotation == pytest.approx(math3d.euler(math.pi / 4))
    assert ticks_of(world, TweenFinished, 40) == [60] and pose.position[1] == 9 and not len(world.rows(Sequence))


def test_a_lone_tween_ends_exactly_and_removes_itself(world):
    entity = world.spawn(model := Model(), Tween("Model.glow", 0.3, 0.5, "out_elastic"))
    assert ticks_of(world, TweenFinished, 40) == [30] and model.glow == 0.3 and not world.has(entity, Tween)


def test_a_sequence_waits_moves_and_emits_across_a_save(world):
    steps = [Wait(0.5), Tween("Transform.position[0]", 1, 0.25, relative=True), Emit(Rang())]
    entity = world.spawn(Transform(), Sequence(steps, repeat=3))
    brief = world.spawn(Sequence([Wait(1), Despawn()]))
    assert ticks_of(world, Rang, 80) == [45] and not world.alive(brief)
    world.restore(world.snapshot())
    assert ticks_of(world, Rang, 100) == [90, 135] and world.get(entity, Transform).position[0] == pytest.approx(3)


def test_timers_do_not_drift_and_can_be_paused(world):
    world.spawn(timer := Timer(0.025, repeat=True))
    assert len(ticks_of(world, TimerFinished, 600)) == 400
    timer.paused = True
    world.spawn(Timer(1))
    assert ticks_of(world, TimerFinished, 200) == [660]


def test_an_endless_sequence_that_takes_no_time_does_not_hang(world):
    world.spawn(Sequence([Emit(Rang())], repeat=0))
    assert ticks_of(world, Rang, 3) == [1, 2, 3]


@pytest.mark.parametrize(
    ("field", "words"),
    [("Model.glw", "did you mean 'glow'"), ("Body.drag", "has no Body"), ("Model.mesh", "not a number"), ("x", "like")],
)
def test_a_field_that_cannot_be_tweened_is_named(world, field, words):
    with pytest.raises(EngineError, match=words):
        world.spawn(Model(), Tween(field, 1))
        world.step()


def test_tweens_of_different_fields_run_together_and_one_of_the_same_takes_its_place():
    world = World()
    world.add_plugins(TweenPlugin())
    entity, ended = world.spawn(Transform()), []
    world.add(entity, Tween("Transform.position[0]", 6, seconds=1))
    world.add(entity, Tween("Transform.scale", 9, seconds=1))
    world.add(entity, Tween("Transform.position[1]", 2, seconds=0.25))
    world.add(entity, Tween("Transform.scale[0]", 3, seconds=0.5))
    for _ in range(70):
        world.restore(world.snapshot())
        world.step()
        ended += [(world.tick, event.field) for event in world.events(TweenFinished)]
    pose = world.get(entity, Transform)
    assert (pose.position.tolist(), pose.scale.tolist()) == ([6, 2, 0], [3, 1, 1])
    assert ended == [(15, "Transform.position[1]"), (30, "Transform.scale[0]"), (60, "Transform.position[0]")]
    assert not world.has(entity, Tween)


def test_a_tween_changes_a_resource_and_leaves_no_entity():
    world = World()
    world.add_plugins(TweenPlugin())
    sky = world.set_resource(Environment(exposure=1, horizon="black"))
    world.spawn(Tween("Environment.exposure", 3, seconds=1))
    world.spawn(Tween("Environment.horizon", "white", seconds=1))
    for _ in range(30):
        world.step()
    assert (sky.exposure, *sky.horizon) == pytest.approx((2, 0.5, 0.5, 0.5, 1))
    for _ in range(30):
        world.step()
    assert (sky.exposure, len(world)) == (3, 0)


def test_a_number_that_may_be_none_is_tweened_once_it_is_set():
    world = World()
    world.add_plugins(TweenPlugin())
    sky = world.set_resource(Environment(hour=12))
    world.spawn(Tween("Environment.hour", 18, seconds=1, easing="linear"))
    for _ in range(30):
        world.step()
    assert sky.hour == pytest.approx(15)
    sky.hour = None
    with pytest.raises(EngineError, match="while it is None"):
        world.step()
