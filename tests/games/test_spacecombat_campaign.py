"""Space Combat's campaign: each aim, the wing, what is carried between missions, and how the bot and the lazy fare."""

import copy
import itertools

import numpy as np
import pytest

from engine import EngineError, Playtest, Transform, math3d
from engine.ai import Brain
from engine.animation import AnimationPlugin
from engine.collision import Collider, SolidMesh
from engine.kits.combat import Arsenal, DamageEffectPlugin, Fired, Health, Hit, Selection, Target, Weapon
from engine.kits.flight import Cruise
from engine.physics import SpringArmPlugin
from engine.runner import DIFFICULTIES, play_campaign
from engine.scene import CameraRigPlugin
from games.spacecombat import SpaceCombat, bot
from games.spacecombat.data import ROCKS
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.fracture import Fragment
from games.spacecombat.spawning import Bounty, Player
from games.spacecombat.state import ORDERS, Identity, MissionState, Voyage, Ward, Wingman
from games.spacecombat.victory import is_watching_grave
from tests.games.lazy import begun, holding, play

WATCH, CONVOY, NEEDLE, ANVIL, AMBUSH, GRAVEYARD, LEVIATHAN = range(7)


class Unwatched(SpaceCombat):
    """Without the systems that only serve the picture, which makes a long flight quicker."""

    def plugins(self):
        shown = AnimationPlugin, CameraRigPlugin, DamageEffectPlugin, SpringArmPlugin
        return [part for part in super().plugins() if not isinstance(part, shown)]

    def setup(self, world):
        world.warn_of_unserved = False
        super().setup(world)


class Mission:
    def __init__(self, number, seed=0, difficulty="normal", **progress):
        self.runner = begun(Unwatched(), seed, difficulty=difficulty, progress={"mission": number, **progress})
        self.world, self.game = self.runner.world, self.runner.game
        self.ship, self.state = self.world.first(Player), self.world.resource(MissionState)
        self.steps = self.game.data.campaign[number].objectives
        self.run()

    def run(self, seconds=0.25, *held):
        return play(self.runner, seconds, holding(*held))

    def own(self, cls):
        return self.world.get(self.ship, cls)

    def park(self, place):
        self.own(Transform).position, self.own(Cruise).speed = place, 0.0

    def skip(self, seconds):
        """As if the present objective had begun that much earlier."""
        self.state.began, self.state.deadline = self.state.began - seconds, self.state.deadline - seconds
        return self.run()

    def named(self, kind):
        return [entity for entity, who in self.world.each(Identity) if who.kind == kind]

    def destroy(self, entities):
        for entity in entities:
            self.world.emit(Hit(int(entity), 1e5, self.ship))
        return self.run()

    def past_the_practice(self):
        while self.steps[self.state.objective].optional:
            self.skip(100)
        return self


def test_rings_count_only_in_order_and_each_buys_time():
    mission = Mission(NEEDLE)
    rings, deadline = mission.steps[0].places, mission.state.deadline
    for ring, passed in ((1, 0), (0, 1), (1, 2)):
        mission.park(rings[ring])
        mission.run()
        assert mission.state.rings == passed
    assert mission.state.deadline == pytest.approx(deadline + 2 * mission.steps[0].bonus)
    assert mission.skip(30).title == "Out of time"


def test_a_convoy_may_lose_one_hauler_but_not_two():
    mission = Mission(CONVOY)
    assert mission.destroy(mission.named("hauler")[:1]) is None
    assert mission.destroy(mission.named("hauler")[:1]).title == "Convoy lost"


def test_an_escort_is_done_when_the_last_hauler_arrives():
    mission = Mission(CONVOY)
    for hauler in mission.named("hauler"):
        assert not mission.runner.outcome
        mission.world.get(hauler, Transform).position = mission.world.get(hauler, Voyage).end
        mission.run()
    assert mission.run(4).won and ("Protected", "3 of 3") in mission.runner.outcome.lines


def test_raiders_who_are_left_fire_no_more_and_are_gone_before_the_mission_ends():
    mission = Mission(NEEDLE)
    mission.state.objective, mission.state.sent = 2, 0
    mission.skip(7)
    raiders = mission.world.entities(Dogfighter, Bounty).tolist()
    mission.state.rings = len(mission.steps[2].places)
    assert mission.run() is None and 0 < len(mission.world.rows(Dogfighter)) < len(raiders)  # the sentries cannot run

    def fired():
        return any(set(shot.owners) & set(raiders) for shot in mission.world.events(Fired))

    assert play(mission.runner, 4, holding(), until=fired).won and not any(map(mission.world.alive, raiders))


