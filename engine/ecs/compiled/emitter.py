"""Writes LLVM's code for control flow: branches that join again, bailing out, and stores that can be undone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from llvmlite import ir

from engine.ecs.compiled.values import (
    BIT,
    BYTE,
    DOUBLE,
    FALSE,
    IS_NONE,
    NONE,
    POINTER,
    SET,
    TRUE,
    UNSET,
    WORD,
    Choice,
    Maybe,
    Number,
    Outside,
    Unsupported,
    Value,
    Vector,
    constant_of,
)  # fmt: skip

# The first slots of the one array through which the machine code and Python talk.
ROWS, START, COUNT, RECHECK, REASON, LOG, ARENA, EVALUATE, DOOMED, DOOMED_COUNT, DT, FIRST_INPUT = range(12)
ROOM = 1 << 20  # words, in the log of writes and in the arena of vectors
_MOST_IN_REGISTERS = 10  # old values; more would make LLVM slow
_STRETCH = 256  # rows
Place = tuple[str, int]
Variables = dict[str, Value]


class Unreachable(Exception):
    """Control has gone elsewhere, so there is no more to write on this path."""


class Edge(NamedTuple):
    """A path that has yet to be joined to others."""

    block: Any
    variables: Variables
    value: Value | None


def known(bit: Any) -> Any:
    """The Python value of one of LLVM's constants, or None."""
    return bit.constant if isinstance(bit, ir.Constant) and isinstance(bit.constant, int) else None


