"""How far a walker can get who picks up keys on the way."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from engine import Array
from engine.navigation import Cell, FlowField


def within_reach(
    walkable: ArrayLike, start: Cell, locks: Mapping[Cell, str], keys: Iterable[tuple[Cell, str]]
) -> Array:
    """`[y, x]` is true for the cells that can be stood on or beside. A key opens every lock that has its name."""
    grid = np.array(walkable, np.bool_)
    carried = set[str]()
    lying = list(keys)
    while True:
        for (x, y), key in locks.items():
            grid[y, x] = key in carried
        stood = np.pad(np.isfinite(FlowField(grid, start).distance), 1)
        near = stood[1:-1, 1:-1] | stood[:-2, 1:-1] | stood[2:, 1:-1] | stood[1:-1, :-2] | stood[1:-1, 2:]
        if (found := {key for (x, y), key in lying if near[y, x]}) <= carried:
            return near
        carried |= found
