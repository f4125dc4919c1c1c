"""Where machine code takes a short way, it still does what the function's Python does."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pytest

from engine import Transform, World, math3d, system
from engine.ecs import Events, Resource


@dataclass
class Cell:
    given: float = 0.0
    first: float = 0.0
    second: float = 0.0
    count: int = 0
    thing: Any = None


@dataclass
class Tally:
    count: int = 0
    places: list = field(default_factory=list)


@dataclass
class Note:
    about: Any


def run(function, *cells, resource=None):
    world = World()
    entities = [world.spawn(cell, Transform()) for cell in cells]
    if resource:
        world.set_resource(resource)
    world.add_system(function)
    for _ in range(3):
        world.step()
    return world, [world.get(entity, Cell) for entity in entities]


def test_the_sine_and_cosine_of_a_small_angle_have_the_usual_bits():
    @system
    def turning(cell: Cell):
        cell.first, cell.second = math3d.sin(cell.given), math3d.cos(cell.given)

    angles = [0.0, -0.0, 5e-324, 0.78, -0.7799999, *np.random.default_rng(0).uniform(-1, 1, 500).tolist()]
    world, cells = run(turning, *map(Cell, angles))
    assert [(cell.first.hex(), cell.second.hex()) for cell in cells] == [
        (math3d.sin(angle).hex(), math3d.cos(angle).hex()) for angle in angles
    ]
    assert not world.systems[0].usage.in_python


def test_a_resource_that_one_entity_sets_is_what_the_next_one_gets():
    @system
    def counting(cell: Cell, tally: Resource[Tally], world: World):
        cell.count = tally.count
        world.set_resource(Tally(tally.count + 1))

    world, cells = run(counting, Cell(), Cell(), Cell(), resource=Tally())
    assert [cell.count for cell in cells] == [6, 7, 8] and world.resource(Tally).count == 9
    assert not world.systems[0].usage.in_python


def test_a_resource_is_there_as_soon_as_it_is_set():
    @system
    def founding(cell: Cell, world: World):
        if world.find_resource(Tally) is None:
            world.set_resource(Tally(10)).count += 1
        cell.count = world.resource(Tally).count

    assert [cell.count for cell in run(founding, Cell(), Cell())[1]] == [11, 11]


def test_neither_a_resource_nor_an_event_keeps_a_view():
    @system
    def noting(cell: Cell, pose: Transform, world: World):
        world.set_resource(Tally(0, [cell.thing]))
        world.emit(Note(cell.thing))

    numbers = np.zeros((2, 3))
    world, (cell,) = run(noting, Cell(thing=numbers[0]))
    numbers += 1
    assert world.events(Note)[0].about.tolist() == [0, 0, 0] and cell.thing is world.resource(Tally).places[0]


def test_an_attribute_is_read_afresh_after_it_has_changed_in_any_way():
    @system
    def rereading(cell: Cell):
        cell.first = cell.thing.count
        cell.count += 1
        if isinstance(cell.thing, Tally):
            cell.thing.count += 1
        cell.second = cell.thing.count

    shared, world = Tally(), World()
    cells = [world.get(world.spawn(Cell(thing=shared)), Cell) for _ in range(3)]
    cells[2].thing = cells[2]
    world.add_system(rereading)
    for _ in range(3):
        world.step()
    assert [(cell.first, cell.second) for cell in cells] == [(4, 5), (5, 6), (2, 3)]


def test_a_new_generator_and_a_new_tick_count_at_once():
    @system
    def drawing(cell: Cell, world: World):
        cell.first, cell.count = world.rng.random(), world.tick

    world, (cell,) = run(drawing, Cell())
    world.rng, world.tick = np.random.default_rng(5), 40
    world.step()
    assert (cell.first, cell.count, world.tick) == (np.random.default_rng(5).random(), 40, 41)


def test_a_list_of_events_that_a_system_keeps_stays_as_it_was():
    kept = []

    @system
    def keeping(notes: Events[Note], world: World):
        kept.append(notes)
        if world.tick == 1:
            world.emit(Note(1))

    world = World()
    world.add_system(keeping)
    for _ in range(5):
        world.step()
    assert list(map(len, kept)) == [0, 0, 1, 0, 0]


@pytest.mark.parametrize("has_a_cell", [False, True])
def test_a_system_is_prepared_and_waits_for_what_it_needs(has_a_cell):
    prepared = []

    @system(needs=Cell, prepare=prepared.append)
    def counting(world: World):
        world.stats["runs"] += 1

    world, _ = run(counting, *[Cell()] * has_a_cell)
    world.systems[0].prepare()
    assert prepared == [world] and world.stats["runs"] == 3 * has_a_cell


def count_once(world: World):
    world.stats["turns"] += 1


def count_each(cell: Cell, world: World):
    world.stats["turns"] += 1


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(("function", "turns"), [(count_once, 1), (count_each, 2)])
def test_a_system_runs_only_while_some_entity_has_what_it_needs(function, turns, compiled):
    world = World()
    world.add_system(system(needs=Transform, compiled=compiled)(function))
    world.spawn_batch(2, Cell())
    for spell in (1, 2, 3):
        needed = world.spawn(Transform())
        for _ in range(4):
            world.step()
        world.despawn(needed)
        for _ in range(4):
            world.step()
        assert world.stats["turns"] == 4 * turns * spell


@dataclass
class Total:
    count: int = 0


def add_to_total(cell: Cell, total: Total, world: World):
    world.set_resource(Total(total.count + 1))
    cell.count = total.count
    if cell.given:
        print(end="")  # which gives this entity's turn to Python


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("printing", [(0, 0, 0), (0, 1, 0), (1, 1, 0)])
def test_a_resource_that_one_entity_replaces_is_given_to_the_next(printing, compiled):
    world = World()
    world.add_system(system(compiled=compiled)(add_to_total))
    world.set_resource(Total())
    cells = [world.get(world.spawn(Cell(given=one)), Cell) for one in printing]
    for tick in range(4):
        world.step()
        assert [cell.count for cell in cells] == [3 * tick, 3 * tick + 1, 3 * tick + 2]


def test_a_system_that_only_loops_over_events_misses_none_and_any_other_runs_without_them():
    @system
    def counting(cell: Cell, notes: Events[Note]):
        for note in notes:
            cell.count += note.about

    @system
    def waiting(cell: Cell, notes: Events[Note]):
        for _ in notes:
            break
        else:
            cell.first += 1

    world = World()
    cell = world.get(world.spawn(Cell()), Cell)
    world.add_system(counting)
    world.add_system(waiting)
    for tick in range(12):
        if tick % 4 == 3:
            world.emit(Note(tick))
        world.step()
    assert (cell.count, cell.first) == (3 + 7 + 11, 9)


def test_a_variable_that_a_loop_sets_is_compared_in_machine_code():
    @system
    def counting_changes(cell: Cell):
        last, word, cell.first, cell.second = None, None, 0.0, 0.0
        for n in range(cell.count):
            cell.first += last != n // 2
            cell.second += (word == "odd") + 10 * (last == word)
            last, word = n // 2, "odd" if n % 2 else "even"

    world, cells = run(counting_changes, Cell(count=0), Cell(count=1), Cell(count=7))
    assert [(cell.first, cell.second) for cell in cells] == [(0, 0), (1, 10), (4, 13)]
    assert not world.systems[0].usage.in_python


@dataclass
class Pair:
    first: Any
    second: Any


def keeping_one_twice(cell: Cell, world: World):
    way = np.array([cell.given, 0.0, 0.0])
    world.set_resource(Pair(way, way))


def keeping_one_in_two_places(cell: Cell, world: World):
    cell.thing = way = np.array([cell.given, 0.0, 0.0])
    world.set_resource(Pair(way, None))


def keeping_a_slice_too(cell: Cell, world: World):
    way = np.array([cell.given, 0.0, 0.0])
    world.set_resource(Pair(way[:2], way))


def keeping_a_row_twice(cell: Cell, world: World):
    ways = np.zeros((9, 3))
    world.set_resource(Pair(ways[0], ways[0]))


def keeping_one_in_each_turn(cell: Cell, world: World):
    way, ways = np.array([cell.given, 0.0, 0.0]), []
    for _ in range(cell.count):
        ways.append(way)
    world.set_resource(Pair(ways[0], ways[1]))


def keeping_a_new_one_in_each_turn(cell: Cell, world: World):
    ways = []
    for _ in range(cell.count):
        way = np.array([cell.given, 0.0, 0.0])
        ways.append(way)
    world.set_resource(Pair(ways[0], ways[1]))


@pytest.mark.parametrize(
    ("function", "is_shared", "is_compiled"),
    [
        (keeping_one_twice, True, True),
        (keeping_one_in_two_places, True, True),
        (keeping_a_slice_too, True, False),
        (keeping_a_row_twice, True, False),
        (keeping_one_in_each_turn, True, True),
        (keeping_a_new_one_in_each_turn, False, True),
    ],
)
def test_a_vector_that_is_kept_in_two_places_is_shared(function, is_shared, is_compiled):
    world, (cell,) = run(system(function), Cell(count=2))
    pair = world.resource(Pair)
    assert np.shares_memory(pair.first, cell.thing if pair.second is None else pair.second) == is_shared
    assert not (is_compiled and world.systems[0].usage.in_python)
