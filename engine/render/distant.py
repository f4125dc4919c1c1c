"""Simpler versions of an animated model that has none of its own, for where the difference is under a pixel or so."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.collision.meshes import make_tree, nearest_point
from engine.content.mesh import Mesh, Part
from engine.kernel import Array
from engine.render.packing import LEVEL_STEP

_FEWEST = 60  # triangles
_SAMPLES = 150


class Distant(NamedTuple):
    levels: list[Mesh]
    error: float  # by which the first strays, in radii; each next one does by `LEVEL_STEP` times more at most


def distant_levels(mesh: Mesh) -> Distant:
    import fast_simplification  # type: ignore[import-untyped]

    places = np.concatenate([part.positions for part in mesh.parts])
    points, firsts, welded = np.unique(places, axis=0, return_index=True, return_inverse=True)
    starts = np.cumsum([0, *(len(part.positions) for part in mesh.parts)])
    faces = welded[np.concatenate([part.faces + start for part, start in zip(mesh.parts, starts)])]
    levels, error, count = list[Mesh](), 0.0, len(faces) / LEVEL_STEP
    while count >= _FEWEST and all(map(_can_be_simplified, mesh.parts)):
        collapses = fast_simplification.simplify(points, faces, target_count=int(count), return_collapses=True)[2]
        stand_ins = firsts[_stand_ins(points, collapses)][welded]
        parts = [_welded(mesh, part, stand_ins[start:end]) for part, start, end in zip(mesh.parts, starts, starts[1:])]
        if not (level := Mesh(parts, rig=mesh.rig)).parts:
            break
        error = max(error, _straying(points, level) / mesh.bounds[1] / LEVEL_STEP ** len(levels))
        levels.append(level)
        count /= LEVEL_STEP
    return Distant(levels, error)


def _can_be_simplified(part: Part) -> bool:
    assert part.skin
    return not part.skin.target_count and part.skin.joints.shape[1] == 4 and part.material.primitive == "triangles"


def _stand_ins(points: Array, collapses: Array) -> Array:
    """For each vertex, one of those that it is merged with. Taking the outermost keeps a thin limb from shrinking."""
    groups = np.arange(len(points))
    for kept, gone in collapses[::-1].tolist():
        groups[gone] = groups[kept]
    order = np.lexsort((math3d.length(points - points.mean(axis=0)), groups))
    chosen = np.zeros(len(points), np.int64)
    chosen[groups[order]] = order
    return chosen[groups]


def _welded(mesh: Mesh, part: Part, stand_ins: Array) -> Part:
    """Each vertex keeps its looks, and takes the place and the bones of its stand-in among all the mesh's."""
    assert part.skin
    skins = [one.skin for one in mesh.parts if one.skin]
    positions, joints, weights = (np.concatenate([skin.arrays[n] for skin in skins])[stand_ins] for n in (0, 2, 3))
    at_rest = np.concatenate([one.positions for one in mesh.parts])[stand_ins]
    moved = replace(
        part, positions=at_rest, skin=replace(part.skin, positions=positions, joints=joints, weights=weights)
    )
    a, b, c = stand_ins[part.faces].T
    used, faces = np.unique(part.faces[(a != b) & (b != c) & (a != c)], return_inverse=True)
    return moved.picked(used, faces)


def _straying(points: Array, level: Mesh) -> float:
    tree, size = make_tree(level.triangles, is_sorted=True), np.ones(3)
    sample = points[:: len(points) // _SAMPLES + 1]
    return float(np.percentile([nearest_point(tree, point, size, math.inf)[0] for point in sample], 90))
