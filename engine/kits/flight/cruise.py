"""Arcade flight: a ship has one speed, along its nose, and goes wherever it points."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.ecs import Plugin, System, Vec2, Vec3
from engine.kernel import Array, kernel
from engine.math3d import compiled as m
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


class _Columns(NamedTuple):
    top_speed: Array
    acceleration: Array
    turn_rate: Array
    turn_lag: Array
    strafe_speed: Array
    grip: Array
    speed: Array
    throttle: Array
    turn: Array
    strafe: Array
    slip: Array
    given: Array


@kernel(lean=True)
def _stick(command: float) -> float:
    return min(max(command, -1.0), 1.0)


@kernel(lean=True)
def _eased(value: m.V, goal: m.V, lag: float, dt: float) -> m.V:
    return m.along(goal, m.sub(value, goal), m.exp(-dt / lag))


@kernel
def _cruise(rows: Array, drive: _Columns, rotation: Array, velocity: Array, spin: Array, dt: float) -> None:
    for row in rows:
        facing = m.quat(rotation, row)
        turn = m.vec(drive.turn, row)
        rate = m.vec(drive.turn_rate, row)
        asked = _stick(turn[0]) * rate[0], _stick(turn[1]) * rate[1], _stick(turn[2]) * rate[2]
        m.put(spin, row, _eased(m.vec(spin, row), m.rotate(facing, asked), drive.turn_lag[row], dt))

        speed = drive.speed[row] + _stick(drive.throttle[row]) * drive.acceleration[row] * dt
        drive.speed[row] = speed = min(max(speed, 0.0), drive.top_speed[row])
        aside = m.scale(m.limit((drive.strafe[row, 0], drive.strafe[row, 1], 0.0), 1.0), drive.strafe_speed[row])
        knocked = m.add(m.vec(drive.slip, row), m.sub(m.vec(velocity, row), m.vec(drive.given, row)))
        slip = _eased(knocked, m.rotate(facing, aside), drive.grip[row], dt)
        m.put(drive.slip, row, slip)
        m.put(velocity, row, m.add(slip, m.rotate(facing, (0.0, 0.0, -speed))))
        m.put(drive.given, row, m.vec(velocity, row))


class CruiseSystem(System, phase="drive"):
    """Drives each `Cruise`."""

    def process(self, dt: float) -> None:
        world, body = self.world, self.world.columns(Body)
        drive, rotation = _Columns(**vars(world.columns(Cruise))), world.columns(Transform).rotation
        _cruise(world.rows(Cruise, Body, Transform), drive, rotation, body.velocity, body.spin, dt)


class CruisePlugin(Plugin):
    """Serves `Cruise`."""

    serves = {Cruise: CruiseSystem}
