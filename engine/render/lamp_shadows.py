"""The shadows of point and spot lights: six faces for each, side by side in one row of a map.

A row is drawn again only when its lamp, or something within that lamp's reach, has changed.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.kernel import Array
from engine.math3d import matrices
from engine.render.batches import LAMP
from engine.render.gpu import UNITS, Gpu
from engine.render.models import ModelPass
from engine.render.state import RenderState
from engine.render.uniforms import PLACES
from engine.render.view import View

_NEAR, _MARGIN = 0.02, 0.97  # as in lighting.glsl
_WAYS = np.array([sign * axis for axis in np.eye(3) for sign in (1, -1)])
_APART = -3  # the index of a lamp's view


def _face(n: int, radius: float) -> Array:
    forward, turn = _WAYS[n], np.eye(4)
    turn[:3, :3] = np.column_stack([-np.roll(forward, 1), np.abs(np.roll(forward, 2)), -forward])
    return turn @ matrices.perspective(2 * np.degrees(np.arctan(1 / _MARGIN)), 1.0, _NEAR, radius)


class LampShadows:
    def __init__(self, gpu: Gpu, models: ModelPass, size: int, count: int) -> None:
        self.gpu = gpu
        self.models = models
        self.size = size
        self._target: Any = None
        self._lamps: list[object] = [None] * count  # in each row
        self._casters: list[object] = [None] * count
        self.rows_drawn = 0

    def choose(self, lights: Array, eye: Array) -> dict[int, Array]:
        """Note in each light which row is its own, if any. Returns the lamps by row, in the world's frame."""
        wishing = np.flatnonzero(lights[:, 7] >= 2)
        lights[wishing, 7] -= 2
        lamps = {
            n: np.concatenate([lights[n, :3] + eye, lights[n, 3:4], lights[n, 8:]])
            for n in wishing[: len(self._lamps)].tolist()
        }
        keys = {n: tuple(lamp.round(4).tolist()) for n, lamp in lamps.items()}
        free, chosen = [row for row, key in enumerate(self._lamps) if key not in keys.values()], {}
        for n, key in keys.items():
            if key not in self._lamps:
                self._lamps[row := free.pop()], self._casters[row] = key, None
            chosen[row := self._lamps.index(key)] = lamps[n]
            lights[n, 7] += 2 * (row + 1)
        return chosen

    def draw(self, state: RenderState, view: View, lamps: dict[int, Array], block: Array) -> None:
        if self._target is None:
            depth = self.gpu.ctx.depth_texture((6 * self.size, len(self._lamps) * self.size))
            depth.compare_func, depth.repeat_x, depth.repeat_y = "<=", False, False
            self._target = self.gpu.ctx.framebuffer(depth_attachment=depth)
        for row, lamp in lamps.items():
            own = replace(view, eye=lamp[:3].round(6), index=_APART)
            draws = self.models.collect(state, own, np.column_stack([_WAYS, np.full(6, lamp[3])]), casters=True)
            casters = [
                (batch, instances.tobytes() if batch.is_still else self.gpu.frame) for batch, _, instances in draws
            ]
            if casters != self._casters[row]:
                self._casters[row] = casters
                self._draw_row(row, lamp, draws, block.copy())
        self._target.depth_attachment.use(UNITS["lamp_shadow_map"])

    def _draw_row(self, row: int, lamp: Array, draws: Any, block: Array) -> None:
        target, side = self._target, self.size
        self.rows_drawn += 1
        block[PLACES["vectors"]][5, :3] = lamp[:3]  # the eye
        target.use()
        target.depth_mask = True
        target.viewport = target.scissor = 0, row * side, 6 * side, side
        target.clear()
        steepness = np.linalg.norm(lamp[4:7])
        for n in range(6):
            beyond = steepness and np.arccos(np.clip(_WAYS[n] @ lamp[4:7] / steepness, -1, 1)) - np.arccos(
                -lamp[7] / steepness
            )
            if beyond < 1.0:  # radians; a face reaches 0.97 from its middle, so a spot light misses the others
                block[PLACES["shadow_matrix"]] = _face(n, max(float(lamp[3]), 2 * _NEAR))
                self.gpu.set_view(block)
                target.viewport = target.scissor = n * side, row * side, side, side
                self.models.draw_solid(draws, LAMP)
