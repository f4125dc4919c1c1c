"""The models, pictures and sounds of Kill or Be Killed."""

from pathlib import Path

from tools.krk import audio, craft, land, sky, structures


def generate(folder: Path) -> None:
    for module in (craft, structures, land, sky, audio):
        module.generate(folder)
