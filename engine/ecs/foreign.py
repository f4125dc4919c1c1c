"""Keeps a name that came from a peer, a save or a replay from reaching a file outside the game's folders."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath

from engine.errors import EngineError


class OutsideAssets(EngineError):
    """Foreign data has named a file that the player has not."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"it names {path}, which is outside the game's asset folders")
        self.path = path


class ForeignNames:
    """Every text in such data is kept here. One that is then asked for as a file must lead to an allowed place."""

    def __init__(self) -> None:
        self.allowed: set[Path] = set()  # files and folders that the program or the player has named
        self.refused: list[Path] = []  # since a game may catch the error and go on without the file
        self._texts: set[str] = set()
        self._climbs = False  # whether any of them has ".."

    def add(self, data: object) -> None:
        """`data` is as MessagePack unpacks it."""
        pending = [data]
        while pending:
            value = pending.pop()
            if type(value) is str:
                self._texts.add(value)
                self._climbs |= ".." in value
            elif type(value) is list:
                pending += value
            elif type(value) is dict:
                pending += value.values()

    def allow(self, path: str | os.PathLike[str]) -> None:
        self.allowed.add(Path(os.path.realpath(path)))

    def includes(self, name: str | os.PathLike[str]) -> bool:
        """Whether the name is one of them, or is made from one by adding a suffix, a part or a folder's file."""
        if not self._texts:
            return False
        text, path = os.fspath(name), PurePath(name)
        if self._climbs and ".." in path.parts:
            return True
        forms = {text, str(path), path.as_posix(), text.removesuffix(path.suffix)}
        forms |= {str(folder) for folder in path.parents if folder.name}
        return not forms.isdisjoint(self._texts) or any(self._means(other, path) for other in self._texts)

    @staticmethod
    def _means(text: str, path: PurePath) -> bool:
        """As "a//b.glb#Tree" means a/b.glb."""
        return path.name in text and any(PurePath(text[:end]) == path for end in _ends(text))

    def check(self, path: Path, folders: Iterable[Path]) -> None:
        """Raise unless the file is in one of the folders, or is allowed."""
        places = [*folders, *self.allowed]
        written = Path(os.path.abspath(path))  # noqa: PTH100 - a link in an asset folder is its maker's own
        if any(map(written.is_relative_to, places)):
            return
        if is_on_the_network(path) or not any(map(Path(os.path.realpath(path)).is_relative_to, places)):
            self.refused.append(written)
            raise OutsideAssets(written)


def _ends(text: str) -> list[int]:
    return [len(text), *(n for n, letter in enumerate(text[:4096]) if letter == "#")]


def is_on_the_network(path: PurePath) -> bool:
    """Windows would call that machine just to say whether the file is there."""
    return path.drive.startswith("\\\\")
