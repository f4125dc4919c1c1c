"""A pyglet window, whose events become named inputs. It is imported only when one is to be opened."""

import os
import sys
from typing import Any, Protocol

import moderngl
import pyglet

from engine.app.keyboards import keyboard_of
from engine.errors import EngineError
from engine.input.controls import Controls
from engine.input.gamepads import Gamepads
from engine.render.gpu import GL_ADVICE, Gpu
from engine.ui import Screens

pyglet.options.shadow_window = False
pyglet.options.debug_gl = False
_BUTTONS = {1: "mouse:left", 2: "mouse:middle", 4: "mouse:right"}


def _open(title: str, size: tuple[int, int]) -> Any:
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise EngineError("there is no display to open a window on; run with --headless, or App(headless=True)")
    try:
        major, minor = (4, 1) if sys.platform == "darwin" else (3, 3)
        config = pyglet.gl.Config(
            major_version=major, minor_version=minor, forward_compatible=True, depth_size=24, double_buffer=True
        )
        return pyglet.window.Window(*size, caption=title, resizable=True, config=config)
    except Exception as error:  # pyglet's errors for these have no common base
        if "Display" in type(error).__name__:
            raise EngineError(f"no display: {error}; run with --headless, or App(headless=True)") from None
        raise EngineError(f"no window with OpenGL 3.3 could be opened ({error}); {GL_ADVICE}") from None


class _App(Protocol):
    title: str
    size: tuple[int, int]
    fullscreen: bool
    capture_mouse: bool
    controls: Controls
    screens: Screens

    def feed(self, name: str, value: float) -> None: ...
    def point(self, across: float, down: float) -> None: ...
    def type(self, text: str) -> None: ...
    def lose_focus(self) -> None: ...
    @property
    def wants_pointer(self) -> bool: ...
    def quit(self) -> None: ...


class Window:
    def __init__(self, app: _App) -> None:
        self.app, self._window = app, _open(app.title, app.size)
        self._captured = False
        self._keyboard, self._down = keyboard_of(self._window), dict[int, str]()  # the name of each key that is held
        app.controls.layout = self._keyboard.layout()
        moderngl.init_context()
        self.gpu = Gpu(moderngl.get_context())
        self._window.push_handlers(self)
        self.gamepads = Gamepads(app.feed, app.controls.release)
        self.gamepads.watch()

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = self._window.get_framebuffer_size()
        return max(width, 1), max(height, 1)

    def target(self) -> Any:
        self._window.switch_to()
        screen = self.gpu.ctx.screen
        screen.viewport = screen.scissor = (0, 0, *self.pixels)
        return screen

    def poll(self) -> None:
        """Bring the window into line with the app, and hand over the events that have come."""
        app, window, top = self.app, self._window, self.app.screens.top
        if window.caption != (caption := f"{app.title} - {top.name}" if top and top.name else app.title):
            window.set_caption(caption)
        if window.fullscreen != app.fullscreen:
            window.set_fullscreen(app.fullscreen)
        if self._captured != (captured := app.capture_mouse and not app.wants_pointer):
            self._captured = captured
            window.set_exclusive_mouse(captured)
        window.dispatch_events()
        pyglet.app.platform_event_loop.step(0)
        pyglet.app.platform_event_loop.dispatch_posted_events()

    def flip(self) -> None:
        self._window.flip()

    def close(self) -> None:
        self._window.close()

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        layout = self.app.controls.layout = self._keyboard.layout()  # the player may have switched it
        if name := self._keyboard.names.get(symbol):
            is_shortcut = modifiers & pyglet.window.key.MOD_CTRL and self.app.wants_pointer  # Ctrl-Z goes by its letter
            self._down[symbol] = layout.printed_name(name) if is_shortcut else name
            self.app.feed(self._down[symbol], 1.0)
        return True  # or pyglet would close the window on Esc

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if name := self._down.pop(symbol, None):
            self.app.feed(name, 0.0)

    def on_text(self, text: str) -> None:
        if text.isprintable():
            self.app.type(text)

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        width, height = (max(side, 1) for side in self._window.get_size())
        self.app.controls.nudge("mouse:dx", dx / height * 2)
        self.app.controls.nudge("mouse:dy", dy / height * 2)
        self.app.point(x / width, 1 - y / height)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, buttons: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y, dx, dy)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self.on_mouse_motion(x, y, 0, 0)
            self.app.feed(_BUTTONS[button], 1.0)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self.app.feed(_BUTTONS[button], 0.0)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        for value in (1.0, 0.0) if up else ():
            self.app.feed("mouse:wheel" + "+-"[up < 0], value)

    def on_deactivate(self) -> None:
        getattr(self._window, "pressed_keys", set()).clear()
        self.app.lose_focus()

    def on_close(self) -> bool:
        if all(screen.may_close() for screen in self.app.screens.all[::-1]):
            self.app.quit()
        return True
