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
from engine.collision.solids import Contact, Solid, SolidPlugin, SolidSystem
from engine.content.library import meshes
from engine.ecs import Plugin, System, name_of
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
    began: tuple[Array, Array],
    dt: float,
) -> Array:
    """Rows of a mover's row, a wall's row, the mover's radius and where it began the tick.

    `began` has the rows that `SolidSystem` moved and their starts, since a bounce may have changed their velocity.
    """
    movers, still, (mass, mask) = gathered(rows, columns, dt), gathered(walls, columns, 0.0), solid
    position, moving, velocity = columns[1], columns[-2], columns[-1]
    pairs, count, known = np.empty((4, 6)), 0, 0
    for n, row in enumerate(rows):
        while known < len(began[0]) - 1 and began[0][known] < row:
            known += 1
        start = m.vec(began[1], known) if len(began[0]) and began[0][known] == row else m.vec(movers.starts, n)
        own = movers.radii[n] + m.length(m.sub(m.vec(position, row), start))
        for k in range(len(walls) if mass[row] > 0 else 0):
            drift = m.length(m.vec(velocity, walls[k])) * dt if moving[walls[k]] else 0.0
            reach = own + (still.radii[k] + m.length(m.vec(still.boxes, k)) + drift)
            if mask[row] & still.layers[k] and m.length(m.sub(start, m.vec(still.starts, k))) < reach:
                pairs = grown(pairs, count)
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = row, walls[k], movers.radii[n]
                pairs[count, 3], pairs[count, 4], pairs[count, 5] = start
                count += 1
    return pairs[:count]


class SolidMeshSystem(System, phase="collision", after=SolidSystem):
    """Keeps movers, as spheres, out of each `SolidMesh`, and emits `Contact`s."""

    def prepare(self) -> None:
        wall = _Wall(0, tree_of(meshes("cube")), Transform(np.zeros(3), scale=np.ones(3)), np.zeros(3))
        wall.cast(np.zeros(3), np.zeros(3), 1.0, 0.0)
        nearest_point(wall.tree, np.zeros(3), np.ones(3), 1.0)

    def process(self, dt: float) -> None:
        world, solid = self.world, self.world.columns(Solid)
        movers, walls = (
            world.rows(Solid, Collider, Body, Transform),
            world.rows(SolidMesh, CollisionMesh, Collider, Transform),
        )
        pairs = _near_pairs(movers, walls, shape_columns(world), (solid.mass, solid.mask), self._began(), dt)
        for mover, near in itertools.groupby(pairs, lambda pair: int(pair[0])):
            own = np.array(list(near))
            rows = own[:, 1].astype(np.int64)
            found = zip(world.ids[rows].tolist(), mesh_codes(world, rows).tolist(), velocity_of(world, world.ids[rows]))
            nearby = [_Wall(e, tree_of(meshes(name_of(c))), world.get(e, Transform), v) for e, c, v in found]
            self._move(world.ids.item(mover), own[0, 3:], own.item(0, 2), nearby, dt)

    def _began(self) -> tuple[Array, Array]:
        for slot in self.world.schedule.slots:
            if isinstance(slot.system, SolidSystem) and slot.system.began[0] == self.world.tick:
                return slot.system.began[1:]
        return frozen(np.zeros(0, np.int64)), np.zeros((0, 3))

    def _move(self, mover: int, place: Array, radius: float, walls: list[_Wall], seconds: float) -> None:
        """Do the move again, sliding along each wall that it meets."""
        pose = self.world.get(mover, Transform)
        move = pose.position - place
        for slide in range(_SLIDES):
            casts = [(*wall.cast(place, move, radius, seconds), wall) for wall in walls]
            time, normal, wall = min(casts, key=lambda cast: cast[0])
            if time > 1:
                place = place + move if slide else pose.position
                break
            place, move, seconds = place + move * time, move * (1 - time), seconds * (1 - time)
            self._strike(mover, wall, place - normal * radius, normal)
            place, move = place + normal * _SKIN, move - normal * math3d.dot(move - wall.velocity * seconds, normal)
        for wall in walls:  # out of any that it was put in, or that has turned into it
            centre = math3d.unrotate(wall.pose.rotation, place - wall.pose.position)
            distance, point = nearest_point(wall.tree, centre, wall.pose.scale, radius)
            if distance < radius:
                normal = math3d.rotate(wall.pose.rotation, math3d.normalize(centre - point))
                place = place + normal * (radius - distance)
                self._strike(mover, wall, place - normal * radius, normal)
        pose.position = place

    def _strike(self, mover: int, wall: _Wall, point: Array, normal: Array) -> None:
        body = self.world.get(mover, Body)
        if (speed := float(math3d.dot(wall.velocity - body.velocity, normal))) > 0:
            body.velocity += normal * speed * (1 + self.world.get(mover, Solid).bounce)
            self.world.emit(Contact(mover, wall.entity, point, normal, speed))


class SolidMeshPlugin(Plugin):
    """Serves `SolidMesh`."""

    requires = (SolidPlugin,)
    serves = {SolidMesh: SolidMeshSystem}
