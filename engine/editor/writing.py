"""Writes a changed table over the TOML text that it came from, so that comments and all else stay as they were."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from engine.editor.tables import Table, with_value
from engine.errors import EngineError

Keys = tuple[str, ...]


def _changes(old: Table, new: Table, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key in old:
        if key not in new:
            yield (*keys, key), None
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            yield from _changes(old[key], value, (*keys, key))
        elif old.get(key) != value:
            yield (*keys, key), value


def _one_line(value: Any) -> str:
    if not isinstance(value, dict):
        return tomlkit.item(value).as_string()
    pairs = ", ".join(f"{tomlkit.key(key).as_string()} = {_one_line(item)}" for key, item in value.items())
    return f"{{ {pairs} }}" if pairs else "{}"


def _put(document: Any, keys: Keys, value: Any) -> None:
    for key in keys[:-1]:
        document = document[key]
    if value is None:
        del document[keys[-1]]
    elif len(keys) == 1 and isinstance(value, dict):
        document[keys[0]] = {key: tomlkit.value(_one_line(item)) for key, item in value.items()}
    else:
        document[keys[-1]] = tomlkit.value(_one_line(value))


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


def rewritten(text: str, table: Table) -> str:
    is_crlf, text = "\r\n" in text, text.replace("\r\n", "\n")
    changes = list(_changes(tomllib.loads(text), table))
    if (result := _tried(text, changes, table)) is None:
        result = text
        for keys, value in changes:
            result = _with_change(result, keys, value)
    return result.replace("\n", "\r\n") if is_crlf else result
