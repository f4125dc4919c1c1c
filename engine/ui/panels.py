"""The interface that takes the mouse, keys and gamepad to panels, and a screen that is made of them."""

import math
from collections.abc import Iterable, Iterator, Sequence

from engine.ui.canvas import Canvas
from engine.ui.containers import Panel, Scroll
from engine.ui.controls import TextField, Widget, said
from engine.ui.layout import Box
from engine.ui.pictures import Slot
from engine.ui.screens import Screen, command_of
from engine.ui.text_entry import EDITING_KEYS, MODIFIERS
from engine.ui.theme import faded

_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_GRABS = ("space", "pad:x")
_PAGES = {"pageup": -8, "pagedown": 8, "pad:righty+": -4, "pad:righty-": 4}  # lines to scroll by
_REPEAT_AFTER, _REPEAT_EVERY = 0.4, 0.05
_TOOLTIP_AFTER = 0.45  # seconds
_TOOLTIP_WIDTH, _TOOLTIP_TEXT = 280.0, 15
_LEAST_DRAG = 6.0  # units; a shorter one is a click


class Interface:
    """Some panels, of which the last is on top. What it takes of the input reaches nothing else."""

    def __init__(self, canvas: Canvas, panels: Sequence[Panel] = ()) -> None:
        self.canvas, self.panels = canvas, list(panels)
        self.focus: Widget | None = None  # while there is one, it has the arrows, Enter and Esc
        self.carried: Slot | None = None  # the one whose thing is being moved
        self._pointer = self._pressed_at = (-1.0, -1.0)
        self._dragged: Widget | None = None  # the one on which the mouse went down
        self._revealed: Widget | None = None
        self._modifiers: set[str] = set()
        self._resting: tuple[Widget | None, float] = None, 0.0  # what has been pointed at, and since when
        self._held, self._wait = "", 0.0

    def widgets(self) -> list[Widget]:
        """All that show, laid out as they are now."""
        for one in self.panels:
            one.refresh()
        shown = [one for one in self.panels if one.visible]
        for one in shown:
            one.lay_out(self.canvas)
        found = [widget for one in shown for widget in one.leaves()]
        self.focus = self.focus if self.focus in found and self.focus.is_usable else None
        self.carried = self.carried if self.carried in found and self.carried.can_be_carried else None
        keepers = [one for one in shown if one.keeps_focus]
        if keepers and self.focus not in (own := _usable(keepers[-1].leaves())):
            self.focus = own[0] if own else None
        if self.focus and self.focus is not self._revealed:
            self.focus.reveal(self.focus.box)
            for one in shown:
                one.lay_out(self.canvas)
        self._revealed = self.focus
        return found

    def step_focus(self, step: int = 1) -> None:
        """Give the focus to the next widget that can have it."""
        if usable := _usable(self.widgets()):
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
        if name in MODIFIERS:
            self._modifiers.add(name)
        field = self.focus if isinstance(self.focus, TextField) and ":" not in name else None
        if field is not None and field.press(name, self._is_held):
            self._held, self._wait = name if name in EDITING_KEYS else "", _REPEAT_AFTER
            return True
        return self._key(self.focus, name, typing=field is not None)

    def _is_held(self, name: str) -> bool:
        return name in self._modifiers or self.canvas.controls.held(name)

    def _key(self, focus: Widget, given: str, *, typing: bool) -> bool:
        name = given.replace("pad2:", "pad:")
        is_for_text = len(name) == 1 or name == "backspace" or (typing and name == "space")
        command = "" if is_for_text else command_of(name)
        self._held, self._wait = given if command in _WAYS or name in _PAGES else "", _REPEAT_AFTER
        if name == "tab":
            self.step_focus(-1 if self._is_held("lshift") or self._is_held("rshift") else 1)
        elif name in _PAGES:
            _scroll(focus, _PAGES[name])
        elif self.carried and (command in ("accept", "back") or name in _GRABS):
            self._drop(None if command == "back" else focus)
        elif name in _GRABS and isinstance(focus, Slot) and focus.can_be_carried:
            self.carried = focus
        elif command == "back":
            self.focus = None
            return not any(one.keeps_focus and one.visible for one in self.panels)  # or it is left to pause the game
        elif not command:
            return typing
        elif not focus.command(command) and command in _WAYS:
            self._move_focus(focus, *_WAYS[command])
        return True

    def release(self, name: str) -> None:
        """Take an input that came up."""
        self._modifiers.discard(name)
        if name == self._held:
            self._held = ""
        if name == "mouse:left":
            dragged, self._dragged = self._dragged, None
            if isinstance(dragged, Slot) and self.carried:
                self._drop(self._under_pointer())
            elif isinstance(dragged, Slot) and dragged is self._under_pointer():
                dragged.command("accept")

    def point(self, point: tuple[float, float]) -> None:
        """Take the pointer's place on the canvas."""
        self._pointer = point
        if isinstance(self._dragged, Slot):
            if self._dragged.can_be_carried and math.dist(point, self._pressed_at) > _LEAST_DRAG:
                self.carried = self._dragged
        elif self._dragged:
            self._dragged.drag(point)

    def type(self, text: str) -> None:
        """Take typed text."""
        if isinstance(self.focus, TextField):
            self.focus.type(text)

    def update(self, dt: float) -> None:
        """Repeat a key that is held, and let a panel that has just appeared take the focus."""
        if any(one.keeps_focus for one in self.panels):
            self.widgets()
        self._wait -= dt
        if self._held and self._wait <= 0:
            self.press(self._held)
            self._wait = _REPEAT_EVERY

    def draw(self) -> None:
        """Draw the panels."""
        self.widgets()
        hovered = self._under_pointer()
        for one in self.panels:
            if one.visible:
                one.draw_all(self.canvas, self.focus, hovered)
        if self.carried:
            x, y = self._pointer if self._dragged else (self.focus or self.carried).box.at(dx=10, dy=-10)
            self.carried.draw_icon(self.canvas, Box(x, y, 0, 0).place("center", *self.carried.box[2:]))
        else:
            self._draw_tooltip(self._under_pointer(usable=False) or self.focus)

    def _draw_tooltip(self, widget: Widget | None) -> None:
        canvas = self.canvas
        if widget is not self._resting[0]:
            self._resting = widget, canvas.time
        if (
            widget
            and canvas.time - self._resting[1] >= _TOOLTIP_AFTER
            and (words := canvas.translated(said(widget.tooltip)))
        ):
            lines = canvas.wrap(words, _TOOLTIP_WIDTH, _TOOLTIP_TEXT)
            width = max(canvas.measure(line + " ", _TOOLTIP_TEXT, "regular") for line in lines) + 21
            height = len(lines) * canvas.line_height(_TOOLTIP_TEXT) + 12
            x, y = widget.box.at("bottom", -width / 2, 6)
            x = min(max(x, 4.0), canvas.window.w - width - 4)
            box = Box(x, y if y + height < canvas.window.h else widget.box.y - height - 6, width, height)
            canvas.rect(box, faded(canvas.theme.panel, 2.0), radius=canvas.theme.radius)
            canvas.rect(box, faded(canvas.theme.text, 0.3), radius=canvas.theme.radius, outline=1)
            canvas.paragraph("\n".join(lines), box.inset(10, 6), _TOOLTIP_TEXT)

    def _drop(self, target: Widget | None) -> None:
        carried, self.carried = self.carried, None
        if carried and isinstance(target, Slot) and target is not carried and target.dropped:
            target.dropped(carried.payload)

    def _panel_under_pointer(self) -> Panel | None:
        return next((one for one in self.panels[::-1] if one.visible and one.box.contains(self._pointer)), None)

    def _under_pointer(self, *, usable: bool = True) -> Widget | None:
        leaves = list(top.leaves()) if (top := self._panel_under_pointer()) else []
        return next(
            (one for one in (_usable(leaves) if usable else leaves) if one.shown_box.contains(self._pointer)), None
        )

    def _mouse(self, name: str) -> bool:
        top, widget = self._panel_under_pointer(), self._under_pointer()
        if name == "mouse:left":  # only a text field keeps the keys, so that a click does not stop the player walking
            self.focus = widget if isinstance(widget, TextField) else None
            self.carried, self._pressed_at = None, self._pointer
            self._dragged = widget or self._bar_under_pointer()
            if isinstance(self._dragged, Scroll):
                self._dragged.drag(self._pointer)
            elif widget and not isinstance(widget, Slot):  # whose click is told from a drag when the button comes up
                widget.click(self._pointer)
        elif top and name.startswith("mouse:wheel"):
            _scroll(self._under_pointer(usable=False) or top, 2 if name.endswith("-") else -2)
        return top is not None

    def _bar_under_pointer(self) -> Scroll | None:
        leaves = top.leaves() if (top := self._panel_under_pointer()) else ()
        scrolls = (one for leaf in leaves for one in _outward(leaf) if isinstance(one, Scroll))
        return next((one for one in scrolls if one.rail.contains(self._pointer)), None)

    def _move_focus(self, start: Widget, across: int, down: int) -> None:
        """To the nearest widget that lies wholly that way. With none, what lies that way is scrolled into view."""
        own, found, kin = start.box, [], set(_outward(start))
        for n, widget in enumerate(usable := _usable(self.widgets())):
            x, y, w, h = widget.box
            gaps = max(x - own.x - own.w, own.x - x - w), max(y - own.y - own.h, own.y - y - h)
            if gaps[abs(down)] >= 0 and (x - own.x) * across + (y - own.y) * down > 0:
                apart = [one for one in _outward(widget) if isinstance(one, Scroll) and one not in kin]
                is_hidden_elsewhere = bool(apart) and widget.shown_box.h == 0
                has_left = _scroll_round(start) not in set(_outward(widget))
                found.append((is_hidden_elsewhere, has_left, gaps[abs(down)] + 3 * max(gaps[abs(across)], 0), n))
        if found:
            self.focus = usable[min(found)[-1]]
        elif start.within:
            _scroll(start.within, 2 * down)


