"""Engines, tyres, crashes, signals and three tunes."""

from pathlib import Path

import numpy as np

from engine import Array
from tools import music
from tools.synth import RATE, blast, chime, filtered, glide, held, hiss, looped, mix, save_sound, struck, times, tone

Rng = np.random.Generator


def _engine(rng: Rng, firings: int, pipe: float) -> Array:
    """One second of exhaust pulses, each ringing the pipe. They are uneven in fours, which gives the burble."""
    samples = np.zeros(RATE)
    for n in range(firings):
        ring = tone(0.04, pipe) + 0.5 * tone(0.04, pipe * 2.7) + 0.5 * filtered(hiss(rng, 0.04), 300, 2400)
        pulse = struck(ring, 0.006, 0.0005) * (1.0, 0.7, 0.9, 0.55)[n % 4] * rng.uniform(0.9, 1.1)
        samples[(round(n * RATE / firings) + np.arange(len(pulse))) % RATE] += pulse
    driven = np.tanh(2.2 * samples + 0.5 * np.sin(np.pi * firings * times(1.0)))
    return filtered(np.tile(driven, 2), 35, 3200)[RATE:]  # the second time round, the filter has settled into the loop


def _patter(rng: Rng, seconds: float, each_second: int, low: float, high: float) -> Array:
    grains = hiss(rng, seconds) * (rng.random(len(times(seconds))) < each_second / RATE)
    return filtered(grains, low, high)


def _squeal(rng: Rng) -> Array:
    wobble = filtered(hiss(rng, 1.7), high=14)
    pitch = 930 * (1 + 0.035 * wobble / np.abs(wobble).max())
    return looped(tone(1.7, pitch) + 0.5 * tone(1.7, pitch * 1.51) + 1.2 * filtered(hiss(rng, 1.7), 700, 2600))


def _crash(rng: Rng) -> Array:
    panels = [struck(tone(0.5, pitch), rng.uniform(0.03, 0.1)) * 0.3 for pitch in (212, 347, 590, 871, 1420)]
    return mix(blast(rng, 0.45, 1.3), *panels, (0.05, 3 * struck(_patter(rng, 0.5, 300, 2500, 9000), 0.15)))


def _title() -> Array:
    song = music.Song(104, 16)
    song.play(music.pad, "D3+A3+C#4+F#4 B2+F#3+A3+D4 G2+D3+F#3+B3 A2+E3+A3+C#4", 4, 0.2, echo=0.4)
    song.play(
        music.bass, "D2 - . D2 . A1 D2 . B1 - . B1 . F#2 B1 . G1 - . G1 . D2 G1 . A1 - . A1 . E2 A1 C#2", 0.5, 0.3
    )
    arpeggio = "A4 D5 F#5 D5 A4 E5 F#5 D5 B4 D5 F#5 D5 B4 A5 F#5 D5 G4 B4 D5 B4 G4 F#5 D5 B4 A4 C#5 E5 C#5 A4 B4 C#5 E5"
    song.play(music.pluck, arpeggio, 0.5, 0.12, pan=0.35, echo=0.4)
    tune = "F#5 - - E5 D5 - A4 - B4 - - D5 F#5 - A5 - G5 - F#5 - D5 - B4 D5 E5 - - - - - . ."
    song.play(music.lead, tune, 0.5, 0.13, pan=-0.2, echo=0.5, bars=range(8, 16))
    song.play(music.kick, "x . . x x . . .", 0.5, 0.45, bars=range(4, 16))
    song.play(music.snare, ". x", 1, 0.2, echo=0.3, bars=range(4, 16))
    song.play(music.hat, ". x", 0.5, 0.09)
    return song.mixed()


