"""The vault's walls, floors and machines. A piece of wall or floor is four metres long."""

import itertools

import numpy as np

from tools.modelling import Shape, box, lathe, rock, slab, strut, triangles

STONE, DARK, IRON, GOLD, FIRE = "#8a8694", "#4a4858", "#3c404c", "#c9a850", "#ff9a38"


def _wall(rng: np.random.Generator) -> Shape:
    wall = box((4, 6, 0.7), DARK).moved(y=2.5) + box((4, 0.3, 1.1), STONE).moved(y=5.5)
    for row in range(6):
        edges = [-2, -0.7, 0.7, 2] if row % 2 else [-2, -1.35, 0, 1.35, 2]
        for left, right in itertools.pairwise(edges):
            shade = np.array((0.5, 0.49, 0.55)) * rng.uniform(0.85, 1.12)
            wall += box((right - left - 0.06, 0.84, rng.uniform(0.8, 0.92)), shade).moved(
                (left + right) / 2, 0.9 * row + 0.45
            )
    return wall


def _floor(rng: np.random.Generator) -> Shape:
    floor = box((4, 1, 4), "#2c2a34").moved(y=-0.53)
    for x in (-4 / 3, 0, 4 / 3):
        for z in (-4 / 3, 0, 4 / 3):
            corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) * 0.64 + (x, 0, z)
            floor += triangles(corners, [(0, 1, 2), (0, 2, 3)], np.array((0.52, 0.5, 0.52)) * rng.uniform(0.85, 1.1))
    return floor


def _ring() -> Shape:
    """A low wall of fire with a radius of one, to be seen from both sides."""
    ring = lathe([(1.0, 0.0), (0.985, 1.0), (0.95, 0.0), (1.0, 0.0)], 48, FIRE, 2.5)
    return Shape(ring.parts[:3])  # without its two lids


def models() -> dict[str, Shape]:
    rng = np.random.default_rng(7)
    bars = sum((box((0.1, 4.6, 0.1), IRON).moved(x, 2.3) for x in np.linspace(-1.8, 1.8, 9)), Shape())
    rails = sum((box((4, 0.14, 0.14), GOLD).moved(y=y) for y in (0.8, 2.3, 3.8)), Shape())
    crate = (
        box(1.1, "#b88848")
        + box((1.2, 0.14, 1.2), "#6b4429").moved(y=0.53)
        + box((1.2, 0.14, 1.2), "#6b4429").moved(y=-0.53)
    )
    crate += box((0.14, 1.1, 0.14), "#6b4429").moved(0.53, 0, 0.53).ringed(4)
    axe = slab([(-1.0, 0.25), (0, -0.1), (1.0, 0.25), (0.6, -0.45), (0, -0.62), (-0.6, -0.45)], 0.08, "#dfe8f2", 0.2)
    ball = [(0.6 * np.sin(angle), -0.6 * np.cos(angle)) for angle in np.linspace(0, np.pi, 8)]
    pillar = [(0.85, 0), (0.85, 0.5), (0.6, 0.7), (0.55, 4.8), (0.85, 5.2), (0.85, 5.6)]
    return {
        "wall": _wall(rng),
        "floor": _floor(rng),
        "pillar": lathe(pillar, 8, STONE).mottled(rng),
        "gate": bars + rails,
        "brazier": lathe([(0.35, 0), (0.12, 0.2), (0.12, 0.8), (0.45, 1.1)], 6, IRON)
        + rock(rng, (0.6, 0.3, 0.6), FIRE).moved(y=1.1),
        "cold_lamp": lathe([(0.4, 0), (0.15, 0.25), (0.15, 1.0), (0.45, 1.3)], 4, ["#5f8fc0", STONE, "#5f8fc0"]),
        "crate": crate,
        "plate": box((1.9, 0.03, 1.9), IRON).moved(y=0.015) + box((1.5, 0.04, 1.5), "white").moved(y=0.02),
        "lever": box((0.6, 0.4, 0.5), IRON, top=0.7).moved(y=0.2)
        + strut((0, 0.3, 0), (0.2, 1.1, 0), 0.04, GOLD)
        + box(0.16, "#d8433b", 0.6, bevel=0.04).moved(0.2, 1.1),
        "blade": strut((0, 0, 0), (0, -4.3, 0), 0.06, IRON) + axe.turned(pitch=-90).moved(y=-4.3),
        "weight": lathe(ball, 10, GOLD).mottled(rng) + strut((0, 0.5, 0), (0, 4.5, 0), 0.05, IRON),
        "slab": box((2.6, 5.6, 0.25), "#9a96a4").moved(y=2.8).mottled(rng)
        + box((0.9, 0.9, 0.27), GOLD, 0.3).turned(roll=45).moved(y=1.8),
        "altar": lathe([(1.3, 0), (1.3, 0.2), (0.6, 0.25), (0.45, 0.9), (0.7, 1.05)], 8, STONE),
        "ember": lathe([(0.0, -0.35), (0.25, 0), (0.0, 0.45)], 6, "#ffb040", 3),
        "ring": _ring(),
    }
