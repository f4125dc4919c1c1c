"""What an agent who leads a squad observes, and what it is rewarded for."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine import World
from engine.ecs import row_of
from engine.gym import Task, motion, nearest
from engine.kernel import Array, kernel, pure
from engine.kits.combat import Health, Team
from games.squad.fleet import Fighter, player_of
from games.squad.game import SquadCommander

_ENEMIES, _FRIENDS = 4, 2  # how many of each it sees
_ROW_BITS = row_of(-1)  # those of an id


@pure
@kernel
def _split(ships: Array, sides: Array, side: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Into the enemies of a side and its own."""
    is_friendly = sides[ships & _ROW_BITS] == side
    return ships[~is_friendly], ships[is_friendly]


class Skirmish(Task):
    """The reward is 1 for each of its own kills, 0.1 for each enemy lost and -0.1 for each friend lost."""

    game_type = SquadCommander
    is_fixed = True
    axes = (("pitch_down", "pitch_up"), ("yaw_left", "yaw_right"), ("roll_left", "roll_right"), ("aft", "fore"))
    buttons = ("fire",)
    seconds = 600.0

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        if not world.alive(ship := player_of(world)):
            return [np.zeros(7 + 8 * (_ENEMIES + _FRIENDS))]
        health = world.get(ship, Health)
        enemies, friends = _split(world.entities(Fighter), world.columns(Team).side, world.get(ship, Team).side)
        return [
            health.hull / health.max_hull,
            motion(world, ship, 80),
            nearest(world, ship, enemies, _ENEMIES, 300, 80),
            nearest(world, ship, friends, _FRIENDS, 300, 80),
        ]

    def score(self, world: World, player: int) -> float:
        return world.stats["own_kills"] + (world.stats["kills"] - world.stats["losses"]) / 10

    def over(self, world: World) -> bool:
        return super().over(world) or not world.alive(player_of(world))
