"""The worlds of a vector environment that one process plays."""

import functools
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode

from engine.content.files import StrPath
from engine.ecs.runtime import settling
from engine.ecs.runtime.room import room
from engine.ecs.schedule import Scheduled
from engine.errors import EngineError, FullWorldError
from engine.gym import restarting
from engine.gym.episodes import Episodes, Moment
from engine.gym.steppers import Numbers
from engine.gym.task import Task
from engine.kernel import Array

T = TypeVar("T")
_WARNING_STEP = 32  # by which it is known whether the task compiles
_SEEDS_AT_ONCE = 256


class Results(NamedTuple):
    """As `Numbers`, but they are the caller's to keep."""

    observations: Any
    rewards: Array
    ends: Array
    infos: Array
    finals: dict[int, tuple[list[Any], dict[str, Any]]]  # by world, of episodes that have given way in this step


class _Slot:
    """One world, and what says how its next episode starts."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes = episodes
        self.words = episodes._starter.words  # see restarting.py
        self._seeding = seeding.np_random()[0]
        self._seeds = np.zeros(_SEEDS_AT_ONCE, np.int64)
        self.words.point({restarting.SEEDS: self._seeds})
        self.words.numbers[restarting.OWN] = episodes._readings.address

    def begin(self, seed: int | None, *, has_ended: bool) -> None:
        """As `GameEnv.reset` does."""
        numbers = self.words.numbers
        if seed is not None:
            self._seeding, numbers[restarting.SEEDS_LEFT] = seeding.np_random(seed)[0], 0
        else:
            if not numbers[restarting.SEEDS_LEFT]:
                self._seeds[::-1] = self._seeding.integers(1 << 62, size=_SEEDS_AT_ONCE)
                numbers[restarting.SEEDS_LEFT] = _SEEDS_AT_ONCE
            numbers[restarting.SEEDS_LEFT] -= 1
            seed = self._seeds[numbers[restarting.SEEDS_LEFT]]
        self.episodes.start(int(seed), keeps_the_last=has_ended)


def _blaming_headroom(method: Callable[..., T]) -> Callable[..., T]:
    """A full world of a task with `headroom` is smaller than its game says, which the error must explain."""

    @functools.wraps(method)
    def explained(batch: "Batch", *arguments: Any) -> T:
        try:
            return method(batch, *arguments)
        except FullWorldError as error:
            if (task := batch._first.task).headroom is None:
                raise
            raise EngineError(
                f"{error}; {type(task).__name__}.headroom allows only {task.headroom} more than at a start"
            ) from error

    return explained


class Batch:
    """`players` is how many of each world's are agents."""

    def __init__(self, first: Episodes, count: int, players: int, mode: AutoresetMode) -> None:
        self._first = first
        self._slots = [_Slot(first.sibling(players)) for _ in range(count)]
        self._players = range(1, players + 1)
        self._mode = mode
        self._stepper = first.stepper_for([slot.episodes for slot in self._slots], observes=True)
        self._has_ended = np.zeros(count, np.bool_)
        self._words = np.array([slot.words.address for slot in self._slots], np.int64)
        self._addresses = self._words.ctypes.data, count, self._has_ended.ctypes.data
        self._steps = 0

    @classmethod
    def new(cls, task: type[Task] | str, settings: Mapping[str, Any], *rest: Any) -> "Batch":
        return cls(Episodes(task, **settings), *rest)

    @_blaming_headroom
    def reset(self, seeds: Sequence[int | None], chosen: Sequence[bool]) -> Results:
        for number in np.flatnonzero(chosen).tolist():
            self._slots[number].begin(seeds[number], has_ended=self._has_ended[number])
            self._has_ended[number] = False
        numbers = self._stepper.as_they_stand()
        return self._results(numbers, numbers.rewards.copy(), numbers.ends.copy(), {})

    @_blaming_headroom
    def step(self, strengths: Array) -> Results:
        """They have an axis for the worlds, one for the players, and one for the parts of an action."""
        is_playing, finals = ~self._has_ended, {}
        if self._mode == AutoresetMode.DISABLED and self._has_ended.any():
            raise EngineError("an episode has ended: call reset, with options={'reset_mask': ended}")
        self._begin_after_those_that_have_ended()
        numbers = self._stepper.step(strengths, is_playing)
        rewards, ends = numbers.rewards.copy(), numbers.ends.copy()
        np.logical_or(ends[0], ends[1], out=self._has_ended)
        if self._mode == AutoresetMode.SAME_STEP and self._has_ended.any():
            for number in self._has_ended.nonzero()[0].tolist():
                episodes = self._slots[number].episodes
                finals[number] = list(map(episodes.last_observation, self._players)), episodes.info()
            self._begin_after_those_that_have_ended()
            numbers = self._stepper.as_they_stand()
        self._steps += 1
        return self._results(numbers, rewards, ends, finals)

    def warn_of_python(self) -> None:
        if self._steps == _WARNING_STEP and (usage := self._slots[0].episodes.usage).in_python:
            (file, line, reason), _ = usage.in_python.most_common(1)[0]
            name = type(self._first.task).__name__
            warnings.warn_explicit(f"{name} runs partly as Python, which is slower: {reason}", UserWarning, file, line)

    def pictures(self) -> Array:
        if self._first.studio is None:
            raise EngineError("for pictures, make the environment with render_mode='rgb_array'")
        return self._first.studio.pictures([slot.episodes._scene for slot in self._slots])

    def save_replay(self, number: int, path: StrPath, ended: bool) -> None:
        episodes, played = self._slots[number].episodes, None
        if ended and not self._has_ended[number] and (played := episodes.tapes.round(last=True)) is None:
            raise EngineError("no episode of that world has ended since it was reset")
        episodes.save_replay(path, played)

    def checkpoint(self, number: int) -> Moment:
        return self._slots[number].episodes.checkpoint()

    @_blaming_headroom
    def restore(self, number: int, moment: Moment) -> list[Any]:
        slot = self._slots[number]
        slot.episodes.restore(moment)
        self._has_ended[number] = not slot.episodes.is_going
        return list(map(slot.episodes.last_observation, self._players))

    def state_hash(self, number: int) -> str:
        return self._slots[number].episodes.world.state_hash()

    def close(self) -> None:
        self._first.close()

    def _begin_after_those_that_have_ended(self) -> None:
        if self._first._starts.may_compile and not self._first.studio:
            settling.begin_epoch()
            with self._first.runner.assets:
                restart_all = restarting.EXPORTS["restart_all"].for_python
                if not restart_all(*self._addresses, Scheduled._paces_set, room.address):
                    return
        for number in self._has_ended.nonzero()[0].tolist():
            self._slots[number].begin(None, has_ended=True)
            self._has_ended[number] = False

    def _results(self, numbers: Numbers, rewards: Array, ends: Array, finals: dict[int, Any]) -> Results:
        return Results(self._observations(numbers.observations), rewards, ends, numbers.infos.copy(), finals)

    def _observations(self, numbers: Array) -> Any:
        first = self._first
        if first.studio and first.sees_pixels:
            seen = first.studio.observations([slot.episodes._scene for slot in self._slots])
            if isinstance(seen, dict):
                return {name: part.repeat(len(self._players), axis=0) for name, part in seen.items()}
            return seen.repeat(len(self._players), axis=0)
        return numbers.copy()
