"""Each `Scattering`'s copies that are in view, packed as any other instances are."""

import copy
import dataclasses
import zlib
from typing import Any

import numpy as np

from engine import math3d
from engine.content.images import array_of, images
from engine.content.library import meshes
from engine.content.mesh import Mesh, to_linear
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.batches import Batch, mirrors_the_sky
from engine.render.gpu import Gpu
from engine.render.packing import FLOATS, LEVEL_STEP, SOLID
from engine.render.sight import Draws, Sight
from engine.render.view import in_view
from engine.scene import Model, Scattering, Transform
from engine.scene.hierarchy import shown_rows
from engine.scene.scatter import Field

_THICK = 0.5  # copies to a square metre; what is thicker than this is drawn less far on a lower quality
_SPARE = 64  # patches that are kept though they are out of reach


@kernel(lean=True)
def _pack(patch: Array, frame: tuple[m.V, m.Q], planes: Array, sizes: m.Q, out: Array, counts: Array) -> None:
    """A patch's rows are instances, with a rank in place of the glow. `sizes` is radius, far, detail and the levels."""
    origin, turn = frame
    radius, far, detail, levels = sizes
    for n in range(len(patch)):
        at = m.add(origin, m.rotate(turn, (np.float64(patch[n, 0]), np.float64(patch[n, 1]), np.float64(patch[n, 2]))))
        distance, size = m.length(at), np.float64(patch[n, 8])
        left = (far * (0.55 + 0.45 * patch[n, 3]) - distance) / (0.12 * far)
        if left <= 0.0 or not in_view(planes, at, radius * size):
            continue
        level, start = 0, detail * radius * size
        while level + 1 < levels and distance > start:
            level, start = level + 1, start * LEVEL_STEP
        k = counts[level]
        counts[level] += 1
        out[level, k, 0], out[level, k, 1], out[level, k, 2] = at
        own = 0.0, np.float64(patch[n, 5]), 0.0, np.float64(patch[n, 7])
        out[level, k, 4], out[level, k, 5], out[level, k, 6], out[level, k, 7] = m.multiply(turn, own)
        out[level, k, 3], out[level, k, 14] = 0.0, 1.0
        for axis in range(3):
            out[level, k, 8 + axis], out[level, k, 11 + axis] = size * min(left, 1.0), patch[n, 11 + axis]


class _StrewnBatch(Batch):
    is_strewn = True


class _Strewn:
    """The patches of one scatter that have been worked out."""

    def __init__(self, scatter: Scattering, made_from: list[Any]) -> None:
        self.made_from = made_from
        self.field = Field(Scattering(**copy.deepcopy(_fields_of(scatter))))
        self.patches: dict[tuple[int, int], tuple[Array, Array, float]] = {}

    def near(self, eye: Array, far: float) -> list[tuple[Array, Array, float]]:
        """Each patch within reach of a place in its frame: its instances, and a sphere round where they stand."""
        field = self.field
        at = (eye[::2] + field.size / 2) / field.side
        low = np.maximum(np.floor(at - far / field.side), 0).astype(np.int64)
        high = np.minimum(np.floor(at + far / field.side) + 1, field.counts).astype(np.int64)
        keys = [(column, row) for row in range(low[1], high[1]) for column in range(low[0], high[0])]
        if len(self.patches) > 2 * len(keys) + _SPARE:
            self.patches = {key: self.patches[key] for key in keys if key in self.patches}
        for key in (key for key in keys if key not in self.patches):
            copies = field.patch(*key)
            rows = np.zeros((len(copies.sizes), FLOATS), np.float32)
            rows[:, :3], rows[:, 3], rows[:, 8] = copies.positions, copies.ranks, copies.sizes
            rows[:, 5], rows[:, 7], rows[:, 11:] = (
                np.sin(copies.yaws / 2),
                np.cos(copies.yaws / 2),
                to_linear(copies.tints),
            )
            least, most = (copies.positions.min(axis=0), copies.positions.max(axis=0)) if len(rows) else (eye, eye)
            self.patches[key] = rows, (least + most) / 2, float(np.linalg.norm(most - least)) / 2
        return [self.patches[key] for key in keys if len(self.patches[key][0])]


