"""What is restored is what was saved, by every route."""

import collections
import copy
import datetime
import decimal
import enum
import multiprocessing
import pickle
import re
import sys
import types
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest

from engine import Body, EngineError, Entity, Model, System, Transform, World
from engine.ecs import Name, Vec3, stored
from engine.physics.body import move_bodies


class Suit(enum.Enum):
    HEARTS = 1


class Pair(NamedTuple):
    a: int
    b: Any


@dataclass
class Doubled:
    x: int

    def __post_init__(self):
        self.x *= 2
        self.square = self.x**2


@dataclass
class Pattern:
    text: str

    def __post_init__(self):
        self.text += "+"
        self.compiled = re.compile("a")


@dataclass
class Holder:
    anything: Any = None


@dataclass(slots=True)
class Follower:
    leader: Entity = 0
    notes: list[int] = field(default_factory=list)


class Churning(System):
    def process(self, dt):
        world = self.world
        world.spawn(Transform(), Body(world.rng.normal(size=3)), Model("cone"), Follower(world.first(Body)))
        for _, follower in world.each(Follower):
            follower.notes.append(world.tick)
        if world.rng.random() < 0.7:
            world.despawn(int(world.rng.choice(world.entities())))


VALUES = [
    {"z": 1, "a": 2}, {3: 1, 1: 2}, {(1, 2): "cell", (0, 5): "door"}, collections.Counter("hello"),
    collections.defaultdict(list, {1: [2]}), collections.OrderedDict(b=1, a=2), collections.deque([1, 2], 5),
    (1, (2, [3])), {1, "a", (2, 3)}, frozenset([4]), 1, 1.0, True, None, -0.0, 2**200, 1j, b"x", bytearray(b"y"),
    range(1, 9, 2), Suit.HEARTS, Pair(1, [Pair(2, None)]), np.float32(1.5), np.int64(3), np.arange(4, dtype="u1"),
    np.array(["a", "bc"]), np.array([[None, (1,)]], object), Path("a/b"), decimal.Decimal("1.10"),
    datetime.datetime(2020, 1, 2, 3), datetime.timedelta(1, 2), ["list", "looks", "tagged"],
]  # fmt: skip


def by_snapshot(world):
    (other := World(max_entities=64)).restore(world.snapshot())
    other.set_systems(type(system)() for system in world.systems)
    return other


def by_checkpoint(world):
    (other := World(max_entities=64)).restore(world.checkpoint())
    other.set_systems(type(system)() for system in world.systems)
    return other


each_route = pytest.mark.parametrize(
    "route", [by_snapshot, by_checkpoint, copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))]
)


def holding(value):
    world = World(max_entities=64)
    world.spawn(Holder(value))
    world.set_resource(Holder(copy.deepcopy(value)))
    return world


def busy(ticks=20):
    world = World(3, 64)
    world.set_systems([Churning(), move_bodies])
    for _ in range(ticks):
        world.step()
    return world


def hash_after(world, ticks):
    for _ in range(ticks):
        world.step()
    return world.state_hash()


@each_route
def test_every_kind_of_value_comes_back_with_its_type_and_order(route):
    for value in VALUES:
        other = route(world := holding(value))
        for back in (other.get(other.first(Holder), Holder).anything, other.resource(Holder).anything):
            assert back == value if isinstance(value, set) else repr(back) == repr(value)
            assert type(back) is type(value)
        assert other.state_hash() == world.state_hash()


def test_different_values_and_orders_hash_differently():
    values = [*VALUES, {"a": 2, "z": 1}, [1, (2, [3])], 0.0]
    assert len({holding(value).state_hash() for value in values}) == len(values)


@each_route
def test_a_nested_dataclass_is_not_initialised_again(route):
    doubled, pattern = route(holding([Doubled(1), Pattern("a")])).resource(Holder).anything
    assert (doubled.x, doubled.square, pattern.text, pattern.compiled.pattern) == (2, 4, "a+", "a")


@each_route
def test_what_was_one_object_stays_one(route):
    world, shared = World(max_entities=64), []
    shared.append(shared)
    world.spawn(Holder(shared))
    world.set_resource(Holder({"same": shared}))
    other = route(world)
    back = other.resource(Holder).anything["same"]
    assert back is other.get(other.first(Holder), Holder).anything is back[0] is not shared


def test_the_hash_tells_values_and_not_which_objects_are_shared():
    shared = [1]
    assert holding([shared, shared]).state_hash() == holding([[1], [1]]).state_hash()


@pytest.mark.parametrize("value", [print, object(), collections.defaultdict(lambda: 1), {1: [iter("")]}])
def test_what_cannot_come_back_is_refused_by_name(value, world):
    world.set_resource(Holder(value))
    with pytest.raises(EngineError, match=r"Holder\.anything cannot be saved"):
        world.snapshot()


def test_a_kept_view_of_a_column_is_a_copy(world):
    world.spawn(pose := Transform())
    world.set_resource(holder := Holder(pose.position))
    pose.position[0] = 1
    assert holder.anything.tolist() == [0, 0, 0]


