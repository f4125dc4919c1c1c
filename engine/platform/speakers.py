"""Plays a `Stream` through pyglet, with little delay, and outlasts any failure of the device.

Its buffers are kept short, and are topped up in each frame.
"""

import contextlib
import time
import warnings

import pyglet

from engine.audio.stream import RATE, Stream
from engine.platform.pyglet_patches import AudioOutput

pyglet.options.shadow_window = False
pyglet.options.debug_gl = False
from pyglet.media import Player, StreamingSource, get_audio_driver  # noqa: E402 - the options must come first
from pyglet.media.codecs import AudioData, AudioFormat  # noqa: E402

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

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> AudioData:
        self.last_read = time.perf_counter()
        data = self.stream.read(int(num_bytes) // 4).tobytes()
        return AudioData(data, len(data))


class Speakers:
    """Call `feed` in each frame. Between frames that are far apart, as in loading, pyglet's thread takes over."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._source = _Source(stream)
        self._player = Player()
        self._player.queue(self._source)
        self._output: AudioOutput | None = None
        self._lead = _LEAST_LEAD
        self._fed = time.perf_counter()
        self._next_try = 0.0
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
                with self._output.kept_from_its_thread(get_audio_driver()) as playing:
                    if playing:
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
        AudioOutput.detach(self._player)
        self._output = self._failure = None
        self._stream.drop_stopped()

    def _open(self) -> None:
        self._output = AudioOutput(self._player, most=_bytes(0.16), least=_bytes(0.03), work=self._work_between_frames)
        self._source.last_read = time.perf_counter()
        self._hold(self._lead)
        self._player.play()

    def _hold(self, seconds: float) -> None:
        if self._output:
            self._output.hold(_bytes(seconds), spare=_bytes(max(seconds - _LEAST_LEAD, 0.02)))

    def _fill(self, seconds: float) -> None:
        self._hold(seconds)
        if self._output:
            self._output.top_up()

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
