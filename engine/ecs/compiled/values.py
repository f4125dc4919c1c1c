"""What an expression is while its function is being compiled. Fields named for parts hold LLVM's values."""

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.fields import code

DOUBLE = ir.DoubleType()
WORD = ir.IntType(64)
BYTE = ir.IntType(8)
BIT = ir.IntType(1)
POINTER = ir.PointerType()
TRUE, FALSE = BIT(1), BIT(0)
FLOAT, INT, BOOL, INT_ENUM, FLAG, NONE, UNREADABLE = range(7)  # a Number's kinds
WIDE = BYTE(0)
NARROW_TYPES = [np.dtype(name) for name in ("f4", "i1", "i2", "i4", "u1", "u2", "u4")]
UNSET, SET, IS_NONE = range(3)  # a Maybe's states
EXACT = float(1 << 53)  # a whole number below this is a float exactly
UNKNOWN: Any = object()
Getter = Callable[[Any], Any]  # from the system that is running, to a Python object


class Unsupported(Exception):
    """Python must take over here. With a reason, the maker is told; without, it is all in the normal course."""

    def __init__(self, reason: str = "") -> None:
        self.reason = reason


@dataclass(eq=False)
class Value:
    """Two values of one `shape` can meet in one variable, where their `parts` are merged."""

    def shape(self) -> object:
        return self

    def parts(self) -> list[Any]:
        return []

    def rebuilt(self, parts: Iterator[Any]) -> "Value":
        return self


@dataclass(eq=False)
class Number(Value):
    """A float, an int, a bool or None, held as a float beside its kind. LLVM drops the kind where it is fixed.

    `numpy` says whether it is one of numpy's own scalars, and `narrow` which of `NARROW_TYPES`, from 1, if any.
    """

    value: Any
    kind: Any
    constant: Any = UNKNOWN
    numpy: Any = field(default_factory=lambda: FALSE)
    narrow: Any = field(default_factory=lambda: WIDE)

    def shape(self) -> object:
        return Number

    def parts(self) -> list[Any]:
        return [self.value, self.kind, self.numpy, self.narrow]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        return Number(next(parts), next(parts), UNKNOWN, next(parts), next(parts))


@dataclass(eq=False)
class Text(Value):
    """A string, as its number in a `Name` column."""

    code: Any
    constant: Any = UNKNOWN
    get: Getter | None = None

    def shape(self) -> object:
        return Text

    def parts(self) -> list[Any]:
        return [self.code]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        return Text(next(parts))


@dataclass(eq=False)
class Vector(Value):
    """A short array of floats. As in numpy, several can share memory."""

    pointer: Any
    length: int
    base: Any  # the start of the memory that it lies in
    depth: Any  # how many loops were open when that memory was taken; their next turn uses it again
    step: int = 1
    scratch: bool = False  # whether it is surely the function's own, so that a write to it needs no undoing
    cut: Any = field(default_factory=lambda: FALSE)  # whether it is a slice of another

    def shape(self) -> object:
        return Vector, self.length, self.step

    def parts(self) -> list[Any]:
        return [self.pointer, self.base, self.depth, self.cut]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        return Vector(next(parts), self.length, next(parts), next(parts), self.step, cut=next(parts))


@dataclass(eq=False)
class Items(Value):
    """A tuple, a list, or a short array of ints or bools. None of them can be written to."""

    items: list[Value]
    type: str = "tuple"

    def shape(self) -> object:
        return self.type, *(item.shape() for item in self.items)

    def parts(self) -> list[Any]:
        return [part for item in self.items for part in item.parts()]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        return Items([item.rebuilt(parts) for item in self.items], self.type)


@dataclass(eq=False)
class Table(Value):
    """Any other array of numbers."""

    pointer: Any
    sizes: list[Any]
    strides: list[Any]  # in bytes
    dtype: Any
    writeable: bool
    last_size: int | None  # given if each of its innermost rows is short and has no gaps


@dataclass(eq=False)
class Component(Value):
    type: type
    row: Any

    def shape(self) -> object:
        return Component, self.type

    def parts(self) -> list[Any]:
        return [self.row]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        return replace(self, row=next(parts))


@dataclass(eq=False)
class Outside(Value):
    """A Python object. `sample` is what it was when the function was compiled; without `get`, it never changes."""

    sample: Any
    get: Getter | None = None


@dataclass(eq=False)
class Choice(Value):
    """One of several Python objects."""

    index: Any
    options: list[Outside]


@dataclass(eq=False)
class Method(Value):
    owner: Value
    name: str
    function: Any = None  # unless the owner is of a built-in type


@dataclass(eq=False)
class Series(Value):
    """Something to loop over, whose length is known only when it runs."""

    count: Any
    item: Callable[[Any], Value]
    is_iterator: bool = False


@dataclass(eq=False)
class Lazy(Value):
    """An iterator of a fixed length, such as `zip` gives. Each item is read from its `sources` in its turn."""

    count: int
    item: Callable[[int], Value]
    sources: list[Value]


@dataclass(eq=False)
class Maybe(Value):
    """A variable that holds `value` on some paths only. On the others it is None, unset or of another shape."""

    value: Value
    state: Any


def kind_of(value: object) -> int | None:
    """The kind of Number that can stand for a Python object."""
    if isinstance(value, enum.Enum) and isinstance(value, int):
        return FLAG if isinstance(value, enum.Flag) else INT_ENUM
    return _KINDS.get(type(value))


_KINDS = {float: FLOAT, np.float64: FLOAT, int: INT, np.int64: INT, bool: BOOL, np.bool_: BOOL, type(None): NONE}


def is_iterator(value: Value) -> bool:
    return isinstance(value, Lazy) or (isinstance(value, Series) and value.is_iterator)


def vectors_in(value: Value) -> Iterator[Vector]:
    if isinstance(value, Vector):
        yield value
    elif isinstance(value, Maybe):
        yield from vectors_in(value.value)
    elif isinstance(value, Items | Lazy):
        for inner in value.items if isinstance(value, Items) else value.sources:
            yield from vectors_in(inner)


def constant(value: Any) -> Value:
    if isinstance(value, str) and not isinstance(value, enum.Enum):
        return Text(WORD(code(value)), value)
    if type(value) is tuple:
        return Items([constant(item) for item in value])
    if (kind := kind_of(value)) is None:
        return Outside(value)
    if kind != FLOAT and abs(value or 0) >= EXACT:
        raise Unsupported("a whole number passes 2 ** 53")
    return Number(
        DOUBLE(float(value) if value is not None else 0.0), BYTE(kind), value, BIT(isinstance(value, np.generic))
    )


def constant_of(value: Value) -> Any:
    """The Python object that a value is sure to be, or UNKNOWN."""
    if isinstance(value, Items):
        found = tuple(map(constant_of, value.items))
        return UNKNOWN if value.type != "tuple" or any(item is UNKNOWN for item in found) else found
    if isinstance(value, Outside):
        return UNKNOWN if value.get else value.sample
    return getattr(value, "constant", UNKNOWN)


def describe(value: Value) -> str:
    if isinstance(value, Outside):
        return getattr(value.sample, "__qualname__", None) or f"a {type(value.sample).__name__}"
    if isinstance(value, Component | Items):
        return f"a {getattr(value.type, '__name__', value.type)}"
    if is_iterator(value):
        return "an iterator"
    return "an array" if isinstance(value, Table) else f"a {type(value).__name__.lower()}"
