"""Plays Rally: its controls, weather, modes and opponents."""

import itertools

import numpy as np
import pytest

from engine import Body, Model, Playtest, Transform
from engine.kits.racing import Car, Crashed, Driver, Footing, Race, Racer, put_on_road
from engine.kits.racing.scenery import VERGE
from engine.scene import Environment
from games.rally import Rally
from games.rally.rules import Player
from games.rally.tag import Tagger

TRACKS, WEATHERS = ("canada", "england", "nigeria"), ("sunny", "rain", "fog")


def started(**options):
    """At the green light, with effects left unobserved."""
    game = Playtest(Rally(), **{"size": (320, 240)} | options)
    game.world.resource(Race).start, game.app.stage.observe_from = 0.0, 1 << 60
    return game


def course_of(game):
    return game.app.game.data.course(game.app.game.options)


def mine(game, cls, seat=0):
    return game.world.get(game.world.entities(Player).item(seat), cls)


def race_times(**options):
    """Let the bot race, wait for every car to finish, and return each one's time by name."""
    game = started(**options)
    racers = [racer for _, racer in game.world.each(Racer)]
    assert game.autoplay(70 * options["laps"])
    for _ in range(60 * 30 * options["laps"]):
        if all(racer.finished for racer in racers):
            break
        game.world.step()
    assert all(racer.finished for racer in racers)
    assert (game.app.runner.stats["checkpoints"], game.app.runner.stats["laps"]) == (
        6 * options["laps"],
        options["laps"],
    )
    assert game.app.runner.stats["races_finished"] == 1
    assert [racer.place for racer in sorted(racers, key=lambda racer: racer.splits[-1])] == [1, 2, 3, 4]
    return {racer.name: racer.splits[-1] for racer in racers}


def test_everyone_finishes_and_hard_beats_medium_beats_easy():
    times = race_times(track="canada", weather="rain", laps=1)
    assert times["Hard"] < times["Medium"] < times["Easy"]


@pytest.mark.slow
def test_everyone_finishes_every_track_in_every_weather():
    cars = itertools.cycle(("marlin", "finch", "vandal", "bison"))
    races = [
        race_times(track=track, weather=weather, laps=2, seed=seed, car=next(cars))
        for seed, (track, weather) in enumerate(itertools.product(TRACKS, WEATHERS))
    ]
    hard, medium, easy = (np.mean([race[name] for race in races]) for name in ("Hard", "Medium", "Easy"))
    assert hard + 3 < medium < easy - 3


def test_nothing_moves_before_the_countdown_ends():
    game = Playtest(Rally(), size=(320, 240))
    game.hold("accelerate")
    game.step(170)
    assert all(car.speed == 0 for _, car in game.world.each(Car))
    assert {"1", "CHECK", "1/6", "LAP", "1/3", "4th", "KM/H"} <= set(game.texts())
    game.step(40)
    assert all(car.speed > 3 for _, car in game.world.each(Car))


def test_rain_doubles_the_braking_distance():
    def distance(weather):
        game = started(mode="trial", weather=weather)
        course = course_of(game)
        course.ground.heights[:] = 0
        put_on_road(game.world, game.world.first(Player), course, -30.0, 0.0, 30.0)
        game.world.resource(Race).start = 0.0
        mine(game, Car).speed, start = 30.0, mine(game, Transform).position.copy()
        game.hold("brake")
        assert game.until(lambda: mine(game, Car).speed <= 0, 9)
        return np.linalg.norm(mine(game, Transform).position - start)

    dry = distance("sunny")
    assert distance("rain") == pytest.approx(2 * dry, rel=0.02)
    assert distance("fog") == dry


def test_the_four_cars_handle_differently():
    game, results = started(mode="trial"), {}
    for name in ("marlin", "finch", "vandal", "bison"):
        game.app.runner.set_options({"car": name})
        game.app.runner.begin()
        game.world.resource(Race).start = 0.0
        game.hold("accelerate")
        game.step(130)
        speed = mine(game, Car).speed
        game.hold("accelerate", "right")
        game.step(35)
        results[name] = speed, -mine(game, Car).heading, -mine(game, Car).slip
    best = [max(results, key=lambda name: results[name][n]) for n in range(3)]
    assert best == ["bison", "finch", "vandal"]


