"""A world's walls and floors."""

import numpy as np

from engine import math3d
from engine.collision.bodies import Body, Character, Ragdoll, RigidBody, Trigger, Visitor
from engine.collision.meshes import CollisionMesh, mesh_codes
from engine.collision.shapes import Collider, sizes_of
from engine.content.library import meshes
from engine.ecs import World, code, name_of, row_of
from engine.kernel import Array
from engine.scene import Parent, Transform
from engine.scene.hierarchy import inherited, place_children

_NOT_SCENERY = RigidBody, Body, Parent, Trigger, Character, Visitor, Ragdoll


def union(*rows: Array) -> Array:
    some = [found for found in rows if len(found)]
    return some[0] if len(some) == 1 else np.unique(np.concatenate([np.zeros(0, np.int64), *some]))


def scenery(world: World) -> Array:
    """The rows of the shapes that belong to nothing and that nothing moves. Each counts as a static body."""
    return union(*(world.rows(shape, Transform, without=_NOT_SCENERY) for shape in (Collider, CollisionMesh)))


def static_triangles(world: World) -> Array:
    """Those of every static `RigidBody` and lone shape, in the world's frame, as `NavMesh.bake` takes them.

    What has been despawned in this tick is left out.
    """
    place_children(world, world.rows(Parent, Transform))
    owners, pose = inherited(world, union(world.rows(RigidBody), world.rows(Trigger))), world.columns(Transform)
    bodies = world.rows(RigidBody, without=Trigger)
    shapes = union(world.rows(Collider, Transform), world.rows(CollisionMesh, Transform))
    is_fixed = np.isin(owners[shapes], bodies[world.columns(RigidBody).kind[bodies] == code("static")])
    going = inherited(world, row_of(np.array(sorted(world._doomed), np.int64)))  # at the end of this tick
    rows = union(shapes[is_fixed], scenery(world))
    found = [np.zeros((0, 3, 3))]
    for row in rows[going[rows] < 0].tolist():
        if world.has(world.ids.item(row), CollisionMesh):
            own = meshes(name_of(mesh_codes(world, np.array([row])).item()), world.assets).triangles * pose.scale[row]
            own = own[:, ::-1] if pose.scale[row].prod() < 0 else own  # a mirrored solid still faces outward
        else:
            (radius,), (box,) = sizes_of(world, np.array([row]))
            own = (
                meshes("cube").triangles * 2 * (box + radius) if box.any() else meshes("sphere").triangles * 2 * radius
            )
        found.append(math3d.rotate(pose.rotation[row], own) + pose.position[row])
    return np.concatenate(found)
