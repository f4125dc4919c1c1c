"""Keeps children with their parents, and finds what an entity inherits from its ancestors."""

import math
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, Events, Plugin, World, row_of, system
from engine.ecs.entities import ROW_MASK, per_world
from engine.ecs.schedule import Dependents
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.kernel.arrays import unsigned
from engine.kernel.marks import later, repeatable
from engine.math3d import compiled as m
from engine.scene.transform import Hidden, Jumped, Movable, Parent, Transform

_PLACED, _ORPHANED, _LOOPED, _WAITING = range(4)
_FEW = 4  # jumps, for each of which it is quick to look through all the children
_NO_AXES = np.zeros((0, 3, 3))
_AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


class _Places(NamedTuple):
    position: Array
    rotation: Array
    scale: Array


def _places(world: World, cls: type[Transform | Parent | Movable]) -> _Places:
    columns = vars(world.columns(cls))
    return _Places(columns["position"], columns["rotation"], columns["scale"])


@per_world
def _family(world: World) -> tuple[Array, Array, _Places, _Places]:
    """What `_follow` takes."""
    return world.ids, world.columns(Parent).entity, _places(world, Parent), _places(world, Transform)


@kernel(lean=True)
def _mirrored(q: m.Q, size: m.V) -> m.Q:
    """The turn as it looks in the mirrors of a scale's negative axes."""
    x, y, z = math.copysign(1.0, size[0]), math.copysign(1.0, size[1]), math.copysign(1.0, size[2])
    return q[0] * y * z, q[1] * x * z, q[2] * x * y, q[3]


@kernel(lean=True)
def _stretch(v: m.V, size: m.V, skews: Array, n: int) -> m.V:
    """`v` under a scale, and then under skew `n` if that is not negative."""
    x, y, z = v[0] * size[0], v[1] * size[1], v[2] * size[2]
    if n < 0:
        return x, y, z
    return m.along(m.along(m.scale(m.vec(skews, 3 * n), x), m.vec(skews, 3 * n + 1), y), m.vec(skews, 3 * n + 2), z)


@kernel(lean=True)
def _is_skewed(turn: m.Q, size: m.V) -> bool:
    """Whether a child with this turn is, by a parent of this scale."""
    return abs(turn[3]) != 1.0 and not abs(size[0]) == abs(size[1]) == abs(size[2])


@kernel(lean=True, inline=True)
def _hang(pose: _Places, row: int, above: int, offset: m.V, turn: m.Q) -> None:
    """Put a child at a place in its parent's frame, to which the parent's scale has been applied."""
    frame = m.quat(pose.rotation, above)
    m.put(pose.position, row, m.add(m.vec(pose.position, above), m.rotate(frame, offset)))
    m.put_quat(pose.rotation, row, m.multiply(frame, turn))


@kernel
def _follow(
    rows: Array, ids: Array, parents: Array, local: _Places, pose: _Places, write: bool
) -> tuple[Array, Array, Array]:
    """Place parents before their children. For each of `rows`: whether it is placed, orphaned or in a loop.

    A stretched parent skews a turned child, which a Transform cannot say. So it also returns which rows are skewed,
    and for those the three directions that their axes take.
    """
    low, high = (rows.min(), rows.max()) if len(rows) else (0, -1)
    index = np.full(high - low + 1, -1, np.int32)  # where each row from `low` on is in `rows`
    for n, row in enumerate(rows):
        index[row - low] = n
    state, chain = np.full(len(rows), _WAITING, np.int8), np.empty(len(rows), np.int32)
    skewed, skews = np.zeros(len(rows), np.bool_), np.empty((3 * len(rows), 3))
    for start in range(len(rows)):
        n, depth = start, 0
        while n >= 0 and state[n] == _WAITING:  # climb until an ancestor is settled, or is met again
            state[n], chain[depth], depth = _LOOPED, n, depth + 1
            above = parents[rows[n]] & ROW_MASK
            if parents[rows[n]] == 0 or above >= len(ids) or ids[above] != parents[rows[n]]:
                state[n] = _ORPHANED
            else:
                n = index[above - low] if low <= above <= high else -1
        result = _PLACED if n < 0 else state[n]
        for link in chain[:depth][::-1]:
            state[link], row = result, rows[link]
            if result != _PLACED:
                continue
            above = parents[row] & ROW_MASK
            parent = index[above - low] if low <= above <= high else -1
            skew = parent if parent >= 0 and skewed[parent] else -1
            size = m.vec(pose.scale, above)
            own = m.quat(local.rotation, row)
            even = skew < 0 and not _is_skewed(own, size)
            seen = _mirrored(own, size)
            for axis in range(3):
                gain = size[axis]
                if not even:
                    way = m.unrotate(seen, _stretch(m.rotate(own, _AXES[axis]), size, skews, skew))
                    gain = math.copysign(m.length(way), gain)
                    m.put(skews, 3 * link + axis, m.scale(way, 1 / gain) if gain else _AXES[axis])
                    skewed[link] |= skews[3 * link + axis, axis] < 1 - 1e-9
                if write:
                    pose.scale[row, axis] = gain * local.scale[row, axis]
            if write:
                _hang(pose, row, above, _stretch(m.vec(local.position, row), size, skews, skew), seen)
    return state, skewed, skews


