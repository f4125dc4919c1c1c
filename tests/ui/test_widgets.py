"""Text entry, scrolling, grids, tabs, slots, tooltips, rich text and skins, as a player works them."""

import numpy as np
import pytest
from PIL import Image

from engine import App, Camera, EngineError, Transform
from engine.content import register_image
from engine.ui import (
    Box,
    Button,
    Grid,
    NineSlice,
    Panel,
    Picture,
    RichText,
    Row,
    Scroll,
    Slot,
    Tabs,
    Text,
    TextField,
    Theme,
    escaped,
    widgets,
)


class Desk:
    def __init__(self):
        self.app = App(size=(960, 720), headless=True, quality="low")

    def show(self, *children, **more):
        self.app.ui.panels[:] = [panel := Panel(*children, **more)]
        self.app.ui.widgets()
        return panel

    def press(self, *chords):
        for chord in chords:
            names = chord.split(" & ")
            for name, value in [*((name, 1) for name in names), *((name, 0) for name in names)]:
                self.app.feed(name, value)
        self.app.ui.widgets()

    def point(self, place):
        self.app.point(place[0] / 960, place[1] / 720)

    def drag(self, start, end):
        self.point(start)
        self.app.feed("mouse:left", 1)
        self.point(end)
        self.app.feed("mouse:left", 0)
        self.app.ui.widgets()

    def click(self, place):
        self.drag(place, place)

    def texts(self):
        self.app.render()
        return dict(self.app.canvas.texts)


@pytest.fixture
def desk():
    return Desk()


@pytest.mark.parametrize(
    ("chords", "expected"),
    [
        (["backspace"], "one two e\u0301X"),
        (["left", "backspace"], "one two X🇫🇷"),
        (["home", "delete", "right"], "nXe two e\u0301🇫🇷"),
        (["lshift & left", "lshift & left"], "one two X"),
        (["lctrl & left", "lctrl & backspace"], "one Xe\u0301🇫🇷"),
        (["home", "lctrl & lshift & right", "lctrl & x", "end", "lctrl & v"], " two e\u0301🇫🇷oneX"),
        (["lctrl & a", "lctrl & c", "left", "lctrl & v"], "one two e\u0301🇫🇷Xone two e\u0301🇫🇷"),
        (["lctrl & a"], "X"),
    ],
)
def test_a_field_edits_by_whole_letters_with_a_selection_and_the_clipboard(desk, chords, expected):
    desk.show(field := TextField("", "one two e\u0301🇫🇷"))
    desk.app.ui.step_focus()
    desk.press(*chords)
    desk.app.type("X")
    assert field.value == expected


def test_a_paste_is_one_line_and_no_longer_than_there_is_room_for(desk):
    desk.show(field := TextField("", "ab", longest=7))
    desk.app.ui.step_focus()
    desk.app.clipboard = "1\r\n2\x00e\u0301" + "3" * 10**6
    desk.press("left", "lctrl & v")
    assert field.value == "a1 2e\u03013b"


def test_the_mouse_puts_the_caret_and_selects(desk):
    desk.show(field := TextField("", "mmmmmm"))
    start, y = field.box.at("left", 12)
    letter = desk.app.canvas.measure("m", 18, "regular")
    desk.drag((start + 1.2 * letter, y), (start + 3.8 * letter, y))
    desk.app.type("X")
    assert field.value == "mXmm"


@pytest.mark.parametrize("text_size", [1.0, 1.5])
def test_a_tall_panel_scrolls_to_the_focus_and_draws_nothing_outside_itself(desk, text_size):
    desk.app.comfort.text_size = text_size
    blank = np.asarray(desk.app.screenshot())
    panel = desk.show(*(buttons := [Button(str(n), print) for n in range(30)]))
    desk.app.ui.step_focus()
    for button in buttons[1:] + buttons[-2::-1]:
        desk.press("pad:down" if button.box.y > desk.app.ui.focus.box.y else "pad:up")
        assert desk.app.ui.focus is button and button.shown_box == pytest.approx(button.box)
    rows = np.flatnonzero((np.asarray(desk.app.screenshot()) != blank).any(axis=(1, 2)))
    assert (rows[0], rows[-1]) == pytest.approx((panel.box.y, panel.box.y + panel.box.h), abs=2)


def test_the_wheel_and_the_bar_scroll_and_what_is_out_of_view_cannot_be_clicked(desk):
    heard = []
    inner = Scroll(*(Button(str(n), lambda n=n: heard.append(n)) for n in range(9)), height=100)
    desk.show(inner, Text("under\n" * 8))
    desk.click(inner.children[3].box.at())
    desk.point(inner.box.at())
    desk.press("mouse:wheel-")
    desk.click(inner.box.at("top", dy=10))
    desk.drag(inner.rail.at(), inner.rail.at("bottom", dy=50))
    desk.click(inner.box.at("bottom", dy=-10))
    assert heard == [1, 8]


