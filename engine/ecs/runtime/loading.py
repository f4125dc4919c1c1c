"""Follows a plan's steps before each run, to find the system's inputs and check what the machine code assumes."""

from engine.ecs.runtime import layout, settling, stores
from engine.ecs.runtime.helpers import recall
from engine.ecs.runtime.helpers.arrays import array_fits
from engine.ecs.runtime.helpers.common import YES, is_a
from engine.ecs.runtime.helpers.containers import equal, item_of_dict
from engine.ecs.runtime.helpers.numbers import number_in, object_of_number
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import set_slot, slot
from engine.kernel import cpython as py
from engine.kernel import kernel
from engine.kernel.kernels import Export, exporter
from engine.kernel.layouts import ARRAY_BASE, ARRAY_DATA
from engine.kernel.memory import call_at, copy_memory, read_float, read_word, scratch_words, write_word

EXPORTS: dict[str, Export] = {}
export = exporter(EXPORTS)

# A step is `WIDTH` words: one of these, a target, and the numbers of the *registers* that it reads, up to a -1.
# Each register holds an object. These put one in the target; after an error it stays 0, which is no error yet.
ATTRIBUTE, ITEM, CALL = range(3)
ITEM_OR_NONE = 3  # of a dict
ROWS, ENTITIES = 4, 5  # of the query whose words are at this address
CACHED = 6  # an item of a dict, or else the result of calling the third with the key
# These fill slots, from the target on.
NUMBER = 7  # as a float, as a whole number, its kind, the object itself, and whether it has been written to
WORD = 8
DATA = 9  # but this puts the address of an array's numbers in a register, for those two
# These check something, and have no target, but for the traits of an array.
SAME, INSTANCE, EQUAL, ARRAY = range(10, 14)
# These come after the run, if the number in the slots that are their target has been written to.
SAVE_ATTRIBUTE, SAVE_ITEM = 14, 15
WIDTH = 8
NUMBER_SLOTS = 5
WORLD, SYSTEM = 0, 1  # the first registers
DOES_NOT_FIT = -1
ALWAYS, ALL_REGIONS = 1, -1  # as masks
_MEMORY = 8  # runs, after which a region that has not been entered is no longer loaded
_LONG_MEMORY = 4096  # the same where settled steps cost nothing, and many worlds may take turns


@kernel(lean=True)
def _operand(slots: int, step: int, n: int) -> int:
    return read_word(slot(slots, layout.REGISTERS) + 8 * read_word(step + 16 + 8 * n))


@kernel(lean=True)
def _call(slots: int, step: int) -> int:
    operands, count = scratch_words(), 0
    while count < WIDTH - 2 and read_word(step + 16 + 8 * count) >= 0:
        if not _operand(slots, step, count):
            return 0
        write_word(operands + 8 * count, _operand(slots, step, count))
        count += 1
    return py.PyObject_Vectorcall(read_word(operands), operands + 8, count - 1, 0)


@kernel(lean=True, inline=True)
def _find(slots: int, step: int) -> int:
    """A new reference."""
    what, first = read_word(step), _operand(slots, step, 0)
    if not first:
        return 0
    if what == ROWS:
        return py.new_reference(stores.rows_of(first))
    if what == ENTITIES:
        return stores.entities_of(first)
    if what == CALL:
        return _call(slots, step)
    second = _operand(slots, step, 1)
    if not second:
        return 0
    if what == ATTRIBUTE:
        return py.new_reference(recall.own_attribute(slots, first, second)) or py.PyObject_GetAttr(first, second)
    if what == ITEM and not is_a(slots, first, layout.DICT_TYPE):
        return py.PyObject_GetItem(first, second)
    found = item_of_dict(slots, first, second)
    if what == ITEM:
        return py.new_reference(found)
    if found or what == ITEM_OR_NONE:
        return py.new_reference(found or layout.known(slots, layout.THE_NONE))
    key = scratch_words()
    write_word(key, second)
    return py.PyObject_Vectorcall(_operand(slots, step, 2), key, 1, 0)


