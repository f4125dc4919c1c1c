"""The art and sound of Squad Commander."""

from pathlib import Path

from tools.lettering import Pen, save_font
from tools.squad import pictures, rocks, ships, skies, sounds

PEN = Pen(weight=0.6, width=1.35, corner=2.5, spacing=1.4, has_pointed_a=True, ends="round")


def generate(folder: Path) -> None:
    for part in (ships, rocks, pictures, skies, sounds):
        part.generate(folder)
    save_font(folder / "title.ttf", "Squad Commander", PEN)
