"""The peer that joins a host, and the search for hosts. Neither listens: they hear only answers to their own calls."""

import math
import secrets
import socket
import time
import zlib
from typing import Any

import msgspec
from nacl import bindings
from nacl.exceptions import CryptoError

from engine.errors import EngineError
from engine.net import link, messages
from engine.net.link import CALL, COOKIE, KEY, MAGIC, TOKEN, Clock, Link
from engine.net.messages import (
    Available,
    Goodbye,
    Inputs,
    Message,
    Offer,
    Piece,
    Request,
    Roster,
    RoundState,
    Status,
    Want,
    printable,
)
from engine.net.peer import SILENCE, Peer, Remote, check_game, fingerprints
from engine.runner import Bot, Runner
from engine.runner.envelope import MAX_BYTES
from engine.runner.options import are_alike, set_options, unpack_options, values_of
from engine.version import VERSION

_CALL_EVERY = 0.2  # seconds
_MOST_CALLS = 100  # counted and not timed, since a first start can be held up for longer by compiling
_CAUGHT_UP = 40  # ticks behind the host at which one who joined late asks for the seat
_MOST_FOUND = 16


def _hello(token: bytes) -> bytes:
    return (link.HELLO + MAGIC + token).ljust(CALL, b"\0")


def _offer_in(data: bytes, token: bytes) -> Offer | None:
    return messages.decoded(data[1 + TOKEN + KEY + COOKIE :], Offer) if data.startswith(link.OFFER + token) else None


class Search:
    """Calls out on the local network, or to one `address`. `poll()` gives each host that has answered, by address."""

    def __init__(self, address: str = f"255.255.255.255:{link.DEFAULT_PORT}") -> None:
        family, self._place = link.resolve(address, "")
        self._socket = link.open_socket(family)
        self._token = secrets.token_bytes(TOKEN)
        self._found: dict[str, Offer] = {}
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._called = -math.inf

    def poll(self) -> dict[str, Offer]:
        """Each has the host's `game`, `version`, `name` and `locked`, and how many are `present` of its `players`."""
        if time.monotonic() - self._called > 1:
            self._called = time.monotonic()
            link.transmit(self._socket, _hello(self._token), self._place)
        for data, (host, port, *_) in link.datagrams(self._socket):
            if (offer := _offer_in(data, self._token)) and len(self._found) < _MOST_FOUND:
                self._found[f"{host}:{port}"] = msgspec.structs.replace(offer, name=printable(offer.name))
        return self._found

    def close(self) -> None:
        """Stop searching."""
        self._socket.close()


