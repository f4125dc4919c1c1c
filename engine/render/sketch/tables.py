"""The arrays that a pass reads, and the meaning of their columns."""

from typing import Any, NamedTuple

import numpy as np

from engine.kernel import Array

# A row of `points` is a position. If they are posed, each has a row of `skins`: four bones, and then their weights.
# A row of `vertices`. Its colours are linear, and its alpha follows the uv.
COLOR, EMISSION, UV, VERTEX_WIDTH = 0, 3, 6, 9
# A row of `faces` has its three points, counted from the part's first, and then its three vertices.
FACE_WIDTH = 6
# A row of `parts`. A picture is the number of a row of `levels`, or -1.
FIRST_POINT, POINT_COUNT, FIRST_SKIN, FIRST_FACE, FACE_COUNT = range(5)
PICTURE, GLOW_PICTURE, TRAITS, CUTOFF, PART_WIDTH = range(5, 10)
TWO_SIDED, UNLIT, SHEER = 1, 2, 4  # the traits
CUTOFF_STEPS = 1000  # in an alpha of 1
# A row of `levels` is a picture, which ever smaller ones may follow. Each of the `texels` is four bytes of sRGB.
FIRST_TEXEL, WIDE, TALL, HAS_SMALLER, WRAP_ACROSS, WRAP_DOWN, LEVEL_WIDTH = range(7)
CLAMP, REPEAT, MIRROR = range(3)

# An *item* is one instance of one part. It starts with its matrix, as three rows of four, relative to the eye.
TINT, GLOW, FRAME = 12, 16, 17  # the last is the corners of the piece of its picture that it shows
PART, WAY, BONES, ENTITY, RANK, ITEM_WIDTH = range(21, 27)  # its bones are a place among all, or -1
OPAQUE, BLENDED, ADDED = range(3)  # the ways

# A row of `views`. Its items end where the next one's start.
SHEET, LEFT, TOP, ACROSS, DOWN, ITEMS_END, SKY, LAMP_COUNT, IS_LIT, IS_TEXTURED = range(10)


class Shelves(NamedTuple):
    """Meshes and pictures."""

    points: Array
    skins: Array
    vertices: Array
    faces: Array
    parts: Array
    levels: Array
    texels: Array


class Table:
    """Rows that are only ever added to. `array` has spare ones after the first `count`."""

    def __init__(self, width: int, dtype: Any) -> None:
        self.array = np.zeros((16, width), dtype)
        self.count = 0

    def extend(self, count: int) -> int:
        """By so many rows, of which it gives the number of the first."""
        first, self.count = self.count, self.count + count
        if self.count > len(self.array):
            earlier, self.array = self.array, np.zeros((2 * self.count, self.array.shape[1]), self.array.dtype)
            self.array[:first] = earlier[:first]
        return first

    def add(self, rows: Any) -> int:
        first = self.extend(len(rows))
        self.array[first : self.count] = rows
        return first
