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
