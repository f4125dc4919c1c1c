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
import operator
import pathlib
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from engine.ecs.copying import copy_of
from engine.ecs.limits import MAX_UNSHARED, check_packed
from engine.ecs.stored import field_names, find_type, migrated, stored_name, version_of
from engine.kernel import Array

NOT_PLAIN = "<not plain>"
ENUM_VALUE, ENUM_NAME = "<value>", "<name>"  # the keys of an enum's member that is `Unresolved`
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
    check_packed(data)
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


def extras_of(record: Any) -> dict[str, Any]:
    """Attributes that are not fields, such as those that `__post_init__` sets. A cached property is not state."""
    own, cls = getattr(record, "__dict__", None), type(record)
    if not own or not (names := own.keys() - (field_names(cls) or ()) - {"_row", "__orig_class__"}):
        return {}
    cached = functools.cached_property
    return {name: own[name] for name in own if name in names and not isinstance(getattr(cls, name, 0), cached)}


class Unresolved(dict[str, Any]):
    """The fields of a stored record that could not be made, and why. The place where it is wanted may say more."""

    def __init__(self, fields: dict[str, Any], name: str = "", version: int = 1, problem: str = "") -> None:
        super().__init__(fields)
        self.name = name
        self.version = version
        self.problem = problem

    def __hash__(self) -> int:  # type: ignore[override]  # it may stand for an enum's member, in a set or as a key
        return id(self)


def _name_of_member(member: enum.Enum) -> str:
    """Flags are named as "A|B". It is empty for a value that has no name."""
    names = (member.name or "").split("|")
    return member.name if all(name in type(member).__members__ for name in names) else ""


def member_today(cls: type[enum.Enum], value: Any, name: str) -> enum.Enum:
    """It goes by its name, since `auto()` numbers members anew when one is added. Release 0.2 stored no name."""
    members: Mapping[str, Any] = cls.__members__
    missing = [part for part in name.split("|") if part not in members]
    if not missing:
        return functools.reduce(operator.or_, (members[part] for part in name.split("|")))
    if name and isinstance(value, int):  # whichever member has that number now may be another
        advice = f"keep the name as an alias of the member that takes its place, as in {missing[0]} = OTHER"
        raise ValueError(f"it holds {cls.__name__}.{missing[0]}, which the game no longer has; {advice}")
    return cls(value)


class Encoder:
    """With `sharing`, an object that is met twice comes back as one. A hash goes without, so that it tells values.

    `row_of` gives the row of a component that is in the world being saved, or else None. `holds_nan` is set when NaN
    is met.
    """

    def __init__(self, sharing: bool = True, row_of: Callable[[Any], int | None] = lambda component: None) -> None:
        self.sharing, self.row_of = sharing, row_of
        self.holds_nan = False
        self._numbers: dict[int, tuple[int, object]] = {}  # by id(); holding the object keeps its id its own

    def encode(self, value: Any) -> Any:
        cls = type(value)
        if cls in _ATOMS or (cls is int and -(1 << 63) <= value < 1 << 63):
            if value != value:
                self.holds_nan = True
            return value
        if cls is tuple:
            return ["tuple", *map(self.encode, value)]
        if (fixed := self._immutable(value)) is not None:
            return fixed
        if self.sharing and hasattr(cls, "_declared_type") and (row := self.row_of(value)) is not None:
            return ["component", stored_name(cls._declared_type), row]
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
            self.holds_nan |= value.dtype.kind == "f" and bool(value != value)
            plain = not self.sharing and cls in (np.float64, np.int64, np.bool_)  # to a hash, these are Python's own
            return value.item() if plain else ["scalar", np.asarray(value)]
        if isinstance(value, enum.Enum):
            encoded = ["enum", stored_name(cls), self.encode(value.value)]
            return [*encoded, _name_of_member(value)] if self.sharing else encoded
        if cls is Unresolved and ENUM_VALUE in value:
            return ["enum", value.name, self.encode(value[ENUM_VALUE]), value[ENUM_NAME]]
        if cls is frozenset:
            return ["frozenset", *self._members(value)]
        if isinstance(value, tuple | str | msgspec.Struct) and (names := field_names(cls)) is not None:
            return ["named", stored_name(cls), version_of(cls), {n: self.encode(getattr(value, n)) for n in names}]
        return None

    def _mutable(self, value: Any) -> Any:
        cls = type(value)
        if cls is list:
            return ["list", *map(self.encode, value)]
        if _MAPPINGS.get(cls.__name__) is cls:
            return [cls.__name__, *self._items(value)]
        if cls is np.ndarray and value.dtype.kind in _ARRAY_KINDS:
            if self.sharing and value.dtype.kind == "f" and np.isnan(value).any():
                self.holds_nan = True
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
        if cls is Unresolved:
            return ["record", value.name, value.version, {name: self.encode(one) for name, one in value.items()}, []]
        cls = getattr(cls, "_declared_type", cls)
        if (names := field_names(cls)) is None:
            raise NotPlainData(f"{cls.__name__} is not plain data")
        if not self.sharing and hasattr(cls, "_not_hashed"):
            names = tuple(name for name in names if name not in cls._not_hashed)
        fields = {name: self.encode(getattr(value, name)) for name in names}
        return ["record", stored_name(cls), version_of(cls), fields, self.attributes(cls, extras_of(value))]

    def attributes(self, cls: type, extras: dict[str, Any]) -> Any:
        """None stands for one that is not plain data, which only the class's own `__post_init__` can make again."""
        if not extras:
            return []
        pairs: list[Any] = ["tuple"]
        for name, value in extras.items():
            try:
                pairs.append(["tuple", name, self.attempt(value)])
            except NotPlainData as error:
                if not hasattr(cls, "__post_init__"):
                    raise NotPlainData(f"its attribute {name}: {error}") from None
                pairs.append(None)
        return pairs

    def _items(self, mapping: dict[Any, Any]) -> list[Any]:
        return [self.encode(part) for item in mapping.items() for part in item]

    def _members(self, members: Collection[Any]) -> list[Any]:
        """In an order that does not depend on the process, as a set's own does."""
        ordered = sorted(members, key=lambda member: pack(Encoder(sharing=False).encode(member)))
        return list(map(self.encode, ordered))


