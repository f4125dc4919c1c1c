"""The peer that the others call. It passes each player's input on, and its state is the one that holds."""

import time
from typing import TYPE_CHECKING

import msgspec

from engine.content import Phrase
from engine.errors import EngineError
from engine.input import MAX_PLAYERS
from engine.net import addresses, messages
from engine.net.addresses import Address
from engine.net.handshake import Door
from engine.net.link import SEALED, Clock, Link
from engine.net.manifest import digest_of, game_manifest, round_manifest
from engine.net.messages import (
    Chosen,
    Goodbye,
    Inputs,
    Member,
    Message,
    Mismatch,
    Offer,
    Parcel,
    Request,
    Roster,
    RoundState,
    Status,
    Want,
)
from engine.net.peer import PATIENCE, SILENCE, STALL, Peer, Remote, check_game, say_goodbye
from engine.net.timeline import Timeline
from engine.net.transfer import Outgoing
from engine.runner import Bot, Round, Runner
from engine.runner.options import pack_options
from engine.version import VERSION

if TYPE_CHECKING:
    from engine.net.invitations import Invitation

_MOST_CORRECTIONS = 5  # one after another; a game that differs as often as that will never agree
_MOST_REMEMBERED = 64
_TURNING_AWAY = 20.0  # seconds that a guest whose game differs has, to fetch the manifest and find out how


class _Guest(Remote):
    def __init__(self, channel: Link, address: Address, request: Request, now: float) -> None:
        super().__init__(channel)
        self.address = address
        self.arrived = now
        self.name = messages.printable(request.name)
        self.spectates = request.spectate
        self.seat = 0
        self.seat_from: int | None = None  # until it is set, the seat is played by a bot
        self.parcel = Outgoing()  # what it is to load
        self.chosen = Chosen(0, {})
        self.checked = -1  # the last tick at which its hash was compared
        self.corrections = 0  # since its hash last agreed on a tick that it had run for itself
        self.waited_for = False  # whether the others have been told that it holds them up


