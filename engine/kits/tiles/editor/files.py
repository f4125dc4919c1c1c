"""A campaign's files: which of them the work in hand would change, and which were changed by something else."""

import hashlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.content import write_atomically
from engine.errors import EngineError
from engine.kits.tiles.campaign import Campaign, read_campaign, write_campaign
from engine.kits.tiles.tiled import read_map, text_of
from engine.kits.tiles.tilemap import TileMap
from engine.kits.tiles.tmj import write_map

Maps = dict[str, TileMap]


@dataclass
class Work:
    """The campaign at one step of its editing. Steps share the maps that are the same in them."""

    campaign: Campaign
    name: str  # of the map in hand
    dropped: dict[str, TileMap] = field(default_factory=dict)  # off the list, but still saved with the rest
    origin: str = ""  # the digest of the campaign's file, when this work began from it

    @property
    def maps(self) -> dict[str, TileMap]:
        return self.campaign.maps | self.dropped

    def with_maps(self, change: Callable[[Maps], Maps]) -> "Work":
        """A copy with the same change made to the listed maps and to the dropped ones."""
        campaign = replace(self.campaign, maps=change(self.campaign.maps))
        return replace(self, campaign=campaign, dropped=change(self.dropped))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _origin(tilemap: TileMap) -> str:
    return _digest(tilemap.original.text) if tilemap.original else ""


def _listing(campaign: Campaign) -> tuple[str, str, list[str]]:
    return campaign.title, campaign.ending, list(campaign.maps)


