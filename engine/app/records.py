"""The things that every game stores: settings, best scores, saves and replays."""

import datetime
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec

from engine.audio.mixer import Volumes
from engine.content import Range
from engine.errors import EngineError, suggest
from engine.input import Binding

KEPT_SCORES = 5
HASH_BYTES = 4  # of each tick's state hash


def options_with(options: Any, values: Mapping[str, Any]) -> Any:
    """A copy of a game's options with these fields changed, and checked."""
    for name in sorted(values.keys() - vars(options).keys()):
        raise EngineError(f"unknown option {name!r}: {suggest(name, vars(options))}")
    try:
        return msgspec.convert(msgspec.to_builtins(options) | dict(values), type(options))
    except msgspec.ValidationError as error:
        raise EngineError(re.sub(r"(.*) - at `\$\.(.*)`", r"the option \2: \1", str(error))) from None


@dataclass
class Settings:
    quality: Literal["auto", "low", "medium", "high"] = "auto"
    fullscreen: bool = False
    margin: Annotated[float, Range(0, 96)] = 24.0
    volumes: Volumes = field(default_factory=Volumes)
    bindings: dict[str, list[str]] = field(default_factory=dict)  # only those that the player changed
    options: dict[str, Any] = field(default_factory=dict)  # those of the game's own that it remembers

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
class Round:
    """All that is needed to play one round again."""

    seed: Annotated[int, msgspec.Meta(ge=0)]
    options: dict[str, Any]
    snapshot: bytes = b""  # where it began, if not at the start
    tape: bytearray = field(default_factory=bytearray)  # a line of JSON for each tick; an empty one repeats the last
    hashes: bytearray = field(default_factory=bytearray)  # after each tick, when recording

    def __post_init__(self) -> None:
        self._last = b""

    def add(self, actions: Mapping[str, float]) -> None:
        line = msgspec.json.encode(actions)
        self.tape += b"\n" if line == self._last else line + b"\n"
        self._last = line

    def actions(self) -> Iterator[dict[str, float]]:
        """Each tick's actions, in order."""
        start, actions = 0, {}
        while (end := self.tape.find(b"\n", start)) >= 0:
            if end > start:
                try:
                    actions = msgspec.json.decode(self.tape[start:end], type=dict[str, float])
                except (msgspec.MsgspecError, ValueError) as error:
                    raise EngineError(f"the replay's actions are damaged: {error}") from None
            start = end + 1
            yield actions


@dataclass
class Replay:
    engine: str  # the version of Centari that recorded it
    rounds: Annotated[list[Round], msgspec.Meta(min_length=1)]
