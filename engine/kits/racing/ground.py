"""Ground as a grid of heights, and the hills, cuttings and lakes that a track asks for."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.kernel import Array, in_place, kernel
from engine.kits.racing.road import Road, smoothed
from engine.kits.racing.track import Track

CELL = 6.0  # metres
MARGIN = 170.0  # of ground beyond the road, on every side
_JUMP_HEIGHT, _JUMP_LENGTH = 2.0, 11.0
_WADE = 0.45  # no water is deeper than this


@in_place
@kernel
def _height_in(heights: Array, corner: Array, cell: float, x: float, z: float) -> float:
    rows, columns = heights.shape
    u, v = (
        min(max((x - corner[0]) / cell, 0.0), columns - 1.000001),
        min(max((z - corner[1]) / cell, 0.0), rows - 1.000001),
    )
    row, column = int(v), int(u)
    u, v = u - column, v - row
    near, far = heights[row, column], heights[row + 1, column + 1]
    side = heights[row, column + 1] if u > v else heights[row + 1, column]
    return float(near + (side - near) * max(u, v) + (far - side) * min(u, v))


@kernel
def _heights_in(heights: Array, corner: Array, cell: float, points: Array) -> Array:
    found = np.empty(len(points))
    for n in range(len(points)):
        found[n] = _height_in(heights, corner, cell, points[n, 0], points[n, 1])
    return found


@dataclass(eq=False)
class HeightField:
    """`heights[row, column]` lies at `corner + (column, row) * cell`. Each cell is two flat triangles."""

    heights: Array
    corner: Array
    cell: float = CELL

    def height(self, points: Array) -> Array:
        """The height at each (x, z). Past the edge, that of the edge."""
        places = np.array(points, float, order="C").reshape(-1, 2)
        return _heights_in(self.heights, self.corner, self.cell, places).reshape(np.shape(points)[:-1])[()]

    def height_at(self, x: float, z: float) -> float:
        """`height` for one place, which a `@system` can compile."""
        return _height_in(self.heights, self.corner, self.cell, x, z)

    def place(self, points: Array, lift: float = 0.0) -> Array:
        """The (x, y, z) that is `lift` above the ground at each (x, z)."""
        return np.stack([points[..., 0], self.height(points) + lift, points[..., 1]], axis=-1)

    @property
    def points(self) -> Array:
        """The (x, z) of each height."""
        rows, columns = self.heights.shape
        return np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1) * self.cell + self.corner


def waves(seed: tuple[int, ...], points: Array, size: float) -> Array:
    """Smooth noise, mostly from -1 to 1, with crests about `size` metres apart."""
    rng = np.random.default_rng(seed)
    angles, phases = np.arange(9) * 2.4 + rng.uniform(0, 7), rng.uniform(0, 2 * np.pi, 9)
    rates = 0.7 * math3d.power(2.4 / 0.7, np.linspace(0, 1, 9)) * 2 * np.pi / size
    crossings = np.column_stack([math3d.cos(angles), math3d.sin(angles)]) * rates[:, None]
    return math3d.dot(math3d.sin(math3d.dot(points[..., None, :], crossings) + phases), rates[0] / rates) / 2.6


def ease_in(low: float, high: float, values: Array) -> Array:
    """0 up to `low`, 1 from `high`, and a smooth step between."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def shape_ground(track: Track, road: Road) -> tuple[HeightField, float]:
    """Hills that are level across the road and rise at the world's rim, and the height of the water among them."""
    low, high = road.bounds[0] - MARGIN, road.bounds[1] + MARGIN
    ground = HeightField(np.zeros(np.ceil((high - low) / CELL).astype(int)[::-1] + 1), low)
    points = ground.points.reshape(-1, 2)
    local, (along, aside) = points - road.origin, road.locate(points)
    distance, level = np.abs(aside), track.width / 2 + CELL

    profile = smoothed(_hills(track, road.points - road.origin), 7.0, road.loop)
    water = float(profile.min()) - 1.2
    for piece in track.jumps:
        profile += _JUMP_HEIGHT * math3d.exp(-np.square(road.ahead(road.alongs, road.pieces[piece - 1]) / _JUMP_LENGTH))

    rim = ease_in(MARGIN * 0.7, 10.0, np.minimum(points - low, high - points).min(axis=1))
    knolls = waves((track.seed, 1), local, 95.0) * 0.2 + waves((track.seed, 2), local, 26.0) * 0.035 + 0.1
    land = _hills(track, local) + track.hills * (knolls + rim * (0.55 + 0.5 * waves((track.seed, 3), local, 300.0)))
    land = np.maximum(land, water + 0.8)
    bays = 0.15 * waves((track.seed, 4), local, 90.0)
    for lake in track.lakes:
        middle = road.at(road.pieces[lake.piece - 1], lake.aside)
        reach = math3d.hypot(*(points - middle).T) / lake.radius + bays
        land += (water - _WADE - land) * ease_in(1.7, 0.9, reach)

    bed = road.sample(profile, along)
    ground.heights[:] = (bed + (land - bed) * ease_in(level, level + 22, distance)).reshape(ground.heights.shape)
    return ground, water


def _hills(track: Track, points: Array) -> Array:
    return waves((track.seed, 0), points, 420.0) * track.hills / 2
