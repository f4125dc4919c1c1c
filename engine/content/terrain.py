"""Ground from a grid of heights: one mesh to collide with, and pieces with levels of detail to draw."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.content.materials import PLAIN, Material
from engine.content.mesh import Mesh, Part
from engine.errors import EngineError
from engine.kernel import Array, column, kernel
from engine.kernel.marks import in_place, pure

MAX_TERRAIN_SIDE = 1025  # heights
PIECE = 32  # cells on a side


@in_place
@kernel(lean=True)
def _height(heights: Array, across: float, down: float) -> float:
    """At a place that is given from the middle, as shares of the sides."""
    rows, columns = heights.shape
    v, u = min(max(down + 0.5, 0.0), 1.0) * (rows - 1), min(max(across + 0.5, 0.0), 1.0) * (columns - 1)
    row, column = min(max(int(v), 0), rows - 2), min(max(int(u), 0), columns - 2)
    v, u = v - row, u - column
    a, d = heights[row, column], heights[row, column + 1]
    b, c = heights[row + 1, column], heights[row + 1, column + 1]
    return float(a + (d - a) * u + (b - a) * v if u + v <= 1 else c + (b - c) * (1 - u) + (d - c) * (1 - v))


@kernel(lean=True)
def _heights(heights: Array, across: Array, down: Array, out: Array) -> None:
    for n in range(len(out)):
        out[n] = _height(heights, across[n], down[n])


@pure
def _heights_at(heights: Array, x: ArrayLike, z: ArrayLike, width: float, depth: float) -> Any:
    out = np.empty(np.broadcast(x, z).shape)
    across, down = column(np.divide(x, width), out.shape), column(np.divide(z, depth), out.shape)
    _heights(heights, across.reshape(-1), down.reshape(-1), out.reshape(-1))
    return out[()]


@dataclass(eq=False)
class TerrainMesh(Mesh):
    """A mesh that is a grid, centred on the origin. Rows run to +Z and columns to +X. `size` is its X and its Z."""

    heights: Array = field(default_factory=lambda: np.zeros((2, 2)))
    size: tuple[float, float] = (1.0, 1.0)

    @staticmethod
    def of(heights: ArrayLike, size: tuple[float, float], color: Any, material: Material = PLAIN) -> "TerrainMesh":
        grid = np.array(heights, np.float64, order="C")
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
        width, depth = self.size
        if isinstance(x, int | float) and isinstance(z, int | float):
            return np.float64(_height(self.heights, float(x) / width, float(z) / depth))
        return _heights_at(self.heights, x, z, width, depth)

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
