"""Finds the pixels at which each triangle shows.

It works in homogeneous coordinates, so no triangle is ever cut: each edge is a plane through the eye, and a pixel's
distances from the three are the shares of the corners there. Most triangles of a small picture hold no pixel's centre,
and are passed over by their corners' `cells` alone.
"""

import math

import numpy as np

from engine.kernel import Array, kernel
from engine.kernel.arrays import unsigned
from engine.math3d import compiled as m
from engine.render.sketch import shading, tables
from engine.render.sketch.shading import FORWARD, LENS, Canvas
from engine.render.sketch.tables import Shelves
from engine.render.sorting import sorted_order

# A point's cell has the first column and the first row at or after it, and then on which sides it is out of view.
_ROW_SHIFT, _SIDE_SHIFT, _MASK = 13, 26, (1 << 13) - 1
_TOO_NEAR = 16 << _SIDE_SHIFT
_ONE = np.uint64(1)
LARGEST = _MASK  # pixels across or down


@kernel(lean=True)
def _pose(points: Array, skins: Array, bones: Array, first_bone: int, posed: Array) -> None:
    for n in range(len(points)):
        at_rest, total = shading.three(points, n, 0), m.ZERO
        for k in range(4):
            moved = shading.moved(bones, 4 * first_bone + 12 * int(skins[n, k]), at_rest)
            total = m.along(total, moved, np.float64(skins[n, 4 + k]))
        posed[n, 0], posed[n, 1], posed[n, 2] = total


@kernel(lean=True)
def _through(item: Array, way: m.V, offset: float) -> m.Q:
    """What gives `dot(way, place) + offset` from a point in the item's own frame."""
    return (
        way[0] * item[0] + way[1] * item[4] + way[2] * item[8],
        way[0] * item[1] + way[1] * item[5] + way[2] * item[9],
        way[0] * item[2] + way[1] * item[6] + way[2] * item[10],
        way[0] * item[3] + way[1] * item[7] + way[2] * item[11] + offset,
    )


@kernel(lean=True)
def _clip_axis(item: Array, block: Array, axis: int) -> m.Q:
    way = np.float64(block[0, axis]), np.float64(block[1, axis]), np.float64(block[2, axis])
    return _through(item, way, np.float64(block[3, axis]))


@kernel(lean=True)
def _of(axis: m.Q, x: float, y: float, z: float) -> float:
    return axis[0] * x + axis[1] * y + axis[2] * z + axis[3]


@kernel(lean=True)
def _place(points: Array, canvas: Canvas, view: Array, block: Array, item: Array) -> None:
    """Pixels' centres are at whole numbers. The processor takes several points at a time."""
    across, down, near = 1.0 * view[tables.ACROSS], 1.0 * view[tables.DOWN], np.float64(block[LENS, 0])
    to_x, to_y, to_w = _clip_axis(item, block, 0), _clip_axis(item, block, 1), _clip_axis(item, block, 3)
    to_ahead, numbers = _through(item, shading.three(block, FORWARD, 0), 0.0), points.reshape(-1)
    xs, ys, ws, aheads, cells = canvas.xs, canvas.ys, canvas.ws, canvas.aheads, canvas.cells
    for n in range(len(points)):
        at = np.uint64(3 * n)
        a, b, c = np.float64(numbers[at]), np.float64(numbers[at + _ONE]), np.float64(numbers[at + _ONE + _ONE])
        w, ahead = _of(to_w, a, b, c), _of(to_ahead, a, b, c)
        x, y = ((_of(to_x, a, b, c) + w) * across - w) * 0.5, ((w - _of(to_y, a, b, c)) * down - w) * 0.5
        xs[n], ys[n], ws[n], aheads[n] = x, y, w, ahead
        column, row = np.ceil(min(max(0.0, x * (1 / w)), across)), np.ceil(min(max(0.0, y * (1 / w)), down))
        sides = (1.0 if x < 0 else 0.0) + (2.0 if y < 0 else 0.0) + (0.0 if ahead >= near else 16.0)
        sides += (4.0 if x > (across - 1) * w else 0.0) + (8.0 if y > (down - 1) * w else 0.0)
        cells[n] = np.int32(column + row * (1 << _ROW_SHIFT) + sides * (1 << _SIDE_SHIFT))


