"""Digests of the code that a game's simulation can reach, by the names of its functions, classes and constants.

They are of syntax trees, so comments, layout and Python's version make no difference. The walk starts at the methods
that set a round up, and follows each name into the game's own modules. That leaves out its HUD, its menus and its bot.
"""

import ast
import functools
import hashlib
import importlib.util
import inspect
import linecache
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import FunctionType, ModuleType

from engine.ecs.compiled.portable import is_makers_file
from engine.ecs.functions import FunctionSystem
from engine.runner import GameLogic

_SIMULATION = ("load", "setup", "setup_saved", "plugins", "systems")
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def _spelt(node: object) -> str:
    """Less docstrings, and less the empty fields and pieces of text that some versions of Python add."""
    if isinstance(node, list):
        return "[" + ",".join(_spelt(one) for one in node if not _says_nothing(one)) + "]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [(name, value) for name, value in ast.iter_fields(node) if value is not None and value != []]
    if isinstance(node, ast.JoinedStr):
        fields = [("values", [one for one in node.values if not (isinstance(one, ast.Constant) and one.value == "")])]
    return f"{type(node).__name__}({','.join(f'{name}={_spelt(value)}' for name, value in fields)})"


def _says_nothing(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


class _Source:
    """One module's syntax tree. It is empty if the source cannot be had."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module
        tree = ast.parse("".join(linecache.getlines(vars(module).get("__file__") or "", vars(module))))
        self.at_line: dict[int, list[ast.AST]] = defaultdict(list)  # functions, by the line on which their code starts
        self.classes: dict[str, list[ast.AST]] = defaultdict(list)  # by qualified name
        self.bindings: dict[str, list[ast.stmt]] = defaultdict(list)  # the statements at the top that set each name
        self._index(tree, "")
        for statement in tree.body:
            if not isinstance(statement, _Definition):
                for name in _names_set_by(statement):
                    self.bindings[name].append(statement)

    def _index(self, node: ast.AST, prefix: str) -> None:
        for child in ast.iter_child_nodes(node):
            inner = prefix
            if isinstance(child, ast.ClassDef):
                self.classes[prefix + child.name].append(child)
                inner = f"{prefix}{child.name}."
            elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
                self.at_line[min(one.lineno for one in (child, *child.decorator_list))].append(child)
                inner = f"{prefix}{child.name}.<locals>."
            elif isinstance(child, ast.Lambda):
                self.at_line[child.lineno].append(child)
            self._index(child, inner)


def _names_set_by(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and isinstance(node.value, ast.Name):
            yield node.value.id


@functools.cache
def _source_of(module: ModuleType) -> _Source:
    return _Source(module)


def _is_makers(module: ModuleType | None) -> bool:
    return module is not None and is_makers_file(module.__name__, vars(module).get("__file__") or "")


class ReachedCode:
    """`digests` are of the game's own code. `others` are the classes and functions of libraries that it names."""

    def __init__(self, game: GameLogic) -> None:
        self.others: set[object] = set()
        self._texts: dict[str, set[str]] = defaultdict(set)
        self._seen: set[object] = set()
        self._pending: list[tuple[str, ast.AST, ModuleType, Mapping[str, object]]] = []
        self._classes = [cls for cls in type(game).__mro__ if _is_makers(sys.modules.get(cls.__module__))]
        self._shell = {name for cls in type(game).__mro__ if cls not in self._classes for name in vars(cls)}
        self._shell -= set(_SIMULATION)
        for name in _SIMULATION:
            self._reach_member(name)
        self._reach(type(game.options))
        while self._pending:
            self._read(*self._pending.pop())
        self.digests = {
            name: hashlib.sha256("".join(sorted(texts)).encode()).digest()[:8] for name, texts in self._texts.items()
        }

    def _reach_member(self, name: str) -> None:
        """One of the game's own methods or constants, in each of its classes."""
        if name in self._shell or name in self._seen:
            return
        self._seen.add(name)
        for member in (vars(cls)[name] for cls in self._classes if name in vars(cls)):
            if isinstance(member, int | float | str | tuple):
                self._texts[f"the game's {name}"].add(_constant(member))
            else:
                self._reach(member, f"the game's {name}")

    def _reach(self, thing: object, label: str = "") -> bool:
        """Says whether it is a function or a class."""
        thing = _unwrapped(thing)
        if not isinstance(thing, FunctionType | type):
            return False
        module = sys.modules.get(thing.__module__)
        if module is None or not _is_makers(module):
            self.others.add(thing)
        elif thing not in self._seen and thing not in self._classes:
            self._seen.add(thing)
            source, label = _source_of(module), label or thing.__name__
            self._texts[label].add("")  # so that it counts even with no source
            if isinstance(thing, type):
                self._pending += [(label, node, module, {}) for node in source.classes[thing.__qualname__]]
                for base in thing.__bases__:
                    self._reach(base)
            else:
                enclosed = _enclosed_by(thing)
                self._pending += [
                    (label, one, module, enclosed) for one in source.at_line[thing.__code__.co_firstlineno]
                ]
        return True

    def _reach_global(self, module: ModuleType, name: str) -> None:
        """A constant goes by the statements that set it, since its value may be a cache or this machine's path."""
        if (module, name) in self._seen or name not in vars(module):
            return
        self._seen.add((module, name))
        if self._reach(vars(module)[name]) or isinstance(vars(module)[name], ModuleType):
            return
        for statement in _source_of(module).bindings[name]:
            if isinstance(statement, ast.ImportFrom):
                written = "." * statement.level + (statement.module or "")
                origin = sys.modules.get(importlib.util.resolve_name(written, module.__package__))
                alias = next(one for one in statement.names if (one.asname or one.name) == name)
                if origin and _is_makers(origin):
                    self._reach_global(origin, alias.name)
            else:
                self._pending.append((name, statement, module, {}))

    def _read(self, label: str, tree: ast.AST, module: ModuleType, enclosed: Mapping[str, object]) -> None:
        self._texts[label].add(_spelt(tree))
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and not self._reach(enclosed.get(node.id)):
                self._reach_global(module, node.id)
            elif isinstance(node, ast.Attribute):
                self._reach_attribute(node, module, in_the_game=label.startswith("the game's"))
            elif isinstance(node, ast.ImportFrom) and node.module and _is_beside(node.module, module):
                for alias in node.names:  # which a function imports late
                    self._reach_global(importlib.import_module(node.module), alias.name)

    def _reach_attribute(self, node: ast.Attribute, module: ModuleType, *, in_the_game: bool) -> None:
        owner = _module_named(node.value, module)
        if isinstance(owner, ModuleType) and _is_makers(owner):
            self._reach_global(owner, node.attr)
        elif isinstance(owner, ModuleType):
            self._reach(vars(owner).get(node.attr))
        elif ast.unparse(node.value) in ("self" if in_the_game else "game", "self.game"):
            self._reach_member(node.attr)


def _is_beside(name: str, module: ModuleType) -> bool:
    return name.partition(".")[0] == module.__name__.partition(".")[0]


def _constant(value: object) -> str:
    """Whatever is not a plain number or text may be spelt differently in each process."""
    if isinstance(value, tuple):
        return f"({','.join(map(_constant, value))})"
    return ascii(value) if isinstance(value, int | float | str) else ""


def _module_named(node: ast.expr, module: ModuleType) -> object:
    if isinstance(node, ast.Name):
        return vars(module).get(node.id)
    if isinstance(node, ast.Attribute) and isinstance(owner := _module_named(node.value, module), ModuleType):
        return vars(owner).get(node.attr)
    return None


def _unwrapped(thing: object) -> object:
    """The function behind a system, a property, a kernel or another decorator."""
    if isinstance(thing, FunctionSystem):
        return thing.function
    if isinstance(thing, property):
        return thing.fget
    if isinstance(thing, functools.cached_property):
        return thing.func
    return thing if isinstance(thing, type) or not callable(thing) else inspect.unwrap(thing)


def _enclosed_by(function: FunctionType) -> dict[str, object]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # it has yet to be set
            found[name] = cell.cell_contents
    return found
