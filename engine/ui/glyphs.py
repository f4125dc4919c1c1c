"""Letters, drawn by Pillow at their size in pixels into one picture."""

import functools
import string
from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.errors import EngineError, suggest
from engine.kernel import Array

_FACES = {"light": "Light", "regular": "Regular", "bold": "Semibold", "black": "Black", "italic": "BlackIt"}
_COMMON = string.ascii_letters + string.digits + string.punctuation + "←↑→↓·°×"
_SMALL = 40  # pixels; up to here all common letters are drawn together, so that later text costs no upload
_SIDE = 2048
MAX_PIXELS = 400
CAP_HEIGHT = 0.66  # as a share of the size


@functools.lru_cache(128)
def _font(face: str, pixels: int) -> ImageFont.FreeTypeFont:
    if face not in _FACES:
        raise EngineError(f"unknown face {face!r}: {suggest(face, _FACES)}")
    path = files("font_source_sans_pro") / "files" / f"SourceSansPro-{_FACES[face]}.ttf"
    return ImageFont.truetype(str(path), pixels, layout_engine=ImageFont.Layout.BASIC)


@functools.lru_cache(1 << 14)
def _advance(face: str, pair: str) -> float:
    """From a letter to the next, with kerning, as a share of the size. Measured large, so it is not hinted."""
    font = _font(face, 1000)
    return (font.getlength(pair) - font.getlength(pair[1:])) / 1000


@functools.lru_cache(4096)
def pen_positions(text: str, face: str, spacing: float) -> Array:
    """Where each letter starts and where the last ends, for a size of 1."""
    steps = [_advance(face, text[n : n + 2]) + spacing * (n + 1 < len(text)) for n in range(len(text))]
    return np.cumsum([0.0, *steps])


class Atlas:
    def __init__(self) -> None:
        self.full = False  # then the next frame starts a new one
        self._ink = Image.new("L", (_SIDE, _SIDE))
        self._glyphs: dict[tuple[str, int, str], tuple[int, ...]] = {}
        self._lines: dict[tuple[str, str, int, float], Array] = {}
        self._x = self._y = self._shelf = 1
        self._image: Image.Image | None = None

    @property
    def image(self) -> Image.Image:
        """The used part. It is a new object after each change, which is how the GPU knows to reload it."""
        if self._image is None:
            ink = self._ink.crop((0, 0, _SIDE, min(self._y + self._shelf, _SIDE)))
            self._image = Image.merge("RGBA", [Image.new("L", ink.size, 255)] * 3 + [ink])
        return self._image

    def line(self, text: str, face: str, pixels: int, spacing: float) -> Array:
        """Quads from the start of the baseline, with uvs in pixels."""
        key = text, face, pixels, spacing
        if key not in self._lines:
            if len(self._lines) > 2000:
                self._lines.clear()
            if pixels <= _SMALL and (face, pixels, "a") not in self._glyphs:
                for letter in _COMMON:
                    self._glyph(face, pixels, letter)
            table = np.array([self._glyph(face, pixels, letter) for letter in text], np.float32).reshape(-1, 6)
            table[:, 0] += np.round(pen_positions(text, face, spacing)[:-1] * pixels)
            table = table[table[:, 4] > 0]
            reach = table[:, None, 4:] * ((0, 0), (1, 0), (0, 1), (1, 1))
            quads = np.zeros((len(table), 4, 12), np.float32)
            quads[..., :2], quads[..., 2:4] = table[:, None, :2] + reach, table[:, None, 2:4] + reach
            self._lines[key] = quads
        return self._lines[key]

    def _glyph(self, face: str, pixels: int, letter: str) -> tuple[int, ...]:
        """Its corner from the pen, its corner in the picture, and its size."""
        if (face, pixels, letter) not in self._glyphs:
            font = _font(face, pixels)
            left, top, right, bottom = map(int, font.getbbox(letter, anchor="ls"))
            width, height = right - left, bottom - top
            if self._x + width >= _SIDE:
                self._x, self._y, self._shelf = 1, self._y + self._shelf, 1
            if self._y + height >= _SIDE:
                self.full, width = True, 0
            elif letter.isspace():
                width = 0
            else:
                ImageDraw.Draw(self._ink).text((self._x - left, self._y - top), letter, 255, font, "ls")
                self._shelf, self._image = max(self._shelf, height + 2), None
            self._glyphs[face, pixels, letter] = left, top, self._x, self._y, width, height
            self._x += width + 2
        return self._glyphs[face, pixels, letter]
