"""Rewrites a script so that all that must outlast a wait is in a variable.

Afterwards each `await` is the whole value of an assignment, and lies only within `if`, `while True` and the body of a
`try`. The new variables are named after the code that they stand for, so that an edit elsewhere leaves their names.
"""

import ast
import copy
import re
from typing import Any

from engine.scripts.syntax import (
    COMPREHENSIONS,
    N,
    RefusedError,
    assign,
    awaits_in,
    call,
    is_among,
    located,
    negated,
    own_nodes,
    read,
    text_of,
)

Block = list[ast.stmt]
_IN_PARTS = (ast.Starred, ast.Slice, ast.keyword)  # which are no values of their own


class Flattener:
    def __init__(self, variables: set[str]) -> None:
        self.added: dict[str, str] = {}  # each new variable, with words for it
        self._variables = variables
        self._taken: list[str] = []  # the new ones that the present statement and those round it use

    def block(self, statements: Block) -> Block:
        flat = Block()
        for statement in statements:
            if not awaits_in(statement):
                flat.append(statement)
                continue
            taken, new = len(self._taken), Block()
            self._statement(statement, new)
            del self._taken[taken:]
            flat += [located(one, statement) for one in new]
        return flat

    def _new_variable(self, words: str) -> str:
        name = "_" + re.sub(r"\W+", "_", words, flags=re.ASCII).strip("_") + "_"
        while name in self._taken or name in self._variables:
            name += "2"
        self._taken.append(name)
        self.added[name] = words
        return name

    # Statements.

    def _statement(self, node: ast.stmt, out: Block) -> None:
        match node:
            case ast.If():
                test = self._value(node.test, out)
                out.append(ast.If(test, self.block(node.body), self.block(node.orelse)))
            case ast.While() | ast.For():
                self._loop(node, out)
            case ast.Try():
                self._try(node, out)
            case ast.Match():
                self._match(node, out)
            case ast.AugAssign():
                self._augmented(node, out)
            case ast.Assign() if not awaits_in(*node.targets):
                out.append(ast.Assign(node.targets, self._value(node.value, out)))
            case ast.Assert() if not awaits_in(node.msg):
                out.append(ast.Assert(self._value(node.test, out), node.msg))
            case ast.Expr() | ast.Return() | ast.Raise():
                out.append(self._parts(node, out))
            case ast.With():
                raise RefusedError(node, "a script cannot wait within `with`; use `try` and `finally`")
            case _:
                raise RefusedError(node, "a script cannot wait here; await into a variable first")

    def _loop(self, node: ast.While | ast.For, out: Block) -> None:
        body, leave = Block(), Block([ast.Break()])
        if node.orelse:
            ran_out = self._new_variable("whether the loop ran out")
            out.append(assign(ran_out, 0))
            leave.insert(0, assign(ran_out, 1))
        if isinstance(node, ast.While):
            test = self._value(node.test, body)
            if not (isinstance(test, ast.Constant) and test.value):
                body.append(ast.If(negated(test), leave, []))
        else:
            items, item = self._new_variable(f"the loop for {text_of(node.target)}"), self._new_variable("its item")
            out.append(assign(items, call("_iter_", self._value(node.iter, out))))
            body.append(assign(item, call("_next_", read(items), read("_no_more_"))))
            body.append(ast.If(ast.Compare(read(item), [ast.Is()], [read("_no_more_")]), leave, []))
            body.append(ast.Assign([node.target], read(item)))
        out.append(ast.While(ast.Constant(value=True), body + self.block(node.body), []))
        if node.orelse:
            out.append(ast.If(read(ran_out), self.block(node.orelse), []))

    def _try(self, node: ast.Try, out: Block) -> None:
        """Handlers that wait are moved out of the `try`, which only notes which of them is due."""
        if waits := awaits_in(*node.finalbody):
            raise RefusedError(waits[0], "a script cannot wait within `finally`, which also runs when it is stopped")
        if not awaits_in(*node.handlers, *node.orelse):
            out.append(ast.Try(self.block(node.body), node.handlers, node.orelse, node.finalbody))
            return
        due, error = self._new_variable("the handler that is due"), self._new_variable("the error that was caught")
        handlers, branches = [], []
        for number, handler in enumerate(node.handlers, 1):
            handlers.append(
                ast.ExceptHandler(handler.type, "_error_", [assign(due, number), assign(error, read("_error_"))])
            )
            _raise_by_name(handler.body, error)
            naming = [assign(handler.name, read(error))] if handler.name else []
            branches.append((number, [*naming, *handler.body]))
        inner: Block = [ast.Try(self.block(node.body), handlers, [assign(due, 0)], [])]
        inner += self._chain(due, [*branches, (0, node.orelse)])
        out += [ast.Try(inner, [], [], node.finalbody)] if node.finalbody else inner

    def _match(self, node: ast.Match, out: Block) -> None:
        if waits := awaits_in(*(case.guard for case in node.cases)):
            raise RefusedError(waits[0], "a script cannot wait in the guard of a `case`")
        subject, due = self._value(node.subject, out), self._new_variable("the case that is due")
        numbered = list(enumerate(node.cases, 1))
        out.append(assign(due, 0))
        out.append(
            ast.Match(subject, [ast.match_case(one.pattern, one.guard, [assign(due, n)]) for n, one in numbered])
        )
        out += self._chain(due, [(number, case.body) for number, case in numbered])

    def _chain(self, due: str, branches: list[tuple[int, Block]]) -> Block:
        chain = Block()
        for number, body in reversed(branches):
            if body:
                chain = [ast.If(is_among(due, [number]), self.block(body), chain)]
        return chain

    def _augmented(self, node: ast.AugAssign, out: Block) -> None:
        """As in Python, the old value is read before the wait."""
        if awaits_in(node.target):
            raise RefusedError(node, "a script cannot wait here; await into a variable first")
        target = copy.copy(node.target)
        if not isinstance(target, ast.Name):
            target.value = self._held(target.value, out)
        if isinstance(target, ast.Subscript):
            target.slice = self._held(target.slice, out)
        (before := copy.copy(target)).ctx = ast.Load()
        out.append(assign(total := self._new_variable(text_of(node.target)), before))
        out.append(ast.AugAssign(ast.Name(total, ast.Store()), node.op, self._value(node.value, out)))
        out.append(ast.Assign([target], read(total)))

    # Expressions. Each gives one with no `await`, after adding to `out` what must run first.

    def _value(self, node: ast.expr, out: Block) -> ast.expr:
        if not awaits_in(node):
            return node
        if isinstance(node, COMPREHENSIONS):
            raise RefusedError(node, "a script cannot wait within a comprehension; write a `for` loop")
        if isinstance(node, ast.Compare) and awaits_in(*node.comparators[1:]):
            raise RefusedError(node, "a script cannot wait in a chain of comparisons; await into a variable first")
        if not isinstance(node, ast.Await | ast.BoolOp | ast.IfExp):
            return self._parts(node, out)
        result = self._new_variable(text_of(node))
        if isinstance(node, ast.Await):
            node.value = self._value(node.value, out)
            out.append(located(assign(result, node), node))
        elif isinstance(node, ast.IfExp):
            test = self._value(node.test, out)
            out.append(ast.If(test, self._into(result, node.body), self._into(result, node.orelse)))
        else:
            out += self._into(result, node.values[0])
            for later in node.values[1:]:
                goes_on = read(result) if isinstance(node.op, ast.And) else negated(read(result))
                out.append(branch := ast.If(goes_on, self._into(result, later), []))
                out = branch.body
        return read(result)

    def _into(self, name: str, node: ast.expr) -> Block:
        out = Block()
        value = self._value(node, out)
        return [*out, assign(name, value)]

    def _parts(self, node: N, out: Block) -> N:
        """Those that Python works out before the last `await` are held in variables."""
        slots = _slots(node)
        last = max(n for n, (owner, key) in enumerate(slots) if awaits_in(_get(owner, key)))
        for n, (owner, key) in enumerate(slots[: last + 1]):
            value = self._value(_get(owner, key), out)
            if n < last:
                value = self._callee(value, out) if key == "func" else self._held(value, out, owner)
            _set(owner, key, value)
        return node

    def _callee(self, node: ast.expr, out: Block) -> ast.expr:
        """A function cannot be stored, so it is looked up after the wait. The object of a method is held."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if isinstance(node, ast.Attribute) and not isinstance(root, ast.Name):
            return ast.Attribute(self._held(node.value, out), node.attr, ast.Load())
        return node if isinstance(root, ast.Name) else self._held(node, out)

    def _held(self, node: ast.expr, out: Block, owner: object = None) -> ast.expr:
        if isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and node.id in self._taken):
            return node
        name = self._new_variable(text_of(node))
        if isinstance(owner, ast.Starred):
            node = ast.List([ast.Starred(node, ast.Load())], ast.Load())
        elif isinstance(node, ast.FormattedValue):
            out.append(assign(name, ast.JoinedStr([node])))
            return ast.FormattedValue(read(name), -1, None)
        elif isinstance(node, ast.Slice):
            return ast.Slice(*(part and self._held(part, out) for part in (node.lower, node.upper, node.step)))
        out.append(assign(name, node))
        return read(name)


def _slots(node: ast.AST) -> list[tuple[object, str | int]]:
    """Where each of its operands is, in the order in which Python works them out."""
    slots: list[tuple[object, str | int]] = []
    if isinstance(node, ast.Dict):
        slots = [(parts, n) for n in range(len(node.keys)) for parts in (node.keys, node.values) if parts[n]]
    elif isinstance(node, ast.NamedExpr):
        slots = [(node, "value")]
    else:
        for name, field in ast.iter_fields(node):
            slots += [(field, n) for n in range(len(field))] if isinstance(field, list) else [(node, name)]
    found = []
    for owner, key in slots:
        if isinstance(part := _get(owner, key), _IN_PARTS):
            found += _slots(part)
        elif isinstance(part, ast.expr):
            found.append((owner, key))
    return found


def _get(owner: Any, key: Any) -> Any:
    return owner[key] if isinstance(owner, list) else getattr(owner, key)


def _set(owner: Any, key: Any, value: ast.expr) -> None:
    if isinstance(owner, list):
        owner[key] = value
    else:
        setattr(owner, key, value)


def _raise_by_name(body: Block, error: str) -> None:
    """Have each bare `raise` of a handler name its error, but for those in handlers within it."""
    nodes = [node for statement in body for node in own_nodes(statement)]
    inner = {id(one) for node in nodes if isinstance(node, ast.ExceptHandler) for one in ast.walk(node)}
    for node in nodes:
        if isinstance(node, ast.Raise) and node.exc is None and id(node) not in inner:
            node.exc = located(read(error), node)
