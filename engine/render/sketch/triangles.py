"""From items to the triangles that may show.

No triangle is ever cut: each edge is a plane through the eye, and a pixel's distances from the three are the shares of
the corners there. Most triangles of a small picture hold no pixel's centre, and are passed over by their corners'
*cells* alone. A cell has the first column and the first row at or after a point, and then the sides of the view beyond
which it lies.
"""

from engine.kernel import Array, kernel, lanes, unsigned
from engine.kernel.lanes import Four, Lanes
from engine.math3d import compiled as m
from engine.render.sketch import tables
from engine.render.sketch.canvas import BACK, Canvas, Lens
from engine.render.sketch.tables import Shelves

_ROW_SHIFT, _SIDE_SHIFT = 13, 26
_COLUMN_BITS = (1 << _ROW_SHIFT) - 1
_ROW_BITS = _COLUMN_BITS << _ROW_SHIFT
_LEFT, _ABOVE, _RIGHT, _BELOW, _TOO_NEAR = (1 << _SIDE_SHIFT + n for n in range(5))
LARGEST = _COLUMN_BITS  # pixels across or down


@kernel(lean=True)
def _of(axis: m.Q, x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return x * axis[0] + y * axis[1] + z * axis[2] + axis[3]


@kernel(lean=True)
def pose(points: Array, skins: Array, bones: Array, first_bone: int, posed: Array) -> None:
    for n in range(0, len(points), lanes.COUNT):
        x, y, z, zeros = lanes.load_rows(points, n, 0)
        joints, weights, total = lanes.load_rows(skins, n, 0), lanes.load_rows(skins, n, 4), (zeros, zeros, zeros)
        for k in range(4):
            rows = lanes.wholes(joints[k]) * 3 + first_bone
            moved = (
                _of(lanes.gather_rows(bones, rows, 0), x, y, z),
                _of(lanes.gather_rows(bones, rows + 1, 0), x, y, z),
                _of(lanes.gather_rows(bones, rows + 2, 0), x, y, z),
            )
            total = m.along(total, moved, weights[k])
        lanes.store_rows(posed, n, 0, (*total, zeros))


@kernel(lean=True)
def aim(canvas: Canvas, lens: Lens, items: Array, count: int) -> None:
    """Fill the `aims` of so many items."""
    for n in range(0, count, lanes.COUNT):
        a, b, c = lanes.load_rows(items, n, 0), lanes.load_rows(items, n, 4), lanes.load_rows(items, n, 8)
        across, up, back, origin = (a[0], b[0], c[0]), (a[1], b[1], c[1]), (a[2], b[2], c[2]), (a[3], b[3], c[3])
        for k, axis in enumerate(lens.to_screen):
            way = axis[:3]
            row = m.dot(across, way), m.dot(up, way), m.dot(back, way), m.dot(origin, way) + axis[3]
            lanes.store_rows(canvas.aims, n, 4 * k, row)
        traits = lanes.wholes(lanes.load_rows(items, n, tables.LOOKS)[tables.TRAITS])
        signs = lanes.where(m.dot(across, m.cross(up, back)) < 0, -1, lanes.spread(1.0))
        backs = lanes.where(traits & tables.TWO_SIDED != 0, 0, signs)
        lanes.store_rows(canvas.aims, n, BACK, (backs, backs, backs, backs))


@kernel(lean=True)
def _first_pixel(places: Lanes, count: int) -> Lanes:
    return lanes.wholes(lanes.ceil(lanes.clip(places, 0, count)))


@kernel(lean=True)
def _is_too_near(lens: Lens, w: Lanes, z: Lanes) -> Lanes:
    return ~(z <= w * lens.front)


@kernel(lean=True, inline=True)
def place(canvas: Canvas, lens: Lens, item: int, points: Array, first: int) -> None:
    """Fill `placed` and `cells` from this row on."""
    own = canvas.aims[unsigned(item)]
    to_x, to_y = (own[0], own[1], own[2], own[3]), (own[4], own[5], own[6], own[7])
    to_w, to_z = (own[8], own[9], own[10], own[11]), (own[12], own[13], own[14], own[15])
    for n in range(0, len(points), lanes.COUNT):
        a, b, c, _ = lanes.load_rows(points, n, 0)
        x, y, w, z = _of(to_x, a, b, c), _of(to_y, a, b, c), _of(to_w, a, b, c), _of(to_z, a, b, c)
        lanes.store_rows(canvas.placed, first + n, 0, (x, y, w, z))
        cells = _first_pixel(x * (1 / w), lens.across) | _first_pixel(y * (1 / w), lens.down) << _ROW_SHIFT
        cells = lanes.where(x < 0, cells | _LEFT, cells)
        cells = lanes.where(y < 0, cells | _ABOVE, cells)
        cells = lanes.where(x > w * (lens.across - 1), cells | _RIGHT, cells)
        cells = lanes.where(y > w * (lens.down - 1), cells | _BELOW, cells)
        lanes.store(canvas.cells, first + n, lanes.where(_is_too_near(lens, w, z), cells | _TOO_NEAR, cells))


@kernel(lean=True, inline=True)
def list_faces(shelves: Shelves, canvas: Canvas, part: Array, item: int, first_point: int, count: int) -> int:
    """Add to the `count` that are listed those that may hold the centre of a pixel. It gives the new count."""
    back, first = canvas.aims[unsigned(item), BACK], part[tables.FIRST_FACE]
    for n in range(first, first + part[tables.FACE_COUNT], lanes.COUNT):
        points = lanes.load_rows(shelves.faces, n, 0)
        a = lanes.gather(canvas.cells, points[0] + first_point)
        b = lanes.gather(canvas.cells, points[1] + first_point)
        c = lanes.gather(canvas.cells, points[2] + first_point)
        differing = (a ^ b) | (a ^ c)
        is_large = (differing & _COLUMN_BITS != 0) & (differing & _ROW_BITS != 0)
        chosen, added = lanes.true_ones((a & b & c < _LEFT) & (is_large | (a | b | c >= _TOO_NEAR)))
        lanes.store(canvas.faces, count, chosen + n)
        lanes.store(canvas.items, count, lanes.spread(item))
        lanes.store(canvas.first_points, count, lanes.spread(first_point))
        lanes.store(canvas.backs, count, lanes.spread(back))
        count += added
    return count


@kernel(lean=True)
def _exactly(corner: Four) -> m.V:
    """The edges of a small triangle are small differences of large products, for which float32 is too rough."""
    return lanes.doubles(corner[0]), lanes.doubles(corner[1]), lanes.doubles(corner[2])


@kernel(lean=True)
def _rounded(edge: m.V, sign: Lanes, nearness: Lanes) -> Four:
    """Two triangles that share an edge get the same numbers but for the sign, so no pixel falls between them."""
    x, y, rest = lanes.singles(edge[0]), lanes.singles(edge[1]), lanes.singles(edge[2])
    return x * sign, y * sign, rest * sign, lanes.singles(nearness)


@kernel(lean=True)
def _extent(places: m.V, is_cut: Lanes, count: int) -> tuple[Lanes, Lanes]:
    """The first pixel along an axis, and the one after the last."""
    least = lanes.minimum(lanes.minimum(places[0], places[1]), places[2])
    most = lanes.maximum(lanes.maximum(places[0], places[1]), places[2])
    return _first_pixel(lanes.where(is_cut, 0, least), count), _first_pixel(lanes.where(is_cut, count, most), count)


@kernel(lean=True)
def set_up(shelves: Shelves, canvas: Canvas, lens: Lens, listed: int) -> int:
    """Fill the `planes` and `boxes` of so many listed faces, and `fronts`. It gives the count of those."""
    count = 0
    for n in range(0, listed, lanes.COUNT):
        is_listed = lanes.counting() < listed - n
        faces = lanes.where(is_listed, lanes.load(canvas.faces, n), 0)
        first_points = lanes.where(is_listed, lanes.load(canvas.first_points, n), 0)
        points = lanes.gather_rows(shelves.faces, faces, 0)
        a = lanes.gather_rows(canvas.placed, first_points + points[0], 0)
        b = lanes.gather_rows(canvas.placed, first_points + points[1], 0)
        c = lanes.gather_rows(canvas.placed, first_points + points[2], 0)

        edges = m.cross(_exactly(b), _exactly(c)), m.cross(_exactly(c), _exactly(a)), m.cross(_exactly(a), _exactly(b))
        areas = m.dot(_exactly(a), edges[0])
        nearness = m.along(m.scale(edges[0], lanes.doubles(a[3])), edges[1], lanes.doubles(b[3]))
        nearness = m.scale(m.along(nearness, edges[2], lanes.doubles(c[3])), 1 / areas)
        areas = lanes.singles(areas)
        signs = lanes.where(areas < 0, -1, lanes.spread(1.0))
        lanes.store_rows(canvas.planes, n, 0, _rounded(edges[0], signs, nearness[0]))
        lanes.store_rows(canvas.planes, n, 4, _rounded(edges[1], signs, nearness[1]))
        lanes.store_rows(canvas.planes, n, 8, _rounded(edges[2], signs, nearness[2]))

        is_cut = _is_too_near(lens, a[2], a[3]) | _is_too_near(lens, b[2], b[3]) | _is_too_near(lens, c[2], c[3])
        gains = 1 / a[2], 1 / b[2], 1 / c[2]
        left, right = _extent((a[0] * gains[0], b[0] * gains[1], c[0] * gains[2]), is_cut, lens.across)
        top, bottom = _extent((a[1] * gains[0], b[1] * gains[1], c[1] * gains[2]), is_cut, lens.down)
        lanes.store_rows(canvas.boxes, n, 0, (left, top, right, bottom))

        chosen, added = lanes.true_ones(is_listed & (areas * lanes.load(canvas.backs, n) <= 0) & (areas != 0))
        lanes.store(canvas.fronts, count, chosen + n)
        count += added
    return count
