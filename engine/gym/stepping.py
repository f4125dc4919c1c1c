"""One step of any number of worlds, in machine code: their ticks, their tasks' answers, and the arrays of results.

`steppers.py` and `readings.py` fill the words that it reads. Python is called only for what machine code cannot do. A
function that gives False has left an error for Python to raise.
"""

import math
import sys

import numpy as np

from engine.ecs.runtime import helpers, layout, stretches, ticks
from engine.ecs.runtime.layout import known, set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel, layouts
from engine.kernel.cpython import item_of_list, item_of_tuple, type_of
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import SIZE
from engine.kernel.memory import read_byte, read_float, read_int, read_word, scratch_words, write_float

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# The words of one world.
HEADER, LAST_TICK, IS_TERMINATED = range(3)
# Each of these is followed by what Python is to call in its place. They are rows as in a timetable.
READING, READ_SLOWLY, ENDING, END_SLOWLY = range(3, 7)
PARTS, SCORES, ANSWER = range(7, 10)  # the lists that those two write to
OUTCOME = 10  # the name of the resource that ends an episode, or 0 if the task must be asked
NUMBERS = 11  # the address of the scores, as floats
REFUSE_SCORES, OBSERVATION, HOLD, RECORD, AFTER_TICK, WORLD_WIDTH = range(12, 18)  # functions; the last may be 0

# The words of a group of worlds.
WORLDS, WORLD_COUNT, PLAYERS, FRAME_SKIP, CURRENT = range(5)
CONTROLS, CONTROL_COUNT, ACTION_WIDTH, IS_ONE_PLAYER = range(5, 9)
COUNTERS, OBSERVED, IS_PLAYING, STRENGTHS, OBSERVATIONS, REWARDS, ENDS, INFOS = range(9, 17)
ACTIONS, _NOW, _BEFORE, _OTHERS, _STATS, GROUP_WIDTH = range(17, 23)
NAMES = {word: sys.intern(name) for word, name in enumerate(("now", "before", "others", "stats"), _NOW)}

# A row of the controls.
NAME, COLUMN, SIGN, IS_BUTTON, CONTROL_WIDTH = range(5)
_UNUSUAL = -1


@kernel(lean=True)
def _call(function: int, first: int, second: int, count: int) -> int:
    """With so many of two arguments. It gives a new reference."""
    arguments = scratch_words()
    set_slot(arguments, 0, first)
    set_slot(arguments, 1, second)
    return py.PyObject_Vectorcall(function, arguments, count, 0)


# Asking the task.


@kernel(lean=True)
def _ask(own: int, question: int) -> bool:
    has_run = stretches.has_run_alone(slot(own, HEADER), slot(own, question))
    return not py.PyErr_Occurred() and (has_run or py.has_called(slot(own, question + 1)))


@kernel(lean=True)
def _note_if_over(own: int) -> bool:
    if slot(own, OUTCOME):
        outcome = py.PyDict_GetItemWithError(slot(slot(own, HEADER), ticks.RESOURCES), slot(own, OUTCOME))
        set_slot(own, IS_TERMINATED, outcome != 0)
        return True
    answer = py.PyObject_IsTrue(item_of_list(slot(own, ANSWER), 0)) if _ask(own, ENDING) else -1
    set_slot(own, IS_TERMINATED, answer > 0)
    return answer >= 0


@kernel(lean=True)
def _read(own: int) -> bool:
    if not _ask(own, READING):
        return False
    for seat in range(read_word(slot(own, SCORES) + SIZE)):
        score = py.PyFloat_AsDouble(item_of_list(slot(own, SCORES), seat))
        if py.PyErr_Occurred() or not math.isfinite(score):
            py.PyErr_Clear()
            return py.has_called(slot(own, REFUSE_SCORES))
        write_float(slot(own, NUMBERS) + 8 * seat, score)
    return True


@export
def look(own: int, room: int) -> int:
    """Ask the task about a world as it stands."""
    set_slot(slot(own, HEADER), stretches.ROOM, room)
    return int(_note_if_over(own) and _read(own))


# Playing.


