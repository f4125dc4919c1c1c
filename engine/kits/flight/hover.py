"""A craft that skims level ground, drifts a little in turns, and can hop."""

from dataclasses import dataclass

from engine.ecs import Plugin, System
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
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


@kernel
def _hover(
    rows: Array,
    drive: tuple[Array, ...],
    pose: tuple[Array, Array],
    velocity: Array,
    lags: tuple[float, float],
    dt: float,
) -> None:
    top_speed, acceleration, turn_rate, grip, height, ceiling, climb_rate, bank, throttle, steer, lift, turning = drive
    (position, rotation), (turn_lag, climb_lag) = pose, lags
    for row in rows:
        turning[row] += (m.clip(steer[row], -1.0, 1.0) - turning[row]) * (1.0 - m.exp(-dt / turn_lag))
        heading = m.bearing(m.rotate(m.quat(rotation, row), m.NOSE)) + turning[row] * turn_rate[row] * dt
        m.put_quat(rotation, row, m.euler(heading, 0.0, turning[row] * bank[row]))

        sin = m.sin(heading)
        cos = m.cos(heading)
        x, y, z = m.vec(velocity, row)
        ahead = -sin * x - cos * z
        wanted = m.clip(throttle[row], -1.0, 1.0) * top_speed[row]
        step = acceleration[row] * dt
        ahead += m.clip(wanted - ahead, -step, step)
        aside = (cos * x - sin * z) * m.exp(-grip[row] * dt)
        gap = height[row] + m.clip(lift[row], 0.0, 1.0) * ceiling[row] - position[row, 1]
        climb = m.clip(gap / (4 * climb_lag), -climb_rate[row], climb_rate[row])  # no overshoot
        y += (climb - y) * (1.0 - m.exp(-dt / climb_lag))
        m.put(velocity, row, (-sin * ahead + cos * aside, y, -cos * ahead - sin * aside))


class HoverSystem(System, phase="drive"):
    """Drives each `Hover`."""

    def process(self, dt: float) -> None:
        world = self.world
        pose = self.world.columns(Transform)
        lags = (Hover.TURN_LAG, Hover.CLIMB_LAG)
        rows, drive = world.rows(Hover, Body, Transform), tuple(vars(world.columns(Hover)).values())
        _hover(rows, drive, (pose.position, pose.rotation), world.columns(Body).velocity, lags, dt)


class HoverPlugin(Plugin):
    """Serves `Hover`."""

    serves = {Hover: HoverSystem}