def _usable(widgets: Iterable[Widget]) -> list[Widget]:
    return [widget for widget in widgets if widget.focusable and widget.is_usable]


def _outward(widget: Widget | None) -> Iterator[Widget]:
    """It, and each that it lies within."""
    while widget:
        yield widget
        widget = widget.within


def _scroll_round(widget: Widget) -> Widget | None:
    return next((one for one in _outward(widget) if isinstance(one, Scroll)), None)


def _scroll(widget: Widget, lines: int) -> None:
    """The innermost that can."""
    for one in _outward(widget):
        if one.scroll(lines):
            return


class PanelScreen(Screen):
    """Panels as a screen, under which the world waits. Going back pops it."""

    def __init__(self, *panels: Panel) -> None:
        self.interface, self.name = Interface(Canvas(), panels), panels[0].name if panels else ""
        if not any(panel.keeps_focus for panel in panels):  # one that does takes it by itself
            self.interface.step_focus()

    def _pushed(self) -> None:
        self.interface.canvas = self.stack.canvas

    def press(self, name: str) -> None:
        if command_of(name) == "back" and name != "backspace" and not self.interface.carried:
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
        if command_of(self.interface._held) not in _WAYS:  # which the stack itself repeats
            self.interface.update(dt)

    def draw(self, canvas: Canvas) -> None:
        canvas.rect(canvas.window, faded(canvas.theme.panel, 0.6))
        self.interface.draw()
        self.draw_hints(canvas, ("← ↑ ↓ →", "Choose"), ("accept", "Select"), ("back", "Back"))
