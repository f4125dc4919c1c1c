"""The ground, water and road of a course as faceted meshes, in square chunks that can be culled."""

# portable: ignore file, since this is only drawn

from dataclasses import replace

import numpy as np
from PIL import Image

from engine import math3d
from engine.content import Material, Mesh, Part, Sampler, grid_faces
from engine.ecs import rgba
from engine.kernel import Array
from engine.kits.racing.course import Course
from engine.kits.racing.ground import CELL, ease_in, waves
from engine.kits.racing.paving import SINK, Facets, bank_facets, road_facets
from engine.kits.racing.shade import ground_size, ground_uvs, paint_shade

_CHUNK = 200.0  # metres; saves hold the chunks' numbers and places, so neither may change
_ROUGH = 0.6  # metres by which simpler land may stray from the true
_CLEAR = 14.0  # metres from the road's edge to the middle of a block that may be made simpler
_FIELD = 66.0  # the width of a field
_WATER = Material(roughness=0.14)
_SMOOTH = Sampler(mipmaps=False)  # the painted shade is too blurred to need them, and is quicker without
_WET_ROUGHNESS = 0.22


def _mixed(colors: Array, other: object, share: Array) -> Array:
    return colors + (np.asarray(other)[..., :3] - colors) * share[:, None]


def _land(course: Course, rng: np.random.Generator) -> Facets:
    country = course.country
    ground = course.ground
    seed = course.track.seed
    corners = ground.place(ground.points, -SINK).reshape(-1, 3)[grid_faces(*ground.heights.shape)]
    middles = corners.mean(axis=1)
    local = middles[:, ::2] - course.road.origin
    drift = 0.5 + 0.42 * waves((seed, 5), local, 170.0) + 0.2 * waves((seed, 6), local, 45.0)
    palette = np.array([rgba(color)[:3] for color in country.land])
    colors = np.column_stack([np.interp(drift, np.linspace(0, 1, len(palette)), band) for band in palette.T])
    if country.fields:
        column, row = ((middles[:, ::2] - ground.corner) // _FIELD).astype(int).T
        crops = rng.integers(len(country.fields), size=(column.max() + 1, row.max() + 1))[column, row]
        away = np.abs(course.road.locate(middles[:, ::2])[1]) - course.road.width / 2
        colors = _mixed(colors, np.array([rgba(color) for color in country.fields])[crops], 0.85 * ease_in(5, 12, away))
    level = math3d.normalize(math3d.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))[:, 1]
    bare = np.maximum(ease_in(0.88, 0.78, level), ease_in(0.5, 0.1, middles[:, 1] - course.water))
    return Facets(corners, _mixed(colors, rgba(country.rock), bare) * rng.uniform(0.975, 1.025, (len(colors), 1)))


def _far_land(course: Course, land: Facets) -> Facets:
    """The land with two triangles in place of eight, in each block of four cells that is smooth, dry and off the road.

    Blocks at a chunk's edge keep their eight, so that it meets its neighbours at either level of detail.
    """
    ground = course.ground
    points, (rows, columns) = ground.place(ground.points, -SINK), (np.array(ground.heights.shape) - 1) // 2
    whole = points[: 2 * rows + 1, : 2 * columns + 1]
    posts, middles = whole[::2, ::2], whole[1::2, 1::2]
    stray = np.abs((posts[:-1, :-1] + posts[1:, 1:])[..., 1] / 2 - middles[..., 1])
    away = np.abs(course.road.locate(middles.reshape(-1, 3)[:, ::2])[1]).reshape(rows, columns) - course.road.width / 2
    inner = [(np.arange(count) * 2 * CELL + CELL) % _CHUNK for count in (rows, columns)]  # their middles, in a chunk
    inner = [np.abs(middle - _CHUNK / 2) < _CHUNK / 2 - 2 * CELL for middle in inner]
    simple = (stray < _ROUGH) & (away > _CLEAR) & (middles[..., 1] > course.water + 0.7) & np.outer(*inner)

    # Straighten each simple block's edges, so that no crack opens between it and a block that is not.
    beside, below = np.pad(simple, ((0, 0), (1, 1))), np.pad(simple, ((1, 1), (0, 0)))
    down, across = beside[:, :-1] | beside[:, 1:], below[:-1] | below[1:]
    whole[1::2, ::2][down] = ((posts[:-1] + posts[1:]) / 2)[down]
    whole[::2, 1::2][across] = ((posts[:, :-1] + posts[:, 1:]) / 2)[across]

    cells = np.array(ground.heights.shape) - 1
    replaced = np.zeros(cells, bool)
    replaced[: 2 * rows, : 2 * columns] = simple.repeat(2, axis=0).repeat(2, axis=1)
    kept, merged = ~replaced.ravel().repeat(2), simple.ravel().repeat(2)
    fine = points.reshape(-1, 3)[grid_faces(*ground.heights.shape)[kept]]
    coarse = posts.reshape(-1, 3)[grid_faces(rows + 1, columns + 1)[merged]]
    blended = (
        land.colors.reshape(*cells, 2, 3)[: 2 * rows, : 2 * columns]
        .reshape(rows, 2, columns, 2, 2, 3)
        .mean(axis=(1, 3))
    )
    return Facets(np.concatenate([fine, coarse]), np.concatenate([land.colors[kept], blended.reshape(-1, 3)[merged]]))


