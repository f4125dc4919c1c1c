"""`--watch`: reloads files as they change. A broken edit shows its error, and the last good version stays."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from engine.app.live_code import LiveCode
from engine.content.assets import AssetCache, Assets, stamp_of
from engine.content.images import images
from engine.content.library import meshes, trees
from engine.content.shaders import shader_sources
from engine.content.sounds import music, sounds
from engine.ecs import World
from engine.errors import EngineError
from engine.scene import Effect
from engine.scene.scenes import refresh_scenes
from engine.ui import Screens

_EVERY = 0.4  # seconds


class _App(Protocol):
    assets: Assets
    world: World
    screens: Screens
    effects: dict[str, Effect]

    @property
    def display(self) -> Any: ...
    def tell(self, message: str) -> None: ...


class Watcher:
    def __init__(self, app: _App) -> None:
        self.app = app
        self.data: list[tuple[set[Path], Callable[[], None]]] = []  # more files, and what reloads them
        self.code = LiveCode()
        self.after_code: Callable[[], None] = lambda: None
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._next = 0.0
        self.code.find_modules()
        self._stamps |= {path: stamp for path in self.code.modules if (stamp := stamp_of(path))}

    def poll(self) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _EVERY
            self.check()

    def check(self) -> None:
        with self.app.assets:
            self._reload_changed()

    @contextmanager
    def on_trial(self, world: World | None = None) -> Iterator[None]:
        """If edited code raises within this block, the edit is taken back, and so is what it did to `world`."""
        checkpoint = world.checkpoint() if world is not None and self.code.edited else None
        try:
            yield
        except Exception as error:
            if not self.code.edited:
                raise
            self.code.take_back()
            self.app.tell(self.code.describe(error))
            if world is not None and checkpoint:
                world.restore(checkpoint)
            with self.on_trial():
                self.after_code()

    def _reload_code(self, path: Path) -> None:
        if lines := self.code.reload(path):
            self.app.tell(f"{path}:{lines[0]}: this change takes effect at the next start")
        with self.on_trial():
            self.after_code()

    def _reload_changed(self) -> None:
        caches: list[AssetCache[Any]] = [trees, meshes, images, sounds, music, shader_sources]
        jobs: list[tuple[set[Path], Callable[[], None]]] = [
            (set(loaded.sources), partial(self._reload, cache, name))
            for cache in caches
            for name, loaded in cache.files.items()
        ]
        self.code.find_modules()
        jobs += [({path}, partial(self._reload_code, path)) for path in self.code.modules]
        jobs += self.data
        stamps = {path: stamp for files, _ in jobs for path in files if (stamp := stamp_of(path))}
        changed = {path for path, stamp in stamps.items() if self._stamps.get(path, stamp) != stamp}
        self._stamps |= stamps
        for files, reload in jobs:
            if edited := files & changed:
                try:
                    reload()
                    self.app.screens.notify(f"Reloaded {min(edited).name}", 2.0)
                except EngineError as error:
                    self.app.tell(str(error))

    def _reload(self, cache: AssetCache[Any], name: str) -> None:
        old = cache.files[name]
        cache.reload(name)
        if cache is trees:
            try:
                refresh_scenes(self.app.world, name, old.item)
            except EngineError:
                cache.replace(name, old)
                raise
            meshes.version += 1  # since names such as "level.glb#Wall" now mean other meshes
        if cache is shader_sources:  # only a draw shows whether it compiles
            display = self.app.display
            try:
                display.choose(display.quality)
                display.rehearse(self.app.world, self.app.effects)
            except EngineError:
                cache.replace(name, old)
                display.choose(display.quality)
                raise
