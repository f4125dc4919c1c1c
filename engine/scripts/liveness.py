"""Which variables a flattened script may still read after each `await`. Only those are kept."""

import ast
from typing import NamedTuple

from engine.scripts.syntax import names_read, names_written, own_nodes

Names = frozenset[str]


class _Exits(NamedTuple):
    """What is read after each way of leaving a statement early."""

    by_break: Names = Names()
    by_continue: Names = Names()
    by_error: Names = Names()  # or by `return`, or by being stopped


def live_after_awaits(body: list[ast.stmt]) -> dict[ast.Await, Names]:
    found: dict[ast.Await, Names] = {}

    def before_block(statements: list[ast.stmt], after: Names, exits: _Exits) -> Names:
        for statement in reversed(statements):
            after = before(statement, after, exits) | exits.by_error
        return after

    def before(node: ast.stmt, after: Names, exits: _Exits) -> Names:
        match node:
            case ast.Assign():
                after -= _surely_written(*node.targets)
                if isinstance(node.value, ast.Await):
                    found[node.value] = after | exits.by_error
            case ast.FunctionDef():
                after -= {node.name}
            case ast.Return() | ast.Raise():
                after = Names()
            case ast.Break():
                return exits.by_break
            case ast.Continue():
                return exits.by_continue
            case ast.If():
                branches = before_block(node.body, after, exits) | before_block(node.orelse, after, exits)
                return branches | names_read(node.test)
            case ast.While() | ast.For():
                return before_loop(node, after, exits)
            case ast.Try():
                return before_try(node, after, exits)
            case _ if any(isinstance(one, ast.Break | ast.Continue) for one in own_nodes(node)):
                after |= exits.by_break | exits.by_continue
        return after | names_read(node)

    def before_loop(node: ast.While | ast.For, after: Names, exits: _Exits) -> Names:
        is_endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value
        heading = names_read(node.test if isinstance(node, ast.While) else node.target)
        written = _surely_written(node.target) if isinstance(node, ast.For) else Names()
        top = (Names() if is_endless else before_block(node.orelse, after, exits)) | heading
        while not (inner := before_block(node.body, top, _Exits(after, top, exits.by_error)) - written) <= top:
            top |= inner
        return top | names_read(node.iter) if isinstance(node, ast.For) else top

    def before_try(node: ast.Try, after: Names, exits: _Exits) -> Names:
        exits = _Exits(*(before_block(node.finalbody, names, exits) for names in exits))
        after = before_block(node.finalbody, after, exits)
        by_error = exits.by_error
        for handler in node.handlers:
            by_error |= before_block(handler.body, after, exits) - {handler.name} | names_read(handler.type)
        return before_block(node.body, before_block(node.orelse, after, exits), exits._replace(by_error=by_error))

    before_block(body, Names(), _Exits())
    return found


def _surely_written(*targets: ast.expr) -> Names:
    """A walrus within a target may be passed over."""
    plain = (ast.Name, ast.Tuple, ast.List, ast.Starred, ast.expr_context)
    return Names(names_written(*(one for one in targets if all(isinstance(part, plain) for part in ast.walk(one)))))
