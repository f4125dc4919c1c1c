"""Rally as a task for agents. `senses.py` says what they observe."""

from numpy.typing import ArrayLike

from engine import World
from engine.gym import Task
from engine.kits.racing import Racer
from games.rally.game import Rally
from games.rally.rules import Player
from games.rally.senses import senses_of


def _car_of(world: World, player: int) -> int:
    return next(entity for entity, seat in world.each(Player) if seat.number == player)


class TimeTrial(Task):
    """One lap alone. The reward is 1 for each 10 m gained, and none is gained beyond a missed checkpoint."""

    game_type = Rally
    is_fixed = True
    axes = (("right", "left"), ("brake", "accelerate"))
    buttons = ("handbrake",)
    options = {"mode": "trial", "laps": 1, "wear": False}
    seconds = 120.0
    headroom = 256  # a race has all its entities from the start

    def __init__(self, game: Rally) -> None:
        super().__init__(game)
        self.road = game.data.course(game.race).road
        self.sketch = game.options.mirror not in ("always", game.options.camera)  # which a sketch cannot show

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        return senses_of(world, _car_of(world, player), self.road)

    def score(self, world: World, player: int) -> float:
        return world.get(_car_of(world, player), Racer).progress / 10


class Versus(TimeTrial):
    """The same for two agents, who race each other for a lap."""

    options = {"mode": "versus", "laps": 1, "wear": False}
    players = 2
