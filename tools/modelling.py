"""Low-poly models from a few solids. Forward is -Z and up is +Y. Shapes add with `+`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from engine import Array, math3d
from engine.content import Material, Mesh, Part
from engine.content.obj import triangulate
from engine.content.shapes import grid_faces
from engine.math3d.quaternions import to_matrix


@dataclass(frozen=True)
class Shape:
    parts: tuple[Part, ...] = ()

    def __add__(self, other: "Shape") -> "Shape":
        return Shape(self.parts + other.parts)

    def _under(self, linear: Array, offset: ArrayLike = (0, 0, 0)) -> "Shape":
        return Shape(tuple(part.transformed(linear, offset) for part in self.parts))

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Shape":
        return self._under(np.eye(3), (x, y, z))

    def turned(self, yaw: float = 0, pitch: float = 0, roll: float = 0) -> "Shape":
        """In degrees, about the origin."""
        return self._under(to_matrix(math3d.euler(*np.radians([yaw, pitch, roll]))))

    def scaled(self, scale: ArrayLike) -> "Shape":
        return self._under(np.eye(3) * np.asarray(scale))

    def paired(self) -> "Shape":
        """Itself and its mirror image, left and right."""
        return self + self.scaled((-1, 1, 1))

    def ringed(self, count: int) -> "Shape":
        """Copies spaced evenly round the Y axis."""
        return sum((self.turned(360 * n / count) for n in range(count)), Shape())

    def mottled(self, rng: np.random.Generator, amount: float = 0.08) -> "Shape":
        """Each triangle a little lighter or darker."""
        parts = []
        for part in (part.flat() for part in self.parts):
            gain = np.repeat(1 + rng.uniform(-amount, amount, len(part.faces)), 3)[:, None]
            parts.append(replace(part, colors=np.minimum(part.colors * np.where(np.arange(4) < 3, gain, 1), 1)))
        return Shape(tuple(parts))

    def textured(self, material: Material, metres: float = 4.0) -> "Shape":
        """With this material on all but its glowing parts. A picture spans `metres`, along each face's main axis."""
        parts = []
        for part in (part.flat() for part in self.parts):
            axes = np.array([(2, 1), (0, 2), (0, 1)])[np.abs(part.normals).argmax(axis=1)]
            uvs = np.take_along_axis(part.positions, axes, 1) / metres
            parts.append(part if part.emission.any() else replace(part, uvs=uvs, material=material))
        return Shape(tuple(parts))

    @property
    def mesh(self) -> Mesh:
        return Mesh(list(self.parts))


def triangles(points: ArrayLike, faces: ArrayLike | None, color: Any, glow: float = 0.0) -> Shape:
    """Anticlockwise triangles. Those with no area are dropped."""
    part = Part.of(points, faces, color=color, glow=glow)
    kept = np.flatnonzero(math3d.length(part.normals) > 0.5)
    return Shape((part.picked(kept, np.arange(len(kept))),))


def hull(points: ArrayLike, color: Any, glow: float = 0.0) -> Shape:
    """The smallest convex solid round the points: the quickest way to a wing, a wedge or a canopy."""
    convex = ConvexHull(points)
    a, b, c = (convex.points[corner] for corner in convex.simplices.T)
    outward = math3d.dot(np.cross(b - a, c - a), convex.equations[:, :3]) > 0
    return triangles(
        convex.points, np.where(outward[:, None], convex.simplices, convex.simplices[:, ::-1]), color, glow
    )


def box(size: ArrayLike, color: Any, glow: float = 0.0, *, top: ArrayLike = 1.0, bevel: float = 0.0) -> Shape:
    """A centred box. `top` scales its upper face, in x and z or in both."""
    signs = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    corners = signs * np.divide(size, 2)
    corners[signs[:, 1] > 0, ::2] *= top
    if bevel:
        corners = np.concatenate([corners - signs * bevel * (1 - axis) for axis in np.eye(3)])
    return hull(corners, color, glow)


def loft(rings: ArrayLike, color: Any, glow: float = 0.0) -> Shape:
    """A closed solid through rings of equally many points. `color` is one, or a list with one for each gap."""
    points = np.array(rings, np.float64)
    colors = color if isinstance(color, list) else [color] * (len(points) - 1)
    closed = np.concatenate([points, points[:, :1]], axis=1)
    wall = closed.reshape(-1, 3)[grid_faces(*closed.shape[:2])] - points.mean(axis=(0, 1))
    if np.linalg.det(wall).sum() < 0:  # its volume is negative, so it is inside out
        points, closed = points[:, ::-1], closed[:, ::-1]
    shape = Shape()
    for n, paint in enumerate(colors):
        shape += triangles(closed[n : n + 2], grid_faces(2, closed.shape[1]), paint, glow)
    for ring, paint in ((points[0], colors[0]), (points[-1, ::-1], colors[-1])):
        if np.ptp(ring, axis=0).max() > 1e-9:
            shape += triangles(ring, triangulate(ring), paint, glow)
    return shape


def lathe(profile: Sequence[tuple[float, float]], sides: int, color: Any, glow: float = 0.0) -> Shape:
    """A solid turned about Y, from pairs of radius and height."""
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return loft(
        [np.column_stack([r * np.sin(angle), y + 0 * angle, r * np.cos(angle)]) for r, y in profile], color, glow
    )


def fuselage(stations: Sequence[tuple[float, ...]], sides: int, color: Any, glow: float = 0.0) -> Shape:
    """A body along Z. Each station is z, half width, half height and the height of its centre."""
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    rings = [np.column_stack([w * np.sin(angle), y + h * np.cos(angle), z + 0 * angle]) for z, w, h, y in stations]
    return loft(rings, color, glow)


def slab(outline: ArrayLike, thickness: float, color: Any, glow: float = 0.0) -> Shape:
    """A level plate from an outline of (x, z), which may be concave."""
    return loft(
        [np.insert(np.asarray(outline, float), 1, y, axis=1) for y in (thickness / 2, -thickness / 2)], color, glow
    )


def strut(start: ArrayLike, end: ArrayLike, radius: float, color: Any, glow: float = 0.0, sides: int = 4) -> Shape:
    way = np.subtract(end, start)
    rod = fuselage([(0, radius, radius, 0), (-math3d.length(way), radius, radius, 0)], sides, color, glow)
    return rod._under(to_matrix(math3d.look_rotation(way)), start)


def rock(rng: np.random.Generator, size: ArrayLike, color: Any, corners: int = 16) -> Shape:
    points = math3d.random_directions(rng, corners) * rng.uniform(0.8, 1.0, (corners, 1)) * np.divide(size, 2)
    return hull(points, color).mottled(rng)
