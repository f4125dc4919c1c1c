"""WAV and Ogg files as 16-bit samples: a sound all at once, and music as it is played."""

import io
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from engine.content.assets import AssetCache
from engine.content.files import read_bytes, reading
from engine.kernel import Array

MAX_SECONDS = 900
_BLOCK = 4096  # frames of music that are decoded at a time


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Array  # (frames, 1 or 2)
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def channels(self) -> int:
        return self.samples.shape[1]


@dataclass(frozen=True, eq=False)
class Music:
    """A file's bytes, still compressed."""

    data: bytes = field(repr=False)
    frames: int
    channels: int
    rate: int

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    def reader(self) -> "MusicReader":
        return MusicReader(self)


class MusicReader:
    """Decodes music that is repeated without end. Only a block or two is held."""

    def __init__(self, music: Music) -> None:
        self._music, self._file = music, _opened(music.data)
        self._first, self._held = 0, np.zeros((0, music.channels), np.int16)

    def frames(self, start: int, end: int) -> Array:
        """Those from `start` to `end`. It is quickest if each call starts within the last one's."""
        if not self._first <= start <= self._first + len(self._held):
            self._first, self._held = start, self._held[:0]
            early = min(start % self._music.frames, _BLOCK)  # Ogg's first frames after a seek are not exact
            self._file.seek(start % self._music.frames - early)
            _read(self._file, early)
        parts = [self._held[start - self._first :]]
        while start + sum(map(len, parts)) < end:
            if not len(block := _read(self._file, _BLOCK)):
                self._file.seek(0)
                if not len(block := _read(self._file, _BLOCK)):
                    raise ValueError("it holds nothing")
            parts.append(block)
        self._first, self._held = start, np.concatenate(parts) if len(parts) > 1 else parts[0]
        return self._held[: end - start]


def _is_cut_off(data: bytes) -> bool:
    if data[:4] == b"OggS":
        page = data[data.rfind(b"OggS\0") :]  # the last: 27 bytes of header, a table of lengths, then the body
        return len(page) < 27 or not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    return data[:4] == b"RIFF" and len(data) + 1 < int.from_bytes(data[4:8], "little") < 0x7FFF_0000


def _opened(data: bytes) -> Any:
    import soundfile  # late, since it loads a native library that a silent run never needs

    if _is_cut_off(data):
        raise ValueError("it is cut off")  # libsndfile would play what there is and say nothing
    try:
        file = soundfile.SoundFile(io.BytesIO(data))
    except soundfile.LibsndfileError as error:
        raise ValueError(error.error_string) from None
    if not 0 < file.frames <= MAX_SECONDS * min(file.samplerate, 96_000) or file.channels > 2:
        raise ValueError(f"it must be whole, mono or stereo, and from 0 to {MAX_SECONDS} seconds long")
    return file


def _read(file: Any, frames: int = -1) -> Array:
    return (np.clip(np.nan_to_num(file.read(frames, "float32", always_2d=True)), -1, 1) * 32767).astype(np.int16)


def load_sound(path: Path) -> Clip:
    data = read_bytes(path)
    try:
        import soundfile  # noqa: F401
    except (OSError, ImportError) as error:  # a game's data names its sounds, and must still load
        warnings.warn(f"there will be no sound, since libsndfile cannot be loaded: {error}", stacklevel=1)
        return Clip(np.zeros((1, 1), np.int16), 48_000)
    with reading(path, "a sound"), _opened(data) as file:
        return Clip(_read(file), file.samplerate)


def load_music(path: Path) -> Music:
    data = read_bytes(path)
    with reading(path, "a sound"), _opened(data) as file:
        return Music(data, file.frames, file.channels, file.samplerate)


sounds = AssetCache("sound", load_sound, {})
music = AssetCache("music", load_music, {})
