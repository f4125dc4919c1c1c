"""The village's buildings and things. Each stands on its origin, with its front to -Z."""

import numpy as np

from tools.modelling import Shape, box, fuselage, hull, lathe, rock, strut

BEAM, PLANK, STONE, PLASTER, LAMP = "#5a3c28", "#a07848", "#8f8c88", "#f0e2c4", "#ffc868"


def _roof(width: float, depth: float, eaves: float, rise: float, color: str) -> Shape:
    """Its ridge runs along X, and its tiles lie in overlapping rows."""
    rng, rows, shape = np.random.default_rng(1), 4, Shape()
    for row in range(rows):
        (z0, y0), (z1, y1) = ((depth / 2 * (1 - n / rows), eaves + rise * n / rows) for n in (row, row + 1))
        edges = (z0, y0 + 0.06), (z0, y0 + 0.24), (z1, y1), (z1, y1 + 0.14)
        tiles = hull([(x, y, z) for x in (-width / 2, width / 2) for z, y in edges], color)
        shape += (tiles + tiles.turned(180)).mottled(rng, 0.05)
    return shape


def _house(width: float, depth: float, height: float, tiles: str) -> Shape:
    rise, front = depth * 0.5, -depth / 2
    house = box((width + 0.2, 1.4, depth + 0.2), STONE, bevel=0.05).moved(y=-0.2)
    gable = [(x, height + rise, 0) for x in (-width / 2, width / 2)]
    walls = [(x, y, z) for x in (-width / 2, width / 2) for y in (0, height) for z in (front, -front)]
    house += hull(walls + gable, PLASTER) + _roof(width + 0.9, depth + 0.9, height - 0.45, rise + 0.45, tiles)
    for z in (front, -front):
        house += box((0.22, height, 0.22), BEAM).moved(width / 2, height / 2, z).paired()
        house += box((width, 0.16, 0.1), BEAM).moved(0, height - 0.4, z)
    window = box((0.9, 0.9, 0.1), BEAM) + box((0.3, 0.7, 0.14), LAMP, 0.9).moved(0.18).paired()
    house += window.moved(width * 0.3, 1.45, front).paired() + window.moved(width * 0.2, 1.45, -front).paired()
    house += (
        window.turned(90).moved(width / 2, 1.45) + box((0.1, 0.16, depth), BEAM).moved(width / 2, height)
    ).paired()
    house += box((0.9, 0.16, 0.24), "#d8506a").moved(width * 0.3, 0.95, front - 0.15).paired()
    house += box((1.2, 2.0, 0.24), BEAM).moved(y=1, z=front) + box((0.9, 1.8, 0.3), "#3f6f7a").moved(y=0.9, z=front)
    return house + box((0.7, 2.2, 0.7), STONE).moved(width * 0.28, height + rise * 0.7, 0.6)


def _lighthouse() -> Shape:
    heights = np.linspace(0.6, 10, 6)
    tower = lathe([(2.3 - 0.09 * y, y) for y in heights], 10, [PLASTER, "#c8483a", PLASTER, "#c8483a", PLASTER])
    tower += lathe([(2.8, -1.5), (2.6, 0.6)], 10, STONE) + lathe([(1.4, 9.7), (2.1, 10.1), (2.1, 10.3)], 10, BEAM)
    tower += strut((1.2, 10.3, 0), (1.2, 12.2, 0), 0.08, BEAM).ringed(6)
    tower += strut((2, 10.3, 0), (2, 11, 0), 0.04, BEAM).ringed(10) + lathe([(1.8, 12.2), (0.0, 13.8)], 10, "#c8483a")
    return tower + box((1.1, 2.1, 0.7), BEAM).moved(y=1.05, z=-2.35) + lathe([(0.3, 10.3), (0.55, 10.8)], 6, "#3a3a44")


def _jetty() -> Shape:
    rng = np.random.default_rng(2)
    planks = sum((box((2.2, 0.1, 0.46), PLANK).moved(y=0.05, z=-0.5 * n).mottled(rng, 0.1) for n in range(20)), Shape())
    posts = (lathe([(0.11, -4), (0.11, 0.7)], 6, BEAM).moved(1.1, z=-z).paired() for z in (0.5, 3.5, 6.5, 9.5))
    return sum(posts, planks)


def _boat() -> Shape:
    stations = [(-2.1, 0.03, 0.12, 0.4), (-1, 0.75, 0.42, 0.12), (0.8, 0.8, 0.42, 0.1), (1.8, 0.5, 0.3, 0.2)]
    boat = fuselage(stations, 6, "#3f6f9a") + box((1.0, 0.06, 2.2), PLANK).moved(y=0.52)
    sail = hull([(x, y, z) for x in (0, 0.04) for y, z in ((0.95, -0.4), (3.9, -0.4), (1.0, 1.7))], "#f6efe0")
    return boat + sail + lathe([(0.06, 0.4), (0.04, 4.1)], 5, BEAM).moved(z=-0.5)


