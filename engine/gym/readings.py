"""Asks a task what each player observes and has scored, and whether it is over, as a compiled system would."""

import functools
import math
from collections.abc import Callable, Hashable
from typing import Any, cast

import numpy as np

from engine.ecs import World, system
from engine.ecs.compiled.driver import Usage
from engine.ecs.compiled.flattening import flatten_into
from engine.ecs.functions import FunctionSystem
from engine.ecs.runtime import settling
from engine.ecs.runtime.room import room
from engine.ecs.stored import stored_name
from engine.errors import EngineError
from engine.gym import stepping
from engine.gym.errands import Errand
from engine.gym.stepping import ANSWERS, FIRST_SCORE, IS_OVER
from engine.gym.tapes import Tapes
from engine.gym.task import Task
from engine.gym.warming import lines_of
from engine.input.actions import hold
from engine.kernel import Array
from engine.kernel.words import Words
from engine.runner import Outcome

_FEWEST_ANSWERS = 8  # so that the compiler never takes them for a vector


def mistake(task: Task, world: World, method: str, given: object) -> EngineError:
    return EngineError(f"in tick {world.tick}, {type(task).__name__}.{method} gave {given}")


def length_of_observation(task: Task, world: World) -> int:
    parts = task.observe(world, 1)
    try:
        return len(np.concatenate(parts, axis=None, dtype=np.float64))
    except (TypeError, ValueError):
        raise mistake(task, world, "observe", f"{parts!r}, where a list of numbers and arrays is needed") from None


def _score(task: Task, world: World, player: int) -> float:
    score = task.score(world, player)
    try:
        if math.isfinite(score):
            return score
    except TypeError:
        pass
    raise mistake(task, world, "score", score)


@functools.cache
def _systems_for(_: Hashable) -> tuple[FunctionSystem, FunctionSystem]:
    """New ones for each class of task, since a system keeps machine code for only a few sorts of input."""

    @system
    def observe_and_score(world: World, task: Any, players: int, length: int, answers: Any) -> None:
        for seat in range(players):
            if length:
                start = FIRST_SCORE + players + seat * length
                count = flatten_into(answers, start, length, task.observe(world, seat + 1))
                if count != length:
                    raise mistake(task, world, "observe", f"{count} numbers, where it first gave {length}")
            flatten_into(answers, FIRST_SCORE + seat, 1, (_score(task, world, seat + 1),))

    @system
    def check_if_over(world: World, task: Any, answers: Any) -> None:
        answers[IS_OVER] = 1.0 if task.over(world) else 0.0

    return observe_and_score, check_if_over


class Questions:
    """A task, and the array into which its `answers` go. An observation has `length` numbers, which may be 0."""

    def __init__(self, task: Task, length: int) -> None:
        self.task, self.length = task, length
        self.answers = np.zeros(max(FIRST_SCORE + task.players * (1 + length), _FEWEST_ANSWERS))
        reading, ending = _systems_for(cast(Hashable, type(task)))
        self.reading = reading.given(task=task, players=task.players, length=length, answers=self.answers)
        self.ending = ending.given(task=task, answers=self.answers)


class Readings:
    """One world's, for all its players. `address` is that of its words, for `stepping.py`.

    An episode is truncated after `last_tick`.
    """

    world: World

    def __init__(self, questions: Questions, tapes: Tapes, last_tick: int) -> None:
        task, count = questions.task, len(questions.answers)
        self._questions, self._tapes = questions, tapes
        self._reading, self._ending = Errand(questions.reading.given()), Errand(questions.ending.given())
        self._words = Words(ANSWERS + count)
        self._numbers, self.address = self._words.numbers, self._words.address
        self._numbers[stepping.LAST_TICK] = last_tick
        self._numbers[stepping.ANSWER_COUNT] = count
        self._numbers[stepping.PLAYERS] = task.players
        self._words.point(
            {
                stepping.READING: self._reading.row,
                stepping.ENDING: self._ending.row,
                stepping.NEW_ANSWERS: questions.answers,
                stepping.TAPES: tapes.words.array,
            }
        )
        self._words.hold(
            {
                stepping.READ_SLOWLY: self._reading.run_slowly,
                stepping.END_SLOWLY: self._ending.run_slowly,
                stepping.OUTCOME: stored_name(Outcome) if type(task).over is Task.over else None,
            }
        )

    @property
    def usage(self) -> Usage:
        """How much has run as Python, and at which lines."""
        reading, ending = self._reading.system.usage, self._ending.system.usage
        return Usage(reading.turns + ending.turns, reading.in_python + ending.in_python)

    @property
    def is_terminated(self) -> bool:
        return bool(self._numbers[stepping.IS_TERMINATED])

    def follow(self, world: World) -> None:
        """From now on this world is stepped. The next step reads it first."""
        self._numbers[stepping.IS_UNREAD] = 1
        if self._numbers[stepping.HEADER] != world._ticks.address:
            self.world = world
            self._reading.turn_to(world)
            self._ending.turn_to(world)
            self._numbers[stepping.HEADER] = world._ticks.address
            self._words.hold({stepping.HOLD: functools.partial(hold, world)})

    def after_each_tick(self, function: Callable[[], object]) -> None:
        self._words.hold({stepping.AFTER_TICK: function})

    def lines_read(self) -> Array:
        """The addresses of the memory that a step reads."""
        arrays = self._words.array, self._reading.row, self._ending.row, self._tapes.words.array
        return lines_of(self.world, (self._reading.system, self._ending.system), arrays)

    def warm(self, lines: Array) -> None:
        """Have each step send for these first."""
        self._words.point({stepping.LINES: lines})
        self._numbers[stepping.LINE_COUNT] = len(lines)

    def read(self) -> None:
        """Ask now for the scores and the observations, and whether it is over."""
        self.world._ticks.take_care()
        settling.begin_epoch()
        with self.world.assets:
            stepping.EXPORTS["look"].for_python(self.address, room.address)

    def observation(self, seat: int) -> Array:
        """As last read, and as an agent gets it."""
        task, length = self._questions.task, self._questions.length
        start = ANSWERS + FIRST_SCORE + task.players + seat * length
        numbers = self._words.array[start : start + length].view(np.float64)
        if np.isnan(numbers).any():
            raise mistake(task, self.world, "observe", f"NaN at index {np.isnan(numbers).argmax()}")
        return numbers.clip(-task.limit, task.limit).astype(np.float32)
