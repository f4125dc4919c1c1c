"""A plan made ready to run: its machine code, with the slots and registers through which that is fed."""

import ctypes
import functools
import itertools
import time
import weakref
from typing import Any

import numpy as np

from engine.ecs.compiled import native, strangers
from engine.ecs.compiled.plan import Plan, Reason
from engine.ecs.runtime import layout, loading, settling
from engine.ecs.runtime.helpers import recall
from engine.ecs.runtime.room import room
from engine.ecs.runtime.stretches import claim
from engine.ecs.timetable import ONCE, ONCE_ADDRESS
from engine.kernel import Array
from engine.kernel.threads import in_parallel, thread_count
from engine.kernel.words import new_words

AGAIN = "again"  # in place of a lesson: the entity may well run once the inputs have been read afresh
MORE_ROOM = "more room"  # likewise: it will run now that there is more
_MOST_ROOM = 1 << 26  # words
_LARGEST_FOR_AN_ENTITY, _LARGEST_FOR_A_TICK = 64, 1 << 16  # items
WORTH_A_THREAD = 1.5e-4  # seconds of work
_SETTLING_ADDRESS = settling.shared.ctypes.data
_WITHOUT_THE_GIL = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)

_programs: "weakref.WeakSet[Program]" = weakref.WeakSet()


def let_go_of_settled() -> None:
    """Have all programs let go of what they have kept from a run of ticks, so that it can be freed."""
    for program in list(_programs):
        program.let_go()


