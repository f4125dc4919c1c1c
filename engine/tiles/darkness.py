"""Torch light that walls cast shadows in, and a veil over what has not been explored."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.ecs import Color, System
from engine.kernel import Array, kernel
from engine.navigation import FlowField
from engine.scene import Emitter, Transform

SAMPLES = 4  # of the light, along a cell's side
_INTO_WALLS = 3.4  # cells that light reaches into a wall, which shows its face
_FADE = 0.3  # seconds for the veil to lift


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


class Exploring(System):
    """Lets each `Explorer` explore, and sets each `Emitter`'s strength so that none shows through the veil."""

    def prepare(self) -> None:
        self.process(0.0)

    def process(self, dt: float) -> None:
        darkness = self.world.resource(Darkness)
        for _, (explorer, pose) in self.world.query(Explorer, Transform):
            darkness.explore(pose.position[::2], explorer.reach, dt / _FADE)
        rows, (height, width) = self.world.rows(Emitter, Transform), darkness.explored.shape
        x, y = np.clip(self.world.columns(Transform).position[rows, ::2].astype(int), 0, (width - 1, height - 1)).T
        self.world.columns(Emitter).strength[rows] = darkness.explored[y, x]


@kernel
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


@kernel
def _lifted(explored: Array, px: float, py: float) -> float:
    """Blends the four nearest cells, so that the veil lifts from nothing beyond those that are explored."""
    total = 0.0
    for y in range(math.floor(py - 0.5), math.floor(py - 0.5) + 2):
        for x in range(math.floor(px - 0.5), math.floor(px - 0.5) + 2):
            if 0 <= x < explored.shape[1] and 0 <= y < explored.shape[0]:
                total += explored[y, x] * (1 - abs(px - 0.5 - x)) * (1 - abs(py - 0.5 - y))
    return max(2 * total - 1, 0.0)


@kernel
def light_up(opaque: Array, explored: Array, lights: Array, ambient: Array, left: int, top: int, out: Array) -> None:
    """Fill `out` from a cell on: half the root of the light as RGB, and how far the veil has lifted as A.

    Each light is x, y, radius and a linear colour.
    """
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            x, y = left + (column + 0.5) / SAMPLES, top + (row + 0.5) / SAMPLES
            red, green, blue, lifted = ambient[0], ambient[1], ambient[2], _lifted(explored, x, y)
            for n in range(len(lights) if lifted else 0):
                near = 1 - ((x - lights[n, 0]) ** 2 + (y - lights[n, 1]) ** 2) / lights[n, 2] ** 2
                if near > 0:
                    share = near**3 * lifted * _let_through(opaque, lights[n, 0], lights[n, 1], x, y)
                    red, green, blue = (
                        red + lights[n, 3] * share,
                        green + lights[n, 4] * share,
                        blue + lights[n, 5] * share,
                    )
            for band, light in enumerate((red, green, blue, 4 * lifted**2)):
                out[row, column, band] = min(math.sqrt(max(light, 0.0)) * 127.5, 255.0)
