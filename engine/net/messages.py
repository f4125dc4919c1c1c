"""All that peers say to each other. Each is MessagePack, and is decoded only into these types, within their limits."""

import struct
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from engine.errors import EngineError, suggest
from engine.input import MAX_PLAYERS, Binding, commands
from engine.input.actions import player_of

MAX_SPECTATORS = 8
MAX_NAME = 16
MAX_CHOICES = 8
MAX_HELD = 32  # actions of one player in one tick
MAX_STATE = 16 << 20  # bytes, packed
PIECE = 1000  # bytes of a state in one packet
PIECES_AT_ONCE = 24
_COMMAND = 255  # in a row, in place of an action's number: all the rest is a command's text

Count = Annotated[int, Meta(ge=0, lt=1 << 40)]
Seat = Annotated[int, Meta(ge=0, le=MAX_PLAYERS)]  # a player's number, or 0 for a spectator
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Line = Annotated[str, Meta(max_length=200)]
Digest = Annotated[bytes, Meta(max_length=16)]
Row = Annotated[bytes, Meta(max_length=3 * MAX_HELD + 1 + commands.MAX_BYTES)]  # one player's input in one tick
Word = Annotated[str, Meta(max_length=60)]
Choices = Annotated[dict[Word, Word], Meta(max_length=MAX_CHOICES)]
Parts = Annotated[dict[str, Digest], Meta(max_length=100_000)]


class Record(msgspec.Struct, array_like=True):
    pass


class Offer(Record):
    """A host's answer to anyone who calls."""

    game: Line
    version: Line
    name: Name
    present: Seat
    players: Seat
    locked: bool
    made_up: bool = False  # whether the host made its password up


class Request(Record):
    """A guest's first sealed words."""

    game: Line
    version: Line
    manifest: Digest
    name: Name
    spectate: bool


class Inputs(Record, tag=1):
    round: Count
    player: Seat
    first: Count
    rows: Annotated[list[Row | None], Meta(max_length=120)]  # None repeats the one before


class Status(Record, tag=2):
    stamp: Count = 0  # the sender's clock, in milliseconds
    echo: Count = 0  # the last stamp that it got, plus the time for which it has held that
    round: Count = 0
    tick: Count = 0
    known: Annotated[list[Count], Meta(max_length=MAX_PLAYERS)] = []  # for each player, the ticks of input that it has
    seat_from: Count | None = None  # from the host: the tick from which the guest plays for itself
    wants_seat: bool = False  # this and the rest are from a guest
    ready_for: Count = 0  # a round
    loaded: Count = 0  # the number of the last state that it took
    check: tuple[Count, Digest] | None = None  # a confirmed tick and its hash


class Member(Record):
    name: Name
    seat: Seat
    ready: bool
    ping: Count  # milliseconds
    chosen: Annotated[str, Meta(max_length=24)] = ""  # the labels of its choices


class Roster(Record, tag=3):
    seat: Seat  # the receiver's
    players: Seat
    members: Annotated[list[Member], Meta(max_length=MAX_PLAYERS + MAX_SPECTATORS)]


class Available(Record, tag=4):
    """The host has a state for this guest."""

    number: Count
    size: Annotated[int, Meta(ge=1, le=MAX_STATE)]


class Want(Record, tag=5):
    number: Count
    pieces: Annotated[list[Count], Meta(max_length=PIECES_AT_ONCE)]


class Piece(Record, tag=6):
    number: Count
    index: Count
    data: Annotated[bytes, Meta(max_length=PIECE)]


class Goodbye(Record, tag=7):
    reason: Line = ""


class Chosen(Record, tag=8):
    """From a guest: its own among the game's `player_choices`."""

    stamp: Count
    choices: Choices


Message = Inputs | Status | Roster | Available | Want | Piece | Goodbye | Chosen


class RoundState(Record, tag=1):
    """A round, at its start or at a later tick."""

    round: Count
    earlier: Count  # ticks of the rounds before it
    seed: Annotated[int, Meta(ge=0)]
    options: bytes  # from `pack_options`
    players: Annotated[list[Name], Meta(min_length=1, max_length=MAX_PLAYERS)]
    tick: Count = 0
    snapshot: bytes = b""
    choices: Annotated[list[Choices], Meta(max_length=MAX_PLAYERS)] = []
    manifest: Parts = {}  # of the round


class Mismatch(Record, tag=2):
    """The manifest of the host's game, for a guest that is refused because its own differs."""

    manifest: Parts


Parcel = RoundState | Mismatch


def decoded(data: bytes, cls: Any) -> Any:
    """None if it is not a `cls`."""
    try:
        return msgspec.msgpack.decode(data, type=cls)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None


def printable(text: str, most: int = MAX_NAME) -> str:
    """Another's words, made safe for a terminal."""
    return "".join(letter for letter in text[: 10 * most] if letter.isprintable()).strip()[:most]


class RowCodec:
    """Actions as three bytes each: which one, and its strength in steps of 1/4096. One command may follow them."""

    def __init__(self, bindings: Mapping[str, Binding]) -> None:
        self.names = sorted({player_of(name)[0] for name in bindings})
        if len(self.names) > _COMMAND:
            raise EngineError(f"a game with {len(self.names)} actions cannot be played over a network; the most is 255")
        pointed = {
            player_of(name)[0]
            for name, binding in bindings.items()
            if any(one.startswith(("mouse:x", "mouse:y", "mouse:d")) for one in binding.inputs)
        }
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self._most = [15.0 if name in pointed else 1.0 for name in self.names]  # only a mouse goes beyond 1

    @property
    def layout(self) -> list[tuple[str, float]]:
        """All of the controls that peers must agree on."""
        return list(zip(self.names, self._most))

    def pack(self, actions: Mapping[str, float]) -> bytes:
        """The keys of any seat at this machine count for its one player."""
        steps: dict[int, int] = {}
        command = b""
        for name, value in actions.items():
            if commands.is_command(name):
                if command:
                    raise EngineError("a player can send only one command in a tick of a network match")
                command = bytes([_COMMAND]) + player_of(name)[0].encode()
                continue
            if (number := self._numbers.get(player_of(name)[0])) is None:
                raise EngineError(
                    f"{name!r} is not in controls.toml, so it cannot be sent: {suggest(name, self.names)}"
                )
            if value > 0:
                steps[number] = max(steps.get(number, 1), round(min(value, self._most[number]) * 4096))
        return b"".join(struct.pack("<BH", *entry) for entry in sorted(steps.items())[:MAX_HELD]) + command

    def is_valid(self, row: bytes) -> bool:
        held = without_command(row)
        return len(held) % 3 == 0 and max(held[::3], default=-1) < len(self.names)

    def unpack(self, row: bytes) -> dict[str, float]:
        held = without_command(row)
        actions = {self.names[n]: min(steps / 4096, self._most[n]) for n, steps in struct.iter_unpack("<BH", held)}
        text = row[len(held) + 1 :].decode(errors="replace")
        if commands.is_command(text) and text.endswith("}"):  # and so not with another player's "@2"
            actions[text] = 1.0
        return actions


def without_command(row: bytes) -> bytes:
    """Only its actions, as for a guess at the next tick, in which a command is not sent again."""
    place = row[::3].find(_COMMAND)
    return row if place < 0 else row[: 3 * place]
