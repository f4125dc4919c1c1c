"""A belt of tumbling rocks that stop shots and ships by their own triangles."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from engine import Array, Body, Color, Model, Transform, World, math3d
from engine.collision import Collider, CollisionMesh, SolidMesh, sizes_of
from engine.content import Material, Mesh, Range, Unsigned, meshes, register_material, register_mesh
from engine.ecs import stored
from engine.scene import MeshName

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

    @property
    def mesh(self) -> str:
        """The name that `register_rocks` gives to its model with its surface."""
        return f"{self.material} rock of {self.model}"


_FINISHES = {
    "stone": Material(),
    "ore": Material(roughness=0.45, reflectance=2.0),
    "ice": Material(roughness=0.25, reflectance=4.0),
}


def register_rocks(kinds: Iterable[Asteroids]) -> None:
    """Give each kind its surface. On "low" only a near rock has a picture, since a software renderer pays for it."""
    surfaces = {}
    for name, finish in _FINISHES.items():
        picture = "spacecombat/ice" if name == "ice" else "spacecombat/stone"
        textures: dict[str, Any] = {"grit": f"{picture}.jpg", "slopes": f"{picture}-slopes.jpg"}
        surface = replace(finish, shader="spacecombat/rock.glsl", textures=textures, on_low="coarse")
        surfaces[name] = replace(surface, diffuse_map=f"{picture}.jpg")
        register_material(f"spacecombat {name}", surfaces[name])  # saves name it
    for name, kind in {kind.mesh: kind for kind in kinds}.items():
        model, near = meshes(kind.model), surfaces[kind.material]
        far = replace(near, diffuse_map=None, uniforms={"far": 1.0})
        levels = [Mesh([replace(part, material=far) for part in level.parts]) for level in model.levels]
        register_mesh(name, Mesh([replace(part, material=near) for part in model.parts], levels))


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
        Model(kind.mesh, kind.tint, detail=8, layers=layers),
        Collider(1 / shapes.max(axis=1)),
        CollisionMesh(kind.model),
        SolidMesh(),
    )
