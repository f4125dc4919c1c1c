"""Display fonts of capitals and figures. One skeleton of strokes is drawn with each game's own pen."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import shapely
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

_EM, _CAPITAL = 1000, 670  # font units
# Strokes on a grid 6 high, parted by ";". A point with "*" is a corner that the pen may round or cut.
_SKELETONS = {
    "B": "0,3 0,6 3.7,6* 3.7,3* 0,3 4,3* 4,0* 0,0 0,3",
    "C": "4,6 0,6* 0,0* 4,0",
    "D": "0,3 0,6 4,6* 4,0* 0,0 0,3",
    "E": "3.6,6 0,6 0,0 3.6,0; 0,3 3,3",
    "F": "3.6,6 0,6 0,0; 0,3 3,3",
    "G": "3.8,6 0,6* 0,0* 4,0* 4,3 2.2,3",
    "H": "0,0 0,6; 4,0 4,6; 0,3 4,3",
    "I": "0,0 0,6",
    "J": "3,6 3,0* 0,0",
    "K": "0,0 0,6; 4,6 1.2,3 4,0; 0,3 1.2,3",
    "L": "0,6 0,0 3.4,0",
    "M": "0,0 0,6 2.6,1.6 5.2,6 5.2,0",
    "N": "0,0 0,6 4,0 4,6",
    "O": "0,3 0,6* 4.2,6* 4.2,0* 0,0* 0,3",
    "P": "0,0 0,6 4,6* 4,2.5* 0,2.5",
    "Q": "0,3 0,6* 4.2,6* 4.2,0* 0,0* 0,3; 2.6,1.7 4.4,-0.6",
    "R": "0,0 0,6 4,6* 4,2.7* 0,2.7; 2,2.7 4,0",
    "S": "3.7,6 0,6* 0,3* 4,3* 4,0* 0.1,0",
    "T": "0,6 4.2,6; 2.1,6 2.1,0",
    "U": "0,6 0,0* 4,0* 4,6",
    "V": "0,6 2.2,0 4.4,6",
    "W": "0,6 1.4,0 3.1,4.6 4.8,0 6.2,6",
    "X": "0,0 4.2,6; 0,6 4.2,0",
    "Y": "0,6 2.1,2.6 4.2,6; 2.1,2.6 2.1,0",
    "Z": "0.1,6 3.9,6 0,0 4,0",
    "0": "0,3 0,6* 3.4,6* 3.4,0* 0,0* 0,3",
    "1": "0.3,5 1.9,6 1.9,0",
    "2": "0.2,6 3.4,6* 3.4,3* 0,3* 0,0 3.4,0",
    "3": "0.1,6 3.2,6* 3.2,3* 1,3 3.4,3* 3.4,0* 0,0",
    "4": "1.4,6 0,1.8 3.4,1.8; 2.7,3.8 2.7,0",
    "5": "3.2,6 0,6 0,3.3 3.4,3.3* 3.4,0* 0,0",
    "6": "3,6 0,6* 0,0* 3.4,0* 3.4,3.3* 0,3.3",
    "7": "0,6 3.4,6 1.1,0",
    "8": "1.7,3 0.1,3* 0.1,6* 3.3,6* 3.3,3* 1.7,3 0,3* 0,0* 3.4,0* 3.4,3* 1.7,3",
    "9": "0.4,0 3.4,0* 3.4,6* 0,6* 0,2.7* 3.4,2.7",
    "?": "0,6 3.2,6* 3.2,3.2* 1.3,3.2* 1.3,2.2; 1.3,0 1.3,0.1",
    "!": "0,6 0,2.2; 0,0 0,0.1",
    ".": "0,0 0,0.1",
    ",": "0.3,0.2 0,-1",
    ":": "0,0 0,0.1; 0,3.8 0,3.9",
    "'": "0,6 0,4.8",
    "·": "0,2.95 0,3.05",
    "-": "0,2.8 2,2.8",
    "+": "0,3 3,3; 1.5,1.5 1.5,4.5",
    "/": "0,0 2.4,6",
}  # fmt: skip
_POINTED_A = "0,0 2.2,6 4.4,0; 0.7,1.7 3.7,1.7"
_ARCHED_A = "0,0 0,6* 4,6* 4,0; 0,2.4 4,2.4"


@dataclass(frozen=True)
class Pen:
    """Lengths are in sixths of a capital's height."""

    weight: float = 1.0  # the width of an upright stroke
    contrast: float = 1.0  # that of a level one, as a share of it
    width: float = 1.0  # stretches each letter
    slant: float = 0.0  # how far a stroke leans for each unit that it rises
    corner: float = 1.3  # the radius of the bowls; 0 leaves them square
    facets: int = 6  # straight pieces in each corner; 1 cuts it off
    ends: Literal["square", "round"] = "square"
    serif: float = 0.0  # how far one stands out on each side of a stroke that ends at the top or the foot
    gap: float = 0.0  # a level slit through every letter
    spacing: float = 0.8
    has_pointed_a: bool = False


