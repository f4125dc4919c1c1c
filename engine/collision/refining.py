"""Tries the touches of rough shapes against their meshes' triangles. Compiled systems run this too."""

import numpy as np

from engine.collision.meshes import (
    CollisionMesh,
    Tree,
    cast_spheres,
    code_at,
    mesh_codes,
    mesh_columns,
    tree_at,
    tree_of,
)
from engine.collision.paths import Paths, Table, Wholes
from engine.collision.shapes import shape_columns
from engine.content.library import meshes
from engine.ecs import World, name_of
from engine.kernel import Array, kernel, pure
from engine.kernel.marks import repeatable
from engine.math3d import compiled as m


@pure
@kernel
def _one_row_for_each_mesh(table: Array, names: tuple[Array, ...]) -> Wholes:
    """Of the rough shapes that are touched."""
    rows, count = np.empty(len(table), np.int64), 0
    for n in range(len(table)):
        row = int(table[n, 1])
        is_new = names[0][row]
        for other in rows[: count if is_new else 0]:
            is_new &= code_at(names, other) != code_at(names, row)
        rows[count] = row
        count += is_new
    return rows[:count]


@repeatable
@kernel
def _refine(
    tree: Tree, sample: int, names: tuple[Array, ...], table: Array, columns: tuple[Array, ...], dt: float, paths: Paths
) -> None:
    """Give the touches of all that have the mesh of the row `sample` their times and normals on it."""
    _, position, rotation, scale, _, _, _, moving, velocity = columns
    places, count = np.empty(len(table), np.int64), 0
    for n in range(len(table)):
        places[count] = n
        count += names[0][int(table[n, 1])] and code_at(names, int(table[n, 1])) == code_at(names, sample)
    scales, starts, moves, radii = np.empty((count, 3)), np.empty((count, 3)), np.empty((count, 3)), np.empty(count)
    for n, place in enumerate(places[:count]):  # into each entity's own frame
        path, row = int(table[place, 0]), int(table[place, 1])
        turn, moved = m.quat(rotation, row), m.scale(m.vec(velocity, row), dt) if moving[row] else m.ZERO
        m.put(scales, n, m.vec(scale, row))
        m.put(starts, n, m.unrotate(turn, m.sub(m.vec(paths.starts, path), m.sub(m.vec(position, row), moved))))
        m.put(moves, n, m.unrotate(turn, m.sub(m.vec(paths.moves, path), moved)))
        radii[n] = paths.radii[path]
    times, normals = cast_spheres(tree, scales, starts, moves, radii, False)
    for n, place in enumerate(places[:count]):
        table[place, 2] = times[n]
        normal = m.rotate(m.quat(rotation, int(table[place, 1])), m.vec(normals, n))
        table[place, 3], table[place, 4], table[place, 5] = normal


def make_exact(world: World, dt: float, table: Table, paths: Paths) -> None:
    """A touch that proves to be none gets an infinite time."""
    if len(table) and len(world.rows(CollisionMesh)):
        for row in _one_row_for_each_mesh(table, mesh_columns(world)):
            _refine(tree_at(world, int(row)), int(row), mesh_columns(world), table, shape_columns(world), dt, paths)


def prepare_refining(world: World, rows: Array, paths: Paths) -> None:
    """Compile the kernels, and build the trees of these rows' meshes."""
    table, names = np.zeros((0, 6)), mesh_columns(world)
    _one_row_for_each_mesh(table, names)
    for name in {"cube", *map(name_of, mesh_codes(world, rows).tolist())}:
        _refine(tree_of(meshes(name, world.assets)), 0, names, table, shape_columns(world), 0.0, paths)
