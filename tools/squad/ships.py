"""Fighters at four levels of detail, a carrier for each side, and a tracer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.content import Material, Mesh, Part
from tools.glb import save_model
from tools.modelling import Shape, box, fuselage, hull, slab, strut
from tools.painting import picture


class Livery(NamedTuple):
    body: str
    stripe: str
    dark: str
    light: str


ALLY = Livery("#eef3fa", "#1f8fff", "#2b3850", "#30c0ff")
LEADER = Livery("#9a55f0", "#f4ecff", "#2e2350", "#c060ff")
ENEMY = Livery("#f0402c", "#ffb52e", "#38232a", "#ff7a20")
WARLORD = Livery("#ffb52e", "#f0402c", "#38232a", "#ffd05a")


def plating(rng: np.random.Generator) -> Material:
    """Panels of slightly different greys, with dark seams."""
    pixels = np.ones((128, 128))

    def divide(top: int, left: int, height: int, width: int) -> None:
        if height * width <= rng.choice([512, 1024, 2048]):
            panel = pixels[top : top + height, left : left + width]
            panel[:] = rng.uniform(0.84, 1.0)
            panel[0], panel[:, 0] = 0.62, 0.62
            if rng.random() < 0.25:
                panel[4:12:3, 4:12] = 0.55
        elif height > width or (height == width and rng.random() < 0.5):
            divide(top, left, height // 2, width)
            divide(top + height // 2, left, height // 2, width)
        else:
            divide(top, left, height, width // 2)
            divide(top, left + width // 2, height, width // 2)

    divide(0, 0, 128, 128)
    return Material(diffuse_map=picture(pixels), specular=0.35)


def plate(outline: list[tuple[float, float, float]], thickness: float, color: str) -> Shape:
    return hull([(x, y + side * thickness / 2, z) for x, y, z in outline for side in (-1, 1)], color)


def engine(radius: float, front: float, back: float, paint: Livery, sides: int) -> Shape:
    r = radius
    stations = [(front, r * 0.6, r * 0.6, 0), (front + r, r, r, 0), (back - r, r, r, 0), (back, r * 0.85, r * 0.85, 0)]
    flame = fuselage([(back, r * 0.7, r * 0.7, 0), (back + r * 1.2, r * 0.2, r * 0.2, 0)], sides, paint.light, 1.3)
    return fuselage(stations, sides, [paint.dark, paint.body, paint.dark]) + flame


def swift(paint: Livery, fine: bool) -> Shape:
    """The player's side: a long nose, swept wings and two fins."""
    sides = 8 if fine else 4
    stations = [
        (-5.4, 0.1, 0.06, -0.15),
        (-4, 0.45, 0.3, -0.1),
        (-1.4, 0.85, 0.6, 0),
        (1.8, 1, 0.7, 0),
        (3, 0.6, 0.4, 0),
    ]
    ship = fuselage(stations, sides, [paint.stripe, paint.body, paint.body, paint.dark])
    half = plate([(0.7, 0, -1.8), (3.1, -0.25, 1.0), (3.1, -0.25, 2.7), (0.7, 0, 2.3)], 0.2, paint.body)
    half += plate([(3.1, -0.25, 1.0), (4.6, -0.7, 2.8), (4.6, -0.7, 3.6), (3.1, -0.25, 2.7)], 0.16, paint.stripe)
    half += engine(0.58, -0.4, 3.5, paint, sides).moved(1.25, 0.2)
    half += slab([(0, 1.0), (1.7, 3.0), (1.7, 3.7), (0, 2.9)], 0.12, paint.stripe).turned(roll=66).moved(1.35, 0.6)
    if fine:
        canopy = [(-3.0, 0.1, 0.05, 0.35), (-1.7, 0.46, 0.42, 0.52), (-0.6, 0.46, 0.42, 0.58), (0.2, 0.3, 0.2, 0.6)]
        ship += fuselage(canopy, 6, "#12233c") + box((0.36, 0.24, 2.2), paint.stripe, top=0.6).moved(0, 0.72, 1.2)
        half += strut((3.1, -0.25, 2.9), (3.1, -0.25, -0.2), 0.24, paint.dark, sides=6)
        half += strut((3.1, -0.25, -0.2), (3.1, -0.25, -1.9), 0.09, "#aab4c4")
        half += plate([(0.5, 0, -3.5), (1.5, -0.1, -2.5), (1.5, -0.1, -2.2), (0.6, 0, -2.3)], 0.08, paint.stripe)
        half += plate([(2.2, -0.12, 0.2), (2.5, -0.15, 0.55), (2.5, -0.15, 2.5), (2.2, -0.12, 2.45)], 0.2, paint.stripe)
        half += box((0.14, 0.2, 0.9), paint.light, 1.3).moved(4.62, -0.7, 3.2)
    return ship + half.paired()


