"""Plays Kill or Be Killed: each mechanic's effect, and whole matches."""

import numpy as np
import pytest

from engine import Body, Camera, Model, Playtest, Transform, math3d
from engine.ai import Brain
from engine.collision import Collider
from engine.ecs import code
from engine.kits.combat import (
    DamageZones,
    Dissolve,
    Energy,
    Fired,
    Health,
    Hit,
    Projectile,
    Stealth,
    Target,
    WaveProgress,
)
from engine.scene import Blink, Cue
from games.krk import KillOrBeKilled
from games.krk.craft import Alien, Pilot, spawn_alien
from games.krk.data import SCENERY
from games.krk.judge import Watched
from games.krk.looks import beam
from games.krk.rules import station
from games.krk.scenery import obstacle
from games.krk.teleporters import Teleporter


class Range(Playtest):
    """The arena with no waves and no obstacles, and the player at (150, 150) facing -Z."""

    def __init__(self, **options):
        super().__init__(KillOrBeKilled(), seed=1, **options)
        world, self.data = self.world, self.app.game.data
        world.resource(WaveProgress).delay = 1e9
        world.despawn([entity for entity, collider in world.each(Collider) if collider.layers == SCENERY])
        self.player = world.first(Pilot)
        self.pose, self.health, self.energy = (world.get(self.player, c) for c in (Transform, Health, Energy))
        self.pose.position = 150, 5, 150

    def alien(self, ahead=80, state="", kind="alien_tallon"):
        """One that faces the player. With no state, it has no mind."""
        alien = spawn_alien(self.world, self.data, self.data.craft[kind], self.pose.position - (0, 0, ahead), np.pi)
        self.world.add(alien, Brain(state)) if state else self.world.remove(alien, Brain)
        return alien


@pytest.fixture
def test():
    return Range()


def test_the_arena_has_everything_that_the_book_lists():
    game = Playtest(KillOrBeKilled(), seed=3)
    world, beacon = game.world, game.world.get(game.world.first(Blink), Model)
    meshes = world.columns(Model).mesh[world.rows(Model)]
    expected = {"station": 1, "tower": 4, "telepod": 4, "barrier": 8, "rock": 32, "crystal": 32, "judge": 1}
    assert {name: (meshes == code(f"krk/{name}.glb")).sum() for name in expected} == expected
    moving = world.rows(Model)[np.isin(meshes, [code(f"krk/{name}.glb") for name in ("station", "telepod", "judge")])]
    game.step()
    before = world.columns(Transform).rotation[moving]
    assert {game.step(10) or beacon.visible for _ in range(9)} == {True, False}
    assert (math3d.angle_between(before, world.columns(Transform).rotation[moving]) > 0.1).all()
    assert len(world.rows(Alien)) == 4


def test_the_tallon_is_faster_and_turns_tighter_and_the_slider_takes_more():
    figures = []
    for mech in ("tallon", "slider"):
        test = Range(mech=mech)
        test.hold("forward")
        test.step(90)
        speed = math3d.length(test.world.get(test.player, Body).velocity)
        test.hold("left")
        test.step(60)
        test.world.emit(Hit(test.player, 70))
        test.step()
        figures.append((speed, math3d.heading(test.pose.rotation), -test.health.hull))
    assert np.greater(*figures).all()


@pytest.mark.parametrize("mech", ["tallon", "slider"])
def test_the_craft_turns_to_the_mouses_mark_no_faster_than_by_the_keys(mech):
    test = Range(mech=mech)
    test.app.controls.nudge("mouse:dx", -0.5)
    headings = [test.step() or math3d.heading(test.pose.rotation) for _ in range(60)]
    assert np.degrees([headings[-1], max(headings)]) == pytest.approx([20, 20], abs=0.3)
    assert np.diff(headings).max() <= test.app.game.mech.turn_rate / 60


def test_a_key_takes_over_from_the_mouse_and_a_click_fires(test):
    test.app.controls.nudge("mouse:dx", -5.0)
    test.step()
    test.tap("right")
    test.press("mouse:left")
    test.step(40)
    assert abs(math3d.heading(test.pose.rotation)) < 0.05 and test.world.stats["shots"] == 1


@pytest.mark.parametrize("color", ["white", "black", "#62ff6e"])
def test_the_sight_shows_against_any_background(color):
    test = Range(size=(640, 360))
    test.world.spawn(Transform(test.pose.position - (0, 0, 40), scale=(60, 60, 1)), Model("cube", color, glow=4))
    test.step()
    middle = np.asarray(test.screenshot().convert("L"))[160:195, 300:340]
    assert middle.min() < 60 and middle.max() > 200


