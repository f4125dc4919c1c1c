"""The road seen from above. A place on it is metres `along` it, and `aside` to the right."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.kernel import Array, kernel, pure, unsigned
from engine.kits.racing.track import LEAD_IN, RUN_OFF, Track, trace
from engine.math3d import wrap_angle

_SPACING = 3.0  # metres between samples, roughly
_EDGE = 2.8  # the racing line keeps this far inside the road
_STRETCHES, _CELLS = 64, 64  # into which a search cuts the road, and each side of the square round it
_DESCENT = 700  # steps in the search for it


def _neighbours(count: int, steps: Array, loop: bool) -> Array:
    """For each sample, the indices of those that are these steps away: round the loop, or no further than an end."""
    indices = np.arange(count)[:, None] + steps
    return indices % count if loop else indices.clip(0, count - 1)


def smoothed(values: Array, spread: float, loop: bool = True) -> Array:
    """Samples under a Gaussian blur whose deviation is `spread` samples."""
    steps = np.arange(-math.ceil(6 * spread), math.ceil(6 * spread) + 1)
    weights = math3d.exp(-np.square(steps / spread) / 2)
    return math3d.dot(values.T[..., _neighbours(len(values), steps, loop)], weights / weights.sum()).T


def facing(heading: ArrayLike) -> Array:
    """The (x, z) direction of a heading, or of each of several."""
    return -np.stack([math3d.sin(heading), math3d.cos(heading)], axis=-1)


def _distances(points: Array) -> Array:
    return np.append(0.0, np.cumsum(math3d.hypot(*np.diff(points, axis=0).T)))


def _resampled(points: Array, count: int, loop: bool) -> Array:
    along = _distances(points)
    even = np.linspace(0, along[-1], count, endpoint=not loop)
    return np.column_stack([np.interp(even, along, axis) for axis in points.T])


class _Index(NamedTuple):
    """For each cell of a grid over the road, the stretches in which the nearest sample may lie."""

    left: float
    top: float
    cell: float  # metres
    stretch: int  # samples
    stretches: Array  # for each cell, and last for all beyond the grid: their rising numbers, and then -1


def _index_of(points: Array) -> _Index:
    stretch, (left, top) = -(-len(points) // _STRETCHES), points.min(axis=0) - 50.0
    cell, count = (np.ptp(points, axis=0).max() + 100.0) / _CELLS, -(-len(points) // stretch)
    middles = points[np.minimum(np.arange(count) * stretch + stretch // 2, len(points) - 1)]
    across, down = ((np.arange(_CELLS)[:, None] + 0.5) * cell + edge - own for edge, own in zip((left, top), middles.T))
    ways = np.sqrt(np.square(across)[None] + np.square(down)[:, None]).reshape(-1, count)
    # A point is within half a diagonal of its cell's middle, and a sample within half a stretch of its own.
    may_be_nearest = ways <= ways.min(axis=1, keepdims=True) + 1.5 * cell + np.diff(_distances(points)).max() * (
        stretch // 2
    )
    may_be_nearest = np.pad(np.vstack([may_be_nearest, np.ones(count, np.bool_)]), ((0, 0), (0, 1)))
    listed = np.where(np.sort(~may_be_nearest, axis=1), -1, np.argsort(~may_be_nearest, axis=1, kind="stable"))
    return _Index(float(left), float(top), float(cell), stretch, listed.astype(np.int8))


@pure
@kernel(lean=True)
def _locate(samples: Array, index: _Index, length: float, loop: bool, x: float, z: float) -> tuple[float, float]:
    """A row of `samples` is a place, the way forward, the way right, the curvature and the distance along."""
    column, row = (x - index.left) / index.cell, (z - index.top) / index.cell
    cell = int(row) * _CELLS + int(column) if 0 <= column < _CELLS and 0 <= row < _CELLS else _CELLS * _CELLS
    least, nearest = np.inf, unsigned(0)
    for number in index.stretches[cell]:
        if number < 0:
            break
        for n in range(unsigned(number * index.stretch), unsigned(min((number + 1) * index.stretch, len(samples)))):
            dx, dz = x - samples[n, 0], z - samples[n, 1]
            if dx * dx + dz * dz < least:
                least, nearest = dx * dx + dz * dz, n
    sample = samples[nearest]
    dx, dz = x - sample[0], z - sample[1]
    ahead, aside = dx * sample[2] + dz * sample[3], dx * sample[4] + dz * sample[5]
    along = sample[7] + ahead / max(1 + aside * sample[6], 0.3)  # the inside of a bend is shorter
    if loop:
        along %= length
    elif not 0 <= along <= length:
        along, aside = min(max(along, 0.0), length), math.copysign(math.sqrt(least), aside)
    return along, aside


@kernel
def _locate_all(samples: Array, index: _Index, length: float, loop: bool, points: Array) -> tuple[Array, Array]:
    alongs, asides = np.empty(len(points)), np.empty(len(points))
    for n in range(len(points)):
        alongs[n], asides[n] = _locate(samples, index, length, loop, points[n, 0], points[n, 1])
    return alongs, asides


class Road:
    """A track's middle as evenly spaced samples, with its racing line and checkpoints.

    A loop is measured from its start line. A road that is no `loop` is measured from the end behind its start line,
    which is `start` metres along it. Either way, a lap is `lap` metres long.
    """

    def __init__(self, track: Track, checkpoints: int = 6) -> None:
        loop = self.loop = track.loop
        corners = trace(track.pieces, loop)
        pieces = _distances(corners)
        count = round(pieces[-1] / _SPACING)
        self._before, self._after = _neighbours(count, np.array([-1, 1]), loop).T
        self._local = _resampled(self.joined(smoothed(_resampled(corners, count, loop), 1.5, loop)), count, loop)
        self.origin, self.width = np.array(track.origin), track.width
        self.points = self._local + self.origin
        self.bounds = self.points.min(axis=0), self.points.max(axis=0)
        self.length = float(_distances(self.joined(self._local))[-1])
        self.spacing = self.length / (count if loop else count - 1)
        self.alongs = np.arange(count) * self.spacing
        self.pieces = (pieces * self.length / pieces[-1])[slice(None) if loop else slice(LEAD_IN, -RUN_OFF)]  # starts
        self.start = float(self.pieces[0])
        self.lap = self.length if loop else float(self.pieces[-1]) - self.start
        self.headings, self.curvatures = self._headings(self._local), self._curvatures(self._local)
        self.forwards, self.rights = facing(self.headings), facing(self.headings - np.pi / 2)
        self.line = self._racing_line()  # how far aside it is at each sample
        self.line_curvatures = smoothed(self._curvatures(self._local + self.rights * self.line[:, None]), 1.5, loop)
        self.checkpoints = self.start + np.arange(1, checkpoints + 1) * self.lap / checkpoints  # the last: the finish
        self.gates = self.checkpoints if loop else np.append(self.checkpoints, self.start)
        self._samples = np.column_stack([self._local, self.forwards, self.rights, self.curvatures, self.alongs])
        self._index = _index_of(self._local)

    def joined(self, values: Array) -> Array:
        """One value for each sample, and on a loop the first again."""
        return np.concatenate([values, values[:1]]) if self.loop else values

    def index(self, number: int) -> int:
        """A sample's place in the arrays, for a number that may lie beyond them."""
        count = len(self.headings)
        return number % count if self.loop else min(max(number, 0), count - 1)

    def sample(self, values: Array, along: Any) -> Any:
        """One value for each sample, read off between them."""
        if isinstance(along, float):
            return self.sample_one(values, along)
        index, share = divmod(along / self.spacing, 1)
        low, high = (values.take(np.int64(index) + n, 0, mode="wrap" if self.loop else "clip") for n in (0, 1))
        return low + ((high - low).T * share).T

    def sample_one(self, values: Array, along: float) -> Any:
        """`sample` for one place, which a `@system` can compile."""
        whole, share = divmod(along / self.spacing, 1)
        low, high = values[self.index(int(whole))], values[self.index(int(whole) + 1)]
        return low + (high - low) * share

    def at(self, along: Any, aside: Any = 0.0) -> Array:
        """The (x, z) of a place on the road, or of each of several."""
        return self.sample(self.points, along) + (self.sample(self.rights, along).T * aside).T

    def heading(self, along: Any) -> Any:
        """The way that the road runs."""
        x, z = self.sample(self.forwards, along).T
        return math3d.atan2(-x, -z)

    def locate(self, points: Array) -> tuple[Array, Array]:
        """How far along and aside each (x, z) is, from the nearest stretch."""
        return _locate_all(
            self._samples, self._index, self.length, self.loop, np.ascontiguousarray(points - self.origin)
        )

    def locate_one(self, x: float, z: float) -> tuple[float, float]:
        """`locate` for one place, which a `@system` can compile."""
        x, z = float(x - self.origin[0]), float(z - self.origin[1])
        return _locate(self._samples, self._index, self.length, self.loop, x, z)

    def ahead(self, along: Any, of: Any) -> Any:
        """How far one place is ahead of another; on a loop, the short way round."""
        return (along - of + self.length / 2) % self.length - self.length / 2 if self.loop else along - of

    def _headings(self, points: Array) -> Array:
        return math3d.atan2(*(points[self._before] - points[self._after]).T)

    def _curvatures(self, points: Array) -> Array:
        """Radians a metre; positive is left."""
        headings, span = self._headings(points), points[self._after] - points[self._before]
        return wrap_angle(headings[self._after] - headings[self._before]) / math3d.hypot(*span.T)

    def _racing_line(self) -> Array:
        """The line of least squared curvature within the edges, by gradient descent with momentum."""
        bend, room = self.curvatures * self.spacing, self.width / 2 - _EDGE  # in units of one sample
        before, after = self._before, self._after

        def relief(shift: Array) -> Array:
            """How much curvature a shift to the right takes away, to first order. It is its own transpose."""
            return shift[before] + shift[after] + (bend * bend - 2) * shift

        aside = guess = np.zeros(len(bend))
        for n in range(_DESCENT):
            last, aside = aside, (guess + relief(bend * self.spacing - relief(guess)) / 16).clip(-room, room)
            guess = aside + (aside - last) * n / (n + 3)
        return aside
