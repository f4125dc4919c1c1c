"""The kinds of dataclass field, and how each is checked and kept in a column."""

import copy
import dataclasses
import enum
import functools
import hashlib
import math
import operator
import sys
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from engine.ecs.assets import Assets
from engine.ecs.views import without_views
from engine.errors import EngineError

NAMES: dict[int, str] = {0: ""}  # by their codes


@functools.cache
def code(name: str) -> int:
    """The number that stands for `name` in a `Name` column. It is the same in every process."""
    if not name:
        return 0
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7], "little")
    NAMES.setdefault(number, sys.intern(name) if type(name) is str else name)  # which a dict then finds sooner
    return number


def known_names() -> list[str]:
    """Every name that has been given a number in this process."""
    return list(NAMES.values())


def name_of(number: int) -> str:
    """The name behind a number from a `Name` column."""
    return NAMES[number]


class Kind:
    """Any Python object, kept as it is. Subclasses keep numbers."""

    dtype: Any = object
    shape: tuple[int, ...] = ()

    def one(self, value: Any) -> Any:
        """`value` as the column holds it. Raises TypeError or ValueError if it does not fit."""
        if isinstance(value, float) and value != value:
            raise ValueError("it must not be NaN; use None for a number that is not there")
        return without_views(value)

    def many(self, value: Any, count: int) -> Any:
        """One value for all of `count` rows, or one for each."""
        return np.fromiter((copy.deepcopy(value) for _ in range(count)), object, count)


class Single(Kind):
    """An object that is no collection, such as text or an enum. A sequence in a batch has one for each entity."""

    def many(self, value: Any, count: int) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            return super().many(value, count)
        if len(value) != count:
            raise ValueError(f"it must be one value or {count} of them")
        return np.fromiter(
            map(copy.deepcopy, value.tolist() if isinstance(value, np.ndarray) else value), object, count
        )


class Number(Kind):
    def __init__(self, dtype: Any, convert: Callable[[Any], Any]) -> None:
        self.dtype, self.convert = dtype, convert

    def one(self, value: Any) -> Any:
        if isinstance(value, str) or value != value:
            raise ValueError("it must be a number")
        return self.convert(value)

    def many(self, value: Any, count: int) -> Any:
        if np.ndim(value) == 0:
            return self.one(value)
        column = np.asarray(value).astype(self.dtype, casting="same_kind", copy=False)
        if column.shape != (count,) or np.isnan(column).any():
            raise ValueError(f"it must be one number or {count} of them, with no NaN")
        return column


class Bounded(Number):
    """A number that may not be infinite."""

    def __init__(self) -> None:
        super().__init__(np.float64, float)

    def one(self, value: Any) -> Any:
        if math.isinf(number := super().one(value)):
            raise ValueError("it must be finite")
        return number

    def many(self, value: Any, count: int) -> Any:
        if np.isinf(column := super().many(value, count)).any():
            raise ValueError("it must be finite")
        return column


def _whole(value: Any) -> int:
    if not -(1 << 63) <= (number := operator.index(value)) < 1 << 63:
        raise ValueError("an int field has 64 bits and a sign; for a larger number, subtract 2**64 or keep 63 bits")
    return number


class Id(Number):
    """An entity's id."""

    def __init__(self) -> None:
        super().__init__(np.int64, _whole)


class Vector(Kind):
    dtype = np.float64

    def __init__(self, size: int) -> None:
        self.shape = (size,)

    def one(self, value: Any) -> Any:
        numbers = value.tolist() if isinstance(value, np.ndarray) else value
        try:
            if len(numbers) == self.shape[0] and math.isfinite(sum(numbers)):  # portable: ignore
                return value
        except TypeError:
            pass
        raise ValueError(f"it must be {self.shape[0]} finite numbers (no NaN)")

    def many(self, value: Any, count: int) -> Any:
        if np.ndim(value) < 2:
            return self.one(value)
        column = np.asarray(value, np.float64)
        if column.shape != (count, *self.shape) or not np.isfinite(column).all():
            raise ValueError(f"it must be {count} rows of {self.shape[0]} finite numbers (no NaN)")
        return column


class Size(Vector):
    """A vector for which one number stands for all of its parts."""

    def one(self, value: Any) -> Any:
        return super().one((value,) * self.shape[0] if isinstance(value, int | float | np.number) else value)


_SQUARABLE = 1e150  # the square of a much larger number is not finite


class Rotation(Vector):
    def one(self, value: Any) -> Any:
        x, y, z, w = super().one(value)
        if (largest := max(abs(x), abs(y), abs(z), abs(w))) > _SQUARABLE:
            return self.one(np.divide(value, largest))
        size = math.sqrt(x * x + y * y + z * z + w * w)
        if size < 1e-9:
            raise ValueError("a rotation cannot be all zeros; no rotation is (0, 0, 0, 1)")
        return value if abs(size - 1) < 1e-6 else np.divide(value, size)

    def many(self, value: Any, count: int) -> Any:
        column = super().many(value, count)
        if (largest := np.abs(column)).max(initial=0) > _SQUARABLE:
            column = column / np.maximum(largest.max(axis=-1, keepdims=True), 1)
        size = np.linalg.norm(column, axis=-1, keepdims=True)
        if (size < 1e-9).any():
            raise ValueError("a rotation cannot be all zeros; no rotation is (0, 0, 0, 1)")
        return column / size


