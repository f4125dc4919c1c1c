"""Lists the supported names, and finds the words that describe each in the source."""

import ast
import importlib
import inspect
import io
import pkgutil
import tokenize
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

import engine

_DIRECTIVES = ("# type:", "# noqa", "# fmt:", "# portable:")


def modules() -> list[ModuleType]:
    """Those that have an `__all__` in their source."""
    root = engine.__path__[0]
    names = ["engine", *(found.name for found in pkgutil.walk_packages([root], "engine."))]
    return [importlib.import_module(name) for name in names if "\n__all__ = " in _source(name)]


def members(cls: type) -> Iterator[str]:
    """The public methods and properties that the engine gave a class."""
    fields = getattr(cls, "__dataclass_fields__", ())
    for base in cls.__mro__:
        if base.__module__.startswith("engine"):
            for name, member in vars(base).items():
                public = not name.startswith("_") and name not in fields
                if public and (inspect.isroutine(member) or isinstance(member, property)):
                    yield name


def description(module: str, name: str) -> str:
    """The docstring of a module's name. For a constant or a type alias, it is the comment beside or above it."""
    for node in _top_level(ast.parse(_source(module))):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("engine"):
            for alias in node.names:
                if (alias.asname or alias.name) == name and node.module != module:
                    return description(node.module, alias.name)
    thing = getattr(importlib.import_module(module), name)
    own = inspect.isclass(thing) or inspect.isroutine(getattr(thing, "py_func", thing)) or inspect.ismodule(thing)
    if comment := _comments(_source(module)).get(name):
        return comment
    text = (thing.__doc__ or "") if own and not hasattr(thing, "__origin__") else ""
    return "" if text.startswith(name + "(") else inspect.cleandoc(text)  # a dataclass makes one up


def _top_level(module: ast.Module) -> list[ast.stmt]:
    """With what is under `if TYPE_CHECKING`, where a package lists the names that it imports late."""
    return [inner for node in module.body for inner in (node.body if isinstance(node, ast.If) else [node])]


def field_description(cls: type, name: str) -> str:
    """The comment beside, or else above, an attribute of a class."""
    for base in cls.__mro__:
        if base.__module__.startswith("engine") and (
            found := _comments(_source(base.__module__), base.__name__).get(name)
        ):
            return found
    return ""


def described_attributes(cls: type) -> Iterator[str]:
    """The public ones that have a comment."""
    for base in cls.__mro__:
        if base.__module__.startswith("engine"):
            comments = _comments(_source(base.__module__), base.__name__)
            yield from (name for name, words in comments.items() if words and name.isidentifier() and name[0] != "_")


@cache
def _source(module: str) -> str:
    path = engine.__path__[0] + module.removeprefix("engine").replace(".", "/")
    return (Path(path, "__init__.py") if Path(path).is_dir() else Path(path + ".py")).read_text("utf-8")


@cache
def _comments(source: str, cls: str = "") -> dict[str, str]:
    """By the name that is assigned, at the top of the source or anywhere in one of its classes."""
    tokens = [one for one in tokenize.generate_tokens(io.StringIO(source).readline) if one.type == tokenize.COMMENT]
    beside = {one.start[0]: one.string.lstrip("# ") for one in tokens if not one.string.startswith(_DIRECTIVES)}
    alone = {one.start[0] for one in tokens if one.line.lstrip().startswith("#")}
    nodes: list[ast.AST] = [*ast.parse(source).body]
    if cls:
        nodes = [
            inner
            for node in nodes
            if isinstance(node, ast.ClassDef) and node.name == cls
            for inner in _attributes(node)
        ]
    found: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            first = node.lineno
            while first - 1 in alone and node.lineno not in beside:
                first -= 1
            text = " ".join(beside[line] for line in range(first, node.lineno + 1) if line in beside)
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            for one in target.elts if isinstance(target, ast.Tuple) else [target]:
                found.setdefault(ast.unparse(one).removeprefix("self."), text[:1].upper() + text[1:])
    return found


def _attributes(cls: ast.ClassDef) -> Iterator[ast.stmt]:
    """The statements of a class's body and of its `__init__`."""
    for node in cls.body:
        yield from node.body if isinstance(node, ast.FunctionDef) and node.name == "__init__" else [node]
