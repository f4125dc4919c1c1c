"""A whole tick in machine code, which calls Python only for what needs it. `engine/ecs/ticks.py` is the other side.

Each of these says whether it has got through. If not, an error is waiting for Python to raise.
"""

import sys

from engine.ecs.runtime import layout, stretches
from engine.ecs.runtime.layout import known, set_slot, slot
from engine.ecs.runtime.stretches import IS_CAREFUL, NEEDS_CARE, QUEUES, ROOM, SCALE, SYSTEM_COUNT, TICK, WORLD
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import SIZE
from engine.kernel.memory import read_word, scratch_words, write_float

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# The rest of the header.
SYSTEM_NUMBER = NEEDS_CARE + 1  # of the one that Python is to run
RESOURCES, DOOMED, TIME_SCALE, PREPARE, TAKE_TURN, FINISH, END_EVENTS = range(SYSTEM_NUMBER + 1, SYSTEM_NUMBER + 8)
_TICK_NAME, _TICKING_NAME, _SCALE_NAME, HEADER_WIDTH = range(END_EVENTS + 1, END_EVENTS + 5)
NAMES = {_TICK_NAME: sys.intern("tick"), _TICKING_NAME: sys.intern("_ticking"), _SCALE_NAME: sys.intern("scale")}
_CARE_EVERY = 64  # ticks, at the least


@kernel(lean=True)
def tick_of(header: int) -> int:
    tick = py.attribute_of(slot(header, WORLD), slot(header, _TICK_NAME))
    return py.PyLong_AsLongLongAndOverflow(tick, scratch_words())


@kernel(lean=True)
def _time_scale(header: int) -> float:
    slowed = py.PyDict_GetItemWithError(slot(header, RESOURCES), slot(header, TIME_SCALE))
    return py.PyFloat_AsDouble(py.attribute_of(slowed, slot(header, _SCALE_NAME))) if slowed else 1.0


@export
def open_tick(header: int, room: int) -> int:
    set_slot(header, ROOM, room)
    set_slot(header, TICK, tick_of(header))
    write_float(header + 8 * SCALE, _time_scale(header))
    if py.PyErr_Occurred():
        return 0
    set_slot(header, IS_CAREFUL, slot(header, NEEDS_CARE) != 0 or slot(header, TICK) % _CARE_EVERY == 0)
    set_slot(header, NEEDS_CARE, 0)
    py.PyObject_SetAttr(slot(header, WORLD), slot(header, _TICKING_NAME), known(header, layout.THE_TRUE))
    return int(not slot(header, IS_CAREFUL) or py.has_called(slot(header, PREPARE)))


@export
def close_tick(header: int) -> int:
    is_plain = not (slot(header, IS_CAREFUL) or slot(header, NEEDS_CARE) or py.PyObject_Size(slot(header, DOOMED)))
    if not is_plain and not py.has_called(slot(header, FINISH)):
        return 0
    py.PyObject_SetAttr(slot(header, WORLD), slot(header, _TICKING_NAME), known(header, layout.THE_FALSE))
    if read_word(slot(header, QUEUES) + SIZE) and not py.has_called(slot(header, END_EVENTS)):
        return 0
    tick = py.PyLong_FromLongLong(tick_of(header) + 1)
    py.PyObject_SetAttr(slot(header, WORLD), slot(header, _TICK_NAME), tick)
    py.Py_DecRef(tick)
    return 1


@export
def run_tick(header: int, room: int) -> int:
    if not open_tick(header, room):
        return 0
    number = stretches.run_stretch(header, 0)
    while number < slot(header, SYSTEM_COUNT):
        set_slot(header, SYSTEM_NUMBER, number)
        if py.PyErr_Occurred() or not py.has_called(slot(header, TAKE_TURN)):
            return 0
        number = stretches.run_stretch(header, number + 1)
    return close_tick(header)
