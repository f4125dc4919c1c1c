"""Saved rounds, and the menus for those that the player names."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from engine.app.loop.app import App
from engine.app.shell import menus
from engine.app.shell.campaign import CampaignMode
from engine.app.shell.hooks import GameHooks
from engine.app.shell.records import OpenedFiles, Save
from engine.app.shell.remembered import RememberedOptions
from engine.content import Phrase
from engine.content.assets import places
from engine.content.files import naming, real
from engine.ecs.stored import version_of
from engine.errors import EngineError
from engine.runner import Round, Runner
from engine.runner.campaign import has_campaign
from engine.runner.options import options_today
from engine.ui import Button, Item, Menu, Panel, PanelScreen, Row, TextField

LONGEST_NAME = 32
OPENED_FILES = "opened.json"
_ONLY_THE_HOST_SAVES = "A network match can be saved only by its host, from the menu"
_ALONE, _OF_A_MATCH = "named-", "match-"  # with which their files' names begin


def _escaped(name: str) -> str:
    """A file's name on any system: what one of them forbids is written as in a URL."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*%]', lambda found: f"%{ord(found[0]):02X}", name)


class Saves:
    """The `saves` of a game's app."""

    def __init__(
        self, app: App, game: GameHooks, runner: Runner, remembered: RememberedOptions, campaign: CampaignMode
    ) -> None:
        self._app = app
        self._screens = app.screens
        self._game = game
        self._runner = runner
        self._remembered = remembered
        self._campaign = campaign

    @property
    def _prefix(self) -> str:
        """A match's saves are listed apart from the others."""
        return _OF_A_MATCH if self._app.session.shared else _ALONE

    def _stem(self, name: str) -> str:
        return self._prefix + _escaped(name)

    def exists(self, name: str) -> bool:
        return self._game.storage.exists(f"{name}.save")

    def save(self, name: str) -> bool:
        played = self._runner.round
        is_the_hosts = name.startswith(_OF_A_MATCH) and self._runner.keeps_results
        if played is None or (not is_the_hosts and self._refused_in_a_match(_ONLY_THE_HOST_SAVES)):
            return False
        try:
            snapshot = self._runner.world.snapshot(sound=True)
        except EngineError as error:
            self._app.tell(f"Not saved: {error}")
            return False
        easiest = self._campaign.easiest if self._campaign.active else None
        saved = Save(played.seed, played.options, snapshot, version_of(type(self._game.options)), easiest)
        saved.players, saved.choices = list(played.players), list(played.choices)
        self._note_opened_files()
        return self._game.storage.write(f"{name}.save", saved)

    def load(self, name: str) -> None:
        if self._refused_in_a_match("A network match can be loaded only by its host, in the lobby"):
            return
        if not self.exists(name):
            self._screens.notify("There is no saved game")
        elif saved := self._game.storage.read(f"{name}.save", Save):
            self._fade_into(saved, self._game.storage.place(f"{name}.save"))

    def _fade_into(self, saved: Save, place: Path) -> None:
        self._open(saved, place, lambda played: self._runner.begin(replace(played, players=[], choices=[])), fade=True)

    def _open(self, saved: Save, place: Path, start: Callable[[Round], object], *, fade: bool) -> None:
        try:
            with naming(place):
                options = options_today(self._game.options, saved.options, saved.options_version)
        except EngineError as error:
            self._refuse(place, error)
            return
        options |= {name: value for name, value in self._remembered.own().items() if name in self._game.kept_on_load}

        def begin() -> None:
            foreign = self._runner.assets.foreign
            for path in (self._game.storage.read(OPENED_FILES, OpenedFiles) or OpenedFiles()).paths:
                foreign.allow(path)
            self._runner.distrust(options, saved.snapshot)
            try:
                with naming(place), self._remembered.lending():
                    start(Round(saved.seed, options, saved.snapshot, players=saved.players, choices=saved.choices))
            except EngineError as error:
                if foreign.refused:
                    self._ask_to_open(foreign.refused.pop(0), begin)
                self._refuse(place, error)
            else:
                self._campaign.easiest = saved.easiest

        progress = options["progress"] if has_campaign(self._game) else None
        self._campaign.before_loading(progress, partial(self._screens.fade, begin) if fade else begin)

    def _note_opened_files(self) -> None:
        storage, assets = self._game.storage, self._runner.assets
        with assets:
            own = [folder for folder in places() if folder.is_absolute()]
        own += [real(Path(__file__).parents[2]), real(self._game.name), real(storage.place(""))]
        outside = {str(path) for path in assets.foreign.allowed if not any(map(path.is_relative_to, own))}

        def add(opened: OpenedFiles) -> None:
            opened.paths = sorted(outside.union(opened.paths))

        if outside:
            storage.update(OPENED_FILES, OpenedFiles, add)

    def _ask_to_open(self, file: Path, begin: Callable[[], None]) -> None:
        def allow() -> None:
            self._runner.assets.foreign.allow(file.parent)
            self._note_opened_files()
            self._screens.pop()
            self._screens.fade(begin)

        question = Phrase(
            "This save needs files in {folder}, which is not one of the game's folders.", folder=file.parent
        )
        self._screens.push(menus.confirm("Load game", question, Item("Let it open them", allow), self._screens.pop))

    def _refuse(self, place: Path, error: EngineError) -> None:
        self._game.storage.keep_refused(place.name)
        self._app.tell(str(error))

    def _refused_in_a_match(self, reason: str) -> bool:
        if self._app.session.shared:
            self._screens.notify(reason)
        return self._app.session.shared

    def names(self) -> list[str]:
        """Those that the player has typed, the latest first."""
        files = self._game.storage.names(f"{self._prefix}*.save")
        return [unquote(file.removeprefix(self._prefix).removesuffix(".save")) for file in files]

    def save_items(self) -> list[Item]:
        """The menu line "Save game", unless the round has ended."""
        return [] if self._runner.outcome else [Item("Save game", self._ask_name)]

    def load_items(self) -> list[Item]:
        """The menu line "Load game", if there is anything to load."""
        return [Item("Load game", partial(self._show_saves, self._load_named))] if self.names() else []

    def _load_named(self, name: str) -> None:
        self.load(self._stem(name))

    def resume_items(self, start: Callable[[Round], object]) -> list[Item]:
        """The line of a host's lobby that goes on with a saved match, if there is any. `start` is given its round."""

        def resume(name: str) -> None:
            file = f"{self._stem(name)}.save"
            if saved := self._game.storage.read(file, Save):
                self._open(saved, self._game.storage.place(file), start, fade=False)

        hint = "Each player takes over whoever had their seat."
        return [Item("Load game", partial(self._show_saves, resume), hint)] if self.names() else []

    def _ask_name(self) -> None:
        field = TextField("Name", time.strftime("%d %b %H.%M"), longest=LONGEST_NAME, entered=self._take_name)
        buttons = Row(Button("Save", lambda: self._take_name(field.value)), Button("Cancel", self._screens.pop))
        self._screens.push(PanelScreen(Panel(field, buttons, title="Save game", width=520)))

    def _take_name(self, typed: str) -> None:
        screens, name = self._screens, typed.strip()
        taken = [other for other in self.names() if other.casefold() == name.casefold()]
        if not name:
            screens.notify("The save needs a name")
        elif taken:
            screens.pop()
            yes = Item("Replace it", partial(self._save_as, taken[0]))
            screens.push(
                menus.confirm("Save game", Phrase("There is a save named {name}.", name=taken[0]), yes, screens.pop)
            )
        else:
            self._save_as(name)

    def _save_as(self, name: str) -> None:
        if self.save(self._stem(name)):
            self._screens.all.clear()
            self._screens.notify(Phrase("Saved as {name}", name=name))

    def _show_saves(self, load: Callable[[str], object]) -> None:
        items = [Item(name, partial(load, name)) for name in self.names()]
        delete = Item("Delete a save", partial(self._show_deleting, load))
        self._screens.push(Menu("Load game", [*items, delete], "Latest first"))

    def _show_deleting(self, load: Callable[[str], object]) -> None:
        screens = self._screens

        def delete(name: str) -> None:
            self._game.storage.remove(f"{self._stem(name)}.save")
            del screens.all[-3:]  # the question, this list, and the list for loading
            self._show_saves(load)

        def ask(name: str) -> None:
            yes = Item("Delete it", partial(delete, name))
            screens.push(menus.confirm("Delete", Phrase("{name} cannot be brought back.", name=name), yes, screens.pop))

        screens.push(Menu("Delete", [Item(name, partial(ask, name)) for name in self.names()]))
