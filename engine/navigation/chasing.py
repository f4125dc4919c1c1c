"""Sliders that run to an entity or from it, round the walls. All who share a target share one flow field."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision import Slider, SliderPlugin, Walls
from engine.ecs import NOBODY, Entity, Plugin, System, World, per_world, system
from engine.kernel import Array
from engine.kernel.marks import pure
from engine.navigation.flow import FlowField, way_from
from engine.navigation.grids import Cell, are_alike, as_cell, as_grid
from engine.navigation.sight import box_passes
from engine.scene import Transform

_Distances = np.ndarray[tuple[int, int], np.dtype[np.float64]]  # spelt out, so that a system indexes it in machine code
_STRAIGHT = 8.0  # metres; within this a chaser looks whether it can run straight at its target
_SPARE_CELLS = 1 << 15  # in all the fields that are kept for cells to which a target may come back


@dataclass
class Chaser:
    """Sets its `Slider`'s velocity toward `target`. With no target, the velocity is left alone."""

    target: Entity = NOBODY
    speed: float = 3.0  # a negative one flees
    stop: float = 0.0  # it stands still this near


class _Fields:
    """The flow fields that were last asked for, by their cells. They follow from the walls, so they are not state."""

    def __init__(self) -> None:
        self.distances: dict[tuple[int, int, float], _Distances] = {}  # by the cell and the reach
        self.solid = np.zeros((0, 0), np.bool_)  # a copy of that for which they were found

    @pure
    def start_over(self, solid: Array) -> None:
        self.distances.clear()
        self.solid = solid.copy()

    @pure
    def add(self, solid: Array, cell: Cell, reach: float, wanted: int) -> None:
        """The length of the way to a cell from everywhere, with a border. As many as are `wanted` are kept, or more."""
        self.distances[*cell, reach] = FlowField(~solid, cell, reach).bordered
        while len(self.distances) > 2 * wanted + _SPARE_CELLS // (solid.size + 1):
            del self.distances[next(iter(self.distances))]


@per_world
def _fields_of(world: World) -> _Fields:
    return _Fields()


@system(phase="drive")
def steer_chasers(world: World, reach: float) -> None:
    """Steer each `Chaser` that has a path within reach. It needs `Walls`."""
    targets: list[Entity] = []
    last = NOBODY
    for _, (chaser, _, _) in world.query(Chaser, Slider, Transform):
        if chaser.target != last and world.has(chaser.target, Transform) and chaser.target not in targets:
            targets.append(chaser.target)
        last = chaser.target
    if not targets:
        return
    solid, straight, fields = as_grid(world.resource(Walls).solid), min(_STRAIGHT, reach), _fields_of(world)
    if not are_alike(solid, fields.solid):
        fields.start_over(solid)
    for target in targets:
        goal = world.get(target, Transform).position[::2]
        x, y = as_cell(goal)
        if (x, y, reach) not in fields.distances:
            fields.add(solid, (x, y), reach, len(targets))
        distance = fields.distances[x, y, reach]
        for _, (chaser, slider, pose) in world.query(Chaser, Slider, Transform):
            if chaser.target == target:
                _steer(chaser, slider, pose.position[::2], goal, solid, distance, straight)


def _steer(
    chaser: Chaser, slider: Slider, at: Array, goal: Array, solid: Array, distance: Array, straight: float
) -> None:
    """Straight at the goal if it is near and nothing is in the way, and else by the field."""
    gap = math3d.length(goal - at)
    if 0 < gap < max(straight, chaser.stop) and chaser.speed > 0 and _is_clear(solid, at, goal, slider.size):
        slider.velocity = (goal - at) / gap * (chaser.speed if gap > chaser.stop else 0.0)
    else:
        x, y = way_from(distance, at[0], at[1], -1.0 if chaser.speed < 0 else 1.0)
        slider.velocity = x * abs(chaser.speed), y * abs(chaser.speed)


def _is_clear(solid: Array, at: Array, goal: Array, size: Array) -> bool:
    in_its_cell = at[0] // 1 == goal[0] // 1 and at[1] // 1 == goal[1] // 1
    return in_its_cell or box_passes(solid, False, at[0], at[1], goal[0], goal[1], size[0], size[1])


class ChaserPlugin(Plugin):
    """Serves each `Chaser` that has a path no longer than `reach`."""

    requires = (SliderPlugin,)
    serves = {Chaser: steer_chasers}

    def __init__(self, reach: float = math.inf) -> None:
        self.reach = reach

    def systems(self) -> list[System]:
        return [steer_chasers.given(reach=self.reach)]
