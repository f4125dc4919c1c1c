"""`--watch`: reloads files as they change. A broken edit shows its error, and the last good version stays."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.content.files import Shelf, tracking
from engine.content.images import images
from engine.content.library import meshes
from engine.content.sounds import sounds
from engine.errors import EngineError
from engine.render.gpu import shader_sources

if TYPE_CHECKING:
    from engine.app.app import App

_EVERY = 0.4  # seconds


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        return (status := path.stat()).st_mtime_ns, status.st_size
    except OSError:  # editors may take a file away for a moment as they save it
        return None


class Watcher:
    def __init__(self, app: "App") -> None:
        self.app = app
        self.data: list[tuple[set[Path], Callable[[], None]]] = []  # more files, and what reloads them
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._next = 0.0

    def poll(self) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _EVERY
            self.check()

    def check(self) -> None:
        shelves: list[Shelf[Any]] = [meshes, images, sounds, shader_sources]
        jobs: list[tuple[set[Path], Callable[[], None]]] = [
            (files, partial(self._reload, shelf, name)) for shelf in shelves for name, files in shelf.sources.items()
        ]
        jobs += self.data
        stamps = {path: stamp for files, _ in jobs for path in files if (stamp := _stamp(path))}
        changed = {path for path, stamp in stamps.items() if self._stamps.get(path, stamp) != stamp}
        self._stamps |= stamps
        for files, reload in jobs:
            if edited := files & changed:
                try:
                    reload()
                    self.app.screens.notify(f"Reloaded {min(edited).name}", 2.0)
                except EngineError as error:
                    self.app.tell(str(error))

    def _reload(self, shelf: Shelf[Any], name: str) -> None:
        old = shelf.items[name]
        with tracking(shelf.sources[name]):
            shelf.put(name, shelf.load(shelf.paths[name]))
        if shelf is shader_sources:  # only a draw shows whether it compiles
            display = self.app.display
            try:
                display.choose(display.quality)
                display.rehearse(self.app.world, self.app.effects)
            except EngineError:
                shelf.put(name, old)
                display.choose(display.quality)
                raise
