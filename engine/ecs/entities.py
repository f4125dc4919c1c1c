"""Entities, their components, and the queries that find them."""

import functools
import itertools
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numpy as np

from engine.ecs import emptying
from engine.ecs.assets import Assets
from engine.ecs.fields import kinds
from engine.ecs.guard import Guard
from engine.ecs.membership import give, take, take_all
from engine.ecs.memory import new_column
from engine.ecs.queries import KeptQuery
from engine.ecs.runtime import layout
from engine.ecs.runtime.layout import IS_TICKING
from engine.ecs.runtime.stores import rows_of
from engine.ecs.store import Columns, Store, declared_type
from engine.ecs.stored import stored_name, succeeds
from engine.ecs.values import extras_of
from engine.errors import EngineError, FullWorldError
from engine.kernel import Array, kernel
from engine.kernel.marks import in_place, lasting
from engine.kernel.words import new_words

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
W = TypeVar("W", bound="Entities")
Without = type | tuple[type, ...]

NOBODY = 0  # the id of no entity
ROW_MASK = layout.ROW_MASK
MAX_ENTITIES = 1 << 18
_stamps = itertools.count(1)
_FEW = 8  # entities, for which plain Python is quicker than numpy


def row_of(entity: Any) -> Any:
    """The row in every column that belongs to an entity id, or to each of an array of them."""
    return entity & ROW_MASK


@in_place
@kernel(lean=True)
def row_with(ids: Array, present: Array, entity: int) -> int:
    """For kernels: the entity's row if it is alive and has the component that `present` is for, or else -1."""
    row = entity & ROW_MASK
    return row if entity != NOBODY and row < len(ids) and ids[row] == entity and present[row] else -1


@kernel(lean=True)
def _having(ids: Array, present: Array, entities: Array, found: Array) -> None:
    for n in range(len(entities)):
        found[n] = row_with(ids, present, entities[n]) >= 0


def per_world(find: Callable[[W], A]) -> Callable[[W], A]:
    """Keep a function's answer for each world. It suits one that collects columns for a kernel, since those stay."""

    @lasting
    @functools.wraps(find)
    def kept(world: W) -> A:
        if (found := world._fresh.get(find)) is None:
            found = world._fresh[find] = find(world)
        return found

    return kept


