"""Cratered asteroids of radius one, at three levels of detail."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from engine import Array, math3d
from engine.content import Mesh, Part
from engine.content.mesh import to_linear
from tools.glb import save_model
from tools.painting import noise_at, ramp, smoothstep

_LEVELS = (560, 130, 36)  # corners
_STONES = {
    "ochre": ["#2e2426", "#5c463c", "#866850", "#a88c6c"],
    "slate": ["#24242c", "#46444a", "#6a6462", "#8c8478"],
    "rust": ["#2a2026", "#503a38", "#765242", "#9a7458"],
}


def _spiral(count: int) -> Array:
    """Directions spread evenly over the sphere."""
    height, turn = np.linspace(-1, 1, count + 2)[1:-1], np.arange(count) * np.pi * (3 - 5**0.5)
    return np.column_stack([np.cos(turn) * np.sqrt(1 - height**2), height, np.sin(turn) * np.sqrt(1 - height**2)])


def _relief(rng: np.random.Generator, ways: Array) -> tuple[Array, Array]:
    """The radius along each direction, and the part of it that is due to craters."""
    cuts = rng.uniform(0.68, 0.98, 18) / np.maximum(ways @ math3d.random_directions(rng, 18).T, 1e-3)
    body, pits = np.minimum(cuts.min(axis=1), 1.05) * (0.8 + 0.3 * noise_at(rng, ways * 1.3, 3)), np.zeros(len(ways))
    for centre, size in zip(math3d.random_directions(rng, 11), rng.uniform(0.22, 0.5, 11)):
        out = math3d.length(ways - centre) / size
        pits += size * (0.1 * np.exp(-(((out - 1) / 0.25) ** 2)) - 0.3 * smoothstep(1.0, 0.5, out))
    return (body + pits) / (body + pits).max(), pits


def asteroid(rng: np.random.Generator, colors: list[str]) -> list[Mesh]:
    levels = [math3d.normalize(_spiral(n) + rng.normal(0, 0.55 / n**0.5, (n, 3))) for n in _LEVELS]
    ways = np.vstack(levels)
    radii, pits = _relief(rng, ways)
    tones, meshes, first = 0.42 + pits * 2.4 + 0.42 * noise_at(rng, ways * 1.6, 3), [], 0
    for level in levels:
        faces = ConvexHull(level).simplices
        faces = np.where((np.linalg.det(level[faces]) > 0)[:, None], faces, faces[:, ::-1]) + first
        facets = ramp(tones[faces].mean(axis=1) + rng.normal(0, 0.025, len(faces)), colors)
        meshes.append(
            Mesh([replace(Part.of(ways * radii[:, None], faces), colors=to_linear(facets).repeat(3, axis=0))])
        )
        first += len(level)
    return meshes


def generate(folder: Path) -> None:
    for seed, (name, colors) in enumerate(_STONES.items()):
        save_model(folder / f"{name}.glb", *asteroid(np.random.default_rng(seed), colors))
