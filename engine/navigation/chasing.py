"""Sliders that run to an entity or from it, round the walls. All who share a target share one flow field."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.collision import Slider, SliderPlugin, Walls
from engine.ecs import NOBODY, Entity, Plugin, System
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
from engine.navigation.flow import FlowField, way_from
from engine.navigation.grids import Cell, as_cell, as_grid
from engine.navigation.paths import find_path
from engine.navigation.sight import box_passes, line_of_sight
from engine.scene import Transform

_STRAIGHT = 8.0  # metres; within this a chaser looks whether it can run straight at its target


@dataclass
class Chaser:
    """Sets its `Slider`'s velocity toward `target`. With no target, the velocity is left alone."""

    target: Entity = NOBODY
    speed: float = 3.0  # a negative one flees
    stop: float = 0.0  # it stands still this near


@kernel(lean=True)
def _steer(
    rows: Array, chaser: Any, slider: Any, position: Array, target: int, goal: Any, grids: Any, straight: float
) -> None:
    """Those who chase `target` run straight at it if it is near and nothing is in the way, and else by the field."""
    targets, speeds, stops = chaser
    size, velocity = slider
    solid, distance = grids
    for row in rows:
        if targets[row] != target:
            continue
        x = position[row, 0]
        y = position[row, 2]
        speed = speeds[row]
        gap, in_its_cell = m.hypot(goal[0] - x, goal[1] - y), x // 1 == goal[0] // 1 and y // 1 == goal[1] // 1
        near = 0 < gap < straight and speed > 0
        if near and (in_its_cell or box_passes(solid, False, x, y, goal[0], goal[1], size[row, 0], size[row, 1])):
            way = ((goal[0] - x) / gap, (goal[1] - y) / gap) if gap > stops[row] else (0.0, 0.0)
        else:
            way = way_from(distance, x, y, -1.0 if speed < 0 else 1.0)
        velocity[row, 0], velocity[row, 1] = way[0] * abs(speed), way[1] * abs(speed)


class ChaserSystem(System, phase="drive"):
    """Steers each `Chaser` that has a path no longer than `reach`. It needs `Walls`."""

    def __init__(self, reach: float = math.inf) -> None:
        self.reach = reach
        self._fields: dict[Cell, FlowField] = {}  # these follow from `_walls` alone, so they are not state
        self._walls: object = None

    def prepare(self) -> None:
        grid = np.ones((1, 1), np.bool_)
        FlowField(grid, (0, 0)).directions((0, 0))
        find_path(grid, (0, 0), (0, 0))
        line_of_sight(grid, (0, 0), (0, 0))
        self._steer(self.world.rows(Chaser, Slider, Transform)[:0], NOBODY, (0.0, 0.0), grid, FlowField(grid, (0, 0)))

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Chaser, Slider, Transform)
        targets = [one for one in sorted(set(world.columns(Chaser).target[rows].tolist())) if world.has(one, Transform)]
        if not targets:
            return
        solid = as_grid(world.resource(Walls).solid)
        known = self._fields if (walls := (solid.shape, solid.tobytes())) == self._walls else {}
        self._fields, self._walls = {}, walls
        for target in targets:
            x, _, y = world.get(target, Transform).position.tolist()
            cell = as_cell((x, y))
            field = self._fields[cell] = known[cell] = known.get(cell) or FlowField(~solid, cell, self.reach)
            self._steer(rows, target, (x, y), solid, field)

    def _steer(self, rows: Array, target: int, goal: tuple[float, float], solid: Array, field: FlowField) -> None:
        chaser = self.world.columns(Chaser)
        slider = self.world.columns(Slider)
        pose = self.world.columns(Transform)
        columns = (chaser.target, chaser.speed, chaser.stop), (slider.size, slider.velocity), pose.position
        _steer(rows, *columns, target, goal, (solid, field.bordered), float(min(_STRAIGHT, self.reach)))


class ChaserPlugin(Plugin):
    """Serves each `Chaser` that has a path no longer than `reach`."""

    requires = (SliderPlugin,)
    serves = {Chaser: ChaserSystem}

    def __init__(self, reach: float = math.inf) -> None:
        self.reach = reach

    def systems(self) -> list[System]:
        return [ChaserSystem(self.reach)]
