"""Compiles statements other than loops, and so whole functions."""

import ast
import functools
import inspect
import operator
from types import FunctionType
from typing import Any

from engine.ecs.compiled.naming import is_literal
from engine.ecs.compiled.portable import is_engines
from engine.ecs.compiled.source import tree_of
from engine.ecs.compiler import recipes, syntax
from engine.ecs.compiler.boxes import Keywords
from engine.ecs.compiler.emitter import Edge, Unreachable, Variables
from engine.ecs.compiler.expressions import OPERATORS, Expressions, OpenCall
from engine.ecs.compiler.lowerings import LOWERINGS, lowers, unsupported
from engine.ecs.compiler.members import ATTRIBUTE, GLOBAL
from engine.ecs.compiler.values import (
    FALSE,
    TRUE,
    Closure,
    Generator,
    Items,
    Outside,
    Unsupported,
    Value,
    constant,
    is_array,
    is_iterator,
    is_sequence,
)  # fmt: skip

_MOST_BLOCKS = 20_000


class Statements(Expressions):
    def inline(self, callee: Any, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        """`callee` is a function or a `Closure`."""
        e = self.emitter
        is_recipe = getattr(callee, "__module__", "") == recipes.__name__
        if not is_recipe and any(
            is_iterator(one) or isinstance(one, Generator) for one in (*arguments, *keywords.values())
        ):
            raise Unsupported("a function of your own is given an iterator; give it a list")
        if is_recipe and isinstance(generator := arguments[0], Generator):
            tree = syntax.fused(self._tree_of(callee), generator.element, tuple(generator.loops))
            defaults = dict(zip(callee.__code__.co_varnames[1:], map(constant, callee.__defaults__ or ())))
            callee = Closure(tree, generator.frame, {f"<{name}>": value for name, value in defaults.items()})
            arguments, keywords = (
                [generator.first, *arguments[1:]],
                {f"<{name}>": one for name, one in keywords.items()},
            )
        site = (*e.site, id(self.node), id(callee.tree if isinstance(callee, Closure) else callee))
        if isinstance(callee, Closure):
            outer = callee.frame
            frame = OpenCall(outer.function, callee.tree, outer.rewritten, outer.is_shown, site, outer)
        else:
            frame = OpenCall(callee, self._tree_of(callee), rewritten, self._is_shown(callee), site)
        if any(other.tree is frame.tree for other in self.frames) and not is_recipe:
            raise Unsupported(f"{frame.tree.name} calls itself; write it as a loop")
        if len(e.function.blocks) > _MOST_BLOCKS:
            raise Unsupported("the system is too large; split it in two")
        return self._run(frame, self._bind(callee, frame.tree, arguments, keywords))

    def _is_shown(self, function: FunctionType) -> bool:
        """The lines of the engine's functions are not, but for those beside one of its own systems."""
        return not self.frames or not is_engines(function) or function.__module__ == self.frames[0].function.__module__

    def _borrowed(self, frame: OpenCall) -> Variables:
        """The variables of its caller that a nested function assigns to. They are its own until it returns."""
        names = [name for name, how in syntax.declared_in(frame.tree).items() if how is ast.Nonlocal]
        if frame.outer is None:
            return {}
        if any(other.borrowed and other.outer is frame.outer for other in self.frames):
            raise Unsupported("a nested function with `nonlocal` calls another; give that one what it needs")
        is_direct = frame.outer is self.frames[-1]
        return {name: self.emitter.variables[name] for name in names if is_direct and name in self.emitter.variables}

    def _run(self, frame: OpenCall, variables: Variables) -> Value:
        e = self.emitter
        borrowed = self._borrowed(frame)
        frame.borrowed = frozenset(borrowed)
        variables |= borrowed
        outer = {name: value for name, value in e.variables.items() if name not in borrowed}
        place, line, site, node = e.place, e.line, e.site, self.node
        if self.frames:
            self.frames[-1].variables = outer
        self.frames.append(frame)
        e.variables, e.site = variables, frame.site
        with e.path():
            self.hold(*outer.values())
            self.body(frame.tree.body)
            frame.returns.append(e.edge(constant(None)))
        self.frames.pop()
        e.place, e.line = place, line
        try:
            is_the_system = not self.frames  # whose result nothing reads
            edges = [
                Edge(block, {name: own[name] for name in borrowed}, None if is_the_system else value)
                for block, own, value in frame.returns
            ]
            result = e.join(edges)
            borrowed = e.variables
            return result
        finally:
            e.variables, e.site, self.node = outer | borrowed, site, node

    def _tree_of(self, function: FunctionType) -> ast.FunctionDef:
        if (tree := tree_of(function)) is None:
            raise Unsupported(f"the source of {function.__name__} cannot be found")
        if function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE):
            raise Unsupported(f"{function.__name__} is a generator; return a list instead")
        register = self.inputs.constant(function)
        if not is_engines(function):  # live code swaps these
            self.inputs.check_same(self.inputs.attribute(register, "__code__"))
        return tree

    def hold(self, *values: Value) -> None:
        """Until the present path ends, these are in use where no variable of the present function shows it."""
        self.emitter.held += values
        self.emitter.held_outside = len(self.emitter.held)

    def _bind(self, callee: Any, tree: ast.FunctionDef, arguments: list[Value], keywords: Keywords) -> Variables:
        """Where Python would raise a TypeError, it is left to do so."""
        positional = [one.arg for one in (*tree.args.posonlyargs, *tree.args.args)]
        named = [one.arg for one in (*tree.args.args, *tree.args.kwonlyargs)]
        if tree.args.kwarg:
            raise Unsupported(f"{tree.name} takes **keywords; name them instead")
        variables = dict(zip(positional, arguments))
        if tree.args.vararg:
            variables[tree.args.vararg.arg] = Items(arguments[len(positional) :])
        elif len(arguments) > len(positional):
            raise Unsupported
        if any(name in variables or name not in named for name in keywords):
            raise Unsupported
        variables |= keywords
        for name in (*positional, *named):
            if name not in variables:
                variables[name] = self._default(callee, name, positional)
        return variables

    def _default(self, callee: Any, name: str, positional: list[str]) -> Value:
        if isinstance(callee, Closure):
            if name not in callee.defaults:
                raise Unsupported
            return callee.defaults[name]
        holder, key = (
            ("__defaults__", positional.index(name) - len(positional))
            if name in positional
            else ("__kwdefaults__", name)
        )
        try:
            value = getattr(callee, holder)[key]
        except (TypeError, LookupError):
            raise Unsupported from None
        if is_engines(callee) and is_literal(value):
            return constant(value)
        return self.boxes.input(self.inputs.item(self.inputs.attribute(self.inputs.constant(callee), holder), key))

    def body(self, statements: list[ast.stmt]) -> None:
        e, regions = self.emitter, self.inputs.regions
        with regions.scope():
            for node in statements:
                if e.is_forked:
                    regions.begin()
                    e.is_forked = False
                self.note_line(node)
                del e.held[e.held_outside :]
                if type(node) not in LOWERINGS:
                    raise unsupported(node)
                LOWERINGS[type(node)](self, node)
                e.is_forked = node is not statements[-1] and syntax.jumps_within([node])

    # Assignment.

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self._assign_name(target.id, value)
        elif isinstance(target, ast.Attribute):
            if not (
                isinstance(target.value, ast.Name)
                and self.calls.records.with_field(target.value.id, target.attr, value)
            ):
                self.attributes.set(self.value(target.value), target.attr, value)
        elif isinstance(target, ast.Subscript):
            self.containers.set_item(self.value(target.value), self.value(target.slice), value)
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target.elts, self.emitter.definite(value))
        else:
            raise unsupported(target)

    def _assign_name(self, name: str, value: Value) -> None:
        frame = self.frames[-1]
        if is_iterator(value):
            raise Unsupported("an iterator is kept in a variable; make a list of it")
        declared = syntax.declared_in(frame.tree).get(name)
        if declared is None or name in frame.borrowed:
            self.emitter.variables[name] = value
        elif declared is ast.Global:
            self.members.set(Outside(frame.function.__globals__), GLOBAL, name, value)
        elif frame.outer is None and (cell := self.cell_of(name)):
            self.members.set(cell, ATTRIBUTE, "cell_contents", value)
        else:
            raise Unsupported(f"a nested function assigns to {name}; return the value instead")

    def _unpack(self, targets: list[ast.expr], value: Value) -> None:
        stars = [n for n, target in enumerate(targets) if isinstance(target, ast.Starred)]
        items = self.containers.items(value, None if stars else len(targets))
        for n in stars:
            end = len(items) - (len(targets) - n - 1)
            items[n:end] = [self.boxes.object(Items(items[n:end], "list"))] if end >= n else []
        if len(items) != len(targets):
            raise Unsupported
        self._assign_each(
            [getattr(one, "value", one) if isinstance(one, ast.Starred) else one for one in targets], items
        )

    def _assign_each(self, targets: list[ast.expr], values: list[Value]) -> None:
        """The values wait in variables, since an earlier target may be the field that a later value is a view of."""
        names = [f"<for {id(target)}>" for target in targets]
        self.emitter.variables |= dict(zip(names, values))
        for target, name in zip(targets, names):
            self.assign(target, self.emitter.variables.pop(name))

    @lowers(ast.Assign)
    def _assign(self, node: ast.Assign) -> None:
        is_unpacked = all(isinstance(target, ast.Tuple | ast.List) for target in node.targets)
        value = self.loose(syntax.as_a_list(node.value) if is_unpacked and len(node.targets) == 1 else node.value)
        self._assign_each(node.targets, [value] * len(node.targets))

    @lowers(ast.AnnAssign)
    def _annotated_assign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.loose(node.value))

    @lowers(ast.AugAssign)
    def _augmented_assign(self, node: ast.AugAssign) -> None:
        target, definite = node.target, self.emitter.definite
        if isinstance(target, ast.Name):
            self.assign(target, self._augmented(self.value(target), node))
            return
        owner = self.value(target.value)
        if isinstance(target, ast.Attribute):
            new = self._augmented(old := definite(self.attributes.get(owner, target.attr)), node)
            if not (
                isinstance(target.value, ast.Name) and self.calls.records.with_field(target.value.id, target.attr, new)
            ):
                self.attributes.set(owner, target.attr, new, in_place=new is old)
        else:
            key = self.value(target.slice)
            new = self._augmented(old := definite(self.containers.item(owner, key)), node)
            self.containers.set_item(owner, key, new, in_place=new is old)

    def _augmented(self, old: Value, node: ast.AugAssign) -> Value:
        op, value = OPERATORS[type(node.op)], self.value(node.value)
        self.check_power(op, old, value)
        if op == "@":
            raise unsupported(node)
        self.note_line(node)
        return self.operators.in_place(op, old, value)

    @lowers(ast.Delete)
    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if not isinstance(target, ast.Subscript):
                raise unsupported(node)
            self.containers.change(operator.delitem, self.value(target.value), [self.value(target.slice)])

    # The rest.

    @lowers(ast.Pass, ast.Global, ast.Nonlocal)
    def _nothing(self, node: ast.stmt) -> None:
        pass

    @lowers(ast.Expr)
    def _expression(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.loose(node.value)

    @lowers(ast.FunctionDef)
    def _define(self, node: ast.FunctionDef) -> None:
        if node.decorator_list or any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in ast.walk(node)):
            raise unsupported(node)
        self._assign_name(node.name, self.closure(node))

    @lowers(ast.If)
    def _if(self, node: ast.If) -> None:
        self.emitter.branch(self.condition(node.test), lambda: self.body(node.body), lambda: self.body(node.orelse))

    @lowers(ast.Try)
    def _try(self, node: ast.Try) -> None:
        """An error bails out, and then Python runs the handler."""
        if node.finalbody and syntax.jumps_within(node.body + node.orelse):
            raise Unsupported("a `try` with `finally` is left early")
        self.body(node.body + node.orelse + node.finalbody)

    @lowers(ast.Match)
    def _match(self, node: ast.Match) -> None:
        self._cases(self.loose(node.subject), node.cases)

    def _cases(self, subject: Value, cases: list[ast.match_case]) -> None:
        if not cases:
            return
        case, rest = cases[0], functools.partial(self._cases, subject, cases[1:])

        def matched() -> Value:
            return self.scalars.boolean(self.condition(case.guard) if case.guard else TRUE)

        found = self.emitter.branch(self._matches(subject, case.pattern), matched, lambda: constant(False))
        self.emitter.branch(self.operators.truth(found), lambda: self.body(case.body), rest)

    def _matches(self, subject: Value, pattern: ast.pattern) -> Any:
        truth, compare = self.operators.truth, self.operators.compare
        if isinstance(pattern, ast.MatchValue):
            return truth(compare("==", subject, self.value(pattern.value)))
        if isinstance(pattern, ast.MatchSingleton):
            return truth(compare("is", subject, constant(pattern.value)))
        has_captures = any(isinstance(inner, ast.MatchAs) and inner.name for inner in ast.walk(pattern))
        if isinstance(pattern, ast.MatchOr) and not has_captures:
            return functools.reduce(self.emitter.either, [self._matches(subject, one) for one in pattern.patterns])
        if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
            self.emitter.variables |= {pattern.name: subject} if pattern.name else {}
            return TRUE
        is_plain = is_sequence(subject) and not is_array(subject)
        if isinstance(pattern, ast.MatchSequence) and is_plain and ast.MatchStar not in map(type, pattern.patterns):
            fits = len(subject.inner()) == len(pattern.patterns)
            return self._all_match(list(zip(subject.inner(), pattern.patterns))) if fits else FALSE
        if isinstance(pattern, ast.MatchClass) and not pattern.patterns:

            def fields_match() -> Value:
                parts = [self.attributes.get(self.emitter.definite(subject), name) for name in pattern.kwd_attrs]
                return self.scalars.boolean(self._all_match(list(zip(parts, pattern.kwd_patterns))))

            is_one = self.calls.call(Outside(isinstance), [subject, self.value(pattern.cls)], {}, False)
            return truth(self.emitter.branch(truth(is_one), fields_match, lambda: constant(False)))
        raise unsupported(pattern)

    def _all_match(self, pairs: list[tuple[Value, ast.pattern]]) -> Any:
        return functools.reduce(self.emitter.both, [self._matches(*pair) for pair in pairs], TRUE)

    @lowers(ast.Assert)
    def _assert(self, node: ast.Assert) -> None:
        if __debug__:
            self.emitter.bail_if(self.emitter.negation(self.condition(node.test)))

    @lowers(ast.Raise)
    def _raise(self, node: ast.Raise) -> None:
        raise Unsupported

    @lowers(ast.Return)
    def _return(self, node: ast.Return) -> None:
        self.leave_by(self.frames[-1].returns, self.loose(node.value) if node.value else constant(None))

    def leave_by(self, edges: list[Edge], value: Value | None = None) -> None:
        edges.append(self.emitter.edge(value))
        raise Unreachable
