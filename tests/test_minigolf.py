import numpy as np
import pytest

from engine import Playtest, math3d
from examples.minigolf.minigolf import GREEN, MOST_STROKES, RADIUS, MiniGolf, the_ball

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def putt(play: Playtest, ticks: int) -> None:
    play.hold("putt")
    play.step(ticks)
    play.hold()
    play.step(1)


def test_a_longer_charge_is_a_harder_putt() -> None:
    speeds = []
    for ticks in (10, 60):
        play = Playtest(MiniGolf())
        putt(play, ticks)
        ball, _, body = the_ball(play.world)
        assert ball.strokes == 1
        speeds.append(math3d.length(body.velocity))
    assert 0 < speeds[0] < speeds[1]


def test_the_hardest_putt_bounces_and_stays_on_the_green() -> None:
    game = MiniGolf()
    play = Playtest(game)
    ball, pose, body = the_ball(play.world)
    ball.aim = 1.2
    putt(play, 84)
    assert play.until(lambda: body.velocity[0] > 0, 1)
    assert play.until(lambda: not body.velocity.any(), 10)
    assert any(np.abs(square - pose.position).max() <= 0.5 for square in game.course.holes[0].find(GREEN))


def test_the_sweeper_knocks_a_still_ball_away() -> None:
    game = MiniGolf()
    play = Playtest(game)
    ball, pose, body = the_ball(play.world)
    ball.hole = 1
    pose.position = game.course.holes[1].find("x")[0] + (0, RADIUS, -0.8)
    assert play.until(lambda: math3d.length(body.velocity) > 1, 3)


def test_a_hole_ends_at_the_stroke_limit_with_a_penalty() -> None:
    play = Playtest(MiniGolf())
    ball = the_ball(play.world)[0]
    ball.strokes = MOST_STROKES
    assert play.until(lambda: ball.hole == 1, 3)
    assert play.world.stats["strokes"] == MOST_STROKES + 1


def test_the_bot_finishes_near_par() -> None:
    play = Playtest(MiniGolf())
    outcome = play.autoplay(120)
    assert outcome and len(outcome.lines) == 3
    over = play.world.stats["strokes"] - play.world.stats["par"]
    assert over <= 3 and outcome.score == play.world.stats["strokes"]
