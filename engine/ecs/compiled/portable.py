"""A system's function as Python runs it: a copy in which `math.sin`, `**` and their kin mean `math3d`'s.

The copy keeps the original's file and lines, for tracebacks, debuggers and coverage.
"""

import ast
import builtins
import copy
import functools
import math
import operator
import random
import sys
import sysconfig
from collections.abc import Callable, Collection
from pathlib import Path
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from engine import math3d
from engine.ecs.compiled import randomness, stand_ins
from engine.ecs.compiled.source import code_of, tree_of
from engine.ecs.views import note_slice
from engine.kernel.kernels import Kernel
from engine.kernel.store import BUILT

ELEMENTARY = "sin cos tan asin acos atan exp expm1 sinh cosh tanh log log2 log10 log1p cbrt atan2 hypot power".split()  # noqa: SIM905
_WHOLE, _REAL = (int, np.integer), (int, float, np.integer, np.floating)
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_packages = {"__main__"}  # those that have systems, which count as the maker's even when they are installed


def _as_in_math(ours: Callable[..., float], theirs: Callable[..., float]) -> Callable[..., float]:
    def function(*numbers: Any) -> float:
        result = float(ours(*map(float, numbers))) if all(isinstance(n, _REAL) for n in numbers) else math.nan
        return result if math.isfinite(result) else theirs(*numbers)  # which raises, if it should

    return function


def _as_in_numpy(ours: Callable[..., Any], theirs: Callable[..., Any]) -> Callable[..., Any]:
    """For real numbers. Its result has the type that numpy's would."""

    def function(*arrays: Any, **options: Any) -> Any:
        if options or len(arrays) != theirs.nin:  # type: ignore[attr-defined]
            return theirs(*arrays, **options)
        if all(type(one) is float for one in arrays):
            return np.float64(ours(*arrays))
        if any(np.asarray(one).dtype.kind not in "biuf" for one in arrays):
            return theirs(*arrays)
        kinds = [type(one) if type(one) in (int, float) else np.asarray(one).dtype for one in arrays]
        dtype = theirs.resolve_dtypes((*kinds, None))[-1]  # type: ignore[attr-defined]
        return np.asarray(ours(*arrays)).astype(dtype, copy=False)[()]

    return function


def log(x: float, base: float | None = None) -> float:
    return math3d.log(x) if base is None else math3d.log(x) / math3d.log(base)


def hypot(*sides: float) -> float:
    return math3d.hypot(sides[0], sides[1]) if len(sides) == 2 else math3d.length(sides)


def dist(a: Any, b: Any) -> float:
    return math3d.length(np.asarray(a, dtype=float) - np.asarray(b, dtype=float))


def _quick_dist(a: Any, b: Any) -> float:
    """The same bits, without numpy's fixed costs."""
    a = a.tolist() if type(a) is np.ndarray else a
    b = b.tolist() if type(b) is np.ndarray else b
    square = 0.0
    for first, second in zip(a, b, strict=True):
        side = float(first) - float(second)
        square += side * side
    return math.sqrt(square)


def total(values: Any, start: Any = 0) -> Any:
    """`sum`, as it was before Python 3.12 began to round otherwise."""
    return functools.reduce(operator.add, values, start)


def _any_numpys(a: Any, b: Any) -> bool:
    return isinstance(a, np.generic) or isinstance(b, np.generic)


def power(a: Any, b: Any) -> Any:
    if isinstance(a, _REAL) and isinstance(b, _REAL):
        whole = isinstance(a, _WHOLE) and isinstance(b, _WHOLE) and b >= 0
        result = math.nan if whole else math3d.power(float(a), float(b))
        if not math.isfinite(result) or (isinstance(a, _WHOLE) and isinstance(b, _WHOLE) and _any_numpys(a, b)):
            return a**b
        return np.result_type(a, b).type(result) if _any_numpys(a, b) else result
    of_arrays = all(isinstance(one, (*_REAL, np.ndarray)) for one in (a, b))
    return math3d.power(a, b) if of_arrays and np.result_type(a, b) == np.float64 else a**b


