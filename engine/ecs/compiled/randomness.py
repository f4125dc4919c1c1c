"""What `random` and `np.random` mean in a system: draws from the world's generator, so that replays hold.

Each function here takes that generator first, and stands for the one of the same name in `random`.
"""

import datetime
import functools
import math
import random
import time
from collections.abc import Callable, MutableSequence, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from engine import math3d
from engine.errors import EngineError

Generator = np.random.Generator
generator: ContextVar[Generator | None] = ContextVar("generator", default=None)  # that of the system that is running
_CLOCKS = (
    time.time, time.time_ns, time.perf_counter, time.perf_counter_ns, time.monotonic, time.monotonic_ns,
    time.process_time, time.process_time_ns, datetime.datetime.now, datetime.datetime.today, datetime.date.today,
)  # fmt: skip
_FEW = 8  # draws by weight, beyond which Python's own search is the quicker
_OF_THE_STATE = ("seed", "getstate", "setstate", "get_state", "set_state")


def share(rng: Generator) -> float:
    return rng.random()


def uniform(rng: Generator, a: float, b: float) -> float:
    return a + (b - a) * rng.random()


def randrange(rng: Generator, start: int, stop: int | None = None, step: int = 1) -> int:
    numbers = range(start) if stop is None else range(start, stop, step)
    if len(numbers) == 0:
        raise ValueError("empty range for randrange()")
    if len(numbers) > 1 << 32:
        return numbers[int(rng.integers(len(numbers)))]
    return numbers[int(rng.random() * len(numbers))]


def randint(rng: Generator, a: int, b: int) -> int:
    return randrange(rng, a, b + 1)


def choice(rng: Generator, seq: Sequence[Any]) -> Any:
    if len(seq) == 0:
        raise IndexError("Cannot choose from an empty sequence")
    return seq[int(rng.random() * len(seq))]


def shuffle(rng: Generator, x: MutableSequence[Any]) -> None:
    for last in range(len(x) - 1, 0, -1):
        other = int(rng.random() * (last + 1))
        x[last], x[other] = x[other], x[last]


def sample(rng: Generator, population: Sequence[Any], k: int, *, counts: Any = None) -> list[Any]:
    if counts is not None or not isinstance(population, list | tuple | range | str) or not 0 <= k <= len(population):
        return _Drawing(rng).sample(population, k, counts=counts)  # or Python's own error
    moved: dict[int, int] = {}  # the first steps of a shuffle, with only the places that have changed
    chosen = []
    for n in range(k):
        other = n + int(rng.random() * (len(population) - n))
        chosen.append(population[moved.get(other, other)])
        moved[other] = moved.get(n, n)
    return chosen


def choices(
    rng: Generator, population: Sequence[Any], weights: Any = None, *, cum_weights: Any = None, k: int = 1
) -> list[Any]:
    if weights is None and cum_weights is None:
        return [population[int(rng.random() * len(population))] for _ in range(k)]
    if weights is None or cum_weights is not None or k > _FEW:
        return _Drawing(rng).choices(population, weights, cum_weights=cum_weights, k=k)
    total = 0.0
    for weight in weights:
        total += weight
    if len(weights) != len(population) or not 0 < total < math.inf:
        return _Drawing(rng).choices(population, weights, k=k)  # which raises Python's own error
    chosen = []
    for _ in range(k):
        place, drawn, reached = 0, rng.random() * total, 0.0 + weights[0]
        while reached <= drawn and place < len(population) - 1:
            place += 1
            reached += weights[place]
        chosen.append(population[place])
    return chosen


def gauss(rng: Generator, mu: float = 0.0, sigma: float = 1.0) -> float:
    radius = math.sqrt(-2 * math3d.log(1 - rng.random()))  # as in math3d.normal, without numpy's fixed costs
    return mu + radius * math3d.cos(math.tau * rng.random()) * sigma


def expovariate(rng: Generator, lambd: float = 1.0) -> float:
    return -math3d.log(1.0 - rng.random()) / lambd


def numpys_share(rng: Generator, size: Any = None) -> Any:
    return rng.random(size)


def numpys_uniform(rng: Generator, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return rng.uniform(low, high, size)


_OF_RANDOM: dict[str, Callable[..., Any]] = {
    "random": share, "uniform": uniform, "randrange": randrange, "randint": randint, "choice": choice,
    "sample": sample, "choices": choices, "shuffle": shuffle,
    "gauss": gauss, "normalvariate": gauss, "expovariate": expovariate,
}  # fmt: skip
_OF_NUMPY: dict[str, Callable[..., Any]] = {
    "random": numpys_share, "random_sample": numpys_share, "uniform": numpys_uniform, "normal": math3d.normal,
    "rand": lambda rng, *size: rng.random(size or None),
    "randn": lambda rng, *size: math3d.normal(rng, size=size or None),
    "randint": lambda rng, *given, **named: rng.integers(*given, **named),
}  # fmt: skip


class _Drawing(random.Random):
    """For the rest of `random`'s functions, which are all built on these two."""

    def __init__(self, rng: Generator) -> None:
        self._rng, self.gauss_next = rng, None

    def random(self) -> float:
        return self._rng.random()

    def getrandbits(self, k: int, /) -> int:
        return int.from_bytes(self._rng.bytes((k + 7) // 8), "little") >> -k % 8


def is_shared_generator(owner: object) -> bool:
    """Whether it is what the functions of `random` or of `np.random` draw from."""
    return owner is random.random.__self__ or owner is np.random.rand.__self__  # type: ignore[attr-defined]


def meaning_of(function: Any) -> Callable[..., Any] | None:
    """For one of those that has its own here."""
    if not is_shared_generator(owner := getattr(function, "__self__", None)):
        return None
    return (_OF_RANDOM if isinstance(owner, random.Random) else _OF_NUMPY).get(function.__name__)


def stand_in(function: Any) -> Callable[..., Any] | None:
    """For Python, if the function draws or tells the time. Outside a tick, it calls the function itself."""
    is_a_clock = type(function) is type(time.time) and function in _CLOCKS
    if not is_a_clock and not is_shared_generator(getattr(function, "__self__", None)):
        return None
    meaning = functools.partial(_refuse_the_clock, function) if is_a_clock else meaning_of(function)
    meaning = meaning or functools.partial(_by_name, function)

    def call(*arguments: Any, **keywords: Any) -> Any:
        rng = generator.get()
        return function(*arguments, **keywords) if rng is None else meaning(rng, *arguments, **keywords)

    return call


def _refuse_the_clock(function: Any, *_: Any, **__: Any) -> None:
    problem = f"a system calls {function.__name__}(), so no replay or other player would see the same"
    raise EngineError(f"{problem}: use world.time, world.tick or dt")


def _by_name(function: Any, rng: Generator, *arguments: Any, **keywords: Any) -> Any:
    name = function.__name__
    owner = _Drawing(rng) if isinstance(function.__self__, random.Random) else rng
    if name in _OF_THE_STATE or not hasattr(owner, name):
        raise EngineError(f"a system calls random.{name}(), but draws from the world's generator: use rng instead")
    return getattr(owner, name)(*arguments, **keywords)
