"""Buttons, toggles, sliders, text fields and lists. A `Panel` lays them out, and an `Interface` works them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from engine.ecs import Color
from engine.errors import EngineError
from engine.ui.canvas import Canvas
from engine.ui.layout import Box
from engine.ui.theme import faded

ROW, TEXT = 36.0, 18
Words = str | Callable[[], str]


def _said(words: Words) -> str:
    return words() if callable(words) else words


class Widget:
    """The base of them all. A `label` may be a function, which is asked each time it is drawn."""

    focusable = True
    label: Words = ""
    box = Box(0.0, 0.0, 0.0, 0.0)  # where it was last laid out
    visible = enabled = True

    @property
    def name(self) -> str:
        """Its label, as it reads now."""
        return _said(self.label)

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
        canvas.rect(self.box, faded(theme.accent, 0.25) if hovered else faded(theme.text, 0.08), radius=theme.radius)
        if focused:
            canvas.rect(self.box, theme.accent, radius=theme.radius, outline=2)
        return theme.text if self.enabled else faded(theme.dim, 0.6)


class Text(Widget):
    """Words, wrapped to the panel's width."""

    focusable = False

    def __init__(self, label: Words, *, size: float = TEXT, color: Color = None, align: str = "left") -> None:
        self.label = label
        self.size = size
        self.color = color
        self.align = align

    def height(self, canvas: Canvas, width: float) -> float:
        return len(canvas.wrap(self.name, width, self.size)) * self.size * 1.35

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        canvas.paragraph(self.name, self.box, self.size, self.color, self.align)


class Button(Widget):
    """Calls `action()`."""

    def __init__(self, label: Words, action: Callable[[], object]) -> None:
        self.label, self.action = label, action

    def command(self, command: str) -> bool:
        if command == "accept":
            self.action()
        return command == "accept"

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color = self._plate(canvas, focused, hovered)
        canvas.text(self.name, self.box.at(), TEXT, color, "center", width=self.box.w - 16)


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
        canvas.text(self.name, self.box.at("left", 10), TEXT, color, face="regular", width=self.box.w * share - 16)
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
            raise EngineError(f"the slider {_said(label)!r} needs a `low` below its `high`, and a `step` above 0")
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
        self._after = 0  # letters after the caret

    @property
    def _halves(self) -> tuple[str, str]:
        caret = max(len(self.value) - self._after, 0)
        return self.value[:caret], self.value[caret:]

    def type(self, text: str) -> None:
        """Put text in at the caret, as far as there is room."""
        before, after = self._halves
        self._set(before + text[: max(self.longest - len(self.value), 0)] + after)

    def command(self, command: str) -> bool:
        before, after = self._halves
        moves = {"left": len(after) + bool(before), "right": len(after[1:]), "home": len(self.value), "end": 0}
        if command in moves:
            self._after = moves[command]
        elif command == "backspace":
            self._set(before[:-1] + after)
        elif command == "delete":
            self._after = len(after[1:])
            self._set(before + after[1:])
        elif command == "accept" and self.entered:
            self.entered(self.value)
        return command not in ("up", "down")

    def click(self, point: tuple[float, float]) -> None:
        self._after = 0

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        share = 0.4 if self.name else 0.0
        color = self._labelled(canvas, focused, hovered, 0.4)
        well, (before, after) = self.box.place("right", self.box.w * (1 - share) - 8, ROW - 8, dx=-4), self._halves
        canvas.rect(well, (0, 0, 0, 0.4), radius=canvas.theme.radius)
        while canvas.measure(before, TEXT, "regular") > well.w - 18:
            before = before[1:]
        while after and canvas.measure(before + after, TEXT, "regular") > well.w - 16:
            after = after[:-1]
        canvas.text(before + after, well.at("left", 8), TEXT, color, face="regular")
        if focused and canvas.time % 1 < 0.6:
            canvas.rect(
                well.place("left", 2, TEXT, dx=8 + canvas.measure(before, TEXT, "regular")), canvas.theme.accent
            )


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

    def scroll(self, lines: int) -> None:
        """Move what shows down by some lines, or up."""
        self.first = max(min(self.first + lines, len(self.lines) - self.rows), 0)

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
