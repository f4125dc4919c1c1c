"""Runs a system over its rows: as machine code as far as that goes, and as Python for the entities that bail out."""

import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.ecs import switches
from engine.ecs.compiled import plan
from engine.ecs.compiled.plan import Reason
from engine.ecs.compiled.program import AGAIN, MORE_ROOM, Program
from engine.ecs.parameters import Query
from engine.kernel import Array
from engine.kernel.waiting import is_somebody_waiting

COMPILER_FAULT = "the compiler has a fault"
_MOST_PROGRAMS = 12  # for one function, whose inputs keep changing their types
_MOST_LESSONS = 24
_PATIENCE = 2  # programs; after these, it stops relying on dicts' keys, tuples' lengths, and floats staying floats
_WORTH_SHARING = 32  # entities, below which no system is timed for threads
_MANY = 256  # entities
_LONG_STRETCH = 64  # entities, which repay a start of the machine code
_LONGEST_REST = 64  # ticks
_SECONDS_FOR_A_LETTER = 2e-6  # of LLVM's text, to write and compile it
_UNNOTICED = 0.05  # seconds


@dataclass
class Usage:
    """How much of a system's work has run as Python, and why."""

    turns: int = 0
    in_python: Counter[tuple[str, int, str]] = field(default_factory=Counter)  # by file, line and reason

    @property
    def share(self) -> float:
        return self.in_python.total() / max(self.turns, 1)

    @property
    def share_in_words(self) -> str:
        return "under 1%" if 0 < self.share < 0.01 else f"{self.share:.0%}"


class Programs:
    """Those of one function for one query, which all worlds share. The latest to be used comes first."""

    def __init__(self, function: Any, query: Query, translate: Callable[[Any, Query, set[str]], plan.Plan]) -> None:
        self.function = function
        self.query = query
        self._translate = translate
        self.all: list[Program] = []
        self.problem = ""  # why no more are compiled
        self.seconds_in_python = 0.0  # since the last was compiled
        self._on_disk = plan.kept_plans(function, query)
        self._lessons: set[str] = set()

    def run(self, system: Any, rows: Array, start: int, end: int, dt: float) -> int:
        """With whichever fits, which is then the first. It gives -1 if none can."""
        for n, program in enumerate(self.all):
            if (stop := program.run(system, rows, start, end, dt)) >= 0:
                if n:
                    self.all.insert(0, self.all.pop(n))
                return stop
        for kept in self._on_disk:
            self._lessons.update(kept.lessons)
            if (stop := self._add(kept).run(system, rows, start, end, dt)) >= 0:
                return stop
        if len(self.all) >= _MOST_PROGRAMS:
            self.problem = "what it reads keeps changing its type"
        if self.problem or not self._is_worth_a_pause():
            return -1
        if not self._compile(system, ["dicts", "tuples", "floats"] if len(self.all) >= _PATIENCE else []):
            return -1
        return self.all[0].run(system, rows, start, end, dt)

    def learn(self, system: Any, lesson: str) -> bool:
        """Put one with this lesson in place of the first, unless that has been tried."""
        if lesson in self.all[0].plan.lessons or len(self._lessons) >= _MOST_LESSONS:
            return False
        wanted = {lesson, *self.all[0].plan.lessons}
        kept = (one for one in plan.kept_plans(self.function, self.query) if wanted.issubset(one.lessons))
        if lesson not in self._lessons and (found := next(kept, None)):
            self._lessons.update(found.lessons)
            self._add(found)
        elif self.problem or not self._is_worth_a_pause() or not self._compile(system, [lesson]):
            return False
        self.all.pop(1).let_go()
        return True

    def _is_worth_a_pause(self) -> bool:
        """A game that is being played is not stopped to compile again until Python has cost it as much."""
        if not self.all or not is_somebody_waiting():
            return True
        return self.all[0].plan.size * _SECONDS_FOR_A_LETTER < max(self.seconds_in_python, _UNNOTICED)

    def _compile(self, system: Any, lessons: Collection[str]) -> bool:
        self.seconds_in_python = 0.0
        self._lessons.update(lessons)
        try:
            made = self._translate(system, self.query, self._lessons)
        except Exception as error:  # Python can still run it, so a fault in the compiler stops no game
            place = traceback.extract_tb(error.__traceback__)[-1]
            self.problem = f"{COMPILER_FAULT}: {error!r} at {Path(place.filename).name}:{place.lineno}"
            warnings.warn(f"the system {self.function.__name__} runs as Python: {self.problem}", stacklevel=1)
            return False
        plan.keep(made, self.function, self.query)
        self._add(made)
        return True

    def _add(self, made: plan.Plan) -> Program:
        self.all.insert(0, Program(made, self.function, runs_once=not self.query.required))
        return self.all[0]


