"""The art, lettering and sound of Space Combat."""

from pathlib import Path

from tools.lettering import Pen, save_font
from tools.spacecombat import cabin, fleet, giants, pictures, rocks, ships, sounds

PEN = Pen(weight=1.1, contrast=0.7, width=1.3, corner=0.9, facets=4)


def generate(folder: Path) -> None:
    for part in (ships, giants, fleet, cabin, rocks, pictures, sounds):
        part.generate(folder)
    save_font(folder / "title.ttf", "Centari Space", PEN)
