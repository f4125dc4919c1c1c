"""The tournament of Kill or Be Killed: its opponents, arenas, pick-ups and prizes, and the bot that plays it."""

import copy

import numpy as np
import pytest

from engine import Body, EngineError, Model, Playtest, Transform, math3d
from engine.collision import Collider
from engine.content import ASSETS
from engine.kits.combat import Energy, Health, Hit, Projectile, Stealth, WaveProgress, Weapon
from engine.runner import Runner, play_campaign
from games.krk import KillOrBeKilled
from games.krk.arena import Vent
from games.krk.craft import Alien, Pilot
from games.krk.data import SCENERY
from games.krk.game import BATTLE, CALM, DUEL
from games.krk.scenery import Volatile, obstacle
from games.krk.sensors import rivals_of
from games.krk.tournament.beacons import spawn_beacon
from games.krk.tournament.bouts import BoutState, Quarry
from games.krk.tournament.opponents import Routine, spawn_fighter
from games.krk.tournament.pickups import Drops, Pickup, Rack, spawn_pickup, take
from games.krk.wrecks import Debris
from tests.games.lazy import begun, holding, play

GLASS, THICKET, ENVOY, CALDERA, RING, FINAL = 2, 4, 6, 7, 8, 9


class Bout:
    """A bout in which nobody comes and nothing falls, with the player at (22, 150) facing -Z."""

    def __init__(self, number=1, prizes=(), bare=True, **options):
        progress = {"bout": number, "prizes": {str(n): name for n, name in enumerate(prizes)}}
        self.runner = begun(KillOrBeKilled(), 1, progress=progress, **options)
        self.game, self.world = self.runner.game, self.runner.world
        world, self.floor = self.world, self.game.stage().arena.floor
        world.resource(WaveProgress).delay = world.resource(Drops).due = 1e9
        if bare:
            world.despawn([entity for entity, collider in world.each(Collider) if collider.layers == SCENERY])
        self.player = world.first(Pilot)
        self.pose, self.health = world.get(self.player, Transform), world.get(self.player, Health)

    def fighter(self, kind, ahead=80, step=None, still=False):
        """One that faces the player; at that step of its moves, or with none."""
        fighter, place = self.game.tournament.fighters[kind], self.pose.position - (0, 0, ahead)
        craft = spawn_fighter(self.world, self.game.data, kind, fighter, place, np.pi)
        if step:
            self.world.get(craft, Routine).step = step - 1
        if still:
            self.world.remove(craft, Routine)
        return craft

    def load(self, name):
        take(self.world, self.player, name, self.game.tournament.pickups[name])

    def run(self, seconds, *keys, until=lambda: False):
        play(self.runner, seconds, holding(*keys), until)

    def lost(self, craft=None):
        health = self.world.get(craft or self.player, Health)
        return health.max_hull + health.max_shield - health.hull - health.shield


@pytest.mark.parametrize(("keys", "damage"), [((), 28), (("hop",), 0)])
def test_a_ram_hurts_unless_it_is_hopped(keys, damage):
    bout = Bout()
    bout.fighter("gorrum", 70, step=2)
    bout.run(1.5, *keys)
    assert bout.lost() == damage


def test_a_ram_into_a_rock_hurts_the_rammer():
    bout = Bout()
    gorrum = bout.fighter("gorrum", 90, step=2)
    bout.world.spawn(Transform(bout.pose.position - (0, 5, 30)), *obstacle(8, 15))
    bout.run(1.3)
    assert (bout.lost(gorrum), bout.lost()) == (56, 0)


@pytest.mark.parametrize(("facing", "hurt"), [(np.pi, False), (0, True)])
def test_a_guard_stops_shots_from_the_front_only(facing, hurt):
    bout = Bout()
    gorrum = bout.fighter("gorrum", 50, step=1)
    bout.world.get(gorrum, Transform).rotation = math3d.euler(facing)
    bout.run(0.6, "fire")
    assert (bout.lost(gorrum) > 0) == hurt


def test_the_mother_is_out_of_reach_until_the_last_hive_falls():
    bout = Bout()
    mother, hive = bout.fighter("mother", 85), bout.fighter("hive", -80)
    bout.run(1, "fire")
    assert bout.lost(mother) == 0
    bout.world.despawn(hive)
    bout.run(1, "fire")
    assert bout.lost(mother) > 0


