"""Machine code has quick ways for the usual objects. Whatever it meets instead, it does what Python would."""

import collections
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from engine import EngineError, Transform, World, system
from engine.ecs import Name
from engine.kernel import kernel, layouts, pure
from engine.scene.visuals import MaybeMesh

GAIN = 2.5
TOTAL = 0.5


@dataclass
class Cell:
    thing: Any = None
    name: Name = ""
    found: float = 0.0
    kept: Any = None


def world_with(function, *cells):
    world = World()
    for cell in cells:
        world.spawn(cell)
    world.add_system(function)
    return world


def found_by(world, ticks=2):
    for _ in range(ticks):
        world.step()
    return [cell.found for _, cell in world.each(Cell)]


def test_this_python_keeps_its_small_ints_side_by_side():
    assert [id(n) - id(0) for n in range(layouts.SMALL_WHOLES)] == list(
        range(0, layouts.SMALL_WHOLE * layouts.SMALL_WHOLES, layouts.SMALL_WHOLE)
    )


@system
def adding_up(cell: Cell):
    cell.found = 100 * len(cell.thing)
    for number in cell.thing:
        cell.found += number


def test_any_container_in_place_of_a_list_and_any_number_in_it():
    things = [[True, False], [], (1, 256, 257, -1, -6), {3: 0}, collections.deque([2.5]), range(4), [np.int64(7), 1]]
    for shift in range(len(things)):  # since the first ones are the examples
        turned = things[shift:] + things[:shift]
        assert found_by(world_with(adding_up, *map(Cell, turned))) == [100 * len(one) + sum(one) for one in turned]


def test_a_list_that_grows_while_a_loop_goes_over_it():
    @system
    def growing(cell: Cell):
        for number in cell.thing:
            if number:
                cell.thing.append(number - 1)

    world = world_with(growing, cell := Cell([3]))
    world.step()
    assert cell.thing == [3, 2, 1, 0]


@pytest.mark.parametrize("kind", [set, frozenset, dict.fromkeys, collections.Counter, list])
@pytest.mark.parametrize("count", [0, 3, 40, 400])
def test_whether_a_name_is_in_a_container(kind, count):
    @system
    def asking(cell: Cell):
        cell.found = cell.name in cell.thing

    names = [f"name {n}" for n in range(2 * count + 2)]
    container = kind(["".join(list(name)) if n % 4 else sys.intern(name) for n, name in enumerate(names) if n % 2 == 0])
    world = world_with(asking, *(Cell(container, name) for name in names))
    assert found_by(world) == [name in container for name in names]
    assert not world.systems[0].usage.in_python
    if kind is set:
        container -= set(names[:count])
        container |= set(names[-3:])
        assert found_by(world) == [name in container for name in names]


def test_an_item_by_a_name_as_it_comes_and_goes():
    @system
    def looking_up(cell: Cell):
        cell.found = cell.thing[cell.name] + cell.thing.get("bonus", 0.25)

    table = {"left": 1.0, "right": 2.0}
    world = world_with(looking_up, Cell(table, "left"), Cell(table, "right"), Cell(collections.Counter(), "up"))
    assert found_by(world) == [1.25, 2.25, 0.25]
    table.update(left=3.0, bonus=10.0)
    assert found_by(world) == [13.0, 12.0, 0.25]
    del table["right"]
    with pytest.raises(KeyError, match="right"):
        world.step()


def test_strings_that_come_and_go_at_one_address_have_their_own_numbers():
    @system
    def naming(cell: Cell):
        cell.name = cell.thing

    world = world_with(naming, cell := Cell("first"))
    for n in range(50):
        cell.thing = None
        cell.thing = f"name {n}"
        world.step()
        assert cell.name == f"name {n}"


def test_a_file_is_looked_for_when_its_name_is_new_to_the_component():
    @dataclass
    class Look:
        wanted: Name
        mesh: MaybeMesh = "cube"

    @system
    def dressing(look: Look):
        look.mesh = look.wanted

    world = world_with(dressing, look := Look("cube"))
    world.step()
    look.wanted = "no such.glb"
    with pytest.raises(EngineError, match="no such"):
        world.step()
    assert look.mesh == "cube"


@system
def gaining(cell: Cell):
    cell.kept = GAIN * 2


def test_a_global_float_may_become_any_other_number(monkeypatch):
    world = world_with(gaining, cell := Cell())
    for value in (2.5, 3.5, 4, np.float64(1.5), True, 0.25, np.int64(3), 7):
        monkeypatch.setitem(globals(), "GAIN", value)
        world.step()
        assert (cell.kept, type(cell.kept)) == (value * 2, type(value * 2))
    assert not world.systems[0].usage.in_python


def test_a_global_float_that_the_system_writes_to(monkeypatch):
    @system
    def counting(cell: Cell):
        global TOTAL
        cell.found = TOTAL
        TOTAL += 1

    monkeypatch.setitem(globals(), "TOTAL", 0.5)
    assert found_by(world_with(counting, Cell(), Cell(), Cell())) == [3.5, 4.5, 5.5]
    assert TOTAL == 6.5


@pure
@kernel(lean=True)
def weighted(pair, first, second):
    return pair[0] * first + pair[1] * second


def test_each_call_of_a_kernel_gets_its_own_numbers():
    @system
    def calling(cell: Cell, pose: Transform):
        x, y, _ = pose.position
        cell.found = 0.0
        for n in range(3):
            cell.found += weighted((x + n, y), weighted((x, 1.0), y * n, x), cell.found)

    def expected(x, y):
        total = 0.0
        for n in range(3):
            total += (x + n) * (x * (y * n) + x) + y * total
        return total

    world, places = world_with(calling), [(1.5, 2.0, 0.0), (-3.0, 0.5, 0.0)]
    for place in places:
        world.spawn(Cell(), Transform(place))
    assert found_by(world) == [expected(x, y) for x, y, _ in places]
    assert not world.systems[0].usage.in_python


def test_a_float_that_a_kernel_in_python_gives_back_is_not_written_over():
    @pure
    @kernel
    def same(number):
        return number

    same._start_with(same.py_func)  # as in a built game, for types that it has no code for

    @system
    def keeping(cell: Cell):
        cell.kept = same(cell.found + 1)

    world = world_with(keeping, *(Cell(found=n) for n in range(3)))
    found_by(world)
    assert [cell.kept for _, cell in world.each(Cell)] == [1.0, 2.0, 3.0]


def test_an_array_is_made_contiguous_only_if_it_has_gaps():
    @system
    def marking(cell: Cell):
        np.ascontiguousarray(cell.thing, np.float64)[0, 0] = 1.0

    whole, gappy = np.zeros((6, 6)), np.zeros((6, 12))[:, ::2]
    found_by(world_with(marking, Cell(whole), Cell(gappy)))
    assert (whole[0, 0], gappy[0, 0]) == (1.0, 0.0)


def test_many_writes_are_all_undone_before_python_takes_over():
    @system
    def moving(cell: Cell, pose: Transform):
        for _ in (0, 1, 2, 3, 4):
            pose.position += 1.0
        if cell.thing is not None:
            cell.thing()
        pose.scale *= 2.0

    world, calls = world_with(moving), []
    for thing in (None, lambda: calls.append(1), None):
        world.spawn(Cell(thing), Transform())
    world.step()
    assert [(*pose.position, *pose.scale) for _, pose in world.each(Transform)] == [(5, 5, 5, 2, 2, 2)] * 3
    assert calls == [1]
