"""Rally's pace notes, cameras, mirror, medals, lessons and music."""

import numpy as np
import pytest

from engine import Camera, Model, Transform, math3d
from engine.kits.racing import Driver, Handling, PaceNote, Race, Racer, Weather, put_on_road
from engine.scene import Parent
from games.rally import Rally
from games.rally.coaching import BATTLE, CALM
from games.rally.codriver import calls
from games.rally.medals import Medal, par, verdict
from games.rally.rules import Player
from games.rally.see_through import Twin
from games.rally.views import MIRROR_SIZE, View
from tests.games.lazy import begun, play
from tests.games.test_rally import TRACKS, course_of, mine, started
from tests.kits.racing.rigs import oval

BEND, JUMP, LAST = PaceNote(200, 40, 1.0, 3), PaceNote(255), PaceNote(530, 30, -1.0, 5)


@pytest.mark.parametrize(
    ("along", "speed", "called"),
    [(100, 10, []), (100, 40, [BEND, JUMP]), (215, 10, [BEND, JUMP]), (225, 10, [JUMP]), (500, 0, [LAST])],
)
def test_a_note_comes_sooner_at_speed_and_stays_until_the_middle_of_its_bend(along, speed, called):
    assert calls([BEND, JUMP, LAST], oval().road, along, speed) == called


def test_the_hud_calls_the_next_bend_and_names_the_next_medal():
    game = started(mode="trial", track="england", weather="fog")
    stage = game.app.game.data.stage(game.app.game.options)
    hairpin = next(note for note in stage.notes if note.words == "Hairpin right")
    game.world.resource(Race).start = -10.0
    mine(game, Racer).splits = [1.0, 2.0]
    put_on_road(game.world, game.world.first(Player), course_of(game), hairpin.start - 20, 0.0, 20.0)
    game.step()
    assert {"Hairpin right", "BRONZE"} <= set(game.texts())


def test_each_player_steps_through_the_views_and_the_bonnets_turns_with_the_car():
    game = started(mode="versus")

    def behind(seat):
        car, eye = mine(game, Transform, seat), game.world.get(game.world.entities(Camera).item(seat), Transform)
        return math3d.unrotate(car.rotation, eye.position - car.position)[2]

    game.step()
    chase = behind(1)
    game.tap("camera@2")
    assert behind(1) > chase + 5 and behind(0) == pytest.approx(chase, abs=0.5)
    game.tap("camera@2")
    game.hold("accelerate@2", "left@2")
    game.step(40)
    assert -1 < behind(1) < 0
    game.tap("camera@2")
    assert [view.name for _, view in game.world.each(View)] == ["chase", "chase"]


def test_a_rival_under_the_camera_hides_little_and_is_solid_again_further_off():
    game = started()
    game.app.hud = lambda canvas, world: None
    world, course, rival = game.world, course_of(game), game.world.first(Driver)
    for car in world.entities(Driver).tolist():
        world.remove(car, Driver)

    def seen_with_the_rival_at(along):
        put_on_road(world, rival, course, along, 0.0)
        game.step(4)
        return np.asarray(game.screenshot(), float)[190:, 120:200]

    put_on_road(world, world.first(Player), course, 40.0, 0.0)
    clear, covered = seen_with_the_rival_at(-60.0), seen_with_the_rival_at(35.0)
    assert 0.5 < np.abs(covered - clear).mean() < 16
    seen_with_the_rival_at(55.0)
    assert {model.layers for _, (_, model) in world.query(Twin, Model)} == {0}
    assert {model.layers for _, (_, model) in world.query(Parent, Model, without=Twin)} == {1}


def test_the_mirror_shows_a_car_behind_on_the_right_at_its_own_right():
    game = started(mode="trial", camera="bonnet", size=(960, 720))
    put_on_road(game.world, game.world.first(Player), course_of(game), 40.0, 0.0)
    place = course_of(game).ground.place(course_of(game).road.at(28.0, 4.0), 1.5)
    game.world.spawn(Transform(place), Model("cube", "#ff00ff"))
    game.step(2)

    def magenta():
        red, green, blue = np.asarray(game.screenshot(), int)[: 30 + MIRROR_SIZE[1]].transpose(2, 0, 1)[:3]
        return np.nonzero((red > green + 80) & (blue > green + 80))[1]

    assert magenta().min() > 500
    game.tap("camera")
    assert not len(magenta()) and len(game.world.rows(Camera)) == 1


def test_the_first_keys_are_taught_and_the_music_quickens_beside_a_rival():
    game = started()
    game.step(2)
    assert "Accelerate" in game.texts() and game.app.game.music_for(game.world) == BATTLE
    game.hold("accelerate")
    game.step(120)
    assert "Steer left and right" in game.texts()
    put_on_road(game.world, game.world.first(Player), course_of(game), 150.0, 0.0)
    game.step()
    assert game.app.game.music_for(game.world) == CALM


def test_par_on_a_circle_is_its_length_at_the_speed_that_the_tyres_hold():
    course = oval(pieces="12" * 32)
    radius = 1 / np.abs(course.road.line_curvatures).mean()
    assert par(course, Weather()) == pytest.approx(course.road.length / np.sqrt(Handling().grip * radius), rel=0.02)
    assert par(course, Weather(grip=0.25)) == pytest.approx(2 * par(course, Weather()), rel=0.02)


@pytest.mark.parametrize(
    ("lap", "lines"),
    [
        (30.0, [("Medal", "Gold")]),
        (30.01, [("Medal", "Silver"), ("For gold", "0:30.00")]),
        (50.0, [("Medal", "None"), ("For bronze", "0:40.00")]),
    ],
)
def test_a_lap_earns_the_best_medal_whose_time_it_meets(lap, lines):
    assert verdict([Medal("Gold", 30.0), Medal("Silver", 35.0), Medal("Bronze", 40.0)], lap) == lines


@pytest.mark.slow
@pytest.mark.parametrize("weather", ["sunny", "rain"])
@pytest.mark.parametrize("track", [*TRACKS, "maple_creek", "whiteout_pass"])
def test_gold_can_be_won_but_with_little_to_spare(track, weather):
    runner = begun(Rally(), 0, mode="trial", track=track, weather=weather, laps=2)
    outcome, gold = play(runner, 160), runner.game.data.stage(runner.game.options).medals[0]
    assert ("Medal", "Gold") in outcome.lines and outcome.score > 0.92 * gold.seconds
