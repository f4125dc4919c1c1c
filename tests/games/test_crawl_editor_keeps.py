"""The editor loses no work: not what is in the files, what others write to them, or what is not yet saved."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from engine import Playtest
from engine.kits.tiles import read_campaign, read_map, write_campaign
from tests.games.crawl_tools import Crawl, Mouse, draw_map, list_maps

SAMPLES = Path(__file__).parents[1] / "samples"
ROOM = "@....", "....>"
LISTING = """# My campaign
TITLE = 'Mine'  # for now
maps = [
  # the easy one
  'A.tmj', # one
  "b.tmj", # two, with a # and a ]
  # more to come
]
"""


@pytest.fixture
def path(tmp_path):
    for name in "ab":
        draw_map(tmp_path / f"{name}.tmj", *ROOM)
    (tmp_path / "campaign.toml").write_text(LISTING)
    return tmp_path / "campaign.toml"


def files(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def walls(file):
    return [(x, y) for (y, x) in zip(*read_map(file).where("wall").nonzero())]


def as_tmx(file, link=""):
    """The same small map as Tiled's XML, in place of the JSON."""
    document = json.loads(file.read_text())
    to = f'<properties><property name="to" value="{link}"/></properties>'
    file.with_suffix(".tmx").write_text(
        '<map orientation="orthogonal" width="5" height="2" tilewidth="16" tileheight="16">'
        f'<tileset firstgid="1" source="{document["tilesets"][0]["source"]}"/><layer name="ground">'
        f'<data encoding="csv">{",".join(map(str, document["layers"][0]["data"]))}</data></layer><objectgroup>'
        f'<object type="start" x="8" y="8"/><object type="stairs" x="72" y="24">{to}</object></objectgroup></map>'
    )
    file.unlink()


def test_play_with_no_edits_writes_nothing(path):
    before, mouse = files(path.parent), Mouse(path)
    mouse.click("Save", "Play")
    assert mouse.test.screen == "" and files(path.parent) == before


def test_painting_a_cell_keeps_groups_classes_ids_and_shapes(tmp_path):
    Image.new("RGBA", (8, 4)).save(tmp_path / "two.png")
    before = json.loads((SAMPLES / "keep.tmj").read_text("utf-8"))
    before["layers"][1]["objects"].append({"id": 30, "name": "a note", "x": 5, "y": 5, "point": True})
    (path := tmp_path / "keep.tmj").write_text(json.dumps(before))
    mouse = Mouse(path)
    mouse.click((1, 1), "Erase", (1, 1), "Monsters", "Rat", (1, 1), "Save")
    after = json.loads(path.read_text("utf-8"))
    assert walls(path) == [(1, 1)] and after["layers"][1]["objects"].pop()["id"] == 40
    assert (after["layers"][:2], after["tilesets"][:1]) == (before["layers"], before["tilesets"])
    changed = {key for key in before | after if before.get(key) != after.get(key)}
    assert changed == {"layers", "tilesets", "nextlayerid", "nextobjectid"}


def test_a_thing_keeps_its_properties_and_id_when_it_is_painted_again_or_moved(path):
    mouse = Mouse(path)
    start = mouse.draft.map.objects[0].id
    mouse.click("Fittings", "Chest", (2, 0))
    mouse.enter("Holds", "ring")
    mouse.click((2, 0), "Start", (1, 1))
    assert mouse.draft.object_at((2, 0)).properties == {"holds": "ring"} and mouse.draft.object_at((1, 1)).id == start


def test_the_campaigns_comments_and_spelling_outlast_each_change(path):
    mouse = Mouse(path)
    mouse.enter("Name", "Ada's")
    mouse.click("Save")
    assert path.read_text() == LISTING.replace("'Mine'", '"Ada\'s"')
    mouse.click("Down", "Add", "Save")
    lines = ['"b.tmj", # two, with a # and a ]', "# the easy one", "'A.tmj', # one", '"map1.tmj",', "# more to come"]
    assert [line.strip() for line in path.read_text().splitlines()[3:-1]] == lines
    mouse.click("1.  b.tmj", "Drop", "Save")
    assert "# two" in path.read_text() and list(read_campaign(path).maps) == ["a.tmj", "map1.tmj"]


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_campaign_from_windows_keeps_its_line_ends(path, start):
    path.write_bytes((start + LISTING).replace("\n", "\r\n").encode())
    campaign = read_campaign(path)
    campaign.ending = 'The "end".\nTruly.'
    write_campaign(campaign, path)
    assert read_campaign(path).ending == campaign.ending
    assert path.read_bytes().startswith(LISTING.replace("\n", "\r\n").encode())


