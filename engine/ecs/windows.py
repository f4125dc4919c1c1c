"""The class that a component has while it is in a world: a subclass whose fields are cells of the store's columns."""

import copy
import dataclasses
import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn, Protocol

import numpy as np

from engine.ecs.cells import Cells, setter_of
from engine.ecs.copying import COMPONENTS
from engine.ecs.fields import Kind, Label, Number
from engine.ecs.values import extras_of, fill, rebuild
from engine.ecs.views import Views
from engine.errors import EngineError, suggest
from engine.kernel import Array

_DELETED = object()
_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")


class Table(Protocol):
    """What a window needs of its store."""

    type: type
    kinds: dict[str, Kind]
    arrays: dict[str, Array]
    addresses: dict[str, int]
    views: Views
    slotted: bool
    rows_by_id: dict[int, int]
    highest_view: int
    cells: Cells

    def value(self, name: str, row: int) -> Any: ...
    def note_attributes(self) -> None: ...
    def row_of_window(self, window: Any) -> int: ...
    def refuse(self, name: str, value: object, error: Exception) -> NoReturn: ...


def has_own_setter(cls: type) -> bool:
    """Whether it has rules for setting attributes, as a frozen class has."""
    return any("__setattr__" in vars(base) for base in cls.__mro__[:-1] if base is not SimpleNamespace)


@functools.cache
def _metaclass(base: Any) -> type:
    """With it, `type(component)` stands for the declared class: in `==`, as a key, and in `isinstance`."""

    def declared(cls: Any) -> Any:
        return getattr(cls, "_declared_type", cls)

    members = {
        "__eq__": lambda cls, other: declared(cls) is declared(other),
        "__hash__": lambda cls: hash(declared(cls)),
        "__instancecheck__": lambda cls, thing: isinstance(thing, declared(cls)),
    }
    return type("WindowType", (base,), members)


def is_generated(method: Any) -> bool:
    """Whether `dataclass` wrote it."""
    return getattr(getattr(method, "__code__", None), "co_filename", "") == "<string>"


class _FirstView:
    """Gives a window its view of a vector once. From then on Python finds it in the window's own dictionary."""

    def __init__(self, view_of: Callable[[Any, Any], Array]) -> None:
        self.view_of = view_of

    def __get__(self, window: Any, cls: type) -> Any:
        return self if window is None else self.view_of(window, window)


def _reader(table: Table, name: str, as_property: bool) -> Any:
    """For a field that `Cells` does not read."""
    if not table.kinds[name].shape:
        return property(lambda window: table.value(name, table.row_of_window(window)))
    column, start = table.arrays[name], table.addresses[name]
    size = column.strides[0]

    def view_of(window: Any, keeper: Any = None) -> Array:
        row = table.row_of_window(window)
        table.highest_view = max(table.highest_view, row)
        return table.views.view(column, row, start + row * size, keeper, name)

    return property(view_of) if as_property else _FirstView(view_of)


def _plain_copy(component: Any, table: Table, vector: Callable[[Any], Any]) -> Any:
    """`vector` gives each vector field its form, from its numbers."""
    values = {name: getattr(component, name) for name in table.kinds}
    values |= {name: vector(kind.one(values[name])) for name, kind in table.kinds.items() if kind.shape}
    return rebuild(table.type, values | extras_of(component))


def _comparisons(table: Table) -> dict[str, Any]:
    """The class's own rules, applied to plain copies. Those that `dataclass` wrote see vectors as tuples."""
    cls, found = table.type, dict[str, Any]()

    def on_copies(method: Any) -> Any:
        vector: Any = tuple if is_generated(method) else np.array

        def compare(window: Any, *others: Any) -> Any:
            own = _plain_copy(window, table, vector)
            copies = [
                own if one is window else _plain_copy(one, table, vector) if is_ours(one) else one for one in others
            ]
            return method(own, *copies)

        return compare

    def is_ours(thing: Any) -> bool:
        return getattr(thing, "_declared_type", type(thing)) is cls

    for name in _COMPARISONS:
        if (method := getattr(cls, name)) is not getattr(object, name):
            found[name] = on_copies(method)
    found["__hash__"] = on_copies(cls.__hash__) if is_generated(cls.__hash__) else cls.__hash__
    return found


