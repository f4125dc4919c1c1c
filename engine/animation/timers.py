"""Timers."""

import math
from dataclasses import dataclass

from engine.content.data import Unsigned
from engine.ecs import Entity, Name, World, system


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


@system(phase="animation")
def run_timers(timer: Timer, entity: Entity, world: World, dt: float) -> None:
    if timer.paused:
        return
    period = timer.seconds if timer.seconds > 0 else dt
    laps = math.floor((timer.elapsed + dt + 1e-9) / period)  # sixty sixtieths fall short of 1
    had_finished = timer.finished and timer.elapsed >= timer.seconds
    timer.elapsed += dt
    timer.finished = laps > 0
    if timer.repeat:
        for _ in range(laps):
            world.emit(TimerFinished(entity, timer.name))
        timer.elapsed -= laps * period if laps else 0.0
    elif timer.finished:
        timer.elapsed = timer.seconds
        if not had_finished:
            world.emit(TimerFinished(entity, timer.name))
