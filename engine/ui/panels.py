"""Panels that lay out their widgets, and the interface that takes the mouse, keys and gamepad to them."""

from collections.abc import Iterator, Sequence

from engine.ui.canvas import Canvas
from engine.ui.controls import ScrollList, TextField, Widget, Words
from engine.ui.layout import Box
from engine.ui.screens import COMMANDS, Screen
from engine.ui.theme import faded
from engine.ui.widgets import panel

_GAP, _PADDING, _TITLE = 8.0, 12.0, 18.0
_EDITING = ("backspace", "delete", "home", "end")
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_REPEAT_AFTER, _REPEAT_EVERY = 0.4, 0.05


class Column(Widget):
    """Widgets one under another. `children` may be changed at any time."""

    def __init__(self, *children: Widget) -> None:
        self.children = list(children)

    @property
    def _shown(self) -> list[Widget]:
        return [child for child in self.children if child.visible]

    def leaves(self) -> Iterator[Widget]:
        for child in self._shown:
            yield from child.leaves()

    def height(self, canvas: Canvas, width: float) -> float:
        return max(sum(child.height(canvas, width) + _GAP for child in self._shown) - _GAP, 0.0)

    def place(self, canvas: Canvas, box: Box) -> None:
        self.box, top = box, box.y
        for child in self._shown:
            child.place(canvas, box._replace(y=top, h=child.height(canvas, box.w)))
            top += child.box.h + _GAP


class Row(Column):
    """Widgets side by side, each as wide as the others."""

    def height(self, canvas: Canvas, width: float) -> float:
        boxes = Box(0, 0, width, 0).columns(len(self._shown), _GAP)
        return max((child.height(canvas, box.w) for child, box in zip(self._shown, boxes)), default=0.0)

    def place(self, canvas: Canvas, box: Box) -> None:
        self.box = box
        for child, own in zip(self._shown, box.columns(len(self._shown), _GAP)):
            child.place(canvas, own._replace(h=child.height(canvas, own.w)))


class Panel(Column):
    """A column on a plate, at an anchor of the window, and as tall as it needs to be."""

    def __init__(self, *children: Widget, title: Words = "", anchor: str = "center", width: float = 340) -> None:
        super().__init__(*children)
        self.label = title
        self.anchor = anchor
        self.width = width

    def lay_out(self, canvas: Canvas) -> None:
        """Work out where it and its widgets are."""
        head, width = _TITLE * bool(self.name), self.width - 2 * _PADDING
        height = self.height(canvas, width)
        plate = canvas.area.place(self.anchor, self.width, height + head + 2 * _PADDING)
        self.place(canvas, Box(plate.x + _PADDING, plate.y + _PADDING + head, width, height))
        self.box = plate


