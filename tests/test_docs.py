"""Holds the manual to the product."""

import dataclasses
import importlib
import inspect
import pkgutil
import re
import runpy
from pathlib import Path

import pytest

import engine
from engine import former

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PACKAGES = ["engine", *(found.name for found in pkgutil.walk_packages(engine.__path__, "engine.") if found.ispkg)]


def has_own_docstring(thing):
    generated = dataclasses.is_dataclass(thing) and thing.__doc__.startswith(thing.__name__ + "(")
    return bool(thing.__doc__) and not generated


@pytest.mark.parametrize("name", PACKAGES)
def test_each_public_name_has_a_docstring_and_is_in_the_manual(name):
    package = importlib.import_module(name)
    text = " ".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    manual = set(re.findall(r"\w+", text + " " + text.replace("Plugin", "System")))  # as the API sheet says
    exported = {
        word: getattr(package, word) for word in getattr(package, "__all__", ()) if word not in former.names_in(name)
    }
    assert sorted(exported.keys() - manual) == []
    defined = {word: thing for word, thing in exported.items() if inspect.isclass(thing) or inspect.isfunction(thing)}
    assert [word for word, thing in defined.items() if not has_own_docstring(thing)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/systems.md",
        "docs/scenes.md",
        "docs/animation.md",
        "docs/physics.md",
        "docs/navigation.md",
        "docs/tiles.md",
        "docs/driving.md",
        "docs/sound.md",
    ],
)
def test_the_first_program_on_a_page_runs_and_draws(page, monkeypatch, tmp_path):
    class Unseen(engine.App):
        def __init__(self, *_, **__):
            super().__init__(size=(160, 90), headless=True, quality="low")

        def run(self):
            super().run(30)

    monkeypatch.setattr(engine, "App", Unseen)
    (tmp_path / "first.py").write_text(
        re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]
    )
    assert len(runpy.run_path(str(tmp_path / "first.py"))["app"].screenshot().getcolors(1 << 20)) > 1
