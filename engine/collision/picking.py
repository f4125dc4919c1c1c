"""Which model a ray meets, by the triangles that are drawn. It needs no colliders."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision.meshes import Tree, cast_spheres, make_tree, tree_of
from engine.collision.sweeps import RayHit
from engine.content.library import meshes
from engine.ecs import World, name_of
from engine.kernel import Array
from engine.kernel.marks import pure
from engine.scene import Model, Transform
from engine.scene.hierarchy import shown_rows


@pure
def pick(
    world: World, origin: ArrayLike, direction: ArrayLike, distance: float = 1e5, *, layers: int = -1
) -> RayHit | None:
    """The first visible `Model` along a ray. An animated one is taken as it is posed."""
    model = world.columns(Model)
    pose = world.columns(Transform)
    rows = shown_rows(world, Model)
    rows = rows[model.visible[rows] & ~model.additive[rows] & (model.layers[rows] & layers != 0)]
    start, way, best = np.asarray(origin, np.float64), math3d.normalize(direction), None
    for tree, these in _trees_near(world, rows, start, way):
        turns = pose.rotation[these]
        starts = math3d.unrotate(turns, start - pose.position[these])
        moves = math3d.unrotate(turns, way * distance)
        times, normals = cast_spheres(tree, pose.scale[these], starts, moves, np.zeros(len(these)), False)
        if (far := float(times[n := times.argmin()] * distance)) < (best.distance if best else np.inf):
            best = RayHit(world.ids.item(these[n]), far, start + way * far, math3d.rotate(turns[n], normals[n]))
    return best


def _trees_near(world: World, rows: Array, start: Array, way: Array) -> Iterator[tuple[Tree, Array]]:
    """The triangles of the models that the line may meet, with the rows that share them."""
    from engine.animation import Animator, MorphWeights
    from engine.animation.poses import poser_of

    pose, codes, poser = world.columns(Transform), world.columns(Model).mesh[rows], poser_of(world)
    misses = math3d.length(math3d.cross(pose.position[rows] - start, way))
    sizes = np.abs(pose.scale[rows]).max(axis=1)
    animators, morphs = (poser.owners(world, rows, cls) for cls in (Animator, MorphWeights))
    for code in np.unique(codes).tolist():
        mesh = meshes(name_of(code), world.assets)
        radius = math3d.length(mesh.bounds[0]) + mesh.bounds[1]
        is_posed = ((animators >= 0) | (morphs >= 0)) & bool(mesh.rig)
        if mesh.parts and len(still := rows[(codes == code) & ~is_posed & (misses <= radius * sizes)]):
            yield tree_of(mesh), still
        if mesh.rig and len(these := np.flatnonzero((codes == code) & is_posed)):
            reaches = poser.reaches(world, mesh, animators[these])
            for n in these[(misses[these] <= reaches * sizes[these]) | (morphs[these] >= 0)].tolist():
                yield make_tree(poser.posed_mesh(world, rows[n]).triangles), rows[n : n + 1]
