"""The worlds of a vector environment that one process plays."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode

from engine.content.files import StrPath
from engine.errors import EngineError
from engine.gym.episodes import Episodes, Moment
from engine.gym.steppers import Numbers
from engine.gym.task import Task
from engine.kernel import Array
from engine.runner import Round

_WARNING_STEP = 32  # by which it is known whether the task compiles


class Results(NamedTuple):
    """Observations have a row for each player of each world. The rest have one for each world."""

    observations: Any
    rewards: Array
    ends: Array  # whether it is terminated, and whether truncated
    infos: Array  # the tick, and then the counters
    finals: dict[int, tuple[list[Any], dict[str, Any]]]  # by world, of episodes that have given way in this step


class _Slot:
    """One world, and what says how its next episode starts."""

    def __init__(self, episodes: Episodes) -> None:
        self.episodes = episodes
        self.seeds = seeding.np_random()[0]
        self.last: Round | None = None  # the episode before the present one

    def begin(self, seed: int | None, *, has_ended: bool) -> None:
        """As `GameEnv.reset` does."""
        if seed is not None:
            self.seeds = seeding.np_random(seed)[0]
        self.last = self.episodes.round if has_ended else None
        self.episodes.begin(int(self.seeds.integers(1 << 62)) if seed is None else seed)


class Batch:
    """`players` is how many of each world's are agents."""

    def __init__(self, first: Episodes, count: int, players: int, mode: AutoresetMode) -> None:
        self._first = first
        self._slots = [_Slot(first.sibling()) for _ in range(count)]
        self._players = range(1, players + 1)
        self._mode = mode
        self._stepper = first.stepper_for([slot.episodes for slot in self._slots], players, observes=True)
        self._has_ended = np.zeros(count, np.bool_)
        self._steps = 0

    @classmethod
    def new(cls, task: type[Task] | str, settings: Mapping[str, Any], *rest: Any) -> "Batch":
        return cls(Episodes(task, **settings), *rest)

    def reset(self, seeds: Sequence[int | None], chosen: Sequence[bool]) -> Results:
        for number in np.flatnonzero(chosen).tolist():
            self._begin(number, seeds[number])
        numbers = self._stepper.as_they_stand()
        return self._results(numbers, numbers.rewards.copy(), np.zeros((len(self._slots), 2), np.bool_), {})

    def step(self, strengths: Array) -> Results:
        """They have an axis for the worlds, one for the players, and one for the parts of an action."""
        is_playing, finals = ~self._has_ended, {}
        if self._mode == AutoresetMode.DISABLED and self._has_ended.any():
            raise EngineError("an episode has ended: call reset, with options={'reset_mask': ended}")
        for number in np.flatnonzero(self._has_ended).tolist():
            self._begin(number, None)
        numbers = self._stepper.step(strengths, is_playing)
        rewards, ends = numbers.rewards.copy(), (numbers.ends != 0) & is_playing[:, None]
        self._has_ended = ends[:, 0] | ends[:, 1]
        if self._mode == AutoresetMode.SAME_STEP and self._has_ended.any():
            for number in np.flatnonzero(self._has_ended).tolist():
                episodes = self._slots[number].episodes
                finals[number] = list(map(episodes.last_observation, self._players)), episodes.info()
                self._begin(number, None)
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
        slot, wants_the_last = self._slots[number], ended and not self._has_ended[number]
        if wants_the_last and slot.last is None:
            raise EngineError("no episode of that world has ended since it was reset")
        slot.episodes.save_replay(path, slot.last if wants_the_last else None)

    def checkpoint(self, number: int) -> Moment:
        return self._slots[number].episodes.checkpoint()

    def restore(self, number: int, moment: Moment) -> list[Any]:
        slot = self._slots[number]
        slot.episodes.restore(moment)
        self._has_ended[number] = not slot.episodes.is_going
        return list(map(slot.episodes.last_observation, self._players))

    def state_hash(self, number: int) -> str:
        return self._slots[number].episodes.world.state_hash()

    def close(self) -> None:
        self._first.close()

    def _begin(self, number: int, seed: int | None) -> None:
        self._slots[number].begin(seed, has_ended=self._has_ended[number])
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
        if np.isnan(numbers).any():
            world = np.isnan(numbers).any(axis=(1, 2)).argmax()
            self._slots[world].episodes.clipped(numbers)  # which raises, with that world's tick
        return first.clipped(numbers.reshape(-1, numbers.shape[-1]))