def _cornered(stroke: str, pen: Pen) -> list[Any]:
    words = stroke.split()
    points = np.array([word.rstrip("*").split(",") for word in words], float) * (pen.width, 1)
    line = []
    for n, (word, point) in enumerate(zip(words, points)):
        if not word.endswith("*") or not pen.corner:
            line.append(point)
            continue
        back, on = points[n - 1] - point, points[n + 1] - point
        lengths = math.hypot(*back), math.hypot(*on)
        radius = min(pen.corner, min(lengths) / 2)
        back, on = back * radius / lengths[0], on * radius / lengths[1]
        for angle in np.linspace(0, math.pi / 2, pen.facets + 1):
            line.append(point + back * (1 - math.sin(angle)) + on * (1 - math.cos(angle)))
    return line


def _serifs(line: list[Any], pen: Pen) -> list[Any]:
    reach, level = pen.weight / 2 + pen.serif, pen.weight * pen.contrast / 2
    found = []
    for (x, y), (_, next_y) in ((line[0], line[1]), (line[-1], line[-2])):
        if y in (0, 6) and abs(next_y - y) > 2.5:
            inward = 1 if y == 0 else -1
            foot = y - inward * level
            corners = [(x - reach, foot), (x + reach, foot), (x + reach, foot + inward * 0.2), (x, foot + inward)]
            found.append(shapely.Polygon([*corners, (x - reach, foot + inward * 0.2)]))
    return found


def _outline(skeleton: str, pen: Pen) -> Any:
    """The letter's shape, with its foot at 0 and its left side at half the spacing, in font units."""
    lines = [_cornered(stroke, pen) for stroke in skeleton.split(";")]
    nib = np.array([1, pen.contrast])  # a round pen on a stretched letter is an oval one on the true letter
    joins = "round" if pen.ends == "round" else "mitre"
    parts = []
    for line in lines:
        path = shapely.LineString(np.array(line) / nib)
        stroked = path.buffer(pen.weight / 2, quad_segs=5, cap_style=pen.ends, join_style=joins, mitre_limit=1.5)
        parts.append(shapely.transform(stroked, lambda points: points * nib))
        if pen.serif:
            parts += _serifs(line, pen)
    level = pen.weight * pen.contrast / 2
    lowest = min(0, *(point[1] for line in lines for point in line))
    shape = shapely.union_all(parts) & shapely.box(-9, lowest - level, 99, 6 + level)
    if pen.gap:
        shape -= shapely.box(-9, 4.3 - pen.gap / 2, 99, 4.3 + pen.gap / 2)
    start, unit = np.array([shape.bounds[0] - pen.spacing / 2, -level]), _CAPITAL / (6 + 2 * level)
    return shapely.transform(shape.simplify(0.005), lambda points: (points - start) * unit)


def _glyph(shape: Any, slant: float) -> Any:
    drawn = TTGlyphPen(None)
    for polygon in shapely.get_parts(shapely.orient_polygons(shape, exterior_cw=True)):
        for ring in shapely.get_rings(polygon):
            first, *rest = [(round(x + slant * (y - _CAPITAL / 2)), round(y)) for x, y in ring.coords[:-1]]
            drawn.moveTo(first)
            for point in rest:
                drawn.lineTo(point)
            drawn.closePath()
    return drawn.glyph()


def save_font(path: Path, family: str, pen: Pen) -> None:
    """Small letters are drawn as capitals. The engine takes any other sign from its own font."""
    skeletons = {"A": _POINTED_A if pen.has_pointed_a else _ARCHED_A, **_SKELETONS}
    shapes = {letter: _outline(skeleton, pen) for letter, skeleton in skeletons.items()}
    margin = pen.spacing / 2 * _CAPITAL / 7
    advances = {letter: round(shape.bounds[2] + margin) for letter, shape in shapes.items()}
    advances |= dict.fromkeys("0123456789", advances["0"])  # so that a clock's figures stand still
    advances[" "] = advances["0"] * 2 // 3
    shapes[" "] = shapely.MultiPolygon()
    names = {letter: f"uni{ord(letter):04X}" for letter in shapes}
    glyphs = {".notdef": TTGlyphPen(None).glyph()} | {names[one]: _glyph(shapes[one], pen.slant) for one in shapes}
    font = FontBuilder(_EM)
    font.updateHead(created=2**31, modified=2**31)  # so that the file is the same each time
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(case): name for letter, name in names.items() for case in (letter, letter.lower())})
    font.setupGlyf(glyphs)
    metrics = {names[one]: (advances[one], getattr(glyphs[names[one]], "xMin", 0)) for one in shapes}
    font.setupHorizontalMetrics({".notdef": (500, 0), **metrics})
    font.setupHorizontalHeader(ascent=980, descent=-270)
    font.setupNameTable({"familyName": family, "styleName": "Regular"})
    font.setupOS2(sCapHeight=_CAPITAL)
    font.setupPost()
    font.font.recalcTimestamp = False
    font.save(str(path))
