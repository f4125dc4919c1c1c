"""All the components of one type: a column for each field, and instances that are windows on a row."""

import copy
import itertools
import reprlib
import warnings
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

import numpy as np

from engine.ecs.fields import Label, Number, kinds, name_of, new_column
from engine.ecs.stored import defaults
from engine.ecs.values import fill, rebuild
from engine.errors import EngineError, suggest
from engine.kernel import Array

C = TypeVar("C", covariant=True)
_WORTH_SPARING = 10_000  # rows; pages of zeros that are never written take no memory
_versions = itertools.count(1)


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


def has_own_setter(cls: type) -> bool:
    """Whether it has rules for setting attributes, as a frozen class has."""
    return any("__setattr__" in vars(base) for base in cls.__mro__[:-1] if base is not SimpleNamespace)


def _are_zeros(value: Any) -> bool:
    numbers = np.asarray(value)
    return numbers.dtype != object and not np.ascontiguousarray(numbers).view(np.uint8).any()


class _RowView:
    """Gives a window its view of a vector once. From then on Python finds it in the window's own dictionary."""

    def __init__(self, name: str, column: Array) -> None:
        self.name, self.column = name, column

    def __get__(self, window: Any, cls: type) -> Any:
        if window is None:
            return self
        object.__setattr__(window, self.name, view := self.column[window._row])
        return view


