"""Ground from a grid of heights: one mesh to collide with, and pieces with levels of detail to draw."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.content.materials import PLAIN, Material
from engine.content.mesh import Mesh, Part
from engine.errors import EngineError
from engine.kernel import Array

MAX_TERRAIN_SIDE = 1025  # heights
PIECE = 32  # cells on a side


@dataclass(eq=False)
class TerrainMesh(Mesh):
    """A mesh that is a grid, centred on the origin. Rows run to +Z and columns to +X. `size` is its X and its Z."""

    heights: Array = field(default_factory=lambda: np.zeros((2, 2)))
    size: tuple[float, float] = (1.0, 1.0)

    @staticmethod
    def of(heights: ArrayLike, size: tuple[float, float], color: Any, material: Material = PLAIN) -> "TerrainMesh":
        grid = np.array(heights, np.float64)
        if grid.ndim != 2 or not 2 <= min(grid.shape) <= max(grid.shape) <= MAX_TERRAIN_SIDE:
            raise EngineError(f"a terrain needs 2 to {MAX_TERRAIN_SIDE:,} heights on each side, not {grid.shape}")
        if not (np.isfinite(grid).all() and 0 < min(size) <= max(size) < np.inf):
            raise EngineError("a terrain's heights must be finite, and its size above 0")
        u, v = np.meshgrid(np.linspace(0, 1, grid.shape[1]), np.linspace(0, 1, grid.shape[0]))
        points = np.dstack([(u - 0.5) * size[0], grid, (v - 0.5) * size[1]]).reshape(-1, 3)
        down, across = np.gradient(grid, size[1] / (len(grid) - 1), size[0] / (grid.shape[1] - 1))
        normals = math3d.normalize(np.dstack([-across, np.ones_like(grid), -down]).reshape(-1, 3))
        colors = color(points, normals) if callable(color) else color
        faces = _faces(np.arange(grid.size).reshape(grid.shape))
        part = Part.of(points, faces, color=colors, normals=normals, uvs=np.dstack([u, v]), material=material)
        return TerrainMesh([part], heights=grid, size=size)

    def height_at(self, x: ArrayLike, z: ArrayLike) -> Any:
        """The height of the surface at each place. Past the edges, that of the nearest edge."""
        last = np.array(self.heights.shape) - 1
        v, u = (np.clip(np.divide(at, side) + 0.5, 0, 1) * n for at, side, n in zip((z, x), self.size[::-1], last))
        row, column = np.minimum(v.astype(np.int64), last[0] - 1), np.minimum(u.astype(np.int64), last[1] - 1)
        v, u = v - row, u - column
        a, b, c, d = (self.heights[row + i, column + j] for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
        return np.where(u + v <= 1, a + (d - a) * u + (b - a) * v, c + (b - c) * (1 - u) + (d - c) * (1 - v))[()]

    def pieces(self) -> list[Mesh]:
        """Squares that are culled and simplified one by one."""
        numbers = np.arange(self.heights.size).reshape(self.heights.shape)
        rows, columns = (range(0, side - 1, PIECE) for side in map(int, self.heights.shape))
        blocks = [numbers[z : z + PIECE + 1, x : x + PIECE + 1] for z in rows for x in columns]
        return [Mesh(self._level(b, 1).parts, [self._level(b, stride) for stride in (2, 4, 8)]) for b in blocks]

    def _level(self, block: Array, stride: int) -> Mesh:
        """Every `stride`th vertex, with a skirt that hides the cracks beside a piece at another level."""
        rows, columns = (np.unique([*range(0, side, stride), side - 1]) for side in block.shape)
        grid, whole = block[np.ix_(rows, columns)], self.parts[0]
        places = np.arange(grid.size).reshape(grid.shape)
        rim = np.concatenate([places[0], places[1:, -1], places[-1, -2::-1], places[-2::-1, 0]])
        skirt = _faces(np.array([grid.size + np.arange(len(rim)), rim]))
        part = whole.picked(np.append(grid, grid.ravel()[rim]), np.concatenate([_faces(places), skirt]))
        edges = [whole.positions[edge, 1] for edge in (block[0], block[-1], block[:, 0], block[:, -1])]
        part.positions[grid.size :, 1] -= max(np.abs(np.diff(edge)).max() for edge in edges) * 4 + 0.01
        return Mesh([part])


def _faces(corner: Array) -> Array:
    """Each cell is cut along the same diagonal as in Rapier's height fields."""
    a, b, c, d = corner[:-1, :-1], corner[1:, :-1], corner[1:, 1:], corner[:-1, 1:]
    return np.stack([a, b, d, b, c, d], axis=-1).reshape(-1, 3)
