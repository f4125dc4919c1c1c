"""What a system's machine code calls to work on Python's objects.

Each takes the address of the slots first. It gives 0, with nothing changed, when Python must take over: after an
error, or where the work might do something that cannot be undone. Those that answer yes or no give `NO` or `YES`.
"""

import numpy as np

from engine.ecs.runtime import journal, layout
from engine.ecs.runtime.journal import failed, has_room, kept, note
from engine.ecs.runtime.layout import (
    BOOL,
    FLAG,
    FLOAT,
    INT,
    INT_ENUM,
    NONE,
    NOT_A_NUMBER,
    NUMPYS,
    UNSIGNED,
    known,
    slot,
)
from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import new_reference, type_of
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import FLOAT_VALUE, LIST_ITEMS, SIZE, TUPLE_ITEMS
from engine.kernel.memory import (
    copy_memory,
    read_byte,
    read_float,
    read_int,
    read_word,
    scratch_words,
    write_float,
    write_word,
)  # fmt: skip

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

NO, YES = 1, 2
ENDED = 1  # in place of an iterator's next item
_FLOAT_KIND, _OBJECT_KIND, _BIG_ENDIAN = map(ord, "fO>")
_SHORT = 4


@kernel(lean=True)
def _is(slots: int, thing: int, which: int) -> bool:
    """Whether its class is exactly this one of the known objects."""
    return type_of(thing) == known(slots, which)


@kernel(lean=True)
def _is_a_member(slots: int, thing: int) -> bool:
    """Of an enum."""
    return py.PyType_IsSubtype(type_of(thing), known(slots, layout.ENUM_TYPE)) != 0


@kernel(lean=True)
def _answer(slots: int, truth: int) -> int:
    return failed(slots) if truth < 0 else NO + truth


# Numbers.


@export
def number_in(slots: int, thing: int, out: int) -> int:
    """Its kind. It writes the number to `out` as a float, and after that as a whole number."""
    cls, whole, kind = type_of(thing), 0, NOT_A_NUMBER
    if cls == known(slots, layout.FLOAT_TYPE) or cls == known(slots, layout.NUMPY_FLOAT):
        write_float(out, read_float(thing + FLOAT_VALUE))
        write_word(out + 8, 0)
        return FLOAT if cls == known(slots, layout.FLOAT_TYPE) else FLOAT + NUMPYS
    if cls == known(slots, layout.INT_TYPE):
        kind = INT
    elif thing == known(slots, layout.THE_NONE):
        kind = NONE
    elif cls == known(slots, layout.BOOL_TYPE):
        kind, whole = BOOL, int(thing == known(slots, layout.THE_TRUE))
    elif cls == known(slots, layout.NUMPY_BOOL):
        kind, whole = BOOL + NUMPYS, int(py.PyObject_IsTrue(thing))
    elif cls == known(slots, layout.NUMPY_INT):
        kind, whole = INT + NUMPYS, read_word(thing + FLOAT_VALUE)
    elif read_word(cls + layouts.FLAGS) & layouts.INT_SUBCLASS and _is_a_member(slots, thing):
        kind = FLAG if py.PyType_IsSubtype(cls, known(slots, layout.FLAG_TYPE)) else INT_ENUM
    if kind in (INT, INT_ENUM, FLAG):
        whole = py.PyLong_AsLongLongAndOverflow(thing, out)
        if read_int(out):
            whole = py.PyLong_AsUnsignedLongLong(thing)
            kind = UNSIGNED if kind == INT and not py.PyErr_Occurred() else NOT_A_NUMBER
            failed(slots)
    write_float(out, float(np.uint64(whole)) if kind == UNSIGNED else float(whole))
    write_word(out + 8, whole)
    return kind


@kernel(lean=True)
def _converted(cls: int, thing: int) -> int:
    """It takes the reference over."""
    argument = scratch_words()
    write_word(argument, thing)
    result = py.PyObject_Vectorcall(cls, argument, 1, 0)
    py.Py_DecRef(thing)
    return result


