"""All that reaches into pyglet, where it has no public call for the job. pyproject.toml pins its version for these."""

import ctypes
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pyglet

_CANCEL = 0  # NSTerminateCancel
_X11_LIBRARIES = {"GL": 1, "X11": 6, "Xext": 6, "Xi": 6, "Xinerama": 1, "Xrandr": 2, "Xrender": 1, "Xxf86vm": 1}


def name_x11_libraries() -> None:
    """Otherwise pyglet starts a process for each, to learn a version number that never changes."""
    import pyglet.lib

    loader: Any = pyglet.lib.loader
    search, files = loader.find_library, {name: f"lib{name}.so.{number}" for name, number in _X11_LIBRARIES.items()}
    loader.find_library = lambda name: files.get(name) or search(name)


def bare_window_class() -> Any:
    """pyglet's window, without the means to draw for itself."""

    class BareWindow(pyglet.window.Window):  # type: ignore[misc]
        projection: Any = None

        def _create_projection(self) -> None:
            """It would compile a shader that is never used."""

        def draw(self, dt: float) -> None:
            """As the window is dragged on Windows, it would show old frames."""

    return BareWindow


class GlxLoader:
    """Finds OpenGL's functions for moderngl, whose own loader starts two processes to look for the library."""

    def __init__(self) -> None:
        signature = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_char_p)
        self._find = signature(("glXGetProcAddressARB", pyglet.lib.load_library("GL")))

    def load_opengl_function(self, name: str) -> int:
        return int(self._find(name.encode()))

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        pass

    def release(self) -> None:
        pass


def forget_pressed_keys(window: Any, symbols: Iterable[int] | None = None) -> None:
    """X11's window takes a press of a key that it believes to be down for a repeat, and drops it. None means all."""
    pressed: set[int] = getattr(window, "pressed_keys", set())
    pressed.difference_update(set(pressed) if symbols is None else symbols)


def set_size_after_fullscreen(window: Any, points: tuple[int, ...]) -> None:
    """On macOS pyglet notes the size in pixels, and comes back to that many points."""
    window._windowed_size = points


def x11_symbols(window: Any, code: int) -> tuple[int, int]:
    """What the key with this code is, without Shift and with it."""
    from pyglet.libs.x11 import xlib

    return xlib.XKeycodeToKeysym(window._x_display, code, 0), xlib.XKeycodeToKeysym(window._x_display, code, 1)


def name_x11_keys_by(window: Any, symbol_of: Callable[[int], int]) -> None:
    """Let a key's symbol follow from its code alone."""
    usual = window._event_text_symbol
    window._event_text_symbol = lambda event: (usual(event)[0], symbol_of(event.xkey.keycode))


def name_mac_keys_by(symbols: Mapping[int, int]) -> None:
    """Let the symbols of these key codes stay the same with Shift."""
    from pyglet.libs.darwin.quartzkey import keymap
    from pyglet.window.cocoa import pyglet_view

    table = keymap | symbols
    pyglet_view.getSymbol = lambda event: table.get(event.keyCode())


def windows_key(scan_code: int) -> tuple[int, int, int]:
    """The virtual key at a place, the character that it types, and the symbol that pyglet gives it."""
    from pyglet.libs.win32 import _user32, winkey

    scan_to_key, key_to_character = 1, 2
    virtual = _user32.MapVirtualKeyW(scan_code, scan_to_key)
    character = _user32.MapVirtualKeyW(virtual, key_to_character)
    symbol = winkey.keymap.get(virtual) or winkey.chmap.get(character) or pyglet.window.key.user_key(virtual)
    return virtual, character, symbol


def take_over_mac_quit(on_quit: Callable[[], object]) -> None:
    """Have Cmd-Q and the Dock's Quit call this, and not end the program. It can be done only once."""
    from pyglet.app import cocoa, platform_event_loop

    def applicationShouldTerminate_(delegate: object, sender: object) -> int:
        on_quit()
        return _CANCEL

    cocoa._AppDelegate_Implementation._AppDelegate.method("Q@")(applicationShouldTerminate_)
    for delegate in (None, platform_event_loop.appdelegate):  # so that Cocoa sees the new method
        platform_event_loop.NSApp.setDelegate_(delegate)


class AudioOutput:
    """The sound driver's own player for a pyglet `Player`. pyglet keeps most of a second in it, which suits a song.

    PulseAudio and DirectSound fix their buffers as they are made, at `most` and `least` bytes; PulseAudio takes half
    of each. pyglet's thread calls `work` in place of topping the buffer up.
    """

    def __init__(self, player: Any, most: int, least: int, work: Callable[[], None]) -> None:
        with _buffers_of(most, least):
            player._create_audio_player()
        self._output = player._audio_player
        self._output.get_audio_time_diff = lambda _: (0, False)  # or it would skip and pad, to keep time with a film
        self.top_up: Callable[[], None] = self._output.work
        self._output.work = work

    def hold(self, size: int, spare: int) -> None:
        """Keep so many bytes in hand. `spare` is for PulseAudio's buffer, on top of what its server has."""
        self._output._buffered_data_ideal_size = self._output._buffered_data_comfortable_limit = size
        if buffer := getattr(self._output, "_audio_data_buffer", None):
            buffer._ideal_size = buffer._comfortable_limit = spare

    @contextmanager
    def kept_from_its_thread(self, driver: Any) -> Iterator[bool]:
        """It gives whether the output is still playing."""
        with driver.worker._operation_lock:
            yield self._output in driver.worker.players

    @staticmethod
    def detach(player: Any) -> None:
        player._audio_player = None


@contextmanager
def _buffers_of(most: int, least: int) -> Iterator[None]:
    from pyglet.media.drivers.base import AbstractAudioPlayer

    usual = AbstractAudioPlayer.__init__

    def with_these_buffers(output: Any, *given: object) -> None:
        usual(output, *given)
        output._buffered_data_ideal_size = most
        output._buffered_data_comfortable_limit = least

    AbstractAudioPlayer.__init__ = with_these_buffers
    try:
        yield
    finally:
        AbstractAudioPlayer.__init__ = usual
