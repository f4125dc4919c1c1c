"""The floating-point picture that a scene is drawn into, and its way to the screen: resolve, bloom, tone map."""

from typing import Any

from engine.render.gpu import UNITS, Gpu, set_uniforms
from engine.render.quality import Quality


class PostPass:
    def __init__(self, gpu: Gpu, size: tuple[int, int], quality: Quality) -> None:
        self.gpu = gpu
        self.size = size
        self.quality = quality
        ctx, samples = gpu.ctx, min(quality.samples, gpu.ctx.max_samples)
        self.scene = ctx.framebuffer(
            ctx.renderbuffer(size, 4, samples=samples, dtype="f2"), ctx.depth_renderbuffer(size, samples=samples)
        )
        self._chain = [self._picture(level) for level in range(quality.bloom_levels + 1)]

    def _picture(self, level: int) -> Any:
        texture = self.gpu.ctx.texture([max(side >> level, 1) for side in self.size], 4, dtype="f2")
        texture.repeat_x = texture.repeat_y = False
        return self.gpu.ctx.framebuffer(texture)

    def _run(self, source: Any, target: Any, strength: float, *flags: str, add: bool = False) -> None:
        gpu, program = self.gpu, self.gpu.program("post", frozenset(flags))
        target.use()
        gpu.state(depth=False, blend=add)
        source.color_attachments[0].use(0)
        set_uniforms(program, strength=strength)
        gpu.cover(program)

    def finish(self, target: Any, bloom: float) -> None:
        chain = self._chain
        self.gpu.ctx.copy_framebuffer(chain[0], self.scene)
        if bloom:
            for level in range(1, len(chain)):
                self._run(chain[level - 1], chain[level], 1.0, *(["BRIGHT"] if level == 1 else []))
            for level in range(len(chain) - 1, 1, -1):
                self._run(chain[level], chain[level - 1], 0.85, add=True)
        chain[1 if bloom else 0].color_attachments[0].use(UNITS["bloom"])
        self._run(chain[0], target, bloom * 0.5, "COMPOSE")
