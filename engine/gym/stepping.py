"""One step of any number of worlds, in machine code: their ticks, their tasks' answers, and the arrays of results.

`steppers.py` and `readings.py` fill the words that it reads. Python is called only for what machine code cannot do. A
function that gives False has left an error for Python to raise.
"""

import sys

import numpy as np

from engine.ecs.runtime import stretches, ticks
from engine.ecs.runtime.layout import set_slot, slot
from engine.ecs.stored import stored_name
from engine.gym import tapes
from engine.input import Actions
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.cpython import item_of_tuple
from engine.kernel.dicts import item_by_name
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import DICT_KEYS, SIZE
from engine.kernel.memory import (
    copy_memory,
    prefetch_at,
    read_byte,
    read_float,
    read_word,
    scratch_words,
    write_byte,
    write_float,
    write_int,
    write_word,
)

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# A task's *answers* are floats: whether it is over, each player's score, and then what each observes.
IS_OVER, FIRST_SCORE = 0, 1

# The words of one world.
HEADER, LAST_TICK, IS_TERMINATED = range(3)
IS_UNREAD = 3  # whether the task has yet to be asked about it
# Each of these is followed by what Python is to call in its place. They are rows as in a timetable.
READING, READ_SLOWLY, ENDING, END_SLOWLY = range(4, 8)
OUTCOME = 8  # the name of the resource that ends an episode, or 0 if the task must be asked
NEW_ANSWERS, ANSWER_COUNT, PLAYERS = range(9, 12)  # the first is the address at which those two write
TAPES = 12  # the address of their words
HOLD, AFTER_TICK = 13, 14  # functions; the second may be 0
LINES, LINE_COUNT = 15, 16  # the address of the addresses that `warming.py` has found
HELD_LINES = 17  # four more, which change with each step: those of the dicts of the last two ticks' actions
ANSWERS = 21  # and those that follow

# The words of a group of worlds.
WORLDS, WORLD_COUNT, AGENTS, FRAME_SKIP, CURRENT = range(5)
CONTROLS, CONTROL_COUNT, ACTION_WIDTH, IS_ONE_PLAYER = range(5, 9)
COUNTERS, OBSERVED, LIMIT, IS_PLAYING, STRENGTHS, OBSERVATIONS, REWARDS, ENDS, INFOS = range(9, 18)
SPOILT = 18  # 1 + the number of a world in whose observation is NaN, or else 0
ACTIONS, ACTIONS_CLASS, _NOW, _BEFORE, _OTHERS, _STATS, ONE, GROUP_WIDTH = range(19, 27)
THINGS = {
    ACTIONS: stored_name(Actions),
    ACTIONS_CLASS: Actions,
    _NOW: vars(Actions)["now"],
    _BEFORE: vars(Actions)["before"],
    _OTHERS: vars(Actions)["others"],
    _STATS: sys.intern("stats"),
    ONE: 1.0,
}

# A row of the controls.
NAME, COLUMN, SIGN, IS_BUTTON, CONTROL_WIDTH = range(5)


# Asking the task.


@export
def run_alone(header: int, row: int, room: int) -> int:
    """A system that is in no schedule. It gives 0, with nothing changed, if Python must run it."""
    set_slot(header, stretches.ROOM, room)
    return int(stretches.has_run_alone(header, row))


@kernel(lean=True)
def _ask(own: int, question: int) -> bool:
    has_run = stretches.has_run_alone(slot(own, HEADER), slot(own, question))
    return not py.PyErr_Occurred() and (has_run or py.has_called(slot(own, question + 1)))


@kernel(lean=True)
def _note_if_over(own: int) -> bool:
    if slot(own, OUTCOME):
        outcome = item_by_name(slot(slot(own, HEADER), ticks.RESOURCES), slot(own, OUTCOME))
        set_slot(own, IS_TERMINATED, outcome != 0)
        return True
    has_asked = _ask(own, ENDING)
    set_slot(own, IS_TERMINATED, has_asked and slot(slot(own, NEW_ANSWERS), IS_OVER) != 0)
    return has_asked


@kernel(lean=True)
def _read(own: int) -> bool:
    if not _ask(own, READING):
        return False
    copy_memory(own + 8 * ANSWERS, slot(own, NEW_ANSWERS), 8 * slot(own, ANSWER_COUNT))
    set_slot(own, IS_UNREAD, 0)
    return True


