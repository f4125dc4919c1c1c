"""Who gets each input first: a panel, the inspector, or the screen on top. The controls note whatever is left."""

from engine.app.devtools.inspector import Inspector
from engine.app.loop.comfort import Comfort
from engine.ecs import World
from engine.input.actions import THRESHOLD
from engine.ui import Interface, Screens


class InputRouter:
    def __init__(self, screens: Screens, ui: Interface, inspector: Inspector) -> None:
        self._screens = screens
        self._controls = screens.controls
        self._ui = ui
        self._inspector = inspector
        self._taken: set[str] = set()  # inputs that a panel has taken, until they are released

    @property
    def _panels(self) -> Interface | None:
        """The game's, unless a screen lies over them."""
        return None if self._screens.all else self._ui

    def update(self, dt: float) -> None:
        if self._panels:
            self._panels.update(dt)

    def feed(self, name: str, value: float, world: World) -> bool:
        """Take an input's new value. Says whether it is a press that no panel has taken."""
        was_held = self._controls.held(name)
        if value <= THRESHOLD:
            self._taken.discard(name)
            if self._panels:
                self._panels.release(name)
        elif name in self._taken or (not was_held and self._offer(name, world)):
            self._taken.add(name)
            return False
        pressed = self._controls.set(name, value)
        if was_held and not self._controls.held(name) and self._screens.top:
            self._screens.top.release(name)
        return pressed

    def point(self, across: float, down: float, field_of_view: float) -> None:
        """`field_of_view` is the player's multiple of the cameras' own."""
        screens, canvas = self._screens, self._screens.canvas
        flat = any(view.camera.height for view in canvas.views[:1])
        spread = 1.0 if flat else field_of_view  # so that `Camera.ray` goes through what is pointed at
        self._controls.point("mouse:x", spread * (2 * across - 1) * canvas.window.w / canvas.window.h)
        self._controls.point("mouse:y", spread * (1 - 2 * down))
        screens.pointer = canvas.pointer = across * canvas.window.w, down * canvas.window.h
        if screens.top:
            screens.top.point()
        else:
            self._ui.point(screens.pointer)

    def move_mouse(self, right: float, up: float, comfort: Comfort) -> None:
        if comfort.inverts_mouse:
            up = -up
        self._controls.nudge("mouse:dx", right * comfort.mouse_sensitivity)
        self._controls.nudge("mouse:dy", up * comfort.mouse_sensitivity)

    def type(self, text: str) -> None:
        if self._screens.top:
            self._screens.top.type(text)
        elif self._ui.focus:
            self._ui.type(text)

    def release_all(self, world: World) -> None:
        self._controls.release("key")
        self._controls.release("mouse")
        for name in list(self._taken):
            self.feed(name, 0.0, world)

    def _offer(self, name: str, world: World) -> bool:
        """Whether a panel or the inspector takes this press. Tab goes to the panels, unless the game has bound it."""
        if self._screens.all:
            return False
        if self._ui.press(name):
            return True
        if name == "mouse:left" and self._inspector.shown:
            return self._inspector.click(world, self._screens.pointer)
        controls = self._controls
        if name in ("tab", "pad:back") and not any(name in controls.inputs(action) for action in controls.bindings):
            self._ui.step_focus()
            return self._ui.focus is not None
        return False
