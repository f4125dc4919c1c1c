"""Plays the example that has scripts, levels, commands and a dialogue, with a player's keys and clicks."""

import pytest

from engine import Playtest, Transform
from engine.levels import Levels, find_in_level
from engine.runner import Runner
from examples.village.village import Coin, Hero, Village

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def place_of(play, name=""):
    world = play.world
    return world.get(find_in_level(world, name) if name else world.first(Hero), Transform).position


def walk_to(play, name, within=1.5):
    level = play.world.resource(Levels).current
    for _ in range(600):
        if play.world.resource(Levels).current != level:
            break
        x, _, z = place_of(play, name) - place_of(play)
        if x * x + z * z < within * within:
            break
        play.hold(left=float(x < -0.2), right=float(x > 0.2), forward=float(z < -0.2), back=float(z > 0.2))
        play.step()
    else:
        pytest.fail(f"{name} was not reached")
    play.hold()
    play.step()


def answer(play, *labels):
    for label in labels:
        assert play.until(lambda label=label: label in [one.name for one in play.app.ui.widgets()], 5), label
        play.click(label)
        play.step(2)


def save_and_load(play):
    assert play.app.save()
    play.app.load()
    while play.app.screens.fading:
        play.app.step()


def test_a_player_fetches_the_coins_buys_the_lantern_and_the_replay_agrees():
    play = Playtest(Village())
    play.app.runner.recording = []
    play.app.runner.begin()
    play.step()
    walk_to(play, "smith")
    play.press("e")
    answer(play, "Continue", "Where can I find coins?")
    save_and_load(play)
    before = place_of(play).copy()
    play.press("w", "enter")
    assert place_of(play)[::2] == pytest.approx(before[::2])
    answer(play, "Show me your wares.", "Lantern: 4", "Apple: 1", "That is all")
    assert (play.app.game.hero.pack[:2], play.app.game.hero.coins) == (["apple", ""], 1)
    play.press("i", "space", "right", "enter", "i")
    assert play.app.game.hero.pack[:2] == ["", "apple"]

    for name in ("outside", "cave_mouth", "lever"):
        walk_to(play, name, within=1.0)
    play.press("e")
    play.step(60)
    save_and_load(play)
    for name in ("gate", "third_coin"):
        walk_to(play, name, within=1.1)
    play.hold("forward")
    play.step(10)
    assert not play.world.first(Coin)
    for name in ("inside", "way_out", "square", "smith"):
        walk_to(play, name)
    play.press("e")
    answer(play, "Show me your wares.", "Lantern: 4", "Continue")
    assert play.outcome.won

    (watcher := Runner(Village())).play_back(play.app.runner.replay(), "the replay")
    while not watcher.playback_over:
        watcher.step()
    assert watcher.world.state_hash() == play.world.state_hash()
