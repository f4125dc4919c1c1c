"""What a player keeps. Each file says what it is, for which game and in which version, and is replaced atomically.

Files named *.json are text. All others are `MAGIC`, then MessagePack under zlib, whose checksum catches damage.
"""

import io
import itertools
import json
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs
from PIL.Image import Image

from engine.content.data import from_table
from engine.content.files import read_bytes, write_atomically
from engine.errors import EngineError

T = TypeVar("T")
MAGIC = b"Centari\n"
MAX_BYTES = 128 << 20  # also once it is unpacked


class Damaged(EngineError):
    """The file is not what it should be, as opposed to being unreadable, newer, or another game's."""


class _Envelope(msgspec.Struct):
    format: str
    version: int
    game: str
    data: Any


def _version(cls: type) -> int:
    return getattr(cls, "VERSION", 1)


def write_file(path: Path, game: str, value: Any, *, text: bool = False) -> None:
    envelope = _Envelope(type(value).__name__.lower(), _version(type(value)), game, value)
    if text:
        write_atomically(path, msgspec.json.format(msgspec.json.encode(envelope)) + b"\n")
    else:
        write_atomically(path, MAGIC + zlib.compress(msgspec.msgpack.encode(envelope)))


def _unpack(data: bytes) -> Any:
    if not data.startswith(MAGIC):
        raise ValueError("it was not written by Centari")
    inflater = zlib.decompressobj()
    packed = inflater.decompress(data[len(MAGIC) :], MAX_BYTES)
    if not inflater.eof:
        raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MB" if inflater.unconsumed_tail else "it is cut off")
    return msgspec.msgpack.decode(packed)


def read_file(path: Path, game: str, cls: type[T], *, text: bool = False) -> T:
    data, kind = read_bytes(path, MAX_BYTES), cls.__name__.lower()
    try:
        envelope = msgspec.convert(json.loads(data) if text else _unpack(data), _Envelope)
    except (ValueError, zlib.error, msgspec.MsgspecError, RecursionError) as error:
        raise Damaged(f"{path}: this {kind} file is damaged: {error}") from None
    if envelope.format != kind:
        raise EngineError(f"{path}: it is a {envelope.format!r} file, not a {kind!r} file")
    if envelope.game != game:
        raise EngineError(f"{path}: it belongs to the game {envelope.game!r}, not to {game!r}")
    if envelope.version > _version(cls):
        raise EngineError(
            f"{path}: a newer version of the game wrote it (format {envelope.version}); upgrade to open it"
        )
    try:
        return from_table(envelope.data, cls, "") if text else msgspec.convert(envelope.data, cls)
    except (ValueError, msgspec.MsgspecError) as error:
        raise Damaged(f"{path}: this {kind} file is damaged: {error}") from None


def user_folder(game: str) -> Path:
    return platformdirs.user_data_path("centari", appauthor=False) / game


def pictures_folder() -> Path:
    return platformdirs.user_pictures_path() / "Centari"


def save_picture(image: Image, path: Path) -> None:
    """Write a JPEG if the name asks for one, or else a PNG."""
    image.save(data := io.BytesIO(), "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG", quality=90)
    write_atomically(path, data.getvalue())


class Storage:
    """One game's files, each holding a dataclass. Problems go to `report` and never stop play.

    A class's `VERSION` (1 if it has none) is stored with it. With no folder, things are kept only in memory.
    """

    def __init__(self, game: str, folder: Path | None, report: Callable[[str], object]) -> None:
        self.game, self.folder, self.report = game, folder, report
        self._memory: dict[str, bytes] = {}

    def exists(self, name: str) -> bool:
        """Whether something is stored under this name."""
        return name in self._memory or bool(self.folder and os.path.exists(self.folder / name))  # noqa: PTH110

    def place(self, name: str) -> Path:
        """The file with this name, for a message."""
        return (self.folder or Path()) / name

    def read(self, name: str, cls: type[T]) -> T | None:
        """What is stored under the name, or None. A damaged file is set aside."""
        if name in self._memory:
            return msgspec.msgpack.decode(self._memory[name], type=cls)
        try:
            return self._read(name, cls)
        except EngineError as error:
            self.report(str(error))
            return None

    def write(self, name: str, value: object) -> bool:
        """Store it, and say whether that worked. A file that could not be read is never overwritten."""
        if self.folder is None:
            self._memory[name] = msgspec.msgpack.encode(value)
            return True
        try:
            self._read(name, type(value))
            write_file(self.folder / name, self.game, value, text=name.endswith(".json"))
        except EngineError as error:
            self.report(f"Not saved: {error}")
            return False
        return True

    def _read(self, name: str, cls: type[T]) -> T | None:
        try:
            if self.folder is None or not (path := self.folder / name).exists():
                return None
            try:
                return read_file(path, self.game, cls, text=name.endswith(".json"))
            except Damaged as error:
                names = (path.with_name(f"{path.name}.damaged-{n}") for n in itertools.count(1))
                aside = path.rename(next(free for free in names if not free.exists()))
                self.report(f"{error}; it was set aside as {aside.name}")
                return None
        except OSError as error:
            raise EngineError(f"{error.filename}: {error.strerror}") from None