@kernel(lean=True)
def object_of_number(slots: int, value: float, whole: int, kind: int, origin: int) -> int:
    """A new reference. `origin` is the object that it was read from, or for a flag one of its class, or else 0."""
    if kind == FLAG:
        return _converted(type_of(origin), py.PyLong_FromLongLong(whole)) if origin else 0
    if origin:
        return new_reference(origin)
    if kind == FLOAT:
        return py.PyFloat_FromDouble(value)
    if kind == INT:
        return py.PyLong_FromLongLong(whole)
    if kind == UNSIGNED:
        return py.PyLong_FromUnsignedLongLong(whole)
    if kind == FLOAT + NUMPYS:
        return _converted(known(slots, layout.NUMPY_FLOAT), py.PyFloat_FromDouble(value))
    if kind == INT + NUMPYS:
        return _converted(known(slots, layout.NUMPY_INT), py.PyLong_FromLongLong(whole))
    if kind == BOOL:
        return new_reference(known(slots, layout.THE_TRUE if whole else layout.THE_FALSE))
    if kind == BOOL + NUMPYS:
        return new_reference(known(slots, layout.NUMPY_TRUE if whole else layout.NUMPY_FALSE))
    return new_reference(known(slots, layout.THE_NONE)) if kind == NONE else 0


@export
def box_number(slots: int, value: float, whole: int, kind: int, origin: int) -> int:
    if origin and kind != FLAG:
        return origin
    return kept(slots, object_of_number(slots, value, whole, kind, origin))


@kernel(lean=True)
def _is_nan(slots: int, thing: int) -> bool:
    is_float = _is(slots, thing, layout.FLOAT_TYPE) or _is(slots, thing, layout.NUMPY_FLOAT)
    return is_float and np.isnan(read_float(thing + FLOAT_VALUE))


# Attributes and cells.


@export
def attribute(slots: int, owner: int, name: int) -> int:
    """Only one that is plain data, since a property could do anything."""
    cls = type_of(owner)
    is_plain = read_word(cls + layouts.GETATTRO) == read_word(known(slots, layout.OBJECT_TYPE) + layouts.GETATTRO)
    if not is_plain and not _is_a_member(slots, owner):
        return 0
    found = py.PyType_Lookup(cls, name)
    if found and read_word(type_of(found) + layouts.DESCR_GET):
        is_field = _is(slots, found, layout.MEMBER_TYPE) or _is(slots, found, layout.TUPLE_FIELD_TYPE)
        if not is_field and not _is(slots, found, layout.GETSET_TYPE):
            return 0
    return plain_attribute(slots, owner, name)


@export
def plain_attribute(slots: int, owner: int, name: int) -> int:
    """For an owner whose class is known to have nothing special under this name."""
    value = py.PyObject_GetAttr(owner, name)
    if value and py.references_to(value) > 1:  # the owner keeps it
        py.Py_DecRef(value)
        return value
    return kept(slots, value)


@export
def set_attribute(slots: int, owner: int, name: int, value: int) -> int:
    cls = type_of(owner)
    if read_word(cls + layouts.SETATTRO) != read_word(known(slots, layout.OBJECT_TYPE) + layouts.SETATTRO):
        return 0
    found = py.PyType_Lookup(cls, name)
    is_special = found != 0 and read_word(type_of(found) + layouts.DESCR_GET) != 0
    if is_special and not _is(slots, found, layout.MEMBER_TYPE) and not _is(slots, found, layout.GETSET_TYPE):
        return 0
    if _is_nan(slots, value) or not has_room(slots):
        return 0
    old = py.PyObject_GetAttr(owner, name)
    failed(slots)
    note(slots, journal.ATTRIBUTE, owner, name, old)
    return failed(slots) if py.PyObject_GenericSetAttr(owner, name, value) else YES


@export
def has_method(slots: int, thing: int, name: int) -> int:
    return YES if py.PyType_Lookup(type_of(thing), name) else NO


