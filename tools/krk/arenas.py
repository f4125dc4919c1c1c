"""The tournament's other grounds: the Glass, the Thicket, the Caldera and the Summit."""

from pathlib import Path

import numpy as np

from tools.glb import save_model
from tools.krk.land import butte, plates, shard
from tools.krk.materials import polished, weathered
from tools.krk.structures import hoop
from tools.modelling import Shape, box, lathe, rock
from tools.painting import mountains, save_image

ICE = ["#7fb0d0", "#b8dcec", "#94c4e0", "#d8eef8", "#a8d0e8", "#ffffff"]
BASALT = ["#2c2428", "#40343a", "#302830", "#54444a", "#3a3036", "#6a5658"]
_CRAG = [(9.6, -2), (8, 3), (6.6, 7), (6.2, 9), (4, 14), (3, 16), (0.6, 21)]


def _spire(rng: np.random.Generator) -> Shape:
    """A tree of dark crystal, with lit buds."""
    spire = polished(lathe([(7.4, -2), (5.2, 8), (4.6, 30), (0, 46)], 5, ["#2c2a5c", "#453c8c", "#6a5ac0"]))
    for n in range(6):
        spire += shard(1.1, rng.uniform(7, 12)).turned(n * 137, 40).moved(y=5 + 4.5 * n)
    return spire


def _bulb() -> Shape:
    """The crystal that bursts."""
    thorn = lathe([(1.2, 0), (0, 10)], 4, "#5a2438").turned(pitch=32).moved(z=2.5)
    return lathe([(2, 0), (4.6, 4), (4.2, 8), (0, 13)], 6, ["#ff5a1e", "#ff8a2a", "#ffd06a"], 1.2) + thorn.ringed(5)


def _vent(rng: np.random.Generator) -> Shape:
    """A pool of lava with a radius of 10."""
    pool = lathe([(10, 0.05), (9.4, 0.12), (6, 0.14), (2.5, 0.16)], 14, ["#401006", "#902406", "#c8500c"], 1.3)
    pool += lathe([(11.5, -1), (10, 0.05)], 14, BASALT[0])
    for turn in range(0, 360, 24):
        pool += rock(rng, (1.2, 0.7, 3.4), BASALT[1], 8).moved(10).turned(turn)
    for n in range(16):  # rafts of crust
        pool += rock(rng, (2.6, 0.3, 2.2), BASALT[2], 8).moved(2.5 + 0.38 * n, 0.15).turned(137.5 * n)
    return pool


def _monolith() -> Shape:
    stone = polished(box((17, 46, 17), "#ece4d8", top=0.6, bevel=1.2).moved(y=21))
    return stone + hoop(11.4, 0.5, "#ffc45e", 2, 4).turned(45).moved(y=9) + shard(2.6, 9).moved(y=46)


def generate(folder: Path) -> None:
    rng = np.random.default_rng(11)
    for name, side, shades, crack, glow in (  # level tiles, which only older saves name
        ("glass", 4, ["#6aa4cc", "#98c8e4", "#c8e6f4"], "#ffffff", 0.0),
        ("moss", 7, ["#1e2c48", "#28425c", "#34606c"], "#1f8c90", 0.3),
        ("basalt", 6, ["#3a2e32", "#504044", "#6a5452"], "#e0480e", 0.7),
        ("marble", 4, ["#4c4468", "#6c6088", "#8c80a0"], "#ffc45e", 0.4),
    ):
        near, _ = plates(rng, side, shades, crack, glow)
        save_model(folder / f"{name}.glb", near)
    save_model(folder / "berg.glb", polished(butte(rng, _CRAG, 6, ICE)))
    save_model(folder / "crag.glb", weathered(butte(rng, _CRAG, 7, BASALT)))
    save_model(folder / "spire.glb", _spire(rng))
    save_model(folder / "bulb.glb", _bulb())
    save_model(folder / "vent.glb", _vent(rng))
    save_model(folder / "monolith.glb", _monolith())
    save_image(folder / "range.png", mountains(rng, (2048, 160), 28, "#ffffff", "#9898a8", "#c8c8d0"))
