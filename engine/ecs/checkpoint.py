"""A copy of a world's state in memory, to go back to. It skips the encoding and the checks of a snapshot."""

import copy
import itertools
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from engine.ecs import packing
from engine.ecs.copying import COMPONENTS, UNCHANGING, Reference, copy_of
from engine.ecs.entities import NOBODY
from engine.ecs.events import Waiting
from engine.ecs.fields import code, known_names
from engine.ecs.state import State
from engine.ecs.store import Store
from engine.errors import EngineError
from engine.kernel import Array


class _Objects(NamedTuple):
    """What a store holds besides numbers."""

    rows: Array
    columns: list[list[Any]]
    attributes: dict[int, dict[str, Any]]


def _take(store: Store, rows: Array, copies: dict[int, Any]) -> _Objects:
    columns = [_copies_of(store.arrays[name].take(rows).tolist(), copies) for name in store.objects]
    return _Objects(rows, columns, _attributes(store.attributes(), copies) if store.has_attributes else {})


def _put(store: Store, objects: _Objects, copies: dict[int, Any]) -> None:
    for name, values in zip(store.objects, objects.columns):
        store.arrays[name][objects.rows] = np.fromiter(_copies_of(values, copies), object, len(values))
    if objects.attributes or store.has_attributes:
        store.set_attributes(_attributes(objects.attributes, copies))


def _attributes(by_row: dict[int, dict[str, Any]], copies: dict[int, Any]) -> dict[int, dict[str, Any]]:
    return {row: {name: copy_of(value, copies) for name, value in own.items()} for row, own in by_row.items()}


def _copies_of(values: list[Any], copies: dict[int, Any]) -> list[Any]:
    types = set(map(type, values))
    if types == {dict} and UNCHANGING.issuperset(map(type, itertools.chain.from_iterable(map(dict.values, values)))):
        return list(map(copies.setdefault, map(id, values), map(dict.copy, values)))  # the commonest sort, at C's pace
    return values if types <= UNCHANGING else [copy_of(value, copies) for value in values]


class _Resource(NamedTuple):
    """A large resource that seldom changes can offer a `_fingerprint`. It is copied only when that has changed."""

    value: Any
    fingerprint: bytes | None


def _keep(name: str, world: State, copies: dict[int, Any]) -> _Resource:
    resource = world._resources[name]
    if not hasattr(resource, "_fingerprint"):
        return _Resource(copy_of(resource, copies), None)
    fingerprint, last = resource._fingerprint(), world._last_copies.get(name)
    if last is None or fingerprint is None or last.fingerprint != fingerprint:
        last = world._last_copies[name] = _Resource(copy_of(resource, {}), fingerprint)
    return last


def _copied(waiting: Waiting, copies: dict[int, Any]) -> Waiting:
    events = [(kind, copy_of(event, copies)) for kind, event in waiting.events]
    return Waiting(events, waiting.boundary, waiting.cursors)


class Checkpoint:
    """What `world.checkpoint()` returns. `world.restore` goes back to it, as often as is wanted. `tick` is its tick."""

    def __init__(self, world: State) -> None:
        def refer(component: Any) -> Any:
            row = world._row_of_window(component)
            return copy.copy(component) if row is None else Reference(component._declared_type, row)

        top, copies = world._top, dict[int, Any]({COMPONENTS: refer})
        self._removed_resources = world._removed_resources.copy()
        self.tick = world.tick
        self._rng, self._stats = world.rng.bit_generator.state, dict(world.stats)
        self._ids = world.ids[:top].copy()
        self._last_ids = world._last_ids[:top].copy()
        self._free = world._free.copy()
        self._headers: Array | None = world._all_headers  # which are the same object while the stores are
        self._types: list[type | None] = [store.type for store in world._stores.values()]
        self._table, self._block = packing.pack(world._all_headers, top)
        self._objects = {
            name: _take(store, rows, copies)
            for name, store in world._stores.items()
            if (store.objects or store.has_attributes) and len(rows := store.occupied(top))
        }
        self._resources = {name: _keep(name, world, copies) for name in world._resources}
        self._watched, self._waiting = world._watched(), _copied(world._events.waiting(), copies)

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        """Another process needs the names behind the numbers, and no class of which there is no component."""
        types = [cls if count else None for cls, count in zip(self._types, self._table[:, packing.COUNT])]
        return vars(self) | {"_types": types, "_headers": None}, known_names()

    def __setstate__(self, state: tuple[dict[str, Any], list[str]]) -> None:
        vars(self).update(state[0])
        for name in state[1]:
            code(name)

    def put_back(self, world: State) -> None:
        """An instance that was handed out stays a window if its entity is in the checkpoint, with that component."""
        top = len(self._ids)
        copies: dict[int, Any] = {COMPONENTS: lambda one: world._store(one.type).window(one.row)}
        if top > world.max_entities:
            raise EngineError(f"the checkpoint needs max_entities of {top:,}")
        table = self._table if self._headers is world._all_headers else self._table_for(world)
        renewed = world.ids[: max(top, world._top)] != NOBODY
        renewed[:top] &= world.ids[:top] != self._ids
        changes = packing.changes(world._all_headers, table, self._block, renewed)
        if len(changes):
            _let_go(list(world._stores.values()), changes)
        packing.unpack(world._all_headers, table, self._block, changes)
        for name, store in world._stores.items():
            if name in self._objects:
                _put(store, self._objects[name], copies)
            elif store.has_attributes:
                store.set_attributes({})
        world._last_ids[top : world._top] = world.ids[top : world._top] = 0
        world._last_ids[:top], world.ids[:top] = self._last_ids, self._ids
        world._top, world._free, world.tick, world.stats = top, self._free.copy(), self.tick, Counter(self._stats)
        world.rng.bit_generator.state = self._rng
        present = world._resources
        if list(present) != list(self._resources):
            world._resources = {}
            world._renew_stamp()
        for name, (value, fingerprint) in self._resources.items():
            unchanged = fingerprint is not None and name in present and present[name]._fingerprint() == fingerprint
            world._keep_resource(present[name] if unchanged else copy_of(value, copies))
        world._removed_resources = self._removed_resources.copy()
        world._watch_only(self._watched)
        world._events.load(_copied(self._waiting, copies))

    def _table_for(self, world: State) -> Array:
        """With a row for each of that world's stores, which it gains as needed."""
        places = {}
        for n, (cls, count) in enumerate(zip(self._types, self._table[:, packing.COUNT].tolist())):
            if cls and count:
                if (store := world._store(cls)).type is not cls:
                    raise EngineError(f"{cls.__name__} has been defined again since the checkpoint was taken")
                places[store] = n
        with_an_empty_row = np.concatenate([self._table, np.zeros((1, self._table.shape[1]), np.int64)])
        return with_an_empty_row.take([places.get(store, -1) for store in world._stores.values()], 0)


def _let_go(stores: list[Store], changes: Array) -> None:
    """Of the components that are about to be replaced or dropped. `changes` is what `packing.changes` gives."""
    rows_of: dict[int, list[int]] = {}
    for number, row in changes.tolist():
        rows_of.setdefault(number, []).append(row)
    for number, (_, *rows) in rows_of.items():
        store = stores[number]
        if held := [row for row in rows if row in store.windows]:
            store.release(held)
        for name in store.objects:
            store.arrays[name][rows] = None
        store.touch()