def test_a_champion_changes_his_moves_at_half_hull_and_a_hive_hatches_drones():
    bout = Bout()
    sael = bout.fighter("sael", 60)
    bout.fighter("hive", -80, step=1)
    bout.run(0.3)
    assert len(bout.world.rows(Alien)) == 3
    bout.world.emit(Hit(sael, bout.world.get(sael, Health).hull * 0.6))
    bout.run(0.2)
    assert math3d.length(bout.world.get(sael, Transform).position - bout.pose.position) > 150  # she has teleported


def test_a_cloaked_enemy_leaves_the_instruments_until_it_is_hit():
    bout = Bout()
    nyx = bout.fighter("nyx")
    bout.run(0.2)
    (shade,) = bout.world.ids[rivals_of(bout.world, bout.player)]
    assert shade != nyx and bout.world.get(shade, Health).hull == 1
    bout.world.emit(Hit(nyx, 1))
    bout.run(0.2)
    assert nyx in bout.world.ids[rivals_of(bout.world, bout.player)]


@pytest.mark.parametrize(("number", "cloaked", "distance", "seen"), [
    (1, True, 70, False), (THICKET, False, 170, False), (THICKET, False, 70, True),
])  # fmt: skip
def test_the_bot_acts_on_an_enemy_only_if_the_instruments_show_it(number, cloaked, distance, seen):
    bout = Bout(number)
    bout.load("seeker")
    enemy, answers = bout.fighter("nyx", still=True), []
    bout.world.get(enemy, Stealth).on = cloaked
    for turn in (0, 0.8, -0.8):
        bout.world.get(enemy, Transform).position = bout.pose.position + math3d.forward(math3d.euler(turn)) * distance
        answers.append(bout.game.bot()(bout.world))
    assert (answers[0] == answers[1] == answers[2]) != seen


def test_a_craft_slides_further_on_the_glass():
    def drift(number):
        bout = Bout(number)
        bout.world.get(bout.player, Body).velocity = 40, 0, 0
        bout.run(1)
        return bout.pose.position[0] - 22

    assert drift(GLASS) > 2 * drift(1)


def test_a_vent_glows_before_it_burns_friend_and_foe():
    bout = Bout(CALDERA)
    vent = bout.world.get(bout.world.first(Vent), Vent)
    bout.pose.position = 0, 5, 10
    alien = bout.fighter("brute", 20)
    bout.world.remove(alien, Weapon)
    bout.run(2)
    assert vent.hot and not bout.lost()
    bout.world.get(alien, Transform).position = 0, 5, -10
    bout.run(0.7)
    assert bout.lost() > 0 and bout.lost(alien) > 0


def test_a_shot_bulb_bursts_on_whoever_is_near():
    bout = Bout(THICKET, bare=False)
    bulb, enemy = bout.world.first(Volatile), bout.fighter("nyx", still=True)
    bout.world.get(enemy, Transform).position = bout.world.get(bulb, Transform).position + (16, 5, 0)
    bout.world.emit(Hit(bulb, 10, bout.player))
    bout.run(0.1)
    assert not bout.world.alive(bulb) and bout.lost(enemy) >= 45 and not bout.world.stats["kills"]


@pytest.mark.parametrize(("place", "burnt"), [((200, 5, 200), True), ((22, 5, 150), False)])
def test_the_ring_burns_whoever_is_outside(place, burnt):
    bout = Bout(RING)
    bout.pose.position = place
    bout.run(0.5)
    assert (bout.lost() > 0) == burnt


def test_pick_ups_fall_far_from_the_player():
    bout = Bout()
    for _ in range(5):
        bout.world.resource(Drops).due = 0
        bout.run(0.06)
    places = bout.world.columns(Transform).position[bout.world.rows(Pickup)]
    assert len(np.unique(places, axis=0)) == 5 and math3d.length(places - bout.pose.position).min() > 99


def test_driving_over_pick_ups_repairs_recharges_and_loads():
    bout = Bout(prizes=["salvager"])
    bout.health.hull, bout.world.get(bout.player, Energy).level = 20, 0
    for name in ("repair", "energy", "seeker"):
        spawn_pickup(bout.world, name, bout.game.tournament.pickups[name], np.array([22, 0, 120]), 20)
    bout.run(1, "forward")
    launcher = bout.world.get(bout.world.get(bout.player, Rack).launcher, Weapon)
    assert (bout.health.hull, bout.world.get(bout.player, Energy).level, launcher.ammo) == (72.5, 100, 6)