@kernel(lean=True)
def _named(group: int, strengths: int) -> int:
    """A new dict of the actions that are held, in the order of their names."""
    held = py.PyDict_New()
    for n in range(slot(group, CONTROL_COUNT)):
        control = slot(group, CONTROLS) + 8 * CONTROL_WIDTH * n
        value = read_float(strengths + 8 * slot(control, COLUMN)) * slot(control, SIGN)
        if value > 0:
            number = py.PyFloat_FromDouble(1.0 if slot(control, IS_BUTTON) else value)
            py.PyDict_SetItem(held, slot(control, NAME), number)
            py.Py_DecRef(number)
    return held


@kernel(lean=True)
def _hold(group: int, own: int, held: int) -> bool:
    """For one player, `Actions.advance` comes to no more than this."""
    actions = py.PyDict_GetItemWithError(slot(slot(own, HEADER), ticks.RESOURCES), slot(group, ACTIONS))
    if actions and slot(group, IS_ONE_PLAYER) and not py.PyObject_Size(py.attribute_of(actions, slot(group, _OTHERS))):
        py.PyObject_SetAttr(actions, slot(group, _BEFORE), py.attribute_of(actions, slot(group, _NOW)))
        now = py.PyDict_Copy(held)
        py.PyObject_SetAttr(actions, slot(group, _NOW), now)
        py.Py_DecRef(now)
    else:
        py.Py_DecRef(_call(slot(own, HOLD), held, 0, 1))
    return not py.PyErr_Occurred()


@kernel(lean=True)
def _is_truncated(own: int) -> bool:
    return ticks.tick_of(slot(own, HEADER)) > slot(own, LAST_TICK)


@kernel(lean=True)
def _record(own: int, held: int, count: int) -> None:
    """Even after an error, so that the tape shows what led to it."""
    error, number = scratch_words(), py.PyLong_FromLongLong(count)
    py.PyErr_Fetch(error, error + 8, error + 16)
    py.Py_DecRef(_call(slot(own, RECORD), held, number, 2))
    py.Py_DecRef(number)
    if slot(error, 0):
        py.PyErr_Restore(slot(error, 0), slot(error, 1), slot(error, 2))


@kernel(lean=True)
def _play(group: int, own: int, held: int, room: int) -> bool:
    """Hold the actions for one step's ticks, or until the episode ends."""
    count = 0
    while count < slot(group, FRAME_SKIP) and not slot(own, IS_TERMINATED) and not _is_truncated(own):
        count += 1
        if not (_hold(group, own, held) and ticks.run_tick(slot(own, HEADER), room)):
            break
        if (slot(own, AFTER_TICK) and not py.has_called(slot(own, AFTER_TICK))) or not _note_if_over(own):
            break
    if count:
        _record(own, held, count)
    return not py.PyErr_Occurred() and _read(own)


@kernel(lean=True)
def _step(group: int, number: int, own: int, room: int) -> bool:
    players, rewards = slot(group, PLAYERS), slot(group, REWARDS) + 8 * slot(group, PLAYERS) * number
    for seat in range(players):
        write_float(rewards + 8 * seat, read_float(slot(own, NUMBERS) + 8 * seat))
    if read_byte(slot(group, IS_PLAYING) + number):
        set_slot(slot(own, HEADER), stretches.ROOM, room)
        held = _named(group, slot(group, STRENGTHS) + 8 * slot(group, ACTION_WIDTH) * number)
        has_played = _play(group, own, held, room)
        py.Py_DecRef(held)
        if not has_played:
            return False
    for seat in range(players):
        write_float(rewards + 8 * seat, read_float(slot(own, NUMBERS) + 8 * seat) - read_float(rewards + 8 * seat))
    return True


# Writing the results.


@kernel(lean=True)
def _length_of(header: int, thing: int) -> int:
    """Of a plain list or tuple."""
    cls = type_of(thing)
    is_plain = cls == known(header, layout.LIST_TYPE) or cls == known(header, layout.TUPLE_TYPE)
    return read_word(thing + SIZE) if is_plain else _UNUSUAL


@kernel(lean=True)
def _item_of(header: int, thing: int, n: int) -> int:
    return item_of_list(thing, n) if type_of(thing) == known(header, layout.LIST_TYPE) else item_of_tuple(thing, n)


