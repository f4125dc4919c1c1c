"""Compiles expressions."""

import ast
import builtins
import functools
import inspect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numpy as np

from engine.ecs.compiler import recipes, syntax
from engine.ecs.compiler.arrays import Arrays
from engine.ecs.compiler.attributes import Attributes, is_steady
from engine.ecs.compiler.boxes import Boxes, Keywords
from engine.ecs.compiler.calls import Calls
from engine.ecs.compiler.components import Components
from engine.ecs.compiler.containers import Containers
from engine.ecs.compiler.emitter import Edge, Emitter, Variables
from engine.ecs.compiler.findings import Findings
from engine.ecs.compiler.inputs import Inputs
from engine.ecs.compiler.library import Library
from engine.ecs.compiler.lowerings import LOWERINGS, lowers, unsupported
from engine.ecs.compiler.members import ATTRIBUTE, GLOBAL, Members
from engine.ecs.compiler.operators import Operators
from engine.ecs.compiler.scalars import Scalars
from engine.ecs.compiler.values import (
    Choice,
    Closure,
    Generator,
    Instance,
    Items,
    Method,
    Object,
    Outside,
    Text,
    Unsupported,
    Value,
    constant,
    constant_of,
    is_iterator,
)  # fmt: skip

OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>", ast.MatMult: "@",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~",
}  # fmt: skip
_CONVERSIONS: dict[int, Callable[..., str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}


@dataclass(eq=False)
class OpenCall:
    """A function that is being compiled in place of a call."""

    function: FunctionType  # for a lambda or a nested one, the one that it is written in
    tree: ast.FunctionDef
    rewritten: bool  # whether Python would run its portable copy
    is_shown: bool  # whether a maker should be told of its lines
    site: tuple[int, ...]
    outer: "OpenCall | None" = None  # whose variables it can read
    variables: Variables = field(default_factory=dict)  # as they stand while it is calling another
    returns: list[Edge] = field(default_factory=list)
    loops: list[tuple[list[Edge], list[Edge]]] = field(default_factory=list)  # the breaks and continues of each
    borrowed: frozenset[str] = frozenset()  # the variables of its caller that it holds, by `nonlocal`


class Expressions:
    def __init__(self, system: Any, findings: Findings) -> None:
        self.findings = findings
        self.emitter = Emitter(findings)
        self.inputs = Inputs(self.emitter, system)
        self.scalars = Scalars(self.inputs)
        self.arrays = Arrays(self.scalars)
        self.boxes = Boxes(self.arrays)
        self.components = Components(self.boxes)
        self.members = Members(self.boxes)
        inline_plainly = functools.partial(self.inline, keywords={}, rewritten=False)
        self.attributes = Attributes(self.components, self.members, inline_plainly)
        self.containers = Containers(self.attributes)
        self.operators = Operators(self.containers)
        self.calls = Calls(Library(self.operators), self)
        self.frames: list[OpenCall] = []
        self.node: ast.AST | None = None  # the call or the operator that is being compiled

    def inline(self, callee: Any, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def note_line(self, node: ast.expr | ast.stmt) -> None:
        self.node = node
        self.emitter.line = self.frames[-1].function, node.lineno
        if self.frames[-1].is_shown:
            self.emitter.place = self.emitter.line

    def site_of(self, node: ast.AST) -> Hashable:
        return self.emitter.site, id(node)

    def value(self, node: ast.expr) -> Value:
        return self.emitter.definite(self.loose(node))

    def loose(self, node: ast.expr) -> Value:
        """As `value`, but it may be a `Maybe`."""
        self.note_line(node)
        if type(node) not in LOWERINGS:
            raise unsupported(node)
        mark = len(self.emitter.held)
        value: Value = LOWERINGS[type(node)](self, node)
        self.emitter.held[mark:] = [value]
        return value

    def condition(self, node: ast.expr) -> Any:
        """Only the truth of `a and b` matters here, so its sides may be of any types."""
        if not isinstance(node, ast.BoolOp):
            return self.operators.truth(self.loose(node))
        sides = [
            functools.partial(lambda side: self.scalars.boolean(self.condition(side)), side) for side in node.values
        ]
        return self.operators.truth(self._first_to_decide(sides, isinstance(node.op, ast.And)))

    def operate(self, op: str, a: Value, b: Value) -> Value:
        if op == "@":
            return self.calls.call(Outside(np.dot), [a, b], {}, self.frames[-1].rewritten)
        self.check_power(op, a, b)
        return self.operators.binary(op, a, b)

    def check_power(self, op: str, a: Value, b: Value) -> None:
        is_exact = type(constant_of(a)) is type(constant_of(b)) is int
        if op == "**" and not self.frames[-1].rewritten and not is_exact:
            raise Unsupported("a property uses **; use math3d.power, or make it a method")

    @lowers(ast.Constant)
    def _constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, str):
            self.components.note_text(node.value)
        return constant(node.value)

    @lowers(ast.Name)
    def _name(self, node: ast.Name) -> Value:
        name, frame, variables = node.id, self.frames[-1], self.emitter.variables
        while syntax.declared_in(frame.tree).get(name) is not ast.Global:
            if name in variables:
                return variables[name]
            if name in syntax.locals_of(frame.tree):
                self.findings.carried.add((frame.site, name))
                raise Unsupported(f"{name} may have no value here")
            if frame.outer is None:
                break
            if (frame := frame.outer) not in self.frames:
                raise Unsupported("a nested function is called after the one that made it has returned")
            variables = frame.variables
        if (cell := self.cell_of(name)) is not None:
            return self.members.get(cell, ATTRIBUTE, "cell_contents")
        scope, module = frame.function.__globals__, frame.function.__module__ or ""
        if name not in scope and hasattr(builtins, name):
            return constant(getattr(builtins, name))
        if is_steady(module) and name in scope:
            return self.attributes.steady_name(module, name, scope[name])
        return self.members.get(Outside(scope), GLOBAL, name)

    def cell_of(self, name: str) -> Outside | None:
        """For a variable of a function that had returned, or was running, before the system was."""
        frame = self.frames[-1]
        names = frame.function.__code__.co_freevars
        if name not in names or syntax.declared_in(frame.tree).get(name) is ast.Global:
            return None
        return Outside((frame.function.__closure__ or ())[names.index(name)])

    @lowers(ast.NamedExpr)
    def _named_expression(self, node: ast.NamedExpr) -> Value:
        self.assign(node.target, value := self.loose(node.value))
        return value

    @lowers(ast.Lambda)
    def _lambda(self, node: ast.Lambda) -> Value:
        return self.closure(syntax.function_of(node))

    def closure(self, tree: ast.FunctionDef) -> Closure:
        parameters = [*tree.args.posonlyargs, *tree.args.args][::-1]
        defaults = [*zip(parameters, tree.args.defaults[::-1])][::-1] + [
            *zip(tree.args.kwonlyargs, tree.args.kw_defaults)
        ]
        return Closure(tree, self.frames[-1], {one.arg: self.loose(node) for one, node in defaults if node})

    @lowers(ast.Attribute)
    def _attribute(self, node: ast.Attribute) -> Value:
        owner = self.value(node.value)
        self.note_line(node)
        return self.attributes.get(owner, node.attr)

    def _method_of_base(self, name: str) -> Value:
        """What `super().name` means."""
        frame, cell = self.frames[-1], self.cell_of("__class__")
        if cell is not None and frame.outer is None and frame.tree.args.args:
            owner = self.emitter.definite(self.emitter.variables[frame.tree.args.args[0].arg])
            lineage = getattr(self.attributes.class_of(owner), "__mro__", ())
            if (own := cell.sample.cell_contents) in lineage:
                base = next((base for base in lineage[lineage.index(own) + 1 :] if name in vars(base)), object)
                if inspect.isfunction(vars(base).get(name)) and (method := self.attributes.of_class(owner, base, name)):
                    return method
        raise Unsupported("super() is used on an object whose class may vary; name the base class")

    @lowers(ast.Subscript)
    def _subscript(self, node: ast.Subscript) -> Value:
        owner, key = self.value(node.value), self.value(node.slice)
        self.note_line(node)
        return self.containers.item(owner, key)

    @lowers(ast.Slice)
    def _slice(self, node: ast.Slice) -> Value:
        parts = [self.loose(part) if part else constant(None) for part in (node.lower, node.upper, node.step)]
        fixed = list(map(constant_of, parts))
        if all(part is None or type(part) is int for part in fixed) and fixed[2] != 0:
            return Outside(slice(*fixed))
        return Object(self.boxes.call(self.inputs.address(slice), parts, opaque=False).pointer, [slice(None)])

    def _spread(self, nodes: list[ast.expr]) -> list[Value]:
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self.containers.items(self.value(syntax.as_a_list(node.value)))
            else:
                values.append(self.loose(node))
        return values

    def _kept_items(self, nodes: list[ast.expr]) -> list[Value]:
        if any(map(is_iterator, items := self._spread(nodes))):
            raise Unsupported("an iterator is kept; make a list of it")
        return items

    @lowers(ast.Tuple)
    def _tuple(self, node: ast.Tuple) -> Value:
        if any(isinstance(part, ast.Starred) for part in node.elts) and not self.emitter.may_guess:
            return self.calls.call(Outside(tuple), [self._list(node)], {}, False)
        return Items(self._kept_items(node.elts))

    @lowers(ast.List)
    def _list(self, node: ast.List | ast.Tuple) -> Value:
        if not any(isinstance(part, ast.Starred) for part in node.elts):
            return self._new_list(node, self._kept_items(node.elts))
        made = self._new_list(node, [])
        for part in node.elts:
            if isinstance(part, ast.Starred):
                self.inline(recipes.extend, [self.value(syntax.as_a_list(part.value)), made], {}, False)
            else:
                self.calls.methods.call(made, "append", [self.loose(part)], {})
        return made

    def _new_list(self, node: ast.expr, items: list[Value]) -> Value:
        return self.boxes.new_list(items, self.site_of(node))

    @lowers(ast.Set)
    def _set(self, node: ast.Set) -> Value:
        return self.calls.call(Outside(set), [Items(self._kept_items(node.elts))], {}, False)

    @lowers(ast.Dict)
    def _dict(self, node: ast.Dict) -> Value:
        made = self.calls.call(Outside(dict), [], {}, False)
        for key, value in zip(node.keys, node.values):
            if key is None:
                self.calls.methods.call(made, "update", [self.value(value)], {})
            else:
                self.containers.set_item(made, self.value(key), self.loose(value))
        return made

    def _generator(self, element: ast.expr, loops: list[ast.comprehension]) -> Generator:
        names = [one.target.id for one in ast.walk(element) if isinstance(one, ast.NamedExpr)]
        names += [one.target.id for loop in loops for one in ast.walk(loop) if isinstance(one, ast.NamedExpr)]
        if any(loop.is_async for loop in loops):
            raise Unsupported("a loop is async")
        generator = Generator(element, loops, self.value(loops[0].iter), self.frames[-1])
        for name in names:  # Python would set it here too, so whatever reads it afterwards is left to Python
            self.emitter.variables.pop(name, None)
        return generator

    @lowers(ast.ListComp)
    def _list_comprehension(self, node: ast.ListComp) -> Value:
        generator, (loop, *others) = self._generator(node.elt, node.generators), node.generators
        has_walrus = any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node))
        if others or loop.ifs or has_walrus or not self.containers.has_fixed_length(generator.first):
            return self.inline(recipes.listed, [generator], {}, False)
        items, results = self.containers.lazily(generator.first), []
        hidden = {name: self.emitter.variables.get(name) for name in syntax.names_set_in(loop)}
        for n in range(items.count):
            self.assign(loop.target, items.item(n))
            results.append(self.loose(node.elt))
        for name, value in hidden.items():
            self.emitter.variables.pop(name, None)
            self.emitter.variables |= {name: value} if value else {}
        return self._new_list(node, results)

    @lowers(ast.SetComp)
    def _set_comprehension(self, node: ast.SetComp) -> Value:
        return self.calls.call(Outside(set), [self._generator(node.elt, node.generators)], {}, False)

    @lowers(ast.DictComp)
    def _dict_comprehension(self, node: ast.DictComp) -> Value:
        return self.inline(recipes.paired, [self._generator(syntax.pair_of(node), node.generators)], {}, False)

    @lowers(ast.JoinedStr)
    def _f_string(self, node: ast.JoinedStr) -> Value:
        parts = [self.value(part) for part in node.values] or [constant("")]
        if len(parts) == 1:
            return parts[0]
        return Object(self.emitter.ask("joined", self.boxes.pointer(Items(parts))), ["a"])

    @lowers(ast.FormattedValue)
    def _formatted(self, node: ast.FormattedValue) -> Value:
        value = self.loose(node.value)
        if node.conversion in _CONVERSIONS:
            value = self.boxes.pure_call(_CONVERSIONS[node.conversion], [value], {})
        form = self.value(node.format_spec) if node.format_spec else constant("")
        self.boxes.note_opaque(value)
        return Object(self.emitter.ask("formatted", self.boxes.pointer(value), self.boxes.pointer(form)), ["a"])

    @lowers(ast.BinOp)
    def _binary(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        self.note_line(node)
        return self.operate(OPERATORS[type(node.op)], left, right)

    @lowers(ast.UnaryOp)
    def _unary(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return self.scalars.boolean(self.emitter.negation(self.condition(node.operand)))
        return self.operators.unary(OPERATORS[type(node.op)], self.value(node.operand))

    def _first_to_decide(self, sides: Sequence[Callable[[], Value]], is_and: bool) -> Value:
        first = sides[0]()
        if len(sides) == 1:
            return first
        arms = (lambda: self._first_to_decide(sides[1:], is_and)), (lambda: first)
        return self.emitter.branch(self.operators.truth(first), *(arms if is_and else arms[::-1]))

    @lowers(ast.BoolOp)
    def _and_or(self, node: ast.BoolOp) -> Value:
        sides = [functools.partial(self.loose, side) for side in node.values]
        return self._first_to_decide(sides, isinstance(node.op, ast.And))

    @lowers(ast.Compare)
    def _compare(self, node: ast.Compare) -> Value:
        operands = [self.loose(node.left)]

        def link(op: ast.cmpop, right: ast.expr) -> Value:
            if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Set | ast.List) and len(node.ops) == 1:
                operands.append(Items(self._kept_items(right.elts)))
            else:
                operands.append(self.loose(right))
            return self.operators.compare(OPERATORS[type(op)], *operands[-2:])

        return self._first_to_decide([functools.partial(link, *pair) for pair in zip(node.ops, node.comparators)], True)

    @lowers(ast.IfExp)
    def _if_else(self, node: ast.IfExp) -> Value:
        arms = (lambda: self.loose(node.body)), (lambda: self.loose(node.orelse))
        return self.emitter.branch(self.condition(node.test), *arms)

    def _hand_over(self, arguments: list[Value]) -> None:
        """A record that is made in a call is the callee's alone, which may then change or spawn it."""
        e = self.emitter
        given = {id(one) for one in arguments if isinstance(one, Instance)}
        e.held[e.held_outside :] = [one for one in e.held[e.held_outside :] if id(one) not in given]

    @lowers(ast.Call)
    def _call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value) == "super()":
            callee = self._method_of_base(node.func.attr)
        elif isinstance(node.func, ast.Attribute):
            owner, name = self.value(node.func.value), node.func.attr
            callee = (
                Method(owner, name) if isinstance(owner, Choice | Object | Text) else self.attributes.get(owner, name)
            )
        else:
            callee = self.value(node.func)
        if any(keyword.arg is None for keyword in node.keywords):
            raise unsupported(node)
        if node.args and isinstance(first := node.args[0], ast.GeneratorExp):
            arguments: list[Value] = [self._generator(first.elt, first.generators), *self._spread(node.args[1:])]
        else:
            arguments = self._spread(node.args)
        keywords = {str(keyword.arg): self.loose(keyword.value) for keyword in node.keywords}
        self.note_line(node)
        self.calls.site = self.site_of(node)
        self._hand_over([*arguments, *keywords.values()])
        return self.calls.call(callee, arguments, keywords, self.frames[-1].rewritten)
