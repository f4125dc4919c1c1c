"""Writes the reference from the docstrings, with pdoc."""

import argparse
from pathlib import Path

import pdoc.doc
import pdoc.render

from engine.version import VERSION
from tools import supported


def documented(name: str, exported: list[str]) -> pdoc.doc.Module:
    """A module as pdoc sees it, with the comments on constants and fields, which pdoc does not read."""
    page = pdoc.doc.Module.from_name(name)
    page.members = {word: member for word, member in page.members.items() if word in exported}
    for word, member in page.members.items():
        member.docstring = supported.description(name, word)
        if isinstance(member, pdoc.doc.Class):
            for inner in member.members.values():
                if isinstance(inner, pdoc.doc.Variable) and not inner.docstring:
                    inner.docstring = supported.field_description(member.obj, inner.name)
            # Bases such as `GameHooks` have no page, so what they give is shown as the class's own.
            inherited = [inner for inner in member.members.values() if inner.taken_from[0].startswith("engine")]
            member.own_members += [inner for inner in inherited if inner not in member.own_members]
    return page


def write(folder: Path) -> None:
    """Write a page for each module that has an `__all__`, an index and a search."""
    pdoc.render.configure(show_source=False, footer_text=f"Centari {VERSION}")
    pages = {one.__name__: documented(one.__name__, one.__all__) for one in supported.modules()}
    files = {name.replace(".", "/") + ".html": pdoc.render.html_module(page, pages) for name, page in pages.items()}
    files |= {"index.html": pdoc.render.html_index(pages), "search.js": pdoc.render.search_index(pages)}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.reference", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build/reference"), metavar="DIR")
    out = parser.parse_args().out
    write(out)
    print(f"Open {(out / 'index.html').resolve()}")
