"""Cratered asteroids of radius one, at four levels of detail, and the pictures of their stone and ice."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from engine import Array, math3d
from engine.content import Mesh, Part
from engine.content.mesh import to_linear
from tools.glb import save_model
from tools.painting import noise, noise_at, normal_map, picture, ramp, smoothstep

_LEVELS = (560, 130, 36)  # corners
_SPECK = 11  # corners of a last level, which is a few pixels across
_SIDE = 512  # pixels
_TILE = 1.5  # radii that a picture spans
_LIGHTER = 1.7  # since the pictures darken it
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


def _surfaced(points: Array, faces: Array, colors: Array) -> Part:
    """Its facets are half smoothed, and take a picture along their main axes."""
    part = Part.of(points, faces)
    smooth = np.zeros_like(points)
    np.add.at(smooth, faces.ravel(), part.normals)
    normals = math3d.normalize(math3d.normalize(smooth[faces.ravel()]) + 0.45 * part.normals)
    middles = part.positions.reshape(-1, 3, 3).mean(axis=1).repeat(3, axis=0)
    axes = np.array([(2, 1), (0, 2), (0, 1)])[np.abs(math3d.normalize(middles) + part.normals).argmax(axis=1)]
    paint = np.minimum(to_linear(colors) * (_LIGHTER, _LIGHTER, _LIGHTER, 1), 1).repeat(3, axis=0)
    return replace(part, normals=normals, colors=paint, uvs=np.take_along_axis(part.positions, axes, 1) / _TILE)


def _distances(centre: Array) -> Array:
    """From each pixel to a place, on a picture that tiles."""
    gaps = np.abs(np.moveaxis(np.mgrid[:_SIDE, :_SIDE], 0, -1) - centre)
    return np.hypot(*np.minimum(gaps, _SIDE - gaps).transpose(2, 0, 1))


def _cracks(rng: np.random.Generator, cells: int, width: float) -> Array:
    """From 1 on the crooked borders of cells to 0 within them."""
    bends = np.stack([noise(rng, (_SIDE, _SIDE), 40, 0.6) for _ in range(2)], axis=-1) * 36
    places = (np.moveaxis(np.mgrid[:_SIDE, :_SIDE], 0, -1) + bends) % _SIDE
    nearest = KDTree(rng.uniform(0, _SIDE, (cells, 2)), boxsize=_SIDE).query(places, k=2)[0]
    return smoothstep(width, 0, nearest[..., 1] - nearest[..., 0])


def stone(rng: np.random.Generator) -> tuple[Array, Array]:
    """Its shade, and its heights in pixels: rubble, with dark craters that have pale rims."""
    rubble = noise(rng, (_SIDE, _SIDE), 70, 0.78)
    cracks = _cracks(rng, 14, 4) * smoothstep(0.4, 0.65, noise(rng, (_SIDE, _SIDE), 130))
    shade, heights = 0.6 + 0.42 * rubble - 0.3 * cracks, rubble * 34 - cracks * 3
    for radius in 3 + 46 * rng.random(110) ** 7:
        out = _distances(rng.uniform(0, _SIDE, 2)) / radius + (rubble - 0.5) * 0.5
        bowl, rim = smoothstep(1.0, 0.45, out), np.exp(-(((out - 1.05) / 0.17) ** 2))
        shade, heights = shade + 0.13 * rim - 0.2 * bowl, heights + radius * (0.08 * rim - 0.34 * bowl)
    return shade, heights


def ice(rng: np.random.Generator) -> tuple[Array, Array]:
    """Likewise: dark, clear plates between white fractures."""
    frost, wide, fine = noise(rng, (_SIDE, _SIDE), 90, 0.72), _cracks(rng, 12, 7), _cracks(rng, 70, 3)
    return 0.55 + 0.36 * frost + 0.26 * wide + 0.13 * fine, frost * 22 - wide * 3.5 - fine


def _faces(ways: Array) -> Array:
    faces = ConvexHull(ways).simplices
    return np.where((np.linalg.det(ways[faces]) > 0)[:, None], faces, faces[:, ::-1])


def asteroid(rng: np.random.Generator, colors: list[str]) -> list[Mesh]:
    levels = [math3d.normalize(_spiral(n) + rng.normal(0, 0.55 / n**0.5, (n, 3))) for n in _LEVELS]
    ways = np.vstack(levels)
    radii, pits = _relief(rng, ways)
    tones, meshes, first = 0.42 + pits * 2.4 + 0.42 * noise_at(rng, ways * 1.6, 3), [], 0
    for level in levels:
        faces = _faces(level) + first
        facets = ramp(tones[faces].mean(axis=1) + rng.normal(0, 0.008, len(faces)), colors)
        meshes.append(Mesh([_surfaced(ways * radii[:, None], faces, facets)]))
        first += len(level)
    specks = math3d.normalize(_spiral(_SPECK))
    corners = (specks @ ways.T).argmax(axis=1)
    faces = _faces(specks)
    facets = ramp(tones[corners][faces].mean(axis=1), colors)
    return [*meshes, Mesh([_surfaced(specks * radii[corners, None] * 1.12, faces, facets)])]


def generate(folder: Path) -> None:
    for seed, (name, colors) in enumerate(_STONES.items()):
        save_model(folder / f"{name}.glb", *asteroid(np.random.default_rng(seed), colors))
    for surface in (stone, ice):
        shade, heights = surface(np.random.default_rng(7))
        picture(shade).save(folder / f"{surface.__name__}.jpg", quality=80)
        picture(normal_map(heights)).save(folder / f"{surface.__name__}-slopes.jpg", quality=82)
