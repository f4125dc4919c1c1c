"""Runs a system's function as Python, for one row after another, nearly as fast as on plain objects.

It rewrites the portable copy so that `enemy.hp` is `hp_column[row]`, with no instance between. Whatever is unusual,
such as a value that a field would refuse, still goes to the component.
"""

import ast
import copy
import enum
import functools
import typing
from collections.abc import Callable, Iterable
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

from engine.ecs import fields, membership, views
from engine.ecs.compiled import portable, randomness
from engine.ecs.compiled.source import code_of, tree_of
from engine.ecs.parameters import Query
from engine.ecs.windows import has_own_setter

_NESTED = (
    ast.FunctionDef,
    ast.AsyncFunctionDef,
    ast.Lambda,
    ast.GeneratorExp,
    ast.ClassDef,
)  # which may outlive a turn
_TAKE_ANY_FLOAT = ("float", "int", "math")  # whose result is the same for one of Python's and one of numpy's
# How each kind of field is written to. FIELD is the component's own.
_STORES = {
    "float": "if _value_.__class__ in _floats_ and _value_ == _value_: CELL = _value_\nelse: FIELD = _value_",
    "finite": "if _value_.__class__ in _floats_ and _value_ - _value_ == 0: CELL = _value_\nelse: FIELD = _value_",
    "int": "if _value_.__class__ is _int_ and -2**63 <= _value_ < 2**63: CELL = _value_\nelse: FIELD = _value_",
    "bool": "if _value_ is True or _value_ is False: CELL = _value_\nelse: FIELD = _value_",
    "object": "if _value_.__class__ in _inert_: CELL = _value_\nelse: FIELD = _value_",
}


