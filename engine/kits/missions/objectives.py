"""How objectives stand, and what that makes of their mission. A game works each out from its own world."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

ObjectiveState = Literal["open", "met", "failed"]  # of one objective, or of a whole mission
_SLACK = 1e-6  # seconds; a sum of sixtieths may lie just above the whole number that it stands for


@dataclass(frozen=True)
class ObjectiveStatus:
    """How one objective stands now. One to protect something is "met" for as long as it has not failed."""

    text: str
    state: ObjectiveState = "open"
    progress: str = ""  # such as "2 of 5"
    clock: str = ""  # from `countdown`
    is_urgent: bool = False  # the clock is shown as a danger


def mission_state(objectives: Iterable[ObjectiveStatus]) -> ObjectiveState:
    """A mission has "failed" if any of its objectives has, and is "met" once they all are."""
    states = [objective.state for objective in objectives]
    if "failed" in states:
        return "failed"
    return "open" if "open" in states else "met"


def countdown(seconds: float) -> str:
    """Time that is left, as "1:05". It is rounded up, so that "0:00" shows only when it has run out."""
    minutes, rest = divmod(max(math.ceil(seconds - _SLACK), 0), 60)
    return f"{minutes}:{rest:02}"