@kernel(lean=True)
def _places_in_order(rows: Array, is_child: Array, ids: Array, parents: Array, local: _Places, pose: _Places) -> bool:
    """As a rule each parent is there, comes before its children and skews none. It says whether that was so."""
    for n in range(len(rows)):
        row = unsigned(rows[n])
        above = unsigned(min(parents[row] & ROW_MASK, len(ids) - 1))
        size, own = m.vec(pose.scale, above), m.quat(local.rotation, row)
        if not parents[row] or ids[above] != parents[row] or (above >= row and is_child[above]):
            return False
        offset = m.vec(local.position, row)
        if size == (1.0, 1.0, 1.0):
            m.put(pose.scale, row, m.vec(local.scale, row))
        elif _is_skewed(own, size):
            return False
        else:
            m.put(pose.scale, row, _stretch(m.vec(local.scale, row), size, local.scale, -1))
            offset, own = _stretch(offset, size, local.position, -1), _mirrored(own, size)
        _hang(pose, row, above, offset, own)
    return True


@repeatable
@kernel
def _places_all(rows: Array, is_child: Array, family: tuple[Array, Array, _Places, _Places]) -> bool:
    """It says whether it could."""
    ids, parents, local, pose = family
    if _places_in_order(rows, is_child, ids, parents, local, pose):
        return True
    return not _follow(rows, ids, parents, local, pose, True)[0].any()


@kernel(lean=True)
def _any_stretched(rows: Array, parents: Array, rotation: Array, scale: Array) -> bool:
    """Whether a turned child has a parent whose scale is uneven, without which nothing is skewed."""
    found = False
    for row in rows:
        found |= _is_skewed(m.quat(rotation, row), m.vec(scale, min(parents[row] & ROW_MASK, len(scale) - 1)))
    return found


@kernel(lean=True)
def _keep_moves(rows: Array, parents: Array, local: _Places, pose: _Places, last: _Places, placed: Array) -> None:
    """Add to each child's place in its parent whatever has been done to its Transform since it was placed."""
    for row in rows:
        above = min(parents[row] & ROW_MASK, len(placed) - 1)
        if not placed[row]:
            continue
        turn, size = m.quat(pose.rotation, above), m.vec(pose.scale, above)
        moved = m.unrotate(turn, m.sub(m.vec(pose.position, row), m.vec(last.position, row)))
        for axis in range(3):
            if moved[axis] and size[axis]:
                local.position[row, axis] += moved[axis] / size[axis]
            if pose.scale[row, axis] != last.scale[row, axis] and size[axis]:
                gain = last.scale[row, axis] / local.scale[row, axis] if last.scale[row, axis] else size[axis]
                local.scale[row, axis] = pose.scale[row, axis] / gain
        x, y, z, w = m.quat(last.rotation, row)
        if m.quat(pose.rotation, row) != (x, y, z, w):
            by = _mirrored(m.multiply((-x, -y, -z, w), m.quat(pose.rotation, row)), size)
            m.put_quat(local.rotation, row, m.unit_quat(m.multiply(m.quat(local.rotation, row), by)))


@kernel
def _nearest_marked(ids: Array, parents: Array, is_child: Array, marked: Array) -> Array:
    found, chain = np.full(len(ids), -2, np.int64), np.empty(len(ids), np.int64)
    found[marked] = marked
    for start in range(len(ids)):
        row, depth = start, 0
        while row >= 0 and found[row] == -2:
            found[row], chain[depth], depth = -1, row, depth + 1
            above = parents[row] & ROW_MASK
            row = above if is_child[row] and parents[row] and above < len(ids) and ids[above] == parents[row] else -1
        found[chain[:depth]] = found[row] if row >= 0 else -1
    return found


@kernel
def _any_parent_among(rows: Array, parents: Array, entities: Array) -> bool:
    ordered = np.sort(entities) if len(entities) > 1 else entities
    for row in rows:  # noqa: SIM110
        if ordered[min(np.searchsorted(ordered, parents[row]), len(ordered) - 1)] == parents[row]:
            return True
    return False


def inherited(world: World, marked: Array) -> Array:
    """For every row, the nearest of the rows in `marked` that is itself or an ancestor; or -1."""
    store = world._store(Parent)
    return _nearest_marked(world.ids[: world._top], store.columns.entity, store.has, np.array(marked, np.int64))


def shown_rows(world: World, cls: type) -> Array:
    """The rows that have this component and a Transform, less those that are `Hidden` or under one that is."""
    rows = world.rows(cls, Transform)
    if len(rows) and len(hidden := world.rows(Hidden)):
        rows = rows[inherited(world, hidden)[rows] < 0]
        rows.flags.writeable = False  # as the world's own are, or each kernel would be compiled twice
    return rows


