import copy
import math
import pickle
import random
import traceback
from dataclasses import dataclass, field

import pytest

from engine import EngineError, Entity, Model, Transform, World, math3d, script, system
from engine.animation import AnimationPlugin, Animator, Tween, TweenPlugin, clip_end, tween_end
from engine.content import Phrase
from engine.ecs import TimeScale
from engine.ecs.values import Decoder, Encoder
from engine.scripts import PENDING, Awaited, ScriptHandle, all_of, first_of, next_event, say, until, wait


@dataclass
class Knock:
    door: int = 0


@dataclass
class Log:
    lines: list = field(default_factory=list)


@dataclass
class Busy:
    handle: ScriptHandle


@pytest.fixture
def world():
    world = World(max_entities=64)
    world.set_resource(Log())
    return world


def log(world, *values):
    world.resource(Log).lines.append((world.tick, *values))


def played(world, ticks):
    """With a snapshot put back before each tick."""
    for _ in range(ticks):
        world.restore(world.snapshot())
        world.step()
    return world.resource(Log).lines


@script
async def nudge(world: World, door: Entity, by: float):
    await wait(0.25)
    world.get(door, Transform).position[0] += by
    return by


@script
async def haunt(world: World, door: Entity, words: list[str]):
    total = 0.0
    for n, word in enumerate(words):
        total += await nudge(world, door, len(word) + n)
    knock = await next_event(Knock)
    await until(lambda: world.tick >= 200 + total)
    log(world, total, knock)


@script
async def guarded(world, name, awaited_seconds):
    try:
        await wait(awaited_seconds)
        return name
    finally:
        log(world, name)


def test_a_script_waits_for_time_other_scripts_an_event_and_a_condition(world):
    door = world.spawn(Transform())
    handle = world.start(haunt, door, ["boo", "hiss"])
    places = [played(world, ticks) or world.get(door, Transform).position[0] for ticks in (14, 1, 14, 1)]
    assert places == [0, 3, 3, 8]
    world.emit(Knock(7))
    assert played(world, 200) == [(208, 8.0, Knock(7))]
    assert not handle.is_running(world)


