"""Draws a world with OpenGL 3.3: interpolate, cull, choose a level of detail, pack, one draw a batch."""

from engine.render.passes import RenderPass, SpriteRuns, draw_resource
from engine.render.state import RenderState
from engine.render.view import View

__all__ = ["RenderPass", "RenderState", "SpriteRuns", "View", "draw_resource"]
