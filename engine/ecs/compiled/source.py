"""Finds a function's syntax tree."""

import __future__

import ast
import copy
import dis
import functools
import inspect
import linecache
import sys
import tokenize
from types import CodeType, FunctionType
from typing import Any

_trees: dict[tuple[str, CodeType], ast.FunctionDef | None] = {}
_texts: dict[tuple[str, CodeType], list[str]] = {}


def note_text(function: FunctionType) -> list[str]:
    """The lines of its file. Call it early, and they are kept from before the file can change."""
    code = function.__code__
    if (key := (code.co_filename, code)) not in _texts:
        linecache.checkcache(code.co_filename)
        _texts[key] = linecache.getlines(code.co_filename, function.__globals__)
        if code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
            _texts[key] = sys.orig_argv[sys.orig_argv.index("-c") + 1].splitlines(keepends=True)
    return _texts[key]


def tree_of(function: FunctionType) -> ast.FunctionDef | None:
    """None if there is no source, or if the file has since been changed to say something else."""
    code = function.__code__
    if (key := (code.co_filename, code)) not in _trees:
        _trees[key] = _find(function)
    return _trees[key]


def code_of(tree: ast.FunctionDef, like: CodeType, more_names: tuple[str, ...] = ()) -> CodeType:
    """The tree compiled in place of `like`, to take its closure's names and these others from a closure."""
    module = ast.parse(f"def outer({', '.join(like.co_freevars + more_names)}): pass")
    outer = module.body[0]
    assert isinstance(outer, ast.FunctionDef)
    bare = copy.copy(tree)
    bare.decorator_list = []
    bare.name = "<function>"
    bare.lineno = like.co_firstlineno
    outer.body = [bare]
    flags = like.co_flags & __future__.annotations.compiler_flag
    code = compile(module, like.co_filename, "exec", flags, dont_inherit=True)
    for name in ("outer", "<function>"):
        code = next(inner for inner in code.co_consts if isinstance(inner, CodeType) and inner.co_name == name)
    return code.replace(co_name=like.co_name, co_qualname=like.co_qualname)


@functools.lru_cache(32)
def _functions_in(text: str) -> list[tuple[int, ast.FunctionDef]]:
    """Each with its first line, which is that of a decorator if it has one."""
    try:
        module = compile(text, "", "exec", ast.PyCF_ONLY_AST | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError):
        return []
    found: list[tuple[int, Any]] = []
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found.append((min([node.lineno, *(mark.lineno for mark in node.decorator_list)]), node))
        elif isinstance(node, ast.Lambda):
            plain = ast.parse("def f(): pass").body[0]
            vars(plain).update(name="<lambda>", args=node.args, body=[ast.copy_location(ast.Return(node.body), node)])
            assert isinstance(plain, ast.FunctionDef)
            found.append((node.lineno, ast.copy_location(plain, node)))
    return found


def _text_round(code: CodeType, lines: list[str]) -> str:
    """Only its own lines, in their places, since a whole file is slow to parse. A lambda may lie in any statement."""
    skipped = code.co_firstlineno - 1
    if code.co_name == "<lambda>" or not lines[skipped:]:
        return "".join(lines)
    try:
        own = inspect.getblock(lines[skipped:])
    except (SyntaxError, tokenize.TokenError):
        return ""
    if own[0][0].isspace():
        return "\n" * (skipped - 1) + "if True:\n" + "".join(own)
    return "\n" * skipped + "".join(own)


def _find(function: FunctionType) -> ast.FunctionDef | None:
    code = function.__code__
    for line, tree in _functions_in(_text_round(code, note_text(function))):
        if (line, tree.name) == (code.co_firstlineno, code.co_name):
            rewritten_by_pytest = "@pytest_ar" in code.co_names
            if rewritten_by_pytest or _essence(code_of(tree, code)) == _essence(code):
                return tree
    return None


def _essence(code: CodeType) -> list[object]:
    """Its bytecode, less what depends on the code round the function, such as how a module's function is called."""
    steps: list[object] = []
    for step in dis.get_instructions(code):
        if step.opname not in ("PUSH_NULL", "EXTENDED_ARG", "NOP"):
            plain = step.opcode not in dis.hasjrel and not isinstance(step.argval, CodeType)
            steps.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), repr(step.argval) if plain else None))
    return steps
