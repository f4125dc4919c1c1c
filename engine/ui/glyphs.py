"""Letters, drawn at their size in pixels into one picture. Pillow hints plain text; all other text is shaped."""

import functools
import itertools
import string
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.content.fonts import Fonts, face_file, is_simple, picture_of, shape
from engine.kernel import Array

_SMALL = 40  # pixels; up to here all digits are drawn together, so that a changing number costs no upload
_SIDE = 2048
_CLEAR = (255, 255, 255, 0)
MAX_PIXELS = 400
CAP_HEIGHT = 0.66  # as a share of the size


@functools.lru_cache(128)
def _font(face: str, pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(face_file(face)), pixels, layout_engine=ImageFont.Layout.BASIC)


@functools.lru_cache(1 << 14)
def _advance(face: str, pair: str) -> float:
    """From a letter to the next, with kerning, as a share of the size. Measured large, so it is not hinted."""
    font = _font(face, 1000)
    return (font.getlength(pair) - font.getlength(pair[1:])) / 1000


@functools.lru_cache(4096)
def pen_positions(text: str, face: str, spacing: float) -> tuple[float, ...]:
    """Where each letter starts and where the last ends, for a size of 1."""
    steps = [_advance(face, text[n : n + 2]) + spacing * (n + 1 < len(text)) for n in range(len(text))]
    return tuple(itertools.accumulate(steps, initial=0.0))


@functools.lru_cache(4096)
def width_of(text: str, fonts: Fonts, spacing: float) -> float:
    """For a size of 1."""
    return pen_positions(text, fonts[0], spacing)[-1] if is_simple(text, fonts[0]) else shape(text, fonts, spacing)[1]


class Atlas:
    def __init__(self) -> None:
        self.full = False  # then a letter has been left out, and a new one is needed
        self._ink = Image.new("RGBA", (_SIDE, 1), _CLEAR)  # which grows downward
        self._glyphs: dict[tuple[Any, ...], tuple[int, ...]] = {}
        self._lines: dict[tuple[str, Fonts, int, float], Array] = {}
        self._x = self._y = self._shelf = 1
        self._image: Image.Image | None = None

    @property
    def image(self) -> Image.Image:
        """The used part. It is a new object after each change, which is how the GPU knows to reload it."""
        if self._image is None:
            self._image = self._ink.crop((0, 0, _SIDE, min(self._y + self._shelf, _SIDE)))
        return self._image

    def line(self, text: str, fonts: Fonts, pixels: int, spacing: float) -> Array:
        """For each letter that shows, a row as `_put` gives it, with its corner from the start of the baseline."""
        key = text, fonts, pixels, spacing
        if key not in self._lines:
            if len(self._lines) > 2000:
                self._lines.clear()
            self._lines[key] = (self._plain if is_simple(text, fonts[0]) else self._shaped)(*key)
        return self._lines[key]

    def _plain(self, text: str, fonts: Fonts, pixels: int, spacing: float) -> Array:
        face = fonts[0]
        if pixels <= _SMALL and (face, pixels, "9") not in self._glyphs and any(map(str.isdigit, text)):
            for letter in string.digits:
                self._letter(face, pixels, letter)
        glyphs = zip(pen_positions(text, face, spacing), (self._letter(face, pixels, letter) for letter in text))
        rows = [(glyph[0] + round(pen * pixels), *glyph[1:]) for pen, glyph in glyphs if glyph[4]]
        return np.array(rows, np.float64).reshape(-1, 7)

    def _shaped(self, text: str, fonts: Fonts, pixels: int, spacing: float) -> Array:
        glyphs = shape(text, fonts, spacing)[0]
        for font, number, _, _ in glyphs:
            if (font, pixels, number) not in self._glyphs:
                self._glyphs[font, pixels, number] = self._put(picture_of(font, number, pixels))
        table = np.array([self._glyphs[one.font, pixels, one.number] for one in glyphs], np.float64).reshape(-1, 7)
        table[:, :2] += np.round(np.reshape([(one.x, -one.y) for one in glyphs], (-1, 2)) * pixels)
        return table[table[:, 4] > 0]

    def _letter(self, face: str, pixels: int, letter: str) -> tuple[int, ...]:
        if (face, pixels, letter) not in self._glyphs:
            font = _font(face, pixels)
            left, top, right, bottom = map(int, font.getbbox(letter, anchor="ls"))
            picture, ink = (
                Image.new(mode, (right - left, bottom - top), fill) for mode, fill in (("RGBA", "white"), ("L", 0))
            )
            ImageDraw.Draw(ink).text((-left, -top), letter, 255, font, "ls")
            picture.putalpha(ink)
            self._glyphs[face, pixels, letter] = self._put(None if letter.isspace() else (picture, left, top, False))
        return self._glyphs[face, pixels, letter]

    def _put(self, glyph: tuple[Image.Image, int, int, bool] | None) -> tuple[int, ...]:
        """Its corner from the pen, its corner in the picture, its size, and whether it is coloured."""
        if glyph is None:
            return (0,) * 7
        picture, left, top, colored = glyph
        if self._x + picture.width >= _SIDE:
            self._x = 1
            self._y = self._y + self._shelf
            self._shelf = 1
        if self._y + picture.height >= _SIDE:
            self.full = True
            return (0,) * 7
        if (needed := self._y + picture.height + 2) > self._ink.height:
            taller = Image.new("RGBA", (_SIDE, min(2 * needed, _SIDE)), _CLEAR)
            taller.paste(self._ink)
            self._ink = taller
        self._ink.paste(picture, (self._x, self._y))
        placed = left, top, self._x, self._y, *picture.size, colored
        self._x, self._shelf, self._image = self._x + picture.width + 2, max(self._shelf, picture.height + 2), None
        return placed
