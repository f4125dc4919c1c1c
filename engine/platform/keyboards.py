"""What each platform knows of the places of keys, which pyglet does not pass on."""

import ctypes
from typing import Any

import pyglet

from engine.input.bindings import INPUTS, key_typing
from engine.input.layout import PLACES, Layout
from engine.platform import pyglet_patches

_KEYPAD = range(0xFFB0, 0xFFBA)  # X11's symbols for its digits
_X11_OFFSET = 8  # from a scan code to X11's key code
_MAC_KEYS = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `"  # by key code, as on a US keyboard
_MAC_PLACES = {code: key_typing(letter) for code, letter in enumerate(_MAC_KEYS) if letter != " "}


def _latin(code: int) -> str:
    """Keyboards for other scripts have the US letters printed on them too, so those are shown."""
    return chr(code) if code < 0x100 and chr(code).isprintable() else ""


class Keyboard:
    """Names keys as pyglet does, by what they type."""

    def __init__(self) -> None:
        key = pyglet.window.key
        self.symbols: dict[str, Any] = {
            name: getattr(key, name.upper(), None) or getattr(key, f"_{name}", None) for name in INPUTS
        }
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
        pyglet_patches.name_x11_keys_by(window, self._symbol_of)

    def _symbol_of(self, code: int) -> int:
        return self.symbols[self._places[code]] if code in self._places else self._typed(code)

    def _typed(self, code: int) -> int:
        """What a key is without Shift. Otherwise it could go down as one symbol and come up as another."""
        plain, shifted = pyglet_patches.x11_symbols(self._window, code)
        return shifted if shifted in _KEYPAD or ord("0") <= shifted <= ord("9") else plain  # as on French keyboards

    def layout(self) -> Layout:
        return Layout({place: _latin(self._typed(code)) for code, place in self._places.items()})


class WindowsKeyboard(Keyboard):
    def layout(self) -> Layout:
        printed = {}
        for scan, place in PLACES.items():
            virtual, character, symbol = pyglet_patches.windows_key(scan)
            self.names[symbol] = place
            printed[place] = chr(virtual) if ord("0") <= virtual <= ord("Z") else _latin(character & 0xFFFF)
        return Layout(printed)


class MacKeyboard(Keyboard):
    """Option is Alt, and Command is Ctrl, as it is in every shortcut."""

    def __init__(self) -> None:
        super().__init__()
        key = pyglet.window.key
        self.names |= {key.LOPTION: "lalt", key.ROPTION: "ralt", key.LCOMMAND: "lctrl", key.RCOMMAND: "rctrl"}
        pyglet_patches.name_mac_keys_by({code: self.symbols[place] for code, place in _MAC_PLACES.items()})
        self._carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
        for name in (
            "TISCopyCurrentASCIICapableKeyboardLayoutInputSource",
            "TISGetInputSourceProperty",
            "CFDataGetBytePtr",
        ):
            getattr(self._carbon, name).restype = ctypes.c_void_p
        self._carbon.LMGetKbdType.restype = ctypes.c_uint8

    def layout(self) -> Layout:
        carbon, pointer = self._carbon, ctypes.c_void_p
        if not (source := pointer(carbon.TISCopyCurrentASCIICapableKeyboardLayoutInputSource())):
            return Layout()
        data = carbon.TISGetInputSourceProperty(source, pointer.in_dll(carbon, "kTISPropertyUnicodeKeyLayoutData"))
        table = pointer(data and carbon.CFDataGetBytePtr(pointer(data)))
        letters = {code: place for code, place in _MAC_PLACES.items() if table and not place.isdigit()}
        printed = {place: _latin(self._typed(table, code)) for code, place in letters.items()}
        carbon.CFRelease(source)
        return Layout({place: place for place in "0123456789"} | printed)  # digits are shifted on French keyboards

    def _typed(self, table: ctypes.c_void_p, code: int) -> int:
        for_display = 3
        no_modifiers = 0
        no_dead_keys = 1
        state = ctypes.c_uint32()
        length = ctypes.c_ulong()
        text = (ctypes.c_uint16 * 4)()
        self._carbon.UCKeyTranslate(
            table, code, for_display, no_modifiers, self._carbon.LMGetKbdType(), no_dead_keys,
            ctypes.byref(state), ctypes.c_ulong(len(text)), ctypes.byref(length), text,
        )  # fmt: skip
        return text[0]


def keyboard_of(window: Any) -> Keyboard:
    platform = pyglet.compat_platform
    if platform.startswith("linux"):
        return X11Keyboard(window)
    if platform == "win32":
        return WindowsKeyboard()
    return MacKeyboard() if platform == "darwin" else Keyboard()
