"""The red planet: cracked flats, rocks, crystals, mesas, and the globe seen from orbit."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, Voronoi

from engine import Array, Color, math3d
from tools.glb import save_model
from tools.krk.materials import weathered
from tools.modelling import Shape, hull, lathe, loft, rock, triangles
from tools.painting import noise, noise_at, ramp

TILE = 100.0  # metres
STRATA = ["#7c3328", "#a94c30", "#8c3a2b", "#c4693e", "#a2482f", "#d98a55"]


def _fan(corners: Array, color: Color) -> Shape:
    return triangles(corners, [(0, n, n + 1) for n in range(1, len(corners) - 1)], color)


def plates(
    rng: np.random.Generator, side: int, colors: list[str], crack: str = "", glow: float = 0.0
) -> tuple[Shape, Shape]:
    """A tile of dried plates that joins its own copies: with its cracks, and without for the distance."""
    cells = np.array(list(np.ndindex(side, side)))
    seeds = ((cells + rng.uniform(0.05, 0.95, cells.shape)) / side - 0.5) * TILE
    diagram = Voronoi(np.concatenate([seeds + np.multiply((x, z), TILE) for x in (0, -1, 1) for z in (0, -1, 1)]))
    shades = noise(rng, (side, side), 5).ravel() * 0.75 + rng.uniform(0, 0.25, len(seeds))
    near = far = Shape()
    for seed, region, color in zip(seeds, diagram.point_region, ramp(shades, colors)):
        outline = diagram.vertices[diagram.regions[region]]
        outline = outline[np.argsort(np.arctan2(*(outline - seed).T))]
        edge = np.insert(outline, 1, -0.12, axis=1)
        top = np.insert(outline + math3d.normalize(seed - outline) * 0.3, 1, 0.0, axis=1)
        count, n = len(edge), np.arange(len(edge))
        after = (n + 1) % count
        walls = np.column_stack([n, after, n + count, after, after + count, n + count])
        near += _fan(top, color) + triangles(np.vstack([edge, top]), walls, crack or color * (0.7, 0.6, 0.66, 1), glow)
        far += _fan(edge, color * (0.97, 0.96, 0.97, 1))
    return near, far


def _stones(rng: np.random.Generator, count: int, spread: float, largest: float) -> Shape:
    stones = Shape()
    for x, z in rng.normal(0, spread, (count, 2)):
        size = rng.uniform(0.3, 1, 3) * largest * (1.2, 0.8, 1.2)
        stones += rock(rng, size, rng.choice(STRATA[:3]), 8).moved(x, size[1] * 0.2, z)
    return stones


def butte(
    rng: np.random.Generator, profile: Sequence[tuple[float, float]], sides: int, strata: list[str] = STRATA
) -> Shape:
    """Layered rock, from seven pairs of radius and height."""
    angle = (np.arange(sides) + rng.uniform(-0.3, 0.3, sides)) * 2 * np.pi / sides
    lobes, rings = rng.uniform(0.8, 1.15, sides), []
    for radius, y in profile:
        reach = radius * lobes * rng.uniform(0.92, 1.08, sides)
        rings.append(np.column_stack([reach * np.sin(angle), y * (1 + 0.08 * np.sin(angle)), reach * np.cos(angle)]))
    return loft(rings, strata).mottled(rng)


def shard(radius: float, height: float) -> Shape:
    stem = lathe([(radius * 0.7, -0.5), (radius, height * 0.7)], 5, "#1fa8b4", 0.25)
    return stem + lathe([(radius, height * 0.7), (0, height)], 5, "#86fff0", 0.7)


def _crystal(rng: np.random.Generator) -> Shape:
    """Ribs that curve in toward one another."""
    ribs = Shape()
    joints = [(3.4, -0.5, 1.5), (6.6, 6, 1.5), (6.8, 13, 1.1), (4.8, 19, 0.7), (1.6, 24, 0.02)]
    rings = [[(x - r, y, 0), (x, y, r * 0.8), (x + r, y, 0), (x, y, -r * 0.8)] for x, y, r in joints]
    for n in range(5):
        rib = Shape()
        for k, (color, glow) in enumerate((("#17708c", 0.15), ("#1fa8b4", 0.25), ("#43dcd4", 0.45), ("#a8fff2", 1.0))):
            rib += loft(rings[k : k + 2], color, glow)
        ribs += rib.scaled((1, rng.uniform(0.65, 1.05), 1)).turned(72 * n + rng.uniform(-10, 10))
    return ribs + shard(1.5, 9) + rock(rng, (13, 3.5, 13), STRATA[0])


def _globe(rng: np.random.Generator) -> Shape:
    n = np.arange(1400) + 0.5
    y, turn = 1 - 2 * n / len(n), n * np.pi * (3 - np.sqrt(5))
    points = np.column_stack([np.sqrt(1 - y * y) * np.cos(turn), y, np.sqrt(1 - y * y) * np.sin(turn)])
    corners = points[ConvexHull(points).simplices]
    corners = np.where(np.linalg.det(corners)[:, None, None] > 0, corners, corners[:, ::-1])
    centres = corners.mean(axis=1)
    land = noise_at(rng, centres * 2.2) * 0.85 + np.abs(centres[:, 1]) ** 14
    colors = ramp(land, ["#4a1a22", "#7c2c26", "#c2552f", "#e08e55", "#ffe6d0"], [0.1, 0.36, 0.44, 0.75, 0.95])
    return triangles(corners, None, np.repeat(colors, 3, axis=0))


def generate(folder: Path) -> None:
    rng = np.random.default_rng(3)
    # Only saves from the time of level arenas name flats.glb, the two plains and dune.glb.
    save_model(folder / "flats.glb", *plates(rng, 11, ["#a9492f", "#c9653b", "#e08e55"]))
    square = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)])
    save_model(folder / "plain.glb", _fan(square * 2500 - (0, 0.6, 0), "#c05f38"))
    save_model(folder / "white-plain.glb", _fan(square * 2500 - (0, 0.6, 0), "white"))
    crag = butte(rng, [(10, -2), (7.4, 2.5), (7.2, 5.5), (6, 6.5), (6.2, 10), (4.6, 12.5), (2.6, 13.5)], 7)
    save_model(folder / "rock.glb", weathered(crag + _stones(rng, 7, 6, 4)), crag)
    mesa = [(80, -1), (58, 16), (46, 26), (44, 44), (38, 48), (37, 68), (31, 73)]
    save_model(folder / "mesa.glb", butte(rng, mesa, 9) + butte(rng, [(r / 3, y * 0.8) for r, y in mesa], 6).moved(74))
    save_model(folder / "crystal.glb", _crystal(rng))
    save_model(folder / "stones.glb", _stones(rng, 5, 3, 1.7))
    sprouts = (shard(0.3, rng.uniform(1.2, 2.6)).turned(n * 120, rng.uniform(10, 35)) for n in range(3))
    save_model(folder / "sprouts.glb", sum(sprouts, Shape()))
    drift = [(22 * np.cos(a), -0.15, 8 * np.sin(a) + 4 * np.cos(2 * a)) for a in np.arange(9) * 0.7]
    save_model(folder / "dune.glb", hull([*drift, (-8, 1.1, 0), (1, 1.5, -2), (9, 1, 0)], "#e59a5e").mottled(rng, 0.04))
    save_model(folder / "globe.glb", _globe(rng))
