"""A level's files while they are edited: what can be undone, what is unsaved, and what others do to them meanwhile."""

import base64
import io
import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.content.assets import stamp_of
from engine.content.data import parse_toml
from engine.content.files import read_bytes, reading, write_atomically
from engine.editor.pictures import Painted, Pictures, as_png
from engine.editor.tables import Table, carried_over, differing
from engine.editor.writing import rewritten
from engine.errors import EngineError
from engine.kernel import Array


class Draft(NamedTuple):
    """The level at one moment of its editing."""

    table: Table
    painted: Painted


class Document:
    """`show` is given each table before it becomes the level, and refuses a wrong one by raising EngineError."""

    def __init__(self, file: Path, show: Callable[[Table], None], pictures: Pictures) -> None:
        self.file = file
        self.pictures = pictures
        self.outside: Table | None = None  # the file, if it or a picture has changed while there is unsaved work here
        self._show = show
        self._stamp = stamp_of(file)
        self._text = read_bytes(file)
        self._saved = parse_toml(file)[1]
        self.draft = self._kept = Draft(self._saved, {})
        self._earlier: list[Draft] = []
        self._later: list[Draft] = []
        self._is_in_gesture = False
        self._differs = False  # whether the table that was last kept is another than the file's
        self._unsaved_file = file.with_name(f".{file.name}.unsaved")
        show(self.table)
        if self._unsaved_file.exists():
            self._recover()

    @property
    def table(self) -> Table:
        return self.draft.table

    @property
    def is_unsaved(self) -> bool:
        differs = self._differs if self.draft is self._kept else self.table != self._saved
        return differs or bool(self.pictures.unsaved)

    def change(self, table: Table) -> None:
        """All the changes up to the next `end_gesture` are undone together."""
        if table != self.table:
            self._go_on_to(self.draft._replace(table=table))

    def paint(self, name: str, pixels: Array) -> None:
        self._go_on_to(self.draft._replace(painted={**self.draft.painted, name: pixels}))

    def _go_on_to(self, draft: Draft) -> None:
        before = self.draft
        self._put(draft)
        if not self._is_in_gesture:
            self._earlier.append(before)
        self._later, self._is_in_gesture = [], True

    def _put(self, draft: Draft) -> None:
        if draft.table is not self.table:
            self._show(draft.table)
        self.pictures.show(draft.painted)
        self.draft = draft

    def end_gesture(self) -> None:
        """It also keeps the unsaved work in a file beside the level, for the next start."""
        self._is_in_gesture = False
        if self._kept is not self.draft:
            self._keep()

    def _keep(self) -> None:
        self._kept, self._differs = self.draft, self.table != self._saved
        if self.is_unsaved:
            pictures = {name: base64.b64encode(as_png(one)).decode() for name, one in self.pictures.unsaved.items()}
            write_atomically(self._unsaved_file, json.dumps([*differing(self._saved, self.table), pictures]).encode())
        else:
            self._unsaved_file.unlink(missing_ok=True)

    def _recover(self) -> None:
        with reading(self._unsaved_file, "the editor's unsaved work"):
            saved, table, pictures = json.loads(read_bytes(self._unsaved_file))
            self.change(carried_over(saved, table, self.table))
            for name, text in pictures.items():
                self.paint(name, np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"])))
        self.end_gesture()

    def undo(self) -> None:
        self._go(self._earlier, self._later)

    def redo(self) -> None:
        self._go(self._later, self._earlier)

    def _go(self, source: list[Draft], behind: list[Draft]) -> None:
        if source:
            before = self.draft
            self._put(source[-1])
            source.pop()
            behind.append(before)
            self.end_gesture()

    def look_outside(self) -> None:
        """Take up a change to a file; or, with unsaved work here, leave it in `outside` to be settled."""
        if (stamp := stamp_of(self.file)) != self._stamp:
            self._stamp = stamp
            if (text := read_bytes(self.file)) != self._text:
                table, self._text = parse_toml(self.file)[1], text
                self.outside = None if table == self._saved else table
        if self.outside is None and self.pictures.changed_outside():
            self.outside = self._saved
        if self.outside is not None and not self.is_unsaved:
            self.settle(keep_mine=False)

    def settle(self, *, keep_mine: bool) -> None:
        """Take the files as they now are, with or without the unsaved changes on top. Either can be undone."""
        if (theirs := self.outside) is None:
            return
        self.end_gesture()
        mine = self.pictures.unsaved
        painted = {name: one for name, one in self.draft.painted.items() if keep_mine or name not in mine}
        for name in self.pictures.changed_outside():
            self.pictures.forget(name)
            if name not in mine:
                painted.pop(name, None)
        self._go_on_to(Draft(carried_over(self._saved, self.table, theirs) if keep_mine else theirs, painted))
        self._saved, self.outside, self._is_in_gesture = theirs, None, False
        self._keep()

    def save(self) -> None:
        self._stamp = None
        self.look_outside()
        if self.outside is not None:
            raise EngineError(
                f"{self.file.name} or a picture of it has changed outside the editor, so it was not saved"
            )
        if self.table != self._saved:
            text = rewritten(self._text.decode("utf-8-sig"), self._saved, self.table).encode()
            write_atomically(self.file, text)
            self._text, self._stamp = text, stamp_of(self.file)
        self._saved = self.table
        self.pictures.save()
        self._keep()


def save_table(file: Path, table: Table) -> None:
    text = read_bytes(file).decode("utf-8-sig") if file.exists() else ""
    write_atomically(file, rewritten(text, tomllib.loads(text), table).encode())
