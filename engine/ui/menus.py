"""Menus for keys, mouse and gamepad."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.ecs import Color, World
from engine.ui.canvas import Canvas
from engine.ui.controls import TEXT, TextField, Widget, said
from engine.ui.layout import Box
from engine.ui.menu_style import MenuPage
from engine.ui.screens import Screen
from engine.ui.theme import faded
from engine.ui.widgets import bar

Callback = Callable[[], object]
_CLOSEST = 29  # units from one line to the next; a menu that would need less scrolls


@dataclass(eq=False)
class Item(Widget):
    """A line of a menu, which can stand in a panel too. `choice` and `slider` make those that hold a value."""

    label: str = field()
    action: Callback | None = None
    hint: str | Callable[[], str] = ""  # shown under the menu while the item is selected
    value: Callable[[], str | float] | None = None  # a number from 0 to 1 is drawn as a bar
    adjust: Callable[[int], object] | None = None  # called with -1 or 1 for left and right

    def command(self, command: str) -> bool:
        if command in ("left", "right") and self.adjust:
            self.adjust(1 if command == "right" else -1)
        elif command == "accept" and self.action:
            self.action()
        else:
            return False
        return True

    def click(self, point: tuple[float, float]) -> None:
        self.command(self.command_at(point))

    def command_at(self, point: tuple[float, float]) -> str:
        """What a click there means."""
        if not self.adjust:
            return "accept"
        return "left" if 100 < self.box.x + self.box.w - point[0] < 200 else "right"

    def draw(self, canvas: Canvas, focused: bool, hovered: bool) -> None:
        self._draw_words(canvas, TEXT, self._plate(canvas, focused, hovered), 10.0, is_selected=focused or hovered)

    def _draw_words(
        self, canvas: Canvas, size: float, color: Color, indent: float, *, is_selected: bool, face: str = "bold"
    ) -> None:
        width = self.box.w - (230 if self.value else 40)
        canvas.text(self.shown_name(canvas), self.box.at("left", indent), size, color, face=face, width=width)
        if not self.value:
            return
        value, box = self.value(), self.box.place("right", 180, 8, dx=-10)
        color = canvas.theme.accent if is_selected else canvas.theme.dim
        if isinstance(value, float):
            bar(canvas, box.inset(22, 0), value, color)
        else:
            canvas.text(canvas.translated(str(value)), box.at(), min(size, 20), color, "center", width=box.w - 36)
        if self.adjust:
            for arrow, side in (("‹", "left"), ("›", "right")):
                canvas.text(arrow, box.at(side), 24, None if is_selected else faded(color, 0.5), side)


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
    """A title and a column of items, laid out by the `MenuStyle`, which leaves room for a backdrop or for `aside`.

    Going back pops it, unless it is given another `back` or is a title: the lowest screen, with a backdrop of its own.
    `aside(canvas, box)` draws in the room that is left. Any widget of one line may be among the items.
    """

    def __init__(
        self,
        title: str,
        items: Sequence[Widget],
        subtitle: str = "",
        *,
        back: Callback | None = None,
        backdrop: World | None = None,
        music: str = "",
        aside: Callable[[Canvas, Box], object] | None = None,
    ) -> None:
        self.title = title
        self.items: list[Any] = list(items)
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

    @property
    def _current(self) -> Widget:
        return self.items[min(self.selected, len(self.items) - 1)] if self.items else Widget()

    def press(self, name: str) -> None:
        current, pointer = self._current, self.stack.pointer
        if name == "mouse:left":
            self.point()
            if (box := self.boxes.get(self.selected)) and box.contains(pointer) and self._current.is_usable:
                self._click(self._current, box)
        elif isinstance(current, TextField) and current.is_usable and ":" not in name:
            current.place(self.stack.canvas, current.box)
            if not current.press(name, self.stack.controls.held) and name in ("up", "down", "enter", "escape"):
                super().press(name)
        else:
            super().press(name)

    def _click(self, widget: Widget, box: Box) -> None:
        widget.place(self.stack.canvas, box)
        if isinstance(widget, Item):
            self.command(widget.command_at(self.stack.pointer))
        else:
            widget.click(self.stack.pointer)

    def type(self, text: str) -> None:
        if isinstance(current := self._current, TextField) and current.is_usable:
            current.type(text)

    def command(self, command: str) -> None:
        if command in ("up", "down"):
            self.select(self.selected + (1 if command == "down" else -1))
        elif command == "back":
            if self._has_way_back:
                self.stack.sound("back")
                (self.back or self.stack.pop)()
        elif self._current.is_usable and self._current.command(command):
            self.stack.sound("accept" if command == "accept" else "move")

    def draw(self, canvas: Canvas) -> None:
        style = self.stack.menu_style
        title, height = canvas.translated(self.title), len(self.items) * style.row
        layout = style.draw_page(canvas, MenuPage(title, self.subtitle, height, bool(self.aside), self.age))
        self._draw_items(canvas, layout.items)
        if self.aside:
            self.aside(canvas, layout.aside)
        self.draw_hints(
            canvas, ("↑ ↓", "Choose"), ("accept", "Select"), *([("back", "Back")] if self._has_way_back else [])
        )

    def _draw_items(self, canvas: Canvas, room: Box) -> None:
        theme, even_share = canvas.theme, room.h // max(len(self.items), 1)
        style = self.stack.menu_style
        row = min(style.row, even_share) if even_share >= _CLOSEST else style.row
        shown = min(int(room.h // row), len(self.items))
        self.selected = max(min(self.selected, len(self.items) - 1), 0)  # since `items` may have been changed
        self._first = min(max(self._first, self.selected - shown + 1), self.selected, len(self.items) - shown)
        marker = Box(room.x - 16, room.y + min(max(self._glide - self._first, 0), shown - 1) * row, room.w, row - 4)
        style.draw_marker(canvas, marker)
        self.boxes = {
            n: marker._replace(y=room.y + (n - self._first) * row) for n in range(self._first, self._first + shown)
        }
        for index, box in self.boxes.items():
            item, is_selected = self.items[index], index == self.selected
            item.place(canvas, box)
            if isinstance(item, Item):
                color = theme.text if is_selected else theme.dim
                if not item.enabled:
                    color = faded(color, 0.5)
                indent = 18 + style.indent * max(1 - abs(self._glide - index), 0.0)
                item._draw_words(canvas, style.text_size, color, indent, is_selected=is_selected, face=style.face)
            else:
                item.draw(canvas, is_selected, False)
        foot = room.y + shown * row
        for more, y, arrow in ((self._first, room.y - 10, "↑"), (self._first + shown < len(self.items), foot + 2, "↓")):
            if more:
                canvas.text(arrow, (room.x + room.w - 4, y), 20, theme.accent, "center")
        hint = said(current.hint if isinstance(current := self._current, Item) else current.tooltip)
        canvas.paragraph(canvas.translated(hint), room._replace(y=foot + 12, w=room.w - 20), 17, theme.dim)
