"""Crawl's colours and lettering, and its menus: a banner that hangs between two torches."""

import math
from functools import cached_property

from engine.kits.tiles import Tileset, read_tileset
from engine.ui import Box, Canvas, MenuLayout, MenuPage, MenuStyle, Theme, faded, widgets

THEME = Theme(
    "#f6efe2", "#c4b4b8", "#f4b950", panel="#141020e0", heading_face="crawl/title.ttf", heading_spacing=0.06, radius=4
)
_CLOTH, _FOLD = "#3a1420", "#1e0c18"
_WIDTH, _TAIL = 600.0, 34.0


def draw_tile(
    canvas: Canvas, sheet: Tileset, kind: str, feet: tuple[float, float], scale: float, frame: int = 0
) -> None:
    """A whole frame of a thing, with `scale` units for each of its pixels."""
    row, column = divmod(sheet.gid(kind) - sheet.first + frame, sheet.columns)
    rows = math.ceil(sheet.count / sheet.columns)
    crop = column / sheet.columns, row / rows, (column + 1) / sheet.columns, (row + 1) / rows
    width, height = sheet.size[0] * scale, sheet.size[1] * scale
    box = Box(feet[0] - width / 2, feet[1] - height + 5 * scale, width, height)
    canvas.image(sheet.image, box, crop=crop, pixelated=True)


class Banner(MenuStyle):
    row = 38.0
    text_size = 22.0
    indent = 12.0

    @cached_property
    def sheet(self) -> Tileset:
        return read_tileset("crawl/things.tsj")

    def draw_page(self, canvas: Canvas, page: MenuPage) -> MenuLayout:
        window, lines = canvas.window, page.title.split("\n")
        canvas.rect(window, faded(canvas.theme.panel, 0.3))
        width = 470.0 if page.has_aside else _WIDTH
        left = max((window.w - (width + 470 if page.has_aside else width)) / 2, 12)
        top = 78 + 54 * len(lines) + (22 if page.subtitle else 0)
        foot = min(top + page.height + 84, window.h - 58 - _TAIL)
        cloth = Box(left, 26, width, foot - 26)
        self._draw_cloth(canvas, cloth)
        middle = cloth.at()[0]
        for number, line in enumerate(lines):
            widgets.heading(canvas, line, (middle, 78 + 54 * number), 52, canvas.theme.accent, width=width - 130)
        if page.subtitle:
            words = canvas.translated(page.subtitle)
            canvas.text(words, (middle, top - 36), 17, canvas.theme.dim, "center", face="italic", width=width - 50)
        canvas.rect(Box(left + 40, top - 14, width - 80, 2), faded(canvas.theme.accent, 0.5))
        for x in (left + 6, left + width - 6):
            glow = 0.3 + 0.04 * math.sin(canvas.time * 9 + x)
            canvas.image("blob", Box(x - 110, -30, 220, 220), faded("#ffa050", glow))
            draw_tile(canvas, self.sheet, "torch", (x, 158), scale=5, frame=int(canvas.time * 9 + x) % 4)
        items = Box(left + 46, top, width - 60, max(foot - top - 76, self.row))
        return MenuLayout(items, Box(left + width + 30, 94, min(440, window.w - left - width - 42), window.h - 188))

    def _draw_cloth(self, canvas: Canvas, cloth: Box) -> None:
        gold = canvas.theme.accent
        canvas.gradient(cloth, faded(_CLOTH, 0.97), faded(_FOLD, 0.97))
        foot, tooth = cloth.y + cloth.h, cloth.w / 5
        for number in range(5):
            x = cloth.x + number * tooth
            corners = [(x, foot), (x + tooth / 2, foot + _TAIL), (x + tooth, foot)]
            canvas.polygon(corners, faded(_FOLD, 0.97))
            canvas.lines(corners[:2], corners[1:], gold, 3)
        for x in (cloth.x, cloth.x + cloth.w - 3):
            canvas.rect(Box(x, cloth.y, 3, cloth.h), gold)
        canvas.gradient(Box(cloth.x - 10, 16, cloth.w + 20, 14), "#c08a52", "#4e3024")

    def draw_marker(self, canvas: Canvas, box: Box) -> None:
        gold = canvas.theme.accent
        canvas.rect(box, faded(gold, 0.16), radius=3)
        x, y = box.at("left", 12)
        canvas.polygon([(x - 7, y), (x, y - 9), (x + 7, y), (x, y + 9)], gold)
