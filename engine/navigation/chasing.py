"""Sliders that run to an entity or from it, round the walls. All who share a target share one flow field."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision import Slider, SliderPlugin, Walls
from engine.ecs import NOBODY, Entity, Plugin, System
from engine.kernel import Array
from engine.navigation.flow import FlowField
from engine.navigation.grids import Cell, as_cell, as_grid
from engine.navigation.paths import find_path
from engine.navigation.sight import line_of_sight
from engine.scene import Transform

_STRAIGHT = 8.0  # metres; within this a chaser looks whether it can run straight at its target


@dataclass
class Chaser:
    """Sets its `Slider`'s velocity toward `target`. With no target, the velocity is left alone."""

    target: Entity = NOBODY
    speed: float = 3.0  # a negative one flees
    stop: float = 0.0  # it stands still this near


class ChaserSystem(System, phase="drive"):
    """Steers each `Chaser` that has a path no longer than `reach`. It needs `Walls`."""

    def __init__(self, reach: float = math.inf) -> None:
        self.reach = reach
        self._fields: dict[Cell, FlowField] = {}  # these follow from `_walkable` alone, so they are not state
        self._walkable = np.zeros((0, 0), np.bool_)

    def prepare(self) -> None:
        grid = np.ones((1, 1), np.bool_)
        FlowField(grid, (0, 0)).directions((0, 0))
        find_path(grid, (0, 0), (0, 0))
        line_of_sight(grid, (0, 0), (0, 0))

    def process(self, dt: float) -> None:
        world, chaser = self.world, self.world.columns(Chaser)
        rows = world.rows(Chaser, Slider, Transform)
        rows = rows[world.has(chaser.target[rows], Transform)]
        if not len(rows):
            return
        walkable = ~as_grid(world.resource(Walls).solid)
        known = self._fields if np.array_equal(walkable, self._walkable) else {}
        self._fields, self._walkable = {}, walkable
        for target in np.unique(chaser.target[rows]).tolist():
            goal = world.get(target, Transform).position[::2]
            cell = as_cell(goal)
            field = self._fields[cell] = known[cell] = known.get(cell) or FlowField(walkable, cell, self.reach)
            self._steer(rows[chaser.target[rows] == target], goal, field)

    def _steer(self, rows: Array, goal: Array, field: FlowField) -> None:
        chaser, slider = self.world.columns(Chaser), self.world.columns(Slider)
        places, speed = self.world.columns(Transform).position[rows, ::2], chaser.speed[rows]
        ways, gap = field.directions(places, speed < 0), math3d.hypot(*(goal - places).T)
        near = np.flatnonzero((gap < min(_STRAIGHT, self.reach)) & (gap > 0) & (speed > 0))
        if len(near):
            clear = line_of_sight(self._walkable, places[near], goal, slider.size[rows[near]].max(axis=0))
            near = near[clear | (np.floor(places[near]) == np.floor(goal)).all(axis=1)]
            ways[near] = (goal - places[near]) / gap[near, None]
            ways[near[gap[near] <= chaser.stop[rows[near]]]] = 0.0
        slider.velocity[rows] = ways * np.abs(speed)[:, None]


class ChaserPlugin(Plugin):
    """Serves each `Chaser` that has a path no longer than `reach`."""

    requires = (SliderPlugin,)
    serves = {Chaser: ChaserSystem}

    def __init__(self, reach: float = math.inf) -> None:
        self.reach = reach

    def systems(self) -> list[System]:
        return [ChaserSystem(self.reach)]
