"""Rounds as they are recorded: a seed, options, each tick's actions, and now and then the whole state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, ClassVar

import msgspec
import zstandard

from engine.content.typed import Untyped
from engine.ecs import World
from engine.errors import EngineError
from engine.runner.envelope import MAX_BYTES

HASH_BYTES = 4  # of each tick's state hash
KEYFRAME_EVERY = 600  # ticks
_LONGEST_LINE = 1 << 16  # bytes of one tick's actions


@dataclass
class Keyframe:
    """The state after so many ticks of the tape: a snapshot under zstd, with the one before it as the dictionary."""

    tick: Annotated[int, msgspec.Meta(ge=0)]
    data: bytes = field(repr=False)


def _dictionary(earlier: bytes) -> zstandard.ZstdCompressionDict | None:
    return zstandard.ZstdCompressionDict(earlier, zstandard.DICT_TYPE_RAWCONTENT) if earlier else None


def _packed(snapshot: bytes, earlier: bytes) -> bytes:
    reach = min(max((len(snapshot) + len(earlier)).bit_length(), 17), 27)  # so that all of the earlier one can match
    settings = zstandard.ZstdCompressionParameters.from_level(6, window_log=reach, hash_log=min(reach, 22))
    return zstandard.ZstdCompressor(dict_data=_dictionary(earlier), compression_params=settings).compress(snapshot)


def _unpacked(data: bytes, earlier: bytes) -> bytes:
    try:
        if not 0 <= zstandard.frame_content_size(data) <= MAX_BYTES:
            raise EngineError(f"a keyframe of the replay unpacks to over {MAX_BYTES >> 20} MB")
        return zstandard.ZstdDecompressor(_dictionary(earlier)).decompress(data)
    except zstandard.ZstdError as error:
        raise EngineError(f"a keyframe of the replay is damaged: {error}") from None


@dataclass
class Round:
    """All that is needed to play one round again."""

    seed: Annotated[int, msgspec.Meta(ge=0)]
    options: dict[str, Untyped]
    snapshot: bytes = field(default=b"", repr=False)  # where it began, if not at the start
    # A line of JSON for each tick. An empty one repeats the last.
    tape: bytearray = field(default_factory=bytearray, repr=False)
    hashes: bytearray = field(default_factory=bytearray, repr=False)  # after each tick, when recording
    players: Annotated[list[str], msgspec.Meta(max_length=8)] = field(default_factory=list)  # of a network match
    keyframes: list[Keyframe] = field(default_factory=list, repr=False)  # when recording
    choices: Annotated[list[dict[str, str]], msgspec.Meta(max_length=8)] = field(default_factory=list)  # by player

    @property
    def ticks(self) -> int:
        """How many are on the tape."""
        return self.tape.count(b"\n")

    @cached_property
    def _last_line(self) -> bytes:
        return b""

    def add(self, actions: Mapping[str, float], ticks: int = 1) -> None:
        """Put one more tick on the tape, or several with the same actions."""
        line = msgspec.json.encode(actions)
        self.tape += (b"" if line == self._last_line else line) + b"\n" * ticks
        self._last_line = line

    def actions(self) -> Iterator[dict[str, float]]:
        """Each tick's actions, in order."""
        start, actions = 0, {}
        while (end := self.tape.find(b"\n", start)) >= 0:
            if end - start > _LONGEST_LINE:
                raise EngineError(f"the replay's actions are damaged: one tick's take over {_LONGEST_LINE:,} bytes")
            if end > start:
                try:
                    actions = msgspec.json.decode(self.tape[start:end], type=dict[str, float])
                except (msgspec.MsgspecError, ValueError) as error:
                    raise EngineError(f"the replay's actions are damaged: {error}") from None
            start = end + 1
            yield actions

    def snapshots(self) -> Iterator[tuple[int, bytes]]:
        """Each keyframe's tick and snapshot, in order."""
        snapshot = self.snapshot
        for keyframe in self.keyframes:
            snapshot = _unpacked(keyframe.data, snapshot)
            yield keyframe.tick, snapshot


class Recorder:
    """Adds to a round."""

    def __init__(self, played: Round) -> None:
        self.round, self.ticks = played, played.ticks
        self._last_snapshot = played.snapshot
        for _, snapshot in played.snapshots():
            self._last_snapshot = snapshot

    def add_actions(self, actions: Mapping[str, float]) -> None:
        self.round.add(actions)
        self.ticks += 1

    def add_result(self, world: World) -> None:
        """Call it after each tick that is to be checked when the round is played again."""
        self.round.hashes += bytes.fromhex(world.state_hash())[:HASH_BYTES]
        if self.ticks % KEYFRAME_EVERY == 0:
            self.add_keyframe(world.snapshot())

    def add_keyframe(self, snapshot: bytes) -> None:
        """Of the state after all the ticks so far."""
        if not self.round.keyframes or self.round.keyframes[-1].tick < self.ticks:
            self.round.keyframes.append(Keyframe(self.ticks, _packed(snapshot, self._last_snapshot)))
            self._last_snapshot = snapshot


@dataclass
class Replay:
    """Rounds that were played one after another."""

    VERSION: ClassVar[int] = 2

    engine: str  # the version of Centari that recorded it
    rounds: Annotated[list[Round], msgspec.Meta(min_length=1)]
    options_version: int = 1  # of the class of the game's options
