"""Cameras that follow an entity."""

from dataclasses import dataclass

from engine import math3d
from engine.ecs import Entity, Events, Plugin, Quat, Vec3, World, system
from engine.scene.transform import Jumped, Transform, has_jumped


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


@system(phase="camera", formerly="CameraRigSystem")
def place_chase_cameras(
    chase: ChaseCamera, pose: Transform, jumps: Events[Jumped], entity: Entity, world: World, dt: float
) -> None:
    """One whose target is gone stays where it is."""
    if not world.has(chase.target, Transform):
        return
    target = world.get(chase.target, Transform)
    goal = math3d.euler(math3d.heading(target.rotation)) if chase.upright else target.rotation
    if chase.swing:
        goal = math3d.multiply(goal, math3d.euler(chase.swing))
    if not chase.settled or has_jumped(chase.target, jumps):
        chase.frame, chase.settled = goal, True
        world.emit(Jumped(entity))
    chase.frame = math3d.slerp(chase.frame, goal, math3d.ease(chase.lag, dt))
    pose.position = target.position + math3d.rotate(chase.frame, chase.offset)
    pose.rotation = math3d.multiply(chase.frame, math3d.look_rotation(chase.look_at - chase.offset))


@system(phase="camera", after=place_chase_cameras)
def place_orbit_cameras(orbit: OrbitCamera, pose: Transform, world: World, dt: float) -> None:
    """One whose target is gone stays where it is."""
    orbit.yaw += orbit.turn_rate * dt
    centre, rotation = orbit.centre, math3d.euler(orbit.yaw, orbit.pitch, orbit.roll)
    if orbit.target:
        if not world.has(orbit.target, Transform):
            return
        target = world.get(orbit.target, Transform)
        centre = centre + target.position
        if orbit.relative:
            rotation = math3d.multiply(target.rotation, rotation)
    pose.position = centre - math3d.forward(rotation) * orbit.distance
    pose.rotation = rotation


class CameraRigPlugin(Plugin):
    """Serves `ChaseCamera` and `OrbitCamera`."""

    serves = {ChaseCamera: place_chase_cameras, OrbitCamera: place_orbit_cameras}
