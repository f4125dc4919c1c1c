"""Lists, tuples, dicts, sets and strings."""

from engine.ecs.runtime import journal, layout
from engine.ecs.runtime.helpers import recall
from engine.ecs.runtime.helpers.common import ENDED, NO, YES, export, is_a
from engine.ecs.runtime.helpers.numbers import converted, number_in, small_whole
from engine.ecs.runtime.journal import failed, has_room, kept, note
from engine.ecs.runtime.layout import (
    BOOL,
    INT,
    INT_ENUM,
    NUMPYS,
    known,
    set_slot,
    slot,
)
from engine.kernel import cpython as py
from engine.kernel import dicts, kernel, layouts
from engine.kernel.cpython import new_reference, type_of
from engine.kernel.layouts import LIST_ITEMS, SIZE, TUPLE_ITEMS
from engine.kernel.memory import (
    read_word,
    scratch_words,
    write_word,
)  # fmt: skip


@kernel(lean=True)
def _answer(slots: int, truth: int) -> int:
    return failed(slots) if truth < 0 else NO + truth


@kernel(lean=True)
def _is_dict(slots: int, thing: int) -> bool:
    if is_a(slots, thing, layout.DICT_TYPE) or is_a(slots, thing, layout.COUNTER_TYPE):
        return True
    return is_a(slots, thing, layout.DEFAULTDICT_TYPE) or is_a(slots, thing, layout.ORDERED_DICT_TYPE)


@kernel(lean=True)
def item_of_dict(slots: int, table: int, key: int) -> int:
    """It is borrowed. After 0, there may be an error."""
    is_name = is_a(slots, key, layout.STR_TYPE)
    return dicts.item_by_name(table, key) if is_name else py.PyDict_GetItemWithError(table, key)


@kernel(lean=True, inline=True)
def item_in_place(slots: int, owner: int, key: int) -> int:
    """Of a plain dict by a string, or of a list by a small number, if it is there and needs no call; or else 0."""
    if is_a(slots, owner, layout.DICT_TYPE) and is_a(slots, key, layout.STR_TYPE):
        return max(dicts.item_in_place(owner, key), 0)
    if is_a(slots, owner, layout.LIST_TYPE):
        index = small_whole(slots, key)
        return py.item_of_list(owner, index) if 0 <= index < read_word(owner + SIZE) else 0
    return 0


@kernel(lean=True)
def _is_tuple(thing: int) -> bool:
    return read_word(type_of(thing) + layouts.FLAGS) & layouts.TUPLE_SUBCLASS != 0


@kernel(lean=True)
def start_of_items(slots: int, thing: int) -> int:
    """Where a list or a tuple has them, or else 0."""
    if is_a(slots, thing, layout.LIST_TYPE):
        return read_word(thing + LIST_ITEMS) or thing  # an empty one may have none
    return thing + TUPLE_ITEMS if _is_tuple(thing) else 0


@kernel(lean=True)
def is_iterator(thing: int) -> bool:
    return read_word(type_of(thing) + layouts.ITER_NEXT) != 0 and py.PyIter_Check(thing) != 0


@kernel(lean=True)
def _is_built_in(slots: int, thing: int) -> bool:
    """Whether to read it runs none of a maker's code, and uses nothing up."""
    if read_word(type_of(thing) + layouts.FLAGS) & layouts.HEAP_TYPE:
        return _is_dict(slots, thing) or _is_tuple(thing) or is_a(slots, thing, layout.DEQUE_TYPE)
    return not is_iterator(thing)


@export
def items_of(slots: int, thing: int, count: int) -> int:
    """The address of the items of a list or a tuple that has this many."""
    items = start_of_items(slots, thing)
    return items if items and read_word(thing + SIZE) == count else 0


@export
def item(slots: int, owner: int, key: int) -> int:
    if _is_dict(slots, owner):
        found = item_of_dict(slots, owner, key)
        if found or py.PyErr_Occurred() or not has_room(slots):
            return found or failed(slots)
        if is_a(slots, owner, layout.DEFAULTDICT_TYPE):
            note(slots, journal.DICT_ITEM, owner, key, 0)
    return kept(slots, py.PyObject_GetItem(owner, key)) if _is_built_in(slots, owner) else 0


@export
def item_by_code(slots: int, owner: int, code: int) -> int:
    """The quick way for `item`, by the number of a string."""
    name = recall.recalled_text(slots, code)
    return max(dicts.item_in_place(owner, name), 0) if name and is_a(slots, owner, layout.DICT_TYPE) else 0


