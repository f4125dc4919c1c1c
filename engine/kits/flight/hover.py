"""A craft that skims level ground, drifts a little in turns, and can hop."""

from dataclasses import dataclass

import numpy as np

from engine import math3d
from engine.ecs import Plugin, System
from engine.physics import Body
from engine.scene import Transform


@dataclass
class Hover:
    """A hover drive. A pilot sets `throttle`, `steer` and `lift`."""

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


class HoverSystem(System, phase="drive"):
    """Drives each `Hover`."""

    TURN_LAG, CLIMB_LAG = 0.09, 0.12  # seconds

    def process(self, dt: float) -> None:
        rows = self.world.rows(Hover, Body, Transform)
        hover, body, pose = (self.world.columns(cls) for cls in (Hover, Body, Transform))
        hover.turning[rows] += (hover.steer[rows].clip(-1, 1) - hover.turning[rows]) * math3d.ease(self.TURN_LAG, dt)
        turning = hover.turning[rows]
        heading = math3d.heading(pose.rotation[rows]) + turning * hover.turn_rate[rows] * dt
        pose.rotation[rows] = math3d.euler(heading, roll=turning * hover.bank[rows])

        sin, cos = math3d.sin(heading), math3d.cos(heading)
        x, y, z = body.velocity[rows].T
        wanted = hover.throttle[rows].clip(-1, 1) * hover.top_speed[rows]
        ahead = math3d.approach(-sin * x - cos * z, wanted, hover.acceleration[rows] * dt)
        aside = (cos * x - sin * z) * math3d.exp(-hover.grip[rows] * dt)
        gap = hover.height[rows] + hover.lift[rows].clip(0, 1) * hover.ceiling[rows] - pose.position[rows, 1]
        climb = (gap / (4 * self.CLIMB_LAG)).clip(-hover.climb_rate[rows], hover.climb_rate[rows])  # no overshoot
        y = y + (climb - y) * math3d.ease(self.CLIMB_LAG, dt)
        body.velocity[rows] = np.column_stack([-sin * ahead + cos * aside, y, -cos * ahead - sin * aside])


class HoverPlugin(Plugin):
    """Serves `Hover`."""

    serves = {Hover: HoverSystem}
