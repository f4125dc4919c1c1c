"""All the shapes that a query can find, filed in grids. In a large world, those that stand still stay filed."""

import weakref
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.collision.bodies import Character, Ragdoll, Trigger, velocity_of
from engine.collision.grid import Grid, by_place
from engine.collision.meshes import CollisionMesh, mesh_codes, tree_of
from engine.collision.shapes import Collider, Shapes, gather_shapes, shape_columns, size_at
from engine.content.library import meshes
from engine.ecs import World, name_of
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene.transform import Transform

WORTH_KEEPING = 2048  # colliders; fewer are filed afresh for each query
_PATIENCE = 8  # all are filed again once queries have filed this many times as many loose ones


class Filed(NamedTuple):
    grid: Grid
    shapes: Shapes
    current: Array  # which of the shapes still hold


def _spacing(points: Array) -> float:
    """The usual distance between neighbours, whether they fill a space, a plane or a line."""
    sample = np.sort(points[:: len(points) // 256], axis=0)
    spreads = np.sort(sample[len(sample) * 3 // 4] - sample[len(sample) // 4]) * 2
    return max(1e-6, *(float(math3d.power(spreads[3 - n :].prod() / len(points), 1 / n)) for n in (1, 2, 3)))


def _filed(shapes: Shapes, query_size: float) -> Filed:
    """A few are filed in cells that suit the queries; many, in cells that hold about one each."""
    size = _spacing(shapes.starts) if len(shapes.ids) >= WORTH_KEEPING else query_size
    return Filed(shapes.grid(query_size=size), shapes, np.ones(len(shapes.ids), np.bool_))


@kernel
def _compare(rows: Array, columns: tuple[Array, ...], slots: Array, kept: Shapes, dt: float, current: Array) -> Array:
    """Mark the kept shapes that are as they were, and return the other rows."""
    ids, position, rotation, scale, radii, boxes, layers, moving, velocity = columns
    loose, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        n = slots[row]
        radius, box = size_at(scale, radii, boxes, row)
        same = (kept.ids[n] == ids[row]) & (kept.radii[n] == radius) & (kept.layers[n] == layers[row])
        same &= (m.vec(kept.starts, n) == m.vec(position, row)) & (m.vec(kept.boxes, n) == box)
        is_restless = dt != 0.0 and moving[row] and m.vec(velocity, row) != m.ZERO
        if same and not is_restless and (box == m.ZERO or m.quat(kept.rotations, n) == m.quat(rotation, row)):
            current[n] = True
        else:
            loose[count] = row
            count += 1
    return loose[:count]


class _Kept:
    def __init__(self, world: World, rows: Array) -> None:
        self.shapes, self.wasted = gather_shapes(world, rows, 0.0), 0
        self.order = by_place(self.shapes.starts, np.arange(len(rows)), _spacing(self.shapes.starts))
        self.filed = _filed(Shapes(*(column.take(self.order, 0) for column in self.shapes)), 0.0)
        self.slots = np.zeros(world.max_entities, np.uint32)
        self.slots[rows] = np.arange(len(rows))

    def split(self, world: World, rows: Array, dt: float) -> tuple[Filed, Array]:
        """Any column may have been written to since the last query, so each collider is looked at once."""
        current = np.zeros_like(self.filed.current)
        loose = _compare(rows, shape_columns(world), self.slots, self.shapes, float(dt), current)
        self.wasted += len(loose)
        return self.filed._replace(current=current.take(self.order)), loose


_kept: weakref.WeakKeyDictionary[World, _Kept] = weakref.WeakKeyDictionary()  # no result depends on it


def bare_meshes(world: World) -> Array:
    """The rows of the collision meshes that have no Collider."""
    return world.rows(CollisionMesh, Transform, without=(Collider, Trigger))


def _boxes_round_meshes(world: World, rows: Array, dt: float) -> Shapes:
    pose, ids = world.columns(Transform), world.ids[rows]
    codes, which = np.unique(mesh_codes(world, rows), return_inverse=True)
    corners = np.array([tree_of(meshes(name_of(code), world.assets)).boxes[1] for code in codes.tolist()])[which]
    low, high = corners[:, :3] * pose.scale[rows], corners[:, 3:] * pose.scale[rows]
    turns, moves = pose.rotation[rows], velocity_of(world, ids) * dt
    starts = pose.position[rows] - moves + math3d.rotate(turns, (low + high) / 2)
    layers = world.columns(CollisionMesh).layers[rows]
    return Shapes(ids, starts, moves, turns, np.full(len(rows), 1e-6), np.abs(high - low) / 2, layers)


def _capsules(world: World, rows: Array, dt: float) -> Shapes:
    walker, upright = world.columns(Character), np.tile((0.0, 0.0, 0.0, 1.0), (len(rows), 1))
    radii = walker.radius[rows]
    half = walker.height[rows] / 2
    moves = walker.velocity[rows] * dt
    starts = world.columns(Transform).position[rows] - moves + np.outer(half, (0, 1, 0))
    boxes = np.outer(np.maximum(half - radii, 0), (0, 1, 0))
    return Shapes(world.ids[rows], starts, moves, upright, radii, boxes, walker.layers[rows])


def file_shapes(world: World, dt: float, query_size: float) -> list[Filed]:
    """Colliders, rigid bodies' meshes and characters, over the `dt` seconds just past."""
    rows, found = world.rows(Collider, Transform, without=Trigger), []
    if len(rows) >= WORTH_KEEPING:
        if world not in _kept or _kept[world].wasted > _PATIENCE * len(rows):
            _kept[world] = _Kept(world, rows)
        still, loose = _kept[world].split(world, rows, dt)
        if len(loose) < len(rows) // 2:
            rows, found = loose, [still]
    groups = [gather_shapes(world, rows, dt)] if len(rows) or not found else []
    if len(bare := bare_meshes(world)):
        groups.append(_boxes_round_meshes(world, bare, dt))
    if len(walkers := world.rows(Character, Transform, without=(Collider, Ragdoll))):
        groups.append(_capsules(world, walkers, dt))
    if groups:
        found.append(_filed(groups[0] if len(groups) == 1 else Shapes(*map(np.concatenate, zip(*groups))), query_size))
    return found
