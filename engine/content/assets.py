"""Which file a name means for each game, and what has been loaded under each name."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from engine.content.files import StrPath, beside, real, tracking
from engine.errors import EngineError, suggest

T = TypeVar("T")

ASSETS = Path(__file__).resolve().parents[2] / "assets"  # the folder of the assets that come with Centari
_folders = [ASSETS]  # those that no app owns, latest first
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tga")


def _folder(folder: StrPath) -> Path:
    if not (path := real(folder)).is_dir():
        raise EngineError(f"{folder}: no such folder")
    return path


class Assets:
    """One app's asset folders. Within `with assets:`, a name is looked for in them, and then in the shared ones.

    `is_foreign(folder)` picks out the shared folders that are another game's, which this one does not see.
    """

    def __init__(self, folders: Iterable[StrPath] = (), is_foreign: Callable[[Path], bool] | None = None) -> None:
        self.folders, self.is_foreign = [_folder(folder) for folder in folders], is_foreign
        self.loaded: dict[str, dict[str, Any]] = {}  # by kind, then by name

    def __enter__(self) -> Self:
        _owners[0] = self
        _owners.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _owners.pop()

    def __reduce__(self) -> tuple[Any, ...]:
        return Assets, (self.folders, self.is_foreign)

    def __deepcopy__(self, _: object) -> Self:
        return self


_owners = [Assets()]  # the one that was last entered, which answers outside any block; then the open blocks


def _places() -> list[Path]:
    owner = _owners[-1]
    foreign = [folder for folder in _folders if folder != ASSETS and owner.is_foreign and owner.is_foreign(folder)]
    in_a_game = len(_owners) > 1
    shared = [folder for folder in _folders if not (in_a_game and folder in foreign)]
    return [*owner.folders, *shared, Path()]


def add_asset_folder(folder: StrPath) -> None:
    """Look for relative names in `folder`, ahead of the folders added before it.

    Called from a game's own methods, it is that game's alone. Otherwise it is shared, but one that holds a game's
    `NAME/controls.toml` is hidden from other games.
    """
    folders, path = _owners[-1].folders if len(_owners) > 1 else _folders, _folder(folder)
    folders[:] = [path, *(other for other in folders if other != path)]


def exists(name: str) -> bool:
    return any((folder / name).is_file() for folder in _places())


def find(name: StrPath) -> Path:
    """The file that `name` means: in an asset folder, or else from the working directory."""
    places = [folder / name for folder in _places()]
    for path in places:
        if os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it answers for absurd names too
            return path
    if os.path.isdir(name):  # noqa: PTH112
        raise EngineError(f"{name}: it is a folder; give a file's name")
    near = [file for path in places if os.path.isdir(path.parent) for file in _listed(path.parent)]  # noqa: PTH112
    hint = suggest(Path(name).name, set(near) - {Path(name).name})
    raise EngineError(f"{name}: no such file" + (f"; {hint}" if hint.startswith("did") else ""))


def art_of(model: Path, name: str) -> Path:
    """A file that a model refers to. With "..", it must be art, and stay in the asset folder that holds the model.

    A model that is in no asset folder may reach a picture in a folder beside its own.
    """
    parts = [part for part in name.strip().replace("\\", "/").split("/") if part not in ("", ".")]
    ups, suffix = next((n for n, part in enumerate(parts) if part != ".."), 0), Path(name).suffix.lower()
    folder = real(model.parent)
    if 0 < ups <= len(folder.parents) and ".." not in parts[ups:]:
        top = folder.parents[ups - 1]
        places = [real(place) for place in _places() if place.is_absolute() or not model.is_absolute()]
        if homes := [place for place in places if folder.is_relative_to(place)]:
            allowed = suffix in (*_PICTURES, ".mtl", ".bin") and any(map(top.is_relative_to, homes))
        else:
            allowed = suffix in _PICTURES and ups == 1 and len(parts) > 2
        if allowed:
            with suppress(EngineError):
                return beside(top / model.name, "/".join(parts[ups:]))
    return beside(model, name)


def _listed(folder: Path) -> list[str]:
    try:
        return [entry.name for entry in folder.iterdir()]
    except OSError as error:
        raise EngineError(f"{folder}: {error.strerror}") from None


def stamp_of(path: Path) -> tuple[int, int] | None:
    """What changes when the file does."""
    try:
        return (status := path.stat()).st_mtime_ns, status.st_size
    except OSError:  # editors may take a file away for a moment as they save it
        return None


@dataclass
class Loaded(Generic[T]):
    item: T
    path: Path
    sources: dict[Path, tuple[int, int] | None]  # its file and those that it refers to, with their stamps


class AssetCache(Generic[T]):
    """Things of one kind by name: built in, registered by the program, or loaded once from a file."""

    def __init__(self, what: str, load: Callable[[Path], T], built_in: dict[str, Callable[[], T]]) -> None:
        self.what, self.load, self.built_in = what, load, built_in
        self.registered: dict[str, T] = {}
        self.version = 0  # rises when a name comes to mean something else
        self._by_path: dict[Path, Loaded[T]] = {}  # so that two apps share what they both load

    @property
    def files(self) -> dict[str, Loaded[T]]:
        """What the present app has loaded, by name."""
        return _owners[-1].loaded.setdefault(self.what, {})

    @property
    def items(self) -> dict[str, T]:
        """All that the present app has met, by name."""
        return {name: loaded.item for name, loaded in self.files.items()} | self.registered

    def __call__(self, name: str) -> T:
        if name in self.registered:
            return self.registered[name]
        if name in self.built_in:
            return self.registered.setdefault(name, self.built_in[name]())
        if name not in (files := self.files):
            if not Path(name).suffix:
                hint = suggest(name, {*self.built_in, *self.registered})
                raise EngineError(f"unknown {self.what} {name!r}: {hint}" + ", or give a file" * ("?" not in hint))
            files[name] = self._from_file(find(name))
        return files[name].item

    def put(self, name: str, item: T) -> str:
        """Let the name stand for this, in every app."""
        self.version += name in self.registered or name in self.files
        self.registered[name] = item
        return name

    def reload(self, name: str) -> None:
        """Read a file again. If that fails, the name keeps what it had."""
        self.replace(name, self._from_file(self.files[name].path))

    def replace(self, name: str, loaded: Loaded[T]) -> None:
        """Let the name stand for this, in the present app."""
        self.files[name] = loaded
        self.version += 1

    def _from_file(self, path: Path) -> Loaded[T]:
        known = self._by_path.get(real(path))
        if known is None or any(stamp_of(source) != stamp for source, stamp in known.sources.items()):
            with tracking(opened := set[Path]()):
                item = self.load(path)
            sources = {source.absolute(): stamp_of(source) for source in opened}
            known = self._by_path[real(path)] = Loaded(item, path.absolute(), sources)
        return known
