"""Buttons, toggles, sliders, text fields and lists. A `Panel` lays them out, and an `Interface` works them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from engine.ecs import Color
from engine.errors import EngineError
from engine.ui.canvas import Canvas
from engine.ui.layout import Box
from engine.ui.text_entry import TextEntry
from engine.ui.theme import faded

ROW, TEXT = 36.0, 18
Words = str | Callable[[], str]


def said(words: Words) -> str:
    text = words() if callable(words) else words
    return text if isinstance(text, str) else str(text)


class Widget:
    """The base of them all. A `label` may be a function, which is asked each time it is drawn."""

    focusable = True
    label: Words = ""
    box = Box(0.0, 0.0, 0.0, 0.0)  # where it was last laid out
    visible = enabled = True
    tooltip: Words = ""  # shown beside it, once the pointer or the focus has rested on it
    within: "Widget | None" = None  # the one that last laid it out

    @property
    def is_usable(self) -> bool:
        """Whether it is enabled, and all that it lies within are too."""
        return self.enabled and (self.within is None or self.within.is_usable)

    @property
    def shown_box(self) -> Box:
        """The part of its box that has not been scrolled out of view."""
        return self.box if self.within is None else self.box.overlap(self.within.shown_box)

    @property
    def name(self) -> str:
        """Its label, as it reads now."""
        return said(self.label)

    def shown_name(self, canvas: Canvas) -> str:
        """The same in the player's language."""
        return canvas.translated(self.name)

    def height(self, canvas: Canvas, width: float) -> float:
        """The room that it needs at this width."""
        return ROW

    def place(self, canvas: Canvas, box: Box) -> None:
        """Take up this room."""
        self.box = box

    def leaves(self) -> Iterator["Widget"]:
        """Itself, or the widgets within it that show."""
        yield self

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        """Draw it in its `box`."""

    def draw_all(self, canvas: Canvas, focus: "Widget | None", hovered: "Widget | None") -> None:
        """Draw it, and the widgets within it."""
        for widget in self.leaves():
            widget.draw(canvas, widget is focus, widget is hovered)

    def scroll(self, lines: int) -> bool:
        """Move what it shows down by some lines, or up, and say whether it scrolls at all."""
        return False

    def reveal(self, box: Box) -> None:
        """Scroll so that this part of it shows."""
        if self.within:
            self.within.reveal(box)

    def command(self, command: str) -> bool:
        """Answer "accept", "left", "right", "up" or "down", and say whether that was its own to answer."""
        return False

    def click(self, point: tuple[float, float]) -> None:
        """The mouse went down on it."""
        self.command("accept")

    def drag(self, point: tuple[float, float]) -> None:
        """The mouse moved while it was held down, having gone down on it."""

    def _plate(self, canvas: Canvas, focused: bool, hovered: bool) -> Color:
        """Draw its background, and return the colour for its words."""
        theme = canvas.theme
        if theme.button_skin:
            canvas.nine_slice(theme.button_skin, self.box, "white" if self.is_usable else "grey")
        if hovered or not theme.button_skin:
            plain = faded(theme.accent, 0.25) if hovered else faded(theme.text, 0.08)
            canvas.rect(self.box, plain, radius=theme.radius)
        if focused:
            canvas.rect(self.box, theme.accent, radius=theme.radius, outline=2)
        return theme.text if self.is_usable else faded(theme.dim, 0.6)


class Text(Widget):
    """Words, wrapped to the panel's width."""

    focusable = False

    def __init__(self, label: Words, *, size: float = TEXT, color: Color = None, align: str = "left") -> None:
        self.label = label
        self.size = size
        self.color = color
        self.align = align

    def height(self, canvas: Canvas, width: float) -> float:
        return len(canvas.wrap(self.shown_name(canvas), width, self.size)) * canvas.line_height(self.size)

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        canvas.paragraph(self.shown_name(canvas), self.box, self.size, self.color, self.align)


class Button(Widget):
    """Calls `action()`. Its `icon` is a picture's name, and is drawn before its label."""

    def __init__(self, label: Words, action: Callable[[], object], *, icon: str = "", tooltip: Words = "") -> None:
        self.label, self.action = label, action
        self.icon, self.tooltip = icon, tooltip

    def command(self, command: str) -> bool:
        if command == "accept":
            self.action()
        return command == "accept"

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color = self._plate(canvas, focused, hovered)
        side = self.box.h - 10 if self.icon else 0.0
        gap = 6.0 if self.icon and self.name else 0.0
        width = min(canvas.measure(self.shown_name(canvas), TEXT), self.box.w - 16 - side - gap) if self.name else 0.0
        content = self.box.place("center", side + gap + width, side)
        if self.icon:
            canvas.image(self.icon, content._replace(w=side), "white" if self.is_usable else "grey")
        if self.name:
            canvas.text(
                self.shown_name(canvas), content.at("right", -width / 2), TEXT, color, "center", width=width + 1
            )


