"""What an agent at the wheel observes. A trained rival in the game sees just the same."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine import World, math3d
from engine.gym import nearest
from engine.kernel import Array
from engine.kits.racing import Car, Footing, Racer, Road

SENSES = 23  # numbers
_NO_CAR = np.zeros((1, 8))


def _turn_at(road: Road, along: float, heading: float) -> float:
    x, z = road.sample_one(road.forwards, along)
    return (math3d.atan2(-x, -z) - heading + math.pi) % math.tau - math.pi


def _nearest_car(world: World, entity: int) -> Array:
    if len(world.rows(Car)) == 1:
        return _NO_CAR
    return nearest(world, entity, world.entities(Car), count=1, reach=50, speed=40)


def senses_of(world: World, entity: int, road: Road) -> list[ArrayLike]:
    """The car, the way that the road runs for the next 100 m, and the nearest other car."""
    car, footing = world.get(entity, Car), world.get(entity, Footing)
    return [
        (car.speed / 40, car.slip, car.yaw_rate, car.wheel, footing.aside / road.width * 2),
        (footing.on_road, footing.grounded, world.get(entity, Racer).missed),
        [_turn_at(road, footing.along + metres, car.heading) for metres in (0.0, 10.0, 20.0, 35.0, 50.0, 75.0, 100.0)],
        _nearest_car(world, entity),
    ]
