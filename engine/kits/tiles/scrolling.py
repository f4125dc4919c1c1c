"""A camera that looks down on a map and is drawn after an entity as if by elastic."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, Entity, Plugin, System, Vec2, World
from engine.kernel import Array
from engine.kits.tiles.darkness import Darkness
from engine.scene import Camera, Jumped, Transform

_LEAN = 0.002  # radians; too little to see, but what is lower on the screen is nearer, and so is drawn in front
_ALTITUDE = 12.0
_NEARBY = 9  # cells
_SOUTH = _ALTITUDE * math3d.tan(_LEAN)  # the camera is this far from above the point at the middle of its view


@dataclass
class ElasticCamera:
    """Keeps `centre` in the middle of the view, and pulls that toward `target` on a spring that never overshoots."""

    target: Entity = NOBODY
    centre: Vec2 = (0.0, 0.0)
    lag: float = 0.3  # seconds by which it trails a target that moves steadily
    offset: Vec2 = (0.0, 0.0)  # where it comes to rest, from the target
    framing: float = 0.0  # under a `Darkness`, how far it leans toward the middle of the open floor nearby, from 0 to 1
    velocity: Vec2 = (0.0, 0.0)


def overhead_camera(world: World, height: float, centre: Vec2 = (0.0, 0.0), target: Entity = NOBODY) -> int:
    """Spawn an orthographic camera that shows `height` cells from top to bottom. `ElasticCameraSystem` moves it."""
    pose = Transform((centre[0], _ALTITUDE, centre[1] + _SOUTH), math3d.euler(pitch=_LEAN - math.pi / 2))
    return world.spawn(pose, Camera(height=height, far=2 * _ALTITUDE), ElasticCamera(target, centre))


def _toward_floor(darkness: Darkness, at: Array) -> Array:
    """From a place to the weighted middle of the open, explored cells round it."""
    left, top = np.maximum(at - _NEARBY, 0).astype(int)
    window = np.s_[top : top + 2 * _NEARBY + 1, left : left + 2 * _NEARBY + 1]
    floor = darkness.explored[window] * ~darkness.opaque[window]
    dx, dy = np.arange(floor.shape[1]) + left + 0.5 - at[0], np.arange(floor.shape[0])[:, None] + top + 0.5 - at[1]
    weights = floor * np.maximum(_NEARBY * _NEARBY - dx * dx - dy * dy, 0)
    return np.array([(weights * dx).sum(), (weights * dy).sum()]) / (weights.sum() + 1e-9)


class ElasticCameraSystem(System, phase="camera"):
    """Moves each `ElasticCamera`."""

    def process(self, dt: float) -> None:
        world = self.world
        for entity, (elastic, pose) in world.query(ElasticCamera, Transform):
            if world.has(elastic.target, Transform):
                goal, rate = (
                    world.get(elastic.target, Transform).position[::2] + elastic.offset,
                    2 / max(elastic.lag, 1e-6),
                )
                if elastic.framing and (darkness := world.find_resource(Darkness)):
                    goal += elastic.framing * _toward_floor(darkness, goal - elastic.offset)
                stretch, fade = elastic.centre - goal, math3d.exp(-rate * dt)
                if Jumped(elastic.target) in world.events(Jumped):
                    fade = 0.0
                    world.emit(Jumped(entity))
                push = (elastic.velocity + rate * stretch) * dt
                elastic.centre, elastic.velocity = (
                    goal + (stretch + push) * fade,
                    (elastic.velocity - rate * push) * fade,
                )
            pose.position[::2] = np.add(elastic.centre, (0.0, _SOUTH))


class ElasticCameraPlugin(Plugin):
    """Serves `ElasticCamera`."""

    serves = {ElasticCamera: ElasticCameraSystem}
