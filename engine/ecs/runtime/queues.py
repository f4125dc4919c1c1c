"""The parts of `EventQueue` that a tick needs without Python. Each takes the address of the queue's words."""

from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.cpython import item_of_list, item_of_tuple
from engine.kernel.dicts import item_by_name
from engine.kernel.layouts import SIZE, TUPLE_ITEMS
from engine.kernel.memory import read_word, scratch_words, write_word

READER, READ_UP_TO = 0, 1  # the running system, and where its cursor will then start
EVENT_COUNT = 2  # the number of the next event
SHOWN, BOUNDARY = 3, 4  # the numbers between them are the last tick's
STARTS, READER_COUNT = 5, 6  # the address of where each system's cursor starts
QUEUES, LISTENERS, EARLIER, COMING, EMIT, END_RUN, WIDTH = range(7, 14)  # objects
NO_READER = -1


@kernel(lean=True)
def _count_before(numbers: int, number: int) -> int:
    """Of a list of rising ones, of which few are as high as this."""
    count = read_word(numbers + SIZE)
    while count and py.PyLong_AsLongLongAndOverflow(item_of_list(numbers, count - 1), scratch_words()) >= number:
        count -= 1
    return count


@kernel(lean=True)
def append(queue: int, kind: int, event: int) -> None:
    own = item_by_name(slot(queue, QUEUES), kind)
    if not own:
        own = py.PyTuple_New(2)
        write_word(own + TUPLE_ITEMS, py.PyList_New(0))
        write_word(own + TUPLE_ITEMS + 8, py.PyList_New(0))
        py.PyDict_SetItem(slot(queue, QUEUES), kind, own)
        py.Py_DecRef(own)
    number = py.PyLong_FromLongLong(slot(queue, EVENT_COUNT))
    py.PyList_Append(item_of_tuple(own, 0), number)
    py.PyList_Append(item_of_tuple(own, 1), event)
    py.Py_DecRef(number)
    set_slot(queue, EVENT_COUNT, slot(queue, EVENT_COUNT) + 1)


@kernel(lean=True)
def emit(queue: int, kind: int, event: int) -> bool:
    """It gives False if a listener has raised an error."""
    if not read_word(slot(queue, LISTENERS) + SIZE):
        append(queue, kind, event)
        return True
    arguments = scratch_words()
    set_slot(arguments, 0, kind)
    set_slot(arguments, 1, event)
    result = py.PyObject_Vectorcall(slot(queue, EMIT), arguments, 2, 0)
    py.Py_DecRef(result)
    return result != 0


@kernel(lean=True)
def is_anyone_ahead(queue: int) -> bool:
    """Whether a system has read further in some kinds than in others, which only Python keeps track of."""
    return read_word(slot(queue, EARLIER) + SIZE) != 0 or read_word(slot(queue, COMING) + SIZE) != 0


@kernel(lean=True)
def has_any_new(queue: int, reader: int) -> bool:
    """Of any kind."""
    return slot(slot(queue, STARTS), reader) < slot(queue, EVENT_COUNT)


@kernel(lean=True)
def gather(queue: int, reader: int, taken: int) -> bool:
    """`taken` is a list of kinds, each followed by a list of events, in whose place it puts those that are new.

    It says whether there are any.
    """
    start, has_any = slot(slot(queue, STARTS), reader), False
    for n in range(0, read_word(taken + SIZE), 2):
        own = 0
        if start < slot(queue, EVENT_COUNT):
            own = item_by_name(slot(queue, QUEUES), item_of_list(taken, n))
        end = read_word(item_of_tuple(own, 0) + SIZE) if own else 0
        first = _count_before(item_of_tuple(own, 0), start) if own else 0
        if first < end:
            py.PyList_SetItem(taken, n + 1, py.PyList_GetSlice(item_of_tuple(own, 1), first, end))
            has_any = True
        elif read_word(item_of_list(taken, n + 1) + SIZE):
            py.PyList_SetItem(taken, n + 1, py.PyList_New(0))
    return has_any


@kernel(lean=True)
def begin_run(queue: int, reader: int) -> None:
    set_slot(queue, READER, reader)
    set_slot(queue, READ_UP_TO, slot(queue, EVENT_COUNT))


@kernel(lean=True)
def end_run(queue: int) -> bool:
    """It gives False after an error."""
    if is_anyone_ahead(queue):
        return py.has_called(slot(queue, END_RUN))
    set_slot(slot(queue, STARTS), slot(queue, READER), slot(queue, READ_UP_TO))
    set_slot(queue, READER, NO_READER)
    return True


@kernel(lean=True)
def end_tick(queue: int) -> None:
    """Drop what all systems have had the chance to read, unless it is of this tick."""
    oldest = slot(queue, BOUNDARY)
    set_slot(queue, SHOWN, oldest)
    set_slot(queue, BOUNDARY, slot(queue, EVENT_COUNT))
    if not read_word(slot(queue, QUEUES) + SIZE):
        return
    for reader in range(slot(queue, READER_COUNT)):
        oldest = min(oldest, slot(slot(queue, STARTS), reader))
    kinds = py.PyDict_Keys(slot(queue, QUEUES))
    for n in range(read_word(kinds + SIZE)):
        own = item_by_name(slot(queue, QUEUES), item_of_list(kinds, n))
        done = _count_before(item_of_tuple(own, 0), oldest)
        if done == read_word(item_of_tuple(own, 0) + SIZE):
            py.PyDict_DelItem(slot(queue, QUEUES), item_of_list(kinds, n))
        elif done:
            py.PyList_SetSlice(item_of_tuple(own, 0), 0, done, 0)
            py.PyList_SetSlice(item_of_tuple(own, 1), 0, done, 0)
    py.Py_DecRef(kinds)


@kernel(lean=True)
def forget_all(queue: int) -> None:
    """The events, and whoever waits for one. The numbers go on from where they are."""
    for table in (QUEUES, LISTENERS, EARLIER, COMING):
        py.PyDict_Clear(slot(queue, table))
    for reader in range(slot(queue, READER_COUNT)):
        set_slot(slot(queue, STARTS), reader, slot(queue, EVENT_COUNT))
    set_slot(queue, SHOWN, slot(queue, EVENT_COUNT))
    set_slot(queue, BOUNDARY, slot(queue, EVENT_COUNT))
