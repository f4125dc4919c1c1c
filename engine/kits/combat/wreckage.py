"""What is left of a thing that was destroyed: fragments, and a glowing shape that fades."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs import Color, Plugin, System, World
from engine.physics import Body
from engine.scene import Emitter, Model, Transform


@dataclass
class Dissolve:
    """Makes the entity's Model glow in `color` and fade out over `seconds`, then despawns it."""

    seconds: float = 1.0
    color: Color = (1.0, 1.0, 1.0, 1.0)
    glow: float = 0.0
    age: float = 0.0


class DissolveSystem(System, phase="animation"):
    """Fades each `Dissolve`."""

    def process(self, dt: float) -> None:
        rows = self.world.rows(Dissolve, Model)
        if not len(rows):
            return
        dissolve, model = self.world.columns(Dissolve), self.world.columns(Model)
        dissolve.age[rows] += dt
        done = np.minimum(dissolve.age[rows] / np.maximum(dissolve.seconds[rows], dt), 1.0)
        model.tint[rows] = dissolve.color[rows]
        model.tint[rows, 3] *= np.minimum(2 * (1 - done), 1.0)
        model.glow[rows] = dissolve.glow[rows] * (1 - done / 2)
        self.world.despawn(self.world.ids[rows[done >= 1]])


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
