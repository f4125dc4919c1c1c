"""Names the calls in a game's source that could make two machines simulate it differently."""

import ast
from collections.abc import Iterator
from pathlib import Path

from engine.ecs.compiled.portable import ELEMENTARY
from engine.errors import EngineError

IGNORE_LINE, IGNORE_FILE = "# portable: ignore", "# portable: ignore file"
_NOT_OWN = (".", "venv", "_internal")  # how the names of such folders begin; the last is in a build
_SPELLINGS = {name: name for name in ELEMENTARY} | {"pow": "power", "exp2": "power", "dist": "length"}
_SPELLINGS |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2")}
_PRODUCTS = ("dot", "vecdot", "vdot", "inner", "matmul", "einsum", "tensordot")
_OTHERS = (
    "erf", "erfc", "gamma", "lgamma", "asinh", "acosh", "atanh", "arcsinh", "arccosh", "arctanh", "sinc", "angle",
    "geomspace", "logspace", "logaddexp", "polyfit", "convolve", "correlate", "cov", "corrcoef",
)  # fmt: skip
_DRAWS = ("standard_normal", "exponential", "lognormal", "gamma", "beta", "poisson", "binomial", "laplace", "vonmises")
_WHOLE = ("len", "int", "bool", "count", "has", "alive", "isinstance", "any", "all")  # functions that give an int
_CLOCKS = ("time.time", "time.perf_counter", "time.monotonic", "datetime.datetime.now", "datetime.date.today")


def _dotted(node: ast.expr, imported: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value, imported)}.{node.attr}"
    return imported.get(node.id, node.id) if isinstance(node, ast.Name) else "?"


def _imports(tree: ast.Module) -> dict[str, str]:
    found: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found |= {one.asname: one.name for one in node.names if one.asname}
        elif isinstance(node, ast.ImportFrom):
            found |= {one.asname or one.name: f"{node.module}.{one.name}" for one in node.names}
    return found


def _adds_whole_numbers(values: ast.expr) -> bool:
    """Whether that is plain from how the argument of `sum` is written."""
    if isinstance(values, ast.GeneratorExp | ast.ListComp):
        return _is_whole(values.elt)
    return isinstance(values, ast.Call) and ast.unparse(values).startswith(tuple(f"map({name}," for name in _WHOLE))


def _is_whole(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2] in _WHOLE
    if isinstance(node, ast.BinOp):
        shifts = isinstance(node.op, ast.LShift | ast.RShift | ast.BitAnd | ast.BitOr)
        return shifts or (not isinstance(node.op, ast.Div | ast.Pow) and _is_whole(node.left) and _is_whole(node.right))
    if isinstance(node, ast.BoolOp):
        return all(map(_is_whole, node.values))
    if isinstance(node, ast.IfExp):
        return _is_whole(node.body) and _is_whole(node.orelse)
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not) or _is_whole(node.operand)
    return isinstance(node, ast.Compare) or (isinstance(node, ast.Constant) and isinstance(node.value, int))


def _advice(call: ast.Call, name: str) -> tuple[str, bool] | None:
    """What to do in place of a call, and whether a `@system` does that by itself."""
    owner, _, last = name.rpartition(".")
    keywords = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    if owner.startswith("engine"):
        return None
    if (owner in ("math", "numpy") and last in _SPELLINGS) or (name == "pow" and len(call.args) == 2):
        return f"use math3d.{_SPELLINGS[last]}", last != "exp2"
    if name == "sum" and call.args and not _adds_whole_numbers(call.args[0]):
        return "use math.fsum, since Python 3.12 changed how floats are added", True
    if name in ("math.sumprod", "statistics.fmean", "statistics.correlation", "statistics.covariance"):
        return "use math.fsum", False
    if (owner == "numpy" and last in _PRODUCTS) or (owner and last == "dot"):
        return "use math3d.dot", last == "dot"
    if name == "numpy.linalg.norm":
        return None if "axis" in keywords or len(call.args) > 2 else ("use math3d.length", True)
    if owner in ("numpy.linalg", "numpy.fft") or (owner in ("math", "numpy") and last in _OTHERS):
        return "build it from math3d's functions", False
    if last == "argpartition" or (last == "argsort" and keywords.get("kind") not in ("'stable'", "'mergesort'")):
        return 'use argsort with kind="stable"', False
    if owner == "random" or (
        owner == "numpy.random" and (last.islower() and not (last == "default_rng" and call.args))
    ):
        return "draw from world.rng", last != "default_rng" and last != "seed"
    if owner.endswith("rng") and last in ("normal", *_DRAWS):
        return "use math3d.normal, or build it from rng.random", last == "normal"
    return ("use world.time", False) if name in _CLOCKS else None


