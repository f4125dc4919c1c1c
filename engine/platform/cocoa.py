"""What a window needs on macOS, where pyglet's own loop must be in charge."""

import importlib
import signal
import threading
from collections.abc import Callable

import pyglet

from engine.platform import pyglet_patches

_on_quit: list[Callable[[], object]] = []


def start(on_quit: Callable[[], object]) -> None:
    """Call `on_quit` for Cmd-Q and the Dock's Quit, which would otherwise end the program with nothing saved."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    importlib.import_module("pyglet.app")  # which takes those signals, to end the program at once
    if threading.current_thread() is threading.main_thread():
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if not _on_quit:
        pyglet_patches.take_over_mac_quit(lambda: _on_quit[0]())
    _on_quit[:] = [on_quit]


def take_events() -> None:
    """Hand all that are waiting to their windows; pyglet's loop would take one for each frame."""
    platform = pyglet.app.platform_event_loop
    platform.dispatch_posted_events()
    if not platform.NSApp.isRunning():  # as on the first Apple processors, where Cocoa's own loop does it
        platform.start()
        while not platform.step(0):
            pass


def run(turn: Callable[[], bool]) -> None:
    """Call `turn` from pyglet's loop until it returns False."""
    loop = pyglet.app.event_loop
    failures = list[BaseException]()
    busy = False

    def idle() -> float:
        nonlocal busy
        if not (busy or loop.has_exit):  # Cocoa also calls this from inside an event, as the window is resized
            busy = True
            try:
                going = turn()
            except BaseException as error:  # which a callback from Cocoa would print and drop
                going = False
                failures.append(error)
            busy = False
            if not going:
                loop.exit()
        return 0.0

    loop.idle = idle
    try:
        loop.run(None)
    finally:
        del loop.idle
    if failures:
        raise failures[0]
