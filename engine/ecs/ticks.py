"""Runs a world's ticks. Machine code goes down its timetable, and calls what is here for all that it cannot do.

A *careful* tick is timed, notices a new schedule, and has the guard look the world over. Each of `world.step` is one.
Where many are run in one call, as in training, a tick is careful only after Python may have done something new.
"""

import sys
import time
from collections.abc import Generator
from typing import Any

import numpy as np

from engine.ecs import emptying, switches
from engine.ecs.runtime import layout, settling, stretches, ticks
from engine.ecs.runtime.room import room
from engine.ecs.runtime.stretches import NOT_BEGUN
from engine.ecs.schedule import Scheduled, ScheduleSlot
from engine.ecs.state import TICK
from engine.ecs.stored import stored_name
from engine.ecs.time_scale import UNSCALED, TimeScale
from engine.ecs.timetable import Timetable
from engine.errors import EngineError
from engine.kernel.words import Words


class Ticks:
    """One `World`'s. `address` is that of its header."""

    def __init__(self, world: Any) -> None:
        self._world = world
        self._table = Timetable(world, ())
        self._settings_seen: object = None  # what its timetable was made for
        self._script_seconds = 0.0  # in the last tick
        self._header = Words(ticks.HEADER_WIDTH)
        things: dict[int, object] = {
            stretches.WORLD: world,
            stretches.DOOMED: world._doomed,
            stretches.TIMER: time.perf_counter,
            stretches.WORLD_NAME: sys.intern("world"),
            layout.KNOWN: layout.KNOWN_OBJECTS,
            ticks.RESOURCES: world._resources,
            ticks.TIME_SCALE: stored_name(TimeScale),
            ticks.PREPARE: self._prepare,
            ticks.TAKE_TURN: self._take_turn,
            ticks.FINISH: self._finish,
            ticks.PARTS: emptying.NAMES,
            **ticks.NAMES,
        }
        self._header.hold(things)
        arrays = {
            stretches.WORLD_STAMP: np.asarray(world._stamp),
            stretches.WORLD_VERSION: world._version,
            stretches.CLOCK: np.asarray(world._clock),
            stretches.QUEUE: np.asarray(world._events.run),
        }
        self._header.point(arrays)
        self.address, self._words, self._floats = self._header.address, self._header.numbers, self._header.floats
        self.take_care()

    def take_care(self) -> None:
        """Make the next tick a careful one."""
        self._words[stretches.NEEDS_CARE] = 1

    def forget_past_care(self) -> None:
        self._words[ticks.HAS_NEEDED_CARE] = 0

    def seconds_by_name(self) -> dict[str, float]:
        seconds = self._table.seconds_by_name()
        return {"scripts": self._script_seconds} | seconds if self._world._scripts else seconds

    def run(self) -> None:
        """One tick."""
        self._begin()
        try:
            with self._world.assets:
                ticks.EXPORTS["run_tick"].for_python(self.address, room.address)
        except BaseException as error:
            self.give_up(error)
            raise

    def turns(self) -> Generator[tuple[ScheduleSlot, float], None, None]:
        """One tick, in which each system that is due is yielded with its `dt`, for the caller to run."""
        self._begin()
        try:
            with self._world.assets:
                ticks.EXPORTS["open_tick"].for_python(self.address, room.address)
                for number, slot in enumerate(self._table.slots):
                    started = time.perf_counter()
                    if dt := self._open_turn(number):
                        self._world._events.begin_run(number)
                        self._world._guard.watching = slot.watched
                        yield slot, dt
                        self._close_turn(slot)
                    self._table.seconds[number] = time.perf_counter() - started
                ticks.EXPORTS["close_tick"].for_python(self.address)
        except BaseException as error:
            self.give_up(error)
            raise

    def give_up(self, error: BaseException) -> None:
        """End a tick that has met an error. If a NaN may have led to that, it raises a better one."""
        world = self._world
        if world._ticking:
            self._tidy()
            world._events.end_tick()
        self.take_care()
        # The system that trips over a NaN is seldom the one that wrote it.
        is_of_nan = isinstance(error, ValueError) and "nan" in str(error).lower()
        if is_of_nan and (found := world._guard.find_nan(world._top)) and found not in str(error):
            raise EngineError(f"by tick {world.tick}, {found}. It led to: {error}") from error

    def _begin(self) -> None:
        if self._world._ticking:
            raise EngineError("a system cannot step its own world")
        self._words[stretches.MAY_SETTLE] = 0
        self._words[stretches.NEEDS_CARE] = 1

    def _prepare(self) -> None:
        """For a careful tick."""
        world = self._world
        world._check_services()
        if (settings := (id(world.schedule.slots), Scheduled._paces_set, switches.edition)) != self._settings_seen:
            self._table, self._settings_seen = Timetable(world, world.schedule.slots), settings
            self._words[stretches.TABLE], self._words[stretches.ROWS] = self._table.address, id(self._table.rows)
            self._words[stretches.SYSTEM_COUNT] = len(self._table.slots)
            self._words[ticks.DESPAWN], self._words[ticks.DEPENDENTS] = emptying.EXPORTS["end_despawns"].address, 0
            if dependents := self._table.dependents:
                self._words[ticks.DEPENDENTS] = world._query((dependents.types, ())).address
                self._words[ticks.DEPENDS_ON] = world._store(dependents.types[0]).addresses[dependents.field]
        world._guard.look_at_views(world._top, world.tick, "before any system")
        world._events.begin_tick(self._table.readers, self._table.former_names)
        if world._scripts and (scripts := world._script_runner()):
            self.take_care()
            started = time.perf_counter()
            world._activate()
            scripts.tick(self._floats[stretches.SCALE])
            self._script_seconds = time.perf_counter() - started
            settling.begin_epoch()

    def _take_turn(self) -> None:
        """That of the system at which machine code has stopped, or the rest of it."""
        world, table, started = self._world, self._table, time.perf_counter()
        number, stop = self._words[ticks.SYSTEM_NUMBER], self._words[stretches.STOP]
        if dt := self._open_turn(number):
            slot = table.slots[number]
            system: Any = slot.system
            if stop == NOT_BEGUN:
                world._events.begin_run(number)
                world._guard.watching = slot.watched
                slot.run(dt)
            else:
                started -= table.seconds[number]
                system._finish_turn(table.rows[number], stop, dt)
            self._close_turn(slot)
            if not table.is_self_contained[number]:
                self.take_care()
                settling.begin_epoch()
        table.seconds[number] = time.perf_counter() - started

    def _open_turn(self, number: int) -> float:
        """The system's `dt`, or 0 if it is not to run in this tick. `run_stretch` goes by the same rule."""
        world, table = self._world, self._table
        needs, is_self_contained = table.needs[number], table.is_self_contained[number]
        is_idle = bool(needs) and not len(world.rows(*needs))
        if needs:
            table.tickets[number].require(world._query((needs, ())).address)
        if is_idle or is_self_contained:
            table.tickets[number].issue_for_class(calls=is_self_contained)
        if is_idle:
            world._events.begin_run(number)
            world._events.end_run()
            return 0.0
        slot, (every, offset) = table.slots[number], table.paces[number]
        dt: float = TICK * every if slot.phase in UNSCALED else TICK * every * self._floats[stretches.SCALE]
        if world.tick % every != offset or not dt > 0:
            return 0.0
        slot.system.world = world  # type: ignore[attr-defined]
        world._activate()
        return dt

    def _close_turn(self, slot: ScheduleSlot) -> None:
        world = self._world
        world._events.end_run()
        if slot.watched:
            world._guard.end(world._top, world.tick, slot.name)

    def _finish(self) -> None:
        world = self._world
        if world._doomed and self._table.dependents:
            self._table.dependents.despawn(world)
        if self._words[stretches.IS_CAREFUL]:
            world._guard.glance(world._top, world.tick, "by its end")
        self._tidy()

    def _tidy(self) -> None:
        world = self._world
        world._guard.forget()
        world._clock[layout.IS_TICKING] = 0
        if world._doomed:
            world._purge()
