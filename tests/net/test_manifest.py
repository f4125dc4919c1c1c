"""Who is refused: a game whose simulation would differ, and no other."""

import importlib
import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.net import manifest
from engine.runner import Runner
from tests.soak import new_game

GAME = """
from dataclasses import dataclass
from pathlib import Path

from engine import Game, Model, Transform, World, system
from engine.collision import CollisionMesh
from engine.content import Words, read_data
from engine.physics import Physics

from . import rules
from .rules import BONUS

HERE = str(Path(__file__).parent)
_CACHE = {}


@system
def scoring(world: World):
    world.stats["score"] += rules.points() + BONUS


class Toy(Game):
    name, title, max_players = "toy", "Toy", 2
    asset_folders = [HERE]
    language, lives = "en", 3

    def load(self):
        self.levels = [read_data(f"toy/level{n}.toml", dict[str, int]) for n in range(150)]
        self.words = Words("toy/words/en.toml", Toy.language)
        _CACHE[HERE] = self

    def setup(self, world):
        world.stats["lives"] = self.lives + read_data("toy/arena.toml", dict[str, int])["more"]
        world.spawn(Transform(), Model("toy/wall.obj"), CollisionMesh())

    def plugins(self):
        return [scoring]

    def hud(self, canvas, world):
        canvas.text("Score", (0, 0))
"""
FILES = {
    "__init__.py": GAME,
    "rules.py": "BASE = 2\nBONUS = 2 * BASE\n\ndef points():\n    return 1\n\ndef unused():\n    return 5\n",
    "toy/controls.toml": 'go = { label = "Go", inputs = ["space"] }\n',
    "toy/arena.toml": "more = 1\n",
    "toy/wall.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "toy/words/en.toml": 'hello = "Hello"\n',
    "toy/words/fr.toml": 'hello = "Bonjour"\n',
} | {f"toy/level{n}.toml": f"size = {n}\n" for n in range(150)}
_numbers = itertools.count()


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Installs the game in a place of its own, with one text in one file changed."""
    monkeypatch.syspath_prepend(tmp_path)

    def install(file="", old="", new=""):
        package = f"toy_release_{next(_numbers)}"
        for name, text in FILES.items():
            assert name != file or old in text
            (path := tmp_path / package / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes((text.replace(old, new) if name == file else text).encode())
        importlib.invalidate_caches()
        return importlib.import_module(package).Toy

    return install


def met(table, host, guest):
    match = table(game=host, options={})
    joined = match.join(guest)
    if not joined.problem:
        match.start()
        match.until(lambda: joined.problem or joined.ticks > 5)
    return joined.problem.partition("refused: ")[2] or joined.problem


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("__init__.py", "+= rules", "-= rules"), "its code for scoring differs from yours"),
        (("__init__.py", "@system", '@system(phase="late")'), "its code for scoring differs from yours"),
        (("__init__.py", '"en", 3', '"en", 4'), "its code for the game's lives differs from yours"),
        (
            ("__init__.py", "[scoring]", "[]"),
            "its code for the game's plugins differs from yours, and 4 more things differ",
        ),
        (("rules.py", "return 1", "return 2"), "its code for points differs from yours"),
        (("rules.py", "BASE = 2", "BASE = 3"), "its code for BASE differs from yours"),
        (("toy/level149.toml", "149", "1"), "its toy/level149.toml differs from yours"),
        (("toy/arena.toml", "1", "2"), "its toy/arena.toml differs from yours"),
        (("toy/wall.obj", "v 1", "v 2"), "its model toy/wall.obj differs from yours"),
        (("toy/controls.toml", "go =", "run ="), "its set of actions differs from yours"),
    ],
)
def test_what_would_change_the_simulation_is_named(table, release, change, words):
    assert met(table, release(), release(*change)) == words


@pytest.mark.parametrize(
    "change",
    [
        ("__init__.py", '"en", 3', '"fr", 3'),
        ("__init__.py", '"Score"', '"Points"'),
        (
            "__init__.py",
            "def scoring(world: World):",
            'def scoring(\n    world: World,\n):  # counts\n    "It counts."',
        ),
        ("rules.py", "return 5", "return 6"),
        ("rules.py", "\n", "\r\n"),
        ("toy/level7.toml", "size = 7\n", "\ufeff# the seventh\r\n\r\nsize=7\r\n"),
        ("toy/wall.obj", "\n", "\r\n"),
        ("toy/controls.toml", '"Go", inputs = ["space"]', '"Allez", inputs = ["enter"]'),
    ],
)
def test_what_would_not_is_let_in(table, release, change):
    assert met(table, release(), release(*change)) == ""


def test_rigid_bodies_are_refused_between_kinds_of_processor(table, release, monkeypatch):
    for plugins, words in (("[scoring]", ""), ("[Physics()]", "on its x86-64 processor and on your ARM one")):
        game = release("__init__.py", "[scoring]", plugins)
        monkeypatch.setattr("platform.machine", lambda: "AMD64")
        match = table(game=game, options={})
        monkeypatch.setattr("platform.machine", lambda: "arm64")
        assert match.join().problem.partition("rigid bodies move differently ")[2] == words


def test_a_real_games_manifest_has_its_rules_and_not_its_hud():
    names = manifest.game_manifest(Runner(new_game("krk"))).keys()
    assert {"code for referee_contest", "code for KILLS_TO_WIN", "krk/craft.toml"} <= names
    assert not {"code for Cockpit", "code for Autopilot", "krk/lessons.toml"} & names


@pytest.mark.slow
@pytest.mark.skipif("CENTARI_OTHER_PYTHON" not in os.environ, reason="docs/contributing.md says what this needs")
def test_another_version_of_python_has_the_same_manifests():
    program = """
from engine.net.manifest import game_manifest
from engine.runner import Runner
from tests.soak import GAMES, new_game
for name in GAMES:
    print(*sorted(game_manifest(Runner(new_game(name))).items()), sep="\\n")
"""
    here, there = (
        subprocess.check_output([python, "-c", program], cwd=Path(__file__).parents[2]).splitlines()
        for python in (sys.executable, os.environ["CENTARI_OTHER_PYTHON"])
    )
    assert here == there and len(here) > 500
