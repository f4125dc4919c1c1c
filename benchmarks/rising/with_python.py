from dataclasses import dataclass

from benchmarks.rising import CEILING, DT, TICKS, speeds
from benchmarks.trial import Trial


@dataclass
class Thing:
    position: list[float]
    speed: float


def objects(count: int) -> Trial:
    things = [Thing([0.0, 0.0, 0.0], speed) for speed in speeds(count)]

    def step(dt: float = DT, ceiling: float = CEILING) -> None:
        for thing in things:
            thing.position[1] += thing.speed * dt
            if thing.position[1] > ceiling:
                thing.speed = -thing.speed

    return Trial(step, lambda: sum(thing.position[1] for thing in things), TICKS)
