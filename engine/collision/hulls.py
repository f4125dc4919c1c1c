"""Large things that block movers by their triangles, so that a ship can skim a hull or fly through a ring."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.collision.bodies import Body, velocity_of
from engine.collision.grid import grown
from engine.collision.meshes import CollisionMesh, Tree, cast_spheres, nearest_point, tree_at, tree_of
from engine.collision.nearby import near_spheres
from engine.collision.paths import Table
from engine.collision.shapes import Collider, find_reaches, shape_columns, size_at
from engine.collision.solids import Contact, Solid
from engine.content.library import meshes
from engine.ecs import World
from engine.kernel import Array, kernel, pure
from engine.kernel.arrays import unsigned
from engine.math3d import compiled as m
from engine.scene.transform import Transform

_SLIDES = 4  # in one tick; a mover that is wedged stops there
_SKIN = 1e-7  # metres kept from a wall, so that a slide along it is not a touch
# Each wall's row, a distance from its position beyond which it has not been in the tick, and its layers.
_Extents = tuple[Array, Array, Array]
_NO_EXTENTS = np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.int64)


@dataclass
class SolidMesh:
    """Makes a CollisionMesh block each Solid that has a mass and a Body. Nothing pushes it back."""

    _served_in = "engine.collision.solid_system"


class _Wall(NamedTuple):
    entity: int
    tree: Tree
    pose: Transform  # at the end of the tick
    velocity: Array

    def cast(self, start: Array, move: Array, radius: float, seconds: float) -> tuple[float, Array]:
        """When, as a share of the tick's last `seconds`, a sphere meets the wall; and the normal."""
        own, pose = self.velocity * seconds, self.pose
        origin, path = math3d.unrotate(pose.rotation, np.array([start - pose.position + own, move - own]))[:, None]
        times, normals = cast_spheres(self.tree, pose.scale[None], origin, path, np.array([radius]), True)
        return float(times[0]), math3d.rotate(pose.rotation, normals[0])


@kernel(lean=True)
def _within(centre: m.V, radius: float, rows: Array, position: Array, reaches: Array, near: Array) -> int:
    """List in `near` the places among `rows` of those that reach into a sphere, and count them."""
    count = 0
    for n in range(len(rows)):
        gap, reach = m.sub(centre, m.vec(position, unsigned(rows[n]))), radius + reaches[n]
        if m.dot(gap, gap) < reach * reach:
            near[count] = n
            count += 1
    return count


@kernel
def _extents(began: Array, rows: Array, columns: tuple[Array, ...], dt: float) -> _Extents:
    """Of those walls with Colliders that may be near the movers."""
    _, position, _, scale, radii, boxes, layers, _, _ = columns
    movers, own = began[:, 0].astype(np.int64), np.empty(len(began))
    for n, row in enumerate(movers):
        way = m.sub(m.vec(position, row), (began[n, 1], began[n, 2], began[n, 3]))
        own[n] = size_at(scale, radii, boxes, row)[0] + 2 * m.length(way)
    near = near_spheres(rows, columns, dt, movers, own)
    reaches = np.empty(len(near))
    find_reaches(near, columns, dt, reaches)
    return near, reaches, layers[near]


@pure
@kernel
def _near_pairs(began: Array, rows: Array, bare: _Extents, columns: tuple[Array, ...], mask: Array, dt: float) -> Table:
    """Rows of a mover's row, a wall's row, the mover's radius and where it began the tick."""
    _, position, _, scale, radii, boxes, _, _, _ = columns
    walls, reaches, layers = _extents(began, rows, columns, dt)
    walls, reaches, layers = np.append(walls, bare[0]), np.append(reaches, bare[1]), np.append(layers, bare[2])
    pairs, count, near = np.empty((4, 6)), 0, np.empty(len(walls) + 1, np.int64)
    for n in range(len(began)):
        row, start = int(began[n, 0]), (began[n, 1], began[n, 2], began[n, 3])
        radius = size_at(scale, radii, boxes, row)[0]
        own = radius + m.length(m.sub(m.vec(position, row), start))
        for k in range(_within(start, own, walls, position, reaches, near)):
            if mask[row] & layers[near[k]]:
                pairs = grown(pairs, count)
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = row, walls[near[k]], radius
                pairs[count, 3], pairs[count, 4], pairs[count, 5] = start
                count += 1
    return pairs[:count]