def test_six_torpedoes_fly_at_most_and_each_costs_energy_and_runs_out(test):
    test.energy.recharge = 0
    test.hold("fire")
    assert max(test.step() or len(test.world.rows(Projectile)) for _ in range(200)) == 6
    assert test.energy.level == 100 - 2.5 * test.world.stats["shots"]
    test.energy.level = 2
    test.step(110)
    assert not len(test.world.rows(Projectile))


def test_a_torpedo_goes_forward_even_in_full_reverse(test):
    test.hold("reverse")
    test.step(70)
    test.tap("fire")
    assert test.world.get(test.world.first(Projectile), Body).velocity == pytest.approx((0, 0, -150))


def test_an_alien_takes_several_hits_then_glows_green_and_bursts(test):
    alien = test.alien()
    test.hold("fire")
    assert test.until(lambda: not test.world.alive(alien), 5)
    assert [test.world.stats[name] for name in ("hits", "kills", "score")] == [6, 1, 100]
    remains = [model for _, (model, _) in test.world.query(Model, Dissolve)]
    ghost = next(model for model in remains if model.mesh == "krk/tallon.glb")
    assert len(remains) > 10 and ghost.glow > 0 and ghost.tint[:3].argmax() == 1


def test_the_fallen_are_replaced_at_a_telepod():
    game = Playtest(KillOrBeKilled())
    game.step(30)
    world = game.world
    world.resource(WaveProgress).waiting.append("alien_slider")
    world.emit(Hit(world.first(Alien), 999))
    game.step()
    before = set(world.entities(Alien))
    assert game.until(lambda: len(world.rows(Alien)) == 4, 3)
    (new,) = set(world.entities(Alien)) - before
    pods = world.columns(Transform).position[world.rows(Teleporter)]
    assert math3d.length(pods - world.get(new, Transform).position).min() < 10


def test_aliens_use_all_five_states_and_fire_only_in_attack(test):
    test.health.hull = test.health.max_hull = 1e6
    aliens = [test.alien(ahead, "random") for ahead in range(60, 240, 30)]
    states, firing = set(), set()
    for _ in range(1500):
        test.step()
        states |= {test.world.get(alien, Brain).state for alien in aliens}
        firing |= {test.world.get(owner, Brain).state for fired in test.world.events(Fired) for owner in fired.owners}
    assert states == {"attack", "random", "evade", "stop", "turn"} and firing == {"attack"}


def test_an_alien_leads_a_crossing_player(test):
    test.world.get(test.alien(120, "attack"), Target).entity = test.player
    test.pose.rotation = math3d.euler(np.pi / 2)
    test.hold(forward=0.5)
    assert test.until(lambda: test.world.stats["hits_taken"], 4)


def test_a_hurt_alien_retreats(test):
    alien = test.alien(70, "attack")
    test.step(20)
    test.world.emit(Hit(alien, 40))
    test.step(115)
    assert test.world.get(alien, Brain).state == "retreat"
    assert test.world.get(alien, Body).velocity[2] < -20


def test_the_cloak_hides_the_player_costs_energy_and_drops_on_firing(test):
    target = test.world.get(test.alien(100, "attack"), Target)
    assert test.until(lambda: target.entity == test.player, 1)
    test.tap("cloak")
    test.step(120)
    assert not target.entity and test.energy.level < 80
    test.tap("fire")
    assert not test.world.get(test.player, Stealth).on
    assert test.until(lambda: target.entity == test.player, 1)


@pytest.mark.parametrize("hop", [False, True])
def test_a_rock_stops_the_player_unless_they_hop(test, hop):
    test.world.spawn(Transform((150, 0, 80)), *obstacle(8, 15))
    test.hold("forward", hop=hop)
    test.step(130)
    assert (test.pose.position[2] < 70) == (test.energy.level < 50) == hop


def test_a_hop_ends_when_the_energy_does(test):
    test.hold("hop")
    test.step(420)
    assert test.pose.position[1] == pytest.approx(test.data.arena.floor.height_at(150, 150) + 5, abs=0.1)


def test_the_fence_holds_even_a_hopping_player(test):
    test.pose.position = 150, 5, -350
    test.hold("forward", "hop")
    test.step(150)
    assert -400 < test.pose.position[2] < -380


def test_the_station_repairs_and_recharges(test):
    test.health.hull, test.energy.level = 50, 0
    test.step(60)
    assert test.health.hull == 50
    test.pose.position = 0, 5, 10
    test.step(120)
    assert test.health.hull == pytest.approx(64) and test.energy.level > 80


def test_the_station_does_not_repair_under_fire_and_says_when_it_is_drained():
    test = Range(size=(320, 180))
    test.pose.position, test.health.shield, test.health.recharge = (0, 5, 10), 0, 0
    test.world.emit(Hit(test.player, 90))
    test.step(80)
    assert test.health.hull == 10 and "No repairs under fire" in test.texts()
    station(test.world).charge = 0.1
    test.step(90)
    assert 15 < test.health.hull < 17 and "The station is drained: leave it to refill" in test.texts()


