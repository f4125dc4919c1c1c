"""The raiders' flagship, and the gate through which it comes."""

import itertools
from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.modelling import Shape, box, fuselage, hull, lathe, strut, triangles
from tools.spacecombat.ships import GUARD, RAIDER
from tools.spacecombat.yard import Design, Livery, both, lamp, launch, nozzle, plated, tube, wing

BATTERIES = ((34, 30, -30), (38, -30, 50), (40, 19, -150), (86, 27, 110))  # on each side, as in ships.toml


def _clutter(rng: np.random.Generator, low: tuple[float, ...], high: tuple[float, ...], count: int, p: Livery) -> Shape:
    blocks = Shape()
    for place in rng.uniform(low, high, (count, 3)):
        color = (p.dark, p.plate, p.steel)[rng.integers(3)]
        blocks += box(rng.uniform((3, 3, 5), (8, 8, 20)), color, top=0.8).moved(*place)
    return blocks


def _hangar(p: Livery) -> Shape:
    """A lit bay in the right flank, with fighters parked in it, by which the eye can measure the rest."""
    bay = box((1, 9, 22), "#ffd9a0", 0.9)
    for y in (-5, 5):
        bay += box((7, 1, 25), p.dark).moved(2.5, y)
    for z in (-6.5, 0, 6.5):
        bay += hull([(6, -3.4, z), (1, -3.6, z - 2.4), (1, -3.6, z + 2.4), (1, -0.8, z), (1, -4.4, z)], p.paint)
    return bay


def _decks(p: Livery) -> Shape:
    """Floors and girders within the hull, which show when it breaks."""
    inside = Shape()
    for y in (-13, 0, 13):
        inside += box((84, 1.2, 160), p.steel).moved(0, y, 5) + box((102, 1.2, 100), p.steel).moved(0, y * 1.4, 135)
    for x in (-24, 0, 24):
        inside += box((1.5, 44, 255), p.dark).moved(x, 0, 52)
    return inside


def _city(rng: np.random.Generator, p: Livery) -> Shape:
    """Small things on the right half: masts, huts and lines of lights."""
    city = Shape()
    for low, high in (((9, 26, -68), (32, 26, 76)), ((24, 36, 86), (40, 36, 176)), ((76, 23, 66), (96, 23, 98))):
        for x, y, z in rng.uniform(low, high, (9, 3)):
            height = rng.uniform(3, 9)
            city += box((rng.uniform(1.5, 3), height, rng.uniform(2, 5)), p.plate, top=0.7).moved(x, y + height / 2, z)
        for x, y, z in rng.uniform(low, high, (2, 3)):
            top = y + rng.uniform(12, 22)
            city += strut((x, y, z), (x, top, z), 0.25, p.dark, sides=3) + box((0.9, 0.9, 0.9), p.paint, 3).moved(
                x, top, z
            )
    pane = triangles([(0, 0, 0), (0, 0, -1.5), (0, 0.7, -1.5), (0, 0.7, 0)], [0, 1, 2, 0, 2, 3], "#ffe6b8", 1.8)
    for x, heights, fore, aft in ((46.2, (8, 11), -64, 76), (106.2, (-7, 3, 7), 68, 134), (58.2, (6, -7), -160, -76)):
        for y, z in itertools.product(heights, np.arange(fore, aft, 3.0)):
            if rng.random() < 0.7:
                city += pane.moved(x, y, z)
    return city


