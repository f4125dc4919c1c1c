"""Trees, undergrowth and rocks, each with a simpler level, and groves of them painted as billboards.

What is painted `LEAF` is pale, so that a prop's tints give it its colour.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from engine import math3d
from engine.ecs.fields import rgba
from tools.glb import save_model
from tools.modelling import Shape, hull, rock, strut, triangles
from tools.painting import save_image

Rng = np.random.Generator
LEAF, BARK = "#f4f4f4", "#86644c"
_GOLDEN = (1 + 5**0.5) / 2


def spire(radius: float, low: float, high: float, sides: int, color: Any, top: float = 0.0) -> Shape:
    """A cone or a tapering trunk, with no ends: they would never be seen."""
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    rings = [
        np.column_stack([r * np.sin(angle), y + 0 * angle, r * np.cos(angle)]) for r, y in ((radius, low), (top, high))
    ]
    faces = [(n, n + 1, sides + 1 + n, n + 1, sides + 2 + n, sides + 1 + n) for n in range(sides)]
    return triangles(rings, faces, color)


def _puff(rng: Rng, size: tuple[float, float, float], corners: int, color: str = LEAF) -> Shape:
    """A rounded lump: points spread evenly over an ellipsoid, and shaken."""
    n = np.arange(corners)
    y, turn = 1 - (2 * n + 1) / corners, 2 * np.pi * n / _GOLDEN + rng.uniform(0, 7)
    points = np.column_stack([np.sqrt(1 - y * y) * np.sin(turn), y, np.sqrt(1 - y * y) * np.cos(turn)])
    return hull(points * rng.uniform(0.9, 1.15, (corners, 1)) * np.divide(size, 2), color).mottled(rng, 0.09)


def _conifer(rng: Rng, fine: bool, needles: str, snowy: bool = False) -> Shape:
    tiers = [(2.3, 1.5, 5.2), (1.85, 3.6, 7.2), (1.35, 5.7, 9.0), (0.85, 7.7, 10.8)]
    tree = spire(0.28, -0.6, 2.6, 5 if fine else 3, BARK, 0.2)
    for radius, low, high in tiers if fine else [(2.4, 1.5, 8.0), (1.5, 5.4, 10.8)]:
        shade = np.multiply(rgba(needles)[:3], 0.8 + 0.026 * low)
        sides, line = 7 if fine else 5, low + 0.22 * (high - low)
        tier = spire(radius, low, high, sides, shade)
        if snowy:
            tier = spire(radius, low, line, sides, shade, 0.78 * radius) + spire(0.78 * radius, line, high, sides, LEAF)
        tree += tier.turned(rng.uniform(0, 90))
    return tree.mottled(rng, 0.07)


def _broadleaf(rng: Rng, fine: bool, spread: float, height: float, leaves: str, bark: str) -> Shape:
    tree = spire(0.14 * spread, -0.6, height * 0.6, 5 if fine else 3, bark, 0.07 * spread)
    if not fine:
        return tree + _puff(rng, (spread * 2.3, height * 0.78, spread * 2.3), 11, leaves).moved(y=height * 0.62)
    tree += _puff(rng, (spread * 1.6, height * 0.55, spread * 1.6), 14, leaves).moved(y=height * 0.74)
    for n in range(3):
        lump = _puff(rng, (spread * 1.25, height * 0.38, spread * 1.25), 11, leaves)
        tree += lump.moved(spread * 0.55, height * rng.uniform(0.42, 0.58)).turned(120 * n + rng.uniform(-20, 20))
    return tree


def _acacia(rng: Rng, fine: bool) -> Shape:
    tree = spire(0.32, -0.6, 2.6, 5 if fine else 3, "#8a6250", 0.22)
    for n, (out, height) in enumerate([(2.3, 5.4), (2.0, 6.1), (1.4, 6.9)]):
        crown = _puff(rng, (5.6, 1.25, 5.0), 13 if fine else 8, "#a0ac44").moved(out, height)
        tree += (strut((0, 2.4, 0), (out, height, 0), 0.17, "#8a6250", sides=3) + crown).turned(125 * n)
    return tree


def _baobab(rng: Rng, fine: bool) -> Shape:
    bark, sides = "#b08f78", 7 if fine else 4
    tree = spire(1.45, -0.6, 3.0, sides, bark, 1.35) + spire(1.35, 3.0, 7.2, sides, bark, 0.75)
    for n in range(5 if fine else 3):
        tip = (rng.uniform(2.4, 3.6), rng.uniform(8.6, 10.2), 0)
        leaves = _puff(rng, (3.6, 1.4, 3.2), 10 if fine else 7, "#8fa040").moved(*tip)
        tree += (strut((0.3, 6.6, 0), tip, 0.3, bark, sides=3) + leaves).turned(n * (72 if fine else 120))
    return tree


def _palm(rng: Rng, fine: bool) -> Shape:
    tree = strut((0, -0.6, 0), (0.3, 4, 0), 0.24, "#a08060") + strut((0.3, 3.9, 0), (1.0, 7.8, 0), 0.19, "#a08060")
    count = 9 if fine else 5
    for n in range(count):
        points = [(0, 0, 0), (1.8, 0.5, -0.55), (1.8, 0.85, 0), (1.8, 0.5, 0.55), (3.7, -0.7, 0)]
        faces = np.array([(0, 2, 1), (0, 3, 2), (1, 2, 4), (2, 3, 4)])
        frond = triangles(points, np.vstack([faces, faces[:, ::-1]]), "#5f9a38")
        tree += frond.turned(360 * n / count, roll=rng.uniform(-18, 28)).moved(1.0, 7.7)
    return tree


def _speck(radius: float, low: float, high: float, leaves: str, bark: str) -> Shape:
    """Any tree from far away: a trunk and a cone."""
    return spire(0.3, -0.6, low + 0.3, 3, bark, 0.2) + spire(radius, low, high, 4, leaves)


def _tufts(rng: Rng, height: float, flowers: bool) -> Shape:
    """A patch of blades, each with both its sides, and perhaps a flower at its tip."""
    patch = Shape()
    for x, z in rng.normal(0, 0.6, (5, 2)):
        for _ in range(2 if flowers else 4):
            tip = (rng.uniform(0.1, 0.4), height * rng.uniform(0.6, 1.1), 0)
            blade = triangles([(0, -0.1, -0.09), (0, -0.1, 0.09), tip], [0, 1, 2, 0, 2, 1], LEAF, 0.12)
            if flowers:
                blade = spire(0.12, -0.05, 0.2, 3, LEAF).moved(*tip)
            patch += blade.turned(rng.uniform(0, 360)).moved(x, 0, z)
    return patch


def _grove(rng: Rng, trees: list[tuple[Shape, str]]) -> Image.Image:
    """Trees side by side, painted from the back to the front on a square 20 metres across."""
    size, picture = 768, Image.new("RGBA", (768, 768))
    pen, sun = ImageDraw.Draw(picture), math3d.normalize((-0.5, 0.7, 0.5))
    for x, (tree, tint) in zip(rng.permutation(np.linspace(-5.2, 5.2, len(trees))), trees):
        (part,) = tree.scaled(rng.uniform(0.85, 1.2)).moved(x, 0.6).mesh.parts
        light = (0.5 + 0.55 * np.maximum(part.normals @ sun, 0))[:, None]
        colors = np.minimum((part.colors[:, :3] * light) ** (1 / 2.2) * rgba(tint)[:3], 1) * 255
        for face in sorted(part.faces, key=lambda face: part.positions[face, 2].mean()):
            if part.normals[face[0], 2] > 0:
                corners = (part.positions[face, :2] * (1, -1) / 20 + (0.5, 1)) * size
                pen.polygon(corners.ravel().tolist(), tuple(colors[face[0]].astype(int)))
    return picture.resize((256, 256), Image.Resampling.BOX)


def generate(folder: Path) -> None:
    rng = np.random.default_rng(6)
    makers: dict[str, Callable[[Rng, bool], Shape]] = {
        "pine": partial(_conifer, needles="#4a8c5c"),
        "larch": partial(_conifer, needles="#ecbc40"),
        "maple": partial(_broadleaf, spread=2.4, height=8.0, leaves=LEAF, bark="#5c8094"),  # brown, once it is tinted
        "oak": partial(_broadleaf, spread=3.6, height=9.0, leaves="#80b848", bark=BARK),
        "poplar": partial(_broadleaf, spread=1.3, height=12.0, leaves="#5ca04c", bark=BARK),
        "blossom": partial(_broadleaf, spread=1.8, height=5.2, leaves="#ffd8e4", bark=BARK),
        "acacia": _acacia,
        "baobab": _baobab,
        "palm": _palm,
    }
    trees = {name: [make(rng, fine) for fine in (True, False)] for name, make in makers.items()}
    trees["acacia"].append(_speck(radius=4.6, low=5.4, high=7.4, leaves="#a0ac44", bark="#8a6250"))
    trees["palm"].append(_speck(radius=3.4, low=7.0, high=8.6, leaves="#5f9a38", bark="#a08060"))
    for name, levels in trees.items():
        save_model(folder / f"{name}.glb", *levels)
    bush = _puff(rng, (2.2, 1.7, 2.0), 12).moved(y=0.45) + _puff(rng, (1.5, 1.1, 1.5), 9).moved(1.1, 0.3, 0.3)
    save_model(folder / "bush.glb", bush, _puff(rng, (2.8, 1.8, 2.2), 7).moved(0.3, 0.4))
    boulder = rock(rng, (2.6, 2.2, 2.3), LEAF, 18).moved(y=0.4)
    save_model(folder / "rock.glb", boulder + rock(rng, (1.2, 1.0, 1.2), LEAF, 10).moved(1.2, 0.1, 0.5), boulder)
    mound = spire(0.9, -0.3, 2.9, 6, LEAF, 0.08) + spire(0.6, -0.3, 1.7, 5, LEAF).moved(0.6, 0, 0.2)
    save_model(folder / "mound.glb", mound.mottled(rng))
    save_model(folder / "grass.glb", _tufts(rng, 0.7, flowers=False))
    save_model(folder / "flowers.glb", _tufts(rng, 0.3, flowers=True))
    pebbles = [
        spire(size, 0.05, 0.09 + size / 2, 3, LEAF).moved(x, 0, z)
        for size, x, z in rng.uniform((0.05, -0.7, -0.7), (0.13, 0.7, 0.7), (5, 3))
    ]
    save_model(folder / "pebbles.glb", sum(pebbles, Shape()))
    groves = {
        "canada": [
            ("pine", "#d8e0e8"),
            ("pine", "white"),
            ("maple", "#e8862c"),
            ("pine", "white"),
            ("pine", "#c0d0e0"),
        ],
        "england": [("oak", "#d0e0e0"), ("poplar", "white"), ("oak", "white")],
        "nigeria": [("acacia", "white"), ("acacia", "#e0e8e0")],
    }
    for country, members in groves.items():
        save_image(folder / f"grove_{country}.png", _grove(rng, [(trees[name][0], tint) for name, tint in members]))
    snowy = [_conifer(rng, fine, "#34705c", snowy=True) for fine in (True, False)]
    save_model(
        folder / "snowy_pine.glb", *snowy, spire(2.4, 1.0, 3.4, 4, "#34705c", 1.8) + spire(1.8, 3.4, 10.8, 4, LEAF)
    )
