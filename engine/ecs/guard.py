"""Looks, after each system, for what no assignment could refuse: NaN written in place, and views that were kept.

To look at everything each time would cost as much as the tick. So it looks where a game's own system could have
written: the vectors of which views are out, and the columns and resources that the system asked for. Compiled systems
check each number as they write it. All the rest, which the engine's systems write, is looked over a part at a time.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from engine.ecs.store import Store
from engine.ecs.views import LENGTH, NUMBERS, OBJECT, REFERENCES, Views
from engine.errors import EngineError
from engine.kernel import Array, kernel, read_word

_MAGNITUDE, _INFINITY = 0x7FFF_FFFF_FFFF_FFFF, 0x7FF0_0000_0000_0000  # a float's bits; any above infinity's are NaN
_SPOILT, _KEPT = 1, 2  # what `_look` finds
_PART = 64  # rows, of every column
_FEW = 1 << 14  # rows, which are as quick to look through as to choose among


def _limit(column: Array) -> int:
    """A single number may be infinite, as a time that never comes is. A vector may not."""
    return _INFINITY if column.ndim == 1 else _INFINITY - 1


@kernel(lean=True)
def _exceeds(address: int, count: int, limit: int) -> bool:
    found = 0
    for n in range(count):
        found |= limit - (read_word(address + 8 * n) & _MAGNITUDE)
    return found < 0


@kernel(lean=True)
def _exceeds_in(address: int, width: int, rows: Array, limit: int) -> bool:
    found = 0
    for row in rows:
        for n in range(width):
            found |= limit - (read_word(address + 8 * (row * width + n)) & _MAGNITUDE)
    return found < 0


@kernel(lean=True)
def _look(views: Array, count: int, columns: Array, first: int, rows: int) -> int:
    """At the views, and at these rows of the columns. Each column is its address, its width and its limit."""
    found = 0
    for n in range(count):
        if views[n, OBJECT]:
            references = read_word(views[n, OBJECT]) & 0xFFFF_FFFF
            if references > views[n, REFERENCES]:
                found |= _KEPT
            elif views[n, LENGTH] == 0:
                views[n, REFERENCES] = references
        if _exceeds(views[n, NUMBERS], views[n, LENGTH], _INFINITY - 1):
            found |= _SPOILT
    for n in range(len(columns) if rows else 0):
        if _exceeds(columns[n, 0] + 8 * first * columns[n, 1], rows * columns[n, 1], columns[n, 2]):
            found |= _SPOILT
    return found


class Guard:
    """While it is `watching`, the world tells it what is asked for."""

    def __init__(self, stores: dict[str, Store], ids: Array, copy_views: Callable[[], None]) -> None:
        self.views = Views()
        self.watching = False
        self.columns: dict[tuple[Store, str], None] = {}
        self.rows: dict[int, Array] = {}  # by id()
        self.resources: dict[int, Any] = {}  # by id()
        self._stores, self._ids, self._copy_views = stores, ids, copy_views
        self._all_columns: Array | None = None
        self._next_row = 0

    def stores_changed(self) -> None:
        self._all_columns = None

    def glance(self, top: int, tick: int, when: str) -> None:
        """At the views, and at the next part of every column."""
        first = self._next_row if self._next_row < top else 0
        self._next_row = first + _PART
        self._check(self._look(first, min(_PART, top - first)), top, tick, when)

    def copy_kept_views(self) -> None:
        self._check(self._look(0, 0) & _KEPT, 0, 0, "")

    def begin(self, top: int, tick: int, system: str) -> None:
        """A game's own Python is about to run."""
        if found := self._look(0, 0):
            self._check(found, top, tick, f"before {system}")
        self.watching = True

    def end(self, top: int, tick: int, system: str) -> None:
        self.watching, found = False, self._look(0, 0)
        if self.columns and any(self._is_spoilt(store, name, top) for store, name in self.columns):
            found |= _SPOILT
        spoilt = _nan_among(self.resources.values()) if self.resources else ""
        self.forget()
        if spoilt:
            raise EngineError(f"in tick {tick}, after {system}, {spoilt}; use None for a number that is not there")
        if found:
            self._check(found, top, tick, f"after {system}")

    def forget(self) -> None:
        self.watching = False
        self.columns.clear()
        self.rows.clear()
        self.resources.clear()

    def find_nan(self, top: int) -> str:
        """Words for the fields that hold NaN, or for vectors infinity. They are empty if none does."""
        found = []
        for store in self._stores.values():
            for name, column in store.floats.items():
                if _exceeds(store.addresses[name], column[:top].size, _limit(column)):
                    cells = column[:top].reshape(top, -1)
                    spoilt = (np.isnan(cells) if column.ndim == 1 else ~np.isfinite(cells)).any(axis=1)
                    cells[spoilt & ~store.has[:top]] = 0.0  # what a despawned entity left would be found again
                    for row in np.flatnonzero(spoilt & store.has[:top])[:1].tolist():
                        value = column[row].tolist()
                        found.append(f"{store.type.__name__}.{name} of entity {self._ids[row]} is {value}")
        return ", and ".join(sorted(found)[:3])

    def _look(self, first: int, rows: int) -> int:
        if self._all_columns is None:
            described = [
                (store.addresses[name], column[0].size, _limit(column))
                for store in self._stores.values()
                for name, column in store.floats.items()
            ]
            self._all_columns = np.array(described, np.int64).reshape(-1, 3)
        return _look(self.views.table, self.views.count, self._all_columns, first, rows)

    def _check(self, found: int, top: int, tick: int, when: str) -> None:
        if found & _KEPT:
            self._copy_views()
            self.views.settle()
        if found & _SPOILT and (words := self.find_nan(max(top, self._highest_view()))):
            raise EngineError(f"in tick {tick}, {when}, {words}")

    def _highest_view(self) -> int:
        """A restore can leave views of rows that are no longer in use."""
        return max((store.highest_view for store in self._stores.values()), default=-1) + 1

    def _is_spoilt(self, store: Store, name: str, top: int) -> bool:
        if not len(rows := store.occupied(top)):
            return False
        column, address = store.floats[name], store.addresses[name]
        width, first, span = column.strides[0] // 8, rows.item(0), rows.item(-1) + 1 - rows.item(0)
        if span > _FEW and self.rows and sum(map(len, self.rows.values())) < span / 4:
            return any(_exceeds_in(address, width, asked, _limit(column)) for asked in self.rows.values())
        return _exceeds(address + 8 * first * width, span * width, _limit(column))


def _nan_among(resources: Iterable[Any]) -> str:
    for resource in resources:
        for name, value in getattr(resource, "__dict__", {}).items():
            if isinstance(value, float) and value != value:
                return f"{type(resource).__name__}.{name} is nan"
    return ""
