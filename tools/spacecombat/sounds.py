"""Guns, launches, blasts, signals, and the music."""

from pathlib import Path

import numpy as np

from engine import Array
from tools import music
from tools.synth import blast, chime, darkening, filtered, glide, held, hiss, looped, mix, save_sound, struck, tone, zap

CHORDS = "E3+B3+G4 E3+C4+G4 E3+A3+F#4 E3+B3+G4 C3+G3+E4 A2+E3+C4 F3+C4+A4 B2+F#3+D#4"
ROOTS = "E2 E2 D2 E2 C2 A1 F2 B1"
TUNE = "B4 - - - C5 - E5 - D5 - - A4 B4 - - - G5 - - E5 C5 - E5 - F5 - - C5 D#5 - F#5 -"


def title() -> Array:
    song = music.Song(84, 8)
    song.play(music.pad, CHORDS, 4, 0.28, echo=0.7)
    song.play(music.bass, ROOTS, 4, 0.16, echo=0.3)
    song.play(music.pluck, "E4 B4 E5 B4 . B4 E5 .", 0.5, 0.09, pan=-0.4, echo=0.8)
    song.play(music.lead, TUNE, 1, 0.06, pan=0.25, echo=0.9)
    return song.mixed()


def battle() -> Array:
    song = music.Song(132, 16)
    gallop = " ".join(f"{root} . {root} {root} " * 4 for root in ROOTS.split())
    song.play(music.bass, gallop, 0.25, 0.24)
    song.play(music.pad, CHORDS, 4, 0.22, echo=0.5)
    song.play(music.kick, "x . x . x . x x", 0.5, 0.4)
    song.play(music.snare, ". x . x . x . x . x . x . x x x", 1, 0.13, echo=0.5, bars=range(4, 16))
    song.play(music.hat, ". x", 0.5, 0.07, pan=-0.3)
    song.play(music.bell, TUNE, 1, 0.1, pan=0.3, echo=0.6, bars=range(8))
    song.play(music.lead, TUNE, 1, 0.12, pan=-0.15, echo=0.6, bars=range(8, 16))
    return song.mixed()


def calm() -> Array:
    """In the battle's key and tempo, so that one can fade into the other."""
    song = music.Song(132, 8)
    song.play(music.pad, CHORDS, 4, 0.26, echo=0.7)
    song.play(music.bass, ROOTS, 4, 0.12, echo=0.3)
    song.play(music.pluck, "E4 . B4 . E5 . B4 G4", 1, 0.08, pan=-0.4, echo=0.8)
    song.play(music.hat, ". . . x", 1, 0.03, pan=0.3)
    return song.mixed() * 0.7


def peril() -> Array:
    """For a capital ship, a clock that is running out, or a hull that is nearly gone."""
    song = music.Song(132, 8)
    song.play(music.bass, " ".join(f"{root} " * 16 for root in ROOTS.split()), 0.25, 0.26)
    song.play(music.pad, CHORDS, 4, 0.2, echo=0.5)
    song.play(music.kick, "x . . x x . x .", 0.25, 0.42)
    song.play(music.snare, ". . x . . . x x", 0.5, 0.15, echo=0.5)
    song.play(music.hat, "x", 0.25, 0.05, pan=-0.3)
    song.play(music.lead, "E5 - F5 - E5 - B4 -", 1, 0.1, pan=0.2, echo=0.6)
    return song.mixed()


def generate(folder: Path) -> None:
    rng = np.random.default_rng(6)
    rush = held(darkening(hiss(rng, 0.9), 5000, 500), 0.04, 0.7)
    swell = held(filtered(tone(1.0, glide(1.0, 40, 90, 700), "saw") + hiss(rng, 1.0) * 0.4, high=2400), 0.8, 0.05)
    effects = {
        "pulse": mix(zap(0.15, 1700, 240), 0.3 * blast(rng, 0.08, 2)),
        "scatter": mix(blast(rng, 0.3, 1.8), 0.5 * zap(0.12, 900, 150, "square")),
        "lance": mix(zap(0.55, 4200, 110), 0.7 * blast(rng, 0.4, 1.2)),
        "plasma": mix(zap(0.35, 420, 60, "square"), 0.5 * blast(rng, 0.25, 0.7)),
        "launch": mix(rush, 0.6 * blast(rng, 0.2, 0.8)),
        "impact": struck(filtered(hiss(rng, 0.16), 600, 5000) + 0.5 * tone(0.16, 310, "triangle"), 0.035),
        "shield": struck(tone(0.3, glide(0.3, 520, 260)) * (1 + tone(0.3, 47)) + 0.3 * hiss(rng, 0.3), 0.07),
        "blast": blast(rng, 1.8, 0.85),
        "warp": mix(swell[-9000:], (0.25, blast(rng, 1.3, 0.55))),
        "select": chime(1320, 1760, step=0.04, decay=0.035),
        "switch": mix(struck(filtered(hiss(rng, 0.06), 800, 3000), 0.012), (0.06, 0.6 * zap(0.09, 300, 700))),
        "alarm": mix(*((0.16 * n, held(tone(0.1, 1040, "triangle"), 0.005, 0.02)) for n in range(2))),
        "cleared": chime(494, 659, 784, 988, step=0.11, decay=0.22),
        "engine": looped(filtered(hiss(rng, 1.7), 50, 420) * 3 + 0.3 * filtered(tone(1.7, 70, "saw"), high=500)),
    }
    for name, samples in effects.items():
        save_sound(folder / f"{name}.wav", samples)
    save_sound(folder / "title.ogg", title())
    save_sound(folder / "battle.ogg", battle())
    save_sound(folder / "calm.ogg", calm())
    save_sound(folder / "peril.ogg", peril())
