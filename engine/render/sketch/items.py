"""From the instances that the renderer collects for a view to the items of a sketch."""

from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render import packing
from engine.render.sketch import tables
from engine.render.sketch.canvas import three
from engine.render.sketch.tables import StockedMesh


@kernel(lean=True)
def _put_axis(items: Array, row: int, axis: int, way: m.V) -> None:
    items[row, axis], items[row, 4 + axis], items[row, 8 + axis] = way


@kernel(lean=True)
def _way_of(mode: int, part: Array) -> int:
    if mode == packing.ADDED:
        return tables.ADDED
    if mode == packing.SEE_THROUGH or part[tables.TRAITS] & tables.SHEER:
        return tables.BLENDED
    return tables.CUT_OUT if part[tables.CUTOFF] else tables.SOLID


@kernel(lean=True)
def add_models(
    instances: Array, mode: int, mesh: StockedMesh, first_bone: int, parts: Array, items: Array, row: int
) -> int:
    """An item for each part of each instance, from this `row` to the one returned. `first_bone` is -1 unless posed."""
    first_part, count, middle = mesh
    for n in range(len(instances)):
        turn = (*three(instances, n, 4), 1.0 * instances[n, 7])
        place, size = three(instances, n, 0), three(instances, n, 8)
        centre = m.add(place, m.rotate(turn, (middle[0] * size[0], middle[1] * size[1], middle[2] * size[2])))
        for part in range(first_part, first_part + count):
            _put_axis(items, row, 0, m.rotate(turn, (size[0], 0.0, 0.0)))
            _put_axis(items, row, 1, m.rotate(turn, (0.0, size[1], 0.0)))
            _put_axis(items, row, 2, m.rotate(turn, (0.0, 0.0, size[2])))
            _put_axis(items, row, 3, place)
            for k in range(4):
                items[row, tables.TINT + k], items[row, tables.FRAME + k] = instances[n, 11 + k], k // 2
                items[row, tables.LOOKS + k] = parts[part, k]
            items[row, tables.GLOW], items[row, tables.PART] = instances[n, 3], part
            items[row, tables.BONES] = first_bone + instances[n, packing.FLOATS] if first_bone >= 0 else -1
            items[row, tables.WAY], items[row, tables.DISTANCE] = _way_of(mode, parts[part]), m.length(centre)
            row += 1
    return row


@kernel(lean=True)
def add_cards(quads: Array, part: int, way: int, parts: Array, items: Array, first: int) -> None:
    """The same for the rows of `quads.py`."""
    for n in range(len(quads)):
        row, across, up = first + n, three(quads, n, 3), three(quads, n, 6)
        _put_axis(items, row, 0, across)
        _put_axis(items, row, 1, up)
        _put_axis(items, row, 2, m.ZERO)
        _put_axis(items, row, 3, three(quads, n, 0))
        for k in range(4):
            items[row, tables.TINT + k], items[row, tables.FRAME + k] = quads[n, 13 + k], quads[n, 9 + k]
            items[row, tables.LOOKS + k] = parts[part, k]
        items[row, tables.GLOW], items[row, tables.PART], items[row, tables.BONES] = 0.0, part, -1
        items[row, tables.WAY], items[row, tables.DISTANCE] = way, m.length(three(quads, n, 0))
