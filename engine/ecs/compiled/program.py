"""A system's function as machine code, with the slots through which it is fed."""

import functools
from typing import Any

import numpy as np

from engine.ecs.compiled import emitter, native
from engine.ecs.compiled.components import MOST_DOOMED
from engine.ecs.compiled.inputs import Findings, Slots
from engine.ecs.compiled.portable import is_makers
from engine.ecs.compiled.scalars import real
from engine.ecs.compiled.statements import Statements
from engine.ecs.compiled.values import BYTE, DOUBLE, IS_NONE, SET, TRUE, WORD, Component, Maybe, Value, constant
from engine.ecs.parameters import Parameter, Query
from engine.kernel import Array
from engine.math3d.ufuncs import EXPORTS


@functools.cache
def _shared() -> tuple[int, Array, Array, Array]:
    """What all programs use, one at a time. Pages that are never touched cost nothing."""
    log, arena, doomed = (np.zeros(size, np.int64) for size in (emitter.ROOM, emitter.ROOM, MOST_DOOMED))
    return EXPORTS["evaluate"].address(), log, arena, doomed


class Program:
    """Compiled from one run of a system, and good for any run that `load` accepts, in any world.

    `system` has the `function`, its `world`, and the `arguments` that are the same for every entity.
    """

    def __init__(self, system: Any, query: Query) -> None:
        self.query, findings = query, Findings()
        while True:
            compiler = Statements(system, findings)
            compiler.emitter.place = system.function.__code__.co_filename, system.function.__code__.co_firstlineno
            compiler.emitter.for_each_row(functools.partial(_compile_entity, compiler, system.function, query))
            if compiler.inputs.finish():
                break
        self._run = native.function_from(str(compiler.emitter.module), system.function)
        self._reasons = compiler.emitter.reasons
        self._loaders = compiler.inputs.loaders
        self._savers = compiler.inputs.savers
        self._memory = np.zeros(compiler.inputs.size, np.int64)
        self._address = self._memory.ctypes.data
        self._slots = Slots(self._memory.data.cast("B").cast("q"), self._memory.data.cast("B").cast("d"), {})
        evaluate, log, arena, self._doomed = _shared()
        self._memory[[emitter.LOG, emitter.ARENA, emitter.DOOMED]] = [a.ctypes.data for a in (log, arena, self._doomed)]
        self._memory[emitter.EVALUATE] = evaluate

    def load(self, system: Any) -> bool:
        """Read the inputs, and say whether the code fits them."""
        slots = self._slots
        for load in self._loaders:  # noqa: SIM110 - this is a third quicker, and runs on every tick
            if not load(system, slots):
                return False
        return True

    def run(self, system: Any, rows: Array, start: int, dt: float) -> int:
        """Run from `rows[start]` on. Returns the place of the first that Python must run, or else their count."""
        words, floats, held = self._slots
        if held.get(emitter.ROWS) is not rows:
            held[emitter.ROWS], words[emitter.ROWS], words[emitter.COUNT] = rows, rows.ctypes.data, len(rows)
        words[emitter.START], words[emitter.RECHECK], words[emitter.DOOMED_COUNT] = start, start > 0, 0
        floats[emitter.DT] = dt
        stop = self._run(self._address)
        for save in self._savers:
            save(system, self._slots)
        if count := words[emitter.DOOMED_COUNT]:
            system.world._doomed.update(self._doomed[:count].tolist())
        return stop

    @property
    def reason(self) -> tuple[emitter.Place, str]:
        """Where and why the last run stopped short. The words are empty if the maker need not be told."""
        return self._reasons[self._slots.words[emitter.REASON]]


def _compile_entity(compiler: Statements, function: Any, query: Query, row: Any) -> None:
    e, components = compiler.emitter, compiler.components

    def still_matches() -> Value:
        """Python may have added or removed components since the rows were found."""
        tests = [components.has(cls, row) for cls in query.required]
        tests += [e.negation(components.has(cls, row)) for cls in query.absent]
        return compiler.scalars.boolean(functools.reduce(e.both, tests, TRUE))

    def argument(parameter: Parameter) -> Value:
        match parameter.role:
            case "dt":
                return real(e.fixed(emitter.DT, DOUBLE))
            case "entity":
                return compiler.scalars.whole(components.id_at(row))
            case "component":
                return Component(parameter.type, row)
            case "optional":
                state = e.select(components.has(parameter.type, row), BYTE(SET), BYTE(IS_NONE))
                return Maybe(Component(parameter.type, row), state)
            case "without":
                return constant(None)
        return compiler.inputs.value(("argument", parameter.name), lambda system: system.arguments[parameter.name])

    def call() -> None:
        keywords = {parameter.name: argument(parameter) for parameter in query.parameters}
        compiler.inline(function, [], keywords, is_makers(function))

    recheck = e.builder.icmp_signed("!=", e.fixed(emitter.RECHECK), WORD(0))
    matches = e.branch(recheck, still_matches, lambda: constant(True))
    e.branch(compiler.objects.truth(matches), call, lambda: None)
