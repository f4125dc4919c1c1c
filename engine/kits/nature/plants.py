"""Simple plants and stones, each standing on its origin, to strew with a `Scattering`."""

# portable: ignore file, since these are only drawn

import numpy as np

from engine import Array, math3d
from engine.content import Material, Mesh, Part, grid_faces
from engine.ecs import Color, rgba
from engine.kits.nature.materials import swaying


def _shaded(low: Color, high: Color, shares: Array) -> Array:
    return np.add(rgba(low), np.subtract(rgba(high), rgba(low)) * np.clip(shares, 0, 1)[:, None])


def _turned(
    profile: list[tuple[float, float]], sides: int, rng: np.random.Generator, rough: float
) -> tuple[Array, Array]:
    """The positions and faces of pairs of radius and height, from the top down, spun round Y."""
    radii, heights = np.array(profile).T[:, :, None]
    angles = np.arange(sides) / sides * 2 * np.pi + rng.uniform(0, 6) + np.arange(len(profile))[:, None] * np.pi / sides
    radii = radii * (1 + rng.uniform(-rough, rough, angles.shape))
    heights = heights + radii * rng.uniform(-rough, rough, angles.shape) / 2
    points = np.dstack([np.sin(angles) * radii, heights, -np.cos(angles) * radii])
    points, faces = np.concatenate([points, points[:, :1]], axis=1).reshape(-1, 3), grid_faces(len(profile), sides + 1)
    a, b, c = points[faces].transpose(1, 0, 2)
    outward = math3d.dot(math3d.cross(b - a, c - a), (a + b + c) * (1, 0, 1))
    return points, (faces if outward.sum() > 0 else faces[:, ::-1])[math3d.length(math3d.cross(b - a, c - a)) > 1e-9]


def _lump(size: tuple[float, float], sides: int, rng: np.random.Generator) -> tuple[Array, Array]:
    radius, height = size
    rings = (
        [(0.0, 1.0), (0.75, 0.6), (1.0, -0.1), (0.65, -0.75), (0.0, -1.0)] if sides > 5 else [(0, 1), (1, 0), (0, -1)]
    )
    return _turned([(across * radius, up * height) for across, up in rings], sides, rng, 0.2)


def _trunk(radius: float, height: float, color: Color, rng: np.random.Generator) -> Part:
    return Part.of(*_turned([(radius * 0.6, height), (radius, -0.4)], 5, rng, 0.1), color=color)


def grass(
    root: Color = "#3f6a2c", tip: Color = "#a9c460", *, height: float = 0.4, blades: int = 5, seed: int = 0
) -> Mesh:
    """A swaying tuft, which is lit as the ground is."""
    rng = np.random.default_rng(seed)
    turns = math3d.euler(np.arange(blades) / blades * 2 * np.pi + rng.uniform(0, 1, blades))[:, None]
    blade = np.array([(-0.07, 0, 0.2), (0.07, 0, 0.2), (0, 1, 0.5)]) * rng.uniform(0.6, 1.1, (blades, 1, 1)) * height
    points = math3d.rotate(turns, blade).reshape(-1, 3)
    front = np.arange(len(points)).reshape(-1, 3)
    colors, up = _shaded(root, tip, points[:, 1] / height), np.tile((0, 1, 0), (len(points), 1))
    return swaying(Mesh([Part.of(points, [*front, *front[:, ::-1]], color=colors, normals=up)]), 0.25)


def flower(color: Color = "#fff4d8", *, height: float = 0.45, seed: int = 0) -> Mesh:
    """A swaying stem with a head."""
    points, faces = _lump((0.05, 0.025), 5, np.random.default_rng(seed))
    stem = Part.of([(-0.01, 0, 0), (0.01, 0, 0), (0, height, 0)], color="#4d7a34", material=Material(two_sided=True))
    return swaying(Mesh([stem, Part.of(points + (0, height, 0), faces, color=color, glow=0.15)]), 0.25)


def stone(color: Color = "#8b8a86", *, size: float = 0.5, seed: int = 0) -> Mesh:
    """Half sunk in the ground."""
    return Mesh([Part.of(*_lump((size, 0.65 * size), 6, np.random.default_rng(seed)), color=color)])


def conifer(low: Color = "#1d3f2c", high: Color = "#4f7f42", *, height: float = 8.0, seed: int = 0) -> Mesh:
    """A swaying pine, with a simpler level for the distance."""

    def tiers(count: int, sides: int) -> list[Part]:
        rng, parts = np.random.default_rng(seed), []
        for share in np.arange(count) / count:
            base, radius = height * (0.16 + 0.78 * share), height * 0.24 * (1 - 0.85 * share)
            top = min(base + height * 1.5 / count, height)
            profile = [(0, top), (radius, base)]
            if count > 2:  # the simpler level has no undersides
                profile.append((0, base + radius / 5))
            points, faces = _turned(profile, sides, rng, 0.16)
            parts.append(Part.of(points, faces, color=_shaded(low, high, points[:, 1] / height + 0.1)))
        return parts

    trunk = _trunk(height * 0.028, height * 0.3, "#4a3426", np.random.default_rng(seed))
    return swaying(Mesh([trunk, *tiers(5, 7)], [Mesh(tiers(2, 5))]), 0.012)


def broadleaf(low: Color = "#3a5f2a", high: Color = "#93b048", *, height: float = 6.0, seed: int = 0) -> Mesh:
    """A swaying tree with a round crown, and a simpler level for the distance."""

    def whole(sides: int) -> list[Part]:
        rng = np.random.default_rng(seed)
        centres = np.array([(0, 0.76, 0), *(math3d.forward(math3d.euler(np.arange(4) * 1.6)) * 0.19 + (0, 0.56, 0))])
        parts = [_trunk(height * 0.035, height * 0.6, "#5a4332", rng)]
        for centre in centres * height:
            points, faces = _lump((height * rng.uniform(0.19, 0.26), height * 0.2), sides, rng)
            parts.append(
                Part.of(points + centre, faces, color=_shaded(low, high, (points + centre)[:, 1] / height * 1.7 - 0.6))
            )
        return parts

    return swaying(Mesh(whole(7), [Mesh(whole(5))]), 0.018)
