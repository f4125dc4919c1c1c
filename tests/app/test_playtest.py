"""`Playtest` does what a player's hands would."""

from dataclasses import make_dataclass

import pytest

from engine import Actions, EngineError, Playtest
from tests.app.sample import Sample


def test_a_key_works_while_an_action_is_held():
    play = Playtest(Sample())
    play.hold("right")
    play.press("space")
    assert play.world.stats["shots"] == 1 and play.world.resource(Actions).now == {"right": 1}


def test_a_tap_reaches_a_shortcut_and_the_folder_may_be_text(tmp_path):
    Playtest(Sample(), folder=str(tmp_path)).tap("save")
    assert (tmp_path / "quick.save").exists()


def test_stepping_under_a_menu_says_so():
    play = Playtest(Sample())
    play.press("escape")
    with pytest.warns(UserWarning, match="ran no tick.*Paused"):
        play.step(9)


def test_after_the_bot_has_played_the_results_can_be_chosen_from_and_hold_no_score():
    play = Playtest(Sample())
    assert play.autoplay().won
    play.hold("left")
    play.choose("Play again")
    play.step(5)
    assert (play.outcome, play.app.best(), play.world.resource(Actions).now) == (None, None, {})


def test_options_do_not_outlast_their_test_and_may_have_any_name():
    class Seeded(Sample):
        options = make_dataclass("Options", [("goal", float, 4.0), ("seed", int, 0)])()

    game = Seeded()
    assert vars(Playtest(game, seed=3, game_options={"seed": 7}, goal=9.0).app.game.options) == {"goal": 9, "seed": 7}
    assert vars(Seeded().options) == vars(Playtest(game).app.game.options) == {"goal": 4, "seed": 0}


def test_a_game_that_would_share_its_options_with_its_class_is_refused():
    class Forgetful(Sample):
        def __init__(self):
            pass

    with pytest.raises(EngineError, match=r"Forgetful.__init__ must call super"):
        Playtest(Forgetful())


def test_an_action_whose_table_is_in_another_letter_case_is_still_pressed(tmp_path):
    (tmp_path / "sample").mkdir()
    names = {"Fire": "space", "left": "a", "RIGHT": "d", "crash": "c", "save": "f5"}
    (tmp_path / "sample/controls.toml").write_text("".join(f'[{n}]\ninputs = ["{key}"]\n' for n, key in names.items()))
    game = Sample()
    game.asset_folders = [tmp_path]
    play = Playtest(game)
    assert "Fire" in play.app.controls.bindings
    play.app.feed("space", 1.0)
    play.step(5)
    assert (play.world.stats["shots"], play.world.stats["firing"]) == (1, 5)
