"""No adventure is lost: to another one, to the main menu, to a change in its campaign or to the editor."""

import shutil
from pathlib import Path

import pytest

from engine import Playtest
from engine.kits.combat import Health, Hit
from games.crawl.combat import Combatant
from games.crawl.spawning import Hero
from tests.games.crawl_tools import Crawl, Mouse, draw_map, list_maps, log, own, place, walk

RELEASED = Path(__file__).parents[1] / "release" / "0.1.0" / "files" / "crawl" / "quick.save"


@pytest.fixture
def maps(tmp_path):
    (folder := tmp_path / "maps").mkdir()
    for name in "abcd":
        draw_map(folder / f"{name}.tmj", "@......>")
    list_maps(folder, *"abcd")
    return folder


@pytest.fixture
def start(tmp_path, maps):
    """Opens the game anew, with the same player's folder each time."""

    def start(**options):
        options = {"hero": "fighter", "campaign": str(maps / "campaign.toml")} | options
        return Playtest(Crawl(), folder=tmp_path / "player", **options)

    return start


def downstairs(test):
    here = own(test, Hero).map
    test.hold("right")
    test.until(lambda: own(test, Hero).map != here or test.outcome, 3)
    test.hold()
    return own(test, Hero).map


def choose(test, *labels):
    for label in labels:
        test.choose(label)


def labels(test):
    return [item.label for item in test.app.screens.top.items]


def test_a_new_game_and_f5_leave_the_old_adventure_alone(start):
    test = start()
    walk(test, "right", 30)
    test.press("f5", "escape")
    there = place(test)
    test.choose("Main menu")
    test.app.game.options.hero = "wizard"
    test.choose("New game")
    test.press("f5")
    test = start(menus=True)
    test.choose("Saved games")
    assert labels(test) == ["2.  Wizard, level 1", "1.  Fighter, level 1"]
    choose(test, "1.  Fighter, level 1", "Your save")
    assert own(test, Combatant).kind == "fighter" and (place(test) == there).all()
    walk(test, "right", 10)
    test.press("f5", "escape")
    test.choose("Saved games")
    assert labels(test) == ["1.  Fighter, level 1", "2.  Wizard, level 1"]


@pytest.mark.parametrize("way", ["Main menu", "Start again", "Quit"])
def test_leaving_saves_where_you_were(start, way):
    test = start()
    walk(test, "right", 30)
    there = place(test)
    test.press("escape")
    test.choose(way)
    test.app.run(0)  # which ends the program's loop
    test = start(menus=True)
    test.choose("Continue")
    assert (place(test) == there).all() and there[0] > 2


def test_each_stair_saves_and_a_death_spoils_no_save(start):
    test = start()
    test.press("f5")
    assert (downstairs(test), downstairs(test)) == ("b.tmj", "c.tmj")
    walk(test, "right", 20)
    test.world.emit(Hit(test.world.first(Hero), 99))
    assert test.until(lambda: test.screen == "Slain", 5)
    test.choose("Load")
    assert (own(test, Hero).map, place(test)[0], own(test, Health).hull) == ("c.tmj", 0.5, 40)
    test.press("escape")
    choose(test, "Saved games", "1.  Fighter, level 1")
    assert labels(test) == ["At the last stairs", "Your save"]


def test_f9_in_another_adventure_keeps_that_one_too(start):
    start().press("f5")
    test = start(hero="ranger")
    walk(test, "right", 20)
    test.press("f9")
    assert own(test, Combatant).kind == "fighter"
    latest = test.app.game.saves.all()[0]
    assert (latest.note.hero, latest.slot) == ("Ranger, level 1", "left")


def test_the_bot_and_an_idle_player_leave_no_saves(start):
    test = start()
    assert test.autoplay(20).won
    test.app.runner.begin()
    test.step(30)
    test.app.runner.begin()
    assert test.app.game.saves.all() == []


def test_a_save_whose_note_is_damaged_is_still_offered(start, tmp_path):
    start().press("f5")
    (tmp_path / "player" / "adventure-1.json").write_text("{")
    test = start(menus=True, hero="wizard")
    test.choose("Continue")
    assert own(test, Combatant).kind == "fighter"