class _Holder(Widget):
    """One that holds a `value`, and calls `changed(value)` when the player changes it."""

    def __init__(self, label: Words, value: Any, changed: Callable[[Any], object] | None) -> None:
        self.label = label
        self.value = value
        self.changed = changed

    def _set(self, value: Any) -> None:
        if value != self.value:
            self.value = value
            if self.changed:
                self.changed(value)

    def _labelled(self, canvas: Canvas, focused: bool, hovered: bool, share: float) -> Color:
        color = self._plate(canvas, focused, hovered)
        canvas.text(
            self.shown_name(canvas), self.box.at("left", 10), TEXT, color, face="regular", width=self.box.w * share - 16
        )
        return color


class Toggle(_Holder):
    """On or off. It calls `changed(value)`."""

    def __init__(self, label: Words, value: bool = False, changed: Callable[[bool], object] | None = None) -> None:
        super().__init__(label, value, changed)

    def command(self, command: str) -> bool:
        if command == "accept":
            self._set(not self.value)
        return command == "accept"

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color, track = self._labelled(canvas, focused, hovered, 0.8), self.box.place("right", 38, 20, dx=-10)
        canvas.rect(track, canvas.theme.accent if self.value else faded(canvas.theme.dim, 0.4), radius=10)
        canvas.circle(track.at("right", -10) if self.value else track.at("left", 10), 7, color)


class Slider(_Holder):
    """A number from `low` to `high`, by steps. It calls `changed(value)`."""

    def __init__(
        self,
        label: Words,
        value: float = 0.0,
        changed: Callable[[float], object] | None = None,
        *,
        low: float = 0.0,
        high: float = 1.0,
        step: float = 0.05,
    ) -> None:
        if not (low < high and step > 0):
            raise EngineError(f"the slider {said(label)!r} needs a `low` below its `high`, and a `step` above 0")
        super().__init__(label, value, changed)
        self.low = low
        self.high = high
        self.step = step

    @property
    def _track(self) -> Box:
        return self.box.place("right", self.box.w * 0.6 - 64, 6, dx=-56)

    def _move_to(self, value: float) -> None:
        stepped = self.low + round((value - self.low) / self.step) * self.step
        self._set(min(max(round(stepped, 9), self.low), self.high))

    def command(self, command: str) -> bool:
        if command in ("left", "right"):
            self._move_to(self.value + self.step * (1 if command == "right" else -1))
        return command in ("left", "right")

    def click(self, point: tuple[float, float]) -> None:
        if point[0] > self._track.x - 10:
            self.drag(point)

    def drag(self, point: tuple[float, float]) -> None:
        self._move_to(self.low + (point[0] - self._track.x) / max(self._track.w, 1) * (self.high - self.low))

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color, track = self._labelled(canvas, focused, hovered, 0.4), self._track
        filled = track._replace(w=track.w * min(max((self.value - self.low) / (self.high - self.low), 0), 1))
        canvas.rect(track, faded(canvas.theme.dim, 0.4), radius=3)
        canvas.rect(filled, canvas.theme.accent, radius=3)
        canvas.circle(filled.at("right"), 8, color)
        canvas.text(f"{self.value:g}", self.box.at("right", -10), 15, color, "right", width=36)