class Program:
    """It is good for any run whose inputs pass its steps, in any world."""

    def __init__(self, plan: Plan, function: Any, *, runs_once: bool) -> None:
        self.plan = plan
        self._steps = np.full((len(plan.steps), loading.WIDTH), -1, np.int64)
        for row, step in zip(self._steps, plan.steps):
            row[: len(step)] = step
        self._all_steps, self._masks = self._steps[plan.lasting_steps :].copy(), np.array(plan.masks, np.int64)
        self._filled = new_words(len(self._all_steps))
        self._spares = [None] * plan.spares
        self._whole = new_words(plan.registers + plan.slots)
        self._registers, self._memory = self._whole[: plan.registers][::-1], self._whole[plan.registers :]
        self._registers[list(plan.constants)] = list(map(id, plan.constants.values()))
        self._memory[layout.CODE] = native.address_of(plan.code, function) or 0
        self._memory[layout.STEPS] = self._steps.ctypes.data
        self._memory[layout.LASTING_END] = self._steps.ctypes.data + self._steps[: plan.lasting_steps].nbytes
        self._memory[[layout.FILLED, layout.FILLED_END]] = self._filled.ctypes.data
        self._memory[layout.ALL_STEPS] = self._all_steps.ctypes.data
        self._memory[layout.ALL_STEP_COUNT] = len(self._all_steps)
        self._memory[layout.MASKS] = self._masks.ctypes.data
        self._memory[layout.WANTED] = loading.ALWAYS
        self._memory[layout.SPARES] = id(self._spares)
        self._memory[layout.KNOWN] = id(layout.KNOWN_OBJECTS)
        self._memory[layout.LARGEST] = _LARGEST_FOR_A_TICK if runs_once else _LARGEST_FOR_AN_ENTITY
        self.address = self._memory.ctypes.data
        places = [*plan.in_memo, *(~register for register in plan.remembered)]
        self._remembered = np.array([self.address + 8 * place for place in places], np.int64)
        self._memory[layout.READ_IN_PLACE] = len(plan.in_memo)
        self._given = np.array([(register, 0) for register in plan.given], np.int64)
        self._memory[layout.REMEMBERED] = self._remembered.ctypes.data
        self._memory[layout.REMEMBERED_COUNT] = len(self._remembered)
        self._memory[layout.GIVEN] = self._given.ctypes.data
        self._memory[layout.GIVEN_COUNT] = len(self._given)
        self._memory[layout.CONSTANT_STEPS] = plan.constant_steps
        self._memory[layout.GIVEN_STEPS] = plan.given_steps
        self._memory[layout.SETTLING] = _SETTLING_ADDRESS
        self._memory[layout.RECALL] = recall.shared.ctypes.data
        self._memory[layout.SAVES] = any(step[0] >= loading.SAVE_ATTRIBUTE for step in plan.steps)
        _programs.add(self)
        self._words = self._memory.data
        self._floats: Any = self._memory.view(np.float64).data
        self._objects = self._registers.data
        self._seconds = 0.0  # for an entity, as last measured
        self.reason = plan.reasons[0]  # why the last run stopped short

    def run(self, system: Any, rows: Array, start: int, end: int, dt: float) -> int:
        """Run from `rows[start]` on. It gives the place of the first that Python must run, or `DOES_NOT_FIT`."""
        words = self._words
        self._begin(system, rows, dt)
        try:
            words[layout.START], words[layout.COUNT], words[layout.RECHECK] = start, end, start > 0
            stop = loading.EXPORTS["advance"].for_python(self.address)
            if 0 <= stop < end:
                self.reason = self._why()
            return stop
        finally:
            if words[layout.DOOMED_COUNT]:
                _doom(system.world, self._memory)
            words[layout.BUSY] = 0

    def let_go(self) -> None:
        """Of what its settled steps have found, unless it is running."""
        if self._words[layout.CONSTANT_EPOCH] and claim(self.address):
            loading.EXPORTS["let_go_of_settled"].for_python(self.address)
            self._words[layout.BUSY] = 0

    def memo_for(self, system: Any) -> int:
        """The address of the one that this system keeps for its world."""
        if self not in system.memos:
            memo = new_words(1 + len(self._remembered))
            system.memos[self] = memo.ctypes.data, memo
        return int(system.memos[self][0])

    def words_in_use(self, memo: Array) -> list[int]:
        """Those of a memo that the regions which are loaded now have a use for."""
        plan, loaded = self.plan, self._words[layout.LOADED]
        passing = zip(plan.steps[plan.lasting_steps :], plan.masks)
        read = {register for step, mask in passing if mask & loaded for register in step[2:]}
        used = [mask & loaded for mask in plan.memo_masks] + [register in read for register in plan.remembered]
        return list(itertools.compress(memo[1:].tolist(), used))

    def _begin(self, system: Any, rows: Array, dt: float) -> None:
        words = self._words
        while not claim(self.address):
            time.sleep(0)
        self._memory[layout.LOG : layout.LOG + len(room.slots)] = room.slots
        words[layout.ROWS] = ONCE_ADDRESS if rows is ONCE else rows.ctypes.data
        words[layout.STAMP], words[layout.MEMO] = system.world._stamp[0], self.memo_for(system)
        self._objects[loading.WORLD], self._objects[loading.SYSTEM] = id(system.world), id(system)
        self._floats[layout.DT] = dt
        words[layout.MAY_SETTLE] = words[layout.UNSETTLES] = 0

    def _why(self) -> Reason:
        reason = self.plan.reasons[self._words[layout.REASON]]
        if not self._words[layout.FULL]:
            if reason.lesson == strangers.STRANGER:
                return reason._replace(lesson=strangers.lesson_for(self._words[layout.STRANGER]))
            return reason
        self._words[layout.FULL] = 0
        if room.words == _MOST_ROOM:
            return reason._replace(words="one turn changes too much to be undone; share the work out", lesson="")
        room.grow(4 * room.words)
        return reason._replace(words="", lesson=MORE_ROOM)

    def run_shared(self, system: Any, rows: Array, dt: float) -> list[tuple[int, int]] | None:
        """For a plan that `is_independent`: on all cores, if that pays. It gives the stretches still to run."""
        if self._seconds * len(rows) < 2 * WORTH_A_THREAD or thread_count() == 1:
            started = time.perf_counter()
            stop = self.run(system, rows, 0, len(rows), dt)
            self._seconds = (time.perf_counter() - started) / stop if 2 * stop > len(rows) else 0.0
            return None if stop < 0 else [(stop, len(rows))]
        self._begin(system, rows, dt)
        try:
            if not loading.EXPORTS["load"].for_python(self.address, loading.ALL_REGIONS):
                return None
            if self._words[layout.SHARES]:
                return [(0, len(rows))]
            work = functools.partial(self._run_part, system.world)
            return in_parallel(work, len(rows), max(int(WORTH_A_THREAD / self._seconds), 1))
        finally:
            loading.EXPORTS["finish"].for_python(self.address, 0)
            self._words[layout.BUSY] = 0

    def _run_part(self, world: Any, part: slice) -> tuple[int, int]:
        memory = self._whole.copy()[self.plan.registers :]
        memory[layout.LOG : layout.LOG + len(room.slots)] = room.slots
        memory[[layout.START, layout.COUNT, layout.RECHECK]] = part.start, part.stop, 0
        started = time.perf_counter()
        stop = _WITHOUT_THE_GIL(memory.item(layout.CODE))(memory.ctypes.data)
        if part.start == 0 and stop:
            self._seconds = (time.perf_counter() - started) / stop
        _doom(world, memory)
        return stop, part.stop


def _doom(world: Any, memory: Array) -> None:
    world._doomed.update(room.doomed[: memory[layout.DOOMED_COUNT]].tolist())
    memory[layout.DOOMED_COUNT] = 0
