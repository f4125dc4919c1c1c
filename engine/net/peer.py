"""What a host and a guest both do: keep a round going, in step with the others."""

import math
import select
import socket
import threading
from collections.abc import Callable
from typing import Any, Self

from engine.ecs import TICK
from engine.ecs.stored import version_of
from engine.errors import EngineError
from engine.net.addresses import Address, datagrams
from engine.net.link import Clock, Link
from engine.net.messages import MAX_CHOICES, Goodbye, Inputs, Member, RoundState, Status, without_command
from engine.net.timeline import Timeline
from engine.runner import Bot, Replay, Round, Runner
from engine.runner.options import unpack_options, values_of
from engine.version import VERSION

MAX_DELAY = 10  # ticks
SILENCE = 6.0  # seconds after which a peer is taken to have gone
STALL = 60.0  # seconds for which one peer may hold up the others; a first start compiles for half of that
PATIENCE = 3.0  # seconds after which they are told whom they are waiting for
_SEND_EVERY, _HEARTBEAT, _LINGER = 1 / 30, 0.5, 5.0  # seconds
_LEAD = 2  # ticks by which a peer may be ahead before it slows down


class Remote:
    """What is known of another peer."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.status = Status()
        self.heard = 0.0
        self.ping = 0.0

    def note(self, status: Status, now: float) -> None:
        if status.stamp >= self.status.stamp:
            self.status, self.heard = status, now
            if status.echo:
                trip = min(max(now - status.echo / 1000, 0.0), 2.0)
                self.ping += (trip - self.ping) * (0.1 if self.ping else 1.0)

    def tick(self, now: float) -> float:
        """The one that it should have reached by now."""
        return self.status.tick + (now - self.heard + self.ping / 2) / TICK


class Peer:
    """Call `poll` and then `advance` sixty times a second, and show `timeline.world`."""

    hosting = False
    ready = False  # a guest sets it for each round

    def __init__(self, runner: Runner, source: socket.socket, delay: int, clock: Clock) -> None:
        self.runner = runner
        self.socket = source
        self.delay = delay
        self._clock = clock
        self._born = clock()
        self.timeline: Timeline | None = None
        self.round = 0  # the number of the present one, from 1
        self.seat = 0
        self.players = 0
        self.members: list[Member] = []
        self.limit = math.inf  # the confirmed ticks, over all rounds, at which it stops
        self.resyncs = 0
        self.choices = first_choices(runner)  # this player's own, among the game's `player_choices`
        self._rounds: list[Round] = []  # as far as they are confirmed; a correction starts another
        self.problem = ""  # why the match cannot go on
        self.on_news: Callable[[str], object] = lambda news: None
        self._earlier = 0
        self._earlier_rollbacks = 0
        self._calls = 0
        self._sent_at = -math.inf
        self._closed = threading.Event()
        threading.Thread(target=self._beat, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def ticks(self) -> int:
        """Those confirmed, over all rounds."""
        return self._earlier + (self.timeline.confirmed if self.timeline else 0)

    @property
    def playing(self) -> bool:
        """Whether a round is under way."""
        return bool(self.timeline and not self.timeline.over)

    def report(self) -> dict[str, float]:
        """Counts and rates, for `--report`."""
        remotes = self._remotes()
        return {
            "player": self.seat,
            "rounds": self.round,
            "rollbacks": self._earlier_rollbacks + (self.timeline.rollbacks if self.timeline else 0),
            "resyncs": self.resyncs,
            "ping_ms": round(max((remote.ping for remote in remotes), default=0.0) * 1000),
            "sent_bytes_a_second": round(sum(remote.link.bytes_sent for remote in remotes) / max(self._now, 1e-3)),
        }

    def replay(self) -> Replay | None:
        """The match so far, if any of it has been played."""
        played = [one for one in self._rounds if one.ticks]
        return Replay(VERSION, played, version_of(type(self.runner.game.options))) if played else None

    def poll(self, wait: float = 0.0) -> None:
        """Take what has arrived, waiting so many seconds for something, and send what is due."""
        if wait:
            select.select([self.socket], [], [], wait)
        with self.runner.assets:
            for data, sender in datagrams(self.socket):
                self._receive(data, sender)
            if self._now - self._sent_at >= _SEND_EVERY - 0.002:
                self._sent_at = self._now
                self._send()

    def advance(self, player: Bot) -> bool:
        """Run a tick, with the actions that `player` gives, unless it is better to wait. Says whether it did."""
        if not (timeline := self.timeline):
            return False
        self._calls += 1
        with self.runner.assets:
            timeline.catch_up()
            timeline.smoother.fade()
            slowest = min((remote.tick(self._now) for remote in self._pace_setters()), default=math.inf)
            going = timeline.may_predict and not (timeline.head - slowest > _LEAD and self._calls % 4 == 0)
            for seat, supply in self._supplies(player).items():  # while waiting too, for a seat that has changed hands
                stream, end = timeline.streams[seat - 1], timeline.head + going + self.delay * (seat == self.seat)
                row = timeline.codec.pack(supply(timeline.world)) if stream.end < end else b""
                while stream.end < end:
                    stream.append(row)
                    row = without_command(row)
            if going:
                timeline.predict()
        return going

    def start_when_ready(self) -> None:
        """Do this peer's part to start the next round, with no key pressed. Call it until the round has begun."""
        self.ready = True

    def close(self, linger: bool = False) -> None:
        """Tell the others, and stop. With `linger`, first give them time to get the last ticks' input."""
        until = self._now + _LINGER
        while linger and not self._closed.is_set() and self._is_awaited() and self._now < until:
            self.poll(0.01)
        if not self._closed.is_set():
            for remote in self._remotes():
                say_goodbye(remote.link)
        self._closed.set()
        self.socket.close()

    @property
    def _now(self) -> float:
        return self._clock() - self._born + 1.0  # so that no stamp is 0

    def _beat(self) -> None:
        """Loading or compiling can hold up the main thread for longer than the others would wait."""
        while not self._closed.wait(_HEARTBEAT):
            for remote in self._remotes():
                remote.link.send([])

    def _begin(self, state: RoundState) -> None:
        self._earlier_rollbacks += self.timeline.rollbacks if self.timeline else 0
        played = Round(
            state.seed, unpack_options(state.options), state.snapshot, players=state.players, choices=state.choices
        )
        self.timeline = Timeline(self.runner, played, state.tick, self.limit - state.earlier)
        self.round, self._earlier = state.round, state.earlier
        self.timeline.begin()
        self._keep_round()

    def _keep_round(self) -> None:
        if self.runner.round:
            self._rounds.append(self.runner.round)

    def _status(self, to: Remote, **more: Any) -> Status:
        echo = to.status.stamp and to.status.stamp + round((self._now - to.heard) * 1000)
        known, tick = ([one.end for one in self.timeline.streams], self.timeline.head) if self.timeline else ([], 0)
        return Status(round(self._now * 1000), min(echo, (1 << 40) - 1), self.round, tick, known, **more)

    def _inputs(self, to: Remote, player: int, end: float = math.inf) -> list[Inputs]:
        """All of a player's input that the other has not said it has. That is how loss is ridden out."""
        if not self.timeline or to.status.round != self.round or len(to.status.known) != len(self.timeline.streams):
            return []
        first, stream = to.status.known[player - 1], self.timeline.streams[player - 1]
        rows = stream.between(first, int(min(end, stream.end)))
        return [Inputs(self.round, player, first, rows)] if rows else []

    def _remotes(self) -> list[Remote]:
        raise NotImplementedError

    def _pace_setters(self) -> list[Remote]:
        raise NotImplementedError

    def _supplies(self, player: Bot) -> dict[int, Bot]:
        """Who gives the input for each of the seats that this peer plays."""
        raise NotImplementedError

    def _is_awaited(self) -> bool:
        raise NotImplementedError

    def _receive(self, data: bytes, sender: Address) -> None:
        raise NotImplementedError

    def _send(self) -> None:
        raise NotImplementedError


def say_goodbye(link: Link, reason: str = "") -> None:
    for _ in range(3):  # since nothing will answer
        link.send([Goodbye(reason[:200])])


def first_choices(runner: Runner) -> dict[str, str]:
    """For each of the game's `player_choices`: the option of that name, if it is among them, or else the first."""
    options = values_of(runner.game.options)
    found: dict[str, str] = {}
    for name, by_label in runner.game.player_choices().items():
        values = list(by_label.values())
        fit = all(isinstance(word, str) and len(word) <= 60 for word in (name, *values))
        if not (values and fit) or len(found) == MAX_CHOICES:
            limits = f"there are at most {MAX_CHOICES}, and their values are texts of up to 60 letters"
            raise EngineError(f"player_choices: {name!r} cannot be used: {limits}")
        found[name] = options[name] if options.get(name) in values else values[0]
    return found


def check_game(runner: Runner, delay: int) -> None:
    if not runner.game.max_players:
        raise EngineError(f"{runner.game.name} cannot be played over a network")
    if not 0 <= delay <= MAX_DELAY:
        raise EngineError(f"the input delay must be from 0 to {MAX_DELAY} ticks, not {delay}")
