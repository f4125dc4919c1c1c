"""The road seen from above. A place on it is metres `along` from the start line, and `aside` to the right."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine import math3d
from engine.kernel import Array, kernel
from engine.kits.racing.track import Track, trace
from engine.math3d import wrap_angle

_SPACING = 3.0  # metres between samples, roughly
_EDGE = 2.8  # the racing line keeps this far inside the road
_DESCENT = 700  # steps in the search for it


def smoothed(values: Array, spread: float) -> Array:
    """A loop of samples under a Gaussian blur whose deviation is `spread` samples."""
    steps = np.arange(-math.ceil(6 * spread), math.ceil(6 * spread) + 1)
    weights = math3d.exp(-np.square(steps / spread) / 2)
    neighbours = values.T[..., (np.arange(len(values))[:, None] + steps) % len(values)]
    return math3d.dot(neighbours, weights / weights.sum()).T


def facing(heading: ArrayLike) -> Array:
    """The (x, z) direction of a heading, or of each of several."""
    return -np.stack([math3d.sin(heading), math3d.cos(heading)], axis=-1)


def _headings(points: Array) -> Array:
    return math3d.atan2(*(np.roll(points, 1, axis=0) - np.roll(points, -1, axis=0)).T)


def _curvatures(points: Array) -> Array:
    """Radians a metre; positive is left."""
    headings, span = _headings(points), np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
    return wrap_angle(np.roll(headings, -1) - np.roll(headings, 1)) / math3d.hypot(*span.T)


def _distances(closed: Array) -> Array:
    return np.append(0.0, np.cumsum(math3d.hypot(*np.diff(closed, axis=0).T)))


def _resampled(closed: Array, count: int) -> Array:
    along = _distances(closed)
    even = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(even, along, axis) for axis in closed.T])


@kernel
def _nearest(points: Array, samples: Array) -> Array:
    found = np.zeros(len(points), np.int64)
    for n in range(len(points)):
        least = np.inf
        for k in range(len(samples)):
            x, z = samples[k, 0] - points[n, 0], samples[k, 1] - points[n, 1]
            if x * x + z * z < least:
                least, found[n] = x * x + z * z, k
    return found


class Road:
    """A track's middle as evenly spaced samples, with its racing line and checkpoints."""

    def __init__(self, track: Track, checkpoints: int = 6) -> None:
        corners = trace(track.pieces)
        pieces = _distances(corners)
        count = round(pieces[-1] / _SPACING)
        rounded = smoothed(_resampled(corners, count), 1.5)
        self._local = _resampled(np.vstack([rounded, rounded[:1]]), count)
        self.origin, self.width = np.array(track.origin), track.width
        self.points = self._local + self.origin
        self.bounds = self.points.min(axis=0), self.points.max(axis=0)
        self.length = float(_distances(np.vstack([self._local, self._local[:1]]))[-1])
        self.spacing = self.length / count
        self.alongs = np.arange(count) * self.spacing
        self.pieces = pieces * self.length / pieces[-1]  # how far along each piece starts
        self.headings, self.curvatures = _headings(self._local), _curvatures(self._local)
        self.forwards, self.rights = facing(self.headings), facing(self.headings - np.pi / 2)
        self.line = self._racing_line()  # how far aside it is at each sample
        self.line_curvatures = smoothed(_curvatures(self._local + self.rights * self.line[:, None]), 1.5)
        self.checkpoints = np.arange(1, checkpoints + 1) * self.length / checkpoints  # the last is the finish line

    def sample(self, values: Array, along: Any) -> Any:
        """One value for each sample, read off between them."""
        index, share = divmod(along / self.spacing, 1)
        index = np.int64(index) % len(values)
        low, high = values[index], values[(index + 1) % len(values)]
        return low + ((high - low).T * share).T

    def at(self, along: Any, aside: Any = 0.0) -> Array:
        """The (x, z) of a place on the road, or of each of several."""
        return self.sample(self.points, along) + (self.sample(self.rights, along).T * aside).T

    def heading(self, along: Any) -> Any:
        """The way that the road runs."""
        return math3d.atan2(*-self.sample(self.forwards, along).T)

    def locate(self, points: Array) -> tuple[Array, Array]:
        """How far along and aside each (x, z) is, from the nearest stretch."""
        local = points - self.origin
        nearest = _nearest(np.ascontiguousarray(local), self._local)
        offset = local - self._local[nearest]
        ahead, aside = (offset * self.forwards[nearest]).sum(axis=1), (offset * self.rights[nearest]).sum(axis=1)
        ahead /= np.maximum(1 + aside * self.curvatures[nearest], 0.3)  # the inside of a bend is shorter
        return (self.alongs[nearest] + ahead) % self.length, aside

    def ahead(self, along: Any, of: Any) -> Any:
        """How far one place is ahead of another, the short way round."""
        return (along - of + self.length / 2) % self.length - self.length / 2

    def _racing_line(self) -> Array:
        """The line of least squared curvature within the edges, by gradient descent with momentum."""
        bend, room = self.curvatures * self.spacing, self.width / 2 - _EDGE  # in units of one sample
        before, after = (np.roll(np.arange(len(bend)), step) for step in (1, -1))

        def relief(shift: Array) -> Array:
            """How much curvature a shift to the right takes away, to first order. It is its own transpose."""
            return shift[before] + shift[after] + (bend * bend - 2) * shift

        aside = guess = np.zeros(len(bend))
        for n in range(_DESCENT):
            last, aside = aside, (guess + relief(bend * self.spacing - relief(guess)) / 16).clip(-room, room)
            guess = aside + (aside - last) * n / (n + 3)
        return aside
