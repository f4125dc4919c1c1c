"""What a player keeps: files that each hold a dataclass, and are replaced atomically. Those named *.json are text."""

import fnmatch
import io
import itertools
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from PIL.Image import Image

from engine.content.files import check_writable, read_bytes, write_atomically
from engine.errors import EngineError
from engine.runner.envelope import MAX_BYTES, Damaged, Envelopes

T = TypeVar("T")
_LOCK_SECONDS = 10


def user_folder(game: str) -> Path:
    """Where the files of the game with this name are kept for the present user."""
    import platformdirs

    return platformdirs.user_data_path("centari", appauthor=False) / game


def pictures_folder() -> Path:
    import platformdirs

    return platformdirs.user_pictures_path() / "Centari"


def save_picture(image: Image, path: Path) -> None:
    """Write a JPEG if the name asks for one, or else a PNG."""
    image.save(data := io.BytesIO(), "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG", quality=90)
    write_atomically(path, data.getvalue())


class Storage:
    """One game's files, each holding a dataclass. Problems go to `report` and never stop play.

    They hold whatever a snapshot can, and `@stored` migrates them. With no folder, they are kept only in memory.
    """

    def __init__(self, game: str, folder: Path | None, report: Callable[[str], object]) -> None:
        self.game = game
        self.folder = folder
        self.report = report
        self.envelopes = Envelopes(game)
        self._memory: dict[str, bytes] = {}
        self._refused: set[str] = set()

    def exists(self, name: str) -> bool:
        """Whether something is stored under this name."""
        return name in self._memory or bool(self.folder and os.path.exists(self.folder / name))  # noqa: PTH110

    def names(self, pattern: str) -> list[str]:
        """The names in use that fit a pattern such as "*.save", the last written first."""
        files = sorted(self.folder.glob(pattern), key=_written_at) if self.folder else []
        return [
            *fnmatch.filter(self._memory, pattern),
            *(file.relative_to(self.folder or "").as_posix() for file in files),
        ][::-1]

    def remove(self, name: str) -> None:
        """Delete what is stored under this name, with its fallback."""
        self._memory.pop(name, None)
        try:
            if self.folder:
                (self.folder / name).unlink(missing_ok=True)
                _previous(self.folder / name).unlink(missing_ok=True)
        except OSError as error:
            self.report(f"Not deleted: {error.filename}: {error.strerror}")

    def keep_refused(self, name: str) -> None:
        """The game could read this file but not use it. Before it is next written, a copy of it is set aside."""
        self._refused.add(name)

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
        return self._write(name, value, type(value), False)

    def update(self, name: str, cls: type[T], change: Callable[[T], object]) -> bool:
        """Read it, or make a new one, call `change` with it and store it, while other copies of the game wait.

        `change` may alter it in place, or return another.
        """
        return self._update(name, cls, change, False)

    def update_table(self, name: str, cls: type, change: Callable[[dict[str, Any]], object]) -> bool:
        """The same for its plain data, so that what this version does not understand is kept."""
        return self._update(name, cls, change, True)

    def _update(self, name: str, cls: type, change: Callable[[Any], object], as_table: bool) -> bool:
        try:
            with self._lock():
                if (value := self._read(name, cls, as_table)) is None:
                    value = {} if as_table else cls()
                changed = change(value)
                value = changed if type(changed) is cls else value
                return self._write(name, value, cls, as_table)
        except (EngineError, OSError) as error:  # a lock that stays taken is the second
            self.report(f"Not saved: {error}")
            return False

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        if not self.folder:
            return nullcontext()
        self.folder.mkdir(parents=True, exist_ok=True)  # early versions of filelock do not
        return FileLock(self.folder / ".lock", _LOCK_SECONDS)

    def _write(self, name: str, value: Any, cls: type, as_table: bool) -> bool:
        path, text = self.place(name), _is_text(name)
        try:
            earlier = self._read(name, cls, as_table or name.endswith(".save"))
            if as_table:
                data = self.envelopes.encode_table(path, value, cls, text=text)
            else:
                data = self.envelopes.encode(path, value, text=text)
            if self.folder is None:
                self._memory.pop(name, None)  # so that it is last, for `names`
                self._memory[name] = data
                return True
            if earlier is not None and name in self._refused:
                write_atomically(_unused(path, "refused"), read_bytes(path, MAX_BYTES))
                self._refused.discard(name)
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
        if not isinstance(cls, type):
            raise TypeError(f"give the class of what {name} holds, and not {cls!r}")
        decode: Any = self.envelopes.decode_table if as_table else self.envelopes.decode
        if name in self._memory:
            return decode(self.place(name), self._memory[name], cls, text=_is_text(name))
        try:
            if self.folder is None or not (path := self.folder / name).exists():
                return None
            try:
                return decode(path, read_bytes(path, MAX_BYTES), cls, text=_is_text(name))
            except Damaged as error:
                aside = path.rename(_unused(path, "damaged"))
                if has_fallback := _previous(path).exists():
                    _previous(path).rename(path)
                fallback = ", and the one before is used" if has_fallback else ""
                self.report(f"{error}; it was set aside as {aside.name}{fallback}")
                return self._read(name, cls, as_table)
        except OSError as error:
            raise EngineError(f"{error.filename}: {error.strerror}") from None


def _is_text(name: str) -> bool:
    return name.endswith(".json")


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:  # a broken link, or a file that another copy of the game has just deleted
        return 0.0


def _unused(path: Path, word: str) -> Path:
    names = (path.with_name(f"{path.name}.{word}-{n}") for n in itertools.count(1))
    return next(free for free in names if not free.exists())


def _previous(path: Path) -> Path:
    return path.with_name(f"{path.name}.previous")
