"""Turns a script into a plain function that can be entered at any of its awaits.

All its variables become cells of a closure, which the caller fills and reads. It takes `_at_`, the number of the await
to go on from, or 0. Until that await is reached, statements are passed over and each branch that leads to it is taken.
"""

import ast
import copy
from collections.abc import Collection
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType
from typing import Any

from engine.ecs.compiled import portable, source
from engine.errors import EngineError
from engine.scripts import syntax
from engine.scripts.flattening import Block, Flattener
from engine.scripts.liveness import live_after_awaits
from engine.scripts.places import mark, marks_of_awaits
from engine.scripts.syntax import RefusedError, assign, awaits_in, call, is_among, located, negated, read

ORIGIN = "_made_in_script"  # the attribute by which a function that a script has defined is known


@dataclass(frozen=True)
class Place:
    """One await."""

    number: int  # from 1
    line: int
    text: str
    marks: tuple[str, ...]
    live: tuple[str, ...]  # the variables that may be read after it


@dataclass(frozen=True)
class InnerFunction:
    """A lambda or a function that a script defines."""

    script: str
    tree: ast.FunctionDef | ast.Lambda
    marks: tuple[str, ...]  # the surest first


class Translation:
    def __init__(self, function: FunctionType, name: str) -> None:
        self.original = function.__code__
        self.inner: list[InnerFunction] = []
        self._globals = function.__globals__
        self._inner_codes: dict[tuple[int, frozenset[str]], CodeType] = {}
        self._function, self._name = function, name
        if (tree := source.tree_of(function)) is None:
            raise EngineError(f"the script {function.__name__} needs its source: put it in a file or a notebook's cell")
        try:
            self._translate(copy.deepcopy(tree))
        except RefusedError as error:
            raise EngineError(f"{self.original.co_filename}:{error.line}: {error}") from None
        helpers = {"_iter_": iter, "_next_": next, "_no_more_": object(), "_made_": self._made, "_idle_": _check_idle}
        self.outer_cells = portable.HELPERS | {name: CellType(helper) for name, helper in helpers.items()}
        self.outer_cells |= dict(zip(self.original.co_freevars, function.__closure__ or ()))
        self._code = self._compiled(self._tree, self.variables)

    def _translate(self, tree: ast.FunctionDef) -> None:
        for node in (one for statement in tree.body for one in syntax.own_nodes(statement)):
            if isinstance(node, ast.AsyncFor | ast.AsyncWith):
                raise RefusedError(node, "a script has no `async for` or `async with`")
            if isinstance(node, ast.comprehension) and node.is_async:
                raise RefusedError(node.iter, "a script has no `async for`")
        marks = marks_of_awaits(tree)
        texts = {node: syntax.text_of(node.value) for node in marks}
        own = {*self.original.co_varnames, *self.original.co_cellvars}
        flattener = Flattener(own)
        body = flattener.block([_Preparer().visit(statement) for statement in tree.body])
        self.variables, self.words_for = sorted(own | flattener.added.keys()), flattener.added
        live = live_after_awaits(body)
        self._numbers = {node: number for number, node in enumerate(marks, 1)}
        self.places = [
            Place(number, node.lineno, texts[node], marks[node], tuple(sorted(live[node].intersection(self.variables))))
            for node, number in self._numbers.items()
        ]
        marker = _Marker(self, marks)
        body = self._enterable([marker.visit(statement) for statement in body])
        self._tree = ast.parse("def script(_at_, _step_): pass").body[0]
        vars(self._tree).update(body=[ast.Nonlocal(self.variables), *body] if self.variables else body)
        located(ast.copy_location(self._tree, tree), tree)

    def _enterable(self, block: Block) -> Block:
        last = max((n for n, statement in enumerate(block) if awaits_in(statement)), default=-1)
        result = Block()
        for statement in block[: last + 1]:
            if numbers := self._within(statement):
                inner = self._entered(statement)
                test = ast.BoolOp(ast.Or(), [negated(read("_at_")), is_among("_at_", numbers)])
                result.append(located(ast.If(test, inner, []), statement))
            else:
                result.append(located(ast.If(negated(read("_at_")), [statement], []), statement))
        return result + block[last + 1 :]

    def _within(self, *statements: ast.stmt) -> list[int]:
        return [self._numbers[node] for node in awaits_in(*statements)]

    def _entered(self, node: ast.stmt) -> Block:
        if isinstance(node, ast.Assign):
            assert isinstance(node.value, ast.Await)
            number = ast.Constant(self._numbers[node.value])
            pause = ast.Return(ast.Call(_of_step("pause"), [number, node.value.value], []))
            go_on = ast.Assign(node.targets, ast.Call(_of_step("outcome"), [], []))
            return [ast.If(negated(read("_at_")), [pause], []), assign("_at_", 0), go_on]
        if isinstance(node, ast.If):
            node.test = ast.IfExp(read("_at_"), is_among("_at_", self._within(*node.body)), node.test)
            node.orelse = self._enterable(node.orelse)
        if isinstance(node, ast.Try) and node.finalbody:
            node.finalbody = [ast.If(negated(_of_step("paused_at")), node.finalbody, [])]
        assert isinstance(node, ast.If | ast.While | ast.Try)
        node.body = self._enterable(node.body)
        return [node]

    def _compiled(self, tree: Any, variables: Collection[str]) -> CodeType:
        names = tuple({*variables, *self.outer_cells} - set(self.original.co_freevars))
        return source.code_of(portable.rewritten(tree, self._function, variables), self.original, names)

    def _made(self, number: int, function: Any = None) -> Any:
        """Note where a function comes from. With none, it gives a decorator that does."""
        if function is None:
            return lambda function: self._made(number, function)
        vars(function)[ORIGIN] = function.__code__, self.inner[number]
        portable.mark_as_copy(function)
        return function

    def function(self, cells: dict[str, CellType]) -> FunctionType:
        """The script, with these cells for its variables."""
        return self._with_cells(self._code, cells)

    def inner_function(self, number: int, cells: dict[str, CellType]) -> FunctionType:
        """One of `inner`, with these cells for the variables round it, and no defaults."""
        if (key := (number, frozenset(cells))) not in self._inner_codes:
            tree: Any = self.inner[number].tree
            if isinstance(tree, ast.Lambda):
                plain = ast.parse("def f(): pass").body[0]
                vars(plain).update(args=tree.args, body=[ast.Return(tree.body)])
                tree = located(ast.copy_location(plain, tree), tree)
            self._inner_codes[key] = self._compiled(tree, cells)
        return self._made(number, self._with_cells(self._inner_codes[key], cells))

    def _with_cells(self, code: CodeType, cells: dict[str, CellType]) -> FunctionType:
        closure = tuple([cells[name] if name in cells else self.outer_cells[name] for name in code.co_freevars])
        return FunctionType(code, self._globals, closure=closure)