class Emitter:
    """Builds `run(slots)`, which returns the place among the rows at which it stopped."""

    def __init__(self) -> None:
        self.module = ir.Module()
        self.function = ir.Function(self.module, ir.FunctionType(WORD, [POINTER]), "run")
        self.slots = self.function.args[0]
        self.slots.add_attribute("noalias")
        self._entry = ir.IRBuilder(self.block())
        self._first, self._bailing = self.block(), self.block()
        self.builder = ir.IRBuilder(self._first)
        self.variables: Variables = {}
        self.held: list[Value] = []  # what calling functions, open loops and half-made expressions have in hand
        self.held_outside = 0  # how many of those are not the present statement's own
        self.place: Place = "", 0  # the maker's line that is being compiled
        self.reasons: list[tuple[Place, str]] = [(self.place, "")]
        self.depth = self.stores = 0
        self._logging = False  # from its first use on, all stores go to the log, which is undone before the others
        self._resets: list[Any] = []  # what is zero at the start of each entity
        self._undoing: list[Callable[[], None]] = []
        self._logged, self._arena_used, self.turns = (self._counter(WORD) for _ in range(3))

    def block(self) -> Any:
        return self.function.append_basic_block()

    def local(self, kind: Any, count: int = 1) -> Any:
        memory = self._entry.alloca(ir.ArrayType(kind, count))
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

    def fixed(self, number: int, kind: Any = WORD) -> Any:
        """As `read`, for a slot that the loop never writes to."""
        return self._entry.load(self._entry.gep(self.slots, [WORD(number)], source_etype=WORD), typ=kind)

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

    def bail_if(self, condition: Any, reason: str = "") -> None:
        if known(condition):
            raise Unsupported(reason)
        if known(condition) is None:
            with self.builder.if_then(condition, likely=False):
                self._bail(reason)

    @contextmanager
    def path(self) -> Iterator[None]:
        """Code that may end early. What follows the block must not go on from it, other than by an `Edge`."""
        place = self.place
        depth = self.depth
        held = len(self.held)
        outside = self.held_outside
        try:
            yield
        except Unsupported as error:
            self._bail(error.reason)
        except Unreachable:
            pass
        self.place = place
        self.depth = depth
        self.held_outside = outside
        del self.held[held:]

    def edge(self, value: Value | None = None) -> Edge:
        return Edge(self.builder.block, dict(self.variables), value)

    def branch(self, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if known(condition) is not None:
            return then() if known(condition) else otherwise()
        blocks = self.block(), self.block()
        self.builder.cbranch(condition, *blocks)
        return self._arms(blocks, [then, otherwise])

    def switch(self, key: Any, arms: dict[int, Callable[[], Any]], otherwise: Callable[[], Any]) -> Any:
        blocks = [self.block() for _ in range(len(arms) + 1)]
        switch = self.builder.switch(key, blocks[-1])
        for number, block in zip(arms, blocks):
            switch.add_case(WORD(number), block)
        return self._arms(blocks, [*arms.values(), otherwise])

    def _arms(self, blocks: Sequence[Any], arms: list[Callable[[], Any]]) -> Any:
        before, edges = self.variables, []
        for block, arm in zip(blocks, arms):
            self.builder.position_at_end(block)
            self.variables = dict(before)
            with self.path():
                edges.append(self.edge(arm()))
        return self.join(edges)

    def join(self, edges: list[Edge]) -> Any:
        """Go on from where these paths meet, and return their value."""
        if not edges:
            raise Unreachable
        block, sources = self.block(), [edge.block for edge in edges]
        for source in sources:
            ir.IRBuilder(source).branch(block)
        self.builder.position_at_end(block)
        names = dict.fromkeys(name for edge in edges for name in edge.variables)
        self.variables = {name: self._merged([edge.variables.get(name) for edge in edges], sources) for name in names}
        return self._merged([edge.value for edge in edges], sources)

    def _phi(self, parts: list[Any], sources: list[Any]) -> Any:
        if all(part is parts[0] or (isinstance(part, ir.Constant) and part == parts[0]) for part in parts):
            return parts[0]
        phi = self.builder.phi(parts[0].type)
        for part, source in zip(parts, sources):
            phi.add_incoming(part, source)
        return phi

    def _merged(self, values: list[Value | None], sources: list[Any]) -> Any:
        if all(value is values[0] for value in values):
            return values[0]
        inner = [value.value if isinstance(value, Maybe) else value for value in values]
        present = [value for value in inner if value is not None]
        model = next((value for value in present[::-1] if constant_of(value) is not None), present[0])
        if isinstance(model, Outside | Choice) and any(value is not model for value in present):
            merged: Value = self._choice(inner, sources)
            states = [
                self.fitted(new, old if isinstance(old, Outside | Choice) else model)[0]
                for new, old in zip(values, inner)
            ]
        else:
            states, parts = map(list, zip(*(self.fitted(value, model) for value in values)))
            merged = model.rebuilt(iter([self._phi(list(column), sources) for column in zip(*parts)]))
            if isinstance(merged, Vector):
                merged.scratch = all(getattr(value, "scratch", True) for value in inner)
        return merged if all(known(state) == SET for state in states) else Maybe(merged, self._phi(states, sources))

    def _choice(self, values: list[Value | None], sources: list[Any]) -> Choice:
        options, indices = list[Outside](), []
        for value, source in zip(values, sources):
            index = WORD(len(options))
            if isinstance(value, Choice):
                (builder := ir.IRBuilder()).position_before(source.terminator)
                index = builder.add(index, value.index)
            indices.append(index)
            options += value.options if isinstance(value, Choice) else [value] if isinstance(value, Outside) else []
        return Choice(self._phi(indices, sources), options)

    def fitted(self, value: Value | None, model: Any) -> tuple[Any, list[Any]]:
        """The state and the parts with which a value goes into a variable that is shaped like `model`."""
        inner, state = (value.value, value.state) if isinstance(value, Maybe) else (value, BYTE(SET))
        if inner is not None and inner.shape() == model.shape():
            return state, inner.parts()
        is_none = isinstance(value, Number) and known(value.kind) == NONE
        return BYTE(IS_NONE if is_none else UNSET), [part.type(None) for part in model.parts()]

    def definite(self, value: Value, name: str = "this") -> Value:
        if not isinstance(value, Maybe):
            return value
        reason = f"{name} is not of one type on every path to here"
        self.bail_if(self.negation(self.is_equal(value.state, SET)), reason)
        return value.value

    def new_vector(self, floats: list[Any]) -> Vector:
        memory = self.local(DOUBLE, len(floats))
        for n, value in enumerate(floats):
            self.builder.store(value, self.at(memory, DOUBLE, n))
        return Vector(memory, len(floats), memory, BYTE(self.depth), scratch=True)

    def from_arena(self, words: int) -> Any:
        """Memory that nothing else uses until the entity is done."""
        used = self._advance(self._arena_used, words)
        return self.at(self.read(ARENA, POINTER), WORD, used)

    def store(self, value: Any, pointer: Any) -> None:
        """Write to memory that outlasts the entity, so that bailing out puts the old value back."""
        b, old = self.builder, self.load(pointer, value.type)
        self.stores += 1
        self._logging |= bool(self.depth) or len(self._undoing) == _MOST_IN_REGISTERS
        if self._logging:
            entry = self.at(self.read(LOG, POINTER), WORD, self._advance(self._logged, 2))
            address = b.ptrtoint(pointer, WORD)
            b.store(b.neg(address) if value.type == BYTE else address, entry)  # the sign tells the size
            b.store(old, self.at(entry, WORD, 1))
        else:  # this line runs once at most, so registers will do
            where, kept = self._counter(POINTER), self.local(value.type)
            b.store(pointer, where)
            b.store(old, kept)
            self._undoing.append(lambda: self._put_back(where, kept, value.type))
        b.store(value, pointer)

    def for_each_row(self, body: Callable[[Any], None]) -> None:
        """Write the whole function. Where rows follow one another it counts them off, and does not read each."""
        b = self.builder
        index = self.local(WORD)
        rows = self.fixed(ROWS, POINTER)
        count = self.fixed(COUNT)
        test, stretch, run, reset, advance, finish = (self.block() for _ in range(6))
        b.store(self.fixed(START), index)
        b.branch(test)
        b.position_at_end(test)
        first = self.load(index, WORD)
        b.cbranch(b.icmp_signed("<", first, count), stretch, finish)
        b.position_at_end(stretch)
        last = b.add(first, WORD(_STRETCH - 1))
        last = b.select(b.icmp_signed("<", last, count), last, b.sub(count, WORD(1)))
        shift, last_shift = (b.sub(self.load(self.at(rows, WORD, n), WORD), n) for n in (first, last))
        last = b.select(b.icmp_signed("==", shift, last_shift), last, first)
        b.branch(reset)
        b.position_at_end(run)
        with self.path():
            body(b.add(self.load(index, WORD), shift))
            b.branch(advance)
        b.position_at_end(reset)
        for memory, kind in self._resets:
            b.store(kind(None), memory)
        b.branch(run)
        b.position_at_end(advance)
        b.store(b.add(done := self.load(index, WORD), WORD(1)), index)
        b.cbranch(b.icmp_signed("<", done, last), reset, test)
        b.position_at_end(self._bailing)
        if self._logging:
            self._unwind()
        for undo in reversed(self._undoing):
            undo()
        b.branch(finish)
        b.position_at_end(finish)
        b.ret(self.load(index, WORD))
        self._entry.branch(self._first)

    def _counter(self, kind: Any) -> Any:
        self._resets.append((self.local(kind), kind))
        return self._resets[-1][0]

    def _advance(self, counter: Any, words: int) -> Any:
        used = self.load(counter, WORD)
        self.bail_if(self.builder.icmp_signed(">", used, WORD(ROOM - words)), "a loop writes too much for one entity")
        self.builder.store(self.builder.add(used, WORD(words)), counter)
        return used

    def _bail(self, reason: str) -> None:
        if reason:
            self.reasons.append((self.place, reason))
        self.builder.store(WORD(len(self.reasons) - 1 if reason else 0), self.slot(REASON))
        self.builder.branch(self._bailing)

    def _put_back(self, where: Any, kept: Any, kind: Any) -> None:
        pointer = self.load(where, POINTER)
        with self.builder.if_then(self.builder.icmp_unsigned("!=", pointer, POINTER(None))):
            self.builder.store(self.load(kept, kind), pointer)

    def _unwind(self) -> None:
        b = self.builder
        test = self.block()
        step = self.block()
        done = self.block()
        b.branch(test)
        b.position_at_end(test)
        logged = self.load(self._logged, WORD)
        b.cbranch(b.icmp_unsigned(">", logged, WORD(0)), step, done)
        b.position_at_end(step)
        b.store(logged := b.sub(logged, WORD(2)), self._logged)
        entry = self.at(self.read(LOG, POINTER), WORD, logged)
        address, old = self.load(entry, WORD), self.at(entry, WORD, 1)
        with b.if_else(b.icmp_signed("<", address, WORD(0))) as (byte, word):
            with byte:
                b.store(self.load(old, BYTE), b.inttoptr(b.neg(address), POINTER))
            with word:
                b.store(self.load(old, WORD), b.inttoptr(address, POINTER))
        b.branch(test)
        b.position_at_end(done)
