"""Plain data to and from what MessagePack can hold, with every type, order and shared object kept.

None, booleans, numbers, text, bytes and arrays stand for themselves. Anything else is a list that starts with a tag.
"""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import pathlib
import uuid
from collections.abc import Callable, Collection
from typing import Any

import msgspec
import numpy as np

from engine.ecs.copying import copy_of
from engine.ecs.stored import field_names, find_type, migrated, stored_name, version_of
from engine.kernel import Array

_ARRAY = 1  # the MessagePack extension that holds a numpy array
_ARRAY_KINDS = "biufcSUMm"  # numpy's letters for numbers, text and times
_ARRAYS = msgspec.msgpack.Decoder(tuple[str, list[int], bytearray])
_ATOMS = frozenset([type(None), bool, float, str, bytes])
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": collections.Counter, "OrderedDict": collections.OrderedDict}
_FACTORIES: dict[str, Any] = {"None": None} | {cls.__name__: cls for cls in (int, float, bool, str, list, dict, set)}

# For each type that is stored as a few atoms: how to take it apart, and how to make it again.
_SIMPLE: dict[type, tuple[Callable[[Any], tuple[Any, ...]], Callable[..., Any]]] = {
    int: (lambda value: (hex(value),), lambda text: int(text, 16)),  # only those too wide for 64 bits
    complex: (lambda value: (value.real, value.imag), complex),
    range: (lambda value: (value.start, value.stop, value.step), range),
    fractions.Fraction: (lambda value: (hex(value.numerator), hex(value.denominator)),
                         lambda top, bottom: fractions.Fraction(int(top, 16), int(bottom, 16))),
    decimal.Decimal: (lambda value: (str(value),), decimal.Decimal),
    uuid.UUID: (lambda value: (str(value),), uuid.UUID),
    datetime.datetime: (lambda value: (value.isoformat(),), datetime.datetime.fromisoformat),
    datetime.date: (lambda value: (value.isoformat(),), datetime.date.fromisoformat),
    datetime.time: (lambda value: (value.isoformat(),), datetime.time.fromisoformat),
    datetime.timedelta: (lambda value: (value.days, value.seconds, value.microseconds), datetime.timedelta),
    pathlib.Path: (lambda value: (value.as_posix(),), pathlib.Path),
}  # fmt: skip
_MAKERS = {cls.__name__: make for cls, (_, make) in _SIMPLE.items()}


class NotPlainData(TypeError):
    """A value could not come back from a snapshot as it went in."""


def _pack_array(array: Array) -> msgspec.msgpack.Ext:
    return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode((array.dtype.str, array.shape, array.tobytes())))


def _unpack_array(_: int, data: memoryview) -> Array:
    dtype, shape, raw = _ARRAYS.decode(data)
    return np.frombuffer(raw, dtype).reshape(shape)


def pack(encoded: Any) -> bytes:
    return msgspec.msgpack.encode(encoded, enc_hook=_pack_array)


def unpack(data: bytes) -> Any:
    return msgspec.msgpack.decode(data, ext_hook=_unpack_array)


def fill(instance: object, values: dict[str, Any]) -> None:
    """Set attributes without running any of the class's code."""
    for name, value in values.items():
        object.__setattr__(instance, name, value)


def rebuild(cls: type, values: dict[str, Any]) -> Any:
    """An instance of the dataclass with these values, made without running any of its code."""
    instance: Any = object.__new__(cls)
    fill(instance, values)
    return instance


def _extras(record: Any, fields: Collection[str]) -> dict[str, Any]:
    """Attributes that are not fields, such as those that `__post_init__` sets. A cached property is not state."""
    own, cls = getattr(record, "__dict__", ()), type(record)
    if len(own) <= len(fields) or hasattr(cls, "_declared_type"):
        return {}
    cached = functools.cached_property
    return {name: own[name] for name in own if name not in fields and not isinstance(getattr(cls, name, 0), cached)}


