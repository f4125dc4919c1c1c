"""Particles as the rows of `quads.py`, where sprite.glsl has them. No lamp lights them."""

import math

import numpy as np

from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.sketch.canvas import three
from engine.render.uniforms import AMBIENT_GROUND, AMBIENT_SKY, FORWARD, RIGHT, SUN_COLOR, UP


@kernel(lean=True)
def _four(rows: Array, row: int, start: int) -> m.Q:
    return *three(rows, row, start), np.float64(rows[row, start + 3])


@kernel(lean=True)
def _keys_at(done: float, count: float) -> tuple[int, int, float]:
    """The key before, the one after, and the share of the way between them."""
    place = done * (count - 1)
    return int(place), min(int(place) + 1, 3), place % 1


@kernel(lean=True)
def _daylight(block: Array) -> m.V:
    upward = m.unit(m.sub((0.0, 1.01, 0.0), three(block, FORWARD, 0)))[1]
    ground = three(block, AMBIENT_GROUND, 0)
    ambient = m.along(ground, m.sub(three(block, AMBIENT_SKY, 0), ground), upward * 0.5 + 0.5)
    return m.along(ambient, three(block, SUN_COLOR, 0), 0.7)


@kernel(lean=True)
def particle_quads(
    born: Array, look: Array, is_lit: bool, nearest: float, block: Array, eye: m.V, now: float, quads: Array
) -> int:
    """Of those rows of a ring that are alive. `look` is the ring's. It gives their count."""
    acceleration, drag = three(look, 5, 0), np.float64(look[5, 3])
    (spin, streak, columns, rows), (colors, sizes, is_level, _) = _four(look, 6, 0), _four(look, 7, 0)
    right, up = ((1.0, 0.0, 0.0), (0.0, 0.0, -1.0)) if is_level else (three(block, RIGHT, 0), three(block, UP, 0))
    light, count = _daylight(block) if is_lit else (1.0, 1.0, 1.0), 0
    for n in range(len(born)):
        age, velocity, scale, chance = now - born[n, 3], three(born, n, 4), born[n, 12], born[n, 13]
        done = age / born[n, 7]
        if not 0 <= done < 1:
            continue
        kept = m.exp(-drag * age)
        coasted = (1 - kept) / drag if drag > 1e-3 else age
        fallen = (age - coasted) / drag if drag > 1e-3 else age * age / 2
        place = m.along(m.along(m.sub(three(born, n, 0), eye), velocity, coasted), acceleration, fallen)

        before, after, share = _keys_at(done, sizes)
        size = (look[4, before] + (look[4, after] - look[4, before]) * share) * scale
        clear = m.clip((m.length(place) / max(size, 1e-6) - nearest + 0.7) / 0.7, 0.0, 1.0)
        before, after, share = _keys_at(done, colors)
        for k, gain in enumerate((*light, clear * clear * (3 - 2 * clear))):
            quads[count, 13 + k] = (
                (look[before, k] + (look[after, k] - look[before, k]) * share) * born[n, 8 + k] * gain
            )

        angle = 40 * chance + spin * age * (2 * chance - 1) if spin else 0.0
        sin, cos = m.sin(angle) * size, m.cos(angle) * size
        across, upward = m.along(m.scale(right, cos), up, sin), m.along(m.scale(up, cos), right, -sin)
        if streak > 0:
            path = m.add(m.scale(m.along(m.scale(velocity, kept), acceleration, coasted), streak), (0.0, 1e-6, 1e-7))
            side = m.unit(m.cross(path, place))
            across, upward = m.scale(side, size), m.along(path, m.unit(m.cross(place, side)), size)
        row, column = divmod(math.floor(done * columns * rows), columns)
        frame = column / columns, row / rows, (column + 1) / columns, (row + 1) / rows
        for k, number in enumerate((*place, *across, *upward, *frame)):
            quads[count, k] = number
        count += quads[count, 16] > 0
    return count
