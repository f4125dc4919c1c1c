"""Each adventure's own saves: the player's, one from the last stairs, and one from where it was left."""

import re
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from engine import Outcome, World
from engine.app import GameApp
from engine.kits.tiles import TileMap
from engine.runner import Round
from engine.ui import Item, Menu, widgets
from games.crawl.combat import Combatant
from games.crawl.rules import Rules
from games.crawl.spawning import Hero

SLOTS = {"saved": "Your save", "stairs": "At the last stairs", "left": "Where you left off"}


@dataclass
class Note:
    """What the menus say of a save."""

    hero: str = "An adventure"
    place: str = ""
    when: float = 0.0  # seconds since 1970


@dataclass
class Adventure:
    """Stored as `adventure-N.json`, beside each `adventure-N-SLOT.save`."""

    notes: dict[str, Note] = field(default_factory=dict)  # by slot


class Saved(NamedTuple):
    adventure: int  # 0 for the one save that Centari 0.1.0 kept
    slot: str
    note: Note

    @property
    def name(self) -> str:
        return _name(self.adventure, self.slot) if self.adventure else "quick"


def _name(adventure: int, slot: str) -> str:
    return f"adventure-{adventure}-{slot}"


class Saves:
    """A new round is a new adventure, which gets its number when it is first saved.

    A save under a name belongs to no adventure. Loaded, it goes on as a new one, so that it replaces nothing.

    While `trial` is set, as for the editor's play test, there is one save, in memory, and no file is touched.
    """

    def __init__(self, app: GameApp) -> None:
        self.app, self.trial = app, False
        self._trial_save: Round | None = None
        self._world: World | None = None  # the one that `_adventure` is the number of
        self._adventure = self._coming = self._highest = 0

    def begin_trial(self) -> None:
        self.trial, self._trial_save = True, None

    def follow(self) -> bool:
        """Work out which adventure is being played, and say whether its world is a new one."""
        app, fresh = self.app, self.app.world is not self._world
        if fresh:
            self._world = app.world
            self._adventure = self._coming if app.runner.round and app.runner.round.snapshot else 0
        if fresh or not app.screens.fading:
            self._coming = 0
        return fresh

    def save(self, rules: Rules, slot: str = "saved") -> bool:
        """Say whether it was saved. A round that has ended is not."""
        app, world = self.app, self.app.world
        self.follow()
        if app.runner.round is None or world.find_resource(Outcome) is not None or (self.trial and slot != "saved"):
            return False
        if self.trial:
            self._trial_save = Round(app.runner.round.seed, app.runner.round.options, world.snapshot())
            return True
        self._adventure = self._adventure or max(self._numbers(), default=0) + 1
        self._highest = max(self._highest, self._adventure)
        if not app.save(_name(self._adventure, slot)):
            return False
        record, own = self._record(self._adventure), world.get(world.first(Hero), Combatant)
        place = f"{world.resource(TileMap).properties['title']}, after {widgets.clock(world.time).partition('.')[0]}"
        now = time.time()  # portable: ignore
        later = max([now, *(note.when + 0.001 for note in record.notes.values())])  # even if the clock was set back
        record.notes[slot] = Note(
            f"{world.each(Hero)[0][1].name or rules.heroes[own.kind].label}, level {own.level}", place, later
        )
        app.storage.write(f"adventure-{self._adventure}.json", record)
        return True

    def leave(self, rules: Rules) -> None:
        """Save a round that is being left, unless nothing was done in it, or it is being put back to its own save."""
        self.follow()
        going_back = self._coming and self._coming == self._adventure
        if self.app.runner.round and any(self.app.runner.round.actions()) and not going_back:
            self.save(rules, "left")

    def load(self, saved: Saved) -> None:
        self.follow()
        self._coming = saved.adventure
        self.app.load(saved.name)

    def go_back(self) -> None:
        """Load this adventure's latest save, or else the one that it began from, or else the latest of all."""
        played = self.app.runner.round
        if self.trial and self._trial_save:
            self.app.play(self._trial_save)
        elif not self.trial and played and played.snapshot and not self._own():
            self.app.play(Round(played.seed, played.options, played.snapshot))
        elif saves := [] if self.trial else self._own() or self.all():
            self.load(saves[0])
        else:
            self.app.screens.notify("This play test has no save yet" if self.trial else "There is no saved game")

    def all(self) -> list[Saved]:
        """Newest first."""
        saves = [saved for number in self._numbers() for saved in self._of(number)]
        if self.app.has_save():
            saves.append(Saved(0, "saved", Note("An earlier game")))
        return sorted(saves, key=lambda saved: -saved.note.when)

    def title_items(self) -> list[Item]:
        return [Item("Continue", partial(self.load, saved), _told(saved)) for saved in self.all()[:1]]

    def naming_items(self) -> list[Item]:
        """For the pause menu."""
        hint = "Keep this moment under a name. No other save replaces it."
        return [replace(item, label="Save as", hint=hint) for item in self.app.saves.save_items() if not self.trial]

    def round_items(self) -> list[Item]:
        """For the pause and results menus."""
        if self.trial:
            return [Item("Load", self.go_back, "Go back to this play test's save.")] if self._trial_save else []
        return [Item("Load", self.go_back, _told(saved)) for saved in self._own()[:1]] + self.list_items()

    def list_items(self) -> list[Item]:
        item = Item("Saved games", self._show_adventures, "Each adventure has saves of its own.")
        return [item] if self.all() or self.app.saves.names() else []

    def _show_adventures(self) -> None:
        by_adventure: dict[int, list[Saved]] = {}
        for saved in self.all():
            by_adventure.setdefault(saved.adventure, []).append(saved)
        items = [
            Item((f"{number}.  " if number else "") + own[0].note.hero, partial(self._show_saves, own), _told(own[0]))
            for number, own in by_adventure.items()
        ]
        named = [replace(item, label="Named saves") for item in self.app.saves.load_items()]
        self.app.screens.push(Menu("Saved games", named + items, "The latest is first"))

    def _show_saves(self, saves: list[Saved]) -> None:
        items = [Item(SLOTS[saved.slot], partial(self.load, saved), _told(saved)) for saved in saves]
        self.app.screens.push(Menu("Load", items, saves[0].note.hero))

    def _own(self) -> list[Saved]:
        """This adventure's, newest first. The one from where it was left comes only if there is no other."""
        self.follow()
        return sorted(self._of(self._adventure), key=lambda saved: (saved.slot == "left", -saved.note.when))

    def _of(self, adventure: int) -> list[Saved]:
        """A save is there to load even if its note is lost."""
        notes = self._record(adventure).notes
        slots = (slot for slot in SLOTS if self.app.has_save(_name(adventure, slot)))
        return [Saved(adventure, slot, notes.get(slot, Note())) for slot in slots]

    def _record(self, adventure: int) -> Adventure:
        return self.app.storage.read(f"adventure-{adventure}.json", Adventure) or Adventure()

    def _numbers(self) -> list[int]:
        if (folder := self.app.storage.folder) is None:
            return list(range(1, self._highest + 1))
        found = (re.match(r"adventure-([1-9]\d*)[-.]", file.name) for file in folder.glob("adventure-*"))
        return sorted({int(match[1]) for match in found if match})


def _told(saved: Saved) -> str:
    note = saved.note
    day = time.strftime("%d %b %Y, %H:%M", time.localtime(note.when)) if 0 < note.when < 1e10 else ""
    return ". ".join(part for part in (note.hero, note.place, day) if part) + "."
