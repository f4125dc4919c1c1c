"""Large things that block movers by their triangles, so that a ship can skim a hull or fly through a ring."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.collision.bodies import Body, velocity_of
from engine.collision.grid import grown
from engine.collision.meshes import CollisionMesh, Tree, cast_spheres, mesh_codes, nearest_point, tree_of
from engine.collision.shapes import Collider, gathered, shape_columns
from engine.collision.solids import Contact, Solid
from engine.content.library import meshes
from engine.ecs import World, name_of
from engine.kernel import Array, frozen, kernel
from engine.math3d import compiled as m
from engine.scene.transform import Transform

_SLIDES = 4  # in one tick; a mover that is wedged stops there
_SKIN = 1e-7  # metres kept from a wall, so that a slide along it is not a touch


@dataclass
class SolidMesh:
    """Makes a CollisionMesh block each Solid that has a mass and a Body. Nothing pushes it back."""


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


@kernel
def _near_pairs(
    rows: Array,
    walls: Array,
    columns: tuple[Array, ...],
    solid: tuple[Array, Array],
    began: Array,
    dt: float,
) -> Array:
    """Rows of a mover's row, a wall's row, the mover's radius and where it began the tick.

    `began` has each row's start, since a bounce may have changed its velocity.
    """
    movers = gathered(rows, columns, dt)
    still = gathered(walls, columns, 0.0)
    mass, mask = solid
    position = columns[1]
    moving = columns[-2]
    velocity = columns[-1]
    pairs, count = np.empty((4, 6)), 0
    for n, row in enumerate(rows):
        if not (moving[row] and mass[row] > 0):
            continue
        start = m.vec(began, n)
        own = movers.radii[n] + m.length(m.sub(m.vec(position, row), start))
        for k in range(len(walls)):
            drift = m.length(m.vec(velocity, walls[k])) * dt if moving[walls[k]] else 0.0
            reach = own + (still.radii[k] + m.length(m.vec(still.boxes, k)) + drift)
            if mask[row] & still.layers[k] and m.length(m.sub(start, m.vec(still.starts, k))) < reach:
                pairs = grown(pairs, count)
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = row, walls[k], movers.radii[n]
                pairs[count, 3], pairs[count, 4], pairs[count, 5] = start
                count += 1
    return pairs[:count]


def prepare_walls(world: World) -> None:
    keep_out_of_walls(world, frozen(np.zeros(0, np.int64)), np.zeros((0, 3)), 1.0)
    wall = _Wall(0, tree_of(meshes("cube")), Transform(np.zeros(3), scale=np.ones(3)), np.zeros(3))
    wall.cast(np.zeros(3), np.zeros(3), 1.0, 0.0)
    nearest_point(wall.tree, np.zeros(3), np.ones(3), 1.0)


def keep_out_of_walls(world: World, solids: Array, began: Array, dt: float) -> None:
    """Keep the movers among these rows, as spheres, out of each `SolidMesh`. `began` is where each began the tick."""
    solid, walls = world.columns(Solid), world.rows(SolidMesh, CollisionMesh, Collider, Transform)
    pairs = _near_pairs(solids, walls, shape_columns(world), (solid.mass, solid.mask), began, dt)
    for mover, near in itertools.groupby(pairs, lambda pair: int(pair[0])):
        own = np.array(list(near))
        rows = own[:, 1].astype(np.int64)
        ids = world.ids[rows]
        nearby = [
            _Wall(entity, tree_of(meshes(name_of(mesh), world.assets)), world.get(entity, Transform), velocity)
            for entity, mesh, velocity in zip(ids.tolist(), mesh_codes(world, rows).tolist(), velocity_of(world, ids))
        ]
        _move(world, world.ids.item(mover), own[0, 3:], own.item(0, 2), nearby, dt)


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
