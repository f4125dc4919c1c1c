"""Events, kept until every system has had one run in which to read them.

Events are numbered as they come. Each system has a cursor: the number from which it has yet to read.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from engine.ecs.runtime import queues
from engine.ecs.runtime.queues import BOUNDARY, EVENT_COUNT, NO_READER, READ_UP_TO, READER, SHOWN
from engine.errors import EngineError
from engine.kernel.words import Words, new_words


class Cursor(NamedTuple):
    start: int
    ahead: dict[str, int]  # for the kinds of which it has read further, having emitted some itself


@dataclass
class Waiting:
    """The part of the queue that is state: the events that a system has yet to be offered, numbered from 0."""

    events: list[tuple[str, Any]] = field(default_factory=list)  # each with its kind
    boundary: int = 0  # those from here on came after the last tick
    cursors: dict[str, Cursor] = field(default_factory=dict)  # those that are not at the boundary

    def without(self, dropped: Sequence[int]) -> "Waiting":
        """The same, less the events with these numbers, which are in rising order."""

        def moved(number: int) -> int:
            return number - bisect_left(dropped, number)

        cursors = {
            reader: Cursor(moved(start), {kind: moved(number) for kind, number in ahead.items()})
            for reader, (start, ahead) in self.cursors.items()
        }
        events = [event for number, event in enumerate(self.events) if number not in dropped]
        return Waiting(
            events, moved(self.boundary), {r: c for r, c in cursors.items() if c.start < moved(self.boundary)}
        )


class Unread(NamedTuple):
    """The same as `Waiting`, in the queue's own terms, which makes it quicker to take and to put back."""

    numbers: dict[str, list[int]]  # by kind
    events: list[list[Any]]  # of each of those kinds
    total: int
    boundary: int
    readers: Sequence[str]
    starts: bytes
    ahead: dict[int, dict[str, int]]


