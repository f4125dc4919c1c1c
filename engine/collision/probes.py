"""One ray or one sphere against the colliders as they stand, straight from the world's columns.

Python and compiled systems both run this, and so each sees what has just been moved. A world in which meshes matter
is left to `Colliders`.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from numpy.typing import ArrayLike

from engine.collision.bodies import Character, Ragdoll, Trigger
from engine.collision.broad_phase import bare_meshes
from engine.collision.meshes import CollisionMesh
from engine.collision.shapes import Collider, first_touch, size_at
from engine.collision.sweeps import Colliders, RayHit, signed
from engine.ecs import NOBODY, World
from engine.ecs.entities import per_world
from engine.kernel import Array, kernel
from engine.kernel.marks import pure, steady
from engine.math3d import compiled as m
from engine.math3d.vectors import three_floats
from engine.scene.transform import Transform

_ROUGH = -1  # in place of an entity: a mesh has been touched
_UPRIGHT = (0.0, 0.0, 0.0, 1.0)


class _Scene(NamedTuple):
    colliders: Array  # rows
    walkers: Array
    columns: tuple[Array, ...]


@per_world
def _columns(world: World) -> tuple[Array, ...]:
    pose, collider, walker = (world._store(cls).columns for cls in (Transform, Collider, Character))
    own = collider.radius, collider.box, collider.layers, world.present(CollisionMesh)
    return world.ids, pose.position, pose.rotation, pose.scale, *own, walker.radius, walker.height, walker.layers


@steady
def _scene(world: World) -> _Scene | None:
    if (found := world._fresh.get(_Scene)) is None:
        rows = (
            world.rows(Collider, Transform, without=Trigger),
            world.rows(Character, Transform, without=(Collider, Ragdoll)),
        )
        may_have_meshes = len(world.rows(CollisionMesh, without=Collider))
        types = Collider, Transform, Trigger, Character, CollisionMesh, Ragdoll
        found = world._keep_fresh(_Scene, types, lambda: (_Scene(*rows, _columns(world)), bool(may_have_meshes)))
    return None if found[1] and len(bare_meshes(world)) else found[0]


@kernel(lean=True, inline=True)
def _layers_of(scene: _Scene, n: int) -> int:
    """Those of the nth shape."""
    if n < len(scene.colliders):
        return scene.columns[6][scene.colliders[n]]
    return scene.columns[10][scene.walkers[n - len(scene.colliders)]]


@kernel(lean=True, inline=True)
def _touch(scene: _Scene, n: int, start: m.V, move: m.V, radius: float) -> tuple[int, float, m.V]:
    """The row of the nth shape, and when and with what normal a moving sphere first touches it."""
    _, position, rotation, scale, radii, boxes, _, _, girths, heights, _ = scene.columns
    if n < len(scene.colliders):
        row = scene.colliders[n]
        reach, box = size_at(scale, radii, boxes, row)
        centre = m.vec(position, row)
    else:
        row = scene.walkers[n - len(scene.colliders)]
        reach, box = girths[row], (0.0, max(heights[row] / 2 - girths[row], 0.0), 0.0)
        centre = m.add(m.vec(position, row), (0.0, heights[row] / 2, 0.0))
    offset, furthest = m.sub(start, centre), radius + reach + abs(box[0]) + abs(box[1]) + abs(box[2]) + 1e-6
    near = True
    for axis in range(3):
        near &= (offset[axis] + min(move[axis], 0.0) <= furthest) & (offset[axis] + max(move[axis], 0.0) >= -furthest)
    if not near:
        return row, np.inf, m.ZERO
    turn = m.quat(rotation, row) if n < len(scene.colliders) else _UPRIGHT
    time, normal = first_touch(offset, move, turn, box, radius + reach)
    return row, time, normal


@pure
@kernel(lean=True)
def _first_on_ray(
    scene: _Scene, start: m.V, way: m.V, distance: float, radius: float, mask: int, ignore: int
) -> tuple[int, float, m.V, m.V]:
    """The entity, how far it is, and the point and the normal there."""
    ids, rough, size = scene.columns[0], scene.columns[7], m.length(way)
    move = m.scale(m.scale(way, 1.0 / size if size > 0.0 else 0.0), distance)
    first, earliest, found = -1, np.inf, m.ZERO
    for n in range(len(scene.colliders) + len(scene.walkers)):
        if not _layers_of(scene, n) & mask:
            continue
        row, time, normal = _touch(scene, n, start, move, radius)
        if time <= 1.0 and ids[row] != ignore:
            if rough[row]:
                return _ROUGH, 0.0, m.ZERO, m.ZERO
            if time < earliest or (time == earliest and row < first):
                first, earliest, found = row, time, normal
    if first < 0:
        return NOBODY, 0.0, m.ZERO, m.ZERO
    return ids[first], earliest * distance, m.along(m.along(start, move, earliest), found, -radius), found


@kernel(lean=True)
def _list_touching(scene: _Scene, centre: m.V, radius: float, mask: int, ignore: int, rows: Array) -> int:
    """Fill in their rows, in order. It returns how many there are, or _ROUGH."""
    ids, rough = scene.columns[0], scene.columns[7]
    count = 0
    for n in range(len(rows)):
        if not _layers_of(scene, n) & mask:
            continue
        row, time, _ = _touch(scene, n, centre, m.ZERO, radius)
        if time == 0.0 and ids[row] != ignore:
            if rough[row]:
                return _ROUGH
            place, count = count, count + 1
            while place and rows[place - 1] > row:
                rows[place], place = rows[place - 1], place - 1
            rows[place] = row
    return count


@pure
@kernel
def _touching(scene: _Scene, centre: m.V, radius: float, mask: int, ignore: int) -> npt.NDArray[np.int64]:
    """The ids, in the order of their rows."""
    rows = np.empty(len(scene.colliders) + len(scene.walkers), np.int64)
    count = _list_touching(scene, centre, radius, mask, ignore, rows)
    return np.full(1, _ROUGH) if count == _ROUGH else scene.columns[0][rows[:count]]


def raycast(
    world: World,
    origin: ArrayLike,
    direction: ArrayLike,
    distance: float = 1e6,
    *,
    radius: float = 0.0,
    mask: int = -1,
    ignore: int = NOBODY,
) -> RayHit | None:
    """The first Collider, rigid body or character along a ray, if there is one within `distance`.

    With a `radius`, it is the first that a sphere of that size touches as its centre goes along the ray.
    """
    start, way = three_floats(origin), three_floats(direction)
    entity, far, point, normal = _ROUGH, 0.0, m.ZERO, m.ZERO
    if (scene := _scene(world)) is not None:
        reach = float(min(distance, 1e9))
        entity, far, point, normal = _first_on_ray(scene, start, way, reach, float(radius), signed(mask), int(ignore))
    if entity == _ROUGH:
        entity, far, point, normal = _ray_among_meshes(world, start, way, distance, radius, mask, ignore)
    return RayHit(entity, far, np.array(point, float), np.array(normal, float)) if entity else None


@pure
def _ray_among_meshes(
    world: World, start: m.V, way: m.V, distance: float, radius: float, mask: int, ignore: int
) -> tuple[int, float, m.V, m.V]:
    hit = Colliders(world).raycast(start, way, distance, radius=radius, mask=mask, ignore=ignore)
    return (
        (hit.entity, hit.distance, three_floats(hit.point), three_floats(hit.normal))
        if hit
        else (NOBODY, 0.0, m.ZERO, m.ZERO)
    )


def overlap(world: World, centre: ArrayLike, radius: float = 0.0, *, mask: int = -1, ignore: int = NOBODY) -> Array:
    """The ids of all whose shapes a sphere touches. A mesh is only its surface."""
    point = three_floats(centre)
    if (scene := _scene(world)) is not None:
        found = _touching(scene, point, float(radius), signed(mask), int(ignore))
        if len(found) == 0 or found[0] != _ROUGH:
            return found
    return _overlap_among_meshes(world, point, radius, mask, ignore)


@pure
def _overlap_among_meshes(world: World, centre: m.V, radius: float, mask: int, ignore: int) -> npt.NDArray[np.int64]:
    return Colliders(world).overlap(centre, radius, mask=mask, ignore=ignore)
