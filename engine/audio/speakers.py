"""Plays a `Stream` through pyglet, with little delay, and outlasts any failure of the device.

pyglet keeps most of a second in hand, which suits a song. So its buffers are set here, and topped up in each frame.
"""

import contextlib
import time
import warnings
from typing import Any

import pyglet

from engine.audio.stream import RATE, Stream

pyglet.options.shadow_window = False
pyglet.options.debug_gl = False
from pyglet.media import Player, StreamingSource, get_audio_driver  # noqa: E402 - the options must come first
from pyglet.media.codecs import AudioData, AudioFormat  # noqa: E402
from pyglet.media.drivers.base import AbstractAudioPlayer  # noqa: E402

_LEAST_LEAD, _MOST_LEAD = 0.06, 0.5  # seconds of sound that are mixed before they are heard
_RETRY = 2.0  # seconds before a device that has failed, or that takes nothing, is opened again


def _bytes(seconds: float) -> int:
    return 4 * round(seconds * RATE)


class _Source(StreamingSource):  # type: ignore[misc]
    def __init__(self, stream: Stream) -> None:
        self.stream, self.audio_format = stream, AudioFormat(2, 16, RATE)
        self.last_read = time.perf_counter()

    def is_precise(self) -> bool:
        return True

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> Any:
        self.last_read = time.perf_counter()
        data = self.stream.read(int(num_bytes) // 4).tobytes()
        return AudioData(data, len(data))


class Speakers:
    """Call `feed` in each frame. Between frames that are far apart, as in loading, pyglet's thread takes over."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._source, self._player = stream, _Source(stream), Player()
        self._player.queue(self._source)
        self._output: Any = None  # the driver's own player, while there is one
        self._lead, self._fed, self._next_try = _LEAST_LEAD, time.perf_counter(), 0.0
        self._failure: Exception | None = None  # one that came in pyglet's thread
        self._told = False

    def feed(self) -> None:
        now = time.perf_counter()
        frame, self._fed = now - self._fed, now
        self._lead = max(_LEAST_LEAD, min(2.5 * frame, _MOST_LEAD / 2), self._lead - frame / 20)
        try:
            if pyglet.compat_platform == "win32":
                pyglet.clock.tick()  # on which XAudio2 frees its voices, and follows the loss and return of a device
            if self._failure:
                raise self._failure
            if self._output is None and now >= self._next_try:
                self._open()
            elif self._output is not None:
                with (worker := get_audio_driver().worker)._operation_lock:
                    if self._output in worker.players:
                        self._fill(self._lead)
                if now - self._source.last_read > _RETRY:
                    raise OSError("the device takes no more")
        except Exception as error:  # each driver has its own kinds
            if not self._told:
                warnings.warn(f"the sound has failed, and will be tried again: {error}", stacklevel=1)
            self._told = True
            self.close()
            self._next_try = now + _RETRY
        if self._output is None:
            self._stream.drop_stopped()

    def close(self) -> None:
        """Until the next `feed`."""
        for step in (self._player.pause, self._player.delete):
            with contextlib.suppress(Exception):  # a device that has gone cannot be closed
                step()
        self._output = self._failure = self._player._audio_player = None
        self._stream.drop_stopped()

    def _open(self) -> None:
        usual = AbstractAudioPlayer.__init__

        def with_short_buffers(output: Any, *given: Any) -> None:
            """PulseAudio's and DirectSound's are fixed as they are made; PulseAudio takes half of each figure."""
            usual(output, *given)
            output._buffered_data_ideal_size, output._buffered_data_comfortable_limit = _bytes(0.16), _bytes(0.03)

        AbstractAudioPlayer.__init__ = with_short_buffers
        try:
            self._player._create_audio_player()
        finally:
            AbstractAudioPlayer.__init__ = usual
        output = self._output = self._player._audio_player
        output.get_audio_time_diff = lambda _: (0, False)  # or it would skip and pad, to keep time with a film
        self._work, output.work = output.work, self._work_between_frames
        self._source.last_read = time.perf_counter()
        self._hold(self._lead)
        self._player.play()

    def _hold(self, seconds: float) -> None:
        self._output._buffered_data_ideal_size = self._output._buffered_data_comfortable_limit = _bytes(seconds)
        if spare := getattr(self._output, "_audio_data_buffer", None):  # PulseAudio's, on top of what its server has
            spare._ideal_size = spare._comfortable_limit = _bytes(max(seconds - _LEAST_LEAD, 0.02))

    def _fill(self, seconds: float) -> None:
        self._hold(seconds)
        self._work()

    def _work_between_frames(self) -> None:
        """This thread gets few turns while the game is busy, so the longer it is needed, the more it mixes."""
        waited = time.perf_counter() - self._fed
        if waited > self._lead / 2.4 and not self._failure:
            try:
                self._fill(min(self._lead + 2 * waited, _MOST_LEAD))
            except Exception as error:  # or pyglet's only thread would end
                self._failure = error


def driver_name() -> str:
    """What plays the sound, or "" if nothing can."""
    name = type(get_audio_driver()).__name__
    return "" if name in ("NoneType", "SilentDriver") else name.removesuffix("Driver")