class Interface:
    """Some panels, of which the last is on top. What it takes of the input reaches nothing else."""

    def __init__(self, canvas: Canvas, panels: Sequence[Panel] = ()) -> None:
        self.canvas, self.panels = canvas, list(panels)
        self.focus: Widget | None = None  # while there is one, it has the arrows, Enter and Esc
        self._pointer = (-1.0, -1.0)
        self._dragged: Widget | None = None
        self._held, self._wait = "", 0.0

    def widgets(self) -> list[Widget]:
        """All that show, laid out as they are now."""
        shown = [one for one in self.panels if one.visible]
        for one in shown:
            one.lay_out(self.canvas)
        found = [widget for one in shown for widget in one.leaves()]
        self.focus = self.focus if self.focus in found and self.focus.enabled else None
        return found

    def step_focus(self, step: int = 1) -> None:
        """Give the focus to the next widget that can have it."""
        if usable := self._usable():
            self.focus = usable[(usable.index(self.focus) + step) % len(usable) if self.focus else 0]

    def press(self, name: str) -> bool:
        """Take an input that went down, and say whether it was for the interface."""
        if not self.panels:
            return False
        self.widgets()
        if name.startswith("mouse:"):
            return self._mouse(name)
        if self.focus is None:
            return False
        typing = isinstance(self.focus, TextField) and ":" not in name
        command = COMMANDS.get(name.replace("pad2:", "pad:"), "") if len(name) > 1 and name != "backspace" else ""
        command = name if typing and name in _EDITING else "" if typing and name == "space" else command
        self._held, self._wait = name if command not in ("", "accept", "back") else "", _REPEAT_AFTER
        if name == "tab":
            self.step_focus()
        elif command == "back":
            self.focus = None
        elif command and not self.focus.command(command) and command in _WAYS:
            self._move_focus(self.focus, *_WAYS[command])
        return typing or bool(command) or name == "tab"

    def release(self, name: str) -> None:
        """Take an input that came up."""
        self._held = self._held * (name != self._held)
        self._dragged = None if name == "mouse:left" else self._dragged

    def point(self, point: tuple[float, float]) -> None:
        """Take the pointer's place on the canvas."""
        self._pointer = point
        if self._dragged:
            self._dragged.drag(point)

    def type(self, text: str) -> None:
        """Take typed text."""
        if isinstance(self.focus, TextField):
            self.focus.type(text)

    def update(self, dt: float) -> None:
        """Repeat a key that is held."""
        self._wait -= dt
        if self._held and self._wait <= 0:
            self.press(self._held)
            self._wait = _REPEAT_EVERY

    def draw(self) -> None:
        """Draw the panels."""
        self.widgets()
        hovered = self._under_pointer()
        for one in (one for one in self.panels if one.visible):
            panel(self.canvas, one.box, one.name)
            for widget in one.leaves():
                widget.draw(self.canvas, widget is self.focus, widget is hovered)

    def _usable(self) -> list[Widget]:
        return [widget for widget in self.widgets() if widget.focusable and widget.enabled]

    def _panel_under_pointer(self) -> Panel | None:
        return next((one for one in self.panels[::-1] if one.visible and one.box.contains(self._pointer)), None)

    def _under_pointer(self) -> Widget | None:
        leaves = top.leaves() if (top := self._panel_under_pointer()) else ()
        return next((one for one in leaves if one.focusable and one.enabled and one.box.contains(self._pointer)), None)

    def _mouse(self, name: str) -> bool:
        inside, widget = self._panel_under_pointer() is not None, self._under_pointer()
        if name == "mouse:left":  # only a text field keeps the keys, so that a click does not stop the player walking
            self.focus, self._dragged = widget if isinstance(widget, TextField) else None, widget
            if widget:
                widget.click(self._pointer)
        elif isinstance(widget, ScrollList) and name.startswith("mouse:wheel"):
            widget.scroll(2 if name.endswith("-") else -2)
        return inside

    def _move_focus(self, start: Widget, across: int, down: int) -> None:
        """To the nearest widget that lies wholly that way."""
        own, found = start.box, []
        for n, widget in enumerate(usable := self._usable()):
            x, y, w, h = widget.box
            gaps = max(x - own.x - own.w, own.x - x - w), max(y - own.y - own.h, own.y - y - h)
            if gaps[abs(down)] >= 0 and (x - own.x) * across + (y - own.y) * down > 0:
                found.append((gaps[abs(down)] + 3 * max(gaps[abs(across)], 0), n))
        self.focus = usable[min(found)[1]] if found else start


class PanelScreen(Screen):
    """Panels as a screen, under which the world waits. Going back pops it."""

    def __init__(self, *panels: Panel) -> None:
        self.interface, self.name = Interface(Canvas(), panels), panels[0].name if panels else ""
        self.interface.step_focus()

    def _pushed(self) -> None:
        self.interface.canvas = self.stack.canvas

    def press(self, name: str) -> None:
        if COMMANDS.get(name.replace("pad2:", "pad:")) == "back" and name != "backspace":
            self.command("back")
        elif not self.interface.press(name) and not name.startswith("mouse:") and not self.interface.focus:
            self.interface.step_focus()

    def release(self, name: str) -> None:
        self.interface.release(name)

    def point(self) -> None:
        self.interface.point(self.stack.pointer)

    def type(self, text: str) -> None:
        self.interface.type(text)

    def update(self, dt: float) -> None:
        if self.interface._held in _EDITING:  # the stack itself repeats the arrows
            self.interface.update(dt)

    def draw(self, canvas: Canvas) -> None:
        canvas.rect(canvas.window, faded(canvas.theme.panel, 0.6))
        self.interface.draw()
        self.draw_hints(canvas, ("← ↑ ↓ →", "Choose"), ("accept", "Select"), ("back", "Back"))
