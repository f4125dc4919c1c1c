import random
import re
import runpy
import sys
import tomllib

import numpy as np
import pytest

from engine import App, Transform, math3d
from engine.commands.new import new_project
from engine.content import Material, register_material
from engine.ecs.assets import assets_of_new_app
from engine.editor.level_editing import LevelEditing
from engine.editor.poses import angles_of
from engine.editor.thumbnails import SIDE
from engine.editor.workspace import Workspace
from engine.editor.writing import rewritten
from engine.errors import EngineError
from engine.levels import LevelPlugin, change_level
from engine.navigation import NavMesh
from engine.physics import Character
from engine.scene import Environment, Light
from tests.desktop import ROOT


def opened(project):
    return LevelEditing("isle/island.toml", assets_of_new_app([project / "assets"]), ())


@pytest.fixture
def level(project):
    level = opened(project)
    with level.shown.world.assets:
        yield level


def test_angles_give_the_rotation_back():
    for angles in [*np.random.default_rng(0).uniform(-3, 3, (50, 3)), (1, np.pi / 2, 0.5), (1, -np.pi / 2, 0.5)]:
        again = math3d.euler(*np.radians(angles_of(turn := math3d.euler(*angles))))
        assert abs(again @ turn) == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize("as_saved", [lambda text: text, lambda text: text.replace(b"\n", b"\r\n")])
def test_saving_writes_only_what_has_changed(project, as_saved):
    file = project / "assets/isle/island.toml"
    file.write_bytes(before := as_saved(file.read_bytes()))
    level = opened(project)
    level.set(["lamp"], ["Light", "intensity"], 5)
    level.place({"crate": Transform(np.array([4.5, 0, 0]), np.array([0, 0, 0, 1.0]), np.ones(3))})
    level.document.save()
    assert file.read_bytes() == before.replace(b"= 2", b"= 5").replace(b"[3, 0, 0]", b"[4.5, 0, 0]")


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_are_saved_as_they_are_shown_and_can_all_be_undone(project, level, seed):
    chance, first, steps = random.Random(seed), level.document.table, 25
    for _ in range(steps):
        level.selection = [path := chance.choice(list(level.shown.entities))]
        pose = Transform(np.array([chance.random(), 2, 3]), math3d.euler(chance.random()), np.full(3, 2.0))
        edits = [
            (level.duplicate,),
            (level.place, {path: pose}),
            (level.set, [path], ["Light", "radius"], chance.randint(1, 9)),
            (level.set, [path], ["Model", "tint"], chance.choice(["blue", None])),
            (level.reparent, chance.choice(["", *level.shown.entities])),
            (level.rename, path, "a new.name"),
            (level.remove_component, path, "Model"),
            (level.paste, level.copied()),
        ]
        edit, *arguments = chance.choice(edits)
        try:
            edit(*arguments)
        except EngineError as error:
            assert "under itself" in str(error) or "part of a prefab" in str(error)
        level.document.end_gesture()
        if chance.random() < 0.4:
            level.document.save()
    level.document.save()
    again = opened(project)
    assert again.document.table == level.document.table and again.shown.entities.keys() == level.shown.entities.keys()
    assert len(again.shown.world) == len(level.shown.world)
    for path in again.shown.entities:
        assert again.shown.pose(path).position == pytest.approx(level.shown.pose(path).position)
    assert level.document.file.read_text().startswith("# The island.")
    for _ in range(steps):
        level.document.undo()
    assert level.document.table == first and len(level.shown.entities) == 5


def test_a_new_parent_leaves_it_where_it_was(level):
    level.selection = ["crate"]
    level.reparent("hut")
    pose = level.shown.pose("hut/crate")
    assert [*pose.position, *pose.scale, abs(pose.rotation[3])] == pytest.approx([3, 0, 0, 1, 1, 1, 1])
    assert level.written("hut/crate", "Transform") == {"position": [0, 0, 4], "scale": [0.5, 0.5, 0.5]}


def test_a_wrong_value_is_refused_and_changes_nothing(level):
    with pytest.raises(EngineError, match="intensity"):
        level.set(["lamp"], ["Light", "intensity"], "bright")
    assert not level.document.is_unsaved and level.shown.world.get(level.shown.entities["lamp"], Light).intensity == 2


def test_what_another_names_cannot_be_deleted(level):
    level.set(["lamp"], ["ThirdPersonCamera", "target"], "crate")
    level.selection = ["crate"]
    with pytest.raises(EngineError, match="unknown node 'crate'"):
        level.delete()


