"""Recolours a finished frame, so that differences which a colour-blind player would miss become ones that he sees."""

from typing import Any

import numpy as np

from engine.kernel import Array
from engine.render.gpu import Gpu, set_uniforms

# What is left of a linear colour without one kind of cone, from Machado, Oliveira and Fernandes (2009).
SEEN_AS = {
    "protan": np.array([[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]]),
    "deutan": np.array([[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]]),
    "tritan": np.array([[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]]),
}
_RED_TO_OTHERS = np.array([[0, 0, 0], [0.7, 1, 0], [0.7, 0, 1]])
_BLUE_TO_OTHERS = np.array([[1, 0, 0.7], [0, 1, 0.7], [0, 0, 0]])


def correction(kind: str) -> Array:
    """The matrix that adds what these eyes lose of a colour to the channels that they tell apart."""
    lost = np.eye(3) - SEEN_AS[kind]
    return np.eye(3) + (_BLUE_TO_OTHERS if kind == "tritan" else _RED_TO_OTHERS) @ lost


class ColorVisionPass:
    """A frame is drawn into `framebuffer`, and `finish` takes it from there to the screen."""

    def __init__(self, gpu: Gpu, size: tuple[int, int]) -> None:
        self.gpu, self.size = gpu, size
        self.framebuffer = gpu.ctx.framebuffer(gpu.ctx.texture(size, 4), gpu.ctx.depth_renderbuffer(size))

    def finish(self, target: Any, kind: str) -> None:
        program = self.gpu.program("color_vision")
        target.use()
        self.gpu.ctx.viewport = 0, 0, *self.size
        self.gpu.state(depth=False)
        self.framebuffer.color_attachments[0].use(0)
        set_uniforms(program, correction=correction(kind).T)
        self.gpu.cover(program)
