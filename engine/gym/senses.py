"""Parts of observations, in an entity's own frame: x is to its right, y up and -z ahead."""

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision import sweep
from engine.collision.bodies import velocity_of
from engine.ecs import World, row_of
from engine.kernel import Array
from engine.physics import Body
from engine.scene import Transform


def motion(world: World, entity: int, speed: float) -> Array:
    """Six numbers: its velocity as a share of `speed`, and its spin. They are zeros if it has no `Body`."""
    if not world.has(entity, Body):
        return np.zeros(6)
    body = world.get(entity, Body)
    return math3d.unrotate(world.get(entity, Transform).rotation, np.array([body.velocity / speed, body.spin])).ravel()


def nearest(world: World, entity: int, others: Array, count: int, reach: float, speed: float = 1.0) -> Array:
    """A row for each of the `count` nearest of `others`, and zeros for each that is lacking.

    A row is 1, the direction to it, its distance as a share of `reach`, and its velocity as a share of `speed`.
    """
    seen, pose = np.zeros((count, 8)), world.get(entity, Transform)
    offsets = world.columns(Transform).position[row_of(others)] - pose.position
    distances = math3d.length(offsets)
    if len(order := np.argsort(distances, kind="stable")[:count]):
        rows = seen[: len(order)]
        rows[:, 0], rows[:, 4] = 1.0, distances[order] / reach
        rows[:, 1:4] = math3d.unrotate(pose.rotation, math3d.normalize(offsets[order]))
        rows[:, 5:] = math3d.unrotate(pose.rotation, velocity_of(world, others[order]) / speed)
    return seen


def clearances(world: World, entity: int, rays: ArrayLike, mask: int = -1) -> Array:
    """For each of the (n, 3) `rays` from the entity, the share of it that is clear of the colliders in `mask`."""
    pose = world.get(entity, Transform)
    moves = math3d.rotate(pose.rotation, np.asarray(rays, np.float64))
    hits = sweep(world, np.tile(pose.position, (len(moves), 1)), moves, mask=mask, ignore=entity)
    clear = np.ones(len(moves))
    np.minimum.at(clear, hits.sweep, hits.time)
    return clear
