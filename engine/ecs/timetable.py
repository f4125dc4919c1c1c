"""A world's schedule as the table from which machine code runs it, and in which each system's time is kept."""

import math
import sys
from typing import Any

import numpy as np

from engine.ecs.runtime import stretches as words
from engine.ecs.schedule import Scheduled, ScheduleSlot, pace_of
from engine.ecs.state import TICK, State
from engine.ecs.time_scale import UNSCALED
from engine.kernel import Array
from engine.kernel.words import new_words

ONCE = np.zeros(1, np.int64)  # the rows of a system that names no component
ONCE_ADDRESS = ONCE.ctypes.data
_PROCESS = sys.intern("process")


class Ticket:
    """One system's row of the table."""

    def __init__(self, row: Array, world_stamp: Any) -> None:
        self._words = row.data
        self._floats: Any = row.view(np.float64).data
        self._world_stamp = world_stamp
        self._held: object = None
        self.program: Any = None

    def issue(
        self, program: Any, memo: int, query: int, events: list[Any], gather: object, most_seconds: float
    ) -> None:
        """With no `program`, it holds only while the system has no rows. `query` is the address of its words."""
        self._held, self.program = (events, gather), program
        self._words[words.STAMP] = self._world_stamp[0]
        self._words[words.PROGRAM] = program.address if program else 0
        self._words[words.MEMO] = memo
        self._words[words.WAITS] = bool(program and program.plan.waits_for_events)
        self._words[words.QUERY] = query
        self._words[words.EVENTS], self._words[words.GATHER] = id(events) if events else 0, id(gather)
        self._words[words.ROWS_VERSION] = -1
        self._words[words.ROWS_DATA], self._words[words.ROW_COUNT] = ONCE_ADDRESS, 1  # unless it has a query
        self._floats[words.MOST_SECONDS] = most_seconds

    def issue_for_class(self, *, calls: bool) -> None:
        """Unless it is passed over, machine code `calls` it, or stops."""
        self.issue(None, 0, 0, [], None, math.inf)
        self._words[words.PROCESS] = id(_PROCESS) if calls else 0

    def require(self, query: int) -> None:
        """Machine code passes over the system while no entity fits this query."""
        self._words[words.NEEDS] = query

    def is_for(self, world: State) -> bool:
        return self._world_stamp is world._stamp

    def is_busy(self) -> bool:
        """Whether its system has rows, and work to do even with no events."""
        return bool(self._words[words.ROW_COUNT] and not self._words[words.WAITS])

    def cancel(self) -> None:
        self._words[words.STAMP] = 0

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
        self.is_self_contained = [not one.watched and getattr(one.system, "_is_self_contained", False) for one in slots]
        self.rows: list[Array] = [ONCE] * len(slots)  # of each system, as machine code last found them
        self._table = new_words(len(slots) * words.WIDTH).reshape(-1, words.WIDTH)
        self.address = self._table.ctypes.data
        self.seconds: Any = self._table.view(np.float64)[:, words.SECONDS].data
        self.tickets = [Ticket(row, world._stamp) for row in self._table]
        for row, slot, pace in zip(self._table, slots, self.paces):
            row[[words.EVERY, words.OFFSET]] = pace
            row[[words.IS_SCALED, words.SYSTEM]] = slot.phase not in UNSCALED, id(slot.system)
            row.view(np.float64)[words.SPAN] = TICK * pace[0]
        ours = [
            (slot.system, ticket) for slot, ticket in zip(slots, self.tickets) if isinstance(slot.system, Scheduled)
        ]
        self.dependents = next((one._dependents for one, _ in ours if one._dependents), None)
        for system, ticket in ours:
            system._take_ticket(ticket)

    def seconds_by_name(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for slot, seconds in zip(self.slots, self.seconds.tolist()):
            found[slot.name] = found.get(slot.name, 0.0) + seconds
        return found
