"""Boxes that slide over the ground, among one another and a grid of walls. A map's x and y are the world's X and Z."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.collision.slide import slide
from engine.ecs import Plugin, System, Vec2, World
from engine.ecs.fields import Size2
from engine.kernel import Array, kernel
from engine.scene import Transform

_RING = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) / 2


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


@kernel(lean=True)
def _gather(rows: Array, position: Array, slider: Any, dt: float, boxes: Array, moves: Array, bits: Array) -> float:
    """Fill in what `_slide_all` takes. Returns the longest side of the area that any box sweeps."""
    (size, velocity, layer, mask), longest = slider, 0.0
    for n, row in enumerate(rows):
        bits[n, 0], bits[n, 1] = layer[row], mask[row]
        for axis in range(2):
            boxes[n, axis], boxes[n, axis + 2] = position[row, 2 * axis] - size[row, axis] / 2, size[row, axis]
            moves[n, axis] = velocity[row, axis] * dt
            longest = max(longest, size[row, axis] + abs(moves[n, axis]))
    return longest


@kernel(lean=True)
def _put_back(rows: Array, position: Array, boxes: Array) -> None:
    """One that has not moved keeps its very bits."""
    for n, row in enumerate(rows):
        for axis in range(2):
            if boxes[n, axis] != position[row, 2 * axis] - boxes[n, axis + 2] / 2:
                position[row, 2 * axis] = boxes[n, axis] + boxes[n, axis + 2] / 2


class SliderSystem(System, phase="movement"):
    """Moves each `Slider` by its velocity."""

    def prepare(self) -> None:
        self._move(self.world.rows(Slider, Transform)[:0], 0.0)

    def process(self, dt: float) -> None:
        if len(rows := self.world.rows(Slider, Transform)):
            self._move(rows, dt)

    def _move(self, rows: Array, dt: float) -> None:
        slider, position = self.world.columns(Slider), self.world.columns(Transform).position
        walls = self.world.find_resource(Walls)
        solid = np.ascontiguousarray(walls.solid if walls else np.zeros((0, 0)), np.bool_)
        boxes = np.empty((len(rows), 4))
        moves = np.empty((len(rows), 2))
        bits = np.empty((len(rows), 2), np.int64)
        columns, last = (slider.size, slider.velocity, slider.layer, slider.mask), slider.last_blocked[rows]
        side = int(min(_gather(rows, position, columns, dt, boxes, moves, bits), max(solid.shape)) + 4)
        found = np.empty((2, len(rows) + side * side, 4))
        _slide_all(boxes, moves, bits, last, solid, boxes[:, 0].argsort(kind="stable"), found)
        _put_back(rows, position, boxes)
        slider.last_blocked[rows] = last


class SliderPlugin(Plugin):
    """Serves `Slider`."""

    serves = {Slider: SliderSystem}
