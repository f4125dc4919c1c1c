"""Timers."""

from dataclasses import dataclass

import numpy as np

from engine.content.data import Unsigned
from engine.ecs import Entity, Name, System


@dataclass
class Timer:
    """Emits `TimerFinished` after `seconds`: once, or with `repeat` again and again. Set `elapsed` to 0 to reuse it."""

    seconds: Unsigned = 1.0
    repeat: bool = False
    name: Name = ""
    elapsed: float = 0.0
    paused: bool = False
    finished: bool = False  # it has run out; or, if it repeats, it did so in the last tick


@dataclass
class TimerFinished:
    """Event: the entity's `Timer` has run out."""

    entity: Entity
    name: str = ""


class TimerSystem(System, phase="animation"):
    """Runs each `Timer`."""

    def process(self, dt: float) -> None:
        world = self.world
        timer = self.world.columns(Timer)
        rows = self.world.rows(Timer)
        if not len(rows := rows[~timer.paused[rows]]):
            return
        seconds = timer.seconds[rows]
        repeat = timer.repeat[rows]
        before = timer.elapsed[rows]
        period = np.where(seconds > 0, seconds, dt)
        laps = np.floor((before + dt + 1e-9) / period)  # sixty sixtieths fall short of 1
        done = timer.finished[rows] & (before >= seconds)
        timer.elapsed[rows] = np.where(repeat, before + dt - laps * period, np.where(laps > 0, seconds, before + dt))
        timer.finished[rows] = laps > 0
        counts = np.where(repeat, laps, (laps > 0) & ~done).astype(np.int64)
        for entity in np.repeat(world.ids[rows], np.maximum(counts, 0)).tolist():
            world.emit(TimerFinished(entity, world.get(entity, Timer).name))
