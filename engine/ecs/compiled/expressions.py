"""Compiles expressions."""

import ast
import builtins
import enum
import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numpy as np

from engine.ecs.compiled.arrays import Arrays, is_array
from engine.ecs.compiled.calls import Calls, Keywords
from engine.ecs.compiled.components import Components
from engine.ecs.compiled.emitter import Edge, Emitter
from engine.ecs.compiled.inputs import Findings, Inputs
from engine.ecs.compiled.library import Library
from engine.ecs.compiled.objects import Objects, is_steady
from engine.ecs.compiled.portable import is_engines
from engine.ecs.compiled.scalars import Scalars
from engine.ecs.compiled.values import (
    UNKNOWN,
    Choice,
    Items,
    Lazy,
    Method,
    Outside,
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
    ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip


@dataclass
class OpenCall:
    """A function that is being compiled in place of a call."""

    function: FunctionType
    rewritten: bool  # whether Python would run its portable copy
    returns: list[Edge] = field(default_factory=list)
    loops: list[tuple[list[Edge], list[Edge]]] = field(default_factory=list)  # the breaks and continues of each


def unsupported(node: ast.AST) -> Unsupported:
    words = ast.unparse(node).splitlines()[0]
    return Unsupported(f"`{words if len(words) < 50 else words[:47] + '...'}` cannot be compiled")


class Expressions:
    def __init__(self, system: Any, findings: Findings) -> None:
        self.emitter = Emitter()
        self.scalars = Scalars(self.emitter, findings.has_narrow)
        self.arrays = Arrays(self.scalars)
        self.inputs = Inputs(self.arrays, system, findings)
        self.components = Components(self.inputs)
        self.objects = Objects(self.components, lambda function, owner: self.inline(function, [owner], {}, False))
        self.calls = Calls(Library(self.objects), self.inline)
        self.frames: list[OpenCall] = []

    def inline(self, function: FunctionType, arguments: list[Value], keywords: Keywords, rewritten: bool) -> Value:
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def note_line(self, node: ast.expr | ast.stmt) -> None:
        if len(self.frames) == 1 or not is_engines(self.frames[-1].function):
            self.emitter.place = self.frames[-1].function.__code__.co_filename, node.lineno

    def value(self, node: ast.expr) -> Value:
        return self.emitter.definite(self.loose(node), ast.unparse(node) if isinstance(node, ast.Name) else "this")

    def loose(self, node: ast.expr) -> Value:
        """As `value`, but it may be a `Maybe`."""
        self.note_line(node)
        compile_node: Callable[[Any], Value] | None = getattr(self, f"_{type(node).__name__.lower()}", None)
        if compile_node is None:
            raise unsupported(node)
        mark = len(self.emitter.held)
        value = compile_node(node)
        self.emitter.held[mark:] = [value]
        return value

    def condition(self, node: ast.expr) -> Any:
        """Only the truth of `a and b` matters here, so its sides may be of any types."""
        if not isinstance(node, ast.BoolOp):
            return self.objects.truth(self.loose(node))
        sides = [
            functools.partial(lambda side: self.scalars.boolean(self.condition(side)), side) for side in node.values
        ]
        return self.objects.truth(self._first_to_decide(sides, isinstance(node.op, ast.And)))

    def operate(self, op: str, a: Value, b: Value) -> Value:
        if op == "@":
            return self.calls.call(Outside(np.dot), [a, b], {}, self.frames[-1].rewritten)
        if op == "**" and not self.frames[-1].rewritten:
            raise Unsupported("a property uses **; use math3d.power, or make it a method")
        return self.objects.binary(op, a, b)

    def _constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, str):
            self.inputs.spelt[node.value] = None
        return constant(node.value)

    def _name(self, node: ast.Name) -> Value:
        name, function = node.id, self.frames[-1].function
        code = function.__code__
        if name in self.emitter.variables:
            return self.emitter.variables[name]
        if name in code.co_varnames or name in code.co_cellvars:
            raise Unsupported(f"{name} gets its first value inside a loop")
        if name in code.co_freevars and function.__closure__:
            return self.inputs.child(Outside(function.__closure__[code.co_freevars.index(name)]), "cell_contents")
        if name not in function.__globals__ and hasattr(builtins, name):
            return constant(getattr(builtins, name))
        if is_steady(function.__module__ or "") and name in function.__globals__:
            return constant(function.__globals__[name])
        return self.inputs.child(Outside(function.__globals__), name, operator.getitem)

    def _namedexpr(self, node: ast.NamedExpr) -> Value:
        self.assign(node.target, value := self.loose(node.value))
        return value

    def _attribute(self, node: ast.Attribute) -> Value:
        if isinstance(value := self.objects.attribute(self.value(node.value), node.attr), Method):
            raise unsupported(node)
        return value

    def _subscript(self, node: ast.Subscript) -> Value:
        return self.objects.item(self.value(node.value), self.value(node.slice))

    def _slice(self, node: ast.Slice) -> Value:
        parts = [part and constant_of(self.value(part)) for part in (node.lower, node.upper, node.step)]
        if not all(part is None or type(part) is int for part in parts) or parts[2] == 0 or UNKNOWN in parts:
            raise Unsupported("a slice's ends are not spelt out")
        return Outside(slice(*parts))

    def _spread(self, nodes: list[ast.expr]) -> list[Value]:
        values = []
        for node in nodes:
            values += (
                self.objects.items(self.value(node.value)) if isinstance(node, ast.Starred) else [self.value(node)]
            )
        return values

    def _kept_items(self, nodes: list[ast.expr]) -> list[Value]:
        if any(map(is_iterator, items := self._spread(nodes))):
            raise Unsupported("an iterator is kept")
        return items

    def _tuple(self, node: ast.Tuple) -> Value:
        return Items(self._kept_items(node.elts))

    def _list(self, node: ast.List) -> Value:
        return Items(self._kept_items(node.elts), "list")

    def _listcomp(self, node: ast.ListComp | ast.GeneratorExp) -> Value:
        if len(node.generators) != 1 or node.generators[0].ifs:
            raise unsupported(node)
        items, results = self.objects.lazily(self.value(node.generators[0].iter)), []
        outer = dict(self.emitter.variables)
        for n in range(items.count):
            self.assign(node.generators[0].target, items.item(n))
            results.append(self.value(node.elt))
        if any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node)):
            raise unsupported(node)
        self.emitter.variables = outer
        return Items(results, "list")

    def _eager(self, node: ast.GeneratorExp) -> Value:
        """A generator is worked out at once, which only its own effects could tell."""
        stores, result = self.emitter.stores, self._listcomp(node)
        if self.emitter.stores != stores:
            raise Unsupported("a generator draws or writes")
        items = self.objects.items(result)
        return Lazy(len(items), items.__getitem__, items)

    def _binop(self, node: ast.BinOp) -> Value:
        return self.operate(OPERATORS[type(node.op)], self.value(node.left), self.value(node.right))

    def _unaryop(self, node: ast.UnaryOp) -> Value:
        if isinstance(node.op, ast.Not):
            return self.scalars.boolean(self.emitter.negation(self.condition(node.operand)))
        if isinstance(node.op, ast.Invert) and (inverted := self._inverted_flag(node.operand)):
            return inverted
        value = self.value(node.operand)
        function = {ast.Invert: self.scalars.invert, ast.USub: self.scalars.negative, ast.UAdd: self._positive}[
            type(node.op)
        ]
        return self.arrays.each(function, value) if is_array(value) else function(value)

    def _positive(self, value: Value) -> Value:
        return self.scalars.negative(self.scalars.negative(value))

    def _inverted_flag(self, node: ast.expr) -> Value | None:
        """As in `~Status.WET`, which only the flag's class can work out."""
        if not (isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)):
            return None
        cls, name = constant_of(self.value(node.value)), node.attr
        if isinstance(cls, type) and issubclass(cls, enum.IntFlag) and name in cls.__members__:
            return constant(~cls[name])
        return None

    def _first_to_decide(self, sides: Sequence[Callable[[], Value]], is_and: bool) -> Value:
        first = sides[0]()
        if len(sides) == 1:
            return first
        arms = (lambda: self._first_to_decide(sides[1:], is_and)), (lambda: first)
        return self.emitter.branch(self.objects.truth(first), *(arms if is_and else arms[::-1]))

    def _boolop(self, node: ast.BoolOp) -> Value:
        sides = [functools.partial(self.loose, side) for side in node.values]
        return self._first_to_decide(sides, isinstance(node.op, ast.And))

    def _compare(self, node: ast.Compare) -> Value:
        operands = [self.loose(node.left)]

        def link(op: ast.cmpop, right: ast.expr) -> Value:
            operands.append(self.loose(right))
            return self.objects.compare(OPERATORS[type(op)], *operands[-2:])

        return self._first_to_decide([functools.partial(link, *pair) for pair in zip(node.ops, node.comparators)], True)

    def _ifexp(self, node: ast.IfExp) -> Value:
        return self.emitter.branch(
            self.condition(node.test), lambda: self.loose(node.body), lambda: self.loose(node.orelse)
        )

    def _call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute):
            owner, name = self.value(node.func.value), node.func.attr
            callee = Method(owner, name) if isinstance(owner, Choice) else self.objects.attribute(owner, name)
        else:
            callee = self.value(node.func)
        self.calls.refuse_effects(callee)
        if any(keyword.arg is None for keyword in node.keywords):
            raise unsupported(node)
        if len(node.args) == 1 and isinstance(node.args[0], ast.GeneratorExp):
            arguments = [self._eager(node.args[0])]
        else:
            arguments = self._spread(node.args)
        keywords = {str(keyword.arg): self.value(keyword.value) for keyword in node.keywords}
        self.note_line(node)
        return self.calls.call(callee, arguments, keywords, self.frames[-1].rewritten)
