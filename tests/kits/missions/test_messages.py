import pytest

from engine.kits.missions import draw_announcement, draw_radio
from engine.ui import Box

PLACE = Box(20, 30, 280, 36)


def shown(canvas):
    return [text for text, _ in canvas.texts]


@pytest.mark.parametrize("draw", [draw_announcement, draw_radio])
@pytest.mark.parametrize(("age", "shows"), [(-1, False), (0, True), (1.9, True), (2, False), (float("inf"), False)])
def test_a_line_shows_for_its_seconds_and_leaves_the_canvas_as_it_was(canvas, draw, age, shows):
    canvas.opacity = 0.8
    draw(canvas, PLACE, "Go", age, seconds=2)
    assert ("Go" in shown(canvas), canvas.opacity) == (shows, 0.8)


@pytest.mark.parametrize("draw", [draw_announcement, draw_radio])
def test_no_words_draw_nothing(canvas, draw):
    draw(canvas, PLACE, "", 0)
    assert not shown(canvas)


@pytest.mark.parametrize(
    ("line", "texts"), [("Juno: Range: 300", ["JUNO", "Range: 300"]), ("Come in", ["RADIO", "Come in"])]
)
def test_the_radio_names_its_speaker(canvas, line, texts):
    draw_radio(canvas, PLACE, line, 1)
    assert shown(canvas) == texts
