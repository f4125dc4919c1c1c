"""Steering round colliders, still or moving, before they are reached."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai.flocking import FlockSystem
from engine.ai.steering import Steering, SteeringPlugin
from engine.collision import Collider
from engine.collision.bodies import Trigger, velocity_of
from engine.collision.grid import Grid, around, overlapping, scratch
from engine.collision.shapes import Shapes, first_touch, gather_shapes
from engine.ecs import Plugin, System
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.physics import Body
from engine.scene import Transform

_SOONEST = 0.25  # seconds: a nearer collision asks for no harder a swerve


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


@kernel
def _avoid(
    grid: Grid, shapes: Shapes, ids: Array, own: tuple[Array, ...], rules: tuple[Array, ...], masks: Array
) -> None:
    position, velocity, wanted = own
    seconds, clearance = rules
    found = scratch(grid)
    for n in range(len(ids)):
        here = m.vec(position, n)
        now = m.vec(velocity, n)
        bent = m.vec(wanted, n)
        low, high = around(here, max(m.length(now), m.length(bent)) * seconds[n] + clearance[n])
        for k in range(overlapping(grid, low, high, masks[n], found)):
            other = found[k]
            if shapes.ids[other] != ids[n]:
                start, drift = m.sub(here, m.vec(shapes.starts, other)), m.vec(shapes.moves, other)
                reach = shapes.radii[other] + m.length(m.vec(shapes.boxes, other)) + clearance[n]
                # Both the course that it wants and the one that it is still on must clear.
                bent = m.add(bent, _swerve(start, m.sub(bent, drift), reach, seconds[n]))
                bent = m.add(bent, _swerve(start, m.sub(now, drift), reach, seconds[n]))
        m.put(wanted, n, bent)


class AvoidanceSystem(System, phase="ai", after=(SteeringPlugin, FlockSystem), needs=Avoid):
    """Applies each `Avoid`."""

    _is_self_contained = True

    def prepare(self) -> None:
        self._bend(np.zeros(0, np.int64))

    def process(self, dt: float) -> None:
        if len(rows := self.world.rows(Avoid, Steering, Body, Transform)):
            self._bend(rows)

    def _bend(self, rows: Array) -> None:
        world = self.world
        avoid = self.world.columns(Avoid)
        steering = self.world.columns(Steering)
        shapes = gather_shapes(world, world.rows(Collider, Transform, without=Trigger), 0.0)
        drift = velocity_of(world, shapes.ids)
        seconds = avoid.seconds[rows]
        wanted = steering.wanted[rows]
        ahead = (math3d.length(wanted) * seconds).max(initial=0.0)
        grid = shapes._replace(moves=drift * seconds.max(initial=0.0)).grid(query_size=ahead)
        own = world.columns(Transform).position[rows], world.columns(Body).velocity[rows], wanted
        rules = seconds, avoid.clearance[rows]
        _avoid(grid, shapes._replace(moves=drift), world.ids[rows], own, rules, avoid.mask[rows])
        steering.wanted[rows] = math3d.clamp_length(wanted, steering.top_speed[rows])


class AvoidancePlugin(Plugin):
    """Serves `Avoid`."""

    requires = (SteeringPlugin,)
    serves = {Avoid: AvoidanceSystem}