class EventQueue:
    def __init__(self) -> None:
        self.readers_of: dict[str, set[str]] = defaultdict(set)  # the systems that have asked for each kind
        self.listeners: dict[str, Callable[[Any], None]] = {}  # by kind: what tells the scripts that wait for it
        self.refusal = ""  # why none may be read just now
        self._queues: dict[str, tuple[list[int], list[Any]]] = {}  # each kind's numbers and events
        self._readers: Sequence[str] = ()  # the systems, which are otherwise known by their places here
        self._last_schedule: Sequence[str] | None = None  # the readers that were last given for a tick
        self._starts = np.zeros(0, np.int64).data  # of their cursors; machine code moves them too
        # The rest of each cursor that has any, and that of the running system's once it has finished.
        self.ahead: tuple[dict[int, dict[str, int]], dict[str, int]] = {}, {}
        self._words = Words(queues.WIDTH)
        self.address, self.run = self._words.address, self._words.numbers
        self.run[READER] = NO_READER
        self._words.hold(
            {
                queues.QUEUES: self._queues,
                queues.LISTENERS: self.listeners,
                queues.EARLIER: self.ahead[0],
                queues.COMING: self.ahead[1],
                queues.EMIT: self.emit,
                queues.END_RUN: self.end_run,
            }
        )

    def emit(self, kind: str, event: object) -> None:
        if kind in self.listeners:
            self.listeners[kind](event)
        queues.append(self.address, id(kind), id(event))

    def read(self, kind: str) -> list[Any]:
        """What the running system has not had in an earlier run; with none running, what the last tick brought."""
        if self.refusal:
            raise EngineError(self.refusal)
        reader = self.run[READER]
        if reader != NO_READER:
            self.readers_of[kind].add(self._readers[reader])
        if kind not in self._queues:
            return []
        numbers, events = self._queues[kind]
        if reader == NO_READER:
            return events[bisect_left(numbers, self.run[SHOWN]) : bisect_left(numbers, self.run[BOUNDARY])]
        earlier, coming = self.ahead
        if self.run[EVENT_COUNT] > self.run[READ_UP_TO]:
            coming[kind] = self.run[EVENT_COUNT]
        start = earlier[reader].get(kind, self._starts[reader]) if reader in earlier else self._starts[reader]
        return events[bisect_left(numbers, start) :]

    def begin_tick(self, readers: Sequence[str], former_names: Sequence[Sequence[str]]) -> None:
        """A system that is new gets what has come since the last tick, unless it has only been renamed."""
        if readers is not self._readers:
            self._last_schedule = readers
            known, fresh = self._cursors(), Cursor(self.run[BOUNDARY], {})
            names = [(reader, *former) for reader, former in zip(readers, former_names)]
            self._set_cursors(readers, [next(filter(None, map(known.get, own)), fresh) for own in names])

    def _cursors(self) -> dict[str, Cursor]:
        starts = enumerate(zip(self._readers, self._starts))
        return {reader: Cursor(start, self.ahead[0].get(n, {})) for n, (reader, start) in starts}

    def _set_cursors(self, readers: Sequence[str], cursors: list[Cursor]) -> None:
        starts = new_words(len(cursors))
        starts[:] = [cursor.start for cursor in cursors]
        self._readers, self._starts = readers, starts.data
        self.run[queues.STARTS], self.run[queues.READER_COUNT] = starts.ctypes.data, len(starts)
        self.ahead[0].clear()
        self.ahead[0].update({n: cursor.ahead for n, cursor in enumerate(cursors) if cursor.ahead})

    def begin_run(self, reader: int) -> None:
        self.run[READER], self.run[READ_UP_TO] = reader, self.run[EVENT_COUNT]

    def end_run(self) -> None:
        if (reader := self.run[READER]) != NO_READER:
            self._starts[reader], self.run[READER] = self.run[READ_UP_TO], NO_READER
            earlier, coming = self.ahead
            if coming:
                earlier[reader] = coming.copy()
                coming.clear()
            elif earlier:
                earlier.pop(reader, None)

    def end_tick(self) -> None:
        self.end_run()  # of a system that raised
        queues.end_tick(self.address)

    def each_queue(self) -> list[list[Any]]:
        return [events for _, events in self._queues.values()]

    def clear(self) -> None:
        self._queues.clear()
        self.listeners.clear()

    def waiting(self) -> Waiting:
        oldest = self._oldest_unread()
        if oldest == self.run[EVENT_COUNT]:
            return Waiting()
        found = sorted(
            [
                (number, kind, n)
                for kind, (numbers, _) in self._queues.items()
                for n, number in enumerate(numbers)
                if number >= oldest
            ]
        )
        kept = [number for number, _, _ in found]
        boundary = bisect_left(kept, self.run[BOUNDARY])
        cursors = {
            reader: Cursor(first, {kind: bisect_left(kept, last) for kind, last in self.ahead[0].get(n, {}).items()})
            for n, (reader, start) in enumerate(zip(self._readers, self._starts))
            if start < self.run[BOUNDARY] and (first := bisect_left(kept, start)) < boundary
        }
        return Waiting([(kind, self._queues[kind][1][n]) for _, kind, n in found], boundary, cursors)

    def load(self, waiting: Waiting) -> None:
        self._queues.clear()
        self.listeners.clear()  # which have heard these already
        self.run[EVENT_COUNT] = 0
        if waiting.cursors.keys() <= set(self._readers) and self._readers is self._last_schedule:
            fresh = Cursor(waiting.boundary, {})
            self._set_cursors(self._readers, [waiting.cursors.get(reader, fresh) for reader in self._readers])
        else:
            self._set_cursors(list(waiting.cursors), list(waiting.cursors.values()))
        self.run[SHOWN] = self.run[BOUNDARY] = waiting.boundary
        for kind, event in waiting.events:
            self.emit(kind, event)

    def unread(self) -> Unread:
        """Its events are the very ones that the queue holds."""
        numbers, events = {}, []
        if self._queues and (oldest := self._oldest_unread()) < self.run[EVENT_COUNT]:
            for kind, (own_numbers, own_events) in self._queues.items():
                if own_numbers[-1] >= oldest:
                    first = bisect_left(own_numbers, oldest)
                    numbers[kind] = own_numbers[first:]
                    events.append(own_events[first:])
        starts = self._starts.tobytes()
        return Unread(
            numbers, events, self.run[EVENT_COUNT], self.run[BOUNDARY], self._readers, starts, self.ahead[0].copy()
        )

    def put_back(self, unread: Unread, events: list[list[Any]]) -> None:
        """`events` are copies of those that it holds."""
        self.clear()
        for (kind, numbers), own in zip(unread.numbers.items(), events):
            self._queues[kind] = numbers.copy(), own
        self.run[EVENT_COUNT], self.run[SHOWN], self.run[BOUNDARY] = unread.total, unread.boundary, unread.boundary
        if self._readers != unread.readers:
            self._set_cursors(unread.readers, [Cursor(0, {})] * len(unread.readers))
        if unread.starts:
            self._starts.cast("B")[:] = unread.starts
        self.ahead[0].clear()
        self.ahead[0].update(unread.ahead)

    def _oldest_unread(self) -> int:
        return min(self.run[BOUNDARY], min(self._starts, default=self.run[BOUNDARY]))