@export
def look(own: int, room: int) -> int:
    """Ask the task about a world as it stands."""
    set_slot(slot(own, HEADER), stretches.ROOM, room)
    return int(_note_if_over(own) and _read(own))


# Playing.


@kernel(lean=True)
def _record(group: int, own: int, strengths: int) -> int:
    """Add a row to the tape, for no ticks as yet. It gives the row's address."""
    row = tapes.new_row(slot(own, TAPES), 8 * (1 + slot(group, CONTROL_COUNT)))
    if not row:
        return 0
    write_float(row, 0.0)
    for n in range(slot(group, CONTROL_COUNT)):
        control = slot(group, CONTROLS) + 8 * CONTROL_WIDTH * n
        value = read_float(strengths + 8 * slot(control, COLUMN)) * slot(control, SIGN)
        write_float(row + 8 * (1 + n), 0.0 if value <= 0 else 1.0 if slot(control, IS_BUTTON) else value)
    return row


@kernel(lean=True)
def _named(group: int, row: int) -> int:
    """A new dict of the actions that are held in a row of the tape, in the order of their names."""
    held = py.PyDict_New()
    for n in range(slot(group, CONTROL_COUNT)):
        strength = read_float(row + 8 * (1 + n))
        if strength:
            number = py.new_reference(slot(group, ONE)) if strength == 1 else py.PyFloat_FromDouble(strength)
            py.PyDict_SetItem(held, slot(slot(group, CONTROLS), CONTROL_WIDTH * n + NAME), number)
            py.Py_DecRef(number)
    return held


@kernel(lean=True)
def _part_of(actions: int, group: int, which: int) -> int:
    """The address of one of the slots of `Actions`."""
    return actions + py.offset_of_slot(slot(group, which))


@kernel(lean=True)
def _is_alone(actions: int, group: int) -> bool:
    if not (actions and slot(group, IS_ONE_PLAYER) and py.type_of(actions) == slot(group, ACTIONS_CLASS)):
        return False
    others = read_word(_part_of(actions, group, _OTHERS))
    return others != 0 and py.PyObject_Size(others) == 0


@kernel(lean=True)
def _hold(group: int, own: int, held: int) -> bool:
    """It takes the reference to the dict over. For one player, `Actions.advance` comes to no more than this."""
    actions = item_by_name(slot(slot(own, HEADER), ticks.RESOURCES), slot(group, ACTIONS))
    if _is_alone(actions, group):
        now, before = _part_of(actions, group, _NOW), _part_of(actions, group, _BEFORE)
        oldest = read_word(before)
        write_word(before, read_word(now))
        write_word(now, held)
        py.Py_DecRef(oldest)
        copy_memory(own + 8 * (HELD_LINES + 2), own + 8 * HELD_LINES, 16)
        set_slot(own, HELD_LINES, held)
        set_slot(own, HELD_LINES + 1, read_word(held + DICT_KEYS))
        return True
    argument = scratch_words()
    set_slot(argument, 0, held)
    py.Py_DecRef(py.PyObject_Vectorcall(slot(own, HOLD), argument, 1, 0))
    py.Py_DecRef(held)
    return not py.PyErr_Occurred()


@kernel(lean=True)
def _is_truncated(own: int) -> bool:
    return ticks.tick_of(slot(own, HEADER)) > slot(own, LAST_TICK)


@kernel(lean=True)
def _play(group: int, own: int, strengths: int, room: int) -> bool:
    """Hold the actions for one step's ticks, or until the episode ends."""
    row = _record(group, own, strengths)
    if not row:
        return False
    held, is_well = _named(group, row), True
    for count in range(1, slot(group, FRAME_SKIP) + 1):
        if not is_well or slot(own, IS_TERMINATED) or _is_truncated(own):
            break
        write_float(row, np.float64(count))
        own_copy = py.PyDict_Copy(held) if count < slot(group, FRAME_SKIP) else py.new_reference(held)
        is_well = _hold(group, own, own_copy) and ticks.run_tick(slot(own, HEADER), room) != 0
        is_well = is_well and (not slot(own, AFTER_TICK) or py.has_called(slot(own, AFTER_TICK))) and _note_if_over(own)
    py.Py_DecRef(held)
    return is_well and _read(own)


