"""What machine code knows of a store, and the rows that fit a query, which are kept until an entity joins or leaves."""

from engine.ecs.runtime import layout
from engine.ecs.runtime.layout import known, set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import ARRAY_DATA, ARRAY_FLAGS, ARRAY_SHAPE, SET_SIZE, WRITEABLE
from engine.kernel.memory import read_byte, read_int, read_word, scratch_words, write_int, write_word

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# Each store has a *header* of words.
FIRST_ROW, END_ROW = 0, 1  # every row that has ever had the component lies from the one to the other
VERSION = 2  # new whenever its rows change, and never the same for two different changes
IS_USUAL = 3  # whether nobody has to be told of a change, and its windows keep their rows in their own dictionaries
HAS, TABLES, FIELD_COUNT, LAST_VERSION = range(4, 8)  # addresses, but for the count
WINDOWS, KEYS = 8, 9  # objects, as are those that follow; the second is a set of the answers that rest on it
TYPE, WINDOW_TYPE, ANSWERS, DICT_NAME, CLASS_NAME, ROW_NAME = range(layout.KNOWN + 1, layout.KNOWN + 7)
# The address of a table with that of each column of numbers and the bytes in one of its rows; and how many there are.
COLUMNS, COLUMN_COUNT = ROW_NAME + 1, ROW_NAME + 2
WORLD_VERSION = ROW_NAME + 3  # the address of the last version of any store in its world
QUERIES, QUERY_COUNT = ROW_NAME + 4, ROW_NAME + 5  # the address of the addresses of the queries that name it
IS_WATCHED, HAS_ATTRIBUTES, WIDTH = range(ROW_NAME + 6, ROW_NAME + 9)

# And so has each query.
FOUND = 0  # the array of its rows, which the world's answers hold under its KEY; or 0 if they must be found again
FOUND_DATA, FOUND_COUNT = 1, 2  # that array's, which spares a look at it
KEY, KEPT_IN, IDS = 3, 4, 5  # the last is the address of the world's
REQUIRED_COUNT, STORE_COUNT = 6, 7
FIRST_STORE = layout.KNOWN + 1  # the headers of those that are required, and then of those that must be absent

ANY_ROW = -1
SPARE_ROWS = 8  # that `has` needs beyond the last, since it is read a word at a time
_EIGHT_ONES = 0x0101_0101_0101_0101


@kernel(lean=True)
def _turns_on(query: int, header: int, row: int) -> bool:
    """Whether it is this store alone that decides if the row fits."""
    for n in range(slot(query, STORE_COUNT)):
        other = slot(query, FIRST_STORE + n)
        if other != header and (read_byte(slot(other, HAS) + row) != 0) != (n < slot(query, REQUIRED_COUNT)):
            return False
    return True


@export
def touch(header: int, row: int) -> None:
    """Note that this row, or `ANY_ROW`, has gained the component or lost it."""
    version = read_word(slot(header, LAST_VERSION)) + 1
    write_word(slot(header, LAST_VERSION), version)
    write_word(slot(header, WORLD_VERSION), version)
    set_slot(header, VERSION, version)
    for n in range(slot(header, QUERY_COUNT)):
        query = slot(slot(header, QUERIES), n)
        if slot(query, FOUND) and (row == ANY_ROW or _turns_on(query, header, row)):
            set_slot(query, FOUND, 0)
            py.PyDict_DelItem(slot(header, ANSWERS), slot(query, KEY))
    while read_word(slot(header, KEYS) + SET_SIZE):
        key = py.PySet_Pop(slot(header, KEYS))
        if py.PyDict_DelItem(slot(header, ANSWERS), key):  # since another store has dropped it already
            py.PyErr_Clear()
        py.Py_DecRef(key)


@kernel(lean=True)
def _fitting(query: int, row: int) -> int:
    """A byte for each of the eight rows from this one on."""
    found = _EIGHT_ONES
    for n in range(slot(query, STORE_COUNT)):
        has = read_word(slot(slot(query, FIRST_STORE + n), HAS) + row)
        found &= has if n < slot(query, REQUIRED_COUNT) else ~has
    return found


@kernel(lean=True)
def _new_array(query: int, count: int) -> int:
    arguments = scratch_words()
    set_slot(arguments, 0, py.PyLong_FromLongLong(count))
    set_slot(arguments, 1, known(query, layout.WHOLE_DTYPE))
    array = py.PyObject_Vectorcall(known(query, layout.EMPTY_ARRAY), arguments, 2, 0)
    py.Py_DecRef(slot(arguments, 0))
    return array


@kernel(lean=True)
def _find(query: int) -> int:
    """A new reference."""
    start, end, count = 0, slot(slot(query, FIRST_STORE), END_ROW), 0
    for n in range(slot(query, REQUIRED_COUNT)):
        header = slot(query, FIRST_STORE + n)
        start, end = max(start, slot(header, FIRST_ROW)), min(end, slot(header, END_ROW))
    for row in range(start, end, 8):
        count += _fitting(query, row) * _EIGHT_ONES >> 56
    array = _new_array(query, count)
    if not array:
        return 0
    place, last = read_word(array + ARRAY_DATA), read_word(array + ARRAY_DATA) + 8 * count
    for row in range(start, end, 8):
        fitting = _fitting(query, row)
        for n in range(8 if fitting else 0):
            if place < last:
                write_word(place, row + n)
            place += 8 * (fitting >> 8 * n & 1)
    write_int(array + ARRAY_FLAGS, read_int(array + ARRAY_FLAGS) & ~WRITEABLE)
    return array


@kernel(lean=True)
def _renew(query: int) -> None:
    array = _find(query)
    if array and py.PyDict_SetItem(slot(query, KEPT_IN), slot(query, KEY), array) == 0:
        set_slot(query, FOUND, array)
        set_slot(query, FOUND_DATA, read_word(array + ARRAY_DATA))
        set_slot(query, FOUND_COUNT, read_word(read_word(array + ARRAY_SHAPE)))
    py.Py_DecRef(array)


@export
def rows_of(query: int) -> int:
    """The array, which is borrowed. It gives 0 after an error."""
    if not slot(query, FOUND):
        _renew(query)
    return slot(query, FOUND)


@kernel(lean=True)
def entities_of(query: int) -> int:
    """A new reference to an array of their ids."""
    array = _new_array(query, slot(query, FOUND_COUNT)) if rows_of(query) else 0
    for n in range(slot(query, FOUND_COUNT) if array else 0):
        set_slot(read_word(array + ARRAY_DATA), n, slot(slot(query, IDS), slot(slot(query, FOUND_DATA), n)))
    return array
