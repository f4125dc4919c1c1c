"""The editor's small buttons and fields. They are made anew in each frame, so they always show the draft as it is."""

from collections.abc import Callable, Sequence
from typing import Any

from engine.ecs import Color
from engine.errors import EngineError
from engine.ui import Box, Button, Canvas, TextEntry, Widget, faded

_LONGEST = 600  # letters in a field
_LABEL_WIDTH = 66.0


class _Plate(Button):
    """It is blank, for its maker to draw on. One that is `on` stands out."""

    on = False

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        theme = canvas.theme
        plain = faded(theme.text, 0.2 if hovered else 0.07)
        canvas.rect(self.box, faded(theme.accent, 0.35) if self.on else plain, radius=4)
        if self.on:
            canvas.rect(self.box, theme.accent, radius=4, outline=1)


class _Field(_Plate):
    """A click steps through its `choices` or turns a switch, or else opens its `entry`."""

    def __init__(self, label: str, value: Any, change: Callable[[Any], object], choices: Sequence[str]) -> None:
        super().__init__(
            label, self._step, tooltip="Click for the next choice" if choices else "Click, type, then Enter"
        )
        self.value, self.change, self.choices = value, change, choices
        self.entry: TextEntry | None = None

    def _step(self) -> None:
        value, choices = self.value, self.choices
        if choices:
            self.change(choices[(choices.index(value) + 1) % len(choices) if value in choices else 0])
        elif isinstance(value, bool):
            self.change(not value)
        else:
            self.entry = TextEntry(str(value), _LONGEST, selected=True)

    def take_what_was_typed(self) -> None:
        if self.entry is None or (text := self.entry.text) == str(self.value):
            return
        try:
            entered = (type(self.value) if isinstance(self.value, int | float) else str)(text.strip())
        except ValueError:
            wanted = "whole number" if isinstance(self.value, int) else "number"
            raise EngineError(f"{self.name} must be a {wanted}, not {text!r}") from None
        if entered != self.value:
            self.change(entered)

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        self.on, box = self.entry is not None, self.box
        super().draw(canvas, focused, hovered)
        canvas.text(
            self.name, box.at("left", -_LABEL_WIDTH), 14, canvas.theme.dim, face="regular", shadow=False, width=62
        )
        if self.entry:
            self.entry.draw(canvas, box.inset(6, 0), 14)
        else:
            canvas.text(str(self.value) or "–", box.at("left", 6), 14, face="regular", shadow=False, width=box.w - 10)


class Form:
    def __init__(self) -> None:
        self.widgets: dict[str, Widget] = {}  # by name, as last drawn
        self.typing: _Field | None = None
        self.hint = ""  # that of the widget under the pointer

    def begin(self, canvas: Canvas, pointer: tuple[float, float]) -> None:
        self.canvas = canvas
        self.pointer = pointer
        self.widgets = {}
        self.hint = ""

    def show(self, widget: Widget, box: Box) -> None:
        self.widgets[widget.name] = widget
        widget.place(self.canvas, box)
        if is_hovered := box.contains(self.pointer):
            self.hint = str(widget.tooltip)
        widget.draw(self.canvas, False, is_hovered)

    def area(self, name: str, box: Box, action: Callable[[], object], on: bool = False, hint: str = "") -> None:
        """A plate to click, for the caller to draw on."""
        plate = _Plate(name, action, tooltip=hint)
        plate.on = on
        self.show(plate, box)

    def button(self, label: str, box: Box, action: Callable[[], object], on: bool = False, hint: str = "") -> None:
        self.area(label, box, action, on, hint)
        self.canvas.text(label, box.at(), 15, None, "center", shadow=False, width=box.w - 6)

    def line(self, text: str, box: Box, action: Callable[[], object], on: bool = False, color: Color = None) -> None:
        self.area(text, box, action, on, text)
        self.canvas.text(text, box.at("left", 8), 14, color, face="regular", shadow=False, width=box.w - 14)

    def field(
        self, label: str, box: Box, value: Any, change: Callable[[Any], object], choices: Sequence[str] = ()
    ) -> None:
        """A labelled value."""
        is_typed_in = self.typing is not None and self.typing.name == label
        widget = self.typing if self.typing and is_typed_in else _Field(label, value, change, choices)
        self.show(widget, box.place("right", box.w - _LABEL_WIDTH, box.h))

    def click(self, point: tuple[float, float]) -> bool:
        """Whether it was on a widget."""
        self.finish()
        for widget in self.widgets.values():
            if widget.box.contains(point):
                widget.click(point)
                self.typing = widget if isinstance(widget, _Field) and widget.entry else None
                return True
        return False

    def type(self, text: str) -> None:
        if self.typing and self.typing.entry:
            self.typing.entry.type(text)

    def press(self, name: str) -> None:
        """A key went down while typing."""
        if name == "enter":
            self.finish()
        elif name == "escape":
            self.typing = None
        elif self.typing and self.typing.entry:
            self.typing.entry.press(name, self.canvas)

    def finish(self) -> None:
        typing, self.typing = self.typing, None
        if typing:
            typing.take_what_was_typed()
