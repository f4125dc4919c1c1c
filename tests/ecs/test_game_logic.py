"""What games do beyond arithmetic, in machine code: against Python's own run, and against plain dataclasses."""

import datetime
import gc
import os
import random
import subprocess
import sys
import threading
import time
import tracemalloc
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from benchmarks.workloads import report
from benchmarks.workloads.table import WORKLOADS
from engine import EngineError, Entity, Transform, Vec3, World, system
from engine.collision import Collider, Colliders, Neighbours, overlap, raycast, sweep
from engine.ecs import Events, Name, functions, uncompiled
from engine.ecs.compiled import driver, program
from engine.kernel import threads
from engine.kernel.waiting import while_compiling
from engine.navigation import find_path
from engine.physics import Character, Terrain
from engine.scene import Cue, gizmos
from tests.ecs import game_programs
from tests.ecs.programs import Noted, Thing, outcome, populated


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 600), marks=pytest.mark.slow)])
def test_generated_games_do_what_they_do_to_plain_dataclasses(seeds, tmp_path):
    usages = [game_programs.compare(seed, tmp_path) for seed in seeds]
    assert sum(one.in_python.total() for one in usages) < sum(one.turns for one in usages) / 2


@pytest.mark.parametrize("name", WORKLOADS)
def test_each_workload_runs_as_machine_code_and_gives_the_hash_that_python_does(name):
    compiled, in_python = (report.world_for(name, 130, compiled=switch) for switch in (True, False))
    for world in (compiled, in_python) * 35:
        world.step()
    assert compiled.state_hash() == in_python.state_hash()
    assert "logging" in name or all(one.usage.share < 0.01 for one in compiled.systems)


def wholly_compiled(function, make_world=populated):
    (ours, by_python, why), (theirs, *_) = (outcome(system(function), switch, make_world) for switch in (False, True))
    return (ours, by_python, why) == (theirs, 0, []) and len(ours) == 3


def among_rocks():
    world = populated()
    for n, entity in enumerate(world.entities().tolist()):
        world.add(entity, Transform((n * 1.5, 0, n % 3)), Collider(0.4, box=(0.2 * (n % 2), 0, 0)))
    world.spawn(Transform((4, -1, -3)), Character())
    world.warn_of_unserved = False
    return world


HILLS = Terrain("hills for tests", np.arange(20.0).reshape(4, 5) % 3, size=(20, 20))
OPEN = np.ones((8, 8), bool)


def rays(t: Thing, pose: Transform, entity: Entity, world: World):
    pose.position[2] += 0.4
    hit = raycast(world, pose.position, (1, 0, t.x), 30, ignore=entity)
    if hit is not None:
        t.friend, t.y, t.w = hit.entity, hit.distance, hit.point + hit.normal


def overlaps(t: Thing, pose: Transform, world: World):
    pose.position[0] -= 0.5
    t.n = len(overlap(world, pose.position, 2.0))
    for other in overlap(world, pose.position + t.v, radius=1.5):
        t.y += world.get(other, Transform).position[0]


def sweeps(t: Thing, pose: Transform, entity: Entity, world: World):
    hits = sweep(world, pose.position, (3.0, 0.0, 0.5), 0.3, ignore=entity)
    t.n = len(hits.entity)


def neighbours(t: Thing, pose: Transform, world: World):
    near = Neighbours(world, world.rows(Thing))
    t.n = sum(world.get(other, Thing).flag for other in near.within(pose.position, 3.0))


def paths_and_heights(t: Thing):
    path = find_path(OPEN, (0, 0), (abs(t.n), 5))
    t.n, t.y = len(path) if path else 0, HILLS.height_at(t.x * 3, t.v[2]) + path[-1][0]


def cues(t: Thing, world: World):
    world.emit(Cue("spark", t.v, direction=t.w * 2, scale=t.x))
    t.v[0] += 1


def of_the_random_module(t: Thing):
    t.x, t.n = random.gauss(1, 2) + random.uniform(-1, 1), random.randint(1, 6) + random.randrange(0, 10, 3)
    t.mood, t.y = random.choice(["calm", "sad"]), np.random.random() + random.expovariate(2)  # noqa: NPY002


