"""Lines round the models that have an `Outline`, over the finished picture."""

from typing import Any

import numpy as np

from engine.kernel import frozen
from engine.render.batches import SURVEY
from engine.render.copies import Pictures
from engine.render.gpu import UNITS, set_uniforms
from engine.render.models import ModelPass
from engine.render.sight import Sight
from engine.render.state import RenderState
from engine.render.uniforms import view_block
from engine.render.view import View
from engine.scene import Model, Outline
from engine.scene.hierarchy import inherited, shown_rows


def draw_outlines(models: ModelPass, pictures: Pictures, state: RenderState, view: View, target: Any) -> None:
    world, gpu, (left, top, wide, tall) = state.world, models.gpu, view.pixels
    own, rows = world.columns(Outline), shown_rows(world, Model)
    owners = inherited(world, world.rows(Outline))[rows]
    rows, owners = rows[owners >= 0], owners[owners >= 0]
    gpu.set_view(view_block(view, state.environment(view), np.zeros(3), np.zeros((0, 12)), 0, 0.0))
    for width in np.unique(own.width[owners]).tolist():
        mask, sight = pictures.get(("outlines", view.index), (wide, tall)), Sight(state, view, view.planes, False)
        tints = np.ones((world._top, 4))
        tints[rows, :3] = own.color[owners, :3]
        sight.looks = sight.looks._replace(tint=tints)
        these = frozen(rows[(own.width[owners] == width) & (own.color[owners, 3] > 0)])
        if not (draws := models.collect_rows(sight, these)) or width <= 0:
            continue
        for _, _, instances in draws:
            instances[:, 14] = -1.0  # which tells depth.glsl to give the tint
        mask.use()
        gpu.state()
        mask.clear()
        models.draw_solid(draws, SURVEY)
        target.use()
        target.viewport = target.scissor = left, target.size[1] - top - tall, wide, tall
        gpu.state(depth=False, blend=True)
        mask.color_attachments[0].use(UNITS["image"])
        set_uniforms(program := gpu.program("outline"), reach=(width / 540 * tall / wide, width / 540))
        gpu.cover(program)
