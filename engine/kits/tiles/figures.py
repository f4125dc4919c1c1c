"""Sprites that stand, walk and turn as their sliders move."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine import math3d
from engine.collision import Slider
from engine.ecs import Entity, Plugin, System, Vec2, row_with
from engine.kernel import Array, kernel
from engine.scene import Sprite, Transform

_STAND, _WALK = (0, 2), (2, 4)  # the first frame and how many
CROUCHING, STRIKING = 1, 6  # frames
_TILT, _EASE = 0.25, 9.0  # radians forward at which a thing is held, and how fast it goes back there each second


@dataclass
class Figure:
    """From `first`, its `Sprite`'s sheet has two frames of standing, four of walking and one of striking."""

    first: int = 0
    facing: Vec2 = (0.0, 1.0)  # the unit vector along which it last walked, or was turned
    stride: float = 0.38  # metres for each frame of the walk
    walked: float = 0.0
    pose: int = 0  # a frame after `first` to show instead
    posing: float = 0.0  # for this many seconds more, during which it does not turn


@dataclass
class Held:
    """Keeps an upright `Sprite` in a figure's hand, and despawns it with the figure."""

    holder: Entity
    hand: Vec2 = (0.4, -0.25)  # from the feet of a holder who faces right
    swing: float = 0.0  # radians back from its rest; set it, and it eases to 0


@kernel(lean=True)
def _animate(rows: Array, figure: Any, velocity: Array, frame: Array, size: Array, time: float, dt: float) -> None:
    first, facing, stride, walked, pose, posing = figure
    for row in rows:
        dx, dy = velocity[row, 0], velocity[row, 1]
        speed = math.sqrt(dx * dx + dy * dy)
        walked[row] += speed * dt
        if posing[row] > 0:
            frame[row] = first[row] + pose[row]
        elif speed > 1e-6:
            facing[row, 0], facing[row, 1] = dx / speed, dy / speed
            frame[row] = first[row] + _WALK[0] + walked[row] // stride[row] % _WALK[1]
        else:
            frame[row] = first[row] + _STAND[0] + (time * 2.2 + row * 0.37) // 1 % _STAND[1]
        posing[row] = max(posing[row] - dt, 0.0)
        if abs(facing[row, 0]) > 0.1:
            size[row, 0] = math.copysign(size[row, 0], facing[row, 0])


@kernel(lean=True)
def _carry(rows: Array, ids: Array, figures: Array, held: Any, sprite: Any, position: Array, ease: float) -> bool:
    """Returns whether any has lost its holder."""
    holders, hand, swing = held
    frame, size, roll = sprite
    dropped = False
    for row in rows:
        holder = row_with(ids, figures, holders[row])
        if holder < 0:
            dropped = True
            continue
        side = np.sign(size[holder, 0])
        swing[row] *= ease
        position[row, 0], position[row, 1] = position[holder, 0] + hand[row, 0] * side, position[holder, 1] + 0.01
        position[row, 2] = position[holder, 2] + (hand[row, 1] + frame[holder] % 2 / 32)
        roll[row], size[row, 0] = (swing[row] - _TILT) * side, math.copysign(size[row, 0], side)
    return dropped


class FigureSystem(System, phase="animation"):
    """Chooses each `Figure`'s frame, mirrors those that face left, and carries each `Held`."""

    def process(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Figure, Slider, Sprite)
        figure = world.columns(Figure)
        sprite = world.columns(Sprite)
        held = world.columns(Held)
        figures = figure.first, figure.facing, figure.stride, figure.walked, figure.pose, figure.posing
        _animate(rows, figures, world.columns(Slider).velocity, sprite.frame, sprite.size, world.time, dt)
        rows, position = world.rows(Held, Sprite, Transform), world.columns(Transform).position
        columns = (held.holder, held.hand, held.swing), (sprite.frame, sprite.size, sprite.roll), position
        if _carry(rows, world.ids, world.present(Figure), *columns, math3d.exp(-_EASE * dt)):
            world.despawn(world.ids[rows[~world.has(held.holder[rows], Figure)]])


class FigurePlugin(Plugin):
    """Serves `Figure` and `Held`."""

    serves = {Figure: FigureSystem, Held: FigureSystem}
