"""Collider shapes, and when a moving sphere first touches one."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.collision.bodies import Body
from engine.collision.grid import Grid, build_grid
from engine.ecs import Entity, Vec3, World, stored
from engine.ecs.entities import per_world
from engine.kernel import Array, frozen, kernel
from engine.kernel.arrays import unsigned
from engine.math3d import compiled as m
from engine.scene.transform import Transform


def _before_it_followed_the_scale(fields: dict[str, Any], version: int, transform: Transform | None) -> dict[str, Any]:
    """Sizes were in metres, unless `scaled` was set."""
    if not fields.pop("scaled", False) and transform is not None:
        scale = np.where(transform.scale == 0, 1.0, np.abs(transform.scale))
        fields["radius"], fields["box"] = fields["radius"] / scale.max(), fields["box"] / scale
    return fields


@stored(version=2, migrate=_before_it_followed_the_scale, beside=Transform)
@dataclass
class Collider:
    """A sphere; or, with `box`, everything within `radius` of that box, which turns and scales with the entity.

    So `box=(0, 5, 0)` is an upright capsule, and `radius=0` a sharp box. The radius grows by the largest of the
    scale's three numbers. With no arguments it fits `Model("sphere")`.
    """

    radius: float = 0.5
    box: Vec3 = (0.0, 0.0, 0.0)  # half of each side
    layers: int = 1  # a query finds it when its mask shares one of these bits


def radius_of(world: World, entity: Entity) -> float:
    """The radius of the entity's Collider in metres, at its Transform's scale."""
    x, y, z = world.get(entity, Transform).scale
    return world.get(entity, Collider).radius * max(abs(x), abs(y), abs(z))


class Shapes(NamedTuple):
    """Colliders packed for kernels, at the start of a move."""

    ids: Array
    starts: Array
    moves: Array
    rotations: Array
    radii: Array
    boxes: Array
    layers: Array

    def grid(self, query_size: float = 0.0) -> Grid:
        return build_grid(swept_boxes(self, 0.0), self.layers, query_size)


@kernel
def swept_boxes(shapes: Shapes, swerve: float) -> Array:
    """The box round each shape's move, with room to stray from it by a share `swerve` of the move's length."""
    boxes = np.empty((len(shapes.ids), 6))
    starts = shapes.starts
    moves = shapes.moves
    for n in range(len(starts)):
        extent = shapes.radii[n] + m.length(m.vec(shapes.boxes, n)) + swerve * m.length(m.vec(moves, n))
        for axis in range(3):
            boxes[n, axis] = starts[n, axis] + min(moves[n, axis], 0.0) - extent
            boxes[n, axis + 3] = starts[n, axis] + max(moves[n, axis], 0.0) + extent
    return boxes


@per_world
def shape_columns(world: World) -> tuple[Array, ...]:
    """What `gathered` reads."""
    pose, collider = world.columns(Transform), world.columns(Collider)
    own = collider.radius, collider.box, collider.layers
    return world.ids, pose.position, pose.rotation, pose.scale, *own, world.present(Body), world.columns(Body).velocity


@kernel(lean=True)
def find_reaches(rows: Array, columns: tuple[Array, ...], dt: float, reaches: Array) -> None:
    """For each Collider, a distance from its position beyond which it has not been in the last `dt` seconds."""
    _, _, _, scale, radii, boxes, _, moving, velocity = columns
    for n in range(len(rows)):
        row = unsigned(rows[n])
        speed = abs(velocity[row, 0]) + abs(velocity[row, 1]) + abs(velocity[row, 2]) if moving[row] else 0.0
        reaches[n] = reach_at(scale, radii, boxes, row) + speed * dt


@kernel(lean=True, inline=True)
def reach_at(scale: Array, radii: Array, boxes: Array, row: int) -> float:
    """A distance from its position within which a row's Collider lies."""
    radius, box = size_at(scale, radii, boxes, row)
    return radius + abs(box[0]) + abs(box[1]) + abs(box[2])


@kernel(lean=True, inline=True)
def size_at(scale: Array, radius: Array, box: Array, row: int) -> tuple[float, m.V]:
    """The radius and the box of a row's Collider, in metres."""
    x, y, z = abs(scale[row, 0]), abs(scale[row, 1]), abs(scale[row, 2])
    return radius[row] * max(x, y, z), (box[row, 0] * x, box[row, 1] * y, box[row, 2] * z)