@export
def item_or_in_place(slots: int, owner: int, name: int, default: int) -> int:
    """The quick way for `item_or`, by a `str` itself."""
    found = dicts.item_in_place(owner, name) if is_a(slots, owner, layout.DICT_TYPE) else dicts.UNSURE
    return default if found == dicts.ABSENT else max(found, 0)


@export
def item_or(slots: int, owner: int, key: int, default: int) -> int:
    """`dict.get`."""
    if not _is_dict(slots, owner):
        return 0
    found = item_of_dict(slots, owner, key)
    return found or (failed(slots) if py.PyErr_Occurred() else default)


@kernel(lean=True)
def _place_in(slots: int, owner: int, key: int) -> int:
    """In a list, from 0 up; or else -1."""
    if not is_a(slots, owner, layout.LIST_TYPE):
        return -1
    out = scratch_words()
    kind, size = number_in(slots, key, out), read_word(owner + SIZE)
    index = read_word(out + 8)
    if kind not in (INT, INT + NUMPYS, INT_ENUM, BOOL) or not -size <= index < size:
        return -1
    return index + size if index < 0 else index


@export
def set_list_item(slots: int, owner: int, index: int, value: int) -> int:
    """The index has been checked."""
    if not has_room(slots):
        return 0
    cell = read_word(owner + LIST_ITEMS) + 8 * index
    note(slots, journal.LIST_ITEM, owner, index, read_word(cell))
    write_word(cell, new_reference(value))
    return YES


@export
def set_item(slots: int, owner: int, key: int, value: int) -> int:
    if not _is_dict(slots, owner):
        index = _place_in(slots, owner, key)
        return set_list_item(slots, owner, index, value) if index >= 0 else 0
    old = item_of_dict(slots, owner, key)
    if (not old and py.PyErr_Occurred()) or not has_room(slots):
        return failed(slots)
    note(slots, journal.DICT_ITEM, owner, key, new_reference(old))
    if is_a(slots, owner, layout.ORDERED_DICT_TYPE):
        return failed(slots) if py.PyObject_SetItem(owner, key, value) else YES
    return failed(slots) if py.PyDict_SetItem(owner, key, value) else YES


@export
def append(slots: int, owner: int, value: int) -> int:
    if not is_a(slots, owner, layout.LIST_TYPE) or not has_room(slots):
        return 0
    note(slots, journal.APPENDED, owner, read_word(owner + SIZE), 0)
    return failed(slots) if py.PyList_Append(owner, value) else YES


@export
def pop(slots: int, owner: int, key: int) -> int:
    """From a list."""
    index = _place_in(slots, owner, key)
    if index < 0 or not has_room(slots):
        return 0
    value = new_reference(read_word(read_word(owner + LIST_ITEMS) + 8 * index))
    note(slots, journal.POPPED, owner, index, value)
    py.PyList_SetSlice(owner, index, index + 1, 0)
    return value


@export
def set_member(slots: int, owner: int, value: int, wanted: int) -> int:
    """`set.add`, or with `wanted` 0 `set.discard`."""
    if not is_a(slots, owner, layout.SET_TYPE) or not has_room(slots):
        return 0
    present = py.PySet_Contains(owner, value)
    if present < 0:
        return failed(slots)
    if present != wanted:
        note(slots, journal.ADDED if wanted else journal.DISCARDED, owner, value, 0)
        if (py.PySet_Add(owner, value) if wanted else py.PySet_Discard(owner, value)) < 0:
            return failed(slots)
    return YES


@export
def before_change(slots: int, owner: int, put_back: int) -> int:
    """Keep a copy of a container, so that any change to it can be undone."""
    is_sequence = is_a(slots, owner, layout.LIST_TYPE) or is_a(slots, owner, layout.DEQUE_TYPE)
    if not (is_sequence or _is_dict(slots, owner) or is_a(slots, owner, layout.SET_TYPE)):
        return 0
    copied = slot(slots, layout.COPIED) + py.PyObject_Size(owner)
    if copied > slot(slots, layout.LARGEST) or not has_room(slots):
        return 0
    set_slot(slots, layout.COPIED, copied)
    argument = scratch_words()
    write_word(argument, owner)
    copy = py.PyObject_VectorcallMethod(known(slots, layout.COPY), argument, 1, 0)
    if not copy:
        return failed(slots)
    note(slots, journal.COPIED, owner, put_back, copy)
    return YES


