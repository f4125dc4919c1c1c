"""One round, with rollback.

There are two worlds. The runner's runs a tick only when every player's input for it is known, so results, replays and
hashes never see a guess. The other is the one shown: it runs ahead, guessing that each player goes on as he was. When
a guess proves wrong, it takes the first one's state and runs the ticks since then again.
"""

from dataclasses import replace

from engine.ecs import Checkpoint
from engine.ecs.differences import differences
from engine.input import action_of_player, advance
from engine.net.messages import Inputs, RowCodec, without_command
from engine.net.showing import CueFilter, Smoother
from engine.runner import Round, Runner

MAX_PREDICTION = 20  # ticks; a peer that is this far ahead of what is confirmed waits
CHECK_EVERY = 60  # ticks from one comparison of hashes to the next
_CHECKS_KEPT = 16
_MOST_CONFIRMED = 6  # ticks in one call
_MOST_AHEAD = 600  # ticks of input beyond the confirmed one that are accepted
_KEPT = 7200  # ticks of past input, for a peer that is loading a state
_SENT_BYTES = 900  # of one player's rows at a time


class Stream:
    """One player's input, with no gaps, from the tick `first` up to `end`."""

    def __init__(self, first: int) -> None:
        self.first, self.rows = first, list[bytes]()

    @property
    def end(self) -> int:
        return self.first + len(self.rows)

    def at(self, tick: int) -> bytes:
        """Beyond the end, this is the guess."""
        if tick < self.end:
            return self.rows[tick - self.first] if self.rows else b""
        return without_command(self.rows[-1]) if self.rows else b""

    def append(self, row: bytes) -> None:
        self.rows.append(row)
        if len(self.rows) > 2 * _KEPT:
            self.first, self.rows = self.first + _KEPT, self.rows[_KEPT:]

    def between(self, first: int, end: int) -> list[bytes | None]:
        """As many as fit in a message, with None for a repeat."""
        rows, size = list[bytes | None](), 0
        if first >= self.first:
            for tick in range(first, min(end, self.end, first + 120)):
                row = None if tick > first and self.at(tick) == self.at(tick - 1) else self.at(tick)
                if (size := size + len(row or b"") + 3) > _SENT_BYTES:
                    break
                rows.append(row)
        return rows


class Timeline:
    """`limit` is the tick at which it stops, if the round has not ended by then."""

    def __init__(self, runner: Runner, played: Round, tick: int, limit: float) -> None:
        self.runner = runner
        self.limit = limit
        self.codec = RowCodec(runner.bindings)
        self.world = runner.build(played)
        self.streams = [Stream(tick) for _ in played.players]
        self.confirmed = self.head = tick
        self.checks: dict[int, tuple[bytes, Checkpoint]] = {}  # the hash and state at some confirmed ticks
        self.rollbacks, self.ended = 0, False
        self.cues, self.smoother = CueFilter(), Smoother(self.world)
        self._played, self._guesses = played, dict[int, list[bytes]]()
        self._wrong, self._rolled_at = False, -2

    def begin(self) -> None:
        self.runner.begin(replace(self._played))
        self._check()

    @property
    def over(self) -> bool:
        return self.ended or self.confirmed >= self.limit

    @property
    def may_predict(self) -> bool:
        return not self.over and self.head < min(self.confirmed + MAX_PREDICTION, self.limit)

    def take(self, inputs: Inputs) -> None:
        """Add whatever follows on from a player's stream."""
        stream, row = self.streams[inputs.player - 1], b""
        for tick, given in enumerate(inputs.rows, inputs.first):
            row = row if given is None else given
            if not self.codec.is_valid(row) or tick > min(stream.end, self.confirmed + _MOST_AHEAD):
                return
            if tick == stream.end:
                stream.append(row)

    def catch_up(self) -> None:
        """Run the ticks that have become certain, and mend the shown world if it guessed wrong."""
        known = min(stream.end for stream in self.streams)
        goal = min(known, max(self.head, known - MAX_PREDICTION), self.confirmed + _MOST_CONFIRMED)
        while self.confirmed < goal and not self.over:
            rows = self._rows(self.confirmed)
            guess = self._guesses.pop(self.confirmed, None)
            self._wrong |= guess != rows
            self.runner.step(self._actions(rows))
            if self._wrong and guess:  # the shown world will never run this tick as it really went
                self.cues.rewind(self.confirmed)
                self.cues.add(self.runner.world, self.confirmed + 1)
            self.confirmed, self.ended = self.confirmed + 1, self.runner.round_over
            if self.confirmed % CHECK_EVERY == 0:
                self._check()
        if self.confirmed > self.head or (self.over and self.confirmed < self.head):
            self.head, self._wrong = self.confirmed, True
        self._wrong = self._wrong or any(guess != self._rows(tick) for tick, guess in self._guesses.items())
        lately = self.may_predict and self.head - self._rolled_at < 2
        if self._wrong and not lately and self.head - self.confirmed <= MAX_PREDICTION:
            self.roll_back()

    def roll_back(self) -> None:
        head = self.head
        self.head = self.confirmed
        self._guesses = {}
        with self.smoother.correcting():
            self.cues.rewind(self.confirmed)
            self.world.restore(self.runner.world.checkpoint())
            while self.head < head:
                self.predict()
        self.rollbacks = self.rollbacks + 1
        self._wrong = False
        self._rolled_at = head

    def predict(self) -> None:
        """Run one more tick of the shown world."""
        self._guesses[self.head] = rows = self._rows(self.head)
        advance(self.world, self._actions(rows))
        self.head += 1
        self.cues.add(self.world, self.head)

    def snapshot_at(self, tick: int) -> bytes:
        """Of one of the `checks`."""
        shown = self.world.checkpoint()
        self.world.restore(self.checks[tick][1])
        snapshot = self.world.snapshot()
        self.world.restore(shown)
        return snapshot

    def adopt(self, tick: int, snapshot: bytes) -> list[str]:
        """Go on from another's state at one of the `checks`. Returns how that differs from ours."""
        self.runner.restore(snapshot)
        shown = self.world.checkpoint()
        self.world.restore(self.checks[tick][1])
        found = differences(self.runner.world, self.world)
        self.world.restore(shown)
        self.confirmed = tick
        self.ended = False
        self.checks = {}
        self._wrong = True
        self._check()
        return found

    def _check(self) -> None:
        world = self.runner.world
        self.checks[self.confirmed] = bytes.fromhex(world.state_hash())[:8], world.checkpoint()
        self.checks.pop(self.confirmed - _CHECKS_KEPT * CHECK_EVERY, None)

    def _rows(self, tick: int) -> list[bytes]:
        return [stream.at(tick) for stream in self.streams]

    def _actions(self, rows: list[bytes]) -> dict[str, float]:
        """In a game for one, everybody holds the same controls."""
        actions: dict[str, float] = {}
        for number, row in enumerate(rows, 1):
            for action, value in self.codec.unpack(row).items():
                name = action_of_player(min(number, self.runner.game.max_players), action)
                actions[name] = max(value, actions.get(name, 0.0))
        return actions
