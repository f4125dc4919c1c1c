"""Finishes for the parts of a shape that do not glow. Each is a grey picture that multiplies the shape's colours."""

import functools
import itertools

import numpy as np
from PIL import Image

from engine.content import Material
from tools.modelling import Shape
from tools.painting import noise, picture, smoothstep

_SIDE = 128  # pixels


@functools.cache
def _plating() -> Image.Image:
    """Panels of unequal size, with seams, rivets, vents and grime."""
    rng = np.random.default_rng(21)
    greys = np.ones((_SIDE, _SIDE))
    for top, bottom, cuts in ((0, 44, (0, 56, 128)), (44, 76, (0, 28, 92, 128)), (76, 128, (0, 72, 128))):
        for left, right in itertools.pairwise(cuts):
            panel = greys[top:bottom, left:right]
            panel[:] = rng.uniform(0.84, 1.0)
            panel[:2], panel[:, :2] = 0.5, 0.5
            panel[2, 2:], panel[2:, 2] = 1.0, 1.0
            panel[6:8, 7::10] = 0.58
            if rng.random() < 0.4:
                panel[14:27:3, 8:24] = 0.45
    return picture(np.round(greys * (0.88 + 0.12 * noise(rng, greys.shape, 40)) * 48) / 48)


@functools.cache
def _bedding() -> Image.Image:
    """Thin beds of stone, with pits."""
    rng = np.random.default_rng(22)
    beds = noise(rng, (_SIDE * 8, _SIDE), 70, 0.75)[::8]
    pits = smoothstep(0.68, 0.8, noise(rng, (_SIDE, _SIDE), 4))
    return picture(np.round(np.clip(0.58 + 0.6 * beds - 0.16 * pits, 0, 1) * 32) / 32)


@functools.cache
def _veining() -> Image.Image:
    """The flaws in ice, crystal and marble."""
    rng = np.random.default_rng(23)
    clouds = noise(rng, (_SIDE, _SIDE), 60, 0.5)
    veins = np.exp(-(((clouds * 4 % 1 - 0.5) / 0.07) ** 2))
    return picture(np.round((0.92 + 0.08 * clouds - 0.1 * veins) * 48) / 48)


def lacquered(shape: Shape, metres: float = 7.0) -> Shape:
    """Painted metal."""
    return shape.textured(Material(diffuse_map=_plating(), specular=0.6, shininess=52), metres)


def weathered(shape: Shape, metres: float = 16.0) -> Shape:
    """Rock."""
    return shape.textured(Material(diffuse_map=_bedding()), metres)


def polished(shape: Shape, metres: float = 18.0) -> Shape:
    """Glass, ice or dressed stone."""
    return shape.textured(Material(diffuse_map=_veining(), specular=0.72, shininess=80), metres)
