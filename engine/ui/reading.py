"""Screens of text: pages, a teletype and scrolling credits."""

from collections.abc import Callable, Sequence

from engine.content.words import Phrase
from engine.ecs import Color, World
from engine.ui.canvas import Canvas
from engine.ui.screens import Screen
from engine.ui.theme import faded
from engine.ui.widgets import caption, heading, panel


class Pages(Screen):
    """Pages of a heading and a text each, turned with left and right."""

    def __init__(self, title: str, pages: Sequence[tuple[str, str]]) -> None:
        self.name = title
        self.pages = pages
        self.page = 0

    def command(self, command: str) -> None:
        page = self.page + (-1 if command in ("left", "up") else 1)
        if command == "back" or (command == "accept" and page == len(self.pages)):
            super().command("back")
        elif 0 <= page < len(self.pages):
            self.page = page
            self.stack.sound("move")

    def draw(self, canvas: Canvas) -> None:
        theme, (title, text) = canvas.theme, map(canvas.translated, self.pages[self.page])
        canvas.rect(canvas.window, faded(theme.panel, 0.6))
        longest = max(len(canvas.wrap(canvas.translated(page), 692, 22)) for _, page in self.pages)
        box = panel(canvas, canvas.area.place("center", 780, min(160 + 30 * longest, 540), dy=-10)).inset(32, 26)
        number = canvas.translated(Phrase("Page {page} of {pages}", page=self.page + 1, pages=len(self.pages)))
        caption(canvas, f"{canvas.translated(self.name)}  ·  {number}", box.at("top left"), "top left")
        heading(canvas, title, box.at("top left", dy=28), 36, theme.accent, "top left", box.w)
        fits = (size for size in (22, 20, 18, 16) if len(canvas.wrap(text, box.w, size)) * size * 1.35 < box.h - 76)
        canvas.paragraph(text, box._replace(y=box.y + 76), next(fits, 14))
        self.draw_hints(canvas, ("← →", "Turn the page"), ("back", "Back"))


class Teletype(Screen):
    """Types its text, waits, then calls `done`. Any key skips it."""

    def __init__(
        self,
        text: str,
        done: Callable[[], object],
        *,
        color: Color = None,
        rate: float = 60.0,
        backdrop: World | None = None,
        music: str = "",
    ) -> None:
        self.text, self.done, self.color, self.rate = text, done, color, rate  # letters a second
        self.name = "Opening"
        self.backdrop = backdrop
        self.music = music
        self._typed = 0

    def update(self, dt: float) -> None:
        typed = min(int(self.age * self.rate), len(self.text))
        if typed // 4 > self._typed // 4:
            self.stack.sound("type")
        self._typed = typed
        if self.age > len(self.text) / self.rate + 2.5:
            self.done()

    def press(self, name: str) -> None:
        self.done()

    def draw(self, canvas: Canvas) -> None:
        lines, step = self.text[: self._typed].split("\n"), min(28, 580 / (self.text.count("\n") + 1))
        for n, line in enumerate(lines):
            cursor = "_" if n == len(lines) - 1 and canvas.time % 0.6 < 0.35 else ""
            at = canvas.area.at("top left", 36, 50 + n * step)
            canvas.text(line + cursor, at, min(20, round(step * 0.8)), self.color, spacing=0.06)
        self.draw_hints(canvas, ("accept", "Skip"))


class Credits(Screen):
    """Scrolls entries of a role and its names up the window, then calls `done` or pops. Any key skips it."""

    SPEED = 70.0  # units a second

    def __init__(
        self, title: str, entries: Sequence[tuple[str, str]], done: Callable[[], object] | None = None
    ) -> None:
        self.name = "Credits"
        self.title = title
        self.entries = entries
        self.done = done
        self._height = 140.0 + sum(86 + 32 * names.count("\n") for _, names in entries)

    def update(self, dt: float) -> None:
        if self.age * self.SPEED > self._height + 460:
            self.press("")

    def press(self, name: str) -> None:
        (self.done or self.stack.pop)()

    def draw(self, canvas: Canvas) -> None:
        canvas.rect(canvas.window, canvas.theme.panel)
        x, y = canvas.window.at("center", dy=120 - self.age * self.SPEED)

        def dim(y: float) -> bool:
            canvas.opacity = min(y - 30, canvas.window.h - 70 - y, 90) / 90
            return canvas.opacity > 0

        if dim(y):
            heading(canvas, self.title, (x, y), 60)
        y += 110
        for role, names in self.entries:
            if dim(y):
                caption(canvas, role, (x, y), "center", canvas.theme.accent)
            for name in names.split("\n"):
                if dim(y := y + 32):
                    canvas.text(name, (x, y), 24, None, "center", face="regular", width=880)
            y += 54
        canvas.opacity = 1.0
        self.draw_hints(canvas, ("accept", "Skip"))
