"""The game's own capitals as flat geometry, for banners and door numbers."""

import functools
import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from fontTools.pens.recordingPen import RecordingPen
from fontTools.ttLib import TTFont

from engine import Array
from tools.lettering import Pen, save_font
from tools.modelling import Shape, triangles

PEN = Pen(weight=1.6, contrast=0.8, width=1.1, slant=0.22, corner=1.5, spacing=0.5)
FAMILY = "Centari Rally"
_COARSENESS = 25  # font units by which an outline may be simplified


def card(width: float, height: float, color: Any, glow: float = 0.0) -> Shape:
    """A centred rectangle that faces +Z."""
    x, y = width / 2, height / 2
    return triangles([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [0, 1, 2, 0, 2, 3], color, glow)


@functools.cache
def _font() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        save_font(path := Path(folder) / "title.ttf", FAMILY, PEN)
        return TTFont(io.BytesIO(path.read_bytes()))


def _letter(letter: str) -> tuple[Array, float]:
    """Its anticlockwise triangles and its advance, in font units."""
    glyph = _font().getGlyphSet()[_font().getBestCmap()[ord(letter)]]
    glyph.draw(pen := RecordingPen())
    ink, contour = shapely.Polygon(), []
    for stroke, points in pen.value:
        contour += points
        if stroke == "closePath":
            ink, contour = ink.symmetric_difference(shapely.make_valid(shapely.Polygon(contour))), []
    pieces = shapely.orient_polygons(shapely.constrained_delaunay_triangles(ink.simplify(_COARSENESS)))
    return np.reshape([piece.exterior.coords[:3] for piece in pieces.geoms], (-1, 2)), glyph.width


def lettering(text: str, height: float, color: Any, glow: float = 0.0) -> Shape:
    """Centred text that faces +Z."""
    letters, advances = zip(*map(_letter, text))
    lefts = np.cumsum([0.0, *advances[:-1]])
    points = np.concatenate([corners + (left, 0) for corners, left in zip(letters, lefts)])
    low, high = points.min(axis=0), points.max(axis=0)
    centred = (points - (low + high) / 2) * height / (high - low)[1]
    return triangles(np.pad(centred, ((0, 0), (0, 1))), None, color, glow)
