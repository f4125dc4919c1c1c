"""What an agent in the fighter observes, and what it is rewarded for."""

import numpy as np
from numpy.typing import ArrayLike

from engine import Transform, World, math3d
from engine.ecs import NOBODY
from engine.gym import Task, clearances, motion, nearest
from engine.kits.combat import Health, Selection
from games.spacecombat.data import GATE, ROCKS
from games.spacecombat.dogfight import Dogfighter
from games.spacecombat.game import SpaceCombat
from games.spacecombat.spawning import Player

_FEELERS = 200 * np.array([(0, 0, -1), (0.3, 0, -1), (-0.3, 0, -1), (0, 0.3, -1), (0, -0.3, -1)])


class Sortie(Task):
    """The reward is a hundredth of the points scored, and -0.02 for each hit taken. It ends when the ship is lost."""

    game_type = SpaceCombat
    is_fixed = True
    axes = (("down", "up"), ("right", "left"), ("roll_right", "roll_left"), ("decelerate", "accelerate"))
    buttons = ("gun", "missile", "nearest_enemy")
    seconds = 600.0

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        ship = world.first(Player)
        pose, health = world.get(ship, Transform), world.get(ship, Health)
        target = world.get(ship, Selection).entity if world.has(ship, Selection) else NOBODY
        return [
            (health.hull / health.max_hull, health.shield / max(health.max_shield, 1)),
            motion(world, ship, 150),
            math3d.unrotate(pose.rotation, self.game.data.mission.gate - pose.position) / 2000,
            clearances(world, ship, _FEELERS, ROCKS | GATE),
            nearest(world, ship, np.array([target] if world.has(target, Transform) else [], np.int64), 1, 600, 150),
            nearest(world, ship, world.entities(Dogfighter), 4, 600, 150),
        ]

    def score(self, world: World, player: int) -> float:
        return world.stats["score"] / 100 - world.stats["hits_taken"] / 50

    def over(self, world: World) -> bool:
        return super().over(world) or world.get(world.first(Player), Health).hull <= 0
