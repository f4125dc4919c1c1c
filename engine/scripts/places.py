"""How an `await` is recognised in an edited script.

Each has up to four *marks*: its text with the statement before it; its text with the statement after it; its text with
both of those, less their prose; and what it calls with both of those. A mark that two share counts for neither. It is
recognised if just one of today's has any of its marks. One more, its number with all of the script's text, serves
while nothing has been edited.
"""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Iterator

from engine.scripts.syntax import FUNCTIONS, awaits_in, essence, text_of

_PROSE = re.compile(r"""(?<=[(\[ ])f?(['"])(?:(?!\1).)* (?:(?!\1).)*\1""")  # a text that has a space in it


def mark(*texts: str) -> str:
    return hashlib.sha256("\n".join(map(essence, texts)).encode()).hexdigest()[:12]


def marks_of_awaits(function: ast.FunctionDef) -> dict[ast.Await, tuple[str, ...]]:
    """In the order of the source. The first of each one's is that which holds while nothing has been edited."""
    candidates = {}
    for statement, before, after in _with_neighbours(function.body, "def", "end"):
        for number, node in enumerate(_own_awaits(statement)):
            text, callee = f"{text_of(statement)} {number}", text_of(getattr(node.value, "func", node.value))
            candidates[node] = (
                mark("<", text, before),
                mark(">", text, after),
                mark("=", text, _PROSE.sub("", before), _PROSE.sub("", after)),
                mark(f"{callee} {number}", before, after),
            )
    counts = Counter(one for marks in candidates.values() for one in marks)
    whole = ast.unparse(ast.Module(function.body, []))
    return {
        node: (mark(whole, str(number)), *(one for one in candidates[node] if counts[one] == 1))
        for number, node in enumerate(awaits_in(*function.body))
    }


def _with_neighbours(block: list[ast.stmt], heading: str, sequel: str) -> Iterator[tuple[ast.stmt, str, str]]:
    """The first of a block comes after its heading, and the last before the end of that."""
    texts = [heading, *map(text_of, block), f"{sequel} {heading}"]
    for n, statement in enumerate(block):
        yield statement, texts[n], texts[n + 2]
        for label, inner in _blocks_in(statement):
            yield from _with_neighbours(inner, f"{texts[n + 1]} {label}", "end")


def _blocks_in(statement: ast.stmt) -> Iterator[tuple[str, list[ast.stmt]]]:
    if isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
        return
    for name in ("body", "orelse", "finalbody"):
        yield name, getattr(statement, name, [])
    for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield text_of(clause).strip(), clause.body


def _own_awaits(statement: ast.stmt) -> list[ast.Await]:
    inner = set(awaits_in(*(one for _, block in _blocks_in(statement) for one in block)))
    return [node for node in awaits_in(statement) if node not in inner]
