"""A whole tick in machine code, which calls Python only for what needs it. `engine/ecs/ticks.py` is the other side.

Each of these says whether it has got through. If not, an error is waiting for Python to raise.
"""

import sys

from engine.ecs.runtime import layout, queues, stretches
from engine.ecs.runtime.layout import set_slot, slot
from engine.ecs.runtime.stretches import CLOCK, DOOMED, IS_CAREFUL, NEEDS_CARE, QUEUE, ROOM, SCALE, SYSTEM_COUNT, TICK
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.dicts import item_by_name
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import SET_SIZE
from engine.kernel.memory import call_at, read_word, write_float

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# The rest of the header.
SYSTEM_NUMBER = NEEDS_CARE + 1  # of the one that Python is to run
RESOURCES, TIME_SCALE, PREPARE, TAKE_TURN, FINISH, _SCALE_NAME = range(NEEDS_CARE + 2, NEEDS_CARE + 8)
HAS_NEEDED_CARE = NEEDS_CARE + 8  # whether any tick has, since this was cleared
# The words of the query of the entities that go when another does, and the column that names that one; or else 0.
DEPENDENTS, DEPENDS_ON = NEEDS_CARE + 9, NEEDS_CARE + 10
DESPAWN, PARTS, HEADER_WIDTH = range(NEEDS_CARE + 11, NEEDS_CARE + 14)  # `end_despawns` and `NAMES`, of emptying.py
NAMES = {_SCALE_NAME: sys.intern("scale")}
_CARE_EVERY = 512  # ticks, at the least


@kernel(lean=True)
def tick_of(header: int) -> int:
    return slot(slot(header, CLOCK), layout.TICK)


@kernel(lean=True)
def _time_scale(header: int) -> float:
    slowed = item_by_name(slot(header, RESOURCES), slot(header, TIME_SCALE))
    return py.PyFloat_AsDouble(py.attribute_of(slowed, slot(header, _SCALE_NAME))) if slowed else 1.0


@export
def open_tick(header: int, room: int) -> int:
    set_slot(header, ROOM, room)
    set_slot(header, TICK, tick_of(header))
    write_float(header + 8 * SCALE, _time_scale(header))
    if py.PyErr_Occurred():
        return 0
    set_slot(header, IS_CAREFUL, slot(header, NEEDS_CARE) != 0 or (slot(header, TICK) + 1) % _CARE_EVERY == 0)
    set_slot(header, HAS_NEEDED_CARE, slot(header, HAS_NEEDED_CARE) | slot(header, NEEDS_CARE))
    set_slot(header, NEEDS_CARE, 0)
    set_slot(slot(header, CLOCK), layout.IS_TICKING, 1)
    return int(not slot(header, IS_CAREFUL) or py.has_called(slot(header, PREPARE)))


@export
def close_tick(header: int) -> int:
    is_plain = not (slot(header, IS_CAREFUL) or slot(header, NEEDS_CARE))
    if is_plain and read_word(slot(header, DOOMED) + SET_SIZE):
        is_plain = call_at(slot(header, DESPAWN), header) != 0
    if not is_plain and not py.has_called(slot(header, FINISH)):
        return 0
    set_slot(slot(header, CLOCK), layout.IS_TICKING, 0)
    queues.end_tick(slot(header, QUEUE))
    set_slot(slot(header, CLOCK), layout.TICK, tick_of(header) + 1)
    return 1


@export
def run_tick(header: int, room: int) -> int:
    if not open_tick(header, room):
        return 0
    number = -1
    while True:
        number = stretches.run_stretch(header, number + 1)
        if number >= slot(header, SYSTEM_COUNT):
            return close_tick(header)
        set_slot(header, SYSTEM_NUMBER, number)
        if py.PyErr_Occurred() or not py.has_called(slot(header, TAKE_TURN)):
            return 0
