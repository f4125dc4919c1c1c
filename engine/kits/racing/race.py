"""Checkpoints in order, laps, times and places; and the way back to the road."""

import itertools
import math
from dataclasses import dataclass, field

from engine import math3d
from engine.ecs import Entity, World, row_of, system
from engine.kernel import Array
from engine.kits.racing.car import Car, Footing, drive_cars
from engine.kits.racing.contact import REACH
from engine.kits.racing.course import Course
from engine.kits.racing.road import Road
from engine.kits.racing.scenery import VERGE
from engine.physics import Body
from engine.scene import Jumped, Transform

_SLACK = 2.5  # metres beyond a gate's posts that still count
_OVERSHOT = 20.0  # metres past a checkpoint by which it has been missed
_HEADWAY = 100.0  # metres; a car that is rescued again with less, and no checkpoint, goes back to the same place
_RESCUE_SPEED = 6.0  # m/s


@dataclass
class Race:
    """A resource. Cars are held until the world's time reaches `start`."""

    laps: int = 3
    start: float = 3.0

    def clock(self, world: World) -> float:
        """Seconds since the start; negative before it."""
        return world.time - self.start


@dataclass
class Racer:
    """A car's standing in the `Race`. Times are on its clock."""

    name: str = ""
    splits: list[float] = field(default_factory=list)  # when it passed each checkpoint
    place: int = 1
    progress: float = 0.0  # metres, counting none beyond its next checkpoint
    safe: float = 0.0  # its progress when it was last on the road
    wrong_way: float = 0.0  # seconds for which it has been going backward
    missed: bool = False  # it has gone by its next checkpoint
    finished: bool = False
    checkpoints: int = 6  # in a lap; the `RacePlugin` sets it from its road
    rescued: float = -math.inf  # its progress where it was last put back on the road, since its last checkpoint

    @property
    def checkpoint(self) -> int:
        """The next one, from 1."""
        return len(self.splits) % self.checkpoints + 1

    @property
    def lap_starts(self) -> list[float]:
        """When each lap began, the present one too."""
        return [0.0, *self.splits[self.checkpoints - 1 :: self.checkpoints]]

    @property
    def lap_times(self) -> list[float]:
        """Of the laps that it has completed."""
        return [end - start for start, end in itertools.pairwise(self.lap_starts)]


@dataclass
class Passed:
    """Event: a car took its next checkpoint, perhaps ending a lap or its race."""

    car: Entity
    lap: bool
    finished: bool


def grid_place(road: Road, slot: int) -> tuple[float, float]:
    """How far along and aside a car starts. Slot 0 is at the front."""
    return road.start - 6.0 - 5.5 * slot, (road.width / 5) * (1 if slot % 2 else -1)


def put_on_road(world: World, entity: int, course: Course, along: float, aside: float, speed: float = 0.0) -> None:
    """Set a car down, facing the way that the road runs."""
    car = world.get(entity, Car)
    footing = world.get(entity, Footing)
    x, z = course.road.at(along, aside)
    car.heading = float(course.road.heading(along))
    car.speed = speed
    car.gear = 1
    car.yaw_rate = car.slide = car.slip = 0.0
    car.before = x, z, car.heading
    footing.along, footing.aside = along % course.road.length, aside
    world.get(entity, Transform).position = x, course.ground.height_at(x, z), z
    world.get(entity, Body).velocity = math3d.forward(math3d.euler(car.heading)) * speed
    world.emit(Jumped(entity))


@system(phase="input")
def hold_cars_on_the_grid(car: Car, race: Race, world: World) -> None:
    car.held = race.clock(world) < 0


@system(phase="drive", before=drive_cars)
def rescue_cars(car: Car, footing: Footing, racer: Racer | None, entity: Entity, world: World, course: Course) -> None:
    """Return one that asks to the road; a `Racer`, to where it left it.

    One that has made little headway since its last rescue goes back to the same place, so that being put straight
    again and again is no way round a bend.
    """

    def is_taken(place: Array) -> bool:
        cars = world.query(Car, Transform)
        return any(
            other != entity and math3d.length(place - pose.position[::2]) < 2 * REACH for other, (_, pose) in cars
        )

    if car.rescue and not car.held:
        along = footing.along
        if racer is not None:
            if not 0 <= racer.safe - racer.rescued < _HEADWAY:
                racer.rescued = racer.safe
            along = course.road.start + racer.rescued
        while is_taken(course.road.at(along)):
            along -= REACH
        put_on_road(world, entity, course, along, 0.0, min(abs(car.speed), _RESCUE_SPEED))
    car.rescue = False


@system(phase="response")
def count_checkpoints(
    racer: Racer,
    car: Car,
    footing: Footing,
    pose: Transform,
    race: Race,
    entity: Entity,
    world: World,
    dt: float,
    road: Road,
) -> None:
    count = racer.checkpoints = len(road.checkpoints)
    if racer.finished:
        return
    if (share := _crossing(road, road.checkpoints[len(racer.splits) % count], car, pose)) is not None:
        racer.splits.append(race.clock(world) + share * dt)
        racer.rescued, racer.finished = -math.inf, len(racer.splits) == race.laps * count
        world.emit(Passed(entity, len(racer.splits) % count == 0, racer.finished))
        if racer.finished:
            return
    gate = (len(racer.splits) + 1) * (road.lap / count)
    past = road.ahead(footing.along - road.start, gate)
    racer.progress, racer.missed = gate + min(past, 0.0), past > _OVERSHOT
    if footing.on_road and past < 0:
        racer.safe = gate + min(past, -2 * REACH)
    way = road.headings[int(footing.along / road.spacing) % len(road.headings)]
    is_backward = car.speed * math3d.cos(car.heading - way) < -3.0 and not racer.missed
    racer.wrong_way = racer.wrong_way + dt if is_backward else 0.0


def _crossing(road: Road, gate: float, car: Car, pose: Transform) -> float | None:
    """How far through this tick the car went forward through the gate that is so far along, if it did."""
    middle, ahead = road.sample_one(road.points, gate), math3d.normalize(road.sample_one(road.forwards, gate))
    start, end = car.before[:2] - middle, pose.position[::2] - middle
    before, after = math3d.dot(start, ahead), math3d.dot(end, ahead)
    aside = end[1] * ahead[0] - end[0] * ahead[1]
    if before < 0 <= after and abs(aside) < road.width / 2 + VERGE + _SLACK:
        return float(before / (before - after))
    return None


@system(phase="response", after=count_checkpoints)
def rank_racers(racer: Racer, _: Car, entity: Entity, world: World) -> None:
    """By checkpoints passed, then by the time of finishing, then by progress."""

    def rank(one: Racer, its_entity: Entity) -> tuple[int, float, float, int]:
        return -len(one.splits), one.splits[-1] if one.finished else math.inf, -one.progress, row_of(its_entity)

    racer.place = 1
    for other, (rival, _car) in world.query(Racer, Car):
        racer.place += rank(rival, other) < rank(racer, entity)
