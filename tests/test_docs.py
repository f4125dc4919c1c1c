"""Holds the manual to the product."""

import importlib
import inspect
import json
import re
import runpy
from pathlib import Path

import pytest

from engine.runner import play_campaign
from tools import pictures, supported

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SMALL = pictures.Shot((160, 90), "low")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_imports_is_public(page):
    for module, names in re.findall(r"^from (engine[\w.]*) import (.*)", page.read_text("utf-8"), re.MULTILINE):
        for name in names.split(", "):
            package = importlib.import_module(f"{module}.{name}" if module == "engine.kits" else module)
            assert module == "engine.kits" or name in package.__all__, f"{module}.{name}"


def test_each_supported_name_and_its_methods_have_a_description():
    lacking = set()
    for module in supported.modules():
        for name in module.__all__:
            thing = getattr(module, name)
            if not supported.description(module.__name__, name):
                lacking.add(f"{module.__name__}.{name}")
            members = supported.members(thing) if inspect.isclass(thing) else ()
            lacking |= {f"{name}.{member}" for member in members if not inspect.getdoc(getattr(thing, member))}
    assert sorted(lacking) == []


@pytest.mark.slow
def test_the_site_searches_the_guides_and_each_name_with_its_fields_and_inherited_methods(tmp_path):
    pytest.importorskip("mkdocs")
    importlib.import_module("tools.site").write(tmp_path)
    index = {
        entry["location"]: entry["text"]
        for entry in json.loads((tmp_path / "search/search_index.json").read_text())["docs"]
    }
    places = [f"reference/{module.__name__}.html#{name}" for module in supported.modules() for name in module.__all__]
    assert [place for place in places if place not in index] == []
    assert "Game.hud" in index["reference/engine.html#Game"] and "in degrees" in index["reference/engine.html#Camera"]
    assert "next_event" in index["docs/scripts.html#waits"]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("guide", pictures.GUIDES)
def test_a_guide_has_a_picture_and_its_program_draws(guide):
    assert f"(pictures/{guide}.jpg)" in (ROOT / "docs" / f"{guide}.md").read_text("utf-8")
    assert len(pictures.take(guide, SMALL).getcolors(1 << 20)) > 20


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/missions.md", "docs/coming-from.md", "docs/tiles.md", "docs/driving.md"],
)
def test_the_first_program_on_a_page_runs_and_draws(page):
    with pictures.files_of(ROOT / page):
        assert len(SMALL.app(30).getcolors(1 << 20)) > 1


def test_the_program_about_the_world_runs():
    with pictures.files_of(ROOT / "docs/world.md"):
        assert len(runpy.run_path("first.py")["world"]) == 1


def test_the_bot_wins_the_guides_campaign():
    with pictures.files_of(ROOT / "docs/campaigns.md"):
        stages = play_campaign(runpy.run_path("swing.py")["Swing"]())
    assert [stage.outcome.won for stage in stages] == [True] * 3
