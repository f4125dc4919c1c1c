"""Looks, after each system, for what no assignment could refuse: NaN written in place, and views that were kept.

To look at everything each time would cost as much as the tick. So it looks where a game's own system could have
written: the vectors of which views are out, and the columns and resources that the system asked for. Compiled systems
check each number as they write it. All the rest, which the engine's systems write, is looked over a part at a time.
"""

import typing
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from engine.ecs.fields import Vector, annotations, kind_of, kinds
from engine.ecs.store import Columns, Store
from engine.ecs.stored import per_class
from engine.ecs.views import LENGTH, NUMBERS, OBJECT, REFERENCES, Views
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.kernel.memory import read_word

_MAGNITUDE, _INFINITY = 0x7FFF_FFFF_FFFF_FFFF, 0x7FF0_0000_0000_0000  # a float's bits; any above infinity's are NaN
_SPOILT, _KEPT, _LARGE = 1, 2, 4  # what `_look` finds
ADDRESS, WIDTH, LIMIT, SPAN, ASKED_FOR = range(5)  # in a row for each column of floats
_FLOATS = (float, np.float64)
_VECTORS = (tuple, list, np.ndarray)
_USE_NONE = "; use None for a number that is not there"
_GLANCE = 2048  # the numbers that are looked at in one tick; each column counts as `_COLUMN` more
_COLUMN = 64
_NO_COLUMNS = np.zeros((0, 5), np.int64)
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
def _glance(columns: Array, place: Array) -> bool:
    """At the next numbers from `place`, which is a column and a row. It says whether one is spoilt."""
    left, found = _GLANCE, False
    for _ in range(len(columns)):
        address, width, limit, span, _asked_for = columns[place[0]]
        start = max(read_word(span), place[1])
        rows = min(read_word(span + 8) - start, left // max(width, 1) + 1)
        found |= _exceeds(address + 8 * start * width, rows * width, limit)
        if rows > 0 and start + rows < read_word(span + 8):
            place[1] = start + rows
            break
        place[0], place[1] = (place[0] + 1) % len(columns), 0
        left -= max(rows, 0) * width + _COLUMN
        if left <= 0:
            break
    return found


@kernel(lean=True)
def _look(views: Array, count: int, columns: Array) -> int:
    """At the views, and at the columns that were asked for unless they are large."""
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
    for n in range(len(columns)):
        if columns[n, ASKED_FOR]:
            address = columns[n, ADDRESS]
            width = columns[n, WIDTH]
            limit = columns[n, LIMIT]
            start, end = read_word(columns[n, SPAN]), read_word(columns[n, SPAN] + 8)
            if end - start > _FEW:
                found |= _LARGE
                continue
            columns[n, ASKED_FOR] = 0
            if _exceeds(address + 8 * start * width, (end - start) * width, limit):
                found |= _SPOILT
    return found


class Guard:
    """While it is `watching`, the world tells it what is asked for."""

    def __init__(self, stores: dict[str, Store], ids: Array, copy_views: Callable[[], None]) -> None:
        self.views = Views()
        self.watching = False
        self.reached = False  # whether a column or a component has been asked for since it last looked
        self.watched: dict[Store, Columns[Any]] = {}  # the same arrays, but each notes that it is asked for
        self.rows: dict[int, Array] = {}  # by id()
        self.resources: dict[int, Any] = {}  # by id()
        self._stores = stores
        self._ids = ids
        self._copy_views = copy_views
        self._columns = _NO_COLUMNS
        self._marks = self._columns.data
        self._is_any_asked_for = False
        self._described: list[tuple[Store, str]] = []  # by row of that table
        self._next_place = np.zeros(2, np.int64)

    def add_store(self, store: Store) -> None:
        """Call it for a new one, and for one whose class was defined again."""

        def noting(number: int, column: Array) -> property:
            def read(_: object) -> Array:
                self._marks[number, ASKED_FOR] = 1
                self.reached = self._is_any_asked_for = True
                return column

            return property(read)

        members, rows = {}, []
        for name, column in store.floats.items():
            members[name] = noting(len(self._described), column)
            self._described.append((store, name))
            rows.append((store.addresses[name], column[0].size, _limit(column), store.header_address, 0))
        self._columns = np.concatenate([self._columns, np.array(rows, np.int64).reshape(-1, 5)])
        for number, (owner, name) in enumerate(self._described):
            if owner is store and store.addresses.get(name) != self._columns[number, ADDRESS]:
                self._columns[number, WIDTH] = 0  # of an earlier definition
        self._marks = self._columns.data
        self.watched[store] = type("Columns", (Columns,), members)(store.arrays)

    def glance(self, top: int, tick: int, when: str) -> None:
        """At the next part of the columns."""
        if _glance(self._columns, self._next_place):
            self._check(_SPOILT, top, tick, when)

    def look_at_views(self, top: int, tick: int, when: str) -> None:
        if found := self._look():
            self._check(found, top, tick, when)

    def copy_kept_views(self) -> None:
        self._check(self._look() & _KEPT, 0, 0, "")

    def end(self, top: int, tick: int, system: str) -> None:
        """Look over what was written while it was `watching`."""
        self.watching = False
        found = self._look() if self.reached else 0
        self.reached = False
        if found & _LARGE and self._large_are_spoilt(top):
            found |= _SPOILT
        self.rows.clear()
        if self.resources:
            spoilt = _nan_among(self.resources.values())
            self.resources.clear()
            if spoilt:
                raise EngineError(f"in tick {tick}, after {system}, {spoilt}")
        if found:
            self._check(found, top, tick, f"after {system}")

    def forget(self) -> None:
        self.watching = False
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

    def _look(self) -> int:
        found = _look(self.views.table, self.views.count, self._columns if self._is_any_asked_for else _NO_COLUMNS)
        self._is_any_asked_for = bool(found & _LARGE)
        return found

    def _check(self, found: int, top: int, tick: int, when: str) -> None:
        if found & _KEPT:
            self._copy_views()
            self.views.settle()
        if found & _SPOILT and (words := self.find_nan(max(top, self._highest_view()))):
            raise EngineError(f"in tick {tick}, {when}, {words}")

    def _highest_view(self) -> int:
        """A restore can leave views of rows that are no longer in use."""
        return max((store.highest_view for store in self._stores.values()), default=-1) + 1

    def _large_are_spoilt(self, top: int) -> bool:
        """Of a large column, only the rows that were asked for are looked at, if they are few."""
        numbers, spoilt = np.flatnonzero(self._columns[:, ASKED_FOR]), False
        self._columns[numbers, ASKED_FOR] = 0
        for number in numbers.tolist():
            address, width, limit = self._columns[number, :SPAN].tolist()
            start, end = self._described[number][0].header[:2].tolist()
            if self.rows and sum(map(len, self.rows.values())) < (end - start) / 4:
                spoilt |= any(_exceeds_in(address, width, asked, limit) for asked in self.rows.values())
            else:
                spoilt |= _exceeds(address + 8 * start * width, (min(end, top) - start) * width, limit)
        return spoilt


def _holds_floats(hint: object) -> bool:
    return hint is float or float in typing.get_args(hint) or isinstance(kind_of(hint), Vector)


@per_class
def _float_fields(cls: type) -> list[str]:
    return [name for name, hint in annotations(cls).items() if _holds_floats(hint)]


def _nan_among(resources: Iterable[Any]) -> str:
    for resource in resources:
        for name in _float_fields(type(resource)):
            value = getattr(resource, name)
            if type(value) in _FLOATS and value != value:
                return f"{type(resource).__name__}.{name} is nan{_USE_NONE}"
            if type(value) in _VECTORS and _is_spoilt_vector(value):
                return f"{type(resource).__name__}.{name} is {np.asarray(value).tolist()}{_USE_NONE}"
            if type(value) in (tuple, list) and len(value) > 4 and isinstance(kinds(type(resource))[name], Vector):
                advice = "`+` and `*` join and repeat a tuple, so give the field a numpy array"
                return f"{type(resource).__name__}.{name} has {len(value)} numbers; {advice}"
    return ""


def _is_spoilt_vector(value: Any) -> bool:
    parts = value.ravel()[:4].tolist() if type(value) is np.ndarray else value[:4]
    return any(type(part) in _FLOATS and part != part for part in parts)
