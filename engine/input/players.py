"""Who is in a network match."""

from dataclasses import dataclass, field

from engine.ecs import World


@dataclass
class PlayerChoices:
    """A resource of a match whose game has `player_choices`: what each player has chosen, with player 1's first."""

    chosen: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Players:
    """A resource that only a network match has, from before `setup`: each player's name, with player 1's first."""

    names: list[str] = field(default_factory=list)

    @staticmethod
    def of(world: World) -> dict[int, str]:
        """The names by the players' numbers. It is empty outside a network match."""
        players = world.find_resource(Players)
        return dict(enumerate(players.names, 1)) if players else {}

    @staticmethod
    def choices(world: World, number: int) -> dict[str, str]:
        """What this player has chosen among the game's `player_choices`. It is empty outside a network match."""
        found = world.find_resource(PlayerChoices)
        return found.chosen[number - 1] if found and number <= len(found.chosen) else {}
