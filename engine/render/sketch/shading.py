"""The colours of a sketch's pixels. The formulas are those of the shaders, and a `block` is that of common.glsl."""

import math
from typing import NamedTuple

import numpy as np

from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.sketch import tables
from engine.render.sketch.tables import Shelves
from engine.render.tints import decoded
from engine.render.uniforms import PLACES, PLAIN_LIGHTS

_FIRST, _LAMPS = PLACES["vectors"].start, PLACES["light_places"].start
_SUN, _SUN_COLOR, _AMBIENT_SKY, _AMBIENT_GROUND, _HAZE, EYE = range(_FIRST, _FIRST + 6)
_RIGHT, _UP, FORWARD, _FOG, _, LENS = range(_FIRST + 7, _FIRST + 13)

_STEPS = 4095  # of light, from black to white
_LIGHTS = decoded.py_func(np.arange(256) / 255)  # type: ignore[attr-defined]
_BYTES = np.interp(np.arange(_STEPS + 1) / _STEPS, _LIGHTS, np.arange(256)).round().astype(np.uint8)


class Canvas(NamedTuple):
    """What a view is drawn on, with a row for each pixel; and what is known of the item and the triangle in hand."""

    light: Array
    depth: Array
    entities: Array
    posed: Array  # the points, if bones move them
    xs: Array  # each one's column, times its W
    ys: Array
    ws: Array
    aheads: Array  # its distance ahead of the camera
    cells: Array  # see raster.py
    listed: Array  # the faces that may show
    pixels: Array  # at which the triangle does
    fragments: Array  # at each, the shares of its second and third corners, its W over its area, and its distance


@kernel(lean=True)
def _times(a: m.V, b: m.V) -> m.V:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel(lean=True)
def three(rows: Array, row: int, start: int) -> m.V:
    return np.float64(rows[row, start]), np.float64(rows[row, start + 1]), np.float64(rows[row, start + 2])


@kernel(lean=True)
def moved(matrix: Array, start: int, point: m.V) -> m.V:
    """By the three rows of four that start there."""
    x, y, z = point
    return (
        matrix[start] * x + matrix[start + 1] * y + matrix[start + 2] * z + matrix[start + 3],
        matrix[start + 4] * x + matrix[start + 5] * y + matrix[start + 6] * z + matrix[start + 7],
        matrix[start + 8] * x + matrix[start + 9] * y + matrix[start + 10] * z + matrix[start + 11],
    )


@kernel(lean=True)
def _spread(rows: Array, corners: tuple[int, int, int], start: int) -> tuple[m.V, m.V, m.V]:
    """Three numbers at the first corner, and how the two others differ."""
    first = three(rows, corners[0], start)
    return first, m.sub(three(rows, corners[1], start), first), m.sub(three(rows, corners[2], start), first)


@kernel(lean=True)
def _at(spread: tuple[m.V, m.V, m.V], second: float, third: float) -> m.V:
    return m.along(m.along(spread[0], spread[1], second), spread[2], third)


@kernel(lean=True)
def _texel(texels: Array, number: int) -> m.Q:
    at = np.uint64(number)
    return _LIGHTS[texels[at, 0]], _LIGHTS[texels[at, 1]], _LIGHTS[texels[at, 2]], texels[at, 3] * (1 / 255)


@kernel(lean=True)
def _place_in(share: float, size: int, wrap: int) -> int:
    if wrap == tables.REPEAT:
        share -= np.floor(share)
    elif wrap == tables.MIRROR:
        share = abs(share - 2 * np.floor(share / 2 + 0.5))
    return min(max(int(share * size), 0), size - 1)


@kernel(lean=True)
def _sample(levels: Array, texels: Array, picture: int, u: float, v: float, share: float) -> m.Q:
    """From the size of the picture that suits a pixel which covers this `share` of it."""
    level = np.uint64(picture)
    while levels[level, tables.HAS_SMALLER] and share * levels[level, tables.WIDE] * levels[level, tables.TALL] > 1.0:
        level += np.uint64(1)
    column = _place_in(u, levels[level, tables.WIDE], levels[level, tables.WRAP_ACROSS])
    row = _place_in(v, levels[level, tables.TALL], levels[level, tables.WRAP_DOWN])
    return _texel(texels, levels[level, tables.FIRST_TEXEL] + row * levels[level, tables.WIDE] + column)


