"""The loops that turn sprites and blob shadows into rows of centre, across, up, frame and colour."""

import math
from typing import NamedTuple

import numpy as np

from engine.ecs import code
from engine.kernel import Array, kernel
from engine.math3d import compiled as m

FLOATS = 17
_UP = (0.0, 1.0, 0.0)
_UPRIGHT, _FIXED = code("upright"), code("fixed")


class Sprites(NamedTuple):
    """The columns of `Sprite` that shape a quad."""

    size: Array
    tint: Array
    glow: Array
    facing: Array
    pivot: Array
    roll: Array
    sheet: Array
    frame: Array
    frames: Array
    rate: Array
    start: Array


@kernel
def _write(out: Array, centre: m.V, across: m.V, up: m.V, frame: m.Q, color: m.Q) -> None:
    for place, value in enumerate((*centre, *across, *up, *frame, *color)):
        out[place] = value


@kernel
def sprite_quads(
    rows: Array, places: Array, turns: Array, scales: Array, sprite: Sprites, axes: Array, now: float
) -> Array:
    """`axes` are the view's right and up, and the level direction that an upright sprite spans."""
    out = np.empty((len(rows), FLOATS), np.float32)
    for n, row in enumerate(rows):
        right, up = m.vec(axes, 0), m.vec(axes, 1)
        if sprite.facing[row] == _UPRIGHT:
            right, up = m.unit(m.vec(axes, 2)), _UP
        elif sprite.facing[row] == _FIXED:
            right, up = m.rotate(m.quat(turns, n), (1.0, 0.0, 0.0)), m.rotate(m.quat(turns, n), _UP)
        sin, cos = math.sin(sprite.roll[row]), math.cos(sprite.roll[row])
        across = m.scale(m.along(m.scale(right, cos), up, sin), sprite.size[row, 0] * scales[row, 0])
        up = m.scale(m.along(m.scale(up, cos), right, -sin), sprite.size[row, 1] * scales[row, 1])
        centre = m.along(m.along(m.vec(places, n), across, 0.5 - sprite.pivot[row, 0]), up, 0.5 - sprite.pivot[row, 1])
        played = np.floor(max(now - sprite.start[row], 0.0) * sprite.rate[row]) % max(sprite.frames[row], 1)
        wide, tall = sprite.sheet[row, 0], sprite.sheet[row, 1]
        y, x = divmod(sprite.frame[row] + played, wide)
        frame = (x + 0.002) / wide, (y + 0.002) / tall, (x + 0.998) / wide, (y + 0.998) / tall  # never into the next
        (red, green, blue, alpha), gain = m.quat(sprite.tint, row), 1 + sprite.glow[row]
        color = m.to_linear(red) * gain, m.to_linear(green) * gain, m.to_linear(blue) * gain, alpha
        _write(out[n], centre, across, up, frame, color)
    return out


@kernel
def blob_quads(
    rows: Array, places: Array, turns: Array, blob: tuple[Array, ...], eye: m.V, sun: m.V, beyond: float
) -> Array:
    """Each patch lies on the ground, thrown and stretched away from the sun. It fades in from `beyond`."""
    size, height, floor, grounded, opacity = blob
    out, count = np.empty((len(rows), FLOATS), np.float32), 0
    for n, row in enumerate(rows):
        turn, width, length = m.quat(turns, n), size[row, 0], size[row, 1]
        normal, above = (m.rotate(turn, _UP), 0.0) if grounded[row] else (_UP, places[n, 1] - floor[row])
        rise = m.dot(normal, sun)
        slant = m.scale(m.sub(m.scale(normal, rise), sun), 1 / max(rise, 0.35))  # its fall for each metre of height
        way, stretch = m.unit(slant), m.length(slant) * height[row] / max((width + length) / 2, 1e-6)
        across = m.unit(m.cross(m.rotate(turn, (0.0, 0.0, -1.0)), normal))
        along = m.cross(normal, across)
        across = m.scale(m.along(across, way, m.dot(across, way) * stretch), width * 1.4)
        along = m.scale(m.along(along, way, m.dot(along, way) * stretch), length * 1.4)
        centre = m.along(
            m.along(m.sub(m.vec(places, n), eye), normal, -above), slant, max(above, 0.0) + height[row] / 2
        )
        distance = m.length(centre)
        alpha = opacity[row] / (1 + abs(above) / (4 * max(width, length) + 1e-6))
        alpha *= min((distance / beyond - 0.8) / 0.2, 1.0) if beyond else 1.0
        if alpha > 0:
            centre = m.along(centre, normal, 0.03 + distance * 0.001)  # clear of the ground, as depth gets coarser
            _write(out[count], centre, across, along, (0.0, 0.0, 1.0, 1.0), (0.0, 0.0, 0.0, alpha))
            count += 1
    return out[:count]