def _fields_of(scatter: Scattering) -> dict[str, Any]:
    return {field.name: getattr(scatter, field.name) for field in dataclasses.fields(Scattering)}


class Scatters:
    def __init__(self, gpu: Gpu, share: float) -> None:
        self.gpu = gpu
        self.share = share
        self.reflective = False
        self._strewn: dict[int, _Strewn] = {}
        self._batches: dict[Mesh, Batch] = {}
        self._frame = -1

    def collect(self, sight: Sight, *, is_main: bool) -> Draws:
        """What casts no shadow is small, so it is left out of mirrors and probes too."""
        world, draws = sight.world, Draws()
        entities = world.ids[shown_rows(world, Scattering)].tolist()
        if self._frame != self.gpu.frame:
            self._frame = self.gpu.frame
            self._strewn = {entity: self._current(entity, world.get(entity, Scattering)) for entity in entities}
            used = [meshes(strewn.field.scatter.mesh) for strewn in self._strewn.values()]
            levels = [level for mesh in used for level in (mesh, *mesh.levels)]
            self._batches = {mesh: self._batches.get(mesh) or _StrewnBatch(self.gpu, mesh) for mesh in levels}
            self.reflective = any(mirrors_the_sky(part.material) for mesh in used for part in mesh.parts)
        for entity in self._strewn.keys() & set(entities):
            own = self._strewn[entity].field.scatter
            if own.layers & sight.camera.layers and (own.shadow or (is_main and not sight.casters)):
                draws += self._draws(self._strewn[entity], world.get(entity, Transform), sight)
        return draws

    def _current(self, entity: int, scatter: Scattering) -> _Strewn:
        mask = images(scatter.mask) if scatter.mask else None
        painted = mask and array_of(mask)
        made_from = [np.asarray(value).tolist() for value in _fields_of(scatter).values()]
        made_from += [
            scatter.ground and meshes(scatter.ground),
            id(mask),
            painted is not None and zlib.crc32(painted.tobytes()),
        ]
        known = self._strewn.get(entity)
        return known if known and known.made_from == made_from else _Strewn(scatter, made_from)

    def _draws(self, strewn: _Strewn, pose: Transform, sight: Sight) -> Draws:
        own = strewn.field.scatter
        mesh, far = meshes(own.mesh), own.far * (self.share if own.density > _THICK else 1.0)
        origin, radius = pose.position - sight.eye, float(math3d.length(mesh.bounds[0])) + mesh.bounds[1]
        if not (patches := strewn.near(-math3d.unrotate(pose.rotation, origin), far)):
            return []
        centres = origin + math3d.rotate(pose.rotation, np.array([centre for _, centre, _ in patches]))
        reaches = np.array([reach for _, _, reach in patches]) + radius * max(own.sizes)
        seen = (sight.planes[:, :3] @ centres.T + sight.planes[:, 3:]).min(axis=0) >= -reaches
        shown = [patches[n][0] for n in np.flatnonzero(seen & (math3d.length(centres) < far + reaches)).tolist()]
        levels = [mesh, *mesh.levels]
        out, counts = np.empty((len(levels), sum(map(len, shown)), FLOATS), np.float32), np.zeros(len(levels), np.int64)
        frame = tuple(origin.tolist()), tuple(pose.rotation.tolist())
        sizes = radius, float(far), Model.detail * self.share / 2, float(len(levels))
        for patch in shown:
            _pack(patch, frame, np.ascontiguousarray(sight.planes), sizes, out, counts)
        return [(self._batches[level], SOLID, out[n, : counts[n]]) for n, level in enumerate(levels) if counts[n]]