def test_a_change_from_outside_is_taken_in_where_nothing_was_edited(path):
    mouse = Mouse(path)
    mouse.click((2, 0))
    draw_map(path.parent / "b.tmj", "@.#..", "....>")
    draw_map(path.parent / "c.tmj", *ROOM)
    list_maps(path.parent, "b", "a", "c")
    mouse.test.app.step(70)
    assert "changed outside" in mouse.notices() and list(mouse.draft.campaign.maps) == ["b.tmj", "a.tmj", "c.tmj"]
    mouse.click("1.  b.tmj", (3, 0), "Save")
    assert (walls(path.parent / "a.tmj"), walls(path.parent / "b.tmj")) == ([(2, 0)], [(2, 0), (3, 0)])


@pytest.mark.parametrize("button", ["Save", "Play"])
def test_a_map_that_changed_on_both_sides_is_asked_about_and_neither_is_lost(path, button):
    mouse, file = Mouse(path), path.parent / "a.tmj"
    mouse.click((2, 0))
    theirs = draw_map(file, "@..#.", "....>").read_bytes()
    mouse.click(button)
    assert mouse.test.screen == "Changed outside" and file.read_bytes() == theirs
    mouse.test.choose("Take theirs")
    assert mouse.draft.map.where("wall")[0, 3] and not mouse.draft.unsaved
    mouse.click("Undo", button)
    mouse.test.choose("Keep mine")
    assert walls(file) == [(2, 0)] and (path.parent / "a.tmj.outside-1").read_bytes() == theirs


def test_a_list_that_changed_on_both_sides_is_asked_about(path):
    mouse = Mouse(path)
    mouse.enter("Name", "Ours")
    theirs = list_maps(path.parent, "b").read_text()
    mouse.click((2, 0), "Save")
    mouse.test.choose("Take theirs")
    mouse.click("Save")
    assert path.read_text() == theirs and walls(path.parent / "a.tmj") == [(2, 0)]


def test_a_dropped_map_is_saved_and_add_brings_it_back(path):
    mouse = Mouse(path)
    mouse.click((2, 0), "Drop", "Add")
    mouse.test.choose("a.tmj")
    assert mouse.draft.map.where("wall")[0, 2]
    mouse.click("Drop", "Save")
    assert list(read_campaign(path).maps) == ["b.tmj"] and walls(path.parent / "a.tmj") == [(2, 0)]
    mouse = Mouse(path)
    mouse.click("Add")
    mouse.test.choose("a.tmj")
    mouse.click("Save")
    assert list(read_campaign(path).maps) == ["b.tmj", "a.tmj"] and mouse.draft.map.where("wall")[0, 2]


@pytest.mark.parametrize("taken", [False, True], ids=["b.tmj", "b2.tmj"])
def test_stairs_still_lead_to_a_tmx_that_is_saved_as_a_tmj(path, taken):
    folder = path.parent
    draw_map(folder / "skipped.tmj", *ROOM)
    as_tmx(folder / "a.tmj", link="b.tmx")
    as_tmx(folder / "b.tmj")
    if taken:
        draw_map(folder / "b.tmj", "@>")
    path.write_text('maps = ["a.tmx", "skipped.tmj", "b.tmx"]')
    mouse = Mouse(path)
    mouse.click("3.  b.tmx", (2, 0), "Save", "Undo", (3, 0), "Save")
    campaign = read_campaign(path)
    first, _, last = campaign.maps
    assert (first, last) == (("a.tmj", "b2.tmj") if taken else ("a.tmx", "b.tmj")) and walls(folder / last) == [(3, 0)]
    assert campaign.after(first, campaign.maps[first].objects[1].properties["to"]) == last
    assert mouse.editor.review.verdict == "Ready to play"


def test_ctrl_s_in_a_field_saves_what_was_typed_or_else_all_the_rest(path):
    mouse = Mouse(path)
    mouse.click("Name")
    mouse.editor.type("Typed")
    mouse.chord("rctrl", "s")
    assert read_campaign(path).title == "Typed"
    mouse.click((2, 0), "Width")
    mouse.editor.type("wide")
    mouse.chord("lctrl", "s")
    assert walls(path.parent / "a.tmj") == [(2, 0)] and "must be a whole number" in mouse.notices()


