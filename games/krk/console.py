"""The game's colours and the look of its menus: a gunsight's console in the middle of the view."""

from engine import Color
from engine.ui import Box, Canvas, MenuLayout, MenuPage, MenuStyle, Theme, faded, widgets

PHOSPHOR, BLOOD, BLACK = "#7dffa8", "#ff3b30", "#07090a"
THEME = Theme(
    accent=PHOSPHOR,
    dim="#d6dcd2",
    panel="#0a0e0dd0",
    radius=0.0,
    heading_face="krk/title.ttf",
    heading_spacing=0.03,
)
_ITEMS = 450.0  # their width
_HINT = 88.0  # the height that is kept under them


def plate(canvas: Canvas, box: Box, fill: Color, edge: Color, cut: float = 18.0) -> None:
    """A box with its corners cut off."""
    left, top, right, bottom = box.x, box.y, box.x + box.w, box.y + box.h
    corners = [
        (left + cut, top), (right - cut, top), (right, top + cut), (right, bottom - cut),
        (right - cut, bottom), (left + cut, bottom), (left, bottom - cut), (left, top + cut),
    ]  # fmt: skip
    canvas.polygon(corners, fill)
    canvas.path(corners, edge, 1.5, closed=True)


def chevrons(canvas: Canvas, at: tuple[float, float], way: float, count: int = 4) -> None:
    """Red arrows that point toward `at`, and fade with their distance from it. They lie to the right if `way` is 1."""
    x, y = at
    for n in range(count):
        tip = x + way * 20 * n
        canvas.path([(tip + way * 14, y - 16), (tip, y), (tip + way * 14, y + 16)], faded(BLOOD, 1 - n / count), 6)


def masthead(canvas: Canvas, title: str, subtitle: str, age: float) -> None:
    """The title at the top, between arrows that close on it."""
    window = canvas.window
    canvas.rect(window._replace(h=104), faded(BLACK, 0.7))
    canvas.gradient(window._replace(y=104, h=40), faded(BLACK, 0.7), faded(BLACK, 0))
    words = widgets.heading(canvas, title, window.at("top", dy=46), 54, width=canvas.area.w - 230)
    gap = 24 + 90 * max(1 - age / 0.22, 0.0) ** 2
    chevrons(canvas, words.at("left", -gap), way=-1)
    chevrons(canvas, words.at("right", gap), way=1)
    if subtitle:
        line = canvas.translated(subtitle).upper()
        canvas.text(line, window.at("top", dy=88), 14, PHOSPHOR, "center", spacing=0.24, width=canvas.area.w)


class Console(MenuStyle):
    """The items stand in the middle, or to the left of an aside."""

    row = 38.0
    text_size = 21.0
    indent = 6.0

    def draw_page(self, canvas: Canvas, page: MenuPage) -> MenuLayout:
        window, area = canvas.window, canvas.area
        masthead(canvas, page.title.replace("\n", " "), page.subtitle, page.age)
        top, foot = 116.0 if page.subtitle else 96.0, window.h - 50
        height = min(page.height + 20 + _HINT, foot - top)
        margin = area.x + max(0.0, (window.w - 1160) / 3)
        left = margin if page.has_aside else (window.w - _ITEMS - 24) / 2
        console = Box(left, top + (foot - top - height) * 0.4, _ITEMS + 24, height)
        canvas.cached(console, lambda: _draw_console(canvas, console))
        items = Box(console.x + 28, console.y + 14, _ITEMS, height - 20 - _HINT + 1)
        beside = console.x + console.w + 28
        return MenuLayout(items, Box(beside, top + 34, window.w - margin - beside, foot - top - 68))

    def draw_marker(self, canvas: Canvas, box: Box) -> None:
        """The brackets that the cockpit puts round an enemy."""
        canvas.rect(box, faded(PHOSPHOR, 0.13))
        for side, inward in (("left", 12), ("right", -12)):
            upper, lower = f"top {side}", f"bottom {side}"
            canvas.path([box.at(upper, inward), box.at(upper), box.at(lower), box.at(lower, inward)], PHOSPHOR, 2.5)


def _draw_console(canvas: Canvas, box: Box) -> None:
    plate(canvas, box, faded(BLACK, 0.8), faded(PHOSPHOR, 0.55))
    for side, outward in (("left", -1), ("right", 1)):  # a rangefinder's scale
        x, _ = box.at(side, 7 * outward)
        marks = list(enumerate(range(round(box.y + 24), round(box.y + box.h - 22), 12)))
        ends = [(x + outward * (5 if n % 5 else 12), y) for n, y in marks]
        canvas.lines([(x, y) for _, y in marks], ends, faded(PHOSPHOR, 0.6), 1.5)