class Store:
    def __init__(self, cls: type, capacity: int, answers: dict[Any, Any]) -> None:
        self._answers, self.queries = (
            answers,
            set[Any](),
        )  # the world's answers, and the keys of those that depend on it
        self.has = np.zeros(capacity, np.bool_)
        self.version = 0  # new whenever `has` changes, and never the same for two different changes
        self.watcher: Callable[[bool, Array], None] | None = None  # told of rows that gain (True) or lose it
        self.windows: dict[int, Any] = {}  # by row; made only when someone asks for an instance
        self._rows: dict[int, int] = {}  # by id() of the window, for classes with slots
        self._occupied: tuple[int, Array] = 0, np.zeros(0, np.int64)
        self._define(cls, {name: new_column(kind, capacity) for name, kind in kinds(cls).items()})

    def _define(self, cls: type, arrays: dict[str, Array]) -> None:
        self.type, self.kinds, self.arrays = cls, kinds(cls), arrays
        self.columns: Columns[Any] = Columns(arrays)
        self.addresses = {name: array.ctypes.data for name, array in (arrays | {"": self.has}).items()}
        numeric = [array for array in arrays.values() if array.dtype != object]
        self.layout = np.array([(array.ctypes.data, array.strides[0]) for array in numeric], np.int64).reshape(-1, 2)
        self.row_bytes = sum(array.strides[0] for array in numeric)
        self.objects = [name for name, kind in self.kinds.items() if kind.dtype is object]
        self._slotted = any("__slots__" in vars(base) and vars(base)["__slots__"] for base in cls.__mro__)
        self._slotted |= not cls.__dictoffset__
        self._window_type = self._make_window_type()

    def redefine(self, cls: type) -> None:
        """Take up a new definition of the class. Fields keep their values, and new ones get their defaults."""
        rows, arrays, new = self.occupied(len(self.has)), {}, kinds(cls)
        kept = [name for name in new if name in self.kinds]
        try:
            fresh = defaults(cls, kept) if len(rows) else {}
            for name, kind in new.items():
                old = self.kinds.get(name)
                if old and (type(old), old.dtype, old.shape) == (type(kind), kind.dtype, kind.shape):
                    arrays[name] = self.arrays[name]
                    continue
                arrays[name] = new_column(kind, len(self.has))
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
                self._refuse(name, value, error)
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
        self.touch()

    def touch(self) -> None:
        """Note that `has` has changed."""
        self.version = next(_versions)
        while self.queries:
            self._answers.pop(self.queries.pop(), None)

    def adopt(self, row: int, component: object) -> None:
        """Make `component` the window on `row`, unless it already is a window: then it was only copied."""
        if type(component) is self.type:
            self.windows[row] = component
            if self._slotted:
                self._rows[id(component)] = row
            else:
                own = component.__dict__
                for name in self.kinds:
                    own.pop(name, None)
                own["_row"] = row
            object.__setattr__(component, "__class__", self._window_type)

    def window(self, row: int) -> Any:
        if row not in self.windows:
            if self._slotted:
                self.adopt(row, object.__new__(self.type))
            else:  # made so, it has no dictionary of its own yet, and Python reads it sooner
                self.windows[row] = object.__new__(self._window_type)
                object.__setattr__(self.windows[row], "_row", row)
        return self.windows[row]

    def row_of_window(self, window: Any) -> int:
        return self._rows[id(window)] if self._slotted else window._row

    def windowed(self) -> list[int]:
        """The rows for which an instance has been handed out."""
        return list(self.windows)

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
        for row in rows:
            if (component := self.windows.pop(row, None)) is not None:
                object.__setattr__(component, "__class__", self.type)
                if self._slotted:
                    del self._rows[id(component)]
                else:
                    del component.__dict__["_row"]
                fill(component, {name: self.value(name, row) for name in self.kinds})

    def _vacate(self, rows: int | Array) -> None:
        if self.watcher:
            self.watcher(False, np.r_[rows])
        for name in self.objects:
            self.arrays[name][rows] = None
        self.has[rows] = False
        self.touch()

    def _refuse(self, name: str, value: object, error: Exception) -> NoReturn:
        if isinstance(error, EngineError):
            raise error
        raise EngineError(f"{self.type.__name__}.{name} cannot be {reprlib.repr(value)}: {error}") from None

    def _reader(self, name: str, cells: Any) -> Any:
        kind, rows = self.kinds[name], self._rows
        if self._slotted:
            read = name_of if isinstance(kind, Label) else (lambda cell: cell)
            return property(lambda window: read(cells[rows[id(window)]]))
        if isinstance(kind, Label):
            return property(lambda window: name_of(cells[window._row]))
        return _RowView(name, cells) if kind.shape else property(lambda window: cells[window._row])

    def _make_window_type(self) -> type:
        cls, rows, slotted = self.type, self._rows, self._slotted
        # A memoryview reads a plain Python number in a third of the time that numpy takes.
        cells = {
            name: self.arrays[name].data if isinstance(kind, Number | Label) else self.arrays[name]
            for name, kind in self.kinds.items()
        }
        checks = {name: kind.one for name, kind in self.kinds.items()}
        own_rules = has_own_setter(cls)

        def new(_: type, *args: Any, **fields: Any) -> Any:  # dataclasses.replace calls the window's class
            return cls(*args, **{k: v.copy() if isinstance(v, np.ndarray) else v for k, v in fields.items()})

        def equal(window: object, other: object) -> bool:
            return isinstance(other, cls) and all(
                np.array_equal(getattr(window, name), kind.one(getattr(other, name)))
                if kind.shape
                else getattr(window, name) == getattr(other, name)
                for name, kind in self.kinds.items()
            )

        def write(window: Any, name: str, value: Any) -> None:
            try:
                cells[name][rows[id(window)] if slotted else window._row] = checks[name](value)
            except (TypeError, ValueError) as error:
                self._refuse(name, value, error)

        def assign(window: Any, name: str, value: Any) -> None:
            if name in cells and not own_rules:
                write(window, name, value)
            elif name in cells or hasattr(cls, name):
                cls.__setattr__(window, name, value)  # type: ignore[call-arg]
            else:
                raise EngineError(f"{cls.__name__} has no field {name!r}: {suggest(name, self.kinds)}")

        def reduce(window: Any, _: int) -> Any:
            row = self.row_of_window(window)
            return rebuild, (cls, {name: self.value(name, row) for name in self.kinds})

        def guarded(name: str) -> property:
            """A field with a setter, for the class's own `__setattr__` to reach."""
            reader = self._reader(name, cells[name])
            get = reader.fget if isinstance(reader, property) else lambda window: cells[name][window._row]
            return property(get, lambda window, value: write(window, name, value))

        members: dict[str, Any] = {
            name: guarded(name) if own_rules else self._reader(name, cells[name]) for name in cells
        }
        members |= {
            "__slots__": (),
            "__qualname__": cls.__qualname__,
            "__module__": cls.__module__,
            "__new__": new,
            "__eq__": equal,
            "__hash__": cls.__hash__,
            "__setattr__": assign,
            "__reduce_ex__": reduce,
            "_declared_type": cls,
        }
        return type(cls.__name__, (cls,), members)
