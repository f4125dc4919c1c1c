"""The look of painted ground."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from engine.content.images import as_stored, images
from engine.content.materials import Material, Sampler
from engine.ecs import Color, rgba
from engine.errors import EngineError
from engine.kernel import Array

Picture = Image.Image | str
SHADER = "common/shaders/ground.glsl"


def mottled(color: Color, other: Color, *, seed: int = 0) -> Image.Image:
    """A picture that repeats without a seam, in blotches of two colours."""
    shares = np.roll(np.asarray(images("noise"))[..., seed % 4, None] / 255, 61 * (seed // 4), axis=0)
    first, second = np.array(rgba(color)[:3]), np.array(rgba(other)[:3])
    return Image.fromarray(((first + (second - first) * np.clip(shares * 1.6 - 0.3, 0, 1)) * 255).astype(np.uint8))


def painted_ground(
    layers: Sequence[Picture],
    paint: Picture | None = None,
    *,
    cliff: Picture | None = None,
    tile: float = 8.0,
    cliff_slope: float = 0.7,
) -> Material:
    """For a `Terrain`, whose `color` should then be white. Each picture repeats every `tile` metres.

    The first layer lies everywhere. `paint` covers the whole terrain, and its red, green and blue lay the next three
    over that. Ground that is steeper than `cliff_slope` radians has the `cliff`, laid from the sides.
    """
    if not isinstance(layers, list | tuple) or not 1 <= len(layers) <= 4:
        raise EngineError("painted ground needs a list of one to four layers")
    textures: dict[str, Picture | None] = {f"layer{n}": layers[n if n < len(layers) else 0] for n in range(4)}
    textures |= {
        "paint": Image.new("RGB", (1, 1)) if paint is None else paint,
        "cliff": layers[0] if cliff is None else cliff,
        "noise": "noise",
    }
    return Material(
        shader=SHADER,
        textures=textures,
        uniforms={"tile": tile, "steep": float(np.cos(cliff_slope))},  # portable: ignore
        samplers={"paint": Sampler(("clamp", "clamp"))},
    )


def plain_colors(ground: Material, normals: Array, uvs: Array) -> Array:
    """The sRGB of painted ground at each vertex, if each of its pictures were of one colour."""

    def texels(name: str) -> Array:
        return np.asarray(as_stored(ground.textures[name] or "square").convert("RGB")) / 255

    paint = texels("paint")
    last = paint.shape[1] - 1, paint.shape[0] - 1
    columns, rows = (uvs.clip(0, 1) * last).round().astype(np.int64).T
    shares = [*(paint[rows, columns].T * 2.5 - 0.75), (ground.uniforms["steep"] - normals[:, 1]) * 12.5 + 0.5]
    colors = np.broadcast_to(texels("layer0").mean(axis=(0, 1)), normals.shape)
    for name, share in zip(("layer1", "layer2", "layer3", "cliff"), shares):
        colors = colors + (texels(name).mean(axis=(0, 1)) - colors) * share.clip(0, 1)[:, None]
    return colors
