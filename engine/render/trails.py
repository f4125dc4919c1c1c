"""Every Trail in view, in one draw: an instance is a strip, which reads its path from a row of a texture."""

from typing import Any

import moderngl
import numpy as np

from engine import math3d
from engine.content.mesh import to_linear
from engine.ecs.state import TICK
from engine.render.gpu import Gpu, refill, set_uniforms
from engine.render.state import RenderState
from engine.render.tracks import KEPT, PERIOD
from engine.render.view import View
from engine.scene import Trail
from engine.scene.hierarchy import shown_rows

_MOST = 4096  # in one draw: the height of the texture


class TrailPass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._instances = gpu.ctx.buffer(reserve=64, dynamic=True)
        self._paths = gpu.ctx.texture((KEPT, _MOST), 3, dtype="f4")
        self._paths.filter = moderngl.NEAREST, moderngl.NEAREST
        self._arrays: dict[Any, Any] = {}

    def draw(self, state: RenderState, view: View, flags: frozenset[str], slab: tuple[float, float]) -> None:
        world, gpu, trail = state.world, self.gpu, state.world.columns(Trail)
        rows = shown_rows(world, Trail)
        rows = rows[state.tracks.ids[rows] == world.ids[rows]]
        if not len(rows):
            return
        places, turns = state.poses(rows, view.alpha)
        heads = places + math3d.rotate(turns, trail.offset.take(rows, 0))
        notes, newest = state.tracks.before(rows, view.now, trail.seconds[rows].max())
        reach = math3d.length(notes[:, ::-4] - heads[:, None]).max(axis=1) * 1.2 + trail.width[rows]
        seen = view.sees(heads - view.eye, reach)
        paths = np.concatenate([heads[seen, None], notes[seen]], axis=1)
        paths -= view.eye
        rows, points = rows[seen], paths.shape[1]
        seconds = trail.seconds[rows].clip(TICK, (KEPT - 2) * PERIOD * TICK)
        looks = np.column_stack([to_linear(trail.color[rows]), trail.width[rows], seconds, trail.glow[rows]])

        program = gpu.program("trail", flags)
        if program not in self._arrays:
            self._arrays[program] = gpu.vertex_array(program, (self._instances, "i_color:4 i_look:3/i"))
        pixel = 2 * np.tan(np.radians(view.camera.fov) / 2) / view.pixels[3] * (not view.camera.height)
        set_uniforms(program, ages=(newest, PERIOD * TICK), last=points - 1, pixel=pixel, slab=slab)
        gpu.state(write=False, blend=True)
        self._paths.use(0)
        for start in range(0, len(rows), _MOST):
            some = paths[start : start + _MOST].astype("f4")
            self._paths.write(some, (0, 0, points, len(some)))
            refill(self._instances, looks[start : start + _MOST].astype("f4"))
            gpu.draw(self._arrays[program], moderngl.TRIANGLE_STRIP, vertices=2 * points, instances=len(some))
