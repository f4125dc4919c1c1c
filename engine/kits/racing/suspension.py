"""Sets cars on the ground, lets them fly off crests, and tells them what they stand on."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Entity, System
from engine.kernel import Array
from engine.kits.racing.barriers import BarrierSystem
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.collisions import CarCollisionSystem
from engine.kits.racing.course import Course
from engine.kits.racing.weather import Weather
from engine.physics import Body
from engine.scene import Transform

WHEELBASE, AXLE = 2.5, 1.62  # metres
WHEELS = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]) * (AXLE / 2, WHEELBASE / 2)  # x and z; the front pair first
_TRAVEL = 0.28  # tyres still grip when the car is this far above its resting height
_HARD_LANDING = 3.0  # m/s


@dataclass
class Landed:
    """Event: a car came down on the ground at `speed`."""

    car: Entity
    speed: float


def wheel_places(positions: Array, headings: Array) -> Array:
    """The (x, z) of each car's four wheels."""
    sin, cos, (x, z) = math3d.sin(headings)[:, None], math3d.cos(headings)[:, None], WHEELS.T
    return np.stack([cos * x + sin * z, cos * z - sin * x], axis=-1) + positions[:, None, ::2]


class SuspensionSystem(System, phase="collision", after=(CarCollisionSystem, BarrierSystem)):
    """Keeps each car's height, tilt and `Footing`."""

    def __init__(self, course: Course, weather: Weather) -> None:
        self.course = course
        surfaces = course.country.verge, course.country.road, course.country.shallows
        self._feel = np.array(
            [(s.grip * weather.grip, s.grip * weather.braking, s.looseness, s.drag) for s in surfaces]
        ).T

    def process(self, dt: float) -> None:
        world = self.world
        rows = world.rows(Car, Footing, Body, Transform)
        footing, pose, body = world.columns(Footing), world.columns(Transform), world.columns(Body)
        position, velocity, heading = pose.position[rows], body.velocity[rows], world.columns(Car).heading[rows]
        a, b, c, d = self.course.ground.height(wheel_places(position, heading)).T
        floor, rise, bank = (a + b + c + d) / 4, (a + b - c - d) / (2 * WHEELBASE), (b + d - a - c) / (2 * AXLE)

        sin, cos, (x, y, z) = math3d.sin(heading), math3d.cos(heading), velocity.T
        climb = rise * (-sin * x - cos * z) + bank * (cos * x - sin * z)
        touching, grounded = position[:, 1] <= floor, position[:, 1] < floor + _TRAVEL
        for n in np.flatnonzero(grounded & ~footing.grounded[rows] & (climb - y > _HARD_LANDING)):
            world.emit(Landed(world.ids.item(rows[n]), climb[n] - y[n]))
        pose.position[rows, 1] = np.maximum(position[:, 1], floor)
        body.velocity[rows, 1] = np.where(touching, np.maximum(y, climb), y)

        flight = 0.5 * math3d.atan2(y, math3d.hypot(x, z) + 10)
        settle = np.where(grounded, 22.0, 2.5) * dt
        footing.pitch[rows] += (np.where(grounded, math3d.atan(rise), flight) - footing.pitch[rows]) * settle
        footing.roll[rows] += (math3d.atan(bank) * grounded - footing.roll[rows]) * settle
        footing.grounded[rows] = grounded
        pose.rotation[rows] = math3d.euler(heading, footing.pitch[rows], footing.roll[rows])
        footing.wading[rows] = floor < self.course.water
        self._feel_surface(rows, position[:, ::2])

    def _feel_surface(self, rows: Array, places: Array) -> None:
        """The road gives way to the verge over the width of a car."""
        footing, road = self.world.columns(Footing), self.course.road
        footing.along[rows], footing.aside[rows] = _, aside = road.locate(places)
        share = np.minimum(np.maximum((road.width / 2 + AXLE - np.abs(aside)) / AXLE, 0.0), 1.0)
        footing.on_road[rows] = share > 0.5
        feel = self._feel[:, 2 * footing.wading[rows]] * (1 - share) + self._feel[:, 1:2] * share
        footing.grip[rows], footing.braking[rows], footing.looseness[rows], footing.drag[rows] = feel
