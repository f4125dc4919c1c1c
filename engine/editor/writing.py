"""Writes a changed table over the TOML text that it came from, so that comments and all else stay as they were."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from engine.editor.tables import Table, value_at, with_value
from engine.errors import EngineError

Keys = tuple[str, ...]
_ON_ONE_LINE = re.compile(r"^(?P<name>[\w-]+) *= *(?P<table>\{.*\})(?P<rest>[ \t]*(?:#[^{}\n]*)?)$", re.ASCII)


def _changes(old: Table, new: Table, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key in old:
        if key not in new:
            yield (*keys, key), None
    for key, value in new.items():
        if value is old.get(key):
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            yield from _changes(old[key], value, (*keys, key))
        elif old.get(key) != value:
            yield (*keys, key), value


def one_line(value: Any) -> str:
    """As TOML, with a dotted key for each table of one key."""
    if isinstance(value, list):
        return f"[{', '.join(map(one_line, value))}]"
    if not isinstance(value, dict):
        return tomlkit.item(value).as_string()
    pairs = []
    for key, item in value.items():
        keys = [key]
        while isinstance(item, dict) and len(item) == 1:
            ((inner, item),) = item.items()
            keys.append(inner)
        pairs.append(f"{'.'.join(tomlkit.key(one).as_string() for one in keys)} = {one_line(item)}")
    return f"{{ {', '.join(pairs)} }}" if pairs else "{}"


def _put(document: Any, keys: Keys, value: Any) -> None:
    for key in keys[:-1]:
        document = document[key]
    if value is None:
        del document[keys[-1]]
    elif len(keys) == 1 and isinstance(value, dict):
        document[keys[0]] = {key: tomlkit.value(one_line(item)) for key, item in value.items()}
    else:
        document[keys[-1]] = tomlkit.value(one_line(value))


def _tried(text: str, changes: list[tuple[Keys, Any]], wanted: Table) -> str | None:
    """tomlkit misplaces some keys among dotted ones, so what it writes is read back."""
    with suppress(TOMLKitError, ValueError, KeyError):
        document = tomlkit.parse(text)
        for keys, value in changes:
            _put(document, keys, value)
        if tomllib.loads(result := document.as_string()) == wanted:
            return result
    return None


def _with_change(text: str, keys: Keys, value: Any) -> str:
    """If the key alone cannot be written, the table round it is written anew, as far out as its entity."""
    wanted = with_value(tomllib.loads(text), keys, value)
    for length in range(len(keys), min(len(keys), 2) - 1, -1):
        inner: Any = wanted
        for key in keys[:length]:
            inner = inner.get(key)
        if (result := _tried(text, [(keys[:length], inner)], wanted)) is not None:
            return result
    raise EngineError(f"{'.'.join(keys)} cannot be written into the file as it is laid out, so nothing was saved")


def _by_tomlkit(text: str, old: Table, new: Table) -> str:
    changes = list(_changes(old, new))
    if not changes:
        return text
    if (result := _tried(text, changes, new)) is None:
        result = text
        for keys, value in changes:
            result = _with_change(result, keys, value)
    return result


def _line(found: re.Match[str], old: Table, new: Table) -> str:
    """Values are changed where they stand. If a key comes or goes, the table is written anew."""
    name = found["name"]
    if new is old or not (changes := list(_changes(old, new, (name,)))):
        return found[0]
    are_values = all(value is not None and value_at(old, keys[1:]) is not None for keys, value in changes)
    changed = _tried(found[0], changes, {name: new}) if are_values else None
    return changed or f"{name} = {one_line(new)}{found['rest']}"


def _by_lines(text: str, old: Table, new: Table) -> str | None:
    """tomlkit is slow, and spaces inline tables badly. So the entities that stand on one line each are kept from it."""
    before, after = old.get("entities", {}), new.get("entities", {})
    lines, is_in_entities, taken = list[str](), False, set[str]()
    runs: list[list[str]] = []  # of such lines, each of which stands as one comment meanwhile
    for line in text.split("\n"):
        found = _ON_ONE_LINE.match(line) if is_in_entities else None
        if found and (name := found["name"]) in before:
            if not lines or lines[-1] != _mark(len(runs) - 1):
                lines.append(_mark(len(runs)))
                runs.append([])
            taken.add(name)
            if name in after:
                runs[-1].append(_line(found, before[name], after[name]))
        else:
            lines.append(line)
            if line.lstrip().startswith("["):
                is_in_entities = line.partition("#")[0].strip() == "[entities]"
    if not runs:
        return None
    added = [name for name in after if name not in before]
    runs[-1] += [f"{tomlkit.key(name).as_string()} = {one_line(after[name])}" for name in added]
    taken.update(added)
    old, new = ({**one, "entities": _without(one.get("entities", {}), taken)} for one in (old, new))
    result = _by_tomlkit("\n".join(lines) + "\n", old, new)
    for number, run in enumerate(runs):
        result = result.replace(f"{_mark(number)}\n", "".join(f"{line}\n" for line in run), 1)
    return result.removesuffix("\n")


def _mark(number: int) -> str:
    return f"# (run {number} of entities)"


def _without(table: Table, keys: set[str]) -> Table:
    return {key: value for key, value in table.items() if key not in keys}


def rewritten(text: str, old: Table, new: Table) -> str:
    """`old` is what the text says now."""
    is_crlf, text = "\r\n" in text, text.replace("\r\n", "\n")
    result = None
    with suppress(ValueError):  # a line within a string or a list may look like an entity's
        if (quick := _by_lines(text, old, new)) is not None and tomllib.loads(quick) == new:
            result = quick
    if result is None:
        result = _by_tomlkit(text, old, new)
    return result.replace("\n", "\r\n") if is_crlf else result
