import numpy as np

from engine.ui import Box, Canvas

WIDE, SMALL = (1280, 720), (640, 360)


def picture(canvas):
    canvas.text("Hull", canvas.area.at("bottom right"))
    canvas.polygon([(0, 0), (600, 0), (0, 400)], "red")
    canvas.rect(Box(4, 4, 30, 30))


def quads(canvas):
    return np.concatenate([run for _, _, run in canvas.finish()])


def test_a_cached_drawing_equals_a_fresh_one_and_is_redone_only_when_it_must_be():
    canvas, fresh, calls = Canvas(), Canvas(), []
    for key, size, total in (("a", WIDE, 1), ("a", WIDE, 1), ("b", WIDE, 2), ("b", SMALL, 3), ("a", WIDE, 4)):
        for each in (canvas, fresh):
            each.begin(size)
            each.circle((5, 5), 3)
        canvas.cached(key, lambda: calls.append(picture(canvas)))
        picture(fresh)
        assert np.array_equal(quads(canvas), quads(fresh)) and canvas.texts == fresh.texts
        assert len(calls) == total
