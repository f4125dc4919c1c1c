"""What is drawn over the dungeon hides no monster, and the map shows what has been explored and no more."""

from itertools import combinations

import numpy as np
import pytest

from engine import Playtest, Transform
from engine.kits.combat import Hit
from engine.kits.tiles import Journal, on_map
from engine.scene import Sprite
from engine.ui import Box
from games.crawl.battle import Corpse
from games.crawl.combat import Combatant
from games.crawl.inventory import Inventory
from games.crawl.prowling import Prowler
from games.crawl.spawning import Fixture, Hero
from tests.games.crawl_tools import Crawl, draw_map, own, place, walk
from tests.games.lazy import slow

SIZE = 480, 270


def playing(path, *rows):
    return Playtest(Crawl(), hero="fighter", size=SIZE, campaign=str(draw_map(path / "map.tmj", *rows)))


def test_no_piece_of_the_hud_hides_a_monster(tmp_path):
    test = playing(tmp_path, "g" + "." * 19 + ">", *["." * 21] * 5, "." * 10 + "@" + "." * 10, *["." * 21] * 6)
    test.step(200)
    for _ in range(5):
        Journal.write(test.world, "A line of the log that is long enough to cover a goblin")
    goblin, hud = test.world.first(Prowler), test.app.hud

    def contrast():
        """How much the goblin changes the picture."""
        pictures = []
        for visible in (True, False):
            test.world.get(goblin, Sprite).visible = visible
            pictures.append(np.array(test.screenshot(), float))
        return np.abs(np.subtract(*pictures)).sum()

    for piece, (dx, dy) in {"log": (-8, 4.8), "bar": (7, 5.1), "status": (-7, -4.2), "minimap": (8, -3.7)}.items():
        x, y = place(test) + (dx, dy)
        test.world.get(goblin, Transform).position = x, 0, y
        test.app.hud, under = lambda canvas, world: None, contrast()
        test.app.hud, alone = hud, contrast()
        assert under > 0.65 * alone > 0, piece


def test_a_corpse_darkens_at_once_and_is_soon_gone(tmp_path):
    test = playing(tmp_path, "@..g.>")
    test.world.emit(Hit(test.world.first(Prowler), 99))
    test.step(30)
    assert test.world.get(test.world.first(Corpse), Sprite).tint == pytest.approx((0.4, 0.4, 0.4, 0.6))
    test.step(600)
    assert not test.world.each(Corpse)


def test_the_map_stops_the_game_and_shows_only_what_is_explored(tmp_path):
    test = playing(tmp_path, "c.@.+...>...f")
    test.press("m")
    tick = test.world.tick
    test.app.step(10)
    assert test.screen == "Map" and test.world.tick == tick
    assert {"You", "Chest", "Door"} == {"You", "Chest", "Door", "Fountain", "Stairs"} & set(test.texts())
    test.press("m")
    walk(test, "right", 50)
    test.press("pad:leftshoulder")
    assert {"Chest", "Fountain", "Stairs"} == {"Chest", "Door", "Fountain", "Stairs"} & set(test.texts())


@pytest.mark.parametrize("text_size", [slow(1.0), slow(1.4), 1.5])
def test_no_words_meet_or_are_cut_short_or_cover_the_first_quest_giver(text_size):
    test = Playtest(Crawl(), hero="ranger", name="Wilhelmina W", size=(960, 540), campaign="crawl/gatehouse.tmj")
    test.app.comfort.text_size = text_size
    own(test, Inventory).add("gold", 12345)
    own(test, Hero).experience, own(test, Combatant).power = 99999, "starshower"
    test.step(70)
    Journal.write(test.world, "Ranger saves against Bone spears: DEX 14+15 vs 28, 12 damage")
    assert "Move, or click where to go" in test.texts()
    canvas = test.app.canvas
    warden = next(entity for entity, fixture in test.world.each(Fixture) if fixture.kind == "warden")
    x, y = on_map(test.world, warden)
    across, down = canvas.project((x, 0, y))[0]
    for (one, box), (other, its_box) in combinations([*canvas.texts, ("", Box(across - 30, down - 76, 60, 76))], 2):
        shared = box.overlap(its_box)
        assert shared.w <= 0 or shared.h <= 0, (one, other)
    rules = test.app.game.rules
    for kind in (kind for kind, breed in rules.monsters.items() if breed.text and text_size == 1.5):
        own(test, Hero).met, own(test, Hero).last_met = [kind], test.world.time
        canvas.begin((960, 540))
        test.app.hud(canvas, test.world)
        assert rules.monsters[kind].text in [text for text, _ in canvas.texts]
    assert not [text for text, _ in canvas.texts if text.endswith("…")]