def talon(paint: Livery, fine: bool) -> Shape:
    """The enemy: a short body between two blades that reach forward."""
    sides = 6 if fine else 4
    stations = [(-3.0, 0.2, 0.15, -0.2), (-1.6, 0.95, 0.7, 0), (0.8, 1.35, 1.0, 0.1), (2.4, 0.9, 0.7, 0)]
    ship = fuselage(stations, sides, [paint.dark, paint.body, paint.body]) + engine(0.85, 1.4, 3.5, paint, sides)
    ship += slab([(0.7, -0.2), (2.7, 2.4), (2.7, 3.3), (0.7, 2.2)], 0.18, paint.body).turned(roll=90)
    half = plate([(0.9, 0.2, -0.4), (3.6, -0.1, -0.6), (4.4, -0.2, 1.2), (0.9, 0.2, 2.5)], 0.34, paint.body)
    half += plate([(3.2, -0.1, -0.5), (3.5, -0.6, -3.2), (4.3, -0.6, -2.4), (4.7, -0.2, 1.2)], 0.4, paint.body)
    half += plate([(3.5, -0.6, -3.2), (3.0, -1.0, -5.3), (4.3, -0.6, -2.4)], 0.26, paint.stripe)
    if fine:
        ship += box((0.9, 0.2, 0.9), paint.light, 1.3, top=0.6).turned(pitch=-20).moved(0, 0.52, -1.8)
        half += plate([(2.0, 0.1, -0.55), (2.6, 0.04, -0.6), (2.6, 0.04, 1.95), (2.0, 0.1, 2.15)], 0.44, paint.dark)
        half += strut((1.4, -0.3, 0.6), (1.4, -0.3, -2.9), 0.16, paint.dark)
        half += engine(0.34, 0.0, 2.1, paint, sides).moved(4.2, -0.2)
    return ship + half.paired()


def needle(paint: Livery, fine: bool, hostile: bool) -> Shape:
    """A lancer: one long gun, with three vanes behind. The enemy's vanes reach forward."""
    sides, rake = 6 if fine else 4, -3.4 if hostile else 1.4
    stations = [(-2.6, 0.35, 0.35, 0), (-0.8, 0.8, 0.75, 0), (1.6, 0.9, 0.85, 0), (2.4, 0.7, 0.7, 0)]
    ship = fuselage(stations, sides, [paint.stripe, paint.body, paint.body]) + engine(0.75, 1.6, 3.6, paint, sides)
    rail = strut((0.32, 0, -1.5), (0.32, 0, -8.5), 0.2, paint.body)
    vane = plate([(0.6, 0, 0.2), (2.4, 0, 1.2 + rake / 2), (2.4, 0, 2.4 + rake / 2), (0.6, 0, 2.6)], 0.18, paint.body)
    vane += plate([(2.4, 0, 1.2 + rake / 2), (3.9, 0, 2.0 + rake), (2.4, 0, 2.4 + rake / 2)], 0.16, paint.stripe)
    ship += rail.paired() + vane.turned(roll=90) + vane.turned(roll=-25).paired()
    if fine:
        ship += box((0.2, 0.16, 5.6), paint.light, 1.3).moved(0, 0, -5.2) + box(
            (0.7, 0.4, 1.4), "#12233c", top=0.6
        ).moved(0, 0.75, -0.6)
        for z in (-3.6, -5.4, -7.2):
            ship += box((1.15, 0.55, 0.3), paint.dark).moved(0, 0, z)
    return ship