def test_ketch_takes_a_pick_up_and_mends():
    bout = Bout()
    ketch = bout.fighter("ketch")
    bout.world.get(ketch, Health).hull -= 100
    spawn_pickup(bout.world, "lance", bout.game.tournament.pickups["lance"], np.array([60, 0, 90]), 20)
    bout.run(4, until=lambda: not len(bout.world.rows(Pickup)))
    assert bout.lost(ketch) == 60


@pytest.mark.parametrize(
    ("name", "aside", "ahead"), [("seeker", 40, 110), ("lance", 0, 250), ("scatter", 6, 40), ("mine", 8, -25)]
)
def test_each_secondary_weapon_hits_in_its_own_way_and_uses_a_round(name, aside, ahead):
    bout = Bout()
    enemy = bout.fighter("pip", ahead, still=True)
    bout.world.get(enemy, Transform).position[0] += aside
    bout.load(name)
    bout.run(0.05, "secondary")
    bout.run(2, until=lambda: bout.lost(enemy))
    launcher = bout.world.get(bout.world.get(bout.player, Rack).launcher, Weapon)
    assert bout.lost(enemy) > 0 and launcher.ammo == bout.game.tournament.pickups[name].ammo - 1


@pytest.mark.parametrize("cloaked", [False, True])
def test_a_beacon_is_lit_by_a_player_who_can_be_seen(cloaked):
    bout = Bout()
    bout.game.tournament.rules.beacon_seconds = 0.5
    beacon = spawn_beacon(bout.world, np.array([22.0, 0, 140]), bout.game.tournament.rules, bout.floor)
    bout.world.get(bout.player, Stealth).on = cloaked
    bout.run(0.6)
    assert bout.world.alive(beacon) == cloaked


def test_a_bout_is_lost_with_the_envoy_or_with_the_time():
    bout = Bout(ENVOY)
    bout.world.emit(Hit(bout.world.resource(BoutState).envoy, 1e6))
    bout.run(0.1)
    late = Bout()
    late.game.stage().bout.seconds = 0.05
    late.run(0.1)
    assert [(one.runner.outcome.title, one.runner.outcome.won) for one in (bout, late)] == [
        ("The envoy is lost", False), ("Out of time", False),
    ]  # fmt: skip


def test_prizes_add_up_and_one_that_is_no_longer_in_the_catalogue_is_passed_over():
    bout = Bout(prizes=["plating", "plating", "warheads", "seeker_rack", "gone"])
    bout.run(0.05, "fire")
    assert bout.health.hull == pytest.approx(160)
    assert bout.world.get(bout.world.first(Projectile), Projectile).damage == pytest.approx(12)
    assert bout.world.get(bout.player, Rack).loaded == "seeker"


def test_a_harder_setting_strengthens_the_enemy_and_not_the_player():
    figures = []
    for difficulty in ("easy", "normal", "hard"):
        bout = Bout(difficulty=difficulty)
        bout.world.resource(WaveProgress).delay = 0
        bout.run(0.05)
        weapons = bout.game.stage().weapons()
        assert (weapons["torpedo"].damage, weapons["lance"].damage) == (10, 55)
        figures.append((bout.world.get(bout.world.first(Quarry), Health).hull, weapons["plasma"].damage))
    assert (np.diff(figures, axis=0) > 0).all()


def test_a_wreck_tumbles_bounces_and_comes_to_rest_on_the_ground():
    bout = Bout()
    bout.world.emit(Hit(bout.fighter("pip"), 1e6))
    bout.run(0.05)
    rows, pose = bout.world.rows(Debris), bout.world.columns(Transform)
    assert sorted(model.mesh[-5:] for _, (model, _) in bout.world.query(Model, Debris)) == ["#body", "#left", "right"]
    turned = pose.rotation[rows]
    bout.run(4.2)
    assert (math3d.angle_between(turned, pose.rotation[rows]) > 0.05).all()
    x, y, z = pose.position[rows].T
    assert y - bout.floor.height_at(x, z) == pytest.approx(1.5, abs=1)


def test_the_music_follows_the_fight():
    test = Playtest(KillOrBeKilled(), progress={"bout": 1})
    game, world, heard = test.app.game, test.world, []
    for kind in ("raider", "pip", ""):
        heard.append(game.music_for(world))
        if kind:
            spawn_fighter(world, game.data, kind, game.tournament.fighters[kind], np.array([22.0, 0, 60]), 0)
    assert heard == [CALM, BATTLE, DUEL]


