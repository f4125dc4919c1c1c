"""Finding and reading the files that a game names."""

import os
import shutil
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from engine.errors import EngineError, suggest

T = TypeVar("T")
StrPath = str | os.PathLike[str]

ASSETS = Path(__file__).resolve().parents[2] / "assets"
MAX_FILE_BYTES = 256 << 20
MAX_TEXT_BYTES = 4 << 20
_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))  # the folders of /dev/stdout and its like
_folders = [ASSETS]
_trackers: list[set[Path]] = []


def real(path: StrPath) -> Path:
    """The absolute path behind any links. Unlike `Path.resolve`, it does not raise for a loop of them."""
    return Path(os.path.realpath(path))


def add_asset_folder(folder: StrPath) -> None:
    """Look for relative names in `folder`, ahead of the folders added before it."""
    path = real(folder)
    if not path.is_dir():
        raise EngineError(f"{folder}: no such folder")
    _folders[:] = [path, *(other for other in _folders if other != path)]


def exists(name: str) -> bool:
    return any((folder / name).is_file() for folder in (*_folders, Path()))


def find(name: StrPath) -> Path:
    """The file that `name` means: in an asset folder, or else from the working directory."""
    places = [folder / name for folder in (*_folders, Path())]
    for path in places:
        if os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it answers for absurd names too
            return path
    if os.path.isdir(name):  # noqa: PTH112
        raise EngineError(f"{name}: it is a folder; give a file's name")
    near = [file for path in places if os.path.isdir(path.parent) for file in _listed(path.parent)]  # noqa: PTH112
    hint = suggest(Path(name).name, set(near) - {Path(name).name})
    raise EngineError(f"{name}: no such file" + (f"; {hint}" if hint.startswith("did") else ""))


def _listed(folder: Path) -> list[str]:
    try:
        return [entry.name for entry in folder.iterdir()]
    except OSError as error:
        raise EngineError(f"{folder}: {error.strerror}") from None


def beside(owner: Path, name: str) -> Path:
    """A file that `owner` refers to, within its folder. Slashes and letter case are as on Windows."""
    folded = unicodedata.normalize("NFC", name.strip().replace("\\", "/")).casefold()
    parts = [part for part in folded.split("/") if part not in ("", ".")]
    if ".." in parts or folded.startswith("/") or ":" in folded:
        parts = parts[-1:]  # a place on its author's machine: only the file's own name means anything here
    path = owner.parent
    for part in parts:
        entries = sorted(path.iterdir()) if path.is_dir() else []
        same = [entry for entry in entries if unicodedata.normalize("NFC", entry.name).casefold() == part]
        path = next((entry for entry in same if entry.name in name), same[0] if same else path / part)
    if not path.is_file():
        raise EngineError(f"{owner}: it refers to {name!r}, which is not in its folder")
    return path


@contextmanager
def tracking(opened: set[Path]) -> Iterator[None]:
    """Add to `opened` each file that is read inside the block."""
    _trackers.append(opened)
    try:
        yield
    finally:
        _trackers.pop()


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    for opened in _trackers[-1:]:
        opened.add(path)
    try:
        with path.open("rb") as file:  # a pipe has no size, so the reading is bounded too
            if path.stat().st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise EngineError(f"{path}: it is over the limit of {limit >> 20} MB")
    except OSError as error:
        raise EngineError(f"{path}: {error.strerror}") from None
    return data


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise EngineError(f"{path}: it is not UTF-8 text; save it as UTF-8") from None


def _is_stream(path: Path) -> bool:
    return path.exists() and (path.absolute().parent in _STREAMS or not path.is_file())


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


class Shelf(Generic[T]):
    """Things of one kind by name: built in, registered by the program, or loaded once from a file."""

    def __init__(self, what: str, load: Callable[[Path], T], built_in: dict[str, Callable[[], T]]) -> None:
        self.what, self.load, self.built_in = what, load, built_in
        self.items: dict[str, T] = {}
        self.paths: dict[str, Path] = {}
        self.sources: dict[str, set[Path]] = {}  # with the files that each refers to, such as textures
        self.version = 0  # rises when a name comes to mean something else

    def __call__(self, name: str) -> T:
        if name not in self.items:
            if name in self.built_in:
                self.items[name] = self.built_in[name]()
            elif Path(name).suffix:
                path = find(name)
                with tracking(opened := set[Path]()):
                    self.items[name] = self.load(path)
                self.paths[name], self.sources[name] = path, opened
            else:
                hint = suggest(name, {*self.built_in, *self.items} - self.paths.keys())
                raise EngineError(f"unknown {self.what} {name!r}: {hint}" + ", or give a file" * ("?" not in hint))
        return self.items[name]

    def put(self, name: str, item: T) -> str:
        self.version += name in self.items
        self.items[name] = item
        return name
