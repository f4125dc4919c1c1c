"""Boxes that slide over the ground, among one another and a grid of walls. A map's x and y are the world's X and Z."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.collision import grid
from engine.collision.paths import Table
from engine.collision.slide import LARGEST, slide
from engine.ecs import Plugin, Vec2, World, system
from engine.ecs.fields import Size2
from engine.errors import EngineError
from engine.kernel import Array, kernel, lanes, pure, unsigned
from engine.math3d import compiled as m
from engine.scene import Transform

_RING = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) / 2
_Pair = tuple[float, float]
_HAIR = 0.02  # metres; it is more than rounding can come to, in the largest place that `slide` takes
_THINNEST = 1e-6  # metres; one with no width would slip between two cells of a wall
_FEW = 256  # sliders, each of which is compared with all the others sooner than a grid is made
_NO_WALLS = np.zeros((0, 0), np.bool_)


@dataclass
class Walls:
    """A resource: `solid[y, x]` says whether that square metre stops a `Slider`. So does the grid's edge."""

    solid: Any


@dataclass
class Slider:
    """A box round the entity's position, which moves by `slide_box` while all the others stand still."""

    size: Size2 = (0.8, 0.8)
    velocity: Vec2 = (0.0, 0.0)
    layer: int = 1
    mask: int = -1  # the layers of the sliders that stop it
    last_blocked: int = 0  # 1 for x, 2 for y

    def debug_lines(self, world: World, entity: int) -> Array:
        """Its outline, for F3."""
        corners = world.get(entity, Transform).position + _RING * (self.size[0], 0, self.size[1])
        return np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)


@kernel(lean=True)
def _wall_boxes(solid: Array, low: _Pair, high: _Pair, found: Array) -> int:
    """List the solid cells that touch an area, counting a ring of them round the grid. Returns how many."""
    count, (height, width) = 0, solid.shape
    for y in range(max(math.floor(low[1] - _HAIR), -1), min(math.floor(high[1]), height) + 1):
        for x in range(max(math.floor(low[0] - _HAIR), -1), min(math.floor(high[0]), width) + 1):
            if unsigned(x) >= unsigned(width) or unsigned(y) >= unsigned(height) or solid[unsigned(y), unsigned(x)]:
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x, y, 1.0, 1.0
                count += 1
    return count


@kernel(lean=True)
def _may_meet_a_wall(solid: Array, low: _Pair, high: _Pair) -> bool:
    """A quick look, for the usual area that lies on no more than four cells of the grid."""
    left, top = math.floor(low[0] - _HAIR), math.floor(low[1] - _HAIR)
    right, bottom = math.floor(high[0]), math.floor(high[1])
    is_on_the_grid = (min(left, top) >= 0) & (right < solid.shape[1]) & (bottom < len(solid))
    if not (is_on_the_grid & (0 <= right - left <= 1) & (0 <= bottom - top <= 1)):
        return solid.size > 0
    upper, lower, first, last = solid[unsigned(top)], solid[unsigned(bottom)], unsigned(left), unsigned(right)
    return bool(upper[first] | upper[last] | lower[first] | lower[last])


class _Moves(NamedTuple):
    """A row for each slider."""

    boxes: Array  # as for `slide`, and then the columns below
    rows: Array
    layers: Array  # by the entity's row
    masks: Array
    near: Array  # room for those whose reaches overlap that of the one in hand
    obstacles: Array  # room for what that one may touch
    scratch: Array


_BEGAN, _LAST_BLOCKED, _MOVE, _BOX_WIDTH = 4, 5, 6, 8  # the first is the x at which it did


@kernel(lean=True)
def _reach_of(box: Array) -> tuple[_Pair, _Pair]:
    """The corners of the area that it may pass over."""
    x, y, dx, dy = box[0], box[1], box[_MOVE], box[_MOVE + 1]
    return (x + min(dx, 0.0), y + min(dy, 0.0)), (x + box[2] + max(dx, 0.0), y + box[3] + max(dy, 0.0))


@kernel(lean=True)
def _is_moving(box: Array) -> bool:
    return bool((box[_MOVE] != 0) | (box[_MOVE + 1] != 0))


@kernel(lean=True, inline=True)
def _keep_touching(moves: _Moves, n: int, low: _Pair, high: _Pair, count: int) -> int:
    """Of so many that are `near`, those that stop this one and touch an area, by where they began in x."""
    boxes, near, kept = moves.boxes, moves.near, 0
    for k in range(count):
        other = unsigned(near[k])
        is_level = near[k] != n and boxes[other, 1] <= high[1] and boxes[other, 1] + boxes[other, 3] >= low[1]
        touches = (
            is_level and boxes[other, 0] <= high[0] + _HAIR and boxes[other, 0] + boxes[other, 2] >= low[0] - _HAIR
        )
        if touches and moves.layers[moves.rows[other]] & moves.masks[moves.rows[n]]:
            place, kept, key = kept, kept + 1, (boxes[other, _BEGAN], near[k])
            while place and (boxes[near[place - 1], _BEGAN], near[place - 1]) > key:
                near[place], place = near[place - 1], place - 1
            near[place] = key[1]
    return kept


@kernel(inline=True)
def _move(moves: _Moves, solid: Array, n: int, near_count: int) -> None:
    box, obstacles = moves.boxes[unsigned(n)], moves.obstacles
    low, high = _reach_of(box)
    count = _wall_boxes(solid, low, high, obstacles) if _may_meet_a_wall(solid, low, high) else 0
    if near_count > 1:
        for k in range(_keep_touching(moves, n, low, high, near_count)):
            m.put_quat(obstacles, count, m.quat(moves.boxes, moves.near[k]))
            count += 1
    if count:
        own, move = (box[0], box[1], box[2], box[3]), (box[_MOVE], box[_MOVE + 1])
        box[0], box[1], box[_LAST_BLOCKED] = slide(own, move, obstacles[:count], int(box[_LAST_BLOCKED]), moves.scratch)
    else:
        box[0], box[1] = box[0] + box[_MOVE] + 0.0, box[1] + box[_MOVE + 1] + 0.0


