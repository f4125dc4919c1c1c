"""The colours of a sketch's surfaces, eight pixels at a time. The formulas are those of the shaders."""

import math
from typing import NamedTuple

from engine.kernel import Array, kernel, lanes
from engine.kernel.lanes import Four, Lanes
from engine.math3d import compiled as m
from engine.render.sketch import tables
from engine.render.sketch.canvas import Canvas, Lens, distance_ahead, off_axis
from engine.render.sketch.tables import Shelves
from engine.render.sketch.texels import sample
from engine.render.uniforms import AMBIENT_GROUND, AMBIENT_SKY, FOG, HAZE, PLACES, PLAIN_LIGHTS, SUN, SUN_COLOR

_LAMPS = PLACES["light_places"].start


class Scene(NamedTuple):
    """What one view shows."""

    shelves: Shelves
    items: Array  # from its first on
    settings: Array  # its row of the views
    block: Array


@kernel(lean=True)
def _times(a: m.V, b: m.V) -> m.V:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@kernel(lean=True)
def _blended(a: Four, b: Four, c: Four, second: Lanes, third: Lanes) -> Four:
    """What three corners have, by the shares of the last two."""
    return (
        a[0] + (b[0] - a[0]) * second + (c[0] - a[0]) * third,
        a[1] + (b[1] - a[1]) * second + (c[1] - a[1]) * third,
        a[2] + (b[2] - a[2]) * second + (c[2] - a[2]) * third,
        a[3] + (b[3] - a[3]) * second + (c[3] - a[3]) * third,
    )


@kernel(lean=True, inline=True)
def _at_corners(vertices: Array, corners: Four, column: int) -> tuple[Four, Four, Four]:
    return (
        lanes.gather_rows(vertices, corners[0], column),
        lanes.gather_rows(vertices, corners[1], column),
        lanes.gather_rows(vertices, corners[2], column),
    )


@kernel(lean=True)
def _lamplight(block: Array, lamp: int, place: m.V, normal: m.V) -> m.V:
    toward, color, cone = m.sub(m.vec(block, lamp), place), lamp + PLAIN_LIGHTS, lamp + 2 * PLAIN_LIGHTS
    square = m.dot(toward, toward) + 1e-6
    near, way = lanes.maximum(1 - square * block[lamp, 3], 0), m.scale(toward, 1 / lanes.sqrt(square))
    spot, facing = lanes.clip(m.dot(way, m.vec(block, cone)) + block[cone, 3], 0.0, 1.0), m.dot(normal, way)
    if block[color, 3] % 2:  # the inverse square law
        facing /= square + 0.01
    else:
        facing = facing * 0.8 + 0.2
    return m.scale(m.vec(block, color), near * near * near * spot * spot * lanes.maximum(facing, 0))


@kernel(lean=True)
def _exp(powers: Lanes) -> Lanes:
    """To four places or so, from -30 to 30."""
    small = powers * (1 / 256)
    result = 1 + small * (1 + small * (0.5 + small * (1 / 6)))
    for _ in range(8):
        result *= result
    return result


@kernel(lean=True)
def _fog(block: Array, place: m.V) -> Lanes:
    rise = lanes.clip(place[1] * block[FOG, 2], -30.0, 30.0)
    here = block[FOG, 0] * math.exp(min(block[FOG, 1] * block[FOG, 2], 30.0))
    mean = lanes.where(abs(rise) < 0.05, 1 - rise * 0.5, (1 - _exp(-rise)) / rise)
    return lanes.sqrt(m.dot(place, place)) * here * mean


@kernel(lean=True, inline=True)
def _clarity(block: Array, place: m.V) -> Lanes:
    depth = m.dot(place, place) * block[HAZE, 3]
    if block[FOG, 0]:
        depth += _fog(block, place)
    depth *= 0.693
    return 1 / (1 + depth * (1 + depth * (0.35 + depth * 0.37)))


