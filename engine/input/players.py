"""Who is in a network match."""

from dataclasses import dataclass, field

from engine.ecs import World


@dataclass
class Players:
    """A resource that only a network match has, from before `setup`: each player's name, with player 1's first."""

    names: list[str] = field(default_factory=list)

    @staticmethod
    def of(world: World) -> dict[int, str]:
        """The names by the players' numbers. It is empty outside a network match."""
        players = world.find_resource(Players)
        return dict(enumerate(players.names, 1)) if players else {}
