"""What tyres leave behind: dust or spray, the sound of a skid, and marks on the ground."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import System, Vec3, World, code, rgba, row_of
from engine.kernel import Array
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.course import Course
from engine.kits.racing.suspension import AXLE, WHEELBASE
from engine.kits.racing.weather import Weather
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
        world.spawn(Transform(), place, Tyre(), dust, *[AudioSource(volume=0.0, reach=8.0)] * (side > 0))
    if not len(world.rows(SkidMark)):
        world.spawn_batch(_MARKS, Transform(), Model("plane", visible=False, shadow=False, far=90.0), SkidMark())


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
        speed, surface = np.abs(car.speed[cars]), np.maximum(footing.on_road[cars], 2 * footing.wading[cars])
        moving = np.minimum(speed / 9, 1.0) * footing.grounded[cars]
        sideways = (np.abs(car.slip[cars]) - 0.45 * footing.looseness[cars]) * 4
        locked = np.maximum(car.handbrake[cars], 0.7 * car.brake[cars] * (car.speed[cars] > 0))
        spinning = car.throttle[cars] * (car.surge[cars] > 7) * (car.gear[cars] == 1) * footing.grounded[cars]
        skid = np.maximum(np.minimum(np.maximum(sideways, locked), 1.0) * moving, 0.6 * spinning)

        plume = self._dustiness[surface] * moving * np.minimum(speed / 30 + footing.wading[cars], 1.0)
        emitter.effect[rows], emitter.tint[rows] = self._effects[surface], self._tints[surface]
        emitter.strength[rows] = np.maximum(skid, plume)
        hum.sound[rows], hum.volume[rows], hum.pitch[rows] = (
            self._sounds[surface],
            0.4 * skid + 0.12 * plume,
            0.85 + speed / 120,
        )
        self._mark(rows, skid, self._marks[surface])

    def _mark(self, rows: Array, skid: Array, colors: Array) -> None:
        world, pose, last = self.world, self.world.columns(Transform), self.world.columns(Tyre).last
        starts, ends = last[rows], self.ground.place(pose.position[rows, ::2], _LIFT)
        last[rows] = ends
        lengths = math3d.length(ends - starts)
        marking = np.flatnonzero((skid > _MARKING) & (lengths > 0.05) & (lengths < _LONGEST_MARK))
        if not len(marking):
            return
        pool, laid, model = world.rows(SkidMark), world.columns(SkidMark).laid, world.columns(Model)
        marks, way = pool[np.argsort(laid[pool], kind="stable")[: len(marking)]], (ends - starts)[marking]
        laid[marks], model.visible[marks], model.tint[marks] = world.tick, True, colors[marking]
        model.tint[marks, 3] *= skid[marking]
        pose.position[marks] = starts[marking] + way / 2
        pose.rotation[marks] = math3d.euler(math3d.bearing(way), math3d.asin(way[:, 1] / lengths[marking]))
        pose.scale[marks, 0], pose.scale[marks, 2] = _MARK_WIDTH, lengths[marking]
        for mark in world.ids[marks].tolist():
            world.emit(Jumped(mark))
