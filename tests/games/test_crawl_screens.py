"""The pack, the shop and the talk, by mouse, keys and gamepad, with the largest text in a small window."""

import pytest

from engine import Playtest
from engine.input import advance
from games.crawl.combat import Combatant
from games.crawl.inventory import Inventory
from games.crawl.orders import Buy, FinishQuest, Learn, Ready, Sell, TakeQuest, Use
from games.crawl.people import quests
from games.crawl.spawning import Hero
from tests.games.crawl_tools import Crawl, draw_map, own

SIZE = 960, 540


@pytest.fixture
def play(tmp_path):
    def play(row="P@....>", *items):
        test = Playtest(Crawl(), size=SIZE, hero="fighter", campaign=str(draw_map(tmp_path / "map.tmj", row)))
        test.app.comfort.text_size = 1.5
        test.app.canvas.text_size = 1.5
        test.app.canvas.begin(SIZE)
        for item in items:
            own(test, Inventory).add(item)
        return test

    return play


def interface(test):
    return test.app.screens.top.interface


def point_at(test, widget):
    interface(test).widgets()
    (x, y), window = widget.box.at(), test.app.canvas.window
    test.app.point(x / window.w, y / window.h)
    test.app.step()


def slot_of(test, label):
    return next(widget for widget in interface(test).widgets() if widget.focusable and widget.name == label)


def drag(test, start, end):
    point_at(test, start)
    test.app.feed("mouse:left", 1.0)
    point_at(test, end)
    test.app.feed("mouse:left", 0.0)
    test.app.step(2)


def test_equipment_is_dragged_to_its_own_place_and_to_no_other(play):
    test = play("@>", "mail")
    test.press("i")
    places = test.app.screens.top.worn
    drag(test, slot_of(test, "Chain mail"), places["ring"])
    assert own(test, Inventory).worn == {"weapon": "sword"}
    drag(test, slot_of(test, "Chain mail"), places["armour"])
    assert own(test, Inventory).worn == {"weapon": "sword", "armour": "mail"} and test.screen == "Pack"


@pytest.mark.parametrize(
    ("opens", "grab", "right", "down"),
    [("i", "space", "right", "down"), ("pad:back", "pad:x", "pad:right", "pad:down")],
)
def test_equipment_is_carried_to_its_place(play, opens, grab, right, down):
    test = play("@>", "mail")
    test.press(opens, right, grab, *[down] * 4, grab)
    assert own(test, Inventory).worn["armour"] == "mail"
    test.press(opens)
    assert test.screen == ""


def test_the_details_follow_the_pointer_and_stay_after_a_click(play):
    test = play("@>", "leather", "mail", "mail")
    test.press("i")
    point_at(test, slot_of(test, "Leather armour"))
    assert test.app.screens.top.chosen == "leather"
    test.click("Chain mail")
    assert test.app.screens.top.chosen == "mail"


@pytest.mark.parametrize(
    ("talk", "accept", "up", "right", "down", "back"),
    [
        ("f", "enter", "up", "right", "down", "escape"),
        ("pad:righttrigger", "pad:a", "pad:up", "pad:right", "pad:down", "pad:b"),
    ],
)
def test_a_potion_is_bought_and_sold_with_no_mouse(play, talk, accept, up, right, down, back):
    test = play()
    pack = own(test, Inventory)
    pack.add("gold", 50)
    test.press(talk, accept, accept, accept)
    assert (pack.count("potion"), pack.count("gold")) == (4, 10)
    test.press(up, right, accept, down, "left", "left", accept)
    assert (pack.count("potion"), pack.count("gold")) == (3, 24)
    test.press(back, back)
    assert test.screen == ""


def test_every_item_can_be_reached_and_the_panel_keeps_its_place_in_the_window(play):
    test = play()
    names = [name for name, item in test.app.game.rules.items.items() if item.user in ("", "fighter")]
    for name in names:
        own(test, Inventory).add(name)
    for opening in (["i"], ["i", "f", "right", "enter"]):
        test.press(*opening)
        screen, boxes = test.app.screens.top, set()
        grid = screen.carried if test.screen == "Pack" else screen.goods
        for slot in grid.slots:
            screen.interface.focus = slot
            screen.refresh()
            screen.interface.widgets()
            assert slot.shown_box.h == pytest.approx(slot.box.h)
            boxes.add(screen.interface.panels[0].box)
        (box,) = boxes
        assert len(grid.items) > 30 and box.overlap(test.app.canvas.area) == pytest.approx(box)


def test_commands_that_make_no_sense_change_nothing(play):
    test = play()
    before = dict(own(test, Inventory).items), own(test, Combatant).power
    for command in (Use("x"), Use("plate"), Buy("x"), Buy("potion"), Sell("x"), Sell("sword"), Learn("x"), Ready("x")):
        test.app.send(command)
    test.app.send(TakeQuest())
    test.app.send(FinishQuest())
    test.step(12)
    assert (own(test, Inventory).items, own(test, Combatant).power) == before and not quests(test.world)


def test_the_actions_in_an_earlier_releases_replay_keep_their_meaning(play):
    def replay(test, *actions):
        for action in actions:
            with test.world.assets:
                advance(test.world, {action: 1.0})

    test = play("P@....>", "mail", "leather")
    own(test, Hero).experience = 400
    own(test, Inventory).add("gold", 40)
    test.step()
    replay(test, "use:mail", "buy:potion", "sell:leather", "learn:shockwave", "ready:whirlwind", "pace:120")
    pack, hero = own(test, Inventory), own(test, Hero)
    assert (pack.worn["armour"], pack.count("potion"), pack.count("leather")) == ("mail", 4, 0)
    assert (hero.feats, own(test, Combatant).power, hero.pace) == (["shockwave"], "whirlwind", 120)
    test = play("H@....>", "reliquary")
    replay(test, "quest:take", "quest:finish")
    assert quests(test.world) == {"hermit": True}
