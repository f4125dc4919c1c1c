"""Maps collected in order, under a title."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.content import StrPath, beside, find, from_table, read_data
from engine.errors import EngineError
from engine.kits.tiles.tiled import read_map, read_map_among, text_of
from engine.kits.tiles.tilemap import TileMap, Tileset
from engine.kits.tiles.tmj import write_text

VERSION = 1
MAX_MAPS = 100
MAP_ENDINGS = (".tmj", ".tmx", ".json")


@dataclass
class _Listing:
    maps: list[str]
    title: str = ""
    ending: str = ""
    version: int = VERSION


def _bare(name: str) -> str:
    """A map's name without the ending of its format."""
    return name.rpartition(".")[0] if name.endswith(MAP_ENDINGS) else name


@dataclass
class Campaign:
    """`maps` are by the names of their files, which lie in the campaign's folder or under it."""

    title: str = ""
    ending: str = ""  # told to a player who finishes it
    maps: dict[str, TileMap] = field(default_factory=dict)

    def named(self, name: str) -> str | None:
        """The map that a link means: by its file's name, with any format's ending or none, in any letter case."""
        wanted = name.strip().casefold()
        exact = (file for file in self.maps if wanted in (file.casefold(), Path(file).stem.casefold()))
        alike = (file for file in self.maps if _bare(file.casefold()) == _bare(wanted))
        return next(exact, None) or next(alike, None)

    def after(self, name: str, link: str = "") -> str | None:
        """Where an exit from a map leads: to the map that it links to, or else to the next. None is the end."""
        files = [*self.maps, None]
        following = files[files.index(name) + 1] if name in files else files[0]  # a save can outlive its map
        return (self.named(link) if link.strip() else None) or following


def _read_listing(file: Path) -> _Listing:
    table = read_data(file, dict[str, Any])
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise EngineError(f"{file}: a newer version of the game wrote it (format {version}); upgrade to open it")
    return from_table(table, _Listing, str(file))


def _meant(file: Path, name: str) -> str:
    """The name of the map that a line of the list stands for, as its file spells it."""
    try:
        return beside(file, name).relative_to(file.parent).as_posix()
    except EngineError:
        return name


def read_campaign(path: StrPath, unread: dict[str, str] | None = None) -> Campaign:
    """A campaign's TOML file with all its maps; or one map's file, as a campaign of that map alone.

    Given `unread`, a listed map that cannot be read is entered there with the reason, and stands as one empty cell.
    """
    file = find(path)
    if file.suffix.lower() != ".toml":
        return Campaign(file.stem, maps={file.name: read_map(file)})
    listing = _read_listing(file)
    if not 1 <= len(listing.maps) <= MAX_MAPS:
        raise EngineError(f"{file}: maps: list from 1 to {MAX_MAPS} of them, not {len(listing.maps)}")
    campaign = Campaign(listing.title or file.stem, listing.ending)
    tilesets: dict[str, Tileset] = {}
    for written in listing.maps:
        if (name := _meant(file, written)) in campaign.maps:
            raise EngineError(f"{file}: maps: {name} is listed twice")
        try:
            campaign.maps[name] = read_map_among(find(beside(file, written)), tilesets)
        except EngineError as error:
            if unread is None:
                raise
            campaign.maps[name], unread[name] = TileMap(1, 1), str(error)
    return campaign


def write_campaign(campaign: Campaign, path: StrPath) -> None:
    """Save the list of maps, atomically. A campaign's file that is there keeps its comments and all that is the same.

    The maps themselves are for `write_map`.
    """
    import tomlkit  # late, since it is slow to load and only an editor writes

    from engine.kits.tiles.listing import relisted

    file, maps = Path(path).absolute(), list(campaign.maps)
    words = {"title": campaign.title, "ending": campaign.ending}
    try:
        old = _read_listing(file) if file.is_file() else None
    except EngineError:  # it is no campaign, so there is nothing in it to keep
        old = None
    if old is None:
        write_text(file, tomlkit.dumps({"version": VERSION, **words, "maps": maps}))
        return
    was = {"title": old.title or file.stem, "ending": old.ending}
    changes = {key: value for key, value in words.items() if value != was[key]}
    if (text := relisted(text_of(file), changes, maps, lambda name: _meant(file, name))) != text_of(file):
        write_text(file, text)