@kernel(lean=True)
def _load_number(slots: int, target: int, thing: int) -> bool:
    kind = number_in(slots, thing, slots + 8 * target) if thing else layout.UNREADABLE
    set_slot(slots, target + 2, kind)
    set_slot(slots, target + 3, thing)
    set_slot(slots, target + 4, 0)
    return kind != layout.NOT_A_NUMBER


@kernel(lean=True, inline=True)
def _holds(slots: int, step: int) -> bool:
    what, target, first = read_word(step), read_word(step + 8), _operand(slots, step, 0)
    if what == NUMBER:
        return _load_number(slots, target, first)
    if what == DATA:
        set_slot(slot(slots, layout.REGISTERS), target, first and read_word(first + ARRAY_DATA))
        return True
    if not first:
        return False
    if what == WORD:
        out = scratch_words()
        kind = number_in(slots, first, out)
        set_slot(slots, target, read_word(out + 8))
        return kind in (layout.INT, layout.BOOL)
    if what == SAME:
        return first == _operand(slots, step, 1)
    if what == INSTANCE:
        return py.type_of(first) == _operand(slots, step, 1)
    if what == EQUAL:
        return equal(slots, first, _operand(slots, step, 1)) == YES
    if not array_fits(slots, first, target):
        return False
    if read_word(first + ARRAY_BASE):
        set_slot(slots, layout.SHARES, 1)
    return True


@kernel(lean=True)
def _steps(slots: int, start: int, end: int) -> range:
    first = slot(slots, layout.STEPS)
    return range(first + 8 * WIDTH * start, first + 8 * WIDTH * end, 8 * WIDTH)


@kernel(lean=True)
def _follow(slots: int, start: int, end: int) -> bool:
    registers = slot(slots, layout.REGISTERS)
    for step in _steps(slots, start, end):
        if read_word(step) <= CACHED:
            write_word(registers + 8 * read_word(step + 8), _find(slots, step) or failed(slots))
        elif read_word(step) < SAVE_ATTRIBUTE and not _holds(slots, step):
            return False
    return True


@kernel(lean=True)
def _let_go(slots: int, start: int, end: int, clear: bool) -> None:
    for step in _steps(slots, start, end):
        if read_word(step) <= CACHED:
            register = slot(slots, layout.REGISTERS) + 8 * read_word(step + 8)
            thing = read_word(register)
            write_word(register, 0 if clear else thing)
            py.Py_DecRef(thing)


@kernel(lean=True)
def _let_go_of_given(slots: int) -> None:
    if slot(slots, layout.GIVEN_EPOCH):
        set_slot(slots, layout.GIVEN_EPOCH, 0)
        _let_go(slots, slot(slots, layout.CONSTANT_END), slot(slots, layout.GIVEN_END), True)


@export
def let_go_of_settled(slots: int) -> None:
    _let_go_of_given(slots)
    if slot(slots, layout.CONSTANT_EPOCH):
        set_slot(slots, layout.CONSTANT_EPOCH, 0)
        _let_go(slots, slot(slots, layout.LASTING_STEPS), slot(slots, layout.CONSTANT_END), True)


@kernel(lean=True)
def _settle(slots: int, start: int, end: int, epoch_slot: int) -> bool:
    """Follow these settled steps, unless their registers are still full."""
    if slot(slots, epoch_slot):
        return True
    set_slot(slots, epoch_slot, settling.epoch(slots))
    fits = _follow(slots, start, end)
    for step in _steps(slots, start, end if slot(slots, layout.MAY_SETTLE) else start):
        if read_word(step) <= CACHED:
            settling.rely_on(slots, _operand(slots, step, int(read_word(step) == CALL)))
    return fits


