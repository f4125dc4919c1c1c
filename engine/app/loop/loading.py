"""Reads the files that the next tick will need on another thread, behind a screen that holds that tick back.

No tick runs sooner or later in game time for it, so a replay is the same with or without the screen.
"""

import contextlib
import contextvars
import math
import threading
from collections.abc import Callable, Sequence

from engine.ecs import World
from engine.ui import Canvas, Screen, Screens, widgets


class LoadingScreen(Screen):
    name = "Loading"

    def __init__(self, jobs: Sequence[Callable[[], object]], then: Callable[[], object]) -> None:
        self._jobs, self._then = jobs, then
        self._done = 0
        self._thread = threading.Thread(target=contextvars.copy_context().run, args=[self._work], daemon=True)
        self._thread.start()

    def _work(self) -> None:
        for job in self._jobs:
            with contextlib.suppress(Exception):  # the tick will meet the same error, and report it
                job()
            self._done += 1

    def command(self, command: str) -> None:
        """It cannot be left."""

    def update(self, dt: float) -> None:
        if not self._thread.is_alive():
            self.stack.pop()
            self._then()

    def draw(self, canvas: Canvas) -> None:
        canvas.rect(canvas.window, (0, 0, 0, min(self.age / 0.15, 1.0)))
        within_job = 1 - math.exp(-self.age)  # which cannot be known, so it creeps
        share = (self._done + within_job) / len(self._jobs)
        widgets.bar(canvas, canvas.area.place("bottom right", 240, 6), share, label=self.name)


class Loader:
    """`prepare` warms the display up for what has been loaded, once the tick has spawned it."""

    def __init__(self, screens: Screens, prepare: Callable[[], object]) -> None:
        self._screens, self._prepare = screens, prepare
        self._has_loaded = False

    def begin_what_is_due(self, world: World) -> None:
        if self._has_loaded or self._screens.all:
            return
        if jobs := [job for plugin in world.plugins for job in plugin.loading_due(world)]:
            self._screens.push(LoadingScreen(jobs, self._note_loaded))

    def _note_loaded(self) -> None:
        self._has_loaded = True

    def after_step(self) -> None:
        if self._has_loaded:
            self._has_loaded = False
            self._prepare()