@export
def length(slots: int, thing: int) -> int:
    """One more than it."""
    size = py.PyObject_Size(thing) if _is_built_in(slots, thing) else -1
    return size + 1 if size >= 0 else failed(slots)


@export
def contains(slots: int, owner: int, value: int) -> int:
    return _answer(slots, py.PySequence_Contains(owner, value)) if _is_built_in(slots, owner) else 0


@export
def contains_code(slots: int, owner: int, code: int) -> int:
    """The quick way for `contains`, by the number of a string."""
    name, found = recall.recalled_text(slots, code), dicts.UNSURE
    if name and is_a(slots, owner, layout.DICT_TYPE):
        found = dicts.item_in_place(owner, name)
    elif name and (is_a(slots, owner, layout.FROZENSET_TYPE) or is_a(slots, owner, layout.SET_TYPE)):
        found = dicts.member_in_place(owner, name)
    return NO if found == dicts.ABSENT else 0 if found == dicts.UNSURE else YES


@export
def truth(slots: int, thing: int) -> int:
    return _answer(slots, py.PyObject_IsTrue(thing))


@export
def equal(slots: int, first: int, second: int) -> int:
    """Where the answer is one of Python's own booleans."""
    if is_a(slots, first, layout.STR_TYPE) and is_a(slots, second, layout.STR_TYPE):
        one, other = read_word(first + layouts.TEXT_HASH), read_word(second + layouts.TEXT_HASH)
        if read_word(first + SIZE) != read_word(second + SIZE) or (one != other and one != -1 and other != -1):
            return NO
        return YES if first == second or py.PyUnicode_Compare(first, second) == 0 else NO
    result = py.PyObject_RichCompare(first, second, layouts.EQUAL)
    answer = YES if result == known(slots, layout.THE_TRUE) else NO if result == known(slots, layout.THE_FALSE) else 0
    py.Py_DecRef(result)
    return answer or failed(slots)


@export
def iterate(slots: int, thing: int) -> int:
    """What `next_item` takes."""
    if start_of_items(slots, thing):
        return thing
    return kept(slots, py.PyObject_GetIter(thing)) if _is_built_in(slots, thing) else 0


@export
def next_item(slots: int, iterator: int, index: int) -> int:
    items = start_of_items(slots, iterator)
    if items:
        return read_word(items + 8 * index) if index < read_word(iterator + SIZE) else ENDED
    found = py.PyIter_Next(iterator)
    return kept(slots, found) if found or py.PyErr_Occurred() else ENDED


@export
def new_tuple(slots: int, items: int, count: int) -> int:
    made = kept(slots, py.PyTuple_New(count))
    for n in range(count if made else 0):
        write_word(made + TUPLE_ITEMS + 8 * n, new_reference(read_word(items + 8 * n)))
    return made


@export
def new_list(slots: int, items: int, count: int) -> int:
    made = kept(slots, py.PyList_New(count))
    for n in range(count if made else 0):
        write_word(read_word(made + LIST_ITEMS) + 8 * n, new_reference(read_word(items + 8 * n)))
    return made


@export
def code_of(slots: int, find_code: int, text: int) -> int:
    """One more than the number that stands for a string."""
    entry = recall.code_entry(slots, text)
    if slot(entry, 0) != text:
        if not is_a(slots, text, layout.STR_TYPE):
            return 0
        code = converted(find_code, new_reference(text))
        if not code:
            return failed(slots)
        py.Py_DecRef(slot(entry, 0))
        set_slot(entry, 0, new_reference(text))
        set_slot(entry, 1, py.PyLong_AsLongLongAndOverflow(code, scratch_words()))
        py.Py_DecRef(code)
    return slot(entry, 1) + 1


@export
def text_of(slots: int, names: int, code: int) -> int:
    """The string that has this number in the dict, which never drops one."""
    entry = recall.text_entry(slots, code)
    if slot(entry, 0) != code or not slot(entry, 1):
        key = py.PyLong_FromLongLong(code)
        set_slot(entry, 0, code)
        set_slot(entry, 1, py.PyDict_GetItemWithError(names, key))
        py.Py_DecRef(key)
    return slot(entry, 1)


@export
def formatted(slots: int, value: int, form: int) -> int:
    return kept(slots, py.PyObject_Format(value, form))


@export
def joined(slots: int, texts: int) -> int:
    return kept(slots, py.PyUnicode_Join(known(slots, layout.NO_TEXT), texts))