class _Checker(ast.NodeVisitor):
    def __init__(self, tree: ast.Module) -> None:
        self.imported, self.found = _imports(tree), list[tuple[int, str]]()
        self.in_systems = self._only_in_systems(tree)
        self.context = ""  # "system" or "kernel"

    def _is_marked(self, node: ast.FunctionDef, decorator: str) -> bool:
        marks = [_dotted(getattr(mark, "func", mark), self.imported) for mark in node.decorator_list]
        return any(mark.startswith("engine") and mark.endswith(f".{decorator}") for mark in marks)

    def _only_in_systems(self, tree: ast.Module) -> set[ast.FunctionDef]:
        """The systems, and the functions that nothing else in the file uses."""
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        found = {node for node in functions if self._is_marked(node, "system")}
        uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        while True:
            inside = {inner for node in found for inner in ast.walk(node)}
            names = {use.id for use in uses if use in inside} - {use.id for use in uses if use not in inside}
            if not (helpers := {node for node in functions if node.name in names} - found):
                return found
            found |= helpers

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        if not any(argument.arg == "canvas" for argument in node.args.args):  # what draws is not simulation
            outer = self.context
            self.context = (
                "system" if node in self.in_systems else "kernel" if self._is_marked(node, "kernel") else outer
            )
            self.generic_visit(node)
            self.context = outer

    def visit_Call(self, node: ast.Call) -> None:
        found = _advice(node, _dotted(node.func, self.imported))
        if found and not (found[1] and self.context == "system"):
            self.found.append((node.lineno, f"{ast.unparse(node.func)[-40:]} can differ between runs; {found[0]}"))
        self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> None:
        self._operator(node, node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._operator(node, node.target, node.value)

    def _operator(self, node: ast.BinOp | ast.AugAssign, left: ast.expr, right: ast.expr) -> None:
        if isinstance(node.op, ast.MatMult) and self.context != "system":
            self.found.append((node.lineno, "@ can differ between runs; use math3d.dot"))
        if isinstance(node.op, ast.Pow) and self.context != "system":
            base, exponent = (ast.unparse(side).strip("-") for side in (left, right))
            exact = exponent.isdigit() and (self.context == "kernel" or base.isdigit() or base == "2.0")
            if not exact and base not in ("1", "2"):
                self.found.append((node.lineno, "** can differ between runs; multiply, or use math3d.power"))
        self.generic_visit(node)


def unportable(paths: list[Path]) -> Iterator[str]:
    """A line for each such call in these files, and in those under these folders other than tests."""
    for path in paths:
        inside = [file for file in sorted(path.rglob("*.py")) if not file.name.startswith("test_")]
        own = [file for file in inside if not any(part.startswith(_NOT_OWN) for part in file.relative_to(path).parts)]
        if path.is_dir() and not own:
            raise EngineError(f"{path}: there are no Python files in it")
        for file in own if path.is_dir() else [path]:
            yield from _unportable_in(file)


def _unportable_in(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(data := file.read_bytes())
    except SyntaxError as error:
        raise EngineError(f"{file}:{error.lineno}: {error.msg}") from None
    if IGNORE_FILE.encode() not in data:
        (checker := _Checker(tree)).visit(tree)
        for line, words in sorted(set(checker.found)):
            if IGNORE_LINE.encode() not in data.splitlines()[line - 1]:
                yield f"{file}:{line}: {words}"
