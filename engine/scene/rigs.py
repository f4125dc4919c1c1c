"""Cameras that follow an entity."""

from dataclasses import dataclass

from engine import math3d
from engine.ecs import Entity, Plugin, Quat, System, Vec3
from engine.kernel import kernel
from engine.math3d import compiled as m
from engine.scene.transform import Jumped, Transform


@dataclass
class ChaseCamera:
    """Sits behind `target`. Only its turning lags, so the distance holds at any speed."""

    target: Entity
    offset: Vec3 = (0.0, 3.0, 10.0)
    look_at: Vec3 = (0.0, 1.0, -10.0)  # also in the target's frame
    lag: float = 0.2  # seconds
    upright: bool = False  # follow the heading alone, as behind a car
    swing: float = 0.0  # a further turn to the left about the target
    frame: Quat = (0.0, 0.0, 0.0, 1.0)  # the target's rotation, as far as the camera has caught up
    settled: bool = False  # False makes it jump into place


@dataclass
class OrbitCamera:
    """Looks at `target` (or, with none, at `centre`) from angles that can be changed."""

    target: Entity = 0
    distance: float = 10.0
    yaw: float = 0.0
    pitch: float = -0.3  # negative looks down
    roll: float = 0.0
    turn_rate: float = 0.0  # added to yaw each second
    centre: Vec3 = (0.0, 0.0, 0.0)  # from the target
    relative: bool = False  # the angles are in the target's frame


@kernel
def _chase(frame: m.Q, goal: m.Q, offset: m.V, look_at: m.V, lag: float, dt: float) -> tuple[m.Q, m.V, m.Q]:
    """The frame after `dt`, and in it the camera's offset and rotation. In numpy this is a hundred small calls."""
    frame = m.turn(frame, m.scale(m.turn_between(frame, goal), 1 - m.exp(-dt / max(lag, 1e-12))))
    x, y, z = m.sub(look_at, offset)
    raised = m.turn((0.0, 0.0, 0.0, 1.0), (m.atan2(y, m.hypot(x, z)), 0.0, 0.0))
    return frame, m.rotate(frame, offset), m.multiply(frame, m.turn(raised, (0.0, m.atan2(-x, -z), 0.0)))


class CameraRigSystem(System, phase="camera"):
    """Places chase and orbit cameras. One whose target is gone stays where it is."""

    def prepare(self) -> None:
        _chase((0.0, 0.0, 0.0, 1.0), (0.0, 0.0, 0.0, 1.0), m.ZERO, m.ZERO, 1.0, 1.0)

    def process(self, dt: float) -> None:
        world = self.world
        jumped = {event.entity for event in world.events(Jumped)}
        for entity, (chase, pose) in world.query(ChaseCamera, Transform):
            if not world.has(chase.target, Transform):
                continue
            target = world.get(chase.target, Transform)
            goal = math3d.euler(math3d.heading(target.rotation)) if chase.upright else target.rotation
            if chase.swing:
                goal = math3d.multiply(goal, math3d.euler(chase.swing))
            if not chase.settled or chase.target in jumped:
                chase.frame, chase.settled = goal, True
                world.emit(Jumped(entity))
            frame, goal, offset, look_at = (tuple(v.tolist()) for v in (chase.frame, goal, chase.offset, chase.look_at))
            chase.frame, behind, pose.rotation = _chase(frame, goal, offset, look_at, chase.lag, dt)
            pose.position = target.position + behind
        for _, (orbit, pose) in world.query(OrbitCamera, Transform):
            orbit.yaw += orbit.turn_rate * dt
            centre, rotation = orbit.centre, math3d.euler(orbit.yaw, orbit.pitch, orbit.roll)
            if orbit.target:
                if not world.has(orbit.target, Transform):
                    continue
                target = world.get(orbit.target, Transform)
                centre = centre + target.position
                if orbit.relative:
                    rotation = math3d.multiply(target.rotation, rotation)
            pose.position, pose.rotation = centre - math3d.forward(rotation) * orbit.distance, rotation


class CameraRigPlugin(Plugin):
    """Serves `ChaseCamera` and `OrbitCamera`."""

    serves = {ChaseCamera: CameraRigSystem, OrbitCamera: CameraRigSystem}