@export
def has_its_classes_method(slots: int, thing: int, name: int) -> int:
    """It fails if the object has something else of its own under that name."""
    bound = py.PyObject_GetAttr(thing, name)
    is_a_method = (
        bound != 0 and _is(slots, bound, layout.METHOD_TYPE) and read_word(bound + layouts.METHOD_SELF) == thing
    )
    is_usual = is_a_method and read_word(bound + layouts.METHOD_FUNCTION) == py.PyType_Lookup(type_of(thing), name)
    py.Py_DecRef(bound)
    return YES if is_usual else failed(slots)


@export
def set_cell(slots: int, cell: int, value: int) -> int:
    """In a column of objects."""
    if _is_nan(slots, value) or not has_room(slots):
        return 0
    note(slots, journal.CELL, 0, cell, read_word(cell))
    write_word(cell, new_reference(value))
    return YES


# Containers.


@kernel(lean=True)
def _is_dict(slots: int, thing: int) -> bool:
    if _is(slots, thing, layout.DICT_TYPE) or _is(slots, thing, layout.COUNTER_TYPE):
        return True
    return _is(slots, thing, layout.DEFAULTDICT_TYPE) or _is(slots, thing, layout.ORDERED_DICT_TYPE)


@kernel(lean=True)
def _is_tuple(thing: int) -> bool:
    return read_word(type_of(thing) + layouts.FLAGS) & layouts.TUPLE_SUBCLASS != 0


@kernel(lean=True)
def _items_of(slots: int, thing: int) -> int:
    """Where a list or a tuple has them, or else 0."""
    if _is(slots, thing, layout.LIST_TYPE):
        return read_word(thing + LIST_ITEMS) or thing  # an empty one may have none
    return thing + TUPLE_ITEMS if _is_tuple(thing) else 0


@kernel(lean=True)
def _is_built_in(slots: int, thing: int) -> bool:
    """Whether to read it runs none of a maker's code, and uses nothing up."""
    if read_word(type_of(thing) + layouts.FLAGS) & layouts.HEAP_TYPE:
        return _is_dict(slots, thing) or _is_tuple(thing) or _is(slots, thing, layout.DEQUE_TYPE)
    return not py.PyIter_Check(thing)


@export
def items_of(slots: int, thing: int, count: int) -> int:
    """The address of the items of a list or a tuple that has this many."""
    items = _items_of(slots, thing)
    return items if items and read_word(thing + SIZE) == count else 0


@export
def item(slots: int, owner: int, key: int) -> int:
    if _is_dict(slots, owner):
        found = py.PyDict_GetItemWithError(owner, key)
        if found or py.PyErr_Occurred() or not has_room(slots):
            return found or failed(slots)
        if _is(slots, owner, layout.DEFAULTDICT_TYPE):
            note(slots, journal.DICT_ITEM, owner, key, 0)
    return kept(slots, py.PyObject_GetItem(owner, key)) if _is_built_in(slots, owner) else 0


@export
def item_or(slots: int, owner: int, key: int, default: int) -> int:
    """`dict.get`."""
    if not _is_dict(slots, owner):
        return 0
    found = py.PyDict_GetItemWithError(owner, key)
    return found or (failed(slots) if py.PyErr_Occurred() else default)


@kernel(lean=True)
def _place_in(slots: int, owner: int, key: int) -> int:
    """In a list, from 0 up; or else -1."""
    if not _is(slots, owner, layout.LIST_TYPE):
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
    old = py.PyDict_GetItemWithError(owner, key)
    if (not old and py.PyErr_Occurred()) or not has_room(slots):
        return failed(slots)
    note(slots, journal.DICT_ITEM, owner, key, new_reference(old))
    if _is(slots, owner, layout.ORDERED_DICT_TYPE):
        return failed(slots) if py.PyObject_SetItem(owner, key, value) else YES
    return failed(slots) if py.PyDict_SetItem(owner, key, value) else YES