@kernel(lean=True)
def _list_faces(faces: Array, cells: Array, listed: Array) -> int:
    """Those that may hold the centre of a pixel. It has no branch, since that would be guessed wrong too often."""
    count = np.uint64(0)
    for face in range(len(faces)):
        a, b, c = cells[faces[face, 0]], cells[faces[face, 1]], cells[faces[face, 2]]
        differing = (a ^ b) | (a ^ c)
        is_large = (differing & _MASK != 0) & (differing >> _ROW_SHIFT & _MASK != 0)
        listed[count] = face
        count += np.uint64(((a & b & c) >> _SIDE_SHIFT == 0) & (is_large | ((a | b | c) >= _TOO_NEAR)))
    return int(count)


@kernel(lean=True)
def _crossing(edge: m.V) -> m.V:
    """Two numbers that give the column at which the edge crosses a row, and one that says which side is within it.

    Two triangles that share an edge get the same first two, so no pixel falls between them.
    """
    gain = -1 / math.copysign(max(abs(edge[0]), 1e-100), edge[0])
    is_left = math.copysign(1.0, edge[0]) > 0
    return edge[1] * gain, edge[2] * gain, np.inf if is_left else -np.inf


@kernel(lean=True)
def _narrowed(crossing: m.V, row: float, left: float, right: float) -> tuple[float, float]:
    column = crossing[0] * row + crossing[1]
    return max(left, min(column, crossing[2])), min(right, max(column, crossing[2]))


@kernel(lean=True)
def _find_fragments(canvas: Canvas, view: Array, near: float, face: Array, edges: tuple[m.V, m.V, m.V]) -> int:
    """Where the triangle is in front of all that has been drawn. It gives their count."""
    first, second, third = edges
    crossings, across = (_crossing(first), _crossing(second), _crossing(third)), view[tables.ACROSS]
    a, b, c = canvas.cells[face[0]], canvas.cells[face[1]], canvas.cells[face[2]]
    aheads = canvas.aheads[face[0]], canvas.aheads[face[1]], canvas.aheads[face[2]]
    rows, is_cut = (a >> _ROW_SHIFT & _MASK, b >> _ROW_SHIFT & _MASK, c >> _ROW_SHIFT & _MASK), a | b | c >= _TOO_NEAR
    count = 0
    for row in range(0 if is_cut else min(rows), view[tables.DOWN] if is_cut else max(rows)):
        left, right = _narrowed(crossings[0], row, 0.0, across - 1.0)
        left, right = _narrowed(crossings[1], row, left, right)
        left, right = _narrowed(crossings[2], row, left, right)
        rests = first[1] * row + first[2], second[1] * row + second[2], third[1] * row + third[2]
        column = np.ceil(left)
        while column <= right:
            shares = m.along(rests, (first[0], second[0], third[0]), column)
            pixel, whole = np.uint32(row * across + int(column)), shares[0] + shares[1] + shares[2]
            ahead = m.dot(shares, aheads)
            if ahead < canvas.depth[pixel] * whole and ahead >= near * whole:
                at = unsigned(count)
                canvas.pixels[at], gain = pixel, 1.0 / whole
                m.put_quat(canvas.fragments, at, (shares[1] * gain, shares[2] * gain, gain, ahead * gain))
                count += 1
            column += 1.0
    return count


@kernel(lean=True)
def _on_screen(canvas: Canvas, point: int) -> m.V:
    return canvas.xs[point], canvas.ys[point], canvas.ws[point]


@kernel(lean=True)
def _keep_fronts(faces: Array, canvas: Canvas, back: float, listed: int) -> int:
    """Of so many listed faces, those whose area is not of the sign of `back`. Likewise it has no branch."""
    count = np.uint64(0)
    for n in range(listed):
        face = canvas.listed[count] = canvas.listed[n]
        second, third = _on_screen(canvas, faces[face, 1]), _on_screen(canvas, faces[face, 2])
        area = m.dot(_on_screen(canvas, faces[face, 0]), m.cross(second, third))
        count += np.uint64((area * back <= 0.0) & (area != 0.0))
    return int(count)


