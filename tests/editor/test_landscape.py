import numpy as np
import pytest
from PIL import Image

from engine import App, EngineError
from engine.collision import raycast
from engine.content import load_mesh, meshes
from engine.editor.brushes import GroundBrush
from engine.editor.landscape import Surface, add_scatter, add_terrain
from engine.levels import LevelPlugin, change_level
from engine.scene import Scattering, scattered
from tests.editor.test_building import opened

GROUND = "isle/island-ground.terrain"


@pytest.fixture
def level(project):
    level = opened(project)
    with level.shown.world.assets:
        add_terrain(level)
        level.document.end_gesture()
        yield level


def dab(level, kind, x, z, /, seconds=1.0, **more):
    Surface(level, GroundBrush(kind, radius=6, strength=1, layer=2)).dab(np.array([x, 0.0, z]), seconds, **more)
    level.document.end_gesture()


def heights(*places):
    return [float(meshes(GROUND).height_at(x, z)) for x, z in places]


def test_a_hill_is_raised_saved_and_solid_in_the_game(project, level):
    dab(level, "Raise", 30, -20)
    assert heights((30, -20), (33, -20), (37, -20), (-20, 30)) == pytest.approx([6, 3, 0, 0], abs=2e-3)
    level.document.save()
    app = App(headless=True, asset_folders=[project / "assets"])
    app.add(LevelPlugin())
    with app.world.assets:
        change_level(app.world, "isle/island.toml")
        assert raycast(app.world, (33, 50, -20), (0, -1, 0), 99).point[1] == pytest.approx(3, abs=2e-3)
        assert np.array_equal(load_mesh(GROUND).heights, meshes(GROUND, level.shown.world.assets).heights)


def test_strokes_are_undone_in_turn_with_other_changes_and_past_a_save(level):
    dab(level, "Raise", 0, 0)
    level.set(["lamp"], ["Light", "intensity"], 5)
    level.document.end_gesture()
    dab(level, "Flatten", 0, 0, level=2.0)
    level.document.save()
    seen = []
    for _ in range(3):
        seen.append((round(heights((0, 0))[0], 2), level.written("lamp", "Light", "intensity")))
        level.document.undo()
    assert seen == [(2, 5), (6, 5), (6, 2)] and heights((0, 0)) == pytest.approx([0], abs=1e-3)
    assert level.document.is_unsaved


def test_what_stands_on_the_ground_rises_with_it_and_the_rest_stays(level):
    level.insert("start", {"Transform": {"position": [0, 0, 3]}})
    level.document.end_gesture()
    dab(level, "Raise", 0, 0)
    rises = [level.shown.pose(path).position[1] for path in ("start", "crate", "lamp", "floor")]
    assert rises == pytest.approx([3, 3, 4, -1], abs=2e-3)
    level.document.undo()
    assert level.shown.pose("start").position[1] == 0


def test_smoothing_gives_the_mean_of_the_neighbours(level):
    dab(level, "Raise", 0, 0)
    mean = np.mean(heights((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)))
    dab(level, "Smooth", 0, 0)
    assert heights((0, 0)) == pytest.approx([mean], abs=2e-3)


def test_paint_lays_one_layer_where_the_brush_is(project, level):
    dab(level, "Paint", 32, -32)
    level.document.save()
    paint = Image.open(project / "assets/isle/island-ground-paint.png")
    assert [paint.getpixel(place) for place in ((192, 64), (64, 192))] == [(0, 255, 0), (0, 0, 0)]


def test_a_scatter_stands_only_where_it_is_painted(level):
    add_scatter(level, "cone")
    scatter = level.shown.world.get(level.shown.entities["cone"], Scattering)
    assert len(scattered(scatter).positions) == 0
    dab(level, "Strew", 20, 10)
    away = np.hypot(*(scattered(scatter).positions[:, ::2] - (20, 10)).T)
    assert len(away) > 10 and away.max() < 6.5
    dab(level, "Strew", 20, 10, is_reversed=True)
    assert (np.hypot(*(scattered(scatter).positions[:, ::2] - (20, 10)).T) > 2.5).all()


def test_unsaved_strokes_are_there_at_the_next_start(project, level):
    dab(level, "Raise", 0, 0)
    again = opened(project)
    with again.shown.world.assets:
        assert again.document.is_unsaved and heights((0, 0)) == pytest.approx([6], abs=2e-3)


@pytest.mark.parametrize(("keep_mine", "height"), [(True, 6), (False, -16)])
def test_a_height_map_that_changes_outside_is_asked_about(project, level, keep_mine, height):
    dab(level, "Raise", 0, 0)
    Image.new("L", (129, 129)).save(file := project / "assets/isle/island-ground-heights.png")
    with pytest.raises(EngineError, match="changed outside"):
        level.document.save()
    with Image.open(file) as theirs:
        assert theirs.mode == "L"
    level.document.settle(keep_mine=keep_mine)
    level.document.save()
    assert load_mesh(GROUND).height_at(0, 0) == pytest.approx(height, abs=2e-3) == heights((0, 0))[0]


def test_a_ray_meets_the_ground_on_the_near_side_of_a_hill(level):
    dab(level, "Raise", 0, 0)
    surface = Surface(level, GroundBrush())
    assert surface.place_under(np.array([-50.0, 3, 0]), np.array([1.0, 0, 0])) == pytest.approx((-3, 3, 0), abs=0.01)
    assert surface.place_under(np.array([-50.0, 7, 0]), np.array([1.0, 0, 0])) is None


def test_a_terrain_is_dragged_in_and_raised_with_the_pointer(desk):
    desk.drag(desk.found("terrain"), desk.pixel_of((0, 0, 5)))
    desk.keys("b")
    desk.hold(desk.pixel_of((6, 0, 5)), 10)
    with desk.editor.app.runner.assets:
        assert heights((6, 5), (-6, 5)) == pytest.approx([0.5, 0], abs=0.06) and not desk.editor.message
        desk.keys("lctrl", "z")
        assert heights((6, 5)) == pytest.approx([0], abs=1e-3)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("cliff_slope = 400", "0 to 90"),
        ("lowest = 99", "above lowest"),
        ("version = 2", "version"),
        ('paint = "none.png"', "none.png: no such file"),
    ],
)
def test_a_mistake_in_a_terrain_file_is_named(tmp_path, line, problem):
    Image.new("L", (4, 4)).save(tmp_path / "h.png")
    (tmp_path / "a.terrain").write_text(f"heights = '{tmp_path / 'h.png'}'\n{line}\n")
    with pytest.raises(EngineError, match=f"a.terrain.*{problem}"):
        load_mesh(tmp_path / "a.terrain")
