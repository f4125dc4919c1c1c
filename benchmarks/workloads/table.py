"""The list of the workloads, and what several of them share."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from engine import Transform

F = TypeVar("F", bound=Callable[..., Any])
Fill = Callable[[Any, int, random.Random], object]  # it is given a world, a count of entities, and a generator


class Workload(NamedTuple):
    functions: list[Callable[..., object]]
    fill: Fill
    settling: int  # ticks, before it is timed


WORKLOADS: dict[str, Workload] = {}


def workload(fill: Fill, *earlier: Callable[..., object], settling: int = 3) -> Callable[[F], F]:
    """Marks the last of a workload's functions, which names it."""

    def enter(function: F) -> F:
        WORKLOADS[function.__name__] = Workload([*earlier, function], fill, settling)
        return function

    return enter


def each(make: Callable[[random.Random], tuple[object, ...]], *, placed: bool = True) -> Fill:
    """Entities with these components, and unless they are not `placed` with a Transform whose position is a list."""

    def fill(world: Any, count: int, chance: random.Random) -> list[int]:
        return [world.spawn(*([somewhere(chance, count)] if placed else []), *make(chance)) for _ in range(count)]

    return fill


def beside(fill: Fill, first: Fill) -> Fill:
    return lambda world, count, chance: (first(world, count, chance), fill(world, count, chance))


def resource(make: Callable[[], object]) -> Fill:
    return lambda world, count, chance: world.set_resource(make())


def somewhere(chance: random.Random, count: int) -> Transform:
    side = math.sqrt(count)
    return Transform([chance.uniform(-side, side), 0.0, chance.uniform(-side, side)])


@dataclass
class Motion:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


@dataclass
class Life:
    hp: float = 100.0
    most: float = 100.0


@dataclass
class Clock:
    left: float = 0.0
