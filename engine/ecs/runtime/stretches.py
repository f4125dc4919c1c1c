"""Runs a stretch of a tick, one compiled system after another, until one needs Python.

A world has a table with a row of words for each system. A compiled one that Python has run leaves a *ticket* there,
which holds for as long as the world's stamp stays the same.
"""

from engine.ecs.runtime import layout, loading
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.cpython import item_of_tuple
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import ARRAY_DATA, ARRAY_SHAPE, FLOAT_VALUE, LIST_ITEMS, SIZE
from engine.kernel.memory import copy_memory, read_float, read_word, scratch_words, write_float, write_word

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# A system's row. These are the same in every tick.
EVERY, OFFSET, IS_SCALED, SYSTEM = range(4)
# Its ticket.
STAMP, PROGRAM = 4, 5  # the second is the address of the program's slots
QUERY = 6  # the key of its rows among the world's answers, or 0 if it runs once
EVENTS, GATHER = 7, 8  # a list of the kinds of event that it takes, each followed by its last ones; what renews those
MOST_SECONDS = 9  # a float; after a longer turn it is left to Python, which can share it among threads
MEMO = 10  # see layout.py
# What the stretch writes.
SECONDS, TURNS, ROWS_VERSION, WIDTH = range(11, 15)

# The words for the whole table. Most are the addresses of objects.
TABLE, SYSTEM_COUNT, TICK, SCALE, WORLD_STAMP, LAST_VERSION, ROOM, STARTS, RUN, STOP = range(10)
WORLD, ANSWERS, FIND_ROWS, ROWS, CLOCK, QUEUE, COUNT_NAME, QUEUES, AHEAD, END_RUN = range(11, 21)
ONE_TICK, HEADER_WIDTH = 21, 22
NOT_BEGUN = -1  # in STOP, which otherwise says how far through its rows the system has got
READER, READ_UP_TO = 0, 1  # in RUN: see events.py


@kernel(lean=True)
def claim(slots: int) -> bool:
    """Make a program this thread's, if it is nobody's. No other thread can run meanwhile."""
    is_free = not slot(slots, layout.BUSY)
    set_slot(slots, layout.BUSY, 1)
    return is_free


@kernel(lean=True)
def _now(header: int) -> float:
    time = py.PyObject_Vectorcall(slot(header, CLOCK), 0, 0, 0)
    seconds = read_float(time + FLOAT_VALUE)
    py.Py_DecRef(time)
    return seconds


@kernel(lean=True)
def _rows_of(header: int, number: int, row: int) -> int:
    """The array, which the table's list holds; or 0 after an error."""
    held = read_word(slot(header, ROWS) + LIST_ITEMS) + 8 * number
    version = read_word(slot(header, LAST_VERSION))
    if slot(row, QUERY) and slot(row, ROWS_VERSION) != version:
        rows = py.new_reference(py.PyDict_GetItemWithError(slot(header, ANSWERS), slot(row, QUERY)))
        rows = rows or py.PyObject_Vectorcall(slot(header, FIND_ROWS), row + 8 * QUERY, 1, 0)
        if not rows:
            return failed(header)
        old = read_word(held)
        write_word(held, rows)
        py.Py_DecRef(old)
        set_slot(row, ROWS_VERSION, version)
    return read_word(held)


@kernel(lean=True)
def _last_number(numbers: int) -> int:
    """Of a list that is not empty."""
    last = read_word(read_word(numbers + LIST_ITEMS) + 8 * (read_word(numbers + SIZE) - 1))
    return py.PyLong_AsLongLongAndOverflow(last, scratch_words())


@kernel(lean=True)
def _has_events(header: int, number: int, row: int) -> bool:
    """Any that are new to it, or any from its last run."""
    events = slot(row, EVENTS)
    for n in range(0, read_word(events + SIZE), 2):
        kind = read_word(read_word(events + LIST_ITEMS) + 8 * n)
        last = read_word(read_word(events + LIST_ITEMS) + 8 * n + 8)
        if read_word(last + SIZE):
            return True
        queue = py.PyDict_GetItemWithError(slot(header, QUEUES), kind)
        if queue and _last_number(item_of_tuple(queue, 0)) >= slot(slot(header, STARTS), number):
            return True
    return False


@kernel(lean=True)
def _begin_run(header: int, number: int) -> None:
    count = py.PyObject_GetAttr(slot(header, QUEUE), slot(header, COUNT_NAME))
    set_slot(slot(header, RUN), READER, number)
    set_slot(slot(header, RUN), READ_UP_TO, py.PyLong_AsLongLongAndOverflow(count, scratch_words()))
    py.Py_DecRef(count)


@kernel(lean=True)
def _end_run(header: int, number: int) -> None:
    ahead = slot(header, AHEAD)
    if read_word(item_of_tuple(ahead, 0) + SIZE) or read_word(item_of_tuple(ahead, 1) + SIZE):
        py.Py_DecRef(py.PyObject_Vectorcall(slot(header, END_RUN), 0, 0, 0) or failed(header))
    set_slot(slot(header, STARTS), number, slot(slot(header, RUN), READ_UP_TO))
    set_slot(slot(header, RUN), READER, -1)


@kernel(lean=True)
def _run_program(header: int, number: int, row: int, rows: int, dt: float) -> int:
    """The place among the rows at which it stopped, or NOT_BEGUN."""
    slots = slot(row, PROGRAM)
    if _has_events(header, number, row):
        result = py.PyObject_Vectorcall(slot(row, GATHER), 0, 0, 0)
        if not result:
            return failed(header) + NOT_BEGUN
        py.Py_DecRef(result)
    if not claim(slots):
        return NOT_BEGUN
    copy_memory(slots + 8 * layout.LOG, slot(header, ROOM), 8 * (layout.ROOM + 1 - layout.LOG))
    set_slot(slots, layout.ROWS, read_word(rows + ARRAY_DATA))
    set_slot(slots, layout.START, 0)
    set_slot(slots, layout.COUNT, read_word(read_word(rows + ARRAY_SHAPE)))
    set_slot(slots, layout.RECHECK, 0)
    set_slot(slots, layout.STAMP, slot(row, STAMP))
    set_slot(slots, layout.MEMO, slot(row, MEMO))
    write_float(slots + 8 * layout.DT, dt)
    set_slot(slot(slots, layout.REGISTERS), loading.WORLD, slot(header, WORLD))
    set_slot(slot(slots, layout.REGISTERS), loading.SYSTEM, slot(row, SYSTEM))
    stop = loading.advance(slots)
    if not slot(slots, layout.DOOMED_COUNT):  # or else it stays claimed until Python has taken those over
        set_slot(slots, layout.BUSY, 0)
    return stop


@export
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
        rows = _rows_of(header, number, row) if has_ticket else 0
        count = read_word(read_word(rows + ARRAY_SHAPE)) if rows else 0
        if not rows or (count and not slot(row, PROGRAM)):
            return number
        _begin_run(header, number)
        write_float(row + 8 * SECONDS, 0.0)
        if count:
            stop = _run_program(header, number, row, rows, dt)
            has_failed = py.PyErr_Occurred() != 0
            if not has_failed:
                now = _now(header)
                write_float(row + 8 * SECONDS, now - started)
                started = now
            if stop < count or has_failed or slot(slot(row, PROGRAM), layout.DOOMED_COUNT):
                set_slot(header, STOP, stop)
                return number
            set_slot(row, TURNS, slot(row, TURNS) + count)
        _end_run(header, number)
    return slot(header, SYSTEM_COUNT)
