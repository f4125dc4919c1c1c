from game import Gems, Player

from engine import Playtest, Transform


def test_holding_right_rolls_right() -> None:
    play = Playtest(Gems())
    play.hold("right")
    play.step(30)
    assert play.world.get(play.world.first(Player), Transform).position[0] > 1


def test_the_bot_gathers_every_gem() -> None:
    outcome = Playtest(Gems()).autoplay()
    assert outcome and outcome.won


def test_an_idle_player_runs_out_of_time() -> None:
    play = Playtest(Gems())
    play.until(lambda: play.outcome)
    assert play.outcome and not play.outcome.won
