"""Follows the tutorial in an empty folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def follow(page, folder):
    for name, code in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("a") as file:
            file.write(code + "\n\n")


@pytest.fixture
def project(tmp_path):
    follow(TUTORIAL, tmp_path)
    return tmp_path


def test_its_game_passes_its_tests(project):
    ran = subprocess.run([sys.executable, "-m", "pytest"], cwd=project, capture_output=True, text=True)
    assert "2 passed" in ran.stdout, ran.stdout


def test_its_programs_run_in_a_window(project, desktop):
    for command in (["first.py"], ["rocks.py", "--ticks", "30", "--size", "320x180"]):
        ran = subprocess.run([sys.executable, *command], cwd=project, env=desktop.env, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
