"""From the tone-mapped picture to the window: its size, smooth edges, and each camera's colour grading."""

from typing import Any

from engine.content.images import as_stored
from engine.ecs import rgba
from engine.errors import EngineError
from engine.render.gpu import UNITS, Gpu, set_uniforms
from engine.render.view import View
from engine.scene import Environment


def finishing_for(env: Environment, view: View, *, has_samples: bool, is_software: bool) -> frozenset[str]:
    """The flags of finishing.glsl. What an orthographic camera sees is often pixel art, which smoothing would blur."""
    suits_smoothing = not is_software and not view.camera.height
    wanted = {
        "SMOOTH": not has_samples and (suits_smoothing if env.smooth_edges is None else env.smooth_edges),
        "GRADE": (env.contrast, env.saturation, env.vignette) != (1, 1, 0) or rgba(env.tint)[:3] != (1, 1, 1),
        "TABLE": env.color_table,
    }
    return frozenset(flag for flag, on in wanted.items() if on)


def finish(
    gpu: Gpu, source: Any, target: Any, size: tuple[int, int], views: list[tuple[View, Environment, frozenset[str]]]
) -> None:
    """The first view's covers the whole picture."""
    target.use()
    gpu.state(depth=False)
    for n, (view, env, flags) in enumerate(views):
        left, top, wide, tall = view.pixels
        area = left, size[1] - top - tall, wide, tall
        target.viewport, target.scissor = (0, 0, *size), area if n else (0, 0, *size)
        if env.color_table:
            if (table := as_stored(env.color_table)).width != table.height**2:
                raise EngineError(
                    f"{env.color_table}: a colour table is n * n pixels wide and n high, not {table.size}"
                )
            gpu.texture(table, "sharp", premultiplied=False).use(UNITS["color_table"])
        source.color_attachments[0].use(UNITS["image"])
        shares = tuple(side / whole for side, whole in zip(area, size * 2))
        grade = env.contrast, env.saturation, env.vignette
        set_uniforms(program := gpu.program("finishing", flags), area=shares, tint=rgba(env.tint)[:3], grade=grade)
        gpu.cover(program)
    target.scissor = 0, 0, *size