def _parsed(text: str, like: ast.AST, **parts: ast.expr) -> list[Any]:
    """Statements that stand at the place of `like`, with these expressions for their names in capitals."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id not in parts:
                return node
            part = copy.copy(parts[node.id])
            if hasattr(part, "ctx"):
                part.ctx = node.ctx
            return part

    module = ast.parse(text)
    for node in ast.walk(module):
        ast.copy_location(node, like)
    return Filler().visit(module).body


def _expression(text: str, like: ast.AST) -> Any:
    return _parsed(text, like)[0].value


class _Rewriter(ast.NodeTransformer):
    """`cells` gains the name of each thing that the new code reads, with its parameter, its field and its element."""

    def __init__(self, components: dict[str, type]) -> None:
        self.components = components
        self.cells: dict[str, tuple[str, str, int | None]] = {}
        self._as_floats: set[ast.AST] = set()

    def _place_of(self, node: ast.AST) -> tuple[str, str, int | None] | None:
        index = None
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant) and type(node.slice.value) is int:
            index = node.slice.value
            node = node.value
        if not (
            isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in self.components
        ):
            return None
        kind = fields.kinds(self.components[node.value.id]).get(node.attr)
        if kind is None or bool(kind.shape) != (index is not None) or (kind.shape and (index or 0) >= kind.shape[0]):
            return None
        return node.value.id, node.attr, index

    def _cell(self, place: tuple[str, str, int | None], like: ast.AST, *, of_numpy: bool = False) -> Any:
        name = f"_{'numpy' if of_numpy else 'cell'}_{'_'.join(map(str, place))}_"
        self.cells[name] = place
        return _expression(f"{name}[_row_]", like)

    def _form_of(self, place: tuple[str, str, int | None]) -> str | None:
        cls = self.components[place[0]]
        kind = fields.kinds(cls)[place[1]]
        if kind.shape:
            return "finite"
        if has_own_setter(cls) or type(kind) not in (
            fields.Number,
            fields.Bounded,
            fields.Id,
            fields.Kind,
            fields.Single,
        ):
            return None
        forms = {np.float64: "float", np.int64: "int", np.bool_: "bool", object: "object"}
        return "finite" if isinstance(kind, fields.Bounded) else forms[kind.dtype]

    def _read(self, node: Any) -> Any:
        if not isinstance(node.ctx, ast.Load) or (place := self._place_of(node)) is None:
            return self.generic_visit(node)
        cell = self._cell(place, node, of_numpy=place[2] is not None and node not in self._as_floats)
        if isinstance(fields.kinds(self.components[place[0]])[place[1]], fields.Label):
            return _parsed("_names_[CELL]", node, CELL=cell)[0].value
        return cell

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return self._read(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        return self._read(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _expression(f"_window_{node.id}_(_row_)", node) if node.id in self.components else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called = node.func.args[0] if isinstance(node.func, ast.Call) and node.func.args else node.func  # in _callee_
        if ast.unparse(called).partition(".")[0] in _TAKE_ANY_FLOAT:
            self._as_floats.update(node.args)
        return self.generic_visit(node)

    def _store(self, target: ast.expr, node: ast.stmt) -> list[Any]:
        """Of `_value_`."""
        place = self._place_of(target)
        assert place is not None
        field = self.generic_visit(copy.deepcopy(target))
        return _parsed(_STORES[self._form_of(place) or ""], node, CELL=self._cell(place, node), FIELD=field)  # type: ignore[arg-type]

    def _is_quick(self, target: ast.expr) -> bool:
        return (place := self._place_of(target)) is not None and self._form_of(place) is not None

    def visit_Assign(self, node: ast.Assign) -> Any:
        target, value = node.targets[0], node.value
        if len(node.targets) == 1 and self._is_quick(target):
            return _parsed("_value_ = VALUE", node, VALUE=self.visit(value)) + self._store(target, node)
        is_pairs = (
            isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts)
        )
        if len(node.targets) > 1 or not is_pairs or not all(map(self._is_quick, target.elts)):  # type: ignore[attr-defined]
            return self.generic_visit(node)
        names = [f"_value{n}_" for n in range(len(target.elts))]  # type: ignore[attr-defined]
        statements = _parsed(f"{', '.join(names)}, = VALUE", node, VALUE=self.visit(value))
        for name, one in zip(names, target.elts):  # type: ignore[attr-defined]
            statements += _parsed(f"_value_ = {name}", node) + self._store(one, node)
        return statements

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        place = self._place_of(node.target)
        passes_it_on = any(isinstance(one, ast.Call) for one in ast.walk(node.value)) and place and place[2] is not None
        if place is None or not self._is_quick(node.target) or (passes_it_on and self._may_assign(node.value)):
            return self.generic_visit(node)
        sign = ast.unparse(ast.AugAssign(ast.Name("a"), node.op, ast.Name("b"))).split()[1]
        parts = {"CELL": self._cell(place, node), "VALUE": self.visit(node.value)}
        text = f"_value_ = CELL\n_value_ {sign} VALUE"
        if place[2] is not None:  # which is one of numpy's floats, though with these that changes nothing
            matters = "_other_.__class__ not in _floats_" if sign in ("+=", "-=", "*=") else "True"
            as_numpys = f"if {matters}: _value_ = _floats_[1](_value_)"
            text = f"_value_ = CELL\n_other_ = VALUE\n{as_numpys}\n_value_ {sign} _other_"
        return _parsed(text, node, **parts) + self._store(node.target, node)

    def _may_assign(self, value: ast.expr) -> bool:
        """Whether working it out might give the field a new vector."""
        owners = [one.value for one in ast.walk(value) if isinstance(one, ast.Attribute) and self._is_a_field(one)]
        names = [one for one in ast.walk(value) if isinstance(one, ast.Name) and one not in owners]
        return any(one.id in self.components or one.id == "world" for one in names)

    def _is_a_field(self, node: ast.Attribute) -> bool:
        cls = self.components.get(getattr(node.value, "id", ""))
        return cls is not None and node.attr in fields.kinds(cls)


@functools.lru_cache(512)
def _rewritten(
    function: FunctionType, code: CodeType, query: Query
) -> tuple[CodeType, dict[str, Any], list[str]] | None:
    """Code that takes a row alone, its cells of columns, and the components that it reads through those."""
    if (tree := tree_of(function)) is None:
        return None
    tree = portable.rewritten(tree, function) if portable.is_makers(function) else copy.deepcopy(tree)
    inner = [node for statement in tree.body for node in ast.walk(statement)]
    nested = [one for node in inner if isinstance(node, _NESTED) for one in ast.walk(node)]
    rebound = {node.id for node in inner if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    rebound |= {getattr(node, "name", None) or "" for node in inner} | {
        one.id for one in nested if isinstance(one, ast.Name)
    }
    used = {node.id for node in inner if isinstance(node, ast.Name)}
    direct = {name: cls for name, role, cls in query.parameters if role == "component" and name not in rebound}
    starts = {
        "component": "{0} = _window_{0}_(_row_)", "optional": "{0} = _window_{0}_(_row_) if _has_{0}_[_row_] else None",
        "entity": "{0} = _ids_[_row_]",
    }  # fmt: skip
    lines, names = [], [*_SHARED, "_ids_", "_inert_", *portable.HELPERS]
    for name, role, _ in query.parameters:
        names += [f"_window_{name}_", f"_has_{name}_", f"_given_{name}_"]
        if name in used and name not in direct:
            lines.append(starts.get(role, "{0} = _given_{0}_").format(name))
    rewriter = _Rewriter(direct)
    tree.body = _parsed("\n".join(lines), tree.body[0]) + rewriter.visit(ast.Module(tree.body, [])).body
    tree.args, tree.returns = _expression("lambda _row_: 0", tree).args, None
    return code_of(tree, code, (*names, *rewriter.cells)), rewriter.cells, list(direct)


_SHARED = {"_floats_": (float, np.float64), "_int_": int, "_names_": fields.NAMES}


class _Detached:
    """Stands for a column, once the entity's component has left the world and is a plain object again."""

    def __init__(self, component: object, name: str, index: int | None, convert: Callable[[Any], Any]) -> None:
        self._component = component
        self._name = name
        self._index = index
        self._convert = convert

    def __getitem__(self, row: int) -> Any:
        value = getattr(self._component, self._name)
        return self._convert(value) if self._index is None else value[self._index]

    def __setitem__(self, row: int, value: Any) -> None:
        if self._index is None:
            setattr(self._component, self._name, value)
        else:
            getattr(self._component, self._name)[self._index] = value


