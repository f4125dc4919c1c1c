"""Finds the memory that a world's tick reads, so that it can all be sent for at once before the world's turn.

Among many worlds, each has left the processor's caches by its next step. Waiting for its cells one by one takes longer
than the step itself. Nothing rests on these addresses being right.
"""

import ctypes
import gc
import sys
from collections.abc import Iterable

import numpy as np

from engine.ecs import World
from engine.ecs.compiled.program import Program
from engine.ecs.functions import FunctionSystem
from engine.ecs.timetable import ONCE
from engine.kernel import Array, layouts

_LINE = 64  # bytes that a processor fetches together
_HEAD, _ARRAY_HEAD = 40, layouts.ARRAY_FLAGS + 4  # bytes of an object, in which are its size and its pointers
_FEW = 128  # rows; the processor looks ahead through more by itself
_HANDFUL = 8  # rows of a store, of which any system that names it may read any
_NO_ROWS = np.zeros(0, np.int64)


def _span(address: int, size: int) -> range:
    return range(address - address % _LINE, address + size, _LINE)


def _span_of(array: Array) -> range:
    return _span(array.ctypes.data, array.nbytes)


def _word_at(address: int) -> int:
    return ctypes.c_int64.from_address(address).value


def _cells(column: Array, rows: Array) -> list[int]:
    """With the ends of those that may reach into another line, and the objects that they hold."""
    size = column.strides[0]
    starts = column.ctypes.data + size * rows
    held = column[rows[:_HANDFUL]].tolist() if column.dtype == object else []
    return [*starts.tolist(), *((starts + size - 1).tolist() if size > 8 else ()), *map(id, held)]


def _lines_within(thing: object, rows: Array = _NO_ROWS, capacity: int = 0) -> list[int]:
    """Of an object, and of what it holds if it is an array or a short container. A column counts only at these rows."""
    if isinstance(thing, np.ndarray):
        found = [*_span(id(thing), _ARRAY_HEAD), _word_at(id(thing) + layouts.ARRAY_SHAPE)]
        is_a_column = len(thing) == capacity
        return found + (
            _cells(thing, rows) if is_a_column else [*_span(thing.ctypes.data, min(thing.nbytes, 8 * _FEW))]
        )
    found = [*_span(id(thing), _HEAD)]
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
        found += _span(id(part), _HEAD)
        if isinstance(part, dict):
            found += [_word_at(id(part) + layouts.DICT_VALUES), *map(id, list(part.values())[:_FEW])]
    return found


class _Finder:
    def __init__(self, world: World) -> None:
        self._world = world
        self._columns = {
            store.addresses[name]: (store, array)
            for store in world._stores.values()
            for name, array in (store.arrays | {"": store.has}).items()
        }
        self._rows_of_query = {query.address: world._fresh.get(key) for key, query in world._queries.items()}
        self._answers = {id(answer): answer for answer in world._fresh.values()}
        self._resources = dict(world._resources)  # that have yet to be met

    def of_the_world(self) -> list[int]:
        """Those that any tick reads."""
        world, events = self._world, self._world._events
        found = [world._clock_address, world._version.ctypes.data, np.asarray(world._stamp).ctypes.data]
        for words in (world._ticks._header.array, world._ticks._table._table, events._words.array, events._starts):
            found += _span_of(np.asarray(words))
        for thing in (world._resources, world.stats, world._doomed, events.ahead, events._queues):
            found += _lines_within(thing)
        return found

    def of_a_system(self, system: FunctionSystem, program: Program, own_rows: Array) -> list[int]:
        memo = system.memos[program][1]
        words = program.words_in_use(memo)
        queried = [rows for word in words if (rows := self._rows_of_query.get(word)) is not None]
        rows = np.concatenate([_NO_ROWS, *(rows for rows in (own_rows, *queried) if len(rows) <= _FEW)])
        found = [*_span_of(memo), *_span_of(own_rows[:_FEW]), *_lines_within(system._events or None)]
        for name in self._resources.keys() & {one for one in program.plan.constants.values() if isinstance(one, str)}:
            found += _lines_of_resource(self._resources.pop(name))
        for word in words:
            found += self._at(word, rows)
        return found

    def _at(self, word: int, rows: Array) -> list[int]:
        """What a word of a memo leads to, for a system that looks at these rows."""
        world = self._world
        if word in self._columns:
            store, column = self._columns[word]
            members = store.occupied(world._top)
            return _cells(
                column, members if 0 < len(members) <= _HANDFUL else rows[store.has[rows] | (column is store.has)]
            )
        if word == world._ids_address:
            return _cells(world.ids, rows)
        if word in self._rows_of_query:
            return [word, *_lines_within(self._rows_of_query[word])]
        return [word, *_lines_within(self._answers.get(word), rows, world.max_entities)]


def lines_of(world: World, errands: Iterable[FunctionSystem], arrays: Iterable[Array]) -> Array:
    """The address of each, with those that some systems read after the tick, and those of some other arrays."""
    finder, table = _Finder(world), world._ticks._table
    found = finder.of_the_world() + [line for array in arrays for line in _span_of(array)]
    scheduled = zip((slot.system for slot in table.slots), table.rows)
    for system, rows in (*scheduled, *((errand, ONCE) for errand in errands)):
        if isinstance(system, FunctionSystem) and (ticket := system._ticket) and ticket.program and ticket.is_busy():
            found += finder.of_a_system(system, ticket.program, _NO_ROWS if rows is ONCE else rows)
    return np.unique(np.array(found, np.int64) & -_LINE)
