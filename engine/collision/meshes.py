"""Exact hits on triangles, through a tree of boxes, for entities whose sphere is too rough a shape."""

import functools
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.content.library import meshes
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

    @staticmethod
    def beside(model: str) -> "CollisionMesh":
        """The mesh `ship.collision.glb` if it lies beside the model `ship.glb`, or else the model itself."""
        meshes(model)
        name = PurePosixPath(model)
        rough = name.with_suffix(f".collision{name.suffix}")
        found = model in meshes.files and meshes.files[model].path.with_name(rough.name).is_file()
        return CollisionMesh(str(rough) if found else model)

    @property
    def reach(self) -> float:
        """The radius of the smallest Collider that holds `mesh` at a scale of one."""
        return float(math3d.length(meshes(self.mesh).triangles).max())


class Tree(NamedTuple):
    """A complete binary tree: node n has children 2n and 2n + 1, and the second half of the nodes are leaves."""

    boxes: Array
    corners: Array  # (3 * triangles, 3), in leaf order


@functools.lru_cache(256)
def tree_of(mesh: Mesh) -> Tree:
    depth = (max(-(-len(mesh.triangles) // _LEAF), 1) - 1).bit_length()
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


@kernel
def _on_edge(point: m.V, a: m.V, b: m.V) -> m.V:
    way = m.sub(b, a)
    return m.along(a, way, min(max(m.dot(m.sub(point, a), way) / max(m.dot(way, way), 1e-300), 0.0), 1.0))


@kernel
def _on_triangle(point: m.V, a: m.V, b: m.V, c: m.V) -> m.V:
    """The point of a triangle that is nearest to `point`."""
    normal, best, over = m.unit(m.cross(m.sub(b, a), m.sub(c, a))), a, True
    for start, end in ((a, b), (b, c), (c, a)):
        over &= m.dot(m.cross(m.sub(end, start), m.sub(point, start)), normal) > 0.0
        edge = _on_edge(point, start, end)
        if m.length(m.sub(edge, point)) < m.length(m.sub(best, point)):
            best = edge
    return m.along(point, normal, -m.dot(m.sub(point, a), normal)) if over else best


@kernel
def _stretched(corners: Array, n: int, scale: Array) -> m.V:
    return corners[n, 0] * scale[0], corners[n, 1] * scale[1], corners[n, 2] * scale[2]


@kernel
def nearest_point(tree: Tree, to: Array, scale: Array, within: float) -> tuple[float, m.V]:
    """The distance and the nearest point of the mesh at this scale. The distance is `within` if none is nearer."""
    point, best, leaves, stack = (to[0], to[1], to[2]), m.ZERO, len(tree.boxes) // 2, [1]
    while stack:
        node, square = stack.pop(), 0.0
        for axis in range(3):
            a, b = tree.boxes[node, axis] * scale[axis], tree.boxes[node, axis + 3] * scale[axis]
            square += max(min(a, b) - point[axis], point[axis] - max(a, b), 0.0) ** 2
        if square >= within * within:
            continue
        if node < leaves:
            stack.append(2 * node)
            stack.append(2 * node + 1)
            continue
        for n in range((node - leaves) * _LEAF * 3, (node - leaves + 1) * _LEAF * 3, 3):
            first, second = _stretched(tree.corners, n, scale), _stretched(tree.corners, n + 1, scale)
            found = _on_triangle(point, first, second, _stretched(tree.corners, n + 2, scale))
            if m.length(m.sub(found, point)) < within:
                within, best = m.length(m.sub(found, point)), found
    return within, best
