from dataclasses import dataclass
from typing import Any

from pybevy.app import App, Startup, Update
from pybevy.decorators import component
from pybevy.ecs import Commands, Component, Mut, View
from pybevy.expr import where
from pybevy.transform import Transform

from benchmarks.rising import CEILING, DT, TICKS, speeds
from benchmarks.trial import Trial


@component
@dataclass
class Rise(Component):  # type: ignore[misc]
    speed: float = 1.0


def view(count: int) -> Trial:
    total: list[Any] = []

    def spawn(commands: Commands) -> None:
        for speed in speeds(count):
            commands.spawn(Transform(), Rise(speed))

    def rising(view: View[tuple[Mut[Transform], Mut[Rise]]]) -> None:
        transform, rise = view.column_mut(Transform), view.column_mut(Rise)
        if total:
            total[0] = view.reduce_sum(transform.translation.y)
            return
        transform.translation.y = transform.translation.y + rise.speed * DT
        rise.speed = where(transform.translation.y > CEILING, -rise.speed, rise.speed)

    def work() -> float:
        total.append(0.0)
        app.update()
        return float(total[0])

    app = App().add_systems(Startup, spawn).add_systems(Update, rising)
    app.initialize()
    return Trial(app.update, work, TICKS)
