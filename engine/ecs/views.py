"""Live views of vectors, and the two rules that keep them from surprising anyone.

Assigning to a vector field leaves whoever has just read it with the old value, as on a plain dataclass. And no view
stays in the world's state, where a snapshot could keep only its value: a copy takes its place.
"""

import collections
import sys
import weakref
from typing import Any

import numpy as np

from engine.ecs.copying import UNCHANGING
from engine.ecs.stored import field_names
from engine.kernel import Array

# The columns of `Views.table`. An object's first word is the count of references to it.
OBJECT, REFERENCES, NUMBERS, LENGTH = range(4)
_GLANCE = 16  # the most items of a container that `without_views` looks at, unless it is thorough

_columns: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()  # of every world, by id()
slices: list[weakref.ref[Array]] = []  # those that the running system has cut from views, for its present entity


def is_live(array: Array) -> bool:
    """Whether it shows a part of a component's column."""
    return array.base is not None and id(array.base) in _columns


def note_slice(value: Any) -> Any:
    if type(value) is np.ndarray and is_live(value):
        slices.append(weakref.ref(value))
    return value


def _detach(view: Array) -> None:
    """Give this very object its own copy of the numbers."""
    view.__setstate__((1, view.shape, view.dtype, False, view.tobytes()))  # type: ignore[arg-type]


def _address(array: Array) -> int:
    return array.__array_interface__["data"][0]


def without_views(value: Any, met: set[int] | None = None, depth: int = 2) -> Any:
    """The value, with a copy in place of each live view in it. Containers that can be changed are, in place.

    With a set for the ids of those that have been met, it is thorough. Without, it looks only near the top.
    """
    cls = type(value)
    if cls in UNCHANGING:
        return value
    if cls is np.ndarray and value.dtype != object:
        return value.copy() if is_live(value) else value
    if met is None and depth == 0:
        return value
    if met is not None:
        if id(value) in met:
            return value
        if not isinstance(value, tuple):
            met.add(id(value))
    items = _items_of(value)
    if (met is None and len(items) > _GLANCE) or UNCHANGING.issuperset(map(type, items)):
        return value
    changes = {n: new for n, old in enumerate(items) if (new := without_views(old, met, depth - 1)) is not old}
    return _changed(value, items, changes) if changes else value


def _items_of(value: Any) -> Any:
    if isinstance(value, list | tuple | collections.deque):
        return value
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, np.ndarray):
        return value.flat if value.dtype == object else ()
    return [getattr(value, name, None) for name in _attributes_of(value)]


def _attributes_of(value: Any) -> list[str]:
    fields = field_names(type(value))
    if fields is None or hasattr(value, "_declared_type"):
        return []
    return list(dict.fromkeys([*fields, *getattr(value, "__dict__", ())]))


def _changed(value: Any, items: Any, changes: dict[int, Any]) -> Any:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), [changes.get(n, item) for n, item in enumerate(items)])
    for n, item in changes.items():
        if isinstance(value, dict):
            value[list(value)[n]] = item
        elif isinstance(value, list | collections.deque | np.ndarray):
            items[n] = item
        else:
            object.__setattr__(value, _attributes_of(value)[n], item)
    return value


class Views:
    """One world's. `table` has a row for each of its columns, and for each vector of which a view was handed out.

    From it, a kernel can tell after each system whether somebody has kept a view, or has written NaN through one.
    """

    def __init__(self) -> None:
        self.table, self.count = np.zeros((64, 4), np.int64), 0
        self._cells = self.table.data
        self._arrays: list[Any] = []  # by row of the table; None where no view is out
        self._windows: list[tuple[Any, str] | None] = []  # where else the view is kept
        self._rows: dict[int, int] = {}  # by the address of the vector, or by the id() of the column

    def add_column(self, column: Array) -> None:
        _columns[id(column)] = column
        if id(column) not in self._rows:
            row = self._new_row(id(column))
            self._arrays[row], self._cells[row, OBJECT] = column, id(column)

    def view(self, column: Array, row: int, address: int, window: Any, name: str) -> Array:
        """The one view of the vector at this address. A `window` keeps it, so that Python finds it there next time."""
        if (place := self._rows.get(address)) is None:
            place = self._new_row(address)
            self._cells[place, NUMBERS], self._cells[place, LENGTH] = address, column.shape[1]
        if (view := self._arrays[place]) is None:
            view = self._arrays[place] = column[row]
            self._cells[place, OBJECT], self._cells[place, REFERENCES] = id(view), 1 if window is None else 2
            self._cells[self._rows[id(column)], REFERENCES] += 1
            if window is not None:
                self._windows[place] = window, name
                object.__setattr__(window, name, view)
        return view

    def is_out(self, view: Array) -> bool:
        """Whether it is the one that its component hands out."""
        place = self._rows.get(_address(view))
        return place is not None and self._arrays[place] is view

    def before_assignment(self, address: int, value: Any) -> None:
        """The vector at this address is about to be given a new value."""
        place = self._rows.get(address)
        if place is None or self._arrays[place] is value:
            return
        if slices:
            self._detach_slices(place)
        if self._is_held(place):
            _detach(self._take(place))

    def release(self, address: int) -> Array | None:
        """The vector's component is leaving the world. Returns its view, if one is out, as an array of its own."""
        place = self._rows.get(address)
        if place is None or self._arrays[place] is None:
            return None
        _detach(view := self._take(place))
        return view

    def settle(self) -> None:
        """Views that are still held, outside the state, stay live for good. Their vectors get new ones."""
        for place in range(self.count):
            if self._cells[place, LENGTH] and self._is_held(place):
                self._take(place)
        for place in range(self.count):
            if not self._cells[place, LENGTH]:
                self._cells[place, REFERENCES] = sys.getrefcount(self._arrays[place]) - 1

    def _is_held(self, place: int) -> bool:
        if self._arrays[place] is None:
            return False
        return sys.getrefcount(self._arrays[place]) - 1 > self._cells[place, REFERENCES]

    def _take(self, place: int) -> Array:
        view, self._arrays[place], self._cells[place, OBJECT] = self._arrays[place], None, 0
        if view.base is not None:
            self._cells[self._rows[id(view.base)], REFERENCES] -= 1
        if kept := self._windows[place]:
            self._windows[place] = None
            object.__delattr__(*kept)
        return view

    def _detach_slices(self, place: int) -> None:
        start = self._cells[place, NUMBERS]
        for reference in slices:
            cut = reference()
            if cut is not None and is_live(cut) and 0 <= _address(cut) - start < 8 * self._cells[place, LENGTH]:
                _detach(cut)

    def _new_row(self, key: int) -> int:
        if self.count == len(self.table):
            self.table = np.concatenate([self.table, np.zeros_like(self.table)])
            self._cells = self.table.data
        self._arrays.append(None)
        self._windows.append(None)
        self._rows[key], self.count = self.count, self.count + 1
        return self.count - 1
