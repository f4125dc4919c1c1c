"""Sets cars on the ground, lets them fly off crests, and tells them what they stand on."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Entity, World, system
from engine.kernel import Array
from engine.kits.racing.barriers import stop_cars_at_barriers
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.collisions import part_cars
from engine.kits.racing.country import Surface
from engine.kits.racing.course import Course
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


@system(phase="collision", after=(part_cars, stop_cars_at_barriers))
def settle_cars(
    car: Car, footing: Footing, body: Body, pose: Transform, entity: Entity, world: World, dt: float, course: Course
) -> None:
    """Rest it on its four wheels."""
    sin, cos = math3d.sin(car.heading), math3d.cos(car.heading)
    x, height, z = pose.position
    floor = rise = bank = 0.0
    for across, back in WHEELS:
        under = course.ground.height_at(x + cos * across + sin * back, z + cos * back - sin * across)
        floor += under / 4
        rise -= under / (4 * back)
        bank += under / (4 * across)
    footing.along, footing.aside = course.road.locate_one(x, z)

    x, y, z = body.velocity
    climb, down = rise * (-sin * x - cos * z) + bank * (cos * x - sin * z), height < floor + _TRAVEL
    if down and not footing.grounded and climb - y > _HARD_LANDING:
        world.emit(Landed(entity, float(climb - y)))
    if height <= floor:
        pose.position[1], body.velocity[1] = floor, max(y, climb)

    settle = (22.0 if down else 2.5) * dt
    pitch = math3d.atan(rise) if down else 0.5 * math3d.atan2(y, math3d.hypot(x, z) + 10)
    footing.pitch += (pitch - footing.pitch) * settle
    footing.roll += ((math3d.atan(bank) if down else 0.0) - footing.roll) * settle
    footing.grounded, footing.wading = down, floor < course.water
    pose.rotation = math3d.euler(car.heading, footing.pitch, footing.roll)


@system(phase="collision", after=settle_cars)
def feel_the_surface(footing: Footing, course: Course, weather: Weather) -> None:
    """The road gives way to what lies beside it over the width of a car."""
    share = min(max((course.road.width / 2 + AXLE - abs(footing.aside)) / AXLE, 0.0), 1.0)
    footing.on_road = share > 0.5

    def feel(surface: Surface) -> Array:
        return np.array((surface.grip * weather.grip, surface.grip * weather.braking, surface.looseness, surface.drag))

    beside = feel(course.country.shallows) if footing.wading else feel(course.country.verge)
    footing.grip, footing.braking, footing.looseness, footing.drag = (
        beside * (1 - share) + feel(course.country.road) * share
    )
