"""Runs a stretch of a tick, one compiled system after another, until one needs Python.

A world has a table with a row of words for each system. A compiled one that Python has run leaves a *ticket* there,
which holds for as long as the world's stamp stays the same.
"""

from engine.ecs.runtime import layout, loading, queues, stores
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import register_at, set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.layouts import FLOAT_VALUE
from engine.kernel.memory import copy_memory, read_float, read_word, scratch_words, write_float, write_word

# A system's row. These are the same in every tick.
EVERY, OFFSET, SPAN, IS_SCALED, SYSTEM = range(5)  # the third is a float: the seconds in that many ticks
# Its ticket.
ROWS_DATA, ROW_COUNT, STAMP, MEMO = range(5, 9)  # see layout.py
PROGRAM = 9  # the address of its slots
EVENTS = 10  # a list of the kinds of event that it takes, each followed by its last ones
WAITS = 11  # whether its program does nothing while it has no events
MOST_SECONDS = 12  # a float; after a longer turn it is left to Python, which can share it among threads
# What the stretch writes, as it does the ticket's rows.
SECONDS, TURNS, ROWS_VERSION = range(13, 16)  # the first only in a careful tick
# The rest of the ticket.
QUERY = 16  # the address of its words, or 0 if the system runs once
NEEDS = 17  # the address of the words of a query without which it has no rows, or 0
GATHER = 18  # what renews its events slowly
PROCESS = 19  # in place of a program, for one of the engine's own classes: the name of the method to call
WIDTH = 20

# A world's *header*. Most of its words are the addresses of objects.
TABLE, SYSTEM_COUNT, TICK, SCALE, WORLD_STAMP, WORLD_VERSION, ROOM, CLOCK, QUEUE, STOP = range(10)
WORLD, DOOMED, ROWS, TIMER, WORLD_NAME = range(11, 16)
MAY_SETTLE = 16  # whether this is a run of ticks that nobody comes between: see settling.py
IS_CAREFUL, NEEDS_CARE = 17, 18  # whether this tick is a careful one, and the next. The words of ticks.py follow.
NOT_BEGUN = -1  # in STOP, which otherwise says how far through its rows the system has got
_GO_ON = -2


@kernel(lean=True)
def claim(slots: int) -> bool:
    """Make a program this thread's, if it is nobody's. No other thread can run meanwhile."""
    is_free = not slot(slots, layout.BUSY)
    set_slot(slots, layout.BUSY, 1)
    return is_free


@kernel(lean=True)
def _now(header: int) -> float:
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
def _gather_events(header: int, number: int, row: int) -> int:
    """It gives `_GO_ON` if the program is to run, and else what its run would give."""
    queue = slot(header, QUEUE)
    if queues.is_anyone_ahead(queue):
        return _GO_ON if py.has_called(slot(row, GATHER)) else failed(header) + NOT_BEGUN
    if slot(row, WAITS) and not queues.has_any_new(queue, number):
        return slot(row, ROW_COUNT)
    has_any = queues.gather(queue, number, slot(row, EVENTS))
    return _GO_ON if has_any or not slot(row, WAITS) else slot(row, ROW_COUNT)


@kernel(lean=True)
def _hand_over_doomed(header: int, slots: int) -> None:
    for n in range(slot(slots, layout.DOOMED_COUNT)):
        entity = py.PyLong_FromLongLong(slot(slot(slots, layout.DOOMED), n))
        py.PySet_Add(slot(header, DOOMED), entity)
        py.Py_DecRef(entity)
    set_slot(slots, layout.DOOMED_COUNT, 0)


@kernel(lean=True, inline=True)
def _run_program(header: int, row: int, dt: float) -> int:
    """The place among the rows at which it stopped, or NOT_BEGUN. After an error, the next tick needs care."""
    slots = slot(row, PROGRAM)
    if not claim(slots):
        return NOT_BEGUN
    copy_memory(slots + 8 * layout.LOG, slot(header, ROOM), 8 * (layout.ROOM + 1 - layout.LOG))
    copy_memory(slots + 8 * layout.ROWS, row + 8 * ROWS_DATA, 8 * (layout.MEMO + 1 - layout.ROWS))
    set_slot(slots, layout.START, 0)
    set_slot(slots, layout.RECHECK, 0)
    set_slot(slots, layout.UNSETTLES, 0)
    write_float(slots + 8 * layout.DT, dt)
    set_slot(slots, layout.MAY_SETTLE, slot(header, MAY_SETTLE))
    write_word(register_at(slots, loading.WORLD), slot(header, WORLD))
    write_word(register_at(slots, loading.SYSTEM), slot(row, SYSTEM))
    stop = loading.run(slots)
    if slot(slots, layout.UNSETTLES):
        set_slot(header, NEEDS_CARE, 1)
    if slot(slots, layout.DOOMED_COUNT):
        _hand_over_doomed(header, slots)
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
    """For a system that is in no schedule, takes no events and runs once. If it has not, it has changed nothing."""
    has_ticket = slot(row, PROGRAM) != 0 and slot(row, STAMP) == read_word(slot(header, WORLD_STAMP))
    if not has_ticket or _run_program(header, row, 0.0) < 1:
        return False
    set_slot(row, TURNS, slot(row, TURNS) + 1)
    return True


@kernel(lean=True)
def run_stretch(header: int, first: int) -> int:
    """From this system on. It gives the number of the one that Python must run or finish, or else their count."""
    queue, is_careful, scale = slot(header, QUEUE), slot(header, IS_CAREFUL), read_float(header + 8 * SCALE)
    row, started = slot(header, TABLE) + 8 * WIDTH * (first - 1), _now(header) if is_careful else 0.0
    set_slot(header, STOP, NOT_BEGUN)
    for number in range(first, slot(header, SYSTEM_COUNT)):
        row += 8 * WIDTH
        dt = read_float(row + 8 * SPAN) * (scale if slot(row, IS_SCALED) else 1.0)
        is_due = slot(row, EVERY) == 1 or slot(header, TICK) % slot(row, EVERY) == slot(row, OFFSET)
        if not (is_due and dt > 0):
            write_float(row + 8 * SECONDS, 0.0)
            continue
        is_quick = read_float(row + 8 * SECONDS) < read_float(row + 8 * MOST_SECONDS)
        if not (is_quick and slot(row, STAMP) == read_word(slot(header, WORLD_STAMP))):
            return number
        if slot(row, ROWS_VERSION) != read_word(slot(header, WORLD_VERSION)) and not _find_rows(header, number, row):
            return number
        count = slot(row, ROW_COUNT)
        if count and not slot(row, PROGRAM) and not slot(row, PROCESS):
            return number
        queues.begin_run(queue, number)
        stop, may_have_failed = count, False
        if count and slot(row, PROGRAM):
            stop = _gather_events(header, number, row) if slot(row, EVENTS) else _GO_ON
            if stop == _GO_ON:
                stop = _run_program(header, row, dt)
                may_have_failed = slot(header, NEEDS_CARE) != 0
        elif count:
            stop, may_have_failed = _call_process(header, row, dt), True
        has_failed = may_have_failed and py.PyErr_Occurred() != 0
        if is_careful:
            now = _now(header) if count and not has_failed else started
            write_float(row + 8 * SECONDS, now - started)
            started = now
        if stop < count or has_failed:
            set_slot(header, STOP, stop)
            return number
        set_slot(row, TURNS, slot(row, TURNS) + count)
        if not queues.end_run(queue):
            return number
    return slot(header, SYSTEM_COUNT)
