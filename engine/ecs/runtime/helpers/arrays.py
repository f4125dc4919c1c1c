"""numpy's arrays."""

import numpy as np

from engine.ecs.runtime import journal, layout
from engine.ecs.runtime.helpers.common import SHORT, YES, export, is_a
from engine.ecs.runtime.helpers.containers import items_of
from engine.ecs.runtime.helpers.numbers import converted, number_in
from engine.ecs.runtime.journal import kept
from engine.ecs.runtime.layout import (
    BOOL,
    NUMPYS,
    known,
    set_slot,
    slot,
)
from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import type_of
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

_FLOAT_KIND, _OBJECT_KIND, _BIG_ENDIAN = map(ord, "fO>")


@export
def array_fits(slots: int, array: int, traits: int) -> int:
    """Whether it has the `array_traits`."""
    if not is_a(slots, array, layout.ARRAY_TYPE):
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
    return read_int(base + layouts.ARRAY_AXES) == 2 and read_word(read_word(base + layouts.ARRAY_SHAPE) + 8) <= SHORT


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
    return kept(slots, converted(known(slots, layout.EMPTY_ARRAY), py.PyLong_FromLongLong(count)))


@kernel(lean=True)
def bytes_in(array: int) -> int:
    size = read_word(read_word(array + layouts.ARRAY_DTYPE) + layouts.DTYPE_SIZE)
    for axis in range(read_int(array + layouts.ARRAY_AXES)):
        size *= read_word(read_word(array + layouts.ARRAY_SHAPE) + 8 * axis)
    return size


@export
def log_array(slots: int, array: int, used: int) -> int:
    """Put all of its numbers into the log, of which `used` words are taken. It gives one more than are taken then."""
    if not is_a(slots, array, layout.ARRAY_TYPE) or not read_int(array + layouts.ARRAY_FLAGS) & layouts.CONTIGUOUS:
        return 0
    start, size = read_word(array + layouts.ARRAY_DATA), bytes_in(array)
    kind = read_byte(read_word(array + layouts.ARRAY_DTYPE) + layouts.DTYPE_KIND)
    if kind == _OBJECT_KIND or size // 8 + used // 2 > slot(slots, layout.LARGEST):
        return 0
    if used + size // 4 + 2 > slot(slots, layout.ROOM):
        set_slot(slots, layout.FULL, 1)
        return 0
    for offset in range(0, size, 8):
        entry, part = slot(slots, layout.LOG) + 8 * used, min(8, size - offset)
        write_word(entry, start + offset | (8 - part) << journal.SIZE_SHIFT)
        copy_memory(entry + 8, start + offset, part)
        used += 2
    return used + 1


@export
def is_sound(slots: int, array: int) -> int:
    """Whether one that `log_array` took holds nothing that a column would refuse, since it may be a part of one."""
    dtype, start = read_word(array + layouts.ARRAY_DTYPE), read_word(array + layouts.ARRAY_DATA)
    if read_byte(dtype + layouts.DTYPE_KIND) == _FLOAT_KIND and read_word(dtype + layouts.DTYPE_SIZE) == 8:
        for cell in range(start, start + bytes_in(array), 8):
            if not np.isfinite(read_float(cell)):
                return 0
    return YES
