"""The game's colours and the look of its menus: a rally plate for the title, and a striped door for the lines."""

from engine import Color
from engine.ecs import rgba
from engine.ui import Box, Canvas, MenuLayout, MenuPage, MenuStyle, Theme, faded, widgets

INK, CREAM, RED, ORANGE, GOLD = "#141a2e", "#fff4dc", "#e8402c", "#ff8a2a", "#ffc23c"
THEME = Theme(
    text="#fffaf0",
    dim="#cfd2de",
    accent=GOLD,
    danger="#f0483a",
    panel="#141a2ec0",
    radius=3.0,
    heading_face="rally/title.ttf",
    heading_spacing=0.0,
)
_LEAN = 0.22  # that of the lettering
_LINES = 450.0  # the width of a menu's items


def slanted(canvas: Canvas, box: Box, color: Color, lean: float = _LEAN) -> None:
    """The box, leaning to the right about its middle."""

    def draw() -> None:
        shift = box.h * lean / 2
        corners = [
            box.at("top left", shift),
            box.at("top right", shift),
            box.at("bottom right", -shift),
            box.at("bottom left", -shift),
        ]
        canvas.polygon(corners, color)
        canvas.lines(corners[1::2], corners[2::-2], color, 1.2)  # which smooths the sloping edges

    canvas.cached((box, rgba(color), lean), draw)


def stripes(canvas: Canvas, box: Box, lean: float = _LEAN) -> None:
    """The team's three colours, side by side."""
    for column, color in zip(box.columns(3), (RED, ORANGE, GOLD)):
        slanted(canvas, column, color, lean)


def rally_plate(canvas: Canvas, corner: tuple[float, float], widest: float, title: str, subtitle: str) -> Box:
    """Dark capitals on cream, over a red strip with the subtitle. Returns the box round both."""
    face, lines = canvas.theme.heading_face, title.upper().split("\n")
    width = min(max(canvas.measure(line, 54, face) for line in lines) + 56, widest - 36)
    plate = Box(corner[0] + 10, corner[1], width, 20 + 58 * len(lines))
    slanted(canvas, plate, CREAM)
    stripes(canvas, plate._replace(x=plate.x + plate.w, w=27))
    for row, line in zip(plate.inset(26, 10).rows(len(lines)), lines):
        canvas.text(line, row.at("left"), 54, INK, face=face, shadow=False, width=row.w)
    if subtitle:
        words = canvas.translated(subtitle).upper()
        strip = Box(plate.x - 12, plate.y + plate.h, canvas.measure(words, 13, spacing=0.1) + 56, 32)
        slanted(canvas, strip, RED)
        widgets.caption(canvas, subtitle, strip.at("left", 30), color=CREAM)
    return plate._replace(h=plate.h + 32)


class LiveryStyle(MenuStyle):
    row = 46.0
    text_size = 23.0
    face = "italic"
    indent = 12.0

    def draw_page(self, canvas: Canvas, page: MenuPage) -> MenuLayout:
        window, area = canvas.window, canvas.area
        left = area.x + area.w - _LINES + 16
        arriving = 60 * max(1 - page.age / 0.18, 0.0) ** 2
        door = Box(left - 52 + arriving, -2, window.w, window.h + 4)
        slanted(canvas, door, faded(INK, 0.9), lean=0.07)
        stripes(canvas, door._replace(x=door.x - 24, w=24), lean=0.07)
        room = max(left - 104 - area.x, 400.0)
        plate = rally_plate(canvas, area.at("top left", dy=6), room, page.title, page.subtitle)
        lowest, top = area.y + area.h - 112, plate.y + plate.h + 14
        y = max((lowest + 90 - page.height) / 2, area.y + 10)
        return MenuLayout(Box(left, y, _LINES, lowest - y), Box(area.x, top, room, area.y + area.h - top))

    def draw_marker(self, canvas: Canvas, box: Box) -> None:
        slanted(canvas, box, faded(RED, 0.85))
        slanted(canvas, box._replace(w=7), CREAM)
