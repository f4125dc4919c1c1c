"""Torch light that walls cast shadows in, and a veil over what has not been explored."""

# portable: ignore file, since this is only drawn

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.ecs import Color, Plugin, Resource, System, World, per_world, system
from engine.errors import EngineError
from engine.kernel import Array, kernel, later, pure
from engine.navigation import FlowField, are_alike
from engine.scene import Emitter, Transform

SAMPLES = 4  # of the light, along a cell's side
_INTO_WALLS = 3.4  # cells that light reaches into a wall, which shows its face
_FADE = 0.3  # seconds for the veil to lift
_EVERY = 3  # ticks between looks
_MOST_SIGHTS = 128  # that a world keeps
_Key = tuple[int, int, float, int]  # of a sight: the explorer's cell and reach, and the height of the map


@kernel(lean=True)
def _widen(seen: Array, opaque: Array) -> None:
    """From what is seen, two cells into the walls all round, and two more upward, where they show their height."""
    height, width = seen.shape
    for step in range(4):
        for y in range(height - 1):
            for x in range(width):
                seen[y, x] |= seen[y + 1, x] & opaque[y, x]
        for y in range(height - 1 if step < 2 else -1, -1, -1):
            for x in range(width if y else 0):
                seen[y, x] |= seen[y - 1, x] & opaque[y, x]
            for x in range(width - 1, 0, -1):
                seen[y, x] |= seen[y, x - 1] & opaque[y, x]
            for x in range(width - 1):
                seen[y, x] |= seen[y, x + 1] & opaque[y, x]


class _Sight(NamedTuple):
    """What is seen from one cell, within a window on the map."""

    left: int
    top: int
    seen: Array  # the row and the column in it of each cell
    opaque: Array  # a copy of all the map's rows that the window is on


@functools.lru_cache(256)
def _seen_from(cell: tuple[int, int], reach: float, shape: tuple[int, int], walls: bytes) -> Array:
    """It is kept for all worlds, which may be on the same map."""
    opaque = np.frombuffer(walls, np.bool_).reshape(shape)
    seen = np.isfinite(FlowField(~opaque, cell, reach).distance)
    _widen(seen, opaque)
    return np.argwhere(seen).astype(np.uint32, order="C")


def _sight_from(opaque: Array, x: int, y: int, reach: float) -> _Sight:
    span = int(min(reach, opaque.size + abs(x) + abs(y))) + 4
    left, top = max(x - span, 0), max(y - span, 0)
    rows = opaque[top : max(y + span + 1, 0)].copy()
    window = rows[:, left : max(x + span + 1, 0)]
    return _Sight(left, top, _seen_from((x - left, y - top), reach, window.shape, window.tobytes()), rows)


def _still_holds(sight: _Sight, opaque: Array) -> bool:
    return are_alike(sight.opaque, opaque[sight.top : sight.top + len(sight.opaque)])


@later
@kernel(lean=True)
def _lift(sight: _Sight, planes: tuple[Array], amount: float) -> None:
    """It can wait, since no explorer reads what has been explored, which is the one plane."""
    explored, seen = planes[0], sight.seen
    if len(seen) and (explored.shape[1] < sight.opaque.shape[1] or len(explored) < sight.top + len(sight.opaque)):
        raise EngineError("a Darkness's `explored` must have the shape of its `opaque`")
    window = explored[sight.top :, sight.left :]
    for n in range(len(seen)):
        window[seen[n, 0], seen[n, 1]] = min(window[seen[n, 0], seen[n, 1]] + amount, 1.0)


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
        _lift(
            _sight_from(np.ascontiguousarray(self.opaque, np.bool_), int(place[0]), int(place[1]), reach),
            (self.explored,),
            float(amount),
        )


@dataclass
class Explorer:
    """Lifts the veil from all that is within a walk of `reach` cells, and from the walls round it."""

    reach: float = 12.0


@system(phase="animation")
def lift_veil(explorer: Explorer, pose: Transform, darkness: Resource[Darkness], world: World, dt: float) -> None:
    opaque, recent = np.ascontiguousarray(darkness.opaque, np.bool_), _recent_sights(world)
    key = int(pose.position[0]), int(pose.position[2]), explorer.reach, len(opaque)
    sight = recent.get(key)
    if sight is None or not _still_holds(sight, opaque):
        sight = _look(recent, key, opaque)
    _lift(sight, (darkness.explored,), dt / _FADE)


@per_world
def _recent_sights(world: World) -> dict[_Key, _Sight]:
    """An explorer looks several times from each cell. No result depends on these."""
    return {}


@pure
def _look(recent: dict[_Key, _Sight], key: _Key, opaque: Array) -> _Sight:
    if len(recent) >= _MOST_SIGHTS:
        del recent[next(iter(recent))]
    recent[key] = _sight_from(opaque, *key[:3])
    return recent[key]


@system(phase="animation", after=lift_veil)
def veil_emitters(emitter: Emitter, pose: Transform, darkness: Resource[Darkness]) -> None:
    """Set its strength so that it does not show through the veil."""
    height, width = darkness.explored.shape
    x = min(max(int(pose.position[0]), 0), width - 1)
    y = min(max(int(pose.position[2]), 0), height - 1)
    emitter.strength = darkness.explored[y, x]


