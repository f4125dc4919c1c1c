"""Runs a stretch of a tick, one compiled system after another, until one needs Python.

A world has a table with a row of words for each system. A compiled one that Python has run leaves a *ticket* there,
which holds for as long as the world's stamp stays the same.
"""

from engine.ecs.runtime import layout, loading
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.cpython import item_of_list, item_of_tuple
from engine.kernel.layouts import ARRAY_DATA, ARRAY_SHAPE, FLOAT_VALUE, SIZE
from engine.kernel.memory import copy_memory, read_float, read_word, scratch_words, write_float

# A system's row. These are the same in every tick.
EVERY, OFFSET, IS_SCALED, SYSTEM = range(4)
# Its ticket.
STAMP, PROGRAM = 4, 5  # the second is the address of the program's slots
QUERY = 6  # the key of its rows among the world's answers, or 0 if it runs once
EVENTS, GATHER = 7, 8  # a list of the kinds of event that it takes, each followed by its last ones; what renews those
MOST_SECONDS = 9  # a float; after a longer turn it is left to Python, which can share it among threads
MEMO = 10  # see layout.py
PROCESS = 11  # in place of a program, for one of the engine's own classes: the name of the method to call
# What the stretch writes.
SECONDS, TURNS, ROWS_VERSION, ROWS_DATA, ROW_COUNT, WIDTH = range(12, 18)

# A world's *header*. Most of its words are the addresses of objects.
TABLE, SYSTEM_COUNT, TICK, SCALE, WORLD_STAMP, WORLD_VERSION, ROOM, STARTS, RUN, STOP = range(10)
WORLD, ANSWERS, FIND_ROWS, ROWS, CLOCK, QUEUES, AHEAD, END_RUN, ONE_TICK, WORLD_NAME = range(11, 21)
IS_CAREFUL, NEEDS_CARE = 21, 22  # whether this tick is a careful one, and the next. The words of ticks.py follow.
NOT_BEGUN = -1  # in STOP, which otherwise says how far through its rows the system has got
READER, READ_UP_TO, EVENT_COUNT = range(3)  # in RUN: see events.py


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
    time = py.PyObject_Vectorcall(slot(header, CLOCK), 0, 0, 0)
    seconds = read_float(time + FLOAT_VALUE)
    py.Py_DecRef(time)
    return seconds


@kernel(lean=True)
def _find_rows(header: int, number: int, row: int) -> bool:
    """Bring ROWS_DATA and ROW_COUNT up to date. The table's list holds the array."""
    version = read_word(slot(header, WORLD_VERSION))
    if not slot(row, QUERY) or slot(row, ROWS_VERSION) == version:
        return True
    rows = py.new_reference(py.PyDict_GetItemWithError(slot(header, ANSWERS), slot(row, QUERY)))
    rows = rows or py.PyObject_Vectorcall(slot(header, FIND_ROWS), row + 8 * QUERY, 1, 0)
    if not rows:
        return failed(header) != 0
    py.PyList_SetItem(slot(header, ROWS), number, rows)
    set_slot(row, ROWS_VERSION, version)
    set_slot(row, ROWS_DATA, read_word(rows + ARRAY_DATA))
    set_slot(row, ROW_COUNT, read_word(read_word(rows + ARRAY_SHAPE)))
    return True


@kernel(lean=True)
def _last_number(numbers: int) -> int:
    """Of a list that is not empty."""
    last = item_of_list(numbers, read_word(numbers + SIZE) - 1)
    return py.PyLong_AsLongLongAndOverflow(last, scratch_words())


@kernel(lean=True)
def _has_events(header: int, number: int, row: int) -> bool:
    """Any that are new to it, or any from its last run."""
    events = slot(row, EVENTS)
    for n in range(0, read_word(events + SIZE), 2):
        kind, last = item_of_list(events, n), item_of_list(events, n + 1)
        if read_word(last + SIZE):
            return True
        queue = py.PyDict_GetItemWithError(slot(header, QUEUES), kind)
        if queue and _last_number(item_of_tuple(queue, 0)) >= slot(slot(header, STARTS), number):
            return True
    return False


