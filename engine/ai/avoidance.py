"""Steering round colliders, still or moving, before they are reached."""

from dataclasses import dataclass

import numpy as np

from engine.ai.flocking import keep_with_flocks
from engine.ai.steering import Steering, SteeringPlugin
from engine.collision.grid import around, file_boxes, overlapping, scratch
from engine.collision.nearby import near_spheres
from engine.collision.shapes import find_reaches, first_touch, gathered, shape_columns, swept_boxes
from engine.collision.sweeps import colliders_of
from engine.ecs import Plugin, World, system
from engine.ecs.entities import per_world
from engine.kernel import Array, kernel, later
from engine.kernel.arrays import unsigned
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import Transform

_SOONEST = 0.25  # seconds: a nearer collision asks for no harder a swerve
_FEW = 16  # entities, for each of which it is quick to look at every collider


@dataclass
class Avoid:
    """Bends the wanted velocity to pass `clearance` outside each Collider's bounding sphere, unless it is a trigger."""

    seconds: float = 2.0  # how far ahead it looks
    clearance: float = 1.0  # from its own centre
    mask: int = -1  # the collider layers to avoid


@kernel(lean=True)
def _swerve(start: m.V, velocity: m.V, reach: float, seconds: float) -> m.V:
    """What to add to `velocity` to miss a sphere at the origin. Both vectors are relative to the sphere."""
    time, outward = first_touch(start, m.scale(velocity, seconds), (0.0, 0.0, 0.0, 1.0), m.ZERO, reach)
    if time > 1.0:
        return m.ZERO
    if time == 0.0:
        return m.scale(outward, max((reach - m.length(start)) / _SOONEST - m.dot(velocity, outward), 0.0))
    closest = m.along(start, velocity, -m.dot(start, velocity) / m.dot(velocity, velocity))
    aside = closest
    if m.length(closest) < 1e-6 * reach:  # dead ahead: pass on the right, so that two such swerves never meet
        aside = m.cross(velocity, (1e-3, 1.0, 0.0))
    return m.scale(m.unit(aside), (reach - m.length(closest)) / max(time * seconds, _SOONEST))


@kernel(lean=True)
def _sight(own: tuple[Array, ...], row: int) -> float:
    """How far from an entity a shape can matter to it."""
    velocity, wanted, _, seconds, clearance, _ = own
    return max(m.length(m.vec(velocity, row)), m.length(m.vec(wanted, row))) * seconds[row] + clearance[row]


@kernel
def _in_sight(
    rows: Array, own: tuple[Array, ...], obstacles: Array, columns: tuple[Array, ...], seconds: float
) -> Array:
    """Those of the obstacles that may come into the sight of any of a few entities."""
    sights = np.empty(len(rows))
    for n, row in enumerate(rows):
        sights[n] = _sight(own, row)
    obstacles = near_spheres(obstacles, columns, seconds, rows, sights)
    position, reaches, is_near = columns[1], np.empty(len(obstacles)), np.zeros(len(obstacles), np.bool_)
    find_reaches(obstacles, columns, seconds, reaches)
    for row, sight in zip(rows, sights):
        here = m.vec(position, row)
        for n in range(len(obstacles)):
            x, y, z = m.sub(m.vec(position, unsigned(obstacles[n])), here)
            is_near[n] |= max(abs(x), abs(y), abs(z)) <= sight + reaches[n]
    return obstacles[is_near]


@later
@kernel
def _avoid(rows: Array, own: tuple[Array, ...], obstacles: Array, columns: tuple[Array, ...]) -> None:
    velocity, wanted, top_speed, seconds, clearance, masks = own
    ids, position, moving = columns[0], columns[1], columns[-2]
    longest = ahead = 0.0
    for row in rows:
        longest, ahead = max(longest, seconds[row]), max(ahead, m.length(m.vec(wanted, row)) * seconds[row])
    if len(rows) <= _FEW:
        obstacles = _in_sight(rows, own, obstacles, columns, longest)
    shapes = gathered(obstacles, columns, 0.0)
    for n, row in enumerate(obstacles):
        m.put(shapes.moves, n, m.scale(m.vec(velocity, row), longest) if moving[row] else m.ZERO)
    grid = file_boxes(swept_boxes(shapes, 0.0), shapes.layers, ahead)
    found = scratch(grid)
    for row in rows:
        here, now, bent = m.vec(position, row), m.vec(velocity, row), m.vec(wanted, row)
        low, high = around(here, _sight(own, row))
        for k in range(overlapping(grid, low, high, masks[row], found)):
            other = found[k]
            if shapes.ids[other] != ids[row]:
                start = m.sub(here, m.vec(shapes.starts, other))
                drift = m.vec(velocity, obstacles[other]) if moving[obstacles[other]] else m.ZERO
                reach = shapes.radii[other] + m.length(m.vec(shapes.boxes, other)) + clearance[row]
                # Both the course that it wants and the one that it is still on must clear.
                bent = m.add(bent, _swerve(start, m.sub(bent, drift), reach, seconds[row]))
                bent = m.add(bent, _swerve(start, m.sub(now, drift), reach, seconds[row]))
        m.put(wanted, row, m.limit(bent, top_speed[row]))


@per_world
def _own_columns(world: World) -> tuple[Array, ...]:
    avoid, steering = world.columns(Avoid), world.columns(Steering)
    return world.columns(Body).velocity, steering.wanted, steering.top_speed, avoid.seconds, avoid.clearance, avoid.mask


def _bend(world: World, rows: Array) -> None:
    _avoid(rows, _own_columns(world), colliders_of(world), shape_columns(world))


def _prepare(world: World) -> None:
    _bend(world, world.rows(Avoid)[:0])


@system(phase="ai", after=(SteeringPlugin, keep_with_flocks), needs=Avoid, prepare=_prepare, formerly="AvoidanceSystem")
def avoid_obstacles(world: World) -> None:
    """Applies each `Avoid`."""
    if len(rows := world.rows(Avoid, Steering, Body, Transform)):
        _bend(world, rows)


class AvoidancePlugin(Plugin):
    """Serves `Avoid`."""

    requires = (SteeringPlugin,)
    serves = {Avoid: avoid_obstacles}
