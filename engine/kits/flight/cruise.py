"""Arcade flight: a ship has one speed, along its nose, and goes wherever it points."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Plugin, Vec2, Vec3, system
from engine.physics import Body
from engine.scene import Transform


@dataclass
class Cruise:
    """A drive with a scalar speed. A pilot sets `throttle`, `turn` and `strafe`, each from -1 to 1."""

    top_speed: float = 100.0
    acceleration: float = 50.0
    turn_rate: Vec3 = (1.5, 1.5, 2.0)  # rad/s at most: pitch, yaw and roll
    turn_lag: float = 0.15  # seconds in which its spin gets 63% of the way to what is asked
    strafe_speed: float = 30.0
    grip: float = 0.4  # likewise for `slip`
    speed: float = 0.0  # from 0 to `top_speed`; it holds while the throttle is at 0
    throttle: float = 0.0
    turn: Vec3 = (0.0, 0.0, 0.0)  # nose up, nose left, right wing up
    strafe: Vec2 = (0.0, 0.0)  # right and up
    slip: Vec3 = (0.0, 0.0, 0.0)  # the rest of its velocity, from strafing and from knocks
    given: Vec3 = (0.0, 0.0, 0.0)  # the velocity that it last set: any change since then was a knock


@system(phase="drive")
def drive_cruisers(drive: Cruise, body: Body, pose: Transform, dt: float) -> None:
    asked = math3d.rotate(pose.rotation, np.clip(drive.turn, -1.0, 1.0) * drive.turn_rate)
    body.spin += (asked - body.spin) * math3d.ease(drive.turn_lag, dt)

    speed = drive.speed + np.clip(drive.throttle, -1.0, 1.0) * drive.acceleration * dt
    drive.speed = np.clip(speed, 0.0, drive.top_speed)
    right, up = math3d.clamp_length(drive.strafe, 1.0) * drive.strafe_speed
    drive.slip += body.velocity - drive.given
    drive.slip += (math3d.rotate(pose.rotation, (right, up, 0.0)) - drive.slip) * math3d.ease(drive.grip, dt)
    body.velocity = drive.given = drive.slip + math3d.forward(pose.rotation) * drive.speed


class CruisePlugin(Plugin):
    """Serves `Cruise`."""

    serves = {Cruise: drive_cruisers}