@pytest.mark.parametrize("disabled", range(4))
def test_nothing_within_what_is_disabled_can_be_used(desk, disabled):
    heard = []
    row = Row(button := Button("Buy", lambda: heard.append(1)))
    [button, row, desk.show(row), Text("")][disabled].enabled = False
    desk.click(button.box.at())
    desk.app.ui.step_focus()
    desk.press("enter")
    assert heard == ([1, 1] if disabled == 3 else [])


@pytest.mark.parametrize("device", ["mouse", "keys", "pad"])
def test_a_thing_is_moved_from_slot_to_slot_and_used(desk, device):
    heard = []

    def slot(n):
        return Slot("", lambda: heard.append(n), icon="disc", payload=n, dropped=lambda one: heard.append((one, n)))

    desk.show(Grid(*(slots := list(map(slot, range(6)))), columns=3))
    assert slots[4].box == pytest.approx((slots[1].box.x, slots[3].box.y, slots[0].box.w, slots[0].box.w))
    if device == "mouse":
        desk.drag(slots[0].box.at(), (5, 5))
        desk.drag(slots[0].box.at(), slots[4].box.at())
        desk.click(slots[4].box.at())
    else:
        desk.app.ui.step_focus()
        keys = ["space", "escape", "space", "right", "down", "space", "enter"]
        desk.press(
            *(keys if device == "keys" else [f"pad:{name}" for name in ["x", "b", "x", "right", "down", "a", "a"]])
        )
    assert heard == [(0, 4), 4]


def test_tabs_show_one_page(desk):
    desk.show(Tabs({"Pack": Text("rope"), "Map": Picture("disc", height=50)}))
    assert "rope" in desk.texts()
    desk.app.ui.step_focus()
    desk.press("right", "enter")
    assert "rope" not in desk.texts()


def test_a_tooltip_waits_and_stays_in_the_window(desk):
    desk.show(button := Button("", print, icon="star", tooltip="Sell it"), anchor="bottom right", width=60)
    desk.point(button.box.at())
    assert "Sell it" not in desk.texts()
    desk.app.step(30)
    box = desk.texts()["Sell it"]
    assert box.x + box.w < 960 and box.y + box.h < 720 and not box.overlap(button.box).h


def test_rich_text_wraps_and_shows_a_players_brackets_as_they_are(desk):
    typed = "[b]no[/b]"
    desk.show(text := RichText(f"a [B]bo[/b]ld [x] [color=accent]{escaped(typed)}[/color] " + "word " * 20))
    texts = desk.texts()
    assert list(texts)[:4] == ["a ", "bo", "ld [x] ", typed]
    boxes = [box for words, box in desk.app.canvas.texts]
    assert max(box.x + box.w for box in boxes) <= text.box.x + text.box.w + 5
    assert text.box.h > 40 and max(box.y + box.h for box in boxes) <= text.box.y + text.box.h
    with pytest.raises(EngineError, match="glod"):
        desk.show(RichText("[color=glod]x"))


@pytest.mark.parametrize(("words", "size", "width"), [(60, 20, 400), (20, 40, 400), (20, 20, 150)])
def test_rich_text_is_laid_out_again_for_new_words_a_new_size_or_a_new_width(desk, words, size, width):
    canvas, text = desk.app.canvas, RichText("[b]word[/b] " * 20, size=20)
    before = text.height(canvas, 400)
    text.label, text.size = "[b]word[/b] " * words, size
    assert text.height(canvas, width) == RichText(text.label, size=size).height(canvas, width) > before


def test_a_skins_corners_keep_their_size(desk):
    picture = Image.new("RGB", (30, 30), "red")
    picture.paste("blue", (10, 10, 20, 20))
    desk.app.canvas.theme = Theme(panel_skin=NineSlice(register_image("frame", picture), 10, pixelated=True))
    desk.app.hud = lambda canvas, world: widgets.panel(canvas, Box(100, 100, 400, 200))
    blue = np.argwhere((np.asarray(desk.app.screenshot()) == (0, 0, 255)).all(axis=2))
    assert (blue.min(axis=0).tolist(), blue.max(axis=0).tolist()) == ([110, 110], [289, 489])


def test_bars_show_over_what_is_in_view(desk):
    desk.app.world.spawn(Transform((0, 0, 5)), Camera())
    desk.app.hud = lambda canvas, _: widgets.bars_over(canvas, [(0, 0, 0), (1, 0, 9)], [0.5, 1], "red", width=100)
    red = np.argwhere((np.asarray(desk.app.screenshot()) == (255, 0, 0)).all(axis=2))
    assert (*red.min(axis=0), *red.max(axis=0)) == pytest.approx((358, 428, 361, 481), abs=1.5)