def test_bombers_go_for_the_station_which_must_be_held_for_its_time():
    mission = Mission(ANVIL)
    mission.skip(23)
    mission.run(0.5)
    prey = [mission.world.get(bomber, Target).entity for bomber in mission.named("harrow")]
    assert prey == mission.named("station") * 3 and mission.state.objective == 0
    mission.skip(110)
    assert mission.state.objective == 1
    assert mission.destroy(mission.named("station")).title == "Station lost"


@pytest.mark.parametrize("hidden", [True, False])
def test_an_ambush_finds_shields_down_only_if_the_player_stays_hidden(hidden):
    mission = Mission(AMBUSH)
    cover = np.array(mission.steps[0].places[0])
    mission.park(cover + (0, 0 if hidden else 400, 0))
    mission.skip(28)
    first = mission.named("tender")[0]
    assert mission.state.objective == (not hidden)
    mission.world.get(first, Transform).position = cover - (400, 0, 0)
    mission.run()
    assert mission.state.objective == 1 and (mission.world.get(first, Health).shield == 0) == hidden
    mission.world.get(first, Transform).position = mission.world.get(first, Voyage).end
    assert mission.run().title == "A tender got away"


def test_the_flagship_comes_apart_only_by_its_parts_in_their_order():
    mission = Mission(LEVIATHAN)
    while mission.state.objective == 0:
        mission.skip(30)
        mission.destroy(mission.world.entities(Dogfighter, Bounty))
    mission.skip(2)
    world, (flagship,) = mission.world, mission.named("flagship")
    mission.destroy([flagship, *mission.named("reactor")])
    assert world.get(flagship, Health).hull == world.get(flagship, Health).max_hull and mission.named("reactor")
    mission.run(0.1, "mission_target")
    assert mission.own(Selection).entity in mission.named("turbine")
    mission.destroy(mission.named("turbine")[:1])
    assert world.get(flagship, Cruise).speed > 0
    (silo,) = [weapon for _, weapon in world.each(Weapon) if weapon.kind == "javelin"]
    for part, stopped, silenced in (("turbine", True, False), ("silo", True, True), ("generator", True, True)):
        assert mission.skip(10) is mission.destroy(mission.named(part)) is None
        assert (world.get(flagship, Cruise).speed == 0, silo.ammo == 0) == (stopped, silenced)
    mission.skip(10)
    assert mission.destroy(mission.named("reactor")) is None and not world.alive(flagship)
    assert len(world.rows(Dogfighter, Bounty)) and mission.run(4).won and not len(world.rows(Bounty))
    assert len(world.rows(Fragment)) >= 8 and is_watching_grave(world)


def test_a_wingman_takes_each_order():
    mission = Mission(CONVOY)
    world, (juno,) = mission.world, mission.named("juno")
    mission.skip(29)
    mission.own(Selection).entity = bomber = mission.named("harrow")[0]
    mission.run(0.3, "orders")
    assert world.get(juno, Target).entity == bomber and world.get(juno, Brain).state == "attack"
    mission.run(2)
    mission.run(7, "orders")
    beside = math3d.unrotate(
        mission.own(Transform).rotation, world.get(juno, Transform).position - mission.own(Transform).position
    )
    assert world.get(juno, Brain).state == "patrol" and math3d.length(beside - world.get(juno, Wingman).place) < 60


def test_a_button_that_works_the_open_inset_gives_no_orders():
    mission = Mission(ANVIL)
    first = mission.state.orders
    mission.run(0.1, "debug_camera")
    mission.run(0.1, "orders", "zoom_out")
    assert mission.state.orders == first
    mission.run(0.1, "debug_camera")
    mission.run(0.1, "orders", "zoom_out")
    assert mission.state.orders != first


def test_a_wingman_who_is_shot_down_misses_the_next_mission():
    mission = Mission(ANVIL)
    mission.destroy(mission.named("tace"))
    while not mission.skip(200):
        mission.destroy(mission.world.entities(Dogfighter, Bounty))
    after = mission.game.after_stage(mission.world)
    assert (after.mission, after.resting, after.score) == (AMBUSH, ["tace"], mission.world.stats["score"])
    following = Mission(AMBUSH, resting=after.resting)
    assert following.named("juno") and not following.named("tace")