def test_an_edit_that_changes_nothing_leaves_redo_and_either_shift_redoes(path):
    mouse = Mouse(path)
    mouse.click((2, 0), (3, 0), "Undo", "Undo", "Erase", (1, 1), "Select", (2, 1))
    mouse.test.press("delete")
    mouse.click("Fittings", "Start", (0, 0), "Up")
    assert not mouse.draft.unsaved
    for count, shift in enumerate(("rshift", "lshift"), 1):
        mouse.chord("lctrl", shift, "z")
        assert mouse.draft.map.where("wall").sum() == count


def test_ready_to_play_speaks_for_every_map(path):
    for name in "cdefg":
        draw_map(path.parent / f"{name}.tmj", "@.#>" if name == "g" else "@>")
    mouse = Mouse(list_maps(path.parent, *"abcdefg"))
    assert mouse.editor.review.verdict == "Checking the other maps"
    mouse.test.app.step(2)
    assert mouse.editor.review.verdict == "1 to mend"
    mouse.click("g.tmj: (3, 0): the exit is out of reach")
    assert (mouse.draft.name, mouse.editor.selected) == ("g.tmj", (3, 0))


@pytest.mark.parametrize(("link", "words"), [("b", "only to their own map"), ("a", "no way from here")])
def test_stairs_that_never_reach_the_ending_fail_the_checks(path, link, words, capsys):
    draw_map(path.parent / "b.tmj", "@.<", back=link)
    mouse = Mouse(path)
    mouse.click("2.  b.tmj", "Play")
    assert words in mouse.problems()[0] and mouse.test.screen == "Editor"
    assert Playtest(Crawl(), campaign=str(path)).screen == "" and words in capsys.readouterr().err  # as 0.1.0 played it


def test_unsaved_work_survives_a_crash_and_nothing_else(path):
    before, mouse = files(path.parent), Mouse(path)
    mouse.enter("Name", "Ours")
    mouse.click((2, 0), "Drop", "Add")
    mouse.test.choose("A new map")
    mouse.test.app.step(61)
    del mouse  # as in a crash
    mouse = Mouse(path)
    mouse.test.app.step()
    assert "is back" in mouse.notices() and mouse.draft.work.dropped["a.tmj"].where("wall")[0, 2]
    assert (mouse.draft.campaign.title, list(mouse.draft.campaign.maps)) == ("Ours", ["b.tmj", "map1.tmj"])
    mouse.test.press("escape")
    mouse.test.choose("Leave without saving")
    assert files(path.parent) == before


def test_a_second_editor_leaves_the_first_ones_unsaved_work_alone(path):
    first = Mouse(path)
    first.click((2, 0))
    first.test.app.step(61)
    second = Mouse(path)
    second.click((3, 0))
    second.test.app.step(61)
    second.test.press("escape")
    second.test.choose("Leave without saving")
    del first
    assert Mouse(path).draft.map.where("wall")[0].tolist() == [False, False, True, False, False]


def test_recovered_work_does_not_overwrite_a_later_change_and_is_forgotten_once_saved(path):
    Mouse(path).click((2, 0))
    draw_map(path.parent / "a.tmj", "@..#.", "....>")
    mouse = Mouse(path)
    mouse.click("Save")
    mouse.test.choose("Keep mine")
    assert walls(path.parent / "a.tmj") == [(2, 0)] and not list(path.parent.glob("*.unsaved"))


def test_a_map_that_was_never_saved_survives_a_crash_and_a_damaged_recovery_is_set_aside(tmp_path):
    Mouse(path := tmp_path / "new.tmj").click((9, 9))
    assert Mouse(path).draft.map.where("wall")[9, 9]
    kept = tmp_path / "new.tmj.unsaved"
    kept.write_bytes(kept.read_bytes()[:-200])
    mouse = Mouse(path)
    mouse.test.app.step()
    assert "new.tmj.unsaved.damaged-1" in mouse.notices() and (tmp_path / "new.tmj.unsaved.damaged-1").exists()


def test_a_map_whose_file_has_gone_is_written_again(path):
    mouse = Mouse(path)
    shutil.rmtree(path.parent)
    mouse.click("Save")
    assert list(read_campaign(path).maps) == ["a.tmj", "b.tmj"]
