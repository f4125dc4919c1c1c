"""The built-in shapes. Each is one metre across and centred on the origin."""

from collections.abc import Callable

import numpy as np

from engine import math3d
from engine.content.mesh import Mesh, Part
from engine.kernel import Array


def grid_faces(rows: int, columns: int) -> Array:
    """Two triangles for each cell of a grid of vertices. They face +Y when rows run to +Z and columns to +X."""
    corner = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = corner[:-1, :-1], corner[1:, :-1], corner[1:, 1:], corner[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def _square(normal: Array, height: float) -> Part:
    across = np.cross((0, 1, 0), normal) if normal[1] == 0 else np.array([1.0, 0, 0])
    uvs = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
    points = normal * height + (uvs - 0.5) @ np.array([across, np.cross(across, normal)])
    return Part.of(points, grid_faces(2, 2), normals=np.tile(normal, (4, 1)), uvs=uvs)


def _turned(radii: Array, heights: Array, outward: Array, upward: Array, sides: int) -> Part:
    """A surface of revolution about Y, from a profile and its normals, listed from the top down."""
    u, v = np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, len(radii)))
    sin, cos = -math3d.sin(2 * np.pi * u), -math3d.cos(2 * np.pi * u)

    def ring(radius: Array, y: Array) -> Array:
        return np.stack([radius[:, None] * sin, y[:, None] + 0 * u, radius[:, None] * cos], axis=-1)

    faces, uvs = grid_faces(*u.shape), np.stack([u, v], axis=-1)
    return Part.of(ring(radii, heights), faces, normals=ring(outward, upward), uvs=uvs)


def _outline(*profile: tuple[float, float]) -> Mesh:
    parts = []
    for (r0, y0), (r1, y1) in zip(profile, profile[1:]):  # noqa: RUF007
        parts.append(_turned(np.array([r0, r1]), np.array([y0, y1]), np.full(2, y0 - y1), np.full(2, r1 - r0), 24))
    return Mesh(parts)


def sphere(rings: int) -> Mesh:
    angle = np.linspace(0, np.pi, rings + 1)
    return Mesh(
        [_turned(math3d.sin(angle) / 2, math3d.cos(angle) / 2, math3d.sin(angle), math3d.cos(angle), rings * 2)]
    )


SHAPES: dict[str, Callable[[], Mesh]] = {
    "cube": lambda: Mesh([_square(axis, 0.5) for axis in (*np.eye(3), *-np.eye(3))]),
    "plane": lambda: Mesh([_square(np.array([0.0, 1, 0]), 0.0)]),
    "sphere": lambda: Mesh(sphere(16).parts, [sphere(8), sphere(4)]),
    "cylinder": lambda: _outline((0, 0.5), (0.5, 0.5), (0.5, -0.5), (0, -0.5)),
    "cone": lambda: _outline((0, 0.5), (0.5, -0.5), (0, -0.5)),
}