class TextField(_Holder):
    """A line to type in. It calls `changed(text)` at each letter, and `entered(text)` at Enter."""

    def __init__(
        self,
        label: Words,
        value: str = "",
        changed: Callable[[str], object] | None = None,
        *,
        entered: Callable[[str], object] | None = None,
        longest: int = 200,
    ) -> None:
        super().__init__(label, value, changed)
        self.entered, self.longest = entered, longest
        self._entry = TextEntry(value)
        self._canvas: Canvas | None = None  # on which it was last laid out

    @property
    def entry(self) -> TextEntry:
        """Its caret and selection."""
        self._entry.text, self._entry.longest = self.value, self.longest
        return self._entry

    @property
    def _well(self) -> Box:
        return self.box.place("right", self.box.w * (0.6 if self.name else 1.0) - 8, ROW - 8, dx=-4)

    def place(self, canvas: Canvas, box: Box) -> None:
        self.box, self._canvas = box, canvas

    def type(self, text: str) -> None:
        """Put text in at the caret, as far as there is room."""
        (entry := self.entry).type(text)
        self._set(entry.text)

    def press(self, name: str, held: Callable[[str], bool]) -> bool:
        """Take a key, given which others are held, and say whether it edits."""
        edits = self._canvas is not None and (entry := self.entry).press(name, self._canvas, held)
        if edits:
            self._set(entry.text)
        return edits

    def command(self, command: str) -> bool:
        if command == "accept" and self.entered:
            self.entered(self.value)
        return command == "accept" or self.press(command, lambda _: False)

    def click(self, point: tuple[float, float]) -> None:
        if self._canvas:
            on_its_label = point[0] < self._well.x
            self.entry.point(self._canvas, self._well.inset(8, 0), 1e9 if on_its_label else point[0], TEXT)

    def drag(self, point: tuple[float, float]) -> None:
        if self._canvas:
            self.entry.point(self._canvas, self._well.inset(8, 0), point[0], TEXT, selecting=True)

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color = self._labelled(canvas, focused, hovered, 0.4)
        canvas.rect(self._well, (0, 0, 0, 0.4), radius=canvas.theme.radius)
        self.entry.draw(canvas, self._well.inset(8, 0), TEXT, color, focused=focused)


class ScrollList(_Holder):
    """Lines, of which `rows` show at a time. `value` is the number of the selected one.

    `items` is a list, or a function that gives one. It calls `changed(number)` for a new selection, and
    `chosen(number)` at Enter or a second click.
    """

    LINE = 30.0

    def __init__(
        self,
        items: Sequence[str] | Callable[[], Sequence[str]],
        changed: Callable[[int], object] | None = None,
        *,
        chosen: Callable[[int], object] | None = None,
        rows: int = 6,
    ) -> None:
        super().__init__("", 0, changed)
        self.items = items
        self.chosen = chosen
        self.rows = rows
        self.first = 0

    @property
    def lines(self) -> Sequence[str]:
        """The items as they are now."""
        return self.items() if callable(self.items) else self.items

    def height(self, canvas: Canvas, width: float) -> float:
        return self.rows * self.LINE + 8

    def place(self, canvas: Canvas, box: Box) -> None:
        self.box, self.value = box, max(min(self.value, len(self.lines) - 1), 0)
        self.scroll(0)

    def scroll(self, lines: int) -> bool:
        self.first = max(min(self.first + lines, len(self.lines) - self.rows), 0)
        return len(self.lines) > self.rows

    def line_box(self, number: int) -> Box:
        """Where a line is, if it shows."""
        return Box(self.box.x + 4, self.box.y + 4 + (number - self.first) * self.LINE, self.box.w - 18, self.LINE)

    def command(self, command: str) -> bool:
        if command == "accept" and self.chosen and self.lines:
            self.chosen(self.value)
        number = self.value + (command == "down") - (command == "up")
        if number == self.value or not 0 <= number < len(self.lines):
            return command == "accept"
        self.first = min(max(self.first, number - self.rows + 1), number)
        self._set(number)
        return True

    def click(self, point: tuple[float, float]) -> None:
        number = self.first + min(max(int((point[1] - self.box.y - 4) // self.LINE), 0), self.rows - 1)
        if point[0] > self.box.x + self.box.w - 14:
            self.drag(point)
        elif number == self.value:
            self.command("accept")
        elif number < len(self.lines):
            self._set(number)

    def drag(self, point: tuple[float, float]) -> None:
        if point[0] > self.box.x + self.box.w - 40:
            self.scroll(round((point[1] - self.box.y) / self.box.h * len(self.lines) - self.rows / 2) - self.first)

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color, lines = self._plate(canvas, focused, False), self.lines
        for number in range(self.first, min(self.first + self.rows, len(lines))):
            box = self.line_box(number)
            if number == self.value:
                canvas.rect(box, faded(canvas.theme.accent, 0.35), radius=4)
            canvas.text(lines[number], box.at("left", 8), TEXT, color, face="regular", width=box.w - 16)
        if len(lines) > self.rows:
            rail = self.box.place("right", 5, self.box.h - 12, dx=-5)
            thumb = rail._replace(y=rail.y + rail.h * self.first / len(lines), h=rail.h * self.rows / len(lines))
            canvas.rect(thumb, canvas.theme.dim, radius=2.5)
