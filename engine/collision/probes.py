"""One ray or one sphere against the colliders as they stand, straight from the world's columns.

Python and compiled systems both run this, and so each sees what has just been moved. A world in which meshes matter
is left to the sweeps.
"""

import numpy as np
import numpy.typing as npt
from numpy.typing import ArrayLike

from engine.collision.bodies import Character, Ragdoll
from engine.collision.broad_phase import bare_meshes
from engine.collision.meshes import CollisionMesh
from engine.collision.nearby import near_box, widened
from engine.collision.paths import Paths
from engine.collision.shapes import Collider, first_touch, size_at
from engine.collision.sweeps import Colliders, RayHit, colliders_of, signed, sweep_paths
from engine.ecs import NOBODY, World
from engine.ecs.entities import per_world
from engine.kernel import Array, kernel
from engine.kernel.arrays import unsigned
from engine.kernel.marks import pure
from engine.math3d import compiled as m
from engine.math3d.vectors import three_floats
from engine.scene.transform import Transform

_ROUGH = -1  # in place of an entity: a mesh has been touched
_UPRIGHT = (0.0, 0.0, 0.0, 1.0)
_Scene = tuple[Array, Array, tuple[Array, ...]]  # the rows of the colliders, those of the characters, and the columns


@per_world
def _columns(world: World) -> tuple[Array, ...]:
    pose, collider, walker = (world._store(cls).columns for cls in (Transform, Collider, Character))
    own = collider.radius, collider.box, collider.layers, world.present(CollisionMesh)
    return world.ids, pose.position, pose.rotation, pose.scale, *own, walker.radius, walker.height, walker.layers


def _scene(world: World) -> _Scene:
    return colliders_of(world), world.rows(Character, Transform, without=(Collider, Ragdoll)), _columns(world)


@kernel(lean=True, inline=True)
def _touch(scene: _Scene, n: int, start: m.V, move: m.V, radius: float, mask: int) -> tuple[int, float, m.V]:
    """The row of the nth shape, and when and with what normal a moving sphere first touches it."""
    colliders, walkers, (_, position, rotation, scale, radii, boxes, layers, _, girths, heights, walking_layers) = scene
    is_collider = n < len(colliders)
    found = colliders[n] if is_collider else walkers[n - len(colliders)]
    row = unsigned(found)
    if not (layers[row] if is_collider else walking_layers[row]) & mask:
        return 0, np.inf, m.ZERO
    if is_collider:
        reach, box = size_at(scale, radii, boxes, row)
        centre = m.vec(position, row)
    else:
        reach, box = girths[row], (0.0, max(heights[row] / 2 - girths[row], 0.0), 0.0)
        centre = m.add(m.vec(position, row), (0.0, heights[row] / 2, 0.0))
    offset, furthest = m.sub(start, centre), radius + reach + abs(box[0]) + abs(box[1]) + abs(box[2]) + 1e-6
    is_near = True
    for axis in range(3):
        is_near &= (offset[axis] + min(move[axis], 0.0) <= furthest) & (
            offset[axis] + max(move[axis], 0.0) >= -furthest
        )
    if not is_near:
        return 0, np.inf, m.ZERO
    time, normal = first_touch(offset, move, m.quat(rotation, row) if is_collider else _UPRIGHT, box, radius + reach)
    return found, time, normal


@kernel
def _near(scene: _Scene, start: m.V, end: m.V, radius: float) -> _Scene:
    """With only those colliders that a sphere may touch on its way."""
    colliders, walkers, columns = scene
    low, high = widened(*widened(start, start, start, radius), end, radius)
    sizes = columns[1], columns[3], columns[4], columns[5]
    return near_box(colliders, sizes, columns[1], 0.0, low, high), walkers, columns


@kernel(lean=True)
def _move_of(way: m.V, distance: float) -> m.V:
    size = m.length(way)
    return m.scale(m.scale(way, 1.0 / size if size > 0.0 else 0.0), distance)


@pure
@kernel
def _first_on_ray(
    scene: _Scene, start: m.V, way: m.V, distance: float, radius: float, mask: int, ignore: int
) -> tuple[int, float, m.V, m.V]:
    """The entity, how far it is, and the point and the normal there."""
    ids, rough, move = scene[2][0], scene[2][7], _move_of(way, distance)
    first, earliest, found = -1, np.inf, m.ZERO
    near = _near(scene, start, m.add(start, move), radius)
    for n in range(len(near[0]) + len(near[1])):
        row, time, normal = _touch(near, n, start, move, radius, mask)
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
    ids, rough = scene[2][0], scene[2][7]
    count = 0
    for n in range(len(rows)):
        row, time, _ = _touch(scene, n, centre, m.ZERO, radius, mask)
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
    rows = np.empty(len(scene[0]) + len(scene[1]), np.int64)
    count = _list_touching(scene, centre, radius, mask, ignore, rows)
    return np.full(1, _ROUGH) if count == _ROUGH else scene[2][0][rows[:count]]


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
    ray = start, way, float(min(distance, 1e9)), float(radius), signed(mask), int(ignore)
    entity, far, point, normal = _ROUGH, 0.0, m.ZERO, m.ZERO
    if not len(bare_meshes(world)):
        entity, far, point, normal = _first_on_ray(_scene(world), *ray)
    if entity == _ROUGH:
        entity, far, point, normal = _ray_among_meshes(world, _one_path(*ray), ray[2])
    return RayHit(entity, far, np.array(point, float), np.array(normal, float)) if entity else None


@pure
@kernel
def _one_path(start: m.V, way: m.V, reach: float, radius: float, mask: int, ignore: int) -> Paths:
    starts, moves = np.empty((1, 3)), np.empty((1, 3))
    m.put(starts, 0, start)
    m.put(moves, 0, _move_of(way, reach))
    return Paths(starts, moves, np.full(1, radius), np.full(1, mask), np.full(1, ignore))


def _ray_among_meshes(world: World, path: Paths, reach: float) -> tuple[int, float, m.V, m.V]:
    hits = sweep_paths(world, path, 0.0)
    if not len(hits.entity):
        return NOBODY, 0.0, m.ZERO, m.ZERO
    return int(hits.entity[0]), float(hits.time[0] * reach), three_floats(hits.point[0]), three_floats(hits.normal[0])


def overlap(world: World, centre: ArrayLike, radius: float = 0.0, *, mask: int = -1, ignore: int = NOBODY) -> Array:
    """The ids of all whose shapes a sphere touches. A mesh is only its surface."""
    point = three_floats(centre)
    if not len(bare_meshes(world)):
        found = _touching(_scene(world), point, float(radius), signed(mask), int(ignore))
        if len(found) == 0 or found[0] != _ROUGH:
            return found
    return _overlap_among_meshes(world, point, radius, mask, ignore)


@pure
def _overlap_among_meshes(world: World, centre: m.V, radius: float, mask: int, ignore: int) -> npt.NDArray[np.int64]:
    return Colliders(world).overlap(centre, radius, mask=mask, ignore=ignore)
