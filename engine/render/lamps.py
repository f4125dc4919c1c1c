"""A frame's lights, as rows of position, radius, linear colour, and the shaders' `light_colors.w` and `light_cones`.

That `w` is 1 for the inverse square law, plus 2 for one that would cast shadows.
"""

import math

import numpy as np

from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.packing import Poses, place_of, turn_of
from engine.render.view import in_view

ALL_ROUND = (0.0, 0.0, 0.0, 1.0)


@kernel(lean=True)
def exactly_linear(c: float) -> float:
    return c / 12.92 if c <= 0.04045 else math.pow((c + 0.055) / 1.055, 2.4)


@kernel
def list_lamps(rows: Array, poses: Poses, light: tuple[Array, ...], table: Array) -> None:
    color, intensity, radius, cones, softness, inverse_square, shadow = light
    for n, row in enumerate(rows):
        red, green, blue = m.vec(color, row)
        shine = m.scale((exactly_linear(red), exactly_linear(green), exactly_linear(blue)), intensity[row])
        cone = ALL_ROUND
        if cones[row] > 0:
            steepness = 1 / max(math.cos(cones[row] * (1 - softness[row])) - math.cos(cones[row]), 1e-3)
            x, y, z = m.rotate(turn_of(poses, row), (0.0, 0.0, steepness))
            cone = x, y, z, -math.cos(cones[row]) * steepness
        for k, value in enumerate(
            (*place_of(poses, row, m.ZERO), radius[row], *shine, inverse_square[row] + 2.0 * shadow[row], *cone)
        ):
            table[n, k] = value


@kernel(lean=True)
def _weigh(lights: Array, eye: m.V, planes: Array, weights: Array) -> int:
    count = 0
    for n in range(len(lights)):
        offset, radius = m.sub(m.vec(lights, n), eye), lights[n, 3]
        m.put(lights, n, offset)
        weights[n] = np.inf
        if radius > 0 and in_view(planes, offset, radius):
            weights[n] = -(lights[n, 4] + lights[n, 5] + lights[n, 6]) / (1 + m.dot(offset, offset) / (radius * radius))
            count += 1
    return count


def nearest(lights: Array, eye: m.V, planes: Array, most: int) -> Array:
    """Those that matter most to a view, placed relative to its eye."""
    count = _weigh(lights, eye, planes, weights := np.empty(len(lights)))
    return lights.take(weights.argsort(kind="stable")[: min(count, most)], 0)
