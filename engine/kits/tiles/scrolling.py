"""A camera that looks down on a map and is drawn after an entity as if by elastic."""

import math
from dataclasses import dataclass

from engine import math3d
from engine.ecs import NOBODY, Entity, Events, Plugin, Vec2, World, system
from engine.kits.tiles.darkness import Darkness
from engine.navigation import toward_open_cells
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
    """Spawn an orthographic camera that shows `height` cells from top to bottom. `ElasticCameraPlugin` moves it."""
    pose = Transform((centre[0], _ALTITUDE, centre[1] + _SOUTH), math3d.euler(pitch=_LEAN - math.pi / 2))
    return world.spawn(pose, Camera(height=height, far=2 * _ALTITUDE), ElasticCamera(target, centre))


@system(phase="camera", formerly="ElasticCameraSystem")
def pull_elastic_cameras(
    elastic: ElasticCamera, pose: Transform, jumps: Events[Jumped], entity: Entity, world: World, dt: float
) -> None:
    if world.has(elastic.target, Transform):
        x, _, y = world.get(elastic.target, Transform).position
        goal = elastic.offset + (x, y)
        if elastic.framing and (darkness := world.find_resource(Darkness)):
            across, down = toward_open_cells(darkness.explored, darkness.opaque, x, y, _NEARBY)
            goal += across * elastic.framing, down * elastic.framing
        rate = 2 / max(elastic.lag, 1e-6)
        fade = math3d.exp(-rate * dt)
        if any(jump.entity == elastic.target for jump in jumps):
            fade = 0.0
            world.emit(Jumped(entity))
        stretch = elastic.centre - goal
        push = (elastic.velocity + rate * stretch) * dt
        elastic.centre = goal + (stretch + push) * fade
        elastic.velocity = (elastic.velocity - rate * push) * fade
    pose.position[0], pose.position[2] = elastic.centre[0], elastic.centre[1] + _SOUTH


class ElasticCameraPlugin(Plugin):
    """Serves `ElasticCamera`."""

    serves = {ElasticCamera: pull_elastic_cameras}
