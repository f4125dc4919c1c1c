"""Swaps the functions of a maker's modules for their edited versions, in the running program.

A module is never run again as a whole, since a script's top level makes its app and its world. Functions and methods
get their new code in place, so every reference to them sees it.
"""

import ast
import contextlib
import copy
import gc
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from engine.ecs import switches
from engine.ecs.compiled import portable, source
from engine.errors import EngineError

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
Undo = list[Callable[[], object]]


class LiveCode:
    def __init__(self) -> None:
        self.modules: dict[Path, tuple[ModuleType, bytes]] = {}  # each with the source that it runs
        self._seen: set[str] = set()
        self._versions: list[Undo] = []  # how to take back each edit

    @property
    def edited(self) -> bool:
        """Whether there is an edit to take back."""
        return bool(self._versions)

    def find_modules(self) -> None:
        """Take note of any of the maker's that have been imported since the last call."""
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            file = getattr(module := sys.modules[name], "__dict__", {}).get("__file__") or ""
            if file.endswith(".py") and portable.is_makers_file(name, file):
                with contextlib.suppress(OSError):
                    self.modules[Path(file)] = module, Path(file).read_bytes()

    def reload(self, path: Path) -> list[int]:
        """Returns the changed lines that cannot take effect until the next start. After an error, nothing changes."""
        (module, old), undo = self.modules[path], Undo()
        undo.append(partial(self.modules.__setitem__, path, (module, old)))
        try:
            new = ast.parse(text := path.read_bytes(), str(path))
            functions = _functions_from(path)
            _swap_code(functions, compile(new, str(path), "exec", dont_inherit=True), undo)
            left = list(_Edit(module, path, functions, undo).apply(ast.parse(old).body, new.body, module))
        except Exception as error:
            _take_back(undo)
            raise EngineError(self.describe(error, path)) from None
        self.modules[path] = module, text
        self._versions.append(undo)
        switches.edition += 1
        return left

    def take_back(self) -> None:
        """Go back to the code as it was before the last edit."""
        _take_back(self._versions.pop())
        switches.edition += 1

    def describe(self, error: Exception, path: Path | None = None) -> str:
        """One line, which names the innermost of the maker's lines."""
        steps = [step for step in traceback.extract_tb(error.__traceback__) if Path(step.filename) in self.modules]
        place = f"{steps[-1].filename}:{steps[-1].lineno}: " if steps else f"{path}: " if path else ""
        if isinstance(error, SyntaxError):
            place = f"{error.filename}:{error.lineno}: "
        return f"{place}{type(error).__name__}: {getattr(error, 'msg', error)}; the old code runs on"


def _take_back(undo: Undo) -> None:
    for step in reversed(undo):
        step()


def _set(thing: object, name: str, value: object, undo: Undo) -> None:
    had = name in vars(thing) or isinstance(thing, FunctionType)
    old = vars(thing).get(name, getattr(thing, name, None))
    undo.append(partial(setattr, thing, name, old) if had else partial(delattr, thing, name))
    setattr(thing, name, value)


def _functions_from(path: Path) -> list[FunctionType]:
    gc.unfreeze()  # or the collector would not list what was loaded before play
    found = [thing for thing in gc.get_objects() if type(thing) is FunctionType]
    return [one for one in found if Path(one.__code__.co_filename) == path and not portable.is_twin(one)]


def _all_code(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _all_code(inner)


def _swap_code(functions: list[FunctionType], module: CodeType, undo: Undo) -> None:
    """By qualified name. Where several share one, as lambdas do, the nearest by line is taken to be the same."""
    for function in functions:
        old = function.__code__
        namesakes = [code for code in _all_code(module) if code.co_qualname == old.co_qualname]
        if len(namesakes) > 1:
            namesakes = [code for code in namesakes if code.co_freevars == old.co_freevars]
            namesakes = [code for code in namesakes if code.co_argcount == old.co_argcount]
        if new := min(namesakes, key=lambda code: abs(code.co_firstlineno - old.co_firstlineno), default=None):
            if new.co_freevars != old.co_freevars:
                raise ValueError(f"{old.co_qualname} now uses other variables from round it, which takes a new start")
            _set(function, "__code__", new, undo)
            source.tree_of(function)  # now, before its file changes again


class _Edit:
    """Runs those of a module's or a class's changed statements that only define things."""

    def __init__(self, module: ModuleType, path: Path, functions: list[FunctionType], undo: Undo) -> None:
        self.module = module
        self.path = path
        self.functions = functions
        self.undo = undo

    def apply(self, old: list[ast.stmt], new: list[ast.stmt], owner: Any) -> Iterator[int]:
        """Yields the lines of the others."""
        unchanged = {ast.dump(node) for node in old}
        defined = {node.name: node for node in old if isinstance(node, (*_FUNCTIONS, ast.ClassDef))}
        for node in new:
            before = defined.get(getattr(node, "name", ""))
            if ast.dump(node) in unchanged or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                continue
            if before and _heading(before) != _heading(node):
                yield node.lineno
            elif isinstance(node, ast.ClassDef) and before:
                yield from self.apply(before.body, node.body, getattr(owner, node.name))
            elif isinstance(node, _FUNCTIONS) and before:
                self._take_signature(node, owner)
            elif isinstance(node, _FUNCTIONS) or (owner is self.module and _only_defines(node)):
                for name, value in self._run(node).items():
                    _set(owner, name, value, self.undo)
            else:
                yield node.lineno

    def _run(self, node: ast.stmt) -> dict[str, Any]:
        futures = (
            [ast.parse("from __future__ import annotations").body[0]] if "annotations" in vars(self.module) else []
        )
        code = compile(ast.Module([*futures, node], []), str(self.path), "exec", dont_inherit=True)
        made: dict[str, Any] = {}
        exec(code, vars(self.module), made)
        return {name: value for name, value in made.items() if name != "__annotations__"}

    def _take_signature(self, node: ast.FunctionDef | ast.AsyncFunctionDef, owner: Any) -> None:
        qualname = node.name if owner is self.module else f"{owner.__qualname__}.{node.name}"
        (bare := copy.copy(node)).decorator_list = []
        model = self._run(bare)[node.name]
        for function in (one for one in self.functions if one.__code__.co_qualname == qualname):
            for name in ("__defaults__", "__kwdefaults__", "__annotations__"):
                _set(function, name, getattr(model, name), self.undo)


def _heading(node: ast.stmt) -> list[object]:
    parts = [part for name in ("decorator_list", "bases", "keywords") for part in getattr(node, name, [])]
    return [type(node), *map(ast.dump, parts)]


def _only_defines(node: ast.stmt) -> bool:
    """An import, a new class, or an assignment to constants in capitals."""
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef)
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    return all(isinstance(part, ast.Name) and part.id.isupper() for part in parts)
