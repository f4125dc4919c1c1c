"""Starts a world's next episode in machine code, as `Starter` does once it has compiled `setup`.

That needs a world in which no maker's Python has run since `Starter` last started it, for only then has it surely kept
its systems. Wherever this gives up, Python starts the episode from the beginning, with the same seed.
"""

from engine.ecs import emptying
from engine.ecs.runtime import stretches, ticks
from engine.ecs.runtime.layout import set_slot, slot
from engine.gym import seeding, stepping, tapes
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.dicts import item_by_name
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import SET_SIZE, SIZE
from engine.kernel.memory import read_byte, read_word, scratch_words, write_byte

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# The words of one world.
SET_UP = 0  # a row as in a timetable, or 0 while Python must start it
PACES = 1  # how often any system's pace had been set by then
GENERATOR, LOW_WORD = 2, 3  # see seeding.py
SEEDS, SEEDS_LEFT = 4, 5  # the address of those that have been drawn, of which the next is the last that is left
WATCHED, UNSETTLED, NAMES, ACTIONS, ACTIONS_NAME, HELD = range(6, 12)  # objects
OWN, WIDTH = 12, 13  # the address of its words in stepping.py


@kernel(lean=True)
def _keeps_its_stamp(words: int, resources: int) -> bool:
    """If all of its resources but the actions are dropped."""
    found, place = item_by_name(resources, slot(words, ACTIONS_NAME)) != 0, scratch_words()
    set_slot(place, 0, 0)
    while found and py.PyDict_Next(resources, place, place + 8, 0):
        name = slot(place, 1)
        found = name == slot(words, ACTIONS_NAME) or not py.PySet_Contains(slot(words, UNSETTLED), name)
    return found


@kernel(lean=True)
def _is_as_it_was_left(words: int, header: int, paces: int) -> bool:
    if slot(header, stretches.NEEDS_CARE) or slot(header, ticks.HAS_NEEDED_CARE) or slot(words, PACES) != paces:
        return False
    return not read_word(slot(words, WATCHED) + SIZE) and _keeps_its_stamp(words, slot(header, ticks.RESOURCES))


@kernel(lean=True)
def _has_set_up(words: int, header: int, seed: int) -> bool:
    world, clock, queue = slot(header, stretches.WORLD), slot(header, stretches.CLOCK), slot(header, stretches.QUEUE)
    if not emptying.has_emptied(world, slot(words, NAMES), clock, queue):
        return False
    actions = py.PyObject_Vectorcall(slot(words, ACTIONS), 0, 0, 0)
    has_actions = actions != 0 and not py.PyDict_SetItem(
        slot(header, ticks.RESOURCES), slot(words, ACTIONS_NAME), actions
    )
    py.Py_DecRef(actions)
    seeding.seed_generator(slot(words, GENERATOR), seed, slot(words, LOW_WORD))
    has_run = has_actions and stretches.has_run_alone(header, slot(words, SET_UP))
    return has_run and not py.PyErr_Occurred() and not read_word(slot(header, stretches.DOOMED) + SET_SIZE)


@kernel(lean=True)
def _has_restarted(words: int, paces: int, room: int) -> bool:
    own, left = slot(words, OWN), slot(words, SEEDS_LEFT)
    header = slot(own, stepping.HEADER)
    if not (slot(words, SET_UP) and left and _is_as_it_was_left(words, header, paces)):
        return False
    seed = slot(slot(words, SEEDS), left - 1)
    set_slot(header, stretches.ROOM, room)
    if not _has_set_up(words, header, seed):
        return False
    set_slot(words, SEEDS_LEFT, left - 1)
    tapes.begin_the_next(slot(own, stepping.TAPES), seed)
    set_slot(own, stepping.IS_UNREAD, 1)
    return True


@export
def restart_all(worlds: int, count: int, has_ended: int, paces: int, room: int) -> int:
    """Those whose byte in `has_ended` is set, which it then clears. It says how many it has left to Python."""
    left = 0
    for number in range(count):
        if read_byte(has_ended + number):
            has_restarted = not py.PyErr_Occurred() and _has_restarted(slot(worlds, number), paces, room)
            write_byte(has_ended + number, not has_restarted)
            left += not has_restarted
    return left
