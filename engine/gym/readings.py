"""Asks a task what each player observes and has scored, and whether it is over, as a compiled system would."""

import functools
import math
from collections.abc import Hashable
from typing import Any, cast

import numpy as np

from engine.ecs import World, system
from engine.ecs.compiled.driver import Usage
from engine.ecs.functions import FunctionSystem
from engine.errors import EngineError
from engine.gym.task import Task
from engine.kernel import Array

_TRIAL = 32  # readings, after which a task that mostly needs Python is left to it


@functools.cache
def _systems_for(_: Hashable) -> tuple[FunctionSystem, FunctionSystem]:
    """New ones for each class of task, since a system keeps machine code for only a few sorts of input."""

    @system
    def observe_and_score(world: World, task: Any, observes: bool, parts: list[Any], scores: list[Any]) -> None:
        for seat in range(len(scores)):
            if observes:
                parts[seat] = task.observe(world, seat + 1)
            scores[seat] = task.score(world, seat + 1)

    @system
    def check_if_over(world: World, task: Any, answer: list[Any]) -> None:
        answer[0] = task.over(world)

    return observe_and_score, check_if_over


class _Question:
    def __init__(self, asking: FunctionSystem) -> None:
        self.system = asking
        self._asked = 0
        self._is_for_python = False

    def ask(self, world: World) -> None:
        if self._is_for_python:
            self.system(world)
            return
        self.system.world = world
        self.system._run_once()
        self._asked += 1
        if self._asked == _TRIAL:
            self._is_for_python = self.system.usage.share > 0.5


class Readings:
    """One world's, for its first `players`. Call it within the world's assets."""

    def __init__(self, task: Task, players: int, *, observes: bool) -> None:
        self._name = type(task).__name__
        self._parts: list[Any] = [None] * players
        self._answer: list[Any] = [False]
        self.scores: list[Any] = [0.0] * players  # as last read
        reading, ending = _systems_for(cast(Hashable, type(task)))
        self._reading = _Question(reading.given(task=task, observes=observes, parts=self._parts, scores=self.scores))
        self._ending = _Question(ending.given(task=task, answer=self._answer))
        self._task = task
        self._ends_with_the_round = type(task).over is Task.over

    @property
    def usage(self) -> Usage:
        """How much has run as Python, and at which lines."""
        reading, ending = self._reading.system.usage, self._ending.system.usage
        return Usage(reading.turns + ending.turns, reading.in_python + ending.in_python)

    def is_over(self, world: World) -> bool:
        if self._ends_with_the_round:  # which is a single look-up
            return self._task.over(world)
        self._ending.ask(world)
        return bool(self._answer[0])

    def read(self, world: World) -> None:
        """Ask for the scores and the observations."""
        self._reading.ask(world)
        for score in self.scores:
            if not math.isfinite(score):
                raise self.mistake(world, "score", str(score))

    def observation(self, seat: int) -> Array:
        """As last read, and as the task gave it."""
        return np.concatenate(self._parts[seat], axis=None, dtype=np.float64)

    def write_observation(self, world: World, seat: int, row: Array) -> None:
        """The same, straight into an array."""
        try:
            np.concatenate(self._parts[seat], axis=None, out=row)
        except ValueError:
            given = f"{len(self.observation(seat))} numbers, where it first gave {len(row)}"
            raise self.mistake(world, "observe", given) from None

    def mistake(self, world: World, method: str, given: str) -> EngineError:
        return EngineError(f"in tick {world.tick}, {self._name}.{method} gave {given}")
