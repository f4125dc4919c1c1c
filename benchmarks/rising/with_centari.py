from dataclasses import dataclass

from benchmarks.rising import TICKS, speeds
from benchmarks.trial import Trial
from engine import System, Transform, World


@dataclass
class Rise:
    speed: float = 1.0


def rising(transform: Transform, rise: Rise, dt: float) -> None:
    transform.position[1] += rise.speed * dt
    if transform.position[1] > 10:
        rise.speed = -rise.speed


class Rising(System):
    def process(self, dt: float) -> None:
        for _, (transform, rise) in self.world.query(Transform, Rise):
            transform.position[1] += rise.speed * dt
            if transform.position[1] > 10:
                rise.speed = -rise.speed


def _trial(count: int, running: System) -> Trial:
    world = World()
    world.add_system(running)
    world.spawn_batch(count, Transform(), Rise(speeds(count)))  # type: ignore[arg-type]
    return Trial(world.step, lambda: world.columns(Transform).position.sum(), TICKS)


def compiled(count: int, compiled: bool = True) -> Trial:
    from engine import system  # which the release lacks

    return _trial(count, system(compiled=compiled)(rising))


def uncompiled(count: int) -> Trial:
    return compiled(count, compiled=False)


def query(count: int) -> Trial:
    return _trial(count, Rising())