@kernel(lean=True)
def _choose_steps(slots: int, regions: int) -> None:
    count, constant = slot(slots, layout.LASTING_STEPS), slot(slots, layout.CONSTANT_STEPS)
    set_slot(slots, layout.CONSTANT_END, count)
    set_slot(slots, layout.GIVEN_END, count)
    for n in range(slot(slots, layout.ALL_STEP_COUNT)):
        if slot(slot(slots, layout.MASKS), n) & regions:
            source = slot(slots, layout.ALL_STEPS) + 8 * WIDTH * n
            copy_memory(slot(slots, layout.STEPS) + 8 * WIDTH * count, source, 8 * WIDTH)
            count += 1
        if n < constant:
            set_slot(slots, layout.CONSTANT_END, count)
        if n < constant + slot(slots, layout.GIVEN_STEPS):
            set_slot(slots, layout.GIVEN_END, count)
    set_slot(slots, layout.STEP_COUNT, count)
    set_slot(slots, layout.LOADED, regions)


@kernel(lean=True)
def _write_memo(slots: int) -> bool:
    """Follow the lasting steps, and keep what they find. With a memo each, worlds can take turns with a program."""
    lasting = slot(slots, layout.LASTING_STEPS)
    for step in _steps(slots, 0, lasting):
        if read_word(step) <= CACHED:
            write_word(slot(slots, layout.REGISTERS) + 8 * read_word(step + 8), 0)
    set_slot(slots, layout.LOADED_STAMP, 0)
    fits = _follow(slots, 0, lasting)
    _let_go(slots, 0, lasting, False)  # the world holds them, and a program must not keep a world alive
    for n in range(slot(slots, layout.REMEMBERED_COUNT)):
        set_slot(slot(slots, layout.MEMO), 1 + n, read_word(slot(slot(slots, layout.REMEMBERED), n)))
    write_word(slot(slots, layout.MEMO), slot(slots, layout.STAMP) if fits else 0)
    return fits


@kernel(lean=True)
def _notice_other_arguments(slots: int) -> None:
    for n in range(slot(slots, layout.GIVEN_COUNT)):
        pair = slot(slots, layout.GIVEN) + 16 * n
        argument = slot(slot(slots, layout.REGISTERS), slot(pair, 0))
        if argument != slot(pair, 1):
            set_slot(pair, 1, argument)
            _let_go_of_given(slots)


@kernel(lean=True, inline=True)
def _load_what_lasts(slots: int) -> bool:
    stamp, memo = slot(slots, layout.STAMP), slot(slots, layout.MEMO)
    if read_word(memo) != stamp and not _write_memo(slots):
        return False
    if slot(slots, layout.LOADED_STAMP) != stamp or slot(slots, layout.LOADED_MEMO) != memo:
        for n in range(slot(slots, layout.READ_IN_PLACE), slot(slots, layout.REMEMBERED_COUNT)):
            write_word(slot(slot(slots, layout.REMEMBERED), n), slot(memo, 1 + n))
        _notice_other_arguments(slots)
        set_slot(slots, layout.LOADED_STAMP, stamp)
        set_slot(slots, layout.LOADED_MEMO, memo)
    return True


@kernel(lean=True)
def _start_over(slots: int, regions: int) -> None:
    let_go_of_settled(slots)
    if regions != slot(slots, layout.LOADED):
        _choose_steps(slots, regions)


@kernel(lean=True)
def _settle_all(slots: int) -> bool:
    constant_end = slot(slots, layout.CONSTANT_END)
    has_constants = _settle(slots, slot(slots, layout.LASTING_STEPS), constant_end, layout.CONSTANT_EPOCH)
    return has_constants and _settle(slots, constant_end, slot(slots, layout.GIVEN_END), layout.GIVEN_EPOCH)


@kernel(lean=True, inline=True)
def _load(slots: int, regions: int) -> bool:
    is_settled = slot(slots, layout.MAY_SETTLE) and slot(slots, layout.CONSTANT_EPOCH) == settling.epoch(slots)
    if not is_settled or regions != slot(slots, layout.LOADED):
        _start_over(slots, regions)
    if not _load_what_lasts(slots):
        return False
    set_slot(slots, layout.SHARES, 0)
    set_slot(slots, layout.FULL, 0)
    if not slot(slots, layout.GIVEN_EPOCH) and not _settle_all(slots):
        return False
    start, end = slot(slots, layout.GIVEN_END), slot(slots, layout.STEP_COUNT)
    return start == end or _follow(slots, start, end)


