"""A whole world as MessagePack: data only, in one canonical form, so its digest is the state hash.

Types are named, not imported: a snapshot can only refer to dataclasses that the program already has.
"""

import dataclasses
from collections import Counter
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from engine.ecs.fields import Kind, Label, annotations, code, name_of
from engine.ecs.store import Store, rebuild
from engine.errors import EngineError
from engine.kernel import Array

if TYPE_CHECKING:
    from engine.ecs.world import World

VERSION = 1
_ARRAY = 1  # the MessagePack extension that holds a numpy array


class _Table(msgspec.Struct):
    module: str
    name: str
    fields: dict[str, Any]
    rows: Any = None  # None for a resource


class _Snapshot(msgspec.Struct):
    version: int
    tick: int
    rng: str
    stats: dict[str, int | float]
    last_ids: Any
    free: list[int]
    names: list[str]
    tables: list[_Table]


def _encode_other(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return msgspec.msgpack.Ext(_ARRAY, _encode((value.dtype.str, value.shape, value.tobytes())))
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{type(value).__name__} is not plain data")


def _decode_array(_: int, data: memoryview) -> Array:
    dtype, shape, raw = msgspec.msgpack.decode(data, type=tuple[str, list[int], bytes])
    return np.frombuffer(raw, dtype).reshape(shape).copy()


def _encode(value: Any) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_encode_other, order="deterministic")


def _typed(value: Any, annotation: Any) -> Any:
    return msgspec.convert(value, annotation, dec_hook=lambda _, found: found)


def _canonical(cls: type, name: str, values: list[Any]) -> list[Any]:
    """The values as they would be after a restore, so that 1 and 1.0 in a float field hash the same."""
    try:
        plain = msgspec.msgpack.decode(_encode(values), ext_hook=_decode_array)
        return [_typed(value, annotations(cls)[name]) for value in plain]
    except (TypeError, msgspec.ValidationError) as error:
        raise EngineError(f"{cls.__name__}.{name} cannot be saved or hashed: {error}") from None


def dump(world: "World") -> bytes:
    tables, names = [], set[int]()
    for cls, store in world._stores.items():
        rows = np.flatnonzero(store.has[: world._top])
        if not len(rows):
            continue  # a store may exist only because the renderer asked about it
        fields: dict[str, Any] = {}
        for name, kind in store.kinds.items():
            values = store.arrays[name][rows]
            fields[name] = _canonical(cls, name, list(values)) if kind.dtype is object else values
            if isinstance(kind, Label):
                names.update(np.unique(values).tolist())
        tables.append(_Table(cls.__module__, cls.__name__, fields, rows))
    for cls, resource in world._resources.items():
        fields = {name: _canonical(cls, name, [getattr(resource, name)])[0] for name in annotations(cls)}
        tables.append(_Table(cls.__module__, cls.__name__, fields))
    tables.sort(key=lambda table: (table.name, table.module, table.rows is None))
    rng = msgspec.json.encode(world.rng.bit_generator.state).decode()  # its integers are too wide otherwise
    used = sorted(map(name_of, names))
    last_ids = world._last_ids[: world._top]
    return _encode(_Snapshot(VERSION, world.tick, rng, dict(world.stats), last_ids, world._free, used, tables))


def _find_type(world: "World", table: _Table) -> type:
    """The dataclass that the table names. One that has moved to another module is still found."""
    found, pending = [*world._stores, *world._resources], [object]
    while pending:
        subclasses = type.__subclasses__(pending.pop())
        found += [cls for cls in subclasses if "__dataclass_fields__" in vars(cls)]
        pending += [cls for cls in subclasses if "__dataclass_fields__" in vars(cls)]
    package = table.module.rpartition(".")[0]
    named = [cls for cls in found if cls.__name__ == table.name]
    for prefix in (table.module + ".", package + ".", package.partition(".")[0]):
        for cls in named:
            if (cls.__module__ + ".").startswith(prefix):
                return cls
    raise ValueError(f"it holds {table.module}.{table.name}, which this program does not have")


def _complete(cls: type, saved: dict[str, Any]) -> dict[str, Any]:
    """Defaults for the fields that the class has gained since the snapshot was taken."""
    if extra := saved.keys() - annotations(cls).keys():
        raise ValueError(f"{cls.__name__} has no field {min(extra)!r}")
    defaults = {}
    for field in dataclasses.fields(cls):
        if field.name in saved:
            continue
        if field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            defaults[field.name] = field.default
        else:
            raise ValueError(f"it lacks {cls.__name__}.{field.name}")
    return defaults


def _column(cls: type, name: str, kind: Kind, saved: Any, count: int, names: dict[int, str]) -> Array:
    if kind.dtype is object and len(saved) == count:
        return np.fromiter((_typed(value, annotations(cls)[name]) for value in saved), object, count)
    if saved.shape != (count, *kind.shape) or saved.dtype != kind.dtype:
        raise ValueError(f"{cls.__name__}.{name} has the wrong shape or type")
    if isinstance(kind, Label):
        for number in np.unique(saved).tolist():
            kind.one(names[number])
    return saved


def _read(world: "World", data: bytes) -> tuple[_Snapshot, dict[Store, Any], list[Any], np.random.Generator]:
    plain = msgspec.msgpack.decode(data, ext_hook=_decode_array)
    if plain["version"] > VERSION:
        raise ValueError("it was made by a newer version of Centari")
    saved = msgspec.convert(plain, _Snapshot)
    top, names = len(saved.last_ids), {code(name): name for name in saved.names}
    if top > world.max_entities:
        raise ValueError(f"it needs max_entities of {top:,}")
    if saved.last_ids.shape != (top,) or not np.array_equal(saved.last_ids % (1 << 24), np.arange(top)):
        raise ValueError("its entity ids are damaged")
    live = np.setdiff1d(np.arange(top), saved.free)
    if len(live) + len(saved.free) != top:
        raise ValueError("its free rows are damaged")
    stores, resources = {}, []
    for table in saved.tables:
        cls = _find_type(world, table)
        defaults = _complete(cls, table.fields)
        if table.rows is None:
            fields = {name: _typed(value, annotations(cls)[name]) for name, value in table.fields.items()}
            resources.append(rebuild(cls, fields | defaults))
            continue
        store, count = world._store(cls), len(table.rows)
        if table.rows.dtype != np.int64 or table.rows.ndim != 1 or not np.isin(table.rows, live).all():
            raise ValueError(f"{cls.__name__} belongs to entities that are not there")
        stores[store] = table.rows, [
            kind.many(defaults[name], count)
            if name in defaults
            else _column(cls, name, kind, table.fields[name], count, names)
            for name, kind in store.kinds.items()
        ]  # fmt: skip
    rng = np.random.default_rng(0)
    rng.bit_generator.state = msgspec.json.decode(saved.rng)
    return saved, stores, resources, rng


def load(world: "World", data: bytes) -> None:
    try:
        saved, stores, resources, rng = _read(world, data)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, SyntaxError) as error:
        raise EngineError(f"the snapshot cannot be restored: {error}") from None
    world.clear()
    top = len(saved.last_ids)
    world._last_ids[top : world._top] = 0
    world._last_ids[:top] = world.ids[:top] = saved.last_ids
    world.ids[saved.free] = 0
    world._top, world._free = top, saved.free
    world.tick, world.rng, world.stats = saved.tick, rng, Counter(saved.stats)
    for store, (rows, values) in stores.items():
        store.write(rows, values)
    for resource in resources:
        world.set_resource(resource)