def _of_step(name: str) -> ast.expr:
    return ast.Attribute(read("_step_"), name, ast.Load())


def _check_idle(result: object) -> None:
    """Of a call that is a statement of its own."""
    if hasattr(type(result), "__await__") and not getattr(result, "runs_unawaited", False):
        raise EngineError("this does nothing unless it is awaited; put `await` before it, or use world.start")


class _Preparer(ast.NodeTransformer):
    """A variable of a closure cannot be annotated."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        return node


class _Marker(ast.NodeTransformer):
    """Lists the functions that a script defines, has each noted as it is made, and has idle calls checked."""

    def __init__(self, translation: Translation, marks: dict[ast.Await, tuple[str, ...]]) -> None:
        self._translation = translation
        self._by_await = {
            node: tuple(mark(one, str(number)) for one in own)
            for awaited, own in marks.items()
            for number, node in enumerate(one for one in ast.walk(awaited) if isinstance(one, ast.Lambda))
        }

    def _listed(self, node: ast.FunctionDef | ast.Lambda, *marks: str) -> ast.expr:
        self.generic_visit(node)
        self._translation.inner.append(InnerFunction(self._translation._name, node, marks))
        return ast.Constant(len(self._translation.inner) - 1)

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        number = self._listed(node, mark(ast.unparse(node)), *self._by_await.get(node, ()))
        return located(call("_made_", number, node), node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        number = self._listed(node, mark(ast.unparse(node)), mark(node.name))
        node.decorator_list.append(located(call("_made_", number), node))
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.value, ast.Call):
            node.value = located(call("_idle_", node.value), node)
        return node
