"""Dice in the usual notation, and checks with a twenty-sided one."""

import functools
import re
from typing import Annotated, NamedTuple

import numpy as np

from engine import EngineError
from engine.ecs import Label, stored

_NOTATION = re.compile(r"(\d{1,3})?d([1-9]\d{0,2})([+-]\d{1,6})?|(-?\d{1,6})")


@functools.lru_cache(1024)
def _parse(dice: str) -> tuple[int, int, int]:
    """How many, of how many sides, plus what."""
    if not (match := _NOTATION.fullmatch("".join(dice.lower().split()))):
        raise EngineError(f"{dice!r} is not dice; write them like 'd8', '2d6+1' or '5', with at most 999 of 999 sides")
    count, sides, bonus, constant = match.groups()
    return (0, 1, int(constant)) if constant else (int(count or 1), int(sides), int(bonus or 0))


Dice = Annotated[str, Label(_parse)]  # text such as "2d6+1", checked where it is read


def roll(rng: np.random.Generator, dice: str, times: int = 1) -> int:
    """The sum of dice such as "2d6+1". With `times`, as for a critical hit, more are rolled, for one bonus."""
    count, sides, bonus = _parse(dice)
    return sum(int(rng.integers(1, sides + 1)) for _ in range(count * times)) + bonus


def mean(dice: str) -> float:
    """What they come to on average."""
    count, sides, bonus = _parse(dice)
    return count * (sides + 1) / 2 + bonus


def modifier(score: int) -> int:
    """What an ability score adds to a roll: nothing for 10 or 11, and one more for each two above."""
    return (score - 10) // 2


@stored(formerly=["engine.gameplay.dice.Check"])
class Check(NamedTuple):
    """A d20 that came up `natural`, plus `bonus`, against `target`. It prints as "14+5 vs 13"."""

    natural: int
    bonus: int
    target: int

    @property
    def passed(self) -> bool:
        """Whether it reached the target. A 20 always does, and a 1 never."""
        return self.natural == 20 or (self.natural > 1 and self.natural + self.bonus >= self.target)

    def __str__(self) -> str:
        return f"{self.natural}{self.bonus:+} vs {self.target}"
