"""Events, kept until every system has had one run in which to read them.

Events are numbered as they come. Each system has a cursor: the number from which it has yet to read.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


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


class EventQueue:
    def __init__(self) -> None:
        self.readers_of: dict[str, set[str]] = defaultdict(set)  # the systems that have asked for each kind
        self._queues: dict[str, tuple[list[int], list[Any]]] = {}  # each kind's numbers and events
        self._count = 0
        self._shown = self._boundary = 0  # the numbers between them are the last tick's
        self._cursors: dict[str, Cursor] = {}
        self._reader: str | None = None  # the system that is running
        self._next = self._plain = Cursor(0, {})  # its cursor once it has finished; and one that many can share

    def emit(self, kind: str, event: object) -> None:
        if kind not in self._queues:
            self._queues[kind] = [], []
        numbers, events = self._queues[kind]
        numbers.append(self._count)
        events.append(event)
        self._count += 1

    def read(self, kind: str) -> list[Any]:
        """What the running system has not had in an earlier run; with none running, what the last tick brought."""
        if self._reader is not None:
            self.readers_of[kind].add(self._reader)
        if kind not in self._queues:
            return []
        numbers, events = self._queues[kind]
        if self._reader is None:
            return events[bisect_left(numbers, self._shown) : bisect_left(numbers, self._boundary)]
        start, ahead = self._cursors[self._reader]
        if self._count > self._next.start:
            self._next = Cursor(self._next.start, self._next.ahead | {kind: self._count})
        return events[bisect_left(numbers, ahead.get(kind, start)) :]

    def begin_tick(self, readers: Sequence[str]) -> None:
        """A system that is new gets what has come since the last tick."""
        if list(self._cursors) != readers:
            fresh = Cursor(self._boundary, {})
            self._cursors = {reader: self._cursors.get(reader, fresh) for reader in readers}

    def begin_run(self, reader: str) -> None:
        if self._plain.start != self._count:
            self._plain = Cursor(self._count, {})
        self._reader, self._next = reader, self._plain

    def end_run(self) -> None:
        if self._reader is not None:
            self._cursors[self._reader], self._reader = self._next, None

    def end_tick(self) -> None:
        self.end_run()  # of a system that raised
        self._shown, self._boundary = self._boundary, self._count
        oldest = min(self._shown, self._oldest_unread()) if self._queues else 0
        for kind, (numbers, events) in list(self._queues.items()):
            done = bisect_left(numbers, oldest)
            del numbers[:done], events[:done]
            if not numbers:
                del self._queues[kind]

    def each_queue(self) -> list[list[Any]]:
        return [events for _, events in self._queues.values()]

    def clear(self) -> None:
        self._queues.clear()

    def waiting(self) -> Waiting:
        oldest = self._oldest_unread()
        found = sorted(
            (number, kind, n)
            for kind, (numbers, _) in self._queues.items()
            for n, number in enumerate(numbers)
            if number >= oldest
        )
        kept = [number for number, _, _ in found]
        boundary = bisect_left(kept, self._boundary)
        cursors = {
            reader: Cursor(first, {kind: bisect_left(kept, number) for kind, number in ahead.items()})
            for reader, (start, ahead) in self._cursors.items()
            if kept and (first := bisect_left(kept, start)) < boundary
        }
        return Waiting([(kind, self._queues[kind][1][n]) for _, kind, n in found], boundary, cursors)

    def load(self, waiting: Waiting) -> None:
        self._queues = {}
        self._count = 0
        self._cursors = dict(waiting.cursors)
        self._shown = self._boundary = waiting.boundary
        for kind, event in waiting.events:
            self.emit(kind, event)

    def _oldest_unread(self) -> int:
        return min([self._boundary, *(cursor.start for cursor in self._cursors.values())])
