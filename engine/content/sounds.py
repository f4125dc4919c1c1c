"""WAV and Ogg files as 16-bit samples."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.content.assets import AssetCache
from engine.content.files import read_bytes, reading
from engine.kernel import Array

MAX_SECONDS = 900


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Array  # (frames, 1 or 2)
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


def _is_cut_off(data: bytes) -> bool:
    if data[:4] == b"OggS":
        page = data[data.rfind(b"OggS\0") :]  # the last: 27 bytes of header, a table of lengths, then the body
        return len(page) < 27 or not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    return data[:4] == b"RIFF" and len(data) + 1 < int.from_bytes(data[4:8], "little") < 0x7FFF_0000


def load_sound(path: Path) -> Clip:
    import soundfile  # late, since it loads a native library that a silent run never needs

    data = read_bytes(path)
    with reading(path, "a sound"):
        if _is_cut_off(data):
            raise ValueError("it is cut off")  # libsndfile would play what there is and say nothing
        try:
            file = soundfile.SoundFile(io.BytesIO(data))
        except soundfile.LibsndfileError as error:
            raise ValueError(error.error_string) from None
        with file:
            if not 0 < file.frames <= MAX_SECONDS * min(file.samplerate, 96_000) or file.channels > 2:
                raise ValueError(f"it must be whole, mono or stereo, and from 0 to {MAX_SECONDS} seconds long")
            samples = np.clip(file.read(dtype="float32", always_2d=True), -1, 1)
            return Clip((samples * 32767).astype(np.int16), file.samplerate)


sounds = AssetCache("sound", load_sound, {})
