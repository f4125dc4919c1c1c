"""Draws a world with OpenGL 3.3: interpolate, cull, choose a level of detail, pack, one draw a batch."""

from engine.render.passes import Frame, RenderPass, RenderPlugin, ScreenEffect, SpriteRuns, draw_resource, pass_order
from engine.render.state import RenderState
from engine.render.view import View

__all__ = [
    "Frame", "RenderPass", "RenderPlugin", "RenderState", "ScreenEffect", "SpriteRuns", "View", "draw_resource",
    "pass_order",
]  # fmt: skip
