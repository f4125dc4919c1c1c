"""Systems that lean on the rarer rules of Python's classes, beside the same functions on plain dataclasses."""

import enum
import functools
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest

from engine import Vec3, World, system


class Tier(enum.IntEnum):
    LOW, HIGH = 0, 1

    @property
    def above(self):
        return Tier.HIGH if self == Tier.LOW else None


class Way(enum.IntEnum):
    NORTH, SOUTH = 0, 1

    def __neg__(self):
        return Way(1 - self)

    def __bool__(self):
        return True


class Weapon:
    def __init__(self, damage=None):
        if damage:
            self.damage = damage

    def damage(self):
        return 1

    @functools.cached_property
    def owner(self):
        return None


class Weights(NamedTuple):
    x: float
    y: float
    z: float

    def __mul__(self, other):
        return self.x * other[0] + self.y * other[1] + self.z * other[2]


class Keyed(NamedTuple):
    key: int
    rest: int

    def __eq__(self, other):
        return self.key == other.key

    __hash__ = tuple.__hash__


class Inheriting(Keyed):
    pass


@dataclass
class Thing:
    size: float = 1.5
    place: Vec3 = (1.0, 2.0, 3.0)
    tier: Tier = Tier.HIGH
    way: Way = Way.NORTH
    weapon: Weapon = field(default_factory=lambda: Weapon(lambda: 10))
    items: list = field(default_factory=lambda: [1, 2, 3, 4, 5, 6])
    out: object = None


SPARE = Weapon()


def property_of_a_member(thing: Thing):
    thing.out = thing.tier.above is None


def truth_of_such_a_property(thing: Thing):
    thing.out = "yes" if thing.tier.above else "no"


def cached_property(thing: Thing):
    thing.out = SPARE.owner is None


def method_set_on_an_instance(thing: Thing):
    thing.out = thing.weapon.damage()


def operators_of_a_member(thing: Thing):
    thing.out = -thing.way, 1 if thing.way else 0, -Way.SOUTH


def operator_of_a_named_tuple(thing: Thing):
    thing.out = Weights(thing.size, 1.0, 2.0) * thing.place


def inherited_equality(thing: Thing):
    thing.out = Inheriting(len(thing.items), 1) == Inheriting(len(thing.items), 2)


def one_list_in_two_places(thing: Thing):
    numbers = thing.place.tolist()
    thing.out = numbers
    thing.items = numbers
    thing.items.append(4)


def array_with_no_axes(thing: Thing):
    first = np.array(thing.size)
    second = first
    first += 1
    thing.size = float(second)


def root_of_truths(thing: Thing):
    thing.out = np.sqrt(thing.place > 1.5).dtype.name


def shuffled_by_keyword(thing: Thing, rng: np.random.Generator):
    rng.shuffle(x=thing.items)
    print(end="")


CASES = [
    property_of_a_member, truth_of_such_a_property, cached_property, method_set_on_an_instance, operators_of_a_member,
    operator_of_a_named_tuple, inherited_equality, one_list_in_two_places, array_with_no_axes, root_of_truths,
    shuffled_by_keyword,
]  # fmt: skip


@pytest.mark.parametrize("function", CASES)
def test_a_system_does_what_its_function_does(function):
    world, thing, plain = World(seed=1), Thing(), Thing(place=np.array([1.0, 2.0, 3.0]))
    world.spawn(thing)
    world.add_system(system(function))
    vars(SPARE).clear()
    world.step()
    function(*[plain, np.random.default_rng(1)][: function.__code__.co_argcount])
    assert (thing.size, thing.items, thing.out) == (plain.size, plain.items, plain.out)


def test_a_method_that_is_set_on_a_global_later_is_noticed():
    @system
    def striking(thing: Thing):
        thing.size += SPARE.damage()

    world, thing = World(), Thing(size=0.0)
    world.spawn(thing)
    world.add_system(striking)
    world.step()
    SPARE.damage = lambda: 10
    world.step()
    del SPARE.damage
    assert thing.size == 11


def test_a_misspelt_attribute_is_an_error_even_beside_none():
    @system
    def aiming(thing: Thing):
        thing.out = thing.place.target is None

    world = World()
    world.spawn(Thing())
    world.add_system(aiming)
    with pytest.raises(AttributeError, match="target"):
        world.step()