class _Exponent:
    """The right side of `**=`."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __rpow__(self, base: Any) -> Any:
        return power(base, self.value)

    def __array_ufunc__(self, _: Any, __: str, base: Any, ___: Any, out: Any = None) -> Any:
        if out is None:
            return power(base, self.value)
        np.copyto(out[0], power(base, self.value))
        return out[0]


def _are_vectors(*values: Any) -> bool:
    return all(np.ndim(value) == 1 for value in values) and np.result_type(*map(np.asarray, values)) == np.float64


def _dot(theirs: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b, *rest: math3d.dot(a, b) if not rest and _are_vectors(a, b) else theirs(a, b, *rest)


def _norm(v: Any, *rest: Any, **options: Any) -> Any:
    return np.linalg.norm(v, *rest, **options) if rest or options or np.ndim(v) != 1 else math3d.length(v)


def _type(*arguments: Any, **keywords: Any) -> Any:
    """A component's is the class that was declared for it."""
    cls = type(*arguments, **keywords)
    return getattr(cls, "_declared_type", cls) if len(arguments) == 1 else cls


_OF_MATH: dict[str, Any] = {name: getattr(math3d, name) for name in ELEMENTARY[:-1]} | {
    "pow": math3d.power,
    "log": log,
    "hypot": hypot,
}
# For the compiler: what each function that is not portable means in a system.
MEANINGS: dict[Any, Callable[..., Any]] = {
    **{getattr(math, name): ours for name, ours in _OF_MATH.items()},
    **{getattr(np, name): getattr(math3d, name) for name in ELEMENTARY[:-1]},
    math.dist: dist, np.power: power, pow: power, np.dot: math3d.dot, np.linalg.norm: math3d.length,
}  # fmt: skip
# The same for Python, which also meets the arguments that the compiler leaves to it.
_STAND_INS: dict[int, Callable[..., Any]] = {
    **{id(getattr(math, name)): _as_in_math(ours, getattr(math, name)) for name, ours in _OF_MATH.items()},
    **{id(getattr(np, name)): _as_in_numpy(getattr(math3d, name), getattr(np, name)) for name in ELEMENTARY[:-1]},
    id(math.dist): _quick_dist,
    id(type): _type,
    id(np.power): _as_in_numpy(lambda a, b: power(np.asarray(a)[()], np.asarray(b)[()]), np.power),
    id(pow): lambda a, b, *modulus: pow(a, b, *modulus) if modulus else power(a, b),
    id(sum): total,
    id(np.dot): _dot(np.dot),
    id(np.linalg.norm): _norm,
}


_answers: dict[Any, Any] = {}  # what `stand_in` has given for functions that last
_originals: dict[int, Any] = {}  # by the id() of each stand-in


def stand_in(function: Any) -> Any:
    """What a portable copy calls in its place."""
    if type(function) is FunctionType and is_makers(function):
        return twin_of(function)
    owner = getattr(function, "__self__", None)
    if type(owner) is np.random.Generator:
        return functools.partial(math3d.normal, owner) if function.__name__ == "normal" else function
    if type(owner) is np.ndarray:
        return functools.partial(_STAND_INS[id(np.dot)], owner) if function.__name__ == "dot" else function
    if type(function) is MethodType and not randomness.is_shared_generator(owner):
        own = stand_in(function.__func__)
        return function if own is function.__func__ else MethodType(own, owner)
    lasts = isinstance(function, _LASTING) and "<" not in getattr(function, "__qualname__", "")
    if not lasts and not randomness.is_shared_generator(owner) and id(function) not in _STAND_INS:
        return function
    if function not in _answers:
        found = _STAND_INS.get(id(function)) or randomness.stand_in(function) or function
        if getattr(function, "__module__", "") == "math" and function.__name__ in _OF_MATH:
            found = stand_ins.quick_elementary(function.__name__.replace("pow", "power"), found, takes_numpys=True)
        if owner is not None and found is function and not isinstance(owner, ModuleType):
            return function
        _answers[function] = found
        if found is not function:
            _originals[id(found)] = function
    return _answers[function]


def original_of(function: Any) -> Any:
    """That for which it stands in, if any."""
    return _originals.get(id(function))


