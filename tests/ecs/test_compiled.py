"""Compiled systems, against the same functions run by Python."""

import enum
import math
import runpy
import sys
import traceback
import types
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest

from engine import Actions, Body, Color, EngineError, Entity, Model, Transform, World, math3d, system
from engine.ecs import NOBODY, Name, Size3
from tests.ecs.programs import Noted, Tally, Thing, generated, outcome, populated


@pytest.mark.parametrize("seeds", [range(10), pytest.param(range(10, 400), marks=pytest.mark.slow)])
def test_generated_programs_give_the_same_bits_compiled_and_not(seeds, tmp_path):
    by_python = turns = 0
    for seed in seeds:
        program = generated(seed, tmp_path)
        (ours, some, _), (theirs, every, _) = outcome(program, False), outcome(program, True)
        assert ours == theirs, seed
        by_python, turns = by_python + some, turns + every
    assert by_python < turns / 2


class Mode(enum.Enum):
    WALK, RUN = "walk", "run"


class Gear(enum.IntEnum):
    LOW, HIGH = 1, 2


class Point(NamedTuple):
    x: float
    y: float


@dataclass
class Kind:
    speed: float
    offset: tuple = (0, 1, 0)

    def scaled(self, by):
        return self.speed * math.cos(by)


@dataclass
class Look:
    tint: Color = "white"
    size: Size3 = 1.0
    label: Name = ""
    level: int = 1

    @property
    def doubled(self):
        return 2 * self.level

    def grow(self, by=1):
        self.level += by


@dataclass
class Settings:
    mode: Mode = Mode.RUN
    goal: Point = field(default=Point(1, 2.5))
    limit: float | None = None
    walls: np.ndarray = field(default_factory=lambda: np.eye(6, dtype=bool))
    bytes: np.ndarray = field(default_factory=lambda: np.arange(200, 220, dtype=np.uint8))
    push: np.ndarray = field(default_factory=lambda: np.zeros(3))


KINDS = {"calm": Kind(1), "angry": Kind(2.5, (1, 0, 0))}
STAGES = [Kind(3.0), Kind(4.0), Kind(5.0)]
half = lambda x: x / 2  # noqa: E731


def furnished():
    world = populated()
    for entity in world.entities().tolist()[::2]:
        world.add(entity, Look())
    world.set_resource(Settings())
    world.set_resource(Actions()).advance({"left": 0.5, "jump": 1, "jump@3": 1})
    return world


def nearest(world, entity, place):
    best, least = None, math.inf
    for other, thing in world.each(Thing):
        if other != entity and (distance := math3d.length(thing.v - place)) < least:
            best, least = other, distance
    return best


def look_of(world, entity):
    return world.get(entity, Look) if world.has(entity, Look) else None


def catalogues(t: Thing):
    kind = KINDS[t.mood]
    t.x = kind.speed + STAGES[t.n % 3].scaled(t.y) + half(t.y) + (KINDS["calm"] if t.flag else kind).speed
    t.v += kind.offset


def methods_and_colours(t: Thing, look: Look):
    look.grow(by=look.doubled)
    look.tint, look.size = "red" if t.flag else "#00ff0080", t.x
    look.label = t.mood if look.level > 3 else "small"


def other_entities(t: Thing, entity: Entity, world: World):
    t.friend = nearest(world, entity, t.v) or NOBODY
    pull = np.zeros(3)
    for _, (other, look) in world.query(Thing, Look):
        pull = pull + (other.v - t.v) * look.level
    for n, other in enumerate(world.entities(Look)):
        pull[1] += n * world.get(other, Thing).x
    t.w = pull + world.get(world.first(Look), Thing).v
    if (look := look_of(world, t.friend)) is not None:
        look.level += 1


def vectors_that_outlive_their_turn(t: Thing):
    before, now = t.v.copy(), t.w.copy()
    for _ in range(7):
        before, now = now, (before + now) * 0.5
        now[0] += 1
    t.v, t.w = before, now


def resources(t: Thing, settings: Settings, actions: Actions):
    t.x += actions.axis("left", "right") + actions.player(t.n % 8 + 1).pressed("jump") + settings.goal.y
    t.n = Gear.HIGH if settings.mode is Mode.RUN and settings.mode != Mode.WALK else Gear.LOW
    t.y = int(settings.bytes[t.n]) + (settings.bytes[-1] - 200).item() + settings.walls[t.n, 2] + settings.walls[2][2]
    settings.limit = t.x if settings.limit is None else max(settings.limit, t.x)
    settings.push += t.v
    settings.walls[int(abs(t.x)) % 6, 0] = t.flag


