"""A canvas's quads, as bytes: four corners, each a position, a uv, a colour and a shape. All is in pixels."""

import functools
import math
import struct

import numpy as np

from engine.kernel import Array, kernel

Four = tuple[float, ...]
SIGNS = ((-1, -1), (1, -1), (-1, 1), (1, 1))
FILLED = (9.0, 9.0, 0.0, 0.0)  # a shape that covers uv (0, 0)
_QUAD = struct.Struct("48f")


def quad(corners: list[Four]) -> bytes:
    return _QUAD.pack(*corners[0], *corners[1], *corners[2], *corners[3])


def corners_of(box: Four, scale: float) -> list[tuple[int, int]]:
    x, y, w, h = (side * scale for side in box)
    left = round(x)
    top = round(y)
    right = round(x + w)
    bottom = round(y + h)
    return [(left, top), (right, top), (left, bottom), (right, bottom)]


@functools.lru_cache(1024)
def shape(x: float, y: float, w: float, h: float, turn: float, color: Four, form: Four) -> bytes:
    """Round its centre, with half its sides and a pixel more, for the soft edge."""
    sin, cos = math.sin(turn), math.cos(turn)
    uvs = [((w + 1) * across, (h + 1) * down) for across, down in SIGNS]
    return quad([(x + u * cos - v * sin, y + u * sin + v * cos, u, v, *color, *form) for u, v in uvs])


@functools.lru_cache(1024)
def rectangle(box: Four, scale: float, color: Four, radius: float, outline: float) -> bytes:
    (left, top), _, _, (right, bottom) = corners_of(box, scale)
    w, h = max(right - left, 1) / 2, max(bottom - top, 1) / 2
    form = w, h, min(radius * scale, w, h), outline and max(round(outline * scale), 1)
    edge = math.ceil(max(form[2:])) + 1
    if not outline or min(w, h) < 2 * edge:
        return shape(left + w, top + h, w, h, 0.0, color, form)
    x, y = w - edge, h - edge  # a software renderer would pay for each pixel of the empty middle
    strips = (-w - 1, -h - 1, w + 1, -y), (-w - 1, y, w + 1, h + 1), (-w - 1, -y, -x, y), (x, -y, w + 1, y)
    return b"".join(
        quad([(left + w + u, top + h + v, u, v, *color, *form) for u, v in ((a, b), (c, b), (a, d), (c, d))])
        for a, b, c, d in strips
    )


@kernel(lean=True)
def strokes(table: Array, scale: float, quads: Array) -> None:
    """As `shape` makes them, from rows of start, end, width and colour."""
    for n in range(len(table)):
        x, y = (table[n, 0] + table[n, 2]) * scale / 2, (table[n, 1] + table[n, 3]) * scale / 2
        dx = table[n, 2] - table[n, 0]
        dy = table[n, 3] - table[n, 1]
        thick = table[n, 4] * scale / 2
        length = math.sqrt(dx * dx + dy * dy)
        long = length * scale / 2 + thick
        cos = dx / length if length else 1.0
        sin = dy / length if length else 0.0
        for corner, (across, down) in enumerate(SIGNS):
            u = (long + 1) * across
            v = (thick + 1) * down
            color = (table[n, 5], table[n, 6], table[n, 7], table[n, 8])
            place = x + u * cos - v * sin, y + u * sin + v * cos
            for k, value in enumerate((*place, u, v, *color, long, thick, thick, 0.0)):
                quads[n, corner, k] = value


@kernel(lean=True)
def _letters(line: Array, x: float, y: float, drop: float, color: Four, quads: Array) -> None:
    for copy in range(len(quads)):
        shadow = copy < len(quads) - 1
        for n in range(len(line)):
            paint = (0.0, 0.0, 0.0, color[3] * 0.55) if shadow else (1.0, 1.0, 1.0, color[3]) if line[n, 6] else color
            for corner, (across, down) in enumerate(SIGNS):
                u = line[n, 4] * (across > 0)
                v = line[n, 5] * (down > 0)
                shift = drop * shadow
                place = x + shift + line[n, 0] + u, y + shift + line[n, 1] + v
                for k, value in enumerate((*place, line[n, 2] + u, line[n, 3] + v, *paint, 0.0, 0.0, 0.0, 0.0)):
                    quads[copy, n, corner, k] = value


def letters(line: Array, x: float, y: float, drop: float, color: Four) -> bytes:
    """An `Atlas.line` from this point, over a shadow that is `drop` pixels off, if any."""
    quads = np.empty((1 + bool(drop), len(line), 4, 12), np.float32)
    _letters(line, float(x), float(y), float(drop), tuple(map(float, color)), quads)
    return quads.tobytes()
