"""A navigation mesh: where an agent of one size can walk, as rectangles with heights, on any number of floors."""

import hashlib
import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.content import StrPath, find, write_atomically
from engine.content.files import MAX_FILE_BYTES, read_bytes, reading
from engine.errors import EngineError
from engine.kernel import Array
from engine.navigation import floors, insides, routes, tiling
from engine.navigation.walkable import Walkable, point_of

VERSION = 2
MAX_SPANS = 20_000_000  # triangles in cells, while baking
_USUAL_CELLS = 2_000_000  # on the level; with no `cell` given, a larger level gets larger ones


@dataclass(frozen=True, eq=False)
class NavMesh(Walkable):
    """Make one with `bake` or `load`. It never changes. As a resource, it is what each `NavAgent` walks on."""

    origin: Array
    cell: float  # metres; all below is counted in these, from the origin
    reach: float  # how far from the mesh, in metres, a path's ends may be
    rectangles: Array
    heights: Array
    portals: Array
    links: Array = field(default_factory=lambda: np.zeros((0, 6)))  # as portals, but from one point to another
    radius: float = 0.4  # in metres, of the agent that it was baked for
    height: float = 1.8

    @staticmethod
    def bake(
        triangles: ArrayLike,
        *,
        radius: float = 0.4,
        height: float = 1.8,
        step: float = 0.35,
        max_slope: float = 0.8,
        cell: float | None = None,
    ) -> "NavMesh":
        """From (n, 3, 3) triangles that face either way. `max_slope` is in radians.

        `cell` is the size of the smallest detail: by default a quarter of the radius, or more in a large level.
        """
        corners = np.array(triangles, np.float64)
        if corners.shape[1:] != (3, 3) or not len(corners) or not np.isfinite(corners).all():
            raise EngineError("a NavMesh is baked from an array of triangles, (n, 3, 3), with no NaN")
        if not (
            0 <= radius < math.inf and 0 < height < math.inf and 0 <= step < math.inf and 0 <= max_slope < math.pi / 2
        ):
            raise EngineError(
                "a NavMesh needs a radius and a step from 0 up, a height above 0, and max_slope in radians"
            )
        low, (wide, _, deep) = corners.min(axis=(0, 1)), np.ptp(corners, axis=(0, 1))
        cell = max(radius / 4, 0.05, math.sqrt(wide * deep / _USUAL_CELLS)) if cell is None else cell
        if not (cell > 0 and (wide / cell + 3) * (deep / cell + 3) <= MAX_SPANS):
            raise EngineError(
                f"a level of {wide:g} by {deep:g} m has too many cells of {cell:g} m; give a larger `cell`"
            )
        origin = low - (1.01 * cell, 0, 1.01 * cell)  # off the grid's lines, where walls tend to stand
        cells = _floors((corners - origin) / cell, height / cell, step / cell, max_slope)
        cells = floors.kept(cells, floors.clearances(cells.links) >= radius / cell - 0.01)
        if not len(cells.x):
            raise EngineError(
                f"the triangles leave nowhere for an agent of radius {radius:g} and height {height:g} to stand"
            )
        rectangles, order, owners = tiling.rectangles(cells)
        reach = max(height, 2 * radius + 2 * cell)
        heights, portals = cells.y[order].astype("f4"), tiling.portals(cells, owners)
        return NavMesh(origin, cell, reach, rectangles.copy(), heights, portals, radius=radius, height=height)

    def with_links(self, links: Iterable[tuple[ArrayLike, ArrayLike]], *, both_ways: bool = True) -> "NavMesh":
        """A copy on which a path may jump from the first point of each pair to the second."""
        rows = []
        for pair in links:
            (here, a), (there, b) = (self._locate(point_of(end, "a link's end"), self.reach) for end in pair)
            if min(here, there) < 0:
                raise EngineError(f"the link {pair} has an end that is more than {self.reach:g} m from the mesh")
            rows.append((here, there, *a[::2], *b[::2]))
            if both_ways:
                rows.append((there, here, *b[::2], *a[::2]))
        return replace(self, links=np.concatenate([self.links, np.reshape(rows, (-1, 6))]))

    def save(self, path: StrPath) -> None:
        """Write it to a file, so that a game need not bake it at each start."""
        np.savez_compressed(file := io.BytesIO(), version=VERSION, **self._fields())
        write_atomically(Path(path), file.getvalue())

    @staticmethod
    def load(path: StrPath) -> "NavMesh":
        """Read what `save` wrote."""
        with reading(file := find(path), "a navigation mesh"):
            try:
                with zipfile.ZipFile(io.BytesIO(read_bytes(file))) as archive:
                    if sum(int(entry.file_size) for entry in archive.infolist()) > MAX_FILE_BYTES:
                        raise ValueError(f"it would unpack to over {MAX_FILE_BYTES >> 20} MB")
                    arrays = {name[:-4]: np.lib.format.read_array(archive.open(name)) for name in archive.namelist()}
            except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, SyntaxError, tokenize.TokenError):
                raise ValueError("it is cut off, damaged or another kind of file") from None
            if arrays.pop("version") > VERSION:
                raise ValueError("it was made by a newer version of Centari")
            numbers: Any = {name: float(arrays[name]) for name in arrays.keys() & {"cell", "reach", "radius", "height"}}
            mesh = NavMesh(**(arrays | numbers))
            mesh._check()
        return mesh

    def _fields(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self)}

    def _check(self) -> None:
        """Kernels check no index, and a file or a save may hold anything."""
        (_, _, width, depth, first), ways = self.rectangles.T, np.concatenate([self.portals, self.links])
        sizes = (width > 0) & (depth > 0) & ((self.rectangles >= 0) & (self.rectangles < 1 << 30)).all(axis=1)
        numbers = np.concatenate(
            [self.origin, self.heights, ways.ravel(), [self.cell, self.reach, self.radius, self.height]]
        )
        whole = self.rectangles.dtype == np.int64 and ways.shape[1] == 6 and self.origin.shape == (3,) and self.cell > 0
        if not (
            whole and sizes.all() and np.isfinite(numbers).all() and (first + width * depth <= len(self.heights)).all()
        ):
            raise ValueError("its rectangles are damaged")
        if (
            np.prod((self.rectangles[:, :2] + self.rectangles[:, 2:4]).max(axis=0, initial=0), dtype=float)
            > 2 * MAX_SPANS
        ):
            raise ValueError("its rectangles are damaged")
        if ((ways[:, :2] < 0) | (ways[:, :2] >= len(first))).any():
            raise ValueError("its links are damaged")

    @cached_property
    def _tables(self) -> routes.Tables:  # type: ignore[override]
        with reading(Path("the NavMesh"), "one"):
            self._check()
        rectangles, costs = np.column_stack([self.rectangles, self.rectangles[:, 2]]), np.ones(len(self.rectangles))
        return routes.tables_of(rectangles, self.heights.astype(np.float64), self.portals, self.links, costs)

    @cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256(b"".join(np.asarray(value).tobytes() for value in self._fields().values())).digest()

    def _as_saved(self, for_hash: bool) -> "NavMesh":
        digest, none = np.frombuffer(self._digest, np.uint8).copy(), np.zeros(0)
        return NavMesh(digest, 0.0, 0.0, none, none, none, none) if for_hash else self

    def __deepcopy__(self, _: object) -> "NavMesh":
        return self


def _floors(corners: Array, height: float, step: float, max_slope: float) -> floors.Floors:
    """All lengths are in cells."""
    normals = math3d.normalize(math3d.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    gentle, width = np.abs(normals[:, 1]) >= math3d.cos(max_slope) - 1e-6, int(corners[..., 0].max()) + 2
    if len(spans := floors.rasterize(corners, gentle, width, MAX_SPANS)) > MAX_SPANS:
        raise EngineError(f"the triangles cover more than {MAX_SPANS:,} cells; give a larger `cell`")
    rise = float(math3d.tan(max_slope)) + 0.01  # from one cell to the next, on the steepest slope
    room = floors.standing_room(spans[np.lexsort((spans[:, 1], spans[:, 0]))], height, step + 1e-6, 0.5)
    room = room[~insides.within_solids(corners, room, width, height / 2)]
    z, x = np.divmod(room[:, 0].astype(np.int64), width)
    return floors.Floors(x, z, room[:, 1].copy(), floors.link(room, width, height, max(step + 1e-6, rise)))
