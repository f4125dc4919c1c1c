"""Compiles statements, and so whole functions."""

import ast
import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from types import FunctionType
from typing import Any

from engine.ecs.compiled.calls import Keywords
from engine.ecs.compiled.emitter import Edge, Unreachable, Variables, known
from engine.ecs.compiled.expressions import OPERATORS, Expressions, OpenCall, unsupported
from engine.ecs.compiled.portable import is_engines, total
from engine.ecs.compiled.source import tree_of
from engine.ecs.compiled.values import (
    BYTE,
    DOUBLE,
    SET,
    TRUE,
    WORD,
    Items,
    Maybe,
    Number,
    Outside,
    Series,
    Text,
    Unsupported,
    Value,
    Vector,
    constant,
    describe,
    is_iterator,
    vectors_in,
)  # fmt: skip

_MOST_TURNS = 1 << 28  # of `while` loops for one entity; then Python takes over, and Ctrl-C can end an endless one
_MOST_BLOCKS = 20_000


def _names_set_in(nodes: list[ast.AST]) -> dict[str, bool]:
    """Each variable that is assigned to, and whether that is only by the likes of `+=`."""
    inner = [node for outer in nodes for node in ast.walk(outer)]
    augmented = {id(node.target) for node in inner if isinstance(node, ast.AugAssign)}
    found: dict[str, bool] = {}
    for node in inner:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found[node.id] = found.get(node.id, True) and id(node) in augmented
        elif isinstance(node, ast.MatchAs) and node.name:
            found[node.name] = False
    return found


def _assigns_attributes(node: ast.AST) -> bool:
    targets = [
        target
        for inner in ast.walk(node)
        if not isinstance(inner, ast.AugAssign)
        for target in ast.iter_child_nodes(inner)
    ]
    return any(isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store) for target in targets)


