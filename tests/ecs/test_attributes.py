"""Machine code reads attributes where objects keep them. It gets what `getattr` does, however they have changed."""

import copy
import enum
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import pytest

from engine import World, system
from engine.ecs.runtime import layout
from engine.ecs.runtime.helpers import recall
from engine.kernel import kernel


@dataclass
class Holder:
    thing: Any
    seen: float = 0.0


@system
def reading(holder: Holder):
    holder.seen = holder.thing.size


@system
def reading_one(holder: Holder, thing: Any):
    holder.seen = thing.size


def plain_class(*bases):
    def start(self, size):
        self.before, self.size = -1.0, size

    return type("Plain", bases, {"__init__": start, "size": -2.0})


class Slotted:
    __slots__ = ("before", "size")

    def __init__(self, size):
        self.before, self.size = -1.0, size


class Pair(NamedTuple):
    before: float
    size: float


class Sized(enum.Enum):
    ONE = 1

    def __init__(self, value):
        self.size = 7.5


class WithASlot:
    __slots__ = ("other",)


def things():
    made = [plain_class(*bases)(1.5 + n) for n, bases in enumerate([(), (WithASlot,), (list,), (Exception,)])]
    return [*made, Slotted(5.5), Pair(-1.0, 6.5), Sized.ONE, SimpleNamespace(size=8.5), copy.copy(made[0])]


def seen_of(*each):
    """A function that steps a world, and gives what both systems have read of each."""
    worlds = []
    for thing in each:
        for one in (reading, reading_one.given(thing=thing)):
            worlds.append(world := World())
            world.spawn(Holder(thing))
            world.add_system(one)

    def step():
        for world in worlds * 2:
            world.step()
        return [world.each(Holder)[0][1].seen for world in worlds]

    return step


def test_of_each_kind_of_object():
    each = things()
    assert seen_of(*each)() == [thing.size for thing in each for _ in range(2)]


@kernel(lean=True)
def address_of_attribute(slots, owner, name):
    return recall.own_attribute(slots, owner, name)


def test_the_usual_kinds_need_no_call_of_this_python():
    slots = np.zeros(layout.FIRST_INPUT, np.int64)
    slots[[layout.KNOWN, layout.RECALL]] = id(layout.KNOWN_OBJECTS), recall.shared.ctypes.data
    looked_into, large = plain_class()(2.5), plain_class()(3.5)
    vars(looked_into)
    vars(large).update({f"more_{n}": n for n in range(50)})
    for thing in (plain_class()(1.5), looked_into, large, Slotted(4.5), Pair(-1.0, 5.5)):
        assert address_of_attribute(slots.ctypes.data, id(thing), id("size")) == id(thing.size)


def give_many_more(thing):
    for n in range(200):
        setattr(thing, f"more_{n}", n)
    thing.size = 9.0


CHANGES = {
    "set": lambda thing: setattr(thing, "size", 9.0),
    "deleted": lambda thing: delattr(thing, "size"),
    "set through its dict": lambda thing: vars(thing).update(size=9.0),
    "its dict is cleared": lambda thing: vars(thing).clear(),
    "its dict has an odd key": lambda thing: vars(thing).update({1: 2, "size": 9.0}),
    "a new dict": lambda thing: setattr(thing, "__dict__", {"size": 9.0}),
    "the dict of another class's": lambda thing: setattr(thing, "__dict__", vars(SimpleNamespace(size=9.0))),
    "many more": give_many_more,
    "another class": lambda thing: setattr(thing, "__class__", type("Other", (), {})),
    "a property": lambda thing: setattr(type(thing), "size", property(lambda _: 9.0)),
    "a getter": lambda thing: setattr(type(thing), "__getattribute__", lambda self, name: getter(self, name)),
}


def getter(thing, name):
    return 9.0 if name == "size" else object.__getattribute__(thing, name)


@pytest.mark.parametrize("change", CHANGES)
def test_after_a_change(change):
    cls = plain_class()
    changed, other = cls(1.5), cls(2.5)
    step = seen_of(changed, other)
    assert step() == [1.5, 1.5, 2.5, 2.5]
    CHANGES[change](changed)
    assert step() == [changed.size, changed.size, other.size, other.size]


def test_a_slot_that_is_empty_is_an_error():
    step = seen_of(thing := Slotted(1.5))
    step()
    del thing.size
    with pytest.raises(AttributeError, match="size"):
        step()
