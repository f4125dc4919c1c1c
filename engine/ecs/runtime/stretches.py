"""Runs a stretch of a tick, one compiled system after another, until one needs Python.

A world has a table with a row of words for each system. A compiled one that Python has run leaves a *ticket* there,
which holds for as long as the world's stamp stays the same.
"""

from engine.ecs.runtime import layout, loading, queues, stores
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.layouts import FLOAT_VALUE
from engine.kernel.memory import copy_memory, read_float, read_word, scratch_words, write_float

# A system's row. These are the same in every tick.
EVERY, OFFSET, IS_SCALED, SYSTEM = range(4)
# Its ticket.
STAMP, PROGRAM = 4, 5  # the second is the address of the program's slots
QUERY = 6  # the address of its words, or 0 if the system runs once
EVENTS = 7  # a list of the kinds of event that it takes, each followed by its last ones
GATHER = 8  # what renews those slowly
MOST_SECONDS = 9  # a float; after a longer turn it is left to Python, which can share it among threads
MEMO = 10  # see layout.py
PROCESS = 11  # in place of a program, for one of the engine's own classes: the name of the method to call
NEEDS = 12  # the address of the words of a query without which it has no rows, or 0
WAITS = 13  # whether its program does nothing while it has no events
# What the stretch writes.
SECONDS, TURNS, ROWS_VERSION, ROWS_DATA, ROW_COUNT, WIDTH = range(14, 20)

# A world's *header*. Most of its words are the addresses of objects.
TABLE, SYSTEM_COUNT, TICK, SCALE, WORLD_STAMP, WORLD_VERSION, ROOM, CLOCK, QUEUE, STOP = range(10)
WORLD, DOOMED, ROWS, TIMER, ONE_TICK, WORLD_NAME = range(11, 17)
MAY_SETTLE = 17  # whether this is a run of ticks that nobody comes between: see settling.py
IS_CAREFUL, NEEDS_CARE = 18, 19  # whether this tick is a careful one, and the next. The words of ticks.py follow.
NOT_BEGUN = -1  # in STOP, which otherwise says how far through its rows the system has got


@kernel(lean=True)
def claim(slots: int) -> bool:
    """Make a program this thread's, if it is nobody's. No other thread can run meanwhile."""
    is_free = not slot(slots, layout.BUSY)
    set_slot(slots, layout.BUSY, 1)
    return is_free


@kernel(lean=True)
def _now(header: int) -> float:
    if not slot(header, IS_CAREFUL):
        return 0.0
    time = py.PyObject_Vectorcall(slot(header, TIMER), 0, 0, 0)
    seconds = read_float(time + FLOAT_VALUE)
    py.Py_DecRef(time)
    return seconds


@kernel(lean=True)
def _find_rows(header: int, number: int, row: int) -> bool:
    """Bring ROWS_DATA and ROW_COUNT up to date. The table's list holds the array."""
    query, needs = slot(row, QUERY), slot(row, NEEDS)
    if (query and not stores.rows_of(query)) or (needs and not stores.rows_of(needs)):
        return failed(header) != 0
    set_slot(row, ROW_COUNT, slot(query, stores.FOUND_COUNT) if query else 1)
    if query and slot(query, stores.FOUND) != py.item_of_list(slot(header, ROWS), number):
        py.PyList_SetItem(slot(header, ROWS), number, py.new_reference(slot(query, stores.FOUND)))
    if query:
        set_slot(row, ROWS_DATA, slot(query, stores.FOUND_DATA))
    if needs and not slot(needs, stores.FOUND_COUNT):
        set_slot(row, ROW_COUNT, 0)
    set_slot(row, ROWS_VERSION, read_word(slot(header, WORLD_VERSION)))
    return True


