"""Writes the code that notes the numbers which an entity writes over, and that puts them back if it bails out."""

from collections import defaultdict
from typing import Any

from llvmlite import ir

from engine.ecs.compiler.instructions import Instructions
from engine.ecs.compiler.values import DOUBLE, POINTER, WORD
from engine.ecs.runtime import layout
from engine.ecs.runtime.journal import SIZE_SHIFT

_MOST_IN_REGISTERS = 10  # old values; more would make LLVM slow


class Undoing:
    """The first few are kept in variables. From the log's first use on all go there, and it is undone first."""

    def __init__(self, emitter: Instructions) -> None:
        self._emitter = emitter
        self._kept: list[tuple[Any, Any, Any]] = []  # the variables for an address and its old value, and the type
        self._is_logging = False
        self._logged = emitter.counter(WORD)  # words
        self._spare_room = layout.SPARE_ROOM
        self._notes: list[Any] = []  # the instructions that write to the log

    def note_number(self, pointer: Any, kind: Any) -> None:
        e, b = self._emitter, self._emitter.builder
        old = e.load(pointer, kind)
        self._is_logging |= bool(e.depth) or len(self._kept) == _MOST_IN_REGISTERS
        if self._is_logging:
            entry = self._next_entry()
            size = kind.width // 8 if isinstance(kind, ir.IntType) else 8 if kind == DOUBLE else 4
            place = b.or_(b.ptrtoint(pointer, WORD), WORD((8 - size) << SIZE_SHIFT))
            self._notes += b.store(place, entry), b.store(old, e.at(entry, WORD, 1))
        else:  # this line runs once at most, so registers will do
            where, kept = e.counter(POINTER), e.local(kind)
            b.store(pointer, where)
            b.store(old, kept)
            self._kept.append((where, kept, kind))

    def _next_entry(self) -> Any:
        e = self._emitter
        if e.depth or not self._spare_room:
            used = e.take_room(self._logged, 2)
        else:
            self._spare_room -= 2
            used = e.load(self._logged, WORD)
            e.builder.store(e.builder.add(used, WORD(2)), self._logged)
        with e.seldom():
            return e.at(e.fixed(layout.LOG, POINTER), WORD, used)

    def note_array(self, array: Any, reason: str) -> None:
        e, self._is_logging = self._emitter, True
        used = e.ask("log_array", array, e.load(self._logged, WORD), reason=reason)
        e.builder.store(e.builder.sub(used, WORD(1)), self._logged)

    def put_all_back(self) -> None:
        e = self._emitter
        if self._is_logging:
            e.call("undo_numbers", e.read(layout.LOG), e.load(self._logged, WORD))
        for where, kept, kind in reversed(self._kept):
            pointer = e.load(where, POINTER)
            with e.builder.if_then(e.builder.icmp_unsigned("!=", pointer, POINTER(None))):
                e.builder.store(e.load(kept, kind), pointer)

    def drop_needless_notes(self, bailing: Any, entity_done: Any) -> None:
        """Those in blocks from which no path leads to bailing out before the entity is done."""
        sources = defaultdict(list)
        for block in self._emitter.function.blocks:
            for target in _targets_of(block.terminator):
                sources[target].append(block)
        may_bail, pending = {entity_done}, [bailing]
        while pending:
            new = set(sources[pending.pop()]) - may_bail
            may_bail |= new
            pending += new
        for note in self._notes:
            if note.parent not in may_bail:
                note.parent.instructions.remove(note)


def _targets_of(jump: Any) -> list[Any]:
    if isinstance(jump, ir.SwitchInstr):
        return [jump.default, *(block for _, block in jump.cases)]
    return [one for one in jump.operands if isinstance(one, ir.Block)]
