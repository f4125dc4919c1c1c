"""Triangles and their materials, ready to draw."""

import reprlib
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.content.materials import PLAIN, Material
from engine.content.posing import bone_matrices, pose_at
from engine.content.rig import AnimationClip, Rig, Skin
from engine.ecs.fields import rgba
from engine.errors import EngineError
from engine.kernel import Array

T = TypeVar("T")
MAX_TRIANGLES = 5_000_000  # the most in one model


def to_linear(srgb: ArrayLike) -> Array:
    """Colours as people write them, turned into amounts of light. A fourth number is alpha, and stays."""
    color = np.array(srgb, np.float64)
    rgb = color[..., :3]
    color[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((np.abs(rgb) + 0.055) / 1.055) ** 2.4)
    return color


def to_srgb(light: Array) -> Array:
    """The reverse, for each number of an array, from 0 to 1."""
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _in_threes(numbers: Array, what: str) -> Array:
    if numbers.size and numbers.shape[-1] % 3:
        raise EngineError(f"each {what} needs three numbers, and these have the shape {numbers.shape}")
    return numbers.reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles that share a material. `colors` (RGBA) and `emission` (RGB) are linear; uv (0, 0) is top left."""

    positions: Array
    faces: Array
    normals: Array
    colors: Array
    emission: Array
    uvs: Array
    material: Material = PLAIN
    skin: Skin | None = None  # how it follows its mesh's rig
    second_uvs: Array | None = None  # for the maps whose `Sampler` asks for them
    tangents: Array | None = None  # (n, 4), as in glTF, for a normal map; before any skinning

    @staticmethod
    def of(
        positions: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        color: Any = (1, 1, 1),
        glow: float = 0.0,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        material: Material = PLAIN,
    ) -> "Part":
        """A part from anticlockwise triangles, flat-shaded unless `normals` are given.

        Without `faces`, each three positions are a triangle. `color` is one sRGB colour, or one a position.
        """
        points = _in_threes(np.asarray(positions, np.float64), "position")
        corners = np.arange(len(points)) if faces is None else np.asarray(faces, np.int64)
        colors = np.ones((len(points), 4))
        given = to_linear(rgba(color) if np.ndim(color) < 2 else color)
        colors[:, : given.shape[-1]] = given
        part = Part(
            points,
            _in_threes(corners, "face"),
            np.zeros_like(points) if normals is None else math3d.normalize(normals).reshape(-1, 3),
            colors,
            colors[:, :3] * glow,
            np.zeros((len(points), 2)) if uvs is None else np.asarray(uvs, np.float64).reshape(-1, 2),
            material,
        )
        return part.flat() if normals is None else part

    @staticmethod
    def lines(ends: ArrayLike, *, color: Any = (1, 1, 1), glow: float = 0.0) -> "Part":
        """Unlit lines, a pixel wide. Each two positions are one. `color` is one sRGB colour, or one a position."""
        points = _in_threes(np.asarray(ends, np.float64), "position")
        if len(points) % 2:
            raise EngineError("each line needs two positions")
        faces = np.arange(len(points)).reshape(-1, 2)[:, [0, 1, 1]]  # as triangles with no area
        look = Material(unlit=True, primitive="lines")
        return Part.of(points, faces, color=color, glow=glow, normals=np.ones_like(points), material=look)

    @staticmethod
    def points(positions: ArrayLike, *, color: Any = (1, 1, 1), glow: float = 0.0, size: float = 3.0) -> "Part":
        """Unlit squares, `size` pixels across."""
        points = _in_threes(np.asarray(positions, np.float64), "position")
        faces, look = np.arange(len(points)).repeat(3), Material(unlit=True, primitive="points", point_size=size)
        return Part.of(points, faces, color=color, glow=glow, normals=np.ones_like(points), material=look)

    @property
    def vertex_arrays(self) -> tuple[Array, ...]:
        """Its positions, normals, colours, emission and texture coordinates."""
        return self.positions, self.normals, self.colors, self.emission, self.uvs

    def picked(self, vertices: Array, faces: Array) -> "Part":
        """A part made of these of its vertices."""
        positions, normals, colors, emission, uvs = (array[vertices] for array in self.vertex_arrays)
        skin = self.skin and self.skin.picked(vertices)
        second = None if self.second_uvs is None else self.second_uvs[vertices]
        tangents = None if self.tangents is None else self.tangents[vertices]
        return Part(
            positions, faces.reshape(-1, 3), normals, colors, emission, uvs, self.material, skin, second, tangents
        )

    def flat(self) -> "Part":
        """The same, with each triangle's own normal."""
        part = self.picked(self.faces.ravel(), np.arange(self.faces.size))
        a, b, c = (part.positions[corner::3] for corner in range(3))
        normals = np.repeat(math3d.normalize(math3d.cross(b - a, c - a)), 3, axis=0)
        return replace(part, normals=normals, skin=part.skin and replace(part.skin, faceted=True))

    def deformed(self, bones: Array, weights: Array) -> "Part":
        """The part as its skin has it under these bone matrices and morph weights."""
        if not self.skin:
            return self
        positions, normals = self.skin.deformed(bones, weights)
        part = replace(self, positions=positions, normals=normals)
        return part.flat() if self.skin.faceted else part

    def transformed(self, linear: Array, offset: ArrayLike = (0, 0, 0)) -> "Part":
        """The part under a 3x3 matrix and then a shift. A mirrored one still faces outward."""
        mirrored = math3d.dot(linear[0], math3d.cross(linear[1], linear[2])) < 0
        cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]]) * (-1 if mirrored else 1)
        tangents = self.tangents
        if tangents is not None:
            across = math3d.normalize(math3d.dot(tangents[:, None, :3], linear))
            tangents = np.column_stack([across, tangents[:, 3] * (-1 if mirrored else 1)])
        return replace(
            self,
            tangents=tangents,
            positions=math3d.dot(self.positions[:, None], linear) + np.asarray(offset),
            normals=math3d.normalize(math3d.dot(self.normals[:, None], cofactors)),
            faces=self.faces[:, ::-1] if mirrored else self.faces,
            skin=None,
        )


