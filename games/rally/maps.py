"""The road from above, and the cars on it."""

import math

import numpy as np

from engine import Array, Transform, World
from engine.kits.racing import Racer, Road
from engine.ui import Box, Canvas
from games.rally.livery import CREAM, INK, RED
from games.rally.rules import Livery

_CORNERS = 130  # of the line that stands for the road


def draw_map(canvas: Canvas, box: Box, road: Road) -> None:
    """With a tick across its start line, and a square at a finish that is elsewhere."""
    points = _on_map(box, road, road.at(np.linspace(0, road.length, _CORNERS)))
    canvas.path(points, INK, 6.5 + box.w / 90)
    canvas.path(points, CREAM, 2 + box.w / 90)
    start, finish = _on_map(box, road, road.at(np.array([road.start, road.start + road.lap])))
    canvas.line(start - (7, 0), start + (7, 0), RED, 3.5)
    if not road.loop:
        canvas.rect(Box(finish[0] - 5, finish[1] - 5, 10, 10), RED)


def draw_cars_on_map(canvas: Canvas, box: Box, road: Road, world: World, me: int) -> None:
    """With a ring round the player's next checkpoint."""
    cars = sorted(world.query(Livery, Transform), key=lambda entry: entry[0] == me)
    points = [pose.position[::2] for _, (_, pose) in cars]
    if world.has(me, Racer):
        points.append(road.sample_one(road.points, road.checkpoints[world.get(me, Racer).checkpoint - 1]))
    places = _on_map(box, road, np.array(points)).tolist()
    if len(places) > len(cars):
        canvas.circle(places[-1], 7.5 + math.sin(canvas.time * 7), canvas.theme.accent, outline=2)
    for place, (car, (livery, _)) in zip(places, cars):
        canvas.circle(place, 8.0 if car == me else 5.8, INK)
        canvas.circle(place, 5.5 if car == me else 4.0, livery.color.tolist())


def _on_map(box: Box, road: Road, places: Array) -> Array:
    low, high = road.bounds
    return ((places - (low + high) / 2) * 0.86 / (high - low).max()).clip(-0.48, 0.48) * box.w + box.at()
