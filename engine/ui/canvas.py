"""Immediate drawing for HUDs and menus: call these each frame, and they become a few batches of quads."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import mapbox_earcut
import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

from engine.content.fonts import break_units
from engine.content.images import images
from engine.content.words import Translation
from engine.ecs import Color
from engine.ecs.fields import rgba
from engine.input.controls import Controls
from engine.kernel import Array
from engine.render.view import CLIP, Overlay, View
from engine.ui import quads
from engine.ui.glyphs import CAP_HEIGHT, MAX_PIXELS, Atlas, width_of
from engine.ui.layout import Box, shares
from engine.ui.theme import NineSlice, Theme

_SMALL_TEXT, _LARGE_TEXT = 13, 32  # `text_size` applies in full to the first size, and not at all to the second
_MOST_LETTERS = 20_000  # in the lines of text that are kept as they were set
_LARGE = 40_000  # square units; a larger plain rectangle is worth a draw of its own with a cheaper shader


T = TypeVar("T")


@functools.lru_cache(1024)
def _paint(color: Color, opacity: float) -> tuple[float, ...]:
    red, green, blue, alpha = map(float, rgba(color))
    return red, green, blue, min(max(alpha * opacity, 0.0), 1.0)


class Canvas:
    """It is always at least 960 by 720 units, whatever the window. A colour left out is the theme's text colour."""

    def __init__(self, controls: Controls | None = None, theme: Theme | None = None) -> None:
        self.controls, self.theme = controls or Controls(), theme or Theme()
        self.margin = 24.0
        self.text_size = 1.0  # enlarges the smallest text by this much, and larger text by less
        self.pointer = (-1.0, -1.0)  # where the mouse is
        self.time = 0.0  # seconds, for animation; it runs on in a pause
        self.opacity = 1.0  # multiplies all that is drawn from now on
        self.copy: Callable[[str], object] = lambda text: None  # to the clipboard, which an app connects
        self.paste: Callable[[], str] = lambda: ""
        self.translated = Translation()  # call it for the player's own words for some English text
        self._clips: list[Box] = []
        self._atlas, self._lettered_for = Atlas(), (self.theme, self.text_size, self.translated)
        self._has_old_atlases = False  # that have filled up, to which what is kept may still refer
        self._kept_for: WeakKeyDictionary[object, dict[Hashable, Any]] = WeakKeyDictionary()  # by `cached`
        self._lines: dict[Hashable, tuple[bytes, Atlas, str, Box]] = {}
        self._letters_kept = 0  # in those
        self.begin((1280, 720))

    def begin(self, size: tuple[int, int], views: Sequence[View] = (), whose: object = None) -> None:
        """Start a frame of `size` pixels. The app calls this. Frames that take turns each say `whose` they are."""
        self.scale = min(size[0] / 960, size[1] / 720)
        self.views = views
        self.opacity = 1.0
        self.window = Box(0.0, 0.0, size[0] / self.scale, size[1] / self.scale)
        self.area = self.window.inset(self.margin)
        self.texts: list[tuple[str, Box]] = []  # what was written where, for tests
        self._runs: list[tuple[Image | Atlas | None, str, list[Any]]] = []
        if self._has_old_atlases or self._lettered_for != (self.theme, self.text_size, self.translated):
            self._lettered_for = self.theme, self.text_size, self.translated
            self._atlas, self._has_old_atlases = Atlas(), False
            self._kept_for.clear()
            self._lines, self._letters_kept = {}, 0
        self._kept_before = self._kept_for.get(whose or self, {})
        self._kept = self._kept_for[whose or self] = {}

    def finish(self) -> Overlay:
        """The frame's quads. The app calls this."""
        return [
            (
                image.image if isinstance(image, Atlas) else image,
                style,
                np.frombuffer(data, np.float32).reshape(-1, 4, 12),
            )
            for image, style, parts in self._runs
            if (data := b"".join(parts))
        ]

    def cached(self, key: Hashable, draw: Callable[[], T]) -> T:
        """Call `draw`, or repeat what it drew in the last frame under this key, which holds all that it depends on."""
        key = key, self.window, self.scale, self.margin, self.opacity
        if (kept := self._kept_before.get(key)) is None:
            outer = self._runs, self.texts, self._kept
            self._runs, self.texts, self._kept = [], [], {}
            try:
                result = draw()
                runs = [(b"".join(parts), image, style) for image, style, parts in self._runs]
                kept = runs, self.texts, result, self._kept
            finally:
                self._runs, self.texts, self._kept = outer
        runs, texts, result, within = self._kept[key] = kept
        self._kept.update(within)  # for when only a part of it changes
        self.texts += texts
        for run in runs:
            self._add(*run)
        return result

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        """Within the block, nothing is drawn outside the box."""
        self._clips.append(box.overlap(self._clips[-1]) if self._clips else box)
        self._clip_to(self._clips[-1])
        try:
            yield
        finally:
            self._clips.pop()
            self._clip_to(self._clips[-1] if self._clips else self.window)

    def _clip_to(self, box: Box) -> None:
        self._add(quads.quad([(*corner, *[0.0] * 10) for corner in quads.corners_of(box, self.scale)]), None, CLIP)

    def viewport(self, view: int = 0) -> Box:
        """Where a camera's picture is."""
        return Box(*(side / self.scale for side in self.views[view].pixels)) if view < len(self.views) else self.window

    def project(self, points: ArrayLike, view: int = 0) -> tuple[Array, Array]:
        """Where places in the world are on the canvas, and how far ahead of the camera (negative if behind)."""
        places = np.asarray(points, np.float64)
        if view >= len(self.views):
            return np.zeros((*places.shape[:-1], 2)), np.full(places.shape[:-1], -1.0)
        return self.views[view].project(places, self.scale)

    def ray(self, point: Any) -> tuple[Array, Array] | None:
        """The origin and direction of the ray through a point of the canvas, by the topmost camera that shows there."""
        shown = [view for n, view in enumerate(self.views) if self.viewport(n).contains(point)]
        return shown[-1].ray(np.multiply(point, self.scale)) if shown else None

    def segments(self, segments: ArrayLike, color: Color = None, width: float = 1.5, view: int = 0) -> None:
        """Lines between places in the world, (n, 2, 3), cut off where they pass the camera."""
        if view < len(self.views):
            ends, seen = np.reshape(segments, (-1, 2, 3)).astype(np.float64), self.views[view]
            beyond = (ends - seen.eye) @ seen.forward - seen.camera.near
            ends, beyond = ends[kept := (beyond > 0).any(axis=1)], beyond[kept]
            shares = np.divide(beyond, beyond - beyond[:, ::-1], out=np.zeros_like(beyond), where=beyond < 0)
            points = self.project(ends + (ends[:, ::-1] - ends) * shares[..., None], view)[0]
            self.lines(points[:, 0], points[:, 1], color, width)

    def measure(self, text: str, size: float = 18, face: str = "bold", spacing: float = 0.0) -> float:
        """The width of a line of text."""
        return width_of(text, self.theme.fonts(face), spacing) * self._pixels(size) / self.scale

    def text(
        self,
        text: str,
        at: Any,
        size: float = 18,
        color: Color = None,
        anchor: str = "left",
        *,
        face: str = "bold",
        spacing: float = 0.0,
        shadow: bool = True,
        width: float = math.inf,
    ) -> Box:
        """Write one line, with the `anchor` of its capitals at `at`. It shrinks, then is cut, to fit `width`."""
        style = self._color(color), anchor, face, spacing, shadow, width
        key = text, float(at[0]), float(at[1]), size, *style, self.scale
        if (line := self._lines.get(key)) is None:
            if self._letters_kept > _MOST_LETTERS:
                self._lines, self._letters_kept = {}, 0
            line = self._lines[key] = self._set_line(*key[:-1])
            self._letters_kept += 1 + len(text)
        letters, atlas, text, box = line
        self._add(letters, atlas)
        self.texts.append((text, box))
        return box

    def wrap(self, text: str, width: float, size: float = 18, face: str = "regular") -> list[str]:
        """The text in lines no wider than `width`. Its own line breaks stay."""
        lines = []
        for written in text.split("\n"):
            line, used = "", 0.0
            for word in [word + " " for word in written.split()] if written.isascii() else break_units(written):
                if line and used + self.measure(word.rstrip() + " ", size, face) > width:
                    lines.append(line.rstrip())
                    line, used = "", 0.0
                line, used = line + word, used + self.measure(word, size, face)
            lines.append(line.rstrip())
        return lines

    def line_height(self, size: float = 18) -> float:
        """From one line of a paragraph to the next, at the player's size of text."""
        return max(size * 1.35, self._enlarged(size) * 1.15)

    def paragraph(
        self, text: str, box: Box, size: float = 18, color: Color = None, align: str = "left", *, face: str = "regular"
    ) -> float:
        """Write wrapped text from the top of the box down. Returns the height that it took."""
        lines = self.wrap(text, box.w, size, face)
        step = self.line_height(size)
        for n, line in enumerate(lines):
            at = box.x + box.w * shares(align)[0], box.y + (n + 0.5) * step
            self.text(line, at, size, color, align, face=face, width=box.w)
        return len(lines) * step

    def rect(self, box: Box, color: Color = None, *, radius: float = 0.0, outline: float = 0.0) -> None:
        """A rectangle: filled, or with `outline` a line that wide inside its edge."""
        if not (radius or outline) and box.w * box.h > _LARGE:
            self.gradient(box, color, color)
        elif box.w > 0 and box.h > 0:
            self._add(quads.rectangle(box, self.scale, self._color(color), radius, outline))

    def gradient(self, box: Box, start: Color, end: Color, *, across: bool = False) -> None:
        """A rectangle that shades from top to bottom, or from left to right."""
        first, last = self._color(start), self._color(end)
        colors = (first, last, first, last) if across else (first, first, last, last)
        corners = zip(quads.corners_of(box, self.scale), colors)
        self._add(quads.quad([(*xy, 0, 0, *color, *quads.FILLED) for xy, color in corners]), None, "plain")

    def circle(self, centre: Any, radius: float, color: Color = None, *, outline: float = 0.0) -> None:
        """A disc, or with `outline` a ring."""
        k, r = self.scale, max(radius * self.scale, 0.01)
        self._shape(centre[0] * k, centre[1] * k, r, r, 0.0, color, (r, r, r, outline * k))

    def arc(self, centre: Any, radius: float, start: float, end: float, color: Color = None, width: float = 4) -> None:
        """Part of a ring, reaching `width` inward. Angles are radians, clockwise from the top."""
        if start != end:
            k = self.scale
            r = radius * self.scale
            turn = (start + end - math.pi) / 2
            self._shape(centre[0] * k, centre[1] * k, r, r, turn, color, (r, abs(end - start) / 2, -1.0, width * k))

    def line(self, start: Any, end: Any, color: Color = None, width: float = 1.5) -> None:
        """A line with round ends."""
        k, dx, dy = self.scale / 2, end[0] - start[0], end[1] - start[1]
        long, thick = (math.hypot(dx, dy) + width) * k, width * k
        x, y = (start[0] + end[0]) * k, (start[1] + end[1]) * k
        self._shape(x, y, long, thick, math.atan2(dy, dx), color, (long, thick, thick, 0.0))

    def lines(self, starts: ArrayLike, ends: ArrayLike, color: Color = None, width: ArrayLike = 1.5) -> None:
        """Many lines at once. `color` and `width` are one for all, or an array with one for each."""
        table = np.empty((np.size(starts) // 2, 9))
        if len(table):
            table[:, :2], table[:, 2:4] = np.asarray(starts).reshape(-1, 2), np.asarray(ends).reshape(-1, 2)
            each = getattr(color, "ndim", 0) == 2
            table[:, 4], table[:, 5:] = width, color * (1, 1, 1, self.opacity) if each else self._color(color)
            self._strokes(table)

    def dots(self, centres: ArrayLike, radius: ArrayLike = 2.0, color: Color = None) -> None:
        """Many discs at once."""
        self.lines(centres, centres, color, np.multiply(radius, 2))

    def path(self, points: ArrayLike, color: Color = None, width: float = 1.5, *, closed: bool = False) -> None:
        """Lines from each point to the next."""
        starts = np.reshape(points, (-1, 2))
        count = len(starts) - (not closed)
        self.lines(starts[:count], np.roll(starts, -1, axis=0)[:count], color, width)

    def polygon(self, points: ArrayLike, color: Color = None) -> None:
        """A filled shape, which may be concave. Its edges are not smoothed: draw a `path` round it for that."""
        corners = np.reshape(points, (-1, 2)) * self.scale
        if len(corners) < 3:
            return
        ends = np.array([len(corners)], np.uint32)
        faces = mapbox_earcut.triangulate_float64(np.ascontiguousarray(corners, np.float64), ends).reshape(-1, 3)
        pieces = np.zeros((len(faces), 4, 12), np.float32)
        pieces[..., :2], pieces[..., 4:] = corners[faces[:, [0, 1, 2, 2]]], (*self._color(color), *quads.FILLED)
        self._add(
            pieces.tobytes(), None, "plain" if np.ptp(corners, axis=0).prod() > _LARGE * self.scale**2 else "atlas"
        )

    def image(
        self, image: str | Image, box: Box, tint: Color = "white", *, crop: Any = (0, 0, 1, 1), pixelated: bool = False
    ) -> None:
        """A picture, stretched over the box. `crop` is the left, top, right and bottom to show, from 0 to 1."""
        picture, (left, top, right, bottom) = images(image) if isinstance(image, str) else image, crop
        level = math.log2(max(abs(right - left) * picture.width / max(box.w * self.scale, 1), 1))
        uvs, paint = ((left, top), (right, top), (left, bottom), (right, bottom)), self._color(tint)
        corners = [(*xy, *uv, *paint, 0, level, 0, 0) for xy, uv in zip(quads.corners_of(box, self.scale), uvs)]
        self._add(quads.quad(corners), picture, "pixels" if pixelated else "clamped")

    def nine_slice(self, skin: NineSlice, box: Box, tint: Color = "white") -> None:
        """A picture over the box, with its corners at their own size and only its sides and middle stretched."""
        width, height = images(skin.image).size
        edge = min(skin.border * skin.scale, box.w / 2, box.h / 2)
        xs, us = (box.x, box.x + edge, box.x + box.w - edge, box.x + box.w), skin.cuts(width)
        ys, vs = (box.y, box.y + edge, box.y + box.h - edge, box.y + box.h), skin.cuts(height)
        for row, column in itertools.product(range(3), repeat=2):
            part = Box(xs[column], ys[row], xs[column + 1] - xs[column], ys[row + 1] - ys[row])
            crop = us[column], vs[row], us[column + 1], vs[row + 1]
            self.image(skin.image, part, tint, crop=crop, pixelated=skin.pixelated)

    def _set_line(self, text: str, left: float, top: float, size: float, *style: Any) -> tuple[bytes, Atlas, str, Box]:
        paint, anchor, face, spacing, shadow, width = style
        if (wide := self.measure(text, size, face, spacing)) > width:
            shrunk = max(self._enlarged(size) * width / wide, size * 0.75)
            size = max(math.floor(shrunk - (self._enlarged(shrunk) - shrunk)), size * 0.75 / self.text_size)
            while size > shrunk / self.text_size and self._enlarged(size) > shrunk:
                size -= 1
            while len(text) > 1 and (wide := self.measure(text, size, face, spacing)) > width + 1:
                text = text[:-2] + "…"
        box = Box(left, top, 0, 0).place(anchor, wide, self._enlarged(size) * CAP_HEIGHT)
        x = round(box.x * self.scale)
        y = round((box.y + box.h) * self.scale)
        drop = round(size * self.scale / 24) or 1
        lettering = text, self.theme.fonts(face), self._pixels(size), spacing
        line = self._atlas.line(*lettering)
        if self._atlas.full:
            self._atlas, self._has_old_atlases = Atlas(), True
            line = self._atlas.line(*lettering)
        return quads.letters(line, x, y, drop * shadow, paint), self._atlas, text, box

    def _enlarged(self, size: float) -> float:
        share = min(max((_LARGE_TEXT - size) / (_LARGE_TEXT - _SMALL_TEXT), 0.0), 1.0)
        return size + (self.text_size - 1) * _SMALL_TEXT * share

    def _pixels(self, size: float) -> int:
        return min(max(round(self._enlarged(size) * self.scale), 4), MAX_PIXELS)

    def _color(self, color: Color) -> tuple[float, ...]:
        color = self.theme.text if color is None else color
        return _paint(color if isinstance(color, str) else tuple(color), self.opacity)

    def _shape(self, x: float, y: float, w: float, h: float, turn: float, color: Color, form: Any) -> None:
        self._add(quads.shape(x, y, w, h, turn, self._color(color), form))

    def _strokes(self, table: Array) -> None:
        quads.strokes(table, self.scale, strokes := np.empty((len(table), 4, 12), np.float32))
        self._add(strokes.tobytes())

    def _add(self, data: bytes, image: Image | Atlas | None = None, style: str = "atlas") -> None:
        if image is None and style == "atlas":
            image = self._atlas
        if not self._runs or self._runs[-1][0] is not image or self._runs[-1][1] != style:
            self._runs.append((image, style, []))
        self._runs[-1][2].append(data)
