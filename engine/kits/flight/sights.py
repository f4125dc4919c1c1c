"""Instruments for flight in three dimensions: a crosshair, a lead marker, a radar with height, and a hologram."""

# portable: ignore file, since this is only drawn

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.content import Mesh, meshes, per_mesh
from engine.ecs import Color, rgba
from engine.kernel import Array
from engine.ui import Canvas, faded

__all__ = ["crosshair", "hologram", "lead_marker", "radar_3d", "stalks"]

_CREASE, _MOST_EDGES = np.radians(30), 200  # of a hologram
_TILT = 0.5  # the radar's disc is this much less tall than wide
_TURN = np.linspace(0, 2 * np.pi, 41)
_ELLIPSE = np.column_stack([np.sin(_TURN), -np.cos(_TURN) * _TILT])
_RINGS = np.concatenate([np.stack([_ELLIPSE[:-1], _ELLIPSE[1:]], axis=1) * size for size in (1, 0.5)])
_SPOKES = np.array(
    [_ELLIPSE[[10, 30]], _ELLIPSE[[20, 20]] * [[1], [0]], *(_ELLIPSE[[n, n]] * [[1], [0]] for n in (5, 35))]
)
_FACE = np.concatenate([_RINGS, _SPOKES])
_WAYS = (0, -1), (1, 0), (0, 1), (-1, 0)
_TICKS = np.array([(*np.multiply(way, 9), *np.multiply(way, 17)) for way in _WAYS] * 2, float).reshape(-1, 2, 2)
_DIAMOND = np.array([(_WAYS[n - 1], _WAYS[n]) for n in range(4)] * 2) * 8.0
_WIDTHS = np.repeat([4.5, 2.0], 4)


def _edged(canvas: Canvas, lines: Array, color: Color) -> None:
    """Four lines, each listed twice: the first is a dark edge, so that they show against a bright background too."""
    colors = [rgba("#000000b0")] * 4 + [rgba(canvas.theme.text if color is None else color)] * 4
    canvas.lines(lines[:, 0], lines[:, 1], np.array(colors), _WIDTHS)


def crosshair(canvas: Canvas, place: ArrayLike, color: Color = None) -> None:
    """Four ticks round a place in the world, such as one far along the guns."""
    _edged(canvas, _TICKS + canvas.project(place)[0], color)


def lead_marker(
    canvas: Canvas, eye: ArrayLike, place: ArrayLike, drift: ArrayLike, speed: float, color: Color = None
) -> None:
    """A diamond where to aim from `eye` with shots at `speed`, joined to the target at `place`.

    `drift` is the target's velocity, less whatever the shots take from their shooter.
    """
    lead = np.add(eye, math3d.intercept(np.subtract(place, eye), drift, speed))
    (target, point), depth = canvas.project(np.array([place, lead]))
    if min(depth.tolist()) > 0 and canvas.window.contains(point):
        _edged(canvas, _DIAMOND + point, color)
        canvas.line(target.tolist(), point.tolist(), faded(canvas.theme.text if color is None else color, 0.35), 1)


def radar_3d(canvas: Canvas, centre: Any, radius: float) -> None:
    """The face of a radar for `stalks`: the plane of the viewer's wings, seen from above and behind."""
    canvas.cached((radar_3d, *centre, radius), lambda: _radar_face(canvas, centre, radius))


def _radar_face(canvas: Canvas, centre: Any, radius: float) -> None:
    canvas.circle(centre, radius + 6, canvas.theme.panel)
    canvas.circle(centre, radius + 6, faded(canvas.theme.text, 0.12), outline=1)
    canvas.lines(_FACE[:, 0] * radius + centre, _FACE[:, 1] * radius + centre, faded(canvas.theme.accent, 0.45), 1)


def stalks(canvas: Canvas, centre: Any, radius: float, offsets: ArrayLike, color: Color, size: ArrayLike = 3) -> None:
    """Blips for offsets in the viewer's own frame, each on a stalk from the disc. Those beyond 1 are pinned to 1.

    `color` and `size` are one for all, or an array with one for each.
    """
    places = math3d.clamp_length(np.reshape(offsets, (-1, 3)), 1.0) * radius
    feet = places[:, ::2] * (1, _TILT) + centre
    heads = feet - places[:, 1:2] * (0, np.sqrt(1 - _TILT**2))
    canvas.lines(feet, heads, color, 1.2)
    canvas.dots(heads, size, color)


@per_mesh
def _creases(mesh: Mesh) -> tuple[Array, Array]:
    """The mesh's corners, within a radius of one, and the pairs of them between which its surface bends or ends."""
    a, b, c = mesh.triangles.transpose(1, 0, 2)
    corners, faces = np.unique(mesh.triangles.reshape(-1, 3).round(4), axis=0, return_inverse=True)
    sides = np.sort(np.column_stack([faces.ravel(), np.roll(faces.reshape(-1, 3), 1, axis=1).ravel()]), axis=1)
    edges, which = np.unique(sides, axis=0, return_inverse=True)
    normals = np.zeros((len(edges), 3))
    np.add.at(normals, which.ravel(), math3d.normalize(math3d.cross(b - a, c - a)).repeat(3, axis=0))
    edges = edges[math3d.length(normals) < 2 * np.cos(_CREASE / 2)]
    longest = np.argsort(-math3d.length(corners[edges[:, 0]] - corners[edges[:, 1]]))[:_MOST_EDGES]
    return (corners - mesh.bounds[0]) / max(mesh.bounds[1], 1e-9), edges[longest]


def hologram(canvas: Canvas, centre: Any, radius: float, mesh: str, rotation: ArrayLike, color: Color = None) -> None:
    """A line drawing of a simple mesh, turned by `rotation` in the viewer's own frame."""
    corners, edges = _creases(meshes(mesh))
    points = math3d.rotate(rotation, corners)[:, :2] * (radius, -radius) + centre
    canvas.lines(points[edges[:, 0]], points[edges[:, 1]], color, 0.9)
