"""What a player keeps. Each file says what it is, for which game and in which version, and is replaced atomically.

Files named *.json are text. All others are `MAGIC`, then MessagePack under zlib, whose checksum catches damage.
"""

import fnmatch
import io
import itertools
import json
import os
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs
from filelock import FileLock
from PIL.Image import Image

from engine.content.data import from_table
from engine.content.files import check_writable, read_bytes, write_atomically
from engine.errors import EngineError

T = TypeVar("T")
MAGIC = b"Centari\n"
MAX_BYTES = 128 << 20  # also once it is unpacked
_LOCK_SECONDS = 10


class Damaged(EngineError):
    """The file is not what it should be, as opposed to being unreadable, newer, or another game's."""


class _Envelope(msgspec.Struct):
    format: str
    version: int
    game: str
    data: Any


def _version(cls: type) -> int:
    return getattr(cls, "VERSION", 1)


def _encode(path: Path, game: str, value: Any, cls: type, text: bool) -> bytes:
    """Only what can be read back."""
    envelope = _Envelope(cls.__name__.lower(), _version(cls), game, value)
    plain = msgspec.json.format(msgspec.json.encode(envelope)) + b"\n" if text else msgspec.msgpack.encode(envelope)
    if len(plain) > MAX_BYTES or len(data := plain if text else MAGIC + zlib.compress(plain)) > MAX_BYTES:
        raise EngineError(f"{path}: it would be {len(plain) >> 20} MB, and the most is {MAX_BYTES >> 20} MB")
    try:
        _decode(path, data, game, cls, text, isinstance(value, dict))
    except Damaged as error:
        raise EngineError(f"{path}: it could not be read back: {str(error).partition('damaged: ')[2]}") from None
    return data


def write_file(path: Path, game: str, value: Any, *, text: bool = False) -> None:
    write_atomically(path, _encode(path, game, value, type(value), text))


def _unpack(data: bytes) -> Any:
    if not data.startswith(MAGIC):
        raise ValueError("it was not written by Centari")
    inflater = zlib.decompressobj()
    packed = inflater.decompress(data[len(MAGIC) :], MAX_BYTES)
    if not inflater.eof:
        raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MB" if inflater.unconsumed_tail else "it is cut off")
    return msgspec.msgpack.decode(packed)


def read_file(path: Path, game: str, cls: type[T], *, text: bool = False) -> T:
    return _decode(path, read_bytes(path, MAX_BYTES), game, cls, text, False)


def _decode(path: Path, data: bytes, game: str, cls: type, text: bool, as_table: bool) -> Any:
    kind = cls.__name__.lower()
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
        if as_table:
            return msgspec.convert(envelope.data, dict[str, Any])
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

    def names(self, pattern: str) -> list[str]:
        """The names in use that fit a pattern such as "*.save", the last written first."""
        files = sorted(self.folder.glob(pattern), key=_written_at) if self.folder else []
        return [*fnmatch.filter(self._memory, pattern), *(file.name for file in files)][::-1]

    def remove(self, name: str) -> None:
        """Delete what is stored under this name, with its fallback."""
        self._memory.pop(name, None)
        try:
            for path in [self.folder / name, _previous(self.folder / name)] if self.folder else []:
                path.unlink(missing_ok=True)
        except OSError as error:
            self.report(f"Not deleted: {error.filename}: {error.strerror}")

    def place(self, name: str) -> Path:
        """The file with this name, for a message."""
        return (self.folder or Path()) / name

    def read(self, name: str, cls: type[T]) -> T | None:
        """What is stored under the name, or None. A damaged file is set aside, and any earlier one takes its place."""
        return self._read_or_report(name, cls, False)

    def read_table(self, name: str, cls: type) -> dict[str, Any]:
        """The same as plain data, unchecked, for keeping what is valid of a file that is partly wrong."""
        return self._read_or_report(name, cls, True) or {}

    def write(self, name: str, value: object) -> bool:
        """Store it, and say whether that worked. A file that could not be read is never overwritten."""
        return self._write(name, value, type(value))

    def update(self, name: str, cls: type[T], change: Callable[[T], object]) -> bool:
        """Read it, or make a new one, call `change` with it and store it, while other copies of the game wait."""
        return self._update(name, cls, change, False)

    def update_table(self, name: str, cls: type, change: Callable[[dict[str, Any]], object]) -> bool:
        """The same for its plain data, so that what this version does not understand is kept."""
        return self._update(name, cls, change, True)

    def _update(self, name: str, cls: type, change: Callable[[Any], object], as_table: bool) -> bool:
        try:
            with self._lock():
                value = self._read(name, cls, as_table) or ({} if as_table else cls())
                change(value)
                return self._write(name, value, cls)
        except (EngineError, OSError) as error:  # a lock that stays taken is the second
            self.report(f"Not saved: {error}")
            return False

    def _lock(self) -> AbstractContextManager[object]:
        if not self.folder:
            return nullcontext()
        self.folder.mkdir(parents=True, exist_ok=True)  # early versions of filelock do not
        return FileLock(self.folder / ".lock", _LOCK_SECONDS)

    def _write(self, name: str, value: object, cls: type) -> bool:
        if self.folder is None:
            data = msgspec.msgpack.encode(value)
            self._memory.pop(name, None)  # so that it is last, for `names`
            self._memory[name] = data
            return True
        path = self.folder / name
        try:
            earlier = self._read(name, cls, isinstance(value, dict))
            data = _encode(path, self.game, value, cls, name.endswith(".json"))
            if earlier is not None and name.endswith(".save"):
                check_writable(path)
                write_atomically(_previous(path), read_bytes(path, MAX_BYTES))
            write_atomically(path, data)
        except EngineError as error:
            self.report(f"Not saved: {error}")
            return False
        return True

    def _read_or_report(self, name: str, cls: type, as_table: bool) -> Any:
        try:
            return self._read(name, cls, as_table)
        except EngineError as error:
            self.report(str(error))
            return None

    def _read(self, name: str, cls: type, as_table: bool) -> Any:
        if name in self._memory:
            return msgspec.msgpack.decode(self._memory[name], type=dict if as_table else cls)
        try:
            if self.folder is None or not (path := self.folder / name).exists():
                return None
            try:
                return _decode(path, read_bytes(path, MAX_BYTES), self.game, cls, name.endswith(".json"), as_table)
            except Damaged as error:
                names = (path.with_name(f"{path.name}.damaged-{n}") for n in itertools.count(1))
                aside = path.rename(next(free for free in names if not free.exists()))
                if has_fallback := _previous(path).exists():
                    _previous(path).rename(path)
                self.report(
                    f"{error}; it was set aside as {aside.name}" + ", and the one before is used" * has_fallback
                )
                return self._read(name, cls, as_table)
        except OSError as error:
            raise EngineError(f"{error.filename}: {error.strerror}") from None


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:  # a broken link, or a file that another copy of the game has just deleted
        return 0.0


def _previous(path: Path) -> Path:
    return path.with_name(f"{path.name}.previous")
