"""Solid things stop a mover and let it slide."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.collision.bodies import Body
from engine.collision.grid import Grid, around, file_boxes, grown, overlapping, scratch
from engine.collision.nearby import near_spheres
from engine.collision.paths import Table
from engine.collision.shapes import (
    Shapes,
    find_reaches,
    first_touch,
    gathered,
    separation,
    shape_columns,
    size_at,
    swept_boxes,
)
from engine.ecs import Entity, Vec3, World
from engine.ecs.entities import per_world
from engine.kernel import Array, kernel, pure
from engine.kernel.arrays import unsigned
from engine.math3d import compiled as m

_SKIN = 1e-4  # metres kept between solids, so that a slide along one is not a touch
_FEW = 16  # movers, which are each simply tried against each solid


@dataclass
class Solid:
    """Makes a Collider block others. With a mass and a Body it is blocked in turn, as a sphere."""

    mass: float = 0.0  # with 0 nothing moves it, and if its Body moves or spins, it bats others away
    bounce: float = 0.0  # the share of the closing speed that is given back; of two, the larger counts
    mask: int = -1  # the collider layers that block it

    _served_in = "engine.collision.solid_system"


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


@kernel(lean=True)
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
    at = shapes.starts
    found = scratch(grid)
    contacts = np.empty((16, 9))
    count = 0
    for n in range(len(at)):
        if bodies.inverse_mass[n] == 0.0:
            m.put(at, n, m.add(m.vec(at, n), m.vec(shapes.moves, n)))
    for n in range(len(at)):
        if bodies.inverse_mass[n] == 0.0:
            continue
        position = m.vec(at, n)
        move = m.vec(shapes.moves, n)
        radius = shapes.radii[n]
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
            first = np.inf
            normal = m.ZERO
            hit = -1
            for k in range(near):
                other = found[k]
                if other != n:
                    offset, turn = m.sub(position, m.vec(at, other)), m.quat(shapes.rotations, other)
                    time, out = first_touch(
                        offset, move, turn, m.vec(shapes.boxes, other), radius + shapes.radii[other]
                    )
                    if time < first and m.dot(out, move) < -1e-12:
                        first = time
                        normal = out
                        hit = other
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


@kernel
def _within_reach(solids: Array, movers: Array, columns: tuple[Array, ...], dt: float) -> Array:
    """The movers, and the solids that may matter to them."""
    position, near = columns[1], np.full(len(solids), len(movers) > _FEW)
    if len(movers) <= _FEW:
        reaches, own = np.empty(len(solids)), np.empty(len(movers))
        find_reaches(solids, columns, 2 * dt, reaches)
        find_reaches(movers, columns, dt, own)
        for k, mover in enumerate(movers):
            for n, row in enumerate(solids):
                x, y, z = m.sub(m.vec(position, row), m.vec(position, mover))
                near[n] |= max(abs(x), abs(y), abs(z)) <= 2 * own[k] + reaches[n]
    return solids[near]


@kernel(lean=True)
def _may_touch(columns: tuple[Array, ...], mover: int, other: int, dt: float) -> bool:
    """Whether the mover, as a sphere, can come to the other within their last moves."""
    _, position, rotation, scale, radii, boxes, _, moving, velocity = columns
    radius, box = size_at(scale, radii, boxes, other)
    gap, _ = separation(m.unrotate(m.quat(rotation, other), m.sub(m.vec(position, mover), m.vec(position, other))), box)
    speed = m.length(m.vec(velocity, mover)) + (m.length(m.vec(velocity, other)) if moving[other] else 0.0)
    return gap <= radius + size_at(scale, radii, boxes, mover)[0] + speed * dt + 1e-3


@kernel
def _movers_among(solids: Array, moving: Array, mass: Array) -> Array:
    movers, count = np.empty(len(solids), np.int64), 0
    for row in solids:
        movers[count] = row
        count += moving[row] & (mass[row] > 0)
    return movers[:count]


@pure
@kernel
def are_all_clear(solids: Array, columns: tuple[Array, ...], rules: tuple[Array, ...], dt: float) -> bool:
    """Whether there are few movers among the solids, and none can have touched another solid."""
    position, layers, mask = columns[1], columns[6], rules[2]
    movers = _movers_among(solids, columns[-2], rules[0])
    if len(movers) > _FEW:
        return False
    own = np.empty(len(movers))
    find_reaches(movers, columns, dt, own)
    own += 1e-3
    near = near_spheres(solids, columns, dt, movers, own)
    reaches = np.empty(len(near))
    find_reaches(near, columns, dt, reaches)
    for k, mover in enumerate(movers):
        at, reach = m.vec(position, mover), own[k]
        for n in range(len(near)):
            x, y, z = m.sub(m.vec(position, unsigned(near[n])), at)
            if x * x + y * y + z * z > (reach + reaches[n]) * (reach + reaches[n]) or near[n] == mover:
                continue
            if layers[near[n]] & mask[mover] and _may_touch(columns, mover, near[n], dt):
                return False
    return True


@pure
@kernel
def starts_of_movers(solids: Array, columns: tuple[Array, ...], mass: Array, dt: float) -> Table:
    """For each mover among the solids, its row and where it began the tick."""
    movers = _movers_among(solids, columns[-2], mass)
    began = np.empty((len(movers), 4))
    for n, row in enumerate(movers):
        began[n, 0] = row
        began[n, 1], began[n, 2], began[n, 3] = m.sub(m.vec(columns[1], row), m.scale(m.vec(columns[-1], row), dt))
    return began


@kernel
def _keep_apart(solids: Array, columns: tuple[Array, ...], rules: tuple[Array, ...], dt: float) -> tuple[Array, Array]:
    """Slide each mover and bounce it. It gives each mover's row and where it began, and the contacts."""
    mass, bounce, mask, spin = rules
    position = columns[1]
    moving = columns[-2]
    velocity = columns[-1]
    began = starts_of_movers(solids, columns, mass, dt)
    rows = _within_reach(solids, began[:, 0].astype(np.int64), columns, dt)
    shapes = gathered(rows, columns, dt)
    count = len(rows)
    bodies = _Bodies(np.empty((count, 3)), np.zeros((count, 3)), np.zeros(count), np.empty(count))
    masks = np.empty(count, np.int64)
    for n, row in enumerate(rows):
        x, y, z = m.vec(shapes.moves, n)
        m.put(bodies.velocity, n, (x / dt, y / dt, z / dt))
        bodies.bounce[n], masks[n] = bounce[row], mask[row]
        if moving[row] and mass[row] > 0:
            bodies.inverse_mass[n] = 1 / mass[row]
        elif moving[row]:
            m.put(bodies.spin, n, m.vec(spin, row))
    grid = file_boxes(swept_boxes(shapes, 1.0), shapes.layers, 0.0)  # a slide can end anywhere within the move's length
    contacts = _slide(grid, shapes, bodies, masks)
    for n, row in enumerate(rows):
        if bodies.inverse_mass[n]:
            m.put(position, row, m.vec(shapes.starts, n))
    for contact in range(len(contacts)):
        for side in range(2):
            n = int(contacts[contact, side])
            contacts[contact, side] = rows[n]
            if bodies.inverse_mass[n]:
                m.put(velocity, rows[n], m.vec(bodies.velocity, n))
    return began, contacts


@per_world
def solid_rules(world: World) -> tuple[Array, ...]:
    solid = world.columns(Solid)
    return solid.mass, solid.bounce, solid.mask, world.columns(Body).spin


def keep_apart(world: World, rows: Array, dt: float) -> Array:
    """Do each massive Solid's move again, this time with the others in the way. It gives their rows and starts."""
    began, contacts = _keep_apart(rows, shape_columns(world), solid_rules(world), dt)
    if len(contacts):
        for contact in contacts:
            entity, other = world.ids.item(int(contact[0])), world.ids.item(int(contact[1]))
            world.emit(Contact(entity, other, contact[3:6], contact[6:], float(contact[2])))
    return began
