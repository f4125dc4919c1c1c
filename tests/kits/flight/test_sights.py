import numpy as np
import pytest

from engine import Camera
from engine.input.bindings import Binding
from engine.input.controls import Controls
from engine.kits.flight import sights
from engine.render.view import View
from engine.ui import Box, Canvas, widgets


@pytest.fixture
def canvas():
    """It looks along -Z, and a place as far aside as ahead is 360 units from the middle."""
    canvas = Canvas()
    canvas.begin((1280, 720), [View(Camera(90), np.zeros(3), np.array([0, 0, 0, 1.0]), (0, 0, 1280, 720), 0, 1)])
    return canvas


def centres(canvas):
    return np.concatenate([np.zeros((0, 2)), *(quads[..., :2].mean(axis=1) for _, _, quads in canvas.finish())])


def test_the_crosshair_surrounds_its_place(canvas):
    sights.crosshair(canvas, (50, 0, -100))
    assert centres(canvas).mean(axis=0) == pytest.approx((820, 360))


def test_the_lead_marker_is_where_shot_and_target_meet_unless_that_is_behind(canvas):
    sights.lead_marker(canvas, (0, 0, 0), (0, 0, 400), (0, 300, 0), 500)
    assert not len(centres(canvas))
    sights.lead_marker(canvas, (0, 0, 0), (0, 0, -400), (0, 300, 0), 500)
    assert centres(canvas)[:4].mean(axis=0) == pytest.approx((640, 360 - 360 * 3 / 4))


def test_a_blip_stands_over_its_place_on_the_disc_and_far_ones_are_pinned(canvas):
    sights.stalks(canvas, (200, 200), 100, [(0.5, 0, 0), (0, 0, -9), (0, 0.5, 0), (0, -0.5, 0.5)], "red")
    rise = 50 * np.cos(np.pi / 6)
    assert centres(canvas)[4:] == pytest.approx(
        np.array([(250, 200), (200, 150), (200, 200 - rise), (200, 225 + rise)])
    )


def test_a_hologram_draws_a_cubes_twelve_edges_and_no_diagonals(canvas):
    sights.hologram(canvas, (100, 100), 3**0.5 * 10, "cube", (0, 0, 0, 1))
    middles = np.abs(centres(canvas) - 100).round(2)
    assert sorted(middles.tolist()) == [[0, 10]] * 4 + [[10, 0]] * 4 + [[10, 10]] * 4


def test_markers_keep_within_the_room_that_they_are_given(canvas):
    places = [(50, 0, -100), (-100, 0, -100), (-500, 0, 100)]  # in the clear, covered, and behind
    _, seen = widgets.markers(canvas, places, "red", within=Box(500, 0, 780, 720))
    assert seen.tolist() == [True, False, False] and centres(canvas)[:, 0].min() > 500


@pytest.mark.parametrize(
    ("actions", "caps"), [("l r", ["L-stick ←→"]), ("l r u d", ["L-stick"]), ("l a", ["L-stick ←", "A"])]
)
def test_the_ways_of_one_stick_share_a_key_cap(canvas, actions, caps):
    inputs = {"l": "leftx-", "r": "leftx+", "u": "lefty+", "d": "lefty-", "a": "a"}
    canvas.controls = Controls({action: Binding(inputs=[f"pad:{name}"]) for action, name in inputs.items()})
    widgets.hints(canvas, [(actions, "Go")], (100, 100))
    assert [text for text, _ in canvas.texts] == [*caps, "Go"]
