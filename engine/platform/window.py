"""A pyglet window, whose events become plain data. It is imported only when one is to be opened."""

import contextlib
import os
from collections.abc import Callable
from typing import Any

import moderngl
import pyglet
from PIL import Image

from engine.errors import EngineError
from engine.kernel.store import BUILT
from engine.platform import cocoa, pyglet_patches
from engine.platform.events import (
    CloseRequested,
    FocusLost,
    GamepadLost,
    InputChanged,
    MouseMoved,
    PointerPlaced,
    TextTyped,
    WindowEvent,
)
from engine.platform.gamepads import Gamepads
from engine.platform.keyboards import keyboard_of
from engine.platform.pacing import Pacer
from engine.render.gpu import GL_ADVICE, Gpu

pyglet.options.shadow_window = False
pyglet.options.debug_gl = False
pyglet.options["dpi_scaling"] = "platform"  # events are in pixels, and so is a new window's size except on macOS
_MAC, _WINDOWS = pyglet.compat_platform == "darwin", pyglet.compat_platform == "win32"
_X11 = not (_MAC or _WINDOWS)
if pyglet.compat_platform == "linux":
    pyglet_patches.name_x11_libraries()
_HIDDEN_RATE = 20  # turns a second while nothing can be seen
_GAMEPADS_FROM = 5  # the poll at which they are opened, so that the first frames do not wait for that
_MODIFIERS = ("lshift", "rshift", "lalt", "ralt")
_BUTTONS = {1: "mouse:left", 2: "mouse:middle", 4: "mouse:right"}


def _scaled(size: tuple[int, int]) -> tuple[int, int]:
    """A size in points as pyglet wants it: enlarged by the desktop's scale, as far as it then fits on the screen."""
    if _MAC:
        return size
    screen = pyglet.display.get_display().get_default_screen()
    scale = max(min(screen.get_scale(), 0.9 * screen.width / size[0], 0.9 * screen.height / size[1]), 1.0)
    return round(size[0] * scale), round(size[1] * scale)


def _refresh_rate(window: Any) -> float:
    """That of the quickest screen, since the window may be moved to it."""
    rates = []
    for screen in window.display.get_screens():
        with contextlib.suppress(Exception):  # a remote or virtual screen may have no mode
            rates.append(float(screen.get_mode().rate))
    return max((rate for rate in rates if 48 <= rate <= 540), default=60.0)


def _open(title: str, size: tuple[int, int]) -> Any:
    if _X11 and not os.environ.get("DISPLAY"):
        raise EngineError("there is no display to open a window on; run with --headless, or App(headless=True)")
    try:
        major, minor = (4, 1) if _MAC else (3, 3)
        config = pyglet.gl.Config(
            major_version=major, minor_version=minor, forward_compatible=True, depth_size=24, double_buffer=True
        )
        return pyglet_patches.bare_window_class()(*_scaled(size), caption=title, resizable=True, config=config)
    except Exception as error:  # pyglet's errors for these have no common base
        if "Display" in type(error).__name__:
            raise EngineError(f"no display: {error}; run with --headless, or App(headless=True)") from None
        raise EngineError(f"no window with OpenGL 3.3 could be opened ({error}); {GL_ADVICE}") from None


