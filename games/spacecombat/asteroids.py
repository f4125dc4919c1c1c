"""A belt of tumbling rocks that stop shots and ships by their own triangles."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Body, Color, Model, Transform, World, math3d
from engine.collision import Collider, CollisionMesh, SolidMesh, sizes_of
from engine.content import Range, Unsigned
from engine.ecs import stored
from engine.scene import MaterialOverride, MeshName

_Radius = Annotated[float, Range(0.01, 1000)]


@stored(formerly=["engine.gameplay.asteroids.Asteroids"])
@dataclass
class Asteroids:
    """One kind of rock to strew. Its model must lie within a metre of its origin."""

    model: MeshName
    count: Annotated[int, Range(0, 2000)]
    radius: tuple[_Radius, _Radius]  # small ones are commoner than large ones
    depth: Unsigned  # two in three lie within this of the belt's plane, or of the line along which they lie
    material: Literal["stone", "ice", "ore"] = "stone"
    tint: Color = "white"


def headroom(world: World, places: ArrayLike) -> Array:
    """How far each place is outside the nearest Collider's bounding sphere."""
    rows = world.rows(Collider, Transform)
    radii, boxes = sizes_of(world, rows)
    gaps = math3d.length(np.reshape(places, (-1, 1, 3)) - world.columns(Transform).position[rows])
    return (gaps - radii - math3d.length(boxes)).min(axis=1, initial=np.inf)


def strew_asteroids(
    world: World, kind: Asteroids, reach: float, clear: ArrayLike = (), layers: int = 1, *, along: ArrayLike = ()
) -> None:
    """Spawn rocks on collider layer 1 over a level disc of radius `reach`. Cameras see them on `layers`.

    Those are left out that would touch an earlier Collider, or one of the spheres (x, y, z, radius) in `clear`.
    With the corners of a line in `along`, they lie round that instead.
    """
    rng = world.rng
    count = kind.count
    spheres = np.reshape(clear, (-1, 4))
    if len(line := np.reshape(along, (-1, 3))):
        legs = rng.integers(len(line) - 1, size=count)
        places = line[legs] + (line[legs + 1] - line[legs]) * rng.random((count, 1))
        places = places + math3d.normal(rng, 0, kind.depth, (count, 3))
    else:
        flat = math3d.forward(math3d.euler(rng.uniform(0, 2 * np.pi, count))) * np.sqrt(rng.random((count, 1)))
        places = flat * reach + np.outer(math3d.normal(rng, 0, kind.depth, count), (0, 1, 0))
    radii = kind.radius[0] * math3d.power(kind.radius[1] / kind.radius[0], rng.random(count))
    outside = (math3d.length(places[:, None] - spheres[:, :3]) - spheres[:, 3]).min(axis=1, initial=np.inf)
    free = np.minimum(headroom(world, places), outside) > radii
    places = places[free]
    radii = radii[free]
    count = int(free.sum())
    turns, shapes = math3d.normal(rng, size=(count, 4)), rng.uniform(0.68, 1, (count, 3))
    world.spawn_batch(
        count,
        Transform(places, turns, shapes * radii[:, None]),
        Body(spin=math3d.normal(rng, 0, 1.5, (count, 3)) / (radii[:, None] + 10)),
        Model(kind.model, kind.tint, detail=8, layers=layers),
        Collider(1 / shapes.max(axis=1)),
        CollisionMesh(),
        SolidMesh(),
        *([MaterialOverride(f"spacecombat {kind.material}")] if kind.material != "stone" else []),
    )
