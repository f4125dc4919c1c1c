"""Calls of a `@kernel`, which go straight to its machine code. What it may write to is noted first, for undoing."""

import ast
import functools
import inspect
import typing
from dataclasses import replace
from types import FunctionType
from typing import Any

from llvmlite import ir

from engine.ecs.compiled.source import tree_of
from engine.ecs.compiler import examples
from engine.ecs.compiler.boxes import Keywords
from engine.ecs.compiler.containers import Containers
from engine.ecs.compiler.instructions import known
from engine.ecs.compiler.scalars import as_numpys, is_number
from engine.ecs.compiler.values import (
    BYTE,
    FALSE,
    UNKNOWN,
    Items,
    Number,
    Object,
    Outside,
    Unsupported,
    Value,
    Vector,
    constant_of,
    is_sequence,
)
from engine.ecs.runtime import layout
from engine.ecs.runtime.layout import FLOAT, INT
from engine.kernel import layouts
from engine.kernel.kernels import Kernel
from engine.kernel.marks import mark_of

_CHANGING_METHODS = ("fill", "sort", "put", "itemset")
_VIEWS = ("ravel", "reshape", "view", "transpose", "asarray", "ascontiguousarray", "enumerate", "zip")


def _roots(node: ast.AST) -> set[str]:
    """The variables of which an expression may be a part."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        return _roots(node.value)
    if isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) not in _VIEWS:
        is_numpys = isinstance(node.func, ast.Attribute) and _roots(node.func) <= {"np", "numpy", "math"}
        return set() if is_numpys or getattr(node.func, "id", "") in ("len", "range", "int", "float") else _within(node)
    return _within(node) if isinstance(node, ast.Call | ast.Tuple | ast.IfExp) else set()


def _within(node: ast.AST) -> set[str]:
    return set[str]().union(*map(_roots, ast.iter_child_nodes(node)))


@functools.cache
def written_by(function: FunctionType) -> frozenset[str]:
    """The parameters whose arrays it may write to."""
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    if (tree := tree_of(function)) is None:
        return frozenset(parameters)
    written, links = set[str](), list[tuple[set[str], set[str]]]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            written |= _roots(node)
        elif isinstance(node, ast.AugAssign):
            written |= _roots(node.target)
        elif isinstance(node, ast.Call):
            written |= _written_in_call(node, function)
        elif isinstance(node, ast.Assign):
            targets = [one for target in node.targets for one in getattr(target, "elts", [target])]
            names = [target for target in targets if not isinstance(target, ast.Subscript)]
            links += [(_roots(target), _roots(node.value)) for target in names]
        elif isinstance(node, ast.For | ast.NamedExpr):
            links.append((_roots(node.target), _roots(node.iter if isinstance(node, ast.For) else node.value)))
    for _ in links:
        written = written.union(*(sources for names, sources in links if names & written))
    return frozenset(written.intersection(parameters))


def _written_in_call(call: ast.Call, caller: FunctionType) -> set[str]:
    path = ast.unparse(call.func).split(".")
    callee = functools.reduce(lambda owner, name: getattr(owner, name, None), path[1:], caller.__globals__.get(path[0]))
    if callee is None:
        return _roots(call.func) if path[-1] in _CHANGING_METHODS else set()
    if (inner := getattr(callee, "py_func", None)) is not None and inner is not caller:
        if any(isinstance(one, ast.Starred) for one in call.args) or call.keywords:
            return _within(call) if written_by(inner) else set()
        given = zip(inner.__code__.co_varnames, call.args)
        return set[str]().union(*(_roots(node) for name, node in given if name in written_by(inner)))
    has_an_output = len(call.args) > getattr(callee, "nin", len(call.args)) or "out" in [
        one.arg for one in call.keywords
    ]
    is_harmless = (getattr(callee, "__module__", None) or "numpy").startswith(("numpy", "math")) or isinstance(
        callee, type
    )
    changes = path[-1] in ("copyto", "put", "putmask", "fill_diagonal", "shuffle")
    return _within(call) if has_an_output or changes or not is_harmless else set()


class Kernels:
    def __init__(self, containers: Containers) -> None:
        self.containers = containers
        self.boxes = containers.boxes
        self.arrays = containers.arrays
        self.emitter = containers.emitter
        self.spares = 0  # how many floats the program needs for `_in_a_spare`

    def call(self, kernel: Any, arguments: list[Value], keywords: Keywords) -> Value:
        function = kernel.py_func
        try:
            bound = inspect.signature(function).bind(*arguments, **keywords)
        except TypeError:
            raise Unsupported from None
        written = frozenset() if mark_of(kernel) else written_by(function)
        copies: list[tuple[Value, Object]] = []
        for name in sorted(written & bound.arguments.keys()):
            bound.arguments[name] = self._ready(bound.arguments[name], copies)
        if isinstance(kernel, Kernel):
            result = self.boxes.call_kernel(kernel, list(map(self._cheaply, bound.args)), bound.kwargs)
        else:  # one of numba's own
            result = self.boxes.call(self.boxes.inputs.address(kernel), bound.args, bound.kwargs, opaque=False)
        for original, array in copies:
            if isinstance(original, Vector):
                self.arrays.fill(original, self.arrays.numbers_in(array, original.length))
            else:
                self.containers.after_change(original, array.pointer)
        hint = typing.get_type_hints(function).get("return") if "return" in function.__annotations__ else None
        return self.boxes.settle(result.pointer, examples.of_annotation(hint))

    def _cheaply(self, value: Value) -> Value:
        """A kernel takes only the value of a number, so it needs no new object, nor one of numpy's."""
        if constant_of(value) is not UNKNOWN:
            return value
        if type(value) is Items and value.type == "tuple" and value.source is None:
            return replace(value, items=list(map(self._cheaply, value.items)))
        if not isinstance(value, Number) or known(value.narrow) != 0 or known(value.kind) not in (FLOAT, INT):
            return value
        return self._in_a_spare(value.value) if known(value.kind) == FLOAT else as_numpys(value, FALSE)

    def _in_a_spare(self, number: Any) -> Object:
        """A float of the program's own is written over, unless something still holds it from the last call."""
        e, b, place = self.emitter, self.emitter.builder, self.spares
        self.spares += 1
        spare = e.peek(e.peek(e.read(layout.SPARES), layouts.LIST_ITEMS), 8 * place)
        is_free = e.is_equal(e.peek(spare, 0, ir.IntType(32)), 1)
        free: Object = e.branch(is_free, lambda: Object(spare), lambda: Object(e.ask("renew_spare", place)))
        b.store(number, e.at(e.pointer_at(free.pointer), BYTE, layouts.FLOAT_VALUE))
        return free

    def _ready(self, value: Value, copies: list[tuple[Value, Object]]) -> Value:
        """To be written to."""
        if is_number(value):
            return value
        if isinstance(value, Items) and is_sequence(value):
            return Items([self._ready(item, copies) for item in value.items], value.type, value.cls)
        if isinstance(value, Vector):
            array = Object(self.boxes.pointer(self.boxes.emitter.new_vector(self.arrays.floats(value))))
        elif self.containers.is_an_array(value) and not isinstance(value, Outside):
            array = Object(self.containers.before_change(value))
        elif isinstance(value, Object) and not self.boxes.is_no_number(value):
            return self.boxes.scalars.number(value)
        else:
            raise Unsupported("a kernel may write to an object that is no plain array")
        copies.append((value, array))
        return array
