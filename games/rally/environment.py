"""What an agent at the wheel observes, and what it is rewarded for."""

import numpy as np
from numpy.typing import ArrayLike

from engine import World, math3d
from engine.gym import Task, nearest
from engine.kits.racing import Car, Footing, Racer
from games.rally.game import Rally
from games.rally.rules import Player

_AHEAD = np.array([0.0, 10, 20, 35, 50, 75, 100])  # metres along the road


def _car_of(world: World, player: int) -> int:
    return next(entity for entity, seat in world.each(Player) if seat.number == player)


class TimeTrial(Task):
    """One lap alone. The reward is 1 for each 10 m gained, and none is gained beyond a missed checkpoint."""

    game_type = Rally
    axes = (("right", "left"), ("brake", "accelerate"))
    buttons = ("handbrake",)
    options = {"mode": "trial", "laps": 1}
    seconds = 120.0

    def observe(self, world: World, player: int) -> list[ArrayLike]:
        entity, road = _car_of(world, player), self.game.data.course(self.game.options).road
        car = world.get(entity, Car)
        footing = world.get(entity, Footing)
        cars = world.entities(Car)
        return [
            (car.speed / 40, car.slip, car.yaw_rate, car.wheel, footing.aside / road.width * 2),
            (footing.on_road, footing.grounded, world.get(entity, Racer).missed),
            math3d.wrap_angle(road.heading(footing.along + _AHEAD) - car.heading),
            nearest(world, entity, cars[cars != entity], 1, 50, 40),
        ]

    def score(self, world: World, player: int) -> float:
        return world.get(_car_of(world, player), Racer).progress / 10


class Versus(TimeTrial):
    """The same for two agents, who race each other for a lap."""

    options = {"mode": "versus", "laps": 1}
    players = 2
