"""What tyres leave behind: dust or spray, the sound of a skid, and marks on the ground."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, Color, System, Vec3, World, rgba, system
from engine.kernel import Array
from engine.kits.racing.car import Car, Footing
from engine.kits.racing.country import Surface
from engine.kits.racing.course import Course
from engine.kits.racing.ground import HeightField
from engine.kits.racing.suspension import AXLE, WHEELBASE
from engine.kits.racing.weather import Weather
from engine.scene import AudioSource, Emitter, Jumped, Model, Parent, Transform

_MARKS = 500  # then the oldest are used again
_MARK_WIDTH, _LONGEST_MARK, _LIFT = 0.27, 6.0, 0.025  # metres
_EVERY = 4  # ticks from one look at the tyres to the next
_DAMPING = 0.8  # the share of a road's dust that the thickest mist keeps down
_IN_THE_DARK = (0.6, 0.6, 0.66, 0.5)  # multiplies dust, which headlights would otherwise turn into a white wall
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


class _Spoor(NamedTuple):
    """What a tyre raises from one surface, and leaves on it."""

    dust: str
    tint: Color
    dustiness: float
    sound: str
    mark: Color


@system(phase="late")
def work_tyres(
    tyre: Tyre,
    mount: Parent,
    pose: Transform,
    emitter: Emitter,
    hum: AudioSource | None,
    world: World,
    ground: HeightField,
    spoors: list[_Spoor],
) -> None:
    if not world.has(mount.entity, Car):
        return
    car, footing = world.get(mount.entity, Car), world.get(mount.entity, Footing)
    spoor = spoors[2 if footing.wading else 1 if footing.on_road else 0]
    moving = min(abs(car.speed) / 9, 1.0) if footing.grounded else 0.0
    sideways = (abs(car.slip) - 0.45 * footing.looseness) * 4
    locked = 1.0 if car.handbrake else 0.7 * car.brake if car.speed > 0 else 0.0
    spinning = car.throttle if car.surge > 7 and car.gear == 1 and footing.grounded else 0.0
    skid = max(min(max(sideways, locked), 1.0) * moving, 0.6 * spinning)
    plume = spoor.dustiness * moving * min(abs(car.speed) / 30 + footing.wading, 1.0)
    emitter.effect, emitter.tint, emitter.strength = spoor.dust, spoor.tint, max(skid, plume)
    if hum is not None:
        hum.sound, hum.volume, hum.pitch = spoor.sound, 0.4 * skid + 0.12 * plume, 0.85 + abs(car.speed) / 120

    x, _, z = pose.position
    start = tyre.last.copy()
    tyre.last = x, ground.height_at(x, z) + _LIFT, z
    if skid > _MARKING and 0.05 < math3d.length(tyre.last - start) < _LONGEST_MARK:
        _lay_mark(world, start, tyre.last, np.array(spoor.mark) * (1.0, 1.0, 1.0, skid))


def _lay_mark(world: World, start: Array, end: Array, color: Array) -> None:
    """Stretch the oldest between the two places."""
    oldest, laid = NOBODY, math.inf
    for entity, mark in world.each(SkidMark):
        if mark.laid < laid:
            oldest, laid = entity, mark.laid
    if oldest:
        world.get(oldest, SkidMark).laid = world.tick
        pose, model = world.get(oldest, Transform), world.get(oldest, Model)
        pose.position, pose.rotation = (start + end) / 2, math3d.look_rotation(end - start)
        pose.scale[0], pose.scale[2] = _MARK_WIDTH, math3d.length(end - start)
        model.visible, model.tint = True, color
        world.emit(Jumped(oldest))


@functools.lru_cache(16)
def _as_a_list(*spoors: _Spoor) -> list[_Spoor]:
    """Worlds that are given one object share what a system has read of it."""
    return list(spoors)


def tyre_system(course: Course, weather: Weather) -> System:
    def spoor(surface: Surface) -> _Spoor:
        if weather.spray:
            return _Spoor(weather.spray, rgba("white"), 0.6, surface.sound, rgba(surface.mark_color))
        tint = rgba(np.multiply(rgba(surface.dust_color), _IN_THE_DARK if weather.night else 1.0))
        dustiness = surface.dustiness * (1 - _DAMPING * weather.mist)
        return _Spoor(surface.dust, tint, dustiness, surface.sound, rgba(surface.mark_color))

    surfaces = course.country.verge, course.country.road, course.country.shallows
    return work_tyres.given(ground=course.ground, spoors=_as_a_list(*map(spoor, surfaces))).paced(_EVERY)
