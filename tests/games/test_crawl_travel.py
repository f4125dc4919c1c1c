"""Maps stay as they were left, and the bot finds its way through them as a player would."""

import copy

import numpy as np
import pytest

from engine import EngineError, Playtest, Transform
from engine.collision import Walls
from engine.kits.combat import Health
from engine.kits.tiles import Darkness, Held, on_map
from games.crawl import bot
from games.crawl.combat import Combatant
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.spawning import Fixture, Hero
from tests.games.crawl_tools import Crawl, draw_map, list_maps, own, place, walk


def go(test, action):
    here = own(test, Hero).map
    test.hold(action)
    assert test.until(lambda: own(test, Hero).map != here, 5)
    test.hold()


def things(world):
    return sorted((fixture.kind, *on_map(world, entity)) for entity, fixture in world.each(Fixture))


@pytest.fixture
def test(tmp_path):
    draw_map(tmp_path / "a.tmj", "c@k+..>.=c", "##########", "..g.......")
    draw_map(tmp_path / "b.tmj", "<.@...>", back="a")
    return Playtest(Crawl(), hero="fighter", folder=tmp_path / "player", campaign=str(list_maps(tmp_path, "a", "b")))


def test_a_map_is_as_it_was_left_with_its_keys_even_after_a_load(test):
    walk(test, "left", 20)
    test.world.get(test.world.first(Prowler), Health).hull = 3
    walk(test, "right", 50)
    before, explored = things(test.world), test.world.resource(Darkness).explored > 0
    go(test, "right")
    assert not own(test, Inventory).count("brass_key")
    test.press("f9")
    go(test, "left")
    world = test.world
    assert things(world) == before and len(before) == 3 and not world.resource(Walls).solid[0, 3]
    assert ((world.resource(Darkness).explored > 0) >= explored).all() and own(test, Inventory).count("brass_key") == 1
    (goblin,) = world.entities(Prowler).tolist()
    assert world.get(goblin, Health).hull == 3 and world.get(world.get(goblin, Combatant).weapon, Held).holder == goblin


def test_stairs_that_were_arrived_on_wait_to_be_stepped_off_and_a_map_is_cleared_once(test):
    go(test, "right")
    go(test, "left")
    test.step(200)
    assert own(test, Hero).map == "a.tmj" and tuple(place(test)) == (6.5, 0.5)
    walk(test, "left", 20)
    go(test, "right")
    assert tuple(place(test)) == (0.5, 0.5) and test.world.stats["maps_cleared"] == 2


def test_a_loaded_game_comes_back_to_a_map_exactly_as_the_first_did(test):
    go(test, "right")
    twin = copy.deepcopy(test.world)
    twin.restore(test.world.snapshot())
    hashes = []
    for world in (test.world, twin):
        test.app.world = world
        walk(test, "left", 60)
        hashes.append((own(test, Hero).map, world.state_hash()))
    assert hashes[0] == hashes[1] and hashes[0][0] == "a.tmj"


def test_the_bot_does_not_go_up_and_down_for_ever(test):
    assert test.autoplay(60).won


def test_nothing_that_is_unexplored_changes_what_the_bot_does():
    test, rng, unseen = Playtest(Crawl(), hero="ranger", campaign="crawl/gatehouse.tmj"), np.random.default_rng(0), []
    test.app.stage.observe_from = 1 << 60
    for _ in range(16):
        test.autoplay(0.5)
        world, checkpoint = test.world, test.world.checkpoint()
        expected, dark = bot.play(world, test.app.game.rules), world.resource(Darkness).explored == 0
        world.resource(Walls).solid[dark] = world.resource(Darkness).opaque[dark] = rng.random(dark.sum()) < 0.3
        for entity in (*world.entities(Prowler).tolist(), *world.entities(Fixture).tolist()):
            if dark[tuple(on_map(world, entity)[::-1].astype(int))]:
                y, x = rng.choice(np.argwhere(dark))
                world.get(entity, Transform).position = x + 0.5, 0, y + 0.5
                unseen.append(entity)
        assert bot.play(world, test.app.game.rules) == expected
        world.restore(checkpoint)
    assert len(unseen) > 300 and test.world.stats["kills"]


def test_a_new_game_has_the_map_as_its_file_is_now_and_reads_it_again_only_if_that_has_changed(tmp_path):
    test = Playtest(Crawl(), hero="fighter", campaign=str(draw_map(tmp_path / "map.tmj", "@...>")))
    game, runner = test.app.game, test.app.runner
    first, width = game.campaign, game.campaign.maps["map.tmj"].width
    runner.begin()
    assert game.campaign is first
    draw_map(tmp_path / "map.tmj", "@.....>")
    runner.begin()
    assert game.campaign.maps["map.tmj"].width == width + 2
    (tmp_path / "map.tmj").unlink()
    with pytest.raises(EngineError, match=r"map\.tmj"):
        runner.begin()
