"""What a game can tell the shell: its flags, its HUD and its menus."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence

from engine.ecs import World
from engine.runner import GameLogic, Outcome
from engine.ui import Canvas, Item, MenuStyle, Panel, Screen, Theme


class GameHooks(GameLogic):
    """All of a `Game` that the shell calls."""

    title = "Game"
    theme = Theme()
    menu_style = MenuStyle()
    music = ""  # a sound file that loops during play
    remembered: tuple[str, ...] = ()  # the fields of `options` that are kept with the settings
    kept_on_load: tuple[str, ...] = ()  # those that stay as the player has them when a save is loaded
    captures_mouse = False
    named_saves = False  # whether the pause menu offers "Save game" and "Load game"
    saves_on_leaving = False  # set it if a round that is left can be continued, so that the player is not asked
    former_preset = ""  # the preset that has the keys from before there were presets, for those who changed some then
    credits: Sequence[tuple[str, str]] = ()  # a heading and its names each, for `app.credits_item`
    lesson_place = "top"  # where in the HUD's area the prompts of `lessons.toml` are
    lesson_offset = (0.0, 90.0)

    @property
    def shares_campaign(self) -> bool:
        """Whether a host can play the campaign with guests. Set it if `setup` can make a stage for several players."""
        return self.max_players == 1

    def arguments(self, parser: ArgumentParser) -> None:
        """Add flags. One whose `dest` is a field of `options` sets that field; give it no default."""

    def configure(self, flags: Namespace) -> None:
        """Look over, or change, the parsed flags before they are used."""

    def hud(self, canvas: Canvas, world: World) -> None:
        """Draw over each frame of play. It must not change the world."""

    def context(self, world: World) -> str | None:
        """The `group` of actions that is in use, such as "driving". Other groups are ignored, unless it is None."""
        return None

    def music_for(self, world: World) -> str:
        """The loop that suits what is happening, or "" to leave the music alone. It must not change the world."""
        return ""

    def lesson_fits(self, name: str, world: World) -> bool:
        """Whether this entry of `lessons.toml` makes sense now. It must not change the world."""
        return True

    def briefing(self, start: Callable[[], object]) -> Screen | None:
        """A screen to show before a stage of the campaign. It may change `options.progress`, and calls `start`."""
        return None

    def ending(self) -> Screen | None:
        """A screen to show when the campaign is over, while `options.progress` is still the last stage's."""
        return None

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

    def before_starting_again(self, world: World) -> None:
        """The player has given this round up for a new one. It may change the options, as to make that cost points."""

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
