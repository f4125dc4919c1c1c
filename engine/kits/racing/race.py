"""Checkpoints in order, laps, times and places; and the way back to the road."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from engine import math3d
from engine.ecs import Entity, System, World
from engine.kernel import Array, kernel
from engine.kits.racing.car import Car, CarSystem, Footing
from engine.kits.racing.contact import REACH
from engine.kits.racing.course import Course
from engine.kits.racing.road import Road, facing
from engine.kits.racing.scenery import VERGE
from engine.math3d import compiled as m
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
    checkpoints: int = 6  # in a lap; the `RaceSystem` sets it from its road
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
    place = course.road.at(along, aside)
    car.heading = float(course.road.heading(along))
    car.speed = speed
    car.gear = 1
    car.yaw_rate = car.slide = car.slip = 0.0
    car.before = (*place, car.heading)
    footing.along, footing.aside = along % course.road.length, aside
    world.get(entity, Transform).position = course.ground.place(place)
    world.get(entity, Body).velocity = np.insert(facing(car.heading) * speed, 1, 0.0)
    world.emit(Jumped(entity))


class RaceStartSystem(System, phase="input"):
    """Holds every car until the `Race` starts."""

    def process(self, dt: float) -> None:
        world = self.world
        world.columns(Car).held[world.rows(Car)] = world.resource(Race).clock(world) < 0


def _fall_back(racer: Racer) -> float:
    """The progress to which a rescue returns it."""
    if not 0 <= racer.safe - racer.rescued < _HEADWAY:
        racer.rescued = racer.safe
    return racer.rescued


class RescueSystem(System, phase="drive", before=CarSystem):
    """Returns each car that asks to the road; a `Racer`, to where it left it.

    One that has made little headway since its last rescue goes back to the same place, so that being put straight
    again and again is no way round a bend.
    """

    def __init__(self, course: Course) -> None:
        self.course = course

    def process(self, dt: float) -> None:
        world, road = self.world, self.course.road
        for entity, (car, footing) in world.query(Car, Footing):
            if car.rescue and not car.held:
                along = road.start + _fall_back(world.get(entity, Racer)) if world.has(entity, Racer) else footing.along
                others = [pose.position[::2] for other, (_, pose) in world.query(Car, Transform) if other != entity]
                while any(math3d.length(road.at(along) - place) < 2 * REACH for place in others):
                    along -= REACH
                put_on_road(world, entity, self.course, along, 0.0, min(abs(car.speed), _RESCUE_SPEED))
            car.rescue = False


class RaceSystem(System, phase="response"):
    """Counts checkpoints and laps, and ranks each `Racer`."""

    def __init__(self, road: Road) -> None:
        self.road = road
        self._gates = np.hstack([road.at(road.checkpoints), facing(road.heading(road.checkpoints))]).tolist()

    def process(self, dt: float) -> None:
        world = self.world
        race = self.world.resource(Race)
        count = len(self._gates)
        racers = world.query(Racer, Car, Footing, Transform)
        for entity, (racer, car, _, pose) in racers:
            share = None if racer.finished else self._crossing(len(racer.splits) % count, car, pose)
            if share is not None:
                racer.splits.append(race.clock(world) + share * dt)
                racer.rescued, racer.finished = -math.inf, len(racer.splits) == race.laps * count
                world.emit(Passed(entity, len(racer.splits) % count == 0, racer.finished))
        rows, road = world.rows(Racer, Car, Footing, Transform), self.road
        standing = world.columns(Racer)
        motion = world.columns(Car)
        footing = world.columns(Footing)
        passed = np.array([len(parts[0].splits) for _, parts in racers], np.int64)
        times = np.array([parts[0].splits[-1] if parts[0].finished else math.inf for _, parts in racers])
        standing.checkpoints[rows] = count
        _follow(
            rows, passed, standing.finished, standing.progress, standing.safe, standing.missed, standing.wrong_way,
            footing.along, footing.on_road, motion.speed, motion.heading,
            road.headings, road.spacing, road.start, road.lap / count, road.length if road.loop else 0.0, dt,
        )  # fmt: skip
        _rank(rows, passed, times, standing.progress, standing.place)

    def _crossing(self, gate: int, car: Car, pose: Transform) -> float | None:
        """How far through this tick the car went forward through that gate, if it did."""
        x, z, ahead_x, ahead_z = self._gates[gate]
        (from_x, from_z, _), (to_x, _, to_z) = car.before.tolist(), pose.position.tolist()
        before, after = (from_x - x) * ahead_x + (from_z - z) * ahead_z, (to_x - x) * ahead_x + (to_z - z) * ahead_z
        aside = (to_z - z) * ahead_x - (to_x - x) * ahead_z
        if before < 0 <= after and abs(aside) < self.road.width / 2 + VERGE + _SLACK:
            return before / (before - after)
        return None


@kernel
def _follow(
    rows: Array, passed: Array, finished: Array, progress: Array, safe: Array, missed: Array, wrong_way: Array,
    along: Array, on_road: Array, speed: Array, heading: Array,
    headings: Array, spacing: float, start: float, sector: float, loop: float, dt: float,
) -> None:  # fmt: skip
    """Bring up to date the fields of those that have `passed` so many checkpoints. `loop` is its length, or 0."""
    for n, row in enumerate(rows):
        if finished[row]:
            continue
        gate = (passed[n] + 1) * sector
        past = along[row] - start - gate
        if loop:
            past = (past + loop / 2) % loop - loop / 2
        progress[row], missed[row] = gate + min(past, 0.0), past > _OVERSHOT
        if on_road[row] and past < 0:
            safe[row] = gate + min(past, -2 * REACH)
        way = headings[int(along[row] / spacing) % len(headings)]
        backward = speed[row] * m.cos(heading[row] - way) < -3.0 and not missed[row]
        wrong_way[row] = wrong_way[row] + dt if backward else 0.0


@kernel
def _rank(rows: Array, passed: Array, times: Array, progress: Array, place: Array) -> None:
    """By checkpoints passed, then by the time of finishing, then by progress."""
    for n, row in enumerate(rows):
        place[row] = 1
        for k, other in enumerate(rows):
            if passed[k] != passed[n]:
                place[row] += passed[k] > passed[n]
            elif times[k] != times[n]:
                place[row] += times[k] < times[n]
            else:
                place[row] += progress[other] > progress[row] or (progress[other] == progress[row] and k < n)
