"""A replay as it plays: each tick's actions, the check of its hash, and the keyframes that put it back on course."""

import itertools
import warnings
from collections.abc import Callable, Iterator

from engine.content.files import naming
from engine.ecs import World
from engine.errors import EngineError
from engine.runner.replays import HASH_BYTES, Replay, Round


class Playback:
    """`begin` starts a round and gives its world, and `distrust` is shown each keyframe before it is used.

    A `strict` one ends with an error where a hash differs.
    """

    def __init__(
        self,
        replay: Replay,
        source: object,
        begin: Callable[[Round], World],
        distrust: Callable[[bytes], None],
        *,
        strict: bool,
    ) -> None:
        self.replay = replay
        self.source = source
        self._begin = begin
        self.strict = strict
        self._distrust = distrust
        self._lengths = [played.ticks for played in replay.rounds]
        self.length = sum(map(int, self._lengths))
        self.tick = 0  # counted over all its rounds
        self._told = False
        self._done = 0  # ticks of the present round
        self._keyframe: tuple[int, bytes] | None = None  # the next one
        self._enter(0, 0)

    @property
    def over(self) -> bool:
        return self.tick >= self.length

    def next_actions(self) -> dict[str, float]:
        """Those of the coming tick. Call `after_tick` once it has run."""
        while self._done == self._lengths[self._number]:
            self._enter(self._number + 1, 0)
        return next(self._actions)

    def after_tick(self) -> None:
        self.tick, self._done = self.tick + 1, self._done + 1
        expected = self._round.hashes[(self._done - 1) * HASH_BYTES : self._done * HASH_BYTES]
        if not self._is_on_course(expected):
            self._go_astray()
        if self._keyframe and self._keyframe[0] <= self._done:
            if not self._is_on_course(expected):
                self._restore(self._keyframe[1])
            self._keyframe = next(self._keyframes, None)

    def seek(self, tick: int) -> None:
        """Go to the last keyframe that is not after this tick, unless it is quicker to play on from here."""
        starts = [0, *itertools.accumulate(self._lengths)][:-1]
        number = max(n for n, start in enumerate(starts) if start <= tick)
        earlier = [one.tick for one in self.replay.rounds[number].keyframes if one.tick <= tick - starts[number]]
        nearest = max(earlier, default=0)
        if not starts[number] + nearest <= self.tick <= tick:
            self._enter(number, nearest)
            self.tick = starts[number] + nearest

    def _enter(self, number: int, done: int) -> None:
        self._number = number
        self._round = self.replay.rounds[number]
        self._done = done
        with naming(self.source):
            self._world = self._begin(self._round)
            self._actions = itertools.islice(self._round.actions(), done, None)
            self._keyframes: Iterator[tuple[int, bytes]] = self._round.snapshots()
            self._keyframe = next(self._keyframes, None)
            start = None
            while self._keyframe and self._keyframe[0] <= done:
                start, self._keyframe = self._keyframe[1], next(self._keyframes, None)
        if start and (done or not self.strict):
            self._restore(start)

    def _restore(self, snapshot: bytes) -> None:
        self._distrust(snapshot)
        with naming(self.source):
            self._world.restore(snapshot, fresh=self._done == 0)

    def _is_on_course(self, expected: bytearray) -> bool:
        return not expected or bytes.fromhex(self._world.state_hash())[:HASH_BYTES] == expected

    def _go_astray(self) -> None:
        recorded = f"{self.source} (recorded by Centari {self.replay.engine})"
        if self.strict:
            raise EngineError(f"{recorded}: the replay diverges at tick {self.tick}")
        if not self._told:
            self._told = True
            cure = "its keyframes put it back on course" if self._round.keyframes else "it has no keyframes to go by"
            warnings.warn(f"{recorded}: this version plays differently from tick {self.tick}; {cure}", stacklevel=2)