@functools.lru_cache(4096)
def parse_color(text: str) -> tuple[float, ...]:
    from PIL import ImageColor

    return tuple(part / 255 for part in (*ImageColor.getrgb(text.strip()), 255)[:4])


def rgba(color: Any) -> tuple[float, ...]:
    """A `Color` as four numbers."""
    if isinstance(color, str):
        return parse_color(color)
    if len(color) not in (3, 4):
        raise ValueError("a colour is '#rrggbb', a name such as 'teal', or 3 or 4 numbers")
    return (*color, 1.0)[:4]


class Paint(Vector):
    def one(self, value: Any) -> Any:
        return super().one(rgba(value))

    def many(self, value: Any, count: int) -> Any:
        if np.ndim(value) == 2 and np.shape(value)[1] == 3:
            value = np.column_stack([value, np.ones(len(value))])
        return super().many(value, count)


class Label(Kind):
    """Text from a small set, kept as its `code`. `check` may refuse a name by raising EngineError."""

    dtype = np.int64

    def __init__(self, check: Callable[[str], object] | None = None) -> None:
        self.check = check
        self.check_once: Callable[[str], object] = self.one

    def for_world(self, assets: Assets) -> "Label":
        """One whose check goes by a world's own files, wherever it is called from."""
        if (check := self.check) is None:
            return self

        def check_within(name: str) -> object:
            with assets:
                return check(name)

        own = copy.copy(self)
        own.check = check_within
        own.check_once = functools.cache(own.one)  # for machine code
        return own

    def one(self, value: Any) -> Any:
        if not isinstance(value, str):
            value = value.__fspath__() if hasattr(value, "__fspath__") else None
        if value is None:
            raise TypeError("it must be text")
        if self.check:
            self.check(value)
        return code(value)

    def many(self, value: Any, count: int) -> Any:
        if np.ndim(value) == 0:
            return self.one(value)
        if len(value) != count:
            raise ValueError(f"it must be one name or {count} of them")
        return np.array([self.one(str(name)) for name in value], np.int64)


# A vector is given as any sequence of numbers and, once spawned, read as a numpy view: hence Any.
Vec2 = Annotated[Any, Vector(2)]  # a field of two numbers
Vec3 = Annotated[Any, Vector(3)]  # a field of three numbers, such as a position
Size2 = Annotated[Any, Size(2)]  # a width and a height, or one number for both
Size3 = Annotated[Any, Size(3)]  # three sizes, or one number for all
Vec4 = Annotated[Any, Vector(4)]  # a field of four numbers
Quat = Annotated[Any, Rotation(4)]  # a rotation, as a quaternion in the order xyzw
Color = Annotated[Any, Paint(4)]  # "#rrggbb", "#rrggbbaa", a CSS name, or 3 or 4 numbers from 0 to 1
Name = Annotated[str, Label()]  # a short text that lies in a column, as its `code`
Entity = Annotated[int, Id()]  # a field that holds an entity's id, or `NOBODY`
Finite = Annotated[float, Bounded()]

_NUMBERS = {
    float: Number(np.float64, float),
    int: Number(np.int64, _whole),
    bool: Number(np.bool_, bool),
}


def _annotations(cls: type) -> dict[str, Any]:
    """The dataclass's fields and their types. A type that cannot be found counts as Any."""
    unknown: dict[str, Any] = {cls.__name__: cls}
    while True:
        try:
            hints = typing.get_type_hints(cls, localns=unknown, include_extras=True)
            return {field.name: hints[field.name] for field in dataclasses.fields(cls)}
        except NameError as error:
            unknown[str(error.name)] = Any


annotations: Callable[[type], dict[str, Any]] = functools.cache(_annotations)


def kind_of(annotation: Any) -> Kind:
    marks = [mark for mark in getattr(annotation, "__metadata__", ()) if isinstance(mark, Kind)]
    if marks:
        return marks[-1]
    if typing.get_origin(annotation) is Annotated:
        annotation = annotation.__origin__
    return _NUMBERS.get(annotation) or (Single() if _is_single(annotation) else Kind())


def _is_single(annotation: Any) -> bool:
    origin = typing.get_origin(annotation)
    if origin in (typing.Union, types.UnionType):
        return all(map(_is_single, typing.get_args(annotation)))
    if origin is Annotated:
        return _is_single(annotation.__origin__)
    if origin is typing.Literal or dataclasses.is_dataclass(annotation):
        return True
    return isinstance(annotation, type) and issubclass(
        annotation, str | bytes | int | float | enum.Enum | types.NoneType
    )


def kinds(cls: type) -> dict[str, Kind]:
    if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
        advice = f"give its class, {type(cls).__name__}" if dataclasses.is_dataclass(cls) else "make it a @dataclass"
        raise EngineError(f"{cls!r:.80} is not a component type: {advice}")
    return _kinds(cls)


_kinds: Callable[[type], dict[str, Kind]] = functools.cache(
    lambda cls: {name: kind_of(annotation) for name, annotation in annotations(cls).items()}
)
