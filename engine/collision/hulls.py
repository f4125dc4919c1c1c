"""Large things that block movers by their triangles, so that a ship can skim a hull or fly through a ring."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.collision.bodies import Body, velocity_of
from engine.collision.meshes import CollisionMesh, Tree, cast_spheres, mesh_codes, nearest_point, tree_of
from engine.collision.shapes import Collider, sizes_of
from engine.collision.solids import Contact, Solid, SolidPlugin, SolidSystem
from engine.content.library import meshes
from engine.ecs import Plugin, System, name_of
from engine.kernel import Array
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


class SolidMeshSystem(System, phase="collision", after=SolidSystem):
    """Keeps movers, as spheres, out of each `SolidMesh`, and emits `Contact`s."""

    def prepare(self) -> None:
        wall = _Wall(0, tree_of(meshes("cube")), Transform(np.zeros(3), scale=np.ones(3)), np.zeros(3))
        wall.cast(np.zeros(3), np.zeros(3), 1.0, 0.0)
        nearest_point(wall.tree, np.zeros(3), np.ones(3), 1.0)

    def process(self, dt: float) -> None:
        world, solid, collider = self.world, self.world.columns(Solid), self.world.columns(Collider)
        movers = world.rows(Solid, Collider, Body, Transform)
        movers, walls = movers[solid.mass[movers] > 0], world.rows(SolidMesh, CollisionMesh, Collider, Transform)
        at, starts = world.columns(Transform).position, self._starts(movers, dt)
        radii, (wall_radii, boxes) = sizes_of(world, movers)[0], sizes_of(world, walls)
        velocities = velocity_of(world, world.ids[walls])
        own = radii + math3d.length(at[movers] - starts)
        theirs = wall_radii + math3d.length(boxes) + math3d.length(velocities) * dt
        near = math3d.length(starts[:, None] - at[walls]) < own[:, None] + theirs
        near &= solid.mask[movers, None] & collider.layers[walls] != 0
        for n in np.flatnonzero(near.any(axis=1)).tolist():
            rows = walls[near[n]]
            found = zip(world.ids[rows].tolist(), mesh_codes(world, rows).tolist(), velocities[near[n]])
            nearby = [_Wall(e, tree_of(meshes(name_of(c))), world.get(e, Transform), v) for e, c, v in found]
            self._move(world.ids.item(movers[n]), starts[n], float(radii[n]), nearby, dt)

    def _starts(self, movers: Array, dt: float) -> Array:
        """Where each began the tick. A bounce off another solid may have changed its velocity since."""
        for system in self.world.systems:
            if isinstance(system, SolidSystem) and system.began[0] == self.world.tick:
                _, rows, starts = system.began
                if np.isin(movers, rows).all():
                    return starts[np.searchsorted(rows, movers)]
        return self.world.columns(Transform).position[movers] - self.world.columns(Body).velocity[movers] * dt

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
