"""Large things that block movers by their triangles, so that a ship can skim a hull or fly through a ring."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision.meshes import CollisionMesh, cast_segments, nearest_point, tree_of
from engine.collision.shapes import Collider
from engine.collision.solids import Contact, Solid, SolidPlugin, SolidSystem
from engine.content.library import meshes
from engine.ecs import Plugin, System
from engine.physics.body import Body
from engine.scene.transform import Transform
from engine.scene.visuals import Model


@dataclass
class SolidMesh:
    """Makes a CollisionMesh block each Solid that has a mass and a Body. Nothing pushes it back."""


class SolidMeshSystem(System, phase="collision", after=SolidSystem):
    """Keeps movers, as spheres, out of each `SolidMesh`, and emits `Contact`s."""

    def prepare(self) -> None:
        tree = tree_of(meshes("cube"))
        nearest_point(tree, np.zeros(3), np.ones(3), 1.0)
        cast_segments(tree, np.zeros((0, 3)), np.zeros((0, 3)))

    def process(self, dt: float) -> None:
        world, solid, collider = self.world, self.world.columns(Solid), self.world.columns(Collider)
        movers = world.rows(Solid, Collider, Body, Transform)
        movers, walls = movers[solid.mass[movers] > 0], world.rows(SolidMesh, CollisionMesh, Collider, Transform)
        at, velocity = world.columns(Transform).position, world.columns(Body).velocity
        own = collider.radius[movers] + math3d.length(velocity[movers]) * dt
        theirs = collider.radius[walls] + math3d.length(collider.box.take(walls, 0))
        here, there = at[movers], at.take(walls, 0)
        for n, k in np.argwhere(math3d.length(here[:, None] - there) < own[:, None] + theirs).tolist():
            if solid.mask[movers[n]] & collider.layers[walls[k]]:
                self._block(world.ids.item(movers[n]), world.ids.item(walls[k]), dt)

    def _block(self, mover: int, wall: int, dt: float) -> None:
        world = self.world
        pose, body, frame = world.get(mover, Transform), world.get(mover, Body), world.get(wall, Transform)
        tree = tree_of(meshes(world.get(wall, CollisionMesh).mesh or world.get(wall, Model).mesh))
        velocity = body.velocity - (world.get(wall, Body).velocity if world.has(wall, Body) else 0.0)
        centre, move = math3d.unrotate(frame.rotation, [pose.position - frame.position, velocity * dt])
        crossed = cast_segments(tree, (centre - move)[None] / frame.scale, move[None] / frame.scale)[0][0]
        if crossed <= 1:  # its centre went through: go back to just short of the surface
            centre = centre - move * (1.001 - crossed)
        radius = world.get(mover, Collider).radius
        distance, point = nearest_point(tree, centre, frame.scale, radius)
        if distance < radius:
            arm, normal = math3d.rotate(frame.rotation, np.array([point, math3d.normalize(centre - point)]))
            pose.position = frame.position + arm + normal * radius
            if (speed := -float(math3d.dot(velocity, normal))) > 0:
                body.velocity += normal * speed * (1 + world.get(mover, Solid).bounce)
                world.emit(Contact(mover, wall, frame.position + arm, normal, speed))


class SolidMeshPlugin(Plugin):
    """Serves `SolidMesh`."""

    requires = (SolidPlugin,)
    serves = {SolidMesh: SolidMeshSystem}
