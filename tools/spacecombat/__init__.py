"""The art and sound of Space Combat."""

from pathlib import Path

from tools.spacecombat import fleet, giants, pictures, rocks, ships, sounds


def generate(folder: Path) -> None:
    for part in (ships, giants, fleet, rocks, pictures, sounds):
        part.generate(folder)
