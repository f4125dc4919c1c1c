"""Crawl's sound effects and music."""

import numpy as np

from engine import Array
from tools import music
from tools.synth import blast, chime, darkening, filtered, glide, held, hiss, mix, reverb, struck, tone, zap


def effects() -> dict[str, Array]:
    rng = np.random.default_rng(3)

    def whoosh(seconds: float, start: float, end: float) -> Array:
        return held(darkening(filtered(hiss(rng, seconds), 300), start, end), seconds * 0.35, seconds * 0.6)

    def thud(pitch: float, seconds: float = 0.2) -> Array:
        body = tone(seconds, glide(seconds, pitch * 2, pitch, pitch * 0.7))
        return struck(body + filtered(hiss(rng, seconds), high=pitch * 14), seconds / 4, 0.001)

    def clang(pitch: float, seconds: float = 0.3) -> Array:
        return struck(
            np.sum([tone(seconds, pitch * part) for part in (1, 1.51, 2.76, 4.1)], axis=0) / 3, seconds / 4, 0.001
        )

    def growl(seconds: float, *pitches: float) -> Array:
        rasp = 1 + 0.6 * tone(seconds, 31)
        return held(filtered(tone(seconds, glide(seconds, *pitches), "saw") * rasp, 90, 1300), 0.03, seconds / 2)

    creak = held(filtered(tone(0.35, glide(0.35, 60, 95, 70, 130), "saw"), 500, 1900), 0.05, 0.1)
    dry = {
        "swing": whoosh(0.16, 5000, 700),
        "whirl": mix(whoosh(0.2, 900, 6000), (0.12, whoosh(0.28, 6000, 500))),
        "dash": whoosh(0.2, 700, 3000),
        "hit": mix(thud(130), 0.25 * clang(900, 0.12)),
        "hurt": mix(thud(80, 0.28), 0.6 * growl(0.2, 210, 140)),
        "miss": clang(1500, 0.16),
        "bow": mix(struck(tone(0.15, glide(0.15, 330, 190), "triangle"), 0.04), 0.6 * whoosh(0.15, 7000, 2000)),
        "bolt": zap(0.22, 1300, 320, "triangle"),
        "curse": zap(0.3, 240, 620, "square"),
        "blast": blast(rng, 0.8),
        "death": mix(growl(0.35, 190, 150, 55), (0.16, thud(70))),
        "notice": growl(0.22, 110, 190, 160),
        "door": mix(creak, (0.3, thud(70))),
        "locked": mix(clang(420, 0.12), (0.09, clang(380, 0.16))),
        "chest": mix(creak[:6000], (0.15, 0.6 * chime(784, 988, 1319, 1568, step=0.06))),
        "smash": mix(*((n * 0.035, clang(rng.uniform(900, 2400), 0.09)) for n in range(5)), thud(200, 0.1)),
        "coin": chime(1568, 2093, step=0.05, decay=0.07),
        "item": chime(659, 880, 1319, step=0.07, decay=0.12),
        "drink": mix(*((n * 0.08, struck(tone(0.1, glide(0.1, 250 + 70 * n, 520 + 90 * n)), 0.04)) for n in range(4))),
        "level": chime(523, 659, 784, 1047, 1319, 1568, step=0.08, decay=0.25),
        "stairs": mix(*((n * 0.13, thud(110 - 12 * n) * (1 - n / 6)) for n in range(5))),
        "trap": mix(clang(700, 0.14), whoosh(0.1, 8000, 3000)),
        "kindle": mix(whoosh(0.45, 400, 3500), (0.1, 0.5 * thud(60, 0.3))),
        "snuff": whoosh(0.5, 4000, 300),
    }
    return {name: reverb(rng, samples, 0.45, 0.22) for name, samples in dry.items()}


def title_music() -> Array:
    song = music.Song(76, 8)
    song.play(music.pad, "D3+A3+F4 Bb2+F3+D4 G2+D3+Bb3 A2+E3+C#4", 8, 0.3, echo=0.4)
    harp = "D4 A4 D5 F5 E5 D5 A4 F4 " * 2 + "Bb3 F4 Bb4 D5 F5 D5 Bb4 F4 " * 2
    song.play(
        music.pluck,
        harp + "G3 D4 G4 Bb4 D5 Bb4 G4 D4 " * 2 + "A3 E4 A4 C#5 E5 C#5 A4 E4 " * 2,
        0.5,
        0.14,
        pan=-0.3,
        echo=0.5,
    )
    tune = "A5 - - D6 - - E6 F6 F6 - - D6 - - . . G5 - Bb5 - D6 - E6 D6 C#6 - - A5 - - . ."
    song.play(music.bell, tune, 1, 0.16, pan=0.3, echo=0.6)
    song.play(music.kick, "x . . . . . . x", 0.5, 0.3, echo=0.3)
    return song.mixed()


