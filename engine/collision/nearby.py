"""A first, rough pass over all the colliders for those near a box, where there are too few questions for a grid."""

import numpy as np

from engine.collision.grid import around
from engine.kernel import Array, kernel
from engine.math3d import compiled as m

_Sizes = tuple[Array, Array, Array, Array]  # the columns of position, scale, radius and box
_SPARE = 1e-5  # metres
_BLOCK = 64  # rows, which are passed over together if none is near


@kernel(lean=True)
def _measure_gaps(sizes: _Sizes, first: int, middle: m.V, half: m.V, gaps: Array) -> None:
    """For the rows from `first` on, whatever they hold. The processor takes several at a time."""
    position, scale = sizes[0].reshape(-1)[3 * first :], sizes[1].reshape(-1)[3 * first :]
    radius, box = sizes[2][first:], sizes[3].reshape(-1)[3 * first :]
    for n in range(len(gaps)):
        x, y, z = np.uint64(3 * n), np.uint64(3 * n + 1), np.uint64(3 * n + 2)
        gain = max(abs(scale[x]), abs(scale[y]), abs(scale[z]))
        away = abs(position[x] - middle[0]), abs(position[y] - middle[1]), abs(position[z] - middle[2])
        reach = (abs(radius[n]) + abs(box[x]) + abs(box[y]) + abs(box[z])) * gain
        gaps[n] = max(away[0] - half[0], away[1] - half[1], away[2] - half[2]) - reach


@kernel(lean=True)
def _allow_for_moves(velocities: Array, first: int, dt: float, gaps: Array) -> None:
    velocity = velocities.reshape(-1)[3 * first :]
    for n in range(len(gaps)):
        x, y, z = np.uint64(3 * n), np.uint64(3 * n + 1), np.uint64(3 * n + 2)
        gaps[n] -= (abs(velocity[x]) + abs(velocity[y]) + abs(velocity[z])) * dt


@kernel(lean=True)
def _is_any_closed(gaps: Array) -> bool:
    count = 0
    for n in range(len(gaps)):
        count += gaps[n] > _SPARE
    return count < len(gaps)


@kernel(lean=True)
def _end_of_stretch(rows: Array, start: int) -> int:
    """Among the `rows`, of a stretch of the world's in which they are about half or more."""
    end, size = start + 1, 1
    while end < len(rows):
        further = min(end + size, len(rows))
        if rows[further - 1] - rows[start] >= 2 * (further - start) + 8:
            break
        end, size = further, 2 * size
    return end


@kernel(lean=True)
def widened(low: m.V, high: m.V, centre: m.V, radius: float) -> tuple[m.V, m.V]:
    """The corners of a box, once it holds this sphere too."""
    a, b = around(centre, radius)
    low = min(low[0], a[0]), min(low[1], a[1]), min(low[2], a[2])
    return low, (max(high[0], b[0]), max(high[1], b[1]), max(high[2], b[2]))


@kernel
def near_box(rows: Array, sizes: _Sizes, velocity: Array, dt: float, low: m.V, high: m.V) -> Array:
    """Of these rising rows, those whose Colliders may have been in the box in the last `dt` seconds, and some more."""
    near, count, start = np.empty(len(rows), np.int64), np.uint64(0), 0
    middle, half = m.scale(m.add(low, high), 0.5), m.scale(m.sub(high, low), 0.5)
    room = np.empty(2 * len(rows) + 8)
    while start < len(rows):
        end, first = _end_of_stretch(rows, start), rows[start]
        gaps = room[: rows[end - 1] - first + 1]
        _measure_gaps(sizes, first, middle, half, gaps)
        if dt:
            _allow_for_moves(velocity, first, dt, gaps)
        for block in range(start, end, _BLOCK):
            some = rows[block : min(block + _BLOCK, end)]
            if _is_any_closed(gaps[some[0] - first : some[-1] - first + 1]):
                for row in some:
                    near[count] = row
                    count += np.uint64(not gaps[np.uint64(row - first)] > _SPARE)
        start = end
    return near[:count]


@kernel
def near_spheres(rows: Array, columns: tuple[Array, ...], dt: float, centres: Array, radii: Array) -> Array:
    """The same, with `shape_columns`, for the box that holds spheres round the places of the rows `centres`."""
    _, position, _, scale, radius, box, _, _, velocity = columns
    low, high = (np.inf, np.inf, np.inf), (-np.inf, -np.inf, -np.inf)
    for n, row in enumerate(centres):
        low, high = widened(low, high, m.vec(position, row), radii[n])
    return near_box(rows if len(centres) else rows[:0], (position, scale, radius, box), velocity, dt, low, high)
