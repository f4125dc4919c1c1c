"""Compiles loops, and carries their variables from one turn to the next."""

import ast
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from llvmlite import ir

from engine.ecs.compiler import examples, syntax
from engine.ecs.compiler.emitter import Edge, Unreachable, is_none
from engine.ecs.compiler.findings import LARGE, NARROW, Findings
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.lowerings import lowers
from engine.ecs.compiler.statements import Statements
from engine.ecs.compiler.values import (
    BYTE,
    DOUBLE,
    NO_EXCESS,
    NULL,
    SET,
    WIDE,
    WORD,
    Component,
    Instance,
    Items,
    Maybe,
    Number,
    Object,
    Series,
    Table,
    Text,
    Value,
    Vector,
    all_within,
    vectors_in,
)  # fmt: skip

_MOST_TURNS = 1 << 28  # of `while` loops for one entity; then Python takes over, and Ctrl-C can end an endless one


def _can_be_carried(value: Value) -> bool:
    """Whether its shape is the same in every try."""
    return all(
        isinstance(one, Number | Text | Vector | Items | Table | Component | Object) for one in all_within(value)
    )


class Loops(Statements):
    def __init__(self, system: Any, findings: Findings) -> None:
        super().__init__(system, findings)
        self._shapes: dict[Hashable, Value] = {}  # of variables at the end of a turn, where they had none at its start
        self._began_as_none: set[Hashable] = set()

    @lowers(ast.Break)
    def _break(self, node: ast.Break) -> None:
        self.leave_by(self.frames[-1].loops[-1][0])

    @lowers(ast.Continue)
    def _continue(self, node: ast.Continue) -> None:
        self.leave_by(self.frames[-1].loops[-1][1])

    def _turn(self, node: ast.For | ast.While, breaks: list[Edge]) -> None:
        """The body once. What follows goes on from its end and from each `continue`."""
        continues: list[Edge] = []
        self.frames[-1].loops.append((breaks, continues))
        with self.emitter.path():
            self.body(node.body)
            continues.append(self.emitter.edge())
        self.frames[-1].loops.pop()
        self.emitter.join(continues)

    @lowers(ast.For)
    def _for(self, node: ast.For) -> None:
        e, b, values = self.emitter, self.emitter.builder, self.value(node.iter)
        if self.containers.has_fixed_length(values):
            self._written_out(node, values)
            return
        series, counter = self.containers.series(values), e.local(WORD)
        b.store(WORD(0), counter)

        def take_next(series: Series = series) -> None:
            self.hold(values)
            self.note_line(node)
            index = e.load(counter, WORD)
            b.store(b.add(index, WORD(1)), counter)
            self.assign(node.target, series.item(index))

        self._loop(node, lambda: self.containers.goes_on(series, e.load(counter, WORD)), take_next)

    def _written_out(self, node: ast.For, values: Value) -> None:
        breaks, items = list[Edge](), self.containers.lazily(values)
        with self.emitter.path():
            self.hold(values)
            for n in range(items.count):
                self.assign(node.target, items.item(n))
                self._turn(node, breaks)
            self.body(node.orelse)
            breaks.append(self.emitter.edge())
        self.emitter.join(breaks)

    @lowers(ast.While)
    def _while(self, node: ast.While) -> None:
        def count_turn() -> None:
            turns = self.emitter.builder.add(self.emitter.load(self.emitter.turns, WORD), WORD(1))
            self.emitter.bail_if(self.emitter.builder.icmp_signed(">", turns, WORD(_MOST_TURNS)))
            self.emitter.builder.store(turns, self.emitter.turns)

        self._loop(node, lambda: self.condition(node.test), count_turn)

    def _loop(self, node: ast.For | ast.While, goes_on: Callable[[], Any], begin_turn: Callable[[], None]) -> None:
        e, b = self.emitter, self.emitter.builder
        names = self._changing(node)
        self._box(names)
        depth = e.depth
        e.depth += 1
        head, before = e.block(), b.block
        b.branch(head)
        b.position_at_end(head)
        carried = {name: held for name in names if (held := self._carry(name, before))}
        finished, breaks = list[Edge](), list[Edge]()

        def turn() -> None:
            begin_turn()
            self._turn(node, breaks)
            self._go_round(names, carried, head)

        with e.path():
            e.branch(goes_on(), turn, lambda: self.leave_by(finished))
        e.depth = depth
        with e.path():
            e.join(finished)
            self.body(node.orelse)
            breaks.append(e.edge())
        e.join(breaks)

    def _changing(self, node: ast.AST) -> list[str]:
        """The variables that may hold another value after a turn."""
        variables, changing = self.emitter.variables, syntax.names_set_in(node)
        changing |= dict.fromkeys(syntax.set_by_nested_functions(self.frames[-1].tree), False)
        if syntax.assigns_attributes(node):  # which may leave a variable with a copy in place of a field's view
            views = [name for name, held in variables.items() if any(not one.scratch for one in vectors_in(held))]
            changing |= dict.fromkeys(views, False)
        for name in sorted(syntax.owners_set_in(node) & variables.keys()):
            if any(isinstance(one, Instance) for one in all_within(variables[name])):
                changing[name] = False
        own = syntax.locals_of(self.frames[-1].tree) | variables.keys()
        is_kept = {
            name: in_place and isinstance(variables.get(name), Vector | Table) for name, in_place in changing.items()
        }
        return [name for name in changing if name in own and not is_kept[name]]

    def _box(self, names: list[str]) -> None:
        e = self.emitter
        for name in names:
            if name in e.variables and e.meeting(name) in self.findings.boxed:
                e.variables[name] = self.boxes.object(e.variables[name])

    def _carry(self, name: str, before: Any) -> Maybe | None:
        """Give the variable a value that comes from either the start or the last turn."""
        e, meeting = self.emitter, self.emitter.meeting(name)
        value = e.variables.get(name)
        model = value.value if isinstance(value, Maybe) else value
        if model is not None and is_none(model):
            self._began_as_none.add(meeting)
        if meeting in self.findings.boxed and (model is not None or meeting in self.findings.examples):
            model = Object(
                NULL, examples.distinct([*getattr(model, "examples", ()), *self.findings.examples.get(meeting, ())])
            )
        elif model is None or is_none(model):
            model = self.findings.models.get(meeting, model)
        if model is None:
            return None
        state, parts = e.fitted(value, model, name)
        merged = []
        for part in (state, *parts):
            is_unused = (part is WIDE and NARROW not in self.findings.lessons) or (
                part is NO_EXCESS and LARGE not in self.findings.lessons
            )
            merged.append(part if is_unused else e.builder.phi(part.type))
            if not is_unused:
                merged[-1].add_incoming(part, before)
        meetings = value.meetings if isinstance(value, Maybe) else frozenset()
        e.variables[name] = held = Maybe(model.rebuilt(iter(merged[1:])), merged[0], meetings | {meeting})
        return held

    def _go_round(self, names: list[str], carried: dict[str, Maybe], head: Any) -> None:
        e = self.emitter
        self._box(names)
        for name in names:
            value = e.variables.get(name)
            inner = value.value if isinstance(value, Maybe) else value
            if inner is not None and not is_none(inner):
                self._note_shape(name, inner, carried.get(name))
        values = {name: e.variables.get(name) for name in carried}
        vectors = [vector for value in values.values() if value for vector in vectors_in(value)]
        values = {name: value and self._kept(value, vectors) for name, value in values.items()}
        for name, at_head in carried.items():
            state, parts = e.fitted(values[name], at_head.value, name)
            for phi, part in zip([at_head.state, *at_head.value.parts()], [state, *parts]):
                if isinstance(phi, ir.PhiInstr):
                    phi.add_incoming(part, e.builder.block)
        e.builder.branch(head)
        raise Unreachable

    def _note_shape(self, name: str, value: Value, at_head: Maybe | None) -> None:
        meeting = self.emitter.meeting(name)
        if isinstance(value, Object) and meeting in self.findings.boxed:
            self.findings.examples.setdefault(meeting, value.examples)
        if at_head is None:
            self._shapes[meeting] = value

    def learn_shapes(self, findings_before: int) -> None:
        """At the end of a try: where values of different shapes have met and were then used, find one for them all."""
        e, findings = self.emitter, self.findings
        troubled = (e.mixed.keys() & e.relied_on) | (findings.carried & self._shapes.keys())
        for meeting in troubled - findings.models.keys():
            others = [value for value in e.mixed.get(meeting, ()) if not isinstance(value, Number)]
            shape = others[0] if others and meeting in self._began_as_none else self._shapes.get(meeting)
            if shape is not None and _can_be_carried(shape):
                findings.models[meeting] = shape
        if findings.count() == findings_before:  # objects are the last resort, and the next try may not need them
            findings.boxed |= {meeting for meeting in troubled if meeting in e.mixed or meeting not in findings.models}

    def _kept(self, value: Value, all_vectors: list[Vector]) -> Value:
        """A vector that this turn made moves to the arena, since the next turn will use its memory again."""
        e, b = self.emitter, self.emitter.builder
        if not vectors_in(value):
            return value
        if isinstance(value, Maybe):
            kept = e.branch(
                e.is_equal(value.state, SET), lambda: self._kept(value.value, all_vectors), lambda: value.value
            )
            return replace(value, value=kept)
        if isinstance(value, Items):
            return replace(value, items=[self._kept(item, all_vectors) for item in value.items])
        if not isinstance(value, Vector) or known(value.depth) == 0:
            return value

        def move() -> Value:
            others = all_vectors.copy()
            others.remove(value)
            for other in others:
                e.bail_if(b.icmp_unsigned("==", other.base, value.base), "two variables of a loop share a vector")
            memory = e.at(e.from_arena((span := abs(value.step) * (value.length - 1)) + 2), WORD, 1)
            b.store(e.load(e.kept_as(value.base), WORD), e.kept_as(memory))
            first = e.at(memory, DOUBLE, span if value.step < 0 else 0)
            for n, number in enumerate(self.arrays.floats(value)):
                b.store(number, e.at(first, DOUBLE, n * value.step))
            return replace(value, pointer=first, base=memory, depth=BYTE(0), scratch=True)

        return e.branch(b.icmp_unsigned(">=", value.depth, BYTE(e.depth)), move, lambda: value)