def anvil(paint: Livery, fine: bool, hostile: bool) -> Shape:
    """A bomber: a thick body between two pods. The enemy's has horns."""
    sides = 8 if fine else 4
    stations = [(-4.6, 0.8, 0.5, -0.2), (-3.2, 1.7, 1.2, 0), (1.8, 2.0, 1.5, 0.1), (3.6, 1.3, 1.0, 0)]
    ship = fuselage(stations, sides, [paint.stripe, paint.body, paint.dark])
    half = plate([(1.5, 0, -1.8), (4.4, -0.3, -1.2), (4.4, -0.3, 2.0), (1.5, 0, 2.6)], 0.6, paint.body)
    half += engine(1.15, -3.0, 4.0, paint, sides).moved(4.6, -0.3)
    if hostile:
        half += plate([(4.0, -0.3, -2.6), (3.4, -0.6, -6.8), (5.4, -0.3, -2.6)], 0.6, paint.stripe)
    else:
        half += slab([(0, 1.0), (2.0, 2.8), (2.0, 3.8), (0, 3.4)], 0.2, paint.stripe).turned(roll=80).moved(4.6, 0.6)
    if fine:
        ship += box((1.6, 0.6, 1.8), "#12233c", top=0.6).moved(0, 1.2, -2.2) + box(
            (1.2, 0.5, 3.2), paint.stripe, top=0.7
        ).moved(0, 1.6, 0.8)
        half += strut((2.6, -0.9, 1.6), (2.6, -0.9, -2.8), 0.45, paint.dark, sides=6) + box(
            (0.5, 0.5, 0.3), paint.light, 1.3
        ).moved(2.6, -0.9, -2.9)
    return ship + half.paired()


def freighter(rng: np.random.Generator, skin: Material) -> Shape:
    """About 105 m long: a cab, a spine of containers, and engines."""
    ship = fuselage(
        [(-53, 3, 2, -1), (-46, 9, 7, 0), (-33, 10, 8, 0), (-29, 5, 4, 0)], 8, [ALLY.stripe, ALLY.body, ALLY.dark]
    )
    ship += box((6, 6, 70), ALLY.dark) + box((22, 16, 12), ALLY.body, bevel=2).moved(0, 0, 38)
    ship += box((11, 1.4, 3), ALLY.light, 1.3).moved(0, 6, -45) + engine(5.5, 36, 53, ALLY, 8).moved(7).paired()
    for z in range(-21, 30, 15):
        for x, y in ((8, 5), (-8, 5), (8, -5), (-8, -5)):
            ship += box((11, 8.5, 13), str(rng.choice(["#dfe6f0", "#4a8fe0", "#58c0b0", "#9fb0c8"])), bevel=0.7).moved(
                x, y, z
            )
    return ship.textured(skin, 30.0)


def turret() -> Shape:
    return box((9, 6, 9), "#59647c", bevel=1.8) + strut((1.5, 0, -3), (1.5, 0, -12), 0.7, "#c8d0dc").paired()


def dart(color: str, nose: float, tips: float) -> Shape:
    return hull([(0, 0, nose), (-4.6, -0.5, tips), (4.6, -0.5, tips), (0, 1.6, 2.8), (0, -0.6, 3.2)], color)


def save_fighter(path: Path, build: Callable[[Livery, bool], Shape], paint: Livery, far: Shape, skin: Material) -> None:
    plain = build(paint, False).mesh
    save_model(path, build(paint, True).textured(skin, 5.0), plain, plain.simplified(0.4), far)