@pytest.mark.parametrize(
    "function", [rays, overlaps, sweeps, neighbours, paths_and_heights, cues, of_the_random_module]
)
def test_the_engines_queries_are_called_from_machine_code(function):
    assert wholly_compiled(function, among_rocks)


def test_one_ray_or_sphere_finds_what_the_grid_finds():
    world, chance = among_rocks(), np.random.default_rng(1)
    for start, way in chance.uniform(-2, 8, (300, 2, 3)) * (1, 0.1, 0.5):
        ours, theirs = raycast(world, start, way - 1, 9), Colliders(world).raycast(start, way - 1, 9)
        assert (ours and np.hstack(ours).tolist()) == (theirs and np.hstack(theirs).tolist())
        assert overlap(world, start, 1.5).tolist() == Colliders(world).overlap(start, 1.5).tolist()


def test_a_query_sees_what_the_loop_has_moved_and_spawned(world):
    @dataclass
    class Seen:
        count: int = 0

    @system
    def gathering(pose: Transform, seen: Seen, world: World):
        pose.position = (0, 0, 0)
        seen.count = len(overlap(world, (0, 0, 0), 1))
        world.spawn(Transform(), Collider())

    seen = [Seen() for _ in range(4)]
    for n, one in enumerate(seen):
        world.spawn(Transform((10 + 10 * n, 0, 0)), Collider(), one)
    world.add_system(gathering)
    world.step()
    assert [one.count for one in seen] == [1, 3, 5, 7] and world.systems[0].usage.share == 0


def test_gizmos_are_drawn_where_things_were_at_the_call():
    @system
    def marking(t: Thing, world: World):
        gizmos.line(world, t.v, t.v + t.w, "red")
        t.v[0] += 1
        gizmos.sphere(world, t.v, 0.5)

    (world := populated()).add_system(marking)
    starts = [t.v.tolist() for _, t in world.each(Thing)]
    world.step()
    assert [one.segments[0, 0].tolist() for one in gizmos.showing(world)[::2]] == starts
    assert world.systems[0].usage.share == 0


def test_events_of_any_length_need_one_program():
    @system
    def hearing(notes: Events[Noted], world: World):
        for note in notes:
            world.get(note.entity, Thing).n += 1

    (world := populated()).add_system(hearing)
    first = world.first(Thing)
    world.get(first, Thing).n = 0
    for count in (0, 1, 5, 70, 3000):
        for _ in range(count):
            world.emit(Noted(first, 0.0))
        world.step()
    assert (world.get(first, Thing).n, world.systems[0].usage.share) == (3076, 0)
    assert len(world.systems[0]._programs()[1].all) == 1


@pytest.mark.parametrize("compiled", [True, False])
def test_random_is_the_worlds_generator_in_a_system_and_only_there(compiled):
    @system(compiled=compiled)
    def drawing(t: Thing):
        t.x, t.y = random.random(), random.betavariate(2, 3) if t.flag else np.random.rand()  # noqa: NPY002

    before, hashes = random.getstate(), []
    for _ in range(2):
        (world := populated()).add_system(drawing)
        world.step()
        hashes.append(world.state_hash())
    assert hashes[0] == hashes[1] and random.getstate() == before
    assert world.get(world.first(Thing), Thing).x == np.random.default_rng(3).random()
    drawing(Thing())
    assert drawing(Thing(flag=True)) is None and random.getstate() != before


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (time.time, "world.time"),
        (time.perf_counter, "world.time"),
        (datetime.datetime.now, "world.time"),
        (random.seed, "rng"),
    ],
)
def test_the_clock_and_seeding_are_refused(world, call, words):
    @system
    def waiting():
        call()

    world.add_system(waiting)
    with pytest.raises(EngineError, match=f"{call.__name__}.*{words}"):
        world.step()


@dataclass
class Mover:
    at: Vec3 = (0.0, 0.0, 0.0)
    pace: float = 1.0
    friend: Entity = 0


def lonely(mover: Mover, entity: Entity, world: World):
    mover.at[0] += 1 / mover.pace if mover.pace != 7 else 10**30 // 10**29
    mover.pace = (mover.pace * 3 + entity) % 1000 + 1
    if entity % 97 == 0:
        world.despawn(entity)


def sociable(mover: Mover, world: World):
    mover.pace += world.get(mover.friend, Mover).pace * 0.5 if world.alive(mover.friend) else 0


