"""Every Trail in view, in one draw: an instance is a strip, which reads its path from a row of a texture."""

import math
from typing import Any

import moderngl
import numpy as np

from engine.ecs.state import TICK
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.render.gpu import Gpu, refill, set_uniforms
from engine.render.lamps import exactly_linear
from engine.render.packing import Poses, place_of, turn_of
from engine.render.state import RenderState
from engine.render.tracks import KEPT, PERIOD
from engine.render.view import View, in_view
from engine.scene import Trail
from engine.scene.hierarchy import shown_rows

_LONGEST = (KEPT - 2) * PERIOD * TICK  # seconds
_MOST = 4096  # in one draw: the height of the texture


@kernel(lean=True)
def _list_trails(
    rows: Array,
    poses: Poses,
    trail: tuple[Array, ...],
    tracks: tuple[Array, Array],
    newest: int,
    eye: m.V,
    planes: Array,
    paths: Array,
    looks: Array,
) -> int:
    """For each one in view: its head and its notes, newest first, and its colour, width, seconds and glow."""
    color, width, seconds, glow, offset = trail
    owners, notes = tracks
    count = 0
    for row in rows:
        head, reach = m.add(place_of(poses, row, eye), m.rotate(turn_of(poses, row), m.vec(offset, row))), 0.0
        for point in range(paths.shape[1]):
            at = m.sub(m.vec(notes[row], (newest - point + 1) % KEPT), eye) if point else head
            m.put(paths[count], point, at)
            reach = max(reach, m.length(m.sub(at, head)))
        if owners[row] == poses.ids[row] and in_view(planes, head, reach + width[row]):
            red, green, blue, alpha = m.quat(color, row)
            paint = exactly_linear(red), exactly_linear(green), exactly_linear(blue), alpha
            for k, value in enumerate((*paint, width[row], m.clip(seconds[row], TICK, _LONGEST), glow[row])):
                looks[count, k] = value
            count += 1
    return count


class TrailPass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._instances = gpu.ctx.buffer(reserve=64, dynamic=True)
        self._paths = gpu.ctx.texture((KEPT, _MOST), 3, dtype="f4")
        self._paths.filter = moderngl.NEAREST, moderngl.NEAREST
        self._arrays: dict[Any, Any] = {}

    def draw(self, state: RenderState, view: View, flags: frozenset[str], slab: tuple[float, float]) -> None:
        if not len(rows := shown_rows(state.world, Trail)):
            return
        gpu = self.gpu
        trail = state.world.columns(Trail)
        newest = math.ceil(view.now / TICK / PERIOD - 1e-6) - 1
        points = min(math.ceil(trail.seconds[rows].max() / TICK / PERIOD) + 2, KEPT)
        paths, looks = np.empty((len(rows), points, 3), np.float32), np.empty((len(rows), 7), np.float32)
        columns = tuple(vars(trail).values()), (state.tracks.ids, state.tracks.notes)
        count = _list_trails(
            rows, state.pose_columns(view.alpha), *columns, newest, view.origin, view.planes, paths, looks
        )
        paths = paths[:count]
        looks = looks[:count]
        age = view.now - newest * PERIOD * TICK

        program = gpu.program("trail", flags)
        if program not in self._arrays:
            self._arrays[program] = gpu.vertex_array(program, (self._instances, "i_color:4 i_look:3/i"))
        pixel = 2 * math.tan(math.radians(view.camera.fov) / 2) / view.pixels[3] * (not view.camera.height)
        set_uniforms(program, ages=(age, PERIOD * TICK), last=points - 1, pixel=pixel, slab=slab)
        gpu.state(write=False, blend=True)
        self._paths.use(0)
        for start in range(0, count, _MOST):
            some = paths[start : start + _MOST]
            self._paths.write(some, (0, 0, points, len(some)))
            refill(self._instances, looks[start : start + _MOST])
            gpu.draw(self._arrays[program], moderngl.TRIANGLE_STRIP, vertices=2 * points, instances=len(some))
