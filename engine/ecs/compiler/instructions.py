"""Writes LLVM's single steps: reading memory, calling helpers, and bailing out."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from engine.ecs.compiled.native import HELPERS, symbol_of
from engine.ecs.compiler.values import (
    BIT,
    BYTE,
    DOUBLE,
    FALSE,
    NULL,
    POINTER,
    TRUE,
    WORD,
    Unsupported,
)  # fmt: skip
from engine.ecs.runtime import layout
from engine.math3d.ufuncs import ELEMENTARY

MOST_READ_AHEAD = 12  # words
Place = tuple[Any, int]  # a function and a line


def known(bit: Any) -> Any:
    """The Python value of one of LLVM's constants, or None."""
    return bit.constant if isinstance(bit, ir.Constant) and isinstance(bit.constant, int) else None


class Instructions:
    """The function `run(slots)`, and what writes at the present place in it."""

    def __init__(self) -> None:
        self.module = ir.Module()
        self.function = ir.Function(self.module, ir.FunctionType(WORD, [POINTER]), "run")
        self.slots = self.function.args[0]
        self.slots.add_attribute("noalias")
        self.entry = ir.IRBuilder(self.block())
        self._first, self._bailing, self._advancing = self.block(), self.block(), self.block()
        self.builder = ir.IRBuilder(self._first)
        self.place: Place = None, 0  # the maker's line that is being compiled
        self.reasons: dict[tuple[Place, str, str], int] = {(self.place, "", ""): 0}  # each with its lesson
        self.depth = 0  # how many loops are open
        self.uses_objects = False
        self._resets: list[Any] = []  # what is zero at the start of each entity
        self._read_ahead: dict[Hashable, Any] = {}
        self.is_seldom = False  # see `seldom`
        self._memo = self.entry.load(self.entry.gep(self.slots, [WORD(layout.MEMO)], source_etype=WORD), typ=POINTER)

    def block(self) -> Any:
        return self.function.append_basic_block()

    def local(self, kind: Any, count: int = 1) -> Any:
        memory = self.entry.alloca(ir.ArrayType(kind, count))
        memory.type = POINTER
        return memory

    def at(self, pointer: Any, kind: Any, index: Any) -> Any:
        return self.builder.gep(pointer, [WORD(index) if isinstance(index, int) else index], source_etype=kind)

    def load(self, pointer: Any, kind: Any) -> Any:
        return self.builder.load(pointer, typ=kind)

    def slot(self, number: int) -> Any:
        return self.at(self.slots, WORD, number)

    def read(self, number: int, kind: Any = WORD) -> Any:
        return self.load(self.slot(number), kind)

    def fixed(self, number: int, kind: Any = WORD, *, in_memo: bool = False) -> Any:
        """As `read`, for a slot that the loop never writes to, or for a word of the memo.

        The first few are read before the loop. More would not stay in the processor's registers, and most are for
        branches that are seldom taken, so those are read where they are needed.
        """
        key = in_memo, number, str(kind)
        if key in self._read_ahead:
            return self._read_ahead[key]
        start = self._memo if in_memo else self.slots
        is_ahead = len(self._read_ahead) < MOST_READ_AHEAD and not self.is_seldom
        b = self.entry if is_ahead else self.builder
        word = self._unchanging(b.load(b.gep(start, [WORD(number)], source_etype=WORD), typ=kind))
        if is_ahead:
            self._read_ahead[key] = word
        return word

    def peek_fixed(self, address: Any, offset: int) -> Any:
        """As `peek`, for a word that stays as it is throughout the run."""
        return self._unchanging(self.peek(address, offset))

    def _unchanging(self, load: Any) -> Any:
        load.set_metadata("invariant.load", self.module.add_metadata([]))
        return load

    @contextmanager
    def seldom(self) -> Iterator[None]:
        """For code that is seldom run, and so is not worth any work before the loop."""
        was_seldom, self.is_seldom = self.is_seldom, True
        try:
            yield
        finally:
            self.is_seldom = was_seldom

    def pointer_at(self, address: Any) -> Any:
        return self.builder.inttoptr(address, POINTER)

    def peek(self, address: Any, offset: int, kind: Any = WORD) -> Any:
        """A part of an object."""
        return self.load(self.at(self.pointer_at(address), BYTE, offset), kind)

    def words(self, values: Sequence[Any]) -> Any:
        """The address of an array that holds them."""
        memory = self.local(WORD, max(len(values), 1))
        for n, value in enumerate(values):
            self.builder.store(value, self.at(memory, WORD, n))
        return self.builder.ptrtoint(memory, WORD)

    def call(self, name: str, *arguments: Any) -> Any:
        """One of the `HELPERS`."""
        given = [WORD(one) if isinstance(one, int) else one for one in arguments]
        given = [self.builder.ptrtoint(one, WORD) if one.type == POINTER else one for one in given]
        if (callee := self.module.globals.get(symbol_of(name))) is None:
            result = DOUBLE if HELPERS[name].kernel.py_func.__annotations__["return"] is float else WORD
            callee = ir.Function(self.module, ir.FunctionType(result, [one.type for one in given]), symbol_of(name))
            callee.attributes.add("nounwind")
            if name in ELEMENTARY:
                callee.attributes.add("readnone")
            if name == "exp":  # as a rule of a rate times dt, which can be worked out once for all entities
                set.update(callee.attributes, ["speculatable", "willreturn"])  # which llvmlite does not know
        return self.builder.call(callee, given)

    def ask(self, name: str, *arguments: Any, reason: str = "", lesson: str = "") -> Any:
        """One of those in `runtime.helpers`, and bail out if it says so."""
        self.uses_objects = True
        answer = self.call(name, self.slots, *arguments)
        self.bail_if(self.builder.icmp_signed("==", answer, NULL), reason, lesson)
        return answer

    def ask_quickly(self, quick_way: str, arguments: Sequence[Any], otherwise: Callable[[], Any]) -> Any:
        """The answer of a helper's quick way, or if that has none, of the code that `otherwise` writes."""
        self.uses_objects = True
        b, answer = self.builder, self.local(WORD)
        b.store(quick := self.call(quick_way, self.slots, *arguments), answer)
        with b.if_then(self.is_equal(quick, 0), likely=False), self.seldom():
            b.store(otherwise(), answer)
        return self.load(answer, WORD)

    def intrinsic(self, name: str, *arguments: Any) -> Any:
        signature = ir.FunctionType(DOUBLE, [DOUBLE] * len(arguments))
        return self.builder.call(self.module.declare_intrinsic(f"llvm.{name}", [DOUBLE], signature), arguments)

    def both(self, a: Any, b: Any) -> Any:
        return self.select(a, b, FALSE) if known(b) is None else self.select(b, a, FALSE)

    def either(self, a: Any, b: Any) -> Any:
        return self.select(a, TRUE, b) if known(b) is None else self.select(b, TRUE, a)

    def negation(self, a: Any) -> Any:
        return self.select(a, FALSE, TRUE)

    def select(self, condition: Any, a: Any, b: Any) -> Any:
        if known(condition) is not None or (isinstance(a, ir.Constant) and a == b):
            return a if known(condition) != 0 else b
        return self.builder.select(condition, a, b)

    def is_equal(self, byte: Any, number: int) -> Any:
        if known(byte) is not None:
            return BIT(known(byte) == number)
        return self.builder.icmp_unsigned("==", byte, byte.type(number))

    def bail_if(self, condition: Any, reason: str = "", lesson: str = "") -> None:
        if known(condition):
            raise Unsupported(reason, lesson)
        if known(condition) is None:
            with self.builder.if_then(condition, likely=False):
                self.bail(reason, lesson)

    def counter(self, kind: Any) -> Any:
        """Memory that is zero at the start of each entity."""
        self._resets.append((self.local(kind), kind))
        return self._resets[-1][0]

    def take_room(self, counter: Any, words: int) -> Any:
        """In the memory whose use the counter keeps track of. It gives how many words had been taken before."""
        used = self.load(counter, WORD)
        full = self.builder.icmp_signed(">", self.builder.add(used, WORD(words)), self.fixed(layout.ROOM))
        with self.builder.if_then(full, likely=False):
            self.run_out_of_room()
        self.builder.store(self.builder.add(used, WORD(words)), counter)
        return used

    def run_out_of_room(self) -> None:
        self.builder.store(WORD(1), self.slot(layout.FULL))
        self.bail("", "")

    def bail(self, reason: str, lesson: str) -> None:
        """It ends the present block."""
        number = self.reasons.setdefault((self.place, reason, lesson), len(self.reasons))
        self.builder.store(WORD(number), self.slot(layout.REASON))
        self.builder.branch(self._bailing)
