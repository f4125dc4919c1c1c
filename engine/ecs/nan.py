"""Finds NaN that was written straight into a column, where no assignment could refuse it."""

import numpy as np

from engine.ecs.entities import Entities
from engine.kernel import Array

VARIABLE = "CENTARI_FIND_NAN"
ADVICE = f"to have the system that wrote it named, run again with {VARIABLE}=1"
GLANCE_EVERY = 60  # ticks
_GLANCE_ROWS = 4096  # so that a glance at a large world makes no frame late


def find_nan(world: Entities, start: int = 0, count: int | None = None) -> str:
    """Words for the fields that hold NaN, or for vectors infinity, among these rows. They are empty if none does."""
    stop, found = world._top if count is None else min(start + count, world._top), list[str]()
    for store in world._stores.values():
        if len(rows := store.occupied(world._top)) == 0:
            continue
        span = slice(max(start, rows.item(0)), min(stop, rows.item(-1) + 1))
        for name, column in store.arrays.items():
            if column.dtype == np.float64 and not np.isfinite(cells := column[span]).all():
                for row in (np.flatnonzero(_spoilt(cells) & store.has[span])[:1] + span.start).tolist():
                    found.append(f"{store.type.__name__}.{name} of entity {world.ids[row]} is {column[row].tolist()}")
    return ", and ".join(sorted(found)[:3])


def _spoilt(cells: Array) -> Array:
    """A single number may be infinite, as a time that never comes is."""
    return np.isnan(cells) if cells.ndim == 1 else np.asarray(~np.isfinite(cells).all(axis=1))


def glance(world: Entities, tick: int) -> str:
    """As `find_nan`, for the part of a large world whose turn it is."""
    parts = max(-(-world._top // _GLANCE_ROWS), 1)
    return find_nan(world, tick // GLANCE_EVERY % parts * _GLANCE_ROWS, _GLANCE_ROWS)
