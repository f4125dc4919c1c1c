"""The models, pictures and sounds of Kill or Be Killed."""

from pathlib import Path

from tools.krk import arenas, audio, craft, land, opponents, sky, structures


def generate(folder: Path) -> None:
    for module in (craft, structures, land, sky, audio):
        module.generate(folder)
    for module in (opponents, arenas):
        module.generate(folder / "tournament")
