import itertools

import pytest

from engine.kits.combat import Health
from engine.kits.missions import HealthBar, ObjectiveStatus, draw_objectives
from engine.ui import Box

PLACE = Box(20, 30, 200, 0)


@pytest.mark.parametrize("text_size", [1.0, 1.5])
def test_every_word_lies_on_the_plate_and_on_no_other(canvas, text_size):
    canvas.text_size = text_size
    canvas.begin((960, 720))
    objectives = [
        ObjectiveStatus("Bring two freighters to the jump point", progress="1 of 2", clock="1:05"),
        ObjectiveStatus("Stay alive", "met"),
    ]
    bars = [HealthBar("Mule", 0.5, "cyan"), HealthBar("Ox", 0.1, "cyan", is_alarmed=True)]
    plate = draw_objectives(canvas, PLACE, objectives, bars, title="Convoy")
    assert plate[:3] == PLACE[:3]
    assert {"CONVOY", "1 of 2", "1:05", "Stay alive", "Mule", "Ox !"} <= {text for text, _ in canvas.texts}
    boxes = [box for _, box in canvas.texts]
    assert all(box.overlap(plate) == pytest.approx(box) for box in boxes)
    assert not any(a.overlap(b).w and a.overlap(b).h for a, b in itertools.combinations(boxes, 2))


def test_the_plate_follows_its_objectives_from_frame_to_frame_and_leaves_a_footer(canvas):
    plain = draw_objectives(canvas, PLACE, [ObjectiveStatus("Sweep", progress="3 left")])
    canvas.begin((960, 720))
    with_footer = draw_objectives(canvas, PLACE, [ObjectiveStatus("Sweep", progress="2 left")], footer=28)
    assert [text for text, _ in canvas.texts] == ["Sweep", "2 left"]
    assert with_footer.h == pytest.approx(plain.h + 28)


def test_a_bar_shows_a_hull_to_the_nearest_hundredth():
    assert HealthBar.of("Mule", Health(hull=100, max_hull=300), "cyan") == HealthBar("Mule", 0.33, "cyan")
