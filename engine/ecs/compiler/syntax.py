"""Questions about syntax trees, and the few trees that the compiler makes itself."""

import ast
import copy
import functools
from collections.abc import Iterator

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All within it, but for what lies in another scope."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, _SCOPES):
            yield from _own_nodes(child)


def names_set_in(node: ast.AST) -> dict[str, bool]:
    """Each variable that is assigned to, and whether that is only by the likes of `+=`."""
    inner = list(_own_nodes(node))
    augmented = {id(one.target) for one in inner if isinstance(one, ast.AugAssign)}
    found: dict[str, bool] = {}
    for one in inner:
        if isinstance(one, ast.Name) and not isinstance(one.ctx, ast.Load):
            found[one.id] = found.get(one.id, True) and id(one) in augmented
        elif isinstance(one, ast.MatchAs | ast.FunctionDef) and one.name:
            found[one.name] = False
    return found


@functools.cache
def declared_in(tree: ast.FunctionDef) -> dict[str, type]:
    """The names in its `global` and `nonlocal` statements."""
    statements = [one for one in _own_nodes(tree) if isinstance(one, ast.Global | ast.Nonlocal)]
    return {name: type(one) for one in statements for name in one.names}


@functools.cache
def locals_of(tree: ast.FunctionDef) -> frozenset[str]:
    parameters = {one.arg for one in ast.walk(tree.args) if isinstance(one, ast.arg)}
    return frozenset((parameters | names_set_in(tree).keys()) - declared_in(tree).keys())


def set_by_nested_functions(tree: ast.FunctionDef) -> list[str]:
    return [name for one in ast.walk(tree) if isinstance(one, ast.Nonlocal) for name in one.names]


def owners_set_in(node: ast.AST) -> set[str]:
    """The variables that have an attribute assigned to."""
    targets = [one for one in ast.walk(node) if isinstance(one, ast.Attribute) and isinstance(one.ctx, ast.Store)]
    return {one.value.id for one in targets if isinstance(one.value, ast.Name)}


def assigns_attributes(node: ast.AST) -> bool:
    """Other than by the likes of `+=`."""
    statements = [inner for inner in ast.walk(node) if not isinstance(inner, ast.AugAssign)]
    targets = [target for inner in statements for target in ast.iter_child_nodes(inner)]
    return any(isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store) for target in targets)


def jumps_within(nodes: list[ast.stmt]) -> bool:
    return any(isinstance(inner, ast.Return | ast.Break | ast.Continue) for node in nodes for inner in ast.walk(node))


@functools.cache
def function_of(node: ast.Lambda) -> ast.FunctionDef:
    plain = ast.parse("def f(): pass").body[0]
    assert isinstance(plain, ast.FunctionDef)
    vars(plain).update(name="<lambda>", args=node.args, body=[ast.copy_location(ast.Return(node.body), node)])
    return ast.copy_location(plain, node)


@functools.cache
def as_a_list(node: ast.expr) -> ast.expr:
    """For a place that takes all the items at once, where a generator does just what a list would."""
    is_a_generator = isinstance(node, ast.GeneratorExp)
    return ast.copy_location(ast.ListComp(node.elt, node.generators), node) if is_a_generator else node  # type: ignore[attr-defined]


@functools.cache
def pair_of(node: ast.DictComp) -> ast.expr:
    return ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node)


@functools.cache
def fused(recipe: ast.FunctionDef, element: ast.expr, loops: tuple[ast.comprehension, ...]) -> ast.FunctionDef:
    """The recipe, with a generator's loops in place of its own. Its names change, so that they hide none of those."""
    tree = copy.deepcopy(recipe)
    for node in ast.walk(tree):
        ast.copy_location(node, element)
        if isinstance(node, ast.Name):
            node.id = f"<{node.id}>"
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = f"<{node.arg}>", None
    place = next(n for n, statement in enumerate(tree.body) if isinstance(statement, ast.For))
    own = tree.body[place]
    assert isinstance(own, ast.For)
    body = [ast.copy_location(ast.Assign([own.target], element), element), *own.body]
    for n, loop in reversed(list(enumerate(loops))):
        for test in reversed(loop.ifs):
            body = [ast.copy_location(ast.If(test, body, []), test)]
        body = [ast.copy_location(ast.For(loop.target, loop.iter if n else own.iter, body, []), loop.iter)]
    tree.body[place : place + 1] = body
    return tree
