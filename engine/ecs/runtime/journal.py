"""Notes what an entity does to Python's objects, so that it can be undone if the entity bails out.

An entry holds a reference to each object in it. So whatever the machine code has read stays alive until the entity is
done, and it need count no references itself.
"""

from engine.ecs.runtime import layout, queues, settling
from engine.ecs.runtime.layout import known, set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import LIST_ITEMS, SIZE
from engine.kernel.memory import copy_memory, read_word, scratch_words, write_word

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# An entry is four words: one of these, an owner, a key, and an old value, which is 0 if there was none.
MADE = 0  # the owner is a new object
CELL = 1  # the key is the address of a cell of a column
EMITTED = 2  # the owner is an event, the key the address of its queue, and the old value its kind
LIST_ITEM, APPENDED, POPPED = 3, 4, 5  # the key is an index
ATTRIBUTE, DICT_ITEM, ADDED, DISCARDED = 6, 7, 8, 9  # from here on, the key is an object
COPIED = 10  # the key is a function that puts the old value, which is a copy, back into the owner
LATER = 11  # the owner is a function, to be called with the key as its arguments once the entity is done
_ENTRY = 32  # bytes
_SPARE = 16  # words; a helper that has found room may make several entries
SIZE_SHIFT = 56  # in the log of numbers, an address's top byte says by how much its cell is short of a word


@kernel(lean=True)
def has_room(slots: int) -> bool:
    full = 4 * slot(slots, layout.JOURNAL_COUNT) + _SPARE > slot(slots, layout.ROOM)
    if full:
        set_slot(slots, layout.FULL, 1)
    return not full


@kernel(lean=True)
def note(slots: int, what: int, owner: int, key: int, old: int) -> None:
    """It takes the reference to `old` over, and makes its own to the others."""
    count = slot(slots, layout.JOURNAL_COUNT)
    entry = slot(slots, layout.JOURNAL) + _ENTRY * count
    set_slot(slots, layout.JOURNAL_COUNT, count + 1)
    write_word(entry, what)
    write_word(entry + 8, owner)
    write_word(entry + 16, key)
    write_word(entry + 24, old)
    if what > CELL:
        py.Py_IncRef(owner)
    if EMITTED < what < LATER:
        settling.note_change(slots, owner)
    if what >= ATTRIBUTE:
        py.Py_IncRef(key)


@kernel(lean=True)
def failed(slots: int) -> int:
    """Drop any error, since Python will meet it again. Ctrl-C is asked for once more."""
    if py.PyErr_Occurred():
        if py.PyErr_ExceptionMatches(known(slots, layout.INTERRUPT)):
            py.PyErr_SetInterrupt()
        py.PyErr_Clear()
    return 0


@kernel(lean=True)
def kept(slots: int, thing: int) -> int:
    """Hold a new reference until the entity is done. It gives 0 if that is 0, after an error."""
    if not thing:
        return failed(slots)
    if not has_room(slots):
        py.Py_DecRef(thing)
        return 0
    note(slots, MADE, thing, 0, 0)
    return thing


@kernel(lean=True)
def _release(entry: int) -> None:
    py.Py_DecRef(read_word(entry + 8))
    py.Py_DecRef(read_word(entry + 24))
    if read_word(entry) >= ATTRIBUTE:
        py.Py_DecRef(read_word(entry + 16))


@kernel(lean=True)
def _has_carried_out(entry: int) -> bool:
    """What an entry has put off, if anything."""
    what, owner, key, old = read_word(entry), read_word(entry + 8), read_word(entry + 16), read_word(entry + 24)
    if what == EMITTED:
        return queues.emit(key, old, owner)
    if what != LATER:
        return True
    result = py.PyObject_Call(owner, key, 0)
    py.Py_DecRef(result)
    return result != 0


@export
def commit(slots: int) -> int:
    """The entity is done. It gives 0 if a call that was put off has raised an error."""
    first, error, good = slot(slots, layout.JOURNAL), slots + 8 * layout.ERROR, 1
    for entry in range(first, first + _ENTRY * slot(slots, layout.JOURNAL_COUNT), _ENTRY):
        if read_word(entry) == MADE:  # the commonest
            py.Py_DecRef(read_word(entry + 8))
            continue
        if good and not _has_carried_out(entry):
            py.PyErr_Fetch(error, error + 8, error + 16)
            set_slot(slots, layout.UNSETTLES, 1)
            good = 0
        _release(entry)
    set_slot(slots, layout.JOURNAL_COUNT, 0)
    set_slot(slots, layout.COPIED, 0)
    return good


@export
def drop(slots: int, first: int, end: int) -> None:
    """Let go of the objects that these entries made, which were only looked at."""
    for number in range(first, end):
        entry = slot(slots, layout.JOURNAL) + _ENTRY * number
        made = read_word(entry + 8)
        write_word(entry + 8, 0)
        py.Py_DecRef(made)
    if slot(slots, layout.JOURNAL_COUNT) == end:
        set_slot(slots, layout.JOURNAL_COUNT, first)


@kernel(lean=True)
def _swap(first: int, second: int) -> None:
    held = read_word(first)
    write_word(first, read_word(second))
    write_word(second, held)


@kernel(lean=True)
def _undo_entry(entry: int) -> None:
    what, owner, key, old = read_word(entry), read_word(entry + 8), read_word(entry + 16), read_word(entry + 24)
    if what == CELL:
        _swap(key, entry + 24)
    elif what == LIST_ITEM and key < read_word(owner + SIZE):  # a list of its own may have shrunk unnoted
        _swap(read_word(owner + LIST_ITEMS) + 8 * key, entry + 24)
    elif what == APPENDED:
        py.PyList_SetSlice(owner, key, read_word(owner + SIZE), 0)
    elif what == POPPED:
        py.PyList_Insert(owner, key, old)
    elif what == ATTRIBUTE:
        py.PyObject_GenericSetAttr(owner, key, old)
    elif what == DICT_ITEM and old:
        py.PyObject_SetItem(owner, key, old)
    elif what == DICT_ITEM:
        py.PyObject_DelItem(owner, key)
    elif what == ADDED:
        py.PySet_Discard(owner, key)
    elif what == DISCARDED:
        py.PySet_Add(owner, key)
    elif what == COPIED:
        arguments = scratch_words()
        write_word(arguments, owner)
        write_word(arguments + 8, old)
        py.Py_DecRef(py.PyObject_Vectorcall(key, arguments, 2, 0))


@export
def undo(slots: int) -> None:
    """The entity has bailed out."""
    first = slot(slots, layout.JOURNAL)
    for number in range(slot(slots, layout.JOURNAL_COUNT) - 1, -1, -1):
        _undo_entry(first + _ENTRY * number)
        failed(slots)
        _release(first + _ENTRY * number)
    set_slot(slots, layout.JOURNAL_COUNT, 0)
    set_slot(slots, layout.COPIED, 0)


@export
def undo_numbers(log: int, words: int) -> None:
    """The log has two words for each: where it lies, and what was there."""
    for entry in range(log + 8 * (words - 2), log - 8, -16):
        place = read_word(entry)
        copy_memory(place & (1 << SIZE_SHIFT) - 1, entry + 8, 8 - (place >> SIZE_SHIFT))
