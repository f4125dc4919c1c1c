"""Whose files a name means. Each world has `Assets`, and all that is done to a world goes by those."""

import os
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Self

from engine.ecs.foreign import ForeignNames
from engine.errors import EngineError


def asset_folder(folder: str | os.PathLike[str]) -> Path:
    if not (path := Path(os.path.realpath(folder))).is_dir():
        raise EngineError(f"{folder}: no such folder")
    return path


class Assets:
    """A world's own asset folders, and what has been loaded for it. The rounds of one game share theirs.

    A call that is given no world, such as `read_catalogue`, goes by the assets of the game or system that makes it.
    Elsewhere it goes by those of the newest app, unless it is within `with world.assets:`.
    """

    def __init__(self, folders: Iterable[str | os.PathLike[str]] = ()) -> None:
        if isinstance(folders, str | os.PathLike):
            raise EngineError(f"asset_folders is a list of folders: write [{os.fspath(folders)!r}]")
        self.folders = [asset_folder(folder) for folder in folders]
        self.loaded: dict[str, dict[str, Any]] = {}  # by kind, then by name
        self.foreign = ForeignNames()

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __reduce__(self) -> tuple[type, tuple[list[Path]]]:
        return Assets, (self.folders,)

    def __deepcopy__(self, _: object) -> Self:
        return self


_entered: ContextVar[tuple[Assets, ...]] = ContextVar("assets", default=())
_newest = Assets()


def entered_assets() -> Assets | None:
    """Those of the game or system whose code is running, if any is."""
    entered = _entered.get()
    return entered[-1] if entered else None


def current_assets() -> Assets:
    """Those for a call that is given no world."""
    return entered_assets() or _newest


def assets_of_new_app(folders: Iterable[str | os.PathLike[str]]) -> Assets:
    global _newest
    _newest = Assets(folders)
    return _newest
