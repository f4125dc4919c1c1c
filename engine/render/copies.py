"""Pictures to draw into and then read."""

from typing import Any

import moderngl

from engine.render.gpu import UNITS, Gpu


def new_picture(gpu: Gpu, size: tuple[int, int], *, hdr: bool = False, depth: bool = True) -> Any:
    """A framebuffer whose colour and depth are both textures."""
    color, depths = (
        gpu.ctx.texture(size, 4, dtype="f2" if hdr else "f1"),
        gpu.ctx.depth_texture(size) if depth else None,
    )
    color.repeat_x = color.repeat_y = False
    if depths:
        depths.compare_func, depths.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
    return gpu.ctx.framebuffer(color, depths)


class Pictures:
    """By name. Each is made anew when another size or kind is asked for."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._kept: dict[object, tuple[object, Any]] = {}

    def get(self, name: object, size: tuple[int, int], *, hdr: bool = False, depth: bool = True) -> Any:
        if name not in self._kept or self._kept[name][0] != (size, hdr):
            self._kept[name] = (size, hdr), new_picture(self.gpu, size, hdr=hdr, depth=depth)
        return self._kept[name][1]

    def copy_scene(self, view: int, target: Any, *, hdr: bool) -> Any:
        """Let shaders read what a view has drawn so far, as scene.glsl does."""
        copy = self.get(("copy", view), target.size, hdr=hdr)
        self.gpu.ctx.copy_framebuffer(copy, target)
        copy.color_attachments[0].use(UNITS["scene_color_map"])
        copy.depth_attachment.use(UNITS["scene_depth_map"])
        return copy
