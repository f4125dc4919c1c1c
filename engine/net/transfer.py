"""Sends what is too large for a packet, in pieces that the guest asks for: a round's state, or a manifest."""

import math
import zlib

import msgspec

from engine.ecs.limits import check_packed
from engine.errors import EngineError
from engine.net.messages import PIECE, PIECES_AT_ONCE, Available, Message, Parcel, Piece, Want, decoded
from engine.runner.envelope import MAX_BYTES


class Outgoing:
    def __init__(self) -> None:
        self.number = 0
        self.data = b""
        self._wanted: list[int] = []

    def put(self, parcel: Parcel) -> None:
        self.number += 1
        self.data = zlib.compress(msgspec.msgpack.encode(parcel), 1)
        self._wanted = []

    def take(self, want: Want) -> None:
        if want.number == self.number:
            self._wanted = want.pieces

    def messages(self) -> list[Message]:
        pieces = {n: self.data[n * PIECE : (n + 1) * PIECE] for n in self._wanted}
        self._wanted = []
        return [
            Available(self.number, len(self.data)),
            *(Piece(self.number, n, one) for n, one in pieces.items() if one),
        ]


class Incoming:
    def __init__(self) -> None:
        self.loaded = 0  # the number of the last that was opened
        self._offered = Available(0, 1)
        self._pieces: dict[int, bytes] = {}

    @property
    def is_under_way(self) -> bool:
        return self._offered.number > self.loaded

    def take(self, message: Available | Piece) -> None:
        if isinstance(message, Available):
            if message.number > self._offered.number:
                self._offered, self._pieces = message, {}
        elif message.number == self._offered.number and message.index < self._count:
            self._pieces[message.index] = message.data

    def want(self, turn: int) -> Want | None:
        """None once it has them all. Each `turn` asks for others, since the last may still be on their way."""
        if not (missing := [n for n in range(self._count) if n not in self._pieces]):
            return None
        start = turn * PIECES_AT_ONCE % len(missing)
        return Want(self._offered.number, (missing[start:] + missing[:start])[:PIECES_AT_ONCE])

    def open(self) -> Parcel:
        """It is held to the same limits as a file."""
        packed = b"".join(self._pieces[n] for n in range(self._count))
        self.loaded, self._pieces = self._offered.number, {}
        try:
            check_packed(data := zlib.decompressobj().decompress(packed, MAX_BYTES))
        except (zlib.error, ValueError) as error:
            raise EngineError(str(error)) from None
        parcel: Parcel | None = decoded(data, Parcel)
        if parcel is None:
            raise EngineError("it is damaged")
        return parcel

    @property
    def _count(self) -> int:
        return math.ceil(self._offered.size / PIECE)
