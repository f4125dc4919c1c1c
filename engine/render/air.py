"""Shafts of sunlight and lines of ink, each from the scene's depth."""

from engine.content.mesh import to_linear
from engine.ecs import rgba
from engine.render.copies import Pictures
from engine.render.gpu import UNITS, Gpu, set_uniforms
from engine.render.passes import Frame

_READS = frozenset(["READS_SCENE"])


def draw_shafts(gpu: Gpu, pictures: Pictures, frame: Frame) -> None:
    """Marched through the shadow map at half the size."""
    env, (_, _, wide, tall) = frame.environment, frame.view.pixels
    half = pictures.get(("shafts", frame.view.index), (wide // 2 + 1, tall // 2 + 1), hdr=True, depth=False)
    for picture, flags in ((half, _READS), (frame.target, _READS | frame.flags | {"APPLY"})):
        picture.use()
        gpu.state(depth=False, write=False, blend=picture is not half)
        set_uniforms(program := gpu.program("air", flags), look=(env.shafts, env.shadow_distance, 0.0, 0.0))
        gpu.cover(program)
        half.color_attachments[0].use(UNITS["image"])


def draw_ink(gpu: Gpu, frame: Frame) -> None:
    gpu.state(depth=False, write=False, blend=True)
    program = gpu.program("air", _READS | frame.flags | {"INK"})
    set_uniforms(program, look=tuple(to_linear(rgba(frame.environment.ink)).tolist()))
    gpu.cover(program)
