"""The sounds of the menus."""

from pathlib import Path

from tools.synth import chime, save_sound, struck, tone


def generate(folder: Path) -> None:
    save_sound(folder / "move.wav", struck(tone(0.08, 880, "triangle"), 0.02))
    save_sound(folder / "accept.wav", chime(660, 990, step=0.05, decay=0.07))
    save_sound(folder / "back.wav", chime(590, 440, step=0.05, decay=0.06))
    save_sound(folder / "type.wav", struck(tone(0.04, 1700, "square"), 0.006, 0.001))
