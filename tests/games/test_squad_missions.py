"""Squad Commander's carriers, missions and campaign."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine import Body, EngineError, Playtest, Transform, math3d
from engine.kits.combat import Health, Hit, Projectile, Team
from engine.runner import play_campaign
from games.squad import SquadCommander
from games.squad.fleet import Command, Fighter, Squad, led_squads, player_of
from games.squad.mission_data import Wing
from games.squad.missions import Mission
from games.squad.vessels import Gun, Vessel

MISSIONS = ("contact", "convoy", "pickets", "siege", "strike", "armada")


def start(**options):
    return Playtest(SquadCommander(), size=(640, 360), **options)


def crew(world, squad):
    return [entity for entity, fighter in world.each(Fighter) if fighter.squad == squad]


def side(world, number, kind=Fighter):
    return [entity for entity, (_, team) in world.query(kind, Team) if team.side == number]


def destroy(play, *entities, ticks=24):
    for entity in entities:
        play.world.emit(Hit(entity, 1e9))
    play.step(ticks)


def test_a_carrier_shoots_at_a_ship_that_comes_near_and_its_hull_stops_ships_and_shots():
    play = start(ships=18)
    world = play.world
    carrier, ship = side(world, 1, Vessel)[0], player_of(world)
    deck, pose = world.get(carrier, Transform).position, world.get(ship, Transform)
    pose.position, pose.rotation = deck + (0, 120, 0), math3d.look_rotation((0, -1, 0))
    wingman = crew(world, world.resource(Command).squad)[3]
    world.get(wingman, Transform).position = deck
    play.hold("fire")
    play.step()
    assert world.get(wingman, Transform).position[1] > deck[1] + 28
    for _ in range(150):
        play.step()
        assert all(
            at.position[1] > deck[1] for _, (shot, at) in world.query(Projectile, Transform) if shot.owner == ship
        )
    assert world.get(carrier, Health).hull < 24_000 - 200 and world.get(ship, Health).shield < 300


def test_a_fleets_carrier_launches_fresh_squads_until_it_is_destroyed():
    play = start(ships=18)
    world = play.world
    squad, carrier = int(led_squads(world, 1)[1]), side(world, 1, Vessel)[0]
    destroy(play, *crew(world, squad))
    assert play.until(lambda: crew(world, squad), 3)
    assert math3d.length(world.get(squad, Squad).centre - world.get(carrier, Transform).position) < 230
    assert world.get(squad, Squad).kind == "lancer" and len(crew(world, squad)) == 9
    before = world.stats["score"]
    destroy(play, carrier, ticks=2)
    assert world.stats["score"] == before + 100 and not side(world, 1, Gun)
    destroy(play, *side(world, 1))
    assert play.outcome.title == "Victory"


@pytest.mark.parametrize(
    "name", [MISSIONS[-1], *(pytest.param(name, marks=pytest.mark.slow) for name in MISSIONS[:-1])]
)
def test_a_mission_keeps_its_state_in_the_world(name):
    play = start(mission=name, sync_test=True)
    play.autoplay(1.5)
    assert play.app.game.data.missions[name].aims[0].text in " ".join(play.texts())


def test_an_unknown_mission_is_refused():
    with pytest.raises(EngineError, match="'convo' is not among contact, convoy"):
        start(mission="convo")


def test_a_convoy_is_delivered_or_lost():
    play = start(mission="convoy")
    for hull in play.world.resource(Mission).vessels[:2]:
        play.world.get(hull, Transform).position[2] = -1001
    play.step(31)
    assert play.outcome.won
    play = start(mission="convoy")
    first, second, _ = play.world.resource(Mission).vessels
    destroy(play, first)
    assert not play.outcome
    destroy(play, second)
    assert not play.outcome.won and play.outcome.lines[0][1] == "Bring two freighters to the jump point"
    assert play.outcome.score is None


@pytest.mark.parametrize(
    ("name", "enemies_are_left", "won"), [("siege", False, True), ("siege", True, False), ("strike", True, False)]
)
def test_the_clock_ends_a_mission(name, enemies_are_left, won):
    play = start(mission=name)
    if not enemies_are_left:
        play.world.resource(Mission).arrived = len(play.app.game.data.missions[name].squads)
    play.world.tick = round(play.world.resource(Command).ends * 60)
    play.step(16)
    assert play.outcome.won == won


def test_a_missions_carrier_launches_and_its_end_is_the_aim():
    play = start(mission="strike")
    play.step()
    before = len(led_squads(play.world, 1))
    play.world.tick = 16 * 60
    play.step()
    assert len(led_squads(play.world, 1)) == before + 1
    destroy(play, *play.world.entities(Vessel).tolist())
    assert play.outcome.won


def test_reviving_in_a_mission_takes_a_spare_ship_and_brings_back_nobody_else():
    play = start(mission="contact", difficulty="hard")
    world, own = play.world, play.world.resource(Command).squad
    destroy(play, *crew(world, own)[:3])
    assert "Take a new ship (1 left)" in play.texts()
    play.press("backslash")
    assert len(crew(world, own)) == 7 and world.alive(player_of(world))
    destroy(play, player_of(world))
    assert play.outcome.lines[0] == ("Failed", "You have no ship left")


def test_in_a_mission_the_senior_pilot_takes_over_a_squad_without_a_leader():
    play = start(mission="convoy")
    world = play.world
    squad = world.get(world.resource(Mission).wings[1], Squad)
    leader, second = crew(world, world.resource(Mission).wings[1])[:2]
    destroy(play, leader)
    assert not world.alive(squad.leader)
    squad.empty_for = 5.0
    play.step(16)
    assert squad.leader == second


def win_the_first_mission_alone(folder):
    play = start(menus=True, folder=folder)
    play.choose("New campaign")
    play.choose("Launch")
    world = play.world
    destroy(play, *crew(world, world.resource(Command).squad)[1:])
    while not play.outcome:
        destroy(play, *side(world, 1))
    return play


def test_survivors_go_on_with_a_rank_and_are_joined_by_the_squad_that_the_player_picks(tmp_path):
    play = win_the_first_mission_alone(tmp_path)
    play.choose("Next")
    assert play.screen == "The convoy" and play.app.game.options.progress.wings == [Wing("fighter", 1 + 6, 1)]
    play.choose("New squad")
    play.choose("Launch")
    squads = [(squad.kind, squad.strength, squad.skill) for _, squad in play.world.each(Squad)]
    assert squads == [("fighter", 7, 1.08), ("bomber", 9, 1.0)]


def test_difficulty_sets_the_enemys_guns_and_has_its_own_scores():
    play = start(difficulty="easy", minutes=1)
    assert [squad.skill for _, squad in play.world.each(Squad)] == [1.0, 0.7]
    assert min(play.world.get(ship, Health).hull for ship in side(play.world, 1)) == pytest.approx(70)
    play.world.tick = 3600
    play.step()
    assert play.outcome.table == "9 a side, 1 min, easy"


def test_the_music_is_calm_until_an_enemy_is_near():
    play = start(mission="contact")
    play.step(30)
    assert play.app.game.music_for(play.world) == "squad/calm.ogg"
    play.world.get(player_of(play.world), Transform).position = np.array([0, 0, -400])
    play.world.get(player_of(play.world), Body).velocity = (0, 0, 0)
    play.step(30)
    assert play.app.game.music_for(play.world) == "squad/battle.ogg"


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_the_campaign_goes_on_after_the_program_is_killed(tmp_path):
    program = f"""
import os, signal
from tests.games.test_squad_missions import win_the_first_mission_alone
play = win_the_first_mission_alone({str(tmp_path)!r})
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL
    play = start(menus=True, folder=tmp_path)
    play.choose("Continue")
    assert play.screen == "The convoy" and play.app.game.options.progress.wings == [Wing("fighter", 1 + 6, 1)]


@pytest.mark.slow
def test_the_bot_finishes_the_campaign_on_most_seeds():
    assert sum(play_campaign(SquadCommander(), seed=seed, tries=3)[-1].finished for seed in (2, 3, 4)) >= 2
