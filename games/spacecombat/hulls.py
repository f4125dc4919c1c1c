"""Fighters meet one another by their collision meshes, so that two can pass wing over wing."""

import numpy as np

from engine import Array, Body, Transform, World, math3d, system
from engine.collision import Collider, CollisionMesh, Contact, Solid, SolidPlugin, sweep
from engine.content import Mesh, meshes, per_mesh
from engine.ecs import uncompiled
from engine.kits.combat import CrashDamagePlugin, ProjectilePlugin


@per_mesh
def _outline(mesh: Mesh) -> tuple[Array, Array]:
    """A mesh's corners, and the pairs of them that are its edges."""
    corners, faces = np.unique(mesh.triangles.reshape(-1, 3), axis=0, return_inverse=True)
    sides = np.column_stack([faces.ravel(), np.roll(faces.reshape(-1, 3), 1, axis=1).ravel()])
    return corners, np.unique(np.sort(sides, axis=1), axis=0)


def _touch(world: World, ship: int, other: int, move: Array) -> Array:
    """The points at which `ship`'s edges cross `other`, or at which its corners did in making this move past it."""
    pose, (corners, edges) = world.get(ship, Transform), _outline(meshes(world.get(ship, CollisionMesh).mesh))
    points = pose.position + math3d.rotate(pose.rotation, corners * pose.scale)
    starts = np.vstack([points[edges[:, 0]], points - move])
    hits = sweep(
        world,
        starts,
        np.vstack([points[edges[:, 1]], points]) - starts,
        mask=world.get(other, Collider).layers,
        ignore=ship,
    )
    return hits.point[hits.entity == other]


@system(phase="collision", after=SolidPlugin, before=(ProjectilePlugin, CrashDamagePlugin))
def meet_hulls(world: World, dt: float) -> None:
    """Bounces apart two fighters whose meshes touch, and emits their `Contact`."""
    for ship, (pose, hull, _, _, _) in world.query(Transform, Collider, Solid, CollisionMesh, Body):
        for other, (place, shape, _, _, _) in world.query(Transform, Collider, Solid, CollisionMesh, Body):
            if ship < other and math3d.length(place.position - pose.position) < hull.radius + shape.radius:
                _meet(world, ship, other, dt)


@uncompiled
def _meet(world: World, ship: int, other: int, dt: float) -> None:
    normal = math3d.normalize(world.get(ship, Transform).position - world.get(other, Transform).position)
    closing = world.get(ship, Body).velocity - world.get(other, Body).velocity
    points = np.vstack([_touch(world, ship, other, closing * dt), _touch(world, other, ship, -closing * dt)])
    if not len(points):
        return
    speed, solids = max(-float(math3d.dot(closing, normal)), 0.0), [world.get(e, Solid) for e in (ship, other)]
    mass, bounce = solids[0].mass + solids[1].mass, max(solid.bounce for solid in solids)
    for entity, share in ((ship, solids[1].mass / mass), (other, -solids[0].mass / mass)):
        world.get(entity, Body).velocity += normal * speed * (1 + bounce) * share
        world.get(entity, Transform).position += normal * (speed * dt + 0.3) * share  # so that they do not stick
    world.emit(Contact(ship, other, points[0], normal, speed))