def _well() -> Shape:
    well = lathe([(1.0, -0.3), (1.0, 0.8), (0.78, 0.8), (0.78, 0.4)], 10, STONE).mottled(np.random.default_rng(3))
    well += lathe([(0.78, 0.4), (0.78, 0.45)], 10, "#1c4a5e") + box((0.14, 2.2, 0.14), BEAM).moved(0.9, 1.1).paired()
    return well + _roof(2.4, 1.9, 1.95, 0.6, "#b5523b") + strut((-0.9, 1.6, 0), (0.9, 1.6, 0), 0.08, PLANK)


def _stall() -> Shape:
    stall = box((3, 0.85, 0.8), PLANK, bevel=0.03).moved(y=0.42, z=0.9)
    for z, top in ((-0.7, 2.3), (1.3, 2.7)):
        stall += box((0.12, top, 0.12), BEAM).moved(1.5, top / 2, z).paired()
    for n in range(6):
        stripe = box((0.56, 0.05, 2.5), "#d8433b" if n % 2 else "#f6efe0")
        stall += stripe.turned(pitch=-11).moved(0.56 * n - 1.4, 2.52, 0.3)
    for n, color in enumerate(("#ff4a6a", "#ff4a6a", "#60d0ff", "#ff4a6a")):
        stall += lathe([(0.1, 0.85), (0.13, 1.0), (0.04, 1.12), (0.04, 1.2)], 6, color, 0.4).moved(0.5 * n - 1, z=0.8)
    return stall


def _sheep() -> Shape:
    rng = np.random.default_rng(5)
    legs = box((0.09, 0.35, 0.09), "#3a3434").moved(0.17, 0.17, 0.26).paired()
    head = box((0.22, 0.26, 0.3), "#3a3434", bevel=0.05).moved(y=0.66, z=-0.56)
    head += box((0.42, 0.06, 0.08), "#3a3434").moved(y=0.74, z=-0.5)
    return rock(rng, (0.85, 0.72, 1.15), "#f4f0e6", corners=40).moved(y=0.58) + legs + legs.turned(180) + head


def _doorway() -> Shape:
    rng = np.random.default_rng(6)
    frame = box((1.3, 5.2, 1.6), "#6d7280", top=0.85, bevel=0.1).moved(2.1, 2.1).paired()
    frame += box((6.2, 1.2, 2), "#6d7280", bevel=0.12).moved(y=4.9) + box((3.2, 4.6, 0.5), "#2c3040").moved(
        y=2.1, z=0.3
    )
    frame += box((0.6, 0.6, 0.1), "#ff8a30", 2.5).turned(roll=45).moved(y=2.4, z=0.03)
    crags = rock(rng, (8, 11, 8), "#7d7872").moved(6, 1.5, 3).paired() + rock(rng, (11, 13, 8), "#7d7872").moved(
        0, 3, 5
    )
    return frame.mottled(rng) + crags


def models() -> dict[str, Shape]:
    rails = box((3, 0.1, 0.06), PLANK).moved(y=0.45) + box((3, 0.1, 0.06), PLANK).moved(y=0.85)
    lantern = box((0.24, 0.32, 0.24), LAMP, 3, top=1.3).moved(y=2.5) + lathe([(0.28, 2.66), (0.0, 2.9)], 4, BEAM)
    chest = box((0.9, 0.45, 0.6), "#8a5530").moved(y=0.22) + box((0.94, 0.24, 0.64), "#a06838", top=(1, 0.6)).moved(
        y=0.57
    )
    bands = box((0.08, 0.7, 0.66), "#e0b040", 0.2, top=(1, 0.7)).moved(0.3, 0.35).paired()
    ball = [(0.28 * np.sin(angle), -0.28 * np.cos(angle)) for angle in np.linspace(0, np.pi, 7)]
    return {
        "cottage": _house(6, 4.6, 2.7, "#b5523b"),
        "longhouse": _house(8, 5.2, 3.2, "#4f6f8f"),
        "lighthouse": _lighthouse(),
        "jetty": _jetty(),
        "boat": _boat(),
        "well": _well(),
        "stall": _stall(),
        "sheep": _sheep(),
        "doorway": _doorway(),
        "fence": rails + box((0.14, 1.5, 0.14), BEAM).moved(1.45, 0.3).paired(),
        "lamp_post": lathe([(0.1, -0.3), (0.06, 2.35)], 5, BEAM) + lantern,
        "barrel": lathe(
            [(0.33, 0), (0.41, 0.3), (0.41, 0.36), (0.41, 0.62), (0.33, 0.95)], 8, [PLANK, BEAM, PLANK, PLANK]
        ),
        "chest": chest + bands + box((0.12, 0.16, 0.05), "#e0b040", 0.4).moved(y=0.44, z=-0.32),
        "coin": lathe([(0.17, -0.025), (0.17, 0.025)], 8, "#ffcf40", 0.5).turned(pitch=90),
        "float": lathe(ball, 8, "#50e0c8", 0.8)
        + lathe([(0.29, -0.02), (0.29, 0.02)], 8, BEAM).turned(pitch=90).ringed(4),
    }
