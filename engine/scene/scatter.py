"""Many copies of a model with no entity for each: grass, stones and trees."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, NamedTuple

import numpy as np

from engine import math3d
from engine.content.data import Degrees, Positive, Range
from engine.content.images import array_of, as_rgba, as_stored
from engine.content.library import meshes
from engine.content.terrain import TerrainMesh
from engine.ecs import Color, Vec2, rgba
from engine.ecs.fields import Size2
from engine.errors import EngineError
from engine.kernel import Array
from engine.scene.visuals import MaybeImage, MaybeMesh, MeshName

_IN_A_PATCH = 2000
MAX_LISTED = 2_000_000


@dataclass
class Scattering:
    """Strews `mesh` over the terrain that is named `ground`, or else over a level `area` round the entity.

    Where each copy stands follows from these fields alone, and only those near a camera are ever worked out.
    """

    mesh: MeshName
    density: Annotated[float, Range(0, 1000)] = 1.0  # copies to a square metre
    ground: MaybeMesh = ""
    _: KW_ONLY
    area: Size2 = (100.0, 100.0)  # along X and Z
    mask: MaybeImage = ""  # a picture over the whole of it, whose red is the share of the density; its top is at -Z
    heights: Vec2 = (-1e9, 1e9)  # the lowest and the highest ground on which they stand
    max_slope: Degrees = 0.7
    sizes: Vec2 = (0.8, 1.2)
    tint: Color = (1.0, 1.0, 1.0, 1.0)
    other_tint: Color = (1.0, 1.0, 1.0, 1.0)  # each is somewhere between the two
    far: Positive = 60.0  # they thin out from half this distance, and are gone by it
    shadow: bool = True
    seed: int = 0
    layers: int = 1


class Copies(NamedTuple):
    """Some of a scatter's, in its entity's frame."""

    positions: Array
    yaws: Array
    sizes: Array
    tints: Array
    ranks: Array  # from 0 to 1; the lower are the first to go with distance


class Field:
    """A scatter's ground, in square patches."""

    def __init__(self, scatter: Scattering) -> None:
        self.scatter = scatter
        ground = meshes(scatter.ground) if scatter.ground else None
        if not isinstance(ground, TerrainMesh | None):
            raise EngineError(f"a Scattering's ground is a Terrain's name or a .terrain file, not {scatter.ground!r}")
        if not 0 <= scatter.density <= 1000:
            raise EngineError(f"a Scattering's density is from 0 to 1,000, not {scatter.density:g}")
        if scatter.max_slope > math.pi:
            raise EngineError(f"a Scattering's max_slope is in radians, so {scatter.max_slope:g} is too much")
        self.ground = ground
        self.size = np.array(ground.size if ground else np.broadcast_to(scatter.area, 2), np.float64)
        self.side = min(math.sqrt(_IN_A_PATCH / max(scatter.density, 1e-9)), 128.0)
        self.counts = np.maximum(np.ceil(self.size / self.side), 1).astype(np.int64)
        self.mask = None
        if scatter.mask:
            live = array_of(picture := as_stored(scatter.mask))
            self.mask = (np.asarray(picture) if live is None else as_rgba(live))[..., 0] / 255

    def patch(self, column: int, row: int) -> Copies:
        own = self.scatter
        rng = np.random.default_rng([abs(own.seed), column, row])
        draws = rng.random((int(own.density * self.side * self.side + rng.random()), 7))
        places = (draws[:, :2] + (column, row)) * self.side
        kept = (places < self.size).all(axis=1)
        if self.mask is not None:
            u, v = np.minimum(places / self.size * self.mask.shape[::-1], np.subtract(self.mask.shape[::-1], 1)).T
            kept &= draws[:, 2] < self.mask[v.astype(np.int64), u.astype(np.int64)]
        (x, z), draws = (places[kept] - self.size / 2).T, draws[kept]
        y = np.zeros(len(x))
        if self.ground and len(x):
            y = self.ground.height_at(x, z)
            rise = math3d.hypot(self.ground.height_at(x + 0.1, z) - y, self.ground.height_at(x, z + 0.1) - y) / 0.1
            kept = (rise <= math3d.tan(min(own.max_slope, 1.57))) & (y >= own.heights[0]) & (y <= own.heights[1])
            x, y, z, draws = x[kept], y[kept], z[kept], draws[kept]
        tints = np.add(rgba(own.tint), np.subtract(rgba(own.other_tint), rgba(own.tint)) * draws[:, 5:6])
        sizes = own.sizes[0] + (own.sizes[1] - own.sizes[0]) * draws[:, 4]
        return Copies(np.column_stack([x, y, z]), draws[:, 3] * 2 * np.pi, sizes, tints, draws[:, 6])


def scattered(scatter: Scattering) -> Copies:
    """All of its copies, in its entity's own frame, as for giving each tree a collider."""
    field = Field(scatter)
    if field.size.prod() * scatter.density > MAX_LISTED:
        raise EngineError(f"a Scattering of more than {MAX_LISTED:,} copies cannot be listed")
    patches = [field.patch(column, row) for row in range(field.counts[1]) for column in range(field.counts[0])]
    return Copies(*map(np.concatenate, zip(*patches)))
