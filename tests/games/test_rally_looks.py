"""Rally's dirt and dents, its night, and its HUD and menus under the largest text."""

import itertools

import numpy as np
import pytest

from engine import Playtest, Transform, math3d
from engine.ecs import NOBODY
from engine.kits.racing import Crashed, Race, Racer, damage_car, put_on_road
from engine.scene import Light
from games.rally import Rally
from games.rally.environment import TimeTrial
from games.rally.rules import Player
from games.rally.wear import Wear
from tests.games.lazy import begun, holding, play, slow
from tests.games.test_rally import course_of, mine, started
from tests.games.test_rally_championship import CIRCUIT


def test_a_car_gathers_dirt_by_the_metre_and_is_dented_where_it_is_hit():
    runner = begun(Rally(), 0, mode="trial")
    world, car = runner.world, runner.world.first(Player)
    wear, pose = world.get(world.first(Wear), Wear), world.get(car, Transform)
    play(runner, 3, holding())
    start = pose.position.copy()
    assert wear.dirt == 0
    play(runner, 2, holding("accelerate"))
    assert wear.dirt == pytest.approx(math3d.length(pose.position - start) * (0.15 + 0.7) / 1600, rel=0.05)
    for place, speed in (((-0.9, 0.5, 0.0), 10.0), ((0.0, 0.5, 2.0), 4.0)):
        world.emit(Crashed(car, NOBODY, pose.position + math3d.rotate(pose.rotation, place), speed))
    play(runner, 0.05, holding())
    assert (wear.nose, wear.tail, wear.left, wear.right) == pytest.approx((0, 0.18, 0.45, 0))

    runner.set_options(TimeTrial.options)
    runner.begin()
    assert not runner.world.first(Wear)


@pytest.mark.slow
@pytest.mark.parametrize("quality", ["low", "medium"])
def test_dirt_darkens_a_white_car_and_dents_change_its_picture(quality):
    game = started(mode="trial", quality=quality)
    game.step(2)
    wear = game.world.get(game.world.first(Wear), Wear)

    def tail():
        return np.asarray(game.screenshot(), float)[182:204, 132:188]

    clean = tail()
    wear.tail = 1.0
    dented = tail()
    wear.tail, wear.dirt = 0.0, 1.0
    is_white = clean.min(axis=2) > 140
    assert np.abs(dented - clean).mean() > 5 and tail()[is_white].mean() < 0.85 * clean[is_white].mean()


@pytest.mark.slow
def test_at_night_the_road_ahead_shows_by_headlights():
    game = started(mode="trial", weather="night")
    put_on_road(game.world, game.world.first(Player), course_of(game), 10.0, 0.0)
    game.step(2)
    lit = np.asarray(game.screenshot(), float)[100:120, 140:180].mean()
    game.world.despawn(game.world.first(Light))
    assert lit > 2 * np.asarray(game.screenshot(), float)[100:120, 140:180].mean()


def assert_all_can_be_read(game):
    for size in (1.4, 1.5):
        game.app.comfort.text_size = size
        game.texts()
        canvas = game.app.canvas
        written = [(text, box) for text, box in canvas.texts if text]
        assert canvas.text_size == size and not [text for text, _ in written if text.endswith("…")]
        assert not [text for text, box in written if box.overlap(canvas.window).w < box.w - 0.01]
        pairs = itertools.combinations(written, 2)
        assert not [(a, b) for (a, one), (b, other) in pairs if min(one.overlap(other)[2:]) > 0]


@pytest.mark.parametrize(
    "options",
    [
        {"progress": CIRCUIT},
        slow({"mode": "trial", "camera": "bonnet"}),
        slow({"mode": "versus", "gears": "manual"}),
        slow({"mode": "tag"}),
    ],
)
def test_the_hud_holds_under_the_largest_text(options):
    game = started(size=(960, 540), **options)
    if "progress" in options:
        for part in ("engine", "steering", "brakes"):
            damage_car(game.world, game.world.first(Player), part, 0.2)
    game.step(2)
    assert_all_can_be_read(game)
    if options.get("mode") != "tag":
        game.world.resource(Race).start = -100.0
        mine(game, Racer).splits = [94.0 + n for n in range(6)]
        put_on_road(game.world, game.world.first(Player), course_of(game), 30.0, 0.0, 30.0)
        game.step(3)
        assert_all_can_be_read(game)


@pytest.mark.slow
def test_the_menus_hold_under_the_largest_text():
    game = Playtest(Rally(), size=(960, 540), menus=True)
    assert "Championship" in game.texts()
    game.choose("Options")
    game.app.step(30)
    assert_all_can_be_read(game)
    game.press("escape")
    for line in ("Race", "Arcade", "Marlin", "Canada"):
        game.choose(line)
        game.app.step(30)
        assert_all_can_be_read(game)
