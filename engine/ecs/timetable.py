"""A world's schedule as the table from which machine code runs it, and in which each system's time is kept."""

import ctypes
import functools
import math
import time
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from engine.ecs import membership
from engine.ecs.runtime import layout
from engine.ecs.runtime import stretches as words
from engine.ecs.runtime.room import room
from engine.ecs.schedule import Scheduled, ScheduleSlot, pace_of
from engine.ecs.state import TICK, State
from engine.ecs.time_scale import UNSCALED
from engine.kernel import Array

ONCE = np.zeros(1, np.int64)  # the rows of a system that names no component


@functools.cache
def _run_stretch() -> Callable[[int, int], int]:
    return ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)(words.EXPORTS["run_stretch"].address)


class Ticket:
    """One system's row of the table."""

    def __init__(self, row: Array, world_stamp: Any) -> None:
        self._words = row.data
        self._floats: Any = row.view(np.float64).data
        self._world_stamp = world_stamp
        self._held: object = None
        self.program: Any = None
        self.has_been_issued = False

    def issue(
        self, program: Any, memo: int, query: object, events: list[Any], gather: object, most_seconds: float
    ) -> None:
        """With no `program`, it holds only while the system has no rows."""
        self._held, self.program = (query, events, gather), program
        self.has_been_issued = True
        self._words[words.STAMP] = self._world_stamp[0]
        self._words[words.PROGRAM] = program.address if program else 0
        self._words[words.MEMO] = memo
        self._words[words.QUERY] = id(query) if query else 0
        self._words[words.EVENTS], self._words[words.GATHER] = id(events), id(gather)
        self._words[words.ROWS_VERSION] = -1
        self._floats[words.MOST_SECONDS] = most_seconds

    def is_for(self, world: State) -> bool:
        return self._world_stamp is world._stamp

    def cancel(self) -> None:
        self._words[words.STAMP], self.has_been_issued = 0, False

    def end_its_run(self, world: State) -> None:
        """After machine code has stopped within its program."""
        if self.program:
            self.program.hand_over_the_doomed(world)

    def take_turns(self) -> int:
        """How many entities have had their turn by it since this was last asked."""
        turns, self._words[words.TURNS] = self._words[words.TURNS], 0
        return turns


class Timetable:
    def __init__(self, world: State, slots: tuple[ScheduleSlot, ...]) -> None:
        self.slots = slots
        self.readers = [slot.reader for slot in slots]
        self.former_names = [getattr(slot.system, "_formerly", ()) for slot in slots]
        self.paces = [pace_of(slot.system) for slot in slots]
        self.needs = [getattr(slot.system, "_needs", ()) for slot in slots]
        self.rows: list[Array] = [ONCE] * len(slots)  # of each system, as machine code last found them
        self._table = np.zeros((len(slots), words.WIDTH), np.int64)
        self.seconds: Any = self._table.view(np.float64)[:, words.SECONDS].data
        self.tickets = [Ticket(row, world._stamp) for row in self._table]
        for row, slot, pace in zip(self._table, slots, self.paces):
            row[: words.SYSTEM + 1] = *pace, slot.phase not in UNSCALED, id(slot.system)
        ours = [
            (slot.system, ticket) for slot, ticket in zip(slots, self.tickets) if isinstance(slot.system, Scheduled)
        ]
        self.before_despawns = [one for one, _ in ours if type(one)._before_despawns is not Scheduled._before_despawns]
        for system, ticket in ours:
            system._take_ticket(ticket)
        events = world._events
        self._held = {
            words.ANSWERS: world._fresh, words.FIND_ROWS: world._rows_for, words.ROWS: self.rows, words.WORLD: world,
            words.CLOCK: time.perf_counter, words.QUEUE: events, words.COUNT_NAME: "_count", words.AHEAD: events.ahead,
            words.QUEUES: events._queues, words.END_RUN: events.end_run, layout.KNOWN: layout.KNOWN_OBJECTS,
        }  # fmt: skip
        self._header = np.zeros(words.HEADER_WIDTH, np.int64)
        self._header[list(self._held)] = list(map(id, self._held.values()))
        self._header[[words.TABLE, words.SYSTEM_COUNT]] = self._table.ctypes.data, len(slots)
        arrays = world._stamp.obj, membership.last_version, events.run.obj
        self._header[[words.WORLD_STAMP, words.LAST_VERSION, words.RUN]] = [
            np.asarray(one).ctypes.data for one in arrays
        ]
        self._words = self._header.data
        self._floats = cast(Any, self._header.view(np.float64).data)
        self._floats[words.ONE_TICK] = TICK
        self._address = self._header.ctypes.data

    def begin(self, tick: int, scale: float, starts: int) -> None:
        """`starts` is the address of the events' cursors."""
        self._words[words.TICK], self._words[words.STARTS] = tick, starts
        self._floats[words.SCALE] = float(scale)

    def let_rest(self, number: int) -> None:
        """Have machine code pass over a system until an entity has what it needs."""
        self.tickets[number].issue(None, 0, (self.needs[number], ()), [], None, math.inf)

    def run_from(self, first: int) -> tuple[int, int]:
        """The number of the system at which machine code stopped, and its place among its rows or `NOT_BEGUN`."""
        self._words[words.ROOM] = room.address
        return _run_stretch()(self._address, first), self._words[words.STOP]

    def seconds_by_name(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for slot, seconds in zip(self.slots, self.seconds.tolist()):
            found[slot.name] = found.get(slot.name, 0.0) + seconds
        return found
