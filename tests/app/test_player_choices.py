"""Presets of keys, the mouse's settings, leaving a round, and which scores count."""

import json
from unittest.mock import Mock

import pytest

from engine import Outcome, Playtest
from engine.platform import events
from engine.ui import Box, Button, MenuLayout, MenuStyle, Panel, PanelScreen
from tests.app.sample import Sample
from tests.app.test_campaign import Trek

CONTROLS = """
left = { label = "Left", inputs = ["a"], presets.Original = ["left"] }
right = { label = "Right", inputs = ["d"], presets.original = ["right"] }
fire = { label = "Fire", inputs = ["space"] }
look = { inputs = ["mouse:dy+"] }
crash = {}
save = {}
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "updated").mkdir()
    (tmp_path / "updated" / "controls.toml").write_text(CONTROLS)

    def started(settings=None, former_preset=""):
        game = type(
            "Updated", (Sample,), {"name": "updated", "asset_folders": [tmp_path], "former_preset": former_preset}
        )
        if settings is not None:
            Playtest(game(), folder=tmp_path / "player").app.save_settings()
            path = tmp_path / "player" / "settings.json"
            stored = json.loads(path.read_text())
            del stored["data"]["preset"]
            path.write_text(json.dumps(stored | {"data": stored["data"] | settings}))
        return Playtest(game(), folder=tmp_path / "player")

    return started


def keys(play):
    return [play.app.controls.inputs(action) for action in ("left", "right", "fire")]


def test_a_preset_is_chosen_on_the_controls_screen_and_remembered(start):
    play = start()
    assert keys(play) == [["a"], ["d"], ["space"]]
    play.press("f1", "up", "up", "enter")
    assert keys(play) == keys(start()) == [["left"], ["right"], ["space"]]
    play.press("enter")
    assert keys(start()) == [["a"], ["d"], ["space"]]


def test_a_key_that_the_player_chose_does_not_gain_a_new_default_meaning(start):
    assert keys(start({"bindings": {"fire": ["d"]}})) == [["a"], [], ["d"]]


def test_keys_that_were_changed_before_there_were_presets_keep_the_keys_round_them(start):
    assert keys(start({"bindings": {"fire": ["d"]}}, "original")) == [["left"], ["right"], ["d"]]


def test_a_new_player_who_changes_a_key_keeps_the_standard_preset(start):
    start(former_preset="original").press("f1", "down", "down", "enter", "q")
    assert keys(start(former_preset="original")) == [["a"], ["d"], ["q"]]


def test_the_mouse_is_scaled_and_inverted_before_it_becomes_actions(start):
    play = start({"comfort": {"mouse_sensitivity": 2.0, "inverts_mouse": True}})
    play.app._take_events(Mock(poll=lambda: [events.MouseMoved(0.0, -0.1)], layout=play.app.controls.layout))
    assert play.app.controls.sample() == {"look": 0.2}
    play.press("escape")
    play.choose("Options")
    assert "Mouse sensitivity" in [item.label for item in play.app.screens.top.items]


def test_the_pause_menu_asks_before_it_gives_up_a_round():
    play = Playtest(Sample())
    world = play.world
    play.press("escape")
    play.choose("Main menu", "Go back")
    assert play.screen == "Paused" and play.world is world
    play.choose("Main menu", "Main menu")
    assert play.screen == "Sample"


def test_a_bot_plays_on_when_the_window_loses_the_focus():
    play = Playtest(Sample(), goal=99.0)
    play.app.capture_mouse = play.app.runner.autoplay = True
    play.app.lose_focus()
    play.step(10)
    assert (play.screen, play.world.tick) == ("", 10)


@pytest.mark.parametrize(("in_campaign", "score", "best"), [(False, 0, None), (False, 30, 30), (True, 30, None)])
def test_a_lost_round_scores_only_outside_the_campaign_and_above_nothing(tmp_path, in_campaign, score, best):
    play = Playtest(Trek(), folder=tmp_path, menus=in_campaign)
    if in_campaign:
        play.choose("New campaign")
        play.press("enter")
    play.world.set_resource(Outcome("Lost", score=score, delay=0))
    assert play.until(lambda: play.screen == "Lost", 2) and play.app.best() == best


def test_a_games_style_lays_out_the_engines_menus():
    class Narrow(MenuStyle):
        row = 50.0

        def draw_page(self, canvas, page):
            return MenuLayout(Box(316, 100, 200, 600), canvas.area)

    play = Playtest(type("Styled", (Sample,), {"menu_style": Narrow()})())
    play.press("escape")
    play.app.screens.draw(play.app.canvas)
    assert play.app.screens.top.boxes[1] == Box(300, 150, 200, 46)


def test_a_test_chooses_from_a_screen_of_panels():
    play = Playtest(Sample())
    play.app.screens.push(PanelScreen(Panel(Button("Done", play.app.screens.pop))))
    play.choose("Done")
    assert play.screen == ""


def test_a_game_with_no_presets_reads_its_own_settings_without_a_word(tmp_path, capsys):
    for _ in range(2):
        Playtest(Sample(), folder=tmp_path).app.save_settings()
    assert capsys.readouterr().err == ""
