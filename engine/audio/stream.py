"""Adds every playing sound into one stereo stream, so that all platforms sound alike."""

import math
import threading
import warnings

import numpy as np

from engine.content.sounds import Clip, Music
from engine.kernel import Array, kernel

RATE = 48_000  # frames a second
_GLIDE = 1 / (0.004 * RATE)  # a gain takes some milliseconds to change, or it would click
_RECOVERY = 1 / (0.2 * RATE)  # of the limiter
_SILENT = 1e-4
_SAME_LENGTH = 0.002  # seconds


@kernel
def _add(out: Array, samples: Array, place: float, step: float, loop: bool, mono: bool, gains: Array) -> float:
    """Resample on a Catmull-Rom curve. `gains` are left and right as they are, then as wanted. Returns the place."""
    count, last = len(samples), samples.shape[1] - 1
    left, right = gains[0], gains[1]
    for n in range(len(out)):
        if place >= count:
            if not loop:
                break
            place %= count
        whole = int(place)
        t, a, b = place - whole, 0.0, 0.0
        weights = t * ((2 - t) * t - 1), t * t * (3 * t - 5) + 2, t * ((4 - 3 * t) * t + 1), t * t * (t - 1)
        for k in range(4):
            at = whole + k - 1
            if not 0 <= at < count:
                if not loop:
                    continue
                at %= count
            a += samples[at, 0] * weights[k]
            b += samples[at, last] * weights[k]
        if mono:
            a = b = (a + b) / 2
        left += (gains[2] - left) * _GLIDE
        right += (gains[3] - right) * _GLIDE
        out[n, 0] += a * left / 2
        out[n, 1] += b * right / 2
        place += step
    gains[0], gains[1] = left, right
    return place


@kernel
def _limit(mixed: Array, gain: float, out: Array) -> float:
    """Turn the whole down while it is too loud for 16 bits, which sounds better than clipping."""
    for n in range(len(mixed)):
        gain = min(gain + (1 - gain) * _RECOVERY, 32767 / max(abs(mixed[n, 0]), abs(mixed[n, 1]), 1.0))
        out[n, 0], out[n, 1] = round(mixed[n, 0] * gain), round(mixed[n, 1] * gain)
    return gain


class Voice:
    """One playing clip. It starts at the first `adjust`, so that it is never heard at the wrong volume."""

    def __init__(self, clip: Clip | Music, loop: bool, placed: bool) -> None:
        self.clip = clip
        self.loop = loop
        self.mono = placed or clip.channels == 1
        self.place = 0.0  # in the clip's frames
        self.started = self.over = False
        self._gains = np.zeros(4)
        self._step = 1.0
        self._stopping = False

    def adjust(self, gain: float, pan: float, pitch: float) -> None:
        if not math.isfinite(gain + pan + pitch):
            gain = 0.0
            pan = 0.0
            pitch = 1.0
        gain, pan = min(max(gain, 0.0), 100.0), min(max(pan, -1.0), 1.0)
        self._gains[2:] = (gain * math.sqrt((1 - pan) / 2), gain * math.sqrt((1 + pan) / 2)) if self.mono else gain
        self._step = min(max(pitch, 0.01), 16.0) * self.clip.rate / RATE
        if not (self.started or self.loop):
            self._gains[:2] = self._gains[2:]  # a shot keeps its attack
        self.started = True

    def stop(self) -> None:
        self._gains[2:], self._stopping = 0.0, True
        self.over |= not self.started

    def add_to(self, out: Array) -> None:
        self._advance(out)
        self.over |= self._stopping and self._gains.max() < _SILENT

    def _advance(self, out: Array) -> None:
        assert isinstance(self.clip, Clip)
        self.place = _add(out, self.clip.samples, self.place, self._step, self.loop, self.mono, self._gains)
        self.over |= not self.loop and self.place >= len(self.clip.samples)


class MusicVoice(Voice):
    """A loop that is decoded as it plays."""

    def __init__(self, music: Music) -> None:
        super().__init__(music, True, False)
        self.leader: MusicVoice | None = None  # whose place it takes up when it starts
        self._reader = music.reader()

    def _advance(self, out: Array) -> None:
        first = int(self.place) - 1
        try:
            samples = self._reader.frames(first, first + int(len(out) * self._step) + 6)
        except (RuntimeError, ValueError) as error:
            warnings.warn(f"the music stops, since it is damaged: {error}", stacklevel=1)
            self.over = True
        else:
            self.place = first + _add(out, samples, self.place - first, self._step, False, self.mono, self._gains)


class Stream:
    """`open` is the `Mixer`'s way to start a sound, and `read` is the speakers' way to hear them, from any thread."""

    def __init__(self) -> None:
        self.voices: list[Voice] = []
        self._lock, self._gain = threading.Lock(), 1.0
        _add(np.zeros((0, 2)), np.zeros((1, 1), np.int16), 0.0, 1.0, False, False, np.zeros(4))  # compiled now
        self.read(0)

    def open(self, clip: Clip | Music, loop: bool, placed: bool) -> Voice:
        """Music takes up at the place of any that is playing and has the same length."""
        with self._lock:
            self.voices = [voice for voice in self.voices if not voice.over]
            voice = MusicVoice(clip) if isinstance(clip, Music) else Voice(clip, loop, placed)
            if isinstance(voice, MusicVoice):
                playing = [other for other in self.voices if isinstance(other, MusicVoice)]
                alike = [other for other in playing if abs(other.clip.seconds - clip.seconds) < _SAME_LENGTH]
                voice.leader = alike[-1] if alike else None
            self.voices.append(voice)
        return voice

    def read(self, frames: int) -> Array:
        """The next frames, left and right, in 16 bits."""
        mixed, out = np.zeros((frames, 2)), np.empty((frames, 2), np.int16)
        with self._lock:
            playing = [voice for voice in self.voices if voice.started and not voice.over]
            for voice in playing:
                if isinstance(voice, MusicVoice) and (leader := voice.leader):
                    voice.place = leader.place / leader.clip.rate % leader.clip.seconds * voice.clip.rate
                    voice.leader = None
            for voice in playing:
                voice.add_to(mixed)
            self._gain = _limit(mixed, self._gain, out)
        return out

    def drop_stopped(self) -> None:
        """Forget those that are dying away, when nothing is reading the stream to let them."""
        with self._lock:
            self.voices = [voice for voice in self.voices if not (voice.over or voice._stopping)]
