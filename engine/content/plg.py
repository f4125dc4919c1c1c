"""PLG, the text format of *Black Art of 3D Game Programming*. It is left-handed, so Z is negated."""

import colorsys
import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine.content.files import MAX_TEXT_BYTES, read_bytes
from engine.content.materials import Material
from engine.content.mesh import Mesh, Part
from engine.content.obj import triangulate

# The book keeps its palette elsewhere. This stand-in has its layout: runs of sixteen shades of one hue.
_PALETTE = [colorsys.hsv_to_rgb(i // 16 / 15, 0.7 * (i >= 32), 1 - i % 16 / 32) for i in range(256)]


def read_plg(path: Path, palette: ArrayLike | None = None) -> Mesh:
    colors = np.array(_PALETTE) if palette is None else np.reshape(palette, (256, 3)) / 255
    text = read_bytes(path, MAX_TEXT_BYTES).decode("utf-8-sig", "replace").partition("\x1a")[0]  # DOS's end mark
    lines = [(n, re.split("[;#]", line)[0].split()) for n, line in enumerate(text.splitlines(), 1)]
    lines = [(n, words) for n, words in lines if words]
    if not lines:
        raise ValueError("it is empty")
    number, header = lines[0]
    points, parts = [], []
    try:
        if len(header) < 3:
            raise ValueError("the header must be: name vertices polygons")
        vertices, polygons = map(int, header[-2:])
        if len(lines) != 1 + vertices + polygons or min(vertices, polygons) < 0:
            raise ValueError(f"it promises {vertices} vertices and {polygons} polygons; {len(lines) - 1} lines follow")
        for number, words in lines[1 : 1 + vertices]:  # noqa: B007 - the message below uses `number`
            x, y, z = map(float, words)
            points.append((x, y, -z))
        for number, words in lines[1 + vertices :]:  # noqa: B007
            descriptor = int(words[0], 16 if words[0].lower().startswith("0x") else 10)
            count, *corners = map(int, words[1:])
            if count != len(corners) or count < 3 or not 0 <= min(corners) <= max(corners) < vertices:
                raise ValueError(f"a polygon needs its count of three or more indices from 0 to {vertices - 1}")
            polygon = np.array([points[corner] for corner in corners])
            material = Material(unlit=descriptor >> 12 == 0, two_sided=descriptor >> 8 & 15 == 1)
            parts.append(Part.of(polygon, triangulate(polygon), color=colors[descriptor & 255], material=material))
    except ValueError as error:
        raise ValueError(f"line {number}: {error}") from None
    return Mesh(parts)
