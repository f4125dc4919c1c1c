"""Sets cars on the ground, lets them fly off crests, and tells them what they stand on."""

from dataclasses import dataclass

import numpy as np

from engine.ecs import Entity, System
from engine.kernel import Array, kernel
from engine.kits.racing.barriers import BarrierSystem
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.collisions import CarCollisionSystem
from engine.kits.racing.course import Course
from engine.kits.racing.ground import height_in
from engine.kits.racing.weather import Weather
from engine.math3d import compiled as m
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


@kernel
def _settle(
    rows: Array, position: Array, rotation: Array, velocity: Array, heading: Array,
    grounded: Array, wading: Array, pitch: Array, roll: Array,
    heights: Array, corner: Array, cell: float, water: float, dt: float,
) -> Array:  # fmt: skip
    """Rest each car on its four wheels. Returns the speed at which each has landed, or 0."""
    landings = np.zeros(len(rows))
    for n, row in enumerate(rows):
        sin = m.sin(heading[row])
        cos = m.cos(heading[row])
        x, height, z = m.vec(position, row)
        floor = rise = bank = 0.0
        for across, back in WHEELS:
            under = height_in(heights, corner, cell, x + cos * across + sin * back, z + cos * back - sin * across)
            floor = floor + under / 4
            rise = rise - under / (4 * back)
            bank = bank + under / (4 * across)

        x, y, z = m.vec(velocity, row)
        climb, down = rise * (-sin * x - cos * z) + bank * (cos * x - sin * z), height < floor + _TRAVEL
        if down and not grounded[row] and climb - y > _HARD_LANDING:
            landings[n] = climb - y
        if height <= floor:
            position[row, 1], velocity[row, 1] = floor, max(y, climb)

        settle = (22.0 if down else 2.5) * dt
        pitch[row] += ((m.atan(rise) if down else 0.5 * m.atan2(y, m.hypot(x, z) + 10)) - pitch[row]) * settle
        roll[row] += ((m.atan(bank) if down else 0.0) - roll[row]) * settle
        grounded[row], wading[row] = down, floor < water
        tilted = m.turn(m.turn((0.0, 0.0, 0.0, 1.0), (0.0, 0.0, roll[row])), (pitch[row], 0.0, 0.0))
        m.put_quat(rotation, row, m.turn(tilted, (0.0, heading[row], 0.0)))
    return landings


@kernel
def _feel_surface(
    rows: Array, aside: Array, wading: Array, on_road: Array, feels: tuple[Array, ...], surfaces: Array, edge: float
) -> None:
    """`surfaces` has the `feels` of the verge, the road and water. At `edge` metres aside, no wheel is on the road."""
    for row in rows:
        share = min(max((edge - abs(aside[row])) / AXLE, 0.0), 1.0)  # the road gives way over the width of a car
        on_road[row] = share > 0.5
        for n in range(len(feels)):
            feels[n][row] = surfaces[2 if wading[row] else 0, n] * (1 - share) + surfaces[1, n] * share


class SuspensionSystem(System, phase="collision", after=(CarCollisionSystem, BarrierSystem)):
    """Keeps each car's height, tilt and `Footing`."""

    def __init__(self, course: Course, weather: Weather) -> None:
        self.course = course
        surfaces = course.country.verge, course.country.road, course.country.shallows
        self._surfaces = np.array(
            [(s.grip * weather.grip, s.grip * weather.braking, s.looseness, s.drag) for s in surfaces]
        )

    def process(self, dt: float) -> None:
        world = self.world
        ground = self.course.ground
        road = self.course.road
        rows = world.rows(Car, Footing, Body, Transform)
        footing = world.columns(Footing)
        pose = world.columns(Transform)
        landings = _settle(
            rows, pose.position, pose.rotation, world.columns(Body).velocity, world.columns(Car).heading,
            footing.grounded, footing.wading, footing.pitch, footing.roll,
            ground.heights, ground.corner, ground.cell, self.course.water, dt,
        )  # fmt: skip
        for n in landings.nonzero()[0].tolist():
            world.emit(Landed(world.ids.item(rows[n]), landings.item(n)))
        footing.along[rows], footing.aside[rows] = road.locate(pose.position.take(rows, axis=0)[:, ::2])
        feels = footing.grip, footing.braking, footing.looseness, footing.drag
        _feel_surface(
            rows, footing.aside, footing.wading, footing.on_road, feels, self._surfaces, road.width / 2 + AXLE
        )