class Guest(Peer):
    """Joins the host at `address`. It gets a `seat` if one is free, or else watches. Set `ready` for each round."""

    def __init__(
        self,
        runner: Runner,
        address: str,
        *,
        name: str = "",
        password: str = "",
        spectate: bool = False,
        delay: int = 0,
        clock: Clock = time.monotonic,
    ) -> None:
        check_game(runner, delay)
        family, place = link.resolve(address, "")
        source = link.open_socket(family)
        try:
            source.connect(place)
        except OSError as error:
            source.close()
            raise EngineError(f"cannot join {address}: {error.strerror}") from None
        self._host: Remote | None = None
        super().__init__(runner, source, delay, clock)
        self.address, self.ready = address.strip(), False
        self._request = Request(runner.game.name, VERSION, list(fingerprints(runner)), printable(name), spectate)
        self._password, self._token = password, secrets.token_bytes(TOKEN)
        self._call = _hello(self._token)
        self._called = -math.inf
        self._calls_left = _MOST_CALLS
        self._farewell = ""  # why the host is gone
        self._loaded = 0
        self._offered = Available(0, 1)
        self._pieces: dict[int, bytes] = {}

    @property
    def admitted(self) -> bool:
        """Whether the host has let it in."""
        return bool(self.members)

    def _remotes(self) -> list[Remote]:
        return [self._host] if self._host else []

    def _pace_setters(self) -> list[Remote]:
        return [host for host in self._remotes() if host.status.round == self.round]

    def _seat_from(self) -> int | None:
        """The tick from which it plays, once it has all that was played for it before then."""
        status, streams = self._host.status if self._host else Status(), self.timeline.streams if self.timeline else []
        if status.round != self.round or status.seat_from is None or not 1 <= self.seat <= len(streams):
            return None
        return status.seat_from if streams[self.seat - 1].end >= status.seat_from else None

    def _supplies(self, player: Bot) -> dict[int, Bot]:
        return {} if self._seat_from() is None else {self.seat: player}

    def _is_awaited(self) -> bool:
        if not (self._host and self.timeline) or self._farewell or self._seat_from() is None:
            return False
        return min(self._host.status.known[self.seat - 1 : self.seat], default=0) < self.timeline.confirmed

    def _receive(self, data: bytes, sender: Any) -> None:
        if self._host:
            if not self.admitted and data.startswith(link.REFUSED + self._call[1 : 1 + COOKIE]):
                reason = printable(data[1 + COOKIE :].decode(errors="replace"), 200)
                self.problem = f"the host at {self.address} refused: {reason}"
            for message in self._host.link.receive(data):
                self._take(self._host, message)
        elif offer := _offer_in(data, self._token):
            self._answer(offer, data[1 + TOKEN :][:KEY], data[1 + TOKEN + KEY :][:COOKIE])

    def _answer(self, offer: Offer, host_key: bytes, cookie: bytes) -> None:
        if (offer.game, offer.version) != (self._request.game[:60], VERSION):
            theirs = printable(f"{offer.game} on Centari {offer.version}", 100)
            self.problem = f"the host at {self.address} plays {theirs}, and this is {self._request.game} on {VERSION}"
            return
        if offer.locked != bool(self._password):
            self.problem = f"the host at {self.address} {'needs a' if offer.locked else 'has no'} password"
            return
        public, private = bindings.crypto_kx_keypair()
        try:
            keys = bindings.crypto_kx_client_session_keys(public, private, host_key)
        except CryptoError:
            return
        channel = Link(self.socket, None, keys, link.stretched(self._password, host_key), self._clock)
        padded = (msgspec.msgpack.encode(self._request) + b"\x80").ljust(CALL, b"\0")
        self._call, self._called = link.JOIN + cookie + public + channel.seal(padded), -math.inf
        self._host = Remote(channel)

    def _take(self, host: Remote, message: Message) -> None:
        if isinstance(message, Status):
            host.note(message, self._now)
        elif isinstance(message, Inputs):
            if self.timeline and message.round == self.round and 1 <= message.player <= len(self.timeline.streams):
                self.timeline.take(message)
        elif isinstance(message, Roster):
            self._take_roster(message)
        elif isinstance(message, Available) and message.number > self._offered.number:
            self._offered, self._pieces = message, {}
        elif (
            isinstance(message, Piece) and message.number == self._offered.number and message.index < self._piece_count
        ):
            self._pieces[message.index] = message.data
        elif isinstance(message, Goodbye):
            self._farewell = self._farewell or printable(message.reason, 200) or "the host has left"

    def _take_roster(self, roster: Roster) -> None:
        members = [msgspec.structs.replace(one, name=printable(one.name)) for one in roster.members]
        before, now = ({(one.name, one.seat) for one in listed} for listed in (self.members, members))
        if self.playing:
            for name, seat in sorted(before ^ now):
                self.on_news(f"{name} has {'joined' if (name, seat) in now else 'left'}")
        self.seat = roster.seat
        self.players = roster.players
        self.members = members

    @property
    def _piece_count(self) -> int:
        return math.ceil(self._offered.size / messages.PIECE)

    def _send(self) -> None:
        if not (self._host and self.admitted):
            if not self._calls_left:
                self.problem = self.problem or f"no host answers at {self.address}"
            elif self._now - self._called >= _CALL_EVERY:
                self._called, self._calls_left = self._now, self._calls_left - 1
                link.transmit(self.socket, self._call, None)
            return
        host = self._host
        if self._clock() - host.link.heard > SILENCE:
            self._farewell = self._farewell or "the connection to the host was lost"
        if self._farewell and not self._has_ticks_in_hand():
            self.problem = self.problem or self._farewell
        news: list[Message] = []
        if self._offered.number > self._loaded:
            if missing := [n for n in range(self._piece_count) if n not in self._pieces]:
                # In turn, so that those already on their way are not all asked for again.
                start = round(self._now * 30) * messages.PIECES_AT_ONCE % len(missing)
                news.append(Want(self._offered.number, (missing[start:] + missing[:start])[: messages.PIECES_AT_ONCE]))
            else:
                self._load()
        news += self._inputs(host, self.seat) if self._seat_from() is not None else []
        host.link.send([self._own_status(host), *news])

    def _has_ticks_in_hand(self) -> bool:
        timeline = self.timeline
        return bool(timeline and self.playing and min(stream.end for stream in timeline.streams) > timeline.confirmed)

    def _own_status(self, host: Remote) -> Status:
        timeline, ready = self.timeline, self.ready and not self.playing
        tick = max(timeline.checks) if timeline else 0
        return self._status(
            host,
            wants_seat=bool(timeline and host.status.tick - timeline.head < _CAUGHT_UP),
            ready_for=min(host.status.round + 1, (1 << 40) - 1) * ready,
            loaded=self._loaded,
            check=timeline and (tick, timeline.checks[tick][0]),
        )

    def _load(self) -> None:
        packed = b"".join(self._pieces[n] for n in range(self._piece_count))
        self._loaded, self._pieces = self._offered.number, {}
        try:
            if not (state := messages.decoded(zlib.decompressobj().decompress(packed, MAX_BYTES), RoundState)):
                raise EngineError("it is damaged")
            if self.timeline and state.round == self.round and state.tick in self.timeline.checks:
                found, self.resyncs = self.timeline.adopt(state.tick, state.snapshot), self.resyncs + 1
                self.on_news(
                    f"This game differed from the host's at tick {state.tick}: {printable(''.join(found[:1]), 200)}"
                )
            else:
                self._begin_as_told(state)
        except (EngineError, zlib.error) as error:
            self.timeline, self.problem = None, f"the host's state cannot be used: {printable(str(error), 200)}"

    def _begin_as_told(self, state: RoundState) -> None:
        game, self.ready = self.runner.game, False
        options = unpack_options(state.options)
        if not are_alike(options, values_of(game.options)):  # they may name data that has yet to be read
            set_options(game.options, options)
            self.runner.round = None
            self.runner.reload()
        if len(state.players) > game.max_players > 1:
            raise EngineError(f"{game.name} is not for {len(state.players)} players")
        self._begin(msgspec.structs.replace(state, players=[printable(name) for name in state.players]))