@kernel
def _move_few(moves: _Moves, solid: Array, movers: Array) -> None:
    count = len(moves.boxes)
    reaches = np.full((4, count + lanes.COUNT), np.nan, np.float32)  # rounding keeps their order, so it parts no two
    lefts, tops, rights, bottoms = reaches[0], reaches[1], reaches[2], reaches[3]
    for n in range(count):
        low, high = _reach_of(moves.boxes[n])
        lefts[n], tops[n], rights[n], bottoms[n] = low[0] - _HAIR, low[1] - _HAIR, high[0] + _HAIR, high[1] + _HAIR
    for n in movers:
        left, top, right, bottom, found = lefts[n], tops[n], rights[n], bottoms[n], 0
        for k in range(0, count, lanes.COUNT):
            is_level = (lanes.load(tops, k) <= bottom) & (lanes.load(bottoms, k) >= top)
            chosen, added = lanes.true_ones(
                is_level & (lanes.load(lefts, k) <= right) & (lanes.load(rights, k) >= left)
            )
            lanes.store(moves.near, found, chosen + k)
            found += added
        _move(moves, solid, n, found)


@kernel
def _move_many(moves: _Moves, solid: Array, movers: Array) -> None:
    reaches = np.zeros((len(moves.boxes), 6))
    for n in range(len(reaches)):
        low, high = _reach_of(moves.boxes[n])
        reaches[n, 1], reaches[n, 2] = low[0] - _HAIR, low[1] - _HAIR
        reaches[n, 4], reaches[n, 5] = high[0] + _HAIR, high[1] + _HAIR
    cell = 4 * grid.usual_side(reaches)  # a search then looks in only two or three
    filed = grid.file_boxes(reaches, np.ones(len(reaches), np.int64), cell)
    for n in movers:
        _move(moves, solid, n, grid.overlapping(filed, m.vec(reaches, n), m.vec(reaches[:, 3:], n), 1, moves.near))


@pure
@kernel
def _destinations(rows: Array, position: Array, slider: Any, solid: Array, dt: float) -> Table:
    """Move each in turn. It gives a row for each that tries to: its row, its x and y, and the axis blocked last."""
    size, velocity, layer, mask, last_blocked = slider
    boxes, numbers = np.empty((len(rows), _BOX_WIDTH)), np.empty((2, len(rows) + lanes.COUNT), np.int32)
    movers, moving, longest = numbers[0], 0, 0.0
    for n in range(len(rows)):
        row = unsigned(rows[n])
        if min(size[row, 0], size[row, 1]) < 0:
            raise EngineError("a Slider's size must not be negative")
        w, h = max(size[row, 0], _THINNEST), max(size[row, 1], _THINNEST)
        dx, dy = velocity[row, 0] * dt, velocity[row, 1] * dt
        x, y = position[row, 0] - w / 2, position[row, 2] - h / 2
        if not abs(x) + abs(y) + abs(w) + abs(h) + abs(dx) + abs(dy) < LARGEST:
            raise EngineError("a Slider's position, size and move in a tick must be finite and under 1e12")
        m.put_quat(boxes, n, (x, y, w, h))
        boxes[n, _BEGAN], boxes[n, _LAST_BLOCKED], boxes[n, _MOVE], boxes[n, _MOVE + 1] = x, last_blocked[row], dx, dy
        movers[unsigned(moving)] = n
        moving, longest = moving + _is_moving(boxes[n]), max(longest, w + abs(dx), h + abs(dy))
    side = int(min(longest, max(solid.shape)) + 4)
    room = np.empty((2, len(rows) + side * side, 4))
    moves = _Moves(boxes, rows, layer, mask, numbers[1], room[0], room[1])
    if len(rows) <= _FEW:
        _move_few(moves, solid, movers[:moving])
    else:
        _move_many(moves, solid, movers[:moving])
    ends = np.empty((moving, 4))
    for k, n in enumerate(movers[:moving]):
        row, (x, y, w, h) = unsigned(rows[n]), m.quat(boxes, unsigned(n))
        ends[k, 0], ends[k, 3] = rows[n], boxes[n, _LAST_BLOCKED]
        ends[k, 1] = x + w / 2 if x != boxes[n, _BEGAN] else position[row, 0]  # one that has not moved keeps its bits
        ends[k, 2] = y + h / 2 if y != position[row, 2] - h / 2 else position[row, 2]
    return ends


@system(phase="movement")
def move_sliders(world: World, dt: float) -> None:
    """Move each `Slider` by its velocity."""
    rows, walls = world.rows(Slider, Transform), world.find_resource(Walls)
    if not len(rows):
        return
    solid = np.ascontiguousarray(walls.solid, np.bool_) if walls else _NO_WALLS
    own = world.columns(Slider)
    columns = own.size, own.velocity, own.layer, own.mask, own.last_blocked
    for row, x, y, last_blocked in _destinations(rows, world.columns(Transform).position, columns, solid, dt):
        entity = int(world.ids[int(row)])
        position = world.get(entity, Transform).position
        position[0], position[2] = x, y
        world.get(entity, Slider).last_blocked = int(last_blocked)


class SliderPlugin(Plugin):
    """Serves `Slider`."""

    serves = {Slider: move_sliders}
