"""The Hollow Crown: it is made of new things, can be won as each class, and cannot be won lazily."""

import functools
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from engine import Playtest, Transform
from engine.collision import Walls
from engine.kits.combat import Hit
from engine.kits.tiles import on_map, read_campaign
from engine.runner import Runner
from engine.scene import Sprite
from games.crawl.combat import Combatant
from games.crawl.locales import is_dark
from games.crawl.prowling import Prowler
from games.crawl.rules import listed
from games.crawl.spawning import Fixture, Hero, places_of
from tests.games.crawl_tools import Crawl, own, place
from tests.games.lazy import begun, holding, play

RELEASED = Path(__file__).parents[1] / "release" / "0.2.0" / "campaigns" / "crawl"
HEROES = "fighter", "ranger", "wizard"
FIRST_FIVE = "gatehouse", "crypt", "grotto", "forge", "throne"
BELOW = "wickhaven", "fen", "hive", "mere", "library", "works", "ossuary", "lightless", "root"
KEYS = "up", "down", "left", "right", "attack", "power", "dash", "drink"


@functools.cache
def campaign():
    return Runner(Crawl()).game.rules, read_campaign("crawl/campaign.toml").maps


def contents(tilemap):
    held = [
        [o.kind, *listed(o.properties.get("holds", "")), *listed(o.properties.get("wakes", ""))]
        for o in tilemap.objects
    ]
    return [name for names in held for name in names]


def test_each_map_has_a_floor_and_a_foe_that_none_before_it_had():
    rules, maps = campaign()
    assert list(maps) == [f"{name}.tmj" for name in FIRST_FIVE + BELOW]
    met, floors = set(), set()
    for name, tilemap in maps.items():
        foes = set(contents(tilemap)) & rules.monsters.keys()
        commonest = np.bincount(tilemap.layer("ground").tiles[::4, ::4][~tilemap.where("wall")[::4, ::4]]).argmax()
        assert foes - met and commonest not in floors, name
        met |= foes
        floors.add(commonest)
    assert sum(rules.monsters[kind].boss for kind in met) == 8


def test_each_quest_can_be_done_on_its_own_map():
    rules, maps = campaign()
    given = 0
    for tilemap in maps.values():
        for quest in filter(None, (rules.people[o.kind].quest for o in tilemap.objects if o.kind in rules.people)):
            given += contents(tilemap).count(quest.slay or quest.bring or quest.use) >= quest.count
    assert given == 11


@pytest.mark.slow
def test_all_that_matters_can_be_walked_to_and_no_gate_can_be_walked_round():
    rules, maps = campaign()
    for name in BELOW:
        tilemap = maps[f"{name}.tmj"]
        floor = tilemap.where("floor", "carpet", "ice", "mire")
        for found in tilemap.objects:
            if (kind := rules.furniture.get(found.kind)) and kind.solid and kind.role not in ("door", "pot"):
                floor[found.cell[::-1]] = False
        start = next(found.cell[::-1] for found in tilemap.objects if found.kind == "start")
        parts = ndimage.label(floor)[0]
        near = ndimage.binary_dilation(parts == parts[start])
        assert not [o for o in tilemap.objects if rules.role(o.kind) not in ("prop", "pot") and not near[o.cell[::-1]]]
        for gate in (found for found in tilemap.objects if found.kind.endswith("_door")):
            (x, y), shut = gate.cell, floor.copy()
            shut[y, x] = False
            parts = ndimage.label(shut)[0]
            assert parts[y - 1, x] != parts[y + 1, x], name


def test_a_save_from_the_middle_of_the_five_maps_goes_on_past_the_throne(tmp_path):
    shutil.copytree(RELEASED, tmp_path / "player")
    test = Playtest(Crawl(), folder=tmp_path / "player", menus=True)
    test.choose("Continue")
    test.step(12)
    world, rules, visited = test.world, test.app.game.rules, []
    assert own(test, Hero).map == "crypt.tmj" and not is_dark(world) and own(test, Combatant).lit
    assert tuple(own(test, Sprite).sheet) == tuple(rules.sprite("ranger").sheet)
    for _ in range(4):
        for monster in world.entities(Prowler).tolist():
            world.emit(Hit(monster, 9999))
        test.step(3)
        ((x, y),) = places_of(world, rules, "stairs")
        own(test, Transform).position = x, 0, y
        test.step(3)
        assert tuple(place(test)) == (x, y)  # only a step of the hero's own takes the stairs
        test.tap("right")
        visited.append(own(test, Hero).map)
    assert visited == ["grotto.tmj", "forge.tmj", "throne.tmj", "wickhaven.tmj"] and is_dark(world)
    assert own(test, Hero).name == "Ylva" and own(test, Combatant).level >= 7 and not test.outcome


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hero", HEROES)
def test_the_bot_wins_the_whole_campaign(hero, seed):
    runner = begun(Crawl(), seed, hero=hero)
    outcome, world = play(runner, 3600), runner.world
    print(f"{hero}, seed {seed}: {world.time:.0f} s, {dict(world.stats)}")
    assert outcome and outcome.won and world.stats["maps_cleared"] == 14 and world.time > 25 * 60
    assert not world.resource(Walls).solid[tuple(place(runner)[::-1].astype(int))]


@pytest.mark.slow
@pytest.mark.parametrize("name", FIRST_FIVE[1:] + BELOW)
def test_no_held_key_or_pair_of_keys_clears_a_map(name):
    """In 30 seconds a held key has long since walked into a corner."""
    runner = begun(Crawl(), 0, hero=HEROES[len(name) % 3], map=name)
    start = runner.world.checkpoint()
    for keys in [*combinations(KEYS, 1), *combinations(KEYS, 2)]:
        runner.world.restore(start)
        play(runner, 30, holding(*keys))
        assert not runner.world.stats["maps_cleared"], keys


@pytest.mark.slow
@pytest.mark.parametrize("name", FIRST_FIVE[1:] + BELOW)
def test_a_hero_who_parks_and_fights_is_slain(name):
    """At the start, by the stairs, and in the nearest and the furthest corner of the floor."""
    runner = begun(Crawl(), 0, hero=HEROES[len(name) % 3], map=name)
    world, start = runner.world, runner.world.checkpoint()
    floor = np.argwhere(~world.resource(Walls).solid)[:, ::-1] + 0.5
    stairs = next(on_map(world, entity) for entity, one in world.each(Fixture) if one.kind == "stairs")
    by_the_stairs = floor[np.abs(np.linalg.norm(floor - stairs, axis=1) - 2).argmin()]
    for x, y in (place(runner), by_the_stairs, floor[0], floor[-1]):
        world.restore(start)
        own(runner, Transform).position = x, 0, y
        outcome = play(runner, 900, holding("attack", "power"))
        assert outcome and not outcome.won and not world.stats["maps_cleared"], (x, y)
