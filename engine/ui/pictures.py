"""Widgets that show pictures: a plain one, and the slot of an inventory."""

from collections.abc import Callable
from typing import Any

from engine.content.images import images
from engine.ecs import Color
from engine.ui.canvas import Canvas
from engine.ui.controls import Widget, Words, said
from engine.ui.layout import Box


def draw_fitted(canvas: Canvas, image: str, box: Box, tint: Color = "white", *, pixelated: bool = False) -> None:
    """As large as fits in the box, with its shape kept."""
    width, height = images(image).size
    scale = min(box.w / width, box.h / height)
    canvas.image(image, box.place("center", width * scale, height * scale), tint, pixelated=pixelated)


class Picture(Widget):
    """A picture, by its name or by a function that gives one. It fills the width, unless it is given a `height`."""

    focusable = False

    def __init__(self, image: Words, *, height: float = 0.0, tint: Color = "white", pixelated: bool = False) -> None:
        self.image, self.tint, self.pixelated = image, tint, pixelated
        self._height = height

    def height(self, canvas: Canvas, width: float) -> float:
        if self._height or not (name := said(self.image)):
            return self._height
        return width * images(name).height / images(name).width

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        if name := said(self.image):
            draw_fitted(canvas, name, self.box, self.tint, pixelated=self.pixelated)


class Slot(Widget):
    """A square that holds a thing, whose picture is `icon`. The icon and the `count` in its corner may be functions.

    A click or Enter calls `action()`. One with an icon and a `payload` can be dragged to another, or carried there
    after Space or a gamepad's X, and that one then calls `dropped(payload)`. Its `label` is its tooltip.
    """

    def __init__(
        self,
        label: Words = "",
        action: Callable[[], object] | None = None,
        *,
        icon: Words = "",
        count: Words | int = "",
        payload: Any = None,
        dropped: Callable[[Any], object] | None = None,
        pixelated: bool = False,
    ) -> None:
        self.label = self.tooltip = label
        self.action, self.icon, self.count = action, icon, str(count) if isinstance(count, int) else count
        self.payload, self.dropped = payload, dropped
        self.pixelated = pixelated

    @property
    def can_be_carried(self) -> bool:
        """Whether it holds something to move."""
        return self.payload is not None and bool(said(self.icon))

    def height(self, canvas: Canvas, width: float) -> float:
        return width

    def command(self, command: str) -> bool:
        if command == "accept" and self.action:
            self.action()
        return command == "accept"

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        color = self._plate(canvas, focused, hovered)
        self.draw_icon(canvas, self.box)
        if not said(self.icon) and (label := self.shown_name(canvas)):
            canvas.text(label, self.box.at("center"), 15, color, "center", width=self.box.w - 8)
        if count := said(self.count):
            canvas.text(count, self.box.at("bottom right", -5, -5), 15, color, "bottom right", width=self.box.w - 8)

    def draw_icon(self, canvas: Canvas, box: Box) -> None:
        """In its own box, or wherever it is being carried."""
        if icon := said(self.icon):
            tint = "white" if self.is_usable else "grey"
            draw_fitted(canvas, icon, box.inset(box.w * 0.12), tint, pixelated=self.pixelated)
