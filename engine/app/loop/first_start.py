"""At a game's first start on a machine, another process compiles its kernels while the player is in the menus."""

import contextlib
import os
import subprocess
import sys
import threading
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import numba

from engine.code_cache import BUILT, cache_folder
from engine.render.view import Overlay
from engine.ui import Canvas, Theme, widgets
from engine.version import VERSION

if TYPE_CHECKING:
    from engine.platform.display import Display

_WORDS = "Compiling for this machine, only this once"


def stamp_of(game: str) -> Path:
    """A file that is there once this game's kernels have been compiled, for this installation."""
    place = game, __file__, VERSION, sys.version, numba.__version__, os.environ.get("NUMBA_CACHE_DIR")
    return cache_folder() / "started" / f"{zlib.crc32(ascii(place).encode()):08x}"


def _progress(compiled: int) -> float:
    """How many kernels a game has is not known beforehand; most have about a hundred."""
    return 1 - 0.975**compiled


def waiting_screen(title: str, theme: Theme, size: tuple[int, int], compiled: int, kernel: str) -> Overlay:
    """What is shown while the game can do nothing but compile."""
    canvas = Canvas(theme=theme)
    canvas.begin(size)
    widgets.heading(canvas, title, canvas.window.at(dy=-50))
    widgets.bar(canvas, canvas.window.place("center", 420, 6), _progress(compiled))
    words = f"{_WORDS}: {kernel.strip('_').replace('_', ' ')}"
    canvas.text(words, canvas.window.at(dy=34), 17, theme.dim, "center", face="regular")
    return canvas.finish()


class FirstStart:
    """The other process. It runs the program that was started here again, unseen, and names each kernel."""

    def __init__(self, program: str, stamp: Path) -> None:
        self.kernels: list[str] = []  # those that it has come to
        self._stamp = stamp
        self._process = subprocess.Popen(
            [sys.executable, "-m", "engine.commands.precompile", program],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            bufsize=0,  # a buffer has a lock, for which the end of the program would wait
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # whatever goes wrong there is met again here, and told of
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                self.kernels.append(line.decode(errors="replace").strip())
        with contextlib.suppress(OSError):
            self._stamp.touch()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended, within this time."""
        self._listener.join(seconds)
        return not self._listener.is_alive()

    def draw(self, canvas: Canvas) -> None:
        """A bar in a corner."""
        box = canvas.area.place("bottom right", 300, 6, dy=-8)
        canvas.text(_WORDS, box.at("top right", dy=-8), 15, canvas.theme.dim, "bottom right", face="regular")
        widgets.bar(canvas, box, _progress(len(self.kernels)))


class CompileProgress:
    """Shows the waiting screen, once it has a display with a window."""

    def __init__(self, title: str, canvas: Canvas) -> None:
        self._title = title
        self._canvas = canvas
        self._compiled = 0
        self.display: Display | None = None

    def add(self, kernel: str) -> None:
        """This process has begun to compile another."""
        if not self._compiled and sys.stderr.isatty():
            print("Compiling for this machine. Later starts are quick.", file=sys.stderr)
        self._compiled += 1
        self._show(kernel)

    def follow(self, first_start: FirstStart) -> None:
        """Show how far the other process has come."""
        kernels = first_start.kernels
        self._compiled = len(kernels)
        self._show(kernels[-1] if kernels else "")

    def _show(self, kernel: str) -> None:
        if (display := self.display) and display.window:
            display.draw_alone(waiting_screen(self._title, self._canvas.theme, display.size, self._compiled, kernel))
            display.window.flip()


def begin_first_start(game: str) -> FirstStart | None:
    """None if this is not the first start, or if there is no program to run again or nowhere to keep its work."""
    main, stamp = vars(sys.modules["__main__"]), stamp_of(game)
    program = main["__spec__"].name if main.get("__package__") else main.get("__file__", "")
    if BUILT or not program or stamp.exists():
        return None
    try:
        stamp.parent.mkdir(parents=True, exist_ok=True)
        return FirstStart(program, stamp)
    except OSError:
        return None