@kernel(lean=True)
def _let_through(opaque: Array, ax: float, ay: float, bx: float, by: float) -> float:
    """The share of a light at a that reaches b. It goes by how much wall is in the way, which softens the shadows."""
    x, y, dx, dy = math.floor(ax), math.floor(ay), bx - ax, by - ay
    next_x = (x + (dx > 0) - ax) / dx if dx else np.inf
    next_y = (y + (dy > 0) - ay) / dy if dy else np.inf
    done = 0.0
    passed = 0.0
    inside = 0.0
    length = math.hypot(dx, dy)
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
def _between_rows(explored: Array, x: int, py: float) -> float:
    """Blends the two nearest cells of a column. Beyond the map nothing is explored."""
    total = 0.0
    for y in range(math.floor(py - 0.5), math.floor(py - 0.5) + 2):
        if 0 <= x < explored.shape[1] and 0 <= y < explored.shape[0]:
            total += explored[y, x] * (1 - abs(py - 0.5 - y))
    return total


@kernel
def cast(opaque: Array, x: float, y: float, radius: float) -> tuple[Array, int, int]:
    """The share of a light that reaches each sample round it, and the column and row of the first of those."""
    left = math.floor((x - radius) * SAMPLES)
    top = math.floor((y - radius) * SAMPLES)
    side = int(2 * radius * SAMPLES) + 2
    shares = np.zeros((side, side), np.float32)
    for row in range(side):
        for column in range(side):
            px, py = (left + column + 0.5) / SAMPLES, (top + row + 0.5) / SAMPLES
            near = 1 - ((px - x) ** 2 + (py - y) ** 2) / radius**2
            if near > 0.1:
                shares[row, column] = near**3 * _let_through(opaque, x, y, px, py)
    return shares, left, top


@kernel(lean=True)
def lights_in_view(lights: Array, area: Any, widest: float, now: float, flicker: float) -> int:
    """Put first, as x, y, radius and wavering colour, those of a frame's lights that reach an area. Returns how many.

    `area` is its middle and half its size.
    """
    count = 0
    for n in range(len(lights)):
        x = lights[n, 0]
        y = lights[n, 2]
        radius = min(lights[n, 3], widest)
        if radius > 0 and abs(x - area[0]) < area[2] + radius and abs(y - area[1]) < area[3] + radius:
            phase = x * 0.9 + y * 0.7
            waver = 1 + flicker * (math.sin(now * 9 + phase) + math.sin(now * 23 + 2 * phase) / 2)
            lights[count, 0], lights[count, 1], lights[count, 2] = x, y, radius
            for band in range(3):
                lights[count, 3 + band] = lights[n, 4 + band] * waver
            count += 1
    return count


@kernel(lean=True)
def add_light(total: Array, shares: Array, left: int, top: int, red: float, green: float, blue: float) -> None:
    """`total` is a plane of samples for each colour."""
    first, last = max(left, 0), min(left + len(shares), total.shape[2])
    for band, strength in enumerate((np.float32(red), np.float32(green), np.float32(blue))):
        for row in range(max(top, 0), min(top + len(shares), total.shape[1])):
            line, source = total[band, row, first:], shares[row - top, first - left :]
            for n in range(last - first):
                line[n] += strength * source[n]


@kernel(lean=True)
def light_map(total: Array, ambient: Array, explored: Array, left: int, top: int, lifted: Array, out: Array) -> None:
    """Bytes for the samples from a cell on: half the root of the light as RGB, and how far the veil has lifted as A.

    The veil blends the four nearest cells, so that it lifts from nothing beyond those that are explored.
    `lifted` is room for a row.
    """
    for row in range(out.shape[0]):
        py = top + (row + 0.5) / SAMPLES
        before, after = _between_rows(explored, left - 1, py), _between_rows(explored, left, py)
        for column in range(out.shape[1]):
            past = (column + SAMPLES // 2) % SAMPLES  # samples since a cell's middle
            if past == 0:
                before, after = after, _between_rows(explored, left + column // SAMPLES + 1, py)
            lifted[column] = max(2 * (before + (after - before) * (past + 0.5) / SAMPLES) - 1, 0.0)
            out[row, column, 3] = min(lifted[column], 1.0) * 255
        for band in range(3):
            line, least = total[band, row], np.float32(ambient[band])
            for column in range(len(line)):
                line[column] = np.sqrt(max(least + line[column] * lifted[column], np.float32(0)))
            for column in range(len(line)):
                out[row, column, band] = min(int(line[column] * 127.5), 255)


@kernel(lean=True)
def light_sprites(instances: Array, samples: Array, x: float, y: float, glowing: bool) -> None:
    """Give sprites the light and the veil at their feet. (x, y) is the eye, in cells from the first sample."""
    for n in range(len(instances)):
        column = int(min(max((instances[n, 0] + x) * SAMPLES, 0), samples.shape[1] - 1))
        row = int(min(max((instances[n, 2] + y) * SAMPLES, 0), samples.shape[0] - 1))
        if not glowing and max(instances[n, 13], instances[n, 14], instances[n, 15]) <= 1:
            for band in range(3):  # a little more than the floor's, to stand out
                instances[n, 13 + band] *= min((samples[row, column, band] / 127.5) ** 2 * 1.2 + 0.08, 1.25)
        instances[n, 16] *= min(samples[row, column, 3] / 127.5, 1.0)


class ExplorerPlugin(Plugin):
    """Serves `Explorer`, in a world that has a `Darkness`."""

    serves = {Explorer: lift_veil}

    def systems(self) -> list[System]:
        return [lift_veil.paced(_EVERY), veil_emitters.paced(_EVERY)]
