"""What a system's machine code, its helpers and Python agree on."""

import collections
import enum
import functools
import types

import numpy as np

from engine.kernel import kernel
from engine.kernel.layouts import TUPLE_ITEMS
from engine.kernel.memory import read_word, write_word

# The first *slots* of the one array of words through which they talk. The rest hold the system's inputs, and the
# *registers* of its steps come before them, from -1 down.
ROWS, COUNT = 0, 1  # what to run. A row of a timetable has these and the next two in the same order.
STAMP = 2  # that of the world that is to run
MEMO = 3  # the address of what the lasting steps found in this world, after the stamp at which they did
START = 4  # among the rows. A run in a stretch begins with 0 here and in the next two.
RECHECK = 5  # whether components may have come or gone since the rows were found
UNSETTLES = 6  # whether it has called a maker's Python, which may have changed anything, or has left an error
SHARES = 7  # whether an array among the inputs may be a part of a column
FULL = 8  # whether the room has run out
DT = 9
KNOWN = 10  # the address of `KNOWN_OBJECTS`
LOG = 11  # the old values of the numbers that the entity has written
ARENA = 12  # vectors that last until the entity is done
JOURNAL = 13  # what it has done to Python's objects: see journal.py
DOOMED = 14  # despawns that wait for the loop to stop
ROOM = 15  # the words in each of those four, not counting `SPARE_ROOM`
JOURNAL_COUNT, DOOMED_COUNT = 16, 17
LARGEST = 18  # the most items that an entity may copy so that changes to containers can be undone
COPIED = 19  # how many it has copied
ERROR = 20  # three words, for what a call that was put off has raised
REASON = 23  # why it bailed out
STRANGER = 24  # the class of an object at which it did: see strangers.py
BUSY = 25  # whether a run is under way; a call of Python from it may let another thread in
CODE = 26
RECALL = 27  # the address of `recall.shared`
SPARES = 28  # a list of floats in which it hands numbers to kernels
# The addresses at which the steps that are followed begin, and at which each kind of them ends: see inputs.py.
STEPS, LASTING_END, CONSTANT_END, GIVEN_END, STEPS_END = range(29, 34)
FILLED, FILLED_END = 34, 35  # likewise, of the addresses of the registers that the last kind fills
SAVES = 36  # whether any step writes a number back
ALL_STEPS, ALL_STEP_COUNT, MASKS = 37, 38, 39  # those that do not last, and the regions that need each: see regions.py
CONSTANT_STEPS, GIVEN_STEPS = 40, 41  # how many of each ALL_STEPS starts with
LOADED, ENTERED = 42, 43  # the regions whose steps are in STEPS, and those that have been entered of late
WANTED, AGE = 44, 45  # the regions to load for the next run; how long ago those that are not entered were dropped
LOADED_MEMO = 46  # the one whose words are in the registers, or 0
REMEMBERED, REMEMBERED_COUNT = 47, 48  # the address of the addresses of the words that a memo holds
READ_IN_PLACE = 49  # how many of those only the machine code reads; the rest go back to their registers
# For the steps that are settled: see settling.py.
SETTLING, MAY_SETTLE = 50, 51  # the address of `settling.shared`; whether this run may keep what they find
CONSTANT_EPOCH, GIVEN_EPOCH = 52, 53  # in which they were followed, or 0 if their registers are empty
GIVEN, GIVEN_COUNT = 54, 55  # the address of a pair for each given argument: its register, and what that last held
FIRST_INPUT = 56

SPARE_ROOM = 4096  # words, for what the machine code logs outside loops, which it does without looking for room

ROW_MASK = (1 << 24) - 1  # an id is its row, plus how often that row has been used in the bits above

# A world's *clock* has its tick, and whether it is in one.
TICK, IS_TICKING = range(2)

# The kinds of number. Those from UNSIGNED on are only passed between helpers and the machine code.
FLOAT, INT, BOOL, INT_ENUM, FLAG, NONE, UNSIGNED, UNREADABLE, NOT_A_NUMBER = range(9)
NUMPYS = 256  # added to a kind, says that it is one of numpy's scalars

_Pair = collections.namedtuple("_Pair", "first")
KNOWN_OBJECTS = (
    None, True, False, np.True_, np.False_, float, int, bool, np.float64, np.int64, np.bool_, enum.Enum, enum.Flag,
    str, tuple, list, dict, set, frozenset, range, np.ndarray, np.empty, object, collections.Counter,
    collections.defaultdict, collections.OrderedDict, collections.deque, types.MappingProxyType,
    types.MemberDescriptorType, types.GetSetDescriptorType, type(_Pair.first), KeyboardInterrupt, "copy", "",
    types.MethodType, np.dtype(np.int64),
    lambda part: np.concatenate([part], axis=None, dtype=np.float64), 0,
)  # fmt: skip
(
    THE_NONE, THE_TRUE, THE_FALSE, NUMPY_TRUE, NUMPY_FALSE, FLOAT_TYPE, INT_TYPE, BOOL_TYPE, NUMPY_FLOAT, NUMPY_INT,
    NUMPY_BOOL, ENUM_TYPE, FLAG_TYPE, STR_TYPE, TUPLE_TYPE, LIST_TYPE, DICT_TYPE, SET_TYPE, FROZENSET_TYPE, RANGE_TYPE,
    ARRAY_TYPE, EMPTY_ARRAY, OBJECT_TYPE, COUNTER_TYPE, DEFAULTDICT_TYPE, ORDERED_DICT_TYPE, DEQUE_TYPE, PROXY_TYPE,
    MEMBER_TYPE, GETSET_TYPE, TUPLE_FIELD_TYPE, INTERRUPT, COPY, NO_TEXT, METHOD_TYPE, WHOLE_DTYPE,
    AS_FLOATS, ZERO,
) = range(len(KNOWN_OBJECTS))  # fmt: skip


@kernel(lean=True)
def slot(slots: int, number: int) -> int:
    return read_word(slots + 8 * number)


@kernel(lean=True)
def set_slot(slots: int, number: int, value: int) -> None:
    write_word(slots + 8 * number, value)


@kernel(lean=True)
def register_at(slots: int, number: int) -> int:
    """Its address."""
    return slots + 8 * ~number


@kernel(lean=True)
def known(slots: int, which: int) -> int:
    """One of `KNOWN_OBJECTS`."""
    return read_word(slot(slots, KNOWN) + TUPLE_ITEMS + 8 * which)


def array_traits(dtype: np.dtype[np.generic], axes: int, *, writeable: bool, last_size: int | None) -> int:
    """What machine code assumes of an array, as one number. `last_size` is given if it is short and has no gaps."""
    parts = ord(dtype.kind), dtype.itemsize, axes, writeable, last_size or 0
    return functools.reduce(lambda packed, part: packed << 8 | part, parts)
