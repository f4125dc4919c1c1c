"""Maps collected in order, under a title."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.content import StrPath, beside, find, from_table, read_data, write_atomically
from engine.errors import EngineError
from engine.kits.tiles.tiled import read_map
from engine.kits.tiles.tilemap import TileMap

VERSION = 1
MAX_MAPS = 100


@dataclass
class _Listing:
    maps: list[str]
    title: str = ""
    ending: str = ""
    version: int = VERSION


@dataclass
class Campaign:
    """`maps` are by the names of their files, which lie in the campaign's folder or under it."""

    title: str = ""
    ending: str = ""  # told to a player who finishes it
    maps: dict[str, TileMap] = field(default_factory=dict)

    def named(self, name: str) -> str | None:
        """The map that a link means: by its file's name, with or without the ending, in any letter case."""
        wanted = name.strip().casefold()
        return next((file for file in self.maps if wanted in (file.casefold(), Path(file).stem.casefold())), None)

    def after(self, name: str, link: str = "") -> str | None:
        """Where an exit from a map leads: to the map that it links to, or else to the next. None is the end."""
        files = [*self.maps, None]
        following = files[files.index(name) + 1] if name in files else files[0]  # a save can outlive its map
        return (self.named(link) if link.strip() else None) or following


def read_campaign(path: StrPath) -> Campaign:
    """A campaign's TOML file with all its maps; or one map's file, as a campaign of that map alone."""
    file = find(path)
    if file.suffix.lower() != ".toml":
        return Campaign(file.stem, maps={file.name: read_map(file)})
    table = read_data(file, dict[str, Any])
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise EngineError(f"{file}: a newer version of the game wrote it (format {version}); upgrade to open it")
    listing = from_table(table, _Listing, str(file))
    if not 1 <= len(listing.maps) <= MAX_MAPS:
        raise EngineError(f"{file}: maps: list from 1 to {MAX_MAPS} of them, not {len(listing.maps)}")
    files = [beside(file, name) for name in listing.maps]
    if twice := [found.name for found in files if files.count(found) > 1]:
        raise EngineError(f"{file}: maps: {twice[0]} is listed twice")
    maps = {found.relative_to(file.parent).as_posix(): read_map(found) for found in files}
    return Campaign(listing.title or file.stem, listing.ending, maps)


def write_campaign(campaign: Campaign, path: StrPath) -> None:
    """Save the list of maps, atomically. The maps themselves are for `write_map`."""
    listing = {"version": VERSION, "title": campaign.title, "ending": campaign.ending, "maps": list(campaign.maps)}
    lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in listing.items()]
    write_atomically(Path(path), "".join(lines).encode())
