"""Rounds as they are recorded: a seed, options, and each tick's actions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec

from engine.errors import EngineError

HASH_BYTES = 4  # of each tick's state hash


@dataclass
class Round:
    """All that is needed to play one round again."""

    seed: Annotated[int, msgspec.Meta(ge=0)]
    options: dict[str, Any]
    snapshot: bytes = b""  # where it began, if not at the start
    tape: bytearray = field(default_factory=bytearray)  # a line of JSON for each tick; an empty one repeats the last
    hashes: bytearray = field(default_factory=bytearray)  # after each tick, when recording
    players: Annotated[list[str], msgspec.Meta(max_length=8)] = field(default_factory=list)  # of a network match

    def __post_init__(self) -> None:
        self._last = b""

    @property
    def ticks(self) -> int:
        """How many are on the tape."""
        return self.tape.count(b"\n")

    def add(self, actions: Mapping[str, float]) -> None:
        """Put one more tick on the tape."""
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
    """Rounds that were played one after another."""

    engine: str  # the version of Centari that recorded it
    rounds: Annotated[list[Round], msgspec.Meta(min_length=1)]
