"""`--watch`: reloads files as they change. A broken edit shows its error, and the last good version stays."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.app.devtools.live_code import LiveCode
from engine.content.assets import AssetCache, stamp_of
from engine.content.images import images
from engine.content.library import meshes, trees
from engine.content.shaders import shader_sources
from engine.content.sounds import music, sounds
from engine.ecs import World
from engine.errors import EngineError
from engine.scene import Effect
from engine.scene.scenes import refresh_scenes
from engine.ui import Screens

if TYPE_CHECKING:
    from engine.platform.display import Display

_EVERY = 0.4  # seconds


class Watcher:
    def __init__(self, screens: Screens, effects: Mapping[str, Effect]) -> None:
        self._screens = screens
        self._effects = effects
        self.data: list[tuple[set[Path], Callable[[], None]]] = []  # more files, and what reloads them
        self.code = LiveCode()
        self.after_code: Callable[[], None] = lambda: None
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._next = 0.0
        self.code.find_modules()
        self._stamps |= {path: stamp for path in self.code.modules if (stamp := stamp_of(path))}

    def poll(self, world: World, display: "Display | None") -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _EVERY
            self.check(world, display)

    def check(self, world: World, display: "Display | None" = None) -> None:
        """Reload what has changed. Shaders are tried on the display, if one is open."""
        with world.assets:
            self._reload_changed(world, display)

    @contextmanager
    def undone_on_error(self, world: World | None = None) -> Iterator[None]:
        """If edited code raises within this block, the edit is taken back, and so is what it did to `world`."""
        checkpoint = world.checkpoint() if world is not None and self.code.edited else None
        try:
            yield
        except Exception as error:
            if not self.code.edited:
                raise
            self.code.take_back()
            self._screens.warn(self.code.describe(error))
            if world is not None and checkpoint:
                world.restore(checkpoint)
            with self.undone_on_error():
                self.after_code()

    def _reload_code(self, path: Path) -> None:
        if lines := self.code.reload(path):
            self._screens.warn(f"{path}:{lines[0]}: this change takes effect at the next start")
        with self.undone_on_error():
            self.after_code()

    def _reload_changed(self, world: World, display: "Display | None") -> None:
        caches: list[AssetCache[Any]] = [trees, meshes, images, sounds, music, shader_sources]
        jobs: list[tuple[set[Path], Callable[[], None]]] = [
            (set(loaded.sources), partial(self._reload, cache, name, world, display))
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
                    self._screens.notify(f"Reloaded {min(edited).name}", 2.0)
                except EngineError as error:
                    self._screens.warn(str(error))

    def _reload(self, cache: AssetCache[Any], name: str, world: World, display: "Display | None") -> None:
        old = cache.files[name]
        cache.reload(name)
        if cache is trees:
            try:
                refresh_scenes(world, name, old.item)
            except EngineError:
                cache.replace(name, old)
                raise
            meshes.version += 1  # since names such as "level.glb#Wall" now mean other meshes
        if cache is shader_sources and display:  # only a draw shows whether it compiles
            try:
                display.choose(display.quality)
                display.rehearse(world, self._effects, seconds=math.inf)
            except EngineError:
                cache.replace(name, old)
                display.choose(display.quality)
                raise
