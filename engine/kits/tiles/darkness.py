"""Torch light that walls cast shadows in, and a veil over what has not been explored."""

# portable: ignore file, since this is only drawn

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.ecs import Color, Plugin, System
from engine.kernel import Array, kernel
from engine.navigation import FlowField
from engine.scene import Emitter, Transform

SAMPLES = 4  # of the light, along a cell's side
_INTO_WALLS = 3.4  # cells that light reaches into a wall, which shows its face
_FADE = 0.3  # seconds for the veil to lift
_EVERY = 3  # ticks between looks


@dataclass
class Darkness:
    """A resource: the `TileMap` and sprites are lit only by `ambient` and each `Light`. What glows lights itself.

    `opaque[y, x]` casts shadows. `explored[y, x]` rises from 0 to 1; below that the `veil` shows instead.
    """

    opaque: Any
    ambient: Color = "#505068"
    veil: int = 0  # the gid at the top left of a block of 4x4 tiles; 0 for black
    flicker: float = 0.08  # the share by which lights waver
    explored: Any = None  # left out, nothing is

    def __post_init__(self) -> None:
        if self.explored is None:
            self.explored = np.zeros(np.shape(self.opaque), np.float32)

    def explore(self, place: Any, reach: float, amount: float = 1.0) -> None:
        """Lift the veil round a place, by default all at once."""
        x, y, span = int(place[0]), int(place[1]), int(reach) + 4
        left, top = max(x - span, 0), max(y - span, 0)
        window = slice(top, max(y + span + 1, 0)), slice(left, max(x + span + 1, 0))
        opaque, explored = self.opaque[window], self.explored[window]
        seen = np.isfinite(FlowField(~opaque, (x - left, y - top), reach).distance)
        for step in range(4):  # two cells into the walls all round, and two more upward, where they show their height
            seen[:-1] |= seen[1:] & opaque[:-1]
            if step < 2:
                seen[1:] |= seen[:-1] & opaque[1:]
                seen[:, 1:] |= seen[:, :-1] & opaque[:, 1:]
                seen[:, :-1] |= seen[:, 1:] & opaque[:, :-1]
        explored[seen] = np.minimum(explored[seen] + amount, 1.0)


@dataclass
class Explorer:
    """Lifts the veil from all that is within a walk of `reach` cells, and from the walls round it."""

    reach: float = 12.0


class ExplorerSystem(System, phase="animation"):
    """Lets each `Explorer` explore, and sets each `Emitter`'s strength so that none shows through the veil."""

    def prepare(self) -> None:
        FlowField([[True]], (0, 0))

    def process(self, dt: float) -> None:
        if self.world.tick % _EVERY:
            return
        darkness = self.world.resource(Darkness)
        for _, (explorer, pose) in self.world.query(Explorer, Transform):
            darkness.explore(pose.position[::2], explorer.reach, dt * _EVERY / _FADE)
        rows, (height, width) = self.world.rows(Emitter, Transform), darkness.explored.shape
        x, y = np.clip(self.world.columns(Transform).position[rows, ::2].astype(int), 0, (width - 1, height - 1)).T
        self.world.columns(Emitter).strength[rows] = darkness.explored[y, x]


@kernel(lean=True)
def _let_through(opaque: Array, ax: float, ay: float, bx: float, by: float) -> float:
    """The share of a light at a that reaches b. It goes by how much wall is in the way, which softens the shadows."""
    x, y, dx, dy = math.floor(ax), math.floor(ay), bx - ax, by - ay
    next_x = (x + (dx > 0) - ax) / dx if dx else np.inf
    next_y = (y + (dy > 0) - ay) / dy if dy else np.inf
    done, passed, inside, length = 0.0, 0.0, 0.0, math.hypot(dx, dy)
    while done < 1 and passed < 0.5:
        until = min(next_x, next_y, 1.0)
        if not (0 <= x < opaque.shape[1] and 0 <= y < opaque.shape[0]) or opaque[y, x]:
            inside += (until - done) * length
        else:
            passed, inside = passed + inside, 0.0
        if next_x < next_y:
            x, next_x = x + (1 if dx > 0 else -1), next_x + 1 / abs(dx)
        else:
            y, next_y = y + (1 if dy > 0 else -1), next_y + 1 / abs(dy)
        done = until
    return max(1 - 2 * passed, 0.0) * max(1 - (inside / _INTO_WALLS) ** 2, 0.0)


@kernel(lean=True)
def _lifted(explored: Array, px: float, py: float) -> float:
    """Blends the four nearest cells, so that the veil lifts from nothing beyond those that are explored."""
    total = 0.0
    for y in range(math.floor(py - 0.5), math.floor(py - 0.5) + 2):
        for x in range(math.floor(px - 0.5), math.floor(px - 0.5) + 2):
            if 0 <= x < explored.shape[1] and 0 <= y < explored.shape[0]:
                total += explored[y, x] * (1 - abs(px - 0.5 - x)) * (1 - abs(py - 0.5 - y))
    return max(2 * total - 1, 0.0)


@kernel
def cast(opaque: Array, x: float, y: float, radius: float) -> tuple[Array, int, int]:
    """The share of a light that reaches each sample round it, and the column and row of the first of those."""
    left, top, side = (
        math.floor((x - radius) * SAMPLES),
        math.floor((y - radius) * SAMPLES),
        int(2 * radius * SAMPLES) + 2,
    )
    shares = np.zeros((side, side), np.float32)
    for row in range(side):
        for column in range(side):
            px, py = (left + column + 0.5) / SAMPLES, (top + row + 0.5) / SAMPLES
            near = 1 - ((px - x) ** 2 + (py - y) ** 2) / radius**2
            if near > 0.1:
                shares[row, column] = near**3 * _let_through(opaque, x, y, px, py)
    return shares, left, top


@kernel(lean=True)
def add_light(total: Array, shares: Array, left: int, top: int, red: float, green: float, blue: float) -> None:
    for row in range(max(top, 0), min(top + len(shares), total.shape[0])):
        for column in range(max(left, 0), min(left + len(shares), total.shape[1])):
            share = shares[row - top, column - left]
            total[row, column, 0] += red * share
            total[row, column, 1] += green * share
            total[row, column, 2] += blue * share


@kernel
def light_map(total: Array, ambient: Array, explored: Array, left: int, top: int) -> Array:
    """Bytes for the samples from a cell on: half the root of the light as RGB, and how far the veil has lifted as A."""
    out = np.empty((total.shape[0], total.shape[1], 4), np.uint8)
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            lifted = _lifted(explored, left + (column + 0.5) / SAMPLES, top + (row + 0.5) / SAMPLES)
            out[row, column, 3] = min(lifted, 1.0) * 255
            for band in range(3):
                light = max(ambient[band] + total[row, column, band] * lifted, 0.0)
                out[row, column, band] = min(math.sqrt(light) * 127.5, 255.0)
    return out


class ExplorerPlugin(Plugin):
    """Serves `Explorer`, in a world that has a `Darkness`."""

    serves = {Explorer: ExplorerSystem}
