"""Rapier's shapes, from `Collider`, `CollisionMesh` and `Character`."""

import functools
import zlib
from typing import Any

import cachetools
import numpy as np
import rapier3d as rapier

from engine import math3d
from engine.collision.bodies import Character
from engine.collision.meshes import CollisionMesh, mesh_codes
from engine.collision.shapes import Collider, sizes_of
from engine.content.library import meshes
from engine.content.mesh import LiveMesh, Mesh, per_mesh
from engine.content.terrain import TerrainMesh
from engine.ecs import World, name_of, row_of
from engine.physics.solver import SolverState, check_numbers, refuse
from engine.scene import Transform

Shape = rapier.SharedShape
SKIN = 0.01  # metres that a character keeps from all else
_THIN = 1e-6
_SHEET = 1e-3
_TRIANGLES_KEPT = 20_000  # in the shapes of one mesh


def shape_of(world: World, state: SolverState, entity: int, dynamic: bool, *, may_be_flat: bool) -> tuple[Shape, int]:
    """The entity's own shape, and its layers. One that `may_be_flat` is given a little thickness."""
    rows, scale = np.array([row_of(entity)]), world.get(entity, Transform).scale
    check_numbers(entity, "Transform.scale", scale)
    if world.has(entity, Character):
        return capsule_of(entity, walker := world.get(entity, Character)), walker.layers
    if not world.has(entity, CollisionMesh):
        radii, boxes = sizes_of(world, rows)
        check_numbers(entity, "Collider", radii, boxes[0])
        shape = _rounded_box(radii.item(), *boxes[0].tolist())
        if shape is None and may_be_flat:
            shape = Shape.cuboid(*np.maximum(boxes[0], _SHEET).tolist())
        if shape is None:
            raise refuse(entity, "its Collider has no volume: give it a radius, or a box with three sides above 0")
        return shape, world.get(entity, Collider).layers
    code, exact = mesh_codes(world, rows).item(), world.get(entity, CollisionMesh)
    mesh = meshes(name_of(code), world.assets)
    if isinstance(mesh, LiveMesh):
        raise refuse(
            entity, f"its CollisionMesh, {name_of(code)}, is a LiveMesh; register a Mesh anew to change a solid"
        )
    state.meshes[code] = digest_of(mesh)
    sides = tuple(np.where(may_be_flat & (np.abs(scale) < _SHEET), _SHEET, scale).tolist())
    made, wanted = _shapes_of(mesh), (name_of(code), sides, exact.convex, dynamic)
    if wanted not in made:
        made[wanted] = _mesh_shape(mesh, *wanted)
    shape = made[wanted]
    if shape is None:
        raise refuse(entity, f"its CollisionMesh, {name_of(code)}, has no volume at a scale of {scale.tolist()}")
    return shape, world.get(entity, Collider).layers if world.has(entity, Collider) else exact.layers


@per_mesh
def _shapes_of(mesh: Mesh) -> cachetools.LRUCache[Any, Shape | None]:
    """Those that have been made of it, at one scale or another."""
    return cachetools.LRUCache(max(_TRIANGLES_KEPT // (1 + sum(len(part.faces) for part in mesh.parts)), 1))


@per_mesh
def digest_of(mesh: Mesh) -> int:
    """Of its shape alone."""
    numbers = np.append(mesh.heights, mesh.size) if isinstance(mesh, TerrainMesh) else mesh.triangles
    return zlib.crc32(numbers.tobytes())


def capsule_of(entity: int, walker: Character) -> Shape:
    """With its skin, it has the character's own size, and stands on the origin."""
    if not 2 * SKIN < walker.radius <= walker.height / 2 < 1e6:
        raise refuse(entity, f"a Character needs a radius above {2 * SKIN} m, and a height of at least twice that")
    return capsule(walker.radius, walker.height)


@functools.lru_cache(64)
def capsule(radius: float, height: float) -> Shape:
    return Shape.capsule((0, radius, 0), (0, height - radius, 0), radius - SKIN)


def _rounded_box(radius: float, *box: float) -> Shape | None:
    sides = sum(side > _THIN for side in box)
    if min(radius, *box) < 0 or (radius <= _THIN and sides < 3):
        return None
    if radius <= _THIN:
        return Shape.cuboid(*box)
    if sides == 0:
        return Shape.ball(radius)
    x, y, z = box
    if sides == 1:
        return Shape.capsule((-x, -y, -z), (x, y, z), radius)
    return Shape.round_cuboid(max(x, 1e-3), max(y, 1e-3), max(z, 1e-3), radius)


def _mesh_shape(mesh: Mesh, name: str, scale: tuple[float, ...], convex: bool, dynamic: bool) -> Shape | None:
    x, y, z = (abs(side) / 2 for side in scale)
    if min(x, y, z) <= _THIN:
        return None
    if name == "cube":
        return Shape.cuboid(x, y, z)
    if name == "sphere" and x == y == z:
        return Shape.ball(x)
    if name == "cylinder" and x == z:
        return Shape.cylinder(y, x)
    if isinstance(mesh, TerrainMesh) and min(scale) > 0 and not (convex or dynamic):
        field = Shape.heightfield(mesh.heights, (mesh.size[0] * scale[0], scale[1], mesh.size[1] * scale[2]))
        # The last byte holds its flags, which Python cannot set otherwise. This one stops bodies catching on edges.
        return Shape.from_bytes(field.to_bytes()[:-1] + b"\x01")
    points, corners = np.unique(mesh.triangles.reshape(-1, 3) * scale, axis=0, return_inverse=True)
    faces = corners.reshape(-1, 3)
    a, b, c = points[faces].transpose(1, 0, 2)
    areas = math3d.length(across := math3d.cross(b - a, c - a))
    if not len(faces := faces[areas > _THIN * _THIN]):
        return None
    vertices, indices = points.astype(np.float32), faces.astype(np.uint32)
    if not (convex or dynamic):
        return Shape.trimesh(vertices, indices, rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED)
    if np.ptp(math3d.dot(points, across[areas.argmax()])) / areas.max() < 1e-4:  # all in one plane
        return None
    if convex or name in ("sphere", "cylinder", "cone"):
        return Shape.convex_hull(vertices)
    return Shape.convex_decomposition(vertices, indices)
