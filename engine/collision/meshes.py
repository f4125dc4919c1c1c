"""Exact hits on triangles, through a tree of boxes, for entities whose sphere is too rough a shape."""

import math
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.content.library import meshes
from engine.content.mesh import LiveMesh, Mesh, per_mesh
from engine.ecs import World, name_of
from engine.ecs.entities import per_world
from engine.errors import EngineError
from engine.kernel import Array, in_place, kernel, pure
from engine.math3d import compiled as m
from engine.scene.visuals import MaybeMesh, Model

_LEAF = 4  # triangles


@dataclass
class CollisionMesh:
    """Exact triangles, which follow the Transform's scale. With no `mesh`, the Model's own is used.

    They need no Collider. Beside one, which must hold them, only a sweep that touches it is tested against them.
    """

    mesh: MaybeMesh = ""
    convex: bool = False  # a rigid body uses the smallest convex shape round it, which is quicker
    layers: int = 1  # where there is no Collider to give them

    @staticmethod
    def beside(model: str) -> "CollisionMesh":
        """The mesh `ship.collision.glb` if it lies beside the model `ship.glb`, or else the model itself."""
        meshes(model)
        file, settings = meshes.split(model)
        name = PurePosixPath(file)
        rough = name.with_suffix(f".collision{name.suffix}")
        found = model in meshes.files and meshes.files[model].path.with_name(rough.name).is_file()
        return CollisionMesh(f"{rough}{'?' * bool(settings)}{settings}" if found else model)

    @property
    def reach(self) -> float:
        """The radius of the smallest Collider that holds `mesh` at a scale of one."""
        return float(math3d.length(meshes(self.mesh).triangles).max())


@per_world
def mesh_columns(world: World) -> tuple[Array, ...]:
    own, model = world.columns(CollisionMesh), world.columns(Model)
    return world.present(CollisionMesh), own.mesh, world.present(Model), model.mesh


@in_place
@kernel(lean=True)
def code_at(names: tuple[Array, ...], row: int) -> int:
    """From `mesh_columns`, the code of the name of a row's collision mesh; or 0 if it has none."""
    _, own, has_a_model, models = names
    return own[row] if own[row] or not has_a_model[row] else models[row]


@kernel
def _codes_at(names: tuple[Array, ...], rows: Array) -> Array:
    codes = np.empty(len(rows), np.int64)
    for n, row in enumerate(rows):
        codes[n] = code_at(names, row)
    return codes


def mesh_codes(world: World, rows: Array) -> Array:
    """The code of the name of each row's collision mesh."""
    codes = _codes_at(mesh_columns(world), np.array(rows, np.int64))
    if not codes.all() and len(lacking := rows[(codes == 0) & ~world.present(Model)[rows]]):
        advice = "a CollisionMesh needs a mesh of its own, or a Model on the same entity"
        raise EngineError(f"entity {world.ids[lacking[0]]}: {advice}")
    return codes


class Tree(NamedTuple):
    """A complete binary tree: node n has children 2n and 2n + 1, and the second half of the nodes are leaves."""

    boxes: Array
    corners: Array  # (3 * triangles, 3), in leaf order


@per_mesh
def tree_of(mesh: Mesh) -> Tree:
    return make_tree(mesh.triangles, is_sorted=True)


class _Trees:
    """Those that one world has asked for, by the codes of their names."""

    def __init__(self) -> None:
        self.by_code: dict[int, Tree] = {}
        self.version = 0  # of `meshes`, when they were found


@per_world
def _trees(_: World) -> _Trees:
    return _Trees()


def tree_at(world: World, row: int) -> Tree:
    """That of the row's collision mesh."""
    code, kept = int(code_at(mesh_columns(world), row)), _trees(world)
    return kept.by_code[code] if kept.version == meshes.version and code in kept.by_code else _find_tree(world, row)


