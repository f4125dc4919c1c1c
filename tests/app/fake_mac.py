"""Plays the sample game on pyglet's own Cocoa code, with Objective-C and the system's calls mocked.

Run as a program, with the name of a processor. The screen is a Retina one, and the keyboard French.
"""

import collections
import contextlib
import ctypes
import platform
import signal
import sys
import types
from pathlib import Path
from unittest import mock

import moderngl
import pyglet

from engine.runner.storage import user_folder
from engine.ui import Screen
from tests.app.sample import Sample

pyglet.options.shadow_window = False
import pyglet.gl  # noqa: E402 - while this is still Linux

SCALE = 2.0
SHIFT, OPTION, COMMAND = 1 << 17 | 1 << 1, 1 << 19 | 1 << 5, 1 << 20 | 1 << 3
Point, Size = (collections.namedtuple("Pair", names) for names in ("x y", "width height"))
classes = collections.defaultdict(mock.MagicMock)


class NoGl(int):
    """Stands for a moderngl context and for all that it makes. As a number it is 1, and as a picture it is black."""

    info = {"GL_RENDERER": "none", "GL_MAX_TEXTURE_SIZE": 16384}
    _size = (1, 1)

    def __new__(cls):
        return super().__new__(cls, 1)

    def __hash__(self):
        return id(self)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, NoGl())

    def __call__(self, first=None, /, *_, **__):
        made = NoGl()
        if isinstance(first, NoGl) or (isinstance(first, tuple) and len(first) == 2):
            made._size = first._size if isinstance(first, NoGl) else first
        elif isinstance(first, bytes):
            vars(made)["size"] = len(first)
        return made

    def __getitem__(self, _):
        return NoGl()

    def __setitem__(self, *_):
        pass

    def __iter__(self):
        return iter(())

    def __enter__(self):
        pass

    def __exit__(self, *_):
        pass

    def read(self, *_, components: int = 3, dtype="f1", **__):
        return bytes(self._size[0] * self._size[1] * components * int(dtype[1]))


def rect(x, y, width, height):
    return types.SimpleNamespace(origin=types.SimpleNamespace(x=x, y=y), size=Size(width, height))


class Object:
    """An Objective-C object: what pyglet has not defined on it does nothing."""

    alloc = classmethod(lambda cls: cls())

    def __getattr__(self, name):
        return vars(self).setdefault(name, mock.MagicMock())

    def associate(self, name, value):
        setattr(self, name, value)


class NSWindow(Object):
    def initWithContentRect_styleMask_backing_defer_(self, content, *_):
        self.content, self.frame, self.contentRectForFrameRect_ = content, lambda: content, lambda frame: frame
        self.backingScaleFactor = lambda: SCALE
        return self


class NSView(Object):
    def bounds(self):
        return self._window._nswindow.content

    def convertPoint_fromView_(self, point, _):
        return point

    def convertRectToBacking_(self, given):
        return rect(*(SCALE * n for n in (given.origin.x, given.origin.y, *given.size)))


class Subclass:
    def __init__(self, base, name):
        self.cls = classes[name] = type(name, ({"NSWindow": NSWindow, "NSView": NSView}.get(base, Object),), {})

    def method(self, encoding):
        return lambda function: setattr(self.cls, function.__name__, function) or function


class Application(Object):
    def __init__(self):
        self.events, self.running, self.launched = collections.deque(), False, False

    def isRunning(self):
        return self.running

    def setDelegate_(self, delegate):
        self.delegate = delegate

    def finishLaunching(self):
        self.launched = True

    def nextEventMatchingMask_untilDate_inMode_dequeue_(self, *_):
        return self.events.popleft() if self.events else None

    def sendEvent_(self, event):
        with contextlib.suppress(Exception):  # as ctypes does in a callback
            event.deliver()

    def run(self):
        self.running = self.launched = True
        while self.running:
            while self.events:
                self.sendEvent_(self.events.popleft())
            with contextlib.suppress(Exception):
                self.delegate.updatePyglet_()

    def stop_(self, _):
        self.running = False

    def terminate_(self, _):
        if "applicationShouldTerminate_" not in vars(type(self.delegate)) or self.delegate.applicationShouldTerminate_(
            self
        ):
            print("Cocoa ended the program")
            sys.exit(9)


def french(table, code, *given):
    given[-1][0] = ord({13: "z", 6: "w", 0: "q", 12: "a", 41: "m"}.get(code, "\0"))


