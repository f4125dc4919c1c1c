"""A craft that skims level ground, drifts a little in turns, and can hop."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Plugin, system
from engine.physics import Body
from engine.scene import Transform


@dataclass
class Hover:
    """A hover drive. A pilot sets `throttle`, `steer` and `lift`."""

    TURN_LAG = 0.09  # seconds in which its turning follows the controls
    CLIMB_LAG = 0.12

    top_speed: float = 40.0
    acceleration: float = 40.0
    turn_rate: float = 1.5  # rad/s
    grip: float = 5.0  # how fast sideways drift dies, per second
    height: float = 1.0  # it floats this far above y = 0
    ceiling: float = 20.0  # with full lift, this much higher
    climb_rate: float = 14.0  # m/s
    bank: float = 0.2  # its lean in a full turn
    throttle: float = 0.0  # -1 to 1: the share of top speed to hold
    steer: float = 0.0  # -1 to 1; positive is left
    lift: float = 0.0  # 0 to 1
    turning: float = 0.0  # `steer`, as far as the craft has answered it


@system(phase="drive")
def drive_hovercraft(hover: Hover, body: Body, pose: Transform, dt: float) -> None:
    hover.turning += (np.clip(hover.steer, -1.0, 1.0) - hover.turning) * math3d.ease(Hover.TURN_LAG, dt)
    heading = math3d.heading(pose.rotation) + hover.turning * hover.turn_rate * dt
    pose.rotation = math3d.euler(heading, roll=hover.turning * hover.bank)

    sin, cos = math3d.sin(heading), math3d.cos(heading)
    x, rise, z = body.velocity
    wanted = np.clip(hover.throttle, -1.0, 1.0) * hover.top_speed
    ahead = math3d.approach(-sin * x - cos * z, wanted, hover.acceleration * dt)
    aside = (cos * x - sin * z) * math3d.exp(-hover.grip * dt)
    gap = hover.height + np.clip(hover.lift, 0.0, 1.0) * hover.ceiling - pose.position[1]
    climb = np.clip(gap / (4 * Hover.CLIMB_LAG), -hover.climb_rate, hover.climb_rate)  # no overshoot
    rise += (climb - rise) * math3d.ease(Hover.CLIMB_LAG, dt)
    body.velocity = -sin * ahead + cos * aside, rise, -cos * ahead - sin * aside


class HoverPlugin(Plugin):
    """Serves `Hover`."""

    serves = {Hover: drive_hovercraft}
