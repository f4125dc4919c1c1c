"""Sounds as arrays of samples from -1 to 1: oscillators, envelopes, filters and echoes."""

from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy import signal

from engine import Array

RATE = 32_000


def times(seconds: float) -> Array:
    return np.arange(round(seconds * RATE)) / RATE


def glide(seconds: float, *values: float) -> Array:
    """Positive values, such as pitches, passed through at even steps."""
    return np.exp(np.interp(times(seconds), np.linspace(0, seconds, len(values)), np.log(values)))


def tone(seconds: float, hertz: Any, wave: str = "sine") -> Array:
    """A "sine", "triangle", "square" or "saw" wave. `hertz` is a number or a `glide`."""
    step = np.broadcast_to(hertz, len(times(seconds))) / RATE
    phase = np.cumsum(step)

    def saw(at: Array) -> Array:
        at = at % 1  # the corner is rounded over one sample each side, or high notes would alias
        after, before = np.maximum(1 - at / step, 0), np.maximum(1 - (1 - at) / step, 0)
        return 2 * at - 1 + after**2 - before**2

    if wave in ("saw", "square"):
        return saw(phase) if wave == "saw" else saw(phase) - saw(phase + 0.5)
    return {"sine": np.sin(2 * np.pi * phase), "triangle": 4 * np.abs((phase - 0.25) % 1 - 0.5) - 1}[wave]


def hiss(rng: np.random.Generator, seconds: float) -> Array:
    return rng.uniform(-1, 1, len(times(seconds)))


def struck(samples: Array, decay: float, attack: float = 0.004) -> Array:
    """Rises in `attack` seconds, falls to 37% in `decay`, and ends in silence."""
    t = np.arange(len(samples)) / RATE
    return samples * np.minimum(t / attack, 1) * np.exp(-t / decay) * np.minimum((t[-1] - t) / 0.02, 1)


def held(samples: Array, attack: float, release: float) -> Array:
    t = np.arange(len(samples)) / RATE
    return samples * np.minimum(t / attack, 1) * np.minimum((t[-1] - t) / release, 1)


def filtered(samples: Array, low: float = 0.0, high: float = 0.0) -> Array:
    """Only what lies above `low` and below `high` hertz."""
    for cutoff, kind in ((low, "highpass"), (high, "lowpass")):
        if cutoff:
            samples = signal.sosfilt(signal.butter(2, min(cutoff, RATE * 0.45), kind, fs=RATE, output="sos"), samples)
    return samples


def darkening(samples: Array, start: float, end: float) -> Array:
    """Through a low-pass filter whose cutoff glides."""
    place = np.linspace(0, 4, len(samples))
    bands = [filtered(samples, high=cutoff) for cutoff in np.geomspace(start, end, 5)]
    return np.sum([band * np.maximum(1 - np.abs(place - n), 0) for n, band in enumerate(bands)], axis=0)


def mix(*sounds: Array | tuple[float, Array]) -> Array:
    """The sum. A pair is a start in seconds and a sound."""
    timed = [(round(sound[0] * RATE), sound[1]) if isinstance(sound, tuple) else (0, sound) for sound in sounds]
    out = np.zeros(max(start + len(sound) for start, sound in timed))
    for start, sound in timed:
        out[start : start + len(sound)] += sound
    return out


def reverb(rng: np.random.Generator, samples: Array, seconds: float, wet: float = 0.25) -> Array:
    room = filtered(struck(hiss(rng, seconds), seconds / 5, 0.02), 150, 4500)
    return mix(samples, signal.fftconvolve(samples, room / np.linalg.norm(room)) * wet)


def looped(samples: Array, overlap: float = 0.2) -> Array:
    """Its end faded into its start, so that it repeats with no click."""
    count = round(overlap * RATE)
    out, turn = samples[:-count].copy(), np.linspace(0, np.pi / 2, count)
    out[:count] = out[:count] * np.sin(turn) + samples[-count:] * np.cos(turn)
    return out


def blast(rng: np.random.Generator, seconds: float, pitch: float = 1.0) -> Array:
    roar = struck(darkening(hiss(rng, seconds), 5000 * pitch, 120 * pitch), seconds / 3.5)
    thump = struck(tone(seconds, glide(seconds, 110 * pitch, 36 * pitch, 26 * pitch)), seconds / 5)
    return np.tanh(2.6 * roar + 1.3 * thump)


def zap(seconds: float, start: float, end: float, wave: str = "saw") -> Array:
    pitch = glide(seconds, start, (start * end * end) ** (1 / 3), end)
    return struck(filtered(tone(seconds, pitch, wave) + 0.6 * tone(seconds, pitch * 0.505), high=6000), seconds / 3)


def chime(*hertz: float, step: float = 0.08, decay: float = 0.18) -> Array:
    notes = [struck(tone(decay * 4, f) + 0.25 * tone(decay * 4, 2 * f, "triangle"), decay) for f in hertz]
    return mix(*((n * step, note) for n, note in enumerate(notes)))


def save_sound(path: Path, samples: Array, peak: float = 0.85) -> None:
    """As WAV or Ogg, by the path's ending."""
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = samples * peak / np.abs(samples).max()
    with soundfile.SoundFile(path, "w", RATE, samples.shape[1] if samples.ndim > 1 else 1) as file:
        for start in range(0, len(samples), RATE):  # the Vorbis encoder overflows its stack on one long write
            file.write(samples[start : start + RATE])
