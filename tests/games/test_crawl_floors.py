"""Generated floors differ from game to game, and each can be finished."""

import numpy as np
import pytest
from scipy import ndimage

from engine import Playtest
from engine.runner import Runner
from games.crawl import Crawl, floors
from games.crawl.rules import listed


def can_be_finished(rules, tilemap):
    """By scipy's flood fill, and not by the game's checks: fetch the key, then reach the stairs and any boss."""
    places, floor = {found.kind: found.cell[::-1] for found in tilemap.objects}, tilemap.where("floor", "carpet")
    for found in tilemap.objects:
        if (kind := rules.furniture.get(found.kind)) and kind.solid and found.kind not in ("door", "pot"):
            floor[found.cell[::-1]] = False
    (gate,) = {"brass_door", "silver_door"} & places.keys()
    (chest,) = (o for o in tilemap.objects if rules.furniture[gate].key in listed(o.properties.get("holds", "")))
    parts = ndimage.label(floor)[0]
    before = parts == parts[places["start"]]
    floor[places[gate]] = True
    parts = ndimage.label(floor)[0]
    goals = [places[kind] for kind in ("stairs", "ogre", "lich") if kind in places]
    has_key = ndimage.binary_dilation(before)[chest.cell[::-1]]
    return has_key and not before[places["stairs"]] and all(parts[goal] == parts[places["start"]] for goal in goals)


@pytest.mark.parametrize("games", [2, pytest.param(10, marks=pytest.mark.slow)])
def test_the_floors_all_differ_and_each_has_a_way_through(games):
    rules = Runner(Crawl()).game.rules
    built = [tilemap for seed in range(games) for tilemap in floors.campaign(rules, seed).maps.values()]
    assert len({tilemap.layers[0].tiles.tobytes() for tilemap in built}) == 10 * games
    assert all(can_be_finished(rules, tilemap) for tilemap in built)
    assert sum(found.kind in ("ogre", "lich") for tilemap in built for found in tilemap.objects) == 2 * games


def test_a_loaded_game_has_the_same_floors_below(tmp_path):
    first = Playtest(Crawl(), seed=7, folder=tmp_path, campaign="generated")
    first.press("f5")
    second = Playtest(Crawl(), seed=8, folder=tmp_path)
    second.press("f9")
    assert np.array_equal(*(test.app.game.campaign.maps["floor9"].layers[0].tiles for test in (first, second)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_the_bot_finishes_each_of_a_hundred_floors(seed):
    """It begins on each with that floor's level and kit, and has one try with each class."""

    def finishes(depth, hero):
        runner = Runner(Crawl(), seed=seed, options={"campaign": "generated", "map": f"floor{depth}", "hero": hero})
        runner.autoplay = True
        runner.begin()
        while not (runner.world.stats["maps_cleared"] or runner.outcome) and runner.world.time < 400:
            runner.step()
        print(f"seed {seed}, floor {depth}, {hero}: {runner.world.stats['maps_cleared']} at {runner.world.time:.0f} s")
        return runner.world.stats["maps_cleared"]

    heroes = ["fighter", "ranger", "wizard"] * 2
    for depth in range(1, 11):
        assert any(finishes(depth, hero) for hero in heroes[(seed + depth) % 3 :][:3]), depth
