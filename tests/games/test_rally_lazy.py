"""Rally needs its driver: the lazy ways lose, and the bot wins."""

import itertools

import pytest

from engine import Playtest
from engine.kits.racing import Car, Driver, Race, Racer, put_on_road
from games.rally import Rally
from games.rally.data import LATENESS
from games.rally.rules import Player, time_left
from tests.games.lazy import begun, holding, play, slow

TRACKS, CARS = ("canada", "england", "nigeria"), ("marlin", "finch", "vandal", "bison")


def mine(runner):
    return runner.world.get(runner.world.first(Player), Racer)


@pytest.mark.parametrize(
    ("track", "car", "seconds"),
    [("england", "bison", 20), *(slow(track, car, 90) for track, car in itertools.product(TRACKS, CARS))],
)
def test_the_accelerator_alone_gets_no_further_than_the_first_bends(track, car, seconds):
    runner = begun(Rally(), 0, mode="trial", track=track, car=car, laps=1)
    assert not play(runner, seconds, holding("accelerate"))
    assert mine(runner).progress < 300 and runner.world.get(runner.world.first(Player), Car).speed < 2


def never_steering(world):
    return {"accelerate": 1.0, "rescue": float(world.tick % 120 == 0)}


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "track"), list(enumerate(TRACKS)))
@pytest.mark.parametrize(
    "player", [holding(), holding("accelerate"), holding("brake"), never_steering], ids=["none", "go", "back", "rescue"]
)
def test_a_driver_who_does_not_steer_runs_out_of_time(player, seed, track):
    runner = begun(Rally(), seed, track=track, laps=1)
    outcome = play(runner, 100, player)
    assert (outcome.title, outcome.won, runner.stats["races_finished"]) == ("Out of time", False, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("track", "every"), [("canada", 120), ("england", 30), ("nigeria", 60), ("nigeria", 2)])
def test_tapping_back_to_the_road_gets_nobody_round_a_time_trial(track, every):
    runner = begun(Rally(), 0, mode="trial", track=track, laps=1)

    def tapping(world):
        return {"accelerate": 1.0, "rescue": float(world.tick % every == 0)}

    assert not play(runner, 90, tapping)
    reached = mine(runner).rescued
    assert not play(runner, 30, tapping) and mine(runner).rescued == reached < 900


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "way"), [*itertools.product(range(3), ("none", "accelerate", "parked")), (2, "rescue")]
)
def test_the_lazy_ways_lose_the_first_stage_of_the_championship(way, seed):
    runner = begun(Rally(), seed, progress={}, difficulty=("easy", "normal", "hard")[seed])
    if way == "parked":  # in the way of all, a metre short of the finish
        course = runner.game.data.course(runner.game.race)
        put_on_road(runner.world, runner.world.first(Player), course, course.road.checkpoints[-1] - 1, 0.0)
    player = {"none": holding(), "rescue": never_steering, "parked": holding("handbrake")}.get(way) or holding(way)
    outcome = play(runner, 290, player)
    assert (outcome.title, outcome.won) == ("Out of time", False)
    assert runner.game.after_stage(runner.world).points["You"] == 0


KEYS = ("accelerate", "brake", "left", "right", "handbrake")
HELD = [(), *itertools.combinations(KEYS, 1), *itertools.combinations(KEYS, 2)]


@pytest.mark.slow
@pytest.mark.parametrize("stage", range(1, 10))
def test_no_fixed_strategy_finishes_a_later_stage(stage):
    """Each key and pair of keys held, the road's own rescue tapped, and the car parked short of each checkpoint."""
    runner = begun(Rally(), stage, progress={"stage": stage})
    course, start = runner.game.data.course(runner.game.race), runner.world.checkpoint()
    ways = [(holding(*keys), None) for keys in HELD] + [(never_steering, None)]
    ways += [(holding("handbrake"), gate - 1) for gate in course.road.checkpoints]
    for player, parking_place in ways:
        runner.world.restore(start)
        if parking_place is not None:
            put_on_road(runner.world, runner.world.first(Player), course, parking_place, 0.0)
        outcome = play(runner, 400, player)
        assert (outcome.title, outcome.won) == ("Out of time", False), (player(runner.world), parking_place)
        assert runner.game.progress_after(runner.world).points["You"] == 0


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "track"), list(enumerate(TRACKS)))
def test_parking_across_the_finish_holds_nobody_up_for_good(seed, track):
    runner = begun(Rally(), seed, track=track, laps=1)
    put_on_road(runner.world, runner.world.first(Player), runner.game.data.course(runner.game.options), -1.0, 0.0)
    assert play(runner, 100, holding("handbrake")).title == "Out of time"


def test_the_clock_runs_once_the_last_opponent_is_home_and_leaves_no_score():
    game = Playtest(Rally(), size=(320, 240), laps=2)
    world = game.world
    world.resource(Race).start = -100.0
    for n, (_, (_, racer)) in enumerate(world.query(Driver, Racer)):
        assert time_left(world) == float("inf")
        racer.splits, racer.finished = [80.0 + 5 * n] * 12, True
    game.step()
    assert f"FINISH IN {2 * LATENESS - 10:.0f}" in game.texts()
    world.resource(Race).start -= 2 * LATENESS - 10
    game.step()
    assert (game.outcome.won, game.outcome.score) == (False, None)
    assert game.outcome.lines[-1] == ("4.  You, Marlin", "Did not finish")


@pytest.mark.slow
def test_every_opponent_goes_flat_out_on_a_straight_and_the_leader_is_no_slower_for_leading():
    runner = begun(Rally(), 1, track="nigeria", laps=3)
    opponents = {racer.name: (racer, car) for _, (_, racer, car) in runner.world.query(Driver, Racer, Car)}
    fastest = dict.fromkeys(opponents, 0.0)

    def done():
        fastest.update({name: max(fastest[name], car.speed) for name, (_, car) in opponents.items()})
        return opponents["Hard"][0].finished

    play(runner, 150, holding(), done)
    first, *later = opponents["Hard"][0].lap_times
    assert opponents["Hard"][0].place == 1 and max(later) < first
    assert min(fastest.values()) > 28


@pytest.mark.slow
def test_the_bot_wins_most_races():
    races = [begun(Rally(), seed, track=TRACKS[seed % 3], car=CARS[seed % 4]) for seed in range(6)]
    places = [play(runner, 200) and mine(runner).place for runner in races]
    assert places.count(1) >= 4, places