@kernel(lean=True)
def _begin_run(header: int, number: int) -> None:
    set_slot(slot(header, RUN), READER, number)
    set_slot(slot(header, RUN), READ_UP_TO, slot(slot(header, RUN), EVENT_COUNT))


@kernel(lean=True)
def _end_run(header: int, number: int) -> None:
    ahead = slot(header, AHEAD)
    if read_word(item_of_tuple(ahead, 0) + SIZE) or read_word(item_of_tuple(ahead, 1) + SIZE):
        py.Py_DecRef(py.PyObject_Vectorcall(slot(header, END_RUN), 0, 0, 0) or failed(header))
    set_slot(slot(header, STARTS), number, slot(slot(header, RUN), READ_UP_TO))
    set_slot(slot(header, RUN), READER, -1)


@kernel(lean=True)
def _run_program(header: int, number: int, row: int, dt: float) -> int:
    """The place among the rows at which it stopped, or NOT_BEGUN."""
    slots = slot(row, PROGRAM)
    if _has_events(header, number, row) and not py.has_called(slot(row, GATHER)):
        return failed(header) + NOT_BEGUN
    if not claim(slots):
        return NOT_BEGUN
    copy_memory(slots + 8 * layout.LOG, slot(header, ROOM), 8 * (layout.ROOM + 1 - layout.LOG))
    set_slot(slots, layout.ROWS, slot(row, ROWS_DATA))
    set_slot(slots, layout.START, 0)
    set_slot(slots, layout.COUNT, slot(row, ROW_COUNT))
    set_slot(slots, layout.RECHECK, 0)
    set_slot(slots, layout.MAY_SETTLE, not slot(header, IS_CAREFUL))
    set_slot(slots, layout.STAMP, slot(row, STAMP))
    set_slot(slots, layout.MEMO, slot(row, MEMO))
    write_float(slots + 8 * layout.DT, dt)
    set_slot(slot(slots, layout.REGISTERS), loading.WORLD, slot(header, WORLD))
    set_slot(slot(slots, layout.REGISTERS), loading.SYSTEM, slot(row, SYSTEM))
    set_slot(slots, layout.UNSETTLES, 0)
    stop = loading.advance(slots)
    if slot(slots, layout.UNSETTLES):
        set_slot(header, NEEDS_CARE, 1)
    if not slot(slots, layout.DOOMED_COUNT):  # or else it stays claimed until Python has taken those over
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
    if slot(slot(row, PROGRAM), layout.DOOMED_COUNT):  # which only Python can take over
        set_slot(slot(row, PROGRAM), layout.DOOMED_COUNT, 0)
        set_slot(slot(row, PROGRAM), layout.BUSY, 0)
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
        if slot(header, TICK) % slot(row, EVERY) != slot(row, OFFSET) or not dt > 0:
            write_float(row + 8 * SECONDS, 0.0)
            continue
        is_quick = read_float(row + 8 * SECONDS) < read_float(row + 8 * MOST_SECONDS)
        has_ticket = is_quick and slot(row, STAMP) == read_word(slot(header, WORLD_STAMP))
        if not (has_ticket and _find_rows(header, number, row)):
            return number
        count, program = slot(row, ROW_COUNT), slot(row, PROGRAM)
        if count and not program and not slot(row, PROCESS):
            return number
        _begin_run(header, number)
        write_float(row + 8 * SECONDS, 0.0)
        if count:
            stop = _run_program(header, number, row, dt) if program else _call_process(header, row, dt)
            has_failed = py.PyErr_Occurred() != 0
            if not has_failed:
                now = _now(header)
                write_float(row + 8 * SECONDS, now - started)
                started = now
            if stop < count or has_failed or (program and slot(program, layout.DOOMED_COUNT)):
                set_slot(header, STOP, stop)
                return number
            set_slot(row, TURNS, slot(row, TURNS) + count)
        _end_run(header, number)
    return slot(header, SYSTEM_COUNT)
