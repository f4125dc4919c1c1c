"""Which model a ray meets, by the triangles that are drawn. It needs no colliders."""

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision.meshes import cast_spheres, tree_of
from engine.collision.sweeps import RayHit
from engine.content.library import meshes
from engine.ecs import World, name_of
from engine.kernel.marks import pure
from engine.scene import Model, Transform
from engine.scene.hierarchy import shown_rows


@pure
def pick(
    world: World, origin: ArrayLike, direction: ArrayLike, distance: float = 1e5, *, layers: int = -1
) -> RayHit | None:
    """The first visible `Model` along a ray. An animated one is taken as it stands at rest."""
    model = world.columns(Model)
    pose = world.columns(Transform)
    rows = shown_rows(world, Model)
    rows = rows[model.visible[rows] & ~model.additive[rows] & (model.layers[rows] & layers != 0)]
    way, best = math3d.normalize(direction), None
    for code in np.unique(model.mesh[rows]).tolist():
        mesh, these = meshes(name_of(code), world.assets), rows[model.mesh[rows] == code]
        reach = (math3d.length(mesh.bounds[0]) + mesh.bounds[1]) * np.abs(pose.scale[these]).max(axis=1)
        these = these[math3d.length(math3d.cross(pose.position[these] - np.asarray(origin), way)) <= reach]
        if not len(these) or not mesh.parts:
            continue
        turns = pose.rotation[these]
        starts = math3d.unrotate(turns, np.subtract(origin, pose.position[these]))
        moves = math3d.unrotate(turns, way * distance)
        times, normals = cast_spheres(tree_of(mesh), pose.scale[these], starts, moves, np.zeros(len(these)), False)
        if (far := float(times[n := times.argmin()] * distance)) < (best.distance if best else np.inf):
            best = RayHit(world.ids.item(these[n]), far, np.add(origin, way * far), math3d.rotate(turns[n], normals[n]))
    return best
