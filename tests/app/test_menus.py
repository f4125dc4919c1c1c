import pytest

from engine import Playtest, Transform
from tests.app.sample import Sample, Walker


def walker_x(play):
    return play.world.get(play.world.first(Walker), Transform).position[0]


@pytest.fixture
def start(tmp_path):
    return lambda **options: Playtest(Sample(), menus=True, folder=tmp_path, size=(640, 360), **options)


def test_from_the_title_to_the_results_with_a_best_score_that_lasts(start):
    play = start()
    play.choose("Play")
    play.hold(right=1)
    assert play.until(lambda: play.screen == "Home", 3)
    assert "NEW BEST" in play.texts()
    score = play.outcome.score
    play.choose("Play again")
    assert play.screen == "" and play.outcome is None and play.app.runner.stats["wins"] == 1
    assert start().app.best() == score


def test_a_gamepad_pauses_and_resumes(start):
    play = start()
    play.press("pad:a", "pad:start")
    tick = play.world.tick
    with pytest.warns(UserWarning, match="ran no tick"):
        play.step(9)
    assert (play.screen, play.world.tick) == ("Paused", tick)
    play.press("pad:b")
    assert play.screen == "" and play.world.tick > tick


def test_a_rebound_key_and_changed_options_are_remembered(start):
    play = start(goal=9.0)
    play.press("f1", "down", "down", "enter", "q", "escape")
    play.choose("Options")
    play.press("right", "down", "down", "down", "left", "escape")
    again = start()
    again.choose("Play")
    again.press("space", "q")
    assert again.world.stats["shots"] == 1
    assert (again.app.preferences.settings.quality, again.app.volumes.master, again.app.game.options.goal) == (
        "low",
        0.7,
        9,
    )


def test_a_loaded_game_goes_on_as_if_it_had_never_stopped(start):
    first = start(seed=4)
    first.choose("Play")
    first.hold(left=0.3)
    first.step(20)
    first.app.feed("k", 1)
    first.app.feed("k", 0)
    second = start(seed=5)
    second.app.load()
    second.hold(left=0.3)
    second.step(50)
    first.step(second.world.tick - first.world.tick)
    assert first.world.state_hash() == second.world.state_hash() and walker_x(second) < -1


def test_an_action_sent_by_a_menu_is_pressed_once_each_time():
    play = Playtest(Sample())
    play.app.send("fire"), play.app.send("fire")
    play.step(9)
    assert play.world.stats["shots"] == 2


def test_the_inspector_shows_live_components_and_stops_steps_and_rewinds():
    play = Playtest(Sample(), size=(960, 540))
    play.hold(left=1)
    play.press("f3")
    play.step(200)
    play.texts()
    play.press("f4", "f4", "f5")
    tick = play.world.tick
    assert {"Walker", "Walking", "draw calls", "culled", f"{walker_x(play):.2f} 0.00 0.00"} <= set(play.texts())
    play.press("f6")
    assert play.world.tick == tick + 1
    play.press("f7")
    assert play.world.tick == 121 and walker_x(play) == pytest.approx(-121 * 4 / 60)


def test_f12_saves_a_picture(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_pictures_path", lambda: tmp_path)
    Playtest(Sample(), size=(64, 64)).press("f12")
    assert len(list(tmp_path.glob("Centari/*.png"))) == 1
