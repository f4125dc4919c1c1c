"""What a window needs on macOS, where pyglet's own loop must be in charge."""

import signal
import threading
from collections.abc import Callable
from typing import Any

import pyglet

_CANCEL = 0  # NSTerminateCancel
_on_quit: list[Callable[[], object]] = []


def start(on_quit: Callable[[], object]) -> None:
    """Call `on_quit` for Cmd-Q and the Dock's Quit, which would otherwise end the program with nothing saved."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    from pyglet.app import cocoa, platform_event_loop  # which takes those signals, to end the program at once

    for number, handler in handlers.items() if threading.current_thread() is threading.main_thread() else ():
        signal.signal(number, handler)
    if not _on_quit:

        def applicationShouldTerminate_(delegate: Any, sender: Any) -> int:
            _on_quit[0]()
            return _CANCEL

        cocoa._AppDelegate_Implementation._AppDelegate.method("Q@")(applicationShouldTerminate_)
        for delegate in (None, platform_event_loop.appdelegate):  # so that Cocoa sees the new method
            platform_event_loop.NSApp.setDelegate_(delegate)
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
    loop, failures, busy = pyglet.app.event_loop, list[BaseException](), False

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
