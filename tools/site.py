"""Builds the manual, with a reference that is made from the docstrings, into one searchable site, with MkDocs."""

import argparse
import dataclasses
import inspect
import io
import json
import re
import shutil
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

from mkdocs.commands.build import build
from mkdocs.config import load_config

from engine.version import VERSION
from tools import supported

ROOT = Path(__file__).parents[1]


class _Shown(str):
    """Text that stands for itself in a signature."""

    __repr__ = str.__str__


def _signature(thing: Any) -> str:
    """Without annotations, which the words and the defaults say better."""
    try:
        whole = inspect.signature(getattr(thing, "py_func", thing))
    except (TypeError, ValueError):
        return ""
    parameters = []
    for one in whole.parameters.values():
        is_plain = one.default is one.empty or len(repr(one.default)) < 40
        if one.name != "self":
            parameters.append(one.replace(annotation=one.empty, default=one.default if is_plain else _Shown("...")))
    return str(inspect.Signature(parameters, __validate_parameters__=False))


def _attributes(cls: type) -> list[str]:
    """A table of its fields, and of whichever other attributes have a comment."""
    defaults = {field.name: field.default for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else {}
    rows = []
    for name in dict.fromkeys([*defaults, *supported.described_attributes(cls)]):
        default = defaults.get(name, dataclasses.MISSING)
        shown = "" if default is dataclasses.MISSING else f"`{default!r:.40}`"
        rows.append(f"| `{name}` | {shown} | {supported.field_description(cls, name).replace('|', '/')} |")
    return ["| Field | Default | |", "|---|---|---|", *rows, ""] if rows else []


def _page(module: ModuleType) -> str:
    lines = [f"# {module.__name__}", "", inspect.getdoc(module) or "", ""]
    for name in sorted(module.__all__, key=str.casefold):
        thing = getattr(module, name)
        lines += [f"## {name} {{ #{name} }}", ""]
        if inspect.isclass(thing) or inspect.isroutine(getattr(thing, "py_func", thing)):
            lines += ["```python", f"{name}{_signature(thing)}", "```", ""]
        lines += [supported.description(module.__name__, name), ""]
        if inspect.isclass(thing):
            lines += _attributes(thing)
            for member in dict.fromkeys(supported.members(thing)):
                inner = getattr(thing, member)
                lines += [f"**`{name}.{member}{_signature(inner)}`**", "", inspect.getdoc(inner) or "", ""]
    return "\n".join(lines)


def _contents() -> list[Any]:
    """The README's tables of pages, in their order."""
    readme = (ROOT / "README.md").read_text("utf-8")
    contents: list[Any] = [{"Centari": "README.md"}]
    for table in readme.partition("\n## Manual\n")[2].strip().split("\n\n"):
        if table.startswith("|"):
            pages = [{title: file} for title, file in re.findall(r"\[([^]]+)\]\(([^)#]+\.md)\)", table)]
            contents.append({table.split("|")[1].strip(): pages})
    games = sorted((ROOT / "docs" / "games").glob("*.md"))
    return [*contents, {"Games": [page.relative_to(ROOT).as_posix() for page in games]}]


def write(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pages = Path(scratch)
        shutil.copytree(ROOT / "docs", pages / "docs")
        for name in ("README.md", "CHANGELOG.md", "LICENSE"):
            shutil.copy(ROOT / name, pages)
        (pages / "reference").mkdir()
        reference = {f"reference/{module.__name__}.md": _page(module) for module in supported.modules()}
        for name, text in reference.items():
            (pages / name).write_text(text, "utf-8")
        settings = {
            "site_name": f"Centari {VERSION}",
            "docs_dir": str(pages),
            "site_dir": str(folder.resolve()),
            "nav": [*_contents(), {"Reference": list(reference)}],
            "theme": {"name": "readthedocs", "highlightjs": False},
            "markdown_extensions": ["attr_list", {"codehilite": {"noclasses": True, "guess_lang": False}}],
            "use_directory_urls": False,
        }
        build(load_config(io.StringIO(json.dumps(settings))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.site", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build/manual"), metavar="DIR")
    out = parser.parse_args().out
    write(out)
    print(f"Serve it with: python -m http.server --bind 127.0.0.1 --directory {out}")