@pytest.mark.parametrize(("function", "is_shared"), [(lonely, True), (sociable, False)])
def test_entities_that_cannot_affect_each_other_use_all_cores_with_the_same_bits(function, is_shared, monkeypatch):
    def run(count):
        monkeypatch.setattr(program, "thread_count", lambda: count)
        monkeypatch.setattr(threads, "thread_count", lambda: count)
        world = World()
        ids = world.spawn_batch(5000, Mover(pace=np.arange(5000) % 13 + 1.0))
        world.columns(Mover).friend[:5000] = np.roll(ids, 1)
        world.add_system(system(function))
        for _ in range(4):
            world.step()
        return world.state_hash()

    used, real = set(), program.Program._run_part
    monkeypatch.setattr(program, "WORTH_A_THREAD", 1e-9)
    monkeypatch.setattr(functions, "WORTH_A_THREAD", 1e-9)
    monkeypatch.setattr(program.Program, "_run_part", lambda *given: used.add(threading.get_ident()) or real(*given))
    assert run(1) == run(3) and (len(used) > 1) == is_shared


@dataclass
class Hoard:
    things: list = field(default_factory=list)
    names: dict = field(default_factory=dict)
    best: object = None


def test_no_reference_is_lost_or_left_over_whether_an_entity_ends_or_bails_out(world):
    treasure = Noted(1, 2.0)

    @system
    def hoarding(hoard: Hoard, entity: Entity, world: World):
        hoard.things.append(treasure)
        hoard.names[f"key {entity}"], hoard.best = (treasure, entity * 1.5), treasure
        hoard.things = [one for one in hoard.things if one.value > 0][-2:]
        hoard.things.reverse()
        world.emit(Noted(entity, hoard.things.pop().value))
        try:
            hoard.best = 1 / (entity % 2)
        except ZeroDivisionError:
            hoard.best = treasure

    for _ in range(50):
        world.spawn(Hoard())
    world.add_system(hoarding)
    found = []
    tracemalloc.start()
    for _ in range(3):
        for _ in range(40):
            world.step()
        gc.collect()
        found.append((sys.getrefcount(treasure), tracemalloc.get_traced_memory()[0]))
    tracemalloc.stop()
    assert found[1][0] == found[2][0] and found[2][1] - found[1][1] < 8000


def test_one_turn_may_change_more_than_there_is_room_for_at_first(world):
    @dataclass
    class Field:
        cells: np.ndarray

    @system
    def filling(field: Field):
        for n in range(len(field.cells)):
            field.cells[n] += n

    world.set_resource(made := Field(np.zeros(600_000)))
    world.add_system(filling)
    world.step()
    assert (made.cells == np.arange(600_000)).all() and world.systems[0].usage.share == 0


def test_a_guess_that_proves_wrong_is_made_again_without_it(world):
    @system
    def doubling(hoard: Hoard):
        hoard.best = hoard.best + hoard.best if len(str(hoard.best)) < 9 else hoard.best

    hoards = [Hoard(best=1.5) for _ in range(3)]
    for hoard in hoards:
        world.spawn(hoard)
    world.add_system(doubling)
    world.step()
    hoards[1].best, hoards[2].best = "ab", (1,)
    world.step()
    assert [hoard.best for hoard in hoards] == [6.0, "abab", (1, 1)] and world.systems[0].usage.share == 0


def test_those_who_watch_a_component_hear_of_what_machine_code_adds_and_removes():
    heard = []

    def flipping(t: Thing, entity: Entity, world: World):
        world.emit(Noted(entity, 0.0))
        world.remove(entity, Mover) if world.has(entity, Mover) else world.add(entity, Mover())

    def watched():
        (world := populated()).add_system(
            system(lambda world: heard.append((world.added(Mover), world.removed(Mover))))
        )
        return world

    ours, theirs = (outcome(system(flipping), switch, watched)[0] for switch in (False, True))
    assert ours == theirs and heard[:3] == heard[3:] and len(heard[1][0]) == len(heard[2][1]) == 8


@dataclass
class Lamp:
    effect: Name = ""
    lit: bool = False