def optional_and_matching(t: Thing, look: Look | None):
    match t.mood:
        case "angry" | "sad" if t.x > 0:
            t.n = 1
        case "calm":
            t.n = look.level if look else -1
        case _:
            t.n = 3


def loops_with_else(t: Thing, world: World, entity):
    for n in range(t.n, 6):
        if n * t.x > 2:
            break
    else:
        world.despawn(entity)
    t.v = [a * b for a, b in zip(t.v, reversed((1, 2, 3)))]


def test_a_draw_is_numpys_own():
    @system
    def drawing(t: Thing, rng):
        t.x, t.n, t.v = rng.uniform(-2, 5), rng.integers(3, 1000), rng.random(3)

    (world := populated()).add_system(drawing)
    world.step()
    rng = np.random.default_rng(3)
    expected = [(rng.uniform(-2, 5), rng.integers(3, 1000), *rng.random(3)) for _ in range(8)]
    assert [(t.x, t.n, *t.v) for _, t in world.each(Thing)] == expected and world.rng.integers(99) == rng.integers(99)


@pytest.mark.parametrize(
    "function",
    [
        catalogues, methods_and_colours, other_entities, vectors_that_outlive_their_turn, resources,
        optional_and_matching, loops_with_else,
    ],
)  # fmt: skip
def test_these_run_wholly_as_machine_code(function):
    (ours, by_python, told), (theirs, *_) = (outcome(system(function), switch, furnished) for switch in (False, True))
    assert (ours, by_python, told) == (theirs, 0, []) and len(ours) == 3 and ours[0] != furnished().state_hash()


def test_effects_come_in_the_order_of_rows_and_nothing_is_done_twice():
    @system
    def breeding(t: Thing, entity: Entity, world: World, tally: Tally):
        t.n += 100
        tally.count += 1
        for _ in range(5):
            t.w[0] = world.rng.random()
        if t.flag:
            world.emit(Noted(entity, t.n))
            world.remove(t.friend, Thing)
            t.friend = world.spawn(Thing(n=-1))

    (ours, by_python, told), (theirs, *_) = outcome(breeding, False, ticks=1), outcome(breeding, True, ticks=1)
    assert ours == theirs and by_python == len(told) == 1  # which has removed its own Thing


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("t.v[t.n + 3] = 9", IndexError),
        ("t.v[t.n - 4] = 9", IndexError),
        ("tally.grid[t.n, 8] = 9", IndexError),
        ("t.x = 1 / t.n", ZeroDivisionError),
        ("t.x = math.sqrt(t.n - 1)", ValueError),
        ("t.x = math.log(t.n)", ValueError),
        ("t.x = math.inf * t.n", EngineError),
        ("t.n = t.n + 0.5", EngineError),
        ("t.q = t.n, 0, 0, 0", EngineError),
        ("t.v = 1, 2", EngineError),
        ("t.speed = 1", EngineError),
        ("t.x = world.get(t.n, Thing).x", EngineError),
        ("t.x = missing", NameError),
        ("t.x = {'a': 1}[t.mood]", KeyError),
        ("assert t.n", AssertionError),
        ("raise RuntimeError", RuntimeError),
    ],
)
def test_an_error_is_pythons_own_at_the_makers_line_and_spoils_no_neighbour(line, error, tmp_path):
    head = "import math\nfrom engine import system\nfrom tests.ecs.programs import *\n@system\n"
    path = tmp_path / "faulty.py"
    path.write_text(f"{head}def faulty(t: Thing, tally: Tally, world):\n    t.y += 1\n    {line}\n")
    world = World(max_entities=8)
    first, second = world.spawn(Thing()), world.spawn(Thing())
    world.set_resource(Tally())
    world.add_system(runpy.run_path(str(path))["faulty"])
    with pytest.raises(error) as raised:
        world.step()
    assert [step.lineno for step in traceback.extract_tb(raised.tb) if step.filename == str(path)] == [7]
    assert (world.get(first, Thing), world.get(second, Thing)) == (Thing(y=1), Thing())


