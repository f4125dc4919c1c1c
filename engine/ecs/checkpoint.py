"""A copy of a world's state in memory, to go back to. It skips the encoding and the checks of a snapshot."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from engine.ecs.copying import copy_of
from engine.ecs.events import Waiting
from engine.ecs.fields import code, known_names
from engine.ecs.state import State
from engine.ecs.store import Store
from engine.errors import EngineError
from engine.kernel import Array

_SPARSE = 6  # rows are picked out one by one where fewer than one in this many of their span is in use


class _Table(NamedTuple):
    type: type
    version: int  # of the store: while it is the same, so are the rows
    rows: Array
    span: Array | slice  # the rows that `columns` hold, which may take in unused ones
    columns: list[Array]


def _take(store: Store, rows: Array, copies: dict[int, Any]) -> _Table:
    first, last = rows.item(0), rows.item(-1) + 1
    span: Array | slice = slice(first, last)
    if store.objects or last - first > _SPARSE * len(rows) + 64:
        span, columns = rows, [column.take(rows, 0) for column in store.arrays.values()]
    else:
        columns = [column[span].copy() for column in store.arrays.values()]
    return _Table(store.type, store.version, rows, span, _with_copies(columns, copies) if store.objects else columns)


def _with_copies(columns: list[Array], copies: dict[int, Any]) -> list[Array]:
    return [
        np.fromiter([copy_of(value, copies) for value in column], object, len(column))
        if column.dtype == object
        else column
        for column in columns
    ]


def _copied(waiting: Waiting, copies: dict[int, Any]) -> Waiting:
    events = [(kind, copy_of(event, copies)) for kind, event in waiting.events]
    return Waiting(events, waiting.boundary, waiting.cursors)


class Checkpoint:
    """What `world.checkpoint()` returns. `world.restore` goes back to it, as often as is wanted. `tick` is its tick."""

    def __init__(self, world: State) -> None:
        top, copies = world._top, dict[int, Any]()
        self.tick = world.tick
        self._rng, self._stats = world.rng.bit_generator.state, dict(world.stats)
        self._ids, self._last_ids, self._free = world.ids[:top].copy(), world._last_ids[:top].copy(), world._free.copy()
        self._tables = {
            name: _take(store, rows, copies)
            for name, store in world._stores.items()
            if len(rows := store.occupied(top))
        }
        self._resources = [copy_of(resource, copies) for resource in world._resources.values()]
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
        top, copies = len(self._ids), dict[int, Any]()
        if top > world.max_entities:
            raise EngineError(f"the checkpoint needs max_entities of {top:,}")
        for cls in (table.type for table in self._tables.values()):
            if world._store(cls).type is not cls:
                raise EngineError(f"{cls.__name__} has been defined again since the checkpoint was taken")
        for name, store in world._stores.items():
            table = self._tables.get(name)
            if store.version != table.version if table else len(store.occupied(world._top)):
                self._regroup(world, store, table)
            if table:
                columns = _with_copies(table.columns, copies) if store.objects else table.columns
                for column, saved in zip(store.arrays.values(), columns):
                    column[table.span] = saved
        world._last_ids[top : world._top] = world.ids[top : world._top] = 0
        world._last_ids[:top], world.ids[:top] = self._last_ids, self._ids
        world._top, world._free, world.tick, world.stats = top, self._free.copy(), self.tick, Counter(self._stats)
        world.rng.bit_generator.state = self._rng
        world._resources.clear()
        for resource in self._resources:
            world.set_resource(copy_of(resource, copies))
        world._watch_only(self._watched)
        world._events.load(_copied(self._waiting, copies))

    def _regroup(self, world: State, store: Store, table: _Table | None) -> None:
        """Give the component to just the rows that had it."""
        had = store.occupied(world._top)
        store.has[had] = False
        if table:
            store.has[table.rows] = True
        store.release([row for row in store.windowed() if not store.has[row] or world.ids[row] != self._ids[row]])
        for name in store.objects:
            store.arrays[name][had] = None
        store.touch()