class Window:
    """In each frame, `show` it how it should be and `poll` it for what has happened.

    The methods whose names start with `on_` are pyglet's to call. They only note the event, since Windows and macOS
    call them from their own code, which would print an error of the game's and go on.
    """

    def __init__(self, title: str, size: tuple[int, int]) -> None:
        self._events: list[WindowEvent] = []
        if _MAC:
            cocoa.start(self.on_close)
        self._window = _open(title, size)
        self.hidden = False  # minimised, or on another desktop
        self._captured = False
        self._focused = True
        self._in_menu = False
        self._keyboard = keyboard_of(self._window)
        self.layout = self._keyboard.layout()
        self._down: dict[int, str] = {}  # the name of each key that is held
        self._stale: set[int] = set()  # keys that were held when the focus went, during this poll
        moderngl.init_context(pyglet_patches.GlxLoader() if _X11 else None)
        self.gpu = Gpu(moderngl.get_context())
        if self.gpu.is_software:
            self.gpu.start_painting = pyglet.gl.glFlush
        self._window.push_handlers(self)
        self._settle()
        self.gamepads = Gamepads(self._note_input, lambda device: self._events.append(GamepadLost(device)))
        self._polls = 0

    def _settle(self) -> None:
        """What must be done again after each change to or from full screen."""
        window = self._window
        self._rate = _refresh_rate(window)
        if _WINDOWS:
            window.context.set_vsync(True)  # which pyglet turns off in a window
        if BUILT and (BUILT / "icon.png").is_file():
            icon = Image.open(BUILT / "icon.png").convert("RGBA")
            sizes = [(side, icon.resize((side, side)).tobytes()) for side in (16, 32, 128)]
            window.set_icon(*(pyglet.image.ImageData(side, side, "RGBA", data, -4 * side) for side, data in sizes))

    @property
    def pixels(self) -> tuple[int, int]:
        width, height = self._window.get_framebuffer_size()
        return max(width, 1), max(height, 1)

    def target(self) -> moderngl.Framebuffer:
        self._window.switch_to()
        screen = self.gpu.ctx.screen
        screen.viewport = screen.scissor = (0, 0, *self.pixels)
        return screen

    def run(self, frame: Callable[[float], object], going: Callable[[], bool]) -> None:
        """While `going`, call `frame(seconds)`, evenly and at most at the screen's rate."""
        pacer = Pacer()

        def turn() -> bool:
            if going():
                pacer.wait(_HIDDEN_RATE if self.hidden else self._rate)
                frame(pacer.elapsed())
            return going()

        if _MAC:
            cocoa.run(turn)
        else:
            while turn():
                pass

    def show(self, caption: str, *, fullscreen: bool, capture_mouse: bool, in_menu: bool) -> None:
        """In a menu the mouse is let go, and a shortcut such as Ctrl-Z goes by its key's letter."""
        window, captured = self._window, capture_mouse and not in_menu
        self._in_menu = in_menu
        if window.caption != caption:
            window.set_caption(caption)
        if window.fullscreen == fullscreen and self._captured == captured:
            return
        if window.fullscreen != fullscreen:
            points = tuple(round(side / window.scale) for side in window.get_size())
            window.set_fullscreen(fullscreen)
            if _MAC and fullscreen:
                pyglet_patches.set_size_after_fullscreen(window, points)
            self._focused, self.hidden = True, False  # it may be a new window
            self._settle()
        if self._captured != captured:
            self._captured = captured
            window.set_exclusive_mouse(captured)
            if captured:
                self._events.append(PointerPlaced(0.5, 0.5))
        if _X11 and window.fullscreen and not captured:
            window.set_mouse_position(window.width // 2, window.height // 2)  # pyglet has sent it to a corner

    def keep_answering(self, caption: str) -> None:
        """During long work, so that the system does not take it for hung. The next `poll` gives what has happened."""
        if self._window.caption != caption:
            self._window.set_caption(caption)
        self._dispatch()

    def _dispatch(self) -> None:
        if _MAC:
            cocoa.take_events()
            self._window.dispatch_pending_events()
        else:
            self._window.dispatch_events()
            if self._polls >= _GAMEPADS_FROM:
                self.gamepads.poll()

    def poll(self) -> list[WindowEvent]:
        """What has happened since the last call, in order."""
        self._polls += 1
        if self._polls == _GAMEPADS_FROM:
            self.gamepads.watch()
        self._dispatch()
        pyglet_patches.forget_pressed_keys(self._window, self._stale)
        self._stale.clear()
        if self._down and not self._focused:  # X11 may tell of a press after the loss of focus that followed it
            self._let_go()
        events, self._events = self._events, []
        return events

    def _note_input(self, name: str, value: float) -> None:
        self._events.append(InputChanged(name, value))

    @property
    def clipboard(self) -> str:
        return str(self._window.get_clipboard_text())

    @clipboard.setter
    def clipboard(self, text: str) -> None:
        self._window.set_clipboard_text(text)

    def flip(self) -> None:
        self._window.flip()

    def close(self) -> None:
        self._window.close()

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        key = pyglet.window.key
        layout = self.layout = self._keyboard.layout()  # the player may have switched it
        if (name := self._keyboard.names.get(symbol)) and symbol not in self._stale:
            if modifiers & key.MOD_COMMAND:
                self._release(symbol)  # macOS tells of no release while Command is held
            is_shortcut = modifiers & (key.MOD_CTRL | key.MOD_COMMAND) and self._in_menu
            self._down[symbol] = layout.printed_name(name) if is_shortcut else name  # Ctrl-Z goes by its letter
            self._note_input(self._down[symbol], 1.0)
        return True  # or pyglet would close the window on Esc

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._stale.discard(symbol)
        self._release(symbol)
        if _MAC and symbol in (pyglet.window.key.LCOMMAND, pyglet.window.key.RCOMMAND):
            for other in [other for other, name in self._down.items() if name not in _MODIFIERS]:
                self._release(other)

    def _release(self, symbol: int) -> None:
        if name := self._down.pop(symbol, None):
            self._note_input(name, 0.0)

    def on_text(self, text: str) -> None:
        if text.isprintable():
            self._events.append(TextTyped(text))

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        width, height = (max(side, 1) for side in self._window.get_size())
        self._events.append(MouseMoved(dx / height * 2, dy / height * 2))
        if not self._captured:  # when Windows gives its place as a corner
            self._events.append(PointerPlaced(x / width, 1 - y / height))

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, buttons: int, modifiers: int) -> None:
        """pyglet gives a drag in points on macOS, and a captured one too large on Windows."""
        scale = self._window.scale if _MAC else 1 / self._window.scale if _WINDOWS and self._captured else 1.0
        self.on_mouse_motion(x, y, dx * scale, dy * scale)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self.on_mouse_motion(x, y, 0, 0)
            self._note_input(_BUTTONS[button], 1.0)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self._note_input(_BUTTONS[button], 0.0)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        if up:
            name = "mouse:wheel+" if up > 0 else "mouse:wheel-"
            self._note_input(name, 1.0)
            self._note_input(name, 0.0)

    def on_hide(self) -> None:
        self.hidden = True

    def on_show(self) -> None:
        self.hidden = False

    def on_activate(self) -> None:
        self._focused = True

    def on_deactivate(self) -> None:
        self._focused = False
        self._stale |= self._down.keys()  # on X11, repeats that came before this may still be waiting
        self._let_go()

    def _let_go(self) -> None:
        self._down.clear()
        pyglet_patches.forget_pressed_keys(self._window)
        self._events.append(FocusLost())

    def on_close(self) -> bool:
        self._events.append(CloseRequested())
        return True
