"""Built-in functions that loop, written in Python for the compiler to compile in place of their calls.

Each loops once over its first parameter, `items`. If that is a generator expression, its loops take the place of that
one. So they use no global name. `default` is a tuple of one item or of none.
"""

from collections.abc import Callable, Iterable
from typing import Any

Key = Callable[[Any], Any] | None


def total(items: Iterable[Any], start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def any_of(items: Iterable[Any]) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_of(items: Iterable[Any]) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def first_of(items: Iterable[Any], default: tuple[Any, ...]) -> Any:
    for item in items:
        return item
    return default[0]


def extreme(items: Iterable[Any], key: Key, default: tuple[Any, ...], least: bool) -> Any:
    best: Any = None
    best_rank: Any = None
    found = False
    for item in items:
        rank = item if key is None else key(item)
        if not found or (rank < best_rank if least else rank > best_rank):
            best, best_rank, found = item, rank, True
    return best if found else default[0]


def listed(items: Iterable[Any]) -> list[Any]:
    made = []
    for item in items:
        made.append(item)
    return made


def extend(items: Iterable[Any], made: list[Any]) -> None:
    for item in items:
        made.append(item)


def ranks(items: Iterable[Any], key: Any) -> list[Any]:
    made = []
    for item in items:
        made.append(key(item))
    return made


def paired(items: Iterable[Any]) -> dict[Any, Any]:
    made = {}
    for item in items:
        made[item[0]] = item[1]
    return made
