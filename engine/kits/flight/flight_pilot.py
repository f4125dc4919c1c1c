"""A pilot for Newtonian flight, who thrusts toward the wanted velocity and points the nose somewhere else."""

import math
from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ai import Steering, SteeringPlugin
from engine.ecs import Plugin, Vec3, system
from engine.kernel import Array
from engine.kits.combat import Gunner, Target
from engine.kits.flight.flight import Flight, FlightPlugin
from engine.physics import Body
from engine.scene import Transform


@dataclass
class FlightPilot:
    """Flies a Flight by its Steering, with the commands that a player has."""

    face: Vec3 = (0.0, 0.0, 0.0)  # where the nose should point; zero for along the wanted velocity
    up: Vec3 = (0.0, 0.0, 0.0)  # where the top should point; zero to lean into turns
    engage: float = 0.0  # with a Target this near, the nose follows the Gunner's aim instead
    tracked: Vec3 = (0.0, 0.0, 0.0)  # where it meant to point in the last tick


@system(phase="drive", before=FlightPlugin)
def pilot_flights(
    pilot: FlightPilot,
    flight: Flight,
    steering: Steering,
    body: Body,
    pose: Transform,
    target: Target | None,
    gunner: Gunner | None,
    dt: float,
) -> None:
    flight.push = _shares(math3d.unrotate(pose.rotation, steering.wanted - body.velocity), flight.thrust * dt)

    is_engaged = target is not None and target.distance < pilot.engage
    goal = gunner.aim if is_engaged and gunner is not None else pilot.face
    goal = math3d.normalize(goal if goal.any() else steering.wanted)
    sweep = math3d.unrotate(pose.rotation, math3d.cross(pilot.tracked, goal)) / dt
    if math3d.length(sweep) > math3d.length(flight.turn_rate):  # a new goal, not one that moves
        sweep = np.zeros(3)
    pilot.tracked = goal

    x, y, z = math3d.unrotate(pose.rotation, goal)
    if x == 0 and y == 0 and z > 0:  # dead astern: go over the top
        y = 1e-9
    response = 4 * max(flight.turn_lag, dt)  # any quicker and it would overshoot
    aside = math.sqrt(x * x + y * y)
    gain = math3d.atan2(aside, -z) / max(aside, 1e-12) / response
    pitch, yaw, _ = _shares(np.array((y * gain + sweep[0], sweep[1] - x * gain, 0.0)), flight.turn_rate)
    roll = yaw / 2
    if pilot.up.any():
        top = math3d.unrotate(pose.rotation, pilot.up)
        roll = math3d.atan2(-top[0], top[1]) / (response * max(flight.turn_rate[2], 1e-12))
    flight.turn = pitch, yaw, np.clip(roll, -1.0, 1.0)


def _shares(need: Array, most: Array) -> Array:
    """`need` as shares of `most`, shrunk alike until all are within one, so that its direction holds."""
    shares = need / np.maximum(most, 1e-12)
    return shares / max(np.abs(shares).max(), 1.0)


class FlightPilotPlugin(Plugin):
    """Serves `FlightPilot`."""

    requires = (FlightPlugin, SteeringPlugin)
    serves = {FlightPilot: pilot_flights}
