"""Boxes that run, jump and fall in the XY plane, over a grid of solid cells, one-way platforms and slopes."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from engine.ecs import Plugin, System, Vec2, World
from engine.ecs.fields import Finite, Size2
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.scene import Transform

_STRIDE = 0.2  # metres; a longer move is made in several
_GAP = 1e-6
_FURTHEST, _LONGEST = 1e15, 1e7  # metres from the origin, and of a size or a move, whose cells are gone through
_OPEN, _SOLID, _ONE_WAY, _SLOPE = range(4)


@dataclass
class Platforms:
    """A resource. Each grid is `[row, column]` with row 0 at the top, in square metres from the origin up and right.

    `slopes[row, column]` is the floor's height at the cell's left and right, from 0 to 1.
    Where both are 0 there is none. The grid's sides are walls, and its top and bottom are open.
    """

    solid: Any
    one_way: Any = None  # these hold only what comes down on them
    slopes: Any = None


@dataclass
class SideSlider:
    """A box whose position is the middle of its underside. Set `velocity[0]` to run, and `velocity[1]` to jump."""

    size: Size2 = (0.8, 0.9)
    velocity: Vec2 = (0.0, 0.0)
    gravity: Finite = 30.0
    _: KW_ONLY
    drop: bool = False  # while it is set, one-way platforms do not hold it
    grounded: bool = False  # this and the rest are written by the engine
    wall: int = 0  # -1 or 1 if a wall on that side stopped it
    hit_ceiling: bool = False

    def debug_lines(self, world: World, entity: int) -> Array:
        """Its outline, for F3."""
        ring = np.array([(-0.5, 0, 0), (0.5, 0, 0), (0.5, 1, 0), (-0.5, 1, 0)]) * (*self.size, 0)
        corners = world.get(entity, Transform).position + ring
        return np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)


@kernel(lean=True)
def _kind(kinds: Array, column: int, level: int) -> int:
    """`level` counts up from the bottom row."""
    if not 0 <= column < kinds.shape[1]:
        return _SOLID
    return int(kinds[len(kinds) - 1 - level, column]) if 0 <= level < len(kinds) else _OPEN


@kernel(lean=True)
def _slope_at(kinds: Array, slopes: Array, x: float, low: float, high: float) -> float:
    """The highest slope's floor at `x` between two heights, or -inf."""
    column = math.floor(x)
    for level in range(math.floor(high), math.floor(low - _GAP) - 1, -1):
        if _kind(kinds, column, level) == _SLOPE:
            left, right = slopes[len(kinds) - 1 - level, column, 0], slopes[len(kinds) - 1 - level, column, 1]
            floor = level + left + (right - left) * (x - column)
            if low <= floor <= high:
                return float(floor)
    return -np.inf


@kernel(lean=True)
def _floor(kinds: Array, slopes: Array, x: float, half: float, y: float, low: float, high: float, drop: bool) -> float:
    """What it stands on between two heights. On a slope that is at its middle, so its corners may be in the ground."""
    slope = _slope_at(kinds, slopes, x, low, high)
    if slope > -np.inf or _slope_at(kinds, slopes, x, y - half - _STRIDE, y) > -np.inf:
        return slope
    for top in range(math.floor(high), math.ceil(low) - 1, -1):
        for column in range(math.floor(x - half + _GAP), math.floor(x + half - _GAP) + 1):
            kind = _kind(kinds, column, top - 1)
            if (kind == _SOLID and _kind(kinds, column, top) != _SLOPE) or (
                kind == _ONE_WAY and not drop and top <= y + _GAP
            ):
                return float(top)
    return -np.inf


@kernel(lean=True)
def _is_wall(kinds: Array, slopes: Array, column: int, way: int, low: float, high: float) -> bool:
    """Whether a column stops a box that enters it between two heights. A slope does by its tall side."""
    for level in range(math.floor(low + _GAP), math.floor(high - _GAP) + 1):
        kind = _kind(kinds, column, level)
        if kind == _SOLID or (
            kind == _SLOPE and level + slopes[len(kinds) - 1 - level, column, int(way < 0)] > low + _GAP
        ):
            return True
    return False