class Decoder:
    """`known` gives the classes to prefer, by stored name. `others` are the names that the same save holds.

    A `patient` one gives `Unresolved` for a record that it cannot make. `component_at` gives the object that will be
    the component of a class in a row.
    """

    def __init__(
        self,
        known: dict[str, type],
        others: Collection[str] = (),
        *,
        patient: bool = False,
        component_at: Callable[[type, int], Any] | None = None,
    ) -> None:
        self.known = dict(known)
        self.others = others
        self.patient = patient
        self.component_at = component_at
        self.left_unresolved = False
        self._shared: list[Any] = []
        self._sizes: dict[int, int] = {}  # of each shared object that is whole: the values in it, were none shared
        self._count = 0

    def type_named(self, name: str, fields: Collection[str]) -> type:
        if name not in self.known:
            self.known[name] = find_type(name, fields, self.others)
        return self.known[name]

    def decode(self, encoded: Any) -> Any:
        self._count += 1
        if type(encoded) is not list:
            return self._keep(encoded) if type(encoded) is np.ndarray else encoded
        number, before = len(self._shared), self._count
        value = self._tagged(*encoded)
        if len(self._shared) > number and self._shared[number] is value:
            self._sizes[number] = self._count - before
        return value

    def _tagged(self, tag: str, *parts: Any) -> Any:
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
                self._count += self._sizes.get(parts[0], 0)
                if self._count > MAX_UNSHARED:
                    raise ValueError(f"what it shares would come to over {MAX_UNSHARED:,} values")
                return self._shared[parts[0]]
            case "component" if self.component_at:
                return self.component_at(self.type_named(parts[0], ()), parts[1])
            case "scalar":
                return parts[0][()]
            case "enum":
                return self._member(parts[0], self.decode(parts[1]), *parts[2:])
            case "named":
                cls = self.type_named(parts[0], parts[2])
                if issubclass(cls, str) and hasattr(cls, "_remade"):
                    return cls._remade(**self._fields(parts[2]))
                if not issubclass(cls, tuple | msgspec.Struct):
                    raise ValueError(f"{cls.__name__} is no longer a named tuple")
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

    def _sequence(self, sequence: Any, parts: Sequence[Any]) -> Any:
        self._keep(sequence).extend(map(self.decode, parts))
        return sequence

    def _mapping(self, mapping: dict[Any, Any], parts: Sequence[Any]) -> Any:
        self._keep(mapping)
        for encoded_key, encoded_value in zip(parts[::2], parts[1::2], strict=True):
            key = self.decode(encoded_key)
            mapping[key] = self.decode(encoded_value)
        return mapping

    def _fields(self, encoded: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(part) for name, part in encoded.items()}

    def _member(self, name: str, value: Any, member: str = "") -> Any:
        try:
            cls = self.type_named(name, ())
            if not issubclass(cls, enum.Enum):
                raise ValueError(f"{name} is not an enum")
            return member_today(cls, value, member)
        except ValueError as error:
            return self._unresolved(Unresolved({ENUM_VALUE: value, ENUM_NAME: member}, name), error)

    def _unresolved(self, record: Unresolved, error: ValueError) -> Unresolved:
        if not self.patient:
            raise error
        self.left_unresolved, record.problem = True, str(error)
        return record

    def _record(self, name: str, version: int, encoded: dict[str, Any], extras: Any) -> Any:
        try:
            cls = self.type_named(name, encoded) if name else None
            if cls is None or field_names(cls) is None:
                raise ValueError("it holds a record of no known class")
        except ValueError as error:
            pending = self._keep(Unresolved({}, name, version))
            pending.update(self._fields(encoded))
            self.decode(extras or None)
            return self._unresolved(pending, error)
        record, saved = self._keep(object.__new__(cls)), self._fields(encoded)
        attributes = self.attributes(extras)
        try:
            fields = migrated(cls, dict(saved), version)
        except ValueError as error:
            return self._unresolved(Unresolved(saved, name, version), error)
        if attributes.pop(NOT_PLAIN, False) and dataclasses.is_dataclass(cls):
            given = {field.name: fields[field.name] for field in dataclasses.fields(cls) if field.init}
            fill(record, vars(cls(**copy_of(given, {}))))
        fill(record, attributes | fields)
        return record

    def attributes(self, encoded: Any) -> dict[str, Any]:
        """It has the key `NOT_PLAIN` if `__post_init__` must make some."""
        pairs = [None] if encoded is None else self.decode(encoded) if encoded else []
        return dict(pair or (NOT_PLAIN, True) for pair in pairs)
