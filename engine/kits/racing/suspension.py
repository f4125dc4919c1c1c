"""Sets cars on the ground, lets them fly off crests, and tells them what they stand on."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Entity, World, system
from engine.kernel import Array
from engine.kits.racing.barriers import BarrierSystem
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.collisions import CarCollisionSystem
from engine.kits.racing.course import Course
from engine.kits.racing.each import EachSystem
from engine.kits.racing.ground import HeightField
from engine.kits.racing.weather import Weather
from engine.physics import Body
from engine.scene import Transform

WHEELBASE, AXLE = 2.5, 1.62  # metres
WHEELS = tuple((x * AXLE / 2, z * WHEELBASE / 2) for z in (-1, 1) for x in (-1, 1))  # x and z; the front pair first
_TRAVEL = 0.28  # tyres still grip when the car is this far above its resting height
_HARD_LANDING = 3.0  # m/s


@dataclass
class Landed:
    """Event: a car came down on the ground at `speed`."""

    car: Entity
    speed: float


@system
def _settle(
    car: Car, footing: Footing, body: Body, pose: Transform, entity: Entity, world: World, dt: float,
    ground: HeightField, water: float, edge: float, feels: Array,
) -> None:  # fmt: skip
    """`feels` has a row each for the verge, the road and water. At `edge` metres aside, no wheel is on the road."""
    sin, cos, (x, height, z) = math3d.sin(car.heading), math3d.cos(car.heading), pose.position
    floor = rise = bank = 0.0
    for across, back in WHEELS:
        under = ground.height_at(x + cos * across + sin * back, z + cos * back - sin * across)
        floor, rise, bank = floor + under / 4, rise - under / (4 * back), bank + under / (4 * across)

    x, y, z = body.velocity
    climb, grounded = rise * (-sin * x - cos * z) + bank * (cos * x - sin * z), height < floor + _TRAVEL
    if grounded and not footing.grounded and climb - y > _HARD_LANDING:
        world.emit(Landed(entity, float(climb - y)))
    if height <= floor:
        pose.position[1], body.velocity[1] = floor, max(y, climb)

    pitch = math3d.atan(rise) if grounded else 0.5 * math3d.atan2(y, math3d.hypot(x, z) + 10)
    settle = (22.0 if grounded else 2.5) * dt
    footing.pitch += (pitch - footing.pitch) * settle
    footing.roll += ((math3d.atan(bank) if grounded else 0.0) - footing.roll) * settle
    footing.grounded, footing.wading = grounded, floor < water
    pose.rotation = math3d.euler(car.heading, footing.pitch, footing.roll)

    share = min(max((edge - abs(footing.aside)) / AXLE, 0.0), 1.0)  # the road gives way over the width of a car
    footing.on_road = share > 0.5
    feel = feels[2 if footing.wading else 0] * (1 - share) + feels[1] * share
    footing.grip, footing.braking, footing.looseness, footing.drag = feel


class SuspensionSystem(EachSystem, phase="collision", after=(CarCollisionSystem, BarrierSystem)):
    """Keeps each car's height, tilt and `Footing`."""

    def __init__(self, course: Course, weather: Weather) -> None:
        self.course = course
        surfaces = course.country.verge, course.country.road, course.country.shallows
        feels = np.array([(s.grip * weather.grip, s.grip * weather.braking, s.looseness, s.drag) for s in surfaces])
        edge = course.road.width / 2 + AXLE
        self.steps = (_settle.given(ground=course.ground, water=course.water, edge=edge, feels=feels),)

    def process(self, dt: float) -> None:
        rows, footing = self.world.rows(Car, Footing, Body, Transform), self.world.columns(Footing)
        places = self.world.columns(Transform).position.take(rows, axis=0)[:, ::2]
        footing.along[rows], footing.aside[rows] = self.course.road.locate(places)
        super().process(dt)
