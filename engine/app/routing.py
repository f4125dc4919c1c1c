"""Who gets each input: a panel, the inspector, the screen on top, or the game."""

from collections.abc import Callable
from typing import Protocol

from engine.app.comfort import Comfort
from engine.app.inspector import Inspector
from engine.content import Assets
from engine.input.actions import THRESHOLD
from engine.input.controls import Controls
from engine.ui import Canvas, Interface, Screens


class _App(Protocol):
    assets: Assets
    canvas: Canvas
    comfort: Comfort
    controls: Controls
    inspector: Inspector
    screens: Screens
    ui: Interface

    def feed(self, name: str, value: float) -> None: ...


class InputRouter:
    """`on_press` is called with each press that no interface takes."""

    def __init__(self, app: _App, on_press: Callable[[str], object]) -> None:
        self._app, self._on_press = app, on_press
        self._taken: set[str] = set()  # inputs that an interface has taken, until they are released

    @property
    def interfaces(self) -> list[Interface]:
        """Those that are in use, topmost first."""
        app = self._app
        return [app.inspector.ui] * app.inspector.shown + [app.ui] * (not app.screens.all)

    def feed(self, name: str, value: float) -> None:
        app = self._app
        was_held = app.controls.held(name)
        if value <= THRESHOLD:
            self._taken.discard(name)
            for interface in self.interfaces:
                interface.release(name)
        elif name in self._taken or (not was_held and self._offer(name)):
            self._taken.add(name)
            return
        if app.controls.set(name, value):
            with app.assets:
                self._on_press(name)
        elif was_held and not app.controls.held(name) and app.screens.top:
            app.screens.top.release(name)

    def point(self, across: float, down: float) -> None:
        app = self._app
        window = app.canvas.window
        flat = any(view.camera.height for view in app.canvas.views[:1])
        spread = 1.0 if flat else app.comfort.field_of_view  # so that `Camera.ray` goes through what is pointed at
        app.controls.point("mouse:x", spread * (2 * across - 1) * window.w / window.h)
        app.controls.point("mouse:y", spread * (1 - 2 * down))
        app.screens.pointer = app.canvas.pointer = across * window.w, down * window.h
        if app.screens.top:
            app.screens.top.point()
        with app.assets:
            for interface in self.interfaces:
                interface.point(app.screens.pointer)

    def type(self, text: str) -> None:
        app = self._app
        with app.assets:
            if focused := [interface for interface in self.interfaces if interface.focus]:
                focused[0].type(text)
            elif app.screens.top:
                app.screens.top.type(text)

    def release_all(self) -> None:
        self._app.controls.release("key")
        self._app.controls.release("mouse")
        for name in list(self._taken):
            self._app.feed(name, 0.0)

    def _offer(self, name: str) -> bool:
        """Whether a panel or the inspector takes this press. Tab goes to the panels, unless the game has bound it."""
        app = self._app
        with app.assets:
            if any(interface.press(name) for interface in self.interfaces):
                return True
            if name == "mouse:left" and app.inspector.shown and not app.screens.all:
                return app.inspector.click(app.screens.pointer)
            unbound = not any(name in app.controls.inputs(action) for action in app.controls.bindings)
            if name in ("tab", "pad:back") and unbound and not app.screens.all:
                app.ui.step_focus()
                return app.ui.focus is not None
        return False
