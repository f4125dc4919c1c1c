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


def test_no_letter_is_lost_in_the_frame_in_which_the_atlas_fills_up():
    canvas, atlases = Canvas(), set()
    for size in range(380, 400, 4):
        canvas.begin((960, 720))
        canvas.cached("first", lambda: canvas.text("HP", (0, 0), 200, shadow=False))
        canvas.text("ABCDEFGHJKMNOQRW", (0, 0), size, shadow=False)
        runs = canvas.finish()
        atlases.add(len(runs))
        assert sum(len(run) for _, _, run in runs) == 18
        for image, _, run in runs:
            assert all(image.crop((*quad[0, 2:4], *quad[3, 2:4])).getchannel("A").getbbox() for quad in run)
    assert atlases == {1, 2}
