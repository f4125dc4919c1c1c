"""Cuts a ship's model into the pieces into which it breaks. Each keeps the paint and the plating that it had."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine import Array, Vec3, math3d
from engine.content import Mesh, Part, meshes, register_mesh

_TORN_WALLS = 4  # as many as torn.glsl has
_NO_WALL = (0.0, 0.0, 0.0, 1e6)
_TEAR = 0.035  # how deep a torn edge is ragged, as a share of the ship's radius
# Where a corner's position, normal, colour, emission and uv end in a row of the table. Its part's number follows.
_COLUMNS = [3, 6, 10, 13, 15]


@dataclass
class Fragment:
    """A piece of a ship. torn.glsl reads it."""

    heat: float = 1.0  # of its torn edges
    cooling: float = 0.25  # the heat that it loses each second
    burns_up: float = 1.0  # 1 if it is eaten away as it cools, and 0 if it stays


def piece_name(model: str, number: int) -> str:
    return f"piece {number} of {model}"


def register_pieces(model: str, centres: Sequence[Vec3]) -> dict[str, Vec3]:
    """Name a mesh for what is nearest to each of the centres. Returns the centres that have any, by those names."""
    pieces = {}
    for number, piece in enumerate(cut(meshes(model), centres)):
        if piece is not None:
            register_mesh(piece_name(model, number), piece)
            pieces[piece_name(model, number)] = centres[number]
    return pieces


def cut(mesh: Mesh, centres: Sequence[Vec3]) -> list[Mesh | None]:
    """For each centre, all of the mesh that is nearer to it than to the others, with its origin there."""
    tables = [
        np.column_stack([*part.vertex_arrays, np.full(len(part.positions), number)])[part.faces]
        for number, part in enumerate(mesh.parts)
    ]
    whole, points = np.concatenate(tables), np.array(centres, float)
    return [_piece(mesh, whole, centre, np.delete(points, n, axis=0)) for n, centre in enumerate(points)]


def _piece(mesh: Mesh, whole: Array, centre: Array, others: Array) -> Mesh | None:
    gaps = others - centre
    triangles, walls = whole, []
    for gap in gaps[np.argsort(math3d.length(gaps), kind="stable")]:
        normal, distance = math3d.normalize(gap), float(math3d.length(gap)) / 2
        beyond = math3d.dot(triangles[..., :3] - centre, normal) - distance
        if (beyond > 0).any():
            triangles = _clipped(triangles, beyond)
            walls.append((*normal.tolist(), distance))
    if not len(triangles):
        return None
    walls += [_NO_WALL] * _TORN_WALLS
    uniforms: dict[str, object] = {f"wall{n}": walls[n] for n in range(_TORN_WALLS)}
    uniforms |= {"tear": _TEAR * float(mesh.bounds[1]), "radius": float(mesh.bounds[1])}
    parts = []
    for number, part in enumerate(mesh.parts):
        corners = triangles[triangles[:, 0, -1] == number].reshape(-1, triangles.shape[-1])
        if len(corners):
            positions, normals, colors, emission, uvs, _ = np.split(corners, _COLUMNS, axis=1)
            torn = replace(
                part.material, shader="spacecombat/torn.glsl", values=Fragment, uniforms=uniforms, two_sided=True
            )
            faces = np.arange(len(corners)).reshape(-1, 3)
            parts.append(Part(positions - centre, faces, normals, colors, emission, uvs, torn))
    return Mesh(parts)


def _clipped(triangles: Array, beyond: Array) -> Array:
    """What is left of triangles on this side of a plane. `beyond` is how far past it each corner is."""
    is_out = beyond > 0
    corners_out = is_out.sum(axis=1)
    tip, left, right, _, _ = _split(triangles[corners_out == 2], beyond[corners_out == 2], ~is_out[corners_out == 2])
    tips = np.stack([tip, left, right], axis=1)
    _, left, right, second, third = _split(
        triangles[corners_out == 1], beyond[corners_out == 1], is_out[corners_out == 1]
    )
    stumps = np.stack([left, second, third], axis=1), np.stack([left, third, right], axis=1)
    return np.concatenate([triangles[corners_out == 0], tips, *stumps])


def _split(triangles: Array, beyond: Array, is_alone: Array) -> tuple[Array, Array, Array, Array, Array]:
    """The corner that is alone on its side, the places where its two edges meet the plane, and the other two."""
    rows, order = np.arange(len(triangles))[:, None], (is_alone.argmax(axis=1)[:, None] + np.arange(3)) % 3
    first, second, third = triangles[rows, order].transpose(1, 0, 2)
    near, *far = beyond[rows, order].T[..., None]
    left = first + (second - first) * (near / (near - far[0]))
    right = first + (third - first) * (near / (near - far[1]))
    return first, left, right, second, third