class Fallback:
    """For one function in one world."""

    def __init__(self, function: FunctionType, world: Any, query: Query) -> None:
        self._function = function
        self._world = world
        self._query = query
        self._stores = {
            name: world._store(cls) for name, role, cls in query.parameters if role in ("component", "optional")
        }
        self._arrays = [(store, store.arrays) for store in self._stores.values()]
        self._tests = [(world._store(cls).has.data, cls in query.required) for cls in query.required + query.absent]
        self._row = -1
        self._is_detached = False
        self._call: Callable[[int], object] = self._call_with_components
        self._cells = {f"_given_{one.name}_": CellType(None) for one in query.parameters}
        self._columns: dict[str, Any] = {}
        self._watched: list[Any] = []
        if found := _rewritten(function, function.__code__, query):
            self._build(*found)
        self._given = [(one.name, self._cells[f"_given_{one.name}_"]) for one in query.shared]
        self._resources = [
            (one.type, self._cells[f"_given_{one.name}_"]) for one in query.shared if one.role == "resource"
        ]
        self._dts = [self._cells[f"_given_{one.name}_"] for one in query.parameters if one.role == "dt"]

    def _build(self, code: CodeType, columns: dict[str, Any], direct: list[str]) -> None:
        function, self._columns = self._function, columns
        self._watched = [self._stores[name] for name in direct]
        hints = [hint for store in self._watched for hint in fields.annotations(store.type).values()]
        enums = [one for hint in hints for one in (hint, *typing.get_args(hint)) if isinstance(one, enum.EnumType)]
        fixed = _SHARED | {"_ids_": self._world.ids.data, "_inert_": frozenset([str, int, bool, type(None), *enums])}
        self._views = self._attached()
        self._cells |= {name: CellType(value) for name, value in (fixed | self._views).items()}
        cells = self._cells | portable.HELPERS | dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        self._call = FunctionType(
            code, function.__globals__, function.__name__, None, tuple(cells[name] for name in code.co_freevars)
        )
        portable.mark_as_copy(self._call)

    def _attached(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, store in self._stores.items():
            found |= {f"_window_{name}_": store.window, f"_has_{name}_": store.has.data}
        for cell, (name, field, index) in self._columns.items():
            column = self._stores[name].arrays[field]
            column = column if index is None else column[:, index]
            found[cell] = column if cell.startswith("_numpy") or column.dtype == object else column.data
        return found

    def suits(self, world: Any, query: Query) -> bool:
        return (
            world is self._world and query is self._query and all(store.arrays is kept for store, kept in self._arrays)
        )

    def run(self, rows: Iterable[int], arguments: dict[str, Any], dt: float, seen: int) -> None:
        """`seen` is `membership.last_version` at the time when the rows were found."""
        for name, cell in self._given:
            cell.cell_contents = arguments[name]
        for cell in self._dts:
            cell.cell_contents = dt
        for store in self._watched:
            store.before_release(self._detach)
        call, slices, changes = self._call, views.slices, membership.last_version.data
        drawing = randomness.generator.set(self._world.rng)
        try:
            for self._row in rows:
                if changes[0] == seen or self._still_matches():
                    call(self._row)
                    if slices:
                        slices.clear()
        finally:
            randomness.generator.reset(drawing)
            for store in self._watched:
                store.before_release(None)
            if self._is_detached:
                self._attach()

    def _still_matches(self) -> bool:
        """An earlier entity's turn may have added or removed components, or replaced a resource."""
        if self._is_detached:
            self._attach()
        for cls, cell in self._resources:
            if (resource := self._world.find_resource(cls)) is not None:
                cell.cell_contents = resource
        for has, wanted in self._tests:  # noqa: SIM110 - this is quicker
            if has[self._row] != wanted:
                return False
        return True

    def _detach(self, store: Any, rows: Iterable[int]) -> None:
        """These rows are about to lose their components."""
        for name in (name for name, own in self._stores.items() if own is store and self._row in rows):
            if self._cells[f"_window_{name}_"].cell_contents == store.window:
                component, self._is_detached = store.window(self._row), True
                self._cells[f"_window_{name}_"].cell_contents = lambda _, component=component: component
                for cell, (owner, field, index) in self._columns.items():
                    if owner == name:
                        convert = fields.code if isinstance(store.kinds[field], fields.Label) else lambda value: value
                        self._cells[cell].cell_contents = _Detached(component, field, index, convert)

    def _attach(self) -> None:
        self._is_detached = False
        for name, value in self._views.items():
            self._cells[name].cell_contents = value

    def _call_with_components(self, row: int) -> None:
        """For a function that has no source."""
        keywords = {name: self._cells[f"_given_{name}_"].cell_contents for name, _, _ in self._query.parameters}
        keywords |= {name: store.window(row) if store.has[row] else None for name, store in self._stores.items()}
        keywords |= {name: self._world.ids.item(row) for name, role, _ in self._query.parameters if role == "entity"}
        self._function(**keywords)
