"""The rules of each game's network modes, on one machine; and the sync test."""

import runpy
from pathlib import Path

import msgspec
import pytest

from engine import Actions, Camera, Playtest, Transform
from engine.kits.combat import Health, Hit
from engine.kits.racing import Race, Racer
from engine.runner import Round, Runner
from games.crawl.game import Crawl
from games.krk.craft import Alien, craft_of
from games.krk.game import KillOrBeKilled
from games.rally.game import Rally
from games.rally.hud import draw_hud
from games.rally.rules import Player
from games.spacecombat.game import SpaceCombat
from games.squad.fleet import Squad, commands, player_of
from games.squad.game import SquadCommander


def template():
    return runpy.run_path(str(Path(__file__).parents[2] / "engine/commands/template/game.py"))["Gems"]()


@pytest.mark.parametrize("seconds", [1.5, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("make", [KillOrBeKilled, SquadCommander, SpaceCombat, Rally, Crawl, template])
def test_no_game_keeps_state_outside_its_world(make, seconds):
    play = Playtest(make(), sync_test=True)
    play.autoplay(seconds)
    assert play.world.tick >= 90


def match(game, names=("Ann", "Bo"), **options):
    runner = Runner(game, options=options)
    runner.begin(Round(1, msgspec.to_builtins(game.options), players=list(names)))
    assert sorted(camera.player for _, camera in runner.world.each(Camera)) == list(range(1, len(names) + 1))
    return runner


def shoot_down(runner, victim, by):
    runner.world.emit(Hit(craft_of(runner.world, victim), 1e6, craft_of(runner.world, by)))
    runner.step({})


def test_in_krk_the_fallen_come_back_and_the_first_to_five_kills_wins():
    runner = match(KillOrBeKilled(), ("Ann", "Bo", "Cy"))
    for victim, by in [(1, 3), (2, 3), (3, 1), (1, 3), (2, 3)]:
        shoot_down(runner, victim, by)
    health = runner.world.get(craft_of(runner.world, 2), Health)
    assert runner.outcome is None and health.hull == health.max_hull
    shoot_down(runner, 1, 3)
    assert (runner.outcome.title, runner.outcome.lines[1]) == ("Cy wins", ("Ann", "1 kills, 3 lost"))


@pytest.mark.parametrize("together", [False, True])
def test_in_krk_only_those_who_play_together_meet_aliens_and_share_lives(together):
    runner = match(KillOrBeKilled(), together=together)
    for _ in range(90):
        runner.step({})
    for _ in range(5):
        shoot_down(runner, 1, 1)
    assert bool(runner.world.first(Alien)) == together and (runner.outcome and runner.outcome.title) == (
        "Defeat" if together else None
    )


def test_in_rally_opponents_fill_the_grid_and_each_player_drives_one_car():
    runner = match(Rally())
    assert [racer.name for _, racer in runner.world.each(Racer)][2:] == ["Ann", "Bo"]
    starts = {
        player.number: (pose, pose.position.copy()) for _, (player, pose) in runner.world.query(Player, Transform)
    }
    for _ in range(330):
        runner.step({"accelerate@2": 1})
    assert [abs(pose.position - start).max() > 2 for pose, start in starts.values()] == [False, True]


def test_in_rally_a_guest_who_is_stuck_is_shown_their_own_key_for_a_rescue():
    play = Playtest(Rally(), size=(320, 240))
    rally = play.app.game
    play.app.runner.begin(Round(1, msgspec.to_builtins(rally.options), players=["Ann", "Bo", "Cy"]))
    play.world.resource(Race).start = -10.0
    play.step()
    play.app.hud = lambda canvas, world: draw_hud(canvas, world, rally.data.stage(rally.race), number=3)
    texts = play.texts()
    assert texts[texts.index("Back to the road") - 1] == "R"


def test_in_squad_each_player_orders_and_revives_only_their_own_side():
    runner = match(SquadCommander())
    world, (first, second) = runner.world, commands(runner.world)
    before = world.get(first.squad, Squad).order
    for action in ("squad_mode", "envelop"):
        runner.step(Actions.of_player(2, {action: 1}))
    assert [world.get(one.squad, Squad).order for one in (first, second)] == [before, "envelop"] != ["envelop"] * 2
    world.emit(Hit(player_of(world, 1), 1e6))
    for actions, alive in (({}, False), ({"respawn": 1, "revive": 1}, False), ({"revive@2": 1}, True)):
        runner.step(actions)
        assert world.alive(player_of(world, 1)) == alive
