"""Changes the text of a campaign's file, and keeps its comments and its spelling."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import tomlkit

_TOKEN = re.compile(r'''#[^\n]*|\n|"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\'''', re.DOTALL)


@dataclass
class _Line:
    """A map in the list, as it was written, with the comments over it and the one beside it."""

    text: str = ""
    over: list[str] = field(default_factory=list)
    beside: str = ""


def relisted(text: str, changes: dict[str, str], maps: list[str], meant: Callable[[str], str]) -> str:
    """`text` with some keys changed and these maps. `meant` gives the map that a name in the text stands for."""
    document = tomlkit.parse(text)
    keys = {key.casefold(): key for key in document}
    for key, value in changes.items():
        document[keys.get(key, key)] = value
    array: Any = document[keys["maps"]]
    if (listed := [meant(name) for name in array.unwrap()]) != maps:
        document[keys["maps"]] = tomlkit.array(_reordered(array.as_string(), listed, maps))
    return tomlkit.dumps(document)


def _reordered(array: str, listed: list[str], maps: list[str]) -> str:
    """Comments move with their maps. Those of a map that has gone stay, at the end."""
    lines, same_line = [_Line()], False
    for token in _TOKEN.findall(array):
        if token == "\n":
            same_line = False
        elif not token.startswith("#"):
            lines[-1].text, same_line = token, True
            lines.append(_Line())
        elif same_line:
            lines[-2].beside = token
        else:
            lines[-1].over.append(token)
    old = dict(zip(listed, lines))
    kept = [old.pop(name, _Line(tomlkit.string(name).as_string())) for name in maps]
    if "\n" not in array:
        return f"[{', '.join(line.text for line in kept)}]"
    rows = [row for line in kept for row in (*line.over, f"{line.text}, {line.beside}".strip())]
    rows += [comment for line in (*old.values(), lines[-1]) for comment in (*line.over, line.beside) if comment]
    indent = next(iter(re.findall(r"\n([ \t]+)\S", array)), "    ")
    return "[\n" + "".join(f"{indent}{row}\n" for row in rows) + "]"