def win(test):
    progress = test.world.resource(WaveProgress)
    progress.number, progress.delay = 99, 0
    test.world.stats["score"] += 100
    test.step(2)


def test_a_won_bout_leads_to_a_prize_and_a_new_program_goes_on_from_there(tmp_path):
    test = Playtest(KillOrBeKilled(), menus=True, folder=tmp_path)
    test.press("enter")
    test.choose("New campaign")
    test.choose("Fight")
    win(test)  # and the program is never closed
    again = Playtest(KillOrBeKilled(), menus=True, folder=tmp_path, size=(320, 180))
    again.press("enter")
    again.choose("Continue")
    assert "Gorrum of Dylusia" in again.texts()
    again.choose("Plating")
    assert again.world.get(again.world.first(Pilot), Health).hull == 130
    assert {"2 / 10", "2,100"} <= set(again.texts())


def test_the_last_bout_leads_to_the_ending_with_the_whole_score():
    test = Playtest(KillOrBeKilled(), progress={"bout": FINAL, "score": 5000})
    win(test)
    assert (test.outcome.score, test.outcome.table) == (7100, "tournament")
    test.choose("Finish")
    assert test.screen == "Champion"


def test_a_fighter_that_launches_nobody_known_is_one_line(tmp_path):
    name = "krk/tournament/opponents.toml"
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text((ASSETS / name).read_text().replace('launch = "drone"', 'launch = "drome"'))
    game = KillOrBeKilled()
    game.asset_folders = [tmp_path]
    with pytest.raises(EngineError, match=r"opponents.toml: hive launches the unknown fighter 'drome'.*drone"):
        Runner(game)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(10))
def test_each_bouts_last_phase_is_drawn_keeps_its_state_in_the_world_and_goes_on_from_a_snapshot(number):
    test = Playtest(KillOrBeKilled(), size=(320, 180), progress={"bout": number})
    progress = test.world.resource(WaveProgress)
    progress.number, progress.delay = len(test.app.game.stage().bout.phases) - 1, 0
    test.autoplay(2.2)  # which is within a champion's entrance
    test.app.runner.sync_test = True
    test.autoplay(1)
    test.app.runner.sync_test = False
    bout, fighters = test.app.game.stage().bout, test.app.game.tournament.fighters
    assert {fighters[name].label.upper() for name in bout.phases[-1].members} & set(test.texts())
    twin = copy.deepcopy(test.world)
    twin.restore(test.world.snapshot())
    for _ in range(30):
        twin.step()
        test.world.step()
    assert twin.state_hash() == test.world.state_hash()


@pytest.mark.slow
def test_the_tournament_resumes_after_the_program_is_killed(desktop):
    desktop.start("games.krk", "--campaign", size="400x300")
    desktop.expect("The Proving")
    desktop.keys("Return")
    desktop.expect("")
    desktop.game.kill()
    desktop.game.communicate()
    desktop.start("games.krk", size="400x300")
    if desktop.screen == "Opening":
        desktop.keys("x")
    desktop.expect("Kill or Be Killed")
    desktop.sync()
    desktop.keys("Return")  # "Continue"; "New campaign" would ask first
    desktop.expect("The Proving")


@pytest.mark.slow
def test_the_bot_finishes_on_most_seeds_and_takes_a_quarter_of_an_hour():
    finished = 0
    for seed in (1, 2, 3):
        played = play_campaign(KillOrBeKilled(), seed=seed)
        print(seed, [(stage.label, stage.outcome.title, round(stage.seconds)) for stage in played])
        if played[-1].finished:
            assert sum(stage.seconds for stage in played if stage.outcome.won) >= 900
            finished += 1
        if finished == 2:
            break
    assert finished == 2


@pytest.mark.slow
def test_the_bot_does_worse_on_each_harder_setting():
    def harm(difficulty, seed):
        """The hull and shield that it loses in the first real bout."""
        runner, total = begun(KillOrBeKilled(), seed, progress={"bout": 1}, difficulty=difficulty), 0.0
        health, runner.autoplay = runner.world.get(runner.world.first(Pilot), Health), True
        while not runner.outcome:
            before = health.hull + health.shield
            runner.step()
            total += max(before - health.hull - health.shield, 0)
        return total

    easy, normal, hard = (sum(harm(level, seed) for seed in (1, 2)) for level in ("easy", "normal", "hard"))
    print(easy, normal, hard)
    assert easy < normal < hard
