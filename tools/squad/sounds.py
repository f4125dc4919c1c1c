"""Guns, blasts, signals, and three pieces of music."""

from pathlib import Path

import numpy as np

from engine import Array
from tools import music
from tools.synth import blast, chime, filtered, glide, held, hiss, looped, mix, save_sound, struck, tone, zap

CHORDS = "D3+A3+F4 Bb2+F3+D4 F3+C4+A4 C3+G3+E4 D3+A3+F4 G2+D3+Bb3 Bb2+F3+D4 A2+E3+C#4"
ROOTS = "D2 Bb1 F2 C2 D2 G1 Bb1 A1"
TUNE = "D5 - - A4 Bb4 - F5 - C5 - - A4 G4 - E5 - F5 - E5 D5 Bb4 - D5 - F5 - - G5 E5 - - -"


def title() -> Array:
    song = music.Song(66, 8)
    song.play(music.pad, CHORDS, 4, 0.3, echo=0.6)
    song.play(music.pad, ROOTS, 4, 0.35)
    song.play(music.bell, TUNE, 1, 0.13, pan=0.2, echo=0.8)
    return song.mixed()


def calm() -> Array:
    """In the battle's key and tempo, so that one fades into the other."""
    song = music.Song(116, 16)
    song.play(music.pad, CHORDS, 4, 0.26, echo=0.6)
    song.play(music.bass, " ".join(f"{root} - - ." for root in ROOTS.split()), 1, 0.13)
    ripple = " ".join(f"{a} . {c} {b}" for a, b, c in (chord.split("+") for chord in CHORDS.split()))
    song.play(music.pluck, ripple, 1, 0.08, pan=-0.3, echo=0.7)
    song.play(music.bell, TUNE, 1, 0.09, pan=0.2, echo=0.8, bars=range(8, 16))
    return 0.7 * song.mixed()


def battle() -> Array:
    song = music.Song(116, 24)
    song.play(music.pad, CHORDS, 4, 0.24, echo=0.5)
    song.play(music.bass, " ".join(f"{root} . {root} {root} . {root} {root} ." for root in ROOTS.split()), 0.5, 0.24)
    ripple = " ".join(f"{a} {c} {b} {c} " * 2 for a, b, c in (chord.split("+") for chord in CHORDS.split()))
    song.play(music.pluck, ripple, 0.5, 0.11, pan=-0.3, echo=0.4)
    song.play(music.kick, "x . . x . . x . x . . x . . x x", 0.5, 0.42)
    song.play(music.hat, "x . x x", 0.25, 0.05, pan=0.3, bars=range(8, 24))
    song.play(music.snare, ". . x .", 1, 0.16, echo=0.5, bars=range(8, 24))
    song.play(music.lead, TUNE, 1, 0.11, pan=0.15, echo=0.6, bars=range(16, 24))
    return song.mixed()


def generate(folder: Path) -> None:
    rng = np.random.default_rng(9)
    rush = held(filtered(hiss(rng, 0.7), 400, 3000) + 0.5 * tone(0.7, glide(0.7, 90, 900), "saw"), 0.25, 0.4)
    effects = {
        "cannon": mix(zap(0.2, 1300, 130), 0.5 * blast(rng, 0.12, 1.6)),
        "gun": zap(0.16, 2000, 420, "square"),
        "hit": struck(filtered(hiss(rng, 0.14), 900, 6000) + 0.6 * tone(0.14, 620, "triangle"), 0.03),
        "hurt": mix(blast(rng, 0.3, 0.9), 0.4 * zap(0.25, 300, 90)),
        "blast": blast(rng, 1.4),
        "warp": mix(rush, (0.3, 0.8 * blast(rng, 0.7, 0.6))),
        "order": mix(0.25 * struck(filtered(hiss(rng, 0.08), 1200, 3500), 0.03), (0.04, chime(784, 1175, decay=0.07))),
        "kill": chime(1175, 1568, step=0.05, decay=0.08),
        "engine": looped(filtered(hiss(rng, 1.7), 40, 320) * 3 + 0.25 * filtered(tone(1.7, 60, "saw"), high=400)),
    }
    for name, samples in effects.items():
        save_sound(folder / f"{name}.wav", samples)
    save_sound(folder / "title.ogg", title())
    save_sound(folder / "calm.ogg", calm())
    save_sound(folder / "battle.ogg", battle())