_LASTING = (FunctionType, BuiltinFunctionType, np.ufunc, type(np.clip), Kernel)
HELPERS = {
    "_callee_": CellType(),
    "_power_": CellType(),
    "_exponent_": CellType(_Exponent),
    "_matmul_": CellType(_dot(operator.matmul)),
    "_sliced_": CellType(note_slice),
}


@functools.cache
def _load_helpers() -> None:
    owners = np.ndarray, np.random.Generator, np.random.RandomState, random.Random
    HELPERS["_callee_"].cell_contents = stand_ins.quick_callee(stand_in, _answers, owners)
    HELPERS["_power_"].cell_contents = stand_ins.quick_elementary("power", power, takes_numpys=False)


def _call(helper: str, *arguments: ast.expr) -> ast.expr:
    call = ast.copy_location(ast.Call(ast.Name(helper, ast.Load()), list(arguments), []), arguments[0])
    return ast.fix_missing_locations(call)


class _Rewriter(ast.NodeTransformer):
    """`plain` are names that surely mean built-in functions with no stand-in."""

    def __init__(self, plain: set[str]) -> None:
        self._plain = plain

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if getattr(node.func, "id", "") not in self._plain:
            node.func = _call("_callee_", node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        helper = {ast.Pow: "_power_", ast.MatMult: "_matmul_"}.get(type(node.op))
        return ast.copy_location(_call(helper, node.left, node.right), node) if helper else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        node.value = _call("_exponent_", node.value) if isinstance(node.op, ast.Pow) else node.value
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        is_slice = any(isinstance(part, ast.Slice) for part in ast.walk(node.slice))
        return _call("_sliced_", node) if is_slice and isinstance(node.ctx, ast.Load) else node


def rewritten(tree: ast.FunctionDef, function: FunctionType, outer: Collection[str] = ()) -> ast.FunctionDef:
    """The tree of the copy, which takes `HELPERS` from its closure, and any `outer` variables."""
    _load_helpers()
    own = {getattr(node, "arg", None) or getattr(node, "name", None) for node in ast.walk(tree)}
    own |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    hidden = own | function.__globals__.keys() | {*function.__code__.co_freevars, *outer}
    plain = {name for name, thing in vars(builtins).items() if id(thing) not in _STAND_INS and name not in hidden}
    return _Rewriter(plain).visit(copy.deepcopy(tree))


def note_system(function: FunctionType) -> None:
    _packages.add((function.__module__ or "").partition(".")[0])
    is_makers_file.cache_clear()
    for known in [one for one, found in _answers.items() if found is one]:  # some may now count as the maker's
        del _answers[known]


def is_engines(function: FunctionType) -> bool:
    return (function.__module__ or "").startswith("engine.")


@functools.cache
def is_makers_file(module: str, file: str) -> bool:
    """Whether it is a game's own code, and not a library's. The engine's is portable as it stands."""
    package = module.partition(".")[0]
    is_library = package in sys.stdlib_module_names or file.startswith(_LIBRARIES)
    if BUILT:  # a built game has the source of its own code only
        is_library = not (file.startswith(str(BUILT)) and Path(file).is_file())
    return package != "engine" and (package in _packages or not is_library)


def is_makers(function: FunctionType) -> bool:
    return is_makers_file(function.__module__ or "", function.__code__.co_filename)


def mark_as_copy(function: Any) -> None:
    """So that live code leaves it alone, and no copy is made of it in turn."""
    vars(function)["_portable"] = function.__code__, function


def is_twin(function: FunctionType) -> bool:
    return vars(function).get("_portable", (None, None))[1] is function


_codes: dict[tuple[str, CodeType], CodeType | None] = {}


def twin_of(function: FunctionType) -> FunctionType:
    """The copy. A function without source is its own."""
    original = function.__code__
    kept = vars(function).get("_portable")
    if kept and kept[0] is original:  # a decorator may have copied another function's attributes
        return kept[1]
    if (key := (original.co_filename, original)) not in _codes:
        tree = tree_of(function)
        _codes[key] = code_of(rewritten(tree, function), original, tuple(HELPERS)) if tree else None
    if (code := _codes[key]) is None:
        return function
    cells = HELPERS | dict(zip(original.co_freevars, function.__closure__ or ()))
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    vars(function)["_portable"] = original, twin
    mark_as_copy(twin)
    return twin