def test_a_prefab_is_made_of_an_entity(project, level):
    level.make_prefab("crate")
    assert level.written("crate") == {"like": "crate", "Transform": {"position": [3, 0, 0]}}
    prefabs = tomllib.loads((project / "assets/isle/prefabs.toml").read_text())
    assert prefabs["crate"]["Model"] == {"mesh": "cube", "tint": "red"} and "house" in prefabs


def test_unsaved_work_is_there_at_the_next_start(project, level):
    level.set(["lamp"], ["Light", "intensity"], 5)
    level.document.end_gesture()
    again = opened(project)
    assert again.written("lamp", "Light", "intensity") == 5 and again.document.is_unsaved
    again.document.save()
    assert not list(project.rglob("*.unsaved"))


def test_a_change_from_outside_is_taken_up_or_asked_about(level):
    file, document = level.document.file, level.document
    file.write_text(file.read_text().replace("red", "green"))
    document.look_outside()
    assert level.written("crate", "Model", "tint") == "green" and not document.is_unsaved
    level.set(["lamp"], ["Light", "intensity"], 5)
    file.write_text(theirs := file.read_text().replace("green", "pink"))
    with pytest.raises(EngineError, match="changed outside"):
        document.save()
    assert file.read_text() == theirs
    document.settle(keep_mine=True)
    document.save()
    assert file.read_text() == theirs.replace("= 2", "= 5")


def test_the_pointer_selects_moves_and_drops_and_a_drag_is_undone_whole(desk):
    level = desk.level
    desk.click(desk.pixel_of((3, 0.3, 0)))
    assert level.selection == ["crate"]
    desk.drag(desk.pixel_of((3, 1.2, 0)), desk.pixel_of((3, 4.2, 0)))
    assert level.shown.pose("crate").position == pytest.approx((3, 3, 0), abs=0.15)
    desk.keys("lctrl", "z")
    assert not level.document.is_unsaved
    desk.keys("lctrl", "y")
    desk.keys("g")
    assert level.shown.pose("crate").position == pytest.approx((3, 0, 0), abs=1e-3)
    desk.drag(desk.pixel_of((-5, 0, 0)) - 25, desk.pixel_of((-5, 0, 0)) + 25)
    assert level.selection == ["hut"] and not desk.editor.message


def test_a_thing_that_is_dragged_in_stands_where_it_is_dropped(desk):
    desk.drag(desk.editor.browser.places["house"], desk.pixel_of((2, -0.5, 6)))
    assert desk.level.written("house", "like") == "house"
    assert desk.level.shown.pose("house").position == pytest.approx((2, 0.5, 6), abs=0.15)


def test_a_change_to_a_file_of_prefabs_shows_at_once(project, level):
    file = project / "assets/isle/prefabs.toml"
    file.write_text(file.read_text().replace("scale = 2", "scale = 3.5"))
    level.look_outside()
    assert level.shown.pose("hut").scale.tolist() == [3.5] * 3 and not level.document.is_unsaved


def test_a_new_key_leaves_its_line_evenly_spaced_with_its_comment(level):
    level.set(["floor"], ["Model", "tint"], "blue")
    level.document.save()
    assert '22] }, Model = { mesh = "cube", tint = "blue" } } # wide\n' in level.document.file.read_text()


def test_a_line_within_a_string_is_not_taken_for_an_entity():
    text = '[entities]\nsign.Text3D.text = """\na = {}\n"""\na = {}\n'
    new = {"entities": {"sign": {"Text3D": {"text": "a = {}\n"}}, "a": {"Light": True}}}
    assert tomllib.loads(rewritten(text, tomllib.loads(text), new)) == new


def test_baking_gives_the_mesh_that_the_game_makes(project, level):
    level.set(["floor", "crate"], ["CollisionMesh"], True)
    level.bake()
    level.document.save()
    app = App(headless=True, asset_folders=[project / "assets"])
    app.add(LevelPlugin())
    with app.world.assets:
        change_level(app.world, "isle/island.toml")
    shown, played = (world.resource(NavMesh) for world in (level.shown.world, app.world))
    assert np.array_equal(shown.outlines, played.outlines) and len(shown.find_path((1, -0.5, 0), (5, -0.5, 0))) > 2
    level.selection = ["crate"]
    level.delete()
    assert level.shown.world.find_resource(NavMesh) is None