def leviathan(rng: np.random.Generator, p: Livery) -> Design:
    """Two jaws round a furnace, a ribbed waist, a tower and five engines. ships.toml scales its 460 units."""
    waist = box((92, 52, 170), p.plate, bevel=12).moved(0, 0, 5)
    stern = box((112, 72, 110), p.plate, bevel=16).moved(0, 0, 135)
    section = [(-70, 14, 58, 22), (-170, 20, 58, 15), (-255, 22, 30, 4)]
    jaw = hull([(x, y * side, z) for z, a, b, y in section for x in (a, b) for side in (-1, 1)], p.plate)
    pod = box((40, 46, 140), p.dark, bevel=10).moved(86, 0, 125)
    tower = box((46, 52, 70), p.plate, top=0.55, bevel=3).moved(0, 60, 125)
    keel = wing(((30, 0, 70), 115), ((115, 0, 150), 45), 16, p.paint).turned(roll=-90)
    fin = wing(((104, 0, 80), 100), ((165, -22, 165), 42), 12, p.paint)

    half = hull(
        [(x, y, z) for z, a, b, y in ((-172, 19, 59, 16), (-257, 21, 31, 5)) for x in (a, b) for y in (y, -y)], p.paint
    )
    half += box((42, 48, 26), p.paint, bevel=10).moved(86, 0, 150) + box((30, 20, 90), p.steel).moved(60, 0, 130)
    half += nozzle(19, p).moved(86, 0, 212) + nozzle(16, p).moved(33, -4, 204)
    half += box((24, 18, 2), p.light, 1.6).moved(86, 0, 54.5) + lamp((165, -22, 160), (165, -22, 210), 2, p)
    half += lamp((14, 0, -82), (19.5, 0, -170), 2.2, p) + lamp((46, 0, -70), (46, 0, 80), 2.4, p)
    half += lamp((58.3, 0, -75), (58.3, 0, -165), 1.2, p) + strut((52, 0, -70), (80, 0, 60), 4, p.steel, sides=6)
    half += _clutter(rng, (10, 26, -65), (26, 27, 70), 14, p) + _clutter(rng, (26, 36, 95), (38, 37, 170), 6, p)
    half += _clutter(rng, (24, 17, -130), (50, 19, -85), 7, p) + _clutter(rng, (5, -27, -65), (26, -26, 70), 9, p)
    for x, y, z in BATTERIES:
        half += lathe([(12, -9), (12, -4), (9, -2)], 8, p.dark).scaled((1, np.sign(y), 1)).moved(x, y, z)
    half += _city(rng, p) + _hangar(p).moved(46, -9, -31) + _hangar(p).moved(46, -9, 49)
    trim = half.paired() + nozzle(14, p).moved(0, 16, 202) + box((12, 12, 160), p.paint, top=0.6).moved(0, 29, 5)
    for z in (-58, -4, 22, 76):
        trim += box((99, 59, 7), p.dark, bevel=13).moved(0, 0, z)
    trim += box((64, 12, 26), p.paint, top=0.85, bevel=2).moved(0, 90, 118) + box((52, 2.4, 25), "#ffd9a0", 2).moved(
        0, 90, 116
    )
    trim += (strut((12, 94, 124), (12, 135, 130), 0.9, p.dark) + lamp((12, 135, 130), (12, 138, 130), 1.6, p)).paired()
    trim += fuselage([(-112, 3, 3, 0), (-100, 11, 11, 0), (-80, 13, 13, 0)], 8, p.light, 2.5)
    return Design([waist, stern, tower, keel, *both(jaw, pod, fin)], trim + _decks(p))


def gate(p: Livery) -> tuple[Shape, Shape]:
    """A ring 700 m across, in the XY plane, and its collision shape."""
    span, pylon = box((139, 36, 60), p.steel, bevel=9), box((56, 130, 96), p.plate, top=0.45, bevel=6).moved(0, 22)
    trim = box((20, 46, 70), p.dark, bevel=9).moved(67, -2).turned(roll=-1) + box((96, 3, 16), p.light, 1.8).moved(
        0, -18
    )
    trim += box((70, 8, 40), p.dark, top=0.8).moved(0, 20) + box((90, 5, 61.5), p.paint).moved(0, 2)
    crown = box((48, 20, 84), p.paint, top=0.9).moved(0, 22) + tube([(-52, 9), (52, 9)], p.light, 2).moved(0, -22)
    crown += strut((0, 80, 0), (0, 160, 0), 2.5, p.dark) + lamp((0, 160, 0), (0, 168, 0), 4, p)

    def ring(piece: Shape, count: int) -> Shape:
        return sum((piece.moved(0, 340).turned(roll=360 * n / count + 45) for n in range(count)), Shape())

    rough = ring(box((141, 40, 62), "#ffffff"), 16) + ring(box((56, 130, 96), "#ffffff", top=0.45).moved(0, 22), 4)
    return plated(ring(span + trim, 16) + ring(pylon + crown, 4), 150.0, 0.35), rough


def generate(folder: Path) -> None:
    launch(folder / "leviathan.glb", leviathan(np.random.default_rng(5), RAIDER), 48.0, 0.35, margin=1.0)
    model, rough = gate(GUARD)
    save_model(folder / "gate.glb", model)
    save_model(folder / "gate.collision.glb", rough)
