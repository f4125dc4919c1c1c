from game import Gems

from engine import Playtest, Transform
from engine.physics import Character


def test_walking_right_gathers_a_gem() -> None:
    play = Playtest(Gems())
    play.hold("right")
    assert play.until(lambda: play.world.stats["gems"] == 1, seconds=2)


def test_a_jump_rises_over_a_metre() -> None:
    play = Playtest(Gems())
    play.step(20)
    play.tap("jump")
    assert play.until(lambda: play.world.get(play.world.first(Character), Transform).position[1] > 1, seconds=1)
