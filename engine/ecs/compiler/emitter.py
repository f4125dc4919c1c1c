"""Writes LLVM's code for control flow: branches that join again, and the loop over the rows."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from llvmlite import ir

from engine.ecs.compiler.findings import Findings
from engine.ecs.compiler.instructions import MOST_READ_AHEAD, Instructions, Place, known
from engine.ecs.compiler.undoing import Undoing
from engine.ecs.compiler.values import (
    BYTE,
    DOUBLE,
    FALSE,
    IS_NONE,
    NULL,
    POINTER,
    SET,
    UNSET,
    WORD,
    Choice,
    Maybe,
    Number,
    Outside,
    Unsupported,
    Value,
    Vector,
    all_within,
)  # fmt: skip
from engine.ecs.runtime import layout
from engine.ecs.runtime.layout import NONE

_STRETCH = 256  # rows
Variables = dict[str, Value]


class Unreachable(Exception):
    """Control has gone elsewhere, so there is no more to write on this path."""


class Edge(NamedTuple):
    """A path that has yet to be joined to others."""

    block: Any
    variables: Variables
    value: Value | None


def _blank(part: Any) -> Any:
    return part.type(0 if isinstance(part.type, ir.IntType) else None)


def give_up() -> Value:
    raise Unsupported


def is_none(value: Value) -> bool:
    return isinstance(value, Number) and known(value.kind) == NONE


class Emitter(Instructions):
    """Builds `run(slots)`, which returns the place among the rows at which it stopped."""

    def __init__(self, findings: Findings) -> None:
        super().__init__()
        self.findings = findings
        self.row: Any = None  # the present entity's
        self.variables: Variables = {}
        self.held: list[Value] = []  # what calling functions, open loops and half-made expressions have in hand
        self.held_outside = 0  # how many of those are not the present statement's own
        self.line: Place = None, 0  # the innermost one, which may be in a function of the engine's that it calls
        self.site: tuple[int, ...] = ()  # the calls that are open, which tell one use of a function from another
        self.effects = 0  # how many writes, draws and the like it has written so far
        self.is_forked = False  # whether this is an arm of a branch, in which no region has begun yet
        self.gains_by_reading_ahead = False  # whether the lesson MANY would change the code
        self.is_sociable = False  # whether one entity's turn may affect another's
        self.box: Callable[[Value], Value] = lambda value: value  # makes an Object of a value that is to be kept
        self.mixed: dict[Hashable, list[Value]] = {}  # by meeting: values of different shapes that have met there
        self.relied_on: set[Hashable] = set()  # those whose values have been used afterwards
        self._arena_used, self.turns = self.counter(WORD), self.counter(WORD)
        self.undoing = Undoing(self)

    @property
    def lesson(self) -> str:
        """Once the function has this one, it guesses nothing about the objects on the present line."""
        lines = dict.fromkeys([self.place, self.line])
        return " ".join(f"{function.__qualname__}:{number}" for function, number in lines if function)

    @property
    def may_guess(self) -> bool:
        return self.lesson not in self.findings.lessons

    @contextmanager
    def path(self) -> Iterator[None]:
        """Code that may end early. What follows the block must not go on from it, other than by an `Edge`."""
        place, line, site = self.place, self.line, self.site
        depth = self.depth
        held = len(self.held)
        outside = self.held_outside
        try:
            yield
        except Unsupported as error:
            self.is_sociable |= bool(error.reason)  # Python may do anything from here on
            self.bail(error.reason, error.lesson)
        except Unreachable:
            pass
        self.place, self.line, self.site = place, line, site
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
        if known(key) is not None:
            return arms.get(known(key), otherwise)()
        blocks = [self.block() for _ in range(len(arms) + 1)]
        switch = self.builder.switch(key, blocks[-1])
        for number, block in zip(arms, blocks):
            switch.add_case(WORD(number), block)
        return self._arms(blocks, [*arms.values(), otherwise])

    def over(self, choice: Choice, action: Callable[[Outside], Any]) -> Any:
        """The action for whichever object the choice falls on."""
        arms: dict[int, Any] = {n: functools.partial(action, option) for n, option in enumerate(choice.options)}
        return self.switch(choice.index, arms, give_up)

    def _arms(self, blocks: Sequence[Any], arms: list[Callable[[], Any]]) -> Any:
        before, edges, was_forked = self.variables, [], self.is_forked
        for block, arm in zip(blocks, arms):
            self.builder.position_at_end(block)
            self.variables, self.is_forked = dict(before), True
            with self.path():
                edges.append(self.edge(arm()))
        self.is_forked = was_forked
        return self.join(edges)

    def meeting(self, name: str) -> Hashable:
        """Names the paths of a variable, or with "" those of the present expression."""
        return self.site, name or self.line

    def join(self, edges: list[Edge]) -> Any:
        """Go on from where these paths meet, and return their value."""
        edges = self._boxed_where_they_differ(edges)
        if not edges:
            raise Unreachable
        block, sources = self.block(), [edge.block for edge in edges]
        for source in sources:
            ir.IRBuilder(source).branch(block)
        self.builder.position_at_end(block)
        names = dict.fromkeys(name for edge in edges for name in edge.variables)
        self.variables = {
            name: self._merged([edge.variables.get(name) for edge in edges], sources, name) for name in names
        }
        return self._merged([edge.value for edge in edges], sources, "")

    def _boxed_where_they_differ(self, edges: list[Edge]) -> list[Edge]:
        def differ(name: str) -> bool:
            values = [edge.variables.get(name) if name else edge.value for edge in edges]
            inner = [value.value if isinstance(value, Maybe) else value for value in values if value is not None]
            return any(value.shape() != inner[0].shape() for value in inner)

        names = {"", *(name for edge in edges for name in edge.variables)}
        names = {name for name in names if self.meeting(name) in self.findings.boxed and differ(name)}
        boxed = []
        for edge in edges if names else ():
            self.builder.position_at_end(edge.block)
            with self.path():
                variables = dict(edge.variables)
                for name in sorted(names & variables.keys()):
                    self.variables = dict(edge.variables)
                    variables[name] = self.box(variables[name])
                self.variables = dict(edge.variables)
                value = self.box(edge.value) if edge.value and "" in names else edge.value
                boxed.append(Edge(self.builder.block, variables, value))
        return boxed if names else edges

    def _phi(self, parts: list[Any], sources: list[Any]) -> Any:
        if all(part is parts[0] or (isinstance(part, ir.Constant) and part == parts[0]) for part in parts):
            return parts[0]
        phi = self.builder.phi(parts[0].type)
        for part, source in zip(parts, sources):
            phi.add_incoming(part, source)
        return phi

    def _merged(self, values: list[Value | None], sources: list[Any], name: str) -> Any:
        if all(value is values[0] for value in values):
            return values[0]
        inner = [value.value if isinstance(value, Maybe) else value for value in values]
        present = [value for value in inner if value is not None]
        model = next((value for value in present[::-1] if not is_none(value)), present[0])
        if isinstance(model, Outside | Choice) and any(value is not model for value in present):
            merged: Value = self._choice(inner, sources)
            shapes = [old if isinstance(old, Outside | Choice) else model for old in inner]
            states = [self.fitted(value, shape, name)[0] for value, shape in zip(values, shapes)]
        else:
            states, parts = map(list, zip(*(self.fitted(value, model, name) for value in values)))
            merged = model.rebuilt(iter([self._phi(list(column), sources) for column in zip(*parts)]))
            merged.absorb([value for value in present if value.shape() == model.shape()])
        if all(known(state) == SET for state in states):
            return merged
        earlier = [value.meetings for value in values if isinstance(value, Maybe)]
        return Maybe(merged, self._phi(states, sources), frozenset([self.meeting(name)]).union(*earlier))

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

    def fitted(self, value: Value | None, model: Value, name: str) -> tuple[Any, list[Any]]:
        """The state and the parts with which a value goes into a variable that is shaped like `model`."""
        inner, state = (value.value, value.state) if isinstance(value, Maybe) else (value, BYTE(SET))
        if inner is not None and inner.shape() == model.shape():
            return state, inner.parts()
        blanks = [part if isinstance(part, ir.Constant) else _blank(part) for part in model.parts()]
        if inner is not None and is_none(inner):
            return self.select(self.is_equal(state, UNSET), BYTE(UNSET), BYTE(IS_NONE)), blanks
        if inner is not None:
            self.mixed.setdefault(self.meeting(name), []).extend([inner, model])
        return BYTE(UNSET), blanks

    def is_unset(self, value: Maybe, *, or_none: bool = False) -> Any:
        self.relied_on |= value.meetings
        return self.negation(self.is_equal(value.state, SET)) if or_none else self.is_equal(value.state, UNSET)

    def definite(self, value: Value) -> Value:
        if not isinstance(value, Maybe):
            return value
        self.bail_if(self.is_unset(value, or_none=True))
        return value.value

    def in_hand(self) -> list[Value]:
        """All that variables hold, in this call and in those round it, and all that open loops hold."""
        outer = (*self.variables.values(), *self.held[: self.held_outside])
        return [inner for value in outer for inner in all_within(value)]

    def new_vector(self, floats: list[Any]) -> Vector:
        memory = self.entry.gep(self.local(DOUBLE, 1 + len(floats)), [WORD(1)], source_etype=DOUBLE)
        self.builder.store(NULL, self.kept_as(memory))
        for n, value in enumerate(floats):
            self.builder.store(value, self.at(memory, DOUBLE, n))
        return Vector(memory, len(floats), memory, BYTE(self.depth), scratch=True)

    def kept_as(self, base: Any) -> Any:
        """The word before a vector of the function's own, which has the array that has been made of it to keep."""
        return self.at(base, WORD, -1)

    def from_arena(self, words: int) -> Any:
        """Memory that nothing else uses until the entity is done."""
        used = self.take_room(self._arena_used, words)
        return self.at(self.read(layout.ARENA, POINTER), WORD, used)

    def store(self, value: Any, pointer: Any, *, own: bool = False) -> None:
        """Write to memory that outlasts the entity, so that bailing out puts the old value back.

        It is the entity's `own` if no other entity's turn writes to it.
        """
        self.effects += 1
        self.is_sociable |= not own
        self.undoing.note_number(pointer, value.type)
        self.builder.store(value, pointer)

    def log_array(self, array: Any, reason: str) -> None:
        """Before Python writes to it."""
        self.effects += 1
        self.undoing.note_array(array, reason)

    def for_each_row(self, body: Callable[[Any], None]) -> None:
        """Write the whole function."""
        b = self.builder
        index, shift = self.local(WORD), self.local(WORD)
        test, stretch, run, reset, finish = (self.block() for _ in range(5))
        b.store(self.read(layout.START), index)
        b.branch(test)
        b.position_at_end(test)
        first = self.load(index, WORD)
        b.cbranch(b.icmp_signed("<", first, self.fixed(layout.COUNT)), stretch, finish)
        self.fixed(layout.ROWS, POINTER)  # so that it is among those that are read before the loop
        b.position_at_end(run)
        with self.path():
            self.row = b.add(self.load(index, WORD), self.load(shift, WORD))
            body(self.row)
            b.branch(self._advancing)
        b.position_at_end(stretch)
        last, found_shift = self._next_stretch(first)
        b.store(found_shift, shift)
        b.branch(reset)
        b.position_at_end(reset)
        for memory, kind in self._resets:
            b.store(kind(None), memory)
        b.branch(run)
        b.position_at_end(self._advancing)
        b.store(b.add(done := self.load(index, WORD), WORD(1)), index)
        if self.uses_objects:
            self._commit(finish)
        b.cbranch(FALSE if last is first else b.icmp_signed("<", done, last), reset, test)
        b.position_at_end(self._bailing)
        self.undoing.put_all_back()
        if self.uses_objects:
            self.call("undo", self.slots)
        b.branch(finish)
        b.position_at_end(finish)
        b.ret(self.load(index, WORD))
        self.entry.branch(self._first)

    def _next_stretch(self, first: Any) -> tuple[Any, Any]:
        """The last place among the rows up to which they surely follow one another, and what to add for the row.

        To count rows off spares a small system a quarter of its time. A large one would lose more in starting each
        stretch than it gains, so its stretches are of one row.
        """
        b, rows, count = self.builder, self.fixed(layout.ROWS, POINTER), self.fixed(layout.COUNT)
        shift = b.sub(self.load(self.at(rows, WORD, first), WORD), first)
        if self.uses_objects or len(self._read_ahead) == MOST_READ_AHEAD:
            return first, shift
        last = b.add(first, WORD(_STRETCH - 1))
        last = b.select(b.icmp_signed("<", last, count), last, b.sub(count, WORD(1)))
        last_shift = b.sub(self.load(self.at(rows, WORD, last), WORD), last)
        return b.select(b.icmp_signed("==", shift, last_shift), last, first), shift

    def text(self) -> str:
        """LLVM's, once all has been written."""
        self.undoing.drop_needless_notes(self._bailing, self._advancing)
        return str(self.module)

    def _commit(self, after_an_error: Any) -> None:
        b = self.builder
        with b.if_then(b.icmp_signed("!=", self.read(layout.JOURNAL_COUNT), NULL)):
            failed = b.icmp_signed("==", self.call("commit", self.slots), NULL)
            with b.if_then(failed, likely=False):
                b.branch(after_an_error)
