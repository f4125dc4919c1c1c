"""All the components of one type: a column for each field, and instances that are windows on a row."""

import copy
import reprlib
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

import numpy as np

from engine.ecs import membership
from engine.ecs.assets import Assets
from engine.ecs.cells import Cells
from engine.ecs.fields import Label, kinds, name_of
from engine.ecs.memory import new_column
from engine.ecs.runtime.stores import (
    ANSWERS,
    ANY_ROW,
    COLUMN_COUNT,
    COLUMNS,
    END_ROW,
    FIELD_COUNT,
    FIRST_ROW,
    HAS,
    HAS_ATTRIBUTES,
    IS_USUAL,
    IS_WATCHED,
    KEYS,
    QUERIES,
    QUERY_COUNT,
    SPARE_ROWS,
    TABLES,
    TYPE,
    VERSION,
    WINDOW_TYPE,
    WINDOWS,
    WORLD_VERSION,
    touch,
)
from engine.ecs.stored import defaults
from engine.ecs.values import extras_of, fill, rebuild
from engine.ecs.views import Views
from engine.ecs.windows import initial_attributes, window_type
from engine.errors import EngineError
from engine.kernel import Array

C = TypeVar("C", covariant=True)
_WORTH_SPARING = 10_000  # rows; pages of zeros that are never written take no memory


def _references_to_a_local() -> int:
    thing = object()
    return sys.getrefcount(thing)


_HELD_BY_NOBODY = _references_to_a_local()  # so that nobody could tell if it were not given its values back


