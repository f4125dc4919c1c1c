"""The peer that the others call. It passes each player's input on, and its state is the one that holds."""

import hashlib
import hmac
import itertools
import secrets
import time
import zlib
from collections import deque
from typing import Any

import msgspec
from nacl import bindings
from nacl.exceptions import CryptoError

from engine.errors import EngineError
from engine.input import MAX_PLAYERS
from engine.net import link, messages
from engine.net.link import CALL, COOKIE, KEY, MAGIC, TOKEN, Allowance, Clock, Link
from engine.net.messages import (
    Available,
    Goodbye,
    Inputs,
    Member,
    Message,
    Offer,
    Piece,
    Request,
    Roster,
    RoundState,
    Status,
    Want,
)
from engine.net.peer import SILENCE, Peer, Remote, check_game, fingerprints
from engine.net.timeline import Timeline
from engine.runner import Bot, Runner
from engine.runner.options import pack_options
from engine.version import VERSION

_COOKIE_SECONDS = 15  # a cookie holds for one or two of these
_STALL = 60.0  # seconds for which one player may hold up the others; a first start compiles for half of that
_CALLS = 30  # a second, from all strangers together


class _Guest(Remote):
    def __init__(self, channel: Link, name: str, seat: int) -> None:
        super().__init__(channel)
        self.name, self.seat = name, seat
        self.seat_from: int | None = None  # until it is set, the seat is played by a bot
        self.state_number, self.state = 0, b""  # what it is to load
        self.wanted: list[int] = []
        self.checked = -1  # the last tick at which its hash was compared


