"""Separation, alignment and cohesion among neighbours, and a plain drive for things that only steer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.ai.steering import Steering, SteeringPlugin
from engine.ecs import Plugin, World, system
from engine.ecs.entities import per_world
from engine.kernel import Array, kernel, later
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import Transform


@dataclass
class Flock:
    """Bends the wanted velocity by the others that have a Flock and lie within `radius`, and not on the very spot.

    With `offset` from this entity to each of them, it adds
    `-separation * sum(offset / |offset|²) + alignment * (mean(velocity) - own velocity) + cohesion * mean(offset)`.
    """

    radius: float = 5.0
    separation: float = 4.0  # m²/s
    alignment: float = 0.5
    cohesion: float = 0.5  # per second


@dataclass
class Boid:
    """The simplest drive: the Body takes up the wanted velocity, within the Steering's acceleration."""

    face: bool = True  # turn the nose along the velocity


@kernel
def _file(rows: Array, position: Array, cell: float) -> tuple[Array, Array, Array, int, int]:
    """Sort `rows` into a dense grid: their order and cells, each cell's start, and the strides of x and y.

    Space too wide for the grid is folded like a map, which keeps neighbours in neighbouring cells.
    """
    cells, sizes = np.zeros(len(rows), np.int64), np.empty(3, np.int64)
    low = np.empty(3)
    for axis in range(3):
        low[axis], high = np.inf, -np.inf
        for row in rows:
            low[axis], high = min(low[axis], position[row, axis]), max(high, position[row, axis])
        sizes[axis] = min((high - low[axis]) / cell, 2.0**20) + 1
    while sizes[0] * sizes[1] * sizes[2] > 8 * len(rows):
        widest = sizes.argmax()
        sizes[widest] = sizes[widest] * 3 // 4
    for axis in range(3):
        size = int(sizes[axis])
        for n, row in enumerate(rows):
            index = int(min((position[row, axis] - low[axis]) / cell, 1e15))
            if index >= size:
                index = min(index % (2 * size), 2 * size - 1 - index % (2 * size))
            cells[n] = cells[n] * (size + 2) + index + 1  # a border of empty cells spares checks at the edges
    starts = np.zeros((sizes[0] + 2) * (sizes[1] + 2) * (sizes[2] + 2) + 2, np.int32)
    for home in cells:
        starts[home + 2] += 1
    for n in range(2, len(starts)):
        starts[n] += starts[n - 1]
    order, homes = np.empty_like(cells), np.empty_like(cells)
    for n, home in enumerate(cells):
        order[starts[home + 1]], homes[starts[home + 1]] = rows[n], home
        starts[home + 1] += 1
    return order, homes, starts, (sizes[1] + 2) * (sizes[2] + 2), sizes[2] + 2


@later
@kernel
def _flock(rows: Array, columns: tuple[Any, ...]) -> None:
    if not len(rows):
        return
    (radius, separation, alignment, cohesion), position, velocity, top, wanted = columns
    cell = 1e-9
    for row in rows:
        cell = max(cell, radius[row])
    order, homes, starts, x, y = _file(rows, position, cell)
    at = np.empty((len(rows), 3))
    moving = np.empty((len(rows), 3))
    reach = np.empty(len(rows))
    for n, row in enumerate(order):
        m.put(at, n, m.vec(position, row))
        m.put(moving, n, m.vec(velocity, row))
        reach[n] = radius[row] ** 2
    crowding = np.zeros_like(at)
    flow = np.zeros_like(at)
    middle = np.zeros_like(at)
    counts, near = np.zeros(len(rows)), np.empty(len(rows), np.uint32)
    for n, row in enumerate(order):
        here = m.vec(at, n)
        own = m.vec(moving, n)
        home = homes[n]
        found = np.uint64(0)
        for step in (0, y, x - y, x, x + y):  # half of the cells around, in runs of three: each pair is met once
            first, last = starts[home + step - 1] if step else n + 1, starts[home + step + 2]
            for other in range(np.uint64(first), np.uint64(last)):  # unsigned, to spare checks for negative indices
                offset = m.sub(m.vec(at, other), here)
                near[found] = other  # no branch: it would be guessed wrong too often
                found += np.uint64(m.dot(offset, offset) <= cell * cell)
        push = m.vec(crowding, n)
        drift = m.vec(flow, n)
        pull = m.vec(middle, n)
        count = counts[n]
        for k in range(found):
            other = near[k]
            offset = m.sub(m.vec(at, other), here)
            square = m.dot(offset, offset)
            away = m.scale(offset, 1 / square)
            if 0.0 < square <= reach[n]:
                push = m.sub(push, away)
                drift = m.add(drift, m.vec(moving, other))
                pull = m.add(pull, offset)
                count += 1
            if 0.0 < square <= reach[other]:
                m.put(crowding, other, m.add(m.vec(crowding, other), away))
                m.put(flow, other, m.add(m.vec(flow, other), own))
                m.put(middle, other, m.sub(m.vec(middle, other), offset))
                counts[other] += 1
        if count:
            bent = m.along(m.along(m.vec(wanted, row), push, separation[row]), pull, cohesion[row] / count)
            bent = m.along(bent, m.sub(m.scale(drift, 1 / count), own), alignment[row])
            m.put(wanted, row, m.limit(bent, top[row]))


@per_world
def _columns(world: World) -> tuple[Any, ...]:
    rules, steering = tuple(vars(world.columns(Flock)).values()), world.columns(Steering)
    return rules, world.columns(Transform).position, world.columns(Body).velocity, steering.top_speed, steering.wanted


@system(phase="ai", after=SteeringPlugin, needs=Flock, formerly="FlockSystem")
def keep_with_flocks(world: World) -> None:
    """Applies each `Flock`."""
    _flock(world.rows(Flock, Steering, Body, Transform), _columns(world))


@system(phase="drive")
def drive_boids(boid: Boid, steering: Steering, body: Body, pose: Transform, dt: float) -> None:
    body.velocity += math3d.clamp_length(steering.wanted - body.velocity, steering.acceleration * dt)
    speed = math3d.length(body.velocity)
    if boid.face and speed > 1e-6:
        x, y, z = math3d.unrotate(pose.rotation, body.velocity)
        # The shortest arc from -Z. Straight astern, any half turn will do.
        arc = (y, -x, 0.0, speed - z) if speed - z > 1e-12 else (0.0, 1.0, 0.0, 0.0)
        pose.rotation = math3d.normalize(math3d.multiply(pose.rotation, arc))


class FlockPlugin(Plugin):
    """Serves `Flock`."""

    requires = (SteeringPlugin,)
    serves = {Flock: keep_with_flocks}


class BoidPlugin(Plugin):
    """Serves `Boid`."""

    requires = (SteeringPlugin,)
    serves = {Boid: drive_boids}