def test_what_cannot_be_compiled_runs_as_python_where_it_is_reached_and_its_line_is_named(capsys):
    def told(number):
        print(number)

    @system
    def counting(t: Thing):
        t.x += 1
        if t.flag:
            told(t.n)

    (world := populated()).add_system(counting)
    world.step()
    flagged, usage = [t.n for _, t in world.each(Thing) if t.flag], world.systems[0].usage
    assert capsys.readouterr().out.split() == list(map(str, flagged)) and len(flagged) / 8 <= usage.share
    assert list(usage.in_python) == [
        (
            __file__,
            told.__code__.co_firstlineno + 1,
            "print is called, which may have effects; if it has none, call it in a @pure helper",
        )
    ]
    assert outcome(counting, False)[0] == outcome(counting, True)[0]


def test_whole_numbers_of_any_size_stay_exact():
    @system
    def hashing(t: Thing):
        t.n = (t.n + 12345) * 6364136223846793005 % 1000003 + (1 << 40) * (1 << 20) // (1 << 50)

    @system
    def masking(t: Thing):
        mixed = (t.n + 12345) * 0xBF58476D1CE4E5B9 & 0xFFFFFFFFFFFFFFFF
        t.n, t.x = (mixed ^ mixed >> 31) % 1000003 + (1 << 62), mixed / 2**64

    assert outcome(hashing, False)[0] == outcome(hashing, True)[0]
    assert outcome(masking, False)[:2] == (outcome(masking, True)[0], 0)


def test_maths_means_math3ds_in_helpers_too():
    def helper(x):
        return math.sin(x) + np.exp(x) + abs(x) ** 1.3

    @system(compiled=False)
    def waving(t: Thing):
        t.y = helper(t.x)

    world, x = World(max_entities=2000), np.linspace(-9, 9, 2000)
    world.spawn_batch(2000, Thing(x))
    world.add_system(waving)
    world.step()
    assert (world.columns(Thing).y == math3d.sin(x) + math3d.exp(x) + math3d.power(abs(x), 1.3)).all()


def test_a_constant_or_a_helper_that_is_changed_takes_effect(world):
    speed, shape = 1, abs

    @system
    def moving(pose: Transform):
        pose.position += shape(speed)

    world.spawn(pose := Transform())
    world.add_system(moving)
    seen = []
    for speed, shape in [(1, abs), (-2.5, abs), (-2.5, float), (np.array([1.0, 2, 3]), abs), ((5, 0, 0), tuple)]:  # noqa: B007
        world.step()
        seen.append(pose.position[0])
    assert seen == [1, 3.5, 1, 2, 7]


def test_a_component_that_is_held_in_a_variable_is_the_one_in_the_world(world):
    world.warn_of_unserved = False
    world.spawn(leader := Body(drag=1))
    world.spawn_batch(3, Body())

    @system
    def following(body: Body):
        leader.drag += 1
        body.gravity = leader.drag

    world.add_system(following)
    world.step()
    assert world.columns(Body).gravity[:4].tolist() == [2, 3, 4, 5]


def test_a_name_that_must_be_looked_up_is_checked(world):
    @system
    def changing(model: Model):
        model.mesh = "sphere" if model.mesh == "cube" else "no such mesh.glb"

    world.spawn(model := Model("cube"))
    world.add_system(changing)
    world.step()
    with pytest.raises(EngineError, match="no such mesh"):
        world.step()
    assert model.mesh == "sphere"


SCORING = """
from dataclasses import dataclass
from engine import World, system

@dataclass
class Score:
    points: int = 0

@system
def scoring(world: World):
    if (score := world.find_resource(Score)) is not None:
        score.points += 1
"""


def test_a_copy_of_a_program_under_another_name_finds_its_own_resources(tmp_path, monkeypatch):
    for name in ("game.py", "copy_of_game.py"):
        (path := tmp_path / name).write_text(SCORING)
        program = types.ModuleType("__main__")
        program.__file__ = str(path)
        monkeypatch.setitem(sys.modules, "__main__", program)
        exec(compile(SCORING, path, "exec"), vars(program))
        world = World(max_entities=1)
        world.add_system(program.scoring)
        world.step()
        score = world.set_resource(program.Score())
        world.step()
        assert score.points == 1, name
