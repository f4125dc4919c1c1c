"""What one call from Python costs, beside the same on plain esper or plain objects, and what many small systems do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import esper
import numpy as np

from benchmarks.running import print_row
from benchmarks.workloads.report import in_turn
from engine import Transform, World, math3d, system
from engine.collision import Collider, raycast

COUNT = 1000  # calls in each timed loop
Pair = tuple[Callable[[], object], Callable[[], object]]


@dataclass
class Enemy:
    hp: float = 10.0
    speed: float = 1.0


@dataclass
class Place:
    x: float = 0.0
    y: float = 0.0


@dataclass
class Stunned:
    seconds: float = 1.0


def _filled() -> tuple[World, list[int], list[int]]:
    world = World()
    ours = [world.spawn(Enemy(), Place()) for _ in range(COUNT)]
    esper.switch_world("plain")
    esper.clear_database()
    return world, ours, [esper.create_entity(Enemy(), Place()) for _ in range(COUNT)]


def spawning() -> Pair:
    world = World()

    def ours() -> None:
        for entity in [world.spawn(Enemy(), Place()) for _ in range(COUNT)]:
            world.despawn(entity)

    def theirs() -> None:
        esper.switch_world("plain")
        for entity in [esper.create_entity(Enemy(), Place()) for _ in range(COUNT)]:
            esper.delete_entity(entity, immediate=True)

    return ours, theirs


def adding() -> Pair:
    world, own, plain = _filled()

    def ours() -> None:
        for entity in own:
            world.add(entity, Stunned())
            world.remove(entity, Stunned)

    def theirs() -> None:
        for entity in plain:
            esper.add_component(entity, Stunned())
            esper.remove_component(entity, Stunned)

    return ours, theirs


def getting() -> Pair:
    world, own, plain = _filled()
    return (
        lambda: [world.get(entity, Enemy) for entity in own],
        lambda: [esper.component_for_entity(entity, Enemy) for entity in plain],
    )


def looping() -> Pair:
    world, _, _ = _filled()

    def move(found: Any) -> None:
        for _, (enemy, place) in found:
            place.x += enemy.speed * 0.1

    return lambda: move(world.query(Enemy, Place)), lambda: move(esper.get_components(Enemy, Place))


def setting() -> Pair:
    world, own, _ = _filled()
    enemies, plain = [world.get(entity, Enemy) for entity in own], [Enemy() for _ in own]

    def hurt(found: list[Enemy]) -> None:
        for enemy in found:
            enemy.hp -= 1

    return lambda: hurt(enemies), lambda: hurt(plain)


def emitting() -> Pair:
    world = World()

    def ours() -> None:
        for _ in range(COUNT):
            world.emit(Stunned(2.0))
        world.step()

    def theirs() -> None:
        events = []
        for _ in range(COUNT):
            events.append(Stunned(2.0))

    return ours, theirs


def _beside_numpy(call: Callable[[Any], object]) -> Pair:
    way = np.array([1.0, 2.0, 3.0])
    return lambda: [call(way) for _ in range(COUNT)], lambda: [np.add(way, way) for _ in range(COUNT)]


def casting() -> Pair:
    world = World()
    for n in range(10):
        world.spawn(Transform((n - 5, 0, -10)), Collider(0.4))
    return _beside_numpy(lambda way: raycast(world, way, (0.0, -0.2, -1.0)))


def small_systems() -> Pair:
    """200 systems, each of five entities."""

    def walk(enemy: Enemy, place: Place, dt: float) -> None:
        place.x += enemy.speed * dt

    world, plain = World(), [(Enemy(), Place()) for _ in range(5)]
    world.set_systems([system(walk) for _ in range(200)])
    world.spawn_batch(5, Enemy(), Place())

    def theirs() -> None:
        for _ in range(200):
            for enemy, place in plain:
                walk(enemy, place, 1 / 60)

    return world.step, theirs


CALLS: dict[str, tuple[str, Callable[[], Pair]]] = {
    "`spawn` and `despawn`": ("plain esper", spawning),
    "`add` and `remove`": ("plain esper", adding),
    "`get`": ("plain esper", getting),
    "a turn of a `world.query` loop": ("plain esper", looping),
    "`enemy.hp -= 1`": ("a plain object", setting),
    "`emit`": ("`list.append`", emitting),
    "`look_rotation`": ("`np.add`", lambda: _beside_numpy(math3d.look_rotation)),
    "`axis_angle`": ("`np.add`", lambda: _beside_numpy(lambda way: math3d.axis_angle(way, 0.5))),
    "`raycast` among ten colliders": ("`np.add`", casting),
    "an entity's turn, in 200 systems of five": ("a plain function", small_systems),
}


def report() -> None:
    print_row("Call", "Microseconds", "Beside", "Times as long", header=True)
    for label, (other, make) in CALLS.items():
        ours, theirs = in_turn(*make(), rounds=9)
        print_row(label, f"{1e6 * ours / COUNT:.2g}", other, f"{ours / theirs:.2g}")
