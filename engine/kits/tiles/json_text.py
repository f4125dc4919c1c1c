"""Changes JSON text to hold a new value, and leaves the spelling and spacing of all that is the same."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_COLON = re.compile(r"\s*:\s*")


class _Member(NamedTuple):
    gaps: tuple[str, str]  # the white space before it and after it
    head: str  # in an object, its key and colon
    text: str
    value: Any


def rewritten(text: str, new: Any) -> str:
    """`text`, with as few changes as make it mean `new`."""
    body = text.strip()
    start = text.index(body[0])
    return text[:start] + _rewritten(body, json.loads(body), new) + text[start + len(body) :]


def _rewritten(text: str, old: Any, new: Any) -> str:
    if repr(old) == repr(new):
        return text
    if old and new and type(old) is type(new) is list and all(type(item) is int for item in (*old, *new)):
        return _numbers(text, old, new)
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return json.dumps(new, ensure_ascii=False)
    members, parts = _members(text), []
    before, after = zip(*(member.gaps for member in members.values()))  # by place, since the first and last differ
    for n, (key, value) in enumerate(new.items() if isinstance(new, dict) else _named(new)):
        if key in members:
            part = members[key].head + _rewritten(members[key].text, members[key].value, value)
        else:
            head = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(new, dict) else ""
            part = head + json.dumps(value, ensure_ascii=False)
        closing = after[-1] if n == len(new) - 1 else after[n] if n < len(after) - 1 else ""
        parts.append(before[min(n, len(before) - 1)] + part + closing)
    return text[0] + ",".join(parts) + text[-1]


def _numbers(text: str, old: list[int], new: list[int]) -> str:
    if len(old) != len(new):
        return json.dumps(new, separators=(",", ":"))
    pieces = zip(text[1:-1].split(","), old, new)
    return "[" + ",".join(piece if a == b else piece.replace(piece.strip(), str(b)) for piece, a, b in pieces) + "]"


def _named(items: list[Any]) -> list[tuple[Any, Any]]:
    """Each item under its id or name if it has one, so that it is found again when those before it have gone."""
    names = [item.get("id", item.get("name")) if isinstance(item, dict) else None for item in items]
    return list(zip(map(repr, names), items) if len(set(map(repr, names))) == len(items) else enumerate(items))


def _members(text: str) -> dict[Any, _Member]:
    """Those of an object or array that is not empty."""
    keys = []
    members = []
    at = 0
    while text[at] in "{[,":
        start = value_at = _end_of(_SPACE, text, at + 1)
        if text[0] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            keys.append(key)
            value_at = _end_of(_COLON, text, key_end)
        value, end = _DECODER.raw_decode(text, value_at)
        gap, at = text[at + 1 : start], _end_of(_SPACE, text, end)
        members.append(_Member((gap, text[end:at]), text[start:value_at], text[value_at:end], value))
    return dict(zip(keys or [name for name, _ in _named([member.value for member in members])], members))


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
