"""Making a character, its feats, its treasure, and the people that it meets."""

from dataclasses import replace

import numpy as np
import pytest

from engine import EngineError, Playtest
from engine.input import advance
from engine.kits.combat import Energy, Health, Hit
from engine.kits.tiles import read_map, write_map
from engine.ui import Menu
from games.crawl.combat import Attacked, Combatant
from games.crawl.creation import rolled
from games.crawl.gear import treasure
from games.crawl.inventory import Inventory
from games.crawl.orders import FinishQuest, Learn, Sell
from games.crawl.prowling import Prowler
from games.crawl.spawning import Hero
from tests.games.crawl_tools import SIZE, Crawl, Mouse, draw_map, log, own, place, walk


@pytest.fixture
def play(tmp_path):
    def play(*rows, holds="", **options):
        campaign = str(draw_map(tmp_path / "map.tmj", *rows, holds=holds))
        return Playtest(Crawl(), size=SIZE, **{"hero": "fighter", "campaign": campaign} | options)

    return play


def labels(test):
    """Those of a menu's lines, or of the buttons and full slots of a panel."""
    top = test.app.screens.top
    if isinstance(top, Menu):
        return [item.label for item in top.items]
    return [widget.name for widget in top.interface.widgets() if widget.focusable and widget.name]


def texts(test):
    """Those of the screen on top, without drawing the world."""
    test.app.canvas.begin(SIZE)
    test.app.screens.draw(test.app.canvas)
    return [text for text, _ in test.app.canvas.texts]


def assert_replays(test):
    again = test.app.runner.build(test.app.runner.round)
    for actions in test.app.runner.round.actions():
        advance(again, actions)
    assert again.state_hash() == test.world.state_hash()


def test_a_hero_is_named_and_buys_abilities_within_a_budget():
    test = Playtest(Crawl(), menus=True)
    test.choose("Hero")
    test.choose("Name")
    test.app.screens.top.type("Ada of the Weirs")
    test.press("backspace", "s", "enter")
    test.choose("Buy abilities")
    test.press("right", "left", "left", "left", "down", "right", "right", "down", "right", "right")
    test.press("escape", "escape")
    test.choose("New game")
    assert (own(test, Hero).name, list(own(test, Combatant).abilities.values())) == (
        "Ada of the",
        [14, 14, 17, 9, 11, 10],
    )
    assert (own(test, Combatant).armour, own(test, Health).max_hull) == (16, 40)


def test_rolled_abilities_are_the_best_three_of_four_dice_in_the_classs_order():
    rng = np.random.default_rng(0)
    scores = np.array([rolled(rng, (8, 14, 13, 18, 15, 12)) for _ in range(1000)])
    assert scores.mean() == pytest.approx(15869 / 1296, abs=0.1) and (scores.min(), scores.max()) == (3, 18)
    assert (np.diff(scores[:, [0, 5, 2, 1, 4, 3]]) >= 0).all()


def test_abilities_change_the_heros_numbers_and_bad_ones_are_refused(play):
    test = play("@>", abilities=[17, 8, 18, 9, 15, 10])
    assert (own(test, Combatant).armour, own(test, Health).hull, own(test, Energy).recharge) == (13, 44, 10)
    with pytest.raises(EngineError, match="six scores from 3 to 18"):
        play("@>", abilities=[19] * 6)


def test_each_level_brings_one_feat_or_spell_and_a_replay_holds_the_choice(play):
    test = play("@>")
    test.app.send(Learn("dodge"))
    test.step(2)
    assert own(test, Combatant).armour == 15
    own(test, Hero).experience = 400
    test.step()
    test.app.restore(test.world.snapshot())
    test.press("c")
    assert "Shockwave" in labels(test) and not {"Sunder", "Fire arrow", "Focus"} & set(labels(test))
    test.choose("Shockwave")
    test.choose("Dodge")
    assert (own(test, Combatant).armour, own(test, Combatant).power) == (16, "shockwave")
    assert labels(test) == ["Whirlwind", "Shockwave", "Dodge"]
    test.choose("Whirlwind")
    assert own(test, Combatant).power == "whirlwind"
    assert_replays(test)