class Driver:
    """One system's, in one world. `system` has the `function`, its `world`, its `arguments`, and `in_python`."""

    def __init__(self) -> None:
        self.usage = Usage()
        self._rest = self._last_rest = 0  # ticks for which a system that runs once is left to Python
        self._reason: tuple[str, int, str] = "", 0, ""

    @property
    def is_resting(self) -> bool:
        return self._rest > 0

    def count_turns(self, ticket: Any) -> None:
        """Those that machine code has given whole."""
        if ticket and (turns := ticket.take_turns()):
            self.usage.turns += turns
            self._last_rest = 0

    def run(self, system: Any, programs: Programs, rows: Array, dt: float) -> None:
        count = len(rows)
        self.usage.turns += count
        if self._rest or not system._compiled or switches.is_compiling_off():
            if not self._rest:
                self._note(programs, None, "it is not to be compiled")
            self._rest = max(self._rest - 1, 0)
            self._in_python(system, programs, rows, dt)
            return
        if count >= _MANY and programs.all and programs.all[0].plan.gains_by_reading_ahead:
            programs.learn(system, plan.MANY)
        stretches = None
        if count >= _WORTH_SHARING and programs.all and programs.all[0].plan.is_independent:
            stretches = programs.all[0].run_shared(system, rows, dt)
        for start, end in stretches or [(0, count)]:
            self.run_stretch(system, programs, rows, start, end, dt)

    def run_stretch(self, system: Any, programs: Programs, rows: Array, start: int, end: int, dt: float) -> None:
        batch = 1
        while start < end:
            started = time.perf_counter()
            stop = programs.run(system, rows, start, end, dt)
            if stop == end:
                self._last_rest = 0
                return
            if stop < 0:
                self._note(programs, None, programs.problem or "what it reads has changed its type")
                self._in_python(system, programs, rows[start:end], dt)
                return
            reason, stopped = programs.all[0].reason, time.perf_counter()
            if reason.lesson and self._is_worth_another_try(system, programs, rows.item(stop), reason, stop > start):
                start = stop
                continue
            self._note(programs, reason, reason.words or "an error, or a rare case, is left to Python")
            if not programs.query.required and reason.words:
                self._rest, self._last_rest = self._last_rest, min(2 * self._last_rest + 1, _LONGEST_REST)
            is_close = stop - start < _LONG_STRETCH
            start = min(stop + batch, end)
            self._in_python(system, programs, rows[stop:start], dt)
            # Where one after another needs Python, it is given enough of them to outweigh starting the machine code.
            if is_close and time.perf_counter() - stopped < 32 * (stopped - started):
                batch *= 2
            elif not is_close:
                batch = max(batch // 4, 1)

    def _is_worth_another_try(self, system: Any, programs: Programs, row: int, reason: Reason, has_run: bool) -> bool:
        if reason.lesson in (AGAIN, MORE_ROOM):
            return has_run or reason.lesson == MORE_ROOM
        system.odd_rows = [*system.odd_rows[-_MOST_LESSONS:], row]
        return programs.learn(system, reason.lesson)

    def _note(self, programs: Programs, reason: Reason | None, words: str) -> None:
        code = (reason.function if reason else programs.function).__code__
        self._reason = code.co_filename, reason.line if reason else code.co_firstlineno, words

    def _in_python(self, system: Any, programs: Programs, rows: Array, dt: float) -> None:
        self.usage.in_python[self._reason] += len(rows)
        started = time.perf_counter()
        system.in_python(programs.query, rows, dt)
        programs.seconds_in_python += time.perf_counter() - started
