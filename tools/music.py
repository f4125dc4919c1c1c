"""Looping stereo music from lines of notes and a few instruments."""

import functools
from collections.abc import Callable

import numpy as np

from engine import Array
from tools.synth import RATE, darkening, filtered, glide, held, hiss, reverb, struck, tone

Instrument = Callable[[float, float], Array]  # from hertz and seconds


def hertz(note: str) -> float:
    """Of a note such as "A4", "F#2" or "Bb3"."""
    semitone = "C D EF G A B".index(note[0]) + note.count("#") - note[1:].count("b") + 12 * int(note[-1])
    return 440 * 2 ** ((semitone - 57) / 12)


def pad(pitch: float, seconds: float) -> Array:
    voices = np.sum([tone(seconds + 0.8, pitch * detune, "saw") for detune in (0.995, 1.0, 1.006)], axis=0)
    return held(filtered(voices, high=600 + pitch * 1.5), min(seconds / 2, 0.7), 0.9) / 3


def bass(pitch: float, seconds: float) -> Array:
    return held(darkening(tone(seconds, pitch, "saw"), 1400, 220) * 0.7 + tone(seconds, pitch) * 0.6, 0.005, 0.04)


def pluck(pitch: float, seconds: float) -> Array:
    return struck(darkening(tone(seconds + 0.4, pitch, "saw"), 4500, 400), 0.2)


def bell(pitch: float, seconds: float) -> Array:
    length = seconds + 1.5
    return struck(tone(length, pitch), 0.6) + 0.3 * struck(tone(length, pitch * 3.01), 0.18)


def lead(pitch: float, seconds: float) -> Array:
    wobble = pitch * (1 + 0.004 * held(tone(seconds + 0.1, 5.5), 0.4, 0.01))
    voices = tone(seconds + 0.1, wobble, "square") * 0.5 + tone(seconds + 0.1, wobble * 1.004, "saw") * 0.5
    return held(filtered(voices, high=2600), 0.02, 0.12)


def kick(pitch: float, seconds: float) -> Array:
    return struck(tone(0.3, glide(0.3, 160, 55, 46, 42, 40)), 0.1, 0.001)


def snare(pitch: float, seconds: float) -> Array:
    return struck(filtered(hiss(np.random.default_rng(1), 0.25), 900, 8000) + 0.5 * tone(0.25, 185), 0.055, 0.001)


def hat(pitch: float, seconds: float) -> Array:
    return struck(filtered(hiss(np.random.default_rng(2), 0.1), 7000), 0.02, 0.001)


class Song:
    """A loop of bars with four beats each."""

    def __init__(self, tempo: float, bars: int) -> None:
        self.beat, self.bars = 60 / tempo, bars
        self.samples = np.zeros((round(self.beat * 4 * bars * RATE), 2))

    def play(
        self,
        instrument: Instrument,
        line: str,
        beats: float = 1.0,
        gain: float = 0.3,
        *,
        pan: float = 0.0,
        echo: float = 0.0,
        bars: range | None = None,
    ) -> None:
        """Repeat a line over some bars or all. Each word lasts `beats`.

        A word is a note, notes joined by "+", "x" for a drum, "." for a rest or "-" to hold the last.
        """
        words, span, sound = line.split(), bars or range(self.bars), functools.cache(instrument)
        dry = np.zeros(len(self.samples) + 8 * RATE)
        for n in range(round(len(span) * 4 / beats)):
            if (word := words[n % len(words)]) not in ".-":
                length = 1 + next(k for k, later in enumerate([*words[n % len(words) + 1 :], ""]) if later != "-")
                start = round((span.start * 4 + n * beats) * self.beat * RATE)
                for note in word.split("+"):
                    samples = sound(0.0 if note == "x" else hertz(note), length * beats * self.beat)
                    dry[start : start + len(samples)] += samples * gain
        for side in (0, 1):
            wet = reverb(np.random.default_rng(side), dry, 2.2, echo) if echo else dry
            tail = np.pad(wet, (0, -len(wet) % len(self.samples)))  # what rings past the end comes round to the start
            self.samples[:, side] += tail.reshape(-1, len(self.samples)).sum(axis=0) * (1 + pan * (2 * side - 1))

    def mixed(self) -> Array:
        return np.tanh(1.2 * self.samples / np.abs(self.samples).max())
