"""What is left of a thing that was destroyed: fragments, and a glowing shape that fades."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs import Color, Entity, Plugin, World, system
from engine.physics import Body
from engine.scene import Emitter, Model, Transform


@dataclass
class Dissolve:
    """Makes the entity's Model glow in `color` and fade out over `seconds`, then despawns it."""

    seconds: float = 1.0
    color: Color = (1.0, 1.0, 1.0, 1.0)
    glow: float = 0.0
    age: float = 0.0


@system(phase="animation")
def dissolve_models(dissolve: Dissolve, model: Model, entity: Entity, world: World, dt: float) -> None:
    dissolve.age += dt
    done = min(dissolve.age / max(dissolve.seconds, dt), 1.0)
    model.tint = dissolve.color * (1.0, 1.0, 1.0, min(2 * (1 - done), 1.0))
    model.glow = dissolve.glow * (1 - done / 2)
    if done >= 1:
        world.despawn(entity)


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

    serves = {Dissolve: dissolve_models}
