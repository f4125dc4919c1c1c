"""Reading and writing files, with mistakes told in one line."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import ParamSpec, TypeVar

from engine.errors import EngineError

StrPath = str | os.PathLike[str]  # a file's path, as text or as a Path

MAX_FILE_BYTES = 256 << 20
MAX_TEXT_BYTES = 4 << 20
_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))  # the folders of /dev/stdout and its like
P = ParamSpec("P")
T = TypeVar("T")

_tracker: ContextVar["FilesRead | None"] = ContextVar("tracker", default=None)  # the innermost


def real(path: StrPath) -> Path:
    """The absolute path behind any links. Unlike `Path.resolve`, it does not raise for a loop of them."""
    return Path(os.path.realpath(path))


def beside(owner: Path, name: str) -> Path:
    """A file that `owner` refers to, within its folder. Slashes and letter case are as on Windows."""
    folded = unicodedata.normalize("NFC", name.strip().replace("\\", "/")).casefold()
    parts = [part for part in folded.split("/") if part not in ("", ".")]
    if ".." in parts or folded.startswith("/") or ":" in folded:
        parts = parts[-1:]  # a place on its author's machine: only the file's own name means anything here
    path = owner.parent
    for part in parts:
        entries = sorted(path.iterdir()) if os.path.isdir(path) else []  # noqa: PTH112
        same = [entry for entry in entries if unicodedata.normalize("NFC", entry.name).casefold() == part]
        path = next((entry for entry in same if entry.name in name), same[0] if same else path / part)
    if not is_file(path):
        raise EngineError(f"{owner}: it refers to {name!r}, which is not in its folder")
    return path


class FilesRead(set[Path]):
    """For `tracking` to fill."""

    def __init__(self) -> None:
        self.only_shown: set[Path] = set()  # those of them on which the simulation does not depend


@contextmanager
def tracking(opened: FilesRead) -> Iterator[None]:
    """Add to `opened` each file that is read inside the block."""
    token = _tracker.set(opened)
    try:
        yield
    finally:
        _tracker.reset(token)


@contextmanager
def only_shown() -> Iterator[None]:
    """What is read inside the block is for the player's eyes, so it may differ between the peers of a match."""
    with tracking(inner := FilesRead()):
        yield
    if (outer := _tracker.get()) is not None:
        outer.update(inner)
        outer.only_shown |= inner


def cache_until_edited(read: Callable[P, T]) -> Callable[P, T]:
    """Wrap a function that reads data files, so that it gives its last result again while that still holds.

    It runs again if its arguments differ, or a file has changed that it read through the engine, as with `read_data` or
    `read_text`. If it read none in that way, it always runs. Its arguments must be hashable, and its result left alone.
    """
    last: dict[object, tuple[dict[Path, bytes], set[Path], T]] = {}

    def cached(*arguments: P.args, **keywords: P.kwargs) -> T:
        asked = arguments, tuple(keywords.items())
        if (found := last.get(asked)) is None or not found[0] or not _are_unchanged(found[0]):
            with tracking(opened := FilesRead()):
                result = read(*arguments, **keywords)
            last.clear()
            found = last[asked] = {path: read_bytes(path) for path in opened}, opened.only_shown, result
        if (outer := _tracker.get()) is not None:
            outer.only_shown |= found[1]
        return found[2]

    return cached


def _are_unchanged(files: dict[Path, bytes]) -> bool:
    try:
        return all(read_bytes(path) == content for path, content in files.items())
    except EngineError:
        return False


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    if (opened := _tracker.get()) is not None:
        opened.add(path)
    try:
        with path.open("rb") as file:  # a pipe has no size, so the reading is bounded too
            if path.stat().st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise EngineError(f"{path}: it is over the limit of {limit >> 20} MB")
    except OSError as error:
        raise EngineError(f"{path}: {error.strerror}") from None
    return data


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file's text, less any byte-order mark, with LF for a lone CR. One of over `limit` bytes is refused."""
    try:
        return re.sub(r"\r(?!\n)", "\n", read_bytes(path, limit).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise EngineError(f"{path}: it is not UTF-8 text; save it as UTF-8") from None


def _is_stream(path: Path) -> bool:
    return path.exists() and (path.absolute().parent in _STREAMS or not path.is_file())


def _remove_abandoned(folder: Path) -> None:
    """The scratch files of processes that were killed as they wrote."""
    for file in folder.glob(".*.tmp"):
        if (named := re.fullmatch(r"\..+\.(\d{1,9})\.tmp", file.name)) and not _is_running(int(named[1])):
            with suppress(OSError):
                file.unlink()


def _is_running(process: int) -> bool:
    if sys.platform == "win32":  # where a file that is still being written cannot be deleted anyway
        return process == os.getpid()
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


@contextmanager
def _scratch(path: Path) -> Iterator[Path | None]:
    """A file to fill and rename, beside the one that `path` leads to. A device or a pipe has none."""
    try:
        if path.is_dir():
            raise EngineError(f"{path}: it is a folder; give a file's name")
        if path.exists() and not os.access(path, os.W_OK):
            raise EngineError(f"{path}: cannot write it: it is read-only")
        if _is_stream(path):
            yield None
            return
        scratch = real(path).with_name(f".{path.name[:40]}.{os.getpid()}.tmp")
        scratch.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(scratch.parent)
        scratch.touch()
        try:
            yield scratch
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise EngineError(f"{path}: cannot write it: {error.strerror}") from None


def check_writable(path: Path) -> None:
    """Raise now what `write_atomically` would, as far as that can be known."""
    with _scratch(path):
        pass


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one whole.

    A link stays and its file is replaced. A device or a pipe is written to as it is.
    """
    with _scratch(path) as scratch:
        with scratch.open("wb") if scratch else path.open("ab") as file:
            file.write(data)
            file.flush()
            if scratch is None:
                return
            os.fsync(file.fileno())
        with suppress(OSError):  # there may be no old file, or no permissions on this kind of disk
            shutil.copymode(path, scratch)
        scratch.replace(real(path))


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, it answers for a name that is too long too."""
    return os.path.isfile(path)  # noqa: PTH113


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put `source`, if there is one, before the message of a mistake inside the block."""
    try:
        yield
    except EngineError as error:
        raise EngineError(f"{source}: {error}" if source else str(error)) from None


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turn whatever a damaged file makes a reader raise into one line that names the file."""
    try:
        yield
    except EngineError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError, RuntimeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise EngineError(f"{path}: cannot be read as {what}: {cause}") from None
