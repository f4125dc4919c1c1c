"""Keeps unsaved work in a file beside its campaign, so that it outlasts a crash."""

import hashlib
import itertools
import os
import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.content import write_atomically
from engine.ecs import World
from engine.errors import EngineError
from engine.kits.tiles.editor.files import Files, Work
from engine.runner import user_folder

if TYPE_CHECKING:
    from filelock import FileLock

_MAX_BYTES = 1 << 30  # unpacked


@dataclass
class _Unsaved:
    work: Work  # with only the maps that have changed
    listed: list[str]  # the names of all that are on its list
    unsaved: list[str]  # the files that saving it would change
    known: dict[str, str]
    written: set[str]


def _locked(path: Path) -> "FileLock | None":
    """A lock that lasts as long as its object or its process. It lies among the user's own files, out of sight."""
    from filelock import FileLock, Timeout  # late, since a game that is only played needs none

    folder = user_folder("editors")
    lock = FileLock(folder / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32], timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        return None
    except OSError as error:
        raise EngineError(f"{folder}: {error.strerror}") from None
    return lock


class Recovery:
    """The file is a snapshot of a world that holds nothing else, under zlib.

    An editor holds a lock on the one that it uses, so a second editor of the same campaign takes the next name.
    """

    def __init__(self, files: Files) -> None:
        self.files = files
        self._kept: Path | None = None  # the file that this editor has written or taken over
        self._claim: tuple[Path, Path, FileLock] | None = None  # the campaign, its file for recovery, and the lock

    @property
    def _path(self) -> Path:
        """One that no other editor is using: the first that an earlier one has left, or else the first free name."""
        campaign = self.files.path
        if self._claim is None or self._claim[0] != campaign:
            later = (campaign.with_name(f"{campaign.name}.unsaved-{n}") for n in itertools.count(2))
            names = itertools.chain([campaign.with_name(f"{campaign.name}.unsaved")], later)
            pattern = re.compile(re.escape(campaign.name) + r"\.unsaved(-\d+)?")
            left = sorted(file for file in campaign.parent.glob("*.unsaved*") if pattern.fullmatch(file.name))
            path, lock = next((path, lock) for path in itertools.chain(left, names) if (lock := _locked(path)))
            self._claim = campaign, path, lock
        return self._claim[1]

    def keep(self, work: Work) -> None:
        unsaved, world = self.files.unsaved(work), World(max_entities=1)
        changes = work.with_maps(lambda maps: {name: maps[name] for name in maps if name in unsaved})
        world.set_resource(_Unsaved(changes, list(work.campaign.maps), unsaved, self.files.known, self.files.written))
        write_atomically(self._path, zlib.compress(world.snapshot(), 1))
        if self._kept != self._path:
            self.forget()
        self._kept = self._path

    def forget(self) -> None:
        try:
            if self._kept:
                self._kept.unlink(missing_ok=True)
        except OSError as error:
            raise EngineError(f"{self._kept}: cannot remove it: {error.strerror}") from None
        self._kept = None

    def recover(self, saved: Work) -> Work | None:
        """The `saved` work with the changes that were never saved, if any. A file that will not open is set aside."""
        if not self._path.is_file():
            return None
        try:
            work = self._read(saved)
        except (EngineError, zlib.error, OSError) as error:
            names = (self._path.with_name(f"{self._path.name}.damaged-{n}") for n in itertools.count(1))
            aside = next(free for free in names if not free.exists())
            try:
                self._path.rename(aside)
            except OSError:
                aside = self._path
            raise EngineError(f"Unsaved work could not be brought back: {error}. It is in {aside}") from None
        self._kept = self._path
        return work

    def _read(self, saved: Work) -> Work:
        files, world = self.files, World(max_entities=1)
        world.restore(zlib.decompressobj().decompress(self._path.read_bytes(), _MAX_BYTES))
        kept = world.resource(_Unsaved)
        work, own = kept.work, kept.work.maps
        if files.path.name in kept.unsaved:
            names = [name for name in kept.listed if name in own or (files.path.parent / name).exists()]
        else:  # the list is as its file has it, which may have changed since
            names = list(saved.campaign.maps)
            work = replace(work, campaign=saved.campaign, origin=saved.origin)
        maps = {name: own.get(name) or saved.maps.get(name) or files.read_map(name) for name in names}
        maps = maps or saved.campaign.maps
        for name in kept.unsaved:  # so that what was changed outside meanwhile is seen as a conflict
            files.known[name] = kept.known.get(name, "")
            files.written |= kept.written & {name}
        dropped = {name: own[name] for name in own if name not in maps}
        in_hand = work.name if work.name in maps else next(iter(maps))
        return Work(replace(work.campaign, maps=maps), in_hand, dropped, work.origin)