@kernel(lean=True)
def _draw_item(shelves: Shelves, canvas: Canvas, view: Array, block: Array, item: Array, bones: Array) -> None:
    part = shelves.parts[int(item[tables.PART])]
    points = shelves.points[part[tables.FIRST_POINT] :][: part[tables.POINT_COUNT]]
    faces = shelves.faces[part[tables.FIRST_FACE] :][: part[tables.FACE_COUNT]]
    if item[tables.BONES] >= 0:
        _pose(points, shelves.skins[part[tables.FIRST_SKIN] :], bones, int(item[tables.BONES]), canvas.posed)
        points = canvas.posed[: len(points)]
    _place(points, canvas, view, block, item)

    axes = (item[0], item[4], item[8]), (item[1], item[5], item[9]), (item[2], item[6], item[10])
    back = 0.0 if part[tables.TRAITS] & tables.TWO_SIDED else m.dot(axes[0], m.cross(axes[1], axes[2]))
    for n in range(_keep_fronts(faces, canvas, back, _list_faces(faces, canvas.cells, canvas.listed))):
        face = faces[canvas.listed[n]]
        a, b, c = _on_screen(canvas, face[0]), _on_screen(canvas, face[1]), _on_screen(canvas, face[2])
        area = m.dot(a, m.cross(b, c))
        sign = math.copysign(1.0, area)
        edges = m.scale(m.cross(b, c), sign), m.scale(m.cross(c, a), sign), m.scale(m.cross(a, b), sign)
        count = _find_fragments(canvas, view, np.float64(block[LENS, 0]), face, edges)
        if count:
            shading.paint(shelves, canvas, view, block, item, points, face, count, abs(area))


@kernel
def draw_views(
    shelves: Shelves, views: Array, blocks: Array, items: Array, bones: Array, sheets: tuple[Array, Array, Array]
) -> None:
    """Into the sheets of colours, depths and entities. A view covers those before it."""
    colors, depths, entities = sheets
    most, parts = (views[:, tables.ACROSS] * views[:, tables.DOWN]).max() + 1, shelves.parts
    points = parts[:, tables.POINT_COUNT].max()
    canvas = Canvas(
        light=np.empty((most, 3)),
        depth=np.empty(most),
        entities=np.empty(most, np.int64),
        posed=np.empty((points, 3), np.float32),
        xs=np.empty(points),
        ys=np.empty(points),
        ws=np.empty(points),
        aheads=np.empty(points),
        cells=np.empty(points, np.int32),
        listed=np.empty(parts[:, tables.FACE_COUNT].max() + 1, np.uint32),
        pixels=np.empty(most, np.uint32),
        fragments=np.empty((most, 4)),
    )
    start = 0
    for number in range(len(views)):
        view, block = views[number], blocks[number]
        own, start = items[start : view[tables.ITEMS_END]], view[tables.ITEMS_END]
        canvas.depth[:], canvas.entities[:], has_sky = block[LENS, 1], 0, False
        for n in sorted_order(own[:, tables.RANK].copy(), np.arange(len(own))):
            if not has_sky and own[n, tables.WAY] != tables.OPAQUE:
                shading.paint_sky(shelves, canvas, view, block)
                has_sky = True
            _draw_item(shelves, canvas, view, block, own[n], bones)
        if not has_sky:
            shading.paint_sky(shelves, canvas, view, block)
        sheet = np.uint64(view[tables.SHEET])
        for row in range(view[tables.DOWN]):
            for column in range(view[tables.ACROSS]):
                pixel = unsigned(row * view[tables.ACROSS] + column)
                y, x = np.uint64(view[tables.TOP] + row), np.uint64(view[tables.LEFT] + column)
                if y < depths.shape[1] and x < depths.shape[2]:
                    red, green, blue = shading.finished(m.vec(canvas.light, pixel), block)
                    colors[sheet, y, x, 0], colors[sheet, y, x, 1], colors[sheet, y, x, 2] = red, green, blue
                    depths[sheet, y, x], entities[sheet, y, x] = canvas.depth[pixel], canvas.entities[pixel]
