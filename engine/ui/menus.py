"""Menus for keys, mouse and gamepad."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.ecs import World
from engine.ui.canvas import Canvas
from engine.ui.layout import Box
from engine.ui.screens import Screen
from engine.ui.theme import faded
from engine.ui.widgets import bar, caption, heading

Callback = Callable[[], object]
_CLOSEST = 29  # units from one line to the next; a menu that would need less scrolls


@dataclass
class Item:
    """A line of a menu. `choice` and `slider` make those that hold a value."""

    label: str
    action: Callback | None = None
    hint: str | Callable[[], str] = ""  # shown under the menu while the item is selected
    value: Callable[[], str | float] | None = None  # a number from 0 to 1 is drawn as a bar
    adjust: Callable[[int], object] | None = None  # called with -1 or 1 for left and right


def _label_of(value: object) -> str:
    if isinstance(value, bool):
        return "On" if value else "Off"
    return str(value).replace("_", " ").title()


def choice(
    label: str,
    holder: object,
    field: str,
    values: Mapping[str, Any] | Sequence[Any] = (False, True),
    hint: str | Callable[[], str] = "",
    changed: Callback = lambda: None,
) -> Item:
    """An item that steps `holder.field` through `values`. A mapping gives the words to show for each."""
    if not isinstance(values, Mapping):
        values = {_label_of(value): value for value in values}
    words, kept = list(values), list(values.values())

    def show() -> str:
        value = getattr(holder, field)
        return words[kept.index(value)] if value in kept else str(value)

    def adjust(step: int) -> None:
        value = getattr(holder, field)
        setattr(holder, field, kept[(kept.index(value) + step) % len(kept) if value in kept else 0])
        changed()

    return Item(label, lambda: adjust(1), hint, show, adjust)


def slider(label: str, holder: object, field: str, hint: str = "", changed: Callback = lambda: None) -> Item:
    """An item that moves `holder.field` from 0 to 1 in tenths."""

    def adjust(step: int) -> None:
        setattr(holder, field, min(max(round(getattr(holder, field) + step / 10, 1), 0.0), 1.0))
        changed()

    return Item(label, None, hint, lambda: float(getattr(holder, field)), adjust)


class Menu(Screen):
    """A title and a column of items at the left, which leaves the right for the backdrop or for `aside`.

    Going back pops it, unless it is given another `back` or is a title: the lowest screen, with a backdrop of its own.
    `aside(canvas, box)` draws in the room that is left.
    """

    ROW = 44.0

    def __init__(
        self,
        title: str,
        items: Sequence[Item],
        subtitle: str = "",
        *,
        back: Callback | None = None,
        backdrop: World | None = None,
        music: str = "",
        aside: Callable[[Canvas, Box], object] | None = None,
    ) -> None:
        self.title = title
        self.items = list(items)
        self.subtitle = subtitle
        self.back = back
        self.aside = aside
        self.name = title.replace("\n", " ")
        self.backdrop = backdrop
        self.music = music
        self.selected = 0
        self.boxes: dict[int, Box] = {}  # where each item was last drawn
        self._glide = 0.0  # the selection, as far as its marker has caught up
        self._first = 0

    @property
    def _has_way_back(self) -> bool:
        return bool(self.back) or self.backdrop is None or self.stack.all[:1] != [self]

    def update(self, dt: float) -> None:
        self._glide += (self.selected - self._glide) * min(dt * 22, 1.0)

    def select(self, index: int) -> None:
        """Move the selection."""
        if self.items and index % len(self.items) != self.selected:
            self.selected = index % len(self.items)
            self.stack.sound("move")

    def point(self) -> None:
        for index, box in self.boxes.items():
            if box.contains(self.stack.pointer):
                self.select(index)

    def press(self, name: str) -> None:
        if name != "mouse:left":
            return super().press(name)
        self.point()
        if (box := self.boxes.get(self.selected)) and box.contains(self.stack.pointer):
            lower = box.x + box.w - 200 < self.stack.pointer[0] < box.x + box.w - 100
            if self.items[self.selected].adjust:
                self.command("left" if lower else "right")
            else:
                self.command("accept")
        return None

    def command(self, command: str) -> None:
        item = self.items[self.selected] if self.items else Item("")
        if command in ("up", "down"):
            self.select(self.selected + (1 if command == "down" else -1))
        elif command in ("left", "right") and item.adjust:
            self.stack.sound("move")
            item.adjust(1 if command == "right" else -1)
        elif command == "accept" and item.action:
            self.stack.sound("accept")
            item.action()
        elif command == "back" and self._has_way_back:
            self.stack.sound("back")
            (self.back or self.stack.pop)()

    def draw(self, canvas: Canvas) -> None:
        theme, window = canvas.theme, canvas.window
        left = canvas.area.x + max(36.0, (window.w - 1100) / 4)
        shade = faded(theme.panel, 1.05)
        canvas.rect(window._replace(w=left + 260), shade)
        canvas.gradient(window._replace(x=left + 260, w=420), shade, faded(shade, 0), across=True)
        canvas.opacity = min(self.age / 0.15 + 0.3, 1.0)
        y = max(min(170.0, 330 - len(self.items) * self.ROW / 2) - 62 * self.title.count("\n"), 70.0)
        for line in self.title.split("\n"):
            heading(canvas, line, (left, y), 60, None, "top left", 456 if self.aside else 520)
            y += 58
        canvas.rect(Box(left, y, 64, 4), theme.accent)
        if self.subtitle:
            caption(canvas, self.subtitle, (left, y + 24))
        self._draw_items(canvas, Box(left, y + 54, 440, window.h - y - 54 - 100))
        if self.aside:
            self.aside(canvas, canvas.area.inset(0, 70)._replace(x=left + 480, w=window.w - 2 * left - 460))
        self.draw_hints(
            canvas, ("↑ ↓", "Choose"), ("accept", "Select"), *([("back", "Back")] if self._has_way_back else [])
        )

    def _draw_items(self, canvas: Canvas, room: Box) -> None:
        theme, even_share = canvas.theme, room.h // max(len(self.items), 1)
        row = min(self.ROW, even_share) if even_share >= _CLOSEST else self.ROW
        shown = min(int(room.h // row), len(self.items))
        self._first = min(max(self._first, self.selected - shown + 1), self.selected)
        marker = Box(room.x - 16, room.y + min(max(self._glide - self._first, 0), shown - 1) * row, room.w, row - 4)
        canvas.gradient(marker, faded(theme.accent, 0.34), faded(theme.accent, 0.02), across=True)
        canvas.rect(marker._replace(w=4), theme.accent)
        self.boxes = {
            n: marker._replace(y=room.y + (n - self._first) * row) for n in range(self._first, self._first + shown)
        }
        for index, box in self.boxes.items():
            item, near = self.items[index], max(1 - abs(self._glide - index), 0.0)
            color = theme.text if index == self.selected else theme.dim
            width = box.w - (230 if item.value else 40)
            canvas.text(item.label, box.at("left", 18 + 8 * near), 24, color, width=width)
            if item.value:
                self._draw_value(canvas, item, box.place("right", 180, 8, dx=-10), index == self.selected)
        foot = room.y + shown * row
        for more, y, arrow in ((self._first, room.y - 10, "↑"), (self._first + shown < len(self.items), foot + 2, "↓")):
            if more:
                canvas.text(arrow, (room.x + room.w - 4, y), 20, theme.accent, "center")
        if self.items:
            hint = self.items[self.selected].hint
            canvas.paragraph(hint() if callable(hint) else hint, room._replace(y=foot + 12, w=420), 17, theme.dim)

    @staticmethod
    def _draw_value(canvas: Canvas, item: Item, box: Box, selected: bool) -> None:
        value, color = item.value and item.value(), canvas.theme.accent if selected else canvas.theme.dim
        if isinstance(value, float):
            bar(canvas, box.inset(22, 0), value, color)
        else:
            canvas.text(str(value), box.at(), 20, color, "center", width=box.w - 36)
        if item.adjust:
            for arrow, side in (("‹", "left"), ("›", "right")):
                canvas.text(arrow, box.at(side), 24, None if selected else faded(color, 0.5), side)