@pytest.mark.parametrize(("keys", "struck"), [((), True), (("left", "hop"), True), (("forward",), False)])
def test_the_judge_warns_and_then_strikes_a_player_who_stays_put(keys, struck):
    test = Range(size=(320, 180))
    judge, watched = test.data.match.judge, test.world.get(test.player, Watched)
    test.step()
    judge.start, watched.stayed = 0.0, judge.patience
    test.step(30)
    assert "THE JUDGE STRIKES IN 3: MOVE!" in test.texts() and not test.world.stats["hits_taken"]
    test.hold(*keys)
    test.step(160)
    assert test.health.max_shield - test.health.shield == judge.damage * struck


def test_a_beam_shows_from_afar_and_fades_before_it_can_fill_the_view():
    test = Range(size=(160, 90))
    test.step()
    bare, changed = np.asarray(test.screenshot(), int), []
    for ahead, radius in ((140, 14), (12, 4)):
        shaft = test.world.spawn(
            Transform(test.pose.position - (0, 5, ahead), scale=(radius, 90, radius)), *beam("white")
        )
        changed.append((np.abs(np.asarray(test.screenshot(), int) - bare).max(axis=2) > 12).mean())
        test.world.despawn(shaft)
    assert changed[0] > 0.01 > changed[1]


def test_a_telepod_throws_the_player_to_another_facing_inward(test):
    test.pose.position = 300, 5, 330
    test.hold("forward")
    assert test.until(lambda: math3d.length(test.pose.position - (300, 5, 300)) > 500, 2)
    assert math3d.dot(math3d.forward(test.pose.rotation), math3d.normalize(test.pose.position)) < -0.99
    assert test.world.get(test.world.first(Camera), Transform).position == pytest.approx(test.pose.position, abs=3)


def test_a_hit_shakes_the_view_washes_it_green_and_marks_the_hull():
    test = Range(size=(320, 180))
    test.health.shield = test.health.recharge = 0
    test.step()
    calm = np.asarray(test.screenshot(), float)[:90, :20].mean(axis=(0, 1))
    test.world.emit(Hit(test.player, 25, point=test.pose.position + (5, 0, 0)))
    test.step()
    assert any(test.app.effects[cue.effect].shake > 0.5 for cue in test.world.events(Cue))
    struck = np.asarray(test.screenshot(), float)[:90, :20].mean(axis=(0, 1))
    assert struck[1] > calm[1] + 15
    assert test.world.get(test.player, DamageZones).lost.tolist() == [0, 25, 0, 0]
    test.tap("display")
    assert {"Right -25%", "Left OK"} <= set(test.texts())


def test_the_switches_change_the_instruments():
    test = Range(size=(320, 180))
    test.step()
    for action, label in (("scanner", "SCANNER"), ("head_up", "KILLS"), ("display", "METERS"), ("display", "Front OK")):
        assert label in test.texts()
        test.tap(action)
        assert label not in test.texts()


def test_endless_waves_go_on_and_grow_stronger():
    test = Range(endless=True)
    progress = test.world.resource(WaveProgress)
    progress.number, progress.delay = len(test.data.match.waves), 0
    test.step(2)
    assert not test.outcome and progress.number == 6
    assert test.world.get(test.world.first(Alien), Health).hull > test.data.craft["champion"].hull


@pytest.mark.slow
def test_an_idle_player_lasts_a_while_loses_and_can_start_again():
    game = Playtest(KillOrBeKilled(), seed=91)
    game.app.stage.observe_from = 10**9
    assert game.until(lambda: game.outcome, 150)
    assert not game.outcome.won and game.world.time > 60
    assert game.until(lambda: game.screen == "Defeat", 5)
    game.choose("Play again")
    assert game.world.get(game.world.first(Pilot), Health).hull == 100


def bot_match(seed, **options):
    game = Playtest(KillOrBeKilled(), seed=seed, **options)
    game.app.stage.observe_from = 10**9
    outcome = game.autoplay(300)
    assert outcome, "the match stalled"
    return outcome, game.world.stats


@pytest.mark.slow
def test_the_bot_wins_and_is_hit_on_the_way():
    outcome, stats = bot_match(1)
    assert outcome.won and outcome.score > 0
    assert stats["kills"] == 34 and stats["hits_taken"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("mech", ["tallon", "slider"])
def test_the_bot_wins_on_most_seeds(mech):
    assert sum(bot_match(seed, mech=mech)[0].won for seed in range(2, 6)) >= 3
