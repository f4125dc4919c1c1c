"""A first-person camera that rides on an entity, and is jolted the more the faster that goes."""

import math
from dataclasses import dataclass

from engine import math3d
from engine.ecs import Entity, Events, Plugin, Vec3, World, system
from engine.scene.transform import Jumped, Transform, has_jumped


@dataclass
class RideCamera:
    """Sits at `offset` in the frame of `target`. The bumps lie along its path, so at rest it is still."""

    target: Entity
    offset: Vec3 = (0.0, 0.0, 0.0)
    pitch: float = 0.0  # negative looks down
    bump: float = 0.1  # the most that it rises or falls, in metres
    bump_speed: float = 30.0  # the speed at which the bumps reach that size
    bump_length: float = 20.0  # metres from one to the next, roughly
    travelled: float = 0.0
    last: Vec3 = (0.0, 0.0, 0.0)  # where the target was a tick ago
    settled: bool = False  # False makes it jump into place


@system(phase="camera", formerly="RideCameraSystem")
def place_ride_cameras(
    ride: RideCamera, pose: Transform, jumps: Events[Jumped], entity: Entity, world: World, dt: float
) -> None:
    """One whose target is gone stays put."""
    if not world.has(ride.target, Transform):
        return
    target = world.get(ride.target, Transform)
    if not ride.settled or has_jumped(ride.target, jumps):
        ride.last, ride.settled = target.position, True
        world.emit(Jumped(entity))
    moved = math3d.length(target.position - ride.last)
    ride.travelled += moved
    ride.last = target.position
    phase = 2 * math.pi * ride.travelled / ride.bump_length
    ground = 0.6 * math3d.sin(phase) + 0.4 * math3d.sin(2.37 * phase)  # an odd ratio never quite repeats
    rise = ground * ride.bump * min(moved / dt / ride.bump_speed, 1.0)
    pose.position = target.position + math3d.rotate(target.rotation, ride.offset) + (0.0, rise, 0.0)
    pose.rotation = math3d.multiply(target.rotation, math3d.euler(pitch=ride.pitch))


class RideCameraPlugin(Plugin):
    """Serves `RideCamera`."""

    serves = {RideCamera: place_ride_cameras}
