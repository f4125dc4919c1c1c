"""Finds the memory that a world's tick reads, so that it can all be sent for at once before the world's turn.

Among many worlds, each has left the processor's caches by its next step. Waiting for its cells one by one takes longer
than the step itself. Nothing rests on these addresses being right.
"""

import numpy as np

from engine.ecs import World
from engine.ecs.runtime import stretches
from engine.ecs.timetable import ONCE
from engine.kernel import Array
from engine.scene import Parent

_LINE = 64  # bytes that a processor fetches together
_FEW = 64  # rows; the processor looks ahead through more by itself


def _span(address: int, size: int) -> range:
    return range(address, address + size + _LINE - 1, _LINE)


def _span_of(array: Array) -> range:
    return _span(array.ctypes.data, array.nbytes)


def _lines_within(thing: object, rows: list[int], capacity: int) -> list[int]:
    """Of an object, and of what it holds if it is an array or a short container. A column counts only at these rows."""
    found = [*_span(id(thing) - _LINE // 2, _LINE)]
    if isinstance(thing, np.ndarray) and len(thing) != capacity:
        found += _span(thing.ctypes.data, min(thing.nbytes, 4 * _LINE))
    elif isinstance(thing, np.ndarray):
        found += [thing.ctypes.data + thing.strides[0] * row for row in rows]
    elif isinstance(thing, list | tuple) and len(thing) <= _FEW:
        found += [line for item in thing for line in _lines_within(item, rows, capacity)]
    return found


def lines_of(world: World, *others: object) -> Array:
    """The address of each, with those of some other objects."""
    columns = {
        store.addresses[name]: (store, array.strides[0])
        for store in world._stores.values()
        for name, array in (store.arrays | {"": store.has}).items()
    }
    table = world._ticks._table
    found = [*_span_of(world._ticks._header.array), *_span_of(table._table), *_span_of(world._events._words.array)]
    for thing in (world._resources, *world._resources.values(), world._doomed, world._events.ahead, *others):
        found += _lines_within(thing, [], 0)
    busy = np.unique(np.concatenate([rows for rows in table.rows if len(rows) <= _FEW] or [ONCE]))
    met = set[int]()
    children = world.rows(Parent)[:_FEW].tolist()
    for answer in world._fresh.values():
        found += _lines_within(answer, children, world.max_entities)
    for slot, ticket, rows in zip(table.slots, table.tickets, table.rows):
        if ticket.program is None or not ticket._words[stretches.ROW_COUNT]:
            continue
        memo = slot.system.memos[ticket.program][1]  # type: ignore[attr-defined]
        found += [*_span_of(memo), rows.ctypes.data, ticket._words[stretches.EVENTS]]
        found += _lines_within([slot.system._events, *slot.system.settings.values()], [], 0)  # type: ignore[attr-defined]
        for word in set(memo[1:].tolist()) - met:
            met.add(word)
            if word in columns:
                store, size = columns[word]
                found += (word + size * busy[store.has[busy]]).tolist()
            elif word == world._ids_address:
                found += (word + 8 * busy).tolist()
            else:
                found.append(word)
    return np.array(list(dict.fromkeys(address - address % _LINE for address in found)), np.int64)
