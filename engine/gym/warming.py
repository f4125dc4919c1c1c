"""Finds the memory that a world's tick reads, so that it can all be sent for at once before the world's turn.

Among many worlds, each has left the processor's caches by its next step. Waiting for its cells one by one takes longer
than the step itself. Nothing rests on these addresses being right.
"""

import ctypes
import gc
import sys
from typing import cast

import numpy as np

from engine.ecs import World
from engine.ecs.functions import FunctionSystem
from engine.ecs.runtime import stretches
from engine.ecs.timetable import ONCE
from engine.kernel import Array, layouts
from engine.scene import Parent

_LINE = 64  # bytes that a processor fetches together
_HEAD = 40  # bytes of an object, in which are its size and its pointers
_FEW = 64  # rows; the processor looks ahead through more by itself


def _span(address: int, size: int) -> range:
    return range(address - address % _LINE, address + size, _LINE)


def _span_of(array: Array) -> range:
    return _span(array.ctypes.data, array.nbytes)


def _word_at(address: int) -> int:
    return ctypes.c_int64.from_address(address).value


def _lines_within(thing: object, rows: list[int], capacity: int) -> list[int]:
    """Of an object, and of what it holds if it is an array or a short container. A column counts only at these rows."""
    found = [*_span(id(thing), _HEAD)]
    if isinstance(thing, np.ndarray):
        found.append(_word_at(id(thing) + layouts.ARRAY_SHAPE))
        if len(thing) == capacity:
            return found + [thing.ctypes.data + thing.strides[0] * row for row in rows]
        return [*found, *_span(thing.ctypes.data, min(thing.nbytes, 4 * _LINE))]
    if isinstance(thing, dict):
        found += _span(_word_at(id(thing) + layouts.DICT_KEYS), min(sys.getsizeof(thing) - _LINE, 4 * _LINE))
    elif isinstance(thing, list | tuple) and len(thing) <= _FEW:
        found += [_word_at(id(thing) + layouts.LIST_ITEMS)] if isinstance(thing, list) else []
        found += [line for item in thing for line in _lines_within(item, rows, capacity)]
    return found


def _lines_of_resource(resource: object) -> list[int]:
    """With the words before it, which lead to its attributes."""
    found = [id(resource) + layouts.OWN_VALUES, *_span(id(resource), _LINE)]
    if type(resource).__flags__ & layouts.MANAGED_DICT:
        found += [_word_at(id(resource) + offset) for offset in (layouts.OWN_VALUES, layouts.OWN_DICT)]
    for part in gc.get_referents(resource)[:_FEW]:
        found += _lines_within(part, [], 0)[:2]
        if isinstance(part, dict):
            found += [_word_at(id(part) + layouts.DICT_VALUES), *map(id, list(part.values())[:_FEW])]
    return found


def lines_of(world: World, *others: object) -> Array:
    """The address of each, with those of some other objects."""
    columns = {
        store.addresses[name]: (store, array.strides[0])
        for store in world._stores.values()
        for name, array in (store.arrays | {"": store.has}).items()
    }
    answers = {id(answer): answer for answer in world._fresh.values()}
    answers |= {query.address: world._fresh.get(key) for key, query in world._queries.items()}
    table = world._ticks._table
    found = [*_span_of(world._ticks._header.array), *_span_of(table._table), *_span_of(world._events._words.array)]
    found += [world._clock_address, world._version.ctypes.data, *_span_of(np.asarray(world._events._starts))]
    for thing in (world._resources, world.stats, world._doomed, world._events.ahead, world._events._queues, *others):
        found += _lines_within(thing, [], 0)
    busy = np.unique(np.concatenate([rows for rows in table.rows if len(rows) <= _FEW] or [ONCE]))
    met, resources = set[int](), dict(world._resources)
    children = world.rows(Parent)[:_FEW].tolist()
    for slot, ticket, rows in zip(table.slots, table.tickets, table.rows):
        if ticket.program is None or not ticket._words[stretches.ROW_COUNT] or ticket._words[stretches.WAITS]:
            continue
        system = cast(FunctionSystem, slot.system)
        memo = system.memos[ticket.program][1]
        found += [*_span_of(memo), rows.ctypes.data, *_lines_within(system._events or None, [], 0)]
        for name in resources.keys() & {one for one in ticket.program.plan.constants.values() if isinstance(one, str)}:
            found += _lines_of_resource(resources.pop(name))
        for word in set(memo[1:].tolist()) - met:
            met.add(word)
            if word in columns:
                store, size = columns[word]
                found += (word + size * busy[store.has[busy]]).tolist()
            elif word == world._ids_address:
                found += (word + 8 * busy).tolist()
            else:
                found += [word, *_lines_within(answers.get(word), children, world.max_entities)]
    return np.array(list(dict.fromkeys(address - address % _LINE for address in found)), np.int64)
