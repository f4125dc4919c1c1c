"""What an expression is while its function is being compiled. Fields named for parts hold LLVM's values."""

import ast
import enum
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir

from engine.ecs.fields import code
from engine.ecs.runtime.layout import BOOL, FLAG, FLOAT, INT, INT_ENUM, NONE

DOUBLE = ir.DoubleType()
WORD = ir.IntType(64)
BYTE = ir.IntType(8)
BIT = ir.IntType(1)
POINTER = ir.PointerType()
TRUE, FALSE = BIT(1), BIT(0)
NULL = WORD(0)
WIDE = BYTE(0)
NO_EXCESS = ir.IntType(128)(0)
NARROW_TYPES = [np.dtype(name) for name in ("f4", "i1", "i2", "i4", "u1", "u2", "u4")]
UNSET, SET, IS_NONE = range(3)  # a Maybe's states
UNKNOWN: Any = object()


class Unsupported(Exception):
    """Python must take over here. Without a reason it is all in the normal course, as when an error is raised.

    If an entity does get here, the function is compiled again with the `lesson`, if there is one.
    """

    def __init__(self, reason: str = "", lesson: str = "") -> None:
        self.reason = reason
        self.lesson = lesson


@dataclass(eq=False)
class Value:
    """Two values of one `shape` can meet in one variable, where their `parts` are merged."""

    def shape(self) -> object:
        return self

    def parts(self) -> list[Any]:
        return []

    def rebuilt(self, parts: Iterator[Any]) -> "Value":
        return self

    def absorb(self, others: list[Any]) -> None:
        """It has been rebuilt to stand for any of these, and takes over what is known of them all."""

    def inner(self) -> list["Value"]:
        """The values that it holds."""
        return []


@dataclass(eq=False)
class Number(Value):
    """A float, an int, a bool or None, beside its kind. LLVM drops the parts that turn out to be fixed or unused.

    Any has its `value` as a float. A whole one is `word` + `excess` * 2 ** 64. `numpy` says whether it is one of
    numpy's own scalars, and `narrow` which of `NARROW_TYPES`, from 1, if any. `origin` is the object that it was read
    from, or 0.
    """

    value: Any
    word: Any
    kind: Any
    numpy: Any = field(default_factory=lambda: FALSE)
    narrow: Any = field(default_factory=lambda: WIDE)
    origin: Any = field(default_factory=lambda: NULL)
    excess: Any = field(default_factory=lambda: NO_EXCESS)
    constant: Any = UNKNOWN

    def shape(self) -> object:
        return Number

    def parts(self) -> list[Any]:
        return [self.value, self.word, self.kind, self.numpy, self.narrow, self.origin, self.excess]

    def rebuilt(self, parts: Iterator[Any]) -> "Number":
        return Number(*(next(parts) for _ in range(7)))


@dataclass(eq=False)
class Text(Value):
    """A string, as its number in a `Name` column. One from outside has a `register`."""

    code: Any
    constant: Any = UNKNOWN
    register: int | None = None

    @property
    def is_only_a_code(self) -> bool:
        """Whether the string itself would have to be looked up."""
        return self.constant is UNKNOWN and self.register is None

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
    source: Any = field(default_factory=lambda: NULL)  # the array that it is, if Python has one
    field_of: tuple["Component", str] | None = None  # if it is surely a part of this one

    def shape(self) -> object:
        return Vector, self.length, self.step

    def parts(self) -> list[Any]:
        return [self.pointer, self.base, self.depth, self.cut, self.source]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        pointer, base, depth, cut, source = (next(parts) for _ in range(5))
        return Vector(pointer, self.length, base, depth, self.step, cut=cut, source=source)

    def absorb(self, others: list["Vector"]) -> None:
        self.scratch = all(other.scratch for other in others)