class Encoder:
    """With `sharing`, an object that is met twice comes back as one. A hash goes without, so that it tells values."""

    def __init__(self, sharing: bool = True, on_view: Callable[[Array], None] = lambda view: None) -> None:
        self.sharing, self.on_view = sharing, on_view
        self._numbers: dict[int, tuple[int, object]] = {}  # by id(); holding the object keeps its id its own

    def encode(self, value: Any) -> Any:
        cls = type(value)
        if cls in _ATOMS or (cls is int and -(1 << 63) <= value < 1 << 63):
            return value
        if cls is tuple:
            return ["tuple", *map(self.encode, value)]
        if (fixed := self._immutable(value)) is not None:
            return fixed
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)][0]]
        self._numbers[id(value)] = len(self._numbers), value
        encoded = self._mutable(value)
        if not self.sharing:
            self._numbers.popitem()  # it was listed only in case it holds itself
        return encoded

    def attempt(self, value: Any) -> Any:
        """As `encode`, but one that fails leaves no trace in the numbering of shared objects."""
        before = len(self._numbers)
        try:
            return self.encode(value)
        except NotPlainData:
            while len(self._numbers) > before:
                self._numbers.popitem()
            raise

    def _immutable(self, value: Any) -> Any:
        cls = pathlib.Path if isinstance(value, pathlib.Path) else type(value)
        if cls in _SIMPLE:
            return [cls.__name__, *_SIMPLE[cls][0](value)]
        if isinstance(value, np.generic) and value.dtype.kind in _ARRAY_KINDS:
            plain = not self.sharing and cls in (np.float64, np.int64, np.bool_)  # to a hash, these are Python's own
            return value.item() if plain else ["scalar", np.asarray(value)]
        if isinstance(value, enum.Enum):
            return ["enum", stored_name(cls), self.encode(value.value)]
        if cls is frozenset:
            return ["frozenset", *self._members(value)]
        if isinstance(value, tuple | msgspec.Struct) and (names := field_names(cls)) is not None:
            return ["named", stored_name(cls), version_of(cls), {n: self.encode(getattr(value, n)) for n in names}]
        return None

    def _mutable(self, value: Any) -> Any:
        cls = type(value)
        if cls is list:
            return ["list", *map(self.encode, value)]
        if _MAPPINGS.get(cls.__name__) is cls:
            return [cls.__name__, *self._items(value)]
        if cls is np.ndarray and value.dtype.kind in _ARRAY_KINDS:
            if value.base is not None:
                self.on_view(value)
            return value
        if cls is np.ndarray and value.dtype == object:
            return ["objects", list(value.shape), *map(self.encode, value.flat)]
        if cls is set:
            return ["set", *self._members(value)]
        if cls is bytearray:
            return ["bytearray", bytes(value)]
        if cls is collections.deque:
            return ["deque", value.maxlen, *map(self.encode, value)]
        if cls is collections.defaultdict and value.default_factory in _FACTORIES.values():
            return ["defaultdict", getattr(value.default_factory, "__name__", "None"), *self._items(value)]
        cls = getattr(cls, "_declared_type", cls)
        if (names := field_names(cls)) is None:
            raise NotPlainData(f"{cls.__name__} is not plain data")
        fields = {name: self.encode(getattr(value, name)) for name in names}
        return ["record", stored_name(cls), version_of(cls), fields, self._attributes(_extras(value, names))]

    def _attributes(self, extras: dict[str, Any]) -> Any:
        """None stands for some that are not plain data, which only the class's own `__post_init__` can make again."""
        try:
            return self.attempt(tuple(extras.items())) if extras else []
        except NotPlainData:
            return None

    def _items(self, mapping: dict[Any, Any]) -> list[Any]:
        return [self.encode(part) for item in mapping.items() for part in item]

    def _members(self, members: Collection[Any]) -> list[Any]:
        """In an order that does not depend on the process, as a set's own does."""
        ordered = sorted(members, key=lambda member: pack(Encoder(sharing=False).encode(member)))
        return list(map(self.encode, ordered))


class Decoder:
    """`known` gives the classes to prefer, by stored name. `others` are the names that the same save holds."""

    def __init__(self, known: dict[str, type], others: Collection[str] = ()) -> None:
        self.known, self.others = dict(known), others
        self._shared: list[Any] = []

    def type_named(self, name: str, fields: Collection[str]) -> type:
        if name not in self.known:
            self.known[name] = find_type(name, fields, self.others)
        return self.known[name]

    def decode(self, encoded: Any) -> Any:
        if type(encoded) is not list:
            return self._keep(encoded) if type(encoded) is np.ndarray else encoded
        tag, *parts = encoded
        if tag in _MAKERS:
            return _MAKERS[tag](*parts)
        if tag in _MAPPINGS:
            return self._mapping(_MAPPINGS[tag](), parts)
        match tag:
            case "tuple":
                return tuple(map(self.decode, parts))
            case "list":
                return self._sequence([], parts)
            case "record":
                return self._record(*parts)
            case "same":
                return self._shared[parts[0]]
            case "scalar":
                return parts[0][()]
            case "enum":
                return self.type_named(parts[0], ())(self.decode(parts[1]))
            case "named":
                cls = self.type_named(parts[0], parts[2])
                return cls(**migrated(cls, self._fields(parts[2]), parts[1]))
            case "frozenset":
                return frozenset(map(self.decode, parts))
            case "set":
                (members := self._keep(set())).update(map(self.decode, parts))
                return members
            case "bytearray":
                return self._keep(bytearray(memoryview(parts[0])))
            case "deque":
                return self._sequence(collections.deque(maxlen=parts[0]), parts[1:])
            case "defaultdict":
                return self._mapping(collections.defaultdict(_FACTORIES[parts[0]]), parts[1:])
            case "objects":
                array = self._keep(np.empty(len(parts) - 1, object).reshape(parts[0]))
                for index, part in zip(np.ndindex(array.shape), parts[1:]):
                    array[index] = self.decode(part)
                return array
        raise ValueError(f"it holds a value of the unknown kind {tag!r}")

    def _keep(self, value: Any) -> Any:
        self._shared.append(value)
        return value

    def _sequence(self, sequence: Any, parts: list[Any]) -> Any:
        self._keep(sequence).extend(map(self.decode, parts))
        return sequence

    def _mapping(self, mapping: dict[Any, Any], parts: list[Any]) -> Any:
        self._keep(mapping)
        for encoded_key, encoded_value in zip(parts[::2], parts[1::2], strict=True):
            key = self.decode(encoded_key)
            mapping[key] = self.decode(encoded_value)
        return mapping

    def _fields(self, encoded: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(part) for name, part in encoded.items()}

    def _record(self, name: str, version: int, encoded: dict[str, Any], extras: Any) -> Any:
        cls = self.type_named(name, encoded)
        record = self._keep(object.__new__(cls))
        fields = migrated(cls, self._fields(encoded), version)
        if extras is None and dataclasses.is_dataclass(cls):
            given = {field.name: fields[field.name] for field in dataclasses.fields(cls) if field.init}
            fill(record, vars(cls(**copy_of(given, {}))))
        elif extras:
            fill(record, dict(self.decode(extras)))
        fill(record, fields)
        return record
