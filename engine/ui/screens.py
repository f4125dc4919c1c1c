"""Screens lie in a stack over the game, which runs only while the stack is empty."""

import sys
from collections.abc import Callable

from engine.ecs import World
from engine.input.controls import Controls
from engine.ui.canvas import Canvas
from engine.ui.menu_style import MenuStyle
from engine.ui.widgets import hints

_ARROWS = {"up": "lefty+", "down": "lefty-", "left": "leftx-", "right": "leftx+"}
_KEYS = {"up": "w", "down": "s", "left": "a", "right": "d"}
COMMANDS = {
    **{name: way for way, stick in _ARROWS.items() for name in (way, _KEYS[way], f"pad:{way}", f"pad:{stick}")},
    **dict.fromkeys(("enter", "space", "pad:a", "pad:start", "mouse:left"), "accept"),
    **dict.fromkeys(("escape", "backspace", "pad:b", "mouse:right"), "back"),
    **{"mouse:wheel+": "up", "mouse:wheel-": "down"},
}
_FADE = 0.22  # seconds, each way
_REPEAT_AFTER, _REPEAT_EVERY = 0.4, 0.09


def command_of(name: str) -> str:
    """What an input means in a menu, if anything. Both gamepads mean the same."""
    return COMMANDS.get(name.replace("pad2:", "pad:"), "")


class Screen:
    """Override `draw`, and `command` or the raw input methods. `stack` is set when it is pushed."""

    stack: "Screens"
    name = ""  # shown in the window's title
    backdrop: World | None = None  # a world that runs behind this screen and those over it
    music = ""  # plays under this screen and those over it
    age = 0.0  # seconds since it came to the top

    def _pushed(self) -> None:
        """Called when it has been pushed."""

    def draw(self, canvas: Canvas) -> None:
        """Draw the screen. Only the top one is drawn."""

    def update(self, dt: float) -> None:
        """Called each tick while it is on top."""

    def step_backdrop(self) -> None:
        """Run one tick of the backdrop."""
        if self.backdrop is not None:
            self.backdrop.step()

    def command(self, command: str) -> None:
        """Answer "up", "down", "left", "right", "accept" or "back", from any device."""
        if command == "back":
            self.stack.sound("back")
            self.stack.pop()

    def press(self, name: str) -> None:
        """An input went down: "q", "mouse:left", "pad:a"."""
        if command := command_of(name):
            self.command(command)

    def release(self, name: str) -> None:
        """An input came up."""

    def point(self) -> None:
        """The pointer moved to `stack.pointer`."""

    def type(self, text: str) -> None:
        """Text was typed."""

    def may_close(self) -> bool:
        """Whether the window may close now. To refuse, push a screen that says why."""
        return True

    def draw_hints(self, canvas: Canvas, *entries: tuple[str, str]) -> None:
        """Show at the foot of the screen what "accept", "back" or other keys do."""
        pad = canvas.controls.device.startswith("pad")
        names = {"accept": "A" if pad else "Enter", "back": "B" if pad else "Esc"}
        named = [(names.get(keys, keys), words) for keys, words in entries]
        hints(canvas, named, canvas.area.at("bottom"), "bottom", plate=True)


class Screens:
    """The stack."""

    def __init__(self, controls: Controls, sound: Callable[[str], None] = lambda name: None) -> None:
        self.controls = controls
        self.sound = sound  # plays "move", "accept", "back" or "type"
        self.canvas = Canvas(controls)  # on which they are drawn
        self.menu_style = MenuStyle()
        self.all: list[Screen] = []
        self.pointer = (-1.0, -1.0)  # in canvas units
        self._dark = 0.0
        self._then: Callable[[], object] | None = None
        self._repeat = "", 0.0
        self._notices: list[tuple[str, float]] = []

    @property
    def top(self) -> Screen | None:
        """The screen that gets input."""
        return self.all[-1] if self.all else None

    @property
    def fading(self) -> bool:
        """Whether a fade is under way."""
        return bool(self._then or self._dark)

    def push(self, screen: Screen) -> None:
        """Put a screen on top."""
        screen.stack, screen.age = self, 0.0
        self.all.append(screen)
        screen._pushed()

    def pop(self) -> None:
        """Take the top screen away."""
        del self.all[-1:]
        if self.top:
            self.top.age = 0.0

    def fade(self, then: Callable[[], object]) -> None:
        """Go to black, call `then`, and come back."""
        self._then = self._then or then

    def replace(self, screen: Screen) -> None:
        """Fade to a screen in place of the top one."""

        def swap() -> None:
            self.pop()
            self.push(screen)

        self.fade(swap)

    def notify(self, message: str, seconds: float = 4.0) -> None:
        """Show a line for a while, over everything."""
        self._notices = [*(notice for notice in self._notices[-2:] if notice[0] != message), (message, seconds)]

    def take_notices(self) -> list[str]:
        """Those that are showing, for a program that shows them in its own way."""
        notices, self._notices = self._notices, []
        return [message for message, _ in notices]

    def warn(self, message: str) -> None:
        """Show a problem for longer, and on the terminal too."""
        print(message, file=sys.stderr)
        self.notify(message, seconds=8.0)

    def press(self, name: str) -> None:
        """Hand an input to the top screen."""
        if self.top and not self._then:
            self._repeat = name, _REPEAT_AFTER
            self.top.press(name)

    def update(self, dt: float) -> None:
        """Move fades, notices, held keys and the top screen on."""
        self._notices = [(message, left - dt) for message, left in self._notices if left > dt]
        self._dark = min(max(self._dark + dt / _FADE * (1 if self._then else -1), 0.0), 1.0)
        if self._then and self._dark == 1:
            then, self._then = self._then, None
            then()
        name, wait = self._repeat
        if self.top and self.controls.held(name) and command_of(name) in _ARROWS:
            self._repeat = name, wait - dt if wait > 0 else _REPEAT_EVERY
            if wait <= 0:
                self.top.press(name)
        if self.top:
            self.top.age += dt
            self.top.update(dt)

    def draw(self, canvas: Canvas) -> None:
        """The top screen, the fade and the notices."""
        if self.top:
            self.top.draw(canvas)
        canvas.opacity = 1.0
        if self._dark:
            canvas.rect(canvas.window, (0, 0, 0, self._dark))
        y = 70.0
        for message, left in self._notices:
            canvas.opacity, lines = min(left / 0.4, 1.0), canvas.wrap(canvas.translated(message), 800, 17)
            width = max(canvas.measure(line, 17, "regular") for line in lines) + 44
            box = canvas.area.place("top", width, len(lines) * 23 + 16, dy=y)
            canvas.rect(box, (0.03, 0.04, 0.06, 0.92), radius=canvas.theme.radius)
            canvas.paragraph("\n".join(lines), box.inset(12, 8), 17, align="center")
            y += box.h + 6
        canvas.opacity = 1.0
