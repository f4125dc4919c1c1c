"""Effects, the opening music, and three loops in one key and tempo for a match."""

from pathlib import Path

import numpy as np

from engine import Array
from tools import music
from tools.synth import blast, chime, filtered, glide, held, hiss, looped, mix, reverb, save_sound, struck, tone, zap


def _opening() -> Array:
    song = music.Song(76, 8)
    song.play(music.pad, "D3+A3+F4 Bb2+F3+D4 G2+D3+Bb3 A2+E3+C#4", 8, 0.3, echo=0.5)
    song.play(music.bass, "D2 Bb1 G1 A1", 8, 0.16)
    song.play(music.pluck, "D4 A4 D5 A4 E5 A4 D5 A4", 0.5, 0.07, pan=-0.4, echo=0.7)
    song.play(
        music.bell, "A4 - - D5 F5 - E5 - D5 - - - . . F4 A4 Bb4 - - D5 G5 - F5 - E5 - - - C#5 - - .", 1, 0.16, echo=0.7
    )
    song.play(music.kick, "x . . x . . . .", 0.5, 0.3, echo=0.3)
    return song.mixed()


def _battle() -> Array:
    song = music.Song(138, 24)
    riff = "{0}2 {0}2 {0}3 {0}2 {0}2 {0}3 {0}2 {0}3 " * 2
    song.play(music.bass, "".join(riff.format(root) for root in ("D", "Eb", "D", "C")), 0.5, 0.3)
    song.play(music.pad, "D3+A3+F4 Eb3+Bb3+G4 D3+A3+F4 C3+G3+Eb4", 8, 0.17, echo=0.4)
    song.play(music.kick, "x . . . x . . . x . . x x . . .", 0.25, 0.55)
    song.play(music.snare, ". x", 1, 0.26, echo=0.2, bars=range(4, 24))
    song.play(music.hat, "x . x x", 0.25, 0.1, pan=0.4)
    song.play(music.pluck, "D4 G4 D5 G4 Bb4 D4 G4 D5", 0.25, 0.09, pan=-0.5, echo=0.4, bars=range(16, 24))
    tune = "D5 - - A4 D5 - F5 - Eb5 - - - Bb4 - G4 - A4 - D5 - F5 - A5 - G5 - - Eb5 C5 - - ."
    song.play(music.lead, tune, 1, 0.15, pan=0.15, echo=0.45, bars=range(8, 24))
    return song.mixed()


def _calm() -> Array:
    song = music.Song(138, 8)
    song.play(music.pad, "D3+A3+F4 Eb3+Bb3+G4 D3+A3+F4 C3+G3+Eb4", 8, 0.26, echo=0.5)
    song.play(music.bass, "D2 . . D2 . . . . Eb2 . . Eb2 . . . . D2 . . D2 . . . . C2 . . C2 . . . .", 1, 0.2)
    song.play(
        music.bell, "D5 - . A4 . . F5 . Eb5 - . Bb4 . . . . A4 - . D5 . . F5 . G5 - . Eb5 . . . .", 1, 0.1, echo=0.7
    )
    song.play(music.hat, ". x", 0.5, 0.05, pan=0.4)
    return song.mixed()


def _duel() -> Array:
    song = music.Song(138, 16)
    gallop = "{0}2 . {0}2 {0}2 {0}2 . {0}3 {0}2 " * 4
    song.play(music.bass, "".join(gallop.format(root) for root in ("D", "Bb", "C", "Eb")), 0.25, 0.3)
    song.play(music.pad, "D3+A3+D4+F4 Bb2+F3+D4 C3+G3+Eb4 Eb3+Bb3+G4", 8, 0.2, echo=0.4)
    song.play(music.kick, "x . . x x . . . x . . x x . x .", 0.25, 0.55)
    song.play(music.snare, ". . . . x . . . . . . . x . x x", 0.25, 0.26, echo=0.2)
    song.play(music.hat, "x", 0.25, 0.08, pan=0.4)
    tune = "A5 - G5 F5 G5 - D5 - F5 - Eb5 D5 Bb4 - D5 - Eb5 - G5 - C6 - Bb5 G5 Bb5 - - G5 Eb5 - - ."
    song.play(music.lead, tune, 1, 0.16, pan=0.15, echo=0.45, bars=range(8, 16))
    song.play(music.pluck, "D5 A4 F5 A4 G5 A4 F5 A4", 0.25, 0.1, pan=-0.5, echo=0.4)
    return song.mixed()


def generate(folder: Path) -> None:
    rng = np.random.default_rng(7)
    drone = tone(1.7, 60, "saw") * 0.4 + tone(1.7, 120) * 0.3 + filtered(hiss(rng, 1.7), 200, 1100)
    for name, samples in {
        "fire": mix(zap(0.3, 1500, 190), 0.5 * blast(rng, 0.18, 1.6)),
        "alien-fire": zap(0.35, 520, 1150, "square"),
        "strike": mix(blast(rng, 0.3, 1.8), 0.4 * struck(tone(0.3, 1320), 0.05)),
        "hurt": mix(blast(rng, 0.6, 0.8), 0.6 * zap(0.5, 240, 60, "square")),
        "blast": reverb(rng, blast(rng, 1.3, 0.8), 0.7),
        "bump": blast(rng, 0.3, 0.45),
        "warp": reverb(rng, held(tone(0.7, glide(0.7, 140, 500, 2200)) * tone(0.7, 31), 0.1, 0.3), 0.6),
        "cloak": held(tone(0.5, glide(0.5, 1300, 200), "triangle") * tone(0.5, 22), 0.03, 0.3),
        "hop": held(filtered(hiss(rng, 0.7), 300, 2200), 0.06, 0.5),
        "charge": chime(880, 1320, step=0.05, decay=0.06),
        "wave": reverb(rng, chime(147, 220, 294, step=0.16, decay=0.3), 0.6),
        "victory": chime(294, 370, 440, 587, 740, 880, step=0.13, decay=0.3),
        "engine": looped(filtered(drone, high=900)),
    }.items():
        save_sound(folder / f"{name}.wav", samples)
    for name, samples in {
        "lance": mix(zap(0.5, 3200, 90), 0.7 * blast(rng, 0.4, 1.2)),
        "launch": mix(held(filtered(hiss(rng, 0.6), 500, 4000), 0.02, 0.45), 0.5 * zap(0.3, 200, 700)),
        "wind-up": held(tone(1.0, glide(1.0, 180, 420, 1500), "triangle") * (1 + 0.5 * tone(1.0, 14)), 0.2, 0.05),
        "pick-up": chime(587, 880, 1175, step=0.06, decay=0.1),
    }.items():
        save_sound(folder / "tournament" / f"{name}.wav", samples)
    save_sound(folder / "calm.ogg", _calm(), peak=0.55)
    save_sound(folder / "duel.ogg", _duel())
    save_sound(folder / "opening.ogg", _opening())
    save_sound(folder / "battle.ogg", _battle())
