"""Crawl needs its player, and more of him on each difficulty. It teaches its keys, and its music follows the fight."""

from itertools import pairwise

import numpy as np
import pytest

from engine import Playtest
from engine.kits.combat import Health
from games.crawl import mood
from games.crawl.loitering import RISING, WARNING
from games.crawl.prowling import Prowler
from games.crawl.spawning import Hero, Risen
from tests.games.crawl_tools import Crawl, draw_map, log, own, walk
from tests.games.lazy import begun, holding, play

HEROES = ("fighter", "ranger", "wizard")


@pytest.fixture
def start(tmp_path):
    def start(*rows, **options):
        campaign = str(draw_map(tmp_path / "map.tmj", *rows))
        return Playtest(Crawl(), hero="fighter", campaign=campaign, folder=tmp_path / "player", **options)

    return start


def test_the_same_monster_is_tougher_on_each_harder_setting(start):
    worlds = [start("@.>.....O", difficulty=difficulty).world for difficulty in ("easy", "normal", "hard")]
    easy, normal, hard = (world.get(world.first(Prowler), Health).hull for world in worlds)
    assert (normal / easy, hard / easy) == pytest.approx((1.15 / 0.85, 1.7 / 0.85), rel=0.03)


def test_the_dead_warn_and_then_rise_against_a_hero_who_loiters_and_are_worth_nothing(start):
    test = start("@..........>", difficulty="hard")
    test.tap("right")
    test.step(29 * 60)
    assert WARNING not in log(test)
    test.step(3 * 60)
    assert WARNING in log(test) and not len(test.world.rows(Risen))
    test.step(9 * 60)
    assert RISING in log(test) and len(test.world.rows(Risen)) == 2
    own(test, Health).hull = 1000
    test.hold("attack")
    assert test.until(lambda: len(test.world.rows(Risen)) < 2, 10)
    assert own(test, Hero).experience == test.world.stats["kills"] == 0


def test_a_hero_who_moves_on_is_left_in_peace(start):
    test = start("@...........>", difficulty="hard")
    test.tap("right")
    test.step(28 * 60)
    walk(test, "right", 125)
    test.step(20 * 60)
    assert WARNING not in log(test)


def test_the_music_turns_to_battle_for_a_pack_and_the_attack_is_taught_when_there_is_a_foe(start):
    test = start("@.......g", ">.......g")
    game = test.app.game
    test.step(2)
    assert game.music_for(test.world) == mood.CALM and "Move, or click where to go" in test.texts()
    assert not game.lesson_fits("attack", test.world)
    walk(test, "right", 50)
    assert test.until(lambda: game.music_for(test.world) == mood.BATTLE, 3) and game.lesson_fits("attack", test.world)


def test_a_named_save_outlasts_the_adventures_own(start):
    test = start("@.......>")
    walk(test, "right", 20)
    tick = test.world.tick
    test.press("escape")
    test.choose("Save as")
    test.press(*["backspace"] * 13)
    test.type("Before the door")
    test.press("enter")
    walk(test, "right", 40)
    test.press("f5")
    later = start("@.......>", menus=True)
    for line in ("Saved games", "Named saves", "Before the door"):
        later.choose(line)
    assert tick <= later.world.tick < tick + 20


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("keys", ["attack", "right", "attack power"])
def test_one_held_key_and_staying_put_lose(keys, seed):
    outcome = play(begun(Crawl(), seed, hero=HEROES[seed]), 240, holding(*keys.split()))
    assert outcome and not outcome.won


@pytest.mark.slow
def test_the_bot_does_worse_on_each_harder_setting():
    """By the hit points that it loses for each monster that it kills in the crypt, with each class."""

    def lost(seed, difficulty):
        runner, hulls = begun(Crawl(), seed, hero=HEROES[seed % 3], map="crypt", difficulty=difficulty), []

        def through():
            hulls.append(runner.world.get(runner.world.first(Hero), Health).hull)
            return runner.world.stats["maps_cleared"]

        play(runner, 300, until=through)
        return sum(max(before - after, 0) for before, after in pairwise(hulls)), runner.world.stats["kills"]

    totals = [np.sum([lost(seed, level) for seed in range(6)], axis=0) for level in ("easy", "normal", "hard")]
    easy, normal, hard = (harm / kills for harm, kills in totals)
    print(easy, normal, hard)
    assert easy < normal < hard
