"""What is left of a thing that was destroyed: fragments, and a glowing shape that fades."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs import Color, Plugin, System, World
from engine.kernel import Array, kernel
from engine.physics import Body
from engine.scene import Emitter, Model, Transform


@dataclass
class Dissolve:
    """Makes the entity's Model glow in `color` and fade out over `seconds`, then despawns it."""

    seconds: float = 1.0
    color: Color = (1.0, 1.0, 1.0, 1.0)
    glow: float = 0.0
    age: float = 0.0


@kernel(lean=True)
def _fade(rows: Array, dissolve: tuple[Array, ...], tint: Array, glow: Array, dt: float, gone: Array) -> int:
    (seconds, color, brightest, age), count = dissolve, 0
    for row in rows:
        age[row] += dt
        done = min(age[row] / max(seconds[row], dt), 1.0)
        for channel in range(3):
            tint[row, channel] = color[row, channel]
        tint[row, 3], glow[row] = color[row, 3] * min(2 * (1 - done), 1.0), brightest[row] * (1 - done / 2)
        if done >= 1:
            gone[count], count = row, count + 1
    return count


class DissolveSystem(System, phase="animation"):
    """Fades each `Dissolve`."""

    def process(self, dt: float) -> None:
        world = self.world
        rows = self.world.rows(Dissolve, Model)
        model = self.world.columns(Model)
        gone, dissolve = np.empty(len(rows), np.int64), tuple(vars(world.columns(Dissolve)).values())
        if count := _fade(rows, dissolve, model.tint, model.glow, dt, gone):
            world.despawn(world.ids[gone[:count]])


def shatter(
    world: World,
    entity: int,
    mesh: str,
    count: int = 12,
    *,
    speed: float = 10.0,
    seconds: float = 2.0,
    gravity: float = 0.0,
    tint: Any = (1, 1, 1),
    trail: str = "",
) -> None:
    """Throw tumbling copies of `mesh` out from the entity. Under gravity they all start upward."""
    rng, outward = world.rng, math3d.random_directions(world.rng, count)
    if gravity:
        outward[:, 1] = np.abs(outward[:, 1]) + 0.3
    carried = world.get(entity, Body).velocity / 2 if world.has(entity, Body) else 0.0
    rotations = math3d.normalize(math3d.normal(rng, size=(count, 4)))
    world.spawn_batch(
        count,
        Transform(world.get(entity, Transform).position + outward, rotations, rng.uniform(0.5, 1.4, (count, 3))),
        Body(
            carried + outward * rng.uniform(0.4, 1, (count, 1)) * speed,
            math3d.normal(rng, 0, 5, (count, 3)),
            0.3,
            gravity,
        ),
        Model(mesh, tint),
        Dissolve(rng.uniform(0.6, 1, count) * seconds, tint),  # type: ignore[arg-type]
        *([Emitter(trail)] if trail else []),
    )


class DissolvePlugin(Plugin):
    """Serves `Dissolve`."""

    serves = {Dissolve: DissolveSystem}