@pure
def _find_tree(world: World, row: int) -> Tree:
    code, kept = mesh_codes(world, np.array([row])).item(), _trees(world)
    mesh = meshes(name_of(code), world.assets)
    tree = tree_of(mesh)
    if kept.version != meshes.version:
        kept.by_code.clear()
        kept.version = meshes.version
    if not isinstance(mesh, LiveMesh) and "#" not in name_of(code):  # a piece is renewed with its whole model
        kept.by_code[code] = tree
    return tree


def make_tree(triangles: Array, *, is_sorted: bool = False) -> Tree:
    """Sorting the triangles by place pays only if the tree is used many times."""
    depth = (max(-(-len(triangles) // _LEAF), 1) - 1).bit_length()
    triangles = triangles[np.linspace(0, len(triangles) - 1, _LEAF << depth).round().astype(int)]
    for level in range(depth * is_sorted):  # halve each node's triangles across their longest side
        groups = triangles.reshape(1 << level, -1, 3, 3)
        centres = groups.mean(axis=2)
        longest = np.ptp(centres, axis=1).argmax(axis=1)
        order = np.take_along_axis(centres, longest[:, None, None], 2)[..., 0].argsort(axis=1, kind="stable")
        triangles = np.take_along_axis(groups, order[..., None, None], 1)
    levels = [triangles.reshape(1 << level, -1, 3) for level in (0, *range(depth + 1))]  # node 0 is unused
    boxes = np.concatenate([np.hstack([level.min(axis=1) - 1e-9, level.max(axis=1) + 1e-9]) for level in levels])
    return Tree(boxes, np.ascontiguousarray(triangles.reshape(-1, 3)))


@kernel(lean=True)
def _on_edge(point: m.V, a: m.V, b: m.V) -> m.V:
    way = m.sub(b, a)
    return m.along(a, way, min(max(m.dot(m.sub(point, a), way) / max(m.dot(way, way), 1e-300), 0.0), 1.0))


@kernel(lean=True)
def _on_triangle(point: m.V, a: m.V, b: m.V, c: m.V) -> m.V:
    """The point of a triangle that is nearest to `point`."""
    normal = m.unit(m.cross(m.sub(b, a), m.sub(c, a)))
    best = a
    over = True
    for start, end in ((a, b), (b, c), (c, a)):
        over &= m.dot(m.cross(m.sub(end, start), m.sub(point, start)), normal) > 0.0
        edge = _on_edge(point, start, end)
        if m.length(m.sub(edge, point)) < m.length(m.sub(best, point)):
            best = edge
    return m.along(point, normal, -m.dot(m.sub(point, a), normal)) if over else best


@kernel(lean=True)
def _stretched(corners: Array, n: int, scale: m.V) -> m.V:
    return corners[n, 0] * scale[0], corners[n, 1] * scale[1], corners[n, 2] * scale[2]


@kernel
def nearest_point(tree: Tree, to: Array, size: Array, within: float) -> tuple[float, m.V]:
    """The distance and the nearest point of the mesh at this scale. The distance is `within` if none is nearer."""
    point = (to[0], to[1], to[2])
    best = m.ZERO
    leaves = len(tree.boxes) // 2
    stack = [1]
    scale = size[0], size[1], size[2]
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


@kernel(lean=True)
def _enters(boxes: Array, node: int, scale: m.V, start: m.V, move: m.V, radius: float, before: float) -> bool:
    near, far = 0.0, before
    for axis in range(3):
        a, b = boxes[node, axis] * scale[axis], boxes[node, axis + 3] * scale[axis]
        low, high = min(a, b) - radius - start[axis], max(a, b) + radius - start[axis]
        if move[axis] != 0.0:
            a, b = low / move[axis], high / move[axis]
            near, far = max(near, min(a, b)), min(far, max(a, b))
        elif low > 0.0 or high < 0.0:
            return False
    return near <= far


@kernel(lean=True)
def _nears(offset: m.V, move: m.V, radius: float) -> float:
    """The share of `move` after which a point at `offset`, outside `radius` of the origin, comes within it."""
    speed, closing = m.dot(move, move), -m.dot(offset, move)
    if closing <= 0.0:
        return np.inf
    closest = m.along(offset, move, closing / speed)  # squaring a long offset instead would lose a grazing hit
    spare = radius * radius - m.dot(closest, closest)
    return max(closing / speed - math.sqrt(spare / speed), 0.0) if spare >= 0.0 else np.inf


@kernel(lean=True)
def _meets(start: m.V, move: m.V, radius: float, a: m.V, b: m.V, c: m.V) -> tuple[float, m.V]:
    """When a sphere that starts clear of a triangle first touches its face, an edge or a corner; and the normal."""
    ab, ac = m.sub(b, a), m.sub(c, a)
    across = m.cross(ab, ac)
    facing, normal = -m.dot(move, across), m.unit(across)
    if facing != 0.0:
        normal = normal if facing > 0.0 else m.scale(normal, -1.0)
        offset = m.along(m.sub(start, a), normal, -radius)
        side = m.cross(offset, move)
        u = m.dot(ac, side) / facing
        v = -m.dot(ab, side) / facing
        time = m.dot(offset, across) / facing
        if min(u, v, 1 - u - v) >= -1e-9 and time >= 0.0:  # the slack lets nothing slip between two faces
            return time, normal
    first = np.inf
    if radius > 0.0:
        for corner, end in ((a, b), (b, c), (c, a)):
            offset, way = m.sub(start, corner), m.unit(m.sub(end, corner))
            time = _nears(m.along(offset, way, -m.dot(offset, way)), m.along(move, way, -m.dot(move, way)), radius)
            if time < first and 0.0 <= m.dot(m.along(offset, move, time), way) <= m.length(m.sub(end, corner)):
                first = time
            first = min(first, _nears(offset, move, radius))
    if first > 1.0:
        return np.inf, normal
    centre = m.along(start, move, first)
    return first, m.unit(m.sub(centre, _on_triangle(centre, a, b, c)))


@kernel
def cast_spheres(
    tree: Tree, scales: Array, starts: Array, moves: Array, radii: Array, may_leave: bool
) -> tuple[Array, Array]:
    """For each moving sphere, the share at which it first meets the mesh at its scale (or inf), and the normal.

    One that touches a triangle already meets it at 0; or with `may_leave`, only if it is going further in.
    """
    times, normals = np.full(len(starts), np.inf), np.zeros((len(starts), 3))
    leaves, stack = len(tree.boxes) // 2, np.empty(64, np.int64)
    for n in range(len(starts)):
        scale = m.vec(scales, n)
        start = m.vec(starts, n)
        move = m.vec(moves, n)
        radius = radii[n]
        stack[0], height = 1, 1
        while height:
            height -= 1
            node = stack[height]
            if not _enters(tree.boxes, node, scale, start, move, radius, min(times[n], 1.0)):
                continue
            if node < leaves:
                stack[height], stack[height + 1] = 2 * node, 2 * node + 1
                height += 2
                continue
            for corner in range((node - leaves) * _LEAF * 3, (node - leaves + 1) * _LEAF * 3, 3):
                a, b = _stretched(tree.corners, corner, scale), _stretched(tree.corners, corner + 1, scale)
                c = _stretched(tree.corners, corner + 2, scale)
                away = m.sub(start, _on_triangle(start, a, b, c)) if radius > 0.0 else m.ZERO
                if m.length(away) < radius:
                    normal = m.unit(away if away != m.ZERO else m.cross(m.sub(b, a), m.sub(c, a)))
                    time = np.inf if may_leave and m.dot(normal, move) > -1e-12 else 0.0
                else:
                    time, normal = _meets(start, move, radius, a, b, c)
                if time <= 1.0 and time < times[n]:
                    times[n] = time
                    m.put(normals, n, normal)
    return times, normals
