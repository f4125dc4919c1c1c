"""Draws the HUD's quads over the finished picture."""

from typing import Any

import numpy as np

from engine.render.gpu import Gpu, refill, set_uniforms
from engine.render.view import CLIP, Overlay

_LAYOUT = "position:2 uv:2 color:4 shape:4"
_FLAGS, _PICTURE = {"plain": frozenset(["PLAIN"]), "atlas": frozenset[str]()}, frozenset(["PICTURE"])


class OverlayPass:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._vertices, self._faces = gpu.ctx.buffer(reserve=192, dynamic=True), gpu.ctx.buffer(reserve=4)
        self._arrays: dict[Any, Any] = {}

    def draw(self, runs: Overlay, size: tuple[int, int]) -> None:
        if not runs:
            return
        gpu, quads = self.gpu, np.concatenate([run[2] for run in runs], dtype="f4")
        refill(self._vertices, quads)
        if self._faces.size < len(quads) * 24:
            refill(self._faces, (np.arange(2 * len(quads))[:, None] * 4 + (0, 1, 2, 2, 1, 3)).astype("i4"))
        gpu.state(depth=False, blend=True)
        first = 0
        for image, style, run in runs:
            if style == CLIP:
                (left, top), (right, bottom) = run[-1, [0, 3], :2].astype(int).tolist()
                gpu.ctx.fbo.scissor = left, size[1] - bottom, right - left, bottom - top
                first += len(run) * 6
                continue
            program = gpu.program("overlay", _FLAGS.get(style, _PICTURE))
            if program not in self._arrays:
                self._arrays[program] = gpu.vertex_array(program, (self._vertices, _LAYOUT), indices=self._faces)
            if image is not None:
                gpu.texture(image, "pixels" if style == "atlas" else style).use(0)
            set_uniforms(program, size=size)
            gpu.draw(self._arrays[program], first=first, vertices=len(run) * 6)
            first += len(run) * 6
