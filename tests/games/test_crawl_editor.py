import pytest

from engine import Playtest
from engine.kits.tiles import on_map, read_campaign, read_map
from games.crawl.maps import palette
from games.crawl.spawning import Hero
from tests.games.crawl_tools import Crawl, Mouse, draw_map


@pytest.fixture
def mouse(tmp_path):
    return Mouse(tmp_path / "campaign.toml")


def test_paint_rectangle_fill_erase_undo_and_redo(mouse):
    def count(kind):
        return mouse.draft.map.where(kind).sum()

    mouse.click("Lava")
    mouse.drag((2, 2), (6, 2))
    mouse.click("Rectangle", "Water")
    mouse.drag((12, 10), (10, 9))
    mouse.click("Fill", "Red carpet", (8, 8))
    assert [count(kind) for kind in ("lava", "water", "carpet", "floor")] == [5, 6, 90, 0]
    mouse.click("Paint", "Monsters", "Orc", (9, 8), (15, 8), "Erase", (9, 8))
    assert [(found.kind, found.cell) for found in mouse.draft.map.objects] == [("orc", (15, 8))]
    mouse.click(*["Undo"] * 6)
    assert (count("floor"), count("lava"), mouse.draft.map.objects, mouse.draft.unsaved) == (96, 0, [], False)
    mouse.click("Redo", "Redo")
    assert (count("lava"), count("water"), mouse.draft.unsaved) == (5, 6, True)


def test_pan_zoom_and_resize(mouse):
    mouse.move((10, 10))
    before, side = mouse.pixel((10, 10)), mouse.editor.box_of((0, 0)).w
    mouse.test.press("mouse:wheel+")
    assert mouse.editor.box_of((0, 0)).w == pytest.approx(side * 1.25) and mouse.pixel((10, 10)) == pytest.approx(
        before
    )
    goal = mouse.pixel((13, 8))
    mouse.drag((10, 10), (13, 8), "mouse:right")
    assert mouse.pixel((10, 10)) == pytest.approx(goal)
    for text in ("40", "99999", "wide"):
        mouse.enter("Width", text)
    assert mouse.draft.map.where("wall").sum() == 40 * 22 - 96


def test_checks_name_the_cell_and_bar_play(mouse):
    assert mouse.problems() == ["there is no start", "there is no exit: place stairs"]
    mouse.click("Flagstones", (3, 3), "Fittings", "Start", (9, 8), (9, 9), "Stairs", (3, 3), "Chest", (12, 9))
    mouse.enter("Holds", "banana")
    assert mouse.problems() == ["(12, 9): there is no item 'banana'"]
    mouse.enter("Holds", "ring")
    mouse.click("Play")
    assert mouse.problems() == ["(3, 3): the exit is out of reach"] and mouse.test.screen == "Editor"


def test_maps_are_ordered_and_linked_into_a_campaign_that_plays(mouse, tmp_path):
    mouse.click("Fittings")
    for more in (["Add"], ["Add"], ["Up", "Up"]):
        mouse.click("Start", (9, 9), "Stairs", (12, 9), *more)
    mouse.click("Select", (12, 9), "To", "To", "To")
    mouse.enter("Name", "Mine")
    mouse.click("Save")
    campaign = read_campaign(tmp_path / "campaign.toml")
    assert (campaign.title, list(campaign.maps)) == ("Mine", ["map3.tmj", "map1.tmj", "map2.tmj"])
    test = Playtest(Crawl(), campaign=str(tmp_path / "campaign.toml"))
    assert test.autoplay(20).won and test.world.stats["maps_cleared"] == 2  # the link leaves out the second


def test_play_from_here_comes_back_to_the_editor(mouse):
    mouse.click("Fittings", "Start", (9, 9), "Stairs", (12, 9))
    mouse.move((17, 13))
    mouse.test.press("p")
    assert tuple(on_map(mouse.test.world, mouse.test.world.first(Hero))) == (17.5, 13.5)
    mouse.test.press("escape")
    mouse.test.choose("Back to the editor")
    assert mouse.test.app.screens.top is mouse.editor


def test_unsaved_work_is_not_lost_without_a_warning(mouse, tmp_path):
    assert mouse.editor.may_close()
    mouse.click((9, 9))
    assert not mouse.editor.may_close() and mouse.test.screen == "Unsaved work"
    mouse.test.choose("Keep editing")
    mouse.test.press("escape")
    mouse.test.choose("Save and leave")
    assert mouse.test.screen == "Crawl" and read_map(tmp_path / "map1.tmj").where("wall")[9, 9]


def test_a_tmx_is_never_overwritten(testdata, tmp_path):
    for file in (testdata / "tiled" / "outside").iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    mouse = Mouse(path := tmp_path / "orthogonal-outside.tmx")
    mouse.click((9, 9), "Save")
    assert path.read_bytes() == (testdata / "tiled" / "outside" / path.name).read_bytes()
    assert read_map(path.with_suffix(".tmj")).where("wall").sum() == 1


def test_a_map_is_made_with_a_real_mouse_saved_and_played(desktop, tmp_path):
    layout = Mouse(tmp_path / "twin.tmj")  # an editor without a window, which says where things are
    desktop.start("games.crawl", "--edit", tmp_path / "mine.tmj", "--hero", "fighter")
    desktop.move(*layout.pixel("Flagstones"))
    for what in ("Flagstones", "Fittings", "Start", (17, 9), "Door", (20, 9), "Stairs", (23, 9)):
        desktop.click(*layout.pixel(what))
        layout.click(what)
        desktop.sync()
        if what == "Flagstones":
            desktop.move(*layout.pixel((19, 9)))
            desktop.xdo("mousedown", 1)
            desktop.move(*layout.pixel((23, 9)))
            desktop.xdo("mouseup", 1)
    desktop.keys("ctrl+s")
    desktop.wait((tmp_path / "mine.tmj").exists, "the map to be saved")
    assert read_map(tmp_path / "mine.tmj").where("floor").sum() == 96 + 4
    desktop.click(*layout.pixel("Play"))
    desktop.expect("")
    desktop.xdo("keydown", "d")
    desktop.expect("Victory")
    desktop.xdo("keyup", "d")
    stats = desktop.finish()["stats"]
    assert (stats["doors_opened"], stats["campaigns_won"]) == (1, 1)


def test_every_brush_is_within_the_window(tmp_path):
    mouse = Mouse(draw_map(tmp_path / "map.tmj", "@>"))
    last_of_each_tab = {brush.group: brush.label for brush in palette(mouse.test.app.game.rules).brushes}
    for tab, label in last_of_each_tab.items():
        mouse.click(tab)
        assert mouse.pixel(label)[1] < 450, label  # of 480, above the line of hints