@kernel
def gathered(rows: Array, columns: tuple[Array, ...], dt: float) -> Shapes:
    all_ids, position, rotation, scale, radius, box, all_layers, moving, velocity = columns
    count = len(rows)
    ids = np.empty(count, np.int64)
    layers = np.empty(count, np.int64)
    radii = np.empty(count)
    starts = np.empty((count, 3))
    moves = np.empty((count, 3))
    boxes = np.empty((count, 3))
    turns = np.empty((count, 4))
    for n, row in enumerate(rows):
        ids[n], layers[n] = all_ids[row], all_layers[row]
        move = m.scale(m.vec(velocity, row), dt) if moving[row] else m.ZERO
        m.put(moves, n, move)
        m.put(starts, n, m.sub(m.vec(position, row), move))
        m.put_quat(turns, n, m.quat(rotation, row))
        radii[n], size = size_at(scale, radius, box, row)
        m.put(boxes, n, size)
    return Shapes(ids, starts, moves, turns, radii, boxes, layers)


def gather_shapes(world: World, rows: Array, dt: float) -> Shapes:
    """The colliders of `rows`, as they were `dt` seconds ago by their velocity."""
    return gathered(frozen(rows), shape_columns(world), float(dt))


def sizes_of(world: World, rows: Array) -> tuple[Array, Array]:
    """The radius and the box of each row's Collider in metres, at its Transform's scale."""
    collider, scales = world.columns(Collider), np.abs(world.columns(Transform).scale.take(rows, 0))
    return collider.radius[rows] * scales.max(axis=1), collider.box.take(rows, 0) * scales


@kernel(lean=True)
def separation(point: m.V, box: m.V) -> tuple[float, m.V]:
    """How far `point` is outside a centred box (negative inside), and the way out."""
    over = abs(point[0]) - box[0], abs(point[1]) - box[1], abs(point[2]) - box[2]
    out = (
        math.copysign(max(over[0], 0.0), point[0]),
        math.copysign(max(over[1], 0.0), point[1]),
        math.copysign(max(over[2], 0.0), point[2]),
    )
    distance = m.length(out)
    if distance > 0.0:
        return distance, m.scale(out, 1 / distance)
    if over[0] >= over[1] and over[0] >= over[2]:
        return over[0], (math.copysign(1.0, point[0]), 0.0, 0.0)
    if over[1] >= over[2]:
        return over[1], (0.0, math.copysign(1.0, point[1]), 0.0)
    return over[2], (0.0, 0.0, math.copysign(1.0, point[2]))


@kernel(lean=True)
def first_touch(start: m.V, move: m.V, rotation: m.Q, box: m.V, reach: float) -> tuple[float, m.V]:
    """The share of `move` after which a point is within `reach` of the box, and the normal there.

    `start` and `move` are relative to the shape. The share is 0 for a point already within, inf for a miss.
    """
    if box == m.ZERO:
        a, b = m.dot(move, move), m.dot(start, move)
        time = 0.0
        if m.dot(start, start) > reach * reach:
            if b >= 0.0:
                return np.inf, m.ZERO
            closest = m.along(start, move, -b / a)  # squaring a long start instead would lose a grazing hit
            spare = reach * reach - m.dot(closest, closest)
            time = max(-b / a - math.sqrt(spare / a), 0.0) if spare >= 0.0 else np.inf
            if time > 1.0:
                return np.inf, m.ZERO
        return time, separation(m.along(start, move, time), box)[1]
    # Distance to a box is convex along a line, so Newton's steps from outside never pass the first touch.
    start = m.unrotate(rotation, start)
    move = m.unrotate(rotation, move)
    time = 0.0
    normal = m.ZERO
    for step in range(64):
        distance, outward = separation(m.along(start, move, time), box)
        if step == 0 or distance > 1e-9:  # on a sharp box's very surface, the last normal is the better one
            normal = outward
        if distance - reach <= 1e-7:
            break
        closing = -m.dot(normal, move)
        time += (distance - reach) / closing if closing > 0.0 else np.inf
        if time > 1.0:
            return np.inf, m.ZERO
    return time, m.rotate(rotation, normal)
