"""Newtonian flight: a ship thrusts and turns on three axes each, and keeps its velocity whichever way it faces."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Plugin, Vec3, system
from engine.physics import Body
from engine.scene import Transform


@dataclass
class Flight:
    """A Newtonian drive. A pilot sets `push`, `turn` and `stop`. Vectors are in the ship's frame: right, up, back."""

    thrust: Vec3 = (20.0, 20.0, 40.0)  # m/s² at most, along each axis
    turn_rate: Vec3 = (1.5, 1.5, 2.0)  # rad/s at most: pitch, yaw and roll
    turn_lag: float = 0.08  # seconds in which its spin gets 63% of the way to what is asked
    top_speed: float = math.inf  # thrust takes it no faster
    push: Vec3 = (0.0, 0.0, 0.0)  # -1 to 1 of the thrust; forward is -Z
    turn: Vec3 = (0.0, 0.0, 0.0)  # -1 to 1 of the rate: nose up, nose left, right wing up
    stop: bool = False  # the thrusters bring it to rest, whatever `push` says
    assist: bool = False  # on axes with no push, the thrusters cancel drift and hold `cruise`
    cruise: float = 0.0  # m/s along the nose


@system(phase="drive")
def fly(flight: Flight, body: Body, pose: Transform, dt: float) -> None:
    drift = math3d.unrotate(pose.rotation, body.velocity)
    if not flight.stop:
        drift[2] += flight.cruise
    most = flight.thrust * dt
    burn = flight.push * most
    for axis in range(3):
        if flight.stop or (flight.assist and flight.push[axis] == 0):
            burn[axis] = -drift[axis]
    velocity = body.velocity + math3d.rotate(pose.rotation, np.clip(burn, -most, most))
    body.velocity = math3d.clamp_length(velocity, max(flight.top_speed, math3d.length(body.velocity)))

    asked = math3d.rotate(pose.rotation, np.clip(flight.turn, -1.0, 1.0) * flight.turn_rate)
    body.spin += (asked - body.spin) * math3d.ease(flight.turn_lag, dt)


class FlightPlugin(Plugin):
    """Serves `Flight`."""

    serves = {Flight: fly}
