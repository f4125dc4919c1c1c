"""A copy of a world's state in memory, to go back to. It skips the encoding and the checks of a snapshot."""

import copy
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.ecs import packing
from engine.ecs.copying import COMPONENTS, Reference, copies_of, copy_of
from engine.ecs.entities import NOBODY
from engine.ecs.fields import code, known_names
from engine.ecs.state import State
from engine.ecs.store import Store
from engine.errors import EngineError, FullWorldError
from engine.kernel import Array


class _Objects(NamedTuple):
    """All of the state that is Python's objects."""

    resources: dict[str, Any]  # with None for each that has a fingerprint
    columns: list[list[list[Any]]]  # for each store that has more than numbers, each field's values
    attributes: list[dict[int, dict[str, Any]]]  # of the same stores, by row
    events: list[list[Any]]

    def copied(self, copies: dict[int, Any]) -> "_Objects":
        return _Objects(*copies_of(list(self), copies))


class _Resource(NamedTuple):
    """A large resource that seldom changes can offer a `_fingerprint`. It is copied only when that has changed."""

    value: Any
    fingerprint: bytes


def _keep(name: str, world: State) -> _Resource | None:
    resource = world._resources[name]
    if not hasattr(resource, "_fingerprint") or (fingerprint := resource._fingerprint()) is None:
        return None
    last = world._last_copies.get(name)
    if last is None or last.fingerprint != fingerprint:
        last = world._last_copies[name] = _Resource(copy_of(resource, {}), fingerprint)
    return last


class Checkpoint:
    """What `world.checkpoint()` returns. `world.restore` goes back to it, as often as is wanted. `tick` is its tick."""

    def __init__(self, world: State) -> None:
        def refer(component: Any) -> Any:
            row = world._row_of_window(component)
            return copy.copy(component) if row is None else Reference(component._declared_type, row)

        top = world._top
        self._removed_resources = world._removed_resources.copy()
        self.tick = world.tick
        self._rng, self._stats = world.rng.bit_generator.state, dict(world.stats)
        self._ids = world.ids[:top].copy()
        self._last_ids = world._last_ids[:top].copy()
        self._free = world._free.copy()
        self._headers: Array | None = world._all_headers  # which are the same object while the stores are
        self._types: Sequence[type | None] = world._all_types
        self._table, self._block = packing.pack(world._all_headers, top)
        self._watched, unread = world._watched(), world._events.unread()
        self._unread = unread._replace(events=[])
        self._large = {name: kept for name in world._resources if (kept := _keep(name, world))}
        self._held: list[tuple[type, Array]] = []  # the type and the rows of each store that has more than numbers
        objects = _Objects(world._resources | dict.fromkeys(self._large), [], [], unread.events)
        for store in world._holders:
            if len(rows := store.occupied(top)):
                self._held.append((store.type, rows))
                objects.columns.append([store.arrays[name][rows].tolist() for name in store.objects])
                objects.attributes.append(store.attributes())
        self._objects = objects.copied({COMPONENTS: refer})

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        """Another process needs the names behind the numbers, and no class of which there is no component."""
        types = [cls if count else None for cls, count in zip(self._types, self._table[:, packing.COUNT])]
        return vars(self) | {"_types": types, "_headers": None}, known_names()

    def __setstate__(self, state: tuple[dict[str, Any], list[str]]) -> None:
        vars(self).update(state[0])
        for name in state[1]:
            code(name)

    def _check_room_in(self, world: State) -> None:
        if len(self._ids) > world.max_entities:
            raise FullWorldError(f"the checkpoint needs max_entities of {len(self._ids):,}")

    def put_back(self, world: State) -> None:
        """An instance that was handed out stays a window if its entity is in the checkpoint, with that component."""
        self._check_room_in(world)
        top = len(self._ids)
        table = self._table if self._headers is world._all_headers else self._table_for(world)
        renewed = world.ids[: max(top, world._top)] != NOBODY
        renewed[:top] &= world.ids[:top] != self._ids
        changes = packing.changes(world._all_headers, table, self._block, renewed)
        if len(changes):
            _let_go(list(world._stores.values()), changes)
        packing.unpack(world._all_headers, table, self._block, changes)
        objects = self._objects.copied({COMPONENTS: lambda one: world._store(one.type).window(one.row)})
        self._put_in_stores(world, objects)
        world._last_ids[top : world._top] = world.ids[top : world._top] = 0
        world._last_ids[:top], world.ids[:top] = self._last_ids, self._ids
        world._top, world._free[:], world.tick, world.stats = top, self._free, self.tick, Counter(self._stats)
        world.rng.bit_generator.state = self._rng
        self._put_resources(world, objects.resources)
        world._removed_resources = self._removed_resources.copy()
        world._watch_only(self._watched)
        world._events.put_back(self._unread, objects.events)

    def _put_in_stores(self, world: State, objects: _Objects) -> None:
        for store in world._holders:
            if store.has_attributes:
                store.set_attributes({})
        for (cls, rows), columns, attributes in zip(self._held, objects.columns, objects.attributes):
            store = world._store(cls)
            for name, values in zip(store.objects, columns):
                store.arrays[name][rows] = np.fromiter(values, object, len(values))
            if attributes:
                store.set_attributes(attributes)

    def _put_resources(self, world: State, resources: dict[str, Any]) -> None:
        present = world._resources
        for name, (value, fingerprint) in self._large.items():
            is_unchanged = name in present and present[name]._fingerprint() == fingerprint
            resources[name] = present[name] if is_unchanged else copy_of(value, {})
        if list(map(type, present.values())) == list(map(type, resources.values())):
            present.update(resources)
            return
        for name in present.keys() - resources.keys():
            world._drop_resource(name)
        for resource in resources.values():
            world._keep_resource(resource)
        present.clear()
        present.update(resources)  # in their own order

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
