"""What a system's machine code, its helpers and Python agree on."""

import collections
import enum
import functools
import types

import numpy as np

from engine.kernel import kernel
from engine.kernel.layouts import TUPLE_ITEMS
from engine.kernel.memory import read_word, write_word

# The first *slots* of the one array of words through which they talk. The rest hold the system's inputs.
ROWS, START, COUNT, DT = range(4)  # what to run
RECHECK = 4  # whether components may have come or gone since the rows were found
REASON = 5  # why it bailed out
CODE, STEPS, STEP_COUNT, REGISTERS = range(6, 10)  # the program: see plan.py
KNOWN = 10  # the address of `KNOWN_OBJECTS`
LOG = 11  # the old values of the numbers that the entity has written
ARENA = 12  # vectors that last until the entity is done
JOURNAL = 13  # what it has done to Python's objects: see journal.py
DOOMED = 14  # despawns that wait for the loop to stop
ROOM = 15  # the words in each of those four
JOURNAL_COUNT, DOOMED_COUNT = 16, 17
FULL = 18  # whether the room has run out
LARGEST = 19  # the most items that an entity may copy so that changes to containers can be undone
SHARES = 20  # whether an array among the inputs may be a part of a column
ERROR = 21  # three words, for what a call that was put off has raised
COPIED = 24  # how many it has copied
LASTING_STEPS = 25  # how many of the first steps find what lasts as long as a world's stamp does
STAMP, LOADED_STAMP = 26, 27  # that of the world that is to run, and that for which those steps were last followed
BUSY = 28  # whether a run is under way; a call of Python from it may let another thread in
ALL_STEPS, ALL_STEP_COUNT, MASKS = 29, 30, 31  # those that do not last, and the regions that need each: see regions.py
LOADED, ENTERED = 32, 33  # the regions whose steps are in STEPS, and those that have been entered of late
WANTED, RUNS = 34, 35  # the regions to load for the next run; how many runs there have been
MEMO = 36  # the address of what the lasting steps found in this world, after the stamp at which they did
LOADED_MEMO = 37
REMEMBERED, REMEMBERED_COUNT = 38, 39  # the address of the addresses of the words that a memo holds
# For the steps that are settled: see settling.py.
SETTLING, MAY_SETTLE = 40, 41  # the address of `settling.shared`; whether this run may keep what they find
UNSETTLES = 42  # whether it has called a maker's Python, which may have changed anything
CONSTANT_STEPS, GIVEN_STEPS = 43, 44  # how many of each ALL_STEPS starts with
CONSTANT_END, GIVEN_END = 45, 46  # where they end in STEPS
CONSTANT_EPOCH, GIVEN_EPOCH = 47, 48  # in which they were followed, or 0 if their registers are empty
GIVEN, GIVEN_COUNT = 49, 50  # the address of a pair for each given argument: its register, and what that last held
RECALL = 51  # the address of `recall.shared`
SAVES = 52  # whether any step writes a number back
STRANGER = 53  # the class of an object at which it has bailed out: see strangers.py
READ_IN_PLACE = 54  # how many of a memo's words only the machine code reads; the rest go back to their registers
FIRST_INPUT = 55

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
    np.empty((0,) * 32), types.MethodType, np.dtype(np.int64),
    lambda part: np.concatenate([part], axis=None, dtype=np.float64),
)  # fmt: skip
(
    THE_NONE, THE_TRUE, THE_FALSE, NUMPY_TRUE, NUMPY_FALSE, FLOAT_TYPE, INT_TYPE, BOOL_TYPE, NUMPY_FLOAT, NUMPY_INT,
    NUMPY_BOOL, ENUM_TYPE, FLAG_TYPE, STR_TYPE, TUPLE_TYPE, LIST_TYPE, DICT_TYPE, SET_TYPE, FROZENSET_TYPE, RANGE_TYPE,
    ARRAY_TYPE, EMPTY_ARRAY, OBJECT_TYPE, COUNTER_TYPE, DEFAULTDICT_TYPE, ORDERED_DICT_TYPE, DEQUE_TYPE, PROXY_TYPE,
    MEMBER_TYPE, GETSET_TYPE, TUPLE_FIELD_TYPE, INTERRUPT, COPY, NO_TEXT, ANY_ARRAY, METHOD_TYPE,
    WHOLE_DTYPE, AS_FLOATS,
) = range(len(KNOWN_OBJECTS))  # fmt: skip


@kernel(lean=True)
def slot(slots: int, number: int) -> int:
    return read_word(slots + 8 * number)


@kernel(lean=True)
def set_slot(slots: int, number: int, value: int) -> None:
    write_word(slots + 8 * number, value)


@kernel(lean=True)
def known(slots: int, which: int) -> int:
    """One of `KNOWN_OBJECTS`."""
    return read_word(slot(slots, KNOWN) + TUPLE_ITEMS + 8 * which)


def array_traits(dtype: np.dtype[np.generic], axes: int, *, writeable: bool, last_size: int | None) -> int:
    """What machine code assumes of an array, as one number. `last_size` is given if it is short and has no gaps."""
    parts = ord(dtype.kind), dtype.itemsize, axes, writeable, last_size or 0
    return functools.reduce(lambda packed, part: packed << 8 | part, parts)
