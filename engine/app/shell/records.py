"""The things that every game stores: settings, best scores and saves."""

import datetime
import math
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from engine.app.loop.comfort import Comfort
from engine.audio.mixer import Volumes
from engine.content import FreeText, Range
from engine.content.typed import Untyped
from engine.errors import EngineError
from engine.input import Binding
from engine.runner import Difficulty

KEPT_SCORES = 5


@dataclass
class Settings:
    quality: Literal["auto", "low", "medium", "high"] = "auto"
    fullscreen: bool = False
    margin: Annotated[float, Range(0, 96)] = 24.0
    volumes: Volumes = field(default_factory=Volumes)
    bindings: dict[str, list[str]] = field(default_factory=dict)  # only those that the player changed
    preset: str = ""  # the set of inputs under those, or "standard"; it is "" in a file from before the game had any
    options: dict[str, Any] = field(default_factory=dict)  # those of the game's own that it remembers
    name: str = ""  # in network matches
    ice_server: str = ""  # through which the player last invited friends
    language: str = ""  # the name of one of the game's files of translations; "" is English
    comfort: Comfort = field(default_factory=Comfort)
    learnt: list[str] = field(default_factory=list)  # the lessons that the player has done

    def __post_init__(self) -> None:
        self.bindings = {action: Binding(inputs).inputs for action, inputs in self.bindings.items()}


@dataclass
class Score:
    value: float
    date: str


@dataclass
class Scores:
    tables: dict[str, list[Score]] = field(default_factory=dict)  # best first

    def add(self, table: str, value: float, lower_is_better: bool) -> int | None:
        """Enter a score. Returns its place from 0, or None if it is not among the best."""
        if not math.isfinite(value):
            raise EngineError(f"a score cannot be {value}")
        entries = self.tables.setdefault(table, [])
        place = sum(entry.value <= value if lower_is_better else entry.value >= value for entry in entries)
        entries.insert(place, Score(float(value), datetime.date.today().isoformat()))
        del entries[KEPT_SCORES:]
        return place if place < KEPT_SCORES else None


@dataclass
class OpenedFiles:
    """What the player has opened outside the game's folders, and so what their own saves may name."""

    paths: list[FreeText] = field(default_factory=list)


@dataclass
class Save:
    VERSION: ClassVar[int] = 2

    seed: int
    options: dict[str, Untyped]
    snapshot: bytes
    options_version: int = 1  # of their class
    easiest: Difficulty | None = None  # as in `Progress`, if it is from a campaign
    players: Annotated[list[str], msgspec.Meta(max_length=8)] = field(default_factory=list)  # of a network match
    choices: Annotated[list[dict[str, str]], msgspec.Meta(max_length=8)] = field(default_factory=list)  # by player


@dataclass
class Progress:
    VERSION: ClassVar[int] = 2

    stage: Untyped = None  # `options.progress`; None when no campaign is under way
    label: str = ""
    times_finished: int = 0
    difficulty: Difficulty | None = None  # on which it goes on
    easiest: Difficulty | None = None  # the easiest on which any of its stages was played

    def __post_init__(self) -> None:
        if type(self.stage) is dict and not self.stage:  # as version 1 has it
            self.stage = None