def become_a_mac(chip):
    cocoapy, application = mock.MagicMock(), Application()
    classes["NSApplication"].sharedApplication.return_value = application
    cocoapy.configure_mock(ObjCClass=classes.__getitem__, ObjCSubclass=Subclass, ObjCInstance=lambda thing: thing)
    cocoapy.configure_mock(send_super=lambda thing, *_, **__: thing, NSMakeRect=rect, cocoapy=cocoapy)
    cocoapy.configure_mock(AutoReleasePool=contextlib.nullcontext, get_chip_model=lambda: chip, runtime=cocoapy)
    cocoapy.cfstring_to_string = str
    source = Path(pyglet.__file__).parent / "libs" / "darwin"
    for line in (source / "cocoapy" / "cocoalibs.py").read_text().splitlines():
        if "KeyMask" in (name := line.partition("=")[0].strip()) and not name.startswith("#"):
            setattr(cocoapy, name, 1 << int(line.rpartition("<<")[2]))
    cocoapy.__path__, cocoapy.__spec__ = [str(source)], None  # so that its real table of keys is found
    for name in ("", ".cocoapy", ".cocoapy.runtime"):
        sys.modules[f"pyglet.libs.darwin{name}"] = cocoapy
    for part in ("app", "display", "window"):  # which pyglet.gl has imported for Linux
        for name in [name for name in sys.modules if name.startswith(f"pyglet.{part}")]:
            del sys.modules[name]
        setattr(pyglet, part, pyglet._ModuleProxy(part))
    pyglet.compat_platform, platform.machine = "darwin", lambda: "arm64"
    carbon = mock.MagicMock(UCKeyTranslate=french)
    for call in (
        "TISCopyCurrentASCIICapableKeyboardLayoutInputSource",
        "TISGetInputSourceProperty",
        "CFDataGetBytePtr",
    ):
        getattr(carbon, call).return_value = 1
    library = ctypes.CDLL
    ctypes.CDLL = lambda name, *more, **others: carbon if "Carbon" in str(name) else library(name, *more, **others)
    ctypes.c_void_p = type("c_void_p", (ctypes.c_void_p,), {"in_dll": classmethod(lambda cls, *_: cls(1))})
    return application


def open_on_mocked_gl(after_each_frame):
    screen, context = mock.MagicMock(x=0, y=0, width=1440, height=900), mock.MagicMock(flip=after_each_frame)
    context.config.screen = screen
    context.attach = lambda canvas: setattr(context._nscontext, "view", lambda: canvas.nsview)
    pyglet.gl.Config = lambda **_: mock.MagicMock(create_context=lambda _: context)
    pyglet.gl.glViewport = moderngl.init_context = lambda *_: None
    moderngl.get_context = NoGl
    pyglet.display.get_display = mock.MagicMock()
    pyglet.window.BaseWindow._create_projection, pyglet.window.BaseWindow.projection = lambda self: None, None


class Unsaved(Screen):
    asked, saved = 0, False

    def may_close(self):
        self.asked += 1
        return self.saved


def scenario(app, application, chip):
    """Goes on for one frame at each `yield`."""
    window, controls = app.display.window._window, app.controls

    def send(method, code=0, flags=0, typed="", at=(0, 0), moved=(0, 0)):
        event = types.SimpleNamespace(keyCode=lambda: code, modifierFlags=lambda: flags, isARepeat=lambda: False)
        event.charactersIgnoringModifiers, event.locationInWindow = lambda: typed, lambda: Point(*at)
        event.deltaX, event.deltaY, event.type = lambda: moved[0], lambda: moved[1], lambda: 0
        event.deliver = lambda: getattr(window._nsview, method)(event) if isinstance(method, str) else method()
        application.events.append(event)

    while not app.ticks:
        yield
    tells_chips_apart = hasattr(pyglet.app, "get_chip_model")  # earlier pyglets treat every Apple chip as an M1
    assert application.launched and application.running == (chip == "Apple M1" or not tells_chips_apart)
    assert app.display.size == (1280, 720)
    assert signal.getsignal(signal.SIGINT).__module__ == "engine.app.shell.cli"

    send("keyDown_", 0, typed="q")  # where a US keyboard has A
    send("flagsChanged_", 56, SHIFT)
    send("keyDown_", 18, SHIFT, typed="!")
    send("flagsChanged_", 58, SHIFT | OPTION)
    yield
    assert all(map(controls.held, ("a", "lshift", "1", "lalt"))) and controls.hint("left") == "Q"
    send("flagsChanged_", 56, OPTION)
    send("flagsChanged_", 58)
    send("keyUp_", 18, typed="&")
    send("flagsChanged_", 55, COMMAND)
    send("flagsChanged_", 55)  # A went up meanwhile, and macOS did not say
    yield
    assert not any(map(controls.held, ("a", "lshift", "1", "lalt", "lctrl")))

    nudges = []
    controls.nudge, window._mouse_in_window = lambda axis, amount: nudges.append(amount), True
    send("mouseMoved_", at=(480, 270), moved=(18, 0))
    send("mouseDragged_", at=(480, 270), moved=(18, 0))
    yield
    assert nudges == [0.1, 0, 0.1, 0]
    assert app.screens.pointer == (0.75 * app.canvas.window.w, 0.25 * app.canvas.window.h)

    for size in ((2880, 1800), (1280, 720), (2880, 1800), (1280, 720)):
        app.fullscreen = not app.fullscreen
        yield
        assert app.display.size == size

    if "crash" in sys.argv:
        app.feed = lambda name, value: 1 / 0
        send("keyDown_", 0)
        yield
    app.screens.push(unsaved := Unsaved())
    send(lambda: window._delegate.terminate_(None))
    yield
    yield
    assert unsaved.asked == 1
    unsaved.saved, app.preferences.settings.volumes.music = True, 0.125
    send(lambda: application.terminate_(None))
    yield
    yield
    raise AssertionError("Cmd-Q did not end the game")


def main(chip):
    application, game, steps = become_a_mac(chip), Sample(), []

    def after_each_frame():
        if game.app._display:
            steps[:] = steps or [scenario(game.app, application, chip)]
            next(steps[0])

    open_on_mocked_gl(after_each_frame)
    with mock.patch("engine.platform.gamepads.Gamepads.watch"):
        game.main(["--play", "--mute", "--size", "640x360", "--goal", "1e9"])
    assert "0.125" in (user_folder("sample") / "settings.json").read_text()
    print("It ended well")


if __name__ == "__main__":
    main(sys.argv[1])
