"""Landmarks and animals. Each faces -Z, and reaches below the ground so that it can stand on a slope."""

from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.modelling import Shape, box, hull, lathe, rock, strut
from tools.rally.lettering import card
from tools.rally.plants import spire

WHITE, TIMBER, STONE = "#f4efe2", "#5b3f30", "#b9b2a2"


def _gable(width: float, rise: float, depth: float, color: str) -> Shape:
    """A prism whose ridge runs along X."""
    return hull(
        [(x * width / 2, y, z) for x in (-1, 1) for y, z in ((0, -depth / 2), (0, depth / 2), (rise, 0))], color
    )


def _house(size: tuple[float, float, float], walls: str, roof: str, rise: float, windows: int) -> Shape:
    width, height, depth = size
    house = box((width, height + 2, depth), walls).moved(y=height / 2 - 1) + _gable(width, rise, depth, walls).moved(
        y=height
    )
    slope = box((width + 0.8, 0.25, np.hypot(depth / 2, rise) + 0.7), roof).turned(
        pitch=-np.degrees(np.arctan2(rise, depth / 2))
    )
    house += slope.moved(0, height + rise / 2 - 0.05, -depth / 4 - 0.25).ringed(2)
    window = card(1.15, 1.25, WHITE) + card(0.85, 0.95, "#ffd98a", 0.5).moved(z=0.03)
    for x in np.linspace(-width / 2, width / 2, windows + 2)[1:-1]:
        opening = window.moved(y=height * 0.58) if abs(x) > 0.1 else card(1.2, 2.2, TIMBER).moved(y=1.0)
        house += opening.moved(x, 0, depth / 2 + 0.03).ringed(2)
    return house + window.turned(90).moved(width / 2 + 0.03, height * 0.7).paired()


def _chimney(x: float, top: float, color: str) -> Shape:
    return box((0.9, 3, 0.9), color).moved(x, top - 1.5)


def _cabin() -> Shape:
    logs = sum((box((8.5, 0.1, 6.1), TIMBER).moved(y=y) for y in (0.4, 0.9, 2.6)), Shape())
    return _house((8, 3.1, 6), "#a8683c", "#b8372c", 2.6, 3) + logs + _chimney(2.4, 6.8, "#8b8c90")


def _lookout() -> Shape:
    legs = strut((2.4, -1, 2.4), (1.3, 13, 1.3), 0.22, TIMBER).ringed(4)
    for y, half in ((0.5, 2.3), (4.7, 1.95), (8.9, 1.6)):
        legs += strut((half, y, half), (0.33 - half, y + 4.2, half - 0.33), 0.12, TIMBER).ringed(4)
    cabin = box((4.4, 0.3, 4.4), TIMBER).moved(y=13) + box((3.2, 2.4, 3.2), WHITE).moved(y=14.3)
    return (
        legs + cabin + box((3.25, 0.9, 3.25), "#33465a").moved(y=14.7) + lathe([(3.1, 15.5), (0, 17.2)], 4, "#b8372c")
    )


def _church() -> Shape:
    tower = box((4.6, 14, 4.6), STONE).moved(y=5) + lathe([(3.2, 12), (0, 21)], 4, "#5c6672")
    tower += (
        card(1.0, 2.0, "#39404a").moved(0, 9.6, 2.33) + card(1.3, 1.3, WHITE).turned(roll=45).moved(0, 6.6, 2.33)
    ).ringed(4)
    return _house((12, 5, 7), STONE, "#5c6672", 3.6, 4) + tower.moved(-7.5)


def _windmill() -> Shape:
    mill = lathe([(3.4, -1.5), (2.0, 11), (2.4, 11), (1.7, 12.8), (0, 13.8)], 8, [WHITE, TIMBER, TIMBER, TIMBER])
    sail = box((0.25, 0.25, 8.4), TIMBER).moved(z=4.2) + box((1.6, 0.1, 6.2), WHITE).moved(0.9, 0, 5.2)
    return (
        mill
        + sail.ringed(4).turned(25).turned(pitch=82).moved(0, 11.6, -2.9)
        + box((1.2, 2.4, 1), TIMBER).moved(0, 1, -2.6)
    )


