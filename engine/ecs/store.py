"""All the components of one type: a column for each field, and instances that are windows on a row."""

import reprlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from engine.ecs.fields import Kind, Label, Number, kinds, name_of, new_column
from engine.errors import EngineError, suggest
from engine.kernel import Array


class Columns(SimpleNamespace):
    """One array for each field, indexed by row. The arrays are written in place, never replaced."""

    def __setattr__(self, name: str, value: Any) -> None:
        if value is not getattr(self, name):
            raise EngineError(f"a column cannot be replaced: write to its rows, as in {name}[rows] = ...")


def declared_type(component: object) -> type:
    """The dataclass that `component` was made from, whether or not it is in a world."""
    if isinstance(component, type):
        raise EngineError(f"{component.__name__} is a class: pass an instance, {component.__name__}(...)")
    return getattr(component, "_declared_type", type(component))


class Store:
    def __init__(self, cls: type, capacity: int, changed: Callable[[], None]) -> None:
        self.type, self._changed = cls, changed
        self.kinds = kinds(cls)
        self.arrays = {name: new_column(kind, capacity) for name, kind in self.kinds.items()}
        self.columns = Columns(**self.arrays)
        self.has = np.zeros(capacity, np.bool_)
        self.version = 0  # counts changes to `has`, so that queries know when they are stale
        self._windows: dict[int, Any] = {}  # by row; made only when someone asks for an instance
        self._rows: dict[int, int] = {}  # by id() of the window, which works for slotted classes too
        self._objects = [self.arrays[name] for name, kind in self.kinds.items() if kind.dtype is object]
        self._window_type = self._make_window_type()

    def check(self, component: object, count: int | None = None) -> list[Any]:
        """The component's values, ready for `write`. With `count`, a field may hold one for each row."""
        values = []
        for name, kind in self.kinds.items():
            value = getattr(component, name)
            try:
                values.append(kind.one(value) if count is None else kind.many(value, count))
            except (TypeError, ValueError) as error:
                self._refuse(name, value, error)
        return values

    def write(self, rows: int | slice | Array, values: list[Any]) -> None:
        for column, value in zip(self.arrays.values(), values):
            column[rows] = value
        self.has[rows] = True
        self.version += 1
        self._changed()

    def adopt(self, row: int, component: object) -> None:
        """Make `component` the window on `row`, unless it already is a window: then it was only copied."""
        if type(component) is self.type:
            object.__setattr__(component, "__class__", self._window_type)
            self._windows[row], self._rows[id(component)] = component, row

    def window(self, row: int) -> Any:
        if row not in self._windows:
            self.adopt(row, object.__new__(self.type))
        return self._windows[row]

    def erase(self, rows: Array) -> None:
        """Drop the rows. Their windows get their values back and are plain dataclasses again."""
        rows = rows[self.has[rows]]
        if not len(rows):
            return
        for row in self._windows.keys() & rows.tolist() if self._windows else ():
            self._release(row)
        self._vacate(rows)

    def erase_one(self, row: int) -> None:
        if self.has[row]:
            if row in self._windows:
                self._release(row)
            self._vacate(row)

    def _release(self, row: int) -> None:
        component = self._windows.pop(row)
        values = self._values(component)
        del self._rows[id(component)]
        object.__setattr__(component, "__class__", self.type)
        _fill(component, values)

    def _vacate(self, rows: int | Array) -> None:
        for column in self._objects:
            column[rows] = None
        self.has[rows] = False
        self.version += 1
        self._changed()

    def _values(self, component: object) -> dict[str, Any]:
        return {
            name: getattr(component, name).copy() if kind.shape else getattr(component, name)
            for name, kind in self.kinds.items()
        }

    def _refuse(self, name: str, value: object, error: Exception) -> NoReturn:
        if isinstance(error, EngineError):
            raise error
        raise EngineError(f"{self.type.__name__}.{name} cannot be {reprlib.repr(value)}: {error}") from None

    def _property(self, name: str, kind: Kind) -> property:
        rows, column = self._rows, self.arrays[name]
        # A memoryview reads a plain Python number in a third of the time that numpy takes.
        cells: Any = column.data if isinstance(kind, Number | Label) else column

        def write(window: object, value: Any) -> None:
            try:
                cells[rows[id(window)]] = kind.one(value)
            except (TypeError, ValueError) as error:
                self._refuse(name, value, error)

        if isinstance(kind, Label):
            return property(lambda window: name_of(cells[rows[id(window)]]), write)
        return property(lambda window: cells[rows[id(window)]], write)

    def _make_window_type(self) -> type:
        cls = self.type

        def new(_: type, *args: Any, **fields: Any) -> Any:  # dataclasses.replace calls the window's class
            return cls(*args, **{k: v.copy() if isinstance(v, np.ndarray) else v for k, v in fields.items()})

        def equal(window: object, other: object) -> bool:
            return isinstance(other, cls) and all(
                np.array_equal(getattr(window, name), kind.one(getattr(other, name)))
                if kind.shape
                else getattr(window, name) == getattr(other, name)
                for name, kind in self.kinds.items()
            )

        def assign(window: object, name: str, value: Any) -> None:
            if name not in self.kinds and not hasattr(cls, name):
                raise EngineError(f"{cls.__name__} has no field {name!r}: {suggest(name, self.kinds)}")
            cls.__setattr__(window, name, value)  # type: ignore[call-arg, arg-type]

        members: dict[str, Any] = {name: self._property(name, kind) for name, kind in self.kinds.items()}
        members |= {
            "__slots__": (),
            "__qualname__": cls.__qualname__,
            "__module__": cls.__module__,
            "__new__": new,
            "__eq__": equal,
            "__hash__": cls.__hash__,
            "__setattr__": assign,
            "__reduce_ex__": lambda window, _: (rebuild, (cls, self._values(window))),
            "_declared_type": cls,
        }
        return type(cls.__name__, (cls,), members)


def _fill(instance: object, values: dict[str, Any]) -> None:
    for name, value in values.items():
        object.__setattr__(instance, name, value)


def rebuild(cls: type, values: dict[str, Any]) -> Any:
    """An instance of the dataclass with these values, made without running any of its code."""
    instance: Any = object.__new__(cls)
    _fill(instance, values)
    return instance