def _merge(parts: list[Part]) -> Part:
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    faces = np.concatenate([part.faces + start for part, start in zip(parts, starts)])
    positions, normals, colors, emission, uvs = map(np.concatenate, zip(*(p.vertex_arrays for p in parts)))
    skin = None
    if skins := [part.skin for part in parts if part.skin]:
        at, facing, joints, weights, moves = map(np.concatenate, zip(*(one.arrays for one in skins)))
        skin = replace(skins[0], positions=at, normals=facing, joints=joints, weights=weights, moves=moves)
    seconds = [part.second_uvs for part in parts if part.second_uvs is not None]
    second = np.concatenate(seconds) if seconds else None
    given = [part.tangents for part in parts if part.tangents is not None]
    tangents = np.concatenate(given) if given else None
    return Part(positions, faces, normals, colors, emission, uvs, parts[0].material, skin, second, tangents)


@dataclass(eq=False)
class Mesh:
    """A model. Parts with equal materials are merged, so that they cost one draw."""

    parts: list[Part]
    levels: list["Mesh"] = field(default_factory=list)  # simpler versions, for ever greater distances
    rig: Rig | None = None  # what clips move; the parts are as it holds them at rest

    def __repr__(self) -> str:
        triangles, clips = sum(len(part.faces) for part in self.parts), [clip.name for clip in self.clips]
        return f"<Mesh of {triangles:,} triangles in {len(self.parts)} parts, with the clips {reprlib.repr(clips)}>"

    def __post_init__(self) -> None:
        groups: dict[tuple[Any, ...], list[Part]] = {}
        for part in self.parts:
            if len(part.faces):
                skin = part.skin if self.rig else None
                bones = skin and (skin.faceted, skin.first_weight, skin.target_count, skin.joints.shape[1])
                key = part.material.key, part.second_uvs is None, part.tangents is None, bones
                groups.setdefault(key, []).append(replace(part, skin=skin))
        self.parts = sorted(map(_merge, groups.values()), key=lambda part: part.material.blend)

    @cached_property
    def triangles(self) -> Array:
        """Every triangle, as an array (n, 3, 3)."""
        return np.concatenate([np.zeros((0, 3, 3)), *(part.positions[part.faces] for part in self.parts)])

    def _corners(self) -> Array:
        """Each vertex that a face uses, once."""
        used = [
            part.positions[np.bincount(part.faces.ravel(), minlength=len(part.positions)) > 0] for part in self.parts
        ]
        return np.concatenate(used, dtype=np.float64) if used else np.zeros((1, 3))

    @property
    def extent(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of the box that holds it."""
        return _box_round(self._corners())

    @cached_property
    def bounds(self) -> tuple[Array, float]:
        """The centre and radius of a sphere that holds it."""
        points = self._corners()
        low, high = _box_round(points)
        centre = (low + high) / 2
        moved = max((part.material.reach for part in self.parts), default=0.0)
        return centre, float(math3d.length(points - centre).max()) + moved

    @property
    def clips(self) -> list[AnimationClip]:
        """Its animations."""
        return self.rig.skeleton.clips if self.rig else []

    def posed(self, clip: str | int, seconds: float) -> "Mesh":
        """A still copy, as it is this far into the clip with that name or number. Past its ends, a clip holds."""
        if not self.rig:
            raise EngineError(f"unknown clip {clip!r}: the model has none")
        if seconds != seconds:
            raise EngineError("the time in a clip cannot be NaN")
        skeleton = self.rig.skeleton
        pose = pose_at(skeleton, skeleton.clip(clip), seconds)
        bones, weights = bone_matrices(self.rig, pose), pose[skeleton.first_weights[0] :]
        meshes = [
            Mesh([replace(part.deformed(bones, weights), tangents=None) for part in mesh.parts])
            for mesh in (self, *self.levels)
        ]
        return Mesh(meshes[0].parts, meshes[1:])

    def with_material(self, **changes: Any) -> "Mesh":
        """A copy with these fields of every `Material` changed."""
        if changes.keys() & {"specular", "shininess", "reflection", "reflection_map"}:  # which only a plain one has
            changes.setdefault("roughness", None)
        parts = [replace(part, material=replace(part.material, **changes)) for part in self.parts]
        return Mesh(parts, [level.with_material(**changes) for level in self.levels], self.rig)

    def simplified(self, share: float) -> "Mesh":
        """A copy with at most this share of the triangles (but some), made by welding nearby vertices."""
        centre, radius = self.bounds
        best = self
        for cells in 128 * math3d.power(1.5 / 128, np.linspace(0, 1, 28)):
            mesh = Mesh([_weld(part, centre, max(radius, 1e-9) / cells) for part in self.parts], rig=self.rig)
            if not mesh.parts:
                break
            best = mesh
            if len(mesh.triangles) <= share * len(self.triangles):
                break
        return best

    def with_levels(self, count: int = 2) -> "Mesh":
        """A copy with `count` generated levels of detail, each with a third of the triangles."""
        return Mesh(self.parts, [self.simplified(1 / 3 ** (level + 1)) for level in range(count)], self.rig)


class LiveMesh(Mesh):
    """One part whose arrays may be changed in place at any time. Each frame uploads only the rows that differ.

    Its arguments are those of `Part.of`. With no `normals`, each triangle is flat. It cannot be a rigid body's shape.
    """

    def __init__(self, positions: ArrayLike | Part, faces: ArrayLike | None = None, **looks: Any) -> None:
        self.is_flat = not isinstance(positions, Part) and looks.get("normals") is None
        if self.is_flat:
            looks["normals"] = np.ones(np.shape(positions))  # type: ignore[arg-type]
        part = positions if isinstance(positions, Part) else Part.of(positions, faces, **looks)
        if not len(part.faces):
            raise EngineError("a LiveMesh needs at least one triangle, since its arrays cannot grow")
        super().__init__([part])
        own = self.parts[0]
        self.positions, self.normals, self.colors, self.uvs = own.positions, own.normals, own.colors, own.uvs
        self.faces = own.faces

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("positions", "normals", "colors", "uvs", "faces") and name in vars(self):
            vars(self)[name][...] = value  # since it is this array that is drawn
        else:
            super().__setattr__(name, value)

    @property
    def triangles(self) -> Array:
        """As they are now."""
        return self.positions[self.faces]


def per_mesh(work_out: Callable[[Mesh], T]) -> Callable[[Mesh], T]:
    """Keep a function's result for as long as its mesh is in use. The result must not hold the mesh."""
    kept: weakref.WeakKeyDictionary[Mesh, T] = weakref.WeakKeyDictionary()

    @wraps(work_out)
    def once(mesh: Mesh) -> T:
        if (found := kept.get(mesh)) is None or isinstance(mesh, LiveMesh):
            found = kept[mesh] = work_out(mesh)
        return found

    return once


@per_mesh
def bind_spheres(mesh: Mesh) -> Array:
    """For each bone, a sphere round the vertices that it moves, before skinning. The radius is negative for none."""
    assert mesh.rig
    low, high = np.full((len(mesh.rig.bone_nodes), 3), np.inf), np.full((len(mesh.rig.bone_nodes), 3), -np.inf)
    for skin in (part.skin for level in (mesh, *mesh.levels) for part in level.parts if part.skin):
        for joints in skin.joints.T:
            np.minimum.at(low, joints, skin.positions)
            np.maximum.at(high, joints, skin.positions)
    used = np.isfinite(low[:, 0])
    spheres = np.tile((0.0, 0.0, 0.0, -1.0), (len(used), 1))
    spheres[used] = np.column_stack([low[used] + high[used], math3d.length(high[used] - low[used])]) / 2
    return spheres


def _weld(part: Part, centre: Array, cell: float) -> Part:
    cells = np.round((part.positions - centre) / cell).astype(np.int64) + 512
    _, first, cluster = np.unique(cells @ (1 << 20, 1 << 10, 1), return_index=True, return_inverse=True)
    sums = np.column_stack([np.bincount(cluster, axis) for axis in part.positions.T])
    means = sums / np.bincount(cluster)[:, None]
    a, b, c = (corners := cluster[part.faces]).T
    whole = np.flatnonzero((a != b) & (b != c) & (a != c))
    # Turn each face to start at its lowest corner: twins then match, and the two sides of a wing do not.
    turned = np.take_along_axis(corners[whole], (corners[whole].argmin(1)[:, None] + np.arange(3)) % 3, 1)
    kept = whole[np.unique(turned, axis=0, return_index=True)[1]]
    if part.skin:  # a cluster moves as one of its vertices does, so that no crack opens
        means, part = part.positions[first], replace(part, skin=part.skin.picked(first[cluster]))
    return replace(part, positions=means[cluster], faces=part.faces[kept]).flat()


def _box_round(points: Array) -> tuple[Array, Array]:
    by_axis = np.ascontiguousarray(points.T)  # along which numpy is many times as quick
    return by_axis.min(axis=1), by_axis.max(axis=1)