class Columns(Generic[C]):
    """One array for each field of a component, indexed by row. The arrays are written in place, never replaced."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        vars(self).update(arrays)

    def __setattr__(self, name: str, value: Any) -> None:
        if value is not getattr(self, name):
            raise EngineError(f"a column cannot be replaced: write to its rows, as in {name}[rows] = ...")

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Array: ...  # engine.mypy_plugin checks the name


def declared_type(component: object) -> type:
    """The dataclass that `component` was made from, whether or not it is in a world."""
    if isinstance(component, type):
        raise EngineError(f"{component.__name__} is a class: pass an instance, {component.__name__}(...)")
    return getattr(component, "_declared_type", type(component))


def _are_zeros(value: Any) -> bool:
    numbers = np.asarray(value)
    return numbers.dtype != object and not np.ascontiguousarray(numbers).view(np.uint8).any()


class Store:
    """`answers` are the world's to queries, and `version` is that of the last of its stores to change.

    It joins the `holders` once it has anything besides numbers.
    """

    cells: Cells

    def __init__(
        self,
        cls: type,
        capacity: int,
        answers: dict[Any, Any],
        version: Array,
        holders: "list[Store]",
        views: Views,
        assets: Assets,
    ) -> None:
        self._holders = holders
        self.views = views
        self._assets = assets
        self.header = membership.new_header(capacity)
        self.header_address = self.header.ctypes.data
        self.header[WORLD_VERSION] = version.ctypes.data
        self._words = self.header.data
        self.keys: set[Any] = set()  # of the answers that any change to it drops
        self.header[[KEYS, ANSWERS]] = id(self.keys), id(answers)
        self._world_parts = answers, version  # which the header points to
        self._queries = np.zeros(0, np.int64)
        self.highest_view = -1  # the last row of which a view has been handed out
        self.has = new_column(np.bool_, (capacity + SPARE_ROWS,))[:capacity]
        self._watcher: Callable[[bool, Array], None] | None = None
        self._before_release: Callable[[Store, Any], None] | None = None
        self.windows: dict[int, Any] = {}  # by row; made only when someone asks for an instance
        self.rows_by_id: dict[int, int] = {}  # by id() of the window, for classes with slots
        self._occupied: tuple[int, Array] = 0, np.zeros(0, np.int64)
        self._define(cls, {name: new_column(kind.dtype, (capacity, *kind.shape)) for name, kind in kinds(cls).items()})

    def _define(self, cls: type, arrays: dict[str, Array]) -> None:
        self.type, self.arrays = cls, arrays
        self.kinds = {
            name: kind.for_world(self._assets) if isinstance(kind, Label) else kind for name, kind in kinds(cls).items()
        }
        self.columns: Columns[Any] = Columns(arrays)
        self.addresses = {name: array.ctypes.data for name, array in (arrays | {"": self.has}).items()}
        numeric = [array for array in arrays.values() if array.dtype != object]
        self._layout = np.array([(array.ctypes.data, array.strides[0]) for array in numeric], np.int64).reshape(-1, 2)
        self.header[[COLUMNS, COLUMN_COUNT]] = self._layout.ctypes.data, len(numeric)
        self.objects = [name for name, kind in self.kinds.items() if kind.dtype is object]
        self.slotted = any("__slots__" in vars(base) and vars(base)["__slots__"] for base in cls.__mro__)
        self.slotted |= not cls.__dictoffset__
        self.floats = {name: array for name, array in arrays.items() if array.dtype == np.float64}
        self._window_type = window_type(self)
        for array in numeric:
            self.views.add_column(array)
        self.header[[HAS, TABLES, FIELD_COUNT]] = self.addresses[""], self.cells.address, len(self.kinds)
        self.header[[WINDOWS, TYPE, WINDOW_TYPE]] = id(self.windows), id(cls), id(self._window_type)
        self._note_if_usual()
        if self.objects and self not in self._holders:
            self._holders.append(self)

    def note_attributes(self) -> None:
        """One of its components has more than its fields."""
        if not self.has_attributes and self not in self._holders:
            self._holders.append(self)
        self._words[HAS_ATTRIBUTES] = 1

    @property
    def has_attributes(self) -> bool:
        """Whether any of its components has had more than its fields."""
        return bool(self._words[HAS_ATTRIBUTES])

    def add_query(self, address: int) -> None:
        """One that names it, by the address of its words."""
        self._queries = np.append(self._queries, address)
        self._words[QUERIES], self._words[QUERY_COUNT] = self._queries.ctypes.data, len(self._queries)

    def _note_if_usual(self) -> None:
        self._words[IS_USUAL] = not (self._watcher or self._before_release or self.slotted)

    @property
    def version(self) -> int:
        """It is new whenever `has` changes, and never the same for two different changes."""
        return self._words[VERSION]

    @property
    def watcher(self) -> Callable[[bool, Array], None] | None:
        """It is told of rows that gain the component (True) or lose it."""
        return self._watcher

    @watcher.setter
    def watcher(self, watcher: Callable[[bool, Array], None] | None) -> None:
        self._watcher = watcher
        self._words[IS_WATCHED] = watcher is not None
        self._note_if_usual()

    def before_release(self, listener: "Callable[[Store, Any], None] | None") -> None:
        """From now on, tell it of the rows whose windows are about to become plain objects."""
        self._before_release = listener
        self._note_if_usual()

    def redefine(self, cls: type) -> None:
        """Take up a new definition of the class. Fields keep their values, and new ones get their defaults."""
        rows = self.occupied(len(self.has))
        arrays = {}
        new = kinds(cls)
        kept = [name for name in new if name in self.kinds]
        try:
            fresh = defaults(cls, kept) if len(rows) else {}
            for name, kind in new.items():
                old, form = self.kinds.get(name), (type(kind), kind.dtype, kind.shape)
                if old and (old.dtype is kind.dtype is object or (type(old), old.dtype, old.shape) == form):
                    arrays[name] = self.arrays[name]
                    continue
                arrays[name] = new_column(kind.dtype, (len(self.has), *kind.shape))
                for row in rows.tolist():
                    arrays[name][row] = kind.one(self.value(name, row) if old else copy.deepcopy(fresh[name]))
        except (TypeError, ValueError) as error:
            raise EngineError(f"{cls.__name__} was defined again, and its entities do not fit it: {error}") from None
        if len(rows) and (dropped := [name for name in self.kinds if name not in new]):
            warnings.warn(f"{cls.__name__} was defined again without {', '.join(dropped)}: values lost", stacklevel=4)
        self.release(list(self.windows))
        self._define(cls, arrays)
        self.touch()

    def value(self, name: str, row: int) -> Any:
        """One field of one row, as a plain dataclass would hold it."""
        kind, column = self.kinds[name], self.arrays[name]
        if kind.shape:
            return column[row].copy()
        return name_of(column.item(row)) if isinstance(kind, Label) else column.item(row)

    def occupied(self, top: int) -> Array:
        """The rows that have the component. None lies at `top` or beyond."""
        if self._occupied[0] != self.version:
            self._occupied = self.version, self.has[:top].nonzero()[0]
        return self._occupied[1]

    def check(self, component: object, count: int | None = None) -> list[Any]:
        """The component's values, ready for `write`. With `count`, a field may hold one for each row."""
        if type(component) is not self.type and declared_type(component) is not self.type:  # of an earlier definition
            given = {name: getattr(component, name) for name in self.kinds if hasattr(component, name)}
            component = rebuild(self.type, given | defaults(self.type, given))
        values = []
        for name, kind in self.kinds.items():
            value = getattr(component, name)
            try:
                values.append(kind.one(value) if count is None else kind.many(value, count))
            except (TypeError, ValueError) as error:
                self.refuse(name, value, error)
        return values

    def write(self, rows: int | slice | Array, values: Iterable[Any]) -> None:
        many = isinstance(rows, slice) and rows.stop - rows.start > _WORTH_SPARING
        for column, value in zip(self.arrays.values(), values):
            if not (many and _are_zeros(value) and _are_zeros(column[rows])):
                column[rows] = value
        if self.watcher:
            places = np.r_[rows]
            self.watcher(True, places[~self.has[places]])
        self.has[rows] = True
        self.include(rows)
        self.touch(rows)

    def include(self, rows: int | slice | Array) -> None:
        """Widen the span to hold these rows."""
        if isinstance(rows, np.ndarray):
            rows = slice(rows.min(), rows.max() + 1) if len(rows) else slice(len(self.has), 0)
        start, end = (rows.start, rows.stop) if isinstance(rows, slice) else (rows, rows + 1)
        self._words[FIRST_ROW] = min(self._words[FIRST_ROW], start)
        self._words[END_ROW] = max(self._words[END_ROW], end)

    def touch(self, rows: int | slice | Array = ANY_ROW) -> None:
        """Note that `has` has changed."""
        touch(self.header_address, rows if type(rows) is int else ANY_ROW)

    def adopt(self, row: int, component: object) -> None:
        """Make `component` the window on `row`, unless it already is a window: then it was only copied."""
        if type(component) is self.type:
            self.windows[row] = component
            if self.slotted:
                self.rows_by_id[id(component)] = row
            else:
                own = component.__dict__
                for name in self.kinds:
                    own.pop(name, None)
                if own:
                    self.note_attributes()
                own["_row"] = row
            object.__setattr__(component, "__class__", self._window_type)

    def window(self, row: int) -> Any:
        if (found := self.windows.get(row)) is not None:
            return found
        if self.slotted:
            self.adopt(row, object.__new__(self.type))
        else:  # made so, it has no dictionary of its own yet, and Python reads it sooner
            self.windows[row] = object.__new__(self._window_type)
            object.__setattr__(self.windows[row], "_row", row)
        return self.windows[row]

    def row_of_window(self, window: Any) -> int:
        return self.rows_by_id[id(window)] if self.slotted else window._row

    def windowed(self) -> list[int]:
        """The rows for which an instance has been handed out."""
        return list(self.windows)

    def forget_idle_windows(self) -> None:
        """Those that nobody holds, which would only give the garbage collector more to look through."""
        if self.slotted or self.has_attributes:
            return
        for row in list(self.windows):
            window = self.windows.pop(row)
            if sys.getrefcount(window) > _HELD_BY_NOBODY:
                self.windows[row] = window

    def erase(self, rows: Array) -> None:
        """Drop the rows. Their windows get their values back and are plain dataclasses again."""
        rows = rows[self.has[rows]]
        if len(rows):
            self.release(self.windows.keys() & rows.tolist() if self.windows else ())
            self._vacate(rows)

    def clear(self, top: int) -> None:
        """Drop every row. None lies at `top` or beyond."""
        self.release(self.windowed())
        for name in self.objects:
            self.arrays[name][self.occupied(top)] = None
        self.has[:top] = False
        self.touch()

    def erase_one(self, row: int) -> None:
        if self.has[row]:
            self.release((row,))
            self._vacate(row)

    def release(self, rows: Iterable[int]) -> None:
        """Turn the windows on these rows back into plain dataclasses, with the values that the rows hold."""
        if self._before_release:
            self._before_release(self, rows)
        for row in rows:
            component = self.windows.pop(row, None)
            if component is not None and (self.slotted or sys.getrefcount(component) > _HELD_BY_NOBODY):
                values = {name: self._parting_value(name, row) for name in self.kinds}
                object.__setattr__(component, "__class__", self.type)
                if self.slotted:
                    del self.rows_by_id[id(component)]
                else:
                    del component.__dict__["_row"]
                fill(component, values)

    def _parting_value(self, name: str, row: int) -> Any:
        shape = self.kinds[name].shape
        view = self.views.release(self.addresses[name] + 8 * shape[0] * row) if shape else None
        return self.value(name, row) if view is None else view

    def _vacate(self, rows: int | Array) -> None:
        if self.watcher:
            self.watcher(False, np.atleast_1d(rows))
        for name in self.objects:
            self.arrays[name][rows] = None
        self.has[rows] = False
        self.touch(rows)

    def refuse(self, name: str, value: object, error: Exception) -> NoReturn:
        if isinstance(error, EngineError):
            raise error
        raise EngineError(f"{self.type.__name__}.{name} cannot be {reprlib.repr(value)}: {error}") from None

    def attributes(self) -> dict[int, dict[str, Any]]:
        """By row, what components hold besides their fields, such as that which `__post_init__` has set."""
        if not self.has_attributes:
            return {}
        return {row: extras for row in sorted(self.windows) if (extras := extras_of(self.windows[row]))}

    def set_attributes(self, attributes: dict[int, dict[str, Any]]) -> None:
        for row, extras in self.attributes().items():
            for name in extras:
                del self.windows[row].__dict__[name]
        for row, extras in attributes.items():
            fill(self.window(row), extras)
        if attributes:
            self.note_attributes()

    def make_attributes(self, rows: Iterable[int]) -> None:
        """Give these rows those that `__post_init__` makes."""
        self.note_attributes()
        for row in rows:
            initial_attributes(self.window(row))
