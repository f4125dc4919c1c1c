"""Terrain from a height map: drawn with levels of detail, solid and walkable."""

import io
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from engine import math3d
from engine.collision import CollisionMesh
from engine.collision.bodies import RigidBody
from engine.content import Material, StrPath, find, register_mesh
from engine.content.files import read_bytes, reading
from engine.content.materials import PLAIN
from engine.content.terrain import MAX_TERRAIN_SIDE, TerrainMesh
from engine.ecs import World
from engine.kernel import Array
from engine.scene import Model, Parent, Transform


def _read_heights(path: StrPath) -> Array:
    file = find(path)
    with reading(file, "a height map"), Image.open(io.BytesIO(read_bytes(file))) as image:
        if max(image.size) > MAX_TERRAIN_SIDE:
            raise ValueError(f"it is over the limit of {MAX_TERRAIN_SIDE:,} on a side")
        if image.mode == "F":
            return np.asarray(image, np.float64)
        if image.mode.startswith("I"):
            return np.asarray(image) / 65535
        if any(";16" in str(tile.args) for tile in image.tile):
            return _deep_colors(file)
        return np.asarray(image.convert("L")) / 255


def _deep_colors(file: Path) -> Array:
    """Pillow keeps only the high byte of a 16-bit colour. Told the opposite byte order, it gives the low one."""
    high, low = (Image.open(io.BytesIO(read_bytes(file))) for _ in range(2))
    if high.format != "PNG" or low.tile[0].args not in ("RGB;16B", "RGBA;16B"):
        raise ValueError("its 16 bits cannot be read from this kind of file; save it as a grey PNG with no alpha")
    low.tile = [low.tile[0]._replace(args=f"{low.mode};16L")]
    return math3d.dot(np.asarray(high)[..., :3] * 256.0 + np.asarray(low)[..., :3], (0.299, 0.587, 0.114)) / 65535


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
        grid = _read_heights(heights) if isinstance(heights, str | os.PathLike) else np.asarray(heights, np.float64)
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
