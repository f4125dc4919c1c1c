"""Passes that a kit or a game adds to the renderer."""

from collections.abc import Callable
from typing import Any, Protocol

from engine.kernel import Array
from engine.render.state import RenderState
from engine.render.view import View

SpriteRuns = list[tuple[str, str, bool, Array]]  # each is a blend, an image, whether it is pixelated, and instances


class RenderPass(Protocol):
    """Draws into each view, after the solid models and before the sprites."""

    def draw(self, state: RenderState, view: View, runs: SpriteRuns, flags: frozenset[str], /) -> None:
        """`runs` are the sprites still to be drawn, whose colours it may change. `flags` are for `Gpu.program`."""


PASSES: dict[type, Callable[[Any], RenderPass]] = {}


def draw_resource(resource: type, make_pass: Callable[[Any], RenderPass]) -> None:
    """Draw each world that has this resource with a pass of its own, which `make_pass(gpu)` makes when it is needed."""
    PASSES[resource] = make_pass
