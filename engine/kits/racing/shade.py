"""The shadows of a course's scenery, painted once onto a picture of the ground, so that they cost no shadow map."""

# portable: ignore file, since this is only drawn

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from engine import math3d
from engine.content import meshes
from engine.kernel import Array
from engine.kits.racing.course import Course
from engine.kits.racing.scenery import Stand
from engine.math3d import to_matrix

_SIZE = 2048  # pixels
_SHADE = (168, 178, 205)  # multiplies the ground: bluish, as it is lit by the sky alone
_LONGEST = 2.2  # times the height of what casts it


def ground_size(course: Course) -> Array:
    """The metres along x and z that the picture spans."""
    return np.array(course.ground.heights.shape[::-1]) * course.ground.cell


def ground_uvs(course: Course, points: Array) -> Array:
    """Where each (x, z) lies on the picture."""
    return (points - course.ground.corner) / ground_size(course)


def shade_at(course: Course, picture: Image.Image, points: Array) -> Array:
    """How deep in shade each (x, z) is, from 0 to 1."""
    red = np.asarray(picture.getchannel("R").reduce(2))
    pixels = (ground_uvs(course, points) * len(red)).astype(int).clip(0, len(red) - 1)
    return (255.0 - red[pixels[..., 1], pixels[..., 0]]) / (255 - _SHADE[0])


def _outlines(course: Course, stand: Stand) -> Array:
    """The triangles of each prop's simplest level that face the sun, thrown flat along its rays."""
    mesh, sun = meshes(stand.prop.mesh), math3d.normalize(course.country.light.sun)
    turns = to_matrix(math3d.euler(stand.headings)) * stand.scales[:, None]
    corners = np.einsum("nij,tcj->ntci", turns, (mesh.levels[-1] if mesh.levels else mesh).triangles)
    slant = math3d.clamp_length(sun[::2] / max(sun[1], 0.01), _LONGEST)
    flat = corners[..., ::2] - np.maximum(corners[..., 1:2], 0) * slant
    a, b = flat[:, :, 1] - flat[:, :, 0], flat[:, :, 2] - flat[:, :, 0]
    return (flat + stand.places[:, None, None])[a[..., 0] * b[..., 1] < a[..., 1] * b[..., 0]]


def paint_shade(course: Course) -> Image.Image:
    mask = Image.new("L", (_SIZE, _SIZE))
    pen = ImageDraw.Draw(mask)
    for stand in course.stands:
        if stand.prop.mesh and stand.prop.shadow and not stand.prop.mass:
            for triangle in (ground_uvs(course, _outlines(course, stand)) * _SIZE).reshape(-1, 6).tolist():
                pen.polygon(triangle, 255)
    picture = mask.filter(ImageFilter.BoxBlur(0.6))
    picture.putpalette(np.linspace((255, 255, 255), _SHADE, 256).round().astype(np.uint8).tobytes())
    return picture.convert("RGBA")