def test_a_later_process_knows_the_names_that_kept_code_chooses_between(tmp_path):
    (program := tmp_path / "lamps.py").write_text(
        "from engine import World, system\n"
        "from tests.ecs.test_game_logic import Lamp\n"
        "@system\n"
        "def glowing(lamp: Lamp):\n"
        "    lamp.effect = 'flame' if lamp.lit else 'smoke'\n"
        "world = World()\n"
        "world.add_plugins(glowing)\n"
        "lamps = [world.spawn(Lamp(lit=lit)) for lit in (True, False)]\n"
        "world.step()\n"
        "print(*(world.get(lamp, Lamp).effect for lamp in lamps))\n"
    )
    own = os.environ | {"CENTARI_CACHE": str(tmp_path / "cache"), "PYTHONPATH": str(Path(__file__).parents[2])}
    said = [subprocess.check_output([sys.executable, program], env=own, text=True) for _ in range(2)]
    assert said == ["flame smoke\n"] * 2


def test_what_only_a_rare_branch_needs_is_found_when_it_is_taken_and_is_then_fresh():
    prices = dict.fromkeys("abcdef", 1.0)

    def paying(thing: Thing, world: World):
        thing.x += 1
        if world.tick % 20 == 10 and thing.n == 1:
            thing.x += prices["a"] + prices["b"] + prices["c"] + prices["d"] + prices["e"] + prices["f"]

    world = World()
    world.add_plugins(system(paying))
    things = [world.get(world.spawn(Thing(x=0.0, n=n)), Thing) for n in range(3)]
    for tick in range(60):
        prices["a"] = 0.5 * tick
        world.step()
    assert [thing.x for thing in things] == [60, 60 + 15 + 5 + 15 + 25, 60]
    assert not world.systems[0].usage.in_python
    (code,) = world.systems[0]._programs()[1].all
    assert len(set(code.plan.masks)) > 1


def test_a_resource_that_comes_and_goes_is_found_without_compiling_again():
    def counting(thing: Thing, world: World):
        if lamp := world.find_resource(Lamp):
            thing.n += 1 + lamp.lit

    world = World()
    world.add_plugins(system(counting))
    thing = world.get(world.spawn(Thing(n=0)), Thing)
    for change in (dict, lambda: world.set_resource(Lamp(lit=True)), lambda: world.remove_resource(Lamp)):
        change()
        world.step()
    assert thing.n == 2
    assert len(world.systems[0]._programs()[1].all) == 1 and not world.systems[0].usage.in_python


def test_a_game_in_play_runs_a_large_system_as_python_rather_than_stop_to_compile_it_again(monkeypatch):
    gains = {"x": 1.0}

    def gaining(thing: Thing):
        thing.x += len(str(gains["x"]))

    world = World()
    world.add_plugins(system(gaining))
    thing, compiled = world.get(world.spawn(Thing(x=0.0)), Thing), []
    world.step()
    monkeypatch.setattr(driver, "_SECONDS_FOR_A_LETTER", 1.0)
    gains["x"] = "seven"
    with while_compiling(compiled.append):
        world.step()
    assert (thing.x, compiled, world.systems[0].usage.in_python.total()) == (8, [], 1)
    world.step()
    assert (thing.x, world.systems[0].usage.in_python.total()) == (13, 1)


@uncompiled
def celebrate(thing):
    thing.x = random.random()


def test_only_the_turns_that_call_an_uncompiled_helper_run_as_python():
    def cheering(thing: Thing):
        thing.n += 1
        if thing.n == 2:
            celebrate(thing)

    world = World(seed=4)
    world.add_plugins(system(cheering))
    thing = world.get(world.spawn(Thing(n=0)), Thing)
    for _ in range(4):
        world.step()
    assert (thing.n, thing.x) == (4, np.random.default_rng(4).random())
    assert [(why, count) for (_, _, why), count in world.systems[0].usage.in_python.items()] == [
        ("celebrate is marked as uncompiled", 1)
    ]


def test_a_built_in_class_method_does_not_make_a_system_compile_again():
    def listing(thing: Thing):
        thing.n = len(dict.fromkeys("aab"))

    world = World()
    world.add_plugins(system(listing))
    thing = world.get(world.spawn(Thing()), Thing)
    for _ in range(3):
        world.step()
    assert thing.n == 2 and len(world.systems[0]._programs()[1].all) == 1
