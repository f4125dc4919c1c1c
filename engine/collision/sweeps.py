"""What moving spheres and rays hit first. Whole paths are tested, so nothing tunnels at any speed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.collision.bodies import Character, Trigger
from engine.collision.broad_phase import WORTH_KEEPING, Filed, bare_meshes, file_shapes
from engine.collision.grid import Grid, by_place, grown, overlapping, scratch
from engine.collision.meshes import CollisionMesh
from engine.collision.nearby import near_box, widened
from engine.collision.paths import Floats, Paths, Table, Wholes
from engine.collision.prefilter import mark_space, prefilter
from engine.collision.refining import make_exact, prepare_refining
from engine.collision.shapes import Collider, first_touch, gathered, shape_columns, swept_boxes
from engine.ecs import NOBODY, Entity, Vec3, World
from engine.ecs.entities import ROW_MASK
from engine.kernel import Array, column, in_parallel, kernel
from engine.kernel.marks import pure
from engine.math3d import compiled as m
from engine.scene.transform import Transform
from engine.scene.visuals import Model

_CELLS_IN_A_PIECE = 30  # roughly how many the box round one cell's length of a path meets
_WORTH_A_GRID = 30_000  # paths times shapes; for fewer, each path is simply tried against each shape
_WORTH_SORTING = 20_000  # sweeps; among as many shapes, they then find most of what they need in the processor's cache


class Hits(NamedTuple):
    """One row for each sweep that hit something, earliest first."""

    sweep: Wholes  # which of the sweeps
    entity: Wholes
    time: Floats  # as a share of the move
    point: Table
    normal: Table


_NO_HITS = Hits(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0), np.zeros((0, 3)), np.zeros((0, 3)))


class RayHit(NamedTuple):
    """Where a ray met a collider."""

    entity: Entity
    distance: float
    point: Vec3
    normal: Vec3


@kernel(lean=True)
def _pieces(grid: Grid, start: m.V, move: m.V, radius: float) -> tuple[float, float, int]:
    """A long path is looked up piece by piece where it crosses the grid: from, to, and in how many pieces."""
    longest = max(abs(move[0]), abs(move[1]), abs(move[2]))
    if longest < 3 * grid.cell:
        return 0.0, 1.0, 0
    near = 0.0
    far = 1.0
    margin = grid.reach + radius
    for axis in range(3):
        if move[axis] != 0.0:
            a = (grid.bounds[axis] - margin - start[axis]) / move[axis]
            b = (grid.bounds[axis + 3] + margin - start[axis]) / move[axis]
            near, far = max(near, min(a, b)), min(far, max(a, b))
    count = (far - near) * longest / grid.cell
    return near, far, int(count) if 0 < count < len(grid.items) / _CELLS_IN_A_PIECE else 0


@kernel(threads=True)
def _touches(filed: Filed, rough: Array, paths: Paths, order: Array, every: bool) -> Array:
    """Rows of sweep, row, time and normal: the first touch of a plain shape, and every touch of a rough one."""
    (grid, shapes, current), (starts, moves, radii, masks, ignore) = filed, paths
    found = scratch(grid)
    table = np.empty((2 * len(order) + 16, 6))
    count = 0
    for n in order:
        start = m.vec(starts, n)
        move = m.vec(moves, n)
        r = radii[n]
        first = -1
        near, far, pieces = _pieces(grid, start, move, r)
        begin = 0.0
        for piece in range(pieces + 2 if pieces else 1):  # the first and the last lie outside the grid's cells
            end = near + (far - near) * piece / pieces if piece <= pieces and pieces else 1.0
            a = m.along(start, move, begin)
            b = m.along(start, move, end)
            reach = r + 1e-6 * (pieces > 0)
            low = min(a[0], b[0]) - reach, min(a[1], b[1]) - reach, min(a[2], b[2]) - reach
            high = max(a[0], b[0]) + reach, max(a[1], b[1]) + reach, max(a[2], b[2]) + reach
            candidates = overlapping(grid, low, high, masks[n], found)
            while count + candidates >= len(table):
                table = grown(table, len(table))
            for k in range(candidates):
                other = found[k]
                if shapes.ids[other] == ignore[n] or not current[other]:
                    continue
                offset, closing = m.sub(start, m.vec(shapes.starts, other)), m.sub(move, m.vec(shapes.moves, other))
                turn = m.quat(shapes.rotations, other)
                box = m.vec(shapes.boxes, other)
                row = shapes.ids[other] & ROW_MASK
                time, normal = first_touch(offset, closing, turn, box, r + shapes.radii[other])
                if not begin <= time <= end:
                    continue
                if every or rough[row] or first < 0:
                    place, count = count, count + 1
                    first = first if every or rough[row] else place
                elif time < table[first, 2] or (time == table[first, 2] and row < table[first, 1]):
                    place = first
                else:
                    continue
                table[place, 0], table[place, 1], table[place, 2] = n, row, time
                table[place, 3], table[place, 4], table[place, 5] = normal
            if first >= 0 and table[first, 2] < end:
                break
            begin = end
    return table[:count]


def _all_touches(filed: Filed, rough: Array, paths: Paths, every: bool) -> Array:
    count, bits = len(paths.radii), mark_space(filed.grid, len(paths.radii))

    def touches(part: slice) -> Array:
        order = prefilter(bits, filed.grid.cell, paths.starts, paths.moves, paths.radii, part.start, part.stop)
        if min(len(order), len(filed.current)) < _WORTH_SORTING:
            return _touches(filed, rough, paths, order, every)
        order = by_place(paths.starts, order, filed.grid.cell)
        table = _touches(filed, rough, Paths(*(a.take(order, 0) for a in paths)), np.arange(len(order)), every)
        table[:, 0] = order[table[:, 0].astype(np.int64)]
        return table.take(np.argsort(table[:, 0].astype(np.uint32), kind="stable"), 0)

    return np.concatenate(in_parallel(touches, count, 1024))


@kernel
def _within_reach(rows: Array, columns: tuple[Array, ...], dt: float, paths: Paths) -> Array:
    """The colliders that may come into the box round all of the paths."""
    _, position, _, scale, radii, boxes, layers, _, velocity = columns
    low, high, mask = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf), 0
    for n in range(len(paths.radii)):
        for end in (m.vec(paths.starts, n), m.add(m.vec(paths.starts, n), m.vec(paths.moves, n))):
            low, high = widened(low, high, end, paths.radii[n])
        mask |= paths.masks[n]
    near, count = near_box(rows, (position, scale, radii, boxes), velocity, dt, low, high), 0
    for row in near:
        near[count] = row
        count += layers[row] & mask != 0
    return near[:count]


@pure
@kernel
def touches_of_few(rows: Array, columns: tuple[Array, ...], dt: float, rough: Array, paths: Paths) -> Table:
    """As `_touches`, straight from the world's columns, with no grid."""
    kept = _within_reach(rows, columns, dt, paths)
    shapes = gathered(kept, columns, dt)
    table = np.empty((len(paths.radii), 6))
    count = 0
    boxes = swept_boxes(shapes, 0.0)
    for n in range(len(paths.radii)):
        start = m.vec(paths.starts, n)
        move = m.vec(paths.moves, n)
        r = paths.radii[n]
        first = -1
        end = m.add(start, move)
        for other, row in enumerate(kept):
            close = True
            for axis in range(3):
                close &= boxes[other, axis] <= max(start[axis], end[axis]) + r
                close &= boxes[other, axis + 3] >= min(start[axis], end[axis]) - r
            if not close or not shapes.layers[other] & paths.masks[n] or shapes.ids[other] == paths.ignore[n]:
                continue
            offset, closing = m.sub(start, m.vec(shapes.starts, other)), m.sub(move, m.vec(shapes.moves, other))
            turn, box = m.quat(shapes.rotations, other), m.vec(shapes.boxes, other)
            time, normal = first_touch(offset, closing, turn, box, r + shapes.radii[other])
            if time <= 1.0 and (rough[row] or first < 0):
                table = grown(table, count)
                place = count
                count = count + 1
                first = first if rough[row] else place
            elif time <= 1.0 and time < table[first, 2]:
                place = first
            else:
                continue
            table[place, 0], table[place, 1], table[place, 2] = n, row, time
            table[place, 3], table[place, 4], table[place, 5] = normal
    return table[:count]


