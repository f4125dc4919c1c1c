"""How a game's menus look."""

from typing import NamedTuple

from engine.ui.canvas import Canvas
from engine.ui.layout import Box
from engine.ui.theme import faded
from engine.ui.widgets import caption, heading


class MenuPage(NamedTuple):
    """What a `MenuStyle` is told of a menu. The title is translated already, and may have several lines."""

    title: str
    subtitle: str
    height: float  # that its items would like
    has_aside: bool  # whether it draws something beside them, for which 420 units of width are enough
    age: float  # seconds since it came to the top


class MenuLayout(NamedTuple):
    """Where a menu's items go, and its aside. The selected item's hint takes up to 80 units under the last item."""

    items: Box
    aside: Box


class MenuStyle:
    """Subclass it, and set a `Game`'s `menu_style`, to change every `Menu`: your own, and the engine's too."""

    row = 44.0  # the height of an item, where there is room
    text_size = 24.0
    face = "bold"  # of the items
    indent = 8.0  # how far the selected item moves to the right

    def draw_page(self, canvas: Canvas, page: MenuPage) -> MenuLayout:
        """Draw all that lies behind the items, with the title, and say where they go."""
        theme, window = canvas.theme, canvas.window
        left = canvas.area.x + max(36.0, (window.w - 1100) / 4)
        shade = faded(theme.panel, 1.05)
        canvas.rect(window._replace(w=left + 260), shade)
        canvas.gradient(window._replace(x=left + 260, w=420), shade, faded(shade, 0), across=True)
        canvas.opacity = min(page.age / 0.15 + 0.3, 1.0)
        y = max(min(170.0, 330 - page.height / 2) - 62 * page.title.count("\n"), 70.0)
        for line in page.title.split("\n"):
            heading(canvas, line, (left, y), 60, None, "top left", 456 if page.has_aside else 520)
            y += 58
        canvas.rect(Box(left, y, 64, 4), theme.accent)
        if page.subtitle:
            caption(canvas, page.subtitle, (left, y + 24))
        items = Box(left, y + 54, 440, window.h - y - 54 - 100)
        return MenuLayout(items, canvas.area.inset(0, 70)._replace(x=left + 480, w=window.w - 2 * left - 460))

    def draw_marker(self, canvas: Canvas, box: Box) -> None:
        """Draw what lies behind the selected item. The box glides from one item to the next."""
        accent = canvas.theme.accent
        canvas.gradient(box, faded(accent, 0.34), faded(accent, 0.02), across=True)
        canvas.rect(box._replace(w=4), accent)