class Entities:
    """The part of a `World` that holds entities."""

    def __init__(self, max_entities: int, assets: Assets) -> None:
        if not 0 < max_entities <= ROW_MASK:
            raise EngineError(f"max_entities must be from 1 to {ROW_MASK:,}, not {max_entities:,}")
        self.max_entities = max_entities
        self.ids = new_column(np.int64, (max_entities,))  # by row: the entity there, or NOBODY
        self.assets = assets  # the files that the names in its components mean
        self._ids_address = self.ids.ctypes.data
        self._last_ids = new_column(np.int64, (max_entities,))
        self._last_ids_address = self._last_ids.ctypes.data
        self._id_at, self._last_id_at = self.ids.data, self._last_ids.data  # the same, which are quicker for one row
        self._top = 0  # no row from here on has been used
        self._free: list[int] = []
        self._doomed: set[int] = set()
        self._stores: dict[str, Store] = {}  # by stored name
        self._store_of: dict[type, Store] = {}  # under each definition that its class has had
        self._headers: dict[type, int] = {}  # the same, as the addresses of their headers
        self._headers_address = id(self._headers)
        self._all_headers = np.zeros(0, np.int64)
        self._all_types: list[type] = []  # in the same order
        self._holders: list[Store] = []  # those that hold anything besides numbers
        self._fresh: dict[Any, Any] = {}  # the answers to queries, each for as long as it holds
        self._version = new_words(1)  # that of the last of its stores to change
        self._queries: dict[Any, KeptQuery] = {}
        self._activate: Callable[[], None] = lambda: None  # called before entities are made
        self._stamp = new_words(1).data  # new whenever it gains a store, or a kind of resource
        self._renew_stamp()
        clock = new_words(2)
        self._clock, self._clock_address = clock.data, clock.ctypes.data
        self._guard = Guard(self._stores, self.ids, self._copy_views)
        self._names: dict[type, str] = {}  # the stored name of each class that has been met
        self._classes: dict[str, type] = {}  # the latest that the program has used under each name

    def __len__(self) -> int:
        return self._top - len(self._free)

    @property
    def _ticking(self) -> bool:
        return bool(self._clock[IS_TICKING])

    def spawn(self, *components: object) -> int:
        """Make an entity and return its id. Each component becomes a window on the entity's row."""
        self._activate()
        row = self._free[-1] if self._free else self._top
        is_given = row < self.max_entities and give(self._headers_address, row, id(components))
        checked = None if is_given else self._check(components, None)
        if self._free:
            self._free.pop()
        else:
            self._top += 1
        entity = self._id_at[row] = self._last_id_at[row] = (self._last_id_at[row] or row) + ROW_MASK + 1
        if checked:
            self._write(row, components, checked)
        return entity

    def _write(self, row: int, components: tuple[object, ...], checked: dict[Store, Any]) -> None:
        for (store, values), component in zip(checked.items(), components):
            store.release((row,))
            store.write(row, values)
            store.adopt(row, component)

    def spawn_batch(self, count: int, *components: object) -> Array:
        """Make `count` entities and return their ids. A numeric field holds one value, or one for each."""
        self._activate()
        checked = self._check(components, count)
        reused = min(count, len(self._free))
        fresh = slice(self._top, self._top + count - reused)
        rows = np.arange(fresh.start, fresh.stop)
        if reused:
            rows = np.concatenate([self._free[: -reused - 1 : -1], rows])
            del self._free[-reused:]
        self._top = fresh.stop
        entities = (self._last_ids[rows] | rows) + ROW_MASK + 1
        self.ids[rows] = self._last_ids[rows] = entities
        for (store, values), component in zip(checked.items(), components):
            store.write(rows if reused else fresh, values)
            if extras_of(component):
                store.make_attributes(rows.tolist())
        return entities

    def despawn(self, entities: int | Array | list[int]) -> None:
        """Remove one entity or several: at the end of the tick, or at once between ticks. Twice is fine."""
        is_one = type(entities) is int and (row := entities & ROW_MASK) < self._top  # the common case
        if is_one and self._id_at[row] == entities != NOBODY:
            if self._clock[IS_TICKING]:
                self._doomed.add(self._id_at[row])
            else:
                self._free_row(row)
            return
        ids = np.atleast_1d(np.asarray(entities, np.int64))
        if not len(ids):
            return
        if self._ticking and len(ids) <= _FEW and all(map(self.alive, few := ids.ravel().tolist())):
            self._doomed.update(few)
            return
        issued = (ids > ROW_MASK) & (ids <= self._last_ids.take(row_of(ids), mode="clip"))
        if not issued.all():
            raise EngineError(f"entity {ids[~issued][0]} was never in this world")
        self._doomed.update(ids[self.alive(ids)].tolist())
        if not self._ticking:
            self._purge()

    def alive(self, entity: Any) -> Any:
        """Whether an id, or each of an array of them, is in the world. True until a despawn takes effect."""
        if isinstance(entity, np.ndarray):
            return (self.ids.take(row_of(entity), mode="clip") == entity) & (entity != NOBODY)
        if entity is None:  # as a field of the type `Entity | None` may be
            return False
        row = entity & ROW_MASK
        return entity != NOBODY and row < self._top and self._id_at[row] == entity

    def get(self, entity: int, cls: type[A]) -> A:
        """The entity's component of this type."""
        self._guard.reached = True
        try:
            if self._id_at[row := entity & ROW_MASK] == entity:
                return self._store_of[cls].windows[row]
        except (LookupError, TypeError):
            pass
        row, store = self._row(entity), self._store(cls)
        if not store.has[row]:
            raise EngineError(f"entity {entity} has no {cls.__name__}")
        return store.window(row)

    def has(self, entity: Any, cls: type) -> Any:
        """Whether an entity, or each of an array of them, is alive and has this component."""
        if isinstance(entity, np.ndarray):
            found = np.empty(entity.shape, np.bool_)
            _having(self.ids, self._store(cls).has, entity.astype(np.int64).ravel(), found.ravel())
            return found
        return bool(self.alive(entity) and self._store(cls).has[entity & ROW_MASK])

    def present(self, cls: type) -> Array:
        """By row, whether the entity there has this component. It is for kernels to read, never to write."""
        return self._store(cls).has

    def add(self, entity: int, *components: object) -> None:
        """Give the entity these components, in place of any that it has of the same types."""
        row = self._row(entity)
        if not give(self._headers_address, row, id(components)):
            for component in components:
                if hasattr(component, "_take_over") and self.has(entity, cls := declared_type(component)):
                    component._take_over(self.get(entity, cls))  # one that keeps a part of the one before it
            self._write(row, components, self._check(components, None, room=0))

    def remove(self, entity: int, *types: type) -> None:
        """Take these components from the entity at once, where it has them."""
        row = self._row(entity)
        for cls in types:
            if not take(self._headers_address, row, id(cls)):
                self._store(cls).erase_one(row)

    def types_of(self, entity: int) -> list[type]:
        """The types of the entity's components, by name."""
        row = self._row(entity)
        return sorted((store.type for store in self._stores.values() if store.has[row]), key=lambda cls: cls.__name__)

    def component_types(self) -> list[type]:
        """The types of all the components in the world, by name."""
        present = [store.type for store in self._stores.values() if len(store.occupied(self._top))]
        return sorted(present, key=lambda cls: cls.__name__)

    def columns(self, cls: type[A]) -> Columns[A]:
        """An array for each field of `cls`, indexed by row. Only rows that have the component mean much."""
        try:
            store = self._store_of[cls]
        except (KeyError, TypeError):
            store = self._store(cls)
        return self._guard.watched[store] if self._guard.watching else store.columns

    def rows(self, *types: type, without: Without = ()) -> Array:
        """The rows, in rising order, of entities that have all of `types` and none of `without`."""
        if (found := self._fresh.get((types, without))) is None:
            rows_of(self._query((types, without)).address)
            found = self._fresh[types, without]
        if self._guard.watching:
            self._guard.rows[id(found)] = found
        return found

    def _query(self, key: tuple[tuple[type, ...], Without]) -> KeptQuery:
        """For the types that are required, and those that must be absent."""
        if (found := self._queries.get(key)) is None:
            types, without = key
            if not types:
                raise EngineError("a query needs at least one component type")
            required = list(map(self._store, types))
            absent = list(map(self._store, without if isinstance(without, tuple) else (without,)))
            found = self._queries[key] = KeptQuery(key, required, absent, self._fresh, self._ids_address)
        return found

    def entities(self, *types: type, without: Without = ()) -> Array:
        """The ids of the entities that `rows` finds. With no types, all of them."""
        if not types and not without:
            return self.ids[np.flatnonzero(self.ids[: self._top])]
        return self.ids[self.rows(*types, without=without)]

    def first(self, cls: type) -> int:
        """The id of the first entity with this component, or `NOBODY`."""
        rows = self.rows(cls)
        return self.ids.item(rows[0]) if len(rows) else NOBODY

    @overload
    def query(self, a: type[A], b: type[B], /, *, without: Without = ()) -> list[tuple[int, tuple[A, B]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Without = ()
    ) -> list[tuple[int, tuple[A, B, C]]]: ...
    @overload
    def query(self, *types: type, without: Without = ()) -> list[tuple[int, tuple[Any, ...]]]: ...
    def query(self, *types: type, without: Without = ()) -> list[Any]:
        """`(entity, (component, ...))` for each entity that `rows` finds, as `esper.get_components` gives."""
        self._guard.reached = True
        if (found := self._fresh.get((types, without, list))) is not None:
            return found

        def find() -> list[Any]:
            rows = self.rows(*types, without=without)
            windows = [map(self._store(cls).window, rows.tolist()) for cls in types]
            return list(zip(self.ids[rows].tolist(), zip(*windows)))

        return self._keep_fresh(
            (types, without, list), types + (without if isinstance(without, tuple) else (without,)), find
        )

    def each(self, cls: type[A], without: Without = ()) -> list[tuple[int, A]]:
        """`(entity, component)` for each entity with this one component."""
        return [(entity, parts[0]) for entity, parts in self.query(cls, without=without)]

    def _copy_views(self) -> None:
        """Put a copy in place of each live view that the state holds."""
        raise NotImplementedError

    def _renew_stamp(self) -> None:
        """Machine code must look again at what it has assumed of this world."""
        self._stamp[0] = next(_stamps)

    def _name_of(self, cls: type) -> str:
        """Its stored name. A second class of that name is a new definition of the first, or else it is refused."""
        if cls not in self._names:
            cls = getattr(cls, "_declared_type", cls)
            name = stored_name(cls)
            if name in self._classes and not succeeds(cls, self._classes[name]):
                advice = 'give each a name of its own, as with stored("mygame.RedTeam")(cls)'
                raise EngineError(f"two classes in one world are both called {name}: {advice}")
            self._names[cls], self._classes[name] = name, cls
        return self._names[cls]

    def _store(self, cls: type) -> Store:
        try:
            return self._store_of[cls]
        except (KeyError, TypeError):
            kinds(cls)
        cls = getattr(cls, "_declared_type", cls)
        if (name := self._name_of(cls)) in self._stores:
            self._stores[name].redefine(cls)
        else:
            self._stores[name] = Store(
                cls, self.max_entities, self._fresh, self._version, self._holders, self._guard.views, self.assets
            )
        self._guard.add_store(self._stores[name])
        self._renew_stamp()
        self._store_of[cls] = self._stores[name]
        self._headers[cls] = self._stores[name].header_address
        self._all_headers = np.array([store.header_address for store in self._stores.values()], np.int64)
        self._all_types = [store.type for store in self._stores.values()]
        return self._stores[name]

    def _row_of_window(self, component: Any) -> int | None:
        """None if it is another world's."""
        store = self._store_of.get(component._declared_type)
        return store.row_of_window(component) if store and type(component) is store._window_type else None

    def _row(self, entity: int) -> int:
        if type(entity) is int and (row := entity & ROW_MASK) < self._top and self._id_at[row] == entity != NOBODY:
            return row
        if not self.alive(entity):
            raise EngineError(f"entity {entity} is not in the world: it was despawned or never existed")
        return int(entity & ROW_MASK)

    def _check(self, components: tuple[object, ...], count: int | None, room: int = 1) -> dict[Store, Any]:
        room = room if count is None else count
        if not 0 <= room <= self.max_entities - len(self):
            problem = f"cannot add {room:,} entities to {len(self):,}: max_entities is {self.max_entities:,}"
            raise FullWorldError(problem)
        checked = {}
        for component in components:
            store = self._store(declared_type(component))
            if store in checked:
                raise EngineError(f"an entity can have only one {store.type.__name__}")
            checked[store] = store.check(component, count)
        return checked

    def _keep_fresh(self, key: Any, types: tuple[type, ...], find: Callable[[], A]) -> A:
        found = self._fresh[key] = find()
        for cls in types:
            self._store(cls).keys.add(key)
        return found

    def _free_row(self, row: int) -> None:
        if not take_all(id(self._all_headers), row):
            for store in self._stores.values():
                store.erase_one(row)
        self._id_at[row] = NOBODY
        self._free.append(row)

    def _purge(self) -> None:
        if emptying.has_purged(id(self), id(emptying.NAMES), id(self._doomed)):
            return
        rows = np.sort(row_of(np.fromiter(self._doomed, np.int64)))
        self._doomed.clear()
        for store in self._stores.values():
            store.erase(rows)
        self.ids[rows] = NOBODY
        self._free.extend(rows[::-1].tolist())
