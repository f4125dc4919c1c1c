from dataclasses import asdict, dataclass, field, replace

import esper
import numpy as np
import pytest

from engine import Body, EngineError, Model, System, Transform, Vec3, World
from engine.ecs import NOBODY, Lifetime, Name, row_of, system
from engine.ecs.lifetime import count_down_lifetimes


@dataclass
class Thing:
    weight: float = 1.0
    count: int = 0
    on: bool = False
    place: Vec3 = (0, 0, 0)
    kind: Name = ""
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Slotted:
    value: float = 0.0


@dataclass
class Tag:
    pass


class Calling(System):
    def __init__(self, call):
        self.call = call

    def process(self, dt):
        self.call()


def test_an_instance_and_its_columns_are_the_same_data(world):
    thing = Thing(2.0, 3, True, (1, 2, 3), "rock")
    row = row_of(world.spawn(thing))
    columns = world.columns(Thing)
    thing.place += (1, 1, 1)
    columns.weight[row] *= 4
    assert columns.place[row].tolist() == [2, 3, 4]
    assert (thing.weight, thing.count, thing.on, thing.kind) == (8.0, 3, True, "rock")
    assert [type(value) for value in (thing.weight, thing.count, thing.on)] == [float, int, bool]


def test_dataclass_functions_give_copies(world):
    thing = Thing(place=(1, 2, 3), notes=["a"])
    world.spawn(thing)
    copied, table = replace(thing, count=7), asdict(thing)
    thing.place[0] = 9
    assert type(copied) is Thing and copied.count == 7
    assert copied.place.tolist() == table["place"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("cls", [Thing, Slotted])
def test_a_despawned_component_keeps_its_values_when_its_row_is_reused(world, cls):
    first = cls(5.0)
    entity = world.spawn(first)
    world.despawn(entity)
    second = world.spawn(cls(6.0))
    assert row_of(second) == row_of(entity) and second != entity
    assert type(first) is cls and next(iter(asdict(first).values())) == 5.0
    assert not world.alive(entity)


def test_queries_match_a_dictionary_of_sets_under_random_changes(world):
    rng, model, kinds = np.random.default_rng(0), {}, (Thing, Slotted, Tag)
    for _ in range(600):
        cls, roll = kinds[rng.integers(3)], rng.random()
        entity = list(model)[rng.integers(len(model))] if model else None
        if entity is None or roll < 0.3:
            model[world.spawn(cls())] = {cls}
        elif roll < 0.35:
            model |= {new: {cls} for new in world.spawn_batch(3, cls()).tolist()}
        elif roll < 0.6:
            world.add(entity, cls())
            model[entity].add(cls)
        elif roll < 0.7:
            world.remove(entity, cls)
            model[entity].discard(cls)
        else:
            world.despawn(entity)
            del model[entity]
        wanted = sorted((e for e, has in model.items() if Thing in has and Tag not in has), key=row_of)
        assert world.entities(Thing, without=Tag).tolist() == wanted
        assert {e for e, _ in esper.get_components(Thing, Tag)} == {e for e, h in model.items() if {Thing, Tag} <= h}
        assert len(world) == len(model)


def test_a_batch_takes_one_value_or_one_each(world):
    entities = world.spawn_batch(3, Thing(weight=[1, 2, 3], place=(4, 5, 6), kind=["a", "b", "a"]))
    things = [world.get(entity, Thing) for entity in entities]
    things[0].notes.append("only mine")
    assert [(t.weight, t.kind, t.place[2], len(t.notes)) for t in things] == [
        (1, "a", 6, 1),
        (2, "b", 6, 0),
        (3, "a", 6, 0),
    ]


def test_despawning_in_a_system_makes_no_other_miss_its_turn(world):
    entities, seen = world.spawn_batch(6, Tag()).tolist(), []

    def visit():
        for entity, _ in esper.get_component(Tag):
            seen.append(entity)
            world.despawn(entity)
            esper.delete_entity(entity)

    world.add_system(Calling(visit))
    world.step()
    world.despawn(entities)
    assert seen == entities and len(world) == 0


def test_systems_run_in_the_stated_order_and_late_ones_last(world):
    class Early(Calling):
        pass

    world.set_systems([count_down_lifetimes])
    world.add_system(second := Calling(list))
    world.add_system(first := Early(list), before=Calling)
    assert world.systems[:2] == (first, second) and world.systems[2].function is count_down_lifetimes.function
    world.step()
    assert list(world.system_seconds) == ["Early", "Calling", "count_down_lifetimes"]


def test_an_event_reaches_each_system_once_and_in_order(world):
    heard = []
    world.add_system(Calling(lambda: heard.append(len(world.events(Slotted)))))
    world.add_system(Calling(lambda: [world.emit(Slotted(n)) for n in (1, 2) if world.tick == 0]))
    world.add_system(Calling(lambda: heard.append([event.value for event in world.events(Slotted)])))
    world.step()
    world.step()
    assert heard == [0, [1, 2], 2, []]


def test_a_lifetime_of_one_second_is_sixty_ticks(world):
    world.add_system(count_down_lifetimes)
    entity = world.spawn(Lifetime(1.0))
    while world.alive(entity):
        world.step()
    assert world.tick == 60


def test_two_worlds_stay_apart_under_esper():
    worlds, counts = [World(max_entities=8), World(max_entities=8)], []
    for size, world in enumerate(worlds, 1):
        world.spawn_batch(size, Tag())
        world.add_system(Calling(lambda: counts.append(len(esper.get_component(Tag)))))
    for world in worlds * 2:
        world.step()
    assert counts == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda w: w.spawn(Tag(), Model("cueb")), "did you mean 'cube'"),
        (lambda w: w.spawn(Tag(), Model("missing.glb")), "no such file"),
        (lambda w: w.spawn(Tag(), Transform(position=(1, 2))), "Transform.position"),
        (lambda w: w.spawn(Tag(), Transform(position=(0, np.nan, 0))), "NaN"),
        (lambda w: w.spawn(Transform(rotation=(0, 0, 0, 0))), "all zeros"),
        (lambda w: w.spawn_batch(2, Body(velocity=np.zeros((3, 3)))), "2 rows"),
        (lambda w: w.spawn(Tag), "pass an instance"),
        (lambda w: w.spawn("text"), "@dataclass"),
        (lambda w: w.spawn(Tag(), Tag()), "only one Tag"),
        (lambda w: w.spawn_batch(1 << 20, Tag()), "max_entities"),
        (lambda w: w.get(12345, Tag), "not in the world"),
        (lambda w: w.get(w.first(Thing), Tag), "has no Tag"),
        (lambda w: w.despawn(NOBODY), "never in this world"),
        (lambda w: setattr(w.get(w.first(Thing), Thing), "wieght", 1), "did you mean 'weight'"),
        (lambda w: setattr(w.get(w.first(Thing), Thing), "count", 1.5), "Thing.count"),
        (lambda w: setattr(w.columns(Thing), "weight", np.zeros(3)), "cannot be replaced"),
        (lambda w: w.resource(Tag), "set_resource"),
    ],
)
def test_bad_use_is_named_and_leaves_the_world_whole(world, misuse, words):
    world.spawn(Thing())
    before = world.state_hash()
    with pytest.raises(EngineError, match=words):
        misuse(world)
    assert world.state_hash() == before


@pytest.mark.parametrize("seed", [-1, 0.5, None])
def test_a_seed_that_would_not_repeat_is_refused(seed):
    with pytest.raises(EngineError, match="a seed is a whole number"):
        World(seed, 4)


def test_a_rotation_of_huge_numbers_keeps_its_direction(world):
    @system
    def set_huge(pose: Transform):
        pose.rotation = (3e200, 0, 0, 4e200)

    one = world.spawn(Transform(rotation=(0, 3e200, 0, 4e200)))
    assert world.get(one, Transform).rotation == pytest.approx((0, 0.6, 0, 0.8))
    many = world.spawn_batch(2, Transform(rotation=np.array([(0, 0, 3e200, 4e200), (0, 0, 0, 0.5)])))
    assert np.array([world.get(entity, Transform).rotation for entity in many]) == pytest.approx(
        np.array([(0, 0, 0.6, 0.8), (0, 0, 0, 1)])
    )
    world.set_systems([set_huge])
    world.step()
    assert world.get(one, Transform).rotation == pytest.approx((0.6, 0, 0, 0.8))
