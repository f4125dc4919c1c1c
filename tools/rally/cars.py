"""Six rally cars on one wheelbase, each from a side profile, a cabin and its own fittings."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine import Array
from engine.content import Material, Mesh, to_linear
from engine.ecs import rgba
from tools.glb import save_model
from tools.modelling import Shape, box, fuselage, hull, lathe, loft, strut, triangles
from tools.rally.lettering import card, lettering

BLACK, GLASS, CHROME, WHITE, LAMP = "#202127", "#24384878", "#cfd3d8", "#f7f4ec", "#fff3c8"
SILL = 0.26  # the height of the floor


@dataclass
class Design:
    paint: str
    roof_paint: str
    stripes: list[tuple[float, float, str]]  # from and to, right of the middle, and a colour
    flash: str  # the band along each side
    number: str
    profile: list[tuple[float, float, float]]  # from the nose back: z, half width and the height of the deck
    cabin: tuple[float, float, float, float]  # z of the windscreen's foot and top, and the rear window's top and foot
    roof: tuple[float, float]  # its height and half width

    def deck(self, z: float) -> float:
        along, _, heights = zip(*self.profile)
        return float(np.interp(z, along, heights))


def _section(z: float, width: float, deck: float) -> list[tuple[float, float, float]]:
    side = [(width - 0.07, SILL), (width, SILL + 0.14), (width, deck - 0.1), (width - 0.11, deck)]
    return [(x, y, z) for x, y in side] + [(-x, y, z) for x, y in side[::-1]]


def _stripes(design: Design, path: list[tuple[float, float]]) -> Shape:
    """Paint along the top, over points of z and height."""
    shape = Shape()
    for (left, right, color), (a, b) in itertools.product(design.stripes, itertools.pairwise(path)):
        corners = [(x, y + 0.008, z) for x, (z, y) in ((left, a), (left, b), (right, b), (right, a))]
        shape += triangles(corners, [0, 1, 2, 0, 2, 3], color)
    return shape + shape.scaled((-1, 1, 1))


def _cockpit(design: Design) -> Shape:
    """What shows through the windows: a dark floor, the roll cage, and the crew in their seats."""
    (nose, brow, crown, tail), (height, width) = design.cabin, design.roof
    seats, top = (brow + crown) / 2, height - 0.05
    floor = hull(
        [(x, design.deck(z) + y, z) for x in (-0.66, 0.66) for y in (0, 0.03) for z in (nose + 0.1, tail - 0.1)], BLACK
    )
    helmet = lathe([(0.09, -0.14), (0.14, -0.04), (0.12, 0.08), (0.04, 0.13)], 6, WHITE).moved(0.3, top - 0.15, seats)
    seat = box((0.42, 0.3, 0.1), design.flash, top=0.75).moved(0.3, top - 0.36, seats + 0.2)
    brace = strut((0.6, design.deck(crown), crown), (0.08 - width, top, crown - 0.05), 0.025, CHROME, sides=3)
    return floor + (helmet + seat + brace).paired()


def _cabin(design: Design) -> Shape:
    (nose, brow, crown, tail), (height, width) = design.cabin, design.roof
    corners = [(0.72, design.deck(nose), nose), (width, height, brow), (width, height, crown)]
    corners.append((0.72, design.deck(tail), tail))
    glass = hull([(x * side, y - 0.01, z) for x, y, z in corners for side in (-1, 1)], GLASS)
    middle = (brow + crown) / 2 + 0.1
    posts = strut(corners[0], corners[1], 0.05, design.paint) + strut(corners[2], corners[3], 0.085, design.paint)
    posts += strut((0.73, design.deck(middle), middle), (width, height, middle), 0.045, design.paint)
    lid = box((2 * width + 0.1, 0.07, crown - brow + 0.16), design.roof_paint, top=0.93)
    mirror = box((0.16, 0.1, 0.07), BLACK).moved(0.88, design.deck(nose) + 0.09, nose + 0.25)
    paint = _stripes(design, [(brow - 0.03, height + 0.055), (crown + 0.03, height + 0.055)])
    return (
        glass + _cockpit(design) + (posts + mirror).paired() + lid.moved(0, height + 0.02, (brow + crown) / 2) + paint
    )


def _flanks(design: Design) -> Shape:
    """Arches, mud flaps, a band of colour and the number."""
    arc = np.radians([-12, 30, 70, 110, 150, 192])
    arch = Shape()
    for radius, x, color in ((0.52, 0.93, design.paint), (0.44, 0.94, BLACK)):
        arch += hull([(at, 0.37 + radius * np.sin(a) * 0.9, radius * np.cos(a)) for a in arc for at in (0.7, x)], color)
    arch += box((0.3, 0.3, 0.03), design.flash).moved(0.82, 0.22, 0.5)
    side = arch.moved(z=-1.25) + arch.moved(z=1.25) + card(1.6, 0.13, design.flash).turned(90).moved(0.875, 0.46)
    door = card(0.44, 0.34, WHITE) + lettering(design.number, 0.24, BLACK).moved(z=0.005)
    return side.paired() + door.turned(90).moved(0.885, 0.6).ringed(2)


def _ends(design: Design) -> Shape:
    (nose, _, bonnet), (tail, width, boot) = design.profile[0], design.profile[-1]
    front = box((1.62, 0.14, 0.16), BLACK).moved(0, 0.34, nose) + box((0.8, 0.14, 0.04), BLACK).moved(
        0, bonnet - 0.13, nose
    )
    front += box((0.26, 0.13, 0.05), LAMP, 0.8).moved(0.55, bonnet - 0.12, nose).paired()
    rear = box((1.68, 0.15, 0.18), BLACK).moved(0, 0.36, tail) + card(2 * width - 0.14, 0.22, BLACK).moved(
        0, boot - 0.2, tail + 0.005
    )
    rear += card(0.42, 0.13, WHITE).moved(0, boot - 0.2, tail + 0.012)
    lamps = box((0.26, 0.15, 0.05), "#e02218", 0.35).moved(width - 0.33) + box((0.1, 0.15, 0.05), "#ffa428", 0.3).moved(
        width - 0.14
    )
    exhaust = fuselage([(-0.2, 0.055, 0.055, 0), (0.16, 0.06, 0.06, 0)], 6, CHROME).moved(-0.45, 0.25, tail)
    return front + rear + lamps.moved(0, boot - 0.2, tail).paired() + exhaust


def _car(design: Design, fittings: Shape) -> Shape:
    body = loft([_section(*station) for station in design.profile], design.paint)
    paint = _stripes(design, [(z, deck) for z, _, deck in design.profile])
    return body + paint + _cabin(design) + _flanks(design) + _ends(design) + fittings


def _spotlights(y: float, z: float, *xs: float) -> Shape:
    lamp = fuselage([(0.07, 0.07, 0.07, 0), (-0.05, 0.115, 0.115, 0)], 8, BLACK)
    lamp += fuselage([(-0.05, 0.095, 0.095, 0), (-0.065, 0.08, 0.08, 0)], 8, LAMP, 1.0)
    return sum((lamp.moved(x, y, z) for x in xs), Shape()).paired()


def _wing(y: float, z: float, rise: float, color: str) -> Shape:
    blade = box((1.62, 0.04, 0.36), color).turned(pitch=-9).moved(0, y + rise, z)
    plates = box((0.04, rise + 0.1, 0.36), BLACK, top=(1, 1.25)).moved(0.8, y + rise / 2, z)
    return blade + plates.paired()


def _tyre(sides: int) -> Shape:
    return lathe([(0.22, -0.15), (0.33, -0.16), (0.36, -0.1), (0.36, 0.1), (0.33, 0.16), (0.22, 0.15)], sides, BLACK)


def _wheel(color: str) -> Shape:
    spokes = box((0.085, 0.35, 0.22), color).moved(z=0.12).ringed(5)
    rim = lathe([(0.245, -0.165), (0.245, 0.165)], 10, color) + lathe([(0.2, -0.169), (0.2, 0.169)], 10, "#34343a")
    return (_tyre(12) + rim + spokes).turned(roll=90)


def _marlin() -> Shape:
    profile = [(-2.02, 0.78, 0.74), (-1.7, 0.86, 0.84), (-0.7, 0.87, 0.92), (1.3, 0.87, 0.93), (2.0, 0.8, 0.9)]
    stripes = [(0.05, 0.2, "#1c5fd0"), (0.24, 0.3, "#35b6f0")]
    design = Design(WHITE, WHITE, stripes, "#1c5fd0", "7", profile, (-0.75, -0.25, 0.8, 1.35), (1.38, 0.6))
    lip = box((1.5, 0.05, 0.24), "#1c5fd0").turned(pitch=-24).moved(0, 0.96, 1.93)
    return _car(design, lip + _spotlights(0.6, -2.12, 0.15, 0.42))


def _finch() -> Shape:
    profile = [(-1.86, 0.76, 0.78), (-1.6, 0.85, 0.88), (-0.85, 0.87, 0.94), (1.5, 0.87, 0.95), (1.84, 0.82, 0.93)]
    design = Design(
        "#e2362b", WHITE, [(0.3, 0.44, WHITE)], WHITE, "3", profile, (-0.9, -0.55, 1.35, 1.76), (1.48, 0.63)
    )
    rails = box((0.04, 0.1, 1.2), BLACK).moved(0.5, 1.58, 0.45).paired()
    bars = box((1.04, 0.04, 0.04), BLACK).moved(0, 1.6, 0.55).ringed(2).moved(z=0.45)
    spare = _tyre(10).scaled((0.95, 0.6, 0.95)).moved(0, 1.65, 0.45)
    return _car(design, rails + bars + spare + _spotlights(0.66, -1.96, 0.14, 0.4))


def _vandal() -> Shape:
    profile = [(-2.05, 0.74, 0.53), (-1.5, 0.86, 0.8), (-0.85, 0.87, 0.86), (1.0, 0.89, 0.94), (1.92, 0.85, 0.93)]
    design = Design(
        "#ffbe1a", "#ffbe1a", [(0.0, 0.2, BLACK)], BLACK, "9", profile, (-1.05, -0.25, 0.45, 1.0), (1.22, 0.52)
    )
    slats = sum(
        (box((1.0 + 0.1 * n, 0.03, 0.17), BLACK).moved(0, 1.2 - 0.065 * n, 0.65 + 0.19 * n) for n in range(4)), Shape()
    )
    ducktail = box((1.6, 0.05, 0.36), "#ffbe1a").turned(pitch=-32).moved(0, 1.02, 1.84)
    return _car(design, slats + ducktail + _spotlights(0.72, -1.85, 0.13, 0.38))


def _bison() -> Shape:
    profile = [(-2.06, 0.84, 0.8), (-1.8, 0.87, 0.86), (-0.7, 0.87, 0.94), (1.4, 0.87, 0.97), (2.04, 0.85, 0.96)]
    stripes = [(0.0, 0.14, "#ff7a2a"), (0.14, 0.3, WHITE)]
    design = Design("#129c86", "#129c86", stripes, "#ff7a2a", "4", profile, (-0.8, -0.3, 0.75, 1.55), (1.4, 0.6))
    plough = box((1.76, 0.06, 0.4), "#ff7a2a").turned(pitch=-10).moved(0, 0.24, -2.05)
    scoop = box((0.44, 0.1, 0.4), BLACK, top=0.8).moved(0, 1.5, -0.05)
    return _car(design, _wing(0.96, 1.88, 0.36, WHITE) + plough + scoop + _spotlights(0.9, -1.95, 0.14, 0.4))


def _lynx() -> Shape:
    profile = [(-1.92, 0.8, 0.66), (-1.6, 0.87, 0.82), (-0.8, 0.87, 0.9), (1.3, 0.89, 0.96), (1.86, 0.86, 0.95)]
    stripes = [(0.06, 0.24, "#ffd23c")]
    design = Design("#2446c8", "#2446c8", stripes, "#ffd23c", "2", profile, (-0.85, -0.35, 1.0, 1.6), (1.38, 0.6))
    scoop = box((0.5, 0.09, 0.4), BLACK, top=0.8).moved(0, 0.9, -1.2)
    return _car(design, _wing(1.3, 1.35, 0.2, "#ffd23c") + scoop + _spotlights(0.62, -2.0, 0.15, 0.42))


def _comet() -> Shape:
    profile = [(-2.08, 0.8, 0.5), (-1.5, 0.87, 0.76), (-0.9, 0.87, 0.84), (1.2, 0.9, 0.96), (2.02, 0.88, 0.92)]
    stripes = [(0.0, 0.1, WHITE), (0.14, 0.34, "#ff4aa8")]
    design = Design("#4a2888", BLACK, stripes, "#ff4aa8", "1", profile, (-1.1, -0.4, 0.3, 1.2), (1.24, 0.5))
    splitter = box((1.84, 0.05, 0.45), "#ff4aa8").moved(0, 0.22, -2.02)
    intake = box((0.2, 0.24, 0.6), BLACK, top=0.7).moved(0.74, 1.04, 0.75).paired()
    return _car(design, _wing(0.92, 1.9, 0.5, "#ff4aa8") + splitter + intake + _spotlights(0.42, -2.14, 0.13, 0.38))


def _finished(shape: Shape) -> Mesh:
    """Glass is see-through, rubber and trim are matt, and all else is glossy paint."""
    paint = Material(specular=0.8, shininess=90.0)
    finishes = {GLASS: Material(specular=0.95, shininess=220.0, blend=True), BLACK: Material()}

    def finish(color: Array) -> Material:
        return next(
            (
                one
                for name, one in finishes.items()
                if np.allclose(to_linear(np.array(rgba(name)[:3])), color[:3], atol=1e-3)
            ),
            paint,
        )

    return Mesh([replace(part, material=finish(part.colors[0])) for part in shape.parts])


def generate(folder: Path) -> None:
    for name, car in {
        "marlin": _marlin,
        "finch": _finch,
        "vandal": _vandal,
        "bison": _bison,
        "lynx": _lynx,
        "comet": _comet,
    }.items():
        save_model(folder / f"{name}.glb", _finished(car()))
    for name, color in {"white": WHITE, "gold": "#d9a63a"}.items():
        save_model(
            folder / f"wheel_{name}.glb", _wheel(color), lathe([(0.36, -0.16), (0.36, 0.16)], 8, BLACK).turned(roll=90)
        )
