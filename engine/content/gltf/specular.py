"""From specular and glossiness to metal and roughness, by solving for the metal that reflects as much."""

from typing import Any

import numpy as np
from PIL import Image

from engine.content.mesh import to_linear, to_srgb
from engine.kernel import Array

_PLAIN = 0.04  # what is not metal reflects this much
_WEIGHTS = np.array((0.299, 0.587, 0.114), np.float32)


def light_of(picture: Image.Image | None, factor: Any, size: tuple[int, int]) -> Array:
    """A picture's linear colours, and its alpha, times four factors."""
    factors = np.array(factor, np.float32).reshape(4)
    if picture is None:
        return np.broadcast_to(factors, (size[1], size[0], 4))
    table = to_linear(np.repeat(np.arange(256)[:, None] / 255, 4, axis=1)).astype(np.float32)
    return table[np.asarray(picture.resize(size)), np.arange(4)] * factors


def from_specular(diffuse: Array, specular: Array) -> tuple[Array, Array, Array]:
    """The base colour with its alpha, the roughness and the metal."""
    matte, shine = (np.sqrt(np.square(one[..., :3]) @ _WEIGHTS) for one in (diffuse, specular))
    left = 1 - specular[..., :3].max(axis=-1)
    b = matte * left / (1 - _PLAIN) + shine - 2 * _PLAIN
    metal = (np.sqrt(np.maximum(b * b - 4 * _PLAIN * (_PLAIN - shine), 0)) - b) / (2 * _PLAIN)
    metal = np.where(shine <= _PLAIN, 0, metal.clip(0, 1))[..., None]
    painted = diffuse[..., :3] * left[..., None] / (1 - _PLAIN) / np.maximum(1 - metal, 1e-4)
    polished = (specular[..., :3] - _PLAIN * (1 - metal)) / np.maximum(metal, 1e-4)
    color = (painted + (polished - painted) * metal * metal).clip(0, 1)
    return np.dstack([color, diffuse[..., 3]]), 1 - specular[..., 3], metal[..., 0]


def pictures_of(color: Array, roughness: Array, metal: Array) -> tuple[Image.Image, Image.Image]:
    srgb = to_srgb(color[..., :3])
    whole = np.ones_like(metal)
    base, finish = np.dstack([srgb, color[..., 3]]), np.dstack([whole, roughness, metal, whole])
    return Image.fromarray((base * 255 + 0.5).astype(np.uint8)), Image.fromarray((finish * 255 + 0.5).astype(np.uint8))
