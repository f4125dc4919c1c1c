"""The loops that turn sprites and blob shadows into rows of centre, across, up, frame and colour."""

import math
from typing import NamedTuple

import numpy as np

from engine.ecs import code
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.packing import Poses, place_of, turn_of
from engine.render.sorting import sorted_order
from engine.render.tints import decoded
from engine.render.view import in_view

FLOATS = 17
_UP = (0.0, 1.0, 0.0)
_UPRIGHT, _FIXED = code("upright"), code("fixed")
_CUTOUT = code("cutout")
_SHEER = code("alpha")
_ADDED = code("add")


class Sprites(NamedTuple):
    """The columns of `Sprite` that a quad needs."""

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
    visible: Array
    layers: Array
    far: Array
    blend: Array
    image: Array
    pixelated: Array


@kernel(lean=True)
def _write(out: Array, centre: m.V, across: m.V, up: m.V, frame: m.Q, color: m.Q) -> None:
    for place, value in enumerate((*centre, *across, *up, *frame, *color)):
        out[place] = value


@kernel
def choose_sprites(
    rows: Array,
    poses: Poses,
    sprite: Sprites,
    eye: m.V,
    forward: m.V,
    planes: Array,
    layers: int,
    reach: float,
    chosen: Array,
    runs: Array,
) -> tuple[int, int]:
    """List in drawing order those in view or, with a `reach`, the cutouts within it. `runs` gets the blend, picture,
    pixelation and end of each stretch that shares those. Returns how many of each.
    """
    keys, count = np.empty((4, len(rows))), 0
    for row in rows:
        offset, blend = place_of(poses, row, eye), sprite.blend[row]
        radius = math.hypot(sprite.size[row, 0] * poses.scales[row, 0], sprite.size[row, 1] * poses.scales[row, 1])
        seen = blend == _CUTOUT and m.length(offset) < reach if reach else in_view(planes, offset, radius)
        if seen and sprite.visible[row] and sprite.layers[row] & layers and m.length(offset) <= sprite.far[row]:
            keys[0, count], keys[1, count] = m.dot(offset, forward), sprite.image[row]
            keys[2, count] = -keys[0, count] if blend == _SHEER else 0.0
            keys[3, count] = (blend == _SHEER) + 2 * (blend == _ADDED)
            chosen[count], count = row, count + 1
    order = np.arange(count)
    unsorted = chosen.copy()
    found = 0
    for key in range(4):  # the last decides first
        order = sorted_order(keys[key], order)
    for n in range(count):
        row = chosen[n] = unsorted[order[n]]
        kind = sprite.blend[row], sprite.image[row], 1 * sprite.pixelated[row]
        found += not found or (runs[found - 1, 0], runs[found - 1, 1], runs[found - 1, 2]) != kind
        runs[found - 1, 0], runs[found - 1, 1], runs[found - 1, 2] = kind
        runs[found - 1, 3] = n + 1
    return count, found


@kernel
def sprite_quads(rows: Array, poses: Poses, sprite: Sprites, eye: m.V, axes: Array, now: float, out: Array) -> None:
    """`axes` are the view's right and up, and the level direction that an upright sprite spans."""
    scales = poses.scales
    for n, row in enumerate(rows):
        right, up = m.vec(axes, 0), m.vec(axes, 1)
        if sprite.facing[row] == _UPRIGHT:
            right, up = m.unit(m.vec(axes, 2)), _UP
        elif sprite.facing[row] == _FIXED:
            right, up = m.rotate(turn_of(poses, row), (1.0, 0.0, 0.0)), m.rotate(turn_of(poses, row), _UP)
        sin, cos = math.sin(sprite.roll[row]), math.cos(sprite.roll[row])
        across = m.scale(m.along(m.scale(right, cos), up, sin), sprite.size[row, 0] * scales[row, 0])
        up = m.scale(m.along(m.scale(up, cos), right, -sin), sprite.size[row, 1] * scales[row, 1])
        centre = m.along(place_of(poses, row, eye), across, 0.5 - sprite.pivot[row, 0])
        centre = m.along(centre, up, 0.5 - sprite.pivot[row, 1])
        played = np.floor(max(now - sprite.start[row], 0.0) * sprite.rate[row]) % max(sprite.frames[row], 1)
        wide, tall = sprite.sheet[row, 0], sprite.sheet[row, 1]
        y, x = divmod(sprite.frame[row] + played, wide)
        frame = (x + 0.002) / wide, (y + 0.002) / tall, (x + 0.998) / wide, (y + 0.998) / tall  # never into the next
        (red, green, blue, alpha), gain = m.quat(sprite.tint, row), 1 + sprite.glow[row]
        color = decoded(red) * gain, decoded(green) * gain, decoded(blue) * gain, alpha
        _write(out[n], centre, across, up, frame, color)


@kernel(lean=True)
def blob_quads(
    rows: Array, poses: Poses, blob: tuple[Array, ...], eye: m.V, planes: Array, sun: m.V, beyond: float, out: Array
) -> int:
    """Each patch lies on the ground, thrown and stretched away from the sun. It fades in from `beyond`."""
    size, height, floor, grounded, opacity = blob
    count = 0
    for row in rows:
        place = place_of(poses, row, eye)
        turn = turn_of(poses, row)
        width = size[row, 0]
        length = size[row, 1]
        normal, above = (m.rotate(turn, _UP), 0.0) if grounded[row] else (_UP, place[1] + eye[1] - floor[row])
        rise = m.dot(normal, sun)
        slant = m.scale(m.sub(m.scale(normal, rise), sun), 1 / max(rise, 0.35))  # its fall for each metre of height
        way, stretch = m.unit(slant), m.length(slant) * height[row] / max((width + length) / 2, 1e-6)
        across = m.unit(m.cross(m.rotate(turn, (0.0, 0.0, -1.0)), normal))
        along = m.cross(normal, across)
        across = m.scale(m.along(across, way, m.dot(across, way) * stretch), width * 1.4)
        along = m.scale(m.along(along, way, m.dot(along, way) * stretch), length * 1.4)
        centre = m.along(m.along(place, normal, -above), slant, max(above, 0.0) + height[row] / 2)
        distance = m.length(centre)
        alpha = opacity[row] / (1 + abs(above) / (4 * max(width, length) + 1e-6))
        alpha *= min((distance / beyond - 0.8) / 0.2, 1.0) if beyond else 1.0
        if alpha > 0 and in_view(planes, centre, m.length(across) + m.length(along)):
            centre = m.along(centre, normal, 0.03 + distance * 0.001)  # clear of the ground, as depth gets coarser
            _write(out[count], centre, across, along, (0.0, 0.0, 1.0, 1.0), (0.0, 0.0, 0.0, alpha))
            count += 1
    return count