@dataclass(eq=False)
class Items(Value):
    """A tuple, a list, a range, or a short array of ints or bools, which is never written to.

    A list has the `sites` where it may have been made. If it proves to need an identity, those make real lists.
    """

    items: list[Value]
    type: str = "tuple"
    cls: Any = None  # of a named tuple
    sites: frozenset[Hashable] = frozenset()
    source: int | None = None  # the register of the tuple that it is

    def shape(self) -> object:
        return self.type, self.cls, *(item.shape() for item in self.items)

    def parts(self) -> list[Any]:
        return [part for item in self.items for part in item.parts()]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        return replace(self, items=[item.rebuilt(parts) for item in self.items], source=None)

    def absorb(self, others: list["Items"]) -> None:
        self.sites = self.sites.union(*(other.sites for other in others))
        for n, item in enumerate(self.items):
            item.absorb([other.items[n] for other in others])

    def inner(self) -> list[Value]:
        return self.items


@dataclass(eq=False)
class Instance(Items):
    """An instance of the dataclass `cls` that need not be made yet. Its items are its fields."""

    type: str = "record"
    depth: int = 0  # how many loops were open when it was made


@dataclass(eq=False)
class Table(Value):
    """Any other array of numbers."""

    pointer: Any
    sizes: list[Any]
    strides: list[Any]  # in bytes
    dtype: Any
    writeable: bool
    last_size: int | None  # given if each of its innermost rows is short and has no gaps
    source: Any = field(default_factory=lambda: NULL)  # the array that it is, or is a row of
    indices: list[Any] = field(default_factory=list)  # which row

    def shape(self) -> object:
        return Table, len(self.sizes), len(self.indices), self.dtype, self.writeable, self.last_size

    def parts(self) -> list[Any]:
        return [self.pointer, self.source, *self.sizes, *self.strides, *self.indices]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        pointer, source = next(parts), next(parts)
        sizes, strides, indices = ([next(parts) for _ in own] for own in (self.sizes, self.strides, self.indices))
        return replace(self, pointer=pointer, source=source, sizes=sizes, strides=strides, indices=indices)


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
    """A Python object that is the same for all entities, and is always of the class of `sample`.

    It is found before each run, and put in its `register`. Without one, it never changes. `hint` is its annotation.
    """

    sample: Any
    register: int | None = None
    hint: Any = None


@dataclass(eq=False)
class Object(Value):
    """Any Python object, by its address. `examples` suggest what it may be, and so what is worth checking for."""

    pointer: Any
    examples: list[Any] = field(default_factory=list)
    fresh: bool = False  # whether the function has surely made it itself

    def shape(self) -> object:
        return Object

    def parts(self) -> list[Any]:
        return [self.pointer]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        return Object(next(parts), self.examples)

    def absorb(self, others: list["Object"]) -> None:
        self.examples = list({id(one): one for other in others for one in other.examples}.values())
        self.fresh = all(other.fresh for other in others)


@dataclass(eq=False)
class Choice(Value):
    """One of several objects from outside."""

    index: Any
    options: list[Outside]


@dataclass(eq=False)
class Method(Value):
    owner: Value
    name: str
    function: Any = None  # if it is known, and is written in Python


@dataclass(eq=False)
class Closure(Value):
    """A lambda or a nested function, and the call in which it was defined."""

    tree: ast.FunctionDef
    frame: Any
    defaults: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class Generator(Value):
    """A generator expression that is being given to a call. Only its first iterable has been worked out."""

    element: ast.expr
    loops: list[ast.comprehension]
    first: Value
    frame: Any


@dataclass(eq=False)
class Series(Value):
    """Something to loop over, whose length is known only when it runs, or only by asking whether it `goes_on`."""

    count: Any
    item: Callable[[Any], Value]
    is_iterator: bool = False
    goes_on: Callable[[Any], Any] | None = None
    real: Callable[[], Value] | None = None  # gives the list that it stands for


@dataclass(eq=False)
class Lazy(Value):
    """An iterator of a fixed length, such as `zip` gives. Each item is read from its `sources` in its turn."""

    count: int
    item: Callable[[int], Value]
    sources: list[Value]

    def inner(self) -> list[Value]:
        return self.sources