@export
def append(slots: int, owner: int, value: int) -> int:
    if not _is(slots, owner, layout.LIST_TYPE) or not has_room(slots):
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
    if not _is(slots, owner, layout.SET_TYPE) or not has_room(slots):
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
    is_sequence = _is(slots, owner, layout.LIST_TYPE) or _is(slots, owner, layout.DEQUE_TYPE)
    if not (is_sequence or _is_dict(slots, owner) or _is(slots, owner, layout.SET_TYPE)):
        return 0
    copied = slot(slots, layout.COPIED) + py.PyObject_Size(owner)
    if copied > slot(slots, layout.LARGEST) or not has_room(slots):
        return 0
    layout.set_slot(slots, layout.COPIED, copied)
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
def truth(slots: int, thing: int) -> int:
    return _answer(slots, py.PyObject_IsTrue(thing))


@export
def equal(slots: int, first: int, second: int) -> int:
    """Where the answer is one of Python's own booleans."""
    if _is(slots, first, layout.STR_TYPE) and _is(slots, second, layout.STR_TYPE):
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
    if _items_of(slots, thing):
        return thing
    return kept(slots, py.PyObject_GetIter(thing)) if _is_built_in(slots, thing) else 0


@export
def next_item(slots: int, iterator: int, index: int) -> int:
    items = _items_of(slots, iterator)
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


# Text.


@export
def is_text(slots: int, thing: int) -> int:
    return int(_is(slots, thing, layout.STR_TYPE))


@export
def formatted(slots: int, value: int, form: int) -> int:
    return kept(slots, py.PyObject_Format(value, form))


@export
def joined(slots: int, texts: int) -> int:
    return kept(slots, py.PyUnicode_Join(known(slots, layout.NO_TEXT), texts))


# Arrays.


@export
def array_fits(slots: int, array: int, traits: int) -> int:
    """Whether it has the `array_traits`."""
    if not _is(slots, array, layout.ARRAY_TYPE):
        return 0
    dtype, axes, last_size = read_word(array + layouts.ARRAY_DTYPE), read_int(array + layouts.ARRAY_AXES), traits & 255
    size = read_word(dtype + layouts.DTYPE_SIZE)
    writeable = read_int(array + layouts.ARRAY_FLAGS) & layouts.WRITEABLE != 0
    found = np.int64(read_byte(dtype + layouts.DTYPE_KIND)) << 24 | size << 16 | axes << 8 | writeable
    if size > 8 or found != traits >> 8 or read_byte(dtype + layouts.DTYPE_BYTE_ORDER) == _BIG_ENDIAN:
        return 0
    length = read_word(read_word(array + layouts.ARRAY_SHAPE) + 8 * (axes - 1))
    stride = read_word(read_word(array + layouts.ARRAY_STRIDES) + 8 * (axes - 1))
    return YES if not last_size or (length == last_size and stride == size) else 0


@kernel(lean=True)
def may_be_a_components_vector(array: int) -> bool:
    base = read_word(array + layouts.ARRAY_BASE)
    if not base or type_of(base) != type_of(array) or read_int(array + layouts.ARRAY_AXES) != 1:
        return False
    return read_int(base + layouts.ARRAY_AXES) == 2 and read_word(read_word(base + layouts.ARRAY_SHAPE) + 8) <= _SHORT


@export
def own_array_fits(slots: int, array: int, traits: int) -> int:
    """As `array_fits`, for one that no assignment to a component can take away."""
    return YES if array_fits(slots, array, traits) and not may_be_a_components_vector(array) else 0


@export
def floats_in(slots: int, thing: int, out: int, count: int) -> int:
    """From a list, a tuple or an array of this many numbers."""
    items, number = items_of(slots, thing, count), scratch_words()
    if items:
        for n in range(count):
            if number_in(slots, read_word(items + 8 * n), number) % NUMPYS > BOOL:
                return 0
            write_float(out + 8 * n, read_float(number))
        return YES
    traits = _FLOAT_KIND << 32 | 8 << 24 | 1 << 16 | count
    if not array_fits(slots, thing, traits | 1 << 8) and not array_fits(slots, thing, traits):
        return 0
    for n in range(count):
        write_float(out + 8 * n, read_float(read_word(thing + layouts.ARRAY_DATA) + 8 * n))
    return YES


