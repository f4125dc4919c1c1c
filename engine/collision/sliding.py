"""Boxes that slide over the ground, among one another and a grid of walls. A map's x and y are the world's X and Z."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.collision.slide import slide
from engine.ecs import Plugin, Vec2, World, system
from engine.ecs.fields import Size2
from engine.kernel import Array, kernel
from engine.kernel.marks import pure
from engine.scene import Transform

_RING = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) / 2
_Table = np.ndarray[tuple[int, int], np.dtype[np.float64]]  # spelt out, so that a system indexes it in machine code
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
def _wall_boxes(solid: Array, low: tuple[float, float], high: tuple[float, float], found: Array) -> int:
    """List the solid cells that touch an area, counting a ring of them round the grid. Returns how many."""
    count, (height, width) = 0, solid.shape
    for y in range(max(math.floor(low[1]) - 1, -1), min(math.floor(high[1]), height) + 1):
        for x in range(max(math.floor(low[0]) - 1, -1), min(math.floor(high[0]), width) + 1):
            if x < 0 or y < 0 or x == width or y == height or solid[y, x]:
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x, y, 1.0, 1.0
                count += 1
    return count


@kernel
def _slide_all(boxes: Array, moves: Array, bits: Array, last: Array, solid: Array, order: Array, found: Array) -> None:
    """Move each box in turn. `order` sorts them by x, `bits` is layer and mask, and `found` is room to work in."""
    lefts = np.empty(len(boxes))
    widest = 0.0
    furthest = 0.0
    for n in range(len(boxes)):
        lefts[n], widest, furthest = boxes[order[n], 0], max(widest, boxes[n, 2]), max(furthest, abs(moves[n, 0]))
    for n in range(len(boxes)):
        x, y, w, h, dx, dy = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3], moves[n, 0], moves[n, 1]
        if dx == 0 and dy == 0:
            continue
        low, high = (x + min(dx, 0.0), y + min(dy, 0.0)), (x + w + max(dx, 0.0), y + h + max(dy, 0.0))
        count = _wall_boxes(solid, low, high, found[0]) if solid.size else 0
        for place in range(np.searchsorted(lefts, low[0] - widest - furthest), len(boxes)):
            other = order[place]
            if lefts[place] > high[0] + furthest:
                break
            level = boxes[other, 1] <= high[1] and boxes[other, 1] + boxes[other, 3] >= low[1]
            if level and other != n and bits[other, 0] & bits[n, 1]:
                for side in range(4):
                    found[0, count, side] = boxes[other, side]
                count += 1
        boxes[n, 0], boxes[n, 1], last[n] = slide((x, y, w, h), (dx, dy), found[0, :count], last[n], found[1])


@pure
@kernel
def _destinations(rows: Array, position: Array, slider: Any, solid: Array, dt: float) -> _Table:
    """For each, the x and y at which it ends, and the axis that was blocked last."""
    size, velocity, layer, mask, last_blocked = slider
    boxes = np.empty((len(rows), 4))
    moves = np.empty((len(rows), 2))
    bits = np.empty((len(rows), 2), np.int64)
    last = np.empty(len(rows), np.int64)
    longest = 0.0  # side of the area that any box sweeps
    for n, row in enumerate(rows):
        bits[n, 0], bits[n, 1], last[n] = layer[row], mask[row], last_blocked[row]
        for axis in range(2):
            boxes[n, axis], boxes[n, axis + 2] = position[row, 2 * axis] - size[row, axis] / 2, size[row, axis]
            moves[n, axis] = velocity[row, axis] * dt
            longest = max(longest, size[row, axis] + abs(moves[n, axis]))
    side = int(min(longest, max(solid.shape)) + 4)
    found = np.empty((2, len(rows) + side * side, 4))
    _slide_all(boxes, moves, bits, last, solid, np.argsort(boxes[:, 0], kind="mergesort"), found)
    ends = np.empty((len(rows), 3))
    for n, row in enumerate(rows):
        ends[n, 2] = last[n]
        for axis in range(2):
            start, half = position[row, 2 * axis], size[row, axis] / 2
            has_moved = boxes[n, axis] != start - half  # one that has not keeps its very bits
            ends[n, axis] = boxes[n, axis] + half if has_moved else start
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
    ends = _destinations(rows, world.columns(Transform).position, columns, solid, dt)
    for n, (_, (slider, pose)) in enumerate(world.query(Slider, Transform)):
        pose.position[0], pose.position[2] = ends[n, 0], ends[n, 1]
        slider.last_blocked = int(ends[n, 2])


class SliderPlugin(Plugin):
    """Serves `Slider`."""

    serves = {Slider: move_sliders}
