"""The questions that a navigation mesh answers, with or without what stands on it."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import EngineError
from engine.kernel import Array
from engine.kernel.marks import pure
from engine.navigation import routes


def point_of(value: ArrayLike, what: str) -> Array:
    point = np.asarray(value, np.float64)
    if point.shape != (3,) or not np.isfinite(point).all():
        raise EngineError(f"{what} is three finite numbers, not {value!r}")
    return point


class Walkable:
    """Where an agent can go: a `NavMesh` as it was baked, or what `walkable_in` returns."""

    origin: Array
    cell: float
    reach: float
    _tables: routes.Tables

    @pure
    def nearest(self, point: ArrayLike, within: float = math.inf) -> Array | None:
        """The nearest point on which an agent can stand, if there is one that near."""
        rectangle, found = self._locate(point_of(point, "a point"), within)
        return None if rectangle < 0 else np.multiply(found, self.cell) + self.origin

    @pure
    def find_path(self, start: ArrayLike, goal: ArrayLike, *, or_nearest: bool = False) -> Array | None:
        """The corners, (n, 3), of a short way between the nearest points of the mesh; or None if there is no way.

        With `or_nearest`, a goal that cannot be reached gives the way to the nearest point that can.
        """
        found = self.find_route(start, goal, or_nearest=or_nearest)
        return None if found is None else found[0]

    @pure
    def find_route(self, start: ArrayLike, goal: ArrayLike, *, or_nearest: bool = False) -> tuple[Array, Array] | None:
        """The same corners, and for each whether it is reached by a jump."""
        first, at = self._locate(point_of(start, "a path's end"), self.reach)
        table, arrives = self._route(first, at, point_of(goal, "a path's end"))
        return (table[:, :3], table[:, 3] > 0) if len(table) and (arrives or or_nearest) else None

    @cached_property
    def outlines(self) -> Array:
        """The four corners of each rectangle, (n, 4, 3), to draw."""
        x, z, width, depth, first, stride = self._tables.rectangles[self._tables.costs < np.inf].T[:, :, None]
        across, down = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 0])
        heights = self._tables.heights[first + down * (depth - 1) * stride + across * (width - 1)]
        return np.dstack([x + across * width, heights, z + down * depth]) * self.cell + self.origin

    def _locate(self, point: Array, within: float) -> tuple[int, tuple[float, float, float]]:
        x, y, z = ((point - self.origin) / self.cell).tolist()
        return routes.nearest(self._tables, (x, y, z), within / self.cell)

    def _route(self, first: int, at: tuple[float, ...], goal: Array) -> tuple[Array, bool]:
        """As `routes.route`, from a place in cells to one in metres."""
        if first < 0:
            return np.zeros((0, 4)), False
        last, end = self._locate(goal, self.reach)
        if is_off := last < 0:
            last = self._locate(goal, math.inf)[0]
        x, y, z = ((goal - self.origin) / self.cell).tolist() if is_off else end
        table, arrives = routes.route(self._tables, first, (at[0], at[2]), last, (x, y, z))
        table[:, :3] = table[:, :3] * self.cell + self.origin
        return table, arrives and not is_off
