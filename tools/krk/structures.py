"""What was built on the planet: the station, towers, telepods and barriers."""

from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.krk.materials import lacquered
from tools.modelling import Shape, box, hull, lathe, strut, triangles

PALE, DARK, STEEL = "#e6dfd6", "#2a2c3a", "#737a8c"
CYAN, AMBER, VIOLET, GREEN = "#55e6ff", "#ffc45e", "#d77bff", "#5dff7a"


def hoop(radius: float, thickness: float, color: str, glow: float = 0.0, sides: int = 16) -> Shape:
    end = radius * np.cos(2 * np.pi / sides), 0, radius * np.sin(2 * np.pi / sides)
    return strut((radius, 0, 0), end, thickness, color, glow).ringed(sides)


def _pad(radius: float, lamp: str) -> Shape:
    pad = lathe(
        [(radius + 2, -0.3), (radius, 0.25), (radius * 0.8, 0.3), (radius * 0.3, 0.32)], 16, [PALE, STEEL, "#454b60"]
    )
    spoke = box((radius * 0.4, 0.2, 0.7), lamp, 1.5).moved(radius * 0.55, 0.35)
    return pad + hoop(radius * 0.9, 0.35, lamp, 2).moved(y=0.3) + spoke.ringed(8)


def _station() -> Shape:
    """It floats, so that a craft can pass beneath."""
    body = lathe([(2, 27), (9, 31), (19, 38), (20, 41), (11, 45), (8, 47)], 8, [DARK, STEEL, PALE, PALE, DARK])
    core = lathe([(5, 47), (7.5, 56), (0, 80)], 6, CYAN, 1.1) + lathe([(0, 19), (3.4, 27.5)], 6, CYAN, 2.5)
    elbow = [(31, 42, -2), (31, 42, 2), (36, 43, 0)]
    vane = hull([(16, 37, -2), (16, 37, 2), (16, 43, 0), *elbow], STEEL)
    vane += hull([*elbow, (29, 54, 0), (22, 72, 0)], PALE) + hull([*elbow, (29, 29, 0)], PALE)
    vane += strut((36.2, 43, 0), (22.3, 72, 0), 0.45, CYAN, 2)
    return body + core + vane.ringed(4) + hoop(20.4, 0.6, CYAN, 2).moved(y=39.5) + hoop(13, 0.5, CYAN, 2).moved(y=60)


def _tower() -> Shape:
    shaft = box((12, 9, 12), DARK, top=0.75).moved(y=0.5) + box((7.5, 34, 7.5), PALE, top=0.62, bevel=0.6).moved(y=21)
    cabin = box((7, 4, 7), STEEL, top=2.1).moved(y=39) + box((13.4, 2.6, 13.4), AMBER, 1.3, top=1.08).moved(y=42.3)
    cabin += box((17, 2.4, 17), PALE, top=0.7).moved(y=44.8) + strut((2, 45, 2), (2, 58, 2), 0.3, DARK)
    fin = hull([(3, 0, -0.8), (3, 0, 0.8), (8, 0, 0), (2.8, 20, 0)], STEEL) + box((0.5, 9, 0.6), AMBER, 2).moved(
        2.8, 28
    )
    return shaft + cabin + fin.ringed(4) + strut((6.7, 41, 6.7), (7.3, 44, 7.3), 0.5, DARK).ringed(4)


def _telepod() -> Shape:
    dome = lathe([(3, 25), (13, 28), (15, 31), (8, 35), (3, 36)], 9, [DARK, STEEL, PALE, DARK])
    knuckle = [(19, 30, -1.8), (19, 30, 1.8), (22, 32, 0)]
    claw = hull([(12, 29, -2), (12, 29, 2), (12, 33, 0), *knuckle], PALE) + hull(
        [*knuckle, (23, 24, 0), (18, 14, 0)], PALE
    )
    gem = lathe([(0, 20), (3, 25)], 6, VIOLET, 2.5) + lathe([(2.6, 36), (3.6, 39), (0, 49)], 6, VIOLET, 1.6)
    return dome + claw.ringed(3) + gem + hoop(15, 0.55, VIOLET, 2.5, 9).moved(y=29.6)


def _barrier() -> Shape:
    slab = box((20, 96, 12), DARK, top=0.5, bevel=1).moved(y=48) + box((28, 10, 20), STEEL, top=0.75).moved(y=5)
    line = strut((0, 12, 5.7), (0, 92, 3.2), 0.7, GREEN, 1.8)
    return slab + line.ringed(2) + box((13, 2.5, 9), PALE).moved(y=96)


def _beam() -> Shape:
    """A unit column of light that thins out along Y, to be drawn additively."""
    angle = np.linspace(0, 2 * np.pi, 13)
    points = [(np.sin(a), y, np.cos(a)) for a in angle for y in (0, 1)]
    faces = [face for n in range(0, 24, 2) for face in ((n, n + 2, n + 1), (n + 1, n + 2, n + 3))]
    return triangles(points, faces, np.array([(1, 1, 1, 0.3 * (1 - y)) for _, y, _ in points]))


def _lasers() -> Shape:
    """Three soft-edged lines along X, from -1 to 1, to be drawn additively."""
    points = [(x, height + dy, 0) for height in (3, 11, 19) for dy in (-1.3, 0, 1.3) for x in (-1, 1)]
    faces = [face for n in (0, 2, 6, 8, 12, 14) for face in ((n, n + 1, n + 2), (n + 1, n + 3, n + 2))]
    return triangles(points, faces, np.array([(1, 1, 1, 0.3 * (n // 2 % 3 == 1)) for n in range(len(points))]))


def generate(folder: Path) -> None:
    for name, shape in {
        "station": _station(),
        "station-pad": _pad(34, CYAN),
        "tower": _tower(),
        "telepod": _telepod(),
        "telepod-pad": _pad(16, VIOLET),
        "barrier": _barrier(),
    }.items():
        save_model(folder / f"{name}.glb", lacquered(shape, metres=14))
    save_model(folder / "beam.glb", _beam())
    save_model(folder / "lasers.glb", _lasers())
