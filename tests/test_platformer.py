from pathlib import Path

import pytest

from engine import Playtest, Transform
from engine.physics import RigidBody
from examples.platformer import platformer
from examples.platformer.platformer import Guard, Hero, Platformer

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_the_bot_takes_every_coin_and_wins():
    play = Playtest(Platformer())
    assert play.autoplay(90).won and play.world.stats["coins"] == 11
    assert "11 / 11" in play.texts()


def test_running_into_the_crates_topples_them():
    play = Playtest(Platformer())
    crates = [pose for _, (body, pose) in play.world.query(RigidBody, Transform) if body.kind == "dynamic"]
    play.world.get(play.world.first(Hero), Transform).position = 2.1, 0, -2
    play.hold("forward")
    assert play.until(lambda: max(pose.position[1] for pose in crates) < 1.5, 3)


def test_holding_one_key_loses():
    play = Playtest(Platformer())
    play.hold("back")
    assert play.until(lambda: play.outcome, 15) and not play.outcome.won


def test_the_guard_comes_round_the_wall_for_a_hero_who_stands_still():
    play = Playtest(Platformer())
    world = play.world
    world.get(world.first(Hero), Transform).position = -0.5, 1.2, -28
    assert play.until(lambda: world.get(world.first(Hero), Hero).lives == 2, 6)
    assert world.get(world.first(Guard), Transform).position[2] > -29.7


def test_it_fits_in_300_lines():
    assert len(Path(platformer.__file__).read_text().splitlines()) <= 300
