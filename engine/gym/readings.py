"""Asks a task what each player observes and has scored, and whether it is over, as a compiled system would."""

import functools
import math
from collections.abc import Callable, Hashable
from numbers import Real
from typing import Any, cast

import numpy as np

from engine.ecs import World, system
from engine.ecs.compiled.driver import Usage
from engine.ecs.functions import FunctionSystem
from engine.ecs.runtime import settling, stretches
from engine.ecs.runtime.room import room
from engine.ecs.stored import stored_name
from engine.ecs.timetable import Ticket
from engine.errors import EngineError
from engine.gym import stepping
from engine.gym.task import Task
from engine.input.actions import hold
from engine.kernel import Array
from engine.kernel.words import Words
from engine.runner import Outcome, Round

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
    """One of those systems. Once Python has run it, machine code can, by the ticket in its `row`."""

    def __init__(self, asking: FunctionSystem) -> None:
        self.system = asking
        self.row = np.zeros(stretches.WIDTH, np.int64)
        self.row[stretches.SYSTEM] = id(asking)
        self._world: World | None = None
        self._is_for_python = False

    def turn_to(self, world: World) -> None:
        if world is not self._world:
            self._world = self.system.world = world
            self.system._take_ticket(Ticket(self.row, world._stamp))

    def ask(self) -> None:
        if self._is_for_python:
            self.system(self._world)
            return
        self.system.process(0.0)
        usage = self.system.usage
        if usage.turns >= _TRIAL and usage.share > 0.5:
            self._is_for_python = True
            self.row[stretches.STAMP] = 0


class Readings:
    """One world's, for all its players. `address` is that of its words, for `stepping.py`.

    An episode is truncated after `last_tick`. Call it within the world's assets.
    """

    world: World

    def __init__(self, task: Task, last_tick: int, *, observes: bool) -> None:
        self.length: int | None = None  # of an observation, once that is known
        self._name = type(task).__name__
        self._parts: list[Any] = [None] * task.players
        self._answer: list[Any] = [False]
        self._scores: list[Any] = [0.0] * task.players
        self._numbers = np.zeros(task.players)
        reading, ending = _systems_for(cast(Hashable, type(task)))
        self._reading = _Question(reading.given(task=task, observes=observes, parts=self._parts, scores=self._scores))
        self._ending = _Question(ending.given(task=task, answer=self._answer))
        self._words = Words(stepping.WORLD_WIDTH)
        self.address = self._words.address
        self._words.numbers[stepping.LAST_TICK] = last_tick
        self._words.point(
            {stepping.READING: self._reading.row, stepping.ENDING: self._ending.row, stepping.NUMBERS: self._numbers}
        )
        self._words.hold(
            {
                stepping.READ_SLOWLY: self._reading.ask,
                stepping.END_SLOWLY: self._ending.ask,
                stepping.PARTS: self._parts,
                stepping.SCORES: self._scores,
                stepping.ANSWER: self._answer,
                stepping.OUTCOME: stored_name(Outcome) if type(task).over is Task.over else None,
                stepping.REFUSE_SCORES: self._refuse_scores,
                stepping.OBSERVATION: self.observation,
            }
        )

    @property
    def usage(self) -> Usage:
        """How much has run as Python, and at which lines."""
        reading, ending = self._reading.system.usage, self._ending.system.usage
        return Usage(reading.turns + ending.turns, reading.in_python + ending.in_python)

    @property
    def is_terminated(self) -> bool:
        return bool(self._words.numbers[stepping.IS_TERMINATED])

    def follow(self, world: World, played: Round, after_tick: Callable[[], object] | None) -> None:
        """From now on it is this world that is stepped, and this round that takes its actions."""
        self.world = world
        self._reading.turn_to(world)
        self._ending.turn_to(world)
        self._words.numbers[stepping.HEADER] = world._ticks.address
        self._words.hold(
            {
                stepping.HOLD: functools.partial(hold, world),
                stepping.RECORD: played.add,
                stepping.AFTER_TICK: after_tick,
            }
        )
        self.read()

    def read(self) -> None:
        """Ask for the scores and the observations, and whether it is over."""
        self.world._ticks.take_care()
        settling.begin_epoch()
        stepping.EXPORTS["look"].for_python(self.address, room.address)

    def observation(self, seat: int) -> Array:
        """As last read, and as the task gave it."""
        numbers = np.concatenate(self._parts[seat], axis=None, dtype=np.float64)
        if self.length not in (None, len(numbers)):
            raise self.mistake("observe", f"{len(numbers)} numbers, where it first gave {self.length}")
        return numbers

    def mistake(self, method: str, given: str) -> EngineError:
        return EngineError(f"in tick {self.world.tick}, {self._name}.{method} gave {given}")

    def _refuse_scores(self) -> None:
        wrong = [score for score in self._scores if not (isinstance(score, Real) and math.isfinite(score))]
        raise self.mistake("score", str(wrong[0]))
