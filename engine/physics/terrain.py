"""Terrain from a height map: drawn with levels of detail, solid and walkable."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.collision import CollisionMesh
from engine.collision.bodies import RigidBody
from engine.content import Material, StrPath, register_mesh
from engine.content.materials import PLAIN
from engine.content.terrain import TerrainMesh
from engine.content.terrain_files import read_heights
from engine.ecs import World
from engine.kernel import Array
from engine.scene import Model, Parent, Transform


class Terrain:
    """Registers meshes under `name`, so make it as the game loads, before any save that holds it is opened.

    `heights` is a grey picture, of 8 or 16 bits or of floats, or a grid of numbers; its top row is at -Z.
    White, or 1, is `height` metres up. `size` is its width, or its X and its Z.
    `color` is one, or `f(points, normals)` giving one for each.
    """

    def __init__(
        self,
        name: str,
        heights: StrPath | ArrayLike,
        size: float | tuple[float, float],
        *,
        height: float = 1.0,
        color: Any = "#6d9b5b",
        material: Material = PLAIN,
    ) -> None:
        grid = read_heights(heights) if isinstance(heights, str | os.PathLike) else np.asarray(heights, np.float64)
        sides = (size, size) if isinstance(size, int | float) else size
        self.name, self._field = name, TerrainMesh.of(grid * height, sides, color, material)
        register_mesh(name, self._field)
        self._pieces = [register_mesh(f"{name} {n}", piece) for n, piece in enumerate(self._field.pieces())]

    @property
    def triangles(self) -> Array:
        """Its surface, as for `NavMesh.bake`."""
        return self._field.triangles

    def height_at(self, x: ArrayLike, z: ArrayLike) -> Any:
        """The height of its surface at one place or at many, in its own frame, whose origin is its middle."""
        return self._field.height_at(x, z)

    def spawn(self, world: World, transform: Transform | None = None, *, detail: float = 4.0) -> int:
        """Make a static rigid body of it, with a child to draw each piece. `detail` is as in `Model`."""
        root = world.spawn(pose := transform or Transform(), CollisionMesh(self.name), RigidBody("static"))
        for piece in self._pieces:
            world.spawn(Transform(pose.position, pose.rotation, pose.scale), Parent(root), Model(piece, detail=detail))
        return root
