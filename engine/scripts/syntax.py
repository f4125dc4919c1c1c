"""Small questions about a script's syntax tree, and ways to write new parts of it."""

import ast
import re
from collections.abc import Iterator
from typing import TypeVar

N = TypeVar("N", bound=ast.AST)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class RefusedError(Exception):
    """A script holds something that cannot wait."""

    def __init__(self, node: ast.stmt | ast.expr, words: str) -> None:
        super().__init__(words)
        self.line = node.lineno


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """It and all within it, in the order of the source, but for the insides of functions and classes."""
    yield node
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        for child in ast.iter_child_nodes(node):
            yield from own_nodes(child)


def awaits_in(*nodes: ast.AST | None) -> list[ast.Await]:
    return [one for node in nodes if node for one in own_nodes(node) if isinstance(one, ast.Await)]


def names_read(node: ast.AST | None) -> set[str]:
    """Those of the function round it that it may read, now or in a function that it defines."""
    if node is None:
        return set()
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return {node.target.id} | names_read(node.value)
    if isinstance(node, ast.Nonlocal):
        return set(node.names)
    found = set[str]().union(*map(names_read, ast.iter_child_nodes(node)))
    if isinstance(node, COMPREHENSIONS):
        own = names_written(*(loop.target for loop in node.generators))
        return found - own | names_read(node.generators[0].iter)
    if isinstance(node, FUNCTIONS):
        body = node.body if isinstance(node.body, list) else [node.body]
        own = {one.arg for one in ast.walk(node.args) if isinstance(one, ast.arg)} | names_written(*body)
        shared = {name for one in ast.walk(node) if isinstance(one, ast.Nonlocal) for name in one.names}
        return found - (own - shared) | names_read(node.args)
    return found


def names_written(*nodes: ast.AST) -> set[str]:
    names = (one for node in nodes for one in own_nodes(node) if isinstance(one, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def text_of(node: ast.AST) -> str:
    """Its first line."""
    return ast.unparse(node).partition("\n")[0]


def essence(text: str) -> str:
    """Without the spaces, quotation marks and brackets in which Pythons differ."""
    return re.sub(r"""[\s'"\\()]""", "", text)


def located(new: N, old: ast.AST) -> N:
    """Each part that has no place takes that of `old`, so that errors point at the maker's line."""
    for node in ast.walk(new):
        if "lineno" in node._attributes and not hasattr(node, "lineno"):
            ast.copy_location(node, old)
    return new


def read(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def assign(name: str, value: ast.expr | int | None) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value if isinstance(value, ast.expr) else ast.Constant(value))


def call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(read(name), list(arguments), [])


def negated(test: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), test)


def is_among(name: str, numbers: list[int]) -> ast.expr:
    return ast.Compare(read(name), [ast.In()], [ast.Tuple([ast.Constant(n) for n in numbers], ast.Load())])
