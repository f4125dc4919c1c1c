"""What moving spheres and rays hit first. Whole paths are tested, so nothing tunnels at any speed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision.grid import Grid, grown, overlapping, scratch
from engine.collision.meshes import CollisionMesh, cast_segments, tree_of
from engine.collision.prefilter import prefilter
from engine.collision.shapes import Collider, Shapes, first_touch, gather_shapes
from engine.content.library import meshes
from engine.ecs import NOBODY, Entity, World, code, name_of, row_of
from engine.errors import EngineError
from engine.kernel import Array, column, kernel
from engine.math3d import compiled as m
from engine.scene.transform import Transform
from engine.scene.visuals import Model


class Hits(NamedTuple):
    """One row for each sweep that hit something, earliest first."""

    sweep: Array  # which of the sweeps
    entity: Array
    time: Array  # as a share of the move
    point: Array
    normal: Array


class RayHit(NamedTuple):
    """Where a ray met a collider."""

    entity: Entity
    distance: float
    point: Array
    normal: Array


@kernel
def _touches(
    grid: Grid, shapes: Shapes, rough: Array, starts: Array, moves: Array, radii: Array, masks: Array, ignore: Array
) -> Array:
    """Rows of sweep, shape, time and normal: the first touch of a plain shape, and every touch of a rough one."""
    found, table, count = scratch(grid), np.empty((2 * len(starts) + len(rough) + 1, 6)), 0
    for n in prefilter(grid, starts, moves, radii):
        start, move, r = m.vec(starts, n), m.vec(moves, n), radii[n]
        end = m.add(start, move)
        low = min(start[0], end[0]) - r, min(start[1], end[1]) - r, min(start[2], end[2]) - r
        high = max(start[0], end[0]) + r, max(start[1], end[1]) + r, max(start[2], end[2]) + r
        candidates = overlapping(grid, low, high, masks[n], found)
        while count + candidates >= len(table):
            table = grown(table, len(table))
        first = -1
        for k in range(candidates):
            other = found[k]
            if shapes.ids[other] == ignore[n]:
                continue
            offset, closing = m.sub(start, m.vec(shapes.starts, other)), m.sub(move, m.vec(shapes.moves, other))
            turn, box = m.quat(shapes.rotations, other), m.vec(shapes.boxes, other)
            time, normal = first_touch(offset, closing, turn, box, r + shapes.radii[other])
            if time > 1.0:
                continue
            if rough[other] or first < 0:
                place, count = count, count + 1
                first = first if rough[other] else place
            elif time < table[first, 2] or (time == table[first, 2] and other < table[first, 1]):
                place = first
            else:
                continue
            table[place, 0], table[place, 1], table[place, 2] = n, other, time
            table[place, 3], table[place, 4], table[place, 5] = normal
    return table[:count]


@kernel
def _usual_span(moves: Array, radii: Array) -> float:
    """The mean longest side of the boxes round the paths, judged from a sample."""
    sample, total = range(0, len(moves), len(moves) // 64 + 1), 0.0
    for n in sample:
        total += max(abs(moves[n, 0]), abs(moves[n, 1]), abs(moves[n, 2])) + 2 * radii[n]
    return total / max(len(sample), 1)


def _refine(world: World, shapes: Shapes, others: Array, starts: Array, moves: Array) -> tuple[Array, Array]:
    """Times and normals on the collision meshes of `others`, found in each one's own frame."""
    rows, turns = row_of(shapes.ids[others]), shapes.rotations[others]
    scales, names = world.columns(Transform).scale[rows], world.columns(CollisionMesh).mesh[rows]
    if not (world.has(shapes.ids[others], Model) | (names != 0)).all():
        raise EngineError("a CollisionMesh needs a mesh of its own, or a Model on the same entity")
    names = np.where(names == code(""), world.columns(Model).mesh[rows], names)
    starts = math3d.unrotate(turns, starts - shapes.starts[others]) / scales
    moves = math3d.unrotate(turns, moves - shapes.moves[others]) / scales
    times, normals = np.empty(len(rows)), np.empty((len(rows), 3))
    for name in np.unique(names).tolist():
        these = names == name
        times[these], normals[these] = cast_segments(tree_of(meshes(name_of(name))), starts[these], moves[these])
    return times, math3d.normalize(math3d.rotate(turns, normals / scales))


def sweep(
    world: World,
    starts: ArrayLike,
    moves: ArrayLike,
    radii: ArrayLike = 0.0,
    *,
    mask: ArrayLike = -1,
    ignore: ArrayLike = NOBODY,
    dt: float = 0.0,
) -> Hits:
    """The first Collider that each moving sphere touches.

    With `dt`, the sweeps are over the `dt` seconds just past, in which the targets moved too.
    """
    count = np.size(starts) // 3
    origins, paths, sizes = column(starts, (count, 3)), column(moves, (count, 3)), column(radii, (count,))
    shapes = gather_shapes(world, world.rows(Collider, Transform), dt)
    rough = world.has(shapes.ids, CollisionMesh)
    masks, ignored = column(mask, (count,), np.int64), column(ignore, (count,), np.int64)
    table = _touches(
        shapes.grid(query_size=2 * _usual_span(paths, sizes)), shapes, rough, origins, paths, sizes, masks, ignored
    )
    which, others = table[:, 0].astype(np.int64), table[:, 1].astype(np.int64)
    times, normals, exact = table[:, 2], table[:, 3:], rough[others]
    if exact.any():
        times[exact], normals[exact] = _refine(world, shapes, others[exact], origins[which[exact]], paths[which[exact]])
    order = np.argsort(times, kind="stable")[: np.count_nonzero(times <= 1)]
    if exact.any():
        order = order[np.sort(np.unique(which[order], return_index=True)[1])]
    which, times, normals = which[order], times[order], normals[order]
    points = origins[which] + paths[which] * times[:, None] - normals * (sizes[which] * ~exact[order])[:, None]
    return Hits(which, shapes.ids[others[order]], times, points, normals)


def raycast(
    world: World,
    origin: ArrayLike,
    direction: ArrayLike,
    distance: float = 1e6,
    *,
    mask: int = -1,
    ignore: int = NOBODY,
) -> RayHit | None:
    """The first Collider along a ray, if there is one within `distance`."""
    distance = min(distance, 1e9)
    hits = sweep(world, origin, math3d.normalize(direction) * distance, mask=mask, ignore=ignore)
    if not len(hits.entity):
        return None
    return RayHit(int(hits.entity[0]), float(hits.time[0] * distance), hits.point[0], hits.normal[0])


def prepare_sweeps(world: World) -> None:
    """Compile the kernels and build the trees of the meshes that are in the world."""
    sweep(world, np.zeros((0, 3)), 0.0)
    names = [world.get(e, CollisionMesh).mesh or world.get(e, Model).mesh for e in world.entities(CollisionMesh, Model)]
    for name in {"cube", *names}:
        cast_segments(tree_of(meshes(name)), np.zeros((0, 3)), np.zeros((0, 3)))
