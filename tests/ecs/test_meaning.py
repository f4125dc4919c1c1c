"""Components and systems behave as the same plain Python does."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytest

from engine import Body, EngineError, Plugin, System, Transform, Vec3, World, system
from engine.ecs import stored
from engine.physics import MovementPlugin
from tests.ecs import object_programs


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 1000), marks=pytest.mark.slow)])
def test_generated_programs_about_objects_do_what_they_do_on_plain_dataclasses(seeds, tmp_path):
    by_python, turns = np.sum([object_programs.compare(seed, tmp_path) for seed in seeds], axis=0)
    assert by_python < 0.7 * turns


@dataclass(order=True)
class Ranked:
    score: int = 0
    place: Vec3 = (0.0, 0.0, 0.0)
    note: str = field(default="", compare=False)


@dataclass(eq=False)
class Soldier:
    points: int = 10


@dataclass(frozen=True)
class Cell:
    at: Vec3 = (1.0, 2.0, 3.0)


def test_a_spawned_dataclass_keeps_its_equality_order_and_hash(world):
    def facts():
        compared = [(a == b, a != b, a < b, a >= b) for a in ranked for b in [*ranked, Ranked(1)]]
        return compared, soldiers[0] == soldiers[1], soldiers.index(soldiers[1]), hash(cell), cell in {Cell()}

    ranked, soldiers, cell = [Ranked(1, note="a"), Ranked(1, (0, 0, 1)), Ranked(0)], [Soldier(), Soldier()], Cell()
    before = facts()
    for component in (*ranked[:2], *soldiers, cell):
        world.spawn(component)
    assert facts() == before


def test_the_type_of_a_component_stands_for_its_class(world):
    entity = world.spawn(soldier := Soldier())
    cls = type(soldier)
    assert cls == Soldier and {Soldier: 1}[cls] and isinstance(Soldier(), cls) and type(cls(3)) is Soldier
    assert world.get(entity, cls) is soldier and len(world.query(cls)) == 1
    world.remove(entity, cls)
    assert not world.has(entity, Soldier) and world.get(world.spawn(Soldier(4)), Soldier).points == 4


def test_classes_from_one_factory_need_names_of_their_own(world):
    def team(name=None):
        @dataclass
        class Team:
            score: int = 0

        return stored(name)(Team) if name else Team

    world.spawn(team()())
    for use in (world.spawn, world.set_resource, world.emit):
        with pytest.raises(EngineError, match="both called"):
            use(team()())
    red, blue = team("test.Red"), team("test.Blue")
    world.spawn(red(), blue())
    assert len(world.rows(red, blue)) == 1


def test_a_batch_takes_text_for_all_or_for_each(world):
    world.spawn_batch(2, Ranked(note=["Ann", "Bob"]))
    world.spawn_batch(2, Ranked(note="Cy"))
    assert [one.note for _, one in world.each(Ranked)] == ["Ann", "Bob", "Cy", "Cy"]
    with pytest.raises(EngineError, match="one value or 3 of them"):
        world.spawn_batch(3, Ranked(note=["Ann", "Bob"]))


def test_assigning_a_vector_leaves_the_old_one_with_whoever_read_it(world):
    world.spawn(pose := Transform((1, 2, 3), scale=(4, 5, 6)))
    pose.position, pose.scale = pose.scale, pose.position
    old = pose.position
    pose.position = (7, 8, 9)
    assert (old.tolist(), pose.scale.tolist(), pose.position.tolist()) == ([4, 5, 6], [1, 2, 3], [7, 8, 9])


def test_a_view_kept_outside_the_world_stays_live(world):
    world.add_plugins(MovementPlugin())
    world.spawn(pose := Transform(), Body(velocity=(60, 0, 0)))
    view = pose.position
    world.step()
    pose.position = (5, 0, 0)
    world.step()
    assert view.tolist() == [6, 0, 0]


@dataclass
class Keeper:
    kept: Any = None


KEEPING = {
    "a resource": lambda world, pose: setattr(world.resource(Keeper), "kept", [pose.position]),
    "a list": lambda world, pose: world.resource(Keeper).kept.append(pose.position),
    "a slice": lambda world, pose: world.resource(Keeper).kept.append(pose.position[:2]),
    "a column": lambda world, pose: world.resource(Keeper).kept.append(world.columns(Transform).position[0]),
    "a tuple": lambda world, pose: setattr(world.resource(Keeper), "kept", (pose.position, 1)),
    "a field": lambda world, pose: world.spawn(Keeper([pose.position, *range(40)])),
    "an event": lambda world, pose: world.emit(Keeper([pose.position])),
}


@pytest.mark.parametrize("keep", KEEPING.values(), ids=KEEPING)
def test_a_view_that_a_system_keeps_in_the_state_becomes_a_copy_at_once(world, keep):
    @system(phase="input", compiled=False)
    def keeping(pose: Transform, world: World):
        keep(world, pose)

    world.add_plugins(MovementPlugin(), keeping)
    world.spawn(Transform((1, 0, 0)), Body(velocity=(60, 0, 0)))
    world.set_resource(Keeper([]))
    world.step()
    keepers = [world.resource(Keeper), *(one for _, one in world.each(Keeper)), *world.events(Keeper)]
    assert [one.kept[0][0] for one in keepers if one.kept] == [1]


@dataclass
class Health:
    points: float

    def __post_init__(self):
        self.most, self.hits, self.show = self.points, [], str.upper


@pytest.mark.parametrize("take", [World.snapshot, World.checkpoint])
def test_attributes_besides_fields_and_components_that_are_held_come_back(world, take):
    entity = world.spawn(health := Health(5.0))
    batch = world.spawn_batch(2, Health(np.array([1.0, 2.0])))
    health.points, health.most = 1.0, 6.0
    health.hits.append("axe")
    world.set_resource(Keeper(health))
    (other := World(max_entities=8)).restore(take(world))
    back = other.get(entity, Health)
    assert (back.points, back.most, back.hits, back.show) == (1.0, 6.0, ["axe"], str.upper)
    assert other.resource(Keeper).kept is back and other.state_hash() == world.state_hash()
    assert [other.get(one, Health).most for one in batch.tolist()] == [1.0, 2.0]
    assert dataclasses.replace(back, points=2.0).most == 2.0


CELL = """
@system
def mover(pose: Transform):
    pose.position[AXIS] += 1

class Counting(System):
    def process(self, dt):
        self.world.stats[AXIS] += 1

class Bundle(Plugin):
    def systems(self):
        return [Counting()]

world.add_plugins(mover, Bundle())
"""


@pytest.mark.filterwarnings("ignore:.*runs as Python")
def test_a_system_or_plugin_that_is_defined_again_replaces_the_old(world):
    notebook = {"__name__": "notebook", "world": world, "system": system, "System": System, "Plugin": Plugin}
    world.spawn(pose := Transform())
    for axis in "012":
        exec(CELL.replace("AXIS", axis), notebook := notebook | {"Transform": Transform})
    world.step()
    assert pose.position.tolist() == [0, 0, 1] and world.stats == {2: 1} and len(world.systems) == 2


def test_systems_from_one_factory_all_run(world):
    def pushing(axis):
        @system
        def push(pose: Transform):
            pose.position[axis] += 1

        return push

    world.spawn(pose := Transform())
    world.add_plugins(pushing(0))
    world.add_plugins(pushing(1))
    world.step()
    assert pose.position.tolist() == [1, 1, 0]
