"""A copy of a world's state in memory, to go back to. It skips the encoding and the checks of a snapshot."""

import copy
import itertools
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from engine.ecs.copying import COMPONENTS, UNCHANGING, Reference, copy_of
from engine.ecs.events import Waiting
from engine.ecs.fields import code, known_names
from engine.ecs.state import State
from engine.ecs.store import Store
from engine.errors import EngineError
from engine.kernel import Array, kernel
from engine.kernel.memory import copy_memory


class _Table(NamedTuple):
    type: type
    version: int  # of the store: while it is the same, so are the rows
    rows: Array
    numbers: Array  # the bytes of those rows, column after column
    objects: list[list[Any]]
    attributes: dict[int, dict[str, Any]]


@kernel(lean=True)
def _transfer(layout: Array, rows: Array, numbers: Array, outward: bool) -> None:
    """Between the columns and `numbers`. `layout` has each column's address and the bytes in one of its rows."""
    kept, start = np.int64(numbers.ctypes.data), 0
    for end in range(1, len(rows) + 1):
        if end == len(rows) or rows[end] != rows[end - 1] + 1:
            for column in range(len(layout)):
                live, size = layout[column, 0] + rows[start] * layout[column, 1], (end - start) * layout[column, 1]
                copy_memory(kept if outward else live, live if outward else kept, size)
                kept += size
            start = end


def _take(store: Store, rows: Array, copies: dict[int, Any]) -> _Table:
    _transfer(store.layout, rows, numbers := np.empty(len(rows) * store.row_bytes, np.uint8), True)
    objects = [_copies_of(store.arrays[name].take(rows).tolist(), copies) for name in store.objects]
    attributes = _attributes(store.attributes(), copies) if store.has_attributes else {}
    return _Table(store.type, store.version, rows, numbers, objects, attributes)


def _put(store: Store, table: _Table, copies: dict[int, Any]) -> None:
    _transfer(store.layout, table.rows, table.numbers, False)
    for name, values in zip(store.objects, table.objects):
        store.arrays[name][table.rows] = np.fromiter(_copies_of(values, copies), object, len(values))
    if table.attributes or store.has_attributes:
        store.set_attributes(_attributes(table.attributes, copies))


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
        self._tables = {
            name: _take(store, rows, copies)
            for name, store in world._stores.items()
            if len(rows := store.occupied(top))
        }
        self._resources = {name: _keep(name, world, copies) for name in world._resources}
        self._watched, self._waiting = world._watched(), _copied(world._events.waiting(), copies)

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        """Another process needs the names behind the numbers, and counts its stores' versions for itself."""
        tables = {name: table._replace(version=-1) for name, table in self._tables.items()}
        return vars(self) | {"_tables": tables}, known_names()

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
        for cls in (table.type for table in self._tables.values()):
            if world._store(cls).type is not cls:
                raise EngineError(f"{cls.__name__} has been defined again since the checkpoint was taken")
        for name, store in world._stores.items():
            table = self._tables.get(name)
            if store.version != table.version if table else len(store.occupied(world._top)):
                self._regroup(world, store, table)
        for name, store in world._stores.items():
            if table := self._tables.get(name):
                _put(store, table, copies)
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

    def _regroup(self, world: State, store: Store, table: _Table | None) -> None:
        """Give the component to just the rows that had it."""
        had = store.occupied(world._top)
        store.has[had] = False
        if table:
            store.has[table.rows] = True
            store.include(table.rows)
        store.release([row for row in store.windowed() if not store.has[row] or world.ids[row] != self._ids[row]])
        for name in store.objects:
            store.arrays[name][had] = None
        store.touch()
