"""Lists every action with its inputs, and lets the player change them."""

import math
from collections.abc import Callable

from engine.content import Phrase
from engine.input.bindings import device_of
from engine.ui import Box, Canvas, Screen, faded, widgets

_FIXED = [("Esc", "Pause"), ("F1", "Controls"), ("F3", "Profiler"), ("F11", "Full screen"), ("F12", "Screenshot")]
_RESERVED = ("escape", "pad:start", "pad2:start", "f1")
_PRESET, _RESET = "<preset>", "<reset>"  # lines that are not actions
_ROWS = 18  # in each of two columns


class ControlsScreen(Screen):
    name = "Controls"

    def __init__(self, changed: Callable[[], object]) -> None:
        self.changed = changed
        self.selected = 0
        self.waiting = False
        self.boxes: dict[int, Box] = {}

    @property
    def actions(self) -> list[str]:
        """The listed actions, then the lines that choose a preset and that reset them all."""
        controls = self.stack.controls
        lines = [action for action, binding in controls.bindings.items() if binding.label]
        if len(controls.presets) > 1:
            lines.append(_PRESET)
        return [*lines, _RESET]

    def _rows(self) -> int:
        return min(math.ceil(len(self.actions) / 2), _ROWS)

    def press(self, name: str) -> None:
        if self.waiting:
            self.waiting = False
            if name not in _RESERVED:
                self.stack.controls.rebind(self.actions[self.selected], name)
                self.stack.sound("accept")
                self.changed()
        elif name == "f1":
            self.command("back")
        elif name != "mouse:left" or any(box.contains(self.stack.pointer) for box in self.boxes.values()):
            super().press(name)

    def point(self) -> None:
        for index, box in self.boxes.items():
            if box.contains(self.stack.pointer) and not self.waiting:
                self.selected = index

    def command(self, command: str) -> None:
        steps = {"up": -1, "down": 1, "left": -self._rows(), "right": self._rows()}
        if command in steps:
            self.selected = (self.selected + steps[command]) % len(self.actions)
            self.stack.sound("move")
        elif command == "accept":
            self._accept(self.actions[self.selected])
        else:
            super().command(command)

    def _accept(self, line: str) -> None:
        controls = self.stack.controls
        if line == _RESET:
            controls.changed.clear()
            self.stack.notify("The controls are back to their defaults")
            self.changed()
        elif line == _PRESET:
            following = dict(zip(controls.presets, controls.presets[1:]))
            controls.preset = following.get(controls.preset, "")
            self.stack.sound("accept")
            self.changed()
        else:
            self.waiting = True

    def draw(self, canvas: Canvas) -> None:
        theme = canvas.theme
        actions = self.actions
        rows = self._rows()
        canvas.rect(canvas.window, faded(theme.panel, 1.15))
        step = min(36.0, 500 / rows)
        room = canvas.window.place("center", min(canvas.window.w - 50, 1100), rows * step + 120, dy=-22)
        widgets.heading(canvas, "Controls", room.at("top left", 12), 40, None, "top left")
        page, pages = self.selected // (2 * rows), math.ceil(len(actions) / (2 * rows))
        if pages > 1:
            widgets.caption(
                canvas,
                Phrase("Page {page} of {pages}", page=page + 1, pages=pages),
                room.at("top right", -12, 16),
                "right",
            )
        columns = Box(room.x, room.y + 56, room.w, rows * step).columns(2, 24)
        cells = [cell for column in columns for cell in column.rows(rows)]
        self.boxes = dict(zip(range(page * 2 * rows, len(actions)), cells))
        for index, box in self.boxes.items():
            self._draw_line(canvas, actions[index], box, index == self.selected)
        widgets.hints(canvas, _FIXED, room.at("bottom", dy=-8), "bottom")
        self.draw_hints(canvas, ("← ↑ ↓ →", "Choose"), ("accept", "Change"), ("back", "Back"))

    def _draw_line(self, canvas: Canvas, action: str, box: Box, selected: bool) -> None:
        theme, controls = canvas.theme, self.stack.controls
        canvas.rect(box.inset(0, 1), faded(theme.accent, 0.3) if selected else faded(theme.text, 0.04), radius=3)
        x, y = box.at("right", -8)
        if selected and self.waiting:
            x = canvas.text(canvas.translated("Press a key or button"), (x, y), 16, theme.warning, "right").x
        elif action == _PRESET:
            preset = controls.preset.replace("_", " ").capitalize() or "Standard"
            x = canvas.text(canvas.translated(preset), (x, y), 17, None, "right").x
        elif action != _RESET:
            for name in controls.inputs(action)[:4][::-1]:
                color = theme.accent if device_of(name).startswith("pad") else None
                x = widgets.keycap(canvas, controls.layout.label(name), (x, y), "right", color).x - 4
        if action in controls.bindings:
            label, color = controls.bindings[action].label, theme.text
        else:
            label, color = "Preset" if action == _PRESET else "Reset all", theme.dim
        canvas.text(canvas.translated(label), box.at("left", 12), 17, color, face="regular", width=x - box.x - 18)
