"""Checkpoints in order, laps, times and places; and the way back to the road."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from engine import math3d
from engine.ecs import Entity, System, World
from engine.kits.racing.car import Car, CarSystem, Footing
from engine.kits.racing.contact import REACH
from engine.kits.racing.course import Course
from engine.kits.racing.road import Road, facing
from engine.kits.racing.scenery import VERGE
from engine.physics import Body
from engine.scene import Jumped, Transform

_SLACK = 2.5  # metres beyond a gate's posts that still count
_OVERSHOT = 20.0  # metres past a checkpoint by which it has been missed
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
    return -6.0 - 5.5 * slot, (road.width / 5) * (1 if slot % 2 else -1)


def put_on_road(world: World, entity: int, course: Course, along: float, aside: float, speed: float = 0.0) -> None:
    """Set a car down, facing the way that the road runs."""
    car, footing, place = world.get(entity, Car), world.get(entity, Footing), course.road.at(along, aside)
    car.heading, car.speed, car.gear = float(course.road.heading(along)), speed, 1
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


class RescueSystem(System, phase="drive", before=CarSystem):
    """Returns each car that asks to the road; a `Racer`, to where it left it."""

    def __init__(self, course: Course) -> None:
        self.course = course

    def process(self, dt: float) -> None:
        world, road = self.world, self.course.road
        for entity, (car, footing) in world.query(Car, Footing):
            if car.rescue and not car.held:
                along = world.get(entity, Racer).safe if world.has(entity, Racer) else footing.along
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
        world, race = self.world, self.world.resource(Race)
        racers = world.query(Racer, Car, Footing, Transform)
        for entity, (racer, car, footing, pose) in racers:
            racer.checkpoints = len(self._gates)
            if racer.finished:
                continue
            if (share := self._crossing(racer.checkpoint, car, pose)) is not None:
                racer.splits.append(race.clock(world) + share * dt)
                racer.finished = len(racer.splits) == race.laps * racer.checkpoints
                world.emit(Passed(entity, racer.checkpoint == 1, racer.finished))
            self._follow(racer, car, footing, dt)
        standings = sorted((parts[0] for _, parts in racers), key=_standing)
        for place, racer in enumerate(standings, 1):
            racer.place = place

    def _crossing(self, checkpoint: int, car: Car, pose: Transform) -> float | None:
        """How far through this tick the car went forward through that gate, if it did."""
        x, z, ahead_x, ahead_z = self._gates[checkpoint - 1]
        (from_x, from_z, _), (to_x, _, to_z) = car.before.tolist(), pose.position.tolist()
        before, after = (from_x - x) * ahead_x + (from_z - z) * ahead_z, (to_x - x) * ahead_x + (to_z - z) * ahead_z
        aside = (to_z - z) * ahead_x - (to_x - x) * ahead_z
        if before < 0 <= after and abs(aside) < self.road.width / 2 + VERGE + _SLACK:
            return before / (before - after)
        return None

    def _follow(self, racer: Racer, car: Car, footing: Footing, dt: float) -> None:
        road = self.road
        gate = (len(racer.splits) + 1) * road.length / racer.checkpoints
        past = road.ahead(footing.along, gate)
        racer.progress, racer.missed = gate + min(past, 0.0), past > _OVERSHOT
        if footing.on_road and past < 0:
            racer.safe = gate + min(past, -2 * REACH)
        way = road.headings[int(footing.along / road.spacing) % len(road.headings)]
        backward = car.speed * math3d.cos(car.heading - way) < -3.0 and not racer.missed
        racer.wrong_way = racer.wrong_way + dt if backward else 0.0


def _standing(racer: Racer) -> tuple[int, float]:
    return -len(racer.splits), racer.splits[-1] if racer.finished else -racer.progress