def skews(world: World) -> tuple[Array, Array]:
    """The rows of the children that a stretched ancestor skews, and where their three axes point, as (n, 3, 3)."""
    rows, link = world.rows(Parent, Transform), world.columns(Parent)
    if not _any_stretched(rows, link.entity, link.rotation, world.columns(Transform).scale):
        return rows[:0], _NO_AXES
    _, skewed, axes = _follow(rows, *_family(world), False)
    return rows[skewed], axes.reshape(-1, 3, 3)[skewed]


def place_children(world: World, rows: Array) -> Array:
    """Work out the Transforms of these children now."""
    _, parents, local, pose = _family(world)
    if not len(world.rows(Movable)):
        return _follow(rows, world.ids, parents, local, pose, True)[0]
    loose = rows[world.has(world.ids[rows], Movable)]
    last = _places(world, Movable)
    placed = world.columns(Movable).placed
    _keep_moves(loose, parents, local, pose, last, placed)
    state = _follow(rows, world.ids, parents, local, pose, True)[0]
    for kept, now in zip(last, pose):
        kept[loose] = now.take(loose, 0)
    placed[loose] = True
    return state


def descendants(world: World, entity: int) -> list[int]:
    """The entity's children, their children and so on."""
    world.types_of(entity)  # which refuses one that is gone
    rows = np.flatnonzero(inherited(world, np.array([row_of(entity)])) >= 0)
    return [found for found in world.ids[rows].tolist() if found != entity]


def set_parent(world: World, child: int, parent: int) -> None:
    """Give the child another parent, or with `NOBODY` none, and leave it just where it is in the world."""
    pose = world.get(child, Transform)
    if parent == NOBODY:
        world.remove(child, Parent)
        return
    frame = world.get(parent, Transform)
    if parent == child or parent in descendants(world, child):
        raise EngineError(f"entity {parent} cannot be the parent of {child}: that would be a loop of parents")
    if not frame.scale.all():
        raise EngineError(f"entity {parent} has a scale of zero, so nothing can keep its place under it")
    rows, axes = skews(world)
    x, y, z = next((one for row, one in zip(rows, axes) if row == row_of(parent)), np.eye(3)) * frame.scale[:, None]
    stretch, inverse = np.array([x, y, z]).T, math3d.cross([y, z, x], [z, x, y]) / math3d.dot(x, math3d.cross(y, z))
    position = math3d.dot(inverse, math3d.unrotate(frame.rotation, pose.position - frame.position))
    turn = math3d.multiply(math3d.conjugate(frame.rotation), pose.rotation)
    rotation = _mirrored(tuple(turn.tolist()), tuple(frame.scale.tolist()))
    gains = math3d.length(math3d.dot(stretch, math3d.rotate(rotation, np.eye(3))[:, None])) * np.sign(frame.scale)
    world.add(child, Parent(parent, position, rotation, pose.scale / gains))
    if world.has(child, Movable):
        world.add(child, Movable(pose.position, pose.rotation, pose.scale, placed=True))


def _prepare(world: World) -> None:
    skews(world)
    _follow(world.rows(Parent)[:0], *_family(world), True)
    inherited(world, world.rows(Hidden))


@system(phase="transform", needs=(Parent, Transform), prepare=_prepare, formerly="HierarchySystem")
def follow_parents(world: World, jumps: Events[Jumped]) -> None:
    """Moves children with their parents, and passes teleports and despawns down to them."""
    rows = world.rows(Parent, Transform)
    if len(world.rows(Movable)) or not _places_all(rows, world.present(Parent), _family(world)):
        _place_with_care(world)
    if len(jumps) > _FEW or any(_has_children(world, jump.entity) for jump in jumps):
        _pass_jumps_down(world)


def _has_children(world: World, entity: int) -> bool:
    return any(link.entity == entity for _, (link, _) in world.query(Parent, Transform))


@later
def _place_with_care(world: World) -> None:
    rows = world.rows(Parent, Transform)
    if np.count_nonzero(state := place_children(world, rows)):
        if (state == _LOOPED).any():
            raise EngineError(f"entity {world.ids[rows[state == _LOOPED][0]]} has a loop of parents")
        world.despawn(world.ids[rows[state == _ORPHANED]])


@later
def _pass_jumps_down(world: World) -> None:
    if jumped := [row_of(event.entity) for event in world.events(Jumped) if world.alive(event.entity)]:
        rows = world.rows(Parent, Transform)
        source = inherited(world, np.array(jumped))[rows]
        for entity in world.ids[rows[(source >= 0) & (source != rows)]].tolist():
            world.emit(Jumped(entity))
        world.events(Jumped)  # so that they are not passed down again in the next tick


def _despawn_children(world: World) -> None:
    if len(rows := world.rows(Parent, Transform)):
        doomed = np.fromiter(world._doomed, np.int64)
        if _any_parent_among(rows, _family(world)[1], doomed):
            world.despawn(world.ids[rows[inherited(world, row_of(doomed))[rows] >= 0]])


type(follow_parents)._dependents = Dependents((Parent, Transform), "entity", _despawn_children)


class HierarchyPlugin(Plugin):
    """Serves `Parent`. Every app and game has it."""

    serves = {Parent: follow_parents}
