"""What a game must say for its rounds to be run: nothing here needs a window."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import esper

from engine.content.assets import exists
from engine.content.files import StrPath
from engine.ecs import LifetimePlugin, Plugin, World
from engine.input.actions import player_of
from engine.input.commands import command_types
from engine.physics import MovementPlugin
from engine.runner.storage import Storage
from engine.scene import Effect, HierarchyPlugin

# From a world, which it must not change, to the actions for its next tick.
Bot = Callable[[World], Mapping[str, float]]


def default_plugins() -> list[Plugin]:
    """Those that every app and game has."""
    return [MovementPlugin(), HierarchyPlugin(), LifetimePlugin()]


@dataclass
class _NoOptions:
    pass


class GameLogic:
    """The half of a `Game` that a `Runner` needs: its data, its rounds and its bot.

    `<name>/controls.toml`, and `<name>/effects.toml` if there is one, are read from the asset folders. Each round is
    a new World. It ends when a system sets an `Outcome` resource.
    """

    name = "game"  # its folder among the assets, and among the player's files
    asset_folders: Sequence[StrPath] = ()  # where its own files are; no other game looks there
    counters: tuple[str, ...] = ()  # the `world.stats` that a report lists even at zero
    options: Any = _NoOptions()  # a dataclass of plain data: all that a round depends on, besides its seed
    commands: Sequence[type] = ()  # the dataclasses that a player may send with `app.send`
    max_entities = 1 << 15
    max_players = 1  # over a network. With 1, all who join share the controls; with 0, it cannot be hosted

    effects: Mapping[str, Effect]  # read before `load` is called
    storage: Storage  # the player's files; also there before `load`

    def __init__(self) -> None:
        self.options = copy.deepcopy(self.options)

    def effect_files(self) -> Sequence[StrPath]:
        """The catalogues of effects, later ones over earlier ones."""
        own = f"{self.name}/effects.toml"
        return ["common/effects.toml", own] if exists(own) else ["common/effects.toml"]

    def load(self) -> None:
        """Read the game's data into attributes. `--watch` calls this again when one of the files changes."""

    def setup(self, world: World) -> None:
        """Spawn a round, from `options` and `world.rng` alone."""
        raise NotImplementedError

    def setup_saved(self, world: World) -> None:
        """Called in place of `setup` for a round that a snapshot is about to fill. By default it is `setup`."""
        self.setup(world)

    def plugins(self) -> Sequence[Plugin | esper.Processor]:
        """New plugins and systems for a round, in any order. It is called after `setup`."""
        return []

    def systems(self) -> Sequence[esper.Processor]:
        """The systems of `plugins`, in order. Override it to run exactly the list that you give, and no other."""
        world = World(max_entities=1)
        world.add_plugins(*self.plugins(), defaults=default_plugins())
        return list(world.systems)

    def bot(self) -> Bot:
        """A player for one round of `--autoplay`: it looks at the world, changes nothing, and returns actions."""
        return lambda world: {}

    def bot_for(self, player: int) -> Bot:
        """A bot for one player of a network match, whose actions have no "@2". By default, a share of `bot`'s."""
        bot, number = self.bot(), min(player, self.max_players)

        def own_share(world: World) -> dict[str, float]:
            named = [(*player_of(name), value) for name, value in bot(world).items()]
            return {action: value for action, whose, value in named if whose == number}

        return own_share

    def player_choices(self) -> Mapping[str, Mapping[str, str]]:
        """What each player of a network match chooses alone, as in `{"car": {"Marlin": "marlin", ...}}`.

        Each has its values by their labels. An option of the same name gives the one that is chosen at first.
        """
        return {}

    def new_campaign(self) -> Any:
        """The `options.progress` with which the game's campaign starts. Define it to have a campaign."""
        raise NotImplementedError

    def after_stage(self, world: World) -> Any:
        """The progress that follows this ended round, or None if the campaign is over. It must change nothing."""
        raise NotImplementedError

    def progress_label(self) -> str:
        """A few words for the stage that `options.progress` has come to."""
        return ""

    def bot_briefing(self) -> None:
        """Make the bot's choices before a stage, by changing `options.progress`."""

    def after_player_tick(self, world: World) -> None:
        """Called after each tick of a player's round, as for saving by itself. It must not change the world."""

    def finished(self, world: World) -> None:
        """Called when a player's round has ended or been left, to store what should outlast it."""


def has_exact_systems(game: GameLogic) -> bool:
    """Whether it lists all of them itself, in `systems`."""
    return getattr(game.systems, "__func__", None) is not GameLogic.systems


def install(game: GameLogic, world: World) -> None:
    """Give the world the game's systems, in place of any that it has, and its plugins' resources."""
    exact = has_exact_systems(game)
    systems = list(game.systems()) if exact else []
    plugins = game.plugins()
    world.commands = command_types(game.commands)
    world.set_systems([])
    world.add_plugins(*plugins, defaults=default_plugins())
    if exact:
        world.set_systems(systems)
