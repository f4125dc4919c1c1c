"""The cars, scenery, skies, surfaces, lettering and sounds of the rally game."""

from pathlib import Path

from tools.lettering import save_font
from tools.rally import buildings, cars, plants, roadside, skies, sounds, surfaces
from tools.rally.lettering import FAMILY, PEN


def generate(folder: Path) -> None:
    cars.generate(folder / "cars")
    for scenery in (plants, buildings, roadside):
        scenery.generate(folder / "scenery")
    skies.generate(folder / "skies")
    surfaces.generate(folder / "surfaces")
    save_font(folder / "title.ttf", FAMILY, PEN)
    sounds.generate(folder / "sounds")
