"""Ambient occlusion, from the depth of what has been drawn so far."""

import math
from typing import Any

from engine.render.copies import Pictures
from engine.render.gpu import UNITS, Gpu, set_uniforms
from engine.render.passes import Frame


class OcclusionPass:
    def __init__(self, gpu: Gpu, pictures: Pictures) -> None:
        self.gpu = gpu
        self._pictures = pictures
        self._halves: dict[tuple[int, int], Any] = {}

    def draw(self, frame: Frame) -> None:
        gpu = self.gpu
        ctx = self.gpu.ctx
        target = frame.target
        camera = frame.view.camera
        area, spread = target.viewport, math.tan(math.radians(camera.fov) / 2)
        if (size := (area[2] // 2 + 1, area[3] // 2 + 1)) not in self._halves:
            self._halves = {} if len(self._halves) > 8 else self._halves  # as a window is being resized
            texture = ctx.texture(size, 2, dtype="f2")
            texture.repeat_x = texture.repeat_y = False
            self._halves[size] = ctx.framebuffer(texture)
        self._pictures.copy_scene(frame.view.index, target, hdr=True).depth_attachment.use(UNITS["depth_map"])
        lens = spread * area[2] / area[3], spread, camera.near, camera.far
        look = frame.environment.occlusion, frame.environment.occlusion_radius
        for picture, flags in ((self._halves[size], frozenset[str]()), (target, frame.flags | {"APPLY"})):
            picture.use()
            gpu.state(depth=False, write=False, blend=picture is target)
            set_uniforms(program := gpu.program("occlusion", flags), area=area, lens=lens, look=look)
            gpu.cover(program)
            self._halves[size].color_attachments[0].use(UNITS["image"])
