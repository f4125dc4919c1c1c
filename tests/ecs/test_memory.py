"""Columns take memory for what they hold, and give it back."""

import gc
import weakref
from dataclasses import dataclass

import numpy as np

from engine import World
from engine.ecs.memory import new_column


@dataclass
class Note:
    text: str = ""


@dataclass
class Holder:
    held: Note


def test_a_column_of_objects_touches_no_page_until_it_is_written_to():
    column = new_column(object, (1 << 18,))
    assert column[5] is None and not np.frombuffer(column.base, np.uint8).any()


def test_the_objects_in_a_world_go_with_it():
    world, note = World(), Note()
    world.spawn(Holder(note))
    gone = weakref.ref(note)
    World()  # which takes its place as esper's
    del world, note
    gc.collect()
    assert gone() is None
