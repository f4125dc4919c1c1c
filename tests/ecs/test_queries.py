"""A query's rows are kept until an entity joins it or leaves it, whoever makes the change."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest

from engine import Entity, World, system


@dataclass
class Red:
    level: int = 0


@dataclass
class Green:
    level: int = 0


@dataclass
class Blue:
    level: int = 0


COLORS = Red, Green, Blue
QUERIES = [
    (required, tuple(other for other in absent if other not in required))
    for count in (1, 2, 3)
    for required in itertools.combinations(COLORS, count)
    for absent in ((), (Green,), (Green, Blue))
]


def check(world):
    for required, absent in QUERIES:
        fitting = [
            entity
            for entity in world.entities().tolist()
            if all(world.has(entity, cls) for cls in required) and not any(world.has(entity, cls) for cls in absent)
        ]
        assert world.entities(*required, without=absent).tolist() == fitting


@system
def repainting(red: Red, entity: Entity, world: World):
    draw = world.rng.integers(6)
    if draw == 0:
        world.spawn(Red(), Blue())
    elif draw == 1:
        world.add(entity, Green())
    elif draw == 2:
        world.remove(entity, Green, Blue)
    elif draw == 3:
        world.despawn(entity)
    elif draw == 4:
        world.spawn(Red())
        red.level = len(world.rows(Red, without=Blue))  # for which the spawn is undone, and done again by Python


@pytest.mark.parametrize("capacity", [61, 5000])
def test_rows_follow_every_kind_of_change(capacity):
    world, rng = World(1, capacity), np.random.default_rng(0)
    world.add_system(repainting)
    saved = world.checkpoint()
    for _ in range(300):
        living, chosen = world.entities(), [cls() for cls in COLORS if rng.random() < 0.6] or [Red()]
        match rng.integers(8) if 0 < len(living) < 25 else 0 if not len(living) else 4:
            case 0:
                world.spawn(*chosen)
            case 1:
                world.spawn_batch(5, *chosen)
            case 2:
                world.add(int(rng.choice(living)), *chosen)
            case 3:
                world.remove(int(rng.choice(living)), *map(type, chosen))
            case 4:
                world.despawn(living[:: rng.integers(2, 9)])
            case 5:
                saved, _ = world.checkpoint(), world.restore(saved)
            case _:
                world.step()
        check(world)


def test_rows_that_a_change_leaves_as_they_were_are_not_found_again():
    world = World()
    world.spawn(Red(), Green())
    both, plain = world.rows(Red, Green), world.rows(Red, without=Green)
    world.despawn(world.spawn(Red(), Blue()))
    assert world.rows(Red, Green) is both and world.rows(Red, without=Green) is not plain
    assert not both.flags.writeable


def test_the_last_row_of_a_full_world_is_found():
    world = World(max_entities=11)
    world.spawn_batch(11, Red())
    assert world.rows(Red).tolist() == list(range(11))
