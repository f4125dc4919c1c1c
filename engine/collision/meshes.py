"""Exact hits on triangles, through a tree of boxes, for entities whose sphere is too rough a shape."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.content.mesh import Mesh
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.scene.visuals import MaybeMesh

_LEAF = 4  # triangles


@dataclass
class CollisionMesh:
    """A sweep that touches the entity's Collider then has its centre line tested against these triangles.

    With no `mesh`, the Model's own is used. The Collider must be large enough to hold it.
    """

    mesh: MaybeMesh = ""


class Tree(NamedTuple):
    """A complete binary tree: node n has children 2n and 2n + 1, and the second half of the nodes are leaves."""

    boxes: Array
    corners: Array  # (3 * triangles, 3), in leaf order


@functools.lru_cache(256)
def tree_of(mesh: Mesh) -> Tree:
    depth = int(np.ceil(np.log2(max(len(mesh.triangles) / _LEAF, 1))))
    triangles = mesh.triangles[np.linspace(0, len(mesh.triangles) - 1, _LEAF << depth).round().astype(int)]
    for level in range(depth):  # halve each node's triangles across their longest side
        groups = triangles.reshape(1 << level, -1, 3, 3)
        centres = groups.mean(axis=2)
        longest = np.ptp(centres, axis=1).argmax(axis=1)
        order = np.take_along_axis(centres, longest[:, None, None], 2)[..., 0].argsort(axis=1, kind="stable")
        triangles = np.take_along_axis(groups, order[..., None, None], 1)
    levels = [triangles.reshape(1 << level, -1, 3) for level in (0, *range(depth + 1))]  # node 0 is unused
    boxes = np.concatenate([np.hstack([level.min(axis=1) - 1e-9, level.max(axis=1) + 1e-9]) for level in levels])
    return Tree(boxes, np.ascontiguousarray(triangles.reshape(-1, 3)))


@kernel
def _enters(boxes: Array, node: int, start: m.V, move: m.V, before: float) -> bool:
    near, far = 0.0, before
    for axis in range(3):
        if move[axis] == 0.0:
            if not boxes[node, axis] <= start[axis] <= boxes[node, axis + 3]:
                return False
        else:
            a, b = (boxes[node, axis] - start[axis]) / move[axis], (boxes[node, axis + 3] - start[axis]) / move[axis]
            near, far = max(near, min(a, b)), min(far, max(a, b))
    return near <= far


@kernel
def cast_segments(tree: Tree, starts: Array, moves: Array) -> tuple[Array, Array]:
    """For each segment, the share at which it first meets a triangle (or inf), and the normal that faces it."""
    times, normals = np.full(len(starts), np.inf), np.zeros((len(starts), 3))
    leaves, stack = len(tree.boxes) // 2, np.empty(64, np.int64)
    for n in range(len(starts)):
        start, move = m.vec(starts, n), m.vec(moves, n)
        stack[0], height = 1, 1
        while height:
            height -= 1
            node = stack[height]
            if not _enters(tree.boxes, node, start, move, min(times[n], 1.0)):
                continue
            if node < leaves:
                stack[height], stack[height + 1] = 2 * node, 2 * node + 1
                height += 2
                continue
            for corner in range((node - leaves) * _LEAF * 3, (node - leaves + 1) * _LEAF * 3, 3):
                a = m.vec(tree.corners, corner)
                ab, ac = m.sub(m.vec(tree.corners, corner + 1), a), m.sub(m.vec(tree.corners, corner + 2), a)
                normal, offset = m.cross(ab, ac), m.sub(start, a)
                facing, side = -m.dot(move, normal), m.cross(offset, move)
                if facing == 0.0:
                    continue
                u, v, time = m.dot(ac, side) / facing, -m.dot(ab, side) / facing, m.dot(offset, normal) / facing
                if min(u, v, 1 - u - v) >= -1e-9 and 0.0 <= time <= 1.0 and time < times[n]:  # no slipping by edges
                    times[n] = time
                    m.put(normals, n, m.scale(m.unit(normal), 1.0 if facing > 0 else -1.0))
    return times, normals
