"""Draws the views, eight pixels at a time.

What is solid only leaves the number of its triangle at each pixel, and the pixels are painted once, when all of that
has been drawn. Each other triangle is painted as it comes.
"""

from typing import NamedTuple

import numpy as np

from engine.kernel import Array, kernel, lanes, unsigned
from engine.kernel.lanes import Four, Lanes
from engine.math3d import compiled as m
from engine.render.sketch import tables, triangles
from engine.render.sketch.backdrop import finish, paint_sky
from engine.render.sketch.canvas import IN_HAND, Canvas, Lens, lens_of, new_canvas
from engine.render.sketch.shading import Scene, paint
from engine.render.sketch.tables import Shelves
from engine.render.sorting import sorted_order

_FURTHEST = 1e9  # metres


class Sheets(NamedTuple):
    colors: Array  # see overlays.py
    depths: Array
    entities: Array  # it has no sheet if they are not wanted


@kernel(lean=True)
def _box_of(boxes: Array, face: int) -> tuple[int, int, int, int]:
    return boxes[face, 0] + 0, boxes[face, 1] + 0, boxes[face, 2] + 0, boxes[face, 3] + 0  # as int64


@kernel(lean=True)
def _along(a: m.Q, b: m.Q, k: Lanes) -> Four:
    return k * b[0] + a[0], k * b[1] + a[1], k * b[2] + a[2], k * b[3] + a[3]


@kernel(lean=True, inline=True)
def _cover(canvas: Canvas, lens: Lens, face: int, triangle: int, is_solid: bool) -> bool:
    """Leave the triangle's number wherever a listed face is in front, and say whether it is anywhere."""
    own, (left, top, right, bottom), found = canvas.planes[face], _box_of(canvas.boxes, face), 0
    across, down = (own[0], own[4], own[8], own[3]), (own[1], own[5], own[9], own[7])
    rests = own[2], own[6], own[10], own[11]
    for column in range(left & -lanes.COUNT, right, lanes.COUNT):
        x, y = lanes.singles(lanes.counting() + column), lanes.singles(lanes.spread(top))
        at_the_top, at = _along(rests, across, x), top * lens.stride + column
        for _ in range(top, bottom):
            first, second, third, nearness = _along(at_the_top, down, y)
            is_within = (lanes.minimum(lanes.minimum(first, second), third) >= 0) & (nearness <= lens.front)
            nearness, before = lanes.where(is_within, nearness, -np.inf), lanes.load(canvas.nearness, at)
            numbers = lanes.where(nearness > before, lanes.spread(triangle), 0)  # each is above all earlier ones
            lanes.store(canvas.triangles, at, lanes.maximum(numbers, lanes.load(canvas.triangles, at)))
            if is_solid:
                lanes.store(canvas.nearness, at, lanes.maximum(nearness, before))
            found, y, at = found | lanes.flags(nearness > before), y + 1, at + lens.stride
    return found != 0


@kernel(lean=True, inline=True)
def _keep(shelves: Shelves, canvas: Canvas, face: int, triangle: int) -> None:
    """What is needed to paint a listed face."""
    planes, kept, corners = canvas.planes[face], canvas.shown_planes[unsigned(triangle)], unsigned(canvas.faces[face])
    lanes.store(kept, 0, lanes.load(planes, 0))
    lanes.store(kept, 4, lanes.load(planes, 4))
    first, second, third = m.vec(shelves.faces[:, tables.CORNERS :], corners)
    m.put_quat(canvas.sources, unsigned(triangle), (first, second, third, canvas.items[face]))


@kernel(lean=True)
def _draw_listed(scene: Scene, canvas: Canvas, lens: Lens, way: int, listed: int, triangle: int) -> int:
    """The triangles that show are numbered from this one on. It gives the next number."""
    fronts = canvas.fronts[: triangles.set_up(scene.shelves, canvas, lens, listed)]
    if way == tables.SOLID:
        count = 0
        for face in fronts:
            fronts[unsigned(count)] = face
            count += _cover(canvas, lens, unsigned(face), triangle + count, True)
        for n in range(count):
            _keep(scene.shelves, canvas, unsigned(fronts[n]), triangle + n)
        return triangle + count
    for face in fronts:
        if _cover(canvas, lens, unsigned(face), triangle, False):
            _keep(scene.shelves, canvas, unsigned(face), triangle)
            paint(scene, canvas, lens, way, triangle, _box_of(canvas.boxes, face))
            triangle += 1
    return triangle


