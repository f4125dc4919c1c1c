"""A whole world as MessagePack: data only, in one canonical form, so that a digest of it is the state hash."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from engine.ecs import snapshot_1
from engine.ecs.entities import ROW_MASK
from engine.ecs.events import Cursor, Waiting
from engine.ecs.fields import Kind, Label, code, kinds, name_of, new_column
from engine.ecs.state import State
from engine.ecs.store import Store, declared_type
from engine.ecs.stored import defaults, migrated, stored_name, version_of
from engine.ecs.values import Decoder, Encoder, NotPlainData, pack, rebuild, unpack
from engine.errors import EngineError
from engine.kernel import Array, kernel

VERSION = 2
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, SyntaxError, RecursionError)


class _Table(msgspec.Struct):
    """All the components of one type. `fields` has an array for each numeric one, and a list for each other."""

    module: str
    name: str
    fields: dict[str, Any]
    rows: Any
    version: int = 1
    labels: list[str] = []  # the fields whose numbers stand for names


class _Snapshot(msgspec.Struct):
    version: int
    tick: int
    rng: str
    stats: Any
    last_ids: Any
    free: list[int]
    names: list[str]
    tables: list[_Table]
    resources: list[Any] = []
    watched: list[str] = []  # the types whose coming and going systems have asked about
    events: list[tuple[str, Any]] = []
    boundary: int = 0
    cursors: dict[str, Cursor] = {}


class _Writer:
    def __init__(self, world: State, sharing: bool) -> None:
        self.world, self.encoder = world, Encoder(sharing, self._check_view)
        self.names, self.place = set[int](), ""

    def _check_view(self, view: Array) -> None:
        if any(view.base is column for store in self.world._stores.values() for column in store.arrays.values()):
            problem = "holds a live view of a component, but a snapshot can keep only its value; store a .copy()"
            warnings.warn(f"{self.place} {problem}", stacklevel=1)

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        self.place = place
        try:
            yield
        except (NotPlainData, RecursionError) as error:
            raise EngineError(f"{place} cannot be saved or hashed: {error}") from None

    def table(self, name: str, store: Store, rows: Array) -> _Table:
        fields: dict[str, Any] = {}
        for field, column in store.arrays.items():
            fields[field] = column.take(rows, 0)
        for field in store.objects:
            with self._at(f"{store.type.__name__}.{field}"):
                fields[field] = list(map(self.encoder.encode, fields[field]))
        labels = [field for field, kind in store.kinds.items() if isinstance(kind, Label)]
        for field in labels:
            self.names.update(_distinct(fields[field]))
        module, _, short = name.rpartition(".")
        return _Table(module, short, fields, rows, version_of(store.type), labels)

    def resource(self, resource: Any) -> Any:
        cls = declared_type(resource)
        if hasattr(resource, "_as_saved"):  # one that keeps a library's own state, or that a digest can stand for
            resource = resource._as_saved(for_hash=not self.encoder.sharing)
        try:
            self.place = cls.__name__
            return self.encoder.attempt(resource)
        except (NotPlainData, RecursionError):
            for field in kinds(cls):  # to name the one at fault
                with self._at(f"{cls.__name__}.{field}"):
                    Encoder().encode(getattr(resource, field))
            raise

    def events(self) -> Waiting:
        """An event may be any object. One that is not plain data is left out, unless a reader is waiting for it."""
        waiting, dropped = self.world._events.waiting(), []
        for number, (kind, event) in enumerate(waiting.events):
            self.place = f"the event {type(event).__name__}"
            try:
                waiting.events[number] = kind, self.encoder.attempt(event)
            except NotPlainData as error:
                for reader in sorted(self.world._events.readers_of[kind]):
                    start, ahead = waiting.cursors.get(reader, (waiting.boundary, {}))
                    if ahead.get(kind, start) <= number:
                        raise EngineError(f"{self.place}, which {reader} awaits, cannot be saved: {error}") from None
                warnings.warn(f"{self.place} is left out of snapshots and hashes: {error}", stacklevel=1)
                dropped.append(number)
        return waiting.without(dropped) if dropped else waiting


def _distinct(numbers: Array) -> set[int]:
    """The different ones. Like entities are spawned together, so most repeat the one before."""
    return {*numbers[:1].tolist(), *numbers[1:][numbers[1:] != numbers[:-1]].tolist()}


def dump(world: State, *, sharing: bool = True) -> bytes:
    writer, top = _Writer(world, sharing), world._top
    with writer._at("world.stats"):
        stats = writer.encoder.encode(world.stats)
    occupied = [(name, store, store.occupied(top)) for name, store in sorted(world._stores.items())]
    tables = [writer.table(name, store, rows) for name, store, rows in occupied if len(rows)]
    resources = [writer.resource(resource) for _, resource in sorted(world._resources.items())]
    waiting = writer.events()
    saved = _Snapshot(
        version=VERSION,
        tick=world.tick,
        rng=msgspec.json.encode(world.rng.bit_generator.state).decode(),  # its integers are too wide otherwise
        stats=stats,
        last_ids=world._last_ids[:top],
        free=world._free,
        names=sorted(map(name_of, writer.names)),
        tables=tables,
        resources=resources,
        watched=list(map(stored_name, world._watched())),
        events=waiting.events,
        boundary=waiting.boundary,
        cursors=dict(sorted(waiting.cursors.items())) if sharing else {},  # a hash does not depend on systems' names
    )
    return pack(saved)


@dataclass
class _Loaded:
    """A snapshot that has been read and checked, so that nothing can fail once the world begins to change."""

    saved: _Snapshot
    rng: dict[str, Any]
    stats: Counter[str]
    tables: list[tuple[Store, Array, list[Any]]]
    resources: list[Any]
    watched: list[type]
    waiting: Waiting


@kernel(lean=True)
def _rise_among(rows: Array, live: Array) -> bool:
    last = -1
    for row in rows:
        if not (last < row < len(live) and live[row]):
            return False
        last = row
    return True


class _Reader:
    def __init__(self, world: State, saved: _Snapshot) -> None:
        self.world, self.saved = world, saved
        self.names = {code(name): name for name in saved.names}
        known = {name: store.type for name, store in world._stores.items()}
        known |= {name: declared_type(resource) for name, resource in world._resources.items()}
        self.decoder = Decoder(known, {f"{table.module}.{table.name}" for table in saved.tables})
        self.live = self._live_rows()

    def _live_rows(self) -> Array:
        last_ids, free = self.saved.last_ids, np.array(self.saved.free, np.int64)
        if len(last_ids) > self.world.max_entities:
            raise ValueError(f"it needs max_entities of {len(last_ids):,}")
        if last_ids.dtype != np.int64 or not np.array_equal(last_ids & ROW_MASK, np.arange(len(last_ids))):
            raise ValueError("its entity ids are damaged")
        live = np.ones(len(last_ids), np.bool_)
        live[free] = False
        if (free < 0).any() or np.count_nonzero(live) + len(free) != len(live):
            raise ValueError("its free rows are damaged")
        return live

    def read(self) -> _Loaded:
        saved, decode = self.saved, self.decoder.decode
        rng = np.random.PCG64(0)
        rng.state = msgspec.json.decode(saved.rng)
        stats, tables, resources = Counter(decode(saved.stats)), [], []
        for table in saved.tables:
            cls, fields = self._first_format(table) if saved.version == 1 else self._contents(table)
            if table.rows is None:
                resources.append(rebuild(cls, migrated(cls, fields, table.version)))
            else:
                tables.append((self.world._store(cls), table.rows, self._columns(cls, table, fields)))
        resources += map(decode, saved.resources)
        for resource in resources:
            kinds(type(resource))
        watched = [self.decoder.type_named(name, ()) for name in saved.watched]
        return _Loaded(saved, dict(rng.state), stats, tables, resources, watched, self._events())

    def _contents(self, table: _Table) -> tuple[type, dict[str, Any]]:
        cls = self.decoder.type_named(f"{table.module}.{table.name}", table.fields)
        decode = self.decoder.decode
        return cls, {
            name: list(map(decode, saved)) if type(saved) is list else saved for name, saved in table.fields.items()
        }

    def _first_format(self, table: _Table) -> tuple[type, dict[str, Any]]:
        cls = self.decoder.type_named(snapshot_1.name_today(table.module, table.name), table.fields)
        table.labels = [name for name, saved in table.fields.items() if snapshot_1.holds_names(saved, self.names)]
        return cls, snapshot_1.typed(cls, table.fields, many=table.rows is not None)

    def _columns(self, cls: type, table: _Table, fields: dict[str, Any]) -> list[Any]:
        rows, count = table.rows, len(table.rows)
        if rows.dtype != np.int64 or rows.ndim != 1 or not _rise_among(rows, self.live):
            raise ValueError(f"{cls.__name__} belongs to entities that are not there")
        if table.version != version_of(cls):
            return self._migrate(cls, table, fields)
        gained = {} if fields.keys() == kinds(cls).keys() else defaults(cls, fields)
        return [
            kind.many(gained[name], count) if name in gained else self._column(cls, name, kind, fields[name], count)
            for name, kind in kinds(cls).items()
        ]

    def _column(self, cls: type, name: str, kind: Kind, saved: Any, count: int) -> Array:
        if kind.dtype is object and type(saved) is list and len(saved) == count:
            return np.fromiter(saved, object, count)
        given = saved.dtype.type if type(saved) is np.ndarray and saved.shape == (count, *kind.shape) else None
        if given is not kind.dtype and (given, kind.dtype) != (np.int64, np.float64):
            raise ValueError(f"{cls.__name__}.{name} has the wrong shape or type; give it a `migrate`, with @stored")
        if isinstance(kind, Label):
            for number in _distinct(saved):
                kind.one(self.names[number])
        return saved

    def _migrate(self, cls: type, table: _Table, fields: dict[str, Any]) -> list[Any]:
        """Entity by entity, through the class's own function."""
        numbers = [name for name, saved in fields.items() if getattr(saved, "ndim", 0) == 1]
        plain = fields | {name: fields[name].tolist() for name in numbers}
        plain |= {name: [self.names[number] for number in plain[name]] for name in table.labels}
        columns = {name: new_column(kind, len(table.rows)) for name, kind in kinds(cls).items()}
        for n in range(len(table.rows)):
            values = migrated(cls, {name: saved[n] for name, saved in plain.items()}, table.version)
            for column, value in zip(columns.values(), self.world._store(cls).check(rebuild(cls, values))):
                column[n] = value
        return list(columns.values())

    def _events(self) -> Waiting:
        """An event of a type that the program no longer has is dropped: no system could read it."""
        saved, dropped = self.saved, []
        waiting = Waiting(list(saved.events), saved.boundary, saved.cursors)
        for number, (kind, encoded) in enumerate(saved.events):
            try:
                event = self.decoder.decode(encoded)
            except ValueError as error:
                warnings.warn(f"a waiting event is dropped from the snapshot: {error}", stacklevel=1)
                dropped.append(number)
            else:
                waiting.events[number] = kind if " " in kind else stored_name(type(event)), event
        return waiting.without(dropped) if dropped else waiting


def load(world: State, data: bytes) -> None:
    try:
        plain = unpack(data)
        if plain["version"] > VERSION:
            raise ValueError("it was made by a newer version of Centari")
        loaded = _Reader(world, msgspec.convert(plain, _Snapshot)).read()
    except _DAMAGE as error:
        raise EngineError(f"the snapshot cannot be restored: {error}") from None
    saved, top = loaded.saved, len(loaded.saved.last_ids)
    world._watch_only([])
    for store in world._stores.values():
        store.clear(world._top)
    world._last_ids[top : world._top] = world.ids[top : world._top] = 0
    world._last_ids[:top] = world.ids[:top] = saved.last_ids
    world.ids[saved.free] = 0
    world._top, world._free, world.tick, world.stats = top, saved.free, saved.tick, loaded.stats
    world.rng.bit_generator.state = loaded.rng
    for store, rows, values in loaded.tables:
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        store.write(slice(rows[0], rows[-1] + 1) if unbroken else rows, values)
    world._resources.clear()
    for resource in loaded.resources:
        world.set_resource(resource)
    world._watch_only(loaded.watched)
    world._events.load(loaded.waiting)