def test_the_browser_draws_thumbnails_and_a_material_is_dropped_onto_a_model(desk):
    browser = desk.editor.browser
    register_material("tar for the editor", Material(unlit=True))
    browser.look_again()
    desk.frames(3)
    pixels = np.frombuffer(browser.thumbnails.get({"like": "house"}).read(), np.uint8).reshape(SIDE, SIDE, 3)
    assert pixels[SIDE // 2, SIDE // 2].min() > pixels[0, 0].max() + 30  # a white house on a dark ground
    desk.drag(desk.found("tar for the editor"), desk.pixel_of((3, 0.3, 0)))
    assert desk.level.written("crate", "MaterialOverride", "material") == "tar for the editor"


def test_what_is_hidden_in_the_game_can_be_clicked(desk):
    desk.level.set(["crate"], ["Hidden"], True)
    desk.click(desk.pixel_of((3, 0.3, 0)))
    desk.frames(2)  # in which the inspector shows it
    assert desk.level.selection == ["crate"] and desk.level.written("crate", "Hidden")


def test_a_lamp_that_is_hidden_in_the_game_lights_nothing(desk):
    dark = {"sun_intensity": 0, "ambient_sky": "black", "ambient_ground": "black"}
    desk.level.document.change(desk.level.document.table | {"environment": dark})
    desk.editor.view.has_work_light = False
    desk.level.add("glare", {"Light": {"intensity": 9.0, "radius": 30.0}}, np.array([6.0, 2.0, 6.0]))
    (lamp,), seen = desk.level.selection, []
    for is_hidden in (False, True):
        if is_hidden:
            desk.level.set([lamp], ["Hidden"], True)
        desk.frames()
        seen.append(max(desk.editor.host.read().getpixel(tuple(desk.pixel_of((7, -0.5, 7)).astype(int).tolist()))))
    assert seen[1] < seen[0] / 2 and desk.level.shown.world.get(desk.level.shown.entities[lamp], Light).intensity == 9


def test_the_work_light_shows_a_dark_level_and_leaves_its_sky_alone(desk):
    dark = {"sun_intensity": 0, "ambient_sky": "black", "ambient_ground": "black"}
    desk.level.document.change(desk.level.document.table | {"environment": dark})
    seen = []
    for desk.editor.view.has_work_light in (False, True):
        desk.frames()
        seen.append(min(desk.editor.host.read().getpixel(tuple(desk.pixel_of((7, -0.5, 7)).astype(int).tolist()))))
    assert seen[0] < 90 < 170 < seen[1] and desk.level.shown.world.resource(Environment).sun_intensity == 0


def test_the_guides_program_adds_lamps_to_the_open_level(tmp_path, monkeypatch):
    new_project(tmp_path / "isle")
    level = opened(tmp_path / "isle")
    (program,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/editor.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "lamps.py").write_text(program)
    monkeypatch.chdir(tmp_path)
    runpy.run_path("lamps.py")
    with level.shown.world.assets:
        level.look_outside()
    assert level.shown.pose("lamp_2").position.tolist() == [9, 1, 0]


def test_a_new_level_has_the_last_ones_prefabs_and_is_played_from_its_start(tmp_path, monkeypatch):
    new_project(tmp_path / "isle", "first-person")
    monkeypatch.syspath_prepend(tmp_path / "isle")
    workspace = Workspace(runpy.run_path(str(tmp_path / "isle/game.py"))["Gems"](), "game", None)
    del sys.modules["hero"]
    with workspace.app.runner.assets:
        workspace.open("isle/island.toml")
        workspace.new_level("cove")
        workspace.level.insert("gem", {"like": "gem"})
        workspace.level.set(["start"], ["Transform", "position"], [7, 20, 3])
        workspace.play()
        workspace.playing.step({})
    world = workspace.world
    assert world.get(world.first(Character), Transform).position == pytest.approx((7, 20, 3), abs=0.01)
    assert world.resource(Environment).hour == 15


def test_a_prefab_goes_into_the_levels_own_file_of_them_though_that_is_empty(project):
    (file := project / "assets/things.toml").write_text("# None yet.\n")
    (project / "assets/isle/island.toml").write_text('prefabs = ["things.toml"]\n[entities]\nlamp.Light = true\n')
    (level := opened(project)).make_prefab("lamp")
    assert level.written("lamp") == {"like": "lamp"}
    assert tomllib.loads(file.read_text()) == {"lamp": {"Light": True}}
