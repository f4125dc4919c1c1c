"""Buttons and fields for the mouse. They are drawn anew in each frame, and remember only what a click on each does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from engine.ecs import Color
from engine.errors import EngineError
from engine.ui import Box, Canvas, TextEntry, faded

_LONGEST = 600  # letters in a field


@dataclass
class _Typing:
    label: str
    entry: TextEntry
    done: Callable[[str], object]


class Form:
    def __init__(self) -> None:
        self.buttons: dict[str, tuple[Box, Callable[[], object]]] = {}  # by name, as last drawn
        self.typing: _Typing | None = None
        self.hint = ""  # that of the button under the pointer

    def begin(self, canvas: Canvas, pointer: tuple[float, float]) -> None:
        self.canvas = canvas
        self.pointer = pointer
        self.buttons = {}
        self.hint = ""

    def area(self, name: str, box: Box, action: Callable[[], object], on: bool = False, hint: str = "") -> None:
        """A plate to click, for the caller to draw on."""
        theme, over = self.canvas.theme, box.contains(self.pointer)
        self.buttons[name], self.hint = (box, action), hint if over else self.hint
        self.canvas.rect(box, faded(theme.accent, 0.35) if on else faded(theme.text, 0.2 if over else 0.07), radius=4)
        if on:
            self.canvas.rect(box, theme.accent, radius=4, outline=1)

    def button(self, label: str, box: Box, action: Callable[[], object], on: bool = False, hint: str = "") -> None:
        self.area(label, box, action, on, hint)
        self.canvas.text(label, box.at(), 15, None, "center", shadow=False, width=box.w - 6)

    def line(self, text: str, box: Box, action: Callable[[], object], on: bool = False, color: Color = None) -> None:
        self.area(text, box, action, on, text)
        self.canvas.text(text, box.at("left", 8), 14, color, face="regular", shadow=False, width=box.w - 14)

    def field(
        self, label: str, box: Box, value: Any, change: Callable[[Any], object], choices: Sequence[str] = ()
    ) -> None:
        """A labelled value. A click steps through `choices` or a switch, or else starts typing."""

        def typed(text: str) -> None:
            if text == str(value):
                return
            try:
                entered = (type(value) if isinstance(value, int | float) else str)(text.strip())
            except ValueError:
                raise EngineError(
                    f"{label} must be a {'whole ' if isinstance(value, int) else ''}number, not {text!r}"
                ) from None
            if entered != value:
                change(entered)

        def click() -> None:
            if choices:
                change(choices[(choices.index(value) + 1) % len(choices) if value in choices else 0])
            elif isinstance(value, bool):
                change(not value)
            else:
                self.typing = _Typing(label, TextEntry(str(value), _LONGEST, selected=True), typed)

        canvas, entry = self.canvas, box.place("right", box.w - 66, box.h)
        typing = self.typing if self.typing and self.typing.label == label else None
        canvas.text(label, box.at("left"), 14, canvas.theme.dim, face="regular", shadow=False, width=62)
        self.area(
            label, entry, click, bool(typing), "Click for the next choice" if choices else "Click, type, then Enter"
        )
        if typing:
            typing.entry.draw(canvas, entry.inset(6, 0), 14)
        else:
            canvas.text(str(value) or "–", entry.at("left", 6), 14, face="regular", shadow=False, width=entry.w - 10)

    def click(self, point: tuple[float, float]) -> bool:
        """Whether it was on a button."""
        self.finish()
        for box, action in self.buttons.values():
            if box.contains(point):
                action()
                return True
        return False

    def type(self, text: str) -> None:
        if self.typing:
            self.typing.entry.type(text)

    def press(self, name: str) -> None:
        """A key went down while typing."""
        if name == "enter":
            self.finish()
        elif name == "escape":
            self.typing = None
        elif self.typing:
            self.typing.entry.press(name, self.canvas)

    def finish(self) -> None:
        typing, self.typing = self.typing, None
        if typing:
            typing.done(typing.entry.text)
