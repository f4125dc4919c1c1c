"""What a game tells the engine about itself."""

import copy
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import esper

from engine.app import cli
from engine.content.files import exists
from engine.ecs import Expiry, World
from engine.gameplay import Outcome
from engine.physics import Movement
from engine.scene import Effect, Hierarchy
from engine.ui import Canvas, Item, Menu, Screen, Theme

if TYPE_CHECKING:
    from engine.app.game_app import GameApp

# From a world, which it must not change, to the actions for its next tick.
Bot = Callable[[World], Mapping[str, float]]


@dataclass
class _NoOptions:
    pass


class Game:
    """Subclass it, and call `main()`, to get the shared command line, menus, settings, scores, saves and replays.

    `<name>/controls.toml`, and `<name>/effects.toml` if there is one, are read from the asset folders. Each round is
    a new World. It ends when a system sets an `Outcome` resource.
    """

    name = "game"  # its folder among the assets, and among the player's files
    title = "Game"
    theme = Theme()
    music = ""  # a sound file that loops during play
    counters: tuple[str, ...] = ()  # the `world.stats` that a report lists even at zero
    options: Any = _NoOptions()  # a dataclass of plain data: all that a round depends on, besides its seed
    remembered: tuple[str, ...] = ()  # the fields of `options` that are kept with the settings
    max_entities = 1 << 15
    captures_mouse = False

    app: "GameApp"
    effects: Mapping[str, Effect]  # read before `load` is called

    def __init__(self) -> None:
        self.options = copy.deepcopy(self.options)

    def main(self, arguments: Sequence[str] | None = None) -> None:
        """Run the game as its command line asks. A user's mistake ends the program with one line."""
        cli.main(self, arguments)

    def arguments(self, parser: ArgumentParser) -> None:
        """Add flags. One whose `dest` is a field of `options` sets that field; give it no default."""

    def configure(self, flags: Namespace) -> None:
        """Look over, or change, the parsed flags before they are used."""

    def effect_files(self) -> list[Any]:
        """The catalogues of effects, later ones over earlier ones."""
        own = f"{self.name}/effects.toml"
        return ["common/effects.toml", *[own] * exists(own)]

    def load(self) -> None:
        """Read the game's data into attributes. `--watch` calls this again when one of the files changes."""

    def setup(self, world: World) -> None:
        """Spawn a round, from `options` and `world.rng` alone."""
        raise NotImplementedError

    def systems(self) -> Sequence[esper.Processor]:
        """New systems for a round, in the order in which they run. It is called after `setup`."""
        return [Movement(), Hierarchy(), Expiry()]

    def bot(self) -> Bot:
        """A player for one round of `--autoplay`: it looks at the world, changes nothing, and returns actions."""
        return lambda world: {}

    def hud(self, canvas: Canvas, world: World) -> None:
        """Draw over each frame of play. It must not change the world."""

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
        items = [Item("Play", self.app.play), *self.app.settings_items(), Item("Quit", self.app.quit)]
        return Menu(self.title, items, backdrop=self.app.demo())

    def pause_items(self) -> list[Item]:
        """The game's own lines in the pause menu."""
        return []

    def option_items(self) -> list[Item]:
        """The game's own lines in the options menu."""
        return []

    def result_items(self, outcome: Outcome) -> list[Item]:
        """The game's own lines in the results menu."""
        return []

    def finished(self, world: World) -> None:
        """Called when a player's round has ended or been left, to store what should outlast it."""
