"""The things that every game stores: settings, best scores and saves."""

import datetime
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from engine.app.comfort import Comfort
from engine.audio.mixer import Volumes
from engine.content import Range
from engine.input import Binding

KEPT_SCORES = 5


@dataclass
class Settings:
    quality: Literal["auto", "low", "medium", "high"] = "auto"
    fullscreen: bool = False
    margin: Annotated[float, Range(0, 96)] = 24.0
    volumes: Volumes = field(default_factory=Volumes)
    bindings: dict[str, list[str]] = field(default_factory=dict)  # only those that the player changed
    options: dict[str, Any] = field(default_factory=dict)  # those of the game's own that it remembers
    name: str = ""  # in network matches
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
        entries = self.tables.setdefault(table, [])
        place = sum(entry.value <= value if lower_is_better else entry.value >= value for entry in entries)
        entries.insert(place, Score(float(value), datetime.date.today().isoformat()))
        del entries[KEPT_SCORES:]
        return place if place < KEPT_SCORES else None


@dataclass
class Save:
    seed: int
    options: dict[str, Any]
    snapshot: bytes


@dataclass
class Progress:
    stage: dict[str, Any] = field(default_factory=dict)  # `options.progress`; empty when no campaign is under way
    label: str = ""
    times_finished: int = 0