def test_the_one_save_of_0_1_0_goes_on_as_an_adventure_and_is_never_overwritten(start, tmp_path):
    (tmp_path / "player").mkdir()
    shutil.copy(RELEASED, tmp_path / "player")
    test = start(menus=True)
    test.choose("Continue")
    test.press("f5")
    assert test.world.tick > 60 and [saved.name for saved in test.app.game.saves.all()] == [
        "adventure-1-saved",
        "quick",
    ]
    assert (tmp_path / "player" / "quick.save").read_bytes() == RELEASED.read_bytes()


def _unfinished(folder, name):
    draw_map(folder / f"{name}.tmj", "....")


CHANGES = {
    "gains an unfinished map": (lambda at: (_unfinished(at, "e"), list_maps(at, *"abcde")), "c.tmj"),
    "loses an unvisited map": (lambda at: list_maps(at, *"abd"), "d.tmj"),
    "loses a later map's file": (lambda at: (at / "d.tmj").unlink(), "c.tmj"),
    "loses the map that a later one links to": (lambda at: draw_map(at / "c.tmj", "@<", back="gone"), "c.tmj"),
    "drops the starting map": (lambda at: list_maps(at, *"bcd"), "c.tmj"),
    "has the starting map damaged": (lambda at: (at / "a.tmj").write_text("{"), "c.tmj"),
    "drops this map": (lambda at: list_maps(at, *"acd"), "c.tmj"),
    "drops this map and the next": (lambda at: list_maps(at, *"ad"), "d.tmj"),
    "has the next map unfinished": (lambda at: _unfinished(at, "c"), "c.tmj: there is no start"),
    "has the next map's file gone": (lambda at: (at / "c.tmj").unlink(), "'c.tmj', which is not in its folder"),
    "is gone": (shutil.rmtree, "campaign.toml"),
}
USUAL = "gains an unfinished map", "loses an unvisited map", "drops the starting map", "drops this map", "is gone"


@pytest.mark.parametrize("change", [pytest.param(c, marks=[] if c in USUAL else pytest.mark.slow) for c in CHANGES])
def test_a_save_opens_when_its_campaign(start, maps, change):
    downstairs(start(map="a"))
    CHANGES[change][0](maps)
    test, expected = start(campaign=str(draw_map(maps.parent / "other.tmj", "@>"))), CHANGES[change][1]
    test.press("f9")
    assert own(test, Hero).map == "b.tmj"
    if expected in ("c.tmj", "d.tmj"):
        assert downstairs(test) == expected
    else:
        assert downstairs(test) == "b.tmj" and "closed" in log(test) and expected in log(test) and not test.outcome


def test_a_play_test_has_a_save_of_its_own(start, maps, tmp_path):
    start().press("f5")
    before = {file.name: file.read_bytes() for file in (tmp_path / "player").glob("adv*")}
    mouse = Mouse(maps / "campaign.toml", tmp_path / "player")
    mouse.click("2.  b.tmj", "Play")
    test = mouse.test
    test.press("f9")
    assert "no save yet" in mouse.notices() and own(test, Hero).map == "b.tmj"
    walk(test, "right", 20)
    test.press("f5")
    there = place(test)
    downstairs(test)
    test.press("f9")
    assert own(test, Hero).map == "b.tmj" and (place(test) == there).all()
    walk(test, "right", 5)
    test.press("escape")
    test.choose("Back to the editor")
    assert test.screen == "Editor"
    assert {file.name: file.read_bytes() for file in (tmp_path / "player").glob("adv*")} == before


def test_a_play_test_enters_no_score_and_a_game_of_the_same_maps_does(start, maps, tmp_path):
    def wins(test):
        test.hold("right")
        assert test.until(lambda: test.screen == "Victory", 9)
        return (tmp_path / "player" / "scores.json").exists()

    mouse = Mouse(maps / "campaign.toml", tmp_path / "player")
    mouse.click("4.  d.tmj", "Play")
    assert not wins(mouse.test) and wins(start(map="d"))
