"""The triangles of a world's walls and floors."""

import numpy as np

from engine import math3d
from engine.collision.bodies import RigidBody, Trigger
from engine.collision.meshes import CollisionMesh, mesh_codes
from engine.collision.shapes import Collider, sizes_of
from engine.content.library import meshes
from engine.ecs import World, code, name_of, row_of
from engine.kernel import Array
from engine.scene import Parent, Transform
from engine.scene.hierarchy import inherited, place_children


def static_triangles(world: World) -> Array:
    """Those of every static `RigidBody`, in the world's frame, as `NavMesh.bake` takes them.

    What has been despawned in this tick is left out.
    """
    place_children(world, world.rows(Parent, Transform))
    owners, pose = inherited(world, np.union1d(world.rows(RigidBody), world.rows(Trigger))), world.columns(Transform)
    fixed = world.entities(RigidBody, without=Trigger)
    fixed = fixed[world.columns(RigidBody).kind[world.rows(RigidBody, without=Trigger)] == code("static")]
    going = inherited(world, row_of(np.array(sorted(world._doomed), np.int64)))  # at the end of this tick
    found = [np.zeros((0, 3, 3))]
    for row in np.union1d(world.rows(Collider, Transform), world.rows(CollisionMesh, Transform)).tolist():
        if owners[row] < 0 or going[row] >= 0 or world.ids[owners[row]] not in fixed:
            continue
        if world.has(world.ids.item(row), CollisionMesh):
            own = meshes(name_of(mesh_codes(world, np.array([row])).item()), world.assets).triangles * pose.scale[row]
        else:
            (radius,), (box,) = sizes_of(world, np.array([row]))
            own = (
                meshes("cube").triangles * 2 * (box + radius) if box.any() else meshes("sphere").triangles * 2 * radius
            )
        found.append(math3d.rotate(pose.rotation[row], own) + pose.position[row])
    return np.concatenate(found)
