"""Rapier's shapes, from `Collider`, `CollisionMesh` and `Character`."""

import functools
import weakref
import zlib

import numpy as np
import rapier3d as rapier

from engine import math3d
from engine.collision.bodies import Character
from engine.collision.meshes import CollisionMesh, mesh_codes
from engine.collision.shapes import Collider, sizes_of
from engine.content.library import meshes
from engine.content.mesh import Mesh
from engine.content.terrain import TerrainMesh
from engine.ecs import World, name_of, row_of
from engine.physics.solver import SolverState, check_numbers, refuse
from engine.scene import Transform

Shape = rapier.SharedShape
SKIN = 0.01  # metres that a character keeps from all else
_THIN = 1e-6
_digests: weakref.WeakKeyDictionary[Mesh, int] = weakref.WeakKeyDictionary()


def shape_of(world: World, state: SolverState, entity: int, dynamic: bool) -> tuple[Shape, int]:
    """The entity's own shape, and its layers."""
    rows, scale = np.array([row_of(entity)]), world.get(entity, Transform).scale
    check_numbers(entity, "Transform.scale", scale)
    if world.has(entity, Character):
        return capsule_of(entity, walker := world.get(entity, Character)), walker.layers
    if not world.has(entity, CollisionMesh):
        radii, boxes = sizes_of(world, rows)
        check_numbers(entity, "Collider", radii, boxes[0])
        shape = _rounded_box(radii.item(), *boxes[0].tolist())
        if shape is None:
            raise refuse(entity, "its Collider has no volume: give it a radius, or a box with three sides above 0")
        return shape, world.get(entity, Collider).layers
    code, exact = mesh_codes(world, rows).item(), world.get(entity, CollisionMesh)
    mesh = meshes(name_of(code), world.assets)
    state.meshes[code] = digest_of(mesh)
    shape = _mesh_shape(mesh, name_of(code), tuple(scale.tolist()), exact.convex, dynamic)
    if shape is None:
        raise refuse(entity, f"its CollisionMesh, {name_of(code)}, has no volume at a scale of {scale.tolist()}")
    return shape, world.get(entity, Collider).layers if world.has(entity, Collider) else exact.layers


def digest_of(mesh: Mesh) -> int:
    """Of its shape alone."""
    if mesh not in _digests:
        numbers = np.append(mesh.heights, mesh.size) if isinstance(mesh, TerrainMesh) else mesh.triangles
        _digests[mesh] = zlib.crc32(numbers.tobytes())
    return _digests[mesh]


def capsule_of(entity: int, walker: Character) -> Shape:
    """With its skin, it has the character's own size, and stands on the origin."""
    if not 2 * SKIN < walker.radius <= walker.height / 2 < 1e6:
        raise refuse(entity, f"a Character needs a radius above {2 * SKIN} m, and a height of at least twice that")
    return _capsule(walker.radius, walker.height)


@functools.lru_cache(64)
def _capsule(radius: float, height: float) -> Shape:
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


@functools.lru_cache(256)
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
        return Shape.heightfield(mesh.heights, (mesh.size[0] * scale[0], scale[1], mesh.size[1] * scale[2]))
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