@kernel(lean=True)
def _lamplight(block: Array, count: int, place: m.V, normal: m.V) -> m.V:
    light = m.ZERO
    for lamp in range(_LAMPS, _LAMPS + count):
        toward, color, cone = m.sub(three(block, lamp, 0), place), lamp + PLAIN_LIGHTS, lamp + 2 * PLAIN_LIGHTS
        square = m.dot(toward, toward) + 1e-6
        near = 1.0 - square * block[lamp, 3]
        if near > 0.0:
            way, law = m.scale(toward, 1 / math.sqrt(square)), block[color, 3] % 2
            spot, facing = m.clip(m.dot(way, three(block, cone, 0)) + block[cone, 3], 0.0, 1.0), m.dot(normal, way)
            strength = near * near * near * spot * spot / (1.0 + law * (square - 0.99))
            light = m.along(light, three(block, color, 0), strength * max(facing if law else facing * 0.8 + 0.2, 0.0))
    return light


@kernel(lean=True)
def _clarity(block: Array, place: m.V) -> float:
    depth = m.dot(place, place) * block[_HAZE, 3]
    if block[_FOG, 0]:
        rise = m.clip(place[1] * block[_FOG, 2], -30.0, 30.0)
        here = math.exp(min(block[_FOG, 1] * block[_FOG, 2], 30.0))
        depth += block[_FOG, 0] * m.length(place) * here * (1.0 if abs(rise) < 0.01 else (1 - math.exp(-rise)) / rise)
    depth *= 0.693
    return 1.0 / (1.0 + depth * (1.0 + depth * (0.35 + depth * 0.37)))


@kernel(lean=True)
def paint(
    shelves: Shelves,
    canvas: Canvas,
    view: Array,
    block: Array,
    item: Array,
    points: Array,
    face: Array,
    count: int,
    area: float,
) -> None:
    """The first `count` fragments of a triangle. Its `area` is in pixels, times the Ws of its corners, times 2."""
    parts, part = shelves.parts, np.uint64(item[tables.PART])
    vertices, corners = shelves.vertices, (face[3], face[4], face[5])
    a = moved(item, 0, three(points, face[0], 0))
    b = moved(item, 0, three(points, face[1], 0))
    c = moved(item, 0, three(points, face[2], 0))
    places = a, m.sub(b, a), m.sub(c, a)
    way, traits, cutoff = item[tables.WAY], parts[part, tables.TRAITS], parts[part, tables.CUTOFF] / tables.CUTOFF_STEPS
    picture = parts[part, tables.PICTURE] if view[tables.IS_TEXTURED] else -1
    glow_picture = parts[part, tables.GLOW_PICTURE] if view[tables.IS_TEXTURED] else -1
    has_own_alpha = traits & tables.SHEER != 0 or way == tables.ADDED

    normal, daylight, lamps = m.ZERO, (1.0, 1.0, 1.0), 0
    if view[tables.IS_LIT] and not traits & tables.UNLIT and way != tables.ADDED:
        normal, lamps = m.cross(places[1], places[2]), view[tables.LAMP_COUNT]
        seen_along = three(block, FORWARD, 0) if block[EYE, 3] else places[0]
        normal = m.scale(normal, math.copysign(1 / m.length(normal), -m.dot(normal, seen_along)))
        ground = three(block, _AMBIENT_GROUND, 0)
        daylight = m.along(ground, m.sub(three(block, _AMBIENT_SKY, 0), ground), normal[1] * 0.5 + 0.5)
        daylight = m.along(daylight, three(block, _SUN_COLOR, 0), max(m.dot(normal, three(block, _SUN, 0)), 0.0))

    tint, glow = (item[tables.TINT], item[tables.TINT + 1], item[tables.TINT + 2]), item[tables.GLOW]
    colors, emissions = _spread(vertices, corners, tables.COLOR), _spread(vertices, corners, tables.EMISSION)
    uvs = _spread(vertices, corners, tables.UV)  # and alpha
    left, top = item[tables.FRAME], item[tables.FRAME + 1]
    wide, tall = item[tables.FRAME + 2] - left, item[tables.FRAME + 3] - top
    stretch = abs((uvs[1][0] * uvs[2][1] - uvs[1][1] * uvs[2][0]) * wide * tall) * area * area
    haze = m.ZERO if way == tables.ADDED else three(block, _HAZE, 0)

    for n in range(count):
        pixel, (second, third, gain, ahead) = canvas.pixels[n], m.quat(canvas.fragments, n)
        color, shine = _at(colors, second, third), m.add(_at(emissions, second, third), (glow, glow, glow))
        u, v, alpha = _at(uvs, second, third)
        if picture >= 0 or glow_picture >= 0:
            u, v, share = left + u * wide, top + v * tall, stretch * gain * gain * gain
            if picture >= 0:
                red, green, blue, cover = _sample(shelves.levels, shelves.texels, picture, u, v, share)
                color, alpha = _times(color, (red, green, blue)), alpha * cover
            if glow_picture >= 0:
                red, green, blue, _ = _sample(shelves.levels, shelves.texels, glow_picture, u, v, share)
                shine = _times(shine, (red, green, blue))
        if alpha < cutoff:
            continue
        place = _at(places, second, third)
        light = m.add(daylight, _lamplight(block, lamps, place, normal))
        color = _times(m.add(_times(color, light), shine), tint)
        color = m.along(haze, m.sub(color, haze), _clarity(block, place))
        if way == tables.OPAQUE:
            canvas.depth[pixel], canvas.entities[pixel] = ahead, item[tables.ENTITY]
        else:
            opacity = m.clip(item[tables.TINT + 3] * (alpha if has_own_alpha else 1.0), 0.0, 1.0)
            behind = m.vec(canvas.light, pixel)
            color = m.along(behind, color if way == tables.ADDED else m.sub(color, behind), opacity)
        m.put(canvas.light, pixel, color)


