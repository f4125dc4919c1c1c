"""The inside of the cockpit, with the pilot's eye at the origin, and its stick."""

import itertools
from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.modelling import Shape, box, hull, lathe, strut, triangles
from tools.spacecombat.ships import GUARD
from tools.spacecombat.yard import Point

_FRAME, _PANEL, _COWL, _GLASS = "#4a525e", "#2e353f", "#171b21", "#06161c"
_ICE, _AMBER, _GREEN, _RED = "#6fdcff", "#ffb648", "#6fe39a", "#ff5468"
_BACKLIGHT = 0.08  # so that the cabin can be read with the sun ahead


def _card(width: float, height: float, color: str, glow: float = 1.0) -> Shape:
    """A centred rectangle that faces the pilot."""
    x, y = width / 2, height / 2
    return triangles([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [0, 1, 2, 0, 2, 3], color, glow)


def _stroke(points: list[tuple[float, float]], color: str, width: float = 0.006) -> Shape:
    line = Shape()
    for start, end in itertools.pairwise(np.array(points)):
        across, up = end - start
        dash = _card(np.hypot(across, up) + width, width, color).turned(roll=np.degrees(np.arctan2(up, across)))
        x, y = (start + end) / 2
        line += dash.moved(x, y, 0.004)
    return line


def _screen(width: float, height: float) -> Shape:
    bezel = box((width + 0.06, height + 0.06, 0.04), _COWL, _BACKLIGHT, bevel=0.012).moved(z=-0.022)
    return bezel + _card(width, height, _GLASS)


def _gauges() -> Shape:
    """The screen on which the game lays four bars. Each has a sign: a shield, a hull, a spark and an arrow."""
    signs: tuple[tuple[str, list[tuple[float, float]]], ...] = (
        (_ICE, [(-1, 1), (1, 1), (1, 0), (0, -1), (-1, 0), (-1, 1)]),
        (_GREEN, [(0, 1), (1, -1), (0, -0.4), (-1, -1), (0, 1)]),
        (_AMBER, [(0.6, 1), (-0.7, 0), (0.7, 0), (-0.6, -1)]),
        ("#f2f5fa", [(-0.6, 1), (0.7, 0), (-0.6, -1)]),
    )
    screen = _screen(0.92, 0.28).moved(0, -0.808)
    for row, (color, sign) in enumerate(signs):
        y = -0.715 - 0.062 * row
        screen += _card(0.62, 0.03, "#16303a").moved(0.11, y, 0.002)
        screen += _stroke([(-0.25 + 0.018 * across, y + 0.018 * up) for across, up in sign], color)
    plan = [(0, 0.1), (0.018, 0), (0.075, -0.03), (0.075, -0.06), (0.03, -0.05), (0.025, -0.09), (0, -0.08)]
    return (screen + _stroke(plan, _ICE, 0.005).paired().moved(-0.37, -0.808)).moved(z=-1.975)


def _switches(rng: np.random.Generator, columns: int, rows: int) -> Shape:
    bank = Shape()
    for column, row in itertools.product(range(columns), range(rows)):
        lit = (_AMBER, _GREEN, _ICE, _RED, _COWL, _COWL)[rng.integers(6)]
        key = box((0.055, 0.04, 0.03), _FRAME, _BACKLIGHT) + _card(0.035, 0.012, lit).moved(z=0.016)
        bank += key.moved(0.07 * (column - (columns - 1) / 2), -0.056 * row)
    return bank


def _side_panel(rng: np.random.Generator, side: int) -> Shape:
    """It is turned toward the pilot, and has a scope on one side and a dial on the other."""
    face = _screen(0.3, 0.24)
    if side < 0:
        across = np.linspace(-0.13, 0.13, 22)
        face += _stroke(list(zip(across, 0.07 * np.sin(across * 70) * np.cos(across * 9))), _GREEN)
    else:
        turn = np.linspace(0, 2 * np.pi, 17)
        for radius in (0.1, 0.05):
            face += _stroke(list(zip(radius * np.sin(turn), radius * np.cos(turn))), _AMBER, 0.004)
        face += _stroke([(0, 0), (0.06, 0.08)], _AMBER)
    panel = face.moved(-0.17 * side) + _switches(rng, 4, 4).moved(0.2 * side, 0.085)
    return panel.turned(yaw=-19 * side).moved(0.92 * side, -0.81, -1.83)


def _beam(points: list[Point], radius: float, color: str) -> Shape:
    beams = (strut(start, end, radius, color, _BACKLIGHT, sides=6) for start, end in itertools.pairwise(points))
    return sum(beams, Shape())


def _half() -> Shape:
    """The right of the dashboard, the sill, and the canopy's frame."""
    edge = [(0, -0.62, -2.0), (0.52, -0.62, -2.0), (1.4, -0.68, -1.7), (1.75, -0.74, -0.9), (1.75, -0.74, 1.0)]
    half = Shape()
    for start, end in itertools.pairwise(np.array(edge)):
        wall = [start, end, start - (0, 1.6, 0), end - (0, 1.6, 0)]
        half += hull([*wall, *(corner * (1.1, 1.04, 1.1) for corner in wall)], _PANEL, _BACKLIGHT)
    half += _beam([(x, y + 0.01, z + 0.02) for x, y, z in edge], 0.045, _COWL)
    half += _card(0.22, 0.05, "#3a1218").moved(0.62, -0.6, -1.925)  # where the missile lamp shines
    half += strut((0, -0.657, -1.955), (0.5, -0.657, -1.955), 0.004, _AMBER, 1.2)

    bow = [(1.36, -0.68, -1.72), (1.28, 0.05, -1.62), (0.86, 0.62, -1.52), (0, 0.76, -1.5)]
    half += _beam(bow, 0.05, _FRAME) + _beam([(x * 0.965, y - 0.02, z + 0.02) for x, y, z in bow], 0.018, GUARD.paint)
    half += _beam([bow[2], (0.8, 0.9, 0.6)], 0.045, _FRAME) + _beam([bow[1], (1.7, -0.1, 0.4)], 0.03, _FRAME)
    for joint in bow[:3]:
        half += box((0.15, 0.15, 0.15), _COWL, _BACKLIGHT, bevel=0.035).moved(*joint)
    return half


def cabin(rng: np.random.Generator) -> Shape:
    nose = [(0.95, -0.9, -2.2), (0.4, -0.72, -2.2), (0.42, -1.42, -5.0), (0.2, -1.3, -5.0), (0.3, -1.8, -3.0)]
    tip = [(0.42, -1.42, -5.0), (0.2, -1.3, -5.0), (0.08, -1.62, -7.0), (0.1, -1.7, -5.0)]
    outside = Shape()
    for corners, color in ((nose, GUARD.plate), (tip, GUARD.paint)):
        outside += hull([(side * x, y, z) for x, y, z in corners for side in (-1, 1)], color)
    keys = _switches(rng, 12, 2).moved(0, -1.03, -1.98)
    return _half().paired() + _gauges() + keys + _side_panel(rng, -1) + _side_panel(rng, 1) + outside


def stick() -> Shape:
    """It pivots at the origin."""
    shaft = lathe([(0.09, 0.0), (0.025, 0.14), (0.025, 0.4)], 8, _FRAME, _BACKLIGHT)
    grip = lathe([(0.035, 0.38), (0.048, 0.46), (0.04, 0.53)], 8, _COWL, _BACKLIGHT)
    head = box((0.11, 0.06, 0.09), _FRAME, _BACKLIGHT, bevel=0.015).moved(0, 0.555)
    buttons = box((0.025, 0.02, 0.025), _RED, 1.0).moved(-0.025, 0.59) + box((0.02, 0.02, 0.02), _AMBER, 1.0).moved(
        0.028, 0.59
    )
    return shaft + grip + head + buttons


def generate(folder: Path) -> None:
    save_model(folder / "cabin.glb", cabin(np.random.default_rng(8)))
    save_model(folder / "stick.glb", stick())
