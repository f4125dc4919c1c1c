"""A camera that looks down on a map and is drawn after an entity as if by elastic."""

import math
from dataclasses import dataclass

from engine import math3d
from engine.ecs import NOBODY, Entity, Plugin, System, Vec2, World
from engine.kernel import Array, kernel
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


@kernel(lean=True)
def _toward_floor(explored: Array, opaque: Array, x: float, y: float) -> tuple[float, float]:
    """From a place to the weighted middle of the open, explored cells round it."""
    left = int(max(x - _NEARBY, 0))
    top = int(max(y - _NEARBY, 0))
    across = 0.0
    down = 0.0
    total = 1e-9
    for row in range(top, min(top + 2 * _NEARBY + 1, explored.shape[0])):
        for column in range(left, min(left + 2 * _NEARBY + 1, explored.shape[1])):
            if not opaque[row, column]:
                dx, dy = column + 0.5 - x, row + 0.5 - y
                weight = explored[row, column] * max(_NEARBY * _NEARBY - dx * dx - dy * dy, 0.0)
                across = across + weight * dx
                down = down + weight * dy
                total = total + weight
    return across / total, down / total


class ElasticCameraSystem(System, phase="camera"):
    """Moves each `ElasticCamera`."""

    def process(self, dt: float) -> None:
        world = self.world
        for entity, (elastic, pose) in world.query(ElasticCamera, Transform):
            if world.has(elastic.target, Transform):
                self._pull(entity, elastic, dt)
            pose.position[0], pose.position[2] = elastic.centre[0], elastic.centre[1] + _SOUTH

    def _pull(self, entity: int, elastic: ElasticCamera, dt: float) -> None:
        world = self.world
        lean = (0.0, 0.0)
        rate = 2 / max(elastic.lag, 1e-6)
        at, fade = world.get(elastic.target, Transform).position.tolist()[::2], math3d.exp(-rate * dt)
        if elastic.framing and (darkness := world.find_resource(Darkness)):
            lean = _toward_floor(darkness.explored, darkness.opaque, at[0], at[1])
        if any(jumped.entity == elastic.target for jumped in world.events(Jumped)):
            fade = 0.0
            world.emit(Jumped(entity))
        centre = elastic.centre
        velocity = elastic.velocity
        offset = elastic.offset
        for axis in (0, 1):
            goal = at[axis] + offset[axis] + elastic.framing * lean[axis]
            stretch = centre[axis] - goal
            push = (velocity[axis] + rate * stretch) * dt
            centre[axis], velocity[axis] = goal + (stretch + push) * fade, (velocity[axis] - rate * push) * fade


class ElasticCameraPlugin(Plugin):
    """Serves `ElasticCamera`."""

    serves = {ElasticCamera: ElasticCameraSystem}
