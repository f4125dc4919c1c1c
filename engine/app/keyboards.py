"""What each platform knows of the places of keys, which pyglet does not pass on."""

import sys
from typing import Any

import pyglet

from engine.input.bindings import INPUTS
from engine.input.layout import PLACES, Layout

_KEYPAD = range(0xFFB0, 0xFFBA)  # X11's symbols for its digits
_X11_OFFSET = 8  # from a scan code to X11's key code
_SCAN_TO_KEY, _KEY_TO_CHARACTER = 1, 2  # what Windows' MapVirtualKey can be asked


def _latin(code: int) -> str:
    """Keyboards for other scripts have the US letters printed on them too, so those are shown."""
    return chr(code) if code < 0x100 and chr(code).isprintable() else ""


class Keyboard:
    """Names keys as pyglet does, by what they type."""

    def __init__(self) -> None:
        key = pyglet.window.key
        self.symbols = {name: getattr(key, name.upper(), None) or getattr(key, f"_{name}", None) for name in INPUTS}
        self.names = {symbol: name for name, symbol in self.symbols.items() if symbol} | {key.NUM_ENTER: "enter"}

    def layout(self) -> Layout:
        """Look at the layout that is now in use, and bring `names` into line with it."""
        return Layout()


class X11Keyboard(Keyboard):
    def __init__(self, window: Any) -> None:
        super().__init__()
        self._window, key = window, pyglet.window.key
        is_pc = (self._typed(9), self._typed(65)) == (key.ESCAPE, key.SPACE)  # a Mac's X server has other codes
        self._places = {scan + _X11_OFFSET: place for scan, place in PLACES.items() if is_pc}
        translate = window._event_text_symbol

        def text_and_symbol(event: Any) -> tuple[Any, Any]:
            code = event.xkey.keycode
            return translate(event)[0], self.symbols[self._places[code]] if code in self._places else self._typed(code)

        window._event_text_symbol = text_and_symbol

    def _typed(self, code: int) -> int:
        """What a key is without Shift. Otherwise it could go down as one symbol and come up as another."""
        from pyglet.libs.x11 import xlib

        plain, shifted = (xlib.XKeycodeToKeysym(self._window._x_display, code, level) for level in (0, 1))
        return shifted if shifted in _KEYPAD or ord("0") <= shifted <= ord("9") else plain  # as on French keyboards

    def layout(self) -> Layout:
        return Layout({place: _latin(self._typed(code)) for code, place in self._places.items()})


class WindowsKeyboard(Keyboard):
    def layout(self) -> Layout:
        from pyglet.libs.win32 import _user32, winkey

        printed = {}
        for scan, place in PLACES.items():
            virtual = _user32.MapVirtualKeyW(scan, _SCAN_TO_KEY)
            character = _user32.MapVirtualKeyW(virtual, _KEY_TO_CHARACTER)
            symbol = winkey.keymap.get(virtual) or winkey.chmap.get(character) or pyglet.window.key.user_key(virtual)
            self.names[symbol] = place
            printed[place] = chr(virtual) if ord("0") <= virtual <= ord("Z") else _latin(character & 0xFFFF)
        return Layout(printed)


def keyboard_of(window: Any) -> Keyboard:
    platform: str = sys.platform
    return X11Keyboard(window) if platform == "linux" else WindowsKeyboard() if platform == "win32" else Keyboard()
