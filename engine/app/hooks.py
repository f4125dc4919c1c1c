"""What a game can tell the shell: its flags, its HUD and its menus."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping

from engine.ecs import World
from engine.runner import GameLogic, Outcome
from engine.ui import Canvas, Item, Panel, Screen, Theme


class GameHooks(GameLogic):
    """All of a `Game` that the shell calls."""

    title = "Game"
    theme = Theme()
    music = ""  # a sound file that loops during play
    remembered: tuple[str, ...] = ()  # the fields of `options` that are kept with the settings
    kept_on_load: tuple[str, ...] = ()  # those that stay as the player has them when a save is loaded
    captures_mouse = False

    def arguments(self, parser: ArgumentParser) -> None:
        """Add flags. One whose `dest` is a field of `options` sets that field; give it no default."""

    def configure(self, flags: Namespace) -> None:
        """Look over, or change, the parsed flags before they are used."""

    def hud(self, canvas: Canvas, world: World) -> None:
        """Draw over each frame of play. It must not change the world."""

    def panels(self) -> list[Panel]:
        """New panels to show during a round. Their widgets change the world through `app.send`."""
        return []

    def debug(self, canvas: Canvas, world: World) -> None:
        """Draw whatever else F3 should show."""

    def shortcuts(self) -> Mapping[str, Callable[[], object]]:
        """Actions that do something outside the world when pressed, such as opening a screen or saving."""
        return {}

    def first_screen(self) -> Screen:
        """What the program opens with."""
        return self.title_screen()

    def title_screen(self) -> Screen:
        """The main menu."""
        raise NotImplementedError

    def pause_items(self) -> list[Item]:
        """The game's own lines in the pause menu."""
        return []

    def option_items(self) -> list[Item]:
        """The game's own lines in the options menu."""
        return []

    def lobby_items(self) -> list[Item]:
        """The game's own lines in the host's lobby, such as a `choice` of one of its options."""
        return []

    def result_items(self, outcome: Outcome) -> list[Item]:
        """The game's own lines in the results menu."""
        return []
