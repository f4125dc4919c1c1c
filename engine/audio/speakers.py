"""One playing sound, through pyglet."""

import math
from typing import Any

import numpy as np
import pyglet

from engine.content.sounds import Clip

pyglet.options.shadow_window = False
pyglet.options.debug_gl = False
from pyglet.media import Player, StreamingSource, get_audio_driver  # noqa: E402 - the options must come first
from pyglet.media.codecs import AudioData, AudioFormat  # noqa: E402


class _Source(StreamingSource):  # type: ignore[misc]
    """A clip's samples, once or without end. pyglet's own looping leaves a gap."""

    def __init__(self, clip: Clip, loop: bool, mono: bool) -> None:
        self.samples, self.loop, self.cursor = clip.samples, loop, 0
        if mono and clip.samples.shape[1] > 1:  # only a mono source can be placed
            self.samples = clip.samples.mean(axis=1, keepdims=True).astype(np.int16)
        self.audio_format = AudioFormat(self.samples.shape[1], 16, clip.rate)

    def is_precise(self) -> bool:
        return True

    def seek(self, timestamp: float) -> None:
        self.cursor = int(timestamp * self.audio_format.sample_rate)

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> Any:
        end = self.cursor + int(num_bytes) // self.audio_format.bytes_per_frame
        if not self.loop:
            end = min(end, len(self.samples))
        data = self.samples.take(np.arange(self.cursor, end), axis=0, mode="wrap").tobytes()
        self.cursor = end
        return AudioData(data, len(data)) if data else None


class Speaker:
    """Starts at the first `adjust`, so that it is never heard at the wrong volume."""

    def __init__(self, clip: Clip, loop: bool, placed: bool) -> None:
        self.player, self.started = Player(), False
        self.player.queue(_Source(clip, loop, placed))

    def adjust(self, gain: float, pan: float, pitch: float) -> None:
        self.player.volume, self.player.pitch = gain, pitch
        self.player.position = (pan, 0.0, -math.sqrt(max(1 - pan * pan, 0.0)))  # distance is already in the gain
        if not self.started:
            self.started = True
            self.player.play()

    def stop(self) -> None:
        self.player.pause()
        self.player.delete()


def driver_name() -> str:
    """What plays the sound, or "" if nothing can."""
    name = type(get_audio_driver()).__name__
    return "" if name in ("NoneType", "SilentDriver") else name.removesuffix("Driver")
