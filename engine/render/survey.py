"""For each pixel, how far away the solid thing there is, and whose model it is: for agents and for tools."""

from typing import Any, NamedTuple

import numpy as np

from engine.ecs import NOBODY
from engine.kernel import Array
from engine.render.batches import SURVEY
from engine.render.models import ModelPass
from engine.render.sprites import SpritePass
from engine.render.state import RenderState
from engine.render.uniforms import view_block
from engine.render.view import View


class Survey(NamedTuple):
    """Rows of pixels, from the top."""

    depth: Array  # metres ahead of the camera, and its `far` where there is nothing
    entities: Array  # `NOBODY` where there is no model


class SurveyPass:
    def __init__(self, models: ModelPass, sprites: SpritePass, size: tuple[int, int], *, is_low: bool) -> None:
        self._is_low = is_low
        self.size = size
        self._models, self._sprites = models, sprites
        ctx = models.gpu.ctx
        self._rows, self._depth = ctx.texture(size, 1, dtype="f4"), ctx.depth_texture(size)
        self._target: Any = ctx.framebuffer(self._rows, self._depth)

    def take(self, state: RenderState, views: list[View]) -> Survey:
        self._models.gpu.begin_frame()  # since the world may have changed after it was last drawn
        width, height = self.size
        survey = Survey(np.zeros((height, width), np.float32), np.zeros((height, width), np.int64))
        for view in views:
            self._draw(state, view)
            left, top, wide, tall = view.pixels
            part = slice(max(top, 0), max(top + tall, 0)), slice(max(left, 0), max(left + wide, 0))
            rows, depth = (
                np.frombuffer(one.read(), "f4").reshape(height, width)[::-1] for one in (self._rows, self._depth)
            )
            numbers = rows[part].astype(np.int64)
            survey.entities[part] = np.where(numbers > 0, state.world.ids[numbers - 1], NOBODY)
            survey.depth[part] = view.distance_at(depth[part].astype(np.float64))
        return survey

    def _draw(self, state: RenderState, view: View) -> None:
        gpu, target = self._models.gpu, self._target
        left, top, wide, tall = view.pixels
        target.use()
        target.viewport = target.scissor = left, self.size[1] - top - tall, wide, tall
        gpu.state()
        target.clear(0.0, 0.0, 0.0, 0.0, 1.0)
        gpu.set_view(view_block(view, state.environment(), np.zeros(3), np.zeros((0, 12)), 0, 0.0))
        target.color_mask = False, False, False, False
        self._sprites.draw_cutouts(self._sprites.collect(state, view), frozenset())
        target.color_mask = True, True, True, True
        draws = self._models.collect(state, view, view.planes, numbered=True)
        if self._is_low:
            draws = [draw for draw in draws if any(part.material.on_low != "hidden" for part in draw[0].mesh.parts)]
        self._models.draw_solid(draws, SURVEY)