def carrier(rng: np.random.Generator, paint: Livery, skin: Material) -> Shape:
    """About 330 m long."""
    stations = [(-175, 9, 5, -6), (-135, 24, 15, -2), (-105, 26, 18, 0), (-92, 26, 18, 0), (40, 30, 22, 0)]
    stations += [(55, 38, 28, 0), (125, 38, 28, 0), (145, 30, 22, 0)]
    colors = [paint.body, paint.body, paint.stripe, paint.body, paint.dark, paint.body, paint.dark]
    ship = fuselage(stations, 8, colors) + box((22, 34, 54), paint.body, top=0.55, bevel=2).moved(0, 40, 84)
    ship += box((34, 7, 20), paint.stripe, bevel=2).moved(0, 59, 80) + box((29, 1.6, 21), paint.light, 1.3).moved(
        0, 59, 80
    )
    ship += strut((0, 60, 88), (0, 92, 92), 0.8, paint.dark) + box((14, 5, 150), paint.dark, top=0.7).moved(0, 20, -35)
    ship += slab([(-20, 40), (-72, 100), (-72, 122), (-20, 125)], 6, paint.stripe).turned(roll=90)
    half = box((22, 17, 150), paint.body, bevel=4).moved(43, -5, -22) + box((23, 18, 16), paint.stripe, bevel=4).moved(
        43, -5, -70
    )
    half += box((14, 8, 2), paint.light, 1.3).moved(43, -5, -97) + box((1, 3, 80), paint.light, 1.3).moved(54, -5, -5)
    half += box((20, 8, 90), paint.dark).moved(30, -5, -15)
    for x, y in ((17, 11), (17, -11), (44, 0)):
        half += engine(12, 95, 158, paint, 8).moved(x, y)
    for z in range(-120, 40, 22):
        half += box(rng.uniform((4, 4, 6), (8, 8, 16)), paint.dark, top=0.7).moved(rng.uniform(11, 16), 15, z)
        half += box((1, 1.4, 12), "#ffe9b8", 2).moved(25 + z / 45 + 1.5, 6, z)
    return (ship + half.paired()).textured(skin, 70.0)


def tracer() -> Mesh:
    """Two crossed metre-long blades that fade from a bright point to nothing at their edges."""
    rim = [(0.5, 0, -0.3), (0, 0, 0.5), (-0.5, 0, -0.3), (0, 0, -0.5)]
    colors = np.array([(1.0, 1.0, 1.0, alpha) for alpha in (0, 0, 0, 0, 0.8)])
    blade = Shape((Part.of([*rim, (0, 0, -0.3)], [(n, (n + 1) % 4, 4) for n in range(4)], color=colors),))
    return (blade + blade.turned(roll=90)).mesh


def generate(folder: Path) -> None:
    rng = np.random.default_rng(4)
    skin = plating(rng)
    save_fighter(folder / "ally.glb", swift, ALLY, dart("#b8dcff", -5.4, 3.4), skin)
    save_fighter(folder / "leader.glb", swift, LEADER, dart(LEADER.body, -5.4, 3.4), skin)
    save_fighter(folder / "enemy.glb", talon, ENEMY, dart(ENEMY.body, -2.0, -4.0), skin)
    save_fighter(folder / "warlord.glb", talon, WARLORD, dart(WARLORD.body, -2.0, -4.0), skin)
    for name, paint in (("ally", ALLY._replace(body="#b9c6da")), ("enemy", ENEMY._replace(body="#a8504a"))):
        mesh = carrier(rng, paint, skin).mesh
        save_model(folder / f"{name}_carrier.glb", mesh, *mesh.with_levels(2).levels)
    for side, paint, far in (
        ("ally", ALLY, dart("#b8dcff", -5.4, 3.4)),
        ("enemy", ENEMY, dart(ENEMY.body, -2.0, -4.0)),
    ):
        for kind, build, stretch in (("lancer", needle, (0.6, 1, 1.4)), ("bomber", anvil, (1.25, 1.6, 1))):
            shape = partial(build, hostile=paint is ENEMY)
            save_fighter(folder / f"{side}_{kind}.glb", shape, paint, far.scaled(stretch), skin)
    mesh = freighter(rng, skin).mesh
    save_model(folder / "freighter.glb", mesh, *mesh.with_levels(2).levels)
    save_model(folder / "turret.glb", turret())
    save_model(folder / "tracer.glb", tracer())