def dungeon_music() -> Array:
    song = music.Song(96, 16)
    song.play(music.pad, "A2+E3+C4 A2+F3+C4 A2+D3+F3 G#2+E3+B3", 8, 0.26, echo=0.5)
    song.play(music.bass, "A1 . A1 . . A1 . G1 " * 6 + "E1 . E1 . . E1 . G#1 " * 2, 0.5, 0.2)
    song.play(music.kick, "x . . x . . x .", 0.5, 0.3, echo=0.25)
    song.play(music.hat, ". . x . . x . x", 0.5, 0.05, pan=0.4, echo=0.4, bars=range(4, 16))
    lute = "A3 E4 C4 E4 A4 E4 C4 E4 " * 2 + "A3 F4 C4 F4 A4 F4 C4 F4 " * 2 + "A3 F4 D4 F4 A4 F4 D4 F4 " * 2
    song.play(music.pluck, lute + "G#3 E4 B3 E4 G#4 E4 B3 E4 " * 2, 0.5, 0.09, pan=-0.35, echo=0.5)
    tune = "E5 - - A5 - B5 C6 - C6 - A5 F5 - - . . D5 - F5 A5 - G5 F5 - E5 - - B4 - - . ."
    song.play(music.bell, tune, 1, 0.12, pan=0.3, echo=0.7, bars=range(8, 16))
    return song.mixed()


def battle_music() -> Array:
    """The dungeon's chords and tempo, driven twice as hard."""
    song = music.Song(96, 8)
    song.play(music.pad, "A2+E3+C4 A2+F3+C4 A2+D3+F3 G#2+E3+B3", 8, 0.2, echo=0.4)
    roots = (
        "A1 A1 A2 A1 A1 A2 A1 G2 ",
        "F1 F1 F2 F1 F1 F2 F1 E2 ",
        "D2 D2 D3 D2 D2 D3 D2 C3 ",
        "E1 E1 E2 E1 E1 E2 E1 G#1 ",
    )
    song.play(music.bass, "".join(line * 4 for line in roots), 0.25, 0.24)
    song.play(music.kick, "x . . x . . x . x . . x . . x x", 0.25, 0.42, echo=0.15)
    song.play(music.snare, ". . . . x . . . . . . . x . . x", 0.25, 0.2, echo=0.3)
    song.play(music.hat, "x . x x", 0.25, 0.06, pan=0.4)
    chords = ("A4 E4 C5 E4 ", "A4 F4 C5 F4 ", "A4 F4 D5 F4 ", "G#4 E4 B4 E4 ")
    song.play(music.pluck, "".join(chord * 8 for chord in chords), 0.25, 0.07, pan=-0.35, echo=0.3)
    tune = "E4 - - A4 - B4 C5 - C5 - A4 F4 - - A4 C5 D5 - F5 D5 - C5 A4 - B4 - - G#4 - - E4 ."
    song.play(music.lead, tune, 1, 0.12, pan=0.25, echo=0.5)
    return song.mixed()


def wilds_music() -> Array:
    """For the living places under the throne: a walking tune in the Dorian mode."""
    song = music.Song(84, 8)
    song.play(music.pad, "E3+B3+G4 A2+E3+C#4 G2+D3+B3 D3+A3+F#4", 8, 0.22, echo=0.5)
    song.play(music.bass, "E2 . B1 . E2 . B1 . A1 . E2 . A1 . E2 . G1 . D2 . G1 . D2 . D2 . A1 . D2 . F#2 .", 1, 0.2)
    song.play(music.hat, ". x . . x . x .", 0.5, 0.04, pan=0.4, echo=0.4)
    tune = "E4 G4 B4 - A4 G4 F#4 G4 A4 - C#5 - E5 - C#5 A4 B4 - D5 B4 G4 - A4 B4 A4 F#4 D4 - F#4 - . ."
    song.play(music.pluck, tune, 1, 0.2, pan=-0.25, echo=0.6)
    return song.mixed()


def night_music() -> Array:
    """For the dead and the dark places: a drone, a heartbeat and a far bell."""
    song = music.Song(66, 8)
    song.play(music.pad, "C2+G2+Eb3 C2+Ab2+Eb3 C2+F2+Db3 B1+G2+D3", 8, 0.3, echo=0.6)
    song.play(music.kick, "x x . . . . . .", 0.25, 0.24, echo=0.3)
    tune = "G5 - - . . Ab5 G5 - Eb5 - - . . . C5 - Db5 - - F5 - - . . D5 - - B4 - - . ."
    song.play(music.bell, tune, 1, 0.11, pan=0.3, echo=0.8)
    return song.mixed()