def test_the_briefing_offers_what_has_been_granted_and_the_choice_is_flown(tmp_path):
    first = Playtest(SpaceCombat(), menus=True, folder=tmp_path)
    first.choose("New campaign")
    first.choose("Ship")
    assert first.screen == "First Watch" and first.app.game.options.progress.ship == "kestrel"
    first.app.game.options.progress.mission = NEEDLE
    first.choose("Launch")

    play = Playtest(SpaceCombat(), menus=True, folder=tmp_path)
    for line in ("Continue", "Ship", "Second gun", "Second rack", "Launch"):
        play.choose(line)
    world, ship = play.world, play.world.first(Player)
    groups = world.get(ship, Arsenal).groups.values()
    carried = [(weapon.kind, weapon.ammo) for group in groups for weapon in (world.get(e, Weapon) for e in group)]
    assert carried == [("pulse", -1), ("lance", -1), ("seeker", 8)] and world.get(ship, Cruise).top_speed == 190
    play.step(5)
    assert {"Thread the rocks", "Ring 1 of 15", "0:14"} <= set(play.texts())


@pytest.mark.parametrize(
    ("progress", "words"), [({"mission": 9}, "mission 10, but there are 7"), ({"ship": "dart"}, "'dart'")]
)
def test_a_campaign_that_the_data_cannot_play_says_why(progress, words):
    with pytest.raises(EngineError, match=words):
        begun(SpaceCombat(), 0, progress=progress)


def test_a_difficulty_changes_the_raiders_and_the_table_but_not_the_friends():
    data = begun(SpaceCombat(), 0).game.data
    easy, normal, hard = (data.tuned(name, data.player) for name in DIFFICULTIES)
    assert easy.weapons["needle"].damage < normal.weapons["needle"].damage < hard.weapons["needle"].damage
    assert easy.ships["wasp"].hull < data.ships["wasp"].hull == normal.ships["wasp"].hull < hard.ships["wasp"].hull
    assert all(hard.weapons[name] == data.weapons[name] for name in ("pulse", "torpedo", "wing_gun"))
    assert hard.ships["hauler"] == data.ships["hauler"] and (normal.table(), hard.table()) == ("", "hard")


def test_the_music_and_the_lessons_follow_the_action():
    mission = Mission(WATCH)

    def now():
        return mission.game.music_for(mission.world).removeprefix("spacecombat/"), mission.game.lesson_fits(
            "gun", mission.world
        )

    assert now() == ("calm.ogg", False)
    mission.past_the_practice().run()
    assert now() == ("battle.ogg", True)
    mission.own(Health).hull = 30
    assert now()[0] == "peril.ogg"


def test_the_bot_knows_nothing_that_the_player_is_not_shown():
    mission = Mission(GRAVEYARD)
    mission.skip(20)
    play(mission.runner, 2)
    world, data, pose = copy.deepcopy(mission.world), copy.deepcopy(mission.game.data), mission.own(Transform)
    for step in data.campaign[GRAVEYARD].objectives:
        step.groups.clear()
    for ship, (brain, target, health) in world.query(Brain, Target, Health):
        brain.state, target.entity = "jink", ship
        health.hull = health.hull if ship == mission.own(Selection).entity else 1.0
    for _, weapon in world.each(Weapon):
        weapon.cooldown = 9.0
    rocks = world.rows(SolidMesh, Collider)
    rocks = rocks[world.columns(Collider).layers[rocks] == ROCKS]
    behind = math3d.unrotate(pose.rotation, world.columns(Transform).position[rocks] - pose.position)[:, 2]
    world.despawn(world.ids[rocks[behind > world.columns(Collider).radius[rocks]]])
    world.rng.random()
    with mission.runner.assets:
        assert bot.play(world, data) == bot.play(mission.world, mission.game.data)


@pytest.mark.parametrize("number", [pytest.param(n, marks=[pytest.mark.slow] * (n != CONVOY)) for n in range(7)])
def test_a_mission_keeps_no_state_outside_its_world_and_a_save_goes_on_with_it(number, tmp_path):
    play = Playtest(SpaceCombat(), sync_test=True, folder=tmp_path, progress={"mission": number})
    play.step(2)
    play.world.resource(MissionState).began -= 30
    play.autoplay(0.7)
    play.app.save("Before the fight")
    later = Playtest(SpaceCombat(), folder=tmp_path, menus=True)
    later.app.load("Before the fight")
    assert later.until(lambda: not later.screen, 2) and later.app.game.options.progress.mission == number
    assert len(later.world.rows(Identity)) == len(play.world.rows(Identity))
    assert later.world.resource(MissionState) == play.world.resource(MissionState)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", ["", "gun", "up", "parked"])