class Statements(Expressions):
    def inline(self, function: FunctionType, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        tree, name = tree_of(function), function.__name__
        if tree is None:
            raise Unsupported(f"the source of {name} cannot be found")
        if any(frame.function is function for frame in self.frames):
            raise Unsupported(f"{name} calls itself")
        if function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_VARKEYWORDS):
            raise Unsupported(f"{name} is a generator, or takes **keywords")
        if len(self.emitter.function.blocks) > _MOST_BLOCKS:
            raise Unsupported("the system is too large")
        if function is not total and any(map(is_iterator, [*arguments, *keywords.values()])):
            raise Unsupported(f"{name} is given an iterator")
        if not is_engines(function):
            self.inputs.once(("code", function), lambda: self._guard_code(function))
        variables = self._bind(function, arguments, keywords)
        outer = self.emitter.variables
        place = self.emitter.place
        frame = OpenCall(function, rewritten)
        self.frames.append(frame)
        self.emitter.variables = variables
        with self.emitter.path():
            self._hold(*outer.values())
            self.body(tree.body)
            frame.returns.append(self.emitter.edge(constant(None)))
        self.frames.pop()
        result = self.emitter.join([edge._replace(variables={}) for edge in frame.returns])
        self.emitter.variables, self.emitter.place = outer, place
        return result

    def _guard_code(self, function: FunctionType) -> None:
        code = function.__code__
        defaults = function.__defaults__
        named = function.__kwdefaults__

        def is_unchanged(system: Any, slots: Any) -> bool:
            return function.__code__ is code and function.__defaults__ is defaults and function.__kwdefaults__ is named

        self.inputs.loaders.append(is_unchanged)

    def _hold(self, *values: Value) -> None:
        """Until the present path ends, these are in use where no variable of the present function shows it."""
        self.emitter.held += values
        self.emitter.held_outside = len(self.emitter.held)

    def _bind(self, function: FunctionType, arguments: list[Value], keywords: Keywords) -> Variables:
        signature = inspect.signature(function, follow_wrapped=False)
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError:
            raise Unsupported from None
        variables: Variables = {}
        for name, parameter in signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL:
                variables[name] = Items(list(given.get(name, ())))
            elif name in given:
                variables[name] = given[name]
            elif isinstance(parameter.default, int | float | str | tuple | None):
                variables[name] = constant(parameter.default)
            else:
                variables[name] = self.inputs.child(Outside(parameter), "default")
        return variables

    def body(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            self.note_line(node)
            del self.emitter.held[self.emitter.held_outside :]
            compile_node: Callable[[Any], None] | None = getattr(self, f"_do_{type(node).__name__.lower()}", None)
            if compile_node is None:
                raise unsupported(node)
            compile_node(node)

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            if is_iterator(value):
                raise Unsupported("an iterator is kept in a variable")
            self.emitter.variables[target.id] = value
            return
        value = self.emitter.definite(value)
        if isinstance(target, ast.Attribute):
            self.objects.set_attribute(self.value(target.value), target.attr, self.objects.operand(value))
        elif isinstance(target, ast.Subscript):
            self.objects.set_item(self.value(target.value), self.value(target.slice), self.objects.operand(value))
        elif isinstance(target, ast.Tuple | ast.List) and len(items := self.objects.items(value)) == len(target.elts):
            self._assign_each(target.elts, items)
        else:
            raise unsupported(target)

    def _assign_each(self, targets: list[ast.expr], values: list[Value]) -> None:
        """The values wait in variables, since an earlier target may be the field that a later value is a view of."""
        names = [f"<for {id(target)}>" for target in targets]
        self.emitter.variables |= dict(zip(names, values))
        for target, name in zip(targets, names):
            self.assign(target, self.emitter.variables.pop(name))

    def _do_pass(self, node: ast.Pass) -> None:
        pass

    def _do_expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.loose(node.value)

    def _do_assign(self, node: ast.Assign) -> None:
        value = self.loose(node.value)
        self._assign_each(node.targets, [value] * len(node.targets))

    def _do_annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.loose(node.value))

    def _do_augassign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Name):
            self.assign(target, self._augmented(self.value(ast.copy_location(ast.Name(target.id), node)), node))
            return
        owner = self.value(target.value)
        if isinstance(target, ast.Attribute):
            old = self.emitter.definite(self.objects.attribute(owner, target.attr))
            new = self._augmented(old, node)
            self.objects.set_attribute(owner, target.attr, new, in_place=new is old)
        else:
            key = self.value(target.slice)
            self.objects.set_item(
                owner, key, self._augmented(self.emitter.definite(self.objects.item(owner, key)), node)
            )

    def _augmented(self, old: Value, node: ast.AugAssign) -> Value:
        if not isinstance(old, Number | Vector) and getattr(old, "type", "") != "tuple":
            raise Unsupported(f"{describe(old)} is changed in place")
        new = self.operate(OPERATORS[type(node.op)], old, self.value(node.value))
        if not isinstance(old, Vector):
            return new
        if not isinstance(new, Vector):
            raise unsupported(node)
        self.arrays.fill(old, new)
        return old

    def _do_if(self, node: ast.If) -> None:
        self.emitter.branch(self.condition(node.test), lambda: self.body(node.body), lambda: self.body(node.orelse))

    def _do_match(self, node: ast.Match) -> None:
        self._cases(self.value(node.subject), node.cases)

    def _cases(self, subject: Value, cases: list[ast.match_case]) -> None:
        if not cases:
            return
        case, rest = cases[0], functools.partial(self._cases, subject, cases[1:])

        def matched() -> None:
            self.emitter.branch(self.condition(case.guard) if case.guard else TRUE, lambda: self.body(case.body), rest)

        self.emitter.branch(self._matches(subject, case.pattern), matched, rest)

    def _matches(self, subject: Value, pattern: ast.pattern) -> Any:
        if isinstance(pattern, ast.MatchValue) and isinstance(subject, Number | Text | Outside):
            return self.objects.truth(self.objects.compare("==", subject, self.value(pattern.value)))
        if isinstance(pattern, ast.MatchOr):
            return functools.reduce(self.emitter.either, [self._matches(subject, one) for one in pattern.patterns])
        if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
            self.emitter.variables |= {pattern.name: subject} if pattern.name else {}
            return TRUE
        raise unsupported(pattern)

    def _do_assert(self, node: ast.Assert) -> None:
        if __debug__:
            self.emitter.bail_if(self.emitter.negation(self.condition(node.test)))

    def _do_raise(self, node: ast.Raise) -> None:
        raise Unsupported

    def _do_return(self, node: ast.Return) -> None:
        self._leave_by(self.frames[-1].returns, self.loose(node.value) if node.value else constant(None))

    def _do_break(self, node: ast.Break) -> None:
        self._leave_by(self.frames[-1].loops[-1][0])

    def _do_continue(self, node: ast.Continue) -> None:
        self._leave_by(self.frames[-1].loops[-1][1])

    def _leave_by(self, edges: list[Edge], value: Value | None = None) -> None:
        edges.append(self.emitter.edge(value))
        raise Unreachable

    def _turn(self, node: ast.For | ast.While, breaks: list[Edge]) -> None:
        """The body once. What follows goes on from its end and from each `continue`."""
        continues: list[Edge] = []
        self.frames[-1].loops.append((breaks, continues))
        with self.emitter.path():
            self.body(node.body)
            continues.append(self.emitter.edge())
        self.frames[-1].loops.pop()
        self.emitter.join(continues)

    def _do_for(self, node: ast.For) -> None:
        values, b = self.value(node.iter), self.emitter.builder
        if (series := self.objects.series(values)) is None:
            self._written_out(node, values)
            return
        counter = self.emitter.local(WORD)
        b.store(WORD(0), counter)

        def take_next(series: Series = series) -> None:
            index = self.emitter.load(counter, WORD)
            b.store(b.add(index, WORD(1)), counter)
            self.assign(node.target, series.item(index))

        self._loop(node, lambda: b.icmp_signed("<", self.emitter.load(counter, WORD), series.count), take_next)

    def _written_out(self, node: ast.For, values: Value) -> None:
        breaks, items = list[Edge](), self.objects.lazily(values)
        with self.emitter.path():
            self._hold(values)
            for n in range(items.count):
                self.assign(node.target, items.item(n))
                self._turn(node, breaks)
            self.body(node.orelse)
            breaks.append(self.emitter.edge())
        self.emitter.join(breaks)

    def _do_while(self, node: ast.While) -> None:
        def count_turn() -> None:
            turns = self.emitter.builder.add(self.emitter.load(self.emitter.turns, WORD), WORD(1))
            self.emitter.bail_if(self.emitter.builder.icmp_signed(">", turns, WORD(_MOST_TURNS)))
            self.emitter.builder.store(turns, self.emitter.turns)

        self._loop(node, lambda: self.condition(node.test), count_turn)

    def _loop(self, node: ast.For | ast.While, goes_on: Callable[[], Any], begin_turn: Callable[[], None]) -> None:
        e = self.emitter
        b = self.emitter.builder
        depth = self.emitter.depth
        e.depth += 1
        head, before = e.block(), b.block
        b.branch(head)
        b.position_at_end(head)
        carried = self._carry(node, before)
        finished, breaks = list[Edge](), list[Edge]()

        def turn() -> None:
            begin_turn()
            self._turn(node, breaks)
            self._go_round(carried, head)

        with e.path():
            e.branch(goes_on(), turn, lambda: self._leave_by(finished))
        e.depth = depth
        with e.path():
            e.join(finished)
            self.body(node.orelse)
            breaks.append(e.edge())
        e.join(breaks)

    def _carry(self, node: ast.AST, before: Any) -> dict[str, Maybe]:
        """Give each variable that the loop changes a value that comes from either the start or the last turn."""
        carried, changing = {}, _names_set_in([node])
        if _assigns_attributes(node):  # which may leave a variable with a copy in place of a field's view
            views = [
                name for name, held in self.emitter.variables.items() if any(not v.scratch for v in vectors_in(held))
            ]
            changing |= dict.fromkeys(views, False)
        for name, in_place in changing.items():
            value = self.emitter.variables.get(name)
            if value is None or (in_place and isinstance(value, Vector)):
                continue
            model = value.value if isinstance(value, Maybe) else value
            state, parts = self.emitter.fitted(value, model)
            phis = [self.emitter.builder.phi(part.type) for part in (state, *parts)]
            for phi, part in zip(phis, (state, *parts)):
                phi.add_incoming(part, before)
            self.emitter.variables[name] = carried[name] = Maybe(model.rebuilt(iter(phis[1:])), phis[0])
        return carried

    def _go_round(self, carried: dict[str, Maybe], head: Any) -> None:
        values = {name: self.emitter.variables[name] for name in carried}
        vectors = [vector for value in values.values() for vector in vectors_in(value)]
        values = {name: self._kept(value, vectors) for name, value in values.items()}
        for name, at_head in carried.items():
            state, parts = self.emitter.fitted(values[name], at_head.value)
            for phi, part in zip([at_head.state, *at_head.value.parts()], [state, *parts]):
                phi.add_incoming(part, self.emitter.builder.block)
        self.emitter.builder.branch(head)
        raise Unreachable

    def _kept(self, value: Value, all_vectors: list[Vector]) -> Value:
        """A vector that this turn made moves to the arena, since the next turn will use its memory again."""
        if isinstance(value, Maybe):
            kept = self.emitter.branch(
                self.emitter.is_equal(value.state, SET),
                lambda: self._kept(value.value, all_vectors),
                lambda: value.value,
            )
            return replace(value, value=kept)
        if isinstance(value, Items):
            return Items([self._kept(item, all_vectors) for item in value.items], value.type)
        if not isinstance(value, Vector) or known(value.depth) == 0:
            return value
        e, b = self.emitter, self.emitter.builder

        def move() -> Value:
            others = all_vectors.copy()
            others.remove(value)
            for other in others:
                e.bail_if(b.icmp_unsigned("==", other.base, value.base), "two variables of a loop share a vector")
            memory = e.from_arena((span := abs(value.step) * (value.length - 1)) + 1)
            first = e.at(memory, DOUBLE, span if value.step < 0 else 0)
            moved = replace(value, pointer=first, base=memory, depth=BYTE(0), scratch=True)
            self.arrays.fill(moved, value, checked=True)
            return moved

        return e.branch(b.icmp_unsigned(">=", value.depth, BYTE(e.depth)), move, lambda: value)
