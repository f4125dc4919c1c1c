import numpy as np
import pytest

from engine import App
from engine.scene import Environment
from engine.ui import Box, Canvas, Slot, widgets


def ink(draw, size=(960, 720)):
    """How much of each pixel `draw(canvas)` covers in white."""
    app = App(size=size, headless=True, quality="low", max_entities=8)
    app.world.set_resource(Environment(zenith="black", horizon="black", nadir="black"))
    app.hud = lambda canvas, world: draw(canvas)
    return np.asarray(app.screenshot())[..., 0] / 255


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (lambda c: c.rect(Box(10, 10, 50, 20), "white"), 1000),
        (lambda c: c.rect(Box(10, 10, 400, 200), "white"), 80_000),
        (lambda c: c.rect(Box(10, 10, 50, 20), "white", outline=2), 1000 - 46 * 16),
        (lambda c: c.circle((99, 99), 40, "white"), np.pi * 1600),
        (lambda c: c.arc((99, 99), 40, 0, np.pi / 2, "white", 10), np.pi * (1600 - 900) / 4),
        (lambda c: c.line((10, 10), (70, 90), "white", 4), 400 + 4 * np.pi),
        (lambda c: c.lines([(10, 10), (99, 9)], [(70, 90), (99, 9)], "white", [4, 20]), 400 + 104 * np.pi),
        (lambda c: c.polygon([(0, 0), (40, 0), (40, 20), (20, 20), (20, 40), (0, 40)], "white"), 1200),
        (lambda c: c.gradient(Box(0, 0, 100, 100), "white", "black"), 5000),
        (lambda c: widgets.bar(c, Box(0, 0, 200, 20), 0.25, "white"), 1000 + 3000 * 0.2),
    ],
)
def test_shapes_cover_their_area(draw, area):
    assert ink(draw).sum() == pytest.approx(area, rel=0.02)


@pytest.mark.parametrize(("size", "scale"), [((1280, 720), 1), ((800, 600), 5 / 6), ((2560, 1080), 1.5)])
def test_anchored_text_keeps_its_margin_and_scales_with_the_window(size, scale):
    pixels = ink(lambda c: c.text("HH", c.area.at("bottom right"), 60, "white", "bottom right"), size)
    rows, columns = np.nonzero(pixels > 0.5)
    assert (size[1] - rows.max(), np.ptp(rows)) == pytest.approx((24 * scale, 40 * scale), abs=2.5)
    assert size[0] - columns.max() == pytest.approx(29 * scale, abs=3)


def test_text_keeps_within_its_width():
    words = "Some words that will not fit on one line. " * 4
    pixels = ink(lambda c: (c.text(words, (0, 20), width=200), c.paragraph(words, Box(0, 50, 200, 400))))
    rows, columns = np.nonzero(pixels)
    assert 180 < columns.max() <= 202 and rows.max() > 150


def test_a_polygon_with_no_corners_draws_nothing():
    (canvas := Canvas()).polygon([], "white")
    assert canvas.finish() == []


@pytest.mark.parametrize(("seconds", "text"), [(67.25, "1:07.25"), (-1.5, "-0:01.50"), (-0.001, "0:00.00")])
def test_a_time_is_written_with_its_sign(seconds, text):
    assert widgets.clock(seconds) == text


def test_an_empty_slot_is_labelled_in_the_players_language():
    canvas, slot = Canvas(), Slot("Helmet")
    canvas.translated = {"Helmet": "Casque"}.get
    slot.place(canvas, Box(0, 0, 100, 100))
    slot.draw(canvas, focused=False, hovered=False)
    assert [text for text, _ in canvas.texts] == ["Casque"]
