"""Looks after a draft while it is edited: brings back unsaved work, keeps it safe, and takes in outside changes."""

from engine.errors import EngineError
from engine.kits.tiles.campaign import Campaign
from engine.kits.tiles.editor.draft import Draft
from engine.kits.tiles.editor.recovery import Recovery

_EVERY = 1.0  # seconds between looks at the files, and between writings of unsaved work


class Keeper:
    """`news` has the lines that the user has yet to be told."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.news = draft, list[str]()
        self._recovery = Recovery(draft.files)
        self._stamps = draft.files.stamps(draft.work)
        self._kept: Campaign | None = draft.campaign  # as the recovery file, or else the campaign's own files, have it
        self._since_keeping = self._since_looking = _EVERY
        try:
            if work := self._recovery.recover(draft.work):
                draft.go_on_with(work)
                self.news.append("Your unsaved work is back. Undo goes to what was last saved.")
        except EngineError as error:
            self.news.append(str(error))

    def update(self, dt: float) -> None:
        """Call it between edits."""
        draft = self.draft
        self._since_keeping, self._since_looking = self._since_keeping + dt, self._since_looking + dt
        if draft.campaign is not self._kept and self._since_keeping >= _EVERY:
            self._kept, self._since_keeping = draft.campaign, 0.0
            if draft.unsaved:
                self._recovery.keep(draft.work)
            else:
                self._recovery.forget()
        if self._since_looking >= _EVERY:
            before = self._stamps
            self._stamps = draft.files.stamps(draft.work)
            self._since_looking = 0.0
            if before != self._stamps:
                self._take_in_the_untouched()

    def conflicts(self) -> list[str]:
        """The files that were changed both here and outside. Other changes from outside are taken in first."""
        self.draft.settle()
        try:
            self._take_in_the_untouched()
        except EngineError as error:  # which is no reason not to save the rest
            self.news.append(str(error))
        return self.draft.files.conflicts(self.draft.work)

    def take_in(self, names: list[str]) -> None:
        """Read these files again, as a step that can be undone."""
        self.draft.go_on_with(self.draft.files.taken_in(self.draft.work, names))
        self.news.append(f"{', '.join(names)} changed outside the editor, and was read again.")

    def save(self, over: list[str]) -> None:
        """Save, after copying the files that would be lost."""
        files, names = self.draft.files, list(self.draft.work.maps)
        for name in over:
            if not name.lower().endswith(".tmx") and (files.path.parent / name).exists():
                self.news.append(f"The other {name} is kept as {files.set_aside(name).name}.")
        self.draft.save()
        for old, new in zip(names, self.draft.work.maps):
            if old != new:
                self.news.append(f"{old} is as it was. Your changes are in {new}, which takes its place.")
        self.close()

    def close(self) -> None:
        """Keep nothing for recovery: the work is saved, or the user does not want it."""
        self._kept = self.draft.campaign
        self._recovery.forget()

    def _take_in_the_untouched(self) -> None:
        files, work = self.draft.files, self.draft.work
        if names := [name for name in files.changed_outside(work) if name not in files.unsaved(work)]:
            self.take_in(names)
