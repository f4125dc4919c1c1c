"""The sun's shadows, in cascades: each covers four times the distance of the one before."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine import math3d
from engine.kernel import Array
from engine.math3d import matrices
from engine.render.gpu import UNITS, Gpu
from engine.render.uniforms import PLACES
from engine.render.view import View

_STEP = 4


def _middle_of(view: View) -> Array:
    """Where an orthographic view's axis meets the ground, or for a level view comes nearest to the origin."""
    is_tilted = abs(view.forward[1]) > 0.1
    ahead = -view.eye[1] / view.forward[1] if is_tilted else -view.eye @ view.forward
    return view.eye + view.forward * min(max(ahead, view.camera.near), view.camera.far)


def _across(view: View) -> float:
    """From the middle of the ground that it shows to a corner."""
    half = view.camera.height / 2
    return float(np.hypot(half * view.pixels[2] / view.pixels[3], half / max(abs(view.forward[1]), 0.35)))


class ShadowMaps:
    def __init__(self, gpu: Gpu, size: int, count: int) -> None:
        self.gpu = gpu
        self.size = size
        self.count = count
        self._target: Any = None

    def each(self, view: View, sun: Array, distance: float, block: Array) -> Iterator[tuple[Array, float]]:
        """Make each cascade current in turn, and give its planes and its reach. `block` ends ready for lighting."""
        if self._target is None:
            depth = self.gpu.ctx.depth_texture((self.size * self.count, self.size))
            depth.compare_func = "<="
            depth.repeat_x = False
            depth.repeat_y = False
            self._target = self.gpu.ctx.framebuffer(depth_attachment=depth)
        target = self._target
        turn = matrices.view(math3d.look_rotation(-sun))
        middle = _middle_of(view) if view.camera.height else None
        if middle is not None:  # only the widest is drawn, and it fits the view
            distance = min(_across(view), 8 * distance) / 0.5
        deep = 1.8 * distance
        target.viewport = target.scissor = (0, 0, *target.size)
        target.use()
        target.depth_mask = True
        target.clear()
        shifts, scales = np.zeros((self.count, 3)), float(_STEP) ** np.arange(self.count)[::-1]
        for n, scale in enumerate(scales):
            if middle is not None and scale > 1:
                shifts[n] = 1e6
                continue
            radius = 0.6 * distance / scale  # it never changes as the camera turns
            texel = block[PLACES["cascade_texels"]][0, n] = 2 * radius / self.size
            centre = (view.eye + view.forward * 0.7 * radius if middle is None else middle) @ turn[:3, :3]
            turn[3, :3] = view.eye @ turn[:3, :3] - np.round(centre / texel) * texel  # whole texels, or edges crawl
            matrix = block[PLACES["shadow_matrix"]] = turn @ matrices.orthographic(2 * radius, 1.0, -deep, deep)
            shifts[n] = matrix[3, :3]
            self.gpu.set_view(block)
            target.viewport = target.scissor = (n * self.size, 0, self.size, self.size)
            yield matrices.frustum_planes(matrix), 2 * radius
        gains = np.column_stack([scales, scales, np.ones(self.count)])
        block[PLACES["cascades"]][: self.count] = np.column_stack([shifts - shifts[-1] * gains, scales])
        target.depth_attachment.use(UNITS["shadow_map"])