def _huts(rng: np.random.Generator) -> Shape:
    walls = lathe([(2.3, -1.2), (2.3, 0.7), (2.3, 1.1), (2.3, 2.4)], 9, ["#c98552", WHITE, "#c98552"])
    hut = (
        walls
        + lathe([(3.1, 2.2), (1.2, 4.2), (0, 5.6)], 9, "#d9b264").mottled(rng)
        + box((1, 1.9, 1), TIMBER).moved(0, 0.8, -1.8)
    )
    return hut + hut.scaled(0.72).turned(40).moved(-4.2, 0, 2.2) + hut.scaled(0.55).turned(-30).moved(3.9, 0, 2.0)


def _stall() -> Shape:
    stall = strut((1.7, -0.6, 1.1), (1.7, 2.5, 1.1), 0.07, TIMBER).paired().ringed(2) + box(
        (3.2, 1.3, 1.4), "#a8683c"
    ).moved(y=0.25)
    for n in range(6):
        stall += _gable(0.66, 0.7, 3, ("#14904f", WHITE)[n % 2]).moved(0.66 * n - 1.65, 2.4)
    for n, fruit in enumerate(("#ff8a1e", "#e2362b", "#ffd23a")):
        stall += spire(0.45, 0.9, 1.35, 6, fruit, 0.05).moved(n - 1)
    return stall


def _water_tower() -> Shape:
    tank = lathe(
        [(0, 8.4), (2.4, 9), (2.4, 10), (2.4, 11), (2.4, 12), (0, 13)],
        10,
        ["#777777", "#14904f", WHITE, "#14904f", "#b0b0b0"],
    )
    return tank + (
        strut((2.2, -1, 2.2), (1.4, 9, 1.4), 0.16, "#6b625c") + strut((2.1, 0.5, 2.1), (-1.6, 7, 1.6), 0.08, "#6b625c")
    ).ringed(4)


def _kopje(rng: np.random.Generator) -> Shape:
    stones = [((15, 13, 13), (0, 2.5, 0)), ((9, 8, 9), (8, 1, 2)), ((8, 7, 8), (-7, 1, -2)), ((7, 6, 6), (1, 9.5, 0))]
    return sum((rock(rng, size, "#b98a6c", 26).moved(*place) for size, place in stones), Shape())


def _sheep() -> Shape:
    legs = box((0.12, 0.6, 0.12), "#33302e").moved(0.22, 0.15, 0.35).paired().ringed(2)
    return (
        legs
        + box((0.8, 0.7, 1.25), WHITE, bevel=0.2).moved(y=0.7)
        + box((0.28, 0.3, 0.42), "#33302e").moved(0, 0.85, -0.72)
    )


def generate(folder: Path) -> None:
    rng = np.random.default_rng(7)
    models = {
        "cabin": _cabin(),
        "barn": _house((11, 4.6, 8), "#b5352b", "#4d5560", 3.8, 3),
        "lookout": _lookout(),
        "cottage": _house((9, 3.4, 5.6), WHITE, "#b8914e", 3.0, 3) + _chimney(3.4, 7.4, "#a5553e"),
        "inn": _house((11, 5.2, 6.4), "#b4634a", "#525b68", 2.8, 5) + _chimney(4.6, 9.2, "#8f4b38").paired(),
        "church": _church(),
        "windmill": _windmill(),
        "huts": _huts(rng),
        "stall": _stall(),
        "water_tower": _water_tower(),
        "kopje": _kopje(rng),
        "sheep": _sheep(),
        "bale": lathe([(0.75, -0.6), (0.75, 0.6)], 9, "#e6c25e").turned(roll=90).moved(y=0.65).mottled(rng),
    }
    for name, model in models.items():
        save_model(folder / f"{name}.glb", model)
