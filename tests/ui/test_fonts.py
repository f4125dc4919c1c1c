"""Other scripts, in Debian's fonts, which `./dev test` installs."""

import unicodedata
from pathlib import Path

import numpy as np
import pytest

from engine import App, EngineError
from engine.content.fonts import fonts, shape
from engine.ui import Canvas, Theme

FOLDER = Path("/usr/share/fonts/truetype")
FONTS = tuple(
    str(FOLDER / name) for name in ("dejavu/DejaVuSans.ttf", "wqy/wqy-microhei.ttc", "noto/NotoColorEmoji.ttf")
)
pytestmark = pytest.mark.skipif(not all(Path(name).exists() for name in FONTS), reason="it needs Debian's fonts")


def numbers(text):
    return [glyph.number for glyph in shape(text, FONTS)[0]]


def test_arabic_is_joined_and_runs_from_the_right_with_numbers_from_the_left():
    forms = ["TEH FINAL", "YEH MEDIAL", "BEH INITIAL"]  # Unicode has a letter for each joined form
    seen = "12 " + "".join(unicodedata.lookup(f"ARABIC LETTER {form} FORM") for form in forms)
    assert numbers("بيت 12") == [fonts(FONTS[0]).get_nominal_glyph(ord(letter)) for letter in seen]


def test_a_family_is_one_emoji():
    assert len(numbers("👨\u200d👩\u200d👧")) == 1


def test_japanese_wraps_between_letters_but_never_before_a_stop():
    canvas, text = Canvas(), "これはペンです。それは本です、あれは「山」です。"
    canvas.theme = Theme(fallback_fonts=FONTS)
    for width in range(60, 200, 9):
        lines = canvas.wrap(text, width, 18)
        assert "".join(lines) == text and max(canvas.measure(line, 18, "regular") for line in lines) <= width
        assert not any(line[0] in "。、」" or line[-1] == "「" for line in lines)


def test_an_emoji_keeps_its_colours_and_letters_take_the_texts():
    app = App(size=(320, 240), headless=True, quality="low")
    app.canvas.theme = Theme(font=FONTS[0], fallback_fonts=FONTS[1:])

    def hud(canvas, world):
        canvas.rect(canvas.window, "black")
        canvas.text("🍅山", canvas.window.at(), 200, "blue", "center")

    app.hud = hud
    app.render()
    pixels = np.asarray(app.screenshot())
    assert (
        (pixels[:, :155, 0] > 200).sum() > 500
        and (pixels[:, 175:, 2] > 200).sum() > 200
        and not pixels[:, 175:, 0].any()
    )


def test_a_letter_that_no_font_has_warns_and_a_broken_font_is_refused(tmp_path):
    with pytest.warns(UserWarning, match="no font has '鱻'"):
        Canvas().measure("鱻")
    (tmp_path / "own.ttf").write_bytes(Path(FONTS[0]).read_bytes()[:300])
    with pytest.raises(EngineError, match=r"own\.ttf"):
        Canvas().measure("a", face=str(tmp_path / "own.ttf"))
