"""Which scripts to look at in a tick, so that the others cost nothing. All of it can be worked out from the state."""

import heapq
import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from engine.ecs import World
from engine.kernel import Array

EACH_TICK, NEVER = -math.inf, math.inf  # as times at which to look
# By id() of its list: a script's number, and the list of what it has heard.
Listeners = dict[int, tuple[int, list[Any]]]


class Agenda:
    def __init__(self, world: World, clock: float) -> None:
        self.world = world
        self.clock = clock  # in ticks of game time
        self.current = 0  # the number of the script whose turn it is
        self.unread: dict[Hashable, list[Any]] = {}  # events that it has heard, and not yet been given in this turn
        self.conditions: dict[int, Callable[[], object]] = {}  # by id() of their waits
        self.lone_conditions: dict[int, int] = {}  # for each script that waits for nothing else, its key in that
        self._times: dict[int, float] = {}  # by script
        self._heap: list[tuple[float, int]] = []  # the same, with entries that no longer hold
        self._each_tick: set[int] = set()
        self._woken: set[int] = set()
        self._listeners: dict[str, dict[tuple[str, ...], dict[tuple[Any, ...], Listeners]]] = {}
        self._owners: dict[int, int] = {}  # by script
        self._owner_arrays: tuple[Array, Array] | None = None

    def look_at(self, number: int, time: float) -> None:
        """In place of any time that the script had."""
        if self._times.get(number, NEVER) == time:
            return
        self._each_tick.discard(number)
        self._times[number] = time
        if time == NEVER:
            del self._times[number]
        elif time == EACH_TICK:
            self._each_tick.add(number)
        else:
            heapq.heappush(self._heap, (time, number))
            if len(self._heap) > 2 * len(self._times) + 64:
                self._heap = sorted((when, one) for one, when in self._times.items() if when != EACH_TICK)

    def take_due(self) -> list[int]:
        due, self._woken = self._woken | self._each_tick, set()
        while self._heap and self._heap[0][0] <= self.clock:
            time, number = heapq.heappop(self._heap)
            if self._times.get(number) == time:
                del self._times[number]
                due.add(number)
        return sorted(due)

    def has_had_its_turn(self, number: int) -> None:
        self._woken.discard(number)

    def listen(self, kind: str, fields: dict[str, Any], heard: list[Any]) -> None:
        """Add to `heard` each event of this kind whose fields have these values, and wake the current script."""
        if kind not in self._listeners:
            self._listeners[kind] = {}
            self.world._events.listeners[kind] = lambda event: self._hear(kind, event)
        by_values = self._listeners[kind].setdefault(tuple(fields), {})
        by_values.setdefault(tuple(fields.values()), {})[id(heard)] = self.current, heard

    def stop_listening(self, kind: str, fields: dict[str, Any], heard: list[Any]) -> None:
        by_values, values = self._listeners[kind][tuple(fields)], tuple(fields.values())
        del by_values[values][id(heard)]
        if not by_values[values]:
            del by_values[values]

    def _hear(self, kind: str, event: object) -> None:
        for names, by_values in self._listeners[kind].items():
            values = tuple([getattr(event, name) for name in names])
            if all(isinstance(value, Hashable) for value in values):
                for number, heard in by_values.get(values, {}).values():
                    heard.append(event)
                    self._woken.add(number)

    def set_owner(self, number: int, entity: int | None) -> None:
        if entity is not None:
            self._owners[number], self._owner_arrays = entity, None
        elif self._owners.pop(number, None) is not None:
            self._owner_arrays = None

    def orphans(self) -> list[int]:
        """The scripts whose entities have gone."""
        if not self._owners:
            return []
        if self._owner_arrays is None:
            self._owner_arrays = np.fromiter(self._owners, np.int64), np.fromiter(self._owners.values(), np.int64)
        numbers, entities = self._owner_arrays
        return sorted(numbers[~self.world.alive(entities)].tolist())
