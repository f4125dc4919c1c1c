"""The game's colours and the look of its menus: a gunsight's dial round the lines, under a heading tape."""

# portable: ignore file, since this is only drawn

import numpy as np

from engine import Array, Color
from engine.ui import Box, Canvas, MenuLayout, MenuPage, MenuStyle, Theme, faded, widgets

AMBER, ICE, DEEP = "#ffb648", "#6fdcff", "#04141a"
THEME = Theme(
    accent=AMBER,
    dim="#b4ccc6",
    danger="#ff5468",
    panel="#04141ac0",
    heading_face="spacecombat/title.ttf",
    heading_spacing=0.06,
    radius=3,
)
_DIAL = 660.0  # its radius
_LINES = 420.0  # the width of a menu's items
_ASIDE = 420.0
_TICKS = np.arange(-22, 23)
_TICK_STEP = 0.03  # radians
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_DIAMOND = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])


def brackets(canvas: Canvas, box: Box, color: Color, arm: float = 10.0) -> None:
    """The four corners of a box, as round a target."""
    corners = np.array(box.at()) + _CORNERS * (box.w / 2, box.h / 2)
    ends = np.vstack([corners - _CORNERS * (arm, 0), corners - _CORNERS * (0, arm)])
    canvas.lines(np.vstack([corners, corners]), ends, color, 2)


def heading_tape(canvas: Canvas, title: str, subtitle: str) -> Box:
    """The title at the head of the window, between two ruled scales. Returns the box round it and the subtitle."""
    area, window = canvas.area, canvas.window
    canvas.gradient(window._replace(h=area.y + 110), faded(DEEP, 0.8), faded(DEEP, 0))
    words = widgets.heading(canvas, title.replace("\n", " "), area.at("top", dy=28), 50, width=area.w - 200)
    x, y = words.at()
    reach = np.arange(words.w / 2 + 28, area.w / 2, 14.0)
    heights = np.where(np.arange(len(reach)) % 5 == 0, 11.0, 4.0)
    for side in (-1, 1):
        feet = np.column_stack([x + side * reach, y + heights])
        canvas.lines(feet, feet - np.outer(heights, (0, 2)), faded(AMBER, 0.8), 1.5)
    if subtitle:
        width = canvas.measure(canvas.translated(subtitle).upper(), 13, spacing=0.1) + 28
        canvas.rect(Box(x, y + 42, 0, 0).place("center", width, 26), faded(DEEP, 0.85))
        widgets.caption(canvas, subtitle, (x, y + 42), "center", ICE)
    return Box(area.x, area.y, area.w, 88)


class VisorStyle(MenuStyle):
    row = 42.0
    text_size = 22.0
    indent = 14.0

    def draw_page(self, canvas: Canvas, page: MenuPage) -> MenuLayout:
        area = canvas.area
        left = area.x + 28
        top, lowest = area.y + 104, area.y + area.h - 100
        _draw_dial(canvas, np.array([left - 150, (top + lowest) / 2 + 30]), page.age)
        heading_tape(canvas, page.title, page.subtitle)
        y = max((top + lowest + 20 - page.height) / 2, top)
        aside_left = min(left + 550, area.x + area.w - _ASIDE)
        aside = Box(aside_left, top + 22, area.x + area.w - aside_left, area.h - 196)
        return MenuLayout(Box(left, y, _LINES, lowest - y), aside)

    def draw_marker(self, canvas: Canvas, box: Box) -> None:
        canvas.rect(box, faded(AMBER, 0.13))
        brackets(canvas, box, AMBER, arm=8)
        canvas.path(_DIAMOND * 5.0 + box.at("left", 16), AMBER, 2, closed=True)


def _draw_dial(canvas: Canvas, centre: Array, age: float) -> None:
    """Dark glass with a scale on its rim, which spins into place."""
    turn = 0.3 * max(1 - age / 0.4, 0.0) ** 2

    def draw() -> None:
        rim = _outward(np.linspace(-0.8, 0.8, 41)) * _DIAL + centre
        canvas.polygon([(-1, rim[0, 1]), *rim, (-1, rim[-1, 1])], faded(DEEP, 0.8))
        canvas.path(rim, faded(ICE, 0.6), 2)
        ways = _outward(_TICKS * _TICK_STEP + turn)
        lengths = np.where(_TICKS % 5 == 0, 20.0, 8.0)[:, None]
        canvas.lines(centre + ways * _DIAL, centre + ways * (_DIAL - lengths), faded(ICE, 0.6), 1.5)
        canvas.path(_outward(np.linspace(-0.15, 0.15, 9) - turn) * (_DIAL + 9) + centre, AMBER, 4)

    canvas.cached(("dial", *centre, turn), draw)


def _outward(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])
