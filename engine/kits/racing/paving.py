"""The road as it is drawn: its stripes, the picture that lies on them, and the banks along its edges."""

# portable: ignore file, since this is only drawn

from typing import NamedTuple

import numpy as np
from PIL import Image

from engine import math3d
from engine.content import grid_faces
from engine.ecs import rgba
from engine.kernel import Array
from engine.kits.racing.course import Course
from engine.kits.racing.ground import waves
from engine.kits.racing.shade import shade_at

SINK = 0.07  # the land is drawn this far under the ground's true height, which the road lies at
_WITHIN = np.array([(a, b, 4 - a - b) for a in range(4) for b in range(5 - a)]) / 4  # places all over a triangle
_DASH = 2  # samples of road
_SPAN, _REPEAT = 1.3, 26.0  # the paving's width as a share of the road's, and its length in metres
_WORN_IN = 0.55  # how far the paving's middle, with its ruts, moves toward the racing line
_BANK = ((-0.3, -0.1), (0.55, 1.0), (1.7, -0.3))  # its section: metres beyond the last stripe, and shares of its height


class Facets(NamedTuple):
    corners: Array  # triangles (n, 3, 3)
    colors: Array  # one in sRGB for each
    uvs: Array | None = None  # for each corner; with none, they lie on the picture of the ground's shade
    normals: Array | None = None  # for each corner; with none, each triangle is flat


def road_facets(course: Course, rng: np.random.Generator, shade: Image.Image | None) -> Facets:
    road, stripes = course.road, course.country.stripes
    count, mirrored = len(road.points), [*stripes[::-1], *stripes]
    edges = np.array([stripe.to for stripe in mirrored]) * road.width / 2
    edges = edges + rng.uniform(-1, 1, (count, len(edges))) * [stripe.ragged for stripe in mirrored]
    edges[:, : len(stripes)] *= -1
    points = course.ground.place(road.points[:, None] + road.rights[:, None] * edges[..., None])
    faces = grid_faces(count + road.loop, len(mirrored))[:, ::-1]
    corners = _clear_of_the_land(course, points.reshape(-1, 3), faces % edges.size)

    outward = np.abs(np.arange(1 - len(stripes), len(stripes)))  # the innermost stripe spans the middle
    gaps = np.outer(np.arange(count) // _DASH % 2, np.array([stripe.dashed for stripe in stripes])[outward])
    colors = np.array([rgba(stripe.color)[:3] for stripe in stripes])[outward + gaps]
    wear = 1 + 0.03 * waves((course.track.seed, 7), road.points - road.origin, 40.0)[:, None, None]
    colors = np.repeat(colors * wear, 2, axis=1).reshape(-1, 3)
    uvs = _paving_uvs(course, edges).reshape(-1, 2)[faces]
    return Facets(corners, colors[: len(corners)], uvs, _shaded_normals(course, corners, shade))


def _clear_of_the_land(course: Course, points: Array, faces: Array) -> Array:
    """The triangles, with their corners raised wherever a crest of the land between them would show through."""
    within = np.einsum("sc,tcx->tsx", _WITHIN, points[faces])
    excess = (course.ground.height(within[..., ::2]) - within[..., 1]).max(axis=1) - SINK / 2
    lifts = np.zeros(len(points))
    np.maximum.at(lifts, faces, excess[:, None])
    return (points + np.outer(lifts, (0, 1, 0)))[faces]


def _paving_uvs(course: Course, edges: Array) -> Array:
    """For each place across each sample. A loop takes a whole number of repeats, so that it has no seam."""
    road = course.road
    inward = np.maximum(1 - np.abs(edges) / (road.width / 2), 0.0)
    across = road.joined(0.5 + (edges - _WORN_IN * road.line[:, None] * inward) / (_SPAN * road.width))
    along = np.linspace(0, max(round(road.length / _REPEAT), 1), len(across))
    return np.stack(np.broadcast_arrays(across, along[:, None]), axis=-1)


def _shaded_normals(course: Course, corners: Array, shade: Image.Image | None) -> Array | None:
    """The road's one picture is its paving, so where scenery shades it, its corners are turned from the sun instead."""
    if shade is None:
        return None
    sun = math3d.normalize(course.country.light.sun)
    flat = math3d.normalize(math3d.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))[:, None]
    return flat - sun * (math3d.dot(flat, sun) * shade_at(course, shade, corners[..., ::2]))[..., None]


def bank_facets(course: Course, rng: np.random.Generator) -> Facets:
    road, country = course.road, course.country
    count, (beyond, shares) = len(road.points), np.array(_BANK).T
    sides = []
    for side in (-1, 1):
        asides = side * (country.stripes[-1].to * road.width / 2 + beyond + rng.uniform(-0.2, 0.2, (count, 1)))
        points = course.ground.place(road.points[:, None] + road.rights[:, None] * asides[..., None])
        points[..., 1] += country.bank * shares * rng.uniform(0.6, 1.2, (count, 1))
        sides.append(road.joined(points).reshape(-1, 3)[grid_faces(count + road.loop, len(_BANK))[:, ::-side]])
    corners = np.concatenate(sides)
    return Facets(corners, np.array(rgba(country.bank_color)[:3]) * rng.uniform(0.96, 1.0, (len(corners), 1)))
