"""Solid things stop a mover and let it slide."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.collision.bodies import Body
from engine.collision.grid import Grid, around, grown, overlapping, scratch
from engine.collision.shapes import Collider, Shapes, first_touch, gather_shapes, separation
from engine.ecs import Entity, Plugin, System, Vec3
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene.transform import Transform

_SKIN = 1e-4  # metres kept between solids, so that a slide along one is not a touch


@dataclass
class Solid:
    """Makes a Collider block others. With a mass and a Body it is blocked in turn, as a sphere."""

    mass: float = 0.0  # with 0 nothing moves it, and if its Body moves or spins, it bats others away
    bounce: float = 0.0  # the share of the closing speed that is given back; of two, the larger counts
    mask: int = -1  # the collider layers that block it


@dataclass
class Contact:
    """Event: `entity` ran into `other` at `speed`. The normal points back at `entity`."""

    entity: Entity
    other: Entity
    point: Vec3
    normal: Vec3
    speed: float


class _Bodies(NamedTuple):
    velocity: Array
    spin: Array  # only of what cannot be moved; a mover is a smooth sphere
    inverse_mass: Array
    bounce: Array


@kernel
def _strike(bodies: _Bodies, at: Array, n: int, other: int, point: m.V, normal: m.V, contact: Array) -> bool:
    """If the two are closing at `point`, part them and fill in the contact."""
    velocity, spin, inverse_mass, bounce = bodies
    surface = m.add(m.vec(velocity, other), m.cross(m.vec(spin, other), m.sub(point, m.vec(at, other))))
    speed = m.dot(m.sub(surface, m.vec(velocity, n)), normal)
    if speed > 0.0:
        impulse = (1 + max(bounce[n], bounce[other])) * speed / (inverse_mass[n] + inverse_mass[other])
        m.put(velocity, n, m.along(m.vec(velocity, n), normal, impulse * inverse_mass[n]))
        m.put(velocity, other, m.along(m.vec(velocity, other), normal, -impulse * inverse_mass[other]))
        for place, value in enumerate((float(n), float(other), speed, *point, *normal)):
            contact[place] = value
    return speed > 0.0


@kernel
def _slide(grid: Grid, shapes: Shapes, bodies: _Bodies, masks: Array) -> Array:
    """Move each mover in turn while the rest stand still. `shapes.starts` ends as where they all are."""
    at, found, contacts, count = shapes.starts, scratch(grid), np.empty((16, 9)), 0
    for n in range(len(at)):
        if bodies.inverse_mass[n] == 0.0:
            m.put(at, n, m.add(m.vec(at, n), m.vec(shapes.moves, n)))
    for n in range(len(at)):
        if bodies.inverse_mass[n] == 0.0:
            continue
        position, move, radius = m.vec(at, n), m.vec(shapes.moves, n), shapes.radii[n]
        low, high = around(position, m.length(move) + 2 * radius)
        near = overlapping(grid, low, high, masks[n], found)
        for k in range(near):  # out of anything that it was put in, or that moved into it
            other, turn = found[k], m.quat(shapes.rotations, found[k])
            gap, out = separation(m.unrotate(turn, m.sub(position, m.vec(at, other))), m.vec(shapes.boxes, other))
            gap -= radius + shapes.radii[other]
            if other != n and gap < 0.0:
                out = m.rotate(turn, out)
                position, contacts = m.along(position, out, _SKIN - gap), grown(contacts, count)
                count += _strike(bodies, at, n, other, m.along(position, out, -radius), out, contacts[count])
        last = m.ZERO
        for _ in range(4):
            first, normal, hit = np.inf, m.ZERO, -1
            for k in range(near):
                other = found[k]
                if other != n:
                    offset, turn = m.sub(position, m.vec(at, other)), m.quat(shapes.rotations, other)
                    time, out = first_touch(
                        offset, move, turn, m.vec(shapes.boxes, other), radius + shapes.radii[other]
                    )
                    if time < first and m.dot(out, move) < -1e-12:
                        first, normal, hit = time, out, other
            if hit < 0:
                position = m.add(position, move)
                break
            position = m.along(position, move, max(first - _SKIN / m.length(move), 0.0))
            move = m.scale(move, 1 - first)
            move = m.along(move, normal, -m.dot(move, normal))
            if m.dot(move, last) < 0.0:  # wedged between two surfaces: only their crease is open
                crease = m.unit(m.cross(normal, last))
                move = m.scale(crease, m.dot(move, crease))
            last = normal
            contacts = grown(contacts, count)
            count += _strike(bodies, at, n, hit, m.along(position, normal, -radius), normal, contacts[count])
        m.put(at, n, position)
    return contacts[:count]


class SolidSystem(System, phase="collision"):
    """Does each massive Solid's move again, this time with the others in the way."""

    began: tuple[int, Array, Array] = -1, np.zeros(0, np.int64), np.zeros((0, 3))
    """The tick, the rows, and where each began that tick's move, for `SolidMeshSystem` to go on from."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Solid, Collider, Transform)
        solid, body, shapes = world.columns(Solid), world.columns(Body), gather_shapes(world, rows, dt)
        self.began = world.tick, rows, shapes.starts.copy()
        moving = world.has(shapes.ids, Body)
        movers = moving & (solid.mass[rows] > 0)
        inverse_mass = np.divide(1.0, solid.mass[rows], out=np.zeros(len(rows)), where=movers)
        velocity = shapes.moves / dt
        grid = shapes.grid(margin=math3d.length(shapes.moves))  # a slide can end anywhere within the move's length
        spin = body.spin.take(rows, 0) * (moving & ~movers)[:, None]
        contacts = _slide(grid, shapes, _Bodies(velocity, spin, inverse_mass, solid.bounce[rows]), solid.mask[rows])
        world.columns(Transform).position[rows[movers]] = shapes.starts[movers]
        for contact in contacts:
            pair = contact[:2].astype(np.int64)
            body.velocity[rows[pair[movers[pair]]]] = velocity[pair[movers[pair]]]
            entity, other = shapes.ids[pair].tolist()
            world.emit(Contact(entity, other, contact[3:6], contact[6:], float(contact[2])))


class SolidPlugin(Plugin):
    """Serves `Solid`."""

    serves = {Solid: SolidSystem}
