"""What a player's instruments show. The cockpit draws this, and the bot knows no more."""

import numpy as np

from engine import Array, Transform, World, math3d
from engine.input import Players
from engine.kits.combat import Stealth, Team
from games.krk.craft import Alien, Marked, Pilot


def in_sight(world: World, player: int, rows: Array) -> Array:
    """Those of the rows that are within the reach of the player's instruments, or are `Marked`."""
    if (sight := world.get(player, Pilot).sight) == np.inf:
        return rows
    distance = math3d.length(world.columns(Transform).position[rows] - world.get(player, Transform).position)
    return rows[(distance <= sight) | world.present(Marked)[rows]]


def rivals_of(world: World, player: int) -> Array:
    """The rows of the craft that a player can see and should shoot."""
    rows, cloaks = world.rows(Alien), world.rows(Stealth)
    if Players.of(world):
        pilots, side = world.rows(Pilot, Stealth), world.columns(Team).side
        rows = np.concatenate([rows, pilots[side[pilots] != world.get(player, Team).side]])
    if len(cloaked := cloaks[world.columns(Stealth).on[cloaks]]):
        rows = rows[(rows[:, None] != cloaked).all(axis=1)]
    return in_sight(world, player, rows)
