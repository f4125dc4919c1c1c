"""Follows a plan's steps before each run, to find the system's inputs and check what the machine code assumes."""

from engine.ecs.runtime import layout, settling, stores
from engine.ecs.runtime.helpers import recall
from engine.ecs.runtime.helpers.arrays import array_fits
from engine.ecs.runtime.helpers.common import YES, is_a
from engine.ecs.runtime.helpers.containers import equal, item_in_place, item_of_dict
from engine.ecs.runtime.helpers.numbers import number_in, object_of_number
from engine.ecs.runtime.journal import failed
from engine.ecs.runtime.layout import register_at, set_slot, slot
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
# A region that has not been entered for this many runs is no longer loaded. The second is for runs in which settled
# steps cost nothing, and many worlds may take turns.
_MEMORY, _LONG_MEMORY = 8, 4096
_STEP = 8 * WIDTH  # bytes


@kernel(lean=True)
def _operand(slots: int, step: int, n: int) -> int:
    return read_word(register_at(slots, read_word(step + 16 + 8 * n)))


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
        write_word(register_at(slots, target), first and read_word(first + ARRAY_DATA))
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


@kernel(lean=True, inline=True)
def _follow_one(slots: int, step: int) -> bool:
    if read_word(step) <= CACHED:
        write_word(register_at(slots, read_word(step + 8)), _find(slots, step) or failed(slots))
        return True
    return read_word(step) >= SAVE_ATTRIBUTE or _holds(slots, step)


@kernel(lean=True)
def _follow(slots: int, step: int, end: int) -> bool:
    while step < end and _follow_one(slots, step):
        step += _STEP
    return step >= end


@kernel(lean=True, inline=True)
def _follow_usual(slots: int, step: int, end: int) -> int:
    """As far as the steps are of the usual kinds, and need no call. It gives the first that is left for `_follow`."""
    while step < end:
        what, first, found = read_word(step), _operand(slots, step, 0), 0
        if first and what == ROWS:
            found = slot(first, stores.FOUND)
        elif first and what == ATTRIBUTE:
            found = recall.recalled_attribute(slots, first, _operand(slots, step, 1))
        elif first and what == INSTANCE and py.type_of(first) == _operand(slots, step, 1):
            step += _STEP
            continue
        elif first and what in (ITEM, ITEM_OR_NONE) and _operand(slots, step, 1):
            found = item_in_place(slots, first, _operand(slots, step, 1))
        if not found:
            break
        write_word(register_at(slots, read_word(step + 8)), py.new_reference(found))
        step += _STEP
    return step


@kernel(lean=True)
def _let_go(slots: int, start: int, end: int, clear: bool) -> None:
    for step in range(start, end, _STEP):
        if read_word(step) <= CACHED:
            register = register_at(slots, read_word(step + 8))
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
        _let_go(slots, slot(slots, layout.LASTING_END), slot(slots, layout.CONSTANT_END), True)


@kernel(lean=True)
def _settle(slots: int, start: int, end: int, epoch_slot: int) -> bool:
    """Follow these settled steps, unless their registers are still full."""
    if slot(slots, epoch_slot):
        return True
    set_slot(slots, epoch_slot, settling.epoch(slots))
    fits = _follow(slots, start, end)
    for step in range(start, end if slot(slots, layout.MAY_SETTLE) else start, _STEP):
        if read_word(step) <= CACHED:
            settling.rely_on(slots, _operand(slots, step, int(read_word(step) == CALL)))
    return fits


@kernel(lean=True)
def _choose_steps(slots: int, regions: int) -> None:
    end, filled = slot(slots, layout.LASTING_END), slot(slots, layout.FILLED)
    constant = slot(slots, layout.CONSTANT_STEPS)
    settled = constant + slot(slots, layout.GIVEN_STEPS)
    set_slot(slots, layout.CONSTANT_END, end)
    set_slot(slots, layout.GIVEN_END, end)
    for n in range(slot(slots, layout.ALL_STEP_COUNT)):
        if slot(slot(slots, layout.MASKS), n) & regions:
            copy_memory(end, slot(slots, layout.ALL_STEPS) + _STEP * n, _STEP)
            if n >= settled and read_word(end) <= CACHED:
                write_word(filled, register_at(slots, read_word(end + 8)))
                filled += 8
            end += _STEP
        if n < constant:
            set_slot(slots, layout.CONSTANT_END, end)
        if n < settled:
            set_slot(slots, layout.GIVEN_END, end)
    set_slot(slots, layout.STEPS_END, end)
    set_slot(slots, layout.FILLED_END, filled)
    set_slot(slots, layout.LOADED, regions)


