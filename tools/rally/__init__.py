"""The cars, scenery, skies and sounds of the rally game."""

from pathlib import Path

from tools.rally import buildings, cars, plants, roadside, skies, sounds


def generate(folder: Path) -> None:
    cars.generate(folder / "cars")
    for scenery in (plants, buildings, roadside):
        scenery.generate(folder / "scenery")
    skies.generate(folder / "skies")
    sounds.generate(folder / "sounds")
