"""What an agent in the cockpit observes, and what it is rewarded for."""

import numpy as np
from numpy.typing import ArrayLike

from engine import Transform, World, math3d
from engine.gym import Task, clearances, motion, nearest
from engine.kits.combat import Energy, Health, Stealth
from games.krk.craft import Alien, Pilot
from games.krk.data import FENCE, SCENERY
from games.krk.game import KillOrBeKilled

_BEARINGS = np.radians([0, 20, -20, 45, -45, 90, -90, 180])
_FEELERS = -80 * np.column_stack([math3d.sin(_BEARINGS), np.zeros(8), math3d.cos(_BEARINGS)])


class Duel(Task):
    """The reward is 1 for each kill, 0.1 for each hit, and -0.1 for each hit taken."""

    game_type = KillOrBeKilled
    is_fixed = True
    axes = (("right", "left"), ("reverse", "forward"))
    buttons = ("fire", "hop", "cloak")
    seconds = 300.0

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        craft = world.first(Pilot)
        pose, health = world.get(craft, Transform), world.get(craft, Health)
        energy = world.get(craft, Energy).level / 100 if world.has(craft, Energy) else 0.0
        return [
            (health.hull / health.max_hull, energy, world.has(craft, Stealth) and world.get(craft, Stealth).on),
            motion(world, craft, 50),
            math3d.unrotate(pose.rotation, -pose.position) / 300,  # the station
            clearances(world, craft, _FEELERS, SCENERY | FENCE),
            nearest(world, craft, world.entities(Alien), 4, 200, 50),
        ]

    def score(self, world: World, player: int) -> float:
        return world.stats["kills"] + (world.stats["hits"] - world.stats["hits_taken"]) / 10
