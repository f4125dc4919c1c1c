"""pyglet's controller events as named inputs."""

import contextlib
import math
import warnings
from collections.abc import Callable
from typing import Any

import pyglet

pyglet.options.shadow_window = False  # or `pyglet.input` would need a display
DEAD_ZONE = 0.18
_DEVICES = ("pad", "pad2")


class Gamepads:
    """Reports the first two controllers through `report(name, value)`, and `lost(device)` when one goes."""

    def __init__(self, report: Callable[[str, float], None], lost: Callable[[str], None]) -> None:
        self.report, self.lost = report, lost
        self.devices: dict[Any, str] = {}
        self._waiting: list[Any] = []  # plugged in, with no seat free
        self._told = False

    def watch(self) -> None:
        """Open those that are plugged in, now and later."""
        try:
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(on_connect=self.connect, on_disconnect=self.disconnect)
            for controller in self._manager.get_controllers():
                self.connect(controller)
        except OSError:  # a system with no input devices at all
            pass
        except Exception as error:  # pyglet loads the system's libraries here, and they fail in many ways
            warnings.warn(f"gamepads cannot be used: {error}", stacklevel=2)

    def poll(self) -> None:
        """Take what has happened since the last frame."""
        try:
            pyglet.app.platform_event_loop.step(0)
            pyglet.app.platform_event_loop.dispatch_posted_events()
        except Exception as error:  # as when one is pulled out while it is being read
            if not self._told:
                warnings.warn(f"a gamepad has failed: {error}", stacklevel=2)
            self._told = True

    def connect(self, controller: Any) -> None:
        if controller in self.devices or controller in self._waiting:  # one that was there at the start comes twice
            return
        if not (free := [device for device in _DEVICES if device not in self.devices.values()]):
            self._waiting.append(controller)
            return
        try:
            controller.open()
        except Exception as error:  # each platform has its own kinds
            warnings.warn(f"a gamepad cannot be opened: {error}", stacklevel=2)
        else:
            controller.push_handlers(self)
            self.devices[controller] = free[0]

    def disconnect(self, controller: Any) -> None:
        if controller in self._waiting:
            self._waiting.remove(controller)
        if controller in self.devices:
            controller.remove_handlers(self)
            with contextlib.suppress(Exception):  # it has gone, but unless it is closed it cannot be opened again
                controller.close()
            self.lost(self.devices.pop(controller))
            waiting, self._waiting = self._waiting, []
            for other in waiting:
                self.connect(other)

    def _send(self, controller: Any, name: str, value: float) -> None:
        if controller in self.devices:
            self.report(f"{self.devices[controller]}:{name}", max(value, 0.0))

    def on_button_press(self, controller: Any, button: str) -> None:
        self._send(controller, button, 1.0)

    def on_button_release(self, controller: Any, button: str) -> None:
        self._send(controller, button, 0.0)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._send(controller, trigger, (value - 0.05) / 0.95)

    def on_dpad_motion(self, controller: Any, vector: Any) -> None:
        for name, value in (("left", -vector.x), ("right", vector.x), ("up", vector.y), ("down", -vector.y)):
            self._send(controller, name, float(value > 0))

    def on_stick_motion(self, controller: Any, stick: str, vector: Any) -> None:
        tilt = math.hypot(vector.x, vector.y)
        gain = (min(tilt, 1.0) - DEAD_ZONE) / (1 - DEAD_ZONE) / tilt if tilt > DEAD_ZONE else 0.0
        for axis, value in (("x", vector.x * gain), ("y", vector.y * gain)):
            self._send(controller, f"{stick.removesuffix('stick')}{axis}+", value)
            self._send(controller, f"{stick.removesuffix('stick')}{axis}-", -value)