@kernel(lean=True)
def _put_array(array: int, at: int, end: int) -> int:
    dtype, count = read_word(array + layouts.ARRAY_DTYPE), 1
    for axis in range(read_int(array + layouts.ARRAY_AXES)):
        count *= read_word(read_word(array + layouts.ARRAY_SHAPE) + 8 * axis)
    is_floats = read_byte(dtype + layouts.DTYPE_KIND) == ord("f") and read_word(dtype + layouts.DTYPE_SIZE) == 8
    is_plain = read_byte(dtype + layouts.DTYPE_BYTE_ORDER) == ord("=")
    if (
        not (is_floats and is_plain and read_int(array + layouts.ARRAY_FLAGS) & layouts.CONTIGUOUS)
        or at + 8 * count > end
    ):
        return _UNUSUAL
    for n in range(count):
        write_float(at + 8 * n, read_float(read_word(array + layouts.ARRAY_DATA) + 8 * n))
    return at + 8 * count


@kernel(lean=True)
def _put(header: int, thing: int, at: int, end: int) -> int:
    """A number, or an array of floats. It gives the address that follows them."""
    if at == _UNUSUAL:
        return _UNUSUAL
    if type_of(thing) == known(header, layout.ARRAY_TYPE):
        return _put_array(thing, at, end)
    out = scratch_words()
    kind = helpers.number_in(header, thing, out)
    if at == end or kind in (layout.NONE, layout.NOT_A_NUMBER):
        return _UNUSUAL
    write_float(at, read_float(out))
    return at + 8


@kernel(lean=True)
def _put_parts(header: int, parts: int, at: int, end: int) -> int:
    if _length_of(header, parts) == _UNUSUAL:
        return _put(header, parts, at, end)
    for n in range(_length_of(header, parts)):
        part = _item_of(header, parts, n)
        if _length_of(header, part) == _UNUSUAL:
            at = _put(header, part, at, end)
        for k in range(_length_of(header, part)):
            at = _put(header, _item_of(header, part, k), at, end)
    return at


@kernel(lean=True)
def _put_observation(own: int, seat: int, at: int, end: int) -> bool:
    if _put_parts(slot(own, HEADER), item_of_list(slot(own, PARTS), seat), at, end) == end:
        return True
    number = py.PyLong_FromLongLong(seat)
    joined = _call(slot(own, OBSERVATION), number, 0, 1)
    py.Py_DecRef(number)
    if joined:
        _put_array(joined, at, end)
        py.Py_DecRef(joined)
    return joined != 0


@kernel(lean=True)
def _put_results(group: int, number: int, own: int) -> bool:
    header, counters = slot(own, HEADER), slot(group, COUNTERS)
    set_slot(slot(group, ENDS), 2 * number, slot(own, IS_TERMINATED))
    set_slot(slot(group, ENDS), 2 * number + 1, _is_truncated(own))
    info = slot(group, INFOS) + 8 * (1 + read_word(counters + SIZE)) * number
    write_float(info, np.float64(ticks.tick_of(header)))
    stats = py.attribute_of(slot(header, stretches.WORLD), slot(group, _STATS))
    for n in range(read_word(counters + SIZE)):
        count = py.PyDict_GetItemWithError(stats, item_of_tuple(counters, n))
        write_float(info + 8 * (1 + n), py.PyFloat_AsDouble(count) if count else 0.0)
    size = 8 * slot(group, OBSERVED)
    for seat in range(slot(group, PLAYERS) if size else 0):
        at = slot(group, OBSERVATIONS) + size * (slot(group, PLAYERS) * number + seat)
        if py.PyErr_Occurred() or not _put_observation(own, seat, at, at + size):
            return False
    return not py.PyErr_Occurred()


@export
def step_all(group: int, room: int) -> int:
    """Step the worlds that are playing, and write the results of all."""
    for number in range(slot(group, WORLD_COUNT)):
        set_slot(group, CURRENT, number)
        own = slot(slot(group, WORLDS), number)
        if not (_step(group, number, own, room) and _put_results(group, number, own)):
            return 0
    return 1
