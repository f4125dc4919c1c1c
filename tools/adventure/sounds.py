"""The adventure's effects and its three loops."""

import numpy as np

from engine import Array
from tools import music
from tools.synth import blast, chime, darkening, filtered, glide, held, hiss, mix, reverb, struck, tone, zap


def _village() -> Array:
    song = music.Song(tempo=92, bars=8)
    song.play(music.pad, "D3+A3+F#4 G3+B3+D4 B2+F#3+D4 A2+E3+C#4", beats=8, gain=0.2, echo=0.3)
    song.play(
        music.pluck,
        "D4 A4 F#4 A4 " * 4 + "G3 D4 B4 D4 " * 4 + "B3 F#4 D4 F#4 " * 4 + "A3 E4 C#5 E4 " * 4,
        0.5,
        0.12,
        pan=-0.4,
    )
    tune = "F#5 - A5 B5 A5 - F#5 E5 D5 - - E5 G5 - F#5 - F#5 - D5 B4 D5 - E5 F#5 E5 - - C#5 A4 - . ."
    song.play(music.bell, tune, gain=0.22, pan=0.3, echo=0.4)
    return song.mixed()


def _vault() -> Array:
    song = music.Song(tempo=66, bars=4)
    song.play(music.pad, "D2+A2+F3 Bb1+F2+D3", beats=8, gain=0.3, echo=0.5)
    song.play(music.bell, "A4 . . F4 . E4 . . D4 . . . F4 . E4 .", gain=0.13, echo=0.8)
    return song.mixed()


def _battle() -> Array:
    song = music.Song(tempo=136, bars=8)
    song.play(music.kick, "x . . x x . x .", beats=0.5, gain=0.6)
    song.play(music.snare, ". x . x", gain=0.25, echo=0.2)
    song.play(music.bass, "D2 D2 D3 D2 " * 4 + "Bb1 Bb1 Bb2 Bb1 " * 2 + "C2 C2 C3 C2 " * 2, beats=0.5, gain=0.3)
    song.play(
        music.lead,
        "D4 - F4 A4 G4 - F4 E4 F4 - D4 Bb3 C4 - E4 - D5 - A4 F4 G4 - A4 C5 Bb4 - F4 D4 E4 - C#4 -",
        gain=0.15,
        echo=0.3,
    )
    return song.mixed()


def everything() -> dict[str, Array]:
    rng = np.random.default_rng(0)
    thud = struck(tone(0.2, glide(0.2, 260, 120, 80)) + filtered(hiss(rng, 0.2), high=2200), 0.05, 0.001)
    return {
        "swing": held(darkening(filtered(hiss(rng, 0.22), 400), 1200, 6000), 0.1, 0.12),
        "hit": thud,
        "hurt": mix(thud, zap(0.25, 420, 160, "triangle")),
        "vanish": zap(0.45, 700, 120, "square"),
        "coin": chime(1320, 1760, step=0.06, decay=0.08),
        "found": chime(587, 740, 880, 1175, step=0.11, decay=0.25),
        "drink": chime(392, 523, 659, step=0.07, decay=0.1),
        "gate": reverb(rng, held(filtered(hiss(rng, 1.4) * (1 + tone(1.4, 13, "square")), 60, 700), 0.1, 0.3), 1.2),
        "slam": reverb(rng, blast(rng, 1.1, 0.6), 1.2),
        "village": _village(),
        "vault": _vault(),
        "battle": _battle(),
    }
