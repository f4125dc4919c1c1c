"""Examples of what a Python object may be, from what is there now and from annotations.

They only choose what the machine code is made quick for. It still checks each object that it meets.
"""

import collections.abc
import contextlib
import dataclasses
import enum
import itertools
import types
import typing
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np

from engine.ecs import fields

SHORT = 4  # an array of up to this many numbers is a vector
NOTHING: Any = object()  # in place of a part of which there is no example
_MOST = 8
_LOOKED_AT = 32  # items of a container
_SIMPLEST = {float: 1.0, int: 5, bool: True, str: "a", bytes: b"a", type(None): None}
_MOST_DEPTH = 4


class Window(typing.NamedTuple):
    """Stands for any component of a type."""

    type: type


class AnyVector(tuple[float, ...]):
    """Stands for a vector that may be given as a tuple, a list or an array."""


def traits_of(array: Any) -> tuple[Any, int, bool, int | None]:
    """Its dtype, its axes, whether it can be written to, and its `Table.last_size`."""
    short = 0 < array.shape[-1] <= SHORT and array.strides[-1] == array.itemsize
    varies = array.ndim == 1 and array.dtype != np.float64  # such as a list of entities
    return array.dtype, array.ndim, array.flags.writeable, array.shape[-1] if short and not varies else None


def distinct(things: Iterable[Any]) -> list[Any]:
    """A few, of which no two are much alike."""
    found: dict[object, Any] = {}
    for thing in things:
        if thing is NOTHING:
            continue
        cls = type(thing)
        if hasattr(cls, "_declared_type"):
            thing = Window(cls._declared_type)
        if cls is np.ndarray and thing.ndim:
            found.setdefault(traits_of(thing), thing)
        elif isinstance(thing, tuple | list | dict):
            found.setdefault((cls, thing if isinstance(thing, Window) else min(len(thing), 5)), thing)
        else:
            found.setdefault(cls, thing)
    return list(found.values())[:_MOST]


def of_annotation(hint: Any, depth: int = _MOST_DEPTH) -> list[Any]:
    if isinstance(kind := fields.kind_of(hint), fields.Vector):
        return [AnyVector([1.0] * kind.shape[0])]
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if depth == 0 or hint is None:
        return []
    if hint is Any:
        return []
    if origin is Annotated:
        return of_annotation(arguments[0], depth)
    if origin in (typing.Union, types.UnionType):
        choices = [of_annotation(one, depth) for one in arguments]
        return distinct(itertools.chain(*choices)) if all(choices) else []
    if origin is typing.Literal:
        return distinct(arguments)
    if origin is np.ndarray:
        dtype = next(iter(typing.get_args(arguments[1])), None)
        shape = [SHORT + 1] * (1 if ... in (sizes := typing.get_args(arguments[0])) else len(sizes) or 1)
        return [np.ones(shape, dtype)] if isinstance(dtype, type) and issubclass(dtype, np.generic) else []
    if isinstance(cls := origin or hint, type):
        return _of_class(cls, [of_annotation(one, depth - 1) for one in arguments], ... in arguments, depth)
    return []


def _of_class(cls: type, inner: list[list[Any]], open_ended: bool, depth: int) -> list[Any]:
    if cls in _SIMPLEST:
        return [_SIMPLEST[cls]]
    if issubclass(cls, enum.Enum):
        return list(cls)[:1]
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return [tuple.__new__(cls, [NOTHING] * len(cls._fields))]
    if cls is tuple and not open_ended:
        return [tuple(one[0] for one in inner)] if inner and all(inner) else []
    with contextlib.suppress(TypeError):  # an example may not be hashable
        if issubclass(cls, dict) and cls.__module__ in ("builtins", "collections"):
            return [dict(zip(*inner)) if len(inner) == 2 else {}]
        if cls in (list, tuple, set, frozenset, collections.deque):
            return [cls((inner[0] if inner else []) * (SHORT + 1))]
        if cls is not object and cls.__new__ is object.__new__ and not hasattr(cls, "__del__"):
            family = [cls, *(one for one in cls.__subclasses__() if "_declared_type" not in vars(one))]
            return [object.__new__(one) for one in family[:_MOST]]
    return []


def of_items(examples: Iterable[Any], *, values: bool = False) -> list[Any]:
    """Of what a loop over them gives, or with `values` of what an index gives."""
    found: list[Any] = []
    for one in examples:
        if values and isinstance(one, collections.Counter):
            found.append(1)
        if values and isinstance(one, collections.defaultdict) and one.default_factory in (list, set, int, float):
            found.append(one.default_factory())
        if values and isinstance(one, dict):
            one = one.values()
        is_built_in = type(one).__module__ in ("builtins", "collections", "numpy") or isinstance(one, tuple)
        if (
            is_built_in
            and isinstance(one, collections.abc.Collection)
            and not (isinstance(one, np.ndarray) and one.ndim == 0)
        ):
            found += itertools.islice(one, _LOOKED_AT)
    return distinct(found)


def of_attribute(examples: Iterable[Any], name: str) -> list[Any]:
    """The name must be that of plain data."""
    met, declared = [], []
    for one in examples:
        from_annotation = of_annotation(annotation_of(one.type if isinstance(one, Window) else type(one), name))
        declared += from_annotation
        if name in getattr(one, "__dataclass_fields__", ()) and getattr(one, "__dict__", None) == {}:
            continue  # it only stands for its class, whose default says little
        with contextlib.suppress(AttributeError):
            met.append(object.__getattribute__(one, name))
    return joined(met, declared)


def joined(met: list[Any], declared: list[Any]) -> list[Any]:
    """Where something has been met, an annotation adds only the classes that have not."""
    met = distinct(met)
    if any(one is not None for one in met) and any(isinstance(one, AnyVector) for one in declared):
        return met
    full = {type(one) for one in met if not (isinstance(one, list | dict | set | collections.deque) and not one)}
    windows = {one.type for one in met if isinstance(one, Window)}
    return distinct(met + [one for one in declared if type(one) not in full | windows])


def annotation_of(cls: type, name: str) -> Any:
    if dataclasses.is_dataclass(cls):
        return fields.annotations(cls).get(name)
    with contextlib.suppress(NameError, TypeError):
        return typing.get_type_hints(cls, include_extras=True).get(name)
    return None


def short_length(examples: list[Any], most: int = SHORT) -> int | None:
    """The one length of them all, if they are short sequences of numbers."""
    sequences = [one for one in examples if one is not None]
    if any(getattr(one, "ndim", 1) == 0 for one in sequences):
        return None
    if not all(isinstance(one, tuple | list | np.ndarray) and np.ndim(one[:1]) == 1 for one in sequences):
        return None
    lengths = {len(one) for one in sequences}
    return lengths.pop() if len(lengths) == 1 and 0 < max(lengths) <= most else None