@pure
@kernel
def _comes_near(tree: Tree, pair: Array, columns: tuple[Array, ...], dt: float) -> bool:
    """Whether the mover of one of those rows may have touched a triangle of its wall."""
    _, position, rotation, scale, _, _, _, moving, velocity = columns
    end, wall = m.vec(position, int(pair[0])), int(pair[1])
    move = m.sub(
        m.sub(end, (pair[3], pair[4], pair[5])), m.scale(m.vec(velocity, wall), dt) if moving[wall] else m.ZERO
    )
    centre = m.unrotate(m.quat(rotation, wall), m.sub(end, m.vec(position, wall)))
    within = 1.001 * (pair[2] + m.length(move)) + 1e-3
    return nearest_point(tree, np.array(centre), scale[wall], within)[0] < within


def prepare_walls(world: World) -> None:
    keep_out_of_walls(world, np.zeros((0, 4)), 1.0)
    wall = _Wall(0, tree_of(meshes("cube")), Transform(np.zeros(3), scale=np.ones(3)), np.zeros(3))
    wall.cast(np.zeros(3), np.zeros(3), 1.0, 0.0)
    nearest_point(wall.tree, np.zeros(3), np.ones(3), 1.0)
    _comes_near(wall.tree, np.zeros(6), shape_columns(world), 1.0)


@pure
def _extents_of_bare(world: World, rows: Array, dt: float) -> _Extents:
    """Of those that have no Collider round them."""
    corners = np.abs([tree_at(world, row).boxes[1] for row in rows.tolist()]).reshape(-1, 2, 3).max(axis=1)
    reaches = math3d.length(corners * world.columns(Transform).scale[rows])
    reaches += math3d.length(velocity_of(world, world.ids[rows])) * dt
    return rows.copy(), reaches, world.columns(CollisionMesh).layers[rows]


def _pairs_in(world: World, began: Array, dt: float) -> Table:
    bare = world.rows(SolidMesh, CollisionMesh, Transform, without=Collider)
    walls = world.rows(SolidMesh, CollisionMesh, Collider, Transform)
    extents = _extents_of_bare(world, bare, dt) if len(bare) else _NO_EXTENTS
    return _near_pairs(began, walls, extents, shape_columns(world), world.columns(Solid).mask, dt)


def may_meet_a_wall(world: World, began: Array, dt: float) -> bool:
    """Whether `keep_out_of_walls` has anything to do. Compiled systems run this."""
    pairs = _pairs_in(world, began, dt)
    return any(_comes_near(tree_at(world, int(pair[1])), pair, shape_columns(world), dt) for pair in pairs)


def keep_out_of_walls(world: World, began: Array, dt: float) -> None:
    """Keep the movers, as spheres, out of each `SolidMesh`. `began` has each one's row and where it began the tick."""
    pairs = _pairs_in(world, began, float(dt))
    for mover, near in itertools.groupby(pairs, lambda pair: int(pair[0])):
        own = [(pair, tree_at(world, int(pair[1]))) for pair in near]
        if any(_comes_near(tree, pair, shape_columns(world), float(dt)) for pair, tree in own):
            nearby = [_wall_of(world, world.ids.item(int(pair[1])), tree) for pair, tree in own]
            first = own[0][0]
            _move(world, world.ids.item(mover), first[3:], first.item(2), nearby, dt)


def _wall_of(world: World, entity: int, tree: Tree) -> _Wall:
    return _Wall(entity, tree, world.get(entity, Transform), velocity_of(world, entity))


def _move(world: World, mover: int, place: Array, radius: float, walls: list[_Wall], seconds: float) -> None:
    """Do the move again, sliding along each wall that it meets."""
    pose = world.get(mover, Transform)
    move = pose.position - place
    for slide in range(_SLIDES):
        casts = [(*wall.cast(place, move, radius, seconds), wall) for wall in walls]
        time, normal, wall = min(casts, key=lambda cast: cast[0])
        if time > 1:
            place = place + move if slide else pose.position
            break
        place = place + move * time
        move = move * (1 - time)
        seconds = seconds * (1 - time)
        _strike(world, mover, wall, place - normal * radius, normal)
        place, move = place + normal * _SKIN, move - normal * math3d.dot(move - wall.velocity * seconds, normal)
    for wall in walls:  # out of any that it was put in, or that has turned into it
        centre = math3d.unrotate(wall.pose.rotation, place - wall.pose.position)
        distance, point = nearest_point(wall.tree, centre, wall.pose.scale, radius)
        if distance < radius:
            normal = math3d.rotate(wall.pose.rotation, math3d.normalize(centre - point))
            place = place + normal * (radius - distance)
            _strike(world, mover, wall, place - normal * radius, normal)
    pose.position = place


def _strike(world: World, mover: int, wall: _Wall, point: Array, normal: Array) -> None:
    body = world.get(mover, Body)
    if (speed := float(math3d.dot(wall.velocity - body.velocity, normal))) > 0:
        body.velocity += normal * speed * (1 + world.get(mover, Solid).bounce)
        world.emit(Contact(mover, wall.entity, point, normal, speed))
