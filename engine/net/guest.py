"""The peer that joins a host. It does not listen: it takes only answers to its own calls."""

import socket
import time
from typing import TYPE_CHECKING

import msgspec

from engine.content import Phrase
from engine.errors import EngineError
from engine.net import addresses
from engine.net.addresses import Address
from engine.net.handshake import Caller
from engine.net.link import Clock
from engine.net.manifest import difference, digest_of, game_manifest, round_manifest
from engine.net.messages import (
    Available,
    Chosen,
    Goodbye,
    Inputs,
    Message,
    Mismatch,
    Piece,
    Request,
    Roster,
    RoundState,
    Status,
    printable,
)
from engine.net.peer import PATIENCE, SILENCE, STALL, Peer, Remote, check_game, say_goodbye
from engine.net.transfer import Incoming
from engine.runner import Bot, Runner
from engine.runner.options import are_alike, unpack_options, values_of
from engine.version import VERSION

if TYPE_CHECKING:
    from engine.net.invitations import Acceptance

_CAUGHT_UP = 40  # ticks behind the host at which one who joined late asks for the seat
_LONGEST_ADDRESS = 80  # letters; an invitation has several hundred


class Guest(Peer):
    """Joins the host at `address`. It gets a `seat` as soon as one is free, and until then watches.

    Set `ready` for each round. Given an invitation for an address, it soon has a `reply` for the host to accept.
    """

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
        self._manifest = game_manifest(runner)
        self._request = Request(runner.game.name[:60], VERSION, digest_of(self._manifest), printable(name), spectate)
        self._host: Remote | None = None
        self._caller: Caller | None = None
        self._tunnel: Acceptance | None = None
        if "centari-" in address.lower() and len(address) > _LONGEST_ADDRESS:
            from engine.net import invitations  # late, since few matches need aioice

            self._tunnel = invitations.Acceptance(address)
            self.address = "the invitation's address"
            source = addresses.socket_toward(socket.AF_INET, ("127.0.0.1", 0))
        else:
            family, place = addresses.resolve(address)
            self.address = address.strip()
            try:
                source = addresses.socket_toward(family, place)
            except OSError as error:
                raise EngineError(f"cannot join {address}: {error.strerror}") from None
            self._caller = Caller(source, place, self._request, password, clock)
        super().__init__(runner, source, delay, clock)
        self.ready = False
        self.host_is_gone = False  # as the cause of its `problem`
        self._farewell = ""  # why the host is gone
        self._differs = False
        self._waiting = False  # whether the player has been told that the host is not responding
        self._parcel = Incoming()

    @property
    def admitted(self) -> bool:
        """Whether the host has let it in."""
        return bool(self.members)

    @property
    def reply(self) -> str:
        """What to send back to the host who gave the invitation. It is empty until it is ready."""
        return self._tunnel.text if self._tunnel else ""

    def close(self, linger: bool = False) -> None:
        super().close(linger)
        if not self.runner.keeps_results:
            self.runner.leave()
            self.runner.keeps_results = True
        if self._tunnel:
            self._tunnel.close()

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

    def _receive(self, data: bytes, sender: Address) -> None:
        caller = self._caller
        if caller and not self._host:
            caller.receive(data)
        if caller and caller.link and (news := caller.link.receive(data)):
            self._host = self._host or Remote(caller.link)
            for message in news:
                self._take(self._host, message)

    def _take(self, host: Remote, message: Message) -> None:
        if isinstance(message, Status):
            host.note(message, self._now)
        elif isinstance(message, Inputs):
            if self.timeline and message.round == self.round and 1 <= message.player <= len(self.timeline.streams):
                self.timeline.take(message)
        elif isinstance(message, Roster):
            self._take_roster(message)
        elif isinstance(message, Available | Piece):
            self._parcel.take(message)
        elif isinstance(message, Goodbye):
            self._farewell = self._farewell or printable(message.reason, 200) or "the host has left"

    def _take_roster(self, roster: Roster) -> None:
        members = [
            msgspec.structs.replace(one, name=printable(one.name), chosen=printable(one.chosen))
            for one in roster.members
        ]
        before, now = ({one.name for one in listed} for listed in (self.members, members))
        if self.playing:
            for name in sorted(before ^ now):
                self.on_news(Phrase("{name} has joined" if name in now else "{name} has left", name=name))
            if roster.seat and not self.seat:
                self.on_news("A seat is free, and is now yours")
        self.seat = roster.seat
        self.players = roster.players
        self.members = members

    def _send(self) -> None:
        if self.problem:
            return
        if (host := self._host) is None:
            self._call()
            return
        self._watch_the_host(host)
        news: list[Message] = []
        if self._parcel.is_under_way:
            if want := self._parcel.want(turn=round(self._now * 30)):
                news.append(want)
            else:
                self._load(host)
        if self.choices and not self.playing:
            news.append(Chosen(round(self._now * 1000), self.choices))
        if self._seat_from() is not None:
            news += self._inputs(host, self.seat)
        host.link.send([*news, self._own_status(host)])

    def _call(self) -> None:
        tunnel = self._tunnel
        if tunnel and tunnel.address and not self._caller:
            self._caller = Caller(self.socket, tunnel.address, self._request, tunnel.password, self._clock)
        if tunnel and tunnel.problem:
            self.problem = tunnel.problem
        elif caller := self._caller:
            if caller.problem:
                self.problem = f"the host at {self.address} {caller.problem}"
            elif caller.has_given_up:
                self.problem = f"no host answers at {self.address}"
            else:
                caller.call()

    def _watch_the_host(self, host: Remote) -> None:
        """A host that has hung is still heard from, by its heartbeat, but sends no status."""
        unanswered = self._now - host.heard if self.admitted else 0.0
        if self._clock() - host.link.heard > SILENCE:
            self._farewell = self._farewell or "the connection to the host was lost"
        elif unanswered > STALL:
            self._farewell = self._farewell or "the host has stopped responding"
        elif unanswered > PATIENCE and not self._waiting:
            self.on_news("Waiting for the host")
        self._waiting = unanswered > PATIENCE
        if self._farewell and not self._has_ticks_in_hand():
            self.problem, self.host_is_gone = self._farewell, True

    def _has_ticks_in_hand(self) -> bool:
        timeline = self.timeline
        return bool(timeline and self.playing and min(stream.end for stream in timeline.streams) > timeline.confirmed)

    def _own_status(self, host: Remote) -> Status:
        timeline, ready = self.timeline, self.ready and not self.playing
        tick = max(timeline.checks) if timeline else 0
        return self._status(
            host,
            wants_seat=bool(timeline and host.status.tick - timeline.head < _CAUGHT_UP),
            ready_for=min(host.status.round + 1, (1 << 40) - 1) if ready else 0,
            loaded=self._parcel.loaded,
            check=timeline and (tick, timeline.checks[tick][0]),
        )

    def _load(self, host: Remote) -> None:
        try:
            parcel = self._parcel.open()
            if isinstance(parcel, Mismatch):
                self._turn_away(difference(parcel.manifest, self._manifest) or "its game differs from yours")
            elif self.timeline and parcel.round == self.round and parcel.tick in self.timeline.checks:
                self.runner.distrust({}, parcel.snapshot)
                found = self.timeline.adopt(parcel.tick, parcel.snapshot)
                self._keep_round()
                self.resyncs += 1
                cause = printable("".join(found[:1]), 200)
                self.on_news(f"This game differed from the host's at tick {parcel.tick}: {cause}")
            else:
                self._begin_as_told(parcel)
        except EngineError as error:
            self.timeline, self.problem = None, f"the host's state cannot be used: {printable(str(error), 300)}"
        if self.problem:
            say_goodbye(host.link, "its files differ" if self._differs else "")

    def _turn_away(self, reason: str) -> None:
        self._differs = True
        self.timeline, self.problem = None, f"the host at {self.address} refused: {printable(reason, 300)}"

    def _begin_as_told(self, state: RoundState) -> None:
        runner, game = self.runner, self.runner.game
        self.ready = False
        options = unpack_options(state.options)
        runner.leave()
        runner.keeps_results = False
        runner.distrust({"options": options, "choices": state.choices}, state.snapshot)
        if not are_alike(options, values_of(game.options)):  # they may name data that has yet to be read
            runner.set_options(options)
            runner.round = None
            runner.reload()
        if len(state.players) > game.max_players > 1:
            raise EngineError(f"{game.name} is not for {len(state.players)} players")
        offered = game.player_choices()
        for chosen in state.choices:
            if any(chosen.get(name) not in values.values() for name, values in offered.items()):
                raise EngineError("a player has chosen what this game does not offer")
        self._begin(msgspec.structs.replace(state, players=[printable(name) for name in state.players]))
        own = round_manifest(runner, runner.world)
        both = own.keys() & state.manifest.keys()  # either may have set other rounds up before
        if cause := difference({name: state.manifest[name] for name in both}, {name: own[name] for name in both}):
            self._turn_away(cause)
