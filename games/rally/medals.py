"""Medals for lap times. They are worked out from the road, so every track and weather has its own."""

import math
from typing import NamedTuple

import numpy as np

from engine.kits.racing import Course, Handling, Weather
from engine.ui.widgets import clock

_PULL = 0.62  # the share of its first gear's acceleration that a car has over a lap
_GRID = 2  # samples of road from the first car to the start line
_SLACK = {"Gold": 1.08, "Silver": 1.18, "Bronze": 1.35}  # each medal's time, as a multiple of par


class Medal(NamedTuple):
    name: str
    seconds: float  # the slowest lap that earns it


def par(course: Course, weather: Weather) -> float:
    """The seconds in which an ordinary car would lap the racing line, at the limit of its tyres and brakes.

    From point to point, it starts from rest.
    """
    road = course.road
    car = Handling()
    surface = course.country.road
    grip, braking = car.grip * surface.grip * weather.grip, car.braking * surface.grip * weather.braking
    speeds = np.minimum(np.sqrt(grip / (np.abs(road.line_curvatures) + 1e-6)), car.top_speed).tolist()
    count = len(speeds)
    first, last = (
        (0, count) if road.loop else (round(along / road.spacing) for along in (road.start, road.start + road.lap))
    )
    if not road.loop:
        speeds[first - _GRID] = 0.0
    for n in range(2 * count):  # twice round, since the end of a lap bears on its start
        before = speeds[(n - 1) % count]
        share = before / car.top_speed
        pull = _PULL * car.acceleration * (1 - share * share * share)
        speeds[n % count] = min(speeds[n % count], math.sqrt(before * before + 2 * pull * road.spacing))
    for n in range(2 * count, 0, -1):
        after = speeds[(n + 1) % count]
        speeds[n % count] = min(speeds[n % count], math.sqrt(after * after + 2 * braking * road.spacing))
    return math.fsum(road.spacing / speed for speed in speeds[first:last])


def medals_for(course: Course, weather: Weather) -> list[Medal]:
    """Best first, each at the next half second."""
    seconds = par(course, weather)
    return [Medal(name, math.ceil(2 * seconds * slack) / 2) for name, slack in _SLACK.items()]


def earned(medals: list[Medal], lap: float) -> Medal | None:
    return next((medal for medal in medals if lap <= medal.seconds), None)


def next_medal(medals: list[Medal], lap: float) -> Medal | None:
    """The nearest that a best lap has yet to earn."""
    return next((medal for medal in reversed(medals) if lap > medal.seconds), None)


def verdict(medals: list[Medal], lap: float) -> list[tuple[str, str]]:
    """Lines that name the medal which a lap earns, and the time for the next."""
    won, wanted = earned(medals, lap), next_medal(medals, lap)
    lines = [("Medal", won.name if won else "None")]
    return [*lines, (f"For {wanted.name.lower()}", clock(wanted.seconds))] if wanted else lines