def test_no_input_one_held_key_and_parking_lose_the_first_mission(way, seed):
    mission = Mission(WATCH, seed).past_the_practice()
    if way == "parked":
        mission.park((0, 2700, 0))
    assert mission.run(300, *way.replace("parked", "").split()).title == "Ship lost"


@pytest.mark.slow
def test_a_wingman_does_not_win_the_escort_for_a_player_parked_among_the_haulers():
    mission = Mission(CONVOY)
    mission.park(mission.world.get(mission.world.first(Ward), Transform).position + (0, 120, 0))
    assert not mission.run(200).won


KEYS = ("gun", "missile", "accelerate", "decelerate", "up", "down", "left", "right", "roll_left", "roll_right")
KEYS += ("strafe_left", "strafe_right", "strafe_up", "strafe_down")


def fixed_strategies(mission):
    """Keys to hold, an order for the wing, and a place to park or None. The likeliest to win come first."""
    operation, world = mission.game.data.campaign[mission.state.mission], mission.world
    places = [world.get(ward, Transform).position + (0, 220, 0) for ward in world.entities(Ward).tolist()[:1]]
    places += [step.places[0] for step in operation.objectives if step.aim == "hide"]
    places += [operation.start, (0, 0, 0), (0, 0, -900), (0, 2700, 0)]
    orders = ORDERS if operation.wingmen else ORDERS[:1]
    ways = [((), order, None) for order in orders]
    ways += [(("gun", "missile"), order, place) for place in places for order in orders[:2]]
    ways += [(keys, ORDERS[0], None) for count in (1, 2) for keys in itertools.combinations(KEYS, count)]
    return ways + [((), order, place) for place in places for order in orders]


def fly_fixed(mission, keys, order, place):
    mission.state.orders = order
    if place is not None:
        mission.park(place)
    return mission.run(600, *keys)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(CONVOY, LEVIATHAN + 1))
def test_no_fixed_strategy_wins_a_later_mission(number):
    """Each order, each key and pair of keys held, and each parking place. A held mouse steers as a held key does."""
    mission = Mission(number, seed=number)
    start = mission.world.checkpoint()
    for way in fixed_strategies(mission):
        mission.world.restore(start)
        mission.state = mission.world.resource(MissionState)
        assert not fly_fixed(mission, *way).won, way


@pytest.mark.slow
def test_the_bot_does_worse_on_each_harder_setting():
    def flown(difficulty, seed):
        """The seconds that the first mission's fighting takes, and the damage that it costs."""
        mission, damage = Mission(WATCH, seed, difficulty).past_the_practice(), [0.0]

        def count():
            damage.extend(hit.damage for hit in mission.world.events(Hit) if hit.target == mission.ship)

        won = play(mission.runner, 300, until=count).won
        return mission.world.time if won else 300, sum(damage)

    easy, normal, hard = (np.mean([flown(name, seed) for seed in range(3)], axis=0) for name in DIFFICULTIES)
    assert (easy < normal).all() and (normal < hard).all()


@pytest.mark.slow
def test_the_bot_finishes_the_campaign_on_most_seeds_in_no_less_than_fifteen_minutes():
    finished = 0
    for seed in range(3):
        played = play_campaign(Unwatched(), seed=seed, tries=2, longest=500)
        if played[-1].finished:
            finished += 1
            assert sum(stage.seconds - stage.outcome.delay for stage in played if stage.outcome.won) >= 900
        if finished == 2:
            break
    assert finished == 2


@pytest.mark.slow
def test_the_campaign_goes_on_after_the_program_is_killed(desktop):
    desktop.start("games.spacecombat")
    desktop.expect("Space Combat")
    desktop.keys("Return")
    desktop.expect("First Watch")
    desktop.keys("Up", "Right", "Down", "Return")  # a second rack of seekers
    desktop.expect("")
    desktop.game.kill()
    desktop.game.communicate()
    desktop.start("games.spacecombat", "--campaign", "--play", "--record", tape := desktop.folder / "on.replay")
    desktop.finish()
    again = SpaceCombat()
    again.main(["--headless", "--replay", str(tape)])
    assert again.options.progress.second_rack == "seeker"
