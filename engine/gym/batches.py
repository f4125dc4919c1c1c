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
        self.has_ended = False
        self.last: Round | None = None  # the episode before the present one

    def begin(self, seed: int | None) -> None:
        """As `GameEnv.reset` does."""
        if seed is not None:
            self.seeds = seeding.np_random(seed)[0]
        self.last = self.episodes.round if self.has_ended else None
        self.episodes.begin(int(self.seeds.integers(1 << 62)) if seed is None else seed)
        self.has_ended = False


class Batch:
    """`players` is how many of each world's are agents."""

    def __init__(self, first: Episodes, count: int, players: int, mode: AutoresetMode) -> None:
        self._first = first
        self._slots = [_Slot(first.sibling()) for _ in range(count)]
        self._players = range(1, players + 1)
        self._mode = mode
        self._shape = first.observation_space().shape
        self._steps = 0

    @classmethod
    def new(cls, task: type[Task] | str, settings: Mapping[str, Any], *rest: Any) -> "Batch":
        return cls(Episodes(task, **settings), *rest)

    def reset(self, seeds: Sequence[int | None], chosen: Sequence[bool]) -> Results:
        for slot, seed, is_chosen in zip(self._slots, seeds, chosen):
            if is_chosen:
                slot.begin(seed)
        count = len(self._slots)
        return self._results([[0.0] * len(self._players)] * count, [(False, False)] * count, {})

    def step(self, strengths: Array) -> Results:
        """They have an axis for the worlds, one for the players, and one for the parts of an action."""
        named, players = self._first.controls.named, len(self._players)
        rewards, ends, finals = [], [], {}
        for number, (slot, actions) in enumerate(zip(self._slots, strengths.tolist())):
            episodes = slot.episodes
            if slot.has_ended:
                if self._mode == AutoresetMode.DISABLED:
                    raise EngineError("an episode has ended: call reset, with options={'reset_mask': ended}")
                slot.begin(None)
                rewards.append([0.0] * players)
                ends.append((False, False))
                continue
            held: dict[str, float] = {}
            for player, action in enumerate(actions, 1):
                named(player, action, held)
            rewards.append(episodes.hold(held)[:players])
            ends.append(end := (episodes.terminated, episodes.truncated))
            slot.has_ended = any(end)
            if slot.has_ended and self._mode == AutoresetMode.SAME_STEP:
                finals[number] = list(map(episodes.last_observation, self._players)), episodes.info()
                slot.begin(None)
        self._steps += 1
        return self._results(rewards, ends, finals)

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
        slot = self._slots[number]
        if ended and not slot.has_ended and slot.last is None:
            raise EngineError("no episode of that world has ended since it was reset")
        slot.episodes.save_replay(path, slot.last if ended and not slot.has_ended else None)

    def checkpoint(self, number: int) -> Moment:
        return self._slots[number].episodes.checkpoint()

    def restore(self, number: int, moment: Moment) -> list[Any]:
        slot = self._slots[number]
        slot.episodes.restore(moment)
        slot.has_ended = not slot.episodes.is_going
        return list(map(slot.episodes.last_observation, self._players))

    def state_hash(self, number: int) -> str:
        return self._slots[number].episodes.world.state_hash()

    def close(self) -> None:
        self._first.close()

    def _results(self, rewards: Any, ends: Any, finals: dict[int, Any]) -> Results:
        counters = self._first.counters
        worlds = [slot.episodes.runner.world for slot in self._slots]
        infos = np.array([[world.tick, *map(world.stats.__getitem__, counters)] for world in worlds], np.float64)
        return Results(self._observations(), np.array(rewards), np.array(ends), infos, finals)

    def _observations(self) -> Any:
        first = self._first
        if first.studio and first.sees_pixels:
            seen = first.studio.observations([slot.episodes._scene for slot in self._slots])
            if isinstance(seen, dict):
                return {name: part.repeat(len(self._players), axis=0) for name, part in seen.items()}
            return seen.repeat(len(self._players), axis=0)
        assert self._shape
        numbers = np.empty((len(self._slots) * len(self._players), *self._shape), np.float32)
        rows = iter(numbers)
        for slot in self._slots:
            for player in self._players:
                slot.episodes.write_observation(player, next(rows))
        if np.isnan(numbers).any():
            world = np.isnan(numbers).any(axis=1).argmax() // len(self._players)
            self._slots[world].episodes.clipped(numbers)  # which raises, with that world's tick
        return first.clipped(numbers)
