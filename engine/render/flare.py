"""Lens flare, as strong as the share of the sun that nothing hides."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.render.sprites import SpritePass, quads
from engine.render.view import View, light
from engine.scene import Environment

# For each picture: the place along the line from the centre (0) to the sun (1), the size, and the colour.
_GHOSTS = {
    "star": [(1.0, 1.1, (1.0, 0.9, 0.7, 0.7))],
    "disc": [(0.55, 0.09, (1, 0.7, 0.3, 0.14)), (0.2, 0.05, (0.5, 1, 0.6, 0.16)), (-0.3, 0.17, (0.4, 0.6, 1, 0.1))],
    "ring": [(-0.6, 0.3, (1.0, 0.5, 0.4, 0.12)), (-1.05, 0.55, (0.5, 0.7, 1.0, 0.08))],
}
_FRAMES_LATE = 4  # a count is read only when no driver could still be working on its frame


class FlarePass:
    def __init__(self, sprites: SpritePass) -> None:
        self.sprites, self.gpu = sprites, sprites.gpu
        self.patient = False  # whether to wait for this frame's count, as a lone screenshot must
        self._queries: dict[int, list[Any]] = {}  # for each view whose last frame had the sun in it

    def warm(self, flags: frozenset[str]) -> None:
        """Draw specks as `draw` would, since drivers compile a shader only when it is first used."""
        speck, flags = quads([(0, 0, 0)], 0.0, 0.0, 0.0), flags & {"HDR"} | {"ON_SCREEN"}
        for depth in (True, False):
            self.gpu.state(depth=depth, write=False, blend=True)
            with self.gpu.ctx.query(samples=True):
                self.sprites.draw(speck, "square", flags, 0.0)
        self.sprites.draw(speck, "star", flags, 0.0)

    def draw(self, env: Environment, view: View, flags: frozenset[str], openness: Callable[[], float]) -> None:
        clip = np.dot(env.sun, view.matrix[:3])
        if clip[3] <= 0 or max(abs(clip[0]), abs(clip[1])) > clip[3]:
            self._queries.pop(view.index, None)
            return
        sun, aspect = np.append(clip[:2] / clip[3], 0.0), view.pixels[2] / view.pixels[3]
        flags = flags & {"HDR"} | {"ON_SCREEN"}
        probe = quads([sun + (0, 0, 0.99999)], (0.06 / aspect, 0, 0), (0, 0.06, 0), 0.0)
        waiting = self._queries.setdefault(view.index, [])
        is_ready = len(waiting) >= _FRAMES_LATE
        queries = waiting.pop(0) if is_ready else [self.gpu.ctx.query(samples=True) for _ in range(2)]
        counts = [query.samples for query in queries] if is_ready else [0, 0]
        waiting.append(queries)
        for depth, query in zip((True, False), queries):  # a clear patch's unhidden samples, and all
            self.gpu.state(depth=depth, write=False, blend=True)
            with query:
                self.sprites.draw(probe, "square", flags, 0.0)
        if self.patient:
            started = time.perf_counter()
            counts = [query.samples for query in queries]
            self.gpu.driver_seconds += time.perf_counter() - started
        strength = env.flare * openness() * counts[0] / max(counts[1], 1) * min(4 * (1 - np.abs(sun).max()), 1.0)
        if strength > 0:
            for image, ghosts in _GHOSTS.items():
                along, size, colors = (np.array(values) for values in zip(*ghosts))
                colors = colors * (*light(env.sun_color), strength)
                instances = quads(
                    np.outer(along, sun), np.outer(size, (1 / aspect, 0, 0)), np.outer(size, (0, 1, 0)), colors
                )
                self.sprites.draw(instances, image, flags, 0.0)
