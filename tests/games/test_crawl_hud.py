"""What is drawn over the dungeon hides no monster, and the map shows what has been explored and no more."""

import numpy as np
import pytest

from engine import Playtest, Transform
from engine.kits.combat import Hit
from engine.kits.tiles import Journal
from engine.scene import Sprite
from games.crawl.battle import Corpse
from games.crawl.prowling import Prowler
from tests.games.crawl_tools import Crawl, draw_map, place, walk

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
    test.step(10)
    assert test.screen == "Map" and test.world.tick == tick
    assert {"You", "Chest", "Door"} == {"You", "Chest", "Door", "Fountain", "Stairs"} & set(test.texts())
    test.press("m")
    walk(test, "right", 50)
    test.press("pad:leftshoulder")
    assert {"Chest", "Fountain", "Stairs"} == {"Chest", "Door", "Fountain", "Stairs"} & set(test.texts())
