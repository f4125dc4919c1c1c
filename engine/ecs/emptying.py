"""Despawns a few of a world's entities, or empties it of everything. These are kernels, since both come so often.

They find the world's parts by `NAMES`.
"""

import sys

from engine.ecs.membership import take_all, take_from
from engine.ecs.runtime import layout, queues, stores, stretches, ticks
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import set_slot, slot
from engine.ecs.runtime.stores import END_ROW, FIRST_ROW
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import ARRAY_DATA, ARRAY_SHAPE, SET_SIZE, SIZE
from engine.kernel.memory import read_word, scratch_words

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# The world's attributes.
NAMES = tuple(map(sys.intern, "_all_headers ids _last_ids _top _free stats _resources _removed_resources".split()))  # noqa: SIM905
_HEADERS, _IDS, _LAST_IDS, _TOP, _FREE, _STATS, _RESOURCES, _REMOVED = range(len(NAMES))
_FEW = 8  # entities, which is as many as there are scratch words
_FEW_DEPENDENTS = 256


@kernel(lean=True)
def _part(world: int, names: int, which: int) -> int:
    return py.attribute_of(world, py.item_of_tuple(names, which))


@kernel(lean=True)
def has_purged(world: int, names: int, doomed: int) -> bool:
    """Despawn a set of entities and clear it, if it can. Their rows become free, the highest first."""
    if read_word(doomed + SET_SIZE) > _FEW:
        return False
    entities, rows, done = py.PySequence_List(doomed), scratch_words(), True
    count = read_word(entities + SIZE)
    for n in range(count):
        row, place = py.PyLong_AsLongLongAndOverflow(py.item_of_list(entities, n), scratch_words()) & layout.ROW_MASK, n
        while place and slot(rows, place - 1) < row:
            set_slot(rows, place, slot(rows, place - 1))
            place -= 1
        set_slot(rows, place, row)
    py.Py_DecRef(entities)
    for n in range(count):
        done &= take_all(_part(world, names, _HEADERS), slot(rows, n))
    if not done:
        return False
    for n in range(count):
        set_slot(read_word(_part(world, names, _IDS) + ARRAY_DATA), slot(rows, n), 0)
        number = py.PyLong_FromLongLong(slot(rows, n))
        py.PyList_Append(_part(world, names, _FREE), number)
        py.Py_DecRef(number)
    py.PySet_Clear(doomed)
    return True


@kernel(lean=True)
def _takes_others_along(header: int) -> bool:
    """Whether the despawns may, which is for Python to work out."""
    query = slot(header, ticks.DEPENDENTS)
    if not query:
        return False
    if not stores.rows_of(query):
        return failed(header) == 0
    if slot(query, stores.FOUND_COUNT) > _FEW_DEPENDENTS:
        return True
    found, last = False, 0
    for n in range(slot(query, stores.FOUND_COUNT)):
        other = slot(slot(header, ticks.DEPENDS_ON), slot(slot(query, stores.FOUND_DATA), n))
        if other != last and not found:
            number, last = py.PyLong_FromLongLong(other), other
            found = py.PySet_Contains(slot(header, stretches.DOOMED), number) != 0
            py.Py_DecRef(number)
    return found


@export
def end_despawns(header: int) -> int:
    """Those of a tick. It gives 0 if it must leave them to Python."""
    world, doomed = slot(header, stretches.WORLD), slot(header, stretches.DOOMED)
    return int(not _takes_others_along(header) and has_purged(world, slot(header, ticks.PARTS), doomed))


@kernel(lean=True)
def _has_taken_all(headers: int, top: int) -> bool:
    done = True
    for n in range(read_word(read_word(headers + ARRAY_SHAPE))):
        header = slot(read_word(headers + ARRAY_DATA), n)
        for row in range(slot(header, FIRST_ROW), min(slot(header, END_ROW), top)):
            done &= take_from(header, row)
    return done


@kernel(lean=True)
def has_emptied(world: int, names: int, clock: int, queue: int) -> bool:
    """Of its entities, resources, events and counts. It stops short if Python must take a component away."""
    top = py.PyLong_AsLongLongAndOverflow(_part(world, names, _TOP), scratch_words())
    if not _has_taken_all(_part(world, names, _HEADERS), top):
        return False
    for which in (_IDS, _LAST_IDS):
        ids = read_word(_part(world, names, which) + ARRAY_DATA)
        for row in range(top):
            set_slot(ids, row, 0)
    zero, free = py.PyLong_FromLongLong(0), _part(world, names, _FREE)
    py.PyObject_SetAttr(world, py.item_of_tuple(names, _TOP), zero)
    py.Py_DecRef(zero)
    py.PyList_SetSlice(free, 0, read_word(free + SIZE), 0)
    py.PyDict_Clear(_part(world, names, _STATS))
    py.PyDict_Clear(_part(world, names, _RESOURCES))
    py.PySet_Clear(_part(world, names, _REMOVED))
    set_slot(clock, layout.TICK, 0)
    queues.forget_all(queue)
    return True