class Host(Peer):
    """Listens at `address`, such as "47474" or "127.0.0.1:47474", for `players` in all. It is player 1.

    Unless it is given a `password` or is `open`, it makes a short one up. On the loopback, which only this machine can
    reach, it needs none. `ice_server` is the STUN or TURN server that its invitations use.
    """

    hosting = True

    def __init__(
        self,
        runner: Runner,
        address: str = str(addresses.DEFAULT_PORT),
        *,
        players: int = 2,
        name: str = "",
        password: str = "",
        open: bool = False,
        ice_server: str = "",
        delay: int = 0,
        clock: Clock = time.monotonic,
    ) -> None:
        check_game(runner, delay)
        if not 2 <= players <= (most := most_players(runner)):
            raise EngineError(f"{runner.game.name} is for 2 to {most} players over a network, not {players}")
        if open and password:
            raise EngineError("a match cannot both be open and have a password")
        if max(len(password), len(ice_server)) > 200:
            raise EngineError("a password or a server can have at most 200 letters")
        if ice_server:
            from engine.net.invitations import read_server  # late, since few matches need aioice

            read_server(ice_server)
        self._manifest = game_manifest(runner)
        self._guests: dict[Address, _Guest] = {}
        self._turned_away: dict[Address, _Guest] = {}
        super().__init__(runner, addresses.listen(address), delay, clock)
        self.port = self.socket.getsockname()[1]
        self.seat = 1
        self.players = players
        self.name = messages.printable(name) or "Player 1"
        self.ice_server = ice_server
        self.invitations: list[Invitation] = []
        self._door = Door(self.socket, clock, self._offer, self._admit)
        self._door.password = password.strip()
        if not (self.password or open or addresses.ip_of(self.socket.getsockname()).is_loopback):
            self._door.make_up_password()
        self._identities: dict[str, object] = {}  # of those who have joined lately, by name
        self._barred: set[object] = set()
        self._bots: dict[int, Bot] = {}
        self._state = RoundState(0, 0, 0, b"", [])
        self._progress = 0, 0.0  # the confirmed tick, and since when
        self._sends = 0
        self._list_members()

    @property
    def password(self) -> str:
        """What a guest must give. It is empty if the match is open."""
        return self._door.password

    @property
    def made_up_password(self) -> bool:
        """Whether it has made the password up itself."""
        return self._door.made_up

    @property
    def full(self) -> bool:
        """Whether every seat is taken."""
        return len(self._seated()) + 1 == self.players

    @property
    def all_ready(self) -> bool:
        """Whether every guest who has a seat is ready for the next round."""
        return not self.playing and all(guest.status.ready_for == self.round + 1 for guest in self._seated().values())

    def start(self, saved: Round | None = None) -> None:
        """Begin a round, with the game's present options, or go on with one that was `saved`, from its snapshot.

        A bot plays each empty seat until somebody takes it.
        """
        if saved and len(saved.players) != self.players:
            raise EngineError(f"it was saved with {len(saved.players)} players, and this match is for {self.players}")
        played, seated = saved or self.runner.next_round(), self._seated()
        seats = range(2, self.players + 1)
        names = [self.name, *(seated[seat].name if seat in seated else f"Player {seat}" for seat in seats)]
        choices = [dict(self.choices), *(self._choices_of(seated.get(seat)) for seat in seats)]
        options = pack_options(played.options)
        state = RoundState(self.round + 1, self.ticks, played.seed, options, names, 0, played.snapshot, choices)
        if saved:
            state.choices = [self._as_offered(theirs) for theirs in saved.choices or [{}] * self.players]
        self._begin(state)
        self._state, self._bots = state, {}
        self._state.manifest = round_manifest(self.runner, self.runner.world)
        for guest in list(self._guests.values()):
            guest.seat_from = 0 if guest.seat else None
            guest.checked = -1
            self._give(guest, self._state)
        self._progress = 0, self._now

    def remove(self, member: Member) -> None:
        """Put one of the `members` out. A password that was made up is made anew; with any other, they are barred."""
        if self._door.made_up:
            self._door.make_up_password()
        elif member.name in self._identities:  # even if they have just left
            self._barred.add(self._identities[member.name])
        namesakes = [guest for guest in self._guests.values() if guest.name == member.name]
        if namesakes:
            guest = min(namesakes, key=lambda one: one.seat != member.seat)
            say_goodbye(guest.link, "the host has removed you")
            self._drop(guest, "was removed")
            self._list_members()

    def invite(self) -> "Invitation":
        """A way in for one friend on another network. Give them its `text`, once it has one, and `accept` the reply."""
        from engine.net.invitations import Invitation

        if sum(not (one.connected or one.problem) for one in self.invitations) >= MAX_PLAYERS + messages.MAX_SPECTATORS:
            raise EngineError("too many invitations are waiting for replies")
        host, port = self.socket.getsockname()[:2]
        own = "127.0.0.1" if addresses.ip_of((host, port)).is_unspecified else host
        self.invitations.append(invitation := Invitation((own, port), self.ice_server, self.password))
        return invitation

    def accept(self, reply: str) -> None:
        """Take a friend's reply to an invitation. They join within seconds, or else that invitation has a `problem`."""
        if not any(invitation.take_reply(reply) for invitation in self.invitations):
            raise EngineError("that is not the reply to an invitation that is waiting for one")

    def close(self, linger: bool = False) -> None:
        super().close(linger)
        for invitation in self.invitations:
            invitation.close()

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

    def _choices_of(self, guest: _Guest | None) -> dict[str, str]:
        """For a bot, and for whatever a guest has not validly chosen, they are the host's."""
        return self._as_offered(guest.chosen.choices if guest else {})

    def _as_offered(self, theirs: dict[str, str]) -> dict[str, str]:
        valid = self.runner.game.player_choices()
        return {
            name: theirs[name] if theirs.get(name) in valid[name].values() else own
            for name, own in self.choices.items()
        }

    def _offer(self) -> Offer:
        game, present = self.runner.game.name[:60], len(self._seated()) + 1
        return Offer(game, VERSION, self.name, present, self.players, bool(self.password), self._door.made_up)

    def _receive(self, data: bytes, sender: Address) -> None:
        guest = self._guests.get(sender) or self._turned_away.get(sender)
        if guest is None:
            self._door.receive(data, sender)
        elif data.startswith(SEALED):
            for message in guest.link.receive(data):
                self._take(guest, message)

    def _admit(self, sender: Address, channel: Link, request: Request) -> str:
        """Returns the reason if the guest is refused."""
        guest = _Guest(channel, sender, request, self._now)
        if (request.game, request.version) != (self.runner.game.name[:60], VERSION):
            return f"it plays {self.runner.game.name} on Centari {VERSION}"
        if (identity := _identity(guest)) in self._barred:
            return "you were removed from this match"
        if request.manifest != digest_of(self._manifest):
            if len(self._turned_away) >= MAX_PLAYERS:
                return "its game differs from yours"
            guest.parcel.put(Mismatch(self._manifest))
            self._turned_away[sender] = guest
            return ""
        guest.seat = self._seat_for(guest)
        if not guest.seat and len(self._guests) - len(self._seated()) >= messages.MAX_SPECTATORS:
            return "it is full"
        guest.name = guest.name or (f"Player {guest.seat}" if guest.seat else "Spectator")
        self._guests[sender] = guest
        self._identities = dict([*self._identities.items(), (guest.name, identity)][-_MOST_REMEMBERED:])
        self.on_news(Phrase("{name} has joined", name=guest.name))
        if self.timeline and self.playing:
            self._give_check(guest, self.timeline, max(self.timeline.checks))
        return ""

    def _seat_for(self, guest: _Guest) -> int:
        """The free one that had its name, or else the first that is free, or else none."""
        free = [seat for seat in range(2, self.players + 1) if seat not in self._seated()]
        if guest.spectates or not free:
            return 0
        return next((seat for seat in free if self._state.players[seat - 1 : seat] == [guest.name]), free[0])

    def _take(self, guest: _Guest, message: Message) -> None:
        if isinstance(message, Status):
            guest.note(message, self._now)
        elif isinstance(message, Inputs):
            own = (message.round, message.player) == (self.round, guest.seat) and guest.seat_from is not None
            if own and self.timeline:
                self.timeline.take(message)
        elif isinstance(message, Want):
            guest.parcel.take(message)
        elif isinstance(message, Chosen) and message.stamp >= guest.chosen.stamp:
            guest.chosen = message
        elif isinstance(message, Goodbye):
            self._turned_away.pop(guest.address, None)
            reason = messages.printable(message.reason, 100)
            self._drop(guest, f"has left, since {reason}" if reason else "has left")

    def _drop(self, guest: _Guest, cause: str) -> None:
        if self._guests.get(guest.address) is not guest:
            return
        news = f"{guest.name} {cause}"
        say_goodbye(guest.link, news)
        self._guests = {address: other for address, other in self._guests.items() if other is not guest}
        guest.seat_from = None
        for invitation in self.invitations:
            if invitation.address and addresses.written(invitation.address) == addresses.written(guest.address):
                invitation.close()
        # Somebody may have come back after a crash, before the silence at their old address had been noticed.
        for other in sorted(self._guests.values(), key=lambda other: other.name != guest.name):
            other.seat = other.seat or self._seat_for(other)
        taken = guest.seat in self._seated()
        self.on_news(f"{news}, and a bot takes over" if guest.seat and self.playing and not taken else news)

    def _give(self, guest: _Guest, parcel: Parcel) -> None:
        guest.parcel.put(parcel)
        if len(guest.parcel.data) > messages.MAX_STATE:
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
        for address, guest in list(self._turned_away.items()):
            guest.link.send(guest.parcel.messages())
            if self._now - guest.arrived > _TURNING_AWAY:
                del self._turned_away[address]

    def _supervise(self, guest: _Guest, timeline: Timeline) -> None:
        if self._progress[0] != timeline.confirmed or timeline.over:
            self._progress = timeline.confirmed, self._now
        holding_up = guest.seat_from is not None and timeline.streams[guest.seat - 1].end <= timeline.confirmed
        status = guest.status
        current = (status.round, status.loaded) == (self.round, guest.parcel.number)
        waited = self._now - self._progress[1] if holding_up else 0.0
        if waited > PATIENCE and not guest.waited_for:
            self.on_news(Phrase("Waiting for {name}", name=guest.name))
        guest.waited_for = waited > PATIENCE
        if waited > STALL:
            self._drop(guest, "has stopped playing")
        elif current and any(known < stream.first for known, stream in zip(status.known, timeline.streams)):
            self._drop(guest, "has fallen too far behind")
        elif current:
            guest.parcel.data = b""
            if status.wants_seat and guest.seat and guest.seat_from is None:
                guest.seat_from = timeline.streams[guest.seat - 1].end
                self._bots.pop(guest.seat, None)
            if status.check and (tick := status.check[0]) > guest.checked and tick in timeline.checks:
                self._compare(guest, timeline, tick, status.check[1])

    def _compare(self, guest: _Guest, timeline: Timeline, tick: int, digest: bytes) -> None:
        guest.checked = tick
        if digest == timeline.checks[tick][0]:
            guest.corrections = 0
        elif guest.corrections == _MOST_CORRECTIONS:
            self._drop(guest, "has a game that keeps going differently from the host's")
        else:
            guest.corrections += 1
            self.resyncs += 1
            self.on_news(f"{guest.name}'s game differed at tick {tick}, and was given this one's state")
            self._give_check(guest, timeline, tick)

    def _list_members(self) -> None:
        guests = [
            Member(
                guest.name,
                guest.seat,
                ready=guest.status.ready_for == self.round + 1,
                ping=round(guest.ping * 1000),
                chosen=self._label_of(self._in_use_by(guest)) if guest.seat else "",
            )
            for guest in self._guests.values()
        ]
        own = Member(self.name, 1, ready=True, ping=0, chosen=self._label_of(self.choices))
        self.members = [own, *sorted(guests, key=lambda one: one.seat or MAX_PLAYERS + 1)]

    def _in_use_by(self, guest: _Guest) -> dict[str, str]:
        """One who takes a seat in the middle of a round has what the round began with."""
        return self._state.choices[guest.seat - 1] if self.playing else self._choices_of(guest)

    def _label_of(self, choices: dict[str, str]) -> str:
        offered = self.runner.game.player_choices()
        labels = (label for name, chosen in choices.items() for label, one in offered[name].items() if one == chosen)
        return messages.printable(", ".join(labels), 20)

    def _news_for(self, guest: _Guest) -> list[Message]:
        news: list[Message] = [self._status(guest, seat_from=guest.seat_from)]
        if not self.playing or self._sends % 10 == 0 or guest.parcel.data:
            news.append(Roster(guest.seat, self.players, self.members))
        if guest.parcel.data and guest.status.loaded != guest.parcel.number:
            news += guest.parcel.messages()
        for player in range(1, self.players + 1):
            own = player == guest.seat and guest.seat_from is not None
            news += self._inputs(guest, player, guest.seat_from or 0) if own else self._inputs(guest, player)
        return news


def _identity(guest: _Guest) -> object:
    """By what a guest is barred. On the loopback, all have one address."""
    ip = addresses.ip_of(guest.address)
    return guest.name if ip.is_loopback else ip


def most_players(runner: Runner) -> int:
    """A game for one can be played by any number, who share its controls."""
    return MAX_PLAYERS if runner.game.max_players == 1 else runner.game.max_players
