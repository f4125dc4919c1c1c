"""Draws the quads of a HUD over a sheet, as overlay.glsl does. A sheet's pixels are words: red, green, blue and 0."""

import math

import numpy as np

from engine.kernel import Array, kernel, lanes
from engine.kernel.lanes import Four, Lanes
from engine.math3d import compiled as m
from engine.render.sketch import tables
from engine.render.sketch.canvas import OFF_ACROSS, OFF_DOWN
from engine.render.sketch.texels import channel, place_in, wrapped

PLAIN, ATLAS, PICTURE = range(3)  # the styles
_UV, _COLOR, _SHAPE = 2, 4, 8  # in a corner, after its place


@kernel(lean=True)
def _to_rectangle(u: Lanes, v: Lanes, shape: m.Q) -> Lanes:
    """The distance from its edge, which is negative within."""
    half_width, half_height, radius, outline = shape
    x, y = abs(u) - (half_width - radius), abs(v) - (half_height - radius)
    over_x, over_y = lanes.maximum(x, 0), lanes.maximum(y, 0)
    gap = lanes.sqrt(over_x * over_x + over_y * over_y) + lanes.minimum(lanes.maximum(x, y), 0) - radius
    return abs(gap + outline * 0.5) - outline * 0.5 if outline > 0 else gap


@kernel(lean=True)
def _to_arc(u: Lanes, v: Lanes, shape: m.Q) -> Lanes:
    radius, half_angle, _, width = shape
    gap = abs(lanes.sqrt(u * u + v * v) - (radius - width * 0.5)) - width * 0.5
    if half_angle >= 3.14:
        return gap
    return lanes.maximum(gap, abs(v) * m.cos(np.float64(half_angle)) - u * m.sin(np.float64(half_angle)))


@kernel(lean=True, inline=True)
def _texels(levels: Array, texels: Array, style: int, picture: int, halvings: float, u: Lanes, v: Lanes) -> Four:
    """Each colour is multiplied by its alpha. The uv of a letter is in texels."""
    level = levels[picture + min(int(halvings + 0.5), levels[picture, tables.SMALLER])]
    wide, tall, wraps = lanes.spread(level[tables.WIDE]), lanes.spread(level[tables.TALL]), level[tables.WRAP_ACROSS]
    if style == ATLAS:
        u, v = u * (1 / level[tables.WIDE]), v * (1 / level[tables.TALL])
    else:
        u, v = wrapped(u, lanes.spread(wraps)), wrapped(v, lanes.spread(wraps))
    found = lanes.gather(texels, place_in(v, tall) * wide + place_in(u, wide) + level[tables.FIRST_TEXEL])
    alpha = channel(found, 3)
    return channel(found, 0) * alpha, channel(found, 1) * alpha, channel(found, 2) * alpha, alpha


@kernel(lean=True)
def _painted(corner: Array) -> m.Q:
    alpha = corner[_COLOR + 3]
    return corner[_COLOR] * alpha, corner[_COLOR + 1] * alpha, corner[_COLOR + 2] * alpha, alpha


@kernel(lean=True)
def _between(first: float, second: float, third: float, across: Lanes, down: Lanes) -> Lanes:
    return across * (second - first) + down * (third - first) + first


@kernel(lean=True)
def _over(behind: Lanes, number: int, color: Lanes, clearness: Lanes) -> Lanes:
    mixed = lanes.singles(behind >> 8 * number & 255) * clearness + color * 255
    return lanes.wholes(lanes.clip(mixed, 0, 255) + 0.5) << 8 * number


@kernel(lean=True)
def _extent(quad: Array, axis: int, first: int, end: int) -> tuple[int, int]:
    """Of the pixels whose centres it may hold, within these."""
    places = quad[0, axis], quad[1, axis], quad[2, axis], quad[3, axis]
    least, most = np.float64(min(places)) - 0.51, np.float64(max(places)) - 0.49
    return math.ceil(min(max(1.0 * first, least), end)), math.ceil(max(min(1.0 * end, most), first))


@kernel(lean=True)
def draw_quads(
    quads: Array, style: int, picture: int, levels: Array, texels: Array, box: tuple[int, int, int, int], sheet: Array
) -> None:
    """Within a box: left, top, right and bottom. Each is a parallelogram, or a triangle with its last corner twice."""
    for quad in quads:
        a, b, c, d = quad[0], quad[1], quad[2], quad[3]
        (left, right), (top, bottom) = _extent(quad, 0, box[0], box[2]), _extent(quad, 1, box[1], box[3])
        bx, by, cx, cy = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
        gain, is_a_triangle = np.float32(1) / (bx * cy - by * cx), c[0] == d[0] and c[1] == d[1]
        first, second, third = _painted(a), _painted(b), _painted(c)
        shape = c[_SHAPE], c[_SHAPE + 1], c[_SHAPE + 2], c[_SHAPE + 3]
        for column in range(left & -lanes.COUNT, right, lanes.COUNT):
            columns = lanes.counting() + column
            x, is_in_the_box = lanes.singles(columns) + (0.5 + OFF_ACROSS - a[0]), (columns >= left) & (columns < right)
            for row in range(top, bottom):
                y = np.float32(row + 0.5 + OFF_DOWN - a[1])
                across, down = (x * cy - y * cx) * gain, (y * bx - x * by) * gain
                furthest = across + down if is_a_triangle else lanes.maximum(across, down)
                is_within = is_in_the_box & (across >= 0) & (down >= 0) & (furthest < 1)
                cover = lanes.where(is_within, lanes.spread(1.0), 0)
                u = _between(a[_UV], b[_UV], c[_UV], across, down)
                v = _between(a[_UV + 1], b[_UV + 1], c[_UV + 1], across, down)
                if style == ATLAS and shape[0]:
                    gap = _to_arc(u, v, shape) if shape[2] < 0 else _to_rectangle(u, v, shape)
                    cover *= lanes.clip(0.5 - gap, 0, 1)
                red, green, blue, alpha = cover * first[0], cover * first[1], cover * first[2], cover * first[3]
                if style == PLAIN:
                    red = cover * _between(first[0], second[0], third[0], across, down)
                    green = cover * _between(first[1], second[1], third[1], across, down)
                    blue = cover * _between(first[2], second[2], third[2], across, down)
                    alpha = cover * _between(first[3], second[3], third[3], across, down)
                elif style == PICTURE or not shape[0]:
                    found = _texels(levels, texels, style, picture, max(0.0, min(shape[1], 32.0)), u, v)
                    red, green, blue, alpha = red * found[0], green * found[1], blue * found[2], alpha * found[3]
                behind, clearness = lanes.load(sheet[row], column), 1 - alpha
                mixed = _over(behind, 0, red, clearness) | _over(behind, 1, green, clearness)
                lanes.store(
                    sheet[row], column, lanes.where(is_within, mixed | _over(behind, 2, blue, clearness), behind)
                )


@kernel(lean=True)
def unpack(sheets: Array, pixels: Array) -> None:
    """As three bytes each."""
    for number in range(len(pixels)):
        for row in range(pixels.shape[1]):
            words, own = sheets[number, row], pixels[number, row]
            for column in range(len(own)):
                own[column, 0], own[column, 1], own[column, 2] = words[column], words[column] >> 8, words[column] >> 16