def test_manual_gears_wait_for_the_player():
    game = started(mode="trial", gears="manual")
    game.hold("accelerate")
    game.step(120)
    assert mine(game, Car).gear == 1
    game.tap("gear_up")
    game.tap("gear_up")
    game.tap("gear_down")
    assert mine(game, Car).gear == 2


def test_the_wrong_way_is_shown_and_a_key_returns_to_the_road():
    game = started(mode="trial")
    game.hold("brake")
    game.step(310)
    assert "WRONG WAY" in game.texts()
    put_on_road(game.world, game.world.first(Player), course_of(game), 30.0, -40.0)
    game.hold()
    game.step(2)
    assert "Back to the road" in game.texts() and not mine(game, Footing).on_road
    game.tap("rescue")
    assert mine(game, Footing).on_road and mine(game, Footing).aside == pytest.approx(0, abs=0.1)


def test_seeded_crashes_never_pass_a_barrier():
    game, rng = started(track="england"), np.random.default_rng(0)
    world, course, hits = game.world, course_of(game), 0
    cars = world.entities(Car).tolist()
    for _ in range(25):
        along = rng.uniform(0, course.road.length)
        for n, car in enumerate(cars):
            world.remove(car, Driver)
            put_on_road(world, car, course, along + 6 * n, rng.uniform(-3, 3), rng.uniform(20, 150))
            heading = rng.uniform(0, 7)
            world.get(car, Car).heading = heading
            world.get(car, Body).velocity = np.array([np.sin(heading), 0, np.cos(heading)]) * -world.get(car, Car).speed
        for _ in range(20):
            game.step()
            hits += len(world.events(Crashed))
            assert all(abs(world.get(car, Footing).aside) < course.road.width / 2 + VERGE for car in cars)
    assert hits > 80 and game.app.runner.stats["collisions"] > 15


def test_two_players_have_a_view_and_keys_each():
    game = started(mode="versus")
    game.hold("accelerate_2")
    game.step(60)
    assert abs(mine(game, Car, 0).speed) < 0.5 and mine(game, Car, 1).speed > 8
    assert game.texts().count("CHECK") == game.texts().count("Steer") == 2
    assert [view.pixels for view in game.app.canvas.views] == [(0, 0, 320, 120), (0, 120, 320, 120)]


def test_tag_is_won_by_whoever_was_it_for_less():
    game = started(mode="tag", track="nigeria")
    game.app.runner.autoplay = True
    assert game.until(lambda: mine(game, Tagger, 0).it, 25)
    game.world.resource(Race).start -= 90
    game.step()
    assert game.outcome.title == "Player 1 wins"


def test_fog_hides_what_is_far_and_rain_dims_the_light():
    game, pictures = started(), {}
    game.app.hud = lambda canvas, world: None
    for weather in WEATHERS:
        game.app.runner.set_options({"weather": weather})
        game.app.runner.begin()
        game.step()
        pictures[weather] = np.asarray(game.screenshot(), float)
        assert bool(game.world.resource(Environment).flare) == (weather == "sunny")
    horizon = np.s_[62:84, 130:190]
    assert pictures["fog"][horizon].std(axis=(0, 1)).max() < pictures["sunny"][horizon].std(axis=(0, 1)).max() / 3
    assert pictures["rain"].mean() < 0.9 * pictures["sunny"].mean()


def test_draw_calls_do_not_grow_with_the_scenery():
    game = started()
    game.step()
    game.screenshot()  # the first frame also draws the sky that is reflected
    game.screenshot()
    before, world, pose = game.app.display.renderer.stats, game.world, mine(game, Transform)
    places = pose.position + np.random.default_rng(0).uniform((-60, 0, -200), (60, 0, -20), (2000, 3))
    world.spawn_batch(2000, Transform(places), Model("rally/scenery/pine.glb", detail=9))
    game.screenshot()
    after = game.app.display.renderer.stats
    assert after.drawn > before.drawn + 1000 and after.draw_calls == before.draw_calls
