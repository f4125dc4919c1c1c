import importlib
import itertools
import os
import sys

import pytest

from engine import App

GAME = """\
from dataclasses import dataclass
from engine import System, system

STEP = 1


@dataclass
class Level:
    value: float = 0.0
    laps: int = 0


def amount():
    return STEP


@system
def filling(level: Level):
    level.value += amount()


class Counting(System):
    def process(self, dt):
        self.world.stats["ticks"] += 1
"""
_stamps = itertools.count(1)


@pytest.fixture
def live(tmp_path, monkeypatch):
    """Returns a function that edits the source, runs a tick, and says by how much the level rose."""
    (path := tmp_path / "live_game.py").write_text(GAME)
    monkeypatch.syspath_prepend(tmp_path)
    game = importlib.import_module("live_game")
    app = App(headless=True, watch=True, max_entities=4)
    app.add(game.filling, game.Counting())
    app.world.spawn(level := game.Level())

    def tick(*edits):
        text, before = GAME, level.value
        for old, new in zip(edits[::2], edits[1::2]):
            text = text.replace(old, new)
        if edits:
            path.write_text(text)
            os.utime(path, (stamp := next(_stamps), stamp))
        app.watcher.check(app.world, app._display)
        app.step()
        return level.value - before

    tick.app, tick.path = app, path
    assert tick() == 1
    yield tick
    del sys.modules["live_game"]


@pytest.mark.parametrize("uncompiled", "01")
def test_systems_helpers_constants_and_methods_are_swapped_and_the_world_is_kept(live, uncompiled, monkeypatch, capsys):
    monkeypatch.setenv("CENTARI_UNCOMPILED", uncompiled)
    assert live("+= amount()", "-= amount()") == -1
    assert live("return STEP", "return STEP * 3") == 3
    assert live("STEP = 1", "STEP = 20") == 20
    assert (
        live("STEP = 1", "import math\nSTEP = 1\ndef more(): return math.pi // 1", "return STEP", "return more()") == 3
    )
    assert live("(level: Level)", "(level: Level, dt: float)", "amount()\n", "dt * 30\n") == 0.5
    assert live('"] += 1', '"] += 100') == 1
    assert live.app.world.stats["ticks"] == 106 and capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("return STEP", "return STEP +", ":14: SyntaxError: invalid syntax"),
        ("STEP = 1", "STEP = 1 / 0", ":4: ZeroDivisionError"),
        ("level.value += amount()", "level.value += 50; amont()", ":19: NameError: name 'amont' is not defined"),
        ("(level: Level)", "(level: Level, wind)", "does not say what its parameter 'wind' is"),
    ],
)
def test_a_mistake_shows_on_screen_and_the_old_code_runs_on(live, old, new, words, capsys):
    assert live(old, new) in (0, 1) and live() == 1
    assert words in capsys.readouterr().err and words in repr(vars(live.app.screens))
    assert live.app.world.stats["ticks"] == live.app.world.tick
    assert live("STEP = 1", "STEP = 7") == 7


def test_a_change_that_needs_a_new_start_says_so(live, capsys):
    assert live("laps: int = 0", "laps: int = 0\n    more: int = 0", "STEP = 1", "STEP = 2") == 2
    assert capsys.readouterr().err == f"{live.path}:11: this change takes effect at the next start\n"
