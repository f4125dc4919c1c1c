"""Rally's championship: points, cars, damage, difficulties, and going on after the program has died."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from engine import EngineError, Playtest
from engine.kits.racing import CarDamage, Driver, Handling, Race, Racer, damage_car, put_on_road
from engine.runner import DIFFICULTIES, Runner, play_campaign
from games.rally import Rally
from games.rally.championship import Championship, Fixture, Progress, Rival, StageResult
from games.rally.rules import Player
from tests.games.lazy import begun, holding, play

CIRCUIT = {"stage": 1, "points": {"You": 24, "Okafor": 6, "Moreau": 30}}  # a short stage, which is quick to build


def win_at_once(game):
    """Put the player just short of the finish, with every other checkpoint passed, and roll over it."""
    world, rally = game.world, game.app.game
    course, car = rally.data.course(rally.race), world.first(Player)
    world.resource(Race).start = -60.0
    world.get(car, Racer).splits = [1.0 + n for n in range(6 * rally.race.laps - 1)]
    put_on_road(world, car, course, course.road.checkpoints[-1] - 2, 0.0, 20.0)
    assert game.until(lambda: game.outcome, 1)


def test_points_add_up_by_place_and_the_leader_starts_last():
    championship = Runner(Rally()).game.data.championship
    order = ["Moreau", "You", "Okafor", "Tremblay", "Pemberton", "Lindqvist"]
    start = Progress(damage={"finch": {"brakes": 0.2}})
    assert championship.grid(start)[-1] == "You"
    after = championship.after(championship.after(start, StageResult(order, {})), StageResult(order, {"engine": 0.3}))
    assert (
        championship.table(after) == list(zip(order, (20, 12, 8, 6, 4, 2))) and championship.grid(after) == order[::-1]
    )
    assert after.damage == {"finch": {"brakes": 0.2}, "marlin": {"engine": 0.3}} and start.points == {}
    assert championship.unlocked(12) == ["marlin", "finch", "bison"]


def test_a_driver_who_runs_out_of_time_scores_nothing_keeps_the_damage_and_goes_on():
    runner = begun(Rally(), 0, progress=CIRCUIT)
    world = runner.world
    damage_car(world, world.first(Player), "brakes", 0.3)
    world.resource(Race).start = -200.0
    times = {"Tremblay": 80.0, "Okafor": 81.0, "Moreau": 82.0, "Pemberton": 83.0, "Lindqvist": 84.0}
    for _, (_, racer) in world.query(Driver, Racer):
        racer.splits, racer.finished = [times[racer.name]] * 12, True
    outcome, after = play(runner, 1, holding()), runner.game.after_stage(world)
    assert (outcome.title, outcome.won, outcome.score) == ("Out of time", False, None)
    assert after.points == {"You": 24, "Tremblay": 10, "Okafor": 12, "Moreau": 34, "Pemberton": 3, "Lindqvist": 2}
    assert after.stage == 2 and after.harm("brakes") == 0.3


def start_again(game):
    game.press("escape")
    game.choose("Start again", "Start again")


def test_starting_a_stage_again_costs_what_failing_it_does():
    game = Playtest(Rally(), size=(320, 240), progress=CIRCUIT)
    rally = game.app.game
    game.step(2)
    start_again(game)  # before the start, which is free
    assert rally.progress == Progress(**CIRCUIT)

    game.world.resource(Race).start = -5.0
    damage_car(game.world, game.world.first(Player), "brakes", 0.3)
    game.step(2)
    start_again(game)
    assert rally.progress.stage == 1 and rally.progress.points["You"] == 24
    assert sum(rally.progress.points.values()) == 60 + 10 + 6 + 4 + 3 + 2
    assert game.world.get(game.world.first(Player), CarDamage).brakes == pytest.approx(0.3)
    assert any("rivals have scored" in notice for notice in game.app.screens.take_notices())

    win_at_once(game)
    game.choose("Next")  # a stage that is driven to its end counts once
    assert rally.progress.stage == 2 and sum(rally.progress.points.values()) == 85 + 26


def test_leaving_a_stage_for_the_main_menu_stores_nothing_of_it(tmp_path):
    game = Playtest(Rally(), size=(320, 240), folder=tmp_path, progress=CIRCUIT)
    game.world.resource(Race).start = -5.0
    game.step(2)
    game.press("escape")
    game.choose("Main menu", "Main menu")
    assert game.app.game.options.progress is None and not (tmp_path / "progress.json").exists()


def test_a_rival_dares_more_at_home_on_a_good_day_and_late_in_the_season():
    rival = Rival(("marlin", "marlin"), Driver(daring=0.7), strengths=["yukon", "fog"])
    stages = [Fixture("canada", "sunny")]
    championship = Championship([2, 1], stages, [], {"marlin": 0}, {"Ada": rival}, growth=0.01, form=0.05, at_home=0.1)
    assert rival.is_at_home("yukon", "rain") and rival.is_at_home("canada", "fog")
    assert not rival.is_at_home("canada", "rain")
    assert championship.on_the_day(rival, 0, -1.0, is_at_home=False).daring == pytest.approx(0.65)
    assert championship.on_the_day(rival, 4, 1.0, is_at_home=True).daring == pytest.approx(0.89)


@pytest.mark.slow
def test_the_field_stays_close_and_most_rivals_lead_it_somewhere():
    leaders = set()
    for stage in range(10):
        runner = begun(Rally(), stage, progress={"stage": stage})
        rivals = [racer for _, (_, racer) in runner.world.query(Driver, Racer)]
        play(runner, 220, holding(), lambda rivals=rivals: all(racer.finished for racer in rivals))
        times = sorted((racer.splits[-1], racer.name) for racer in rivals if racer.finished)
        assert len(times) == 5 and times[-1][0] - times[0][0] < 20
        leaders.add(times[0][1])
    assert len(leaders) >= 4


def test_a_service_mends_the_worst_part_first_until_its_time_is_up():
    progress = Progress(damage={"marlin": {"engine": 0.45, "steering": 0.05, "brakes": 0.3}})
    progress.repair_worst(20)
    assert progress.damage["marlin"] == {"engine": 0.15, "steering": 0.05, "brakes": 0.2}
    assert not progress.repair("engine", 20) and progress.repair("steering", 25) and progress.harm("steering") == 0


@pytest.mark.slow
def test_a_stage_leaves_points_damage_and_a_prize_which_are_all_there_at_the_next_start(tmp_path):
    game = Playtest(Rally(), size=(320, 240), folder=tmp_path, progress=CIRCUIT)
    assert game.app.game.locked_cars() == ["lynx", "comet"]
    damage_car(game.world, game.world.first(Player), "engine", 0.5)
    win_at_once(game)
    assert game.outcome.lines[-3:] == [("Points", "+10"), ("Championship", "1st, on 34"), ("New car", "Lynx")]

    again = Playtest(Rally(), size=(320, 240), folder=tmp_path, menus=True)
    assert again.app.game.locked_cars() == ["comet"]
    again.choose("Continue championship")
    assert again.screen == "Whiteout Pass" and "50% damaged" in again.texts()
    for _ in range(5):  # the last finds no time left
        again.choose("Engine")
    again.choose("Start")
    car = again.world.first(Player)
    assert again.world.get(car, CarDamage).engine == pytest.approx(0.1)
    assert again.world.get(car, Handling).acceleration == pytest.approx(12.0 * (1 - 0.035))


@pytest.mark.slow
def test_a_prize_cannot_be_chosen_before_it_is_won():
    game = Playtest(Rally(), size=(320, 240), menus=True)
    for label in ("Race", "Arcade", "Lynx (locked)"):
        game.choose(label)
    assert game.screen == "Car"
    game.press("escape")
    assert game.app.game.options.car == "marlin"


def test_a_stage_keeps_all_its_state_in_the_world():
    game = Playtest(Rally(), progress=CIRCUIT, sync_test=True, camera="bonnet")
    game.world.resource(Race).start = 0.0
    game.step(20)
    game.tap("camera")
    win_at_once(game)


@pytest.mark.parametrize(("progress", "words"), [({"stage": 10}, "no stage 11"), ({"car": "marlyn"}, "'marlin'")])
def test_progress_that_fits_no_championship_is_refused(progress, words):
    with pytest.raises(EngineError, match=words):
        begun(Rally(), 0, progress=progress)


@pytest.mark.slow
def test_harder_settings_have_bolder_opponents_in_an_arcade_race_too():
    game, darings = Playtest(Rally()), []
    for difficulty in DIFFICULTIES:
        game.app.runner.set_options({"difficulty": difficulty})
        game.app.runner.begin()
        darings.append([driver.daring for _, driver in game.world.each(Driver)])
    assert darings[1] == [0.42, 0.64, 0.9] and all(easy < normal < hard for easy, normal, hard in zip(*darings))


@pytest.mark.slow
def test_the_last_stage_leads_to_the_final_table(tmp_path):
    game = Playtest(Rally(), size=(320, 240), folder=tmp_path, progress=CIRCUIT | {"stage": 9})
    win_at_once(game)
    game.choose("Finish")
    assert game.screen == "Champion" and "You win on 34 points." in game.texts()
    assert {"1  YOU", "2  MOREAU"} <= set(game.texts()) and len(game.app.screens.top.backdrop.rows(Racer)) == 3
    game.choose("Main menu")
    assert "Continue championship" not in game.texts() and game.app.campaign.times_finished == 1


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_the_championship_goes_on_after_the_program_is_killed(tmp_path):
    program = f"""
import os, signal
from tests.games.test_rally_championship import Playtest, Rally, win_at_once
game = Playtest(Rally(), folder={str(tmp_path)!r}, menus=True)
game.choose("Championship")
game.choose("Start")
win_at_once(game)
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL
    game = Playtest(Rally(), folder=tmp_path, menus=True)
    game.choose("Continue championship")
    assert game.screen == "Canada" and game.app.game.options.progress.points["You"] == 10


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_bot_finishes_the_championship_in_over_fifteen_minutes(seed):
    played = play_campaign(Rally(), seed=seed)
    assert len({stage.label for stage in played}) == len(played) == 10 and played[-1].finished
    assert sum(stage.seconds for stage in played) > 16 * 60


@pytest.mark.slow
def test_the_bot_scores_fewer_points_on_each_harder_setting():
    def points(difficulty):
        total = 0
        for seed, (stage, car) in enumerate([(0, "marlin"), (1, "finch"), (3, "vandal")]):
            runner = begun(Rally(), seed, difficulty=difficulty, progress={"stage": stage, "car": car})
            assert play(runner, 200).won
            total += runner.game.after_stage(runner.world).points["You"]
        return total

    easy, normal, hard = map(points, DIFFICULTIES)
    assert easy > normal > hard
