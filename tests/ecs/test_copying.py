"""`copy_of` is held to `copy.deepcopy`."""

import copy
import enum
import pickle
import random
import sys
from collections import Counter, deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.ecs.copying import copy_of


class Mood(enum.Enum):
    CALM = 1


@dataclass
class Box:
    content: Any


@dataclass(frozen=True, slots=True)
class Sealed:
    content: Any


def generated(rng, made, depth):
    """It may hold one object in several places, and a list may hold itself."""
    if made and rng.random() < 0.2:
        return rng.choice(made)
    if depth == 0:
        return rng.choice([None, True, 3, 2**70, 0.5, "text", Mood.CALM, (1.0, 2), np.float32(2), range(4)])
    if rng.random() < 0.3:
        made.append(value := [])
        value += [generated(rng, made, depth - 1) for _ in range(rng.randrange(4))]
        return value
    parts = [generated(rng, made, depth - 1) for _ in range(rng.randrange(4))]
    makers = [tuple, deque, Box, Sealed, lambda parts: dict(enumerate(parts))]
    makers += [lambda parts: np.arange(len(parts)), lambda parts: Counter(a=len(parts))]
    made.append(value := rng.choice(makers)(parts))
    return value


def mutable_parts(value, found):
    """By id(), in the order in which they are first met, with how often each is."""
    if isinstance(value, list | dict | deque | Box | np.ndarray):
        found[id(value)] += 1
        if found[id(value)] > 1:
            return found
    if isinstance(value, Box | Sealed):
        mutable_parts(value.content, found)
    elif isinstance(value, list | tuple | deque | dict):
        for part in value.values() if isinstance(value, dict) else value:
            mutable_parts(part, found)
    return found


def test_it_gives_what_deepcopy_gives_and_shares_nothing_that_can_change():
    for seed in range(400):
        value = generated(random.Random(seed), [], 4)
        before, ours, theirs = pickle.dumps(value), copy_of(value, {}), copy.deepcopy(value)
        assert repr(ours) == repr(theirs) and pickle.dumps(value) == before, seed
        own, copied = mutable_parts(value, Counter()), mutable_parts(ours, Counter())
        assert list(own.values()) == list(copied.values()) and not own.keys() & copied.keys(), seed


def test_it_keeps_and_drops_no_reference():
    word = "".join(["a", " word"])
    value = [Box({word: [word, (word, [])]}), np.zeros(2), Sealed([word])]
    parts = word, value[0], value[0].content, value[1]
    copy_of(value, {})
    before = list(map(sys.getrefcount, parts))
    for _ in range(50):
        copy_of(value, {})
    assert list(map(sys.getrefcount, parts)) == before
