"""What a view is drawn through, and what it is drawn on. A `block` is that of common.glsl.

A place on the screen is in homogeneous coordinates: its column and its row, each times its W. Pixels' centres are at
whole numbers. Depth is kept as *nearness*, which changes evenly across a triangle on the screen: it is 1 over the
distance ahead, or minus that distance for an orthographic camera.
"""

from typing import NamedTuple

import numpy as np

from engine.kernel import Array, kernel, lanes
from engine.math3d import compiled as m
from engine.render.sketch import tables
from engine.render.uniforms import EYE, FORWARD, LENS, RIGHT, UP

# Pixels are sampled this far off their centres, so that an edge through a line of centres gives them to one side alone.
OFF_ACROSS, OFF_DOWN = 0.0031, -0.0019
IN_HAND = 256  # points or faces after which no further item is taken in hand; so many stay in the nearest cache

# A row of `planes` is three fours: for each corner, what gives its share from a pixel's column, its row and 1, and then
# one of the three numbers that give the nearness so.
_PLANES_WIDTH = 12
BACK, _AIMS_WIDTH = 16, 20


class Lens(NamedTuple):
    across: int
    down: int
    stride: int  # from one row of pixels to the next, in whole lanes
    is_flat: bool  # whether it is orthographic
    to_screen: tuple[m.Q, m.Q, m.Q, m.Q]  # each gives one of a place's column, row, 1 and nearness, times its W
    front: float  # the nearness of the near plane
    back: float
    forward: m.V
    right: m.V  # this and the next are as long as a pixel is, at a distance of 1
    down_way: m.V
    spread: float  # that length


class Canvas(NamedTuple):
    # These have a number for each pixel.
    red: Array
    green: Array
    blue: Array
    nearness: Array
    triangles: Array  # the last that has covered it, or 0
    owners: Array  # the item whose surface it shows, or -1
    # This has a row for each item: its lens's `to_screen` from its own frame, and then its `backs`.
    aims: Array
    # These have a row for each point of the items in hand.
    posed: Array
    placed: Array  # on the screen, and then its nearness times its W
    cells: Array  # see triangles.py
    # These have a row for each of their faces that may show.
    faces: Array
    items: Array
    first_points: Array  # its item's, in `placed`
    backs: Array  # of the sign of the area of its item's faces that are not shown, or 0
    planes: Array
    boxes: Array  # its first column and row, and those after its last
    fronts: Array  # the numbers of those that face the eye
    # These have a row for each triangle that has covered a pixel, from 1 on.
    shown_planes: Array
    sources: Array  # its three vertices and its item


@kernel(lean=True)
def three(rows: Array, row: int, start: int) -> m.V:
    return np.float64(rows[row, start]), np.float64(rows[row, start + 1]), np.float64(rows[row, start + 2])


@kernel(lean=True)
def _mixed(block: Array, axis: int, gain: float, w_gain: float) -> m.Q:
    """Of one of the clip coordinates, and W."""
    return (
        block[0, axis] * gain + block[0, 3] * w_gain,
        block[1, axis] * gain + block[1, 3] * w_gain,
        block[2, axis] * gain + block[2, 3] * w_gain,
        block[3, axis] * gain + block[3, 3] * w_gain,
    )


@kernel(lean=True)
def stride_of(across: int) -> int:
    return (across + lanes.COUNT - 1) // lanes.COUNT * lanes.COUNT


@kernel(lean=True)
def lens_of(view: Array, block: Array) -> Lens:
    across, down, is_flat = view[tables.ACROSS], view[tables.DOWN], block[EYE, 3] != 0
    forward, near, far = three(block, FORWARD, 0), np.float64(block[LENS, 0]), np.float64(block[LENS, 1])
    to_screen = (
        _mixed(block, 0, across / 2, across / 2 - 0.5 - OFF_ACROSS),
        _mixed(block, 1, -down / 2, down / 2 - 0.5 - OFF_DOWN),
        _mixed(block, 3, 0.0, 1.0),
        (-forward[0], -forward[1], -forward[2], 0.0) if is_flat else (0.0, 0.0, 0.0, 1.0),
    )
    front, back = (-near, -far) if is_flat else (1 / near, 1 / far)
    spread = 2.0 * block[LENS, 3] / down
    right, down_way = m.scale(three(block, RIGHT, 0), spread), m.scale(three(block, UP, 0), -spread)
    return Lens(across, down, stride_of(across), is_flat, to_screen, front, back, forward, right, down_way, spread)


@kernel(lean=True)
def off_axis(lens: Lens, columns: lanes.Lanes, row: int) -> m.V:
    """From the middle of the view to these pixels, at a distance of 1."""
    middle = m.scale(lens.down_way, row + 0.5 - lens.down / 2)
    return m.along(middle, lens.right, columns + (0.5 - lens.across / 2))


@kernel(lean=True)
def distance_ahead(lens: Lens, nearness: lanes.Lanes) -> lanes.Lanes:
    return -nearness if lens.is_flat else 1 / nearness


@kernel
def new_canvas(views: Array, parts: Array) -> Canvas:
    """With room for any of these views, and for any one part."""
    pixels = items = start = points = faces = 0
    for view in views:
        pixels = max(pixels, stride_of(view[tables.ACROSS]) * view[tables.DOWN])
        items, start = max(items, view[tables.ITEMS_END] - start), view[tables.ITEMS_END]
    for part in parts:
        points, faces = max(points, part[tables.POINT_COUNT]), max(faces, part[tables.FACE_COUNT])
    points, faces = points + IN_HAND, faces + IN_HAND + lanes.COUNT
    canvas = Canvas(
        red=np.zeros(pixels, np.float32),
        green=np.zeros(pixels, np.float32),
        blue=np.zeros(pixels, np.float32),
        nearness=np.empty(pixels, np.float32),
        triangles=np.empty(pixels, np.int32),
        owners=np.empty(pixels, np.int32),
        aims=np.empty((items + lanes.COUNT, _AIMS_WIDTH), np.float32),
        posed=np.empty((points, 4), np.float32),
        placed=np.zeros((points, 4), np.float32),
        cells=np.empty(points, np.int32),
        faces=np.empty(faces, np.int32),
        items=np.empty(faces, np.int32),
        first_points=np.empty(faces, np.int32),
        backs=np.empty(faces, np.float32),
        planes=np.empty((faces, _PLANES_WIDTH), np.float32),
        boxes=np.empty((faces, 4), np.int32),
        fronts=np.empty(faces, np.int32),
        shown_planes=np.empty((pixels + faces + 1, _PLANES_WIDTH), np.float32),
        sources=np.empty((pixels + faces + 1, 4), np.int32),
    )
    canvas.sources[0], canvas.shown_planes[0] = 0, 1.0  # an idle lane reads these
    return canvas