@pytest.mark.parametrize("hero", ["fighter", "ranger", "wizard"])
def test_each_spell_kills(play, hero):
    test = play("@.r.>", hero=hero)
    spells = [name for name, feat in test.app.game.rules.feats.items() if feat.user == hero]
    own(test, Hero).experience = 10000
    test.step()
    start = test.world.checkpoint()
    for spell in spells:
        test.app.restore(start)
        test.app.send(Learn(spell))
        test.step(2)
        test.hold("power")
        assert test.until(lambda: test.world.stats["kills"], 10) and own(test, Combatant).power == spell
        test.hold()
    assert len(spells) == 3


def test_treasure_waits_in_the_pack_is_compared_and_does_what_it_says(play):
    test = play("c.@" + "." * 12 + ">", holds="mail, mail+swift, sword+quick")
    walk(test, "left", 30)
    assert own(test, Inventory).worn == {"weapon": "sword", "armour": "mail"}
    test.press("i")
    test.press(*["right"] * labels(test).index("Swift chain mail"))
    assert {"in place of Chain mail", "Armour class -1", "Walking +15%"} <= set(texts(test))
    test.click("Swift chain mail")
    test.click("Quick sword")
    test.press("i")
    start, swings = place(test)[0], 0
    test.hold("right", "attack")
    for _ in range(120):
        test.step()
        swings += len(test.world.events(Attacked))
    assert place(test)[0] - start == pytest.approx(2 * 4.8 * 1.15) and swings == 6  # 0.35 seconds apart, not 0.42
    assert (own(test, Combatant).armour, own(test, Combatant).damage) == (17, -1)


def test_treasure_is_varied_and_suits_the_class_and_level(play):
    test = play("@>", hero="ranger")
    for level, plain in ((1, {"bow", "leather", "ring"}), (7, {"storm_bow", "plate", "ring", "amulet"})):
        own(test, Combatant).level = level
        found = {treasure(test.world, test.app.game.rules) for _ in range(300)}
        assert {name.partition("+")[0] for name in found} == plain and len(found) >= 13


def test_the_pedlar_sells_at_a_price_that_charisma_lowers_and_buys_what_is_spare(play):
    test = play("P@....>", abilities=[17, 12, 16, 9, 11, 14])
    own(test, Inventory).add("gold", 50)
    test.app.restore(test.world.snapshot())
    test.press("f")
    test.click("Buy")
    assert "Spiked mithril plate" not in labels(test)
    test.click("Healing potion")
    test.click("Healing potion")
    assert (own(test, Inventory).count("potion"), own(test, Inventory).count("gold")) == (4, 15)
    test.click("Back")
    test.click("Sell")
    assert labels(test) == ["Buy", "Sell", "Healing potion", "Back"]
    test.click("Healing potion")
    test.press("escape", "escape")
    walk(test, "right", 40)
    test.press("f")
    test.app.send(Sell("potion"))
    test.step(2)
    assert (test.screen, own(test, Inventory).count("potion"), own(test, Inventory).count("gold")) == ("", 3, 29)
    assert_replays(test)


def test_a_quest_to_slay_pays_once(play):
    test = play("W@.....>", "########", "rrrrrrrr")
    for n, rat in enumerate(test.world.entities(Prowler).tolist()):
        if n == 7:
            test.press("f")
            test.click("I will do it")
            assert "Not yet" in labels(test) and "Slay: Rat, 7 of 8" in log(test)
            test.press("f")
        test.world.emit(Hit(rat, 99))
        test.step(2)
    test.press("f")
    test.click("It is done")
    assert labels(test) == ["Farewell"]
    test.press("f")
    test.app.send(FinishQuest())
    test.step(2)
    assert (own(test, Hero).experience, own(test, Inventory).count("ring+guarding")) == (8 * 6 + 60, 1)


def test_a_quest_to_bring_takes_the_thing(play):
    test = play("H@c", "..>", holds="reliquary")
    walk(test, "right", 10)
    test.press("f")
    test.click("I will do it")
    test.click("It is done")
    assert (own(test, Inventory).count("reliquary"), own(test, Inventory).count("amulet+thirsty")) == (0, 1)


def test_the_editor_places_a_person_even_on_a_map_from_before_there_were_any(play, tmp_path):
    rules, tilemap = play("@>").app.game.rules, read_map(draw_map(path := tmp_path / "old.tmj", "@....>"))
    things = tilemap.use(rules.sheet)
    tilemap.use(replace(rules.tiles, name="more")).first = things.first + 213  # its count in 0.1.0
    write_map(tilemap, path)
    Mouse(path).click("People", "Pedlar", (2, 0), "Save")
    tilemap = read_map(path)
    assert tilemap.tile(tilemap.objects[-1].gid)[1].kind == "pedlar"
