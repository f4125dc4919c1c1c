"""Edits to a level's plain tables. Each gives a new table, which shares all that has not changed with the old."""

from collections.abc import Sequence
from typing import Any

from engine.content.data import match_name

Table = dict[str, Any]


def value_at(table: Any, keys: Sequence[str]) -> Any:
    """What lies under these keys, in any letter case, or None."""
    for key in keys:
        if not isinstance(table, dict) or (written := match_name(key, table)) is None:
            return None
        table = table[written]
    return table


def with_value(table: Any, keys: Sequence[str], value: Any) -> Table:
    """A value of None takes the key out."""
    result = dict(table) if isinstance(table, dict) else {}
    key = match_name(keys[0], result) or keys[0]
    if value is None and value_at(result, keys) is None:
        return table
    if len(keys) > 1:
        result[key] = with_value(result.get(key), keys[1:], value)
    elif value is None:
        del result[key]
    else:
        result[key] = value
    return result


def keys_of(path: str) -> list[str]:
    """Where the entity with a path such as "inn/door" is written. The level's own entities are under ""."""
    keys = ["entities"]
    for name in filter(None, path.split("/")):
        keys += [name, "children"]
    return keys[:-1] if path else keys


def carried_over(old: Any, new: Any, onto: Any) -> Any:
    """`onto`, with the changes that lead from `old` to `new`."""
    if not all(isinstance(one, dict) for one in (old, new, onto)):
        return new
    result = {key: value for key, value in onto.items() if key in new or key not in old}
    for key, value in new.items():
        if old.get(key) != value:
            result[key] = carried_over(old.get(key, {}), value, onto.get(key))
    return result


def differing(old: Table, new: Table) -> tuple[Table, Table]:
    """Two levels, without the entities that they share. `carried_over` finds the same changes in these."""
    before, after = (value_at(one, ["entities"]) or {} for one in (old, new))
    return (
        with_value(old, ["entities"], {name: one for name, one in before.items() if after.get(name) is not one}),
        with_value(new, ["entities"], {name: one for name, one in after.items() if before.get(name) is not one}),
    )
