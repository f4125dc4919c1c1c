"""Each arena's own cover. The long pieces lie along X, and all reach below the ground, for where it slopes."""

from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.krk.arenas import BASALT
from tools.krk.land import butte, shard
from tools.krk.materials import lacquered, polished, weathered
from tools.krk.structures import AMBER, hoop
from tools.modelling import Shape, box, fuselage, hull, lathe, strut


def _fin(rng: np.random.Generator) -> Shape:
    """A blade of sandstone, with a hoodoo at one end."""
    blade = butte(rng, [(7.6, -4), (6.4, 4), (5.4, 10), (5.8, 13), (4.4, 20), (4.6, 24), (2.6, 28)], 9).scaled(
        (3, 1, 1)
    )
    hoodoo = butte(rng, [(6.4, -4), (5, 8), (3.4, 20), (2.6, 28), (4.6, 30), (4.4, 33), (2, 35)], 6)
    return weathered(blade.moved(-2) + hoodoo.moved(18))


def _hulk() -> Shape:
    """The stern of a warship, with its ribs bare at the break and a lamp on its mast."""
    stations = [(-14, 8, 11, 6), (-2, 8.6, 12, 7), (2, 8.6, 12, 7), (16, 7, 10, 7), (22, 5, 6, 8)]
    ship = fuselage(stations, 8, ["#7c8494", "#b8582c", "#7c8494", "#3a3c48"])
    ship += box((7, 8, 13), "#9aa0ac", top=0.7, bevel=0.6).moved(0, 21, 7) + strut(
        (0, 24, 7), (1, 34, 6), 0.35, "#2a2c3a"
    )
    ship += box((1.8, 1.8, 1.8), AMBER, 3).moved(1, 34.5, 6) + box((6.4, 1.1, 8), AMBER, 1.4).moved(0, 22, 7)
    for z in (-17, -20, -23):
        rib = strut((7.4, -3, z), (7.6, 10, z), 0.6, "#3a3c48") + strut((7.6, 10, z), (3.5, 34 + z, z), 0.6, "#3a3c48")
        ship += rib.paired()
    for z in (-10, -6, 6, 10):
        ship += box((0.6, 1.2, 1.6), AMBER, 2).moved(7.7, 8, z).paired()
    ship += box((12, 12, 10), "#23242c", top=0.6).moved(0, 3, -18)
    return lacquered(ship.turned(90), metres=12)


def _serac(rng: np.random.Generator) -> Shape:
    """Slabs of ice that the pack has pushed up on edge."""
    wall = Shape()
    for n, x in enumerate(np.linspace(-17, 17, 5)):
        height, lean = rng.uniform(19, 31), rng.uniform(-4, 4)
        foot = [(x + dx, -4, dz) for dx in (-6.5, 6.5) for dz in (-5, 5)]
        crest = [(x + lean + dx, height - rng.uniform(0, 7), dz) for dx in (-4, 4) for dz in (-1.6, 1.6)]
        wall += hull(foot + crest, ("#a8dcf0", "#e4f6ff", "#7cc4e8")[n % 3])
        wall += shard(0.9, rng.uniform(5, 9)).turned(pitch=22 * (-1) ** n).moved(x, 0, 5 * (-1) ** n)
    return polished(wall)


def _toadstool() -> Shape:
    """It lights the ground under its cap, which is above any hop."""
    stem = lathe([(5.6, -3), (3.6, 4), (2.8, 20), (3.8, 32)], 7, ["#7c88b0", "#a4b0cc", "#c4d0e0"])
    gills = lathe([(3.4, 31), (16, 33)], 10, "#50f0c8", 1.1)
    cap = lathe([(17, 32.9), (15, 36.5), (8, 40), (0, 41)], 10, ["#7a3ca0", "#9450b8", "#b068cc"])
    return weathered(stem + cap) + gills


def _trunk(rng: np.random.Generator) -> Shape:
    """A fallen tree of crystal, low enough to hop."""
    log = fuselage(
        [(-20, 3, 3, 3), (-14, 5.4, 6, 4), (12, 5, 5.6, 4), (20, 3.4, 3.6, 3)], 5, ["#6a5ac0", "#453c8c", "#2c2a5c"]
    )
    for z in (-12, -4, 3, 11):
        log += shard(0.9, rng.uniform(4, 7)).turned(roll=rng.uniform(-50, 50)).moved(0, 7, z)
    return polished(log.turned(90))


def _columns(rng: np.random.Generator) -> Shape:
    """Organ pipes of basalt, which still glow at the foot."""
    pipes = Shape()
    for n, x in enumerate(np.linspace(-13, 13, 11)):
        height = 24 - 0.7 * abs(x) + rng.uniform(-3, 3)
        pipe = lathe([(3.1, 0.8), (3, height - 1), (2.5, height)], 6, [BASALT[3 + n % 2 * 2], "#8a7470"])
        pipes += (pipe + lathe([(3.4, -4), (3.0, 0.8)], 6, "#ff6a1c", 1.0)).moved(x, 0, 2.2 * (-1) ** n)
    return weathered(pipes)


def _parapet() -> Shape:
    """A low wall between two braziers."""
    wall = box((28, 13, 7), "#ece4d8", top=(1, 0.7), bevel=0.6).moved(y=3) + box((28, 0.6, 6.4), AMBER, 1.2).moved(
        y=6.5
    )
    pier = box((7.5, 17, 8), "#d8ccd8", top=0.75, bevel=0.7).moved(y=4.5) + hoop(2.6, 0.4, "#6c6088", sides=6).moved(
        y=13.4
    )
    return polished(wall + (pier + lathe([(1.2, 13), (2, 15), (0, 19.5)], 5, AMBER, 2.4)).moved(13.5).paired())


def generate(folder: Path) -> None:
    rng = np.random.default_rng(29)
    save_model(folder / "fin.glb", _fin(rng))
    for name, shape in {
        "hulk": _hulk(),
        "serac": _serac(rng),
        "toadstool": _toadstool(),
        "trunk": _trunk(rng),
        "columns": _columns(rng),
        "parapet": _parapet(),
    }.items():
        save_model(folder / "tournament" / f"{name}.glb", shape)
