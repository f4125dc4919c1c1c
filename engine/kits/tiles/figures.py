"""Sprites that stand, walk and turn as their sliders move."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.collision import Slider
from engine.ecs import Entity, Plugin, System, Vec2, row_of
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


class FigureSystem(System, phase="animation"):
    """Chooses each `Figure`'s frame, mirrors those that face left, and carries each `Held`."""

    def process(self, dt: float) -> None:
        self._animate(dt)
        self._carry(dt)

    def _carry(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Held, Sprite, Transform)
        held, sprite, position = world.columns(Held), world.columns(Sprite), world.columns(Transform).position
        kept = world.has(held.holder[rows], Figure)
        world.despawn(world.ids[rows[~kept]])
        rows, holders = rows[kept], row_of(held.holder[rows[kept]])
        side, bob = np.sign(sprite.size[holders, 0]), sprite.frame[holders] % 2 / 32
        held.swing[rows] *= math3d.exp(-_EASE * dt)
        position[rows] = position[holders] + np.column_stack(
            [held.hand[rows, 0] * side, side * 0 + 0.01, held.hand[rows, 1] + bob]
        )
        sprite.roll[rows] = (held.swing[rows] - _TILT) * side
        sprite.size[rows, 0] = np.copysign(sprite.size[rows, 0], side)

    def _animate(self, dt: float) -> None:
        world, rows = self.world, self.world.rows(Figure, Slider, Sprite)
        figure, sprite, velocity = world.columns(Figure), world.columns(Sprite), world.columns(Slider).velocity[rows]
        speed, posing = math3d.hypot(*velocity.T), figure.posing[rows] > 0
        turning = (speed > 1e-6) & ~posing
        figure.facing[rows[turning]] = velocity[turning] / speed[turning, None]
        figure.walked[rows] += speed * dt
        figure.posing[rows] = np.maximum(figure.posing[rows] - dt, 0.0)
        walk = _WALK[0] + figure.walked[rows] // figure.stride[rows] % _WALK[1]
        stand = _STAND[0] + (world.time * 2.2 + rows * 0.37) // 1 % _STAND[1]
        sprite.frame[rows] = figure.first[rows] + np.where(posing, figure.pose[rows], np.where(turning, walk, stand))
        sideways = rows[np.abs(figure.facing[rows, 0]) > 0.1]
        sprite.size[sideways, 0] = np.copysign(sprite.size[sideways, 0], figure.facing[sideways, 0])


class FigurePlugin(Plugin):
    """Serves `Figure` and `Held`."""

    serves = {Figure: FigureSystem, Held: FigureSystem}
