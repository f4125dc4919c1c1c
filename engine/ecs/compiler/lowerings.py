"""The table from each of Python's constructs to the method that compiles it."""

import ast
from collections.abc import Callable
from typing import Any, TypeVar

from engine.ecs.compiler.values import Unsupported

F = TypeVar("F", bound=Callable[..., Any])
LOWERINGS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {}


def lowers(*constructs: type[ast.AST]) -> Callable[[F], F]:
    def enter(method: F) -> F:
        LOWERINGS.update(dict.fromkeys(constructs, method))
        return method

    return enter


def unsupported(node: ast.AST) -> Unsupported:
    words = ast.unparse(node).splitlines()[0]
    return Unsupported(f"`{words if len(words) < 50 else words[:47] + '...'}` cannot be compiled; spell it out")
