"""Which file a name means for each game, and what has been loaded under each name."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from engine.content.files import FilesRead, StrPath, beside, is_file, real, tracking
from engine.ecs.assets import Assets, asset_folder, current_assets, entered_assets
from engine.ecs.foreign import is_on_the_network
from engine.errors import EngineError, suggest

T = TypeVar("T")

ASSETS = Path(__file__).resolve().parents[2] / "assets"  # the folder of the assets that come with Centari
_shared = [ASSETS]  # the folders of the whole program, latest first
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tga")


def places() -> list[Path]:
    """The folders in which a name is looked for, in order."""
    return [*current_assets().folders, *_shared, Path()]


def add_asset_folder(folder: StrPath) -> None:
    """Look for relative names in `folder`, ahead of the folders added before it.

    Called from a game's own methods or systems, it is that game's alone. Otherwise it is the whole program's.
    """
    path, owner = asset_folder(folder), entered_assets()
    folders = owner.folders if owner else _shared
    folders[:] = [path, *(other for other in folders if other != path)]


def exists(name: str) -> bool:
    return any(is_file(folder / name) for folder in places())


def find(name: StrPath) -> Path:
    """The file that `name` means: in an asset folder, or else from the working directory."""
    paths = [folder / name for folder in places()]
    assets = current_assets()
    is_foreign = assets.foreign.includes(name)
    for path in paths:
        if (is_foreign and is_on_the_network(path)) or is_file(path):
            if is_foreign:
                assets.foreign.check(path, [*assets.folders, *_shared])
            else:
                assets.foreign.allow(path)
            return path
    if is_foreign and (Path(name).is_absolute() or ".." in Path(name).parts):
        raise EngineError(f"{name}: no such file")  # and no look at what else is there
    if os.path.isdir(name):  # noqa: PTH112
        raise EngineError(f"{name}: it is a folder; give a file's name")
    near = [file for path in paths if os.path.isdir(path.parent) for file in _listed(path.parent)]  # noqa: PTH112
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
        searched = [real(place) for place in places() if place.is_absolute() or not model.is_absolute()]
        if homes := [place for place in searched if folder.is_relative_to(place)]:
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

    of_kind: ClassVar[dict[str, "AssetCache[Any]"]] = {}  # each, by its `what`

    def __init__(self, what: str, load: Callable[..., T], built_in: dict[str, Callable[[], T]]) -> None:
        self.what = what
        self.of_kind[what] = self
        self.load = load
        self.built_in = built_in
        self.registered: dict[str, T] = {}
        self.version = 0  # rises when a name comes to mean something else
        self._by_path: dict[tuple[Path, str], Loaded[T]] = {}  # so that two apps share what they both load

    @property
    def files(self) -> dict[str, Loaded[T]]:
        """What has been loaded for the current assets, by name."""
        return current_assets().loaded.setdefault(self.what, {})

    @property
    def items(self) -> dict[str, T]:
        """All that has been met with the current assets, by name."""
        return {name: loaded.item for name, loaded in self.files.items()} | self.registered

    def __call__(self, name: str, assets: Assets | None = None) -> T:
        """What the name means to a world with these `assets`."""
        if name in self.registered:
            return self.registered[name]
        if name in self.built_in:
            return self.registered.setdefault(name, self.built_in[name]())
        assets = assets or current_assets()
        files: dict[str, Loaded[T]] = assets.loaded.setdefault(self.what, {})
        if name not in files:
            file, settings = self.split(name)
            if not Path(file).suffix:
                hint = suggest(name, {*self.built_in, *self.registered})
                advice = hint if "?" in hint else f"{hint}, or give a file"
                raise EngineError(f"unknown {self.what} {name!r}: {advice}")
            with assets:
                files[name] = self._from_file(find(file), settings)
        return files[name].item

    def has_read(self, path: Path) -> bool:
        """For any assets."""
        return (real(path), "") in self._by_path

    def split(self, name: str) -> tuple[str, str]:
        """The name of the file, and any settings with which it is to be loaded."""
        return name, ""

    def put(self, name: str, item: T) -> str:
        """Let the name stand for this, in every app."""
        self.version += name in self.registered or name in self.files
        self.registered[name] = item
        return name

    def reload(self, name: str) -> None:
        """Read a file again. If that fails, the name keeps what it had."""
        self.replace(name, self._from_file(self.files[name].path, self.split(name)[1]))

    def replace(self, name: str, loaded: Loaded[T]) -> None:
        """Let the name stand for this, for the current assets."""
        self.files[name] = loaded
        self.version += 1

    def forget(self, name: str, assets: Assets) -> None:
        """Let go of what a name stands for. It is read again if it is asked for."""
        if loaded := assets.loaded.get(self.what, {}).pop(name, None):
            self._by_path.pop((real(loaded.path), self.split(name)[1]), None)
            self.version += 1

    def _from_file(self, path: Path, settings: str) -> Loaded[T]:
        known = self._by_path.get((real(path), settings))
        if known is None or any(stamp_of(source) != stamp for source, stamp in known.sources.items()):
            with tracking(opened := FilesRead()):
                item = self.load(path, settings) if settings else self.load(path)
            sources = {source.absolute(): stamp_of(source) for source in opened}
            known = self._by_path[real(path), settings] = Loaded(item, path.absolute(), sources)
        return known
