"""Small pictures of the things in the browser."""

from typing import Any

import numpy as np

from engine import math3d
from engine.editor.backend import Pane
from engine.editor.level_editing import LevelEditing, corners
from engine.editor.tables import Table, with_value
from engine.errors import EngineError
from engine.render.gpu import Gpu
from engine.render.state import RenderState
from engine.render.view import View
from engine.runner.session import bare_world
from engine.scene import Camera, Environment, spawn_prefab

SIDE = 56  # pixels
_BACKGROUND = "#39404c"


class Thumbnails:
    """One is drawn in each frame, so that a large folder does not hold the editor up."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._pane: Pane | None = None
        self._textures: dict[str, Any] = {}
        self._wanted: dict[str, Table] = {}

    def get(self, entry: Table) -> Any:
        """Its texture; or None if it has none, or none yet."""
        if (key := repr(entry)) not in self._textures:
            self._wanted[key] = entry
        return self._textures.get(key)

    def forget(self) -> None:
        self._textures.clear()

    def draw_next(self, level: LevelEditing) -> None:
        wanted, self._wanted = self._wanted, {}
        if wanted:
            key, entry = next(iter(wanted.items()))
            try:
                self._textures[key] = self._drawn(level, entry)
            except EngineError:  # which is told when the thing is dropped
                self._textures[key] = None

    def _drawn(self, level: LevelEditing, entry: Table) -> Any:
        prefab = level.shown.read(with_value(level.document.table, ["entities"], {"thing": entry})).entities
        world = bare_world(0, len(prefab.plans) + 1, level.shown.world.assets)
        points = corners(world, spawn_prefab(world, prefab)).reshape(-1, 3)
        if not len(points):
            return None
        sky = dict.fromkeys(("zenith", "horizon", "nadir"), _BACKGROUND)
        world.set_resource(Environment(**sky, ambient_sky="#b0b8c8", ambient_ground="#808088"))  # type: ignore[arg-type]
        rotation = math3d.euler(yaw=2.6, pitch=-0.4)
        distance = 1.7 * float(math3d.length(np.ptp(points, axis=0))) + 0.01
        eye = (points.min(axis=0) + points.max(axis=0)) / 2 - math3d.forward(rotation) * distance
        camera = Camera(fov=32, near=distance / 10, far=distance * 10)
        self._pane = self._pane or Pane(self._gpu, "low", (SIDE, SIDE))
        self._pane.draw(RenderState(world, {}), [View(camera, eye, rotation, (0, 0, SIDE, SIDE), 0.0, 1.0)], [])
        return self._gpu.ctx.texture((SIDE, SIDE), 3, self._pane.target().read(components=3, alignment=1))
