"""Reports on what the engine needs from the machine, and what to install where it is lacking."""

import platform
from collections.abc import Callable

from engine.app import App
from engine.errors import EngineError
from engine.render.gpu import offscreen_gpu


def _opengl() -> str:
    gpu = offscreen_gpu()
    advice = (
        "; it draws in software, so use --quality low, or install your graphics card's driver"
        if gpu.is_software
        else ""
    )
    return f"{gpu.ctx.info['GL_VERSION']} on {gpu.name}{advice}"


def _window() -> str:
    app = App("Centari doctor", (320, 200))
    name = app.display.gpu.name
    app.close()
    return f"opens, on {name}"


def _sound() -> str:
    try:
        from engine.platform import speakers
    except Exception as error:  # pyglet loads the system's libraries here
        raise EngineError(f"games will be silent: {error}") from None
    if not (driver := speakers.driver_name()):
        raise EngineError("games will be silent; check the output device, and on Debian or Ubuntu install libopenal1")
    return driver


def _gamepads() -> str:
    from engine.platform.gamepads import Gamepads

    pads = Gamepads(lambda name, value: None, lambda device: None)
    pads.watch()
    if not pads.devices:
        raise EngineError("plug one in, if you want one; on Linux, your user must be able to read /dev/input/event*")
    return ", ".join(controller.name for controller in pads.devices)


def doctor() -> bool:
    """Print the report. Returns whether the engine can draw at all."""
    checks: dict[str, Callable[[], str]] = {
        "OpenGL": _opengl,
        "Window": _window,
        "Sound": _sound,
        "Gamepads": _gamepads,
    }
    print(f"{'Python':9} {'ok':8} {platform.python_version()} on {platform.system()} {platform.machine()}")
    passed = set()
    for name, check in checks.items():
        try:
            print(f"{name:9} {'ok':8} {check()}")
            passed.add(name)
        except EngineError as error:
            print(f"{name:9} {'missing':8} {error}")
    return bool(passed & {"OpenGL", "Window"})
