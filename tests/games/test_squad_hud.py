"""Squad Commander's HUD and screens."""

import itertools

from engine import Playtest
from engine.scene import Environment
from games.squad import SquadCommander
from games.squad.mission_data import Progress


def start(**options):
    return Playtest(SquadCommander(), size=(96, 54), **options)


def written(play, draw):
    """At 960x540."""
    canvas = play.app.canvas
    canvas.begin((960, 540))
    draw(canvas)
    return [(text, box) for text, box in canvas.texts if text]


def hud_texts(play):
    return written(play, lambda canvas: play.app.game.hud(canvas, play.world))


def assert_readable(play, texts):
    window = play.app.canvas.window
    for text, box in texts:
        assert window.contains(box.at("top left")) and window.contains(box.at("bottom right")), text
        assert "…" not in text
    for (one, a), (other, b) in itertools.combinations(texts, 2):
        assert min(a.overlap(b).w, a.overlap(b).h) <= 1, (one, other)


def test_the_hud_holds_with_the_largest_text_in_every_mode():
    play = start(mission="armada")
    for key in ("g", "slash", "t", "v", "b", "tab", "slash", "z"):
        play.press(key)
        for size in (1.4, 1.5):
            play.app.canvas.text_size = size
            texts = hud_texts(play)
            assert {"Resolute", "Dominion"} <= {text for text, _ in texts}
            assert_readable(play, texts)


def test_a_missions_first_second_is_calm_and_counts_the_enemy_once():
    play = start(mission="contact")
    play.step(20)
    texts = [text for text, _ in hud_texts(play)]
    assert len(texts) <= 14 and "2 here, 28 to come" in texts and "2" not in texts


def test_each_mission_has_its_own_sky_which_the_wall_switch_brings_back():
    play = start(mission="pickets")
    data = play.app.game.data
    assert len({data.skies[plan.sky].skybox for plan in data.missions.values()}) == len(data.missions)
    play.press("b", "w", "w")
    assert play.world.resource(Environment).skybox == "squad/sky_belt.jpg"


def test_the_ending_names_the_squads_that_came_home():
    play = start()
    game = play.app.game
    game.options.progress = Progress(5, game.data.missions["armada"].force)
    play.app.screens.push(ending := game.ending())
    ending.age, play.app.canvas.text_size = 20.0, 1.5
    texts = written(play, ending.draw)
    assert {"THE WAR IS WON", "6 missions", "1 mission"} <= {text for text, _ in texts}
    assert_readable(play, texts)