def window_type(table: Table) -> type:
    cls = table.type
    rows = table.rows_by_id
    slotted = table.slotted
    views = table.views
    # A memoryview takes a plain Python number in a third of the time that numpy does.
    cells = {
        name: table.arrays[name].data if isinstance(kind, Number | Label) else table.arrays[name]
        for name, kind in table.kinds.items()
    }
    checks = {name: kind.one for name, kind in table.kinds.items()}
    vectors = {name: (table.addresses[name], 8 * kind.shape[0]) for name, kind in table.kinds.items() if kind.shape}
    own_rules = has_own_setter(cls)

    def new(_: type, *args: Any, **fields: Any) -> Any:  # dataclasses.replace calls the window's class
        return cls(*args, **{k: v.copy() if isinstance(v, np.ndarray) else v for k, v in fields.items()})

    def write(window: Any, name: str, value: Any = _DELETED) -> None:
        if value is _DELETED:
            raise AttributeError(f"{cls.__name__}.{name} cannot be deleted while the component is in a world")
        row = rows[id(window)] if slotted else window._row
        try:
            checked = checks[name](value)
            if name in vectors:
                start, size = vectors[name]
                views.before_assignment(start + row * size, value)
            cells[name][row] = checked
        except (TypeError, ValueError) as error:
            table.refuse(name, value, error)

    def assign(window: Any, name: str, value: Any) -> None:
        if name in cells and not own_rules:
            write(window, name, value)
        elif name in cells or hasattr(cls, name) or name in getattr(window, "__dict__", ()):
            if name not in cells:
                table.note_attributes()
            cls.__setattr__(window, name, value)  # type: ignore[call-arg]
        else:
            raise EngineError(f"{cls.__name__} has no field {name!r}: {suggest(name, table.kinds)}")

    def reduce(window: Any, _: int) -> Any:
        row = table.row_of_window(window)
        return rebuild, (cls, {name: table.value(name, row) for name in table.kinds} | extras_of(window))

    def deep_copy(window: Any, copies: dict[int, Any]) -> Any:
        if COMPONENTS in copies:  # a checkpoint's, which has met it in a container that `copy_of` does not look into
            return copies[COMPONENTS](window)
        return rebuild(cls, copy.deepcopy(reduce(window, 0)[1][1], copies))

    def field(name: str) -> Any:
        reader = _reader(table, name, as_property=slotted or own_rules)
        if isinstance(reader, property):
            return reader.setter(lambda window, value: write(window, name, value))
        return reader

    table.cells = Cells(table.kinds, table.arrays, write, rows if slotted else None)
    members = {name: field(name) for name in cells} | _comparisons(table)
    members |= {
        "__slots__": (),
        "__qualname__": cls.__qualname__,
        "__module__": cls.__module__,
        "__new__": new,
        "__setattr__": assign,
        "_assign": assign,
        "_cells": table.cells,
        "__reduce_ex__": reduce,
        "__deepcopy__": vars(cls).get("__deepcopy__", deep_copy),
        "_declared_type": cls,
    }
    made: type = _metaclass(type(cls))(cls.__name__, (cls,), members)
    for name in cells:
        if descriptor := table.cells.descriptor(made, name):
            setattr(made, name, descriptor)
    if not own_rules:
        made.__setattr__ = setter_of(made)  # type: ignore[method-assign, assignment]
    return made


def initial_attributes(window: Any) -> None:
    """Give a component the attributes that its `__post_init__` makes from its present fields."""
    cls = window._declared_type
    given = {field.name: getattr(window, field.name) for field in dataclasses.fields(cls) if field.init}
    fill(window, extras_of(type(window)(**given)))