@kernel(lean=True)
def _usual_span(moves: Array, radii: Array) -> float:
    """The mean longest side of the boxes round the paths, judged from a sample."""
    sample, total = range(0, len(moves), len(moves) // 64 + 1), 0.0
    for n in sample:
        total += max(abs(moves[n, 0]), abs(moves[n, 1]), abs(moves[n, 2])) + 2 * radii[n]
    return total / max(len(sample), 1)


def signed(mask: int) -> int:
    """A mask of 64 bits, such as 0xFFFFFFFFFFFFFFFF, as a column of layers would hold it."""
    return int(mask) if mask <= 0x7FFF_FFFF_FFFF_FFFF else int(mask) % (1 << 63) - (1 << 63)


def _paths(starts: ArrayLike, moves: ArrayLike, radii: ArrayLike, mask: ArrayLike, ignore: ArrayLike) -> Paths:
    each = ((starts.size if isinstance(starts, np.ndarray) else np.size(starts)) // 3,)
    places = column(starts, (*each, 3)), column(moves, (*each, 3))
    masks = column(signed(mask) if isinstance(mask, int) else mask, each, np.int64)
    return Paths(*places, column(radii, each), masks, column(ignore, each, np.int64))


@pure
class Colliders:
    """All that queries can find, as it stands now. Its queries are those of the same names, less their first argument.

    Each of those looks at every collider to see whether it has moved. This does so once, for any number of queries.
    """

    def __init__(self, world: World, dt: float = 0.0, query_size: float = 0.0) -> None:
        self._world = world
        self._dt = dt
        self._filed = file_shapes(world, dt, query_size)

    @pure
    def sweep(
        self,
        starts: ArrayLike,
        moves: ArrayLike,
        radii: ArrayLike = 0.0,
        *,
        mask: ArrayLike = -1,
        ignore: ArrayLike = NOBODY,
    ) -> Hits:
        """The first shape that each moving sphere touches."""
        return self._hits(_paths(starts, moves, radii, mask, ignore))

    @pure
    def raycast(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        distance: float = 1e6,
        *,
        radius: float = 0.0,
        mask: int = -1,
        ignore: int = NOBODY,
    ) -> RayHit | None:
        """The first shape along a ray."""
        distance = min(distance, 1e9)
        hits = self.sweep(origin, math3d.normalize(direction) * distance, radius, mask=mask, ignore=ignore)
        if not len(hits.entity):
            return None
        return RayHit(int(hits.entity[0]), float(hits.time[0] * distance), hits.point[0], hits.normal[0])

    @pure
    def overlap(self, centre: ArrayLike, radius: float = 0.0, *, mask: int = -1, ignore: int = NOBODY) -> Array:
        """The ids of all whose shapes a sphere touches."""
        table = self._table(_paths(centre, 0.0, radius, mask, ignore), every=True)
        return self._world.ids[np.unique(table[table[:, 2] == 0, 1]).astype(np.int64)]

    def all_along(
        self, start: ArrayLike, move: ArrayLike, radius: float = 0.0, *, mask: int = -1
    ) -> list[tuple[int, float]]:
        """Every entity that one moving sphere touches, with the share of the move at which it does, earliest first."""
        table = self._table(_paths(start, move, radius, mask, NOBODY), every=True)
        table = table[np.lexsort((table[:, 1], table[:, 2]))]
        return [(self._world.ids.item(int(row)), share) for row, share in table[:, 1:3].tolist() if share <= 1]

    def _hits(self, paths: Paths) -> Hits:
        return _first_hits(self._world, paths, self._table(paths, every=False))

    def _table(self, paths: Paths, every: bool) -> Array:
        """Rows of sweep, row, time and normal."""
        world = self._world
        tables = [_all_touches(filed, world.present(CollisionMesh), paths, every) for filed in self._filed]
        table = tables[0] if len(tables) == 1 else np.concatenate(tables)
        make_exact(world, self._dt, table, paths)
        return table


def _first_hits(world: World, paths: Paths, table: Array) -> Hits:
    return _earliest(table, paths, world.ids) if _has_a_touch(table) else _NO_HITS


@pure
@kernel(lean=True)
def _has_a_touch(table: Array) -> bool:
    count = 0
    for n in range(len(table)):
        count += table[n, 2] <= 1
    return count > 0


@pure
@kernel
def _earliest(table: Array, paths: Paths, ids: Array) -> Hits:
    """Of two touches at the same time, that of the lower row counts."""
    firsts = np.full(len(paths.radii), -1)
    for n in range(len(table)):
        first = firsts[int(table[n, 0])]
        if table[n, 2] <= 1 and (first < 0 or (table[n, 2], table[n, 1]) < (table[first, 2], table[first, 1])):
            firsts[int(table[n, 0])] = n
    firsts = firsts[firsts >= 0]
    firsts = firsts[np.argsort(table[:, 2][firsts], kind="mergesort")]
    which, entities, times = np.empty_like(firsts), np.empty_like(firsts), np.empty(len(firsts))
    points, normals = np.empty((len(firsts), 3)), np.empty((len(firsts), 3))
    for n, first in enumerate(firsts):
        path, normal = int(table[first, 0]), (table[first, 3], table[first, 4], table[first, 5])
        which[n], entities[n], times[n] = path, ids[int(table[first, 1])], table[first, 2]
        centre = m.add(m.vec(paths.starts, path), m.scale(m.vec(paths.moves, path), times[n]))
        m.put(points, n, m.sub(centre, m.scale(normal, paths.radii[path])))
        m.put(normals, n, normal)
    return Hits(which, entities, times, points, normals)


@pure
def sweep(
    world: World,
    starts: ArrayLike,
    moves: ArrayLike,
    radii: ArrayLike = 0.0,
    *,
    mask: ArrayLike = -1,
    ignore: ArrayLike = NOBODY,
    dt: float = 0.0,
) -> Hits:
    """The first Collider, rigid body or character that each moving sphere touches. It passes through triggers.

    With `dt`, the sweeps are over the `dt` seconds just past, in which the targets moved too.
    """
    return sweep_paths(world, _paths(starts, moves, radii, mask, ignore), float(dt))


def are_few(world: World, paths: int) -> bool:
    """Whether each path may simply be tried against each collider."""
    count = len(colliders_of(world))
    is_small = count < WORTH_KEEPING and count * paths < _WORTH_A_GRID
    return is_small and not len(world.rows(Character)) and not len(bare_meshes(world))


def colliders_of(world: World) -> Array:
    return world.rows(Collider, Transform, without=Trigger)


@pure
def _sweep_many(world: World, paths: Paths, dt: float) -> Hits:
    return Colliders(world, dt, 2 * _usual_span(paths.moves, paths.radii))._hits(paths)


def sweep_paths(world: World, paths: Paths, dt: float) -> Hits:
    """`sweep`, in a form that stays in machine code where there are few."""
    if not are_few(world, len(paths.radii)):
        return _sweep_many(world, paths, dt)
    table = touches_of_few(colliders_of(world), shape_columns(world), dt, world.present(CollisionMesh), paths)
    make_exact(world, dt, table, paths)
    return _first_hits(world, paths, table)


def sweep_bodies(world: World, rows: Array, radii: Array, masks: Array, ignored: Array, dt: float) -> Hits:
    """`sweep` for the moves that the Bodies in these rows have made in the last `dt` seconds.

    The other three are columns, with a value for every row. `Hits.sweep` counts among the `rows`.
    """
    own, columns, dt = (rows, radii, masks, ignored), shape_columns(world), float(dt)
    if not are_few(world, len(rows)):
        return _sweep_many(world, _paths_of_bodies(own, columns, dt), dt)
    table = _touches_of_bodies(own, colliders_of(world), columns, dt, world.present(CollisionMesh))
    if not len(table):
        return _NO_HITS
    paths = _paths_of_bodies(own, columns, dt)
    make_exact(world, dt, table, paths)
    return _first_hits(world, paths, table)


@pure
@kernel
def _paths_of_bodies(own: tuple[Array, ...], columns: tuple[Array, ...], dt: float) -> Paths:
    rows, radii, masks, ignored = own
    starts, moves = np.empty((len(rows), 3)), np.empty((len(rows), 3))
    for n, row in enumerate(rows):
        m.put(moves, n, m.scale(m.vec(columns[-1], row), dt))
        m.put(starts, n, m.sub(m.vec(columns[1], row), m.vec(moves, n)))
    return Paths(starts, moves, radii[rows], masks[rows], ignored[rows])


@pure
@kernel
def _touches_of_bodies(
    own: tuple[Array, ...], rows: Array, columns: tuple[Array, ...], dt: float, rough: Array
) -> Table:
    return touches_of_few(rows, columns, dt, rough, _paths_of_bodies(own, columns, dt))


def prepare_sweeps(world: World) -> None:
    """Compile the kernels and build the trees of the meshes that are in the world."""
    paths, none = _paths(np.zeros((0, 3)), 0.0, 0.0, -1, NOBODY), world.rows(Collider)[:0]
    touches_of_few(none, shape_columns(world), 0.0, world.present(CollisionMesh), paths)
    Colliders(world, 0.0, _usual_span(paths.moves, paths.radii))._hits(paths)
    table = np.zeros((0, 6))
    _has_a_touch(table)
    _earliest(table, paths, world.ids)
    prepare_refining(world, np.union1d(world.rows(CollisionMesh, Model), bare_meshes(world)), paths)