@kernel(lean=True, inline=True)
def _normal(lens: Lens, slopes: m.V) -> m.V:
    """Of the side that faces the eye, from how a triangle's nearness changes across the screen."""
    ahead = slopes[0] * (lens.across / 2 - 0.5) + slopes[1] * (lens.down / 2 - 0.5) + slopes[2]
    away = m.scale(lens.forward, (lanes.spread(1.0) if lens.is_flat else ahead) * (lens.spread * lens.spread))
    away = m.along(m.along(away, lens.right, slopes[0]), lens.down_way, slopes[1])
    return m.scale(away, -1 / lanes.sqrt(m.dot(away, away)))


@kernel(lean=True, inline=True)
def _light_at(scene: Scene, place: m.V, normal: m.V) -> m.V:
    block = scene.block
    ground = m.vec(block, AMBIENT_GROUND)
    light = m.along(ground, m.sub(m.vec(block, AMBIENT_SKY), ground), normal[1] * 0.5 + 0.5)
    light = m.along(light, m.vec(block, SUN_COLOR), lanes.maximum(m.dot(normal, m.vec(block, SUN)), 0))
    for lamp in range(_LAMPS, _LAMPS + scene.settings[tables.LAMP_COUNT]):
        light = m.add(light, _lamplight(block, lamp, place, normal))
    return light


@kernel(lean=True)
def _encoded(light: Lanes) -> Lanes:
    """The inverse of `decoded`, to within a fifth of a byte's step."""
    root = lanes.sqrt(lanes.maximum(light, 0) + 5.7e-5)
    return lanes.minimum(root * (root * (root * 0.0671 - 0.2626) + 1.2045) - 0.0086, 1)


@kernel(lean=True)
def finished(light: m.V, exposure: float) -> m.V:
    """As sRGB, in which what is seen through is blended, as it is in a frame of the lowest quality."""
    color = m.scale(light, exposure)
    peak = lanes.maximum(lanes.maximum(lanes.maximum(color[0], color[1]), color[2]), 0.8)
    if lanes.flags(peak > 0.8):  # the tone map, which at 0.8 changes nothing
        mapped = (peak - 0.64) / (peak - 0.6)
        white = mapped, mapped, mapped
        color = m.along(white, m.sub(m.scale(color, mapped / peak), white), 1 / ((peak - mapped) * 0.2 + 1))
    return _encoded(color[0]), _encoded(color[1]), _encoded(color[2])


@kernel(lean=True, inline=True)
def color_of(canvas: Canvas, at: int) -> m.V:
    return lanes.load(canvas.red, at), lanes.load(canvas.green, at), lanes.load(canvas.blue, at)


@kernel(lean=True)
def _chosen(mask: Lanes, a: m.V, b: m.V) -> m.V:
    return lanes.where(mask, a[0], b[0]), lanes.where(mask, a[1], b[1]), lanes.where(mask, a[2], b[2])


@kernel(lean=True, inline=True)
def put_color(canvas: Canvas, at: int, mask: Lanes, color: m.V) -> None:
    red, green, blue = _chosen(mask, color, color_of(canvas, at))
    lanes.store(canvas.red, at, red)
    lanes.store(canvas.green, at, green)
    lanes.store(canvas.blue, at, blue)