@kernel(lean=True)
def paint_sky(shelves: Shelves, canvas: Canvas, view: Array, block: Array) -> None:
    """Wherever nothing solid is. Its picture has the faces of a cube map, in OpenGL's order."""
    first, size = shelves.levels[view[tables.SKY], tables.FIRST_TEXEL], shelves.levels[view[tables.SKY], tables.WIDE]
    across, down = view[tables.ACROSS], view[tables.DOWN]
    spread = 2.0 * block[LENS, 3] / down
    for row in range(down):
        middle = m.along(three(block, FORWARD, 0), three(block, _UP, 0), (down / 2 - row - 0.5) * spread)
        for column in range(across):
            if canvas.depth[row * across + column] < block[LENS, 1]:
                continue
            x, y, z = m.along(middle, three(block, _RIGHT, 0), (column + 0.5 - across / 2) * spread)
            if abs(x) >= max(abs(y), abs(z)):
                face, u, v, most = int(x < 0), z if x < 0 else -z, -y, abs(x)
            elif abs(y) >= abs(z):
                face, u, v, most = 2 + int(y < 0), x, -z if y < 0 else z, abs(y)
            else:
                face, u, v, most = 4 + int(z < 0), -x if z < 0 else x, -y, abs(z)
            half = 0.5 / most
            texel_row = face * size + _place_in(v * half + 0.5, size, tables.CLAMP)
            texel_column = _place_in(u * half + 0.5, size, tables.CLAMP)
            red, green, blue, _ = _texel(shelves.texels, first + texel_row * size + texel_column)
            m.put(canvas.light, row * across + column, (red, green, blue))


@kernel(lean=True)
def _byte(light: float) -> int:
    return _BYTES[np.uint32(min(max(0.0, light), 1.0) * _STEPS + 0.5)]


@kernel(lean=True)
def finished(light: m.V, block: Array) -> tuple[int, int, int]:
    """As bytes of sRGB, after the exposure and the tone map."""
    color = m.scale(light, np.float64(block[_SUN_COLOR, 3]))
    peak = max(color[0], color[1], color[2])
    if peak > 0.8:
        mapped = (peak - 0.64) / (peak - 0.6)
        white = mapped, mapped, mapped
        color = m.along(white, m.sub(m.scale(color, mapped / peak), white), 1.0 / (0.2 * (peak - mapped) + 1.0))
    return _byte(color[0]), _byte(color[1]), _byte(color[2])