@export
def new_vector(slots: int, count: int) -> int:
    return kept(slots, _converted(known(slots, layout.EMPTY_ARRAY), py.PyLong_FromLongLong(count)))


@kernel(lean=True)
def _bytes_in(array: int) -> int:
    size = read_word(read_word(array + layouts.ARRAY_DTYPE) + layouts.DTYPE_SIZE)
    for axis in range(read_int(array + layouts.ARRAY_AXES)):
        size *= read_word(read_word(array + layouts.ARRAY_SHAPE) + 8 * axis)
    return size


@export
def log_array(slots: int, array: int, used: int) -> int:
    """Put all of its numbers into the log, of which `used` words are taken. It gives one more than are taken then."""
    if not _is(slots, array, layout.ARRAY_TYPE) or not read_int(array + layouts.ARRAY_FLAGS) & layouts.CONTIGUOUS:
        return 0
    start, size = read_word(array + layouts.ARRAY_DATA), _bytes_in(array)
    kind = read_byte(read_word(array + layouts.ARRAY_DTYPE) + layouts.DTYPE_KIND)
    if kind == _OBJECT_KIND or size // 8 + used // 2 > slot(slots, layout.LARGEST):
        return 0
    if used + size // 4 + 2 > slot(slots, layout.ROOM):
        layout.set_slot(slots, layout.FULL, 1)
        return 0
    for offset in range(0, size, 8):
        entry, part = slot(slots, layout.LOG) + 8 * used, min(8, size - offset)
        write_word(entry, start + offset | part << journal.SIZE_SHIFT)
        copy_memory(entry + 8, start + offset, part)
        used += 2
    return used + 1


@export
def is_sound(slots: int, array: int) -> int:
    """Whether one that `log_array` took holds nothing that a column would refuse, since it may be a part of one."""
    dtype, start = read_word(array + layouts.ARRAY_DTYPE), read_word(array + layouts.ARRAY_DATA)
    if read_byte(dtype + layouts.DTYPE_KIND) == _FLOAT_KIND and read_word(dtype + layouts.DTYPE_SIZE) == 8:
        for cell in range(start, start + _bytes_in(array), 8):
            if not np.isfinite(read_float(cell)):
                return 0
    return YES


# Calls.


@export
def references(thing: int) -> int:
    return py.references_to(thing) if thing else 0


@export
def call(slots: int, function: int, arguments: int, count: int, names: int) -> int:
    """Of something that has no effects. The arguments that `names` names follow the first `count`."""
    for n in range(count):
        if py.PyIter_Check(read_word(arguments + 8 * n)):
            return 0
    return kept(slots, py.PyObject_Vectorcall(function, arguments, count, names))


@export
def call_method(slots: int, classes: int, name: int, arguments: int, count: int, names: int) -> int:
    """The same, on the first argument, if its class is in the set."""
    if py.PySet_Contains(classes, type_of(read_word(arguments))) != 1:
        return failed(slots)
    for n in range(1, count):
        if py.PyIter_Check(read_word(arguments + 8 * n)):
            return 0
    return kept(slots, py.PyObject_VectorcallMethod(name, arguments, count, names))


@export
def call_later(slots: int, function: int, arguments: int) -> int:
    """Once the entity is done, with a tuple of arguments."""
    if not has_room(slots):
        return 0
    note(slots, journal.LATER, function, arguments, 0)
    return YES


@export
def forget_window(slots: int, windows: int, row: int, is_more: int) -> int:
    """Drop the instance that stands for a row of a store, unless somebody else holds it or it `is_more` than that."""
    key = kept(slots, py.PyLong_FromLongLong(row))
    window = py.PyDict_GetItemWithError(windows, key) if key else 0
    if not key or (window and (is_more or py.references_to(window) > 1)):
        return 0
    if window:
        py.PyObject_DelItem(windows, key)
    return YES
