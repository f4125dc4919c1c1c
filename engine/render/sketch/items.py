"""From the instances that the renderer collects for a view to the items of a sketch."""

from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render import packing
from engine.render.sketch import tables
from engine.render.sketch.shading import three

_FURTHEST = 1e9  # metres; what is blended comes after all that is solid, from the back to the front


@kernel(lean=True)
def _put_axis(items: Array, row: int, axis: int, way: m.V) -> None:
    items[row, axis], items[row, 4 + axis], items[row, 8 + axis] = way


@kernel(lean=True)
def _put_way(items: Array, row: int, way: int, distance: float, radius: float) -> None:
    """Of solid things the near and small come first, since they hide the most."""
    items[row, tables.WAY] = way
    items[row, tables.RANK] = distance + radius if way == tables.OPAQUE else 2 * _FURTHEST - distance


@kernel(lean=True)
def add_models(
    instances: Array,
    mode: int,
    own_parts: tuple[int, int],
    sphere: m.Q,
    first_bone: int,
    parts: Array,
    items: Array,
    row: int,
) -> None:
    """From this `row` on, an item for each of the mesh's parts of each instance. `first_bone` is -1 unless posed."""
    first_part, count = own_parts
    for n in range(len(instances)):
        turn = (*three(instances, n, 4), 1.0 * instances[n, 7])
        place, size = three(instances, n, 0), three(instances, n, 8)
        centre = m.add(place, m.rotate(turn, (sphere[0] * size[0], sphere[1] * size[1], sphere[2] * size[2])))
        radius = sphere[3] * max(abs(size[0]), abs(size[1]), abs(size[2]))
        for part in range(first_part, first_part + count):
            _put_axis(items, row, 0, m.rotate(turn, (size[0], 0.0, 0.0)))
            _put_axis(items, row, 1, m.rotate(turn, (0.0, size[1], 0.0)))
            _put_axis(items, row, 2, m.rotate(turn, (0.0, 0.0, size[2])))
            _put_axis(items, row, 3, place)
            for k in range(4):
                items[row, tables.TINT + k], items[row, tables.FRAME + k] = instances[n, 11 + k], k // 2
            items[row, tables.GLOW], items[row, tables.PART], items[row, tables.ENTITY] = instances[n, 3], part, 0
            items[row, tables.BONES] = first_bone + instances[n, packing.FLOATS] if first_bone >= 0 else -1
            is_blended = mode == packing.SEE_THROUGH or parts[part, tables.TRAITS] & tables.SHEER != 0
            way = tables.ADDED if mode == packing.ADDED else tables.BLENDED if is_blended else tables.OPAQUE
            _put_way(items, row, way, m.length(centre), radius)
            row += 1


@kernel(lean=True)
def add_cards(quads: Array, part: int, way: int, items: Array, first: int) -> None:
    """The same for the rows of `quads.py`."""
    for n in range(len(quads)):
        row, across, up = first + n, three(quads, n, 3), three(quads, n, 6)
        _put_axis(items, row, 0, across)
        _put_axis(items, row, 1, up)
        _put_axis(items, row, 2, m.ZERO)
        _put_axis(items, row, 3, three(quads, n, 0))
        for k in range(4):
            items[row, tables.TINT + k], items[row, tables.FRAME + k] = quads[n, 13 + k], quads[n, 9 + k]
        items[row, tables.GLOW], items[row, tables.PART] = 0.0, part
        items[row, tables.BONES], items[row, tables.ENTITY] = -1, 0
        _put_way(items, row, way, m.length(three(quads, n, 0)), 0.0)
