"""The arrays that a pass reads, and the meaning of their columns."""

from typing import Any, NamedTuple

import numpy as np

from engine.kernel import Array, lanes

# Kernels read four neighbouring columns at a time, so those that are needed together lie together.
# A row of `points` is a position and a spare. Each part has whole lanes of them. If they are posed, each has a row of
# `skins`: four bones, and then their weights.
POINT_WIDTH = 4
# A row of `vertices`. Its colours are linear, and the first is followed by its alpha.
COLOR, EMISSION, UV, VERTEX_WIDTH = 0, 4, 7, 11
# A row of `faces` has its three points, counted from the part's first, and then its three vertices and a spare. Each
# part has whole lanes of these too, of which the last may have no area.
CORNERS, FACE_WIDTH = 3, 7
# A row of `parts`. A picture is the number of a row of `levels`, or -1.
PICTURE, GLOW_PICTURE, TRAITS, CUTOFF = range(4)
FIRST_POINT, POINT_COUNT, FIRST_SKIN, FIRST_FACE, FACE_COUNT, PART_WIDTH = range(4, 10)
TWO_SIDED, UNLIT, SHEER, EMITS = 1, 2, 4, 8  # the traits
CUTOFF_STEPS = 1000  # in an alpha of 1
# A row of `levels` is a picture, which so many ever smaller ones follow. Each of the `texels` is four bytes of sRGB.
WRAP_ACROSS, WRAP_DOWN, SMALLER, AREA, WIDE, TALL, FIRST_TEXEL, LEVEL_WIDTH = range(8)
CLAMP, REPEAT, MIRROR = range(3)

# An *item* is one instance of one part. It starts with its matrix, as three rows of four, relative to the eye.
TINT, FRAME = 12, 16  # the second is the corners of the piece of its picture that it shows
LOOKS = 20  # the first four columns of its part
GLOW, PART, WAY, BONES, DISTANCE, ITEM_WIDTH = range(24, 30)  # its bones are a row among all, or -1
SOLID, CUT_OUT, BLENDED, ADDED = range(4)  # the ways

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


class StockedMesh(NamedTuple):
    first_part: int
    part_count: int
    middle: tuple[float, float, float]


class Table:
    """Rows that are only ever added to. `array` has lanes' worth of spare ones after the first `count`."""

    def __init__(self, width: int, dtype: Any) -> None:
        self.array = np.zeros((16, width), dtype)
        self.count = 0

    def extend(self, count: int) -> int:
        """By so many rows, of which it gives the number of the first."""
        first, self.count = self.count, self.count + count
        if self.count + lanes.COUNT > len(self.array):
            earlier, self.array = self.array, np.zeros((2 * self.count, self.array.shape[1]), self.array.dtype)
            self.array[:first] = earlier[:first]
        return first

    def add(self, rows: Any) -> int:
        """They may lack the last columns."""
        first = self.extend(len(rows))
        self.array[first : self.count, : np.shape(rows)[1]] = rows
        return first
