"""`flatten_into` for Python's objects. Each of these gives the address after what it has written, or 0 if it cannot."""

from engine.ecs.runtime import layout
from engine.ecs.runtime.helpers.arrays import bytes_in
from engine.ecs.runtime.helpers.common import export
from engine.ecs.runtime.helpers.numbers import number_in
from engine.ecs.runtime.journal import failed, kept
from engine.ecs.runtime.layout import known, set_slot
from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import item_of_list, item_of_tuple, type_of
from engine.kernel.memory import copy_memory, read_byte, read_float, read_int, read_word, scratch_words, write_float


@kernel(lean=True)
def _is_a_sequence(slots: int, thing: int) -> bool:
    return type_of(thing) == known(slots, layout.LIST_TYPE) or type_of(thing) == known(slots, layout.TUPLE_TYPE)


@kernel(lean=True)
def _item_of(slots: int, thing: int, n: int) -> int:
    return item_of_list(thing, n) if type_of(thing) == known(slots, layout.LIST_TYPE) else item_of_tuple(thing, n)


@kernel(lean=True)
def _is_plain_array(slots: int, thing: int) -> bool:
    """Of floats, with no gaps."""
    if (
        type_of(thing) != known(slots, layout.ARRAY_TYPE)
        or not read_int(thing + layouts.ARRAY_FLAGS) & layouts.CONTIGUOUS
    ):
        return False
    dtype = read_word(thing + layouts.ARRAY_DTYPE)
    is_floats = read_byte(dtype + layouts.DTYPE_KIND) == ord("f") and read_word(dtype + layouts.DTYPE_SIZE) == 8
    return is_floats and read_byte(dtype + layouts.DTYPE_BYTE_ORDER) == ord("=")


@kernel(lean=True)
def _write_array(array: int, at: int, end: int) -> int:
    size = bytes_in(array)
    if at + size > end:
        return 0
    copy_memory(at, read_word(array + layouts.ARRAY_DATA), size)
    return at + size


@kernel(lean=True)
def _write_numbers(slots: int, thing: int, at: int, end: int) -> int:
    """One, or a list or a tuple of them."""
    is_several, number = _is_a_sequence(slots, thing), scratch_words()
    for n in range(read_word(thing + layouts.SIZE) if is_several else 1):
        kind = number_in(slots, _item_of(slots, thing, n) if is_several else thing, number)
        if at == end or kind in (layout.NONE, layout.NOT_A_NUMBER):
            return 0
        write_float(at, read_float(number))
        at += 8
    return at


@export
def flatten_part(slots: int, part: int, at: int, end: int) -> int:
    if _is_plain_array(slots, part):
        return _write_array(part, at, end)
    after = _write_numbers(slots, part, at, end)
    if after:
        return after
    argument = scratch_words()
    set_slot(argument, 0, part)
    floats = kept(slots, py.PyObject_Vectorcall(known(slots, layout.AS_FLOATS), argument, 1, 0))
    return _write_array(floats, at, end) if floats else failed(slots)


@export
def flatten_parts(slots: int, parts: int, at: int, end: int) -> int:
    if not _is_a_sequence(slots, parts):
        return flatten_part(slots, parts, at, end) if type_of(parts) == known(slots, layout.ARRAY_TYPE) else 0
    for n in range(read_word(parts + layouts.SIZE)):
        at = flatten_part(slots, _item_of(slots, parts, n), at, end) if at else 0
    return at
