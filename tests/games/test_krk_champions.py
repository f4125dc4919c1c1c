"""Kill or Be Killed's rolling ground, its judge's patience, and its champions' entrances and tricks."""

import copy

import numpy as np
import pytest

from engine import Body, Model, Transform, math3d
from engine.ecs import TimeScale
from engine.kits.combat import Hit, Projectile, WaveProgress
from engine.scene import RideCamera
from games.krk.craft import Exposed, Pilot
from games.krk.judge import Watched
from games.krk.looks import Silhouette
from games.krk.riding import Ground
from games.krk.tournament.bouts import Quarry, time_left
from games.krk.tournament.tricks import Trick
from tests.games.test_krk_tournament import Bout


def test_a_craft_and_its_torpedo_keep_their_height_over_the_dunes():
    bout, grounds = Bout(), []
    bout.pose.position = 180, 5, 150
    for _ in range(9):
        bout.run(0.25, "forward", "fire")
        x, y, z = bout.pose.position
        grounds.append(bout.floor.height_at(x, z))
        assert y - grounds[-1] == pytest.approx(5, abs=0.1)
        x, y, z = bout.world.columns(Transform).position[bout.world.rows(Projectile)].T
        assert y - bout.floor.height_at(x, z) == pytest.approx(5.6, abs=2)
    assert np.ptp(grounds) > 5


def test_a_match_that_was_saved_on_level_ground_stays_level():
    bout = Bout()
    bout.world.despawn(bout.world.first(Ground))
    bout.pose.position = 180, 5, 150
    bout.run(1, "forward")
    assert bout.pose.position[1] == 5


def test_sliding_moves_the_craft_sideways_without_turning_it():
    bout = Bout()
    bout.run(1.5, "slide_right")
    assert bout.world.get(bout.player, Body).velocity == pytest.approx((0.55 * 66, 0, 0), abs=1.5)
    assert math3d.heading(bout.pose.rotation) == 0


@pytest.mark.parametrize(("then", "struck"), [(("forward", "left"), True), (("forward",), False)])
def test_the_judge_strikes_a_craft_that_circles_unless_it_straightens_out(then, struck):
    bout = Bout()
    bout.pose.position = 180, 5, 150
    bout.world.tick = 60 * 20
    bout.run(0.5, "forward", "left")
    watched = bout.world.get(bout.player, Watched)
    watched.circled = 11.5
    bout.run(1, "forward", "left")
    assert watched.strike_in > 0
    bout.run(2.8, *then)
    assert bout.lost() == 25 * struck


def test_neither_the_clock_nor_the_judge_counts_practice():
    bout = Bout(0)
    bout.world.tick = 60 * 20
    bout.world.get(bout.player, Watched).stayed = 99
    before = time_left(bout.world, bout.game.stage())
    bout.run(0.5)
    assert time_left(bout.world, bout.game.stage()) == pytest.approx(before)
    assert not bout.world.get(bout.player, Watched).strike_in


def entering_bout():
    bout = Bout()
    progress = bout.world.resource(WaveProgress)
    progress.number, progress.delay = 1, 0
    bout.run(1)
    return bout


def test_an_entrance_slows_the_fight_survives_a_snapshot_and_gives_the_cockpit_back():
    bout = entering_bout()
    world, pilot = bout.world, bout.world.get(bout.player, Pilot)
    assert world.resource(TimeScale).scale < 0.2 and world.get(pilot.eye, RideCamera).target != bout.player
    twin = copy.deepcopy(world)
    twin.restore(world.snapshot())
    for _ in range(170):
        world.step()
        twin.step()
    assert twin.state_hash() == world.state_hash()
    assert world.resource(TimeScale).scale == 1 and world.get(pilot.eye, RideCamera).target == bout.player
    assert world.get(pilot.nose, Model).visible and not bout.lost()
    assert 90 < math3d.length(world.get(world.first(Quarry), Transform).position - bout.pose.position) < 160


@pytest.mark.slow
def test_time_runs_again_if_the_player_falls_during_an_entrance():
    bout = entering_bout()
    bout.world.emit(Hit(bout.player, 1e6))
    for _ in range(5):
        bout.runner.step({})
    assert bout.runner.outcome.title == "Defeat" and bout.world.resource(TimeScale).scale == 1


def tricked(kind, harm=10):
    bout = Bout()
    champion = bout.fighter("gorrum", 70, still=True)
    if kind == "tether":
        bout.fighter("ember", -70, still=True)
    bout.run(0.3)
    bout.world.emit(Trick(kind, champion, harm, seconds=3))
    return bout


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "answer"), [("shockwave", "hop"), ("barrage", "reverse")])
def test_a_trick_hurts_a_player_who_does_not_answer_it(kind, answer):
    idle, alert = tricked(kind), tricked(kind)
    idle.run(1.9)
    alert.run(1.9, answer)
    assert (idle.lost(), alert.lost()) == (10, 0)


@pytest.mark.slow
def test_a_tether_burns_only_between_its_ends():
    between, aside = tricked("tether", harm=15), tricked("tether", harm=15)
    aside.pose.position[0] += 20
    for bout in (between, aside):
        bout.run(1)
    assert (between.lost(), aside.lost()) == (pytest.approx(15), 0)


@pytest.mark.slow
def test_a_magnet_drags_a_craft_in_until_it_hops():
    idle, hopping = tricked("magnet"), tricked("magnet")
    idle.run(1)
    hopping.run(1, "hop")
    assert 150 - idle.pose.position[2] == pytest.approx(27, abs=1) and 150 - hopping.pose.position[2] < 10


def test_a_winded_champion_shows_gold_and_takes_double_damage():
    bout = Bout()
    gorrum = bout.fighter("gorrum", still=True)
    bout.world.add(gorrum, Exposed())
    bout.world.emit(Hit(gorrum, 10, bout.player, (0, 0, 0), weapon="torpedo"))
    bout.run(0.2)
    assert bout.lost(gorrum) == 20
    line = bout.world.get(bout.world.first(Silhouette), Silhouette)
    assert line.red > line.green > 0.7 > line.blue