@dataclass(eq=False)
class Maybe(Value):
    """A variable that holds `value` on some paths only. On the others it is None, unset or of another shape.

    `meetings` name the places where those paths met.
    """

    value: Value
    state: Any
    meetings: frozenset[Hashable] = frozenset()

    def shape(self) -> object:
        return Maybe, self.value.shape()

    def parts(self) -> list[Any]:
        return [self.state, *self.value.parts()]

    def rebuilt(self, parts: Iterator[Any]) -> Value:
        state = next(parts)
        return Maybe(self.value.rebuilt(parts), state, self.meetings)

    def absorb(self, others: list["Maybe"]) -> None:
        self.meetings = self.meetings.union(*(other.meetings for other in others))
        self.value.absorb([other.value for other in others])

    def inner(self) -> list[Value]:
        return [self.value]


def has_own_operators(cls: type) -> bool:
    """Whether a subclass of int has written a method that takes the place of one of int's."""
    own = [base for base in cls.__mro__ if base.__module__ not in ("builtins", "enum")]
    methods = [(name, one) for base in own for name, one in vars(base).items() if isinstance(one, FunctionType)]
    return any(name in _OPERATORS and one.__module__ != "enum" for name, one in methods)


def kind_of(value: object) -> int | None:
    """The kind of Number that can stand for a Python object."""
    if isinstance(value, int) and not -(1 << 63) <= value < 1 << 64:
        return None
    if isinstance(value, enum.Enum) and isinstance(value, int):
        return None if has_own_operators(type(value)) else FLAG if isinstance(value, enum.Flag) else INT_ENUM
    return _KINDS.get(type(value))


_OPERATORS = vars(int).keys() - {"__new__", "__repr__", "__format__", "__hash__"}
_KINDS = {float: FLOAT, np.float64: FLOAT, int: INT, np.int64: INT, bool: BOOL, np.bool_: BOOL, type(None): NONE}


def is_iterator(value: Value) -> bool:
    return isinstance(value, Lazy) or (isinstance(value, Series) and value.is_iterator)


def is_array(value: Value) -> bool:
    """Whether it is a short one."""
    return isinstance(value, Vector) or (isinstance(value, Items) and value.type == "array")


def is_sequence(value: Value) -> bool:
    return isinstance(value, Items) and not isinstance(value, Instance)


def all_within(value: Value) -> Iterator[Value]:
    yield value
    for inner in value.inner():
        yield from all_within(inner)


def vectors_in(value: Value) -> list[Vector]:
    return [inner for inner in all_within(value) if isinstance(inner, Vector)]


def constant(value: Any) -> Value:
    if type(value) is str:
        return Text(WORD(code(value)), value)
    if type(value) is tuple:
        return Items([constant(item) for item in value])
    if (kind := kind_of(value)) is None or kind in (INT_ENUM, FLAG):
        return Outside(value)
    whole = int(value) if kind in (INT, BOOL) else 0
    number = Number(DOUBLE(float(value or 0) if kind != FLOAT else float(value)), WORD(whole), BYTE(kind))
    if whole >= 1 << 63:
        number = replace(number, word=WORD(whole - (1 << 64)), excess=NO_EXCESS.type(1))
    return replace(number, numpy=BIT(isinstance(value, np.generic)), constant=value)


def constant_of(value: Value) -> Any:
    """The Python object that a value is sure to be, or UNKNOWN."""
    if isinstance(value, Items):
        found = tuple(map(constant_of, value.items))
        return UNKNOWN if value.type != "tuple" or value.cls or any(item is UNKNOWN for item in found) else found
    if isinstance(value, Outside):
        return value.sample if value.register is None else UNKNOWN
    return getattr(value, "constant", UNKNOWN)


def describe(value: Value) -> str:
    if isinstance(value, Outside):
        return getattr(value.sample, "__qualname__", None) or f"a {type(value.sample).__name__}"
    if isinstance(value, Object):
        return f"a {type(value.examples[0]).__name__}" if value.examples else "an object"
    if isinstance(value, Component | Items):
        cls = getattr(value, "cls", None) or value.type
        return f"a {getattr(cls, '__name__', cls)}"
    if is_iterator(value):
        return "an iterator"
    return "an array" if isinstance(value, Table) else f"a {type(value).__name__.lower()}"


THE_NONE = constant(None)