@kernel(lean=True, inline=True)
def _paint_lanes(scene: Scene, canvas: Canvas, lens: Lens, way: int, column: int, row: int, shows: Lanes) -> None:
    shelves, at, x = scene.shelves, row * lens.stride + column, lanes.singles(lanes.counting() + column)
    triangles = lanes.where(shows, lanes.load(canvas.triangles, at), 0)
    corners = lanes.gather_rows(canvas.sources, triangles, 0)
    items = corners[3]
    looks, glow = (
        lanes.gather_rows(scene.items, items, tables.LOOKS),
        lanes.gather_rows(scene.items, items, tables.GLOW)[0],
    )
    pictures, glow_pictures, traits, cutoffs = (
        lanes.wholes(looks[0]),
        lanes.wholes(looks[1]),
        lanes.wholes(looks[2]),
        looks[3],
    )

    a = lanes.gather_rows(canvas.shown_planes, triangles, 0)
    b = lanes.gather_rows(canvas.shown_planes, triangles, 4)
    c = lanes.gather_rows(canvas.shown_planes, triangles, 8)
    second, third = x * b[0] + b[2] + b[1] * row, x * c[0] + c[2] + c[1] * row
    gain, nearness = 1 / (x * a[0] + a[2] + a[1] * row + second + third), x * a[3] + c[3] + b[3] * row
    second, third = second * gain, third * gain

    red, green, blue, alpha = _blended(*_at_corners(shelves.vertices, corners, tables.COLOR), second, third)
    color, shine = (red, green, blue), (glow, glow, glow)
    if lanes.flags(shows & (traits & tables.EMITS != 0)):
        shine = m.add(shine, _blended(*_at_corners(shelves.vertices, corners, tables.EMISSION), second, third)[:3])
    if scene.settings[tables.IS_TEXTURED] and lanes.flags(shows & (pictures & glow_pictures >= 0)):
        p, q, r = _at_corners(shelves.vertices, corners, tables.UV)
        left, top, right, bottom = lanes.gather_rows(scene.items, items, tables.FRAME)
        u, v, _, _ = _blended(p, q, r, second, third)
        u, v = left + u * (right - left), top + v * (bottom - top)
        areas = ((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])) * (right - left) * (bottom - top)
        shares = abs(areas * (gain if lens.is_flat else gain / (nearness * nearness)))
        red, green, blue, cover = sample(shelves.levels, shelves.texels, pictures, u, v, shares)
        color, alpha = _times(color, (red, green, blue)), alpha * cover
        if lanes.flags(shows & (glow_pictures >= 0)):
            shine = _times(shine, sample(shelves.levels, shelves.texels, glow_pictures, u, v, shares)[:3])

    ahead, aside = distance_ahead(lens, nearness), off_axis(lens, x, row)
    place = m.along(aside, lens.forward, ahead) if lens.is_flat else m.scale(m.add(aside, lens.forward), ahead)
    is_lit = shows & (traits & tables.UNLIT == 0)
    if scene.settings[tables.IS_LIT] and way != tables.ADDED and lanes.flags(is_lit):
        color = _chosen(is_lit, _times(color, _light_at(scene, place, _normal(lens, (a[3], b[3], c[3])))), color)
    tint = lanes.gather_rows(scene.items, items, tables.TINT)
    haze = m.scale(m.vec(scene.block, HAZE), 0.0 if way == tables.ADDED else 1.0)
    color = m.along(haze, m.sub(_times(m.add(color, shine), tint[:3]), haze), _clarity(scene.block, place))
    color = finished(color, scene.block[SUN_COLOR, 3])

    if way != tables.SOLID:
        shows &= ~(alpha * tables.CUTOFF_STEPS < cutoffs)
    if way <= tables.CUT_OUT:
        lanes.store(canvas.nearness, at, lanes.where(shows, nearness, lanes.load(canvas.nearness, at)))
        lanes.store(canvas.owners, at, lanes.where(shows, items, lanes.load(canvas.owners, at)))
    else:
        own_alpha = alpha if way == tables.ADDED else lanes.where(traits & tables.SHEER != 0, alpha, 1)
        behind, opacity = color_of(canvas, at), lanes.clip(tint[3] * own_alpha, 0.0, 1.0)
        color = m.along(behind, color if way == tables.ADDED else m.sub(color, behind), opacity)
    put_color(canvas, at, shows, color)


@kernel(lean=True)
def paint(scene: Scene, canvas: Canvas, lens: Lens, way: int, first: int, box: tuple[int, int, int, int]) -> None:
    """Those pixels of a box that the triangles from the `first` on have covered. They are all drawn in one way."""
    left, top, right, bottom = box
    for row in range(top, bottom):
        for column in range(left & -lanes.COUNT, right, lanes.COUNT):
            shows = lanes.load(canvas.triangles, row * lens.stride + column) >= first
            if lanes.flags(shows):
                _paint_lanes(scene, canvas, lens, way, column, row, shows)
