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


def test_frames_that_take_turns_each_repeat_their_own_drawing():
    canvas, calls = Canvas(), []
    owners = [Canvas(), Canvas()]
    for number in (0, 1, 0, 1):
        canvas.begin(WIDE, whose=owners[number])
        canvas.cached("key", lambda number=number: calls.append(canvas.text(str(number), (0, 0))))
        assert [text for text, _ in canvas.texts] == [str(number)]
    assert len(calls) == 2


def test_what_is_cached_within_a_drawing_outlasts_a_change_of_that():
    canvas, calls = Canvas(), []
    for key in "aaab":
        canvas.begin(WIDE)
        canvas.cached(key, lambda: canvas.cached("within", lambda: calls.append(picture(canvas))))
        assert len(calls) == 1 and len(quads(canvas)) > 4
