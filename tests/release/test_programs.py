"""The first promise, tried: a release's own examples and template run unchanged."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import engine
from tests.test_docs import SMALL
from tests.test_examples import CHECKS, Unseen
from tests.test_tutorial import follow
from tools import pictures

HERE = Path(__file__).parent


def named(path):
    return "/".join(path.relative_to(HERE).parts)


@pytest.mark.parametrize(
    "path", sorted([*HERE.glob("*/examples/*.py"), *HERE.glob("*/examples/custom_*/*.py")]), ids=named
)
def test_an_example_does_what_it_did(path, monkeypatch):
    monkeypatch.setattr(engine, "App", Unseen)
    app = runpy.run_path(str(path))["app"]
    assert len(app.screenshot().getcolors(1 << 20)) > 2
    assert CHECKS[path.stem](app)


@pytest.mark.parametrize("path", sorted(HERE.glob("*/examples/[mp]*/*.py")), ids=named)
def test_an_example_game_plays(path, tmp_path):
    flags = ["--headless", "--autoplay", "--ticks", "600", "--size", "160x90", "--screenshot", tmp_path / "golf.png"]
    ran = subprocess.run([sys.executable, path, *flags], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "") and (tmp_path / "golf.png").exists()


@pytest.mark.parametrize("path", sorted(HERE.glob("*/template")), ids=named)
def test_a_project_made_from_the_template_passes_its_own_tests(path):
    words = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest", "test_game.py"]
    ran = subprocess.run(words, cwd=path, capture_output=True, text=True)
    assert ran.returncode == 0 and "3 passed" in ran.stdout, ran.stdout


MANUALS = sorted(HERE.glob("*/manual/*.md"))


@pytest.mark.parametrize("page", [page for page in MANUALS if page.stem in pictures.GUIDES], ids=named)
def test_a_guides_program_draws(page):
    assert len(pictures.take(page.stem, SMALL, page.parent).getcolors(1 << 20)) > 20


@pytest.mark.parametrize("page", [p for p in MANUALS if p.stem not in (*pictures.GUIDES, "tutorial")], ids=named)
def test_the_first_program_on_another_page_runs(page):
    with pictures.files_of(page):
        if page.stem == "world":
            assert len(runpy.run_path("first.py")["world"]) == 1
        else:
            assert len(SMALL.app(30).getcolors(1 << 20)) > 1


@pytest.mark.parametrize("page", [page for page in MANUALS if page.stem == "tutorial"], ids=named)
def test_the_tutorials_game_passes_its_tests(page, tmp_path):
    follow(page, tmp_path)
    ran = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in ran.stdout, ran.stdout