@kernel(lean=True)
def _step(group: int, number: int, own: int, room: int) -> bool:
    set_slot(slot(own, HEADER), stretches.ROOM, room)
    set_slot(slot(own, HEADER), stretches.MAY_SETTLE, 1)
    if slot(own, IS_UNREAD) and not look(own, room):
        return False
    rewards, scores = slot(group, REWARDS) + 8 * slot(group, AGENTS) * number, own + 8 * (ANSWERS + FIRST_SCORE)
    copy_memory(rewards, scores, 8 * slot(group, AGENTS))
    strengths = slot(group, STRENGTHS) + 8 * slot(group, ACTION_WIDTH) * number
    if read_byte(slot(group, IS_PLAYING) + number) and not _play(group, own, strengths, room):
        return False
    for seat in range(slot(group, AGENTS)):
        write_float(rewards + 8 * seat, read_float(scores + 8 * seat) - read_float(rewards + 8 * seat))
    return True


# Writing the results.


@kernel(lean=True)
def _put_observations(group: int, number: int, own: int) -> None:
    """As single floats, held to the task's limit."""
    count, limit = slot(group, AGENTS) * slot(group, OBSERVED), read_float(group + 8 * LIMIT)
    source, target = (
        own + 8 * (ANSWERS + FIRST_SCORE + slot(own, PLAYERS)),
        slot(group, OBSERVATIONS) + 4 * count * number,
    )
    for n in range(count):
        value = read_float(source + 8 * n)
        if value != value:
            set_slot(group, SPOILT, number + 1)
        write_int(target + 4 * n, np.float32(min(max(value, -limit), limit)).view(np.int32))


@kernel(lean=True)
def _put_ends_and_infos(group: int, number: int, own: int) -> bool:
    """Each kind has a row, with a place for each world."""
    header, counters, worlds = slot(own, HEADER), slot(group, COUNTERS), slot(group, WORLD_COUNT)
    is_playing = read_byte(slot(group, IS_PLAYING) + number) != 0
    write_byte(slot(group, ENDS) + number, np.uint8(is_playing and slot(own, IS_TERMINATED) != 0))
    write_byte(slot(group, ENDS) + worlds + number, np.uint8(is_playing and _is_truncated(own)))
    write_float(slot(group, INFOS) + 8 * number, np.float64(ticks.tick_of(header)))
    stats = py.attribute_of(slot(header, stretches.WORLD), slot(group, _STATS)) if read_word(counters + SIZE) else 0
    for n in range(read_word(counters + SIZE)):
        count = py.PyDict_GetItemWithError(stats, item_of_tuple(counters, n))
        write_float(slot(group, INFOS) + 8 * (worlds * (1 + n) + number), py.PyFloat_AsDouble(count) if count else 0.0)
    return not py.PyErr_Occurred()


@kernel(lean=True)
def _send_for_lines(group: int, number: int) -> None:
    """Those of this world, and the list of them for the one after, so that each has come by the time it is needed."""
    last = slot(group, WORLD_COUNT) - 1
    own = slot(slot(group, WORLDS), min(number, last))
    if number > last or not slot(own, LINE_COUNT):
        return
    after = slot(slot(group, WORLDS), min(number + 1, last))
    prefetch_at(slot(slot(group, WORLDS), min(number + 2, last)) + 8 * LINES)
    prefetch_at(slot(after, TAPES))
    for n in range(0, min(slot(after, LINE_COUNT), 128), 8):
        prefetch_at(slot(after, LINES) + 8 * n)
    prefetch_at(tapes.next_row(slot(own, TAPES)))
    for n in range(4):
        prefetch_at(slot(own, HELD_LINES + n))
        prefetch_at(slot(own, HELD_LINES + n) + 63)
    for n in range(slot(own, LINE_COUNT)):
        prefetch_at(slot(slot(own, LINES), n))


@export
def step_all(group: int, room: int) -> int:
    """Step the worlds that are playing, and write the results of all."""
    set_slot(group, SPOILT, 0)
    _send_for_lines(group, 0)
    for number in range(slot(group, WORLD_COUNT)):
        set_slot(group, CURRENT, number)
        own = slot(slot(group, WORLDS), number)
        _send_for_lines(group, number + 1)
        if not (_step(group, number, own, room) and _put_ends_and_infos(group, number, own)):
            return 0
        _put_observations(group, number, own)
    return 1