class Files:
    """`path` is a campaign's `.toml` file or one map's. Files go by their names from its folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.known: dict[str, str] = {}  # the digest of each, as it was last read or written here
        self.written: set[str] = set()  # those of which that was a writing
        self._maps: dict[str, TileMap] = {}  # what they hold
        self._listing = _listing(Campaign(path.stem))
        self._twins: dict[str, str] = {}  # for each .tmx that was changed, the .tmj that took its place

    @property
    def is_listed(self) -> bool:
        return self.path.suffix.lower() == ".toml"

    def read(self) -> Work:
        """The work as the files have it."""
        origin, campaign = self._on_disk(self.path.name), read_campaign(self.path.absolute())
        self._listing = _listing(campaign)
        self._note(self.path.name, origin)
        for name, tilemap in campaign.maps.items():
            if self.known.get(name) != _origin(tilemap) or name not in self._maps:
                self._note(name, _origin(tilemap))
                self._maps[name] = tilemap
        maps = {name: self._maps[name] for name in campaign.maps}
        return Work(replace(campaign, maps=maps), next(iter(maps)), origin=origin)

    def read_map(self, name: str) -> TileMap:
        self._maps[name] = tilemap = read_map((self.path.parent / name).absolute())
        self._note(name, _origin(tilemap))
        return tilemap

    def unsaved(self, work: Work) -> list[str]:
        """The files that do not hold what the work does."""
        names = [name for name, tilemap in work.maps.items() if tilemap is not self._maps.get(name)]
        if _listing(work.campaign) != self._listing and self.path.name not in names:
            names.append(self.path.name)
        return names

    def stamps(self, work: Work) -> list[tuple[int, int] | None]:
        """Something quick to get that changes when any of the files does."""

        def stamp(name: str) -> tuple[int, int] | None:
            try:
                found = (self.path.parent / name).stat()
            except OSError:
                return None
            return found.st_mtime_ns, found.st_size

        return [stamp(name) for name in (self.path.name, *work.maps)]

    def changed_outside(self, work: Work) -> list[str]:
        """The files that something else has written since they were last read or written here."""
        names = dict.fromkeys((self.path.name, *work.maps))
        return [name for name in names if self._on_disk(name) not in ("", self.known.get(name))]

    def conflicts(self, work: Work) -> list[str]:
        """The files in which saving would undo somebody else's change."""
        origins = {self.path.name: work.origin} | {name: _origin(tilemap) for name, tilemap in work.maps.items()}
        stale = [name for name in origins if name not in self.written and self.known.get(name, "") != origins[name]]
        return [name for name in self.unsaved(work) if name in stale or name in self.changed_outside(work)]

    def taken_in(self, work: Work, names: list[str]) -> Work:
        """The work, with these files as they are now. What was changed in any other stays."""
        own = {name: work.maps[name] for name in self.unsaved(work) if name in work.maps and name not in names}
        if self.is_listed and self.path.name in names:
            known, written = dict(self.known), set(self.written)
            fresh = self.read()
            self.known |= {name: known[name] for name in own if name in known}  # so that a conflict there is still seen
            self.written |= written & own.keys()
            maps = {name: own.pop(name, tilemap) for name, tilemap in fresh.campaign.maps.items()}
            name = work.name if work.name in maps else fresh.name
            return Work(replace(fresh.campaign, maps=maps), name, own, fresh.origin)
        return _with_maps(work, {name: self.read_map(name) for name in names if name in work.maps})

    def set_aside(self, name: str) -> Path:
        """Copy a file to a name that is free, and return that."""
        file = self.path.parent / name
        copies = (file.with_name(f"{file.name}.outside-{n}") for n in itertools.count(1))
        copy = next(copy for copy in copies if not copy.exists())
        try:
            write_atomically(copy, file.read_bytes())
        except OSError as error:
            raise EngineError(f"{file}: {error.strerror}") from None
        return copy

    def write(self, work: Work) -> Work:
        """Write the maps that have changed, then their list. A changed `.tmx` is left alone, and gets a `.tmj` twin."""
        while names := [name for name in self._due(work) if name.lower().endswith(".tmx")]:
            if names[0] not in self._twins or self._twins[names[0]] in work.maps:
                self._twins[names[0]] = self.free_name(work, names[0][:-4])
            work = _renamed(work, names[0], self._twins[names[0]])
        for name in self._due(work):
            write_map(work.maps[name], self.path.parent / name)
            self._maps[name] = work.maps[name]
            self._note(name, self._on_disk(name), written=True)
        title, ending, names = listing = _listing(work.campaign)
        if not self.is_listed and len(names) == 1 and (title, ending) == self._listing[:2]:
            self.path = self.path.with_name(names[0])
        elif listing != self._listing or not self.path.exists():
            path = self.path if self.is_listed else self.path.with_name(self.free_name(work, self.path.stem, ".toml"))
            write_campaign(work.campaign, path)
            self.path = path
            self._note(path.name, self._on_disk(path.name), written=True)
        self._listing = listing
        return work

    def free_name(self, work: Work, stem: str, ending: str = ".tmj") -> str:
        names = (f"{stem}{n if n > 1 or stem == 'map' else ''}{ending}" for n in itertools.count(1))
        return next(name for name in names if name not in work.maps and not (self.path.parent / name).exists())

    def unlisted(self, work: Work) -> list[str]:
        """The maps that could be put on the list: those that were dropped, and others in the campaign's folders."""
        folders = {(self.path.parent / name).parent for name in (self.path.name, *work.maps, *self._maps)}
        files = (file for folder in folders for file in folder.glob("*.[tT][mM][jJxX]"))
        names = {*work.dropped, *(file.relative_to(self.path.parent).as_posix() for file in files)}
        return sorted(name for name in names if name in work.dropped or not work.campaign.named(name))

    def _due(self, work: Work) -> list[str]:
        """The maps to write: those that have changed, and those on the list whose files have gone."""
        changed = {name for name, tilemap in work.maps.items() if tilemap is not self._maps.get(name)}
        gone = {name for name in work.campaign.maps if not (self.path.parent / name).exists()}
        return [name for name in work.maps if name in changed | gone]

    def _on_disk(self, name: str) -> str:
        """The digest of a file, or "" if there is none."""
        file = self.path.parent / name
        try:
            return _digest(text_of(file)) if file.exists() else ""
        except EngineError as error:  # what cannot be read is not what was read before
            return _digest(str(error))

    def _note(self, name: str, digest: str, *, written: bool = False) -> None:
        self.known[name] = digest
        self.written = self.written | {name} if written else self.written - {name}


def _with_maps(work: Work, changed: Maps) -> Work:
    return work.with_maps(lambda maps: {name: changed.get(name, old) for name, old in maps.items()})


def _renamed(work: Work, old: str, new: str) -> Work:
    """The work with a map under another name. Each link that would no longer find it is given that name."""
    after = work.with_maps(lambda maps: {new if name == old else name: maps[name] for name in maps})
    after.name = new if work.name == old else work.name
    was, now = Campaign(maps=work.maps), Campaign(maps=after.maps)

    def is_lost(link: object) -> bool:
        return isinstance(link, str) and was.named(link) == old and now.named(link) != new

    relinked = {}
    for name, tilemap in after.maps.items():
        if any(is_lost(found.properties.get("to")) for found in tilemap.objects):
            relinked[name] = tilemap.copy()
            for found in relinked[name].objects:
                if is_lost(found.properties.get("to")):
                    found.properties["to"] = new
    return _with_maps(after, relinked)
