"""The models, pictures and sounds of Kill or Be Killed."""

from pathlib import Path

from tools.krk import arenas, audio, cover, craft, ground, land, opponents, sky, structures
from tools.lettering import Pen, save_font

PEN = Pen(weight=1.35, width=1.15, corner=1.1, facets=1, gap=0.3)


def generate(folder: Path) -> None:
    for module in (craft, structures, land, ground, cover, sky, audio):
        module.generate(folder)
    for module in (opponents, arenas):
        module.generate(folder / "tournament")
    save_font(folder / "title.ttf", "Kill or Be Killed", PEN)
