"""Plays the adventure: its rules one by one, and the whole of it by its bot."""

from dataclasses import replace

import pytest

from engine import Model, Playtest, Transform, World, math3d
from engine.animation import AnimationLayer
from engine.kits.combat import Health, HealthPlugin, Team
from engine.levels import change_level, find_in_level
from engine.runner import Runner
from engine.scene import Emitter, Hidden
from examples.adventure.fighting import Fighter, swinging
from examples.adventure.game import LakeLight
from examples.adventure.heroes import Hero
from examples.adventure.machines import LAMP_SECONDS, ColdLamp, Crate, Plate, kindling, weighing
from examples.adventure.quest import Story, Usable, Used
from examples.adventure.story import VAULT
from examples.adventure.villagers import Buy, trading
from examples.adventure.warden import RING_SPEED, Ring, spreading


def world_with(*parts):
    world = World()
    world.warn_of_unserved = False
    world.add_plugins(*parts)
    return world


def run(world, seconds):
    for _ in range(round(seconds * 60)):
        world.step()


def test_a_blow_lands_once_on_foes_in_front_and_in_reach():
    world = world_with(HealthPlugin(), swinging)
    world.spawn(Transform(), Fighter(wants_to_strike=True), Team(0), AnimationLayer())
    places = [((0, 0, -1.9), 1), ((0, 0, -2.1), 1), ((0, 0, 1), 1), ((0, 0, -1), 0)]
    others = [world.spawn(Transform(place), Team(side), Health(3)) for place, side in places]
    run(world, 0.15)
    assert [world.get(one, Health).hull for one in others] == [3, 3, 3, 3]
    run(world, 0.25)
    assert [world.get(one, Health).hull for one in others] == [2, 3, 3, 3]


def test_a_ring_burns_once_and_only_those_on_the_floor():
    world = world_with(HealthPlugin(), spreading)
    world.spawn(Transform(), Ring())
    heroes = [world.spawn(Transform((8, height, 0)), Hero(1), Health(5)) for height in (0, 0.6)]
    run(world, 6.5 / RING_SPEED)
    assert [world.get(one, Health).hull for one in heroes] == [5, 5]
    run(world, 1)
    assert [world.get(one, Health).hull for one in heroes] == [4, 5]


def test_the_smith_sells_only_what_is_paid_for_to_one_who_is_at_his_stall():
    world = world_with(trading)
    story = world.set_resource(Story(coins=40))
    hero = world.spawn(Hero(1, is_shopping=True), Health(5), Fighter())
    for buy in (Buy("blade"), Buy("blade"), Buy("heart", player=2), Buy("moon"), Buy("heart"), Buy("potion")):
        world.emit(buy)
    world.step()
    assert (story.coins, world.get(hero, Fighter).damage, world.get(hero, Health).max_hull) == (2, 1.5, 6)
    assert world.get(hero, Hero).potions == 1


def test_a_plate_answers_to_a_crate_and_not_to_a_hero():
    world = world_with(weighing)
    plate = world.spawn(Transform(), Plate(), Model())
    world.spawn(Transform(), Hero(1))
    crate = world.spawn(Transform((0.8, 0.6, 0)), Crate(plate))
    for x, is_pressed in ((0.8, False), (0.6, True)):
        world.get(crate, Transform).position[0] = x
        world.step()
        assert world.get(plate, Plate).is_pressed == is_pressed


def test_a_cold_lamp_goes_out_again():
    world = world_with(kindling)
    flame = world.spawn(Emitter("blue_fire"), Hidden())
    lamp = world.spawn(Transform(), ColdLamp(flame), Usable())
    world.emit(Used(lamp, lamp, 1))
    run(world, LAMP_SECONDS - 0.1)
    assert not world.has(flame, Hidden) and not world.has(lamp, Usable)
    run(world, 0.2)
    assert world.has(flame, Hidden) and world.has(lamp, Usable)


def in_the_vault(**more):
    """As the editor starts it."""
    play = Playtest(LakeLight(), **more)
    change_level(play.world, VAULT, remember=False)
    play.step(5)
    return play


def put_hero(play, place):
    play.world.get(play.world.first(Hero), Transform).position = place


def test_a_player_hears_the_opening_talks_to_oda_and_goes_on_from_a_save():
    play = Playtest(LakeLight())
    play.step(5)
    play.press("enter", "w")
    assert play.app.save()
    play.app.load()
    play.step(40)
    play.press("enter")
    story = play.world.resource(Story)
    assert play.until(lambda: story.goal.startswith("Speak to Oda"), 1) and not story.is_in_cutscene
    put_hero(play, play.world.get(find_in_level(play.world, "oda"), Transform).position + (0, 0.2, 1.5))
    for key in ("e", "e", "enter"):
        play.step(20)
        play.press(key)
    assert play.until(lambda: story.goal.startswith("Ask Bram"), 1)


def test_the_slab_cannot_be_pushed_over_nor_the_pit_jumped():
    play = in_the_vault()
    hero, slab = play.world.first(Hero), find_in_level(play.world, "slab")
    put_hero(play, (0, 0.1, -74))
    play.hold("forward")
    play.step(120)
    assert math3d.up(play.world.get(slab, Transform).rotation)[1] > 0.98
    put_hero(play, (3, 0.1, -72))
    assert play.until(lambda: play.world.get(hero, Transform).position[2] < -76.1, 2)
    play.tap("jump")
    assert play.until(lambda: play.world.get(hero, Health).hull < 5, 2)
    assert play.world.get(hero, Transform).position[2] > -76


@pytest.mark.slow
@pytest.mark.parametrize("players", [[], ["Ada", "Bo"]])
def test_the_bot_finishes_it(players):
    runner = Runner(game := LakeLight(), seed=len(players))
    runner.begin(replace(runner.next_round(), players=players))
    runner.players = {number: game.bot_for(number) for number in range(1, max(len(players), 1) + 1)}
    while not runner.outcome and runner.world.time < 600:
        runner.step()
    assert runner.outcome and runner.outcome.won, runner.world.resource(Story).goal


@pytest.mark.slow
def test_a_fight_in_the_vault_keeps_all_its_state_in_the_world():
    play = in_the_vault(sync_test=True)
    play.autoplay(seconds=12)
    assert play.world.stats["foes"] >= 2
