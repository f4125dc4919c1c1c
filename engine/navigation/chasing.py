"""Sliders that run to an entity or from it, round the walls. All who share a target share one flow field."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision import Slider, SliderPlugin, Walls
from engine.ecs import NOBODY, Entity, Plugin, System, World, per_world, system
from engine.kernel import Array
from engine.kernel.marks import pure
from engine.navigation.flow import Distances, distances_to, way_from
from engine.navigation.grids import are_alike, as_grid
from engine.navigation.sight import box_passes
from engine.scene import Transform

_STRAIGHT = 8.0  # metres; within this a chaser looks whether it can run straight at its target
_LEAST_ASIDE = 0.025  # of its speed
_WIDEST = 1024  # cells; one that is wider finds its way as if it were not
_WIDE_KINDS = 8  # sizes of box whose fields are kept at once
_SPARE_CELLS = 1 << 15  # in all the fields that are kept for cells to which a target may come back


@dataclass
class Chaser:
    """Sets its `Slider`'s velocity toward `target`. With no target, the velocity is left alone."""

    target: Entity = NOBODY
    speed: float = 3.0  # a negative one flees
    stop: float = 0.0  # it stands still this near


class _Fields:
    """The flow fields that were last asked for, by their cells. They follow from the walls, so they are not state."""

    distances: dict[int, Distances]  # by a number for the cell and the size of box

    def __init__(self) -> None:
        self.distances = {}
        self.solid, self.reach = np.zeros((0, 0), np.bool_), 0.0  # for which they were found; the first is a copy

    @pure
    def start_over(self, solid: Array, reach: float) -> None:
        self.distances.clear()
        self.solid, self.reach = solid.copy(), reach

    @pure
    def keep_newest(self, count: int) -> None:
        for key in list(self.distances)[:-count]:
            del self.distances[key]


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
    if reach != fields.reach or not are_alike(solid, fields.solid):
        fields.start_over(solid, reach)
    for target in targets:
        goal = world.get(target, Transform).position[::2]
        usual = _distances_to(fields, solid, goal, 1, 1, reach, len(targets))
        for _, (chaser, slider, pose) in world.query(Chaser, Slider, Transform):
            if chaser.target != target or _has_run_straight(chaser, slider, pose.position[::2], goal, solid, straight):
                continue
            if slider.size[0] <= 1 and slider.size[1] <= 1:
                _follow(usual, chaser, slider, pose.position[::2], 1, 1)
            else:
                across, down = _cells_across(slider.size[0]), _cells_across(slider.size[1])
                own = _distances_to(fields, solid, goal, across, down, reach, _WIDE_KINDS * len(targets))
                _follow(own, chaser, slider, pose.position[::2], across, down)


def _cells_across(size: float) -> int:
    return math.ceil(min(max(size, 1), _WIDEST))


def _distances_to(
    fields: _Fields, solid: Array, goal: Array, across: int, down: int, reach: float, wanted: int
) -> Distances:
    """For a box of so many cells. As many fields as are `wanted` at once are kept, or more."""
    height, width = solid.shape
    x, y = math.floor(min(max(goal[0], -1), width)), math.floor(min(max(goal[1], -1), height))
    if (number := ((y * (width + 2) + x) * _WIDEST + across) * _WIDEST + down) not in fields.distances:
        worth_keeping = wanted + _SPARE_CELLS // (solid.size + 1)
        if len(fields.distances) > 2 * worth_keeping:
            fields.keep_newest(worth_keeping)
        fields.distances[number] = distances_to(solid, False, x, y, across, down, float(reach))
    return fields.distances[number]


def _has_run_straight(chaser: Chaser, slider: Slider, at: Array, goal: Array, solid: Array, straight: float) -> bool:
    """It does if the goal is near and nothing is in the way."""
    gap = math3d.length(goal - at)
    if 0 < gap < max(straight, chaser.stop) and chaser.speed > 0 and _is_clear(solid, at, goal, slider.size):
        slider.velocity = (goal - at) / gap * (chaser.speed if gap > chaser.stop else 0.0)
        return True
    return False


def _is_clear(solid: Array, at: Array, goal: Array, size: Array) -> bool:
    in_its_cell = at[0] // 1 == goal[0] // 1 and at[1] // 1 == goal[1] // 1
    return in_its_cell or box_passes(solid, False, at[0], at[1], goal[0], goal[1], size[0], size[1])


def _follow(distance: Array, chaser: Chaser, slider: Slider, at: Array, across: int, down: int) -> None:
    """A box of several cells goes by the first of them."""
    x, y = way_from(distance, at[0] - (across - 1) / 2, at[1] - (down - 1) / 2, -1.0 if chaser.speed < 0 else 1.0)
    x, y = _enough_aside(x, (across - slider.size[0]) / 2), _enough_aside(y, (down - slider.size[1]) / 2)
    slider.velocity = x * abs(chaser.speed), y * abs(chaser.speed)


def _enough_aside(part: float, room: float) -> float:
    """A box that only just fits would otherwise near the middle of its way ever more slowly."""
    return math.copysign(_LEAST_ASIDE, part) if room < abs(part) < _LEAST_ASIDE else part


class ChaserPlugin(Plugin):
    """Serves each `Chaser` that has a path no longer than `reach`."""

    requires = (SliderPlugin,)
    serves = {Chaser: steer_chasers}

    def __init__(self, reach: float = math.inf) -> None:
        self.reach = reach

    def systems(self) -> list[System]:
        return [steer_chasers.given(reach=self.reach)]
