"""Three rocks with a radius of about a metre, each at three levels of detail."""

from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from engine import Array, math3d
from tools.glb import save_model
from tools.modelling import Shape, triangles

_COLORS = ("#857a70", "#6f7078", "#8a7662")


def even_directions(count: int) -> Array:
    height = np.linspace(1, -1, count + 2)[1:-1]
    turn = np.arange(count) * np.pi * (3 - np.sqrt(5))
    out = np.sqrt(1 - height**2)
    return np.column_stack([out * np.cos(turn), height, out * np.sin(turn)])


def rock(seed: int, corners: int) -> Shape:
    """A ball with some slices cut off and some craters sunk. The seed alone sets its shape."""
    rng, ways = np.random.default_rng(seed), even_directions(corners)
    radii = np.full(corners, 1.14)
    for normal, depth in zip(math3d.random_directions(rng, 14), rng.uniform(0.78, 1.0, 14)):
        radii = np.minimum(radii, depth / np.maximum(ways @ normal, 1e-3))
    for middle, size in zip(math3d.random_directions(rng, 9), rng.uniform(0.2, 0.45, 9)):
        out = math3d.length(ways - middle) / size
        radii += size * (0.14 * np.exp(-(((out - 1) * 3) ** 2)) - 0.42 * np.exp(-(out**4)))
    faces = ConvexHull(ways).simplices
    is_inward = np.linalg.det(ways[faces]) < 0
    faces[is_inward] = faces[is_inward, ::-1]
    return triangles(ways * radii[:, None], faces, _COLORS[seed % len(_COLORS)]).mottled(rng, 0.07)


def generate(folder: Path) -> None:
    for number in (1, 2, 3):
        save_model(folder / f"rock_{number}.glb", *(rock(number, corners) for corners in (220, 70, 26)))
