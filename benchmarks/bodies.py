"""Moving, spawning and despawning, beside plain esper with dataclasses of floats."""

from collections import deque
from dataclasses import dataclass

import esper
import numpy as np

from benchmarks.trial import WARM_UP, Trial
from engine import App, Array, Body, Transform, World

DT = 1 / 60
SPAWNS = 7


@dataclass
class Position:
    x: float
    y: float
    z: float


@dataclass
class Velocity:
    x: float
    y: float
    z: float


class Moving(esper.Processor):
    def process(self, dt: float) -> None:
        for _, (position, velocity) in esper.get_components(Position, Velocity):
            position.x += velocity.x * dt
            position.y += velocity.y * dt
            position.z += velocity.z * dt


def _values(count: int) -> Array:
    return np.random.default_rng(0).uniform(0, 10, (2, count, 3))


def _total(world: World) -> list[float]:
    return [len(world), world.columns(Transform).position[world.rows(Body)].sum()]


def _esper_total() -> list[float]:
    return [len(found := esper.get_component(Position)), sum(p.x + p.y + p.z for _, p in found)]


def _esper_spawn(places: list[list[float]], speeds: list[list[float]]) -> list[int]:
    return [esper.create_entity(Position(*place), Velocity(*speed)) for place, speed in zip(places, speeds)]


def centari(count: int, churn: int, batched: bool = True) -> Trial:
    """Each tick, the oldest `churn` go and as many come."""
    app, (places, speeds) = App(headless=True), _values(count)
    living = deque(app.world.spawn_batch(count, Transform(places), Body(speeds)).tolist())
    arrivals = list(zip(places[:churn].tolist(), speeds[:churn].tolist()))

    def step() -> None:
        if churn and batched:
            app.world.despawn([living.popleft() for _ in range(churn)])
            living.extend(app.world.spawn_batch(churn, Transform(places[:churn]), Body(speeds[:churn])).tolist())
        else:
            for place, speed in arrivals:
                app.world.despawn(living.popleft())
                living.append(app.world.spawn(Transform(place), Body(speed)))
        app.step()

    return Trial(step, lambda: _total(app.world))


def plain_esper(count: int, churn: int, batched: bool = False) -> Trial:
    places, speeds = _values(count).tolist()
    esper.add_processor(Moving())
    living = deque(_esper_spawn(places, speeds))

    def step() -> None:
        for _ in range(churn):
            esper.delete_entity(living.popleft())
        living.extend(_esper_spawn(places[:churn], speeds[:churn]))
        esper.process(DT)

    return Trial(step, _esper_total)


def centari_spawning(count: int) -> Trial:
    places, speeds = _values(count)
    world = World(max_entities=count * (WARM_UP + SPAWNS))
    return Trial(lambda: world.spawn_batch(count, Transform(places), Body(speeds)), lambda: _total(world), SPAWNS)


def esper_spawning(count: int) -> Trial:
    places, speeds = _values(count).tolist()
    return Trial(lambda: _esper_spawn(places, speeds), _esper_total, SPAWNS)