@export
def load(slots: int, regions: int) -> int:
    """Whether the machine code fits what is there now. Call `finish` afterwards, whatever it says."""
    return int(_load(slots, regions))


@kernel(lean=True)
def _save(slots: int, step: int) -> None:
    what, target, owner = read_word(step), read_word(step + 8), _operand(slots, step, 0)
    if slot(slots, target + 4):
        parts = slot(slots, target + 1), slot(slots, target + 2), slot(slots, target + 3)
        value = object_of_number(slots, read_float(slots + 8 * target), *parts)
        if what == SAVE_ATTRIBUTE:
            py.PyObject_SetAttr(owner, _operand(slots, step, 1), value)
        else:
            py.PyObject_SetItem(owner, _operand(slots, step, 1), value)
        py.Py_DecRef(value)
        settling.note_change(slots, owner)
    failed(slots)


@kernel(lean=True)
def _save_all(slots: int) -> None:
    for step in _steps(slots, slot(slots, layout.GIVEN_END), slot(slots, layout.STEP_COUNT)):
        if read_word(step) >= SAVE_ATTRIBUTE:
            _save(slots, step)


@kernel(lean=True, inline=True)
def _finish(slots: int, has_run: bool) -> None:
    if has_run and slot(slots, layout.SAVES):
        _save_all(slots)
    _let_go(slots, slot(slots, layout.GIVEN_END), slot(slots, layout.STEP_COUNT), True)
    if not (has_run and slot(slots, layout.MAY_SETTLE)):
        let_go_of_settled(slots)
    if slot(slots, layout.UNSETTLES):
        settling.unsettle(slots)
    if slot(slots, layout.ERROR):
        py.PyErr_Restore(slot(slots, layout.ERROR), slot(slots, layout.ERROR + 1), slot(slots, layout.ERROR + 2))
        set_slot(slots, layout.ERROR, 0)


@export
def finish(slots: int, has_run: int) -> None:
    """Write back what the run has changed, and let go of the inputs. It may leave an error for Python to raise."""
    _finish(slots, has_run != 0)


@kernel(lean=True)
def _run_again(slots: int, start: int, stop: int) -> int:
    """From where it has stopped, with the steps of all regions."""
    set_slot(slots, layout.START, stop)
    set_slot(slots, layout.RECHECK, stop > 0)
    further = call_at(slot(slots, layout.CODE), slots) if load(slots, ALL_REGIONS) else DOES_NOT_FIT
    finish(slots, further != DOES_NOT_FIT)
    return further if further != DOES_NOT_FIT or stop == start else stop  # at which the guard has Python ask again


@kernel(lean=True, inline=True)
def run(slots: int) -> int:
    """The whole of one run. It gives the place among the rows at which it stopped, or `DOES_NOT_FIT`."""
    wanted, start = slot(slots, layout.WANTED), slot(slots, layout.START)
    stop = call_at(slot(slots, layout.CODE), slots) if _load(slots, wanted) else DOES_NOT_FIT
    _finish(slots, stop != DOES_NOT_FIT)
    if stop != DOES_NOT_FIT and slot(slots, layout.ENTERED) & ~wanted and not py.PyErr_Occurred():
        stop = _run_again(slots, start, stop)
    runs = slot(slots, layout.RUNS) + 1
    set_slot(slots, layout.RUNS, runs)
    set_slot(slots, layout.WANTED, wanted | slot(slots, layout.ENTERED))
    if runs % _MEMORY == 0 and (runs % _LONG_MEMORY == 0 or not slot(slots, layout.MAY_SETTLE)):
        set_slot(slots, layout.WANTED, ALWAYS | slot(slots, layout.ENTERED))
        set_slot(slots, layout.ENTERED, 0)
    return stop


@export
def advance(slots: int) -> int:
    """The same, for Python."""
    return run(slots)
