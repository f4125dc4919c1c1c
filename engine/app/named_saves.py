"""Saves under names that the player types."""

import re
import time
from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

from engine.app import menus
from engine.runner import Runner
from engine.ui import Button, Item, Menu, Panel, PanelScreen, Row, Screens, TextField

LONGEST_NAME = 32
_PREFIX = "named-"


def _stem(name: str) -> str:
    """A file's name on any system: what one of them forbids is written as in a URL."""
    return _PREFIX + re.sub(r'[\x00-\x1f<>:"/\\|?*%]', lambda found: f"%{ord(found[0]):02X}", name)


class NamedSaves:
    """The `saves` of a game's app."""

    def __init__(
        self, screens: Screens, runner: Runner, save: Callable[[str], bool], load: Callable[[str], object]
    ) -> None:
        self._screens, self._runner, self._store, self._load = screens, runner, save, load

    def names(self) -> list[str]:
        """The latest is first."""
        files = self._runner.game.storage.names(f"{_PREFIX}*.save")
        return [unquote(file.removeprefix(_PREFIX).removesuffix(".save")) for file in files]

    def save_items(self) -> list[Item]:
        """The menu line "Save game", unless the round has ended."""
        return [] if self._runner.outcome else [Item("Save game", self._ask_name)]

    def load_items(self) -> list[Item]:
        """The menu line "Load game", if there is anything to load."""
        return [Item("Load game", self._show_saves)] if self.names() else []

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
            replace = Item("Replace it", partial(self._save, taken[0]))
            screens.push(menus.confirm("Save game", f"There is a save named {taken[0]}.", replace, screens.pop))
        else:
            self._save(name)

    def _save(self, name: str) -> None:
        if self._store(_stem(name)):
            self._screens.all.clear()
            self._screens.notify(f"Saved as {name}")

    def _show_saves(self) -> None:
        items = [Item(name, partial(self._load, _stem(name))) for name in self.names()]
        self._screens.push(Menu("Load game", [*items, Item("Delete a save", self._show_deleting)], "Latest first"))

    def _show_deleting(self) -> None:
        screens = self._screens

        def delete(name: str) -> None:
            self._runner.game.storage.remove(f"{_stem(name)}.save")
            del screens.all[-3:]  # the question, this list, and the list for loading
            self._show_saves()

        def ask(name: str) -> None:
            yes = Item("Delete it", partial(delete, name))
            screens.push(menus.confirm("Delete", f"{name} cannot be brought back.", yes, screens.pop))

        screens.push(Menu("Delete", [Item(name, partial(ask, name)) for name in self.names()]))