@kernel(lean=True)
def _draw_some(scene: Scene, canvas: Canvas, lens: Lens, bones: Array, order: Array) -> int:
    """Draw these items until there may be no number for a triangle. It gives their count. All are solid, or none."""
    shelves, items = scene.shelves, scene.items
    way, drawn, triangle, placed, listed = int(items[order[0], tables.WAY]), 0, 1, 0, 0
    canvas.triangles[:] = 0
    for number in order:
        item = items[number]
        if item[tables.WAY] != way or max(placed, listed) > IN_HAND:
            triangle = _draw_listed(scene, canvas, lens, way, listed, triangle)
            way, placed, listed = int(item[tables.WAY]), 0, 0
            if triangle > len(canvas.triangles):
                break
        part = shelves.parts[unsigned(item[tables.PART])]
        points = shelves.points[part[tables.FIRST_POINT] :][: part[tables.POINT_COUNT]]
        if item[tables.BONES] >= 0:
            skins = shelves.skins[part[tables.FIRST_SKIN] :]
            triangles.pose(points, skins, bones, int(item[tables.BONES]), canvas.posed)
            points = canvas.posed[: len(points)]
        triangles.place(canvas, lens, number, points, placed)
        listed = triangles.list_faces(shelves, canvas, part, number, placed, listed)
        drawn, placed = drawn + 1, placed + len(points)
    _draw_listed(scene, canvas, lens, way, listed, triangle)
    if way == tables.SOLID:
        paint(scene, canvas, lens, way, 1, (0, 0, lens.across, lens.down))
    return drawn


@kernel
def _in_order(items: Array) -> tuple[Array, Array]:
    """The solid ones, and the others: the cut-outs from the front to the back, and then the rest the other way."""
    order, keys, solid, late = np.empty((2, len(items)), np.int64), np.empty(len(items)), 0, 0
    for n in range(len(items)):
        way, distance = items[n, tables.WAY], np.float64(items[n, tables.DISTANCE])
        order[0, solid], order[1, late], keys[n] = n, n, distance if way == tables.CUT_OUT else _FURTHEST - distance
        solid, late = solid + (way == tables.SOLID), late + (way != tables.SOLID)
    return order[0, :solid], sorted_order(keys, order[1, :late])


@kernel(lean=True)
def _draw_all(scene: Scene, canvas: Canvas, lens: Lens, bones: Array, order: Array) -> None:
    while len(order):
        order = order[_draw_some(scene, canvas, lens, bones, order) :]


@kernel(lean=True)
def _copy_out(canvas: Canvas, lens: Lens, view: Array, entities: Array, sheets: Sheets) -> None:
    sheet, left, top = view[tables.SHEET], view[tables.LEFT], view[tables.TOP]
    height, width = sheets.depths.shape[1:]
    for y in range(max(top, 0), min(top + lens.down, height)):
        start = (y - top) * lens.stride - left
        colors, depths = sheets.colors[sheet, y], sheets.depths[sheet, y]
        columns = range(unsigned(max(left, 0)), unsigned(max(min(left + lens.across, width), 0)))
        for x in columns:
            colors[x], depths[x] = canvas.triangles[unsigned(start) + x], canvas.nearness[unsigned(start) + x]
        if len(sheets.entities):
            for x in columns:
                owner = canvas.owners[unsigned(start) + x]
                sheets.entities[sheet, y, x] = entities[owner] if owner >= 0 else 0


@kernel
def draw_views(
    shelves: Shelves, views: Array, blocks: Array, items: Array, entities: Array, bones: Array, sheets: Sheets
) -> None:
    """A view covers those before it. `entities` are the items'."""
    canvas, start = new_canvas(views, shelves.parts), 0
    for number in range(len(views)):
        view, end = views[number], views[number, tables.ITEMS_END]
        scene, lens = Scene(shelves, items[start:], view, blocks[number]), lens_of(view, blocks[number])
        canvas.nearness[:], canvas.owners[:] = lens.back, -1
        triangles.aim(canvas, lens, scene.items, end - start)
        solid, others = _in_order(items[start:end])
        _draw_all(scene, canvas, lens, bones, solid)
        paint_sky(scene, canvas, lens)
        _draw_all(scene, canvas, lens, bones, others)
        finish(canvas, lens)
        _copy_out(canvas, lens, view, entities[start:], sheets)
        start = end
