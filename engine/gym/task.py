"""What a game must say to become an environment."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from engine.ecs import World
from engine.runner import GameLogic, Outcome


class Task:
    """What an agent in a game may do, what it observes, and what it is rewarded for.

    Its methods only read the world, and keep nothing between steps, so that a checkpoint holds the whole episode.
    """

    game_type: ClassVar[type[GameLogic]]
    axes: Sequence[tuple[str, str]] = ()  # pairs of opposite actions, as for `Actions.axis`
    buttons: Sequence[str] = ()
    options: Mapping[str, Any] = {}  # fields of the game's options
    players = 1
    seconds = 180.0  # of play, after which an episode is truncated
    limit = 10.0  # observed numbers are clipped to this, either side of 0
    headroom: int | None = None  # the most entities that an episode has beyond those with which one starts
    sketch = False  # whether a sketch shows all that matters in its game, so that small pictures may be those
    is_fixed = False  # whether it and its game read nothing that the program changes later, such as a global

    def __init__(self, game: Any) -> None:
        self.game = game

    def observe(self, world: World, player: int) -> Sequence[ArrayLike]:
        """Numbers and arrays, best kept near -1 to 1. They are joined into one vector, always of the same length."""
        raise NotImplementedError

    def score(self, world: World, player: int) -> float:
        """How well the player has done so far. A step's reward is the change in it."""
        raise NotImplementedError

    def over(self, world: World) -> bool:
        """Whether the episode has ended. By default it ends with the round."""
        return world.find_resource(Outcome) is not None