@each_route
def test_a_twin_goes_on_as_the_original_does_and_apart_from_it(route):
    twin = route(world := busy())
    before, entity = world.state_hash(), twin.first(Body)
    assert hash_after(twin, 20) == busy(40).state_hash() and world.state_hash() == before
    twin.get(entity := twin.first(Body), Body).drag = 7
    assert twin.columns(Body).drag[entity % (1 << 24)] == 7


def test_a_world_goes_on_in_another_process():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(hash_after, (busy(), 20)) == busy(40).state_hash()


def test_a_checkpoint_can_be_gone_back_to_again_and_again():
    world, rng = busy(0), np.random.default_rng(0)
    kept = [(world.checkpoint(), hash_after(world, 0)) for _ in range(25) if hash_after(world, 1)]
    for n in rng.integers(20, size=30).tolist():
        world.restore(kept[n][0])
        assert world.state_hash() == kept[n][1] and hash_after(world, 4) == kept[n + 4][1]


def test_a_checkpoint_keeps_the_instances_of_entities_that_it_has(world):
    world.spawn(staying := Transform((1, 0, 0)))
    checkpoint = world.checkpoint()
    world.spawn(going := Transform((2, 0, 0)))
    staying.position[0] = 5
    world.restore(checkpoint)
    world.spawn(Transform((3, 0, 0)))
    assert (staying.position[0], going.position[0]) == (1, 2)


@pytest.fixture
def define(monkeypatch):
    """Runs source as a module of that name, as importing a changed file or running a notebook's cell again would."""

    def run(name, source):
        module = types.ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        vars(module).update(dataclass=dataclass, stored=stored, Name=Name, Vec3=Vec3)
        exec(source, vars(module))
        return module

    return run


def renamed(snapshot, old, new):
    """The snapshot as a program would have written it in which a module, or a class, had another name."""
    assert len(old) == len(new) and old.encode() in snapshot
    return snapshot.replace(old.encode(), new.encode())


@pytest.mark.parametrize("old_module", ["moving.aaaa", "lone_script"])
def test_a_moved_class_is_not_mistaken_for_the_engines(define, world, old_module):
    own = define("moving.bbbb", "@dataclass\nclass Body:\n    drag: float = 0.0").Body
    entity = world.spawn(own(2.0))
    (other := World(max_entities=4)).columns(Body)
    other.restore(renamed(world.snapshot(), "moving.bbbb", old_module))
    assert other.get(entity, own).drag == 2 and not other.has(entity, Body)


def test_a_class_that_is_gone_or_could_be_either_of_two_is_refused(define, world):
    world.spawn(define("either.a", "@dataclass\nclass Twin: pass").Twin())
    define("either.b", "@dataclass\nclass Twin: pass")
    with pytest.raises(EngineError, match=r"could be either\.a\.Twin or either\.b\.Twin"):
        World().restore(renamed(world.snapshot(), "either.a", "either.c"))
    with pytest.raises(EngineError, match=r"absent\.a\.Twin, which this program does not have"):
        World().restore(renamed(world.snapshot(), "either.a", "absent.a"))


def test_a_game_renames_and_migrates_its_own_component(define, world):
    old = define("quest.one", "@dataclass\nclass Hero:\n    hp: int\n    job: Name\n    at: Vec3").Hero
    entity = world.spawn(old(7, "cook", (1, 2, 3)), Holder([old(1, "page", (0, 0, 0))]))
    world.set_resource(old(3, "king", (0, 0, 0)))
    snapshot = renamed(world.snapshot(), "quest.one", "quest.old")
    source = """
def upgrade(fields, version):
    return {"life": fields["hp"] / 10, "title": fields["job"].title(), "height": float(fields["at"][1])}

@stored("quest.Knight", formerly=["quest.old.Hero"], version=2, migrate=upgrade)
@dataclass
class Knight:
    life: float
    title: Name
    height: float
    horse: bool = True
"""
    knight = define("quest.two", source).Knight
    (other := World(max_entities=4)).restore(snapshot)
    assert other.get(entity, knight) == knight(0.7, "Cook", 2.0)
    assert other.resource(knight) == knight(0.3, "King", 0.0)
    assert other.get(entity, Holder).anything == [knight(0.1, "Page", 0.0)]
    assert b"quest.two" not in other.snapshot()


def test_a_class_that_is_defined_again_finds_its_entities_and_resource(define, world):
    first = define("notebook", "@dataclass\nclass Coin:\n    worth: int = 1").Coin
    entity = world.spawn(first(5))
    world.set_resource(first(9))
    second = define("notebook", "@dataclass\nclass Coin:\n    worth: float = 1\n    shine: float = 0.5").Coin
    assert world.each(second) == [(entity, second(5.0, 0.5))] and world.resource(second) == second(9, 0.5)
    assert world.get(world.spawn(first(2)), second).worth == 2 and len(world.rows(first)) == 2
    third = define("notebook", "@dataclass\nclass Coin:\n    shine: float = 0.5").Coin
    with pytest.warns(UserWarning, match="Coin was defined again without worth"):
        assert len(world.rows(third)) == 2


def test_an_entity_field_lies_in_a_column_of_ids(world):
    follower = world.spawn(Follower(leader := world.spawn()))
    assert world.columns(Follower).leader[world.rows(Follower)].tolist() == [leader]
    with pytest.raises(EngineError, match=r"Follower\.leader"):
        world.get(follower, Follower).leader = 1.5