class Host(Peer):
    """Listens at `address`, such as "47474" or "127.0.0.1:47474", for `players` in all. It is player 1."""

    hosting = True

    def __init__(
        self,
        runner: Runner,
        address: str = str(link.DEFAULT_PORT),
        *,
        players: int = 2,
        name: str = "",
        password: str = "",
        delay: int = 0,
        clock: Clock = time.monotonic,
    ) -> None:
        check_game(runner, delay)
        if not 2 <= players <= (most := most_players(runner)):
            raise EngineError(f"{runner.game.name} is for 2 to {most} players over a network, not {players}")
        family, place = link.resolve(address, "0.0.0.0")
        source = link.open_socket(family)
        try:
            source.bind(place)
        except OSError as error:
            source.close()
            raise EngineError(f"cannot host at {address}: {error.strerror}") from None
        self._guests: dict[Any, _Guest] = {}  # by address
        super().__init__(runner, source, delay, clock)
        self.port = source.getsockname()[1]
        self.seat = 1
        self.players = players
        self.name = messages.printable(name) or "Player 1"
        self._public, self._private = bindings.crypto_kx_keypair()
        self._secret, self._cookie_key = link.stretched(password, self._public), secrets.token_bytes(KEY)
        self._files, self._allowance = fingerprints(runner), Allowance(_CALLS, clock)
        self._used_keys: deque[bytes] = deque(maxlen=2 * _CALLS * _COOKIE_SECONDS + _CALLS)
        self._numbers, self._bots = itertools.count(1), dict[int, Bot]()
        self._state = RoundState(0, 0, 0, b"", [])
        self._progress, self._sends = (0, 0.0), 0  # the confirmed tick, and since when
        self._list_members()

    @property
    def full(self) -> bool:
        """Whether every seat is taken."""
        return len(self._seated()) + 1 == self.players

    @property
    def all_ready(self) -> bool:
        """Whether every guest who has a seat is ready for the next round."""
        return not self.playing and all(guest.status.ready_for == self.round + 1 for guest in self._seated().values())

    def start(self) -> None:
        """Begin a round, with the game's present options. A bot plays each empty seat until somebody takes it."""
        played, seated = self.runner.next_round(), self._seated()
        names = [seated[seat].name if seat in seated else f"Player {seat}" for seat in range(2, self.players + 1)]
        self._state = RoundState(
            self.round + 1, self.ticks, played.seed, pack_options(played.options), [self.name, *names]
        )
        for guest in self._guests.values():
            guest.seat_from, guest.checked = 0 if guest.seat else None, -1
            self._give(guest, self._state)
        self._bots = {}
        with self.runner.assets:
            self._begin(self._state)
        self._progress = 0, self._now

    def start_when_ready(self) -> None:
        if self.all_ready and (self.full or self.round):
            self.start()

    def _seated(self) -> dict[int, _Guest]:
        return {guest.seat: guest for guest in self._guests.values() if guest.seat}

    def _remotes(self) -> list[Remote]:
        return list(self._guests.values())

    def _pace_setters(self) -> list[Remote]:
        return [one for one in self._guests.values() if one.seat_from is not None and one.status.round == self.round]

    def _supplies(self, player: Bot) -> dict[int, Bot]:
        taken = {seat for seat, guest in self._seated().items() if guest.seat_from is not None}
        empty, game = [seat for seat in range(2, self.players + 1) if seat not in taken], self.runner.game
        for seat in (seat for seat in empty if seat not in self._bots):
            self._bots[seat] = game.bot_for(seat) if game.max_players > 1 else lambda world: {}
        return {1: player} | {seat: self._bots[seat] for seat in empty}

    def _is_awaited(self) -> bool:
        needed = self.timeline.confirmed if self.timeline else 0
        return any(
            min(one.status.known, default=0) < needed or one.status.round != self.round for one in self._remotes()
        )

    def _receive(self, data: bytes, sender: Any) -> None:
        if data[:1] == link.SEALED and (guest := self._guests.get(sender)):
            for message in guest.link.receive(data):
                self._take(guest, message)
        elif len(data) < CALL:
            return
        elif data.startswith(link.HELLO + MAGIC) and self._allowance.spend():
            game, present = self.runner.game.name[:60], len(self._seated()) + 1
            offer = Offer(game, VERSION, self.name, present, self.players, bool(self._secret))
            head = link.OFFER + data[1 + len(MAGIC) :][:TOKEN] + self._public + self._cookie(sender, 0)
            link.transmit(self.socket, (head + msgspec.msgpack.encode(offer))[:CALL], sender)
        elif data[:1] == link.JOIN and sender not in self._guests:
            cookie = data[1 : 1 + COOKIE]
            key = data[1 + COOKIE :][:KEY]
            sealed = data[1 + COOKIE + KEY :]
            fresh = any(hmac.compare_digest(cookie, self._cookie(sender, age)) for age in (0, 1))
            heeded = fresh and key not in self._used_keys and self._allowance.spend()
            if heeded and (reason := self._admit(sender, key, sealed)):
                link.transmit(self.socket, (link.REFUSED + cookie + reason.encode())[:CALL], sender)

    def _cookie(self, sender: Any, age: int) -> bytes:
        """Whoever sends it back can receive at that address, and got it lately."""
        text = f"{sender} {self._now // _COOKIE_SECONDS - age}"
        return hashlib.blake2b(text.encode(), digest_size=COOKIE, key=self._cookie_key).digest()

    def _admit(self, sender: Any, key: bytes, sealed: bytes) -> str:
        """Returns the reason if the guest is refused."""
        try:
            keys = bindings.crypto_kx_server_session_keys(self._public, self._private, key)
        except CryptoError:
            return "its key is not valid"
        channel = Link(self.socket, sender, keys, self._secret, self._clock)
        if (plain := channel.unseal(sealed)) is None:
            return "the password is wrong"
        request = messages.decoded(plain.rpartition(b"\x80")[0], Request)
        if not request or (request.game, request.version) != (self.runner.game.name, VERSION):
            return f"it plays {self.runner.game.name} on Centari {VERSION}"
        if (files := set(request.files)) != self._files.keys():
            names = [name for digest, name in self._files.items() if digest not in files]
            return f"its {names[0]} differs from yours" if names else "you have data files that it has not"
        name, free = messages.printable(request.name), sorted(set(range(2, self.players + 1)) - self._seated().keys())
        former = [seat for seat in free if self._state.players[seat - 1 : seat] == [name]]
        seat = 0 if request.spectate else [*former, *free, 0][0]
        if not seat and len(self._guests) - len(self._seated()) >= messages.MAX_SPECTATORS:
            return "it is full"
        self._used_keys.append(key)
        self._guests[sender] = guest = _Guest(channel, name or (f"Player {seat}" if seat else "Spectator"), seat)
        self.on_news(f"{guest.name} has joined")
        if self.timeline and self.playing:
            self._give_check(guest, self.timeline, max(self.timeline.checks))
        return ""

    def _take(self, guest: _Guest, message: Message) -> None:
        if isinstance(message, Status):
            guest.note(message, self._now)
        elif isinstance(message, Inputs):
            own = (message.round, message.player) == (self.round, guest.seat) and guest.seat_from is not None
            if own and self.timeline:
                self.timeline.take(message)
        elif isinstance(message, Want) and message.number == guest.state_number:
            guest.wanted = message.pieces
        elif isinstance(message, Goodbye):
            self._drop(guest, "has left")

    def _drop(self, guest: _Guest, cause: str) -> None:
        if guest in self._guests.values():
            guest.link.send([Goodbye(f"{guest.name} {cause}")])
            self._guests = {address: other for address, other in self._guests.items() if other is not guest}
            self.on_news(f"{guest.name} {cause}" + (", and a bot takes over" if guest.seat and self.playing else ""))
            guest.seat_from = None

    def _give(self, guest: _Guest, state: RoundState) -> None:
        guest.state_number, guest.wanted = next(self._numbers), []
        guest.state = zlib.compress(msgspec.msgpack.encode(state), 1)
        if len(guest.state) > messages.MAX_STATE:
            self._drop(guest, f"cannot be sent a world of over {messages.MAX_STATE >> 20} MB")

    def _give_check(self, guest: _Guest, timeline: Timeline, tick: int) -> None:
        self._give(guest, msgspec.structs.replace(self._state, tick=tick, snapshot=timeline.snapshot_at(tick)))

    def _send(self) -> None:
        self._sends += 1
        for guest in list(self._guests.values()):
            if self._clock() - guest.link.heard > SILENCE:
                self._drop(guest, "has lost the connection")
            elif self.timeline:
                self._supervise(guest, self.timeline)
        self._list_members()
        for guest in self._guests.values():
            guest.link.send(self._news_for(guest))

    def _supervise(self, guest: _Guest, timeline: Timeline) -> None:
        if self._progress[0] != timeline.confirmed or timeline.over:
            self._progress = timeline.confirmed, self._now
        holding_up = guest.seat_from is not None and timeline.streams[guest.seat - 1].end <= timeline.confirmed
        status = guest.status
        current = (status.round, status.loaded) == (self.round, guest.state_number)
        if holding_up and self._now - self._progress[1] > _STALL:
            self._drop(guest, "has stopped playing")
        elif current and any(known < stream.first for known, stream in zip(status.known, timeline.streams)):
            self._drop(guest, "has fallen too far behind")
        elif current:
            guest.state = b""
            if status.wants_seat and guest.seat and guest.seat_from is None:
                guest.seat_from = timeline.streams[guest.seat - 1].end
                self._bots.pop(guest.seat, None)
            if status.check and (tick := status.check[0]) > guest.checked and tick in timeline.checks:
                guest.checked = tick
                if status.check[1] != timeline.checks[tick][0]:
                    self.resyncs += 1
                    self.on_news(f"{guest.name}'s game differed at tick {tick}, and was given this one's state")
                    self._give_check(guest, timeline, tick)

    def _list_members(self) -> None:
        guests = [
            Member(guest.name, guest.seat, guest.status.ready_for == self.round + 1, round(guest.ping * 1000))
            for guest in self._guests.values()
        ]
        self.members = [Member(self.name, 1, True, 0), *sorted(guests, key=lambda one: one.seat or MAX_PLAYERS + 1)]

    def _news_for(self, guest: _Guest) -> list[Message]:
        news: list[Message] = [self._status(guest, seat_from=guest.seat_from)]
        if not self.playing or self._sends % 10 == 0 or guest.state:
            news.append(Roster(guest.seat, self.players, self.members))
        if guest.state and guest.status.loaded != guest.state_number:
            news.append(Available(guest.state_number, len(guest.state)))
            pieces = {n: guest.state[n * messages.PIECE : (n + 1) * messages.PIECE] for n in guest.wanted}
            news += [Piece(guest.state_number, n, data) for n, data in pieces.items() if data]
            guest.wanted = []
        for player in range(1, self.players + 1):
            own = player == guest.seat and guest.seat_from is not None
            news += self._inputs(guest, player, guest.seat_from or 0) if own else self._inputs(guest, player)
        return news


def most_players(runner: Runner) -> int:
    """A game for one can be played by any number, who share its controls."""
    return MAX_PLAYERS if runner.game.max_players == 1 else runner.game.max_players