def _race() -> Array:
    song = music.Song(132, 24)
    song.play(music.pad, "E3+G3+B3+D4 C3+G3+B3+E4 G2+D3+G3+B3 D3+F#3+A3+E4", 4, 0.15, echo=0.3)
    song.play(music.bass, " ".join(f"{n}1 {n}2 {n}1 {n}2 {n}1 {n}2 {n}2 {n}1" for n in "ECGD"), 0.5, 0.3)
    runs = ["E4 B4 E5 G5", "E4 G4 C5 E5", "D4 G4 B4 D5", "D4 A4 D5 F#5"]
    song.play(
        music.pluck, " ".join(run for run in runs for _ in range(4)), 0.25, 0.08, pan=0.4, echo=0.3, bars=range(4, 20)
    )
    tune = "B4 - E5 - G5 - F#5 E5 G5 - - E5 C5 - . . B4 - D5 - G5 - A5 B5 A5 - - F#5 D5 - . ."
    song.play(music.lead, tune, 0.5, 0.12, pan=-0.25, echo=0.4, bars=range(12, 20))
    song.play(music.bell, "B5 G5 E5 G5 D5 B5 A5 F#5", 2, 0.08, echo=0.5, bars=range(20, 24))
    song.play(music.kick, "x", 1, 0.5, bars=range(20))
    song.play(music.snare, ". x", 1, 0.22, echo=0.2)
    song.play(music.hat, ". . x x", 0.25, 0.08)
    return song.mixed()


def _cruise() -> Array:
    """The race's key, tempo and chords, for an empty road."""
    song = music.Song(132, 16)
    song.play(music.pad, "E3+G3+B3+D4 C3+G3+B3+E4 G2+D3+G3+B3 D3+F#3+A3+E4", 4, 0.2, echo=0.4)
    song.play(music.bass, " ".join(f"{n}2 - - {n}1 - - {n}2 ." for n in "ECGD"), 0.5, 0.24)
    song.play(
        music.pluck,
        "B4 . E5 G5 . E5 . . G4 . C5 E5 . C5 . . G4 . B4 D5 . G5 . . A4 . D5 F#5 . E5 . .",
        0.5,
        0.1,
        pan=0.3,
        echo=0.5,
    )
    song.play(music.bell, "G5 - B5 - E5 - - - D5 - G5 - F#5 - - -", 1, 0.08, pan=-0.3, echo=0.5, bars=range(8, 16))
    song.play(music.kick, "x . . x . . . .", 0.5, 0.3)
    song.play(music.hat, ". x", 0.5, 0.06)
    return song.mixed() * 0.8


def generate(folder: Path) -> None:
    rng = np.random.default_rng(10)
    effects = {
        "four": _engine(rng, 96, 190),
        "six": _engine(rng, 132, 260),
        "gravel": looped(5 * _patter(rng, 1.7, 900, 500, 5000) + filtered(hiss(rng, 1.7), 90, 700)),
        "squeal": _squeal(rng),
        "rain": looped(2 * _patter(rng, 3.2, 260, 1500, 7000) + 0.3 * filtered(hiss(rng, 3.2), 600, 6000)),
        "wind": looped(filtered(hiss(rng, 3.2), 120, 480)),
        "crash": _crash(rng),
        "thud": mix(struck(tone(0.3, glide(0.3, 95, 42)), 0.08), 3 * struck(_patter(rng, 0.3, 1500, 300, 3000), 0.08)),
        "pop": mix(blast(rng, 0.09, 1.6), (0.06, 0.6 * blast(rng, 0.08, 1.2))),
        "count": held(tone(0.2, 587, "triangle"), 0.004, 0.05),
        "go": held(tone(0.6, 1175, "triangle") + 0.5 * tone(0.6, 587), 0.004, 0.3),
        "checkpoint": chime(880, 1319, step=0.06, decay=0.11),
        "lap": chime(659, 880, 1109, 1319, step=0.07),
        "finish": chime(587, 740, 880, 1175, 880, 1175, 1480, step=0.11, decay=0.3),
        "rescue": held(tone(0.3, glide(0.3, 260, 900), "triangle"), 0.03, 0.15),
        "knock": mix(
            struck(tone(0.25, glide(0.25, 260, 150)), 0.04), 2 * struck(_patter(rng, 0.25, 2500, 400, 3500), 0.03)
        ),
    }
    for name, samples in effects.items():
        save_sound(folder / f"{name}.wav", samples)
    save_sound(folder / "title.ogg", _title())
    save_sound(folder / "race.ogg", _race())
    save_sound(folder / "cruise.ogg", _cruise())