@kernel(lean=True)
def _moved(
    kinds: Array, slopes: Array, box: tuple[float, ...], move: tuple[float, float], grounded: bool, drop: bool
) -> tuple[float, float, bool, int, bool]:
    """Its new x and y, and whether it is grounded, the wall that it met, and whether it met a ceiling."""
    x, y, half, height = box
    if not (abs(x) + abs(y) < _FURTHEST and half + height + abs(move[0]) + abs(move[1]) < _LONGEST):
        raise EngineError("a SideSlider's position must be under 1e15, and its size and move in a tick under 1e7")
    column, level = math.floor(x), math.floor(y + _GAP)  # one that was put a little into the ground is lifted out
    if _kind(kinds, column, level) == _SOLID and _kind(kinds, column, level + 1) != _SOLID:
        y = level + 1.0
    y = max(y, _slope_at(kinds, slopes, x, y, math.floor(y + _GAP) + 1.0 - _GAP))
    strides = min(math.ceil(max(abs(move[0]), abs(move[1]), _GAP) / _STRIDE), 1000)
    dx, dy, wall, ceiling = move[0] / strides, move[1] / strides, 0, False
    for _ in range(strides):
        way, on_slope = 1 if dx > 0 else -1, grounded and _slope_at(kinds, slopes, x, y - _STRIDE, y + _GAP) > -np.inf
        column = math.floor(x + dx + way * (half - _GAP))
        is_new = column != math.floor(x + way * (half - _GAP))
        if is_new and _is_wall(
            kinds, slopes, column, way, y + min(half + _STRIDE, height / 2 + _STRIDE) * on_slope, y + height
        ):
            x, dx, wall = column + (way < 0) - way * half, 0.0, way
        x += dx
        if dy > 0:
            level = math.floor(y + dy + height - _GAP)
            for column in range(math.floor(x - half + _GAP), math.floor(x + half - _GAP) + 1):
                ceiling |= level > math.floor(y + height - _GAP) and _kind(kinds, column, level) in (_SOLID, _SLOPE)
            y, dy, grounded = (level - height, 0.0, False) if ceiling else (y + dy, dy, False)
            y = max(y, _slope_at(kinds, slopes, x, y, y + abs(dx) + _GAP))
        else:
            reach = abs(dx) + 2 * _GAP
            floor = _floor(kinds, slopes, x, half, y, y + dy - reach * grounded, y + reach, drop)
            grounded = floor > -np.inf
            y = floor if grounded else y + dy
    return x, y, grounded, wall, ceiling


def _grids(platforms: Platforms) -> tuple[Array, Array]:
    solid = np.asarray(platforms.solid, np.bool_)
    slopes = (
        np.zeros((*solid.shape, 2)) if platforms.slopes is None else np.ascontiguousarray(platforms.slopes, np.float64)
    )
    one_way = np.zeros_like(solid) if platforms.one_way is None else np.asarray(platforms.one_way, np.bool_)
    if solid.ndim != 2 or one_way.shape != solid.shape or slopes.shape != (*solid.shape, 2):
        raise EngineError("the grids of Platforms must be of one size, with two numbers for each cell in `slopes`")
    is_slope = (slopes[..., 0] != 0) | (slopes[..., 1] != 0)
    return np.select([is_slope, solid, one_way], [_SLOPE, _SOLID, _ONE_WAY], _OPEN), slopes


class SideSliderSystem(System, phase="movement", needs=(SideSlider, Transform)):
    """Moves each `SideSlider` among the `Platforms`."""

    _is_self_contained = True

    def process(self, dt: float) -> None:
        kinds, slopes = _grids(self.world.resource(Platforms))
        for _, (slider, pose) in self.world.query(SideSlider, Transform):
            (vx, vy), (wide, tall), (x, y, _) = slider.velocity.tolist(), slider.size.tolist(), pose.position.tolist()
            move = vx * dt, (vy - slider.gravity * dt / 2) * dt
            found = _moved(kinds, slopes, (x, y, wide / 2, tall), move, bool(slider.grounded), bool(slider.drop))
            pose.position[:2], slider.grounded, slider.wall, slider.hit_ceiling = found[:2], *found[2:]
            slider.velocity = vx * (not slider.wall), (vy - slider.gravity * dt) * (not (found[2] or found[4]))


class SideSliderPlugin(Plugin):
    """Serves `SideSlider`. The world needs a `Platforms` resource."""

    serves = {SideSlider: SideSliderSystem}
