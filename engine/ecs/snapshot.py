"""A whole world as MessagePack: data only, in one canonical form, so that a digest of it is the state hash."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from engine.ecs import snapshot_1
from engine.ecs.catalogues import Catalogues, Texts, renamed
from engine.ecs.entities import ROW_MASK
from engine.ecs.events import Cursor, Waiting
from engine.ecs.fields import Id, Kind, Label, code, kinds, name_of
from engine.ecs.limits import check_packed
from engine.ecs.state import State
from engine.ecs.store import Store, declared_type
from engine.ecs.stored import UnknownType, defaults, migrated, migrated_beside, stored_name, version_of
from engine.ecs.values import NOT_PLAIN, Decoder, Encoder, NotPlainData, fill, pack, rebuild, unpack
from engine.errors import EngineError
from engine.kernel import Array, kernel

VERSION = 3
_HASHED_AS = 2  # so that the hashes in older replays can still be checked
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, SyntaxError, RecursionError)


class _Table(msgspec.Struct):
    """All the components of one type. `fields` has an array for each numeric one, and a list for each other."""

    module: str
    name: str
    fields: dict[str, Any]
    rows: Any
    version: int = 1
    labels: list[str] = []  # the fields whose numbers stand for names
    attributes: list[tuple[int, Any]] | UnsetType = UNSET  # by row, what components hold besides their fields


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
    # These two are not in a hash, and not in versions before 3.
    removed: list[str] | UnsetType = UNSET  # the resources that the world had had, and had no more
    entries: dict[str, list[str]] | UnsetType = UNSET  # its names that were catalogues' entries


class _Writer:
    def __init__(self, world: State, sharing: bool) -> None:
        self.world, self.encoder = world, Encoder(sharing, world._row_of_window)
        self.names, self.place = set[int](), ""
        self.nan_at = ""  # the first place, other than a column, that holds NaN

    def _note_nan(self) -> None:
        if self.encoder.holds_nan and not self.nan_at:
            self.nan_at = self.place

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        self.place = place
        try:
            yield
            self._note_nan()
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
        with self._at(store.type.__name__):
            attributes = [(row, self.encoder.attributes(store.type, own)) for row, own in store.attributes().items()]
        module, _, short = name.rpartition(".")
        return _Table(module, short, fields, rows, version_of(store.type), labels, attributes or UNSET)

    def resource(self, resource: Any) -> Any:
        """For a hash, a large one that has a `_fingerprint` is encoded again only when that has changed."""
        if self.encoder.sharing or not hasattr(resource, "_fingerprint") or not (now := resource._fingerprint()):
            return self._encoded(resource)
        known = self.world._last_hashed.get(type(resource))
        if known is None or known[0] != now:
            known = self.world._last_hashed[type(resource)] = now, msgspec.Raw(pack(self._encoded(resource)))
        return known[1]

    def _encoded(self, resource: Any) -> Any:
        cls = declared_type(resource)
        if hasattr(resource, "_as_saved"):  # one that keeps a library's own state, or that a digest can stand for
            resource = resource._as_saved(for_hash=not self.encoder.sharing)
        try:
            self.place = cls.__name__
            encoded = self.encoder.attempt(resource)
            self._note_nan()
            return encoded
        except (NotPlainData, RecursionError):
            for field in kinds(cls):  # to name the one at fault
                with self._at(f"{cls.__name__}.{field}"):
                    Encoder().encode(getattr(resource, field))
            with self._at(cls.__name__):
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


def dump(world: State, *, sharing: bool = True, sound: bool = False) -> bytes:
    """With `sound`, a world that holds NaN anywhere is refused."""
    writer, top = _Writer(world, sharing), world._top
    with writer._at("world.stats"):
        stats = writer.encoder.encode(world.stats)
    occupied = [(name, store, store.occupied(top)) for name, store in sorted(world._stores.items())]
    tables = [writer.table(name, store, rows) for name, store, rows in occupied if len(rows)]
    resources = [writer.resource(resource) for _, resource in sorted(world._resources.items())]
    waiting = writer.events()
    if sound and (spoilt := world._guard.find_nan(top) or (writer.nan_at and f"{writer.nan_at} holds nan")):
        raise EngineError(f"the world is spoilt: {spoilt}")
    saved = _Snapshot(
        version=VERSION if sharing else _HASHED_AS,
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
    if not sharing:
        return pack(saved)
    saved.removed = sorted(world._removed_resources)
    if world.catalogues.entries:
        saved.entries = world.catalogues.among(_texts(saved))
    try:
        check_packed(data := pack(saved))
    except ValueError as error:
        raise EngineError(f"the world cannot be saved: {error}") from None
    return data


def _texts(saved: _Snapshot) -> Texts:
    """Those of its components, resources and events, by field."""
    texts, names = Texts(), {code(name): name for name in saved.names}
    for table in saved.tables:
        texts.note_class(f"{table.module}.{table.name}")
        for field, cells in table.fields.items():
            if field in table.labels:
                texts.places[f"{table.name}.{field}"].update(names[number] for number in _distinct(cells))
            elif type(cells) is list:
                texts.gather(["list", *cells], f"{table.name}.{field}")
    for encoded in (*saved.resources, *(event for _, event in saved.events)):
        texts.gather(encoded, "")
    return texts


def _rename_entries(saved: _Snapshot, catalogues: Catalogues) -> None:
    renames = catalogues.renames(lambda: _texts(saved), None if saved.entries is UNSET else saved.entries)
    if not renames:
        return
    for table in saved.tables:
        for field, cells in table.fields.items():
            place = f"{table.name}.{field}"
            if field in table.labels:
                for old, new in renames.get(place, {}).items():
                    cells[cells == code(old)] = code(new)
                    saved.names.append(new)
            elif type(cells) is list:
                cells[:] = renamed(["list", *cells], place, renames)[1:]
    saved.resources = [renamed(encoded, "", renames) for encoded in saved.resources]
    saved.events = [(kind, renamed(encoded, "", renames)) for kind, encoded in saved.events]


@dataclass
class _Loaded:
    """A snapshot that has been read and checked, so that nothing can fail once the world begins to change."""

    saved: _Snapshot
    rng: dict[str, Any]
    stats: Counter[str]
    tables: list[tuple[Store, Array, list[Any]]]
    attributes: dict[Store, dict[int, dict[str, Any]]]
    held: dict[tuple[Store, int], Any]  # by store and row, the components that some field also holds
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
        self.held: dict[tuple[Store, int], Any] = {}
        known = world._classes | {name: store.type for name, store in world._stores.items()}
        known |= {name: declared_type(resource) for name, resource in world._resources.items()}
        others = {f"{table.module}.{table.name}" for table in saved.tables}
        self.decoder = Decoder(known, others, component_at=self._component_at)
        self.live = self._live_rows()

    def _component_at(self, cls: type, row: int) -> Any:
        return self.held.setdefault((self.world._store(cls), row), object.__new__(cls))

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
        stats = Counter(decode(saved.stats))
        tables = []
        resources = []
        attributes = {}
        for table in saved.tables:
            cls, fields = self._first_format(table) if saved.version == 1 else self._contents(table)
            if table.rows is None:
                resources.append(rebuild(cls, migrated(cls, fields, table.version)))
            else:
                tables.append((self.world._store(cls), table.rows, self._columns(cls, table, fields)))
                attributes[self.world._store(cls)] = self._attributes(cls, table)
        resources += map(decode, saved.resources)
        for resource in resources:
            kinds(type(resource))
            if hasattr(resource, "_check_loaded"):  # one that rests on the program's code, and suits itself to that
                resource._check_loaded()
        watched = [self.decoder.type_named(name, ()) for name in saved.watched]
        waiting = self._events()
        rows_of = {store: rows for store, rows, _ in tables}
        if any(row not in rows_of.get(store, ()) for store, row in self.held):
            raise ValueError("a field holds a component that no entity has")
        return _Loaded(saved, dict(rng.state), stats, tables, attributes, self.held, resources, watched, waiting)

    def _attributes(self, cls: type, table: _Table) -> dict[int, dict[str, Any]]:
        """Before version 3 they were not saved, so `__post_init__` is to make them."""
        if self.saved.version < 3 and hasattr(cls, "__post_init__") and not cls.__module__.startswith("engine."):
            return {row: {NOT_PLAIN: True} for row in table.rows.tolist()}
        found = {row: self.decoder.attributes(encoded) for row, encoded in table.attributes or ()}
        if found and not found.keys() <= set(table.rows.tolist()):
            raise ValueError(f"{cls.__name__} has attributes on entities that lack it")
        return found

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
        columns = {name: np.zeros((len(table.rows), *kind.shape), kind.dtype) for name, kind in kinds(cls).items()}
        others = self._components(other) if (other := migrated_beside(cls)) else {}
        for n, row in enumerate(table.rows.tolist()):
            values = migrated(cls, {name: saved[n] for name, saved in plain.items()}, table.version, others.get(row))
            for column, value in zip(columns.values(), self.world._store(cls).check(rebuild(cls, values))):
                column[n] = value
        return list(columns.values())

    def _components(self, cls: type) -> dict[int, Any]:
        """Those of one class, by row."""
        for table in self.saved.tables:
            if table.name == stored_name(cls).rpartition(".")[2] and table.rows is not None:
                _, fields = self._first_format(table) if self.saved.version == 1 else self._contents(table)
                columns = dict(zip(kinds(cls), self._columns(cls, table, fields)))
                return {
                    row: rebuild(cls, {name: column[n] for name, column in columns.items()})
                    for n, row in enumerate(table.rows.tolist())
                }
        return {}

    def _events(self) -> Waiting:
        """An event of a type that the program no longer has is dropped: no system could read it."""
        saved, dropped = self.saved, []
        waiting = Waiting(list(saved.events), saved.boundary, saved.cursors)
        for number, (kind, encoded) in enumerate(saved.events):
            try:
                event = self.decoder.decode(encoded)
            except UnknownType as error:
                warnings.warn(f"a waiting event is dropped from the snapshot: {error}", stacklevel=1)
                dropped.append(number)
            else:
                waiting.events[number] = kind if " " in kind else stored_name(type(event)), event
        return waiting.without(dropped) if dropped else waiting


def _without_entities(resource: Any) -> Any:
    """Ids from a round that was set up afresh would mean other entities in the saved one."""
    for name, kind in kinds(type(resource)).items():
        if isinstance(kind, Id) and getattr(resource, name):
            cls = type(resource).__name__
            raise ValueError(f"it lacks the resource {cls}, and a new one would hold the wrong entity in {cls}.{name}")
    return resource


def load(world: State, data: bytes, gained: Callable[[bool], Iterable[Any]]) -> None:
    """`gained` gives the resources that a game may have gained since, told whether the snapshot says which it lost."""
    try:
        plain = unpack(data)
        if plain["version"] > VERSION:
            raise ValueError("it was made by a newer version of Centari")
        saved = msgspec.convert(plain, _Snapshot)
        if saved.version > 1:
            _rename_entries(saved, world.catalogues)
        used = dict(world._classes)
        loaded = _Reader(world, saved).read()
        known = {stored_name(type(resource)) for resource in loaded.resources} | set(saved.removed or ())
        new = {stored_name(type(one)): one for one in gained(saved.removed is not UNSET)}
        loaded.resources += [_without_entities(one) for name, one in new.items() if name not in known]
    except _DAMAGE as error:
        raise EngineError(f"the snapshot cannot be restored: {error}") from None
    top = len(saved.last_ids)
    world._watch_only([])
    for store in world._stores.values():
        store.clear(world._top)
    world._last_ids[top : world._top] = world.ids[top : world._top] = 0
    world._last_ids[:top] = world.ids[:top] = saved.last_ids
    world.ids[saved.free] = 0
    world._top = top
    world._free[:] = saved.free
    world.tick = saved.tick
    world.stats = loaded.stats
    world.rng.bit_generator.state = loaded.rng
    for store, rows, values in loaded.tables:
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        store.write(slice(rows[0], rows[-1] + 1) if unbroken else rows, values)
    for (store, row), component in loaded.held.items():
        store.adopt(row, component)
    for store, by_row in loaded.attributes.items():
        if by_row:
            store.make_attributes([row for row, own in by_row.items() if own.pop(NOT_PLAIN, False)])
            for row, own in by_row.items():
                fill(store.window(row), own)
    world._resources.clear()
    world._renew_stamp()
    for resource in loaded.resources:
        world.set_resource(resource)
    world._removed_resources = set(saved.removed or ())
    world._classes = used  # a class that only the snapshot has named gives way to the one that the program uses
    world._watch_only(loaded.watched)
    world._events.load(loaded.waiting)
