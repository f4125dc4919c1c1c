"""Finds where two worlds differ, from their snapshots alone: it needs none of the game's classes."""

from typing import Any

import numpy as np

from engine.ecs import snapshot
from engine.ecs.fields import code
from engine.ecs.state import State
from engine.ecs.values import pack, unpack

Pieces = dict[str, bytes]  # each column, each field of a resource, and each of the world's own records, packed
_RECORDS = {"tick": "the tick", "rng": "the random generator", "stats": "world.stats", "events": "the waiting events"}


def pieces_of(world: State) -> Pieces:
    saved = unpack(snapshot.dump(world, sharing=False))
    found = {"ids": saved["last_ids"], "free": saved["free"], "names": saved["names"]}
    for table in saved["tables"]:
        name = f"{table['module']}.{table['name']}"
        found[f"rows {name}"] = table["rows"]
        found |= {f"column {name} {field}": column for field, column in table["fields"].items()}
    for _, name, _, fields, extras in saved["resources"]:
        found |= {f"resource {name} {field}": value for field, value in (fields | {"__dict__": extras}).items()}
    return {key: pack(value) for key, value in (found | {key: saved[key] for key in _RECORDS}).items()}


def differences(a: State, b: State) -> list[str]:
    """A line for each field in which two worlds differ, with its component, its first such entity and both values."""
    return compare(pieces_of(a), pieces_of(b))


def compare(a: Pieces, b: Pieces) -> list[str]:
    lines, names = [], {code(name): name for side in (a, b) for name in unpack(side["names"])}
    for key in (key for key in a | b if a.get(key) != b.get(key) and key != "names"):
        kind, _, place = key.partition(" ")
        stored, _, field = place.rpartition(" ") if kind != "rows" else (place, "", "")
        short = stored.rpartition(".")[2]
        values: list[Any] = [unpack(side[key]) if key in side else None for side in (a, b)]
        if kind == "rows":
            first, second = (set() if rows is None else set(rows.tolist()) for rows in values)
            row = min(first ^ second)
            entity, which = unpack((a if row in first else b)["ids"])[row], "first" if row in first else "second"
            lines.append(f"entity {entity} has a {short} in the {which} only")
        elif kind == "column" and a.get(f"rows {stored}") == b.get(f"rows {stored}") and key in a and key in b:
            n, pair = next((n, pair) for n, pair in enumerate(zip(*values)) if _bits(pair[0]) != _bits(pair[1]))
            entity = unpack(a["ids"])[unpack(a[f"rows {stored}"])[n]]
            lines.append(f"{short}.{field} of entity {entity}: {_both(list(pair), names)}")
        elif kind == "resource":
            lines.append(f"the resource {short}.{field}: {_both(values, {})}")
        elif kind != "column":
            lines.append(f"{_RECORDS.get(key, 'the rows in use')}: {_both(values, {})}")
    return lines


def _bits(value: Any) -> bytes:
    return value.tobytes() if isinstance(value, np.generic) else pack(value)


def _both(values: list[Any], names: dict[int, str]) -> str:
    plain = [value.tolist() if isinstance(value, np.ndarray | np.generic) else value for value in values]
    texts = [repr(names.get(value, value) if type(value) is int and value else value) for value in plain]
    start = next((n for n, pair in enumerate(zip(*texts)) if pair[0] != pair[1]), 0)
    start = max(start - 40, 0) if max(map(len, texts)) > 100 else 0
    return " against ".join(("..." if start else "") + text[start : start + 100] for text in texts)
