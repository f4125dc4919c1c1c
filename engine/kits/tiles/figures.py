"""Sprites that stand, walk and turn as their sliders move."""

import math
from dataclasses import dataclass

from engine import math3d
from engine.collision import Slider
from engine.ecs import Entity, Plugin, Vec2, World, row_of, system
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


@system(phase="animation")
def animate_figures(figure: Figure, slider: Slider, sprite: Sprite, entity: Entity, world: World, dt: float) -> None:
    """Choose the frame, and mirror one that faces left."""
    speed = math3d.length(slider.velocity)
    figure.walked += speed * dt
    if figure.posing > 0:
        sprite.frame = figure.first + figure.pose
    elif speed > 1e-6:
        figure.facing = slider.velocity / speed
        sprite.frame = figure.first + _WALK[0] + math.floor(figure.walked / figure.stride) % _WALK[1]
    else:
        sprite.frame = figure.first + _STAND[0] + int(world.time * 2.2 + row_of(entity) * 0.37) % _STAND[1]
    figure.posing = max(figure.posing - dt, 0.0)
    if abs(figure.facing[0]) > 0.1:
        sprite.size[0] = math.copysign(sprite.size[0], figure.facing[0])


@system(phase="animation", after=animate_figures)
def carry_held_things(held: Held, sprite: Sprite, pose: Transform, entity: Entity, world: World, dt: float) -> None:
    if not world.has(held.holder, Figure):
        world.despawn(entity)
        return
    holder = world.get(held.holder, Sprite)
    side = math.copysign(1.0, holder.size[0])
    held.swing *= math3d.exp(-_EASE * dt)
    hand = held.hand[0] * side, 0.01, held.hand[1] + holder.frame % 2 / 32
    pose.position = world.get(held.holder, Transform).position + hand
    sprite.roll = (held.swing - _TILT) * side
    sprite.size[0] = math.copysign(sprite.size[0], side)


class FigurePlugin(Plugin):
    """Serves `Figure` and `Held`."""

    serves = {Figure: animate_figures, Held: carry_held_things}
