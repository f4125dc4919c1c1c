"""The art and sound of Squad Commander."""

from pathlib import Path

from tools.squad import pictures, ships, sounds


def generate(folder: Path) -> None:
    for part in (ships, pictures, sounds):
        part.generate(folder)
