"""The look of the menus, which are framed as a wide film is, and the ending."""

# portable: ignore file, since this is only drawn

from engine import World
from engine.ui import Box, Canvas, MenuLayout, MenuPage, MenuStyle, Screen, faded, widgets
from games.squad.data import Data
from games.squad.mission_data import Wing

_BAR, _FOOT = 96.0, 62.0  # the heights of the black bars
_BLACK = "#020308"
_ITEMS = 440.0  # their width
_EPILOGUE = (
    "The last of their carriers burns, and the lanes are open again.",
    "Resolute turns for home, with all who came through.",
    "They will tell for years of when you held them back, and when you let them go.",
)
_LINE_SECONDS = 2.5


def _frame(canvas: Canvas, title: str, subtitle: str, age: float) -> None:
    """Black bars above and below, with the title in the upper one and a line that grows from the middle."""
    window, accent = canvas.window, canvas.theme.accent
    canvas.rect(window.place("top", window.w, _BAR), _BLACK)
    canvas.rect(window.place("bottom", window.w, _FOOT), _BLACK)
    reach = window.w / 2 * min(0.2 + age * 2.5, 1.0)
    canvas.gradient(Box(window.w / 2 - reach, _BAR, reach, 1.5), faded(accent, 0), accent, across=True)
    canvas.gradient(Box(window.w / 2, _BAR, reach, 1.5), accent, faded(accent, 0), across=True)
    widgets.heading(canvas, title, window.at("top", dy=42 if subtitle else 52), 40, width=canvas.area.w)
    if subtitle:
        canvas.text(canvas.translated(subtitle).upper(), window.at("top", dy=78), 13, accent, "center", spacing=0.2)


class Letterbox(MenuStyle):
    """The items stand to the right, and the fleet or the aside has the left."""

    row = 38.0
    text_size = 21.0
    face = "regular"
    indent = 10.0

    def draw_page(self, canvas: Canvas, page: MenuPage) -> MenuLayout:
        window = canvas.window
        margin = canvas.area.x + max(0.0, (window.w - 1200) / 4)
        left = window.w - margin - _ITEMS + 16
        between = Box(0, _BAR, window.w, window.h - _BAR - _FOOT)
        shade = faded(_BLACK, 0.74)
        canvas.gradient(between._replace(x=left - 220, w=220), faded(shade, 0), shade, across=True)
        canvas.rect(between._replace(x=left, w=window.w - left), shade)
        _frame(canvas, page.title.replace("\n", " "), page.subtitle, page.age)
        room = between.h - 18 - 66
        top = between.y + 18 + max(room - page.height, 0) / 2
        aside = Box(margin, between.y + 44, min(left - margin - 36, 560), between.h - 88)
        return MenuLayout(Box(left, top, _ITEMS, between.y + 18 + room - top), aside)

    def draw_marker(self, canvas: Canvas, box: Box) -> None:
        """A fighter's sign, and its trail under the words."""
        accent = canvas.theme.accent
        x, y = box.at("left", 12)
        canvas.path([(x - 8, y - 6), (x + 5, y), (x - 8, y + 6), (x - 4, y)], accent, 1.8, closed=True)
        canvas.gradient(box.place("bottom", box.w, 1.5), accent, faded(accent, 0), across=True)


class Homecoming(Screen):
    """The fleet flies home, under a few lines and the names of its squads."""

    name = "The end"
    music = "squad/calm.ogg"

    def __init__(self, data: Data, wings: list[Wing], backdrop: World) -> None:
        self.data = data
        self.wings = wings
        self.backdrop = backdrop

    def command(self, command: str) -> None:
        if command in ("accept", "back"):
            super().command("back")

    def draw(self, canvas: Canvas) -> None:
        window = canvas.window
        canvas.gradient(Box(0, _BAR, window.w, 220), faded(_BLACK, 0.8), faded(_BLACK, 0))
        canvas.gradient(Box(0, window.h - _FOOT - 130, window.w, 130), faded(_BLACK, 0), faded(_BLACK, 0.9))
        _frame(canvas, "The war is won", "", self.age)
        self.draw_hints(canvas, ("accept", "Go on"))
        for number, line in enumerate(_EPILOGUE):
            self._fade_in(canvas, number)
            at = window.at("top", dy=_BAR + 40 + 34 * number)
            canvas.text(canvas.translated(line), at, 22, None, "center", face="regular", width=canvas.area.w)
        self._fade_in(canvas, len(_EPILOGUE))
        roll = window.place("bottom", min(150 * len(self.wings), canvas.area.w), 50, dy=-_FOOT - 12)
        for wing, box in zip(self.wings, roll.columns(len(self.wings))):
            widgets.caption(canvas, self.data.kinds[wing.kind].label, box.at("top"), "top", canvas.theme.accent)
            flown = "1 mission" if wing.rank == 0 else f"{wing.rank + 1} missions"
            canvas.text(flown, box.at("top", dy=24), 15, None, "top", face="regular", width=box.w)
        canvas.opacity = 1.0

    def _fade_in(self, canvas: Canvas, number: int) -> None:
        canvas.opacity = min(max(self.age + 0.5 - number * _LINE_SECONDS, 0.0), 1.0)
