"""A component that some container holds is still the entity's own after a checkpoint is put back."""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import pytest

from engine import Transform, World


class Pair(NamedTuple):
    first: Any


@dataclass(slots=True)
class Slotted:
    first: Any

    def __getitem__(self, _):
        return self.first


@dataclass
class Holder:
    container: Any


@pytest.mark.parametrize("contain", [Pair, Slotted, lambda one: deque([one]), lambda one: [one]])
def test_it_stays_the_entitys_own(contain):
    world = World()
    entity = world.spawn(pose := Transform())
    world.set_resource(Holder(contain(pose)))
    world.restore(world.checkpoint())
    world.resource(Holder).container[0].position[0] = 5
    assert world.get(entity, Transform).position[0] == 5


def test_it_does_so_after_a_plain_one_of_its_class_has_been_copied():
    @dataclass
    class Part:
        size: float = 0.0

    world = World()
    entity = world.spawn(part := Part())
    world.set_resource(Holder([Part(), part]))
    world.restore(world.checkpoint())
    assert world.resource(Holder).container[1] is world.get(entity, Part)


@dataclass(eq=False)
class Unit:
    speed: float = 1.0


@pytest.mark.parametrize("state_of", [World.snapshot, World.checkpoint])
@pytest.mark.parametrize("key_of", [lambda one: one, lambda one: (3, one), Pair])
@pytest.mark.parametrize("is_a_component", [False, True])
def test_a_key_that_goes_by_its_identity_is_still_found(state_of, key_of, is_a_component):
    world, unit = World(max_entities=4), Unit()
    entity = world.spawn(unit) if is_a_component else world.spawn()
    world.set_resource(Holder([unit, {"first": 0, key_of(unit): 5}]))
    state = state_of(world)
    world.despawn(entity)
    world.restore(state)
    unit, scores = world.resource(Holder).container
    assert scores[key_of(unit)] == 5
    assert not is_a_component or unit is world.get(entity, Unit)