def _water(course: Course, land: Array, rng: np.random.Generator) -> Facets:
    corners = land[land[..., 1].min(axis=1) < course.water].copy()
    corners[..., 1] = course.water
    return Facets(corners, np.array(rgba(course.country.water)[:3]) * rng.uniform(0.97, 1.03, (len(corners), 1)))


def _turf(course: Course, shade: Image.Image | None) -> Material:
    return Material(
        diffuse_map=shade,
        samplers={"diffuse_map": _SMOOTH, "shade": _SMOOTH},
        shader="common/shaders/verge.glsl",
        textures={"shade": shade, "grain": "noise"},
        uniforms={"sparkle": course.country.sparkle},
        on_low="plain",
    )


def _paving(course: Course, shade: Image.Image | None, *, wet: bool) -> Material:
    country = course.country
    return Material(
        diffuse_map=country.paving or None,
        samplers={"shade": _SMOOTH},
        roughness=_WET_ROUGHNESS if wet else None,
        shader="common/shaders/road.glsl",
        textures={"shade": shade, "paving": country.paving, "grain": "noise"},
        uniforms={
            "shade_area": (*course.ground.corner, *ground_size(course)),
            "bumps": country.bumps,
            "sparkle": country.sparkle,
            "wet": float(wet),
        },
        on_low="plain",
    )


def ground_chunks(course: Course, *, sunny: bool = True, wet: bool = False) -> list[tuple[Array, Mesh]]:
    """Each chunk's place and mesh. Its vertices are measured from that place, so that they stay exact far away."""
    rng = np.random.default_rng(course.track.seed)
    shade = paint_shade(course) if sunny else None
    turf, land = _turf(course, shade), _land(course, rng)
    # The road goes first, so that the land which it hides fails the depth test.
    road = _cut(course, road_facets(course, rng, shade), _paving(course, shade, wet=wet))
    water = _cut(course, _water(course, land.corners, rng), _WATER)
    banks = _cut(course, bank_facets(course, rng), turf) if course.country.bank else {}
    near, far = _cut(course, land, turf), _cut(course, _far_land(course, land), turf)
    chunks = []
    for cell in near:
        if cell in road:
            place = course.ground.place(road[cell].positions[0, ::2])
        else:
            place = water.get(cell, near[cell]).positions[0]
        levels = [
            [replace(layer[cell], positions=layer[cell].positions - place) for layer in layers if cell in layer]
            for layers in ((road, water, banks, near), (road, water, far))
        ]
        chunks.append((place, Mesh(levels[0], [Mesh(levels[1])])))
    return chunks


def _cut(course: Course, facets: Facets, material: Material) -> dict[int, Part]:
    """A part for each chunk that has any of the facets, by the chunk's number."""
    cells = ((facets.corners.mean(axis=1)[:, ::2] - course.ground.corner) // _CHUNK).astype(int) @ (1, 1 << 10)
    parts = {}
    for cell in np.unique(cells).tolist():
        within = cells == cell
        points = facets.corners[within].reshape(-1, 3)
        parts[cell] = Part.of(
            points,
            color=np.repeat(facets.colors[within].clip(0, 1), 3, axis=0),
            uvs=ground_uvs(course, points[:, ::2]) if facets.uvs is None else facets.uvs[within],
            normals=None if facets.normals is None else facets.normals[within],
            material=material,
        )
    return parts