@pytest.mark.parametrize("copy_of", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_of_a_world_runs_its_own(world, copy_of):
    door = world.spawn(Transform())
    world.start(haunt, door, ["boo"])
    played(other := copy_of(world), 15)
    assert [one.get(door, Transform).position[0] for one in (world, other)] == [0, 3]


def test_time_is_the_games(world):
    world.set_resource(TimeScale(0.5))
    world.start(guarded, "slow", 0.5)
    assert played(world, 70) == [(59, "slow")]


def test_a_loop_hears_each_event_that_it_asks_for_once(world):
    @script
    async def listening(world):
        while True:
            _, knock = await first_of(next_event(Knock, door=1), next_event(Knock, door=2))
            log(world, knock.door)

    @system
    def knocking(world: World):
        if world.tick == 1:
            for door in (1, 3, 2, 1):
                world.emit(Knock(door))

    world.add_plugins(knocking)
    world.emit(Knock(1))  # before it listens
    world.start(listening)
    assert played(world, 5) == [(2, 1), (2, 1), (2, 2)]


def test_the_first_of_several_stops_the_others_and_all_of_them_run_together(world):
    @script
    async def racing(world):
        log(world, await first_of(guarded(world, "long", 1), guarded(world, "short", 0.05)))
        log(world, await all_of(guarded(world, "b", 0.1), guarded(world, "a", 0.05), all_of()))

    world.start(racing)
    assert played(world, 70) == [(2, "short"), (2, "long"), (2, (1, "short")), (5, "a"), (8, "b"), (8, ["b", "a", []])]


def test_an_error_in_one_of_several_stops_the_others_and_can_be_caught(world):
    @script
    async def failing():
        await wait()
        raise KeyError("gone")

    @script
    async def trying(world):
        try:
            await all_of(guarded(world, "other", 1), failing())
        except KeyError as error:
            await wait()
            log(world, repr(error))

    world.start(trying)
    assert played(world, 3) == [(0, "other"), (1, "KeyError('gone')")]


def test_a_handle_in_a_component_stops_it_from_the_inside_out(world):
    @script
    async def outer(world):
        try:
            await guarded(world, "inner", 1)
        except Exception:
            log(world, "a stop is no error")
        finally:
            log(world, "outer")

    @script
    async def following(world, handle):
        await handle
        log(world, "after")

    entity = world.spawn(Busy(handle := world.start(outer)))
    world.start(following, handle)
    played(world, 2)
    for _ in range(2):
        world.get(entity, Busy).handle.stop(world)
    assert played(world, 70) == [(2, "inner"), (2, "outer"), (2, "after")]


def test_one_that_stops_itself_ends_at_its_next_wait(world):
    @script
    async def quitting(world):
        await wait()
        ScriptHandle(1).stop(world)
        await guarded(world, "begun", 1)
        log(world, "never")

    handle = world.start(quitting)
    assert played(world, 70) == [(0, "begun")]
    assert not handle.is_running(world)


def test_it_ends_with_its_entity(world):
    owner = world.spawn(Transform())
    world.start(guarded, "owned", math.inf, owner=owner)
    played(world, 3)
    world.despawn(owner)
    assert played(world, 3) == [(3, "owned")]
    with pytest.raises(EngineError, match="not in the world"):
        world.start(guarded, "late", 1, owner=owner)


def test_components_and_resources_that_it_holds_stay_the_worlds_own(world):
    @script
    async def holding(world, entity):
        pose, notes, stats, rng = world.get(entity, Transform), world.resource(Log), world.stats, world.rng
        await wait(0.05)
        pose.position[1] = 4
        notes.lines.append(rng is world.rng)
        stats["done"] += 1

    world.start(holding, entity := world.spawn(Transform()))
    world.restore(world.checkpoint())
    assert played(world, 3) == [True]
    assert (world.get(entity, Transform).position[1], world.stats["done"]) == (4, 1)


def test_a_system_starts_one_and_its_maths_and_draws_are_the_worlds():
    @script
    async def drawing(world, angle):
        await wait()
        log(world, random.random(), math.sin(angle))

    @system
    def starting(world: World):
        if world.tick == 0:
            world.start(drawing, 1e5)

    world = World(seed=4)
    world.set_resource(Log())
    world.add_plugins(starting)
    assert played(world, 3) == [(1, World(seed=4).rng.random(), math3d.sin(1e5))]


def test_a_wait_of_the_makers_own(world):
    @dataclass
    class Crowd(Awaited[int]):
        size: int

        def result(self, world):
            return len(world) if len(world) >= self.size else PENDING

    @script
    async def gathering(world):
        log(world, await Crowd(2))

    world.start(gathering)
    played(world, 2)
    world.spawn_batch(3, Transform())
    assert played(world, 2) == [(2, 3)]


def test_it_waits_for_tweens_and_for_a_clips_end(world):
    @script
    async def acting(world, robot):
        world.add(robot, Tween("Transform.position[0]", 1, seconds=0.5))
        world.add(robot, Tween("Transform.position[1]", 1, seconds=0.25))
        await tween_end(robot, "Transform.position[1]")
        log(world, "up")
        await tween_end(robot)
        log(world, "across")
        world.get(robot, Animator).play("Wave", loop=False)
        await clip_end(robot)
        log(world, "waved")

    world.add_plugins(TweenPlugin(), AnimationPlugin())
    world.start(acting, robot := world.spawn(Transform(), Model("examples/robot.glb"), Animator("Idle")))
    up, across, (tick, _) = played(world, 240)
    assert (up, across) == ((15, "up"), (30, "across"))
    assert (tick - 30) / 60 == pytest.approx(world.get(robot, Animator).time, abs=1 / 60)


def test_waiting_scripts_are_not_looked_at(world, monkeypatch):
    @script
    async def idling(door):
        await first_of(wait(100), next_event(Knock, door=door))

    handles = [world.start(idling, door) for door in range(300)]
    monkeypatch.setattr(Knock, "__eq__", lambda *_: pytest.fail("events are found by their fields"))
    looked, poll = [], type(idling(0))._poll
    monkeypatch.setattr(
        type(idling(0)), "_poll", lambda call, *rest, **more: looked.append(call) or poll(call, *rest, **more)
    )
    world.step()
    world.emit(Knock(17))
    world.step()
    assert len(looked) == 1
    assert [n for n, handle in enumerate(handles) if not handle.is_running(world)] == [17]


def test_an_error_has_the_makers_lines_and_ends_only_its_script(world):
    @script
    async def inner():
        await wait()
        return 1 / 0

    @script
    async def outer():
        await inner()

    world.start(outer)
    world.start(guarded, "other", 0.1)
    with pytest.raises(ZeroDivisionError) as caught:
        world.step()
    lines = [(one.name, one.line) for one in traceback.extract_tb(caught.tb) if one.filename == __file__]
    assert lines[-2:] == [("outer", "await inner()"), ("inner", "return 1 / 0")]
    assert played(world, 10)[0][1] == "other"


def test_nan_names_the_script(world):
    @script
    async def spoiling(world, entity):
        await wait()
        world.get(entity, Transform).position[0] = math.nan

    world.start(spoiling, world.spawn(Transform()))
    with pytest.raises(EngineError, match=r"after the script .*spoiling"):
        world.step()


def test_a_phrase_in_a_line_of_dialogue_can_still_be_translated_after_a_save(world):
    @script
    async def counting(world: World):
        await say("Guard", Phrase("You have {count} keys.", count=3))

    world.start(counting)
    world.step()
    world.restore(world.snapshot())
    world.step()
    assert b"You have {count} keys." in world.snapshot()
    again = Decoder({}).decode(Encoder().encode(Phrase("{name} waits.", name="Ada")))
    assert (again, again.template, again.values) == ("Ada waits.", "{name} waits.", {"name": "Ada"})