@kernel(lean=True)
def _run_program(header: int, number: int, row: int, dt: float) -> int:
    """The place among the rows at which it stopped, or NOT_BEGUN."""
    slots = slot(row, PROGRAM)
    if slot(row, EVENTS) and not queues.is_anyone_ahead(slot(header, QUEUE)):
        if slot(row, WAITS) and not queues.has_any_new(slot(header, QUEUE), number):
            return slot(row, ROW_COUNT)
        if not queues.gather(slot(header, QUEUE), number, slot(row, EVENTS)) and slot(row, WAITS):
            return slot(row, ROW_COUNT)
    elif slot(row, EVENTS) and not py.has_called(slot(row, GATHER)):
        return failed(header) + NOT_BEGUN
    if not claim(slots):
        return NOT_BEGUN
    copy_memory(slots + 8 * layout.LOG, slot(header, ROOM), 8 * (layout.ROOM + 1 - layout.LOG))
    set_slot(slots, layout.ROWS, slot(row, ROWS_DATA))
    set_slot(slots, layout.START, 0)
    set_slot(slots, layout.COUNT, slot(row, ROW_COUNT))
    set_slot(slots, layout.RECHECK, 0)
    set_slot(slots, layout.MAY_SETTLE, slot(header, MAY_SETTLE))
    set_slot(slots, layout.STAMP, slot(row, STAMP))
    set_slot(slots, layout.MEMO, slot(row, MEMO))
    write_float(slots + 8 * layout.DT, dt)
    set_slot(slot(slots, layout.REGISTERS), loading.WORLD, slot(header, WORLD))
    set_slot(slot(slots, layout.REGISTERS), loading.SYSTEM, slot(row, SYSTEM))
    set_slot(slots, layout.UNSETTLES, 0)
    stop = loading.run(slots)
    if slot(slots, layout.UNSETTLES):
        set_slot(header, NEEDS_CARE, 1)
    for n in range(slot(slots, layout.DOOMED_COUNT)):
        entity = py.PyLong_FromLongLong(slot(slot(slots, layout.DOOMED), n))
        py.PySet_Add(slot(header, DOOMED), entity)
        py.Py_DecRef(entity)
    set_slot(slots, layout.DOOMED_COUNT, 0)
    set_slot(slots, layout.BUSY, 0)
    return stop


@kernel(lean=True)
def _call_process(header: int, row: int, dt: float) -> int:
    py.PyObject_SetAttr(slot(row, SYSTEM), slot(header, WORLD_NAME), slot(header, WORLD))
    arguments = scratch_words()
    set_slot(arguments, 0, slot(row, SYSTEM))
    set_slot(arguments, 1, py.PyFloat_FromDouble(dt))
    py.Py_DecRef(py.PyObject_VectorcallMethod(slot(row, PROCESS), arguments, 2, 0))
    py.Py_DecRef(slot(arguments, 1))
    return slot(row, ROW_COUNT)


@kernel(lean=True)
def has_run_alone(header: int, row: int) -> bool:
    """For a system that is in no schedule, and runs once. If it has not, it has changed nothing."""
    has_ticket = slot(row, PROGRAM) != 0 and slot(row, STAMP) == read_word(slot(header, WORLD_STAMP))
    if not has_ticket or _run_program(header, 0, row, 0.0) < 1:
        return False
    set_slot(row, TURNS, slot(row, TURNS) + 1)
    return True


@kernel(lean=True)
def run_stretch(header: int, first: int) -> int:
    """From this system on. It gives the number of the one that Python must run or finish, or else their count."""
    started = _now(header)
    for number in range(first, slot(header, SYSTEM_COUNT)):
        row = slot(header, TABLE) + 8 * WIDTH * number
        dt = read_float(header + 8 * ONE_TICK) * slot(row, EVERY)
        dt = dt * read_float(header + 8 * SCALE) if slot(row, IS_SCALED) else dt
        set_slot(header, STOP, NOT_BEGUN)
        is_due = slot(row, EVERY) == 1 or slot(header, TICK) % slot(row, EVERY) == slot(row, OFFSET)
        if not (is_due and dt > 0):
            write_float(row + 8 * SECONDS, 0.0)
            continue
        is_quick = read_float(row + 8 * SECONDS) < read_float(row + 8 * MOST_SECONDS)
        has_ticket = is_quick and slot(row, STAMP) == read_word(slot(header, WORLD_STAMP))
        has_rows = slot(row, ROWS_VERSION) == read_word(slot(header, WORLD_VERSION))
        if not (has_ticket and (has_rows or _find_rows(header, number, row))):
            return number
        count, program = slot(row, ROW_COUNT), slot(row, PROGRAM)
        if count and not program and not slot(row, PROCESS):
            return number
        queues.begin_run(slot(header, QUEUE), number)
        write_float(row + 8 * SECONDS, 0.0)
        if count:
            stop = _run_program(header, number, row, dt) if program else _call_process(header, row, dt)
            has_failed = py.PyErr_Occurred() != 0
            if not has_failed:
                now = _now(header)
                write_float(row + 8 * SECONDS, now - started)
                started = now
            if stop < count or has_failed:
                set_slot(header, STOP, stop)
                return number
            set_slot(row, TURNS, slot(row, TURNS) + count)
        if not queues.end_run(slot(header, QUEUE)):
            return number
    return slot(header, SYSTEM_COUNT)
