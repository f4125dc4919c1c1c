"""A camera that looks down on a map and is drawn after an entity as if by elastic."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import NOBODY, System, Vec2, World
from engine.scene import Camera, Jumped, Transform

_LEAN = 0.002  # radians; too little to see, but what is lower on the screen is nearer, and so is drawn in front
_ALTITUDE = 12.0
_SOUTH = _ALTITUDE * math.tan(_LEAN)  # the camera is this far from above the point at the middle of its view


@dataclass
class ElasticCamera:
    """Keeps `centre` in the middle of the view, and pulls that toward `target` on a spring that never overshoots."""

    target: int = NOBODY
    centre: Vec2 = (0.0, 0.0)
    lag: float = 0.3  # seconds by which it trails a target that moves steadily
    offset: Vec2 = (0.0, 0.0)  # where it comes to rest, from the target
    velocity: Vec2 = (0.0, 0.0)


def overhead_camera(world: World, height: float, centre: Vec2 = (0.0, 0.0), target: int = NOBODY) -> int:
    """Spawn an orthographic camera that shows `height` cells from top to bottom. `Scrolling` moves it."""
    pose = Transform((centre[0], _ALTITUDE, centre[1] + _SOUTH), math3d.euler(pitch=_LEAN - math.pi / 2))
    return world.spawn(pose, Camera(height=height, far=2 * _ALTITUDE), ElasticCamera(target, centre))


class Scrolling(System):
    """Moves each `ElasticCamera`. Run it after whatever moves their targets."""

    def process(self, dt: float) -> None:
        world = self.world
        for entity, (elastic, pose) in world.query(ElasticCamera, Transform):
            if world.has(elastic.target, Transform):
                goal, rate = (
                    world.get(elastic.target, Transform).position[::2] + elastic.offset,
                    2 / max(elastic.lag, 1e-6),
                )
                stretch, fade = elastic.centre - goal, math.exp(-rate * dt)
                if Jumped(elastic.target) in world.events(Jumped):
                    fade = 0.0
                    world.emit(Jumped(entity))
                push = (elastic.velocity + rate * stretch) * dt
                elastic.centre, elastic.velocity = (
                    goal + (stretch + push) * fade,
                    (elastic.velocity - rate * push) * fade,
                )
            pose.position[::2] = np.add(elastic.centre, (0.0, _SOUTH))
