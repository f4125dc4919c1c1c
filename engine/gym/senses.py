"""Parts of observations, in an entity's own frame: x is to its right, y up and -z ahead."""

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision.paths import Paths
from engine.collision.shapes import shape_columns
from engine.collision.sweeps import signed, sweep_paths
from engine.ecs import World, row_with
from engine.ecs.entities import ROW_MASK, per_world
from engine.errors import EngineError
from engine.kernel import Array, kernel, pure
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import Transform

Row = np.ndarray[tuple[int], np.dtype[np.float64]]
Rows = np.ndarray[tuple[int, int], np.dtype[np.float64]]


def motion(world: World, entity: int, speed: float) -> Array:
    """Six numbers: its velocity as a share of `speed`, and its spin. They are zeros if it has no `Body`."""
    if not world.has(entity, Body):
        return np.zeros(6)
    body, rotation = world.get(entity, Body), world.get(entity, Transform).rotation
    x, y, z = math3d.unrotate(rotation, body.velocity / speed)
    pitch, yaw, roll = math3d.unrotate(rotation, body.spin)
    return np.array([x, y, z, pitch, yaw, roll])


@per_world
def _columns(world: World) -> tuple[Array, ...]:
    pose = world.columns(Transform)
    return world.ids, pose.position, pose.rotation, world.present(Body), world.columns(Body).velocity


@pure
@kernel
def _nearest(columns: tuple[Array, ...], own: int, others: Array, count: int, reach: float, speed: float) -> Rows:
    ids, position, rotation, moving, velocity = columns
    at, facing = m.vec(position, own), m.quat(rotation, own)
    others = others[others != ids[own]]
    distances = np.empty(len(others))
    for n in range(len(others)):
        distances[n] = m.length(m.sub(m.vec(position, min(others[n] & ROW_MASK, len(ids) - 1)), at))
    seen = np.zeros((count, 8))
    for place in range(min(count, len(others))):
        n = int(distances.argmin())
        offset = m.sub(m.vec(position, min(others[n] & ROW_MASK, len(ids) - 1)), at)
        row = row_with(ids, moving, others[n])
        seen[place, 0], seen[place, 4] = 1.0, distances[n] / reach
        m.put(seen[:, 1:], place, m.unrotate(facing, m.unit(offset)))
        if row >= 0:
            m.put(seen[:, 5:], place, m.unrotate(facing, m.scale(m.vec(velocity, row), 1 / speed)))
        distances[n] = np.inf
    return seen


def nearest(world: World, entity: int, others: Array, count: int, reach: float, speed: float = 1.0) -> Rows:
    """A row for each of the `count` nearest of `others`, and zeros for each that is lacking. It passes over itself.

    A row is 1, the direction to it, its distance as a share of `reach`, and its own velocity as a share of `speed`.
    """
    world.get(entity, Transform)  # which refuses one that has none
    others = np.ascontiguousarray(others, np.int64)
    return _nearest(_columns(world), int(entity) & ROW_MASK, others, int(count), float(reach), float(speed))


@pure
@kernel
def _paths(columns: tuple[Array, ...], entity: int, rays: Array, mask: int) -> Paths:
    count, row = len(rays), entity & ROW_MASK
    starts, moves = np.empty((count, 3)), np.empty((count, 3))
    for n in range(count):
        m.put(starts, n, m.vec(columns[1], row))
        m.put(moves, n, m.rotate(m.quat(columns[2], row), m.vec(rays, n)))
    return Paths(starts, moves, np.zeros(count), np.full(count, mask), np.full(count, entity))


@pure
@kernel
def _clear_shares(sweeps: Array, times: Array, count: int) -> Row:
    clear = np.ones(count)
    clear[sweeps] = times
    return clear


def clearances(world: World, entity: int, rays: ArrayLike, mask: int = -1) -> Row:
    """For each of the (n, 3) `rays` from the entity, the share of it that is clear of the colliders in `mask`."""
    world.get(entity, Transform)  # which refuses one that has none
    ways = np.ascontiguousarray(rays, np.float64)
    if ways.shape[1:] != (3,):
        raise EngineError(f"rays have three numbers each, in an array of the shape (n, 3), not {ways.shape}")
    hits = sweep_paths(world, _paths(shape_columns(world), int(entity), ways, signed(mask)), 0.0)
    return _clear_shares(hits.sweep, hits.time, len(ways))
