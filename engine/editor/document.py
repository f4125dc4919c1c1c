"""A level's file while it is edited: what can be undone, what is unsaved, and what others do to it meanwhile."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path

from engine.content.assets import stamp_of
from engine.content.data import parse_toml
from engine.content.files import read_bytes, reading, write_atomically
from engine.editor.tables import Table, carried_over, differing
from engine.editor.writing import rewritten
from engine.errors import EngineError


class Document:
    """`show` is given each table before it becomes the level, and refuses a wrong one by raising EngineError."""

    def __init__(self, file: Path, show: Callable[[Table], None]) -> None:
        self.file = file
        self.outside: Table | None = None  # the file, if it has changed while there is unsaved work here
        self._show = show
        self._stamp = stamp_of(file)
        self._saved = self.table = self._kept = parse_toml(file)[1]
        self._earlier: list[Table] = []
        self._later: list[Table] = []
        self._is_in_gesture = False
        self._unsaved_file = file.with_name(f".{file.name}.unsaved")
        show(self.table)
        if self._unsaved_file.exists():
            with reading(self._unsaved_file, "the editor's unsaved work"):
                saved, table = json.loads(read_bytes(self._unsaved_file))
                self.change(carried_over(saved, table, self.table))
            self.end_gesture()

    @property
    def is_unsaved(self) -> bool:
        return self.table is not self._saved and self.table != self._saved

    def change(self, table: Table) -> None:
        """All the changes up to the next `end_gesture` are undone together."""
        if table == self.table:
            return
        self._show(table)
        if not self._is_in_gesture:
            self._earlier.append(self.table)
        self.table, self._later, self._is_in_gesture = table, [], True

    def end_gesture(self) -> None:
        """It also keeps the unsaved work in a file beside the level, for the next start."""
        self._is_in_gesture = False
        if self._kept is not self.table:
            self._keep()

    def _keep(self) -> None:
        self._kept = self.table
        if self.is_unsaved:
            write_atomically(self._unsaved_file, json.dumps(differing(self._saved, self.table)).encode())
        else:
            self._unsaved_file.unlink(missing_ok=True)

    def undo(self) -> None:
        self._go(self._earlier, self._later)

    def redo(self) -> None:
        self._go(self._later, self._earlier)

    def _go(self, source: list[Table], behind: list[Table]) -> None:
        if source:
            self._show(source[-1])
            behind.append(self.table)
            self.table = source.pop()
            self.end_gesture()

    def look_outside(self) -> None:
        """Take up a change to the file; or, with unsaved work here, leave it in `outside` to be settled."""
        if (stamp := stamp_of(self.file)) != self._stamp:
            self._stamp = stamp
            if (table := parse_toml(self.file)[1]) != self._saved:
                self.outside = table
                if not self.is_unsaved:
                    self.settle(keep_mine=False)

    def settle(self, *, keep_mine: bool) -> None:
        """Take the file as it now is, with or without the unsaved changes on top. Either can be undone."""
        if (theirs := self.outside) is not None:
            self.end_gesture()
            self.change(carried_over(self._saved, self.table, theirs) if keep_mine else theirs)
            self._saved, self.outside, self._is_in_gesture = theirs, None, False
            self._keep()

    def save(self) -> None:
        self._stamp = None
        self.look_outside()
        if self.outside is not None:
            raise EngineError(f"{self.file.name} has changed outside the editor, so it was not saved")
        save_table(self.file, self.table)
        self._saved, self._stamp = self.table, stamp_of(self.file)
        self._keep()


def save_table(file: Path, table: Table) -> None:
    text = read_bytes(file).decode("utf-8-sig") if file.exists() else ""
    if tomllib.loads(text) != table:
        write_atomically(file, rewritten(text, table).encode())