@kernel(lean=True)
def _write_memo(slots: int) -> bool:
    """Follow the lasting steps, and keep what they find. With a memo each, worlds can take turns with a program."""
    start, end = slot(slots, layout.STEPS), slot(slots, layout.LASTING_END)
    for step in range(start, end, _STEP):
        if read_word(step) <= CACHED:
            write_word(register_at(slots, read_word(step + 8)), 0)
    set_slot(slots, layout.LOADED_MEMO, 0)
    fits = _follow(slots, start, end)
    _let_go(slots, start, end, False)  # the world holds them, and a program must not keep a world alive
    for n in range(slot(slots, layout.REMEMBERED_COUNT)):
        set_slot(slot(slots, layout.MEMO), 1 + n, read_word(slot(slot(slots, layout.REMEMBERED), n)))
    write_word(slot(slots, layout.MEMO), slot(slots, layout.STAMP) if fits else 0)
    return fits


@kernel(lean=True, inline=True)
def _take_up_memo(slots: int, memo: int) -> None:
    n = slot(slots, layout.READ_IN_PLACE)
    while n < slot(slots, layout.REMEMBERED_COUNT):
        write_word(slot(slot(slots, layout.REMEMBERED), n), slot(memo, 1 + n))
        n += 1
    pair = slot(slots, layout.GIVEN)
    while pair < slot(slots, layout.GIVEN) + 16 * slot(slots, layout.GIVEN_COUNT):
        argument = read_word(register_at(slots, slot(pair, 0)))
        if argument != slot(pair, 1):
            set_slot(pair, 1, argument)
            _let_go_of_given(slots)
        pair += 16
    set_slot(slots, layout.LOADED_MEMO, memo)


@kernel(lean=True)
def _start_over(slots: int, regions: int) -> None:
    let_go_of_settled(slots)
    if regions != slot(slots, layout.LOADED):
        _choose_steps(slots, regions)


@kernel(lean=True)
def _settle_all(slots: int) -> bool:
    constant_end = slot(slots, layout.CONSTANT_END)
    has_constants = _settle(slots, slot(slots, layout.LASTING_END), constant_end, layout.CONSTANT_EPOCH)
    return has_constants and _settle(slots, constant_end, slot(slots, layout.GIVEN_END), layout.GIVEN_EPOCH)


@kernel(lean=True, inline=True)
def _load(slots: int, regions: int) -> bool:
    is_settled = slot(slots, layout.MAY_SETTLE) and slot(slots, layout.CONSTANT_EPOCH) == settling.epoch(slots)
    if not is_settled or regions != slot(slots, layout.LOADED):
        _start_over(slots, regions)
    memo = slot(slots, layout.MEMO)
    if read_word(memo) != slot(slots, layout.STAMP) and not _write_memo(slots):
        return False
    if slot(slots, layout.LOADED_MEMO) != memo:
        _take_up_memo(slots, memo)
    set_slot(slots, layout.SHARES, 0)
    set_slot(slots, layout.FULL, 0)
    if not slot(slots, layout.GIVEN_EPOCH) and not _settle_all(slots):
        return False
    step, end = slot(slots, layout.GIVEN_END), slot(slots, layout.STEPS_END)
    while step < end:
        step = _follow_usual(slots, step, end)
        if step < end and not _follow(slots, step, step + _STEP):
            return False
        step += _STEP
    return True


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
    for step in range(slot(slots, layout.GIVEN_END), slot(slots, layout.STEPS_END), _STEP):
        if read_word(step) >= SAVE_ATTRIBUTE:
            _save(slots, step)


@kernel(lean=True, inline=True)
def _finish(slots: int, has_run: bool) -> None:
    if has_run and slot(slots, layout.SAVES):
        _save_all(slots)
    filled = slot(slots, layout.FILLED)
    while filled < slot(slots, layout.FILLED_END):
        thing = read_word(read_word(filled))
        write_word(read_word(filled), 0)
        py.Py_DecRef(thing)
        filled += 8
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
    if slot(slots, layout.ENTERED) & ~wanted:
        if stop != DOES_NOT_FIT and not py.PyErr_Occurred():
            stop = _run_again(slots, start, stop)
        set_slot(slots, layout.WANTED, wanted | slot(slots, layout.ENTERED))
    age = slot(slots, layout.AGE) + (1 if slot(slots, layout.MAY_SETTLE) else _LONG_MEMORY // _MEMORY)
    set_slot(slots, layout.AGE, age)
    if age >= _LONG_MEMORY:
        set_slot(slots, layout.WANTED, ALWAYS | slot(slots, layout.ENTERED))
        set_slot(slots, layout.ENTERED, 0)
        set_slot(slots, layout.AGE, 0)
    return stop


@export
def advance(slots: int) -> int:
    """The same, for Python."""
    return run(slots)
