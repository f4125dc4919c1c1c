"""A player's own folder of catalogues, to lay over a game's."""

from collections.abc import Sequence
from pathlib import Path

from engine.content.assets import add_asset_folder
from engine.content.data import match_name
from engine.content.files import StrPath
from engine.errors import EngineError, suggest


def overrides(folder: StrPath, names: Sequence[str]) -> dict[str, Path]:
    """Which of these TOML files the folder holds, in any letter case. It becomes an asset folder, for their models.

    Any other TOML file in it is taken for a misspelling.
    """
    add_asset_folder(folder)
    files = sorted(path for path in Path(folder).resolve().iterdir() if not path.name.startswith("."))
    found = {}
    for path in files:
        if path.suffix.casefold() == ".toml":
            if (name := match_name(path.name, names)) is None:
                raise EngineError(f"{path}: the game has no such catalogue; {suggest(path.name.casefold(), names)}")
            found[name] = path
    if not found:
        raise EngineError(f"{folder}: it holds none of {', '.join(names)}")
    return found
