"""Boxes that slide over the ground, among one another and a grid of walls. A map's x and y are the world's X and Z."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.collision.paths import Table
from engine.collision.slide import LARGEST, slide
from engine.ecs import Plugin, Vec2, World, system
from engine.ecs.fields import Size2
from engine.errors import EngineError
from engine.kernel import Array, kernel, pure, unsigned
from engine.scene import Transform

_RING = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) / 2
_Pair = tuple[float, float]
_HAIR = 0.02  # metres; it is more than rounding can come to, in the largest place that `slide` takes
_NO_WALLS = np.zeros((0, 0), np.bool_)


@dataclass
class Walls:
    """A resource: `solid[y, x]` says whether that square metre stops a `Slider`. So does all beyond the grid."""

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


class _Boxes(NamedTuple):
    """The sliders, each filed by where its least corner began, in a grid that wraps round."""

    boxes: Array  # as for `slide`, and then the x at which each began
    layers: Array
    firsts: Array  # for each cell of the grid, one of those in it, or -1
    nexts: Array  # for each, another in its cell, or -1
    scale: float  # cells in a metre
    before: float  # how far the corner of one that touches an area may have begun before it
    after: float  # and after it


@kernel(lean=True)
def _cell_of(at: float, scale: float) -> int:
    return math.floor(min(max(at * scale, -1e15), 1e15))


@kernel
def _filed(rows: Array, position: Array, size: Array, velocity: Array, layer: Array, dt: float) -> _Boxes:
    boxes, layers, nexts = np.empty((len(rows), 5)), np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    widest = furthest = 0.0
    for n in range(len(rows)):
        row = unsigned(rows[n])
        w, h = size[row, 0], size[row, 1]
        x, y = position[row, 0] - w / 2, position[row, 2] - h / 2
        boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3], boxes[n, 4], layers[n] = x, y, w, h, x, layer[row]
        across, along = abs(velocity[row, 0] * dt), abs(velocity[row, 1] * dt)
        if not abs(x) + abs(y) + abs(w) + abs(h) + across + along < LARGEST:
            raise EngineError("a Slider's position, size and move in a tick must be finite and under 1e12")
        widest, furthest = max(widest, w, h), max(furthest, across, along)
    side, scale = 4, 1 / (3 * (widest + furthest + _HAIR))
    while side * side < 2 * len(rows):
        side *= 2
    firsts = np.full((side, side), -1, np.int32)
    for n in range(len(rows)):
        cell = unsigned(_cell_of(boxes[n, 1], scale) & side - 1), unsigned(_cell_of(boxes[n, 0], scale) & side - 1)
        nexts[n], firsts[cell] = firsts[cell], n
    return _Boxes(boxes, layers, firsts, nexts, scale, widest + furthest + _HAIR, furthest + _HAIR)


@kernel(lean=True, inline=True)
def _list_touching(filed: _Boxes, n: int, mask: int, low: _Pair, high: _Pair, found: Array) -> int:
    """List the others that touch an area, in the order of where they began in x. Returns how many."""
    boxes, count, last = filed.boxes, 0, len(filed.firsts) - 1
    left, top = _cell_of(low[0] - filed.before, filed.scale), _cell_of(low[1] - filed.before, filed.scale)
    for y in range(top, min(_cell_of(high[1] + filed.after, filed.scale), top + last) + 1):
        for x in range(left, min(_cell_of(high[0] + filed.after, filed.scale), left + last) + 1):
            other = filed.firsts[unsigned(y & last), unsigned(x & last)]
            while other >= 0:
                k = unsigned(other)
                is_level = other != n and boxes[k, 1] <= high[1] and boxes[k, 1] + boxes[k, 3] >= low[1]
                is_near = is_level and boxes[k, 0] <= high[0] + _HAIR and boxes[k, 0] + boxes[k, 2] >= low[0] - _HAIR
                if is_near and filed.layers[k] & mask:
                    place, count = count, count + 1
                    while place and (boxes[found[place - 1], 4], found[place - 1]) > (boxes[k, 4], other):
                        found[place], place = found[place - 1], place - 1
                    found[place] = other
                other = filed.nexts[k]
    return count


@pure
@kernel
def _destinations(rows: Array, position: Array, slider: Any, solid: Array, dt: float) -> Table:
    """Move each in turn. It gives a row for each that tries to: its row, its x and y, and the axis blocked last."""
    size, velocity, layer, mask, last_blocked = slider
    filed = _filed(rows, position, size, velocity, layer, dt)
    boxes, side = filed.boxes, int(min(filed.before, max(solid.shape)) + 4)
    found, others = np.empty((2, len(rows) + side * side, 4)), np.empty(len(rows), np.int32)
    obstacles, ends, moved = found[0], np.empty((len(rows), 4)), unsigned(0)
    for n in range(len(rows)):
        row = unsigned(rows[n])
        dx, dy = velocity[row, 0] * dt, velocity[row, 1] * dt
        if dx == 0 and dy == 0:
            continue
        x, y, w, h = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        low, high = (x + min(dx, 0.0), y + min(dy, 0.0)), (x + w + max(dx, 0.0), y + h + max(dy, 0.0))
        count = _wall_boxes(solid, low, high, obstacles) if solid.size else 0
        for k in range(_list_touching(filed, n, mask[row], low, high, others)):
            for part in range(4):
                obstacles[count, part] = boxes[others[k], part]
            count += 1
        to_x, to_y, last = x + dx + 0.0, y + dy + 0.0, last_blocked[row]
        if count:
            to_x, to_y, last = slide((x, y, w, h), (dx, dy), obstacles[:count], last, found[1])
        boxes[n, 0], boxes[n, 1] = to_x, to_y
        ends[moved, 0], ends[moved, 3] = rows[n], last
        ends[moved, 1] = to_x + w / 2 if to_x != x else position[row, 0]  # one that has not moved keeps its very bits
        ends[moved, 2] = to_y + h / 2 if to_y != y else position[row, 2]
        moved += unsigned(1)
    return ends[:moved]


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
