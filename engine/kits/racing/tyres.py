"""What tyres leave behind: dust or spray, the sound of a skid, and marks on the ground."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import System, Vec3, World, code, rgba, row_of
from engine.kernel import Array, kernel
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.course import Course
from engine.kits.racing.ground import height_in
from engine.kits.racing.suspension import AXLE, WHEELBASE
from engine.kits.racing.weather import Weather
from engine.math3d import compiled as m
from engine.scene import AudioSource, Emitter, Jumped, Model, Parent, Transform

_MARKS = 500  # then the oldest are used again
_MARK_WIDTH, _LONGEST_MARK, _LIFT = 0.27, 6.0, 0.025  # metres
_EVERY = 4  # ticks from one look at the tyres to the next
_MARKING = 0.3  # the least skid that leaves one


@dataclass
class Tyre:
    """Where a rear tyre of its parent car meets the ground."""

    last: Vec3 = (0.0, 0.0, 0.0)  # where its newest mark ended


@dataclass
class SkidMark:
    """One of a fixed pool of patches."""

    laid: int = -1  # the tick


def fit_tyres(world: World, car: int) -> None:
    """Let a car raise dust, sound in a skid and leave marks."""
    for side in (-1, 1):
        place = Parent(car, (side * AXLE / 2, 0.0, WHEELBASE / 2), math3d.euler(pitch=-0.5))
        dust = Emitter(strength=0.0, offset=(0.0, 0.25, 0.1), far=110.0)
        world.spawn(Transform(), place, Tyre(), dust, *([AudioSource(volume=0.0, reach=8.0)] if side > 0 else []))
    if not len(world.rows(SkidMark)):
        world.spawn_batch(_MARKS, Transform(), Model("plane", visible=False, shadow=False, far=90.0), SkidMark())


@kernel
def _skids(
    cars: Array, speed: Array, slip: Array, surge: Array, gear: Array, throttle: Array, brake: Array, handbrake: Array,
    grounded: Array, on_road: Array, wading: Array, looseness: Array, dustiness: Array,
) -> tuple[Array, Array, Array]:  # fmt: skip
    """For a tyre of each of these cars: its surface's number, how hard it skids, and the dust that it raises anyway."""
    surface = np.empty(len(cars), np.int64)
    skid = np.empty(len(cars))
    plume = np.empty(len(cars))
    for n, car in enumerate(cars):
        moving = min(abs(speed[car]) / 9, 1.0) * grounded[car]
        sideways = (abs(slip[car]) - 0.45 * looseness[car]) * 4
        locked = 1.0 if handbrake[car] else 0.7 * brake[car] * (speed[car] > 0)
        spinning = throttle[car] if surge[car] > 7 and gear[car] == 1 and grounded[car] else 0.0
        surface[n] = 2 if wading[car] else 1 if on_road[car] else 0
        skid[n] = max(min(max(sideways, locked), 1.0) * moving, 0.6 * spinning)
        plume[n] = dustiness[surface[n]] * moving * min(abs(speed[car]) / 30 + wading[car], 1.0)
    return surface, skid, plume


@kernel
def _lay_marks(
    tyres: Array, skid: Array, colors: Array, last: Array, pool: Array, laid: Array, tick: int,
    position: Array, rotation: Array, scale: Array, visible: Array, tint: Array,
    heights: Array, corner: Array, cell: float,
) -> Array:  # fmt: skip
    """Stretch the oldest marks from where each skidding tyre was to where it is. Returns their rows."""
    marks, count = np.empty(len(tyres), np.int64), 0
    for n, tyre in enumerate(tyres):
        x, z = position[tyre, 0], position[tyre, 2]
        start, end = m.vec(last, tyre), (x, height_in(heights, corner, cell, x, z) + _LIFT, z)
        m.put(last, tyre, end)
        way = m.sub(end, start)
        length = m.length(way)
        if skid[n] > _MARKING and 0.05 < length < _LONGEST_MARK and len(pool):
            mark = pool[0]
            for other in pool:
                mark = other if laid[other] < laid[mark] else mark
            laid[mark], visible[mark], marks[count], count = tick, True, mark, count + 1
            for band in range(4):
                tint[mark, band] = colors[n, band] * (skid[n] if band == 3 else 1.0)
            raised = m.turn((0.0, 0.0, 0.0, 1.0), (m.atan2(way[1], m.hypot(way[0], way[2])), 0.0, 0.0))
            m.put(position, mark, m.along(start, way, 0.5))
            m.put_quat(rotation, mark, m.turn(raised, (0.0, m.atan2(-way[0], -way[2]), 0.0)))
            scale[mark, 0], scale[mark, 2] = _MARK_WIDTH, length
    return marks[:count]


class TyreSystem(System, phase="late"):
    """Works each `Tyre`."""

    def __init__(self, course: Course, weather: Weather) -> None:
        self.ground, surfaces = course.ground, (course.country.verge, course.country.road, course.country.shallows)
        self._effects = np.array([code(weather.spray or surface.dust) for surface in surfaces])
        self._tints = np.array([rgba("white" if weather.spray else surface.dust_color) for surface in surfaces])
        self._dustiness = np.array([0.6 if weather.spray else surface.dustiness for surface in surfaces])
        self._sounds = np.array([code(surface.sound) for surface in surfaces])
        self._marks = np.array([rgba(surface.mark_color) for surface in surfaces])

    def process(self, dt: float) -> None:
        world = self.world
        if world.tick % _EVERY:
            return
        rows = world.rows(Tyre, Parent, Emitter)
        car, footing, emitter, hum = (world.columns(cls) for cls in (Car, Footing, Emitter, AudioSource))
        cars = row_of(world.columns(Parent).entity[rows])
        surface, skid, plume = _skids(
            cars, car.speed, car.slip, car.surge, car.gear, car.throttle, car.brake, car.handbrake,
            footing.grounded, footing.on_road, footing.wading, footing.looseness, self._dustiness,
        )  # fmt: skip
        emitter.effect[rows], emitter.tint[rows] = self._effects[surface], self._tints[surface]
        emitter.strength[rows] = np.maximum(skid, plume)
        hum.sound[rows], hum.volume[rows] = self._sounds[surface], 0.4 * skid + 0.12 * plume
        hum.pitch[rows] = 0.85 + np.abs(car.speed[cars]) / 120

        pose = world.columns(Transform)
        model = world.columns(Model)
        ground = self.ground
        marks = _lay_marks(
            rows, skid, self._marks[surface], world.columns(Tyre).last,
            world.rows(SkidMark), world.columns(SkidMark).laid, world.tick,
            pose.position, pose.rotation, pose.scale, model.visible, model.tint,
            ground.heights, ground.corner, ground.cell,
        )  # fmt: skip
        for mark in world.ids[marks].tolist():
            world.emit(Jumped(mark))
